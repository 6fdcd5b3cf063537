"""Readings that only a picture can show. The model is the square from (0, 0) to (8, 8), a unit to a pixel."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import raster

SQUARE = "v 0 0 0\nv 8 0 0\nv 8 8 0\nv 0 8 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
FACE = "usemtl m\nf 1/1 2/2 3/3 4/4\n"
IMAGE = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)


@pytest.fixture
def picture(write):
    def picture(library, faces=FACE, side=1, **options):
        write("a.mtl", f"newmtl m\n{library}\n")
        mesh = raster.load(write("a.obj", f"mtllib a.mtl\n{SQUARE}{faces}"))
        camera = raster.Camera.orthographic((4, 4, 20 * side), (4, 4, 0), view_height=8)
        scene = raster.Scene(mesh, lights=[raster.DirectionalLight((0, 0, side))])
        return raster.render(scene, camera, width=8, height=8, samples=1, **options).color

    return picture


def test_v_runs_up_from_the_bottom_row_and_textures_repeat(picture, write):
    write("map.png", IMAGE)
    assert_array_equal(picture("illum 0\nmap_Kd map.png"), IMAGE)
    assert_array_equal(picture("illum 0\nmap_Kd -o 3.25 -0.125 map.png"), np.roll(IMAGE, (-1, -2), (0, 1)))
    assert_array_equal(picture("illum 0\nmap_Kd -s -1 1 -o 1.5 -clamp on map.png"), IMAGE[:, [7] * 5 + [6, 5, 4]])


def test_a_minified_texture_is_filtered(picture, write):
    write("map.png", [[0, 255], [255, 0]])
    assert np.abs(picture("illum 0\nmap_Kd -s 101 101 map.png", encoding="linear") - 127.5).max() == 0.5


@pytest.mark.parametrize("texel", [[(0, 0, 0, 255), (255, 255, 255, 0)], [255, 0]], ids=["alpha", "luminance"])
def test_map_d_under_d_0(picture, write, texel):
    write("map.png", [[texel[0]] * 4 + [texel[1]] * 4] * 8)
    assert picture("Kd 0\nd 0\nmap_d map.png")[3, :, 0].tolist() == [0] * 4 + [255] * 4


@pytest.mark.parametrize("side", [1, -1])
def test_normals_against_the_winding_are_lit_on_the_side_seen(picture, side):
    faces = "vn 0 0 -1\nusemtl m\nf 1//1 2//1 3//1 4//1\n"
    assert (picture("Kd 0.4", faces, side, encoding="linear") == 102).all()


@pytest.mark.parametrize(("side", "color"), [(1, (255, 0, 0)), (-1, (0, 0, 255))])
def test_the_front_twin_of_a_bent_polygon_wins(picture, side, color):
    faces = "v 8 8 3\nusemtl back\nf 2 1 4 5\nusemtl m\nf 1 2 5 4\n"
    assert (picture("Kd 1 0 0\nnewmtl back\nKd 0 0 1", faces, side, shading="unlit") == color).all()
