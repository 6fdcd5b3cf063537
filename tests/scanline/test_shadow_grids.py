"""How a lamp's casters are listed changes no shadow."""

import numpy as np
import pytest
import shapes

import raster
from raster.renderers.scanline import shadows

CAMERA = raster.Camera.look_at((2, 3.5, 4), (0, 0.5, 0))
LAMPS = [raster.DirectionalLight((-0.6, 1, 0.3)), raster.PointLight((-3, 5, 1)), raster.PointLight((1.2, 0.51, 1.1))]


def casters(kind):
    rng = np.random.default_rng(5)
    if kind == "pile":
        corners = np.array([(-1, 0, -1), (0, 0, 1.5), (1.5, 0, -1)]) + rng.uniform(
            (0, 0.2, 0), (0.4, 1, 0.4), (300, 1, 3)
        )
        return shapes.soup(corners + rng.normal(0, 0.02, corners.shape))
    if kind == "slivers":
        ends = rng.uniform((-1, 0.2, -1), (1, 1, 1), (400, 2, 3))
        return shapes.soup(ends[:, [0, 1, 1]] + rng.normal(0, 0.01, (400, 3, 3)))
    specks = rng.normal((0, 1, 0), 0.2, (5000, 1, 3)) + rng.normal(0, 0.02, (5000, 3, 3))
    return shapes.soup(np.r_[specks, specks[:9] * 50 + (300, 0, 300)])  # so wide that the crowd needs grids of its own


def picture(kind, lamp, threads=2):
    """The floor ends within the picture, and the ground goes on."""
    scene = raster.Scene([casters(kind), raster.Mesh(*shapes.floor(1.5))], lights=lamp)
    return raster.render(scene, CAMERA, width=250, height=90, ground=True, threads=threads).linear


@pytest.mark.parametrize("lamp", LAMPS)
@pytest.mark.parametrize("kind", ["pile", "slivers", "crowd"])
def test_any_grid_and_the_hierarchy_agree(kind, lamp, monkeypatch):
    usual = picture(kind, lamp)
    assert usual.any() and np.array_equal(picture(kind, lamp, threads=5), usual)
    for rays_per_look_up in 0.01, 1e9:  # fine cells, then coarse ones
        monkeypatch.setattr(shadows, "RAYS_PER_LOOK_UP", rays_per_look_up)
        assert np.array_equal(picture(kind, lamp, threads=1), usual)
    monkeypatch.setattr(shadows, "GRID_FACES", 0)
    assert (picture(kind, lamp) != usual).any(2).sum() <= 3  # rays within rounding of an edge


@pytest.mark.filterwarnings("ignore::raster.RasterWarning")
@pytest.mark.parametrize("grid_faces", [0, shadows.GRID_FACES])
def test_in_wild_scenes_shadows_only_take_light_away(grid_faces, monkeypatch):
    monkeypatch.setattr(shadows, "GRID_FACES", grid_faces)
    rng = np.random.default_rng(8)
    for _ in range(150):
        scale, count = 10.0 ** rng.integers(-30, 30), rng.choice([1, 2, 20, 200])
        corners = rng.integers(-2, 3, (count, 3, 3)) * scale  # many are flat, edge-on, repeated or without area
        corners *= 10.0 ** (rng.integers(-12, 12, (count, 1, 1)) * (rng.random((count, 1, 1)) < rng.choice([0, 0.3])))
        place = rng.choice([corners[0, 0], corners[0].mean(0), rng.normal(size=3) * scale * 10.0 ** rng.integers(25)])
        lamp = raster.PointLight(place) if rng.random() < 0.6 else raster.DirectionalLight(rng.integers((0, 1, 0), 3))
        scene = raster.Scene(shapes.soup(corners), lights=lamp)
        aim = rng.normal(size=3) * 4 * scale, (0, 0, 0)
        camera = (
            raster.Camera.look_at(*aim)
            if rng.random() < 0.5
            else raster.Camera.orthographic(*aim, view_height=5 * scale)
        )
        plain, shadowed = (raster.render(scene, camera, width=21, height=15, ground=on).linear for on in (False, True))
        assert (shadowed >= 0).all() and (shadowed <= plain + 1e-5).all()
