"""`trace`: checking its arguments, and making the frame."""

from types import EllipsisType
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from raster._util import checks, threads
from raster._util.progress import share_bar
from raster.frame.frame import PICTURES, Frame
from raster.illumination.sky import placed
from raster.renderers.backdrop import canvas_for, warn_if_camouflaged
from raster.renderers.colorbar import add_colorbar
from raster.renderers.looks import figure_camera, with_rig
from raster.renderers.options import shows_options
from raster.renderers.rays.diagnosis import warn_if_blank
from raster.renderers.rays.marks import mark_layer
from raster.renderers.rays.options import TraceArguments, TraceOptions
from raster.renderers.rays.picture import Baked, traced_picture
from raster.renderers.rays.world import World
from raster.renderers.scanline.ground import ground_shadow
from raster.renderers.scanline.measuring import Measurer
from raster.renderers.scanline.surveying import Surveyor
from raster.renderers.scanline.view import view_of
from raster.renderers.sections import in_whole_terms, sectioned
from raster.scene.background import BackgroundSource
from raster.scene.camera import Camera
from raster.scene.environment import EnvironmentLight
from raster.scene.scene import Lights, Scene, SceneSource, as_scene
from raster.scene.settling import settled


@shows_options(TraceOptions)
@checks.entry_point
def trace(
    scene: SceneSource,
    camera: Camera | None = None,
    *,
    background: "BackgroundSource | EllipsisType" = ...,
    lights: Lights | EllipsisType = ...,
    **options: Unpack[TraceArguments],
) -> Frame:
    """Draw a scene by tracing rays, and return a `Frame`.

    Args:
        scene, camera, background, lights: as for `render`.
        method: "whitted" (the default) is local light with shadows, mirrors and glass. "path" adds indirect light,
            with noise.
        samples: rays for each pixel; by default 4 for "whitted" and 64 for "path". Powers of two spread best.
        max_depth: bounces after the first hit; by default 8 for "whitted" and 128 for "path". 0 is direct light alone.
        illumination: as for `render`, but by name only.
        look, ground, edges, colorbar, section: as for `render`. "studio" has `method="path"` in place of `occlusion`.
        width, height, encoding, tone, buffers, threads: as for `render`.
        seed: the same seed gives the same bytes on any machine and thread count.
        progress: whether to show a bar. By default a long render shows one on a terminal.
    """
    checked = TraceOptions.given("trace", options)
    return traced(as_scene(scene, background, lights), camera, checked)


def traced(scene: Scene, camera: Camera | None, options: TraceOptions, baked: Baked | None = None) -> Frame:
    """With light that radiosity has `baked`, this is the two-way method."""
    whole = with_rig(settled(scene, options.encoding), options)
    camera, count = figure_camera(whole, camera, options), threads.count(options.threads)
    scene = sectioned(whole, options.section)
    marks = mark_layer(scene, camera, options)
    with share_bar("tracing", options.progress) as report:
        world = baked.world if baked else World(scene, camera.axes, count, all_or_nothing=options.method == "whitted")
        lightmap = baked.lightmap if baked else None
        canvas = canvas_for(scene, camera.projection, options, PICTURES, _ground(scene, camera, options, count))
        sky = placed(scene.background, scene.up) if isinstance(scene.background, EnvironmentLight) else None
        picture = traced_picture(world, camera.projection, canvas, sky, options, lightmap, report, marks)
    if marks is None or not marks.light.any():
        warn_if_blank(scene, world, picture.light)
    if options.colorbar:
        add_colorbar(picture.images, scene, options)
    source = in_whole_terms(Measurer(scene.instances, camera, "none", count), whole, options.section)
    survey = Surveyor(whole.instances, camera, "none", options.section, count)
    frame = Frame(camera, picture.images, source, survey, scene.background is None)
    frame.compute(options.buffers)
    warn_if_camouflaged(scene, frame)
    return frame


def _ground(scene: Scene, camera: Camera, options: TraceOptions, thread_count: int) -> NDArray[np.float32] | None:
    """The rasterizer's. Rays pass through the ground, so it is in no reflection."""
    if not options.ground:
        return None
    view, samples = view_of(camera.projection, scene.instances), 1 if options.effort.samples == 1 else 4
    return ground_shadow(scene, camera.axes, view, options.ground, samples, thread_count)
