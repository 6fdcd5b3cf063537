"""The data buffers against a float64 ray cast, and backgrounds."""

import pickle

import numpy as np
import pytest
import reference
import shapes
from PIL import Image

import raster
from raster.frame.frame import BUFFERS

K = [(95, 7, 41.3), (0, 80, 27.9), (0, 0, 1)]
CAMERAS = {
    "look_at": raster.Camera.look_at((1, 2, 4), (0, 0, 0)),
    "close": raster.Camera.look_at((0.2, 0.1, 1.3), (0.4, 0, 0), fov=100),
    "telephoto": raster.Camera.look_at((1e3, 2e3, 4e3), (0, 0, 0), fov=0.04),
    "orthographic": raster.Camera.orthographic((1, 2, 4), (0, 0, 0), view_height=3),
    "opencv": raster.Camera.from_opencv(K, (0.3, -2.4, 0.2), (0.1, 0, 4), size=(80, 60)),
}


@pytest.fixture(scope="module")
def scene():
    vertices, faces = shapes.sphere(2)
    ball = raster.Mesh(vertices, faces, uvs=vertices[:, :2])
    shards = np.random.default_rng(3).normal(size=(18, 3))
    return raster.Scene([ball, raster.Mesh(shards, np.arange(18).reshape(6, 3)), raster.Mesh(*shapes.floor(900, -1))])


@pytest.mark.parametrize("name", CAMERAS)
def test_buffers_agree_with_a_ray_cast(scene, name):
    frame = raster.render(scene, CAMERAS[name], width=80, height=60)
    triangles = np.concatenate([mesh.vertices[mesh.faces] for mesh in scene.meshes])
    first = np.cumsum([0] + [len(mesh.faces) for mesh in scene.meshes])
    face, mask = np.where(frame.mask, first[frame.object_id] + frame.face_id, -1), frame.mask
    shifts = [(0, 0)] + [(x / 256, y / 256) for x in (-1, 1) for y in (-1, 1)]
    rays = [reference.rays(frame.camera, shift) for shift in shifts]
    nearby = np.array([reference.cast(*ray, triangles)[0] for ray in rays])
    assert (nearby == face).any(0).all()
    assert (nearby[0] == face).mean() > 0.995

    depths = np.array([reference.meet(*ray, triangles[face])[0][mask] for ray in rays])
    change = np.abs(depths - depths[0]).max(0)
    assert (np.abs(frame.depth[mask] - depths[0]) <= 1e-6 * depths[0] + change).all()

    weights = frame.barycentric[mask]
    assert weights.min() >= 0
    assert weights.sum(1) == pytest.approx(1, abs=1e-6)
    assert frame.position[mask] == pytest.approx((weights[..., None] * triangles[face[mask]]).sum(1), abs=2e-4)
    pixels, depth = frame.camera.project(frame.position[mask])
    assert pixels == pytest.approx(np.argwhere(mask)[:, ::-1], abs=1 / 256)
    assert depth == pytest.approx(frame.depth[mask], rel=1e-6)

    ball = frame.object_id == 0
    normals = (frame.barycentric[ball][..., None] * scene.meshes[0].corner_normals[face[ball]]).sum(1)
    assert frame.normal[ball] == pytest.approx(reference.unit(normals), abs=1e-5)
    assert frame.uv[ball] == pytest.approx(frame.position[ball][:, :2], abs=1e-6)
    assert not frame.uv[~ball].any()
    assert ((frame.normal * rays[0][1]).sum(2)[frame.object_id > 0] < 0).all()


