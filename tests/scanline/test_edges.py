"""Which edges are drawn, and how wide. Ink is measured in pixels of area, on white shapes on white."""

import numpy as np
import pytest
from shapes import QUAD, box, floor, moved, soup, sphere

import raster
from raster import Camera, Material, Mesh, Scene

WHITE = Material(diffuse=1, specular=0)
SCALE = 50  # pixels to a unit


def parallel(eye):
    return Camera.orthographic(eye, (0, 0, 0), view_height=4)


def ink(meshes, camera, **options):
    meshes = [mesh.with_material(WHITE) for mesh in (meshes if isinstance(meshes, list) else [meshes])]
    options = {"edges": True, "wire_width": 2, "shading": "unlit", "samples": 8, **options}
    return 1 - raster.render(meshes, camera, width=4 * SCALE, height=4 * SCALE, **options).linear[..., 0]


def length(meshes, camera, **options):
    """Of the lines, in model units."""
    return ink(meshes, camera, **options).sum() / 2 / SCALE


def roof(degrees):
    """Two 1×2 slopes, which meet at a ridge along Z."""
    run, drop = np.cos(np.radians(degrees / 2)), np.sin(np.radians(degrees / 2))
    vertices = [(x * run, -abs(x) * drop, z) for x in (-1, 0, 1) for z in (-1, 1)]
    return Mesh(vertices, [(0, 1, 3), (0, 3, 2), (2, 3, 5), (2, 5, 4)])


VERTICES, FACES = box()
CUBES = {
    "indexed": Mesh(VERTICES, FACES),
    "soup": soup(VERTICES[FACES]),
    "wound both ways": Mesh(VERTICES, np.vstack([FACES[::2], FACES[1::2, ::-1]])),
    "two-sided": Mesh(VERTICES, np.vstack([FACES, FACES[:, ::-1]])),
    "smoothed": Mesh(VERTICES, FACES).smoothed(180),
    "mirrored": Mesh(VERTICES * 7 + 3, FACES).transformed(moved(-1 / 7, (3 / 7,) * 3)),
}


@pytest.mark.parametrize("name", CUBES)
def test_a_cube_shows_nine_edges_and_no_diagonal(name):
    assert length(CUBES[name], parallel((5, 5, 5))) == pytest.approx(9 * 2 * np.sqrt(2 / 3), rel=0.03)


@pytest.mark.parametrize("matrix", [np.eye(3), np.diag([1, 1, 0.2]), [[0, 0, 1], [0, -1, 0], [-1, 0, 0]]])
def test_a_ball_shows_only_its_outline(matrix):
    drawn = ink(Mesh(*sphere(4)).transformed(matrix), parallel((0, 0, 5)))
    assert drawn.sum() == pytest.approx(2 * np.pi * SCALE * 2, rel=0.05) and not drawn[70:130, 70:130].any()


def test_each_instance_has_its_own_silhouette_in_perspective():
    ball, camera = Mesh(*sphere(3)), Camera.look_at((0, 0, 3), (0, 0, 0), fov=80)
    poses = [moved(0.6, (x, y, 0)) for x in (-1, 1) for y in (-1, 1)]
    poses[1][:3, :3] = [[0, 0.6, 0], [0.3, 0, 0.1], [0, 0, 0.9]]
    placed = [ball.transformed(pose) for pose in poses]
    assert np.abs(ink(placed, camera) - ink([Mesh(m.vertices, m.faces) for m in placed], camera)).sum() < 1


def test_hidden_edges_are_removed():
    wall = Mesh(*box((-9, -9, 1.05), (9, 9, 1.1)))
    assert length([CUBES["indexed"], wall], parallel((1, 2, 9))) == 0


@pytest.mark.parametrize(
    ("bend", "edges", "ridges"), [(40, 35, 1), (40, 45, 0), (3, 0, 1), (0, 0, 0), (10, True, 0), (70, True, 1)]
)
def test_the_angle_decides_what_is_a_crease(bend, edges, ridges):
    rim = 4 + 4 * np.cos(np.radians(bend / 2))
    assert length(roof(bend), parallel((0, 5, 1e-3)), edges=edges) == pytest.approx(rim + 2 * ridges, rel=0.03)


def test_with_no_angle_a_moderate_bend_follows_the_shading():
    sharp, smooth = (length(roof(40).smoothed(angle), parallel((0, 5, 1e-3))) for angle in (30, 60))
    assert sharp - smooth == pytest.approx(2, rel=0.05)


def test_a_face_with_no_area_does_not_break_a_crease():
    mesh = roof(90)
    stitched = Mesh([*mesh.vertices, (0, 0, 0)], [(0, 1, 3), (0, 3, 2), (2, 6, 4), (6, 3, 5), (6, 5, 4), (2, 3, 6)])
    camera = parallel((0, 5, 1e-3))
    assert length(stitched, camera) == pytest.approx(length(mesh, camera), rel=0.01)


def test_culled_faces_have_no_edges():
    sheet = Mesh(*floor(1))
    assert length(sheet, parallel((0, 5, 1e-3)), cull="back") == pytest.approx(8, rel=0.03)
    with pytest.warns(raster.RasterWarning):
        assert length(sheet, parallel((0, 5, 1e-3)), cull="front") == 0
    with pytest.warns(raster.RasterWarning):
        frame = raster.render(sheet.with_terms(double_sided=False), parallel((0, -5, 1e-3)), edges=True, width=40)
    assert frame.color.min() == 255


@pytest.mark.parametrize("options", [{"wireframe": True}, {"shading": "wireframe"}])
def test_wires_have_their_full_width_on_a_silhouette(options):
    square = Mesh([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], QUAD)
    row = ink(square, parallel((0, 0, 5)), edges=False, wire_width=4, **options)[100]
    assert row[:70].sum() == pytest.approx(4, abs=0.1) == row[70:130].sum() / np.sqrt(2)


def test_edges_are_in_no_data_buffer():
    plain, lined = (
        raster.render(CUBES["indexed"], edges=on, samples=1, buffers=["color", "depth", "face_id"])
        for on in (False, True)
    )
    assert np.array_equal(plain.depth, lined.depth) and np.array_equal(plain.face_id, lined.face_id)


def test_trace_draws_the_same_edges():
    scene = Scene(CUBES["indexed"].with_material(WHITE), lights=raster.AmbientLight(1))
    drawn, traced = (draw(scene, edges=True, width=120).color.astype(int) for draw in (raster.render, raster.trace))
    assert drawn.min() == 0 and np.abs(drawn - traced).max() <= 1
