import numpy as np
from numpy.typing import NDArray

from raster._native.environments import EnvironmentData
from raster._native.film import CanvasData
from raster._native.lightmaps import LightmapData
from raster._native.modes import Reflection
from raster._native.worlds import WorldData
from raster._util.progress import Report
from raster.renderers.rays.fireflies import Fireflies
from raster.renderers.rays.view import View

class Exposure:
    def __init__(
        self,
        world: WorldData,
        view: View,
        canvas: CanvasData,
        *,
        background: EnvironmentData | None,
        model: Reflection,
        max_depth: int,
        seed: int,
        light: NDArray[np.float32],
        clamped: NDArray[np.float32],
        veils: NDArray[np.float32] | None,
        threads: int,
        progress: Report,
    ) -> None: ...
    def paths(self, samples: int, fireflies: Fireflies | None) -> None: ...
    def whitted(
        self,
        offsets: NDArray[np.float32],
        *,
        emitter_samples: int,
        lightmap: LightmapData | None,
        first_faces: NDArray[np.int32] | None,
        first_instances: NDArray[np.int32] | None,
    ) -> None: ...
