"""What each lamp's shadow rays are tested against. ext/scanline/receivers.pxd casts them."""

from collections.abc import Sequence
from typing import NamedTuple

from raster import limits
from raster._util import checks, exact
from raster._util.exact import Matrix, Vector
from raster._util.value import kept
from raster.illumination.lamps import FARTHEST, lamps_among
from raster.renderers.hierarchy import hierarchy_of
from raster.renderers.prepared import scene_data
from raster.renderers.scanline.kernels import rasterizer
from raster.renderers.scanline.view import View
from raster.scene.instances import Box, Instances
from raster.scene.lights import DirectionalLight, Light, PointLight

RAYS_PER_LOOK_UP = 16  # as the cost of a grid counts them: rays go in vectors, and many miss the grid
GRID_FACES = 1 << 20  # over all lamps and instances. A grid takes about 250 bytes for each.


class LightSpace(NamedTuple):
    """A point of the world is at axes · (world − origin) / unit. The last axis points at the lamp."""

    origin: Vector
    axes: Matrix
    unit: float
    distant: bool
    height: float  # the lamp's z, unless it is distant


def shadows_of(
    scene: Instances, lights: Sequence[Light], view: View, samples: int, ground: bool, threads: int
) -> list[rasterizer.ShadowData]:
    """For each lamp among the lights. The scene keeps each until a frame has no use for it."""
    lamps = lamps_among(lights)
    checks.total("lights with shadows", len(lamps), limits.SHADOW_LIGHTS)
    low, high = box = scene.placement.enclosure()
    diagonal, rays = exact.length(exact.subtract(high, low)), view.size[0] * view.size[1] * samples
    origin, unit = _origin(box, diagonal, view), exact.power_of_two_above(diagonal or 1.0)
    in_grids = _suits_grids(scene, len(lamps), rays)
    keys = [(_light_space(lamp, origin, unit), rays, ground, in_grids) for lamp in lamps]
    latest = _latest_shadows(scene)
    found = {key: data for key in keys if (data := latest.get(key))}
    latest.clear()  # so that the memory of the others serves again
    for key in keys:
        if key in found:
            continue
        found[key] = rasterizer.ShadowData(scene_data(scene, threads), key[0])
        if in_grids:  # among small faces each ray of a vector needs a look-up of its own
            found[key].list_casters(rays / RAYS_PER_LOOK_UP + scene.face_count / 8, ground, threads)
        else:
            hierarchy = hierarchy_of(scene, threads)
            found[key].use_hierarchy(hierarchy.data, *hierarchy.space)
    latest.update(found)
    return [found[key] for key in keys]


@kept
def _latest_shadows(scene: Instances) -> dict[tuple[LightSpace, int, bool, bool], rasterizer.ShadowData]:
    return {}


def _suits_grids(scene: Instances, lamps: int, rays: int) -> bool:
    """A grid is quicker for each ray, but lists every instance's faces. The hierarchy holds each mesh once."""
    own_faces = sum(len(prototype.geometry.faces) for prototype in scene.prototypes)
    # Listing a face takes about as long as four rays lose in the hierarchy, or half as long as adding it to one.
    return scene.face_count * lamps <= GRID_FACES and scene.face_count <= rays / 4 + 2 * own_faces


def _origin(box: Box, diagonal: float, view: View) -> Vector:
    """Float32 is finest near it. The scene's centre serves all views of the whole; a close view needs its own."""
    if view.perspective:
        x, y, z = (max(low - at, 0.0, at - high) for low, high, at in zip(*box, view.eye, strict=True))
        scale = exact.length((x, y, z))
    else:
        scale = exact.length(view.ray_x) * view.unit * max(view.size)
    return exact.scale(exact.add(*box), 0.5) if diagonal <= 32 * scale else view.origin


def _light_space(lamp: DirectionalLight | PointLight, origin: Vector, unit: float) -> LightSpace:
    distant = isinstance(lamp, DirectionalLight)
    way = lamp.to_light if isinstance(lamp, DirectionalLight) else exact.subtract(lamp.position, origin)
    z = exact.unit(way) if any(way) else (0.0, 0.0, 1.0)
    x = exact.unit(exact.cross((0, 1, 0) if abs(z[1]) < 0.9 else (1, 0, 0), z))
    height = 0.0 if distant else min(exact.length(way) / unit, FARTHEST)
    return LightSpace(origin, (x, exact.cross(z, x), z), unit, distant, height)
