"""What the options of all renderers have in common.

Each renderer has a frozen dataclass, which holds their defaults and checks them, and a TypedDict of the same names,
through which editors and type checkers see them as keyword arguments.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from inspect import Parameter, Signature, signature
from typing import Literal, Self, TypedDict, TypeVar

import numpy as np

from raster import limits
from raster._util import checks, threads
from raster._util.errors import RasterError
from raster.frame.canvas import ENCODINGS, TONES, Encoding, Tone
from raster.frame.frame import BufferName, buffer_names
from raster.renderers.misplaced import check_names
from raster.scene.lights import Look
from raster.scene.section.scenes import Plane

F = TypeVar("F", bound=Callable[..., object])

Ground = bool | Literal["soft"]

LEAST_BEND = 0.25  # degrees: faces that bend by less are in one plane, but for rounding

# Each renderer takes the options that it has: `trace` finds occlusion by paths. A look has its own rig of lights too.
LOOKS: dict[Look, Mapping[str, object]] = {
    "plain": {},
    "studio": {"occlusion": True, "method": "path", "ground": "soft", "tone": "neutral"},
    "technical": {"edges": True},
}


class PictureArguments(TypedDict, total=False):
    width: int | None
    height: int | None
    encoding: Encoding
    tone: Tone
    buffers: Iterable[BufferName]
    threads: int | None


class FigureArguments(PictureArguments, total=False):
    look: Look
    ground: Ground
    edges: bool | float
    colorbar: bool | str


class SeededArguments(TypedDict, total=False):
    seed: int
    progress: bool | None


@dataclass(frozen=True, kw_only=True)
class Options:
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.threads is not None:
            threads.count(self.threads)

    @classmethod
    def given(cls, function: str, arguments: Mapping[str, object]) -> Self:
        """From the keyword arguments that a user gave to `function`."""
        try:  # checking them again would take a tenth of a small frame
            return cls._remembered(function, **arguments)
        except (TypeError, ValueError):  # also from hashing, and from the checks
            pass
        return cls._checked(function, arguments)

    @classmethod
    @lru_cache(32, typed=True)
    def _remembered(cls, function: str, /, **arguments: object) -> Self:
        if not all(map(_is_plain, arguments.values())):
            raise TypeError("an argument may change, so it cannot be remembered")
        return cls._checked(function, arguments)

    @classmethod
    def _checked(cls, function: str, arguments: Mapping[str, object]) -> Self:
        check_names(function, arguments, cls.__dataclass_fields__)
        return cls(**{**cls._preset(arguments), **arguments})  # type: ignore[arg-type]

    @classmethod
    def _preset(cls, arguments: Mapping[str, object]) -> Mapping[str, object]:
        """The options that some arguments imply, unless those are given too."""
        return {}

    def _keep(self, **checked: object) -> None:
        """Replace fields by the forms that their checks return."""
        self.__dict__.update(checked)


@dataclass(frozen=True, kw_only=True)
class PictureOptions(Options):
    """`frame_size` checks the size, which the camera and the background have a say in."""

    width: int | None = None
    height: int | None = None
    encoding: Encoding = "srgb"
    tone: Tone = "none"
    buffers: tuple[BufferName, ...] = ()
    section: Plane | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._keep(encoding=checks.choice("encoding", self.encoding, ENCODINGS), buffers=buffer_names(self.buffers))
        checks.choice("tone", self.tone, TONES)
        self._keep(section=None if self.section is None else Plane.given(self.section))


@dataclass(frozen=True, kw_only=True)
class FigureOptions(PictureOptions):
    """Those of `render` and `trace` that dress a picture."""

    look: Look = "plain"
    ground: Ground = False
    edges: bool | float = False
    colorbar: bool | str = False

    def __post_init__(self) -> None:
        super().__post_init__()
        ground, colorbar = self.ground, self.colorbar
        if isinstance(ground, str) and ground != "soft":
            raise RasterError(f"ground must be True, False or 'soft', not {checks.shown(ground)}")
        if isinstance(colorbar, str):
            checks.total("characters in the colorbar's label", len(colorbar), limits.LABEL_LENGTH)
        self._keep(
            look=checks.choice("look", self.look, LOOKS),
            ground=ground if isinstance(ground, str) else checks.flag("ground", ground),
            edges=_edges(self.edges),
            colorbar=(colorbar or True) if isinstance(colorbar, str) else checks.flag("colorbar", colorbar),
        )

    @classmethod
    def _preset(cls, arguments: Mapping[str, object]) -> Mapping[str, object]:
        preset = LOOKS[checks.choice("look", arguments.get("look", "plain"), LOOKS)]
        return {name: value for name, value in preset.items() if name in cls.__dataclass_fields__}


@dataclass(frozen=True, kw_only=True)
class SeededOptions(Options):
    """For the renderers that draw random numbers, and so may take long."""

    seed: int = 0
    progress: bool | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._keep(
            seed=checks.seed(self.seed),
            progress=None if self.progress is None else checks.flag("progress", self.progress),
        )


def _is_plain(value: object) -> bool:
    """Whether it cannot change, and any equal value of its type means the same."""
    return type(value) in (int, bool, str) or value is None or (type(value) is tuple and {*map(type, value)} == {str})


def shows_options(*sources: Callable[..., object], but: Collection[str] = ()) -> Callable[[F], F]:
    """Make `help` and notebooks list a function's `**options` by name, with their defaults and without the types.

    They are the arguments of `sources`: classes of options, or functions that they are handed on to.
    """

    def decorate(function: F) -> F:
        parameters = signature(function).parameters.values()
        own = [p.replace(annotation=p.empty) for p in parameters if p.kind != p.VAR_KEYWORD]
        left_out = {*but, *(p.name for p in own)}
        more = [
            Parameter(p.name, p.KEYWORD_ONLY, default=p.default)
            for source in sources
            for p in signature(source).parameters.values()
        ]
        function.__dict__["__signature__"] = Signature(own + [p for p in more if p.name not in left_out])
        return function

    return decorate


def _edges(given: object) -> bool | float:
    if isinstance(given, bool | np.bool_):
        return bool(given)
    return max(checks.number("edges", given, 0, 180), LEAST_BEND)
