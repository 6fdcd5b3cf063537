"""A scene as one mesh in the world, with every front counter-clockwise. Each instance needs light of its own anyway."""

import numpy as np
from numpy.typing import NDArray

from raster._util.errors import warn
from raster._util.value import changed, kept
from raster.formats.colors import with_face_colors
from raster.renderers.prepared import scene_data
from raster.scene.geometry import Geometry, Indexed
from raster.scene.instances import NO_FACES, Instances, Prototype, moved_normals
from raster.scene.material import DEFAULT, MAPS, Material
from raster.scene.mesh import Mesh
from raster.scene.scene import Scene
from raster.scene.tangents import turned_tangents
from raster.scene.vertex_colors import VertexColors


def without_marks(scene: Scene) -> Scene:
    """Points and lines become empty meshes, so that the other objects keep their ids."""
    if not scene.instances.mark_count:
        return scene
    if scene.instances.face_count:
        warn("radiosity leaves out the scene's points and lines, which have no area")
    prototypes = tuple(Prototype(NO_FACES, (DEFAULT,)) if each.marks else each for each in scene.instances.prototypes)
    return changed(scene, instances=changed(scene.instances, prototypes=prototypes))


def flattened(scene: Scene) -> Scene:
    """Faces keep their order, object after object."""
    instances = scene.instances
    by_face = any(each.colors and each.colors.by_face for each in instances.prototypes)
    if len(instances) == 0 or (
        len(instances) == 1 and not (instances.poses[0].moves or instances.geometry(0).mirrored or by_face)
    ):
        return scene
    flat = _flat_scene(instances)
    return changed(scene, meshes=flat.meshes, instances=flat.instances)


@kept
def _flat_scene(instances: Instances) -> Scene:
    scene_data(instances, 1)  # for its checks and warnings
    instances = changed(instances, prototypes=tuple(map(_colored_by_vertex, instances.prototypes)))
    distinct: dict[Material, int] = {}
    numbers = [[distinct.setdefault(m, len(distinct)) for m in p.drawn_materials] for p in instances.prototypes]
    parts = [
        _in_the_world(Mesh.from_prototype(instances.prototypes[number], instances.poses[i]), numbers[number])
        for i, number in enumerate(instances.numbers.tolist())
    ]
    # Stating the colours keeps one mesh's vertex colours from turning another's default to white.
    materials = tuple(material.replace(diffuse=material.diffuse) for material in distinct)
    mapped = any(getattr(material, slot) for material in materials for slot in MAPS)
    geometry = Geometry(
        np.concatenate([part.vertices for part in parts]),
        _joined_index([part.faces for part in parts], [len(part.vertices) for part in parts]),
        given_normals=_joined([part.given_normals for part in parts], parts, 3),
        uvs=_joined([part.uvs for part in parts], parts, 2) if mapped else None,
        more_uvs=_joined_uv_sets(parts) if mapped else (),
        tangents=_joined_tangents(parts) if mapped else None,
        face_material=np.concatenate([part.face_material for part in parts]),
    )
    return Scene(Mesh.from_prototype(Prototype(geometry, materials, _joined_colors(instances))))


def _colored_by_vertex(prototype: Prototype) -> Prototype:
    if prototype.colors is None or not prototype.colors.by_face or not len(prototype.geometry.faces):
        return prototype
    geometry, colors = with_face_colors(prototype.geometry, prototype.colors.linear)
    return changed(prototype, geometry=geometry, colors=colors)


def _in_the_world(mesh: Mesh, new_numbers: list[int]) -> Geometry:
    """`new_numbers` are those of its materials among the scene's."""
    source = mesh.geometry
    turn = [0, 2, 1] if mesh.pose.mirrors != source.mirrored else [0, 1, 2]
    return Geometry(
        mesh.vertices,
        source.faces[:, turn],
        given_normals=Indexed(moved_normals(mesh.pose, source.normals.values), source.normals.index[:, turn]),
        uvs=None if source.uvs is None else Indexed(source.uvs.values, source.uvs.index[:, turn]),
        more_uvs=source.more_uvs,
        tangents=None if source.tangents is None else turned_tangents(mesh.pose.matrix, source.tangents),
        face_material=np.array(new_numbers, np.int32)[mesh.prototype.material_numbers],
    )


def _joined_colors(instances: Instances) -> VertexColors | None:
    if all(prototype.colors is None for prototype in instances.prototypes):
        return None
    colors = [
        np.ones((len(each.geometry.vertices), 3), np.float32) if each.colors is None else each.colors.linear
        for each in instances.prototypes
    ]
    return VertexColors(np.concatenate([colors[number] for number in instances.numbers.tolist()]), _alpha(instances))


def _alpha(instances: Instances) -> NDArray[np.float32] | None:
    given = [None if each.colors is None else each.colors.alpha for each in instances.prototypes]
    if all(alpha is None for alpha in given):
        return None
    filled = [
        np.ones(len(each.geometry.vertices), np.float32) if alpha is None else alpha
        for each, alpha in zip(instances.prototypes, given, strict=True)
    ]
    return np.concatenate([filled[number] for number in instances.numbers.tolist()])


def _joined_uv_sets(parts: list[Geometry]) -> tuple[NDArray[np.float32], ...]:
    """Those after the first."""
    numbers = range(1, max(len(part.uv_sets) for part in parts))
    return tuple(_joined([part.uvs and part.uv_set(number) for part in parts], parts, 2).values for number in numbers)


def _joined_tangents(parts: list[Geometry]) -> NDArray[np.float32] | None:
    if all(part.tangents is None for part in parts):
        return None
    rows = [1 if part.uvs is None else len(part.uvs.values) for part in parts]  # as `_joined` lays out the uvs
    filled = [
        np.zeros((count, 4), np.float32) if part.tangents is None else part.tangents
        for part, count in zip(parts, rows, strict=True)
    ]
    return np.concatenate(filled)


def _joined(attributes: list[Indexed | None], parts: list[Geometry], width: int) -> Indexed:
    filled = [
        attribute or Indexed(np.zeros((1, width), np.float32), np.full_like(part.faces, -1))
        for attribute, part in zip(attributes, parts, strict=True)
    ]
    index = _joined_index([each.index for each in filled], [len(each.values) for each in filled])
    return Indexed(np.concatenate([each.values for each in filled]), index)


def _joined_index(indices: list[NDArray[np.int32]], counts: list[int]) -> NDArray[np.int32]:
    """Into arrays of those lengths, once they are end to end. −1 stays."""
    starts = np.cumsum([0, *counts[:-1]]).tolist()
    moved = [np.where(index < 0, -1, index + start) for index, start in zip(indices, starts, strict=True)]
    return np.ascontiguousarray(np.concatenate(moved), np.int32)
