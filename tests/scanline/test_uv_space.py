"""`render_uv`."""

import hashlib
import pickle

import cv2
import numpy as np
import pytest
import shapes

import raster

CORNERS = np.array([(0, 0, 0), (2, 0, 0), (2, 3, 0), (0, 3, 0)])
UVS = CORNERS[:, :2] / (2, 3)


def test_each_texel_holds_its_own_place():
    mesh = raster.Mesh(CORNERS, shapes.QUAD, uvs=UVS).transformed(shapes.moved(2, (1, 1, 5)))
    frame = raster.render_uv(mesh, width=8, height=4)
    u, v = np.meshgrid((np.arange(8) + 0.5) / 8, 1 - (np.arange(4) + 0.5) / 4)
    own = np.dstack([2 * u, 3 * v, 0 * u])
    np.testing.assert_allclose(frame.uv, np.dstack([u, v]), atol=1e-6)
    np.testing.assert_allclose(frame.position, 2 * own + (1, 1, 5), atol=1e-6)
    np.testing.assert_allclose(frame.object_position, own, atol=1e-6)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(frame)).interpolate(CORNERS), own, atol=1e-6)
    assert (frame.normal == (0, 0, 1)).all() and np.array_equal(frame.face_id, v > u)


def test_a_texture_comes_back_whole_whatever_hides_or_mirrors_it():
    image = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    material = raster.Material(diffuse_map=image, opacity=0.2, opacity_map=np.eye(8), double_sided=False)
    mesh = raster.Mesh(CORNERS, shapes.QUAD, uvs=[UVS, np.abs(UVS - (1, 0))], material=material)
    assert np.array_equal(raster.render_uv(mesh, width=8).color, image)
    mirrored = raster.render_uv(mesh, width=8, uv_set=1)
    assert np.array_equal(mirrored.color, image[:, ::-1]) and (mirrored.normal == (0, 0, 1)).all()


def test_vertex_colours_and_scalars_bake():
    mesh = raster.Mesh(CORNERS, shapes.QUAD, uvs=UVS)
    above = raster.Camera.orthographic((1, 1.5, 1), (1, 1.5, 0), view_height=3)
    for painted in (
        mesh.with_colors(np.eye(4, 3)),
        mesh.with_scalars([0, 1, 5, 2]),
        mesh.with_scalars(face_scalars=[0, 1]),
    ):
        seen = raster.render(painted, above, width=8, height=12, shading="unlit", samples=1).color
        assert np.abs(raster.render_uv(painted, width=8, height=12).color - seen.astype(int)).max() <= 1


def test_padding_repeats_the_edge():
    mesh = raster.Mesh(CORNERS, shapes.QUAD, uvs=UVS / 2 + (0.25, 0), colors=np.eye(4, 3))
    bare, padded = (raster.render_uv(mesh, width=16, padding=padding) for padding in (0, 3))
    assert bare.objects[0].bbox == (4, 8, 8, 8)
    assert np.array_equal(padded.mask, cv2.dilate(bare.mask.astype(np.uint8), np.ones((7, 7))))
    for name in "position", "color", "barycentric":
        expected = np.pad(getattr(bare, name)[8:, 4:12], [(3, 0), (3, 3), (0, 0)], "edge")
        assert np.array_equal(getattr(padded, name)[5:, 1:15], expected)


def test_refusals():
    mesh = raster.Mesh(CORNERS, shapes.QUAD, uvs=UVS)
    for call, message in [
        (lambda: raster.render_uv(raster.Mesh(*shapes.box())), "texture coordinates"),
        (lambda: raster.render_uv([mesh, mesh]), "one mesh, not 2"),
        (lambda: raster.render_uv(mesh, uv_set=1), "uv_set"),
        (lambda: raster.render_uv(mesh, padding=-1), "padding"),
        (lambda: raster.render_uv(mesh, width=4).visible((0, 0, 0)), "no eye"),
    ]:
        with pytest.raises(raster.RasterError, match=message):
            call()
    with pytest.warns(raster.RasterWarning, match="uvs from 0 to 1"):
        raster.render_uv(raster.Mesh(CORNERS, shapes.QUAD, uvs=UVS + 2), width=4)


def test_pinned_uv_space():
    vertices, faces = shapes.sphere()
    mesh = raster.Mesh(vertices, faces, uvs=vertices[:, :2] * 0.45 + 0.5, colors=np.abs(vertices))
    frame = raster.render_uv(mesh, width=61, height=47)
    data = b"".join(getattr(frame, name).tobytes() for name in ("color", "face_id", "position", "normal"))
    assert hashlib.sha256(data).hexdigest()[:16] == "7963849e7965b5ee"
