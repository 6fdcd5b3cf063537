"""What painting takes beside the binned faces: lights, shadows, a canvas and a brush.

Shadows and edges are imported when asked for, since they take longer to load than a small picture to draw.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raster._native.film import CanvasData
from raster._native.modes import Reflection
from raster._util.color import RGB, linear_array, reflectance
from raster.illumination.lamps import BLACK, lighting_of
from raster.illumination.models import COMPILED
from raster.renderers.backdrop import canvas_for
from raster.renderers.prepared import scene_data
from raster.renderers.scanline.answers import Answers, FragmentLight
from raster.renderers.scanline.kernels import rasterizer
from raster.renderers.scanline.lighting import Lighter
from raster.renderers.scanline.marks import marks_data
from raster.renderers.scanline.options import SHADINGS, RenderOptions
from raster.renderers.scanline.view import View
from raster.scene.lights import Light
from raster.scene.projection import Projection
from raster.scene.scene import Scene


@dataclass
class Easel:
    """Binning needs none of the last four fields, so one thread calls `set_up` for them while the others bin."""

    scene: Scene
    projection: Projection
    view: View
    options: RenderOptions
    names: Collection[str]  # of the pictures
    lights: tuple[Light, ...]
    surroundings: rasterizer.SurroundingsData | None
    ground_shadow: NDArray[np.float32] | None
    answers: Answers | None
    threads: int

    lighter: Lighter = field(init=False)
    images: dict[str, NDArray[Any]] = field(init=False)
    brush: rasterizer.Brush = field(init=False)
    marks: rasterizer.MarksData | None = field(init=False)

    def set_up(self) -> None:
        instances, view, options = self.scene.instances, self.view, self.options
        lighting, shadows = lighting_of(self.lights, view.origin, view.unit), None
        if self.surroundings:
            lighting = lighting._replace(ambient=BLACK)
        if options.casts_shadows and lighting.lamps:
            from raster.renderers.scanline.shadows import shadows_of

            shadows = shadows_of(instances, self.lights, view, options.samples, options.ground is True, self.threads)
        self.lighter = Lighter(instances, view, lighting, options.model, shadows is not None)

        names = {*self.names, "alpha"} if options.colorbar else self.names
        canvas = canvas_for(self.scene, self.projection, options, names, self.ground_shadow)
        self.images = canvas.images
        model, has_wires = options.illumination, options.has_wires
        if callable(model):
            model = options.illumination_for(microfacet=scene_data(instances, self.threads).microfacet)
        self.brush = rasterizer.Brush(
            CanvasData(canvas),
            rasterizer.LightingData(lighting, shadows),
            shading=SHADINGS[options.shading],
            model=Reflection.LAMBERT if callable(model) else COMPILED[model],
            light=self._fragment_light() if callable(model) and options.shading == "phong" else None,
            perspective_correct=options.perspective_correct,
            overlay=options.overlay,
            wire_width=(options.wire_width or 1) if has_wires else 0,
            wire_color=self._ink() if has_wires else BLACK,
            surroundings=self.surroundings,
        )
        lines = []
        if has_wires or options.edges:
            from raster.renderers.scanline.edges import edge_lines

            lines = edge_lines(instances, view, options, self._ink())
        self.marks = marks_data(instances, lines)

    def _fragment_light(self) -> FragmentLight:
        light = self.lighter.light_fragments
        return light if self.answers is None else self.answers.for_pass(light)

    def _ink(self) -> RGB:
        """By default black, or white for lines alone on a dark background."""
        if self.options.wire_color is not None:
            return reflectance("wire_color", self.options.wire_color)
        background = self.scene.background
        if self.options.shading != "wireframe" or not isinstance(background, tuple | np.ndarray):
            return BLACK
        if isinstance(background, np.ndarray):
            background = tuple(np.median(linear_array(background[::16, ::16]), (0, 1)).tolist())
        return (1.0, 1.0, 1.0) if sum(background) < 0.5 else BLACK
