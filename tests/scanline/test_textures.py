"""Maps: sampling, filtering and bumps."""

import numpy as np
import pytest
import reference
import shapes
from PIL import Image

import raster

IMAGE = np.random.default_rng(0).integers(0, 256, (8, 12, 3), np.uint8)
SHADINGS = ["unlit", "flat", "gouraud", "phong"]


def draw(mesh, width, height, lights=None, **options):
    scene = raster.Scene(mesh, lights=lights or [raster.DirectionalLight((0, 0, -1))], background=0)
    return raster.render(scene, raster.Camera.pixels(), width=width, height=height, **options)


@pytest.mark.parametrize("shading", SHADINGS)
@pytest.mark.parametrize("filter", ["anisotropic", "trilinear", "nearest"])
def test_one_texel_a_pixel_gives_the_image_back(shading, filter):
    mesh = shapes.card(12, 8, diffuse_map=raster.Texture(IMAGE, filter=filter))
    assert np.array_equal(draw(mesh, 12, 8, shading=shading).color, IMAGE)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize(("width", "height"), [(1, 8), (12, 1), (1, 1)])
def test_a_pillow_image_may_be_one_pixel_wide_or_high(width, height, channels):
    opaque = np.dstack([IMAGE[:height, :width, : 1 if channels < 3 else 3], np.full((height, width), 255, np.uint8)])
    image = Image.fromarray(opaque[..., 0] if channels == 1 else opaque[..., :channels])
    mesh = shapes.card(width, height, diffuse_map=image)
    assert np.array_equal(draw(mesh, width, height).color, np.asarray(image.convert("RGB")))


@pytest.mark.parametrize(("wrap", "padding"), [("repeat", "wrap"), ("clamp", "edge")])
def test_wrapping_with_scale_and_offset(wrap, padding):
    texture = raster.Texture(IMAGE, wrap=wrap, scale=3, offset=(-1, -1))
    expected = np.pad(IMAGE, ((8, 8), (12, 12), (0, 0)), padding)
    assert np.array_equal(draw(shapes.card(36, 24, diffuse_map=texture), 36, 24).color, expected)


def test_magnifying_is_bilinear_in_linear_light():
    texture = raster.Texture(np.array([[0, 255], [255, 128]], np.uint8), wrap="clamp")
    y, x = ((np.mgrid[:40, :40] + 0.5) / 20 - 0.5).clip(0, 1)
    expected = x * (1 - y) + y * (1 - x) + x * y * reference.unsrgb(128)
    assert draw(shapes.card(40, 40, diffuse_map=texture), 40, 40).linear[..., 0] == pytest.approx(expected, abs=1e-4)


def test_minifying_takes_box_averages_and_blends_two_levels():
    image = np.random.default_rng(1).random((32, 32))
    quarter = image.reshape(8, 4, 8, 4).mean((1, 3))
    assert draw(shapes.card(8, 8, diffuse_map=image), 8, 8, encoding="linear").linear[..., 0] == pytest.approx(
        quarter, abs=1e-4
    )
    stripes = raster.Texture(np.array([[0.0, 1.0]] * 2), scale=(8 * 2**0.5, 1), offset=(0.25 - 2**0.5 / 4, 0))
    assert draw(shapes.card(16, 16, diffuse_map=stripes), 16, 16).linear[4, 0, 0] == pytest.approx(0.25, abs=1e-3)


@pytest.mark.parametrize("size", [(7, 5), (1, 9), (33, 2)])
def test_the_smallest_level_of_any_size_is_the_mean(size):
    image = np.random.default_rng(2).random(size)
    frame = draw(shapes.card(2, 2, diffuse_map=raster.Texture(image, scale=1000, color_space="linear")), 2, 2)
    assert frame.linear == pytest.approx(image.mean(), abs=1e-4)


@pytest.mark.parametrize(("filter", "far"), [("trilinear", 25), ("anisotropic", 60)])
def test_a_checked_floor_is_right_up_close_and_grey_far_away(filter, far):
    vertices, faces = shapes.floor(400)
    checks = raster.Texture(np.kron(np.eye(2), np.ones((64, 64))), filter=filter)
    mesh = raster.Mesh(vertices, faces, uvs=vertices[:, ::2] / 2, material=raster.Material(diffuse_map=checks))
    frame = raster.render(mesh, raster.Camera.look_at((0.3, 1, 0), (1, 0, -4)), width=160, height=120, shading="unlit")
    cells = frame.position[..., ::2]
    close = frame.mask & (frame.depth < 3) & (np.abs(cells % 1 - 0.5) < 0.35).all(2)
    assert close.sum() > 1000
    assert frame.linear[close, 0] == pytest.approx(np.floor(cells[close]).sum(1) % 2, abs=1e-3)
    distant = (frame.depth > far) & (frame.alpha == 1)
    assert distant.sum() > 100
    assert frame.linear[distant, 0] == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "CMYK", "YCbCr", "I;16", "I", "F"])
def test_every_pillow_mode_is_read(tmp_path, mode):
    grey = IMAGE[..., 0]
    wide = {
        "I;16": grey.astype(np.uint16) * 257,
        "I": grey.astype(np.int32) * 257,
        "F": reference.unsrgb(grey).astype("f4"),
    }
    image = Image.fromarray(wide[mode]) if mode in wide else Image.fromarray(IMAGE).convert(mode)
    expected = np.dstack([grey] * 3) if mode in wide else np.asarray(image.convert("RGB"))
    image.save(tmp_path / "map.tiff")
    for source in [image, tmp_path / "map.tiff"][: 1 + (mode != "YCbCr")]:
        assert np.array_equal(draw(shapes.card(12, 8, diffuse_map=source), 12, 8).color, expected)


