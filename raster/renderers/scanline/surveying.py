"""Answers to what a frame asks about its scene (raster/frame/survey.py), whichever renderer made its picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from raster._util import threads
from raster._util.value import derived
from raster.frame.survey import Tally
from raster.renderers.scanline import silhouettes
from raster.renderers.scanline.options import Cull
from raster.scene.camera import Camera
from raster.scene.instances import Instances
from raster.scene.projection import Projection
from raster.scene.section.scenes import Plane, section_of


@dataclass
class Surveyor:
    """The camera is resolved."""

    instances: Instances
    camera: Camera
    cull: Cull = "none"
    section: Plane | None = None
    threads: int | None = None

    @property
    def thread_count(self) -> int:
        return threads.count(self.threads)

    def visible(self, points: NDArray[np.float64]) -> NDArray[np.bool_]:
        from raster.renderers.scanline.lines_of_sight import visible  # most programs never load the rays' kernels

        seen = visible(points, self._drawn, self.camera, self._projection, self.cull, self.thread_count)
        if self.section is not None:
            seen[seen] = ~self.section.removes(points[seen], self.instances.bounds)
        return seen

    def silhouette(self, number: int) -> NDArray[np.bool_]:
        return silhouettes.silhouette(self._drawn.only([number]), self._projection, self.cull, self.thread_count)

    def overhang(self, number: int) -> Tally:
        return silhouettes.overhang(self._drawn.only([number]), self._projection, self.cull, self.thread_count)

    @derived
    def _drawn(self) -> Instances:
        return self.instances if self.section is None else section_of(self.instances, self.section).instances

    @derived
    def _projection(self) -> Projection:
        """With the near plane that the whole scene has, so that a part of it is cut in the same place."""
        projection = self.camera.projection
        near, _ = projection.planes(projection.depth_range(self._drawn.placement.enclosure())[1])
        return projection._replace(near=near)
