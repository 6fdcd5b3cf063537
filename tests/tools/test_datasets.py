"""Batches as data sets: transforms.json, normalized models, random views and looks."""

import json
from pathlib import Path

import numpy as np
import pytest
from samples import read, tree, write_model

import raster
from raster import Camera
from raster.cli import main

FOLDER = Path("out/m.obj")
CORNERS = np.array([(10, 20, 30), (14, 20, 31), (11, 22, 30)])
NORMALIZED = (CORNERS - (12, 21, 30.5)) / 4


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.obj").write_text("".join(f"v {x} {y} {z}\n" for x, y, z in CORNERS) + "f 1 2 3\n")


def batch(**options):
    return raster.batch("m.obj", "out", **{"views": 2, "width": 16, "height": 12} | options)


def transforms():
    return json.loads((FOLDER / "transforms.json").read_text())


def projected(points, lens, pose):
    """As the NeRF tools have it: the camera looks along -Z with +Y up, and pixel centres are at halves."""
    x, y, z, _ = np.linalg.inv(pose) @ np.c_[points, np.ones(len(points))].T
    return np.c_[lens["cx"] + lens["fl_x"] * x / -z, lens["cy"] - lens["fl_y"] * y / -z]


def check_frames(corners):
    """The triangle covers just those pixels whose centres its projection holds, and their depths lie on its plane."""
    document = transforms()
    for frame in document["frames"]:
        lens, pose = frame | document, np.array(frame["transform_matrix"])  # as in nerfstudio, the file's keys win
        covered = read(FOLDER / frame["file_path"])[..., 3] > 0
        assert covered.shape == (lens["h"], lens["w"]) and covered.sum() > 20
        rows, columns = np.indices(covered.shape) + 0.5
        flat = projected(corners, lens, pose)
        weights = np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(np.c_[flat, np.ones(3)])
        clear = np.abs(weights.min(-1)) > 1e-3
        assert np.array_equal(covered[clear], weights.min(-1)[clear] > 0)

        depth = read(FOLDER / frame["depth_file_path"]) * document["integer_depth_scale"]
        rays = np.stack([(columns - lens["cx"]) / lens["fl_x"], (lens["cy"] - rows) / lens["fl_y"], -rows / rows], -1)
        points = (rays * depth[..., None])[covered] @ pose[:3, :3].T + pose[:3, 3]
        normal = np.cross(*(corners[1:] - corners[0]))
        assert np.abs((points - corners[0]) @ normal).max() < 1e-3 * np.linalg.norm(normal)
        assert np.all((document["aabb"][0] < points) & (points < document["aabb"][1]))
        assert lens["w"] / 2 / np.tan(lens["camera_angle_x"] / 2) == pytest.approx(lens["fl_x"], rel=1e-12)
    return document


def test_known_points_land_on_the_pictures():
    line = "batch m.obj -o out --normalize --views random:5 --seed 2 --elevations 0 30 --size 120x90 --samples 1"
    assert main([*line.split(), "--background", "transparent", "--depth-scale", "1000"]) == 0
    document = check_frames(NORMALIZED)
    cameras = raster.views.random(5, seed=2, elevations=(0, 30))
    for frame, camera in zip(document["frames"], cameras, strict=True):
        np.testing.assert_allclose(np.array(frame["transform_matrix"])[:3, 2], -camera.R[2], atol=1e-14)
    matrix = np.array(json.loads((FOLDER / "000.json").read_text())["model_to_world"])
    np.testing.assert_allclose(CORNERS @ matrix[:3, :3].T + matrix[:3, 3], NORMALIZED)


def test_views_with_lenses_of_their_own():
    off_centre = Camera.from_opencv([[90, 0, 20], [0, 70, 31], [0, 0, 1]], (0, 0, 0), (-12, -21, -20), size=(64, 48))
    views = {"a.b": off_centre, "wide": Camera.orbit(fov=70)}
    batch(views=views, width=None, height=None, samples=1, background=None, depth_scale=1000, format="tga")
    assert "fl_x" not in check_frames(CORNERS)


def test_distortion_is_written_only_as_far_as_the_tools_read_it():
    def seen_through(**lens):
        K, t = [[20, 0, 8], [0, 20, 6], [0, 0, 1]], (-12, -21, -20)
        return batch(views=Camera.from_opencv(K, (0, 0, 0), t, size=(16, 12), **lens)).rendered

    assert seen_through(distortion=[-0.1, 0.02, 0.003, 0.004, 0])
    assert [transforms()[key] for key in ("k1", "k2", "p1", "p2")] == [-0.1, 0.02, 0.003, 0.004]
    for lens in {"distortion": [-0.1, 0, 0, 0, 0.01]}, {"fisheye": True}:
        assert seen_through(**lens) and not (FOLDER / "transforms.json").exists()


def test_the_objects_of_a_model_are_normalized_together():
    Path("m.obj").write_text(Path("m.obj").read_text() + "v 18 20 30\nl 2 4\n")
    batch(normalize=True, buffers=["position", "mask"], views=Camera.look_at((0, 0, 2), (0, 0, 0)), width=99, height=99)
    with np.load(FOLDER / "000.npz") as arrays:
        x = arrays["position"][arrays["mask"]][:, 0]
    assert (x.min(), x.max()) == pytest.approx((-0.5, 0.5), abs=0.04)


def test_reruns_follow_the_new_options():
    assert batch(views="random:2").rendered
    first = tree(Path("out"))
    assert batch(views="random:2", seed=0).skipped
    (FOLDER / "transforms.json").unlink()
    assert batch(views="random:2").rendered and tree(Path("out")) == first
    for options in {"seed": 1}, {"normalize": True}, {"look": "studio"}:
        assert batch(views="random:2", **options).rendered and tree(Path("out")) != first
        assert batch(views="random:2", **options).skipped


@pytest.mark.parametrize(
    "options",
    [
        {"look": "technical", "views": None},
        {"buffers": ["depth"]},
        {"views": Camera.from_opencv([[9, 1, 8], [0, 9, 6], [0, 0, 1]], (0, 0, 0), (-12, -21, -20), size=(16, 12))},
    ],
)
def test_no_file_is_left_for_views_that_it_cannot_describe(options):
    batch()
    assert batch(**options).rendered and not (FOLDER / "transforms.json").exists()
    assert batch(**options).skipped


def test_a_users_file_stays_and_ours_is_replaced():
    batch()
    (FOLDER / "done.json").unlink()
    assert not batch(views=3).warnings and len(transforms()["frames"]) == 3
    batch(buffers=["depth"])
    (FOLDER / "transforms.json").write_text('"mine"')
    assert "left as it is" in batch().warnings["m.obj"][0]
    assert batch().skipped and transforms() == "mine"


def test_a_view_may_have_the_files_name():
    batch(views={"transforms": Camera.orbit()})
    assert "K" in transforms()


@pytest.mark.parametrize("look", ["plain", "studio", "technical"])
def test_any_look_is_that_of_render(look):
    write_model(Path("m.obj"), height=3)
    mesh, options = raster.load("m.obj").normalized(), {"look": look, "width": 32, "height": 24}
    camera = raster.views.random(2, seed=5, orthographic=look == "technical")[1]
    batch(views="random:2", seed=5, normalize=True, **options)
    assert np.array_equal(read(FOLDER / "001.png"), raster.render(mesh, camera, **options).color)
    main(f"batch m.obj -o again --views random:2 --seed 5 --normalize --look {look} --size 32x24".split())
    assert tree(Path("again")) == tree(Path("out"))
