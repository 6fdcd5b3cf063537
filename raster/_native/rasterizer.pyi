from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from raster._native.film import CanvasData
from raster._native.hierarchies import HierarchyData
from raster._native.materials import MaterialData
from raster._native.modes import Cull, Reflection, Shading
from raster._native.occlusion import OcclusionData
from raster._native.poses import Pose
from raster._native.prefilter import SkyData
from raster._native.scenes import SceneData
from raster._native.warps import WarpData
from raster._util.color import RGB
from raster._util.exact import Vector
from raster.illumination.lamps import Lighting
from raster.illumination.reflection import LightSums
from raster.illumination.vectors import Floats
from raster.renderers.scanline.shadows import LightSpace
from raster.scene.instances import Box
from raster.scene.projection import Projection

class ViewData:
    size: tuple[int, int]
    perspective: bool
    near: float
    far: float
    unit: float
    pixel_size: float
    eye: Vector
    origin: Vector
    row_z: Vector
    ray_x: Vector
    ray_y: Vector
    ray_0: Vector
    to_eye: Vector
    warp: WarpData | None
    def __init__(self, source: Projection, box: Box, warp: WarpData | None) -> None: ...

class Visible:
    def __init__(
        self,
        scene: SceneData,
        view: ViewData,
        sample_positions: list[tuple[int, int]],
        threads: int,
        shortcuts: bool = True,
    ) -> None: ...
    @property
    def face_count(self) -> int: ...

class PointSetData:
    def __init__(
        self,
        count: int,
        *,
        corners: NDArray[np.int32] | None,
        vertices: NDArray[np.int32] | None,
        normals: NDArray[np.int32] | None,
        materials: NDArray[np.int32] | None,
    ) -> None: ...

class ShownPoints:
    rows: NDArray[np.int32]
    position: Floats
    normal: Floats
    to_eye: Floats
    color: Floats | None
    materials: NDArray[np.int32] | None

class LightTable:
    def __init__(self, visible: Visible, point_sets: list[PointSetData], flat: bool, terms: int) -> None: ...
    def __len__(self) -> int: ...
    @property
    def terms(self) -> int: ...
    def shown(self, start: int, end: int) -> ShownPoints: ...
    def store(self, shown: ShownPoints, term: int, light: Floats) -> None: ...

class Binned:
    def __init__(
        self,
        visible: Visible,
        cull: Cull,
        *,
        layered: bool = True,
        glass: bool = False,
        light_table: LightTable | None = None,
        meanwhile: Callable[[], object] | None = None,
    ) -> None: ...

class Fragments:
    position: Floats
    normal: Floats
    to_eye: Floats
    shininess: Floats | None
    ior: Floats | None
    finish: Floats | None
    visibility: Floats | None

class ShadowData:
    def __init__(self, scene: SceneData, space: LightSpace) -> None: ...
    def use_hierarchy(self, hierarchy: HierarchyData, origin: Vector, unit: float) -> None: ...
    def list_casters(self, look_ups: float, ground: bool, threads: int) -> None: ...

class HeadStart:
    def __init__(self, binned: Binned, meanwhile: Callable[[], None], *, perspective_correct: bool) -> None: ...

class LightingData:
    def __init__(self, source: Lighting, shadows: Sequence[ShadowData | None] | None) -> None: ...

class SurroundingsData:
    def __init__(
        self,
        sky: SkyData | None,
        albedos: NDArray[np.float32],
        ambient: RGB,
        *,
        glossy: bool,
        lights_varied: bool,
        occlusion: OcclusionData | None,
        dims_lamps: bool,
    ) -> None: ...

class Brush:
    def __init__(
        self,
        canvas: CanvasData,
        lighting: LightingData,
        *,
        shading: Shading,
        model: Reflection,
        light: Callable[[Fragments], LightSums] | None,
        perspective_correct: bool,
        overlay: bool,
        wire_width: float,
        wire_color: RGB,
        surroundings: SurroundingsData | None,
    ) -> None: ...
    @property
    def drawn(self) -> bool: ...
    @property
    def bright(self) -> bool: ...

class DataBuffers:
    def __init__(
        self,
        width: int,
        height: int,
        *,
        mask: NDArray[np.bool_] | None = None,
        depth: Floats | None = None,
        face_id: NDArray[np.int32] | None = None,
        object_id: NDArray[np.int32] | None = None,
        barycentric: Floats | None = None,
        normal: Floats | None = None,
        position: NDArray[np.float64] | None = None,
        uv: Floats | None = None,
    ) -> None: ...
    @property
    def drawn(self) -> bool: ...

class MarkSetData:
    def __init__(
        self,
        positions: NDArray[np.float64],
        *,
        edges: NDArray[np.int32] | None,
        normals: Floats | None,
        colors: Floats,
        by_mark: bool,
        color_map: Floats | None,
        size: float,
        radius: float,
        on_top: bool,
    ) -> None: ...

class MarksData:
    def __init__(self, sets: list[tuple[MarkSetData, Pose, int]], material: MaterialData) -> None: ...

def draw(
    binned: Binned,
    *,
    brush: Brush | None = None,
    buffers: DataBuffers | None = None,
    marks: MarksData | None = None,
    head_start: HeadStart | None = None,
) -> None: ...
def ground_shadow(
    view: ViewData,
    sample_positions: list[tuple[int, int]],
    lighting: LightingData,
    up: Vector,
    level: float,
    threads: int,
) -> Floats: ...
