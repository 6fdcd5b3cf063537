"""`Frame.visible`, against rays in float64 and against the frame's own buffers."""

import numpy as np
import pytest
import shapes
from crowd import PARALLEL, PERSPECTIVE, SIZE, WAYS, crowd, drawn

import raster
from raster._util.value import changed

KNOT = raster.load(shapes.MODELS / "knot.obj")


@pytest.mark.parametrize("camera", [PERSPECTIVE, PARALLEL])
def test_vertices_and_free_points_against_the_reference(camera):
    meshes = crowd()[:3]
    frame = raster.render(meshes, camera, **SIZE)
    points = np.vstack([*(mesh.vertices for mesh in meshes), np.random.default_rng(0).uniform(-3, 3, (400, 3))])
    pixels, depths = frame.camera.project(points)
    ways = frame.camera.unproject(pixels, 1e-3) - points
    a, b, c = np.vstack([mesh.vertices[mesh.faces] for mesh in meshes]).transpose(1, 0, 2)
    systems = np.stack(np.broadcast_arrays(b - a, c - a, -ways[:, None]), -1)
    u, v, t = np.linalg.solve(systems, (points[:, None] - a)[..., None])[..., 0].transpose(2, 0, 1)
    hidden = ((u >= 0) & (v >= 0) & (u + v <= 1) & (t > 1e-9) & (t < 1)).any(1)
    inside = (np.abs(pixels - (47.5, 35.5)) < (48, 36)).all(1) & (depths > 0)
    assert np.array_equal(frame.visible(points), inside & ~hidden)
    assert min((inside & hidden).sum(), (inside & ~hidden).sum(), (~inside).sum()) > 50


@pytest.mark.parametrize("way", WAYS)
def test_it_agrees_with_the_buffers(way):
    """What a pixel shows is visible, and a point a little behind that is not."""
    objects = crowd()
    del objects[6:8]  # lines, and points with no radius, hide nothing
    frame = drawn(way, objects)
    pixels = np.dstack(np.meshgrid(np.arange(96), np.arange(72)))
    assert frame.visible(frame.position[frame.mask]).all()
    on_surface = frame.camera.unproject(pixels, frame.depth)[frame.mask]
    assert frame.visible(on_surface).all()
    far = frame.visible(frame.camera.unproject(pixels, 1e7))
    assert np.array_equal(far, ~frame.mask)
    assert not frame.visible(frame.camera.unproject(pixels, frame.depth + 0.01)[frame.mask]).any()


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (1e9, 0), (1, 1e7)])
def test_it_depends_on_neither_scale_nor_size(scale, offset):
    expected = raster.render(KNOT, raster.Camera.orbit(), width=400).visible(KNOT.vertices)
    moved = KNOT.transformed(shapes.moved(scale, (offset,) * 3))
    frame = raster.render(moved, raster.Camera.orbit(), width=8, threads=3)
    assert np.array_equal(frame.visible(moved.vertices), expected) and 0.3 < expected.mean() < 0.5


def test_points_rounded_to_float32_stay_on_their_surface():
    frame = raster.render(KNOT, width=8)
    assert (frame.visible(KNOT.vertices.astype("f4")) != frame.visible(KNOT.vertices)).sum() <= 1


def test_a_vast_floor_is_thin():
    frame = raster.render(raster.Mesh(*shapes.floor(1e7)), PERSPECTIVE, **SIZE)
    assert frame.visible([(0, 0, 0), (0, -1e-3, 0), (0, 1e-3, 0)]).tolist() == [True, False, True]


def test_depths_in_pixel_space_are_taken_as_written():
    frame = raster.render(shapes.card(900, 900, -0.5), raster.Camera.pixels(), width=900, height=2)
    assert frame.visible([(3, 1, -0.5), (3, 1, -0.4999), (3, 1, -1e9), (3, 2, -1)]).tolist() == [1, 0, 1, 0]


def test_near_and_far_planes_and_wild_points():
    wall = shapes.card(2, 2, 5, left=-1, top=-1)
    frame = raster.render(
        [wall, shapes.card(1, 1, left=1)], raster.Camera.look_at((0, 0, 7), (0, 0, 0), near=3, far=8), **SIZE
    )
    points = [(0, 0, 0), (0, 0, 4.5), (0, 0, -1.2), (0, 0, 9), (np.nan, 0, 0), (0, 0, -np.inf), (1e308, 1e308, 0)]
    assert frame.visible(points).tolist() == [True] + [False] * 6
    assert frame.visible(np.empty((0, 3))).shape == (0,) and frame.visible((0, 0, 0))
    with pytest.raises(raster.RasterError, match=r"\(\.\.\., 3\)"):
        frame.visible([1, 2])


def test_what_a_section_removes_hides_nothing_and_is_not_seen():
    frame = raster.render(raster.Mesh(*shapes.box()), PERSPECTIVE, section=((0, 0, 0), (0, 0, 1)), **SIZE)
    assert frame.visible([(0, 0, 1), (0, 0, 0), (0, 0, -0.01)]).tolist() == [False, True, False]


def test_one_sided_faces_follow_the_mask():
    card = shapes.card(8, 8, double_sided=False)
    for mesh in card, card.transformed(shapes.moved(1, (0, 0, 2)) @ np.diag([1, 1, -1, 1])):
        frame = raster.render([mesh, shapes.card(1, 1)], raster.Camera.pixels(), width=8, height=8)
        assert frame.visible((4.5, 4.5, 5)) != frame.mask[4, 4]


@pytest.mark.parametrize("terms", [{}, {"alpha_cutoff": 0.7}, {"opacity": 0.6, "opacity_map": np.eye(2) / 2 + 0.5}])
def test_vertex_alpha_follows_the_mask(terms):
    vertices, faces = shapes.sphere()
    ball = raster.Mesh(vertices, faces, colors=np.abs(vertices), uvs=vertices[:, :2]).with_terms(**terms).prototype
    faded = changed(ball, colors=changed(ball.colors, alpha=np.float32(vertices[:, 0] / 2 + 0.5)))
    frame = raster.render(raster.Mesh.from_prototype(faded), PERSPECTIVE, **SIZE)
    behind = frame.camera.unproject(np.dstack(np.meshgrid(np.arange(96), np.arange(72))), 20)
    assert np.array_equal(frame.visible(behind), ~frame.mask) and 100 < frame.mask.sum() < 700


def test_balls_hide_all_but_their_centres_and_lines_hide_nothing():
    balls = raster.Points([(0, 0, 0), (0, 0, -1), (1, 0, 0)], radius=0.3)
    line = raster.Lines([(-2, 0, 2), (2, 0, 2)], width=20)
    frame = raster.render([balls, line], raster.Camera.look_at((0, 0, 7), (0, 0, 0)), **SIZE)
    assert frame.visible([*balls.positions, (0, 0, 0.3), (0, 0, -0.3), (-1, 0, 0)]).tolist() == [1, 0, 1, 1, 0, 1]
