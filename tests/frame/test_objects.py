"""`Frame.objects`, label images and detached frames."""

import gc
import hashlib
import pickle
import weakref

import cv2
import numpy as np
import pytest
import shapes
from crowd import SIZE, WAYS, crowd, drawn
from PIL import Image

import raster
from raster.cli import main
from raster.frame.survey import Tally

PIXELS = raster.Camera.pixels()


def box_of(mask):
    return cv2.boundingRect(mask.astype(np.uint8))


@pytest.mark.filterwarnings("ignore:nothing is visible")
@pytest.mark.parametrize("way", [way for way in WAYS if way != "traced section"])
def test_against_each_object_drawn_alone_on_a_canvas_three_times_the_size(way):
    """That is how bop_toolkit's calc_gt_info.py measures."""
    frame, (_, _, options) = drawn(way), WAYS[way]
    camera = frame.camera
    if camera.perspective:
        K = np.add(camera.K, [(0, 0, 96), (0, 0, 72), (0, 0, 0)])
        wide = raster.Camera.from_opencv(K, camera.R, camera.t, size=(288, 216))
    else:
        wide = raster.Camera.orthographic(camera.eye, (0, 0, 0), view_height=3 * 3.7)
    for number, (each, seen) in enumerate(zip(crowd(), frame.objects, strict=True)):
        whole = raster.render(each, wide, width=288, height=216, buffers="mask", **options).mask
        mask, (x, y, width, height) = frame.object_id == number, box_of(whole)
        assert np.array_equal(seen.mask, mask) and np.array_equal(seen.full_mask, whole[72:144, 96:192])
        assert (seen.bbox, seen.area, seen.full_area) == (box_of(mask), mask.sum(), whole.sum())
        assert seen.full_bbox == ((x - 96, y - 72, width, height) if whole.any() else (0, 0, 0, 0))
        assert seen.visible_fraction == mask.sum() / max(whole.sum(), 1)
    assert frame.objects[1].full_area > frame.objects[1].full_mask.sum()
    assert frame.objects[2].full_mask.sum() > frame.objects[2].area > 0


def test_rectangles_by_counting():
    cards = [(4, 4, 1, 2, 2), (4, 4, 2, 4, 4), (2, 2, 3, 3, 3), (4, 2, 1, -3, 0), (2, 2, 1, 12, -5), (99, 1, 1, -40, 9)]
    meshes = [shapes.card(width, height, depth, left=x, top=y) for width, height, depth, x, y in cards]
    objects = raster.render(meshes, PIXELS, width=10, height=10).objects
    assert [(each.bbox, each.full_bbox, each.visible_fraction) for each in objects] == [
        ((2, 2, 4, 4), (2, 2, 4, 4), 1),
        ((4, 4, 4, 4), (4, 4, 4, 4), 0.75),
        ((0, 0, 0, 0), (3, 3, 2, 2), 0),  # hidden
        ((0, 0, 1, 2), (-3, 0, 4, 2), 0.25),  # cut by the edge
        ((0, 0, 0, 0), (12, -5, 2, 2), 0),  # outside
        ((0, 9, 10, 1), (-10, 9, 30, 1), 1 / 3),  # past the pictures around
    ]
    assert objects[-1] is objects[np.int32(5)] and objects[1:3] == [objects[1], objects[2]]
    with pytest.raises(IndexError, match="the scene has 6"):
        objects[6]


def test_an_object_that_reaches_behind_the_eye():
    frame = raster.render(raster.Mesh(*shapes.floor(1e6, -1)), raster.Camera.look_at((0, 0, 0), (0, 0, -1)), **SIZE)
    assert frame.objects[0].full_bbox == (-96, 36, 288, 108) and frame.objects[0].visible_fraction == 1 / 9


def test_a_fine_cut_out_that_nothing_hides_is_all_visible():
    veil = shapes.card(30, 20, left=5, top=7, opacity_map=np.random.default_rng(0).integers(0, 2, (256, 256)) * 1.0)
    (seen,) = raster.render(veil, PIXELS, width=40, height=30).objects
    assert seen.visible_fraction == 1 and 200 < seen.area < 400


