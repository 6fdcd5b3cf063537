"""Float arrays of colours that state no `color_space` are in the frame's encoding. Here they meet it.

A value that holds such arrays gets a twin for each encoding, which is kept with it and shares its geometry.
"""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from raster._util.color import ColorSpace
from raster._util.value import Value, changed, kept
from raster.scene.background import Background, FloatImage, opaque
from raster.scene.instances import Instances, Prototype, Roster
from raster.scene.material import Material
from raster.scene.scene import Scene
from raster.scene.vertex_colors import VertexColors

T = TypeVar("T")
V = TypeVar("V", bound=Value)


def settled(scene: Scene, space: ColorSpace) -> Scene:
    """The scene with those arrays stated to be in `space`: itself, if it has none."""
    if scene.float_background is not None:
        scene = changed(scene, background=_background(scene.float_background, space), float_background=None)
    if scene.instances.follows_encoding:
        scene = changed(scene, instances=_instances(scene.instances, space))
    return scene


def _kept_by_space(make: Callable[[V, ColorSpace], T]) -> Callable[[V, ColorSpace], T]:
    @kept
    def twins_of(value: V) -> dict[ColorSpace, T]:
        return {}

    @wraps(make)
    def recall(value: V, space: ColorSpace) -> T:
        twins = twins_of(value)
        return twins[space] if space in twins else twins.setdefault(space, make(value, space))

    return recall


@_kept_by_space
def _background(image: FloatImage, space: ColorSpace) -> Background:
    return opaque(image.pixels, space)


@_kept_by_space
def _instances(instances: Instances, space: ColorSpace) -> Instances:
    return Instances.of(_roster(instances.roster, space), instances.poses)


@_kept_by_space
def _roster(roster: Roster, space: ColorSpace) -> Roster:
    prototypes = tuple(_prototype(each, space) if each.follows_encoding else each for each in roster.prototypes)
    return changed(roster, prototypes=prototypes)


@_kept_by_space
def _prototype(prototype: Prototype, space: ColorSpace) -> Prototype:
    materials = tuple(_material(each, space) if each.follows_encoding else each for each in prototype.materials)
    colors = prototype.colors
    if colors is not None and colors.space is None:
        colors = _colors(colors, space)
    return changed(prototype, materials=materials, colors=colors)


@_kept_by_space
def _material(material: Material, space: ColorSpace) -> Material:
    assert material.diffuse_map is not None
    return changed(material, diffuse_map=changed(material.diffuse_map, color_space=space))


@_kept_by_space
def _colors(colors: VertexColors, space: ColorSpace) -> VertexColors:
    return changed(colors, space=space)
