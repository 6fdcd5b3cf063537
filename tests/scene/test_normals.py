"""Vertex normal averaging."""

import itertools
import pickle

import numpy as np
import pytest
import shapes
from reference import unit

import raster
from raster._util.value import changed
from raster.scene import topology
from raster.scene.geometry import Geometry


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


def degrees(a, b):
    return np.degrees(np.arccos(np.clip((a * b).sum(-1), -1, 1)))


def welded(soup):
    """Vertices and faces from (F,3,3) corners, without the faces that have collapsed."""
    vertices, index = np.unique(soup.reshape(-1, 3).round(12) + 0.0, axis=0, return_inverse=True)
    faces = index.reshape(-1, 3)
    return vertices, faces[(faces != np.roll(faces, 1, 1)).all(1)]


def lathe(profile, sides):
    """(radius, z) points, from the top down, turned about z."""
    (radius, z), turn = np.transpose(profile)[..., None], np.linspace(2 * np.pi, 0, sides + 1)
    points = np.stack(np.broadcast_arrays(radius * np.cos(turn), radius * np.sin(turn), z), -1)
    return welded(points.reshape(-1, 3)[shapes.grid_faces(len(profile), sides + 1)])


def arc(start, stop, steps, centre=(0, 0), radius=1):
    turn = np.radians(np.linspace(start, stop, steps + 1))
    return centre + radius * np.c_[np.cos(turn), np.sin(turn)]


def rounded_box(half, radius, steps):
    """A box whose edges are fillets of `steps` segments; one makes them chamfers."""
    inner, soup = np.subtract(half, radius), []
    rings = [(*point, side) for side, start in ((1, 90), (-1, 0)) for point in arc(start, start - 90, steps)]
    signs = (1, -1), (-1, -1), (-1, 1), (1, 1)
    around = [(*point, *signs[k]) for k in range(4) for point in arc(-90 * k, -90 * k - 90, steps)]
    for (r, z, side), (x, y, right, back) in itertools.product(rings, [*around, around[0]]):
        soup.append(inner * (right, back, side) + radius * np.array((r * x, r * y, z)))
    lid = np.array([(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1)])[[(0, 1, 2), (0, 2, 3)],] * (*inner[:2], half[2])
    walls = np.array(soup)[shapes.grid_faces(len(rings), len(around) + 1)]
    return welded(np.vstack([walls, lid, lid[:, ::-1] * (1, 1, -1)]))


def lumpy(levels, roughness):
    vertices, faces = shapes.sphere(levels)
    return vertices * np.random.default_rng(1).normal(1, roughness, (len(vertices), 1)), faces


def saved(path, vertices, faces, header=""):
    """The mesh after a trip through a text file with six decimals."""
    points = ["{:f} {:f} {:f}".format(*point) for point in vertices]
    if path.suffix == ".obj":
        lines = [header, *(f"v {point}" for point in points), *(f"f {a} {b} {c}" for a, b, c in faces + 1)]
    elif path.suffix == ".stl":
        loops = ("".join(f"vertex {points[i]}\n" for i in face) for face in faces)
        lines = ["solid", *(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet" for loop in loops), "endsolid"]
    else:
        lines = ["ply", "format ascii 1.0", f"element vertex {len(points)}", *(f"property float {x}" for x in "xyz")]
        lines += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header", *points]
        lines += [f"3 {a} {b} {c}" for a, b, c in faces]
    path.write_text("\n".join(lines) + "\n")
    return raster.load(path)


def assorted():
    """Flat faces, fillets, creases, twins, duplicates and faces with no area, in one mesh."""
    ball, triangles = lumpy(2, 0.1)
    extra = triangles[:9, ::-1], triangles[20:24], [(0, 0, 1), (5, 3, 3), (2, 2, 2)]
    parts = (ball, np.vstack([triangles, *extra])), rounded_box((1, 2, 1), 0.2, 3), rounded_box((1, 1, 1), 0.1, 1)
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in parts)])
    faces = np.vstack([faces + start for (_, faces), start in zip(parts, starts, strict=False)])
    return np.vstack([vertices for vertices, _ in parts]) @ TURN, faces


