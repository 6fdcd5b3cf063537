"""Cameras and their conventions."""

import numpy as np
import pytest
import shapes

import raster
from raster import Camera

K = np.array([(310, 0, 71.3), (0, 280, 52.9), (0, 0, 1)])
POINTS = np.random.default_rng(0).uniform(-1, 1, (50, 3))


def resolved(camera):
    return raster.render(raster.Mesh(*shapes.box()), camera, width=160, height=120).camera


def test_projection_and_pixels_agree_with_opencv():
    cv2 = pytest.importorskip("cv2")
    rvec, tvec = np.array([[0.4], [-2.2], [0.9]]), np.array([[0.1], [-0.2], [9]])
    expected = cv2.projectPoints(POINTS, rvec, tvec, K, None)[0][:, 0]
    for rotation in rvec, cv2.Rodrigues(rvec)[0], cv2.Rodrigues(rvec)[0].ravel().tolist():
        camera = Camera.from_opencv(K, rotation, tvec, size=(160, 120))
        assert camera.project(POINTS)[0] == pytest.approx(expected, abs=1e-9)
        assert np.allclose(camera.K, K) and np.allclose(camera.t, tvec[:, 0])
    frame = raster.render(raster.Mesh(*shapes.sphere()), camera)
    seen = cv2.projectPoints(frame.position[frame.mask], rvec, tvec, K, None)[0][:, 0]
    assert np.abs(seen - np.argwhere(frame.mask)[:, ::-1]).max() < 1 / 256


@pytest.mark.parametrize(
    "camera",
    [
        Camera.orbit(),
        Camera.orthographic((1, 2, 3), (0, 0, 0), view_height=4),
        Camera.pixels(),
        Camera.from_opencv([(300, 9, 70), (0, 250, 50), (0, 0, 1)], (0.1, 0.2, 0.3), (0, 0, 5), size=(160, 120)),
    ],
)
def test_unproject_undoes_project(camera):
    camera = resolved(camera)
    assert camera.unproject(*camera.project(POINTS)) == pytest.approx(POINTS, abs=1e-12)


@pytest.mark.parametrize(
    "eye",
    [
        (1, 2.5, -3),
        (2**62 + 1, 0, 1),
        (2**64, 0, 1),
        (1e300, 0, 1),
        (np.nan, 0, 1),
        (True, False, True),
        (np.float32(0.1), 2, 3),
        (1, 2),
        *(np.array([1.1, 0, 3]).astype(kind) for kind in ["f2", "f4", "f8", "u1", "i8", bool, object, "m8[ns]"]),
        np.ones((3, 1)),
    ],
    ids=repr,
)
def test_a_tuple_or_an_array_is_read_as_numpy_reads_it(eye):
    def outcome(value):
        try:
            return Camera.look_at(value, (0, 0, 0)).eye.tolist()
        except raster.RasterError:
            return None

    assert outcome(eye) == outcome(np.array([eye]))  # a row, which takes no shortcut


def test_fov_is_vertical_from_edge_to_edge():
    pixels, depth = resolved(Camera.look_at((0, 0, 5), (0, 0, 0), fov=90)).project([(0, 5, 0), (5, 0, 0), (0, 0, 6)])
    assert pixels[:2] == pytest.approx(np.array([(79.5, -0.5), (139.5, 59.5)]))
    assert depth.tolist() == [5, 5, -1] and np.isnan(pixels[2]).all()


def test_an_orbit_keeps_its_distance_and_starts_from_plus_z():
    eyes = np.array([resolved(Camera.orbit(*angles)).eye for angles in [(0, 0), (90, 0), (0, 90)]])
    assert eyes / eyes[0, 2] == pytest.approx(np.eye(3)[[2, 0, 1]])
    assert resolved(Camera.orbit(0, 0, target=(0.5, 0, 0), distance=7)).eye.tolist() == [0.5, 0, 7]


