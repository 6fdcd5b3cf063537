"""The canvas of a picture, with the scene's background as its camera sees it."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from raster._native import tasks
from raster._util import exact, threads
from raster._util.errors import warn
from raster.frame.canvas import Canvas
from raster.frame.frame import Frame
from raster.illumination.sky import Sky, placed
from raster.renderers.options import PictureOptions
from raster.renderers.prepared_sky import environment_data
from raster.renderers.warps import clear_blind, warp_of
from raster.scene.environment import EnvironmentLight
from raster.scene.projection import Projection
from raster.scene.scene import Scene

ROWS = 64  # in a task


def canvas_for(
    scene: Scene,
    projection: Projection,
    options: PictureOptions,
    outputs: Collection[str],
    ground_shadow: NDArray[np.float32] | None = None,
) -> Canvas:
    background = scene.background
    if shows_sky := isinstance(background, EnvironmentLight):
        background = _seen(placed(background, scene.up), projection, threads.count(options.threads))
    return Canvas(
        projection.size, background, options.encoding, outputs, ground_shadow, tone=options.tone, shows_sky=shows_sky
    )


def warn_if_camouflaged(scene: Scene, frame: Frame) -> None:
    """Points and lines have no shading to set them off from a background of their own colour."""
    if scene.instances.face_count or not isinstance(scene.background, tuple):
        return
    color = frame.color
    is_blank = all((rows == color[0]).all() for rows in (color[::16], color)) and (color[0] == color[0, 0]).all()
    if is_blank and frame.mask.any() and not frame.mask.all():
        warn("nothing is visible: the points or lines have the colour of the background, so give another background")


def _seen(sky: Sky, projection: Projection, thread_count: int) -> NDArray[np.float32]:
    """The parallel rays of an orthographic camera all meet one point of the sky."""
    (width, height), rays, none = projection.size, projection.rays(), (0.0, 0.0, 0.0)
    image, data = np.empty((height, width, 3), np.float32), environment_data(sky)
    first, per_x, per_y = (rays.first, rays.per_x, rays.per_y) if projection.perspective else (none, none, none)
    warp = warp_of(projection)

    def look(task: int) -> None:
        data.look(exact.add(first, rays.ahead), per_x, per_y, warp, image, task * ROWS, min((task + 1) * ROWS, height))

    tasks.each(look, -(-height // ROWS), thread_count)
    clear_blind(image, warp)
    return image
