from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raster._native.modes import Content
from raster.scene.atlas import Axis

FULL_TEXEL: int

class SourceData:
    def __init__(
        self,
        image: NDArray[Any],
        content: Content,
        *,
        curve: NDArray[np.uint16] | None = None,
        channel: int = 0,
        gain: Sequence[float] = (1, 1, 1),
        bias: float = 0,
        repeats: tuple[bool, bool] = (False, False),
    ) -> None: ...
    def greatest_drop(self) -> float: ...

def uv_bounds(
    uvs: NDArray[np.float32], uv_index: NDArray[np.int32]
) -> tuple[tuple[float, float], tuple[float, float]]: ...

class AtlasData:
    def __init__(self, uvs: NDArray[np.float32], uv_index: NDArray[np.int32], across: Axis, up: Axis) -> None: ...

class PyramidData:
    source: SourceData
    def __init__(
        self,
        source: SourceData,
        *,
        base: PyramidData | None = None,
        opacity: SourceData | None = None,
        atlas: AtlasData | None = None,
    ) -> None: ...
    def tiles_built(self) -> list[int]: ...
