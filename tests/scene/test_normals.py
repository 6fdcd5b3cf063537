"""Vertex normal averaging."""

import numpy as np
import pytest
import shapes
from reference import unit

import raster


def face_normals(mesh):
    a, b, c = mesh.vertices[mesh.faces.T]
    return unit(np.cross(b - a, c - a))[:, None].repeat(3, 1)


def averaged(vertices, faces, weighting):
    sums = np.zeros_like(vertices)
    for face in faces:
        for k in range(3):
            here, after, before = vertices[np.roll(face, -k)]
            cross = np.cross(after - here, before - here)
            angle = np.arccos(unit(after - here) @ unit(before - here))
            sums[face[k]] += unit(cross) * {"angle": angle, "uniform": 1, "area": np.linalg.norm(cross)}[weighting]
    return unit(sums)[faces]


def prism(sides):
    turn = np.arange(sides) * 2 * np.pi / sides
    ring = np.c_[np.cos(turn), np.sin(turn), np.zeros(sides)]
    low, after = np.arange(sides), (np.arange(sides) + 1) % sides
    walls = np.c_[low, after, after + sides, low, after + sides, low + sides].reshape(-1, 3)
    lid = np.c_[np.full(sides - 2, sides), sides + low[1:-1], sides + low[2:]]
    return raster.Mesh(np.vstack([ring, ring + np.array((0, 0, 1))]), np.vstack([walls, lid]))


@pytest.mark.parametrize("weighting", ["angle", "uniform", "area"])
def test_weightings_follow_their_formulas(weighting):
    vertices, faces = shapes.sphere(2)
    vertices += np.random.default_rng(0).normal(0, 0.1, vertices.shape)
    normals = raster.Mesh(vertices, faces).smoothed(weighting=weighting).corner_normals
    assert normals == pytest.approx(averaged(vertices, faces, weighting), abs=2e-6)


def test_a_hexagon_stays_faceted_and_a_heptagon_is_smooth_up_to_its_lid():
    assert prism(6).corner_normals == pytest.approx(face_normals(prism(6)), abs=1e-6)
    mesh = prism(7)
    assert mesh.corner_normals[:14] == pytest.approx(mesh.vertices[mesh.faces[:14]] * (1, 1, 0), abs=1e-6)
    assert (mesh.corner_normals[14:] == (0, 0, 1)).all()


def test_an_edge_of_exactly_the_crease_angle_is_sharp():
    cube = raster.Mesh(*shapes.box())
    for angle in 0, 90:
        assert np.array_equal(cube.smoothed(angle).corner_normals, face_normals(cube))
    assert cube.smoothed(90.01).corner_normals == pytest.approx(cube.vertices[cube.faces] / 3**0.5, abs=1e-6)


@pytest.mark.parametrize("crease_angle", [59, 180])
def test_reversed_twins_do_not_cancel(crease_angle):
    vertices, faces = shapes.sphere(2)
    normals = raster.Mesh(vertices, np.vstack([faces, faces[:, ::-1]])).smoothed(crease_angle).corner_normals
    expected = averaged(vertices, faces, "angle")
    assert normals == pytest.approx(np.vstack([expected, -expected[:, ::-1]]), abs=2e-6)


def test_faces_without_area_change_nothing():
    vertices, faces = shapes.sphere(2)
    normals = raster.Mesh(vertices, np.vstack([faces, [(0, 0, 1), (2, 2, 2)]])).corner_normals
    assert normals[:-2] == pytest.approx(averaged(vertices, faces, "angle"), abs=2e-6)
    assert np.linalg.norm(normals, axis=2) == pytest.approx(1, abs=1e-6)


def test_given_normals_are_kept_and_zero_ones_filled_in():
    vertices, faces = shapes.sphere(2)
    given = np.tile((0.0, 3, 4), (len(vertices), 1))
    given[7] = 0
    normals = raster.Mesh(vertices, faces, normals=given).corner_normals
    assert normals[faces != 7] == pytest.approx(given[faces[faces != 7]] / 5)
    assert normals[faces == 7] == pytest.approx(averaged(vertices, faces, "angle")[faces == 7], abs=2e-6)


def test_normals_stay_perpendicular_under_any_transform():
    matrix = [(-2, 0.5, 0), (0, 0.1, 0.3), (1, 0, 7)]
    mesh = raster.Mesh(*shapes.box()).transformed(matrix)
    assert mesh.corner_normals == pytest.approx(-face_normals(mesh), abs=1e-6)  # it mirrors, and they stay outward


def test_a_vertex_shared_by_100_000_faces():
    turn = np.random.default_rng(0).permutation(100_000)
    rim = np.c_[np.cos(turn * 2e-5 * np.pi), np.sin(turn * 2e-5 * np.pi), np.zeros(100_000)]
    at = np.argsort(turn)
    cone = raster.Mesh(
        np.vstack([rim, (0, 0, 2)]), np.c_[np.full(100_000, 100_000), at[turn], at[(turn + 1) % 100_000]]
    )
    assert np.abs(cone.corner_normals[:, 0] - (0, 0, 1)).max() < 1e-5


@pytest.mark.parametrize(("header", "smooth"), [("", True), ("s 1\n", False)])
def test_a_file_that_says_nothing_of_smoothing_has_no_seam_at_repeated_vertices(tmp_path, header, smooth):
    vertices, faces = shapes.sphere(2)
    apart = vertices[faces].reshape(-1, 3)
    apart[::2] = np.where(apart[::2] == 0, -0.0, apart[::2])
    lines = ["v {!r} {!r} {!r}".format(*point) for point in apart.tolist()]
    lines += [f"f {i + 1} {i + 2} {i + 3}" for i in range(0, len(apart), 3)]
    (tmp_path / "patches.obj").write_text(header + "\n".join(lines))
    mesh = raster.load(tmp_path / "patches.obj")
    assert np.array_equal(mesh.vertices, apart)
    expected = averaged(vertices, faces, "angle") if smooth else face_normals(mesh)
    assert mesh.corner_normals == pytest.approx(expected, abs=2e-6)
