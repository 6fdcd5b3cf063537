from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from raster.frame.attributes import Table

def interpolate(
    tables: Sequence[Table],
    table_numbers: NDArray[np.int32],
    *,
    object_id: NDArray[np.int32],
    face_id: NDArray[np.int32],
    barycentric: NDArray[np.float32],
    out: NDArray[np.floating],
    threads: int,
) -> None: ...
def undo_poses(
    inverses: NDArray[np.float64],
    shifts: NDArray[np.float64],
    *,
    object_id: NDArray[np.int32],
    position: NDArray[np.float64],
    out: NDArray[np.float64],
) -> None: ...
def turn_normals(matrix: NDArray[np.float64], *, normal: NDArray[np.float32], out: NDArray[np.float32]) -> None: ...
