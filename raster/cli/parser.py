"""The argument parser: how help is laid out, and what a mistake is told."""

import re
from argparse import Action, ArgumentError, ArgumentParser, HelpFormatter
from collections.abc import Collection, Iterable
from itertools import takewhile
from textwrap import fill
from typing import Any, NoReturn

from raster._util.errors import RasterError, did_you_mean

OTHER_NAMES = {"--width": "--size", "--height": "--size", "--resolution": "--size", "--bg": "--background"}


class Parser(ArgumentParser):
    """It raises RasterError in place of printing its usage."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=_Paragraphs, **options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # before Python 3.14, -1e3 is taken for an option

    @property
    def options(self) -> Collection[str]:
        return self._option_string_actions.keys()

    def first_unknown(self, words: Iterable[str]) -> str | None:
        """The first of the words that is written as an option, and is none of this parser's."""
        for word in takewhile(lambda word: word != "--", words):
            option = word.partition("=")[0]
            if (
                re.fullmatch(r"--?[^\W\d][\w-]*", option)
                and option not in self.options
                and word[:2] not in self.options
            ):
                return option
        return None

    def suggestion(self, unknown: str) -> str:
        """As `did_you_mean`, for an option. The dashes that all options share are no likeness."""
        names = {option.lstrip("-"): option for option in self.options if option.startswith("--")}
        return did_you_mean(OTHER_NAMES.get(unknown, unknown).lstrip("-"), names, names.__getitem__)

    def error(self, message: str) -> NoReturn:
        raise RasterError(f"{message} (see '{self.prog} --help')")

    def _check_value(self, action: Action, value: Any) -> None:
        try:
            super()._check_value(action, value)
        except ArgumentError:
            if isinstance(value, str) and (meant := did_you_mean(value, map(str, action.choices or ()))):
                raise ArgumentError(action, f"invalid choice: {value!r}{meant}") from None
            raise


class _Paragraphs(HelpFormatter):
    """Wraps each paragraph alone. One with indented lines, such as examples, stays as it is."""

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        margins: dict[str, Any] = {"initial_indent": indent, "subsequent_indent": indent, "break_on_hyphens": False}
        paragraphs = text.strip().split("\n\n")
        return "\n\n".join(each if "\n  " in each else fill(each, width, **margins) for each in paragraphs)
