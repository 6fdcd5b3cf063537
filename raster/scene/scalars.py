"""A number at each vertex, face or point, and the colour map that shows it."""

from collections.abc import Callable
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster import limits
from raster._util import checks
from raster._util.color import RGB, Color, ColorSpace, linear_array, reflectance
from raster._util.errors import RasterError
from raster._util.value import changed, derived, made
from raster.scene.vertex_colors import VertexColors

ColorMap: TypeAlias = str | ArrayLike | Callable[[NDArray[np.float64]], ArrayLike]
Limits: TypeAlias = tuple[float | None, float | None] | ArrayLike

STEPS = 1024  # of a table (ext/scene/color_map.pxd): a multiple of matplotlib's 256, so that its steps stay in place
FARTHEST = 1e6  # in ranges. A value beyond it is brought to there, so that interpolating it stays finite.
GREY, MAGENTA = "#a0a0a0", "#ff00ff"
NEAR = 0.15  # in each sRGB channel: a map that comes this close to the grey cannot use it for NaN


class ColorScale(NamedTuple):
    """What a colour bar shows. The colours are linear."""

    colors: NDArray[np.float32]  # (STEPS,3) for equal steps from `low` to `high`
    low: float
    high: float
    label: str
    nan_color: RGB | None  # None if no value is NaN


class ScalarColors(VertexColors):
    """Colours by a map. `values` is its table."""

    scalars: NDArray[np.float64]
    low: float
    high: float
    nan_color: RGB
    label: str

    @derived
    def levels(self) -> NDArray[np.float32]:
        """The scalars with 0 at `low` and 1 at `high`."""
        with np.errstate(over="ignore"):
            levels = (self.scalars - self.low) / (self.high - self.low)
        return levels.clip(-FARTHEST, FARTHEST).astype(np.float32)

    @derived
    def table(self) -> NDArray[np.float32]:
        """(STEPS + 1, 3) linear colours, of which the last is for NaN."""
        steps = self.values if self.space == "linear" else linear_array(self.values, "srgb")
        return np.vstack([steps, np.array(self.nan_color, np.float32)])

    @derived
    def linear(self) -> NDArray[np.float32]:
        rows = np.nan_to_num((self.levels * STEPS).clip(0, STEPS - 1), nan=STEPS)
        return np.asarray(self.table.take(rows.astype(np.intp), 0))

    @derived
    def scale(self) -> ColorScale:
        nan_color = self.nan_color if np.isnan(self.scalars).any() else None
        return ColorScale(self.table[:STEPS], self.low, self.high, self.label, nan_color)

    def at(self, rows: NDArray[np.integer]) -> Self:
        return changed(self, scalars=self.scalars[rows])

    def with_mixtures(
        self, first: NDArray[np.integer], second: NDArray[np.integer], share: NDArray[np.float64]
    ) -> Self:
        bounded = self.scalars.clip(-limits.COORDINATE, limits.COORDINATE)
        return changed(
            self, scalars=np.append(self.scalars, bounded[first] + (bounded[second] - bounded[first]) * share)
        )

    def with_blanks(self, count: int) -> Self:
        return changed(self, scalars=np.pad(self.scalars, (0, count), constant_values=np.nan))

    def as_given(self) -> NDArray[np.float32]:
        """In sRGB."""
        return VertexColors(self.linear).as_given()


class Mapping(NamedTuple):
    """A user's arguments on how to show scalars."""

    cmap: ColorMap = "viridis"
    clim: Limits | None = None
    nan_color: Color | None = None
    label: str = ""

    def applied(self, name: str, scalars: ArrayLike, count: int, space: ColorSpace | None = None) -> ScalarColors:
        values, table = _scalars(name, scalars, count), _table(self.cmap, space)
        if not isinstance(self.label, str):
            raise RasterError(f"label must be a string, not {checks.shown(self.label)}")
        low, high = _range(name, values, self.clim)
        nan_color = reflectance("nan_color", _apart_from(table) if self.nan_color is None else self.nan_color)
        fields = {"scalars": values, "low": low, "high": high, "nan_color": nan_color, "label": self.label}
        return made(ScalarColors, **table.__getstate__() | fields)


