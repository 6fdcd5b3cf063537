"""How a mesh's faces are joined: all that averaging normals needs and that moving the vertices leaves alone.

Faces are put in a standard order, each starting at its least vertex, so no sum depends on how they were listed.
Corner k of face f in that order has the number k·F + f, and so has the half-edge that leaves it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native.joins import Pairing, components, standard_order
from raster._util.value import derived
from raster.scene.corners import MIXER, distinct_pairs, first_at_same_place, numbered

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

FEW_SLOTS = 1 / 16  # up to this share, pairing the edges there on each frame is quicker than going through them all


class Edges(NamedTuple):
    """Pairs of faces in one smoothing group that share an edge, and only an edge."""

    halves: Indices  # (2,E) half-edges
    faces: Indices  # (2,E)
    ends: Indices  # (2,E) slots, the lesser first
    flipped: Mask  # (E,) both run the same way, so the faces are wound against each other
    open: Indices  # the half-edges that are in no pair
    twins: Indices  # one face of each pair that are each other's reverse


class Part(NamedTuple):
    """One of several meshes that are worked on together. It is judged as if it were alone."""

    slots: slice
    faces: slice


class Topology:
    """Each property is worked out on first use. With `parts` there are no `groups`, so slots are vertices."""

    def __init__(
        self, faces: NDArray[np.int32], groups: NDArray[np.int32] | None, vertex_count: int, parts: Sequence[Part] = ()
    ) -> None:
        self.faces, self.vertex_count, self._groups, self._parts = faces, vertex_count, groups, parts
        self._welded: tuple[Indices, Topology] | None = None

    def welded(self, vertices: NDArray[np.float64]) -> "Topology":
        """With vertices at one place counted as one. It is kept for as long as the same ones coincide."""
        first, kept = first_at_same_place(vertices), self._welded
        if first is None:
            return self
        if kept is None or not np.array_equal(kept[0], first):
            kept = self._welded = first, Topology(first.astype(np.int32)[self.faces], self._groups, self.vertex_count)
        return kept[1]

    @property
    def corners(self) -> Indices:
        """(3,F) vertices."""
        return self._standard[0]

    @property
    def slots(self) -> Indices:
        """(3,F): a number for each vertex and smoothing group."""
        return self._slots[0]

    @property
    def slot_groups(self) -> NDArray[np.int32]:
        """Each slot's smoothing group, or -1."""
        return self._slots[1]

    @property
    def parts(self) -> Sequence[Part]:
        return self._parts or [Part(slice(0, len(self.slot_groups)), slice(0, len(self.faces)))]

    @derived
    def valence(self) -> Indices:
        """How many corners each slot has."""
        return np.bincount(self.slots.ravel(), minlength=len(self.slot_groups))

    @derived
    def index(self) -> NDArray[np.int32]:
        """`slots` as (F,3), in the order in which the faces were given."""
        if self._groups is None:
            return self.faces
        index = np.empty_like(self.faces)
        index.put(self.as_given(np.arange(self.slots.size)), self.slots.astype(np.int32))
        return index

    @derived
    def ranks(self) -> NDArray[np.int32]:
        """(F,): where each given face is in the standard order."""
        ranks = np.empty(len(self.faces), np.int32)
        ranks[self._standard[1]] = np.arange(len(ranks))
        return ranks

    def face_of(self, corner: Indices) -> Indices:
        count = len(self.faces)
        return corner - corner // count * count  # several times as fast as %

    def as_given(self, corner: Indices) -> Indices:
        """Where corners are in `faces.ravel()`."""
        _, order, first = self._standard
        face = order.take(self.face_of(corner))
        place: Indices = 3 * face + (first.take(face) + corner // len(self.faces)) % 3
        return place

    def after(self, corner: Indices) -> Indices:
        """The next corner of the same face."""
        count = len(self.faces)
        return np.where(corner < 2 * count, corner + count, corner - 2 * count)

    @derived
    def pieces(self) -> Indices:
        """For each slot, the number of the connected piece that it is in."""
        return numbered(components(len(self.slot_groups), *self.slots))

    @derived
    def may_have_twins(self) -> bool:
        """False only if no two faces have the same three vertices."""
        a, b, c = self.corners
        key = (a << 32 | np.minimum(b, c)).view(np.uint64) * np.uint64(MIXER) + np.maximum(b, c).view(np.uint64)
        return not np.diff(np.sort(key)).all()

    def edges_at(self, slots: Mask) -> Edges:
        """The edges that end at these slots; or if they are many, all edges, which are kept for the next frame."""
        among = slots.copy()
        for part in self.parts:
            if np.count_nonzero(slots[part.slots]) > FEW_SLOTS * len(slots[part.slots]):
                among[part.slots] = True
        return self._all_edges if among.all() else Edges(**Pairing(self.slots, len(slots), among).edges())

    @derived
    def _all_edges(self) -> Edges:
        return Edges(**Pairing(self.slots, len(self.slot_groups), None).edges())

    @derived
    def _standard(self) -> tuple[Indices, Indices, NDArray[np.uint8]]:
        """The (3,F) corners, the given number of each face, and by that number, which of its corners comes first."""
        return standard_order(self.faces, self.vertex_count)

    @derived
    def _slots(self) -> tuple[Indices, NDArray[np.int32]]:
        if self._groups is None:
            return self.corners, np.full(self.vertex_count, -1, np.int32)
        groups = np.broadcast_to(self._groups[self._standard[1]], self.corners.shape)
        slots, _, slot_groups = distinct_pairs(self.corners, groups, self.vertex_count)
        return slots, slot_groups