TURN = np.array([(2, -1, 2), (2, 2, -1), (-1, 2, 2)]) / 3
WAYS = {"default": lambda mesh: mesh, "smoothed": raster.Mesh.smoothed, "creased": lambda m: m.smoothed(40, "area")}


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


@pytest.mark.parametrize("suffix", [None, ".obj", ".stl", ".ply"])
@pytest.mark.parametrize(
    ("half", "size"), [((1, 1, 1), 0.1), ((1, 1, 1), 0.35), ((3, 1, 0.5), 0.02), ((2, 2, 0.2), 0.1)]
)
def test_every_face_of_a_chamfered_box_is_flat(tmp_path, suffix, half, size):
    vertices, faces = rounded_box(half, size, 1)
    mesh = saved(tmp_path / f"box{suffix}", vertices @ TURN, faces) if suffix else raster.Mesh(vertices, faces)
    assert degrees(mesh.corner_normals, face_normals(mesh)).max() < 0.1


@pytest.mark.parametrize("suffix", [None, ".stl"])
@pytest.mark.parametrize("steps", [2, 3, 8, 30])
@pytest.mark.parametrize(("half", "radius"), [((1, 1, 1), 0.05), ((1, 2, 3), 0.3)])
def test_fillets_are_round_and_leave_the_faces_flat(tmp_path, suffix, steps, half, radius):
    vertices, faces = rounded_box(half, radius, steps)
    mesh = saved(tmp_path / f"box{suffix}", vertices @ TURN, faces) if suffix else raster.Mesh(vertices @ TURN, faces)
    inner = np.subtract(half, radius)
    error = degrees(mesh.corner_normals, unit(vertices - vertices.clip(-inner, inner))[faces] @ TURN)
    flat = np.abs(face_normals(raster.Mesh(vertices, faces))).max((1, 2)) > 1 - 1e-9
    assert flat.sum() == 12
    assert error[flat].max() < 2
    assert error.max() < max(20 / steps, 2)  # a facet's own normal is out by 45° / steps


@pytest.mark.parametrize("sides", [12, 64])
@pytest.mark.parametrize(
    "profile",
    [
        [(0, 9), (1, 9), (1, 0), (0, 0)],
        [(0, 2), (0.9, 2), (1, 1.9), (1, 0.1), (0.9, 0), (0, 0)],
        [(0, 2), (0.95, 2), (1, 1.8), (1, 0), (0, 0)],
        [(0, 2), (0.5, 2), (1, 1), (1, 0), (0, 0)],
    ],
    ids=["rod", "chamfers", "lead-in", "taper"],
)
def test_a_turned_part_is_round_about_its_axis_and_sharp_along_it(profile, sides):
    mesh = raster.Mesh(*lathe(profile, sides))
    normals, points = mesh.corner_normals, mesh.vertices[mesh.faces]
    assert np.cross(points, normals)[..., 2] == pytest.approx(0, abs=1e-3)
    assert normals[..., 2] == pytest.approx(face_normals(mesh)[..., 2], abs=0.02)


def test_a_filleted_rod_keeps_its_cap_flat_and_its_wall_straight():
    mesh = raster.Mesh(*lathe([(0, 2), *arc(90, 0, 3, (0.8, 1.8), 0.2), (1, 0), (0, 0)], 24))
    points = mesh.vertices[mesh.faces]
    spine = unit(points * (1, 1, 0) + 1e-30) * np.hypot(points[..., :1], points[..., 1:2]).clip(0, 0.8)
    spine[..., 2] = points[..., 2].clip(0, 1.8)
    above = points[..., 2].max(1) > 0
    assert degrees(mesh.corner_normals[above], unit(points - spine)[above]).max() < 2


@pytest.mark.parametrize(
    "shape",
    [
        shapes.sphere(1),
        lathe(arc(90, -90, 4), 8),
        lathe(arc(90, -90, 12) * (1, 3), 10),
        lathe(arc(360, 0, 8, (3, 0)), 12),
        lathe(arc(360, 0, 7, (1.2, 0)), 40),
        lathe(arc(360, 0, 10, (3, 0)), 24),
        lathe([(0, np.sin(np.radians(80))), *arc(80, -80, 8)], 16),
        lumpy(5, 0.005),
        lumpy(3, 0.06),
    ],
    ids=["ball", "globe", "egg", "ring", "fat ring", "level top ring", "level pole", "scan", "sculpture"],
)
def test_curved_surfaces_are_smooth(shape):
    mesh = raster.Mesh(*shape)
    assert degrees(mesh.corner_normals, mesh.smoothed().corner_normals).max() < 0.1


