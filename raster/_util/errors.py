"""What bad input raises, and what doubtful input warns."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class RasterError(ValueError):
    """Input that cannot be used. The message names the value and the cause."""


class RasterWarning(UserWarning):
    """Input that was used, but perhaps not as its author meant."""


def warn(message: str) -> None:
    """Issue a RasterWarning that points at the first caller outside this package."""
    if (messages := _collected.get()) is not None:
        messages.append(message)
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RasterWarning, stacklevel=level)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """This thread's `warn` fills a list instead. warnings.catch_warnings would catch every thread's."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


def did_you_mean(word: str, known: Iterable[str], shown: Callable[[str], str] = repr) -> str:
    """The end of a message about a misspelt or shortened word, or "" if none of the `known` is like it."""
    from difflib import get_close_matches

    names = {name.lower(): name for name in known}
    longer = [name for name in names if len(word) > 1 and name.startswith(word.lower())]
    alike = sorted(longer, key=len) or get_close_matches(word.lower(), names, cutoff=0.7)
    return f"; did you mean {shown(names[alike[0]])}?" if alike else ""


def described(error: BaseException) -> str:
    """An error as a user should read it, with no traceback around it."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror if error.filename is None else f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory"
    return str(error) if isinstance(error, RasterError | OSError) else f"{type(error).__name__}: {error}"
