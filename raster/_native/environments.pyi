import numpy as np
from numpy.typing import NDArray

from raster._native.warps import WarpData
from raster._util.exact import Matrix, Vector

class EnvironmentData:
    def __init__(self, radiance: NDArray[np.float32], axes: Matrix, intensity: float) -> None: ...
    def look(
        self,
        first: Vector,
        per_x: Vector,
        per_y: Vector,
        warp: WarpData | None,
        out: NDArray[np.float32],
        top: int,
        bottom: int,
    ) -> None: ...
