"""Averaging the normals of many small meshes at once, since one of them alone is mostly NumPy's cost for each call.

Each mesh gets the very normals that it would get alone.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from raster._util.value import changed
from raster.scene.normals import Floats, corner_normals
from raster.scene.topology import Part, Topology

if TYPE_CHECKING:
    from raster.scene.geometry import Geometry

SMALL = 1000  # faces, and three times as many vertices
BATCH = 100  # meshes, whose arrays stay in cache


def batches(geometries: Iterable["Geometry"]) -> Iterator[list["Geometry"]]:
    """Of those that can be averaged together. Each of the others is a batch of its own."""
    alike = defaultdict(list)
    for each in geometries:
        plain = each.given_normals is None and each.groups is None and each.weighting != "area"
        if plain and 0 < len(each.faces) <= SMALL and len(each.vertices) <= 3 * SMALL:
            alike[each.crease_angle, each.weighting].append(each)
        else:
            yield [each]
    for group in alike.values():
        yield from (group[start : start + BATCH] for start in range(0, len(group), BATCH))


def batch_normals(batch: Sequence["Geometry"], threads: int) -> Iterator[tuple[Floats, NDArray[np.int32]]]:
    """The `corner_normals` of each."""
    own_faces, parts, vertex, face = list(map(_joined_faces, batch)), [], 0, 0
    for each in batch:
        parts.append(Part(slice(vertex, vertex + len(each.vertices)), slice(face, face + len(each.faces))))
        vertex, face = vertex + len(each.vertices), face + len(each.faces)
    faces = np.concatenate([own + part.slots.start for own, part in zip(own_faces, parts, strict=True)])
    whole = changed(
        batch[0], vertices=np.concatenate([each.vertices for each in batch]), faces=faces, joins_seams=False
    )
    values, index = corner_normals(whole, Topology(faces, None, vertex, parts), threads)
    for own, part in zip(own_faces, parts, strict=True):
        added = index[part.faces] >= vertex  # the normals of fans and faces come after those of all the vertices
        if not added.any():
            yield values[part.slots].copy(), own
            continue
        rows, numbers = np.unique(index[part.faces][added], return_inverse=True)
        own_index = own.copy()
        own_index[added] = numbers + (part.slots.stop - part.slots.start)
        yield np.concatenate([values[part.slots], values[rows]]), own_index


def _joined_faces(geometry: "Geometry") -> NDArray[np.int32]:
    if not geometry.joins_seams:
        return geometry.faces
    return Topology(geometry.faces, None, len(geometry.vertices)).welded(geometry.vertices).faces