def test_buffers_have_their_types_and_do_not_depend_on_how_they_are_asked_for():
    mesh = raster.Mesh(*shapes.sphere())
    lazy = raster.render(mesh, width=40, height=30)
    eager = raster.render(mesh, width=40, height=30, buffers=BUFFERS)
    single = raster.render(mesh, width=40, height=30, samples=1)
    copy = pickle.loads(pickle.dumps(raster.render(mesh, width=40, height=30)))
    kinds = "u1 3 255, f4 0 0, f4 3 1, ? 0 0, f4 0 0, i4 0 -1, i4 0 -1, f4 3 0, f4 3 0, f8 3 0, f4 2 0, f8 3 0, f4 3 0"
    for name, kind in zip(BUFFERS, kinds.split(","), strict=True):
        dtype, width, empty = kind.split()
        buffer = getattr(lazy, name)
        assert (buffer.dtype, buffer.shape) == (dtype, (30, 40, int(width))[: 2 + (width != "0")])
        assert buffer.flags.writeable and buffer.flags.c_contiguous and getattr(lazy, name) is buffer
        assert (buffer[0, 0] == int(empty)).all()
        assert np.array_equal(buffer, getattr(eager, name)) and np.array_equal(buffer, getattr(copy, name))
        assert name in ("color", "alpha", "linear") or np.array_equal(buffer, getattr(single, name))


def test_changing_one_buffer_changes_no_other():
    mesh = raster.Mesh(*shapes.sphere())
    frame, fresh = (raster.render(mesh, width=40, height=30) for _ in range(2))
    frame.face_id[:], frame.color[:] = 0, 0
    assert np.array_equal(frame.mask, fresh.mask) and np.array_equal(frame.linear, fresh.linear)


def test_a_transparent_background_has_straight_alpha():
    mesh = raster.Mesh(*shapes.sphere(), material=raster.Material(diffuse="#ffcc33"))
    frame = raster.render(raster.Scene(mesh, background=None), width=41, height=30, shading="unlit")
    rgba = np.asarray(frame.to_image())
    assert set(np.unique(rgba[..., 3])) == {0, 64, 128, 191, 255}
    assert (rgba[rgba[..., 3] > 0, :3] == (255, 204, 51)).all()


@pytest.mark.parametrize("ground", [False, True])
def test_a_photo_is_blended_at_edges_and_untouched_elsewhere(tmp_path, ground):
    photo = np.random.default_rng(0).integers(0, 256, (30, 43, 3), np.uint8)
    Image.fromarray(photo).save(tmp_path / "photo.png")
    mesh = raster.Mesh(*shapes.sphere(), material=raster.Material(diffuse=0.6))
    cutout = raster.render(raster.Scene(mesh, background=None), width=43, height=30, ground=ground)
    alpha = cutout.alpha[..., None]
    for source in photo, Image.fromarray(photo), tmp_path / "photo.png", str(tmp_path / "photo.png"):
        color = raster.render(raster.Scene(mesh, background=source), ground=ground).color
        assert np.array_equal(color[cutout.alpha == 0], photo[cutout.alpha == 0])
        assert (
            np.abs(color - reference.srgb(cutout.linear * alpha + reference.unsrgb(photo) * (1 - alpha))).max() < 0.52
        )


def test_a_photo_is_turned_as_its_exif_says(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "photo.jpg", exif=exif)
    assert raster.render(raster.Scene(raster.Mesh(*shapes.box()), background=tmp_path / "photo.jpg")).camera.size == (
        20,
        40,
    )


@pytest.mark.parametrize("shading", ["flat", "gouraud", "phong"])
@pytest.mark.parametrize("buffers", [(), ["depth"]])
def test_buffers_describe_the_frame_as_a_changing_function_lit_it(shading, buffers):
    level = [0.24]
    scene = raster.Scene(shapes.card(8, 8, diffuse=1), lights=raster.DirectionalLight((0, 0, -1)))
    options = {"shading": shading, "encoding": "linear", "buffers": buffers, "width": 8, "height": 8}
    frame = raster.render(scene, raster.Camera.pixels(), illumination=lambda *_: (level[0], 0), **options)
    level[0] = 0.11
    assert frame.linear == pytest.approx(np.full((8, 8, 3), 0.24)) and (frame.color == round(0.24 * 255)).all()


@pytest.mark.parametrize("options", [{}, {"shading": "flat"}, {"perspective_correct": False}, {"shading": "wireframe"}])
def test_buffers_are_the_same_together_as_one_by_one(options):
    scene = raster.Scene(shapes.MODELS / "still_life.obj")
    together = raster.render(scene, width=97, samples=1, buffers=BUFFERS, **options)
    alone = raster.render(scene, width=97, samples=1, buffers=["mask"], **options)
    assert all(np.array_equal(getattr(together, name), getattr(alone, name)) for name in BUFFERS)
