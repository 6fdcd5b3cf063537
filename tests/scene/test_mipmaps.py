"""Mip-maps are built piece by piece as they are sampled, and it never shows."""

import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import reference
import shapes
from PIL import Image
from systems import needs_posix

import raster
from raster.renderers.prepared_maps import MOST_ATLASES

IMAGE = np.random.default_rng(0).integers(0, 256, (512, 512, 4), np.uint8)
SIZES = [3, 16, 50, 128, 300, 700]
INSET = [(0.1, 0.2), (0.9, 0.1), (0.8, 0.7), (0.2, 0.9)]


def draw(material, size, threads=None, **card):
    mesh = shapes.card(size, size, **card).with_material(material)
    scene = raster.Scene(mesh, background=0)
    return raster.render(
        scene, raster.Camera.pixels(), width=size, height=size, shading="unlit", threads=threads
    ).linear


def cut_out():
    texture = raster.Texture(IMAGE[:500, :333])
    return raster.Material(diffuse_map=texture, opacity_map=texture)


@pytest.fixture(scope="module")
def expected():
    """Each from a pyramid that nothing else has touched."""
    return {size: draw(cut_out(), size, threads=1, uvs=INSET) for size in SIZES}


@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize("side", [1, 2, 4, 8, 64])
def test_each_level_holds_area_averages_and_bytes_take_a_short_way_to_the_same(channels, side):
    image, size = IMAGE[..., :channels], 512 // side
    means = reference.unsrgb(image[..., :3]).reshape(size, side, size, side, -1).mean((1, 3))
    drawn = draw(raster.Material(diffuse_map=image), size)
    assert np.abs(drawn - means).max() < 1e-4
    assert np.array_equal(drawn, draw(raster.Material(diffuse_map=image.astype(np.uint16) * 257), size))


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("side", [1, 2, 4])
def test_linear_bytes_take_a_shorter_way_still(channels, side):
    image, size = IMAGE[..., :channels], 512 // side
    means = (image[..., :3] / 255).reshape(size, side, size, side, 3).mean((1, 3))
    drawn, wide = (
        draw(raster.Material(diffuse_map=raster.Texture(levels, color_space="linear")), size)
        for levels in (image, image.astype(np.uint16) * 257)
    )
    assert np.abs(drawn - means).max() < 1e-6
    assert np.array_equal(drawn, wide)


@pytest.mark.parametrize("slot", ["diffuse_map", "emission_map", "opacity_map"])
@pytest.mark.parametrize("size", [512, 256, 100])
def test_a_decoded_image_with_its_padding_equals_the_array(slot, size):
    array = IMAGE[..., :3]
    decoded = raster.Material(**{slot: Image.fromarray(array)})
    expected = draw(raster.Material(**{slot: array}), size)
    assert np.array_equal(draw(decoded, size), expected)
    assert np.array_equal(draw(pickle.loads(pickle.dumps(decoded)), size), expected)


@pytest.mark.parametrize("peak", [1, 3])
def test_srgb_floats_are_decoded_before_they_are_averaged(peak):
    image = IMAGE[:64, :64, :3] / 255 * (peak, 1, 0.5)
    material = raster.Material(diffuse=0, emission_map=raster.Texture(image, color_space="srgb"))
    means = reference.unsrgb(image * 255).reshape(16, 4, 16, 4, 3).mean((1, 3))
    assert draw(material, 16) == pytest.approx(means, abs=5e-4)


def test_levels_with_weights_equal_those_without_where_all_is_solid():
    mask = np.full((512, 512), 255, np.uint8)
    mask[0, 0] = 0
    plain, weighted = (draw(raster.Material(diffuse_map=IMAGE, opacity_map=m), 16) for m in (None, mask))
    assert np.array_equal(plain[1:], weighted[1:])


