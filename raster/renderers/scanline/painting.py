"""From a scene, a camera and options to a frame's buffers, pass by pass."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from numpy.typing import NDArray

from raster._util import threads
from raster.frame.frame import PICTURES
from raster.renderers.colorbar import add_colorbar
from raster.renderers.scanline.answers import Answers
from raster.renderers.scanline.easel import Easel
from raster.renderers.scanline.kernels import rasterizer
from raster.renderers.scanline.lighting import CHUNK, light_table
from raster.renderers.scanline.marks import marks_data
from raster.renderers.scanline.measuring import empty_buffers
from raster.renderers.scanline.options import CULLS, RenderOptions
from raster.renderers.scanline.surroundings import surroundings_of
from raster.renderers.scanline.view import View, view_of
from raster.renderers.scanline.visible import visible_parts
from raster.scene.camera import Camera
from raster.scene.projection import Projection
from raster.scene.scene import Scene

_PICTURES = frozenset[str](PICTURES)


class Outcome(NamedTuple):
    buffers: dict[str, NDArray[Any]]
    drawn: bool  # any surface shows
    dark: bool  # a picture was painted, and no surface in it has light


@dataclass
class Painter:
    """The source of a rasterized frame. The camera is resolved."""

    scene: Scene
    camera: Camera
    options: RenderOptions
    answers: Answers | None = None

    def __call__(self, names: Collection[str]) -> dict[str, NDArray[Any]]:
        return self.make(names).buffers

    def make(self, names: Collection[str]) -> Outcome:
        """Data buffers are taken at pixel centres. They share the pictures' pass if that samples there too."""
        options, instances = self.options, self.scene.instances
        projection, cores = self.camera.projection, threads.count(options.threads)
        view = view_of(projection, instances)
        if _PICTURES.issuperset(names):
            return self._paint(projection, view, names, None, cores)
        pictures = _PICTURES.intersection(names)
        arrays = empty_buffers(projection.size, [name for name in names if name not in pictures])
        buffers = rasterizer.DataBuffers(projection.size[0], projection.size[1], **arrays)
        one_pass = pictures and options.samples == 1 and options.perspective_correct
        one_pass = one_pass and not (instances.mark_count or options.has_wires or options.edges)
        if not one_pass:
            binned = rasterizer.Binned(visible_parts(instances, view, 1, cores), CULLS[options.cull])
            rasterizer.draw(binned, buffers=buffers, marks=marks_data(instances))
            del binned  # and lend its memory to the next pass
        if not pictures:
            return Outcome(arrays, buffers.drawn, False)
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
        scene, options, axes = self.scene, self.options, projection.axes
        ground = surroundings = table = head_start = None
        if options.ground:
            from raster.renderers.scanline.ground import ground_shadow  # slower to load than a small picture to draw

            ground = ground_shadow(scene, axes, view, options.ground, options.samples, cores)
        is_lit = options.is_lit
        lights = scene.lights_for(axes) if is_lit else ()
        if is_lit:
            surroundings = surroundings_of(scene, axes, view, lights, options, cores)
        easel = Easel(scene, projection, view, options, names, lights, surroundings, ground, self.answers, cores)

        visible = visible_parts(scene.instances, view, options.samples, cores)
        if is_lit and options.shading != "phong":
            table = light_table(visible, scene.instances, lights, options, surroundings is not None)
        binned = rasterizer.Binned(
            visible,
            CULLS[options.cull],
            layered=options.shading != "wireframe",
            glass=surroundings is not None,
            light_table=table,
            meanwhile=easel.set_up,
        )
        if table is not None and (len(table) <= CHUNK or options.calls_user_function):
            # Threads would wait for the interpreter longer than they work, and a user's function may not be ready.
            light = partial(easel.lighter.light_points, table, 1)
            head_start = rasterizer.HeadStart(binned, light, perspective_correct=options.perspective_correct)
        elif table is not None:
            easel.lighter.light_points(table, cores)

        brush = easel.brush
        rasterizer.draw(binned, brush=brush, buffers=buffers, marks=easel.marks, head_start=head_start)
        if options.colorbar:
            add_colorbar(easel.images, scene, options)
        return Outcome(easel.images, brush.drawn, not brush.bright)
