"""From a scene, a camera and options to a frame's buffers, pass by pass.

The ground, shadows and edges are imported when asked for, since they take longer to load than a small picture to draw.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native.film import CanvasData
from raster._native.modes import Reflection
from raster._util import threads
from raster._util.color import RGB, linear_array, reflectance
from raster.frame.frame import PICTURES
from raster.illumination.lamps import BLACK, Lighting, lighting_of
from raster.illumination.models import COMPILED
from raster.renderers.backdrop import canvas_for
from raster.renderers.colorbar import add_colorbar
from raster.renderers.prepared import scene_data
from raster.renderers.scanline.kernels import rasterizer
from raster.renderers.scanline.lighting import CHUNK, Lighter
from raster.renderers.scanline.marks import marks_data
from raster.renderers.scanline.measuring import empty_buffers
from raster.renderers.scanline.options import CULLS, SHADINGS, RenderOptions
from raster.renderers.scanline.surroundings import surroundings_of
from raster.renderers.scanline.view import View, view_of
from raster.renderers.scanline.visible import visible_parts
from raster.scene.camera import Camera
from raster.scene.projection import Projection
from raster.scene.scene import Scene

NO_LIGHT = Lighting(BLACK, [])


class Outcome(NamedTuple):
    buffers: dict[str, NDArray[Any]]
    drawn: bool  # any surface shows
    dark: bool  # a picture was painted, and no surface in it has light


@dataclass(frozen=True)
class Painter:
    """The source of a rasterized frame. The camera is resolved."""

    scene: Scene
    camera: Camera
    options: RenderOptions

    def __call__(self, names: Collection[str]) -> dict[str, NDArray[Any]]:
        return self.make(names).buffers

    def make(self, names: Collection[str]) -> Outcome:
        """Data buffers are taken at pixel centres. They share the pictures' pass if that samples there too."""
        options, instances = self.options, self.scene.instances
        projection, cores = self.camera.projection, threads.count(options.threads)
        view = view_of(projection, instances)
        pictures = [name for name in names if name in PICTURES]
        arrays = empty_buffers(view.size, [name for name in names if name not in PICTURES])
        buffers = rasterizer.DataBuffers(view.size[0], view.size[1], **arrays) if arrays else None
        one_pass = pictures and options.samples == 1 and options.perspective_correct and options.shading != "wireframe"
        one_pass = one_pass and not (instances.mark_count or options.has_lines)
        if buffers and not one_pass:
            binned = rasterizer.Binned(visible_parts(instances, view, 1, cores), CULLS[options.cull])
            rasterizer.draw(binned, buffers=buffers, marks=marks_data(instances))
            del binned  # and lend its memory to the next pass
        if not pictures:
            return Outcome(arrays, buffers is not None and buffers.drawn, dark=False)
        outcome = self._paint(projection, view, pictures, buffers if one_pass else None, cores)
        outcome.buffers.update(arrays)
        return outcome

    def _paint(
        self,
        projection: Projection,
        view: View,
        names: Collection[str],
        buffers: rasterizer.DataBuffers | None,
        cores: int,
    ) -> Outcome:
        scene, options = self.scene, self.options
        lighting, ground, shadows, lines = NO_LIGHT, None, None, []
        if options.ground:
            from raster.renderers.scanline.ground import ground_shadow

            ground = ground_shadow(scene, self.camera.axes, view, options.ground, options.samples, cores)
        if options.is_lit:
            lights, on_ground = scene.lights_for(self.camera.axes), options.ground is True
            lighting = lighting_of(lights, view.origin, view.unit)
            if (options.shadows or on_ground) and lighting.lamps:
                from raster.renderers.scanline.shadows import shadows_of

                shadows = shadows_of(scene.instances, lights, view, options.samples, on_ground, cores)
        surroundings = surroundings_of(scene, self.camera.axes, view, lighting.ambient, options, cores)
        if surroundings:
            lighting = lighting._replace(ambient=BLACK)
        lighter = Lighter(scene.instances, view, lighting, options.model, shadows is not None, bool(surroundings))

        visible, flat = visible_parts(scene.instances, view, options.samples, cores), options.shading == "flat"
        table = lighter.light_table(visible, flat) if flat or options.shading == "gouraud" else None
        binned = rasterizer.Binned(
            visible,
            CULLS[options.cull],
            layered=options.shading != "wireframe",
            glass=bool(surroundings),
            light_table=table,
        )
        head_start = None
        if table is not None and (len(table) <= CHUNK or options.calls_user_function):
            # Threads would wait for the interpreter longer than they work, and a user's function may not be ready.
            light = partial(lighter.light_points, table, flat, 1)
            head_start = rasterizer.HeadStart(binned, light, perspective_correct=options.perspective_correct)
        elif table is not None:
            lighter.light_points(table, flat, cores)

        canvas = canvas_for(scene, projection, options, {*names, "alpha"} if options.colorbar else names, ground)
        named = options.illumination_for(microfacet=scene_data(scene.instances, cores).microfacet)
        brush = rasterizer.Brush(
            CanvasData(canvas),
            rasterizer.LightingData(lighting, shadows),
            shading=SHADINGS[options.shading],
            model=COMPILED[named] if isinstance(named, str) else Reflection.LAMBERT,
            light=lighter.light_fragments if options.shading == "phong" and not isinstance(named, str) else None,
            perspective_correct=options.perspective_correct,
            overlay=options.overlay,
            wire_width=(options.wire_width or 1) if options.has_wires else 0,
            wire_color=self._ink() if options.has_wires else BLACK,
            surroundings=surroundings,
        )
        if options.has_lines:
            from raster.renderers.scanline.edges import edge_lines

            lines = edge_lines(scene.instances, view, options, self._ink())
        rasterizer.draw(
            binned, brush=brush, buffers=buffers, marks=marks_data(scene.instances, lines), head_start=head_start
        )
        images = canvas.images()
        if options.colorbar:
            add_colorbar(images, scene, options)
        return Outcome(images, brush.drawn, not brush.bright)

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