def _scalars(name: str, given: ArrayLike, count: int) -> NDArray[np.float64]:
    if isinstance(given, np.ma.MaskedArray):
        given = np.ma.filled(given.astype(np.float64), np.nan)
    array = checks.numeric_or_mask(name, given)
    if array.shape not in ((count,), (count, 1)):
        raise RasterError(f"{name} must have shape ({count},), not {array.shape}")
    return np.array(array, np.float64).ravel()


def _range(name: str, values: NDArray[np.float64], clim: Limits | None) -> tuple[float, float]:
    """An end that is not given is that of the finite values. A single value goes in the middle."""
    ends = [None, None] if clim is None else np.asarray(clim, object).ravel().tolist()
    if len(ends) != 2:
        raise RasterError(f"clim must be a low and a high number, not {checks.shown(clim)}")
    low, high = (None if end is None else checks.number("each of clim", end) for end in ends)
    if low is None or high is None:
        usable = values[np.abs(values) <= limits.COORDINATE]
        if len(values) and not len(usable):
            raise RasterError(f"{name} are all NaN or past ±{limits.COORDINATE:g}, so they have no range: give clim")
        least, most = (float(usable.min()), float(usable.max())) if len(usable) else (0.0, 1.0)
        if low is None and high is None and least == most:
            return least - (abs(least) or 1) / 2, most + (abs(most) or 1) / 2
        low, high = least if low is None else low, most if high is None else high
    if not low < high:
        raise RasterError(
            f"clim must rise, but runs from {low:g} to {high:g}; a name such as 'viridis_r' reverses a map"
        )
    return low, high


def _table(cmap: ColorMap, space: ColorSpace | None) -> VertexColors:
    """With STEPS rows. Those of a user's table are spread evenly, and mixed in their own colour space."""
    places = np.arange(STEPS) / (STEPS - 1)
    if isinstance(cmap, str):
        rows, space = _built_in(cmap), "srgb"
    else:
        rows = checks.numeric("cmap", cmap(places.copy()) if callable(cmap) else cmap)
    if rows.ndim != 2 or rows.shape[1] not in (3, 4) or len(rows) < 2 or (callable(cmap) and len(rows) != STEPS):
        raise RasterError(
            "cmap must be a name, an (N,3) table of two or more colours, or a function from (N,) levels to (N,3) "
            f"colours; this gives shape {rows.shape}"
        )
    given = VertexColors.given(rows[:, :3], space, "cmap")
    if len(rows) == STEPS:
        return given
    before = np.minimum((places * (len(rows) - 1)).astype(np.intp), len(rows) - 2)
    share = (places * (len(rows) - 1) - before)[:, None]
    mixed = given.values[before] * (1 - share) + given.values[before + 1] * share
    return changed(given, values=mixed.astype(np.float32))


def _built_in(name: str) -> NDArray[np.uint8]:
    from raster.scene.color_map_tables import TABLES

    if name.removesuffix("_r") not in TABLES:
        raise RasterError(
            f"cmap {checks.shown(name)} is not one of {', '.join(TABLES)}, each also reversed as NAME_r; "
            "for another, give an (N,3) table or matplotlib.colormaps[NAME]"
        )
    rows = np.frombuffer(bytes.fromhex(TABLES[name.removesuffix("_r")]), np.uint8).reshape(-1, 3)
    return rows[::-1] if name.endswith("_r") else rows


def _apart_from(table: VertexColors) -> str:
    has_grey = (np.abs(table.values - int(GREY[1:3], 16) / 255).max(1) < NEAR).any()
    return MAGENTA if has_grey else GREY
