import numpy as np
from numpy.typing import NDArray

from raster._native.hierarchies import HierarchyData
from raster._native.warps import WarpData
from raster._util.exact import Matrix, Vector

def surveyed(
    hierarchy: HierarchyData,
    rays: NDArray[np.float32],
    *,
    corner: Vector,
    axes: Matrix,
    spacing: float,
    spread: float,
    rows: int,
    columns: int,
    threads: int,
) -> NDArray[np.float32]: ...
def looked_up(
    nodes: NDArray[np.float32], to_grid: Matrix, width: int, height: int, warp: WarpData | None, threads: int
) -> NDArray[np.float32]: ...
