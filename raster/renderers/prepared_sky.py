"""A sky in the forms that the kernels read. The blurred levels are made on first use, and live with its image."""

from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from raster._native import prefilter, tasks
from raster._native.environments import EnvironmentData
from raster._util import exact
from raster._util.exact import Matrix
from raster._util.value import kept
from raster.illumination.sky import Sky, sky_of
from raster.renderers.prepared import scene_data
from raster.scene.environment import Panorama
from raster.scene.lights import RIGS
from raster.scene.scene import Scene

LEAST_SAMPLES = 256, 512  # down and across an image: a few for each leaf of ext/shading/sky_tree.pxd


def sky_in_use(scene: Scene, rig_axes: Matrix, threads: int) -> Sky | None:
    """`sky_of`, but None for a rig's studio that gives no light and that no material reflects."""
    if scene.lights is None and not (RIGS[scene.rig].sky or scene_data(scene.instances, threads).reflects_sky):
        return None
    return sky_of(scene, rig_axes)


def environment_data(sky: Sky) -> EnvironmentData:
    """For its radiance along rays (ext/scene/environment.pxd)."""
    return EnvironmentData(sky.panorama.radiance, sky.axes, sky.intensity)


def sky_data(sky: Sky, threads: int) -> prefilter.SkyData:
    """For its whole light on a surface (ext/shading/sky_light.pxd)."""
    return prefilter.SkyData(environment_data(sky), levels_of(sky.panorama, threads), sky.reflections_only)


albedo_table = cache(prefilter.albedo_table)


@kept
def levels_of(panorama: Panorama, threads: int) -> prefilter.SkyLevels:
    rows, columns = (
        size * -(-least // size) for size, least in zip(panorama.radiance.shape, LEAST_SAMPLES, strict=False)
    )
    image = EnvironmentData(panorama.radiance, exact.IDENTITY, 1)
    tree = prefilter.SkyTree(image, _steps(0, 180, rows), _steps(-180, 360, columns))
    levels = prefilter.SkyLevels(tree)
    tasks.each(partial(levels.blur, tree), len(levels.images), threads)
    return levels


def _steps(start: float, span: float, count: int) -> NDArray[np.float32]:
    """(2,count): the sine and cosine at the middle of each step, in degrees."""
    return np.array([exact.sin_cos(start + (step + 0.5) * span / count) for step in range(count)], np.float32).T.copy()