def test_a_sculpture_has_edges_that_a_crease_angle_would_keep():
    mesh = raster.Mesh(*lumpy(3, 0.06))
    assert (degrees(mesh.corner_normals, mesh.smoothed(59).corner_normals) > 10).mean() > 0.03


def test_a_rim_between_curved_surfaces_stays_sharp():
    vertices, faces = shapes.sphere(3)
    vertices[:, 2] = np.sign(vertices[:, 2]) * (np.sqrt(1 + vertices[:, 2] ** 2) - 1)  # a lens with a 90° rim
    mesh = raster.Mesh(vertices, faces)
    assert np.abs(mesh.corner_normals[..., 2]).min() > 0.65


def test_a_small_part_keeps_its_chamfers_beside_a_scan():
    (scan, triangles), (part, faces) = lumpy(5, 0.005), rounded_box((0.01, 0.01, 0.01), 0.001, 1)
    mesh = raster.Mesh(np.vstack([part + 2, scan]), np.vstack([faces, triangles + len(part)]))
    assert degrees(mesh.corner_normals, face_normals(mesh))[: len(faces)].max() < 0.1


@pytest.mark.parametrize("header", ["", "s 1"])
@pytest.mark.parametrize("share", [0.01, 0.5])
@pytest.mark.parametrize("shape", [shapes.sphere(3), rounded_box((1, 1, 1), 0.2, 3)], ids=["ball", "part"])
def test_reversing_some_faces_only_reverses_their_normals(tmp_path, header, share, shape):
    vertices, faces = shape
    reverse = np.random.default_rng(0).random((len(faces), 1)) < share
    expected = saved(tmp_path / "a.obj", vertices, faces, header).corner_normals
    mixed = saved(tmp_path / "b.obj", vertices, np.where(reverse, faces[:, ::-1], faces), header)
    assert mixed.corner_normals == pytest.approx(np.where(reverse[..., None], -expected[:, ::-1], expected), abs=1e-5)


def test_a_moebius_strip_has_no_seam():
    turn, across = np.linspace(0, 2 * np.pi, 61)[:, None], np.linspace(-0.3, 0.3, 5)
    radius = 1 + across * np.cos(turn / 2)
    points = np.stack([radius * np.cos(turn), radius * np.sin(turn), across * np.sin(turn / 2)], -1)
    vertices, faces = welded(points.reshape(-1, 3)[shapes.grid_faces(61, 5)])
    normals, one = raster.Mesh(vertices, faces).corner_normals, np.empty_like(vertices)
    one[faces] = normals
    assert np.abs((normals * one[faces]).sum(2)) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_no_byte_depends_on_the_order_of_faces_or_on_their_first_corners(way):
    vertices, faces = assorted()
    random = np.random.default_rng(0)
    order = random.permutation(len(faces))[:, None], (random.integers(0, 3, (len(faces), 1)) + np.arange(3)) % 3
    expected = way(raster.Mesh(vertices, faces)).corner_normals[order]
    assert way(raster.Mesh(vertices, faces[order])).corner_normals.tobytes() == expected.tobytes()


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_with_vertices_equals_a_new_mesh_and_pickles_no_larger(way):
    vertices, faces = assorted()
    mesh = way(raster.Mesh(vertices, faces))
    for amount in 0.2, 0, 0.01:
        bent = vertices + amount * np.sin(3 * vertices[:, ::-1])
        mesh, fresh = mesh.with_vertices(bent), way(raster.Mesh(bent, faces))
        assert mesh.corner_normals.tobytes() == fresh.corner_normals.tobytes()
        assert len(pickle.dumps(mesh)) == len(pickle.dumps(fresh))


