"""The images that a renderer writes, and what lies behind the surfaces (ext/film)."""

from collections.abc import Collection
from functools import cache
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from raster._util import checks
from raster._util.color import srgb_levels, srgb_to_linear
from raster._util.errors import RasterError
from raster.scene.background import Background
from raster.scene.camera import Camera
from raster.scene.environment import EnvironmentLight

Encoding = Literal["srgb", "linear"]
ENCODINGS: tuple[Encoding, ...] = get_args(Encoding)
Tone = Literal["none", "neutral"]
TONES: tuple[Tone, ...] = get_args(Tone)
DEFAULT_SIZE = (800, 600)


class Canvas:
    """`images` has a fresh array for each of the `outputs` among "color", "linear" and "alpha".

    `shows_sky` means that the background is light like the surfaces', so that the tone applies to it too.
    """

    def __init__(
        self,
        size: tuple[int, int],
        background: Background,
        encoding: Encoding,
        outputs: Collection[str],
        ground_shadow: NDArray[np.float32] | None = None,
        *,
        tone: Tone = "none",
        shows_sky: bool = False,
    ) -> None:
        self.size = width, height = size
        self.images: dict[str, NDArray[Any]] = {}
        if "color" in outputs:
            self.images["color"] = np.empty((height, width, 3), np.uint8)
        if "linear" in outputs:
            self.images["linear"] = np.empty((height, width, 3), np.float32)
        if "alpha" in outputs:
            self.images["alpha"] = np.empty((height, width), np.float32)
        self.srgb = _srgb_table() if encoding == "srgb" else None
        self.levels = srgb_levels()
        self.transparent = background is None
        self.background = background if isinstance(background, tuple) else (0.0, 0.0, 0.0)
        image = background if isinstance(background, np.ndarray) else None
        self.photo = image if image is not None and image.dtype == np.uint8 else None
        self.linear_photo = image if self.photo is None else None
        self.ground_shadow = ground_shadow
        self.neutral, self.shows_sky = tone == "neutral", shows_sky


def frame_size(
    width: int | None, height: int | None, camera: Camera, background: Background | EnvironmentLight
) -> tuple[int, int]:
    """The size asked for, else the camera's, else the background's, else 800×600. One side alone keeps 4:3."""
    photo = (background.shape[1], background.shape[0]) if isinstance(background, np.ndarray) else None
    if camera.size and photo and camera.size != photo:
        raise RasterError("the camera's size is {}x{} but the background's is {}x{}".format(*camera.size, *photo))
    fixed = camera.size or photo
    usual = fixed or DEFAULT_SIZE
    size = checks.image_size(1 if width is None else width, 1 if height is None else height)
    if fixed and (width not in (None, fixed[0]) or height not in (None, fixed[1])):
        owner = "camera" if camera.size else "background"
        raise RasterError(f"width={width}, height={height} conflicts with the {owner}'s size, {fixed[0]}x{fixed[1]}")
    if fixed or (width is None and height is None):
        return usual
    if width is None:
        return checks.image_size(max(1, round(size[1] * usual[0] / usual[1])), size[1])
    if height is None:
        return checks.image_size(size[0], max(1, round(size[0] * usual[1] / usual[0])))
    return size


@cache
def _srgb_table() -> NDArray[np.uint8]:
    """The sRGB level of the middle of each run of 2¹⁰ floats, from 2⁻¹³ to 1."""
    thresholds = srgb_to_linear((np.arange(255) + 0.5) / 255).astype(np.float32)
    first, last = np.array([1 / 8192, 1], np.float32).view(np.int32) >> 10
    starts = ((thresholds.view(np.int32) + (1 << 9)) >> 10) - first
    return np.repeat(np.arange(256, dtype=np.uint8), np.diff(starts, prepend=0, append=last - first + 1))
