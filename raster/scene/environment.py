"""A sky all around the scene, as a light or as a background."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raster import limits
from raster._util import checks
from raster._util.color import linear_array
from raster._util.errors import RasterError
from raster._util.value import Value, derived
from raster.scene import images
from raster.scene.studio import studio_radiance


class Panorama(Value):
    """An equirectangular image, with which lives all that is prepared from it."""

    radiance: NDArray[np.float32]  # (H,W,3), linear and not negative

    def __init__(self, pixels: NDArray[Any]) -> None:
        radiance = linear_array(pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., [0, 0, 0]])
        self._set(radiance=np.maximum(radiance, 0, out=radiance))  # resampling leaves negative rings around a sun

    @derived
    def brightest(self) -> float:
        return float(self.radiance.max())

    def __repr__(self) -> str:
        return "<Panorama {1}x{0}>".format(*self.radiance.shape)


class EnvironmentLight(Value):
    """A sky: light from all directions. A scene may have one among its `lights`, and one as its `background`.

    Args:
        image: equirectangular, as a path (Radiance .hdr, .exr or any picture), a Pillow image, an (H,W) or (H,W,3)
            array, or another EnvironmentLight whose image to share. None is a photographer's studio. Floats are
            radiance, with negatives as 0, and 8 and 16 bits are sRGB. The top row is the scene's up, and the centre
            column looks along −Z (+Y when Z is up).
        intensity: multiplies the image. A uniform sky of 1 lights a surface as `AmbientLight(1)` does.
        rotation: degrees about the scene's up, anticlockwise from above, as an orbit's azimuth turns.
    """

    image: Panorama | None
    intensity: float
    rotation: float

    @checks.entry_point
    def __init__(
        self, image: images.ImageSource | EnvironmentLight | None = None, *, intensity: float = 1, rotation: float = 0
    ) -> None:
        if isinstance(image, EnvironmentLight):
            panorama = image.image
        else:
            panorama = None if image is None else Panorama(images.pixels("environment", image))
        self._set(
            image=panorama,
            intensity=checks.number("intensity", intensity, 0, limits.INTENSITY),
            rotation=checks.number("rotation", rotation),
        )
        if self.brightest > limits.INTENSITY:
            raise RasterError(f"the environment reaches {self.brightest:g}, past the limit of {limits.INTENSITY:g}")

    @property
    def panorama(self) -> Panorama:
        return studio() if self.image is None else self.image

    @property
    def brightest(self) -> float:
        """Its greatest radiance in any channel."""
        return self.intensity * self.panorama.brightest


@cache
def studio() -> Panorama:
    return Panorama(studio_radiance())
