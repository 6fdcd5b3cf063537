import numpy as np
from numpy.typing import NDArray

LEAST_AREA: float

def measure_faces(
    vertices: NDArray[np.float64],
    corners: NDArray[np.intp],
    normals: NDArray[np.float32],
    areas: NDArray[np.float64],
    angles: NDArray[np.float32] | None,
    threads: int,
) -> None: ...
def least_agreement(
    slots: NDArray[np.intp], means: NDArray[np.float32], normals: NDArray[np.float32], has_area: NDArray[np.bool_]
) -> NDArray[np.float32]: ...
def bend_cosines(
    faces: NDArray[np.intp], flipped: NDArray[np.bool_], normals: NDArray[np.float32]
) -> NDArray[np.float32]: ...
