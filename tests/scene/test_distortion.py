"""Cameras with real lenses: their arithmetic, their checks, and how they are stored."""

import json
import pickle

import numpy as np
import pytest
import shapes
from lenses import LENSES, lens_camera, opencv_pixels, pixel_grid

import raster
from raster import Camera
from raster.renderers import warps
from raster.testing import cameras

K = np.array([(130, 0, 80), (0, 130, 60), (0, 0, 1)])
BALL = raster.Mesh(*shapes.sphere())


def made(distortion, **options):
    return Camera.from_opencv(K, (0, 0, 0), (0, 0, 3), size=(160, 120), distortion=distortion, **options)


@pytest.mark.parametrize("name", LENSES)
def test_project_and_unproject_agree_with_opencv(name):
    camera = lens_camera(name, (0.4, -2.2, 0.9), (0.1, -0.2, 3))
    pixels = pixel_grid(camera)
    points = camera.unproject(pixels, 2.5)
    seen = ~np.isnan(points[..., 0])
    assert seen.all() if name != "circular" else 0.6 < seen.mean() < 0.8
    assert np.abs(opencv_pixels(camera, points[seen]) - pixels[seen]).max() < 1e-8
    again, depth = camera.project(points)
    assert np.abs(again - pixels)[seen].max() < 1e-8 and np.allclose(depth[seen], 2.5)
    assert camera.project(points[60, 80])[0].shape == (2,) and camera.unproject((80, 60), [1, 2]).shape == (2, 3)
    assert np.isnan(camera.project(2 * camera.eye - points[60, 80])[0]).all()


def test_a_point_past_the_fold_has_no_pixel():
    camera, aside = made((-0.1, 0, 0, 0)), (9.3, 0, 0)
    assert 0 < opencv_pixels(camera, aside)[0, 0] < 160
    assert np.isnan(camera.project(aside)[0]).all() and np.isnan(camera.unproject((400, 60), 1)).all()


def test_coefficients_come_in_the_shapes_that_opencv_returns():
    terms = np.array([-0.1, 0.02, 0.001, 0, 0.003], np.float32)
    for given in terms, terms[None], terms[:, None], terms.tolist():
        assert made(given).distortion.tolist() == terms.tolist() and not made(given).fisheye
    for none in None, np.zeros((1, 5)), []:
        assert made(none).distortion is None
    equidistant = made(None, fisheye=True)
    assert equidistant.fisheye and equidistant.project((3, 0, 0))[0] == pytest.approx((80 + 130 * np.pi / 4, 60))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: made((-0.28, 0, 0, 0)), r"folds over 47\.\d° from its axis, inside the 160x120 picture"),
        (lambda: made((0, 0, 0.3, 0)), "folds over"),
        (lambda: made((-8.1, 0, 0, 0, 0, -8, 0, 0)), "folds over"),  # at a pole that its zero nearly cancels
        (lambda: made((-0.6, 0, 0, 0), fisheye=True), "folds over"),
        (lambda: made((0.1, 0, 0)), "4, 5, 8, 12 or 14"),
        (lambda: made(np.zeros((2, 4))), "one row or column"),
        (lambda: made(np.zeros(5), fisheye=True), "fisheye's k1, k2, k3, k4"),
        (lambda: made((np.nan, 0, 0, 0)), "finite"),
        (lambda: made("barrel"), "numbers"),
        (lambda: made([0] * 13 + [30]), "tilt"),
        (lambda: made(None, fisheye="yes"), "fisheye"),
        (lambda: Camera.from_pose(np.eye(4), distortion=(0.1, 0, 0, 0)), "need K"),
    ],
)
def test_bad_lenses_are_named(make, message):
    with pytest.raises(raster.RasterError, match=message):
        make()


@pytest.mark.parametrize("name", ["barrel", "fisheye"])
def test_a_lens_is_stored_with_its_camera(name, tmp_path):
    camera = lens_camera(name, t=(0, 0, 2))
    frame = raster.render(BALL, camera)
    frame.save(tmp_path / "frame.npz", "mask")
    saved = np.load(tmp_path / "frame.npz")
    raster.batch([shapes.MODELS / "sphere.obj"], tmp_path / "out", views={"front": camera})
    record = json.loads(next((tmp_path / "out").rglob("front.json")).read_text())
    facts = json.loads(json.dumps(cameras.to_facts(frame.camera)))
    copies = [pickle.loads(pickle.dumps(camera)), cameras.from_facts(facts)]
    for stored in saved, record:
        lens = {"size": camera.size, "distortion": stored["distortion"], "fisheye": stored["fisheye"]}
        copies.append(Camera.from_opencv(stored["K"], stored["R"], stored["t"], **lens))
    for copy in copies:
        assert np.array_equal(raster.render(BALL, copy).mask, frame.mask)
    pinhole = {name: fact for name, fact in facts.items() if name not in ("distortion", "fisheye")}
    assert cameras.from_facts(pinhole).distortion is None and not cameras.are_alike(facts, pinhole)


def test_cameras_with_one_lens_share_a_table_while_there_is_room(monkeypatch):
    first = warps.warp_of(lens_camera("barrel").projection)
    assert warps.warp_of(lens_camera("barrel", t=(1, 2, 3)).projection) is first
    monkeypatch.setattr(warps, "KEPT_BYTES", first.nbytes)
    warps.warp_of(made((0.0123, 0, 0, 0)).projection)
    assert warps.warp_of(lens_camera("barrel").projection) is not first
