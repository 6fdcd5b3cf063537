"""Telling a part's flat faces from the segments of its curves.

A *facet* is a set of triangles joined in one plane, and a *polygon* is one with four sides or more. A curve is a run
of facets of like size, joined along parallel edges. Where a facet that is in no such run meets a much smaller one, it
is a flat face, and the other is either a chamfer or the start of a fillet.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from raster._native.joins import components
from raster._native.planes import Survey, facing_one_way
from raster._util import exact
from raster.scene.topology import Edges, Indices, Mask, Part, Topology
from raster.scene.triangles import Triangles, cross, dot

COPLANAR = 0.1  # degrees: above the rounding of a file's coordinates, and below the steps of a fine curve
WARPED = 1.0  # degrees from end to end: such a facet is a very fine curve
SLIGHT = 2.0  # degrees: averaging across less does a flat face no harm
LEAST_CREASE = 4.0  # degrees
TANGENT = 29.5  # degrees: a fillet starts with half its step, and a step of twice this is a crease
CHAMFER_END = 33.0  # degrees: under the 35° at a chamfered cube's corner, over the 31° round an eight-sided cone
LARGER = 2.1  # times the area; not 2, the ratio at which two cells of a grid fall into one plane
LARGER_THAN_TRIANGLE = 8.0  # the triangles of a free-form surface vary more
FAIR_SHARE = 1 / 500  # of a piece's area
DIRECTIONS = 256  # cells to a unit of each component of a normal, so about 0.2° across
WIDER = 1.2  # times the width of the smaller facets around it
PARALLEL = 0.45  # cos² 48°: just wide enough for a diagonal


@cache
def _cosine(degrees: float) -> float:
    return exact.sin_cos(degrees)[1]


def in_machined_piece(topology: Topology, triangles: Triangles, part: Part) -> Mask:
    """For each of a part's slots, whether a fair share of its piece faces one way. If not, its polygons are chance."""
    slots, normals, areas = topology.slots[0, part.faces], triangles.normals[:, part.faces], triangles.areas[part.faces]
    return facing_one_way(topology.pieces[part.slots], part.slots.start, slots, normals, areas, DIRECTIONS, FAIR_SHARE)