def test_a_pose_in_either_convention_is_the_same_camera():
    aimed = resolved(Camera.look_at((1, 2, 6), (0, 0.3, 0), fov=35))
    pose = np.eye(4)
    pose[:3] = np.c_[aimed.R.T, aimed.eye]
    for camera in (
        Camera.from_pose(pose, convention="opencv", K=aimed.K, size=(160, 120)),
        Camera.from_pose(pose @ np.diag([1, -1, -1, 1]), fov=35),
    ):
        assert resolved(camera).project(POINTS)[0] == pytest.approx(aimed.project(POINTS)[0])
        assert camera.pose("opencv") == pytest.approx(pose)
        assert camera.pose() == pytest.approx(pose @ np.diag([1, -1, -1, 1]))


def test_the_weak_perspective_recipe_scales_and_shifts():
    s, tx, ty = 0.9, 0.1, -0.05
    camera = Camera.orthographic((-tx, -ty, -10), (-tx, -ty, 0), up=(0, -1, 0), view_height=2 / s)
    pixels = raster.render(raster.Mesh(*shapes.box()), camera, width=224, height=224).camera.project(POINTS)[0]
    assert (pixels + 0.5) / 112 - 1 == pytest.approx(s * (POINTS[:, :2] + (tx, ty)))


def test_pixel_center_says_where_k_has_the_first_pixel():
    centered = [(100, 0, 80), (0, 100, 60), (0, 0, 1)]  # on the corner between the four middle pixels, as OpenGL has it
    for camera in (
        Camera.from_opencv(centered, np.eye(3), (0, 0, 0), size=(160, 120), pixel_center=0.5),
        Camera.from_pose(np.eye(4), convention="opencv", K=centered, size=(160, 120), pixel_center=0.5),
    ):
        assert camera.project((0, 0, 1))[0].tolist() == camera.K[:2, 2].tolist() == [79.5, 59.5]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Camera.look_at((0, 5, 0), (0, 0, 0)), "up.*along the view"),
        (lambda: Camera.look_at((1, 1, 1), (1, 1, 1)), "same point"),
        (lambda: Camera.look_at((0, 0), (1, 1, 1)), "eye"),
        (lambda: Camera.look_at((0, 0, 1), (0, 0, 0), fov=180), "fov.*180"),
        (lambda: Camera.orbit(np.nan), "azimuth"),
        (lambda: Camera.orbit(near=0), "near"),
        (lambda: Camera.orbit(near=2, far=1), "beyond near"),
        (lambda: Camera.orthographic((0, 0, 1), (0, 0, 0), view_height=0), "view_height"),
        (lambda: Camera.from_opencv(K.T, np.eye(3), (0, 0, 0), size=(4, 4)), "K must be"),
        (lambda: Camera.from_opencv(K, 2 * np.eye(3), (0, 0, 0), size=(4, 4)), "rotation"),
        (lambda: Camera.from_opencv(K, np.eye(3), (0, 0, 0), size=4), "size"),
        (lambda: Camera.from_opencv(K, np.ones(8), (0, 0, 0), size=(4, 4)), "R must have shape"),
        (lambda: Camera.from_opencv(K, np.eye(3), (0, 0, 0), size=(4, 4), pixel_center=80), "pixel_center"),
        (lambda: Camera.from_pose(np.eye(4)).pose("blender"), "convention"),
        (lambda: Camera.orbit().pose(), "frame.camera"),
        (lambda: Camera.from_pose(np.diag([1, 1, -1, 1])), "mirroring"),
        (lambda: Camera.from_pose(np.eye(4), K=K), "size"),
        (lambda: Camera.orbit().t, "frame.camera"),
        (lambda: Camera.look_at((0, 0, 1), (0, 0, 0)).K, "frame.camera"),
    ],
)
def test_bad_cameras_are_named(make, message):
    with pytest.raises(raster.RasterError, match=message):
        make()


def test_K_may_be_nine_numbers_as_in_bop_and_ros():
    flat = [500, 0, 320, 0, 510, 240, 0, 0, 1]
    assert Camera.from_opencv(flat, np.eye(3), (0, 0, 0), size=(640, 480)).K.ravel().tolist() == flat