def test_a_seam_is_joined_only_while_its_sides_touch(tmp_path):
    vertices, faces = shapes.sphere(2)
    mesh = saved(tmp_path / "soup.obj", vertices[faces].reshape(-1, 3), np.arange(faces.size).reshape(-1, 3))
    assert mesh.with_vertices(2 * mesh.vertices).corner_normals == pytest.approx(mesh.corner_normals)
    apart = mesh.with_vertices(mesh.vertices + np.arange(faces.size)[:, None] // 3)
    assert apart.corner_normals == pytest.approx(face_normals(mesh), abs=1e-6)


@pytest.mark.parametrize("shape", [lumpy(3, 0.03), lathe(arc(360, 0, 10, (3, 0)), 24)], ids=["sculpture", "ring"])
def test_a_smooth_mesh_stays_smooth_as_it_bends(shape):
    vertices, faces = shape
    mesh = raster.Mesh(vertices, faces)
    for time in np.linspace(0, 1, 20):
        bent = mesh.with_vertices(vertices + 0.2 * time * np.sin(3 * vertices[:, [1, 2, 0]] + 5 * time))
        assert degrees(bent.corner_normals, bent.smoothed().corner_normals).max() < 0.1


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_the_edges_at_a_few_slots_give_what_all_edges_do(monkeypatch, way):
    (vertices, faces), (scan, triangles) = assorted(), lumpy(6, 0.001)
    triangles[::1000] = triangles[::1000, ::-1]
    arrays = np.vstack([vertices, scan]), np.vstack([faces, triangles + len(vertices)])
    expected = way(raster.Mesh(*arrays)).corner_normals
    monkeypatch.setattr(topology, "FEW_SLOTS", 0)
    assert np.array_equal(way(raster.Mesh(*arrays)).corner_normals, expected)


def small_meshes():
    """Machined, sculpted, smooth and tangled ones, whole and in pieces, some as soups whose seams are joined."""
    rng = np.random.default_rng(0)
    whole = [assorted(), lumpy(2, 0.5), lumpy(2, 0.25), lumpy(2, 0), lathe(arc(360, 0, 10, (3, 0)), 24), shapes.box()]
    tangles = [(rng.integers(0, 4, (n, 3)), rng.integers(0, n, (3 * n, 3))) for n in range(3, 40, 3)]
    for vertices, faces in whole + tangles:
        for chosen in faces[:1000], faces[: len(faces) // 5 + 1]:
            yield raster.Mesh(vertices, chosen)
            soup = raster.Mesh(vertices[chosen].reshape(-1, 3), np.arange(chosen.size).reshape(-1, 3))
            geometry = changed(soup.geometry, joins_seams=True, mirrored=len(faces) % 2 == 1)
            yield raster.Mesh.from_prototype(changed(soup.prototype, geometry=geometry))


@pytest.mark.parametrize("way", [*WAYS.values(), lambda mesh: mesh.smoothed(40)], ids=[*WAYS, "creased by angle"])
def test_meshes_averaged_together_get_the_normals_that_each_would_alone(way):
    together = list(map(way, small_meshes()))
    Geometry.find_normals([mesh.geometry for mesh in together], 1)
    for mesh, alone in zip(together, map(way, small_meshes()), strict=True):
        assert "normals" in vars(mesh.geometry)
        assert mesh.corner_normals.tobytes() == alone.corner_normals.tobytes()


def test_normals_do_not_depend_on_the_thread_count():
    one, several = (raster.Mesh(*lumpy(5, 0.01)) for _ in range(2))
    Geometry.find_normals([several.geometry], 3)
    assert one.corner_normals.tobytes() == several.corner_normals.tobytes()
    assert np.array_equal(one.geometry.canonical(1).faces, several.geometry.canonical(3).faces)


def test_a_face_with_no_area_is_nobodys_twin():
    vertices, faces = lumpy(2, 0.5)
    faces[::3] = faces[::3, ::-1]  # a split into fans would show at these
    mesh = raster.Mesh(vertices, np.vstack([faces, faces[:, [0, 0, 1]]])).smoothed()
    assert mesh.corner_normals[: len(faces)] == pytest.approx(averaged(vertices, faces, "angle"), abs=1e-5)
