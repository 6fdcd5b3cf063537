import numpy as np
from numpy.typing import NDArray

def least_corners(
    positions: NDArray[np.float64], faces: NDArray[np.int32], threads: int
) -> tuple[NDArray[np.uint8], NDArray[np.int32]]: ...
def starting_at(index: NDArray[np.int32], first: NDArray[np.uint8]) -> NDArray[np.int32]: ...
