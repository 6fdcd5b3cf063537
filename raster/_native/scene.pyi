from typing import Any

import numpy as np
from numpy.typing import NDArray

class SceneData:
    def __init__(
        self,
        positions: NDArray[np.float64],
        faces: NDArray[np.int32],
        normals: NDArray[np.float32],
        normal_index: NDArray[np.int32],
        uvs: NDArray[np.float32] | None,
        uv_index: NDArray[np.int32] | None,
        colors: NDArray[np.float32] | None,
        face_material: NDArray[np.int32] | None,
        face_flags: NDArray[np.uint8],
        materials: list[dict[str, Any]],
    ) -> None: ...
    @property
    def address(self) -> int: ...
    @property
    def mapped(self) -> bool: ...
    @property
    def translucent(self) -> bool: ...
