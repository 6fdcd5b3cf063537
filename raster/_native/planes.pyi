import numpy as np
from numpy.typing import NDArray

def facing_one_way(
    pieces: NDArray[np.intp],
    first_slot: int,
    slots: NDArray[np.intp],
    normals: NDArray[np.float32],
    areas: NDArray[np.float64],
    cells: float,
    share: float,
) -> NDArray[np.bool_]: ...

class Survey:
    area: NDArray[np.float64]
    polygon: NDArray[np.bool_]
    free_form: NDArray[np.bool_]
    rim: NDArray[np.intp]
    side_of_rim: NDArray[np.intp]
    sides: NDArray[np.intp]
    def __init__(
        self,
        facet: NDArray[np.intp],
        normals: NDArray[np.float32],
        face_areas: NDArray[np.float64],
        *,
        faces: NDArray[np.intp],
        gentle: NDArray[np.bool_],
        outer: NDArray[np.intp],
        open_faces: NDArray[np.intp],
        warped: float,
        larger: float,
    ) -> None: ...
