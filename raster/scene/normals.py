"""Vertex normal averaging.

Corners that share a normal share a *slot*. There starts out one slot for each vertex and smoothing group. Those with
a crease, a reversed twin or a face wound against the rest are split into *fans*: faces joined edge to edge.

Vectors are stored component by component, as (3, N), and corners as (3, F), in the order of `Topology`.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native import tasks
from raster._native.faces import least_agreement
from raster._native.joins import components
from raster.scene import creases, facets
from raster.scene.corners import numbered
from raster.scene.topology import Edges, Indices, Mask, Topology
from raster.scene.triangles import Triangles, measure

if TYPE_CHECKING:
    from raster.scene.geometry import Geometry

Floats = NDArray[np.float32]

CANCELLED = 1e-5  # a sum of normals shorter than this share of their weights has no direction
OUTWEIGHED = 2.0**-14  # scales a fillet's weight beside a flat face; not 0, as a crease may part the two
# With fewer, a second thread costs more than it saves. With more, its array of terms would raise the peak of memory.
SHARED_CORNERS = range(30_000, 1_000_000)


class Split(NamedTuple):
    slots: Mask  # those to be split into fans
    edges: Edges  # at least those that end there
    joined: Mask  # the edges that hold a fan together
    weights: Floats  # (3,F), for the means of the fans


def corner_normals(geometry: "Geometry", topology: Topology, threads: int) -> tuple[Floats, NDArray[np.int32]]:
    """(N,3) unit normals, and the (F,3) index of each corner's."""
    if geometry.given_normals is None:
        return _averaged(geometry, topology, threads)
    values, index = geometry.given_normals
    present = np.append((values[:, 0] != 0) | (values[:, 1] != 0) | (values[:, 2] != 0), False)
    if (present[:-1].all() and index.min(initial=0) >= 0) or (given := present[index]).all():
        return values, index
    averaged, averaged_index = _averaged(geometry, topology, threads)
    return np.concatenate([values, averaged]), np.where(given, index, averaged_index + np.int32(len(values)))


def _averaged(geometry: "Geometry", topology: Topology, threads: int) -> tuple[Floats, NDArray[np.int32]]:
    if geometry.joins_seams:
        topology = topology.welded(geometry.vertices)
    triangles = measure(geometry.vertices, topology.corners, geometry.weighting, threads)
    normals, cancelled = _mean(topology.slots, topology.valence, triangles.normals, triangles.weights, threads)
    if geometry.crease_angle is None:
        split = _split_by_shape(topology, triangles, normals)
    else:
        split = _split_by_angle(topology, triangles, normals, geometry.crease_angle)

    index = topology.index
    if split is not None and split.slots.any():
        corners = np.flatnonzero(split.slots.take(topology.slots) & triangles.has_area)
        fans, fan_normals, fan_cancelled = _fans(topology, triangles, corners, split)
        index = index.copy()
        index.put(topology.as_given(corners), fans + len(cancelled))
        normals, cancelled = np.concatenate([normals, fan_normals], 1), np.concatenate([cancelled, fan_cancelled])

    faceted = np.False_ if geometry.groups is None else geometry.groups[:, None] == 0
    if cancelled.any():
        faceted = faceted | cancelled.take(index)
    if faceted.any():
        index = np.where(faceted, topology.ranks[:, None] + np.int32(len(cancelled)), index)
        normals = np.concatenate([normals, triangles.normals + 0], 1)  # −0 becomes 0
    x, y, z = normals
    if not z.all():
        z[(x == 0) & (y == 0) & (z == 0)] = 1  # a face with no area has no direction, and any will do
    return np.ascontiguousarray(normals.T), index


def _mean(slots: Indices, valence: Indices, normals: Floats, weights: Floats, threads: int = 1) -> tuple[Floats, Mask]:
    """Each slot's (3,N) weighted mean direction, and whether its faces cancel, which leaves it zero."""
    flat, count = slots.ravel(), len(valence)
    x, y, z = sums = _weighted_sums(flat, count, normals, weights, threads)
    length = np.sqrt(x * x + y * y + z * z)
    # No weight reaches 4, so the weights seldom need adding up.
    cancelled = length <= 4 * CANCELLED * valence.max(initial=0)
    if cancelled.any():
        length[valence == 0] = np.inf
        cancelled &= length <= 4 * CANCELLED * valence
    if cancelled.any():
        cancelled &= length <= CANCELLED * np.bincount(flat, weights.ravel(), count)
        length[cancelled] = np.inf
    means = np.empty((count, 3), np.float32).T  # as the kernels will want it
    for total, mean in zip(sums, means, strict=True):
        np.divide(total, length, out=mean)
    return means, cancelled


