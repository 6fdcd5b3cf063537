import numpy as np
from numpy.typing import NDArray

from raster._native.hierarchies import HierarchyData
from raster._native.modes import Cull
from raster.renderers.hierarchy import RaySpace

def hidden_by_faces(
    hierarchy: HierarchyData,
    space: RaySpace,
    *,
    points: NDArray[np.float64],
    ends: NDArray[np.float64],
    scales: NDArray[np.float64],
    cull: Cull,
    threads: int,
) -> NDArray[np.bool_]: ...
