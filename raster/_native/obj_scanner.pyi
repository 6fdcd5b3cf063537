from typing import Any

from numpy.typing import NDArray

class Scanner:
    line: int
    vertex_count: int
    uv_count: int
    normal_count: int
    polygon_count: int
    corner_count: int
    broken: dict[str, list[int]]
    def scan(self, block: bytes) -> list[tuple[bytes, int, int]]: ...
    def finish(self) -> tuple[NDArray[Any], ...]: ...
