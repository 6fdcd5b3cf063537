import numpy as np
from numpy.typing import NDArray

from raster._native.extent import Placement
from raster._native.geometries import GeometryData
from raster._native.materials import MaterialData

class PrototypeData:
    def __init__(
        self,
        geometry: GeometryData,
        materials: tuple[MaterialData, ...],
        *,
        face_material: NDArray[np.int32] | None,
        alpha: NDArray[np.float32] | None,
        colors: NDArray[np.float32] | None,
        colors_by_face: bool = False,
        color_map: NDArray[np.float32] | None = None,
    ) -> None: ...

class SceneData:
    def __init__(
        self, prototypes: tuple[PrototypeData, ...], numbers: NDArray[np.int32], placement: Placement
    ) -> None: ...
    @property
    def mapped(self) -> bool: ...
    @property
    def translucent(self) -> bool: ...
    @property
    def glass(self) -> bool: ...
    @property
    def microfacet(self) -> bool: ...
    @property
    def occluded(self) -> bool: ...
    @property
    def reflects_sky(self) -> bool: ...
    @property
    def has_vertex_colors(self) -> bool: ...
    @property
    def has_pixel_colors(self) -> bool: ...
    @property
    def has_sole_material(self) -> bool: ...
