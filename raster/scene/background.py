"""What shows where no surface does."""

import os
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from raster._util import checks
from raster._util.color import RGB, Color, ColorSpace, linear_array, reflectance
from raster._util.errors import RasterError
from raster._util.value import Value
from raster.scene import images
from raster.scene.environment import EnvironmentLight

BackgroundSource: TypeAlias = "Color | images.ImageSource | EnvironmentLight | None"
# A linear colour; an (H,W,3) image, sRGB uint8 or linear float32; or None for transparent.
Background: TypeAlias = RGB | NDArray[np.uint8 | np.float32] | None


class FloatImage(Value):
    """A user's (H,W,C) float array, which is in the frame's encoding."""

    pixels: NDArray[np.float32]

    def __init__(self, pixels: NDArray[np.float32]) -> None:
        self._set(pixels=pixels)


def as_background(source: Any) -> Background | FloatImage | EnvironmentLight:
    if source is None or isinstance(source, EnvironmentLight):
        return source
    if isinstance(source, str):
        with suppress(RasterError):
            return reflectance("background", source)
        if not os.path.splitext(source)[1] and not os.path.exists(source):
            raise RasterError(f"background {checks.shown(source)} is not a colour name, '#rrggbb' or an image file")
    elif _is_one_color(source):
        return reflectance("background", source)
    image = images.pixels("background", source, upright=True)
    images.check_reflectance("background", image)
    return FloatImage(image) if image.dtype.kind == "f" and images.is_array(source) else opaque(image)


def _is_one_color(source: Any) -> bool:
    plain = type(source) is tuple and {*map(type, source)} <= {int, float}  # which needs no NumPy
    return plain or (images.is_array(source) and checks.numeric("background", source).ndim < 2)


def opaque(image: NDArray[Any], space: ColorSpace | None = None) -> NDArray[Any]:
    """Three channels. What the image's own alpha leaves open is white."""
    color = image[..., :3] if image.shape[2] >= 3 else image[..., [0, 0, 0]]
    full = 1 if image.dtype.kind == "f" else np.iinfo(image.dtype).max
    if image.shape[2] in (2, 4) and image[..., -1].min() < full:
        alpha = (image[..., -1:] / np.float32(full)).clip(0, 1)
        return np.ascontiguousarray(linear_array(color, space) * alpha + (1 - alpha), np.float32)
    return np.ascontiguousarray(color) if image.dtype == np.uint8 else linear_array(color, space)