def _weighted_sums(
    slots: Indices, count: int, normals: Floats, weights: Floats, threads: int
) -> list[NDArray[np.number]]:
    """x, y and z."""
    sums: list[NDArray[np.number]] = [np.empty(0)] * 3

    def add_up(axis: int) -> None:
        terms = np.multiply(weights, normals[axis], out=np.empty(weights.shape))
        sums[axis] = np.bincount(slots, terms.ravel(), count)

    tasks.each(add_up, 3, threads if len(slots) in SHARED_CORNERS else 1)
    return sums


def _split_by_angle(topology: Topology, triangles: Triangles, means: Floats, angle: float) -> Split | None:
    slots = np.zeros(means.shape[1], bool)
    if angle < 180 or topology.may_have_twins:  # one of two twins opposes any mean
        slots = _astray(_agreement(topology, triangles, means), angle / 2)
    if not slots.any():
        return None
    edges = topology.edges_at(slots)
    if angle < 180:
        gentle = creases.cosines(edges, triangles) > creases.least_cosine(angle)
        return Split(slots, edges, gentle & ~edges.flipped, triangles.weights)
    return Split(slots & _twinned(topology, edges, triangles), edges, ~edges.flipped, triangles.weights)


def _split_by_shape(topology: Topology, triangles: Triangles, means: Floats) -> Split | None:
    """Edges are looked at only where faces disagree or some may be flat, which on a scan is hardly anywhere."""
    agreement = _agreement(topology, triangles, means)
    rough = _astray(agreement, creases.ANGLE / 2)
    ungrouped = topology.slot_groups < 0
    machined = np.zeros_like(rough)
    for part in topology.parts if ungrouped.any() else ():
        if agreement[part.slots].min(initial=2) <= creases.least_cosine(facets.SLIGHT / 2):
            machined[part.slots] = facets.in_machined_piece(topology, triangles, part)
    machined &= ungrouped
    examined = machined | (rough & (topology.slot_groups != 0))
    if not examined.any():
        return None
    edges = topology.edges_at(examined)
    sharp, outweighed = creases.find(topology, edges, triangles, machined)
    weights = triangles.weights
    if len(outweighed):
        weights = weights.copy()
        weights.ravel()[outweighed] *= OUTWEIGHED
    slots = (rough & ungrouped) | _twinned(topology, edges, triangles)
    slots[edges.ends.compress(sharp | edges.flipped, 1)] = True
    slots[topology.slots.take(outweighed)] = True
    return Split(slots & examined, edges, ~sharp, weights)


def _agreement(topology: Topology, triangles: Triangles, means: Floats) -> Floats:
    """For each slot, the least cosine between its mean and one of its faces."""
    return least_agreement(topology.slots, means, triangles.normals, triangles.has_area)


def _astray(agreement: Floats, angle: float) -> Mask:
    """The slots that have a face `angle` or more from their mean."""
    return agreement <= np.float32(creases.least_cosine(angle))


def _twinned(topology: Topology, edges: Edges, triangles: Triangles) -> Mask:
    """The slots of the faces that have an area and a reversed twin."""
    slots = np.zeros(len(topology.valence), bool)
    slots[topology.slots.take(edges.twins[triangles.has_area[edges.twins]], 1)] = True
    return slots


def _fans(topology: Topology, triangles: Triangles, corners: Indices, split: Split) -> tuple[Indices, Floats, Mask]:
    """The number of each corner's fan, and the `_mean` of the fans."""
    edges, count, faces = split.edges, len(corners), topology.face_of(corners)
    at_split = split.slots.take(edges.ends)
    near = np.flatnonzero(split.joined & (at_split[0] | at_split[1]))
    (mine, theirs), flipped = edges.halves.take(near, 1), edges.flipped.take(near)
    node = np.full(topology.slots.size, -1, np.int32)
    node[corners] = np.arange(count)
    beyond = topology.after(theirs)
    first = node.take(np.append(mine, topology.after(mine)))
    second = node.take(np.append(np.where(flipped, theirs, beyond), np.where(flipped, beyond, theirs)))
    linked = (first >= 0) & (second >= 0)
    first, second, flipped = first[linked], second[linked], np.tile(flipped, 2)[linked]
    normals, weights = triangles.normals.take(faces, 1), split.weights.take(corners)
    if flipped.any():
        # Each corner gets a back as well as a front, and a front goes on into the back of a flipped neighbour.
        first, second = np.append(first, first + count), np.append(second + count * flipped, second + count * ~flipped)
        normals, weights = np.concatenate([normals, -normals], 1), np.tile(weights, 2)
    fans = numbered(components(len(weights), first.astype(np.intp), second.astype(np.intp)))
    return fans[:count], *_mean(fans, np.bincount(fans), normals, weights)