class Facets:
    """The facets around the `examined` edges, from the cosine of the bend at each edge and which bends are gentle.

    A facet has the number of its first face, and its properties are arrays of length F.
    """

    def __init__(
        self,
        topology: Topology,
        edges: Edges,
        triangles: Triangles,
        cosine: NDArray[np.float32],
        gentle: Mask,
        examined: Mask,
    ) -> None:
        self.topology, self.edges, self.triangles, self.cosine, self.gentle = topology, edges, triangles, cosine, gentle
        inner = examined & gentle & (cosine > _cosine(COPLANAR))
        self.facet = components(len(topology.faces), *edges.faces.compress(inner, 1))  # of each face
        found = Survey(
            self.facet,
            triangles.normals,
            triangles.areas,
            faces=edges.faces,
            gentle=gentle,
            outer=np.flatnonzero(examined & ~inner),
            open_faces=topology.face_of(edges.open),
            warped=_cosine(WARPED),
            larger=LARGER_THAN_TRIANGLE,
        )
        self.area, self.polygon, self.free_form = found.area, found.polygon, found.free_form
        self.rim, self.side_of_rim = found.rim, found.side_of_rim  # the edges around polygons
        self.sides = found.sides  # an edge of each

    def beside_polygon(self, edges: Indices) -> Mask:
        """Whether each edge bounds a polygon that is not free-form."""
        pairs = self.facet.take(self.edges.faces.take(edges, 1))
        first, second = self.polygon.take(pairs) & ~self.free_form.take(pairs)
        either: Mask = first | second
        return either

    def keep_flat(self) -> tuple[Indices, Indices]:
        """The gentle edges that are creases after all, and the corners that must give way to a flat face."""
        chosen = np.flatnonzero(self.gentle.take(self.sides) & self.beside_polygon(self.sides))
        sides = self.sides.take(chosen)
        pairs = self.facet.take(self.edges.faces.take(sides, 1))
        cosine, free_form, larger = self.cosine.take(sides), self.free_form.take(pairs), self._larger(pairs)
        smaller, even = larger[::-1], ~larger.any(0)
        polygons = (self.polygon.take(pairs) & ~free_form).all(0)
        clear = cosine < _cosine(LEAST_CREASE)
        lone = even & clear & polygons
        flat = larger & ~free_form & (cosine < _cosine(SLIGHT))
        if not (lone.any() or flat.any()):
            return sides[:0], sides[:0]
        runs = _Runs(pairs, self.edges.faces.take(sides, 1), self.triangles.normals)

        # Two polygons of like size, neither of which carries the bend on, are two flat faces.
        crease = lone & ~runs.go_on(~larger, lone).any(0)
        flat &= ~runs.go_on(~larger & ~crease, flat)
        narrow = flat[::-1]
        dead_end = narrow & ~free_form & ~runs.go_on(~smaller, narrow)
        abrupt = cosine < _cosine(TANGENT)
        chamfer = narrow & clear & (abrupt | dead_end)
        crease |= chamfer.any(0)
        # A chamfer's other steep sides are sharp too, even where the face beyond is as small as itself.
        is_chamfer = np.zeros(len(self.facet), bool)
        is_chamfer[pairs[chamfer]] = True
        crease |= is_chamfer.take(pairs).any(0) & ~free_form.any(0) & (cosine < _cosine(CHAMFER_END))

        is_crease, flat_area = np.zeros(len(self.sides), bool), np.zeros(len(self.sides))
        is_crease[chosen] = crease
        flat_area[chosen] = (self.area.take(pairs) * (flat & ~crease)).max(0)
        return self.rim[is_crease.take(self.side_of_rim)], self._outweighed(flat_area.take(self.side_of_rim))

    def _larger(self, pairs: Indices) -> Mask:
        """(2,N): whether each facet of a pair is much larger than the other, and not by being long alone.

        The top ring of a torus may be one facet, but it is no wider than the rings on either side of it.
        """
        area, both = self.area.take(pairs), self.polygon.take(pairs).all(0)
        larger = area > area[::-1] * np.where(both, LARGER, LARGER_THAN_TRIANGLE)
        around = np.bincount(pairs[larger], area[::-1][larger], len(self.area))
        return larger & (area > WIDER * around.take(pairs) / 2)

    def _outweighed(self, flat_area: NDArray[np.float64]) -> Indices:
        """The corners of facets much smaller than a flat face at their vertex, given its area along `rim`."""
        tangent = np.flatnonzero(flat_area)
        largest = np.zeros(len(self.topology.valence))
        for ends in self.edges.ends.take(self.rim[tangent], 1):
            np.maximum.at(largest, ends, flat_area[tangent])
        corners = np.flatnonzero((largest > 0).take(self.topology.slots))
        area = self.area.take(self.facet.take(self.topology.face_of(corners)))
        return corners.compress(area * LARGER < largest.take(self.topology.slots.take(corners)))


class _Runs:
    """The directions of the sides between (2,N) `pairs` of facets, each with a face in `faces`."""

    def __init__(self, pairs: Indices, faces: Indices, normals: NDArray[np.float32]) -> None:
        self.pairs, self.count = pairs, normals.shape[1]
        axis = cross(normals.take(faces[0], 1), normals.take(faces[1], 1))
        self.axis = axis / np.maximum(np.sqrt(dot(axis, axis)), 1e-30)

    def go_on(self, counted: Mask, asked: Mask) -> Mask:
        """(2,N): whether the facet has another side, among the `counted`, that is about parallel to this one.

        That is, whether their squared cosines with it add up to `PARALLEL`. Summing each facet's outer products first
        keeps this linear for a facet of many sides. Only sides that are `asked` about get an answer.
        """
        asked = np.broadcast_to(asked, self.pairs.shape)
        result = np.zeros(self.pairs.shape, bool)
        if not (asked.any() and counted.any()):
            return result
        wanted = np.zeros(self.count, bool)
        wanted[self.pairs[asked]] = True
        number, total = np.empty(self.count, np.intp), np.count_nonzero(wanted)
        number[wanted] = np.arange(total)
        sources, targets = np.flatnonzero(counted & wanted.take(self.pairs)), np.flatnonzero(asked)
        source, target = number.take(self.pairs.take(sources)), number.take(self.pairs.take(targets))
        theirs, mine = self.axis.take(sources, 1, mode="wrap"), self.axis.take(targets, 1, mode="wrap")
        squares = np.zeros(len(targets)) - counted.take(targets)
        for i, j in (0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (2, 0):
            sums = np.bincount(source, theirs[i] * theirs[j], total)
            squares += (1 if i == j else 2) * sums.take(target) * mine[i] * mine[j]
        result.put(targets, squares > PARALLEL)
        return result
