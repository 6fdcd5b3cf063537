"""Colours as users give them, and the sRGB transfer curve.

Numbers and tuples are linear with 1 as full. Strings, uint8 and uint16 arrays are sRGB. For float arrays of colours,
see raster/scene/settling.py.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster import limits
from raster._native.numbers import plain_vector
from raster._util import checks, exact
from raster._util.errors import RasterError

Color: TypeAlias = float | str | Sequence[float] | NDArray[np.generic]
RGB = tuple[float, float, float]
ColorSpace = Literal["srgb", "linear"]


def color_space_of(given: ColorSpace | None) -> ColorSpace | None:
    """A user's `color_space`, checked."""
    return None if given is None else checks.choice("color_space", given, get_args(ColorSpace))


def srgb_to_linear(encoded: ArrayLike) -> NDArray[np.float64]:
    """Decode sRGB values in 0..1 (IEC 61966-2-1)."""
    value = np.asarray(encoded, np.float64)
    curve = exact.power((np.maximum(value, 0.04045) + 0.055) / 1.055, 2.4)
    return np.where(value <= 0.04045, value / 12.92, np.where(value == 1, 1.0, curve))


def linear_to_srgb(linear: ArrayLike) -> NDArray[np.float64]:
    """The inverse of `srgb_to_linear`."""
    value = np.asarray(linear, np.float64)
    curve = 1.055 * exact.power(np.maximum(value, 0.0031308), 1 / 2.4) - 0.055
    return np.where(value <= 0.0031308, value * 12.92, curve)


@cache
def srgb_levels(top: int = 255) -> NDArray[np.float32]:
    """The linear value of each sRGB level from 0 to `top`."""
    table = srgb_to_linear(np.arange(top + 1) / top).astype(np.float32)
    table.setflags(write=False)
    return table


def has_levels(array: NDArray[Any]) -> bool:
    """Whether it is uint8 or uint16, in which the greatest value is full."""
    return array.dtype.kind == "u" and array.itemsize <= 2


def linear_array(array: NDArray[Any], space: ColorSpace | None = None) -> NDArray[np.float32]:
    """A linear float32 copy of an array of colours in `space`: by default sRGB for levels, and linear for floats."""
    if has_levels(array):
        top = np.iinfo(array.dtype).max
        return np.ascontiguousarray(array / np.float32(top) if space == "linear" else srgb_levels(top)[array])
    floats = np.array(array, np.float32, order="C")
    if space != "srgb":
        return floats
    # By way of 16-bit levels, among which are all the 8-bit ones: a table is many times as fast as the curve.
    linear: NDArray[np.float32] = srgb_levels(65535)[(floats.clip(0, 1) * 65535 + 0.5).astype(np.uint16)]
    if (bright := floats > 1).any():
        linear[bright] = srgb_to_linear(floats[bright])
    return linear


@lru_cache(256)
def _named(text: str) -> RGB:
    if text == "white":  # the default background, which is not worth the time that Pillow takes to import
        return 1.0, 1.0, 1.0
    from PIL import ImageColor

    red, green, blue, *alpha = ImageColor.getrgb(text)
    if alpha not in ([], [255]) or max(red, green, blue) > 255:
        raise ValueError(text)
    table = srgb_levels()
    return float(table[red]), float(table[green]), float(table[blue])


def intensity(name: str, value: Color) -> RGB:
    """Linear RGB of a light or a glow, which may pass 1."""
    if isinstance(value, str):
        try:
            return _named(value)
        except ValueError:
            raise RasterError(f"{name} {checks.shown(value)} is not an opaque colour name or '#rrggbb'") from None
    plain = plain_vector(value if type(value) is tuple else (value, value, value), limits.INTENSITY)
    if plain and min(plain) >= 0:  # NumPy would take most of a small scene's time
        return plain
    array = checks.numeric(name, value)
    if array.shape not in ((), (3,)):
        raise RasterError(f"{name} must be a number, three numbers or a colour string, not {checks.shown(value)}")
    values = (linear_array(array) if array.dtype.kind == "u" else array).ravel().tolist()
    red, green, blue = (checks.number(name, part, 0, limits.INTENSITY) for part in values * (3 // len(values)))
    return red, green, blue


def reflectance(name: str, value: Color) -> RGB:
    """Linear RGB of a surface, from 0 to 1."""
    rgb = intensity(name, value)
    if max(rgb) > 1:
        raise RasterError(
            f"{name} {checks.shown(value)} is above 1: numbers are linear with 1 as full; "
            "give 0..255 levels as '#rrggbb' or as a uint8 array"
        )
    return rgb
