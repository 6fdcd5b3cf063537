"""The shadow on the invisible ground under a scene, as the share of the background that it hides at each pixel."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native import soft_ground
from raster._util import exact
from raster._util.exact import Matrix, Vector
from raster.illumination.lamps import Lighting, lighting_of
from raster.illumination.sky import sky_of
from raster.renderers.casters import casters_of
from raster.renderers.keeping import latest
from raster.renderers.options import Ground
from raster.renderers.prepared_sky import levels_of
from raster.renderers.sampling import STANDARD_POSITIONS, cosine_directions
from raster.renderers.scanline.kernels import rasterizer
from raster.renderers.scanline.shadows import shadows_of
from raster.renderers.scanline.view import View
from raster.renderers.subject import subject_of
from raster.renderers.warps import clear_blind
from raster.scene.instances import Instances
from raster.scene.scene import Scene

NODES = 96  # along the longer side of the soft shadow's grid
RAYS = 48  # from each. The four nodes of a block cast different ones, and are then averaged.
DEPTH = 0.9  # of the soft shadow where no sky is left
BORDER = 2  # nodes around the grid, which the average takes to 0


class Survey(NamedTuple):
    """The soft shadow at corner + spacing·(column·axes[0] + row·axes[1]). The last axis is up."""

    nodes: NDArray[np.float32]
    corner: Vector
    axes: Matrix
    spacing: float


def ground_shadow(
    scene: Scene, rig_axes: Matrix, view: View, kind: Ground, samples: int, threads: int
) -> NDArray[np.float32] | None:
    """(H,W), or None if there is none. `kind` is True or "soft"."""
    shadow = _soft(scene, view, threads) if kind == "soft" else _cast(scene, rig_axes, view, samples, threads)
    clear_blind(shadow, view.warp)
    return shadow


def _cast(scene: Scene, rig_axes: Matrix, view: View, samples: int, threads: int) -> NDArray[np.float32] | None:
    lights = scene.lights_for(rig_axes)
    lighting = lighting_of(lights, view.origin, view.unit)
    if not lighting.lamps:
        return None
    shadows = shadows_of(scene.instances, lights, view, samples, True, threads)
    # A rig's other lamps are low, and their faint shadows would run out of the picture.
    casting = [shadows[0], *[None] * (len(shadows) - 1)] if scene.lights is None else shadows
    data = rasterizer.LightingData(_with_skylight(lighting, scene, rig_axes, threads), casting)
    level = subject_of(scene.instances, threads).ground_level(scene.upward)
    return rasterizer.ground_shadow(view, STANDARD_POSITIONS[samples], data, scene.upward, level, threads)


def _with_skylight(lighting: Lighting, scene: Scene, rig_axes: Matrix, threads: int) -> Lighting:
    """As the level ground has it, where a sky's light is as good as ambient."""
    sky = sky_of(scene, rig_axes)
    if sky is None or sky.reflections_only:
        return lighting
    irradiance = levels_of(sky.panorama, threads).images[0]
    red, green, blue, _ = irradiance[len(irradiance) // 2, len(irradiance) // 2].tolist()  # up is at the centre
    return lighting._replace(ambient=exact.add(lighting.ambient, exact.scale((red, green, blue), sky.intensity)))


def _soft(scene: Scene, view: View, threads: int) -> NDArray[np.float32] | None:
    subject = subject_of(scene.instances, threads)
    if subject.is_empty or not scene.instances.face_count or not subject.spread(scene.upward):
        return None
    survey = _surveyed(scene.instances, scene.upward, threads)
    to_grid = _to_grid(survey, view)
    return None if to_grid is None else soft_ground.looked_up(survey.nodes, to_grid, *view.size, view.warp, threads)


@latest
def _surveyed(instances: Instances, up: Vector, threads: int) -> Survey:
    subject, hierarchy = subject_of(instances, threads), casters_of(instances, threads)
    across, spread, space = (1.0, 0.0, 0.0), subject.spread(up), hierarchy.space
    along = exact.cross(up, across)
    width, length = (abs(exact.dot(subject.size, axis)) + 2 * spread for axis in (across, along))
    spacing = max(width, length) / NODES
    columns, rows = (math.ceil(side / spacing - 1e-6) + 1 + 2 * BORDER for side in (width, length))
    # Just below the ground, so that a face that lies on it blocks the rays.
    offset = (1 - columns) * spacing / 2, (1 - rows) * spacing / 2, -exact.dot(subject.size, up) / 2 - spacing / 64
    axes = across, along, up
    corner = exact.add(subject.center, exact.apply(exact.transpose(axes), offset))
    nodes = soft_ground.surveyed(
        hierarchy.data,
        cosine_directions(4 * RAYS),
        corner=exact.scale(exact.subtract(corner, space.origin), 1 / space.unit),
        axes=axes,
        spacing=spacing / space.unit,
        spread=spread / space.unit,
        rows=rows,
        columns=columns,
        threads=threads,
    )
    nodes = np.pad(nodes, 1)
    nodes = nodes[:-2] + 2 * nodes[1:-1] + nodes[2:]
    nodes = nodes[:, :-2] + 2 * nodes[:, 1:-1] + nodes[:, 2:]
    return Survey(nodes * np.float32(DEPTH / 16), corner, axes, spacing)


def _to_grid(survey: Survey, view: View) -> Matrix | None:
    """From a pixel's (x, y, 1) to w·(column, row, 1), where its ray meets the ground. None from below."""
    start = exact.apply(survey.axes, exact.scale(exact.subtract(view.origin, survey.corner), 1 / survey.spacing))
    # Each row is one of the grid's coordinates of a pixel's ray, or without perspective of that ray's start.
    u, v, h = (exact.apply((view.ray_x, view.ray_y, view.ray_0), axis) for axis in survey.axes)
    if view.perspective:
        if start[2] <= 0:
            return None
        first, second = (
            exact.subtract(exact.scale(row, start[2]), exact.scale(h, at))
            for row, at in zip((u, v), start, strict=False)
        )
        return first, second, exact.scale(h, -1)
    back = exact.apply(survey.axes, view.to_eye)
    if back[2] <= 1e-6:
        return None
    u, v, h = (
        exact.add(exact.scale(row, view.unit / survey.spacing), (0.0, 0.0, at))
        for row, at in zip((u, v, h), start, strict=True)
    )
    first, second = (exact.subtract(row, exact.scale(h, way / back[2])) for row, way in zip((u, v), back, strict=False))
    return first, second, (0.0, 0.0, 1.0)
