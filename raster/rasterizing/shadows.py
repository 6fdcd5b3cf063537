"""Shadow z-buffers, fitted to the faces that can cast a shadow. ext/shadows.pxd looks points up in them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster import exact, limits
from raster._native import arrays
from raster.errors import RasterError
from raster.exact import Matrix, Vector
from raster.rasterizing.passes import rasterizer_for
from raster.rasterizing.view import View, view_of
from raster.scene.camera import Camera
from raster.scene.flat import FlatScene
from raster.scene.lights import AmbientLight, DirectionalLight, Light, PointLight, SpotLight

SIDE = 2048  # texels, of a single map
CUBE_SIDE = 1024
BORDER = 8  # texels around the casters, for the filter and the receiver's lift
WIDEST = 1.5  # the tangent of half a single map's angle, beyond which a cube resolves more
CUBE_AXES: tuple[Vector, ...] = ((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1))


class ShadowMaps(NamedTuple):
    source: Vector  # the light's position, or the unit vector towards a distant one
    views: list[View]
    nearness: list[NDArray[np.float32]]


def shadow_maps(scene: FlatScene, lights: Sequence[Light], ground: bool, threads: int) -> list[ShadowMaps]:
    """The maps of each light but the ambient ones. The scene keeps them until a frame has other lights."""
    lamps = [light for light in lights if not isinstance(light, AmbientLight)]
    if len(lamps) > limits.SHADOW_LIGHTS:
        raise RasterError(f"{len(lamps)} lights with shadows are past the limit of {limits.SHADOW_LIGHTS}")
    key = [repr(lamp) for lamp in lamps], ground
    kept_key, maps = scene.cache.pop("shadows", (None, None))
    if kept_key != key:
        del maps
        maps = [_draw(scene, lamp, ground, threads) for lamp in lamps]
    scene.cache["shadows"] = key, maps
    return list(maps)


def _draw(scene: FlatScene, lamp: DirectionalLight | PointLight, ground: bool, threads: int) -> ShadowMaps:
    distant = isinstance(lamp, DirectionalLight)
    source = lamp.to_light if isinstance(lamp, DirectionalLight) else lamp.position
    low, high = scene.low, scene.high
    if ground:  # it runs on past the scene, so a wall has something behind it to shade
        low, high = (-limits.COORDINATE, low[1], -limits.COORDINATE), (limits.COORDINATE, high[1], limits.COORDINATE)
    harmless = arrays.harmless_faces(scene.positions, scene.faces, low, high, source, distant, 1e-9 * scene.radius)
    maps = ShadowMaps(source, [], [])
    if harmless.all():
        return maps
    low, high, center, radius = arrays.bounds(scene.positions, scene.faces[harmless == 0])
    for camera in _cameras(lamp, center, radius):
        view = view_of(camera, low, high)
        nearness = np.empty(view.size[::-1], np.float32)
        with rasterizer_for(scene) as rasterizer:
            rasterizer.begin(scene.native, view, 1, 0, True, 0, threads, harmless)
            rasterizer.measure({"nearness": nearness}, scene.first_face)
        maps.views.append(view)
        maps.nearness.append(nearness)
    return maps


def _cameras(lamp: DirectionalLight | PointLight, center: Vector, radius: float) -> list[Camera]:
    """Views from the lamp that take in the sphere around the casters."""
    if isinstance(lamp, DirectionalLight):
        return [_camera(center, exact.scale(lamp.to_light, -1), radius, SIDE, perspective=False)]
    sight = exact.subtract(center, lamp.position)
    clear = exact.dot(sight, sight) - radius * radius
    tangent = radius / math.sqrt(clear) if clear > 0 else math.inf
    if isinstance(lamp, SpotLight):
        sine, cosine = exact.sin_cos(lamp.angle)
        if cosine > 0 and sine / cosine < tangent:
            sight, tangent = exact.subtract(lamp.target, lamp.position), sine / cosine
    if tangent <= WIDEST:
        return [_camera(lamp.position, sight, max(tangent, 1e-12), SIDE, perspective=True)]
    return [_camera(lamp.position, axis, 1, CUBE_SIDE, perspective=True) for axis in CUBE_AXES]


def _camera(eye: Vector, sight: Vector, half: float, side: int, *, perspective: bool) -> Camera:
    forward = exact.unit(sight)
    right = exact.unit(exact.cross(forward, (0, 1, 0) if abs(forward[1]) < 0.9 else (1, 0, 0)))
    rotation: Matrix = right, exact.cross(forward, right), forward
    focal = (side / 2 - BORDER) / half
    lens = focal, 0.0, side / 2, focal, side / 2
    camera = Camera._make(
        None, None, perspective=perspective, size=(side, side), _rotation=rotation, _eye=eye, _lens=lens
    )
    return camera if perspective else camera._replace(near=-math.inf)
