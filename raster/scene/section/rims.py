"""The closed shells of a mesh, and the loops in which a plane meets them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native.joins import components
from raster._util import exact
from raster._util.value import kept
from raster.scene.corners import first_at_same_place
from raster.scene.geometry import Geometry

Indices = NDArray[np.intp]

WELD = 2.0**-30  # of the model's size. It joins the seam of a sphere made from sines.


class Shells(NamedTuple):
    welded: Indices  # (V,) the first vertex at each one's place
    closed: NDArray[np.bool_]  # (V,) whether every edge of its shell has an even number of faces


@kept
def shells_of(geometry: Geometry) -> Shells:
    used = np.zeros(len(geometry.vertices), bool)
    used[geometry.faces] = True
    places = np.where(used[:, None], geometry.vertices, geometry.vertices[geometry.faces[0, 0]])
    step = WELD * exact.power_of_two_above(float(np.ptp(places, axis=0).max()))
    places = np.rint(places / step)
    places[~used] = np.inf  # so that no vertex in use takes one of these for its first
    welded = first_at_same_place(places)
    if welded is None:
        welded = np.arange(len(places))
    start, end = welded[geometry.faces].ravel(), welded[geometry.faces[:, [1, 2, 0]]].ravel()
    edges, faces = np.unique(edge_keys(start, end)[start != end], return_counts=True)
    shell = components(len(places), edges >> 32, edges & 0xFFFFFFFF)
    is_open = np.zeros(len(places), bool)
    is_open[shell[edges[faces % 2 == 1] >> 32]] = True
    return Shells(welded, ~is_open[shell[welded]])


def edge_keys(start: Indices, end: Indices) -> NDArray[np.int64]:
    """The same for both directions."""
    return np.asarray(np.minimum(start, end) << 32 | np.maximum(start, end), np.int64)


def loops(edges: NDArray[np.int64], x: NDArray[np.float64]) -> list[list[int]]:
    """Chain segments into loops of their ends, each from its least `x`.

    Ends 2i and 2i + 1 are the tail and the head of segment i. Each lies on one of `edges`, as do an odd number of
    others. A loop runs the way that most of its segments do, so a few faces may be wound wrongly.
    """
    order = np.lexsort((np.arange(len(edges)) & 1, edges))
    _, first, count = np.unique(edges[order], return_index=True, return_counts=True)
    mates = np.empty_like(order)
    mates[order] = order[np.repeat(2 * first + count - 1, count) - np.arange(len(order))]  # a head to each tail
    mate_of, lefts, done, found = mates.tolist(), x.tolist(), [False] * (len(edges) // 2), []
    for end in range(0, len(edges), 2):
        loop = []
        while not done[end >> 1]:
            done[end >> 1] = True
            loop.append(end)
            end = mate_of[end ^ 1]
        if len(loop) > 2:
            if 2 * sum(end & 1 for end in loop) > len(loop):
                loop.reverse()
            leftmost = loop.index(min(loop, key=lefts.__getitem__))
            found.append(loop[leftmost:] + loop[:leftmost])
    return found
