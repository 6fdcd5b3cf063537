import hashlib

import numpy as np
import pytest
from samples import SPHERE

import raster
from raster import views
from raster._util import exact


def directions(cameras):
    """From the target to each eye."""
    return -np.array([camera.R[2] for camera in cameras])


def test_a_ring():
    turn, rise = np.radians(10 + 72 * np.arange(5)), np.radians(25)
    expected = np.c_[np.sin(turn) * np.cos(rise), np.full(5, np.sin(rise)), np.cos(turn) * np.cos(rise)]
    np.testing.assert_allclose(directions(views.ring(5, azimuth=10, elevation=25)), expected, atol=1e-14)


def test_the_axes():
    assert directions(views.axes()).tolist() == [[0, 0, 1], [1, 0, 0], [0, 0, -1], [-1, 0, 0], [0, 1, 0], [0, -1, 0]]


@pytest.mark.parametrize("count", [2, 20, 500])
def test_a_sphere_is_even(count):
    points = directions(views.sphere(count))
    np.testing.assert_allclose(points[:, 1], 1 - (2 * np.arange(count) + 1) / count, atol=1e-12)
    nearest = np.arccos(np.sort(points @ points.T)[:, -2])
    assert nearest.min() > 0.7 * np.sqrt(4 * np.pi / count)


@pytest.mark.parametrize("elevations", [(-90, 90), (10, 40), (90, 90)])
def test_random_views_follow_the_mersenne_twister(elevations):
    """NumPy's frozen generator is another implementation of it. A height that is uniform is uniform by area."""
    turn, share = np.random.RandomState([7]).random_sample((300, 2)).T
    bottom, top = np.sin(np.radians(elevations))
    height = bottom + (top - bottom) * share
    reach = np.sqrt(1 - height**2)
    expected = np.c_[np.sin(2 * np.pi * turn) * reach, height, np.cos(2 * np.pi * turn) * reach]
    np.testing.assert_allclose(directions(views.random(300, seed=7, elevations=elevations)), expected, atol=1e-9)


def test_pinned_random_views():
    assert hashlib.sha256(directions(views.random(50)).tobytes()).hexdigest()[:16] == "d8c0ca30f6064624"


@pytest.mark.parametrize(
    "bad", [{"seed": -1}, {"seed": 0.5}, {"elevations": 3}, {"elevations": (9, 1)}, {"elevation": 3}]
)
def test_bad_random_views(bad):
    with pytest.raises(raster.RasterError, match=r"seed|elevation"):
        views.named("random:3", **bad)
    with pytest.raises(raster.RasterError, match="only the views 'random:N' take seed"):
        views.named(3, seed=1)


def test_the_arcsine_converges_at_the_last_view_allowed():
    value = 1 - 1 / raster.limits.VIEWS
    assert exact.arcsine(value) == pytest.approx(np.degrees(np.arcsin(value)), abs=1e-9)


def test_a_set_has_one_distance():
    mesh = raster.load(SPHERE)
    eyes = [raster.render(mesh, camera, width=8).camera.eye for camera in views.sphere(5) + views.axes()]
    assert np.ptp(np.linalg.norm(eyes - mesh.bounds.mean(axis=0), axis=1)) < 1e-12


def test_names():
    assert list(views.named(2)) == list(views.named("2")) == list(views.named("sphere:2")) == ["000", "001"]
    assert list(views.named("axes")) == ["front", "right", "back", "left", "top", "bottom"]
    assert np.array_equal(views.named(None)["000"].R, raster.Camera.orbit().R)


@pytest.mark.parametrize("bad", [0, -1, 10**9, True, 2.5, "cube", "ring:x", "axes:3", [], ["front"]])
def test_bad_views(bad):
    with pytest.raises(raster.RasterError, match="view"):
        views.named(bad)
