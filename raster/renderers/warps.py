"""The table of a distorted picture's rays (ext/scene/warp.pxd). All cameras with one lens and size share it."""

import math

import numpy as np
from numpy.typing import NDArray

from raster._native.warps import WarpData
from raster.scene.distortion import Optics
from raster.scene.projection import Projection

KEPT_BYTES = 1 << 28  # at 8.5 a pixel: a rig of fifteen 1080p cameras. The latest is kept whatever its size.
KEPT_COUNT = 256

_kept: dict[Optics, WarpData] = {}  # the oldest first


def warp_of(projection: Projection) -> WarpData | None:
    """None for a camera with no distortion."""
    if (optics := projection.optics) is None:
        return None
    if (warp := _kept.get(optics)) is None:
        warp = WarpData(optics.data, *projection.size, optics.focal, optics.widest if optics.has_rim else math.inf)
        total = warp.nbytes
        for count, (key, older) in enumerate(reversed(_kept.copy().items()), 2):
            total += older.nbytes
            if total > KEPT_BYTES or count > KEPT_COUNT:
                _kept.pop(key, None)
        _kept[optics] = warp
    return warp


def clear_blind(image: NDArray[np.float32] | None, warp: WarpData | None) -> None:
    """Put 0 at the pixels of a fisheye that have no ray."""
    if image is not None and warp is not None and warp.blind is not None:
        image[warp.blind] = 0
