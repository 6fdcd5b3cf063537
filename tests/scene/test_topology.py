"""The kernels that order faces and join them, against plain Python."""

import itertools
from collections import defaultdict

import numpy as np
import pytest

from raster._native.corner_order import least_corners
from raster._native.joins import Pairing, components
from raster.scene.topology import Topology

SIZES = [(3, 1), (4, 300), (9, 40), (60, 90)]  # vertices and faces: from apart to heaped on every edge


def tangle(vertices, faces):
    return np.random.default_rng(faces).integers(0, vertices, (faces, 3), np.int32)


@pytest.mark.parametrize(("vertices", "count"), SIZES)
def test_faces_start_at_their_least_vertex_and_are_sorted(vertices, count):
    faces = tangle(vertices, count)
    turned = [min(tuple(np.roll(face, -k)) for k in range(3)) for face in faces]
    topology = Topology(faces, None, vertices)
    assert list(map(tuple, topology.corners.T)) == sorted(turned)
    assert np.argsort(topology.ranks).tolist() == sorted(range(count), key=turned.__getitem__)
    assert np.array_equal(faces.take(topology.as_given(np.arange(3 * count))), topology.corners.ravel())


@pytest.mark.parametrize(("vertices", "count"), SIZES)
@pytest.mark.parametrize("share", [0.3, 1])
def test_half_edges_are_paired_by_their_ends(vertices, count, share):
    slots = np.ascontiguousarray(tangle(vertices, count).T, np.intp)
    among = np.arange(vertices) < share * vertices
    start, end, opposite = (np.roll(slots, -k, 0).ravel() for k in range(3))
    by_ends, pairs, twins = defaultdict(list), set(), []
    for half in np.flatnonzero(among[start] | among[end]):
        by_ends[min(start[half], end[half]), max(start[half], end[half])].append(half)
    for ends, halves in by_ends.items():
        for (i, a), (j, b) in itertools.combinations(enumerate(halves), 2):
            flipped, alike = start[a] == start[b], opposite[a] == opposite[b]
            if j - i < 8 and alike and not flipped:
                twins.append(a % count)
            elif j - i < 8 and not alike and not (flipped and len(halves) > 2):
                pairs.add((a, b, a % count, b % count, *ends, flipped))

    edges = Pairing(slots, vertices, None if share == 1 else among).edges()
    found = zip(*edges["halves"], *edges["faces"], *edges["ends"], edges["flipped"], strict=True)
    assert sorted(found) == sorted(pairs)
    assert sorted(edges["twins"]) == sorted(twins)
    paired = {half for pair in pairs for half in pair[:2]}
    assert edges["open"].tolist() == sorted({*itertools.chain(*by_ends.values())} - paired)


@pytest.mark.parametrize("links", [0, 10, 25, 60])
def test_each_node_gets_the_least_of_its_component(links):
    ends, least = tangle(80, links).astype(np.intp), np.arange(80)
    for row in itertools.chain(*[ends] * links):
        least[row] = least[row].min()
    assert np.array_equal(components(80, *ends.T), least)


@pytest.mark.parametrize("levels", [2, 1000])
def test_the_least_corner_by_position_is_found_with_ties_and_without(levels):
    points, faces = np.random.default_rng(0).integers(0, levels, (50, 3)).astype(float), tangle(50, 9000)
    expected = [corners.index(min(corners)) for corners in points[faces].tolist()]
    first, turned = least_corners(points, faces, 2)
    assert first.tolist() == expected
    assert np.array_equal(turned, np.take_along_axis(faces, (first[:, None] + np.arange(3)) % 3, 1))