def test_only_what_is_sampled_is_built():
    material = raster.Material(diffuse_map=IMAGE)
    pyramid = material.diffuse_map.texels.colors().data
    assert not any(pyramid.tiles_built())
    draw(material, 64)
    assert pyramid.tiles_built() == [0, 0, 16, 4, 0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(("layouts", "own_tiles"), [(2, True), (MOST_ATLASES, True), (MOST_ATLASES + 1, False)])
def test_a_crowd_of_uv_layouts_shares_one_pyramid(layouts, own_tiles):
    image = np.full((64, 64), 255, np.uint8)
    image[16:48, 16:48] = 0
    material, island = raster.Material(diffuse_map=image), np.array([(1, 1), (3, 1), (3, 3), (1, 3)]) / 4
    parts = [island * (1 - k / 9999) + k / 19998 for k in range(layouts)]
    cards = [shapes.card(1, 1, left=x, uvs=parts[x % layouts]).with_material(material) for x in range(100)]
    frame = raster.render(cards, raster.Camera.pixels(), width=100, height=1, shading="unlit")
    assert frame.linear == pytest.approx(0 if own_tiles else image.mean() / 255, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_threads_that_build_at_once_in_any_order_get_the_same_bytes(expected, seed):
    material, sizes = cut_out(), np.random.default_rng(seed).permutation(SIZES * 2).tolist()
    with ThreadPoolExecutor(4) as pool:
        drawn = pool.map(lambda size: draw(material, size, threads=3, uvs=INSET), sizes)
    assert all(np.array_equal(picture, expected[size]) for picture, size in zip(drawn, sizes, strict=True))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@needs_posix
def test_a_child_forked_while_tiles_are_being_built_finishes_them(expected):
    material = cut_out()

    def check():
        assert all(np.array_equal(draw(material, size, uvs=INSET), expected[size]) for size in SIZES)

    with ThreadPoolExecutor(1) as pool:
        draw(material, 700, uvs=INSET)
        building = pool.submit(check)
        child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
        child.start()
        child.join(60)
        building.result()
    assert child.exitcode == 0


def test_a_pickle_holds_the_image_and_no_level(expected):
    material = cut_out()
    unused = pickle.dumps(material)
    draw(material, 50, uvs=INSET)
    assert len(pickle.dumps(material)) == len(unused)
    assert np.array_equal(draw(pickle.loads(pickle.dumps(material)), 50, uvs=INSET), expected[50])


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_jpeg_decoded_in_place_equals_pillows_and_a_users_image_stays_its_own(tmp_path, mode):
    path = tmp_path / "noise.jpg"
    Image.fromarray(IMAGE[:37, :51, :3]).convert(mode).save(path)
    with Image.open(path) as opened:
        copied = raster.Texture(opened).texels.image
        expected = np.atleast_3d(np.array(opened.convert("L" if mode == "L" else "RGB")))
        opened.paste(0, (0, 0, *opened.size))
    assert np.array_equal(copied, expected)
    assert np.array_equal(raster.Texture(path).texels.image, expected)


@pytest.mark.parametrize("seed", range(6))
def test_an_atlas_holds_no_texel_that_its_face_misses(seed):
    """Those it misses are red, and would tint the mean that a far view shows."""
    uvs = np.random.default_rng(seed).uniform(0.02, 0.98, (3, 2))
    y, x = np.mgrid[:256, :256]
    touched = np.ones((256, 256), bool)
    for a, b, c in (np.roll(uvs, k, 0) * 256 for k in range(3)):
        inwards = np.array([a[1] - b[1], b[0] - a[0]])
        inwards *= np.sign(inwards @ (c - a))
        touched &= (x + (inwards[0] > 0) - a[0]) * inwards[0] + (y + (inwards[1] > 0) - a[1]) * inwards[1] >= 0
    image = np.where(touched[::-1, :, None], (0, 255, 0), (255, 0, 0)).astype(np.uint8)
    for size in 12, 40:
        mesh = raster.Mesh(
            np.c_[uvs * size, np.ones(3)], [(0, 1, 2)], uvs=uvs, material=raster.Material(diffuse_map=image)
        )
        frame = raster.render(mesh, raster.Camera.pixels(), width=size, height=size, shading="unlit", background=0)
        assert frame.linear[..., 1].any()
        assert not frame.linear[..., 0].any()