def test_the_tally_of_a_mask():
    random = np.random.default_rng(0)
    for _ in range(200):
        mask = random.random(random.integers(1, 70, 2)) < random.choice([0.002, 0.05, 1])
        assert (Tally.of(mask).box, Tally.of(mask).area) == (box_of(mask), mask.sum())


def test_a_radiosity_frame_has_them_too():
    scene = raster.Scene(crowd()[2::3][:2], lights=raster.PointLight((0, 3, 3)))
    frame = raster.radiosity(scene, patches=50).render(WAYS["render"][1], **SIZE)
    assert [each.area for each in frame.objects] == [(frame.object_id == i).sum() for i in range(2)]


def read(path):
    with Image.open(path) as image:
        assert image.mode == "I;16"
        return np.array(image)


def test_label_images(tmp_path):
    frame, path, classes = drawn("render"), tmp_path / "labels.png", np.arange(9) * 8191 + 7
    for each in frame, pickle.loads(pickle.dumps(frame)), drawn("render", buffers="object_id").detached():
        each.save_labels(path)
        assert np.array_equal(read(path), frame.object_id + 1)
        each.save_labels(path, classes)
        assert np.array_equal(read(path), classes[frame.object_id] * frame.mask)
    frame.save_labels(path, frame.face_id + 1)
    for labels, message in [
        (classes + 1, "65535"),
        (classes - 8, "65535"),
        (classes / 2, "whole numbers"),
        (classes[1:], "each of the 9 objects"),
        (frame.face_id.T + 1, r"\(72, 96\)"),
    ]:
        with pytest.raises(raster.RasterError, match=message):
            frame.save_labels(path, labels)
    with pytest.raises(raster.RasterError, match=r"must end in \.png"):
        frame.save_labels(tmp_path / "labels.jpg")
    assert np.array_equal(read(path), frame.face_id + 1)


def test_labels_from_the_command_line(tmp_path):
    model = str(shapes.MODELS / "sphere.obj")
    assert not main(["render", model, "-o", str(tmp_path / "a.png"), "--labels", str(tmp_path / "b.png")])
    assert np.array_equal(read(tmp_path / "b.png"), raster.render(model).mask)


@pytest.mark.parametrize("renderer", [raster.render, raster.trace])
def test_a_detached_frame_lets_go_of_its_scene(renderer, tmp_path):
    mesh = raster.Mesh(*shapes.sphere(4))
    frame = renderer(mesh, width=16, height=16, background=None, buffers=("color", "depth", "normal"))
    kept, geometry = frame.detached(), weakref.ref(mesh.geometry)
    expected = {name: frame.pixels(name) for name in ("color", "depth", "camera_normal")}
    assert frame.objects[0].visible_fraction == 1 and kept.depth is frame.depth and kept.camera is frame.camera
    del mesh, frame
    gc.collect()
    assert geometry() is None and len(pickle.dumps(kept)) < 12_000
    kept = pickle.loads(pickle.dumps(kept))
    assert all(np.array_equal(kept.pixels(name), picture) for name, picture in expected.items())
    kept.save_depth(tmp_path / "depth.png")
    kept.save(tmp_path / "all.npz")
    with np.load(tmp_path / "all.npz") as saved:
        assert {"color", "depth", "K"} < set(saved) and "uv" not in saved
    for ask in "kept.uv", "kept.object_position", "kept.objects", "kept.visible((0, 0, 0))", "kept.interpolate([0])":
        with pytest.raises(raster.RasterError, match="detached"):
            eval(ask)


HASHES = {"render": "db49ea8bef87883d", "parallel": "d52f56452e8e26af", "traced section": "45c1c0bbe55f5a57"}


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("way", HASHES)
def test_pinned_ground_truth(way, threads):
    """The other tests of this folder show that it is right."""
    frame, random = drawn(way, threads=threads), np.random.default_rng(0)
    values = [random.random((len(each.vertices), 19)) for each in crowd()]
    arrays = [frame.interpolate(values), frame.interpolate([each.astype("f4") for each in values])]
    arrays += [frame.object_position, frame.camera_normal, frame.visible(random.random((2000, 3)) * 6 - 3)]
    for each in frame.objects:
        arrays += [each.mask, each.full_mask, np.array([*each.bbox, *each.full_bbox, each.visible_fraction])]
    assert hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16] == HASHES[way]
