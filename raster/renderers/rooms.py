"""Telling a room from a model that is seen from outside, and the view into it."""

from typing import NamedTuple

import numpy as np

from raster._native.walls import FaceSample, wall_cover
from raster._util import exact
from raster._util.exact import Vector
from raster._util.value import changed, kept
from raster.renderers.subject import outline_of, subject_of
from raster.scene.camera import Camera
from raster.scene.geometry import Geometry
from raster.scene.instances import Instances
from raster.scene.lights import PointLight
from raster.scene.orbit import stood
from raster.scene.scene import Scene

WALL_DEPTH = 0.1  # a wall lies within this share of the bounds from their side,
WALL_COVER = 0.6  # and covers this share of that side
LEAST_WALLS = 4
# Each side by the way out through it, in the order in which they are tried as the opening of a room along Y.
SIDES: tuple[Vector, ...] = ((0, 0, 1), (0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, -1, 0), (0, 1, 0))
OUTSIDE_FOV, INSIDE_FOV = 40, 70
LAMP = (-0.15, 0.3, 0.3)  # right, up and towards the viewer from the room's centre, in shares of its size
SAMPLED_FACES = 1024  # stand in for a geometry, and are shared out among its instances,
LEAST_SAMPLED_FACES = 16  # down to this many


class Walls(NamedTuple):
    """The sides of the bounds that are covered by faces that look each way."""

    inward: set[Vector]
    outward: set[Vector]


def room_camera(scene: Scene, aspect: float, fov: float | None = None) -> Camera | None:
    """A room through its open side, a closed room from just inside its front wall, and None for anything else.

    A room has walls that face inwards on at least four sides of its bounds. So has a tray, whose walls face outwards
    too, and a hollow part or a mesh that is inside out, which is closed. Those count only if they hold a light.
    """
    walls = _walls(scene.instances)
    if len(walls.inward) < LEAST_WALLS:
        return None
    sides = [stood(side, scene.up) for side in SIDES]
    openings = [side for side in sides if side not in walls.inward and exact.scale(side, -1) in walls.inward]
    if not openings and len(walls.inward) < len(sides):
        return None
    if (not openings or len(walls.outward) >= LEAST_WALLS) and not _holds_a_light(scene):
        return None

    subject, way_out = subject_of(scene.instances), (openings or sides)[0]
    upward = sides[0] if exact.dot(way_out, scene.upward) else scene.upward
    depth, height, width = (
        abs(exact.dot(subject.size, axis)) for axis in (way_out, upward, exact.cross(way_out, upward))
    )
    fov = fov or (OUTSIDE_FOV if openings else INSIDE_FOV)
    sine, cosine = exact.sin_cos(fov / 2)
    distance = (depth + max(height, width / aspect) * cosine / sine) / 2 if openings else depth * (0.5 - WALL_DEPTH)
    eye = exact.add(subject.center, exact.scale(way_out, distance))
    camera = Camera.look_at(eye, subject.center, up=upward, fov=fov)
    lamp = exact.apply(exact.transpose(camera.axes), (LAMP[0] * width, -LAMP[1] * height, -LAMP[2] * depth))
    return changed(camera, room_lamp=exact.add(subject.center, lamp))


def lit_from_within(scene: Scene, camera: Camera) -> Scene:
    """Distant lamps give all faces that look one way one shade, so what stands in a room would merge with its walls."""
    return scene if camera.room_lamp is None else changed(scene, key_position=camera.room_lamp)


def _holds_a_light(scene: Scene) -> bool:
    low, high = np.array(subject_of(scene.instances).bounds)
    places = [light.position for light in scene.lights or () if isinstance(light, PointLight)]
    glows = any(any(material.emission) for material in scene.instances.materials)
    return glows or any(((low <= place) & (place <= high)).all() for place in places)


@kept
def _walls(instances: Instances) -> Walls:
    subject, walls = subject_of(instances), Walls(set(), set())
    if not all(subject.size):
        return walls
    low, high = subject.bounds
    counts = np.bincount(instances.numbers).tolist()
    samples = [_sample(prototype.geometry, n) for prototype, n in zip(instances.prototypes, counts, strict=True)]
    covers = wall_cover(samples, instances.numbers, instances.poses, low=low, high=high, depth=WALL_DEPTH)
    for axis, cover in zip(exact.IDENTITY, covers, strict=True):
        for side, inward, outward in [
            (exact.scale(axis, -1), cover.low_inward, cover.low_outward),
            (axis, cover.high_inward, cover.high_outward),
        ]:
            if inward >= WALL_COVER:
                walls.inward.add(side)
            if outward >= WALL_COVER:
                walls.outward.add(side)
    return walls


def _sample(geometry: Geometry, instance_count: int) -> FaceSample:
    size = max(SAMPLED_FACES >> instance_count.bit_length() - 1, LEAST_SAMPLED_FACES)
    samples, outline = _samples_by_size(geometry), outline_of(geometry)
    if size not in samples:
        samples[size] = FaceSample(
            geometry.vertices,
            geometry.faces,
            areas=outline.areas,
            area=outline.area,
            mirrored=geometry.mirrored,
            size=size,
        )
    return samples[size]


@kept
def _samples_by_size(geometry: Geometry) -> dict[int, FaceSample]:
    return {}
