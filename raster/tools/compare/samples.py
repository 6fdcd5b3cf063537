"""Frames, files, Pillow images and arrays, as (H,W,C) arrays that can be subtracted."""

import os
import re
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from raster._util import checks
from raster._util.color import has_levels
from raster._util.errors import RasterError, warn
from raster.frame import Frame
from raster.scene import exr, hdr, images

Picture: TypeAlias = "Frame | images.ImageSource"
Samples: TypeAlias = NDArray[Any]
Numbers: TypeAlias = NDArray[np.number]  # the same, as users see them


def samples(name: str, source: Picture) -> Samples:
    """Levels (uint8 or uint16) for a picture; an array of other numbers, such as depths or ids, keeps its type."""
    if isinstance(source, Frame):
        return source.pixels()
    if isinstance(source, str | os.PathLike) or hasattr(source, "getbands"):
        return _still(name, source)
    is_mask = isinstance(source, np.ndarray) and source.dtype == bool
    array = checks.numeric(name, np.where(source, np.uint8(255), np.uint8(0)) if is_mask else source)
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (1,), (2,), (3,), (4,)) or not array.size:
        raise RasterError(f"{name} must have shape (H, W) or (H, W, 1 to 4), not {array.shape}")
    return array.astype(array.dtype.newbyteorder("="), copy=False).reshape(*array.shape[:2], -1)


def size(array: Samples) -> str:
    return f"{array.shape[1]}x{array.shape[0]}"


def alike(first: Samples, second: Samples) -> tuple[Samples, Samples]:
    """The two with one type and one set of channels. Grey equals the same grey in RGB, and no alpha is opaque."""
    if has_levels(first) and has_levels(second):
        kind = np.result_type(first, second)
        colored, alpha = max(first.shape[2], second.shape[2]) > 2, has_alpha(first) or has_alpha(second)
        return _widened(first, kind, colored, alpha), _widened(second, kind, colored, alpha)
    if "f" in (first.dtype.kind, second.dtype.kind) and (has_levels(first) or has_levels(second)):
        raise RasterError(f"cannot compare {first.dtype} with {second.dtype}: one holds levels and the other does not")
    if first.shape[2] != second.shape[2]:
        raise RasterError(f"cannot compare {first.shape[2]} numbers a pixel with {second.shape[2]}")
    return first.astype(np.float64), second.astype(np.float64)


def has_alpha(array: Samples) -> bool:
    return has_levels(array) and array.shape[2] in (2, 4)


def viewable(*arrays: Samples) -> list[NDArray[np.uint8]]:
    """Each as RGB or RGBA. Numbers and 16-bit levels, which may be depths, are stretched alike to fill the range."""
    if any(array.dtype != np.uint8 for array in arrays):
        arrays = tuple(array * np.uint16(257) if array.dtype == np.uint8 else array for array in arrays)
        finite = [np.where(np.isfinite(array), array, 0).astype(np.float64) / 2 for array in arrays]
        low, high = min(0, *(array.min() for array in finite)), max(array.max() for array in finite)
        stretched = [((array - low) / (high - low or 1) * 255 + 0.5).astype(np.uint8) for array in finite]
        arrays = tuple(
            shown if has_levels(array) else shown[..., np.arange(3) % shown.shape[2]]
            for shown, array in zip(stretched, arrays, strict=True)
        )
    return [_widened(array, np.dtype(np.uint8), True, has_alpha(array)) for array in arrays]


def _widened(array: Samples, kind: np.dtype[Any], colored: bool, alpha: bool) -> Samples:
    if array.dtype != kind:
        array = array * np.uint16(257)
    if colored and array.shape[2] < 3:
        array = array[..., [0, 0, 0, 1][: array.shape[2] + 2]]
    if alpha and not has_alpha(array):
        array = np.dstack([array, np.full(array.shape[:2], np.iinfo(kind).max, kind)])
    return array


def _still(name: str, source: Any) -> Samples:
    pixels = images.pixels(name, source)
    if not isinstance(source, str | os.PathLike):
        return _unclipped(source, pixels)
    if not os.path.isfile(source) or exr.is_exr(source) or hdr.is_hdr(source):  # Pillow cannot look at these again
        return pixels
    from PIL import Image

    with images.any_size(), Image.open(source) as image:
        if getattr(image, "is_animated", False) and image.format != "MPO":  # a photo with its preview
            raise RasterError(f"{name} {os.fspath(source)!r} holds several frames: give them one by one")
        if pixels.dtype == np.uint8 and any(re.search(";16[BLN]", str(tile[3])) for tile in image.tile):
            warn(f"{name} {os.fspath(source)!r} has 16-bit colour, of which Pillow reads only the upper 8 bits")
        return _unclipped(image, pixels)


def _unclipped(image: Any, pixels: Samples) -> Samples:
    """An image of 32-bit integers, such as ids, may hold what 16-bit levels cannot."""
    if image.mode != "I":
        return pixels
    numbers = np.asarray(image)[..., None]
    return pixels if np.array_equal(numbers, pixels) else numbers
