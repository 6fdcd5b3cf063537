"""Where a mesh that says nothing of its normals is meant to be sharp.

No one angle can say: the 45° edges of a chamfer are sharp, an octagonal rod's are not, and a coarse sculpture bends
by more than a hexagonal nut. So edges start out sharp from `ANGLE` up; `facets` adds those around flat faces, and
those that are only the tightest bends of a free-form surface are taken away.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from raster._native.faces import bend_cosines
from raster._native.joins import components
from raster._util import exact
from raster.scene.facets import Facets
from raster.scene.topology import Edges, Indices, Mask, Topology
from raster.scene.triangles import Triangles

ANGLE = 59.0  # a hexagonal prism's 60° edges stay sharp
FOLD = 150.0  # from here up a surface has doubled back, and averaging would all but cancel
STANDS_OUT = 8.0  # a crease that ends in mid-surface bends this many times as much as the edges around it
SCULPTED = 0.6  # of a sculpture's steep edges, more than this share are in chains that peter out
TOLERANCE = 1e-6  # in the cosine, so that an edge of exactly the crease angle is sharp however it rounds


@lru_cache(32)
def least_cosine(crease_angle: float) -> float:
    """Faces meet at less than the angle if the dot product of their normals is above this."""
    return exact.sin_cos(crease_angle)[1] + TOLERANCE


def cosines(edges: Edges, triangles: Triangles) -> NDArray[np.float32]:
    """Of the angle by which the surface bends at each edge, however its faces are wound."""
    return bend_cosines(edges.faces, edges.flipped, triangles.normals)


def find(topology: Topology, edges: Edges, triangles: Triangles, machined: Mask) -> tuple[Mask, Indices]:
    """Which edges are sharp, and the corners that must give way to a flat face at their vertex.

    Flat faces are looked for among the `machined` slots.
    """
    judged = topology.slot_groups.take(edges.ends[0]) < 0
    if not triangles.has_area.all():
        judged &= triangles.has_area[edges.faces].all(0)
    cosine = cosines(edges, triangles)
    sharp = judged & (cosine <= least_cosine(ANGLE))
    gentle = judged & ~sharp
    examined = machined.take(edges.ends[0])
    facets = Facets(topology, edges, triangles, cosine, gentle, examined) if examined.any() else None
    steep = np.flatnonzero(sharp)
    firm = cosine[steep] <= least_cosine(FOLD)
    if facets:
        firm |= facets.beside_polygon(steep)
    if not firm.all():
        sharp[steep[~firm & _free_form(topology, edges, cosine, steep, gentle)]] = False
    if not facets:
        return sharp, np.zeros(0, np.intp)
    creased, outweighed = facets.keep_flat()
    sharp[creased] = True
    return sharp, outweighed


def _free_form(topology: Topology, edges: Edges, cosine: NDArray[np.float32], steep: Indices, gentle: Mask) -> Mask:
    """Which `steep` edges are in a chain that peters out on a surface that bends nearly as much all around it.

    A rim that was meant closes on itself, ends at a corner or a border, or has calm surfaces on both sides. In a
    sculpture, where most chains peter out, closing is not enough: those are the rings of an eye or a mouth.
    """
    slots, numbers = np.unique(edges.ends[:, steep], return_inverse=True)
    first, second = numbers.reshape(2, -1)
    chain = components(len(slots), first, second)
    distinct = np.unique(first * len(slots) + second)  # twins count once
    loose = np.bincount(np.concatenate(np.divmod(distinct, len(slots)))) == 1
    loose &= ~np.isin(slots, topology.slots.take([edges.open, topology.after(edges.open)]))

    chain_at = np.full(len(topology.valence), -1)
    chain_at[slots] = chain
    places = np.flatnonzero((chain_at >= 0).take(edges.ends) & gentle)
    touched, around = chain_at.take(edges.ends.take(places)), places % len(gentle)

    def mean_bend(chains: Indices, chosen: Indices) -> NDArray[np.float64]:
        chords = np.sqrt(np.abs(2 - 2 * cosine[chosen]))
        return np.bincount(chains, chords, len(slots)) / np.maximum(np.bincount(chains, minlength=len(slots)), 1)

    blends_in = mean_bend(chain[first], steep) < STANDS_OUT * mean_bend(touched, around)
    peters_out = blends_in & (np.bincount(chain[loose], minlength=len(slots)) > 0)
    part = np.searchsorted([part.slots.stop for part in topology.parts], slots[first], "right")  # of each steep edge
    sculpted = np.bincount(part, peters_out[chain[first]]) > SCULPTED * np.bincount(part)
    return np.where(sculpted[part], blends_in[chain[first]], peters_out[chain[first]])
