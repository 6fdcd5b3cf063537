"""`interpolate`, `object_position` and `camera_normal`."""

import numpy as np
import pytest
import shapes
from crowd import SIZE, WAYS, crowd, drawn, pose

import raster

BALL = raster.Mesh(*shapes.sphere())
V, F = len(BALL.vertices), len(BALL.faces)


@pytest.mark.parametrize("way", WAYS)
def test_interpolated_vertices_are_the_positions(way):
    objects, frame = crowd(), drawn(way)
    image = frame.interpolate([each.vertices for each in objects[:-1]] + [None])
    has_values = (frame.face_id >= 0) & (frame.object_id < 8)
    assert np.abs(image - frame.position)[has_values].max() < 1e-6
    assert not image[~has_values].any() and len(np.unique(frame.object_id[has_values])) >= 6


@pytest.mark.parametrize("channels", [0, 1, 3, 17, 64])
@pytest.mark.parametrize(("kind", "result"), [("f4", "f4"), ("f8", "f8"), ("u1", "f4"), ("f2", "f4"), ("i8", "f8")])
def test_any_channels_and_types_by_vertex_and_by_corner(channels, kind, result):
    frame = raster.render(BALL, width=32)
    values = (np.random.default_rng(0).random((channels, V)) * 200).astype(kind).T  # not contiguous
    expected = np.einsum("hwk,hwkc->hwc", frame.barycentric, values[BALL.faces[frame.face_id]].astype(float))
    image = frame.interpolate(values)
    assert image.dtype == result and image.shape == (24, 32, channels) and image.flags.c_contiguous
    np.testing.assert_allclose(image, expected, atol=1e-4)
    assert np.array_equal(frame.interpolate(values[BALL.faces]), image)
    assert np.array_equal(frame.interpolate([values]), image)


def test_many_channels_on_many_threads_equal_each_channel_alone():
    frame, values = raster.render(BALL, width=96, threads=3), np.random.default_rng(0).random((V, 1001), np.float32)
    image = frame.interpolate(values)
    assert all(np.array_equal(image[..., c], frame.interpolate(values[:, c])) for c in (0, 501, 1000))


def test_plain_numbers_lists_and_masks():
    frame = raster.render([BALL, BALL.transformed(shapes.moved(1, (2, 0, 0)))], width=40)
    assert np.array_equal(frame.interpolate([0.1] * V), 0.1 * frame.mask)  # a constant comes out exactly
    assert np.array_equal(frame.interpolate(np.ones(V, bool)), frame.mask)
    assert np.array_equal(frame.interpolate([np.full(V, 1), [2] * V]), frame.object_id + 1)
    assert np.array_equal(frame.interpolate(BALL.vertices.tolist()), frame.interpolate(BALL.vertices))
    assert np.abs(frame.interpolate(BALL.vertices) - frame.object_position).max() < 1e-6


@pytest.mark.parametrize("kind", ["f4", "f8"])
@pytest.mark.parametrize("odd", [np.inf, -np.inf, np.nan])
@pytest.mark.parametrize("corner", range(3))
def test_a_value_that_is_not_finite_shows_where_it_has_weight(kind, odd, corner):
    corners = np.roll([(8.5, 0.5, 1), (0.5, 8.5, 1), (0.5, 0.5, 1)], corner, 0)  # pixel centres lie on its left edge
    frame = raster.render(raster.Mesh(corners, [(0, 1, 2)]), raster.Camera.pixels(), width=9, height=9)
    values = np.array([(2, odd, 1)] * 3, kind)
    values[corner, 0] = odd
    image, (_, x) = frame.interpolate(values)[frame.mask], np.nonzero(frame.mask)
    assert 0 in x
    np.testing.assert_array_equal(image, [(odd if column else 2, odd, 1) for column in x])


def test_values_too_far_apart_to_subtract():
    line = raster.Lines([(0, 2.5, 1), (4, 2.5, 1)], width=1)
    frame = raster.render(line, raster.Camera.pixels(), width=4, height=4)
    np.testing.assert_allclose(frame.interpolate(np.float32([-3e38, 3e38]))[2] / 0.75e38, [-3, -1, 1, 3], rtol=1e-6)
    assert np.isnan(frame.interpolate([-np.inf, np.inf])[2]).all()


def test_lines_take_values_at_their_ends():
    line = raster.Lines([(0, 2.5, 1), (8, 2.5, 1)], width=1)
    frame = raster.render(line, raster.Camera.pixels(), width=8, height=4)
    assert frame.interpolate(np.array([[[0], [16]]]))[2, :, 0].tolist() == list(range(1, 16, 2))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.zeros((V + 1, 2)), rf"\({V}, C\) for the vertices of object 0, or \({F}, 3, C\)"),
        (np.zeros((V, 2)), "object 1.*give a list"),
        ([np.zeros((V, 2))], "each of the 2 objects, not 1"),
        ([np.zeros((V, 2)), np.zeros((8, 3))], "same channels"),
        ([np.zeros((V, 2)), np.zeros((12, 2, 2))], r"values\[1\] must have shape"),
        ([None, None], "no array"),
        (3, "row for each vertex"),
        ("abc", "must hold numbers"),
    ],
)
def test_bad_values_are_refused(values, message):
    frame = raster.render([BALL, raster.Mesh(*shapes.box())], width=8)
    with pytest.raises(raster.RasterError, match=message):
        frame.interpolate(values)


def test_ids_that_a_user_has_overwritten_are_background():
    frame = raster.render(BALL, width=40, buffers=("face_id", "object_id", "barycentric"))
    frame.face_id[:15], frame.object_id[15:] = F, 1
    assert not frame.interpolate(BALL.vertices).any()


@pytest.mark.parametrize("way", WAYS)
def test_object_position_and_camera_normal(way):
    frame = drawn(way, buffers=("object_position", "camera_normal"))
    matrices = np.array([each.pose.matrix for each in crowd()])[frame.object_id[frame.mask]]
    moved = np.einsum("nij,nj->ni", matrices[:, :3, :3], frame.object_position[frame.mask]) + matrices[:, :3, 3]
    assert np.abs(moved - frame.position[frame.mask]).max() < 1e-12
    assert np.abs(frame.camera_normal - frame.normal @ frame.camera.R.T).max() < 1e-6
    assert not frame.object_position[~frame.mask].any()


@pytest.mark.parametrize("squash", [0, 1e-12, 1e-6])
@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_object_position_under_a_pose_that_flattens(squash, scale):
    ramp = raster.Mesh([(0, 0, 0), (1, 0, 1), (0, 1, 2)], [(0, 1, 2)])
    frame = raster.render(ramp.transformed(pose(np.diag([1, 1, squash]) * scale, (0, 0, scale))), **SIZE)
    x, y, z = frame.object_position[frame.mask].T
    assert np.abs(x - frame.position[frame.mask, 0] / scale).max() < 1e-6 and np.abs(z - x - 2 * y).max() < 1e-6


def test_a_surface_that_faces_the_camera_looks_like_a_normal_map():
    frame = raster.render(shapes.card(4, 4), raster.Camera.pixels(), width=4, height=4)
    assert frame.camera_normal[0, 0].tolist() == [0, 0, -1]
    assert frame.pixels("camera_normal")[0, 0].tolist() == [128, 128, 255]