@pytest.mark.parametrize("shading", SHADINGS[1:])
def test_each_map_multiplies_its_own_term(shading):
    kd, ks, ke = np.random.default_rng(3).random((3, 8, 12, 3))
    mesh = shapes.card(12, 8, diffuse=0.5, diffuse_map=kd, specular=0.3, specular_map=ks, emission=2, emission_map=ke)
    frame = draw(
        mesh, 12, 8, [raster.AmbientLight(0.2), raster.DirectionalLight((0, 0, -1))], shading=shading, encoding="linear"
    )
    assert frame.linear == pytest.approx(0.5 * kd * 1.2 + 0.3 * ks + 2 * ke, abs=2e-4)


def test_a_shininess_map_scales_the_exponent():
    share = np.linspace(0.1, 1, 12)[None].repeat(8, 0)
    mesh = shapes.card(12, 8, diffuse=0, specular=1, shininess=20, shininess_map=share)
    frame = draw(mesh, 12, 8, [raster.DirectionalLight((1, 0, -1))])
    assert frame.linear[..., 0] == pytest.approx(np.cos(np.pi / 8) ** (20 * share), abs=1e-3)


def test_neighbouring_pixels_keep_their_own_materials_maps():
    images = np.random.default_rng(4).integers(0, 256, (12, 8, 1, 3), np.uint8)
    cards = [shapes.card(1, 8, left=x, diffuse_map=image) for x, image in enumerate(images)]
    assert np.array_equal(draw(cards, 12, 8).color, np.hstack(images))


def shading_normal(mesh):
    """As (right, up, towards the eye), read off by a user's function."""
    frame = draw(mesh, 32, 32, illumination=lambda surface, to_light: (surface.normal * (0.5, -0.5, -0.5) + 0.5, 0))
    return frame.linear[16, 16] * 2 - 1


@pytest.mark.parametrize(
    ("uvs", "expected"),
    [
        ([(0, 0), (1, 0), (1, 1), (0, 1)], (0.48, 0.6, 0.64)),
        ([(1, 0), (0, 0), (0, 1), (1, 1)], (-0.48, 0.6, 0.64)),
        ([(0, 1), (1, 1), (1, 0), (0, 0)], (0.48, -0.6, 0.64)),
        ([(0, 1), (0, 0), (1, 0), (1, 1)], (-0.6, 0.48, 0.64)),
    ],
    ids=["plain", "mirrored in u", "mirrored in v", "turned"],
)
def test_a_normal_map_follows_the_uvs(uvs, expected):
    normals = np.full((4, 4, 3), (0.74, 0.8, 0.82))
    assert shading_normal(shapes.card(32, 32, uvs=uvs, diffuse=1, normal_map=normals)) == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize("size", [16, 256])
def test_a_height_map_tilts_normals_downhill_at_any_resolution(size):
    y, x = (np.mgrid[:size, :size] + 0.5) / size
    heights = raster.Texture(0.6 * x + 0.3 * (1 - y), wrap="clamp")
    expected = reference.unit(np.array([-0.6 * 0.01 * 50, -0.3 * 0.01 * 50, 1]))
    assert shading_normal(shapes.card(32, 32, diffuse=1, bump_map=heights, bump=50)) == pytest.approx(
        expected, abs=2e-3
    )


def test_a_flat_8_bit_normal_map_changes_nothing():
    flat = np.full((4, 4, 3), (128, 128, 255), np.uint8)
    assert shading_normal(shapes.card(32, 32, diffuse=1, normal_map=flat)) == pytest.approx((0, 0, 1), abs=1e-6)


def test_a_map_without_uvs_warns_and_is_left_out():
    with pytest.warns(raster.RasterWarning, match="no texture coordinates"):
        frame = draw([shapes.card(6, 8, uvs=None, diffuse=0.5, diffuse_map=IMAGE), shapes.card(6, 8, left=6)], 12, 8)
    assert (frame.linear[:, :6] == 0.5).all()


def test_a_file_is_decoded_once_and_again_when_it_changes(tmp_path):
    Image.fromarray(IMAGE).save(tmp_path / "map.png")
    first, second = (raster.Material(diffuse_map=tmp_path / "map.png") for _ in range(2))
    assert first.diffuse_map.texels is second.diffuse_map.texels
    Image.fromarray(IMAGE[:3]).save(tmp_path / "map.png")
    assert raster.Texture(tmp_path / "map.png").size == (12, 3)


def test_bad_images_name_their_cause(tmp_path):
    (tmp_path / "broken.png").write_bytes(b"\x89PNG not really")
    for source, message in [
        (tmp_path / "broken.png", "broken.png.*cannot be read"),
        (np.zeros((2, 2, 5)), r"\(2, 2, 5\)"),
        (np.full((2, 2), np.nan), "nan"),
        (np.full((2, 2), 200), "uint8"),
        (np.broadcast_to(np.uint8(0), (30000, 30000)), "past the limit"),
    ]:
        with pytest.raises(raster.RasterError, match=message):
            raster.Material(diffuse_map=source)
    with pytest.raises(FileNotFoundError):
        raster.Texture(tmp_path / "missing.png")
