"""A scene's emissive faces, each with its share of their power (ext/rays/emitters.pxd)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native.worlds import EmittersData, FaceChoiceData
from raster._util import exact
from raster._util.value import kept
from raster.renderers.hierarchy import Hierarchy, hierarchy_of
from raster.renderers.rays.arrays import area_vectors, distinct_rows, distinct_triangles, lengths, running_shares
from raster.scene.instances import Instances, Prototype
from raster.scene.material import Material

LISTED_FACES = 1 << 16  # over a prototype's instances. With more, they share one list in the geometry's own space.


class WeightedFaces(NamedTuple):
    instances: NDArray[np.int32]
    faces: NDArray[np.int32]
    amounts: NDArray[np.float64]  # each one's area in ray space, times its material's weight


@kept
def emitters_of(instances: Instances, threads: int) -> EmittersData:
    hierarchy = hierarchy_of(instances, threads)
    listed: list[int] = []
    whole: list[int] = []
    choices: list[FaceChoiceData] = []
    powers: list[float] = []
    for number, prototype in enumerate(instances.prototypes):
        if not any(any(material.emission) for material in prototype.materials):
            continue
        members = np.flatnonzero(instances.numbers == number)
        if len(members) == 1 or len(members) * np.count_nonzero(_face_weights(prototype, _power)) <= LISTED_FACES:
            listed += members.tolist()
            continue
        matrices = instances.poses.matrices[members]
        scales = [_area_scale(exact.as_matrix(matrix)) for matrix in matrices]
        listed += [member for member, scale in zip(members.tolist(), scales, strict=True) if not scale]
        even = [row for row in np.sort(distinct_rows(matrices.reshape(-1, 16))[0]) if scales[row]]
        if not even:
            continue
        pattern = weighted_faces(instances, hierarchy, [members[even[0]]], _power)
        shares, total = running_shares(pattern.amounts)
        if total:
            whole += members[even].tolist()
            choices += [FaceChoiceData(pattern.faces, shares)] * len(even)
            powers += [total * scales[row] / scales[even[0]] for row in even]
    single = weighted_faces(instances, hierarchy, sorted(listed), _power)
    shares, total = running_shares(np.concatenate([single.amounts, powers]))
    if total < 1e-30:  # too faint for float32
        none = single.faces[:0]
        return EmittersData(hierarchy.data, instances=none, faces=none, choices=(), shares=shares[:1], density=0)
    return EmittersData(
        hierarchy.data,
        instances=np.concatenate([single.instances, np.array(whole, np.int32)]),
        faces=single.faces,
        choices=tuple(choices),
        shares=shares,
        density=1 / total,
    )


def weighted_faces(
    instances: Instances, hierarchy: Hierarchy, members: list[int], weight: Callable[[Material], float]
) -> WeightedFaces:
    """The faces of some instances that rays can hit, and whose material has a weight."""
    if not members:
        return WeightedFaces(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
    faces, weights, corners = [], [], []
    for instance in members:
        geometry, pose = instances.geometry(instance), instances.poses[instance]
        by_face = _face_weights(instances.prototypes[instances.numbers[instance]], weight)
        faces.append(np.flatnonzero((by_face > 0) & hierarchy.hittable(instance)).astype(np.int32))
        weights.append(by_face[faces[-1]])
        vertices = geometry.faces[faces[-1], :: -1 if pose.mirrors != geometry.mirrored else 1]
        corners.append(pose.of_points(geometry.vertices[vertices.ravel()]))
    points = hierarchy.space.of_points(np.concatenate(corners))
    amounts = lengths(area_vectors(points.reshape(-1, 3, 3))) * np.concatenate(weights)
    first = distinct_triangles(distinct_rows(points)[1].reshape(-1, 3))  # a ray finds one of a face's copies
    owners = np.repeat(np.array(members, np.int32), [len(part) for part in faces])
    return WeightedFaces(owners[first], np.concatenate(faces)[first], amounts[first])


def _face_weights(prototype: Prototype, weight: Callable[[Material], float]) -> NDArray[np.float64]:
    return np.array([weight(material) for material in prototype.materials])[prototype.material_numbers]


def _power(material: Material) -> float:
    red, green, blue = material.emission
    return red + green + blue


def _area_scale(rows: exact.Matrix) -> float:
    """What a pose multiplies every area by, or 0 if that depends on a face's direction."""
    scale = exact.dot(rows[0], rows[0])
    errors = (abs(exact.dot(a, b) - scale * (i == j)) for i, a in enumerate(rows) for j, b in enumerate(rows))
    return scale if max(errors) <= 1e-5 * scale else 0.0
