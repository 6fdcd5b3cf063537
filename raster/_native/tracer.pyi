from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from raster.frame.canvas import Canvas
from raster.raytracing.picture import Plan
from raster.raytracing.view import View
from raster.raytracing.world import World

def trace_picture(
    world: World,
    view: View,
    canvas: Canvas,
    plan: Plan,
    first_faces: NDArray[np.int32] | None,
    light: NDArray[np.float32],
    clamped: NDArray[np.float32],
    progress: Callable[[float], None],
) -> None: ...
