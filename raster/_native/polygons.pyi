import numpy as np
from numpy.typing import NDArray

def triangulate(
    positions: NDArray[np.float64], corners: NDArray[np.int32], sizes: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.uint8], list[int]]: ...
def gather(values: NDArray[np.int32], triangles: NDArray[np.int32]) -> NDArray[np.int32]: ...
