from typing import Any

import numpy as np
from numpy.typing import NDArray

def standard_order(
    faces: NDArray[np.int32], vertex_count: int
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.uint8]]: ...

class Pairing:
    def __init__(self, slots: NDArray[np.intp], slot_count: int, among: NDArray[np.bool_] | None) -> None: ...
    def edges(self) -> dict[str, NDArray[Any]]: ...

def components(count: int, first: NDArray[np.intp], *others: NDArray[np.intp]) -> NDArray[np.intp]: ...
