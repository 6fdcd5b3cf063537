"""Arrays of colours, and what replaces them."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from rooms import MODELS

import raster
from raster import Camera, Material, Mesh, RasterError, Scene, Texture
from raster.cli import main
from raster.renderers.prepared import geometry_data
from raster.scene.settling import settled

LEVELS = np.random.default_rng(0).permuted(np.tile(np.arange(256, dtype=np.uint8), (3, 1)), axis=1).T.reshape(16, 16, 3)
PURPLE = np.array([68, 1, 84])
CORNERS, FACES = [(0, 16, 1), (16, 16, 1), (16, 0, 1), (0, 0, 1)], [(0, 1, 2), (0, 2, 3)]
UVS = [(0, 0), (1, 0), (1, 1), (0, 1)]


def card(**arguments):
    return Mesh(CORNERS, FACES, uvs=UVS, **arguments)


def painted(image, slot="diffuse_map", **options):
    return card(material=Material(unlit=True, **{slot: Texture(image, filter="nearest", **options)}))


def drawn(scene, renderer=raster.render, **options):
    options |= {"shading": "unlit"} if renderer is raster.render else {}
    return renderer(scene, Camera.pixels(), width=16, height=16, samples=1, **options).color


def decoded(values):
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


@pytest.mark.parametrize("renderer", [raster.render, raster.trace])
def test_float_arrays_come_out_as_they_went_in(renderer):
    speck = Mesh([(0, 0, 1), (1.5, 0, 1), (0, 1.5, 1)], [(0, 1, 2)])
    colored = Scene(card(colors=[PURPLE / 255] * 4, material=Material(unlit=True)))
    mapped, backed = Scene(painted(LEVELS / 255)), Scene(speck, background=LEVELS / 255)
    for encoding in "srgb", "linear", "srgb":
        assert (drawn(colored, renderer, encoding=encoding) == PURPLE).all()
        assert_array_equal(drawn(mapped, renderer, encoding=encoding), LEVELS)
        assert_array_equal(drawn(backed, renderer, encoding=encoding)[1:], LEVELS[1:])


def test_floats_are_lit_and_blended_as_their_levels_are():
    rgba = np.dstack([LEVELS, LEVELS[::-1, :, 0]])
    frames = [
        raster.render(
            card(
                colors=LEVELS[0, :4] / top if top else LEVELS[0, :4], material=Material(diffuse_map=image, opacity=0.7)
            ),
            background=image,
        )
        for image, top in [(rgba, 0), (rgba / 255, 255)]
    ]
    assert_allclose(frames[0].linear, frames[1].linear, atol=1e-6)


@pytest.mark.parametrize("as_floats", [False, True])
@pytest.mark.parametrize("encoding", ["srgb", "linear"])
@pytest.mark.parametrize("space", ["srgb", "linear"])
def test_a_stated_space_settles_it(space, encoding, as_floats):
    image = LEVELS / 255 if as_floats else LEVELS
    light = decoded(LEVELS / 255) if space == "srgb" else LEVELS / 255
    options = {"width": 16, "height": 16, "shading": "unlit", "encoding": encoding}
    mapped, colored = painted(Texture(image, color_space=space)), card(colors=[image[3, 4]] * 4, color_space=space)
    assert_allclose(raster.render(mapped, Camera.pixels(), **options).linear, light, atol=2e-5)
    assert_allclose(raster.render(colored, Camera.pixels(), **options).linear[8, 8], light[3, 4], atol=2e-5)


def test_single_colours_emission_and_float_files_stay_linear(tmp_path):
    half = np.full((2, 2), 0.5, np.float32)
    Image.fromarray(half).save(tmp_path / "half.tif")
    glowing = card(material=Material(diffuse=0, emission_map=half))
    for mesh in (
        card(material=Material(diffuse=0.5)),
        glowing,
        painted(tmp_path / "half.tif"),
        painted(Image.fromarray(half)),
    ):
        assert (drawn(mesh) == 188).all()


@pytest.mark.parametrize("encoding", ["srgb", "linear"])
def test_radiosity_takes_srgb(encoding):
    pictures = []
    for image in LEVELS, LEVELS / 255:
        mesh = card(colors=image[0, :4], material=Material(diffuse_map=image))
        solution = raster.radiosity(Scene(mesh, lights=raster.AmbientLight(1), background=image), patches=8, samples=16)
        pictures.append([draw(encoding=encoding).linear for draw in (solution.render, solution.trace)])
    assert_allclose(*pictures, atol=1e-5)


def test_only_scenes_with_float_arrays_get_twins_and_they_share_the_geometry():
    plain = Scene([painted(LEVELS), card(colors=LEVELS[0, :4]), painted(LEVELS / 255, color_space="srgb")])
    assert settled(plain, "srgb") is plain and settled(plain, "linear") is plain
    scene = Scene([card(colors=LEVELS[0, :4] / 255), plain.meshes[0]])
    srgb, linear = (settled(scene, space).instances for space in ("srgb", "linear"))
    assert srgb.prototypes[1] is linear.prototypes[1] and settled(scene, "srgb").instances is srgb
    assert geometry_data(srgb.geometry(0), 1) is geometry_data(linear.geometry(0), 1)
    assert_array_equal(drawn(pickle.loads(pickle.dumps(scene))), drawn(scene))


def test_a_material_that_states_its_colour_replaces_vertex_colours():
    green = card(colors=[(0, 1, 0)] * 4)
    for material, expected in [
        (Material(diffuse="red"), (255, 0, 0)),
        (Material(diffuse_map=np.array([[(0, 0, 255)]], np.uint8)), (0, 0, 255)),
        (Material(specular=0.5), (0, 255, 0)),
        (None, (0, 255, 0)),
    ]:
        assert (drawn(green.with_material(material)) == expected).all()
        assert green.with_material(material).geometry is green.geometry


def test_compare_keeps_vertex_colours_under_the_material_that_it_picks():
    ball = raster.load(MODELS / "sphere.obj")
    green = Mesh(ball.vertices, ball.faces, colors=[(0, 1, 0)] * len(ball.vertices))
    frame = raster.compare(green, width=64).frames["phong"]
    red, green, blue = np.median(frame.color[frame.mask], axis=0)
    assert green > 2 * max(red, blue)


def test_colours_are_read_back_and_replaced(tmp_path):
    floats = LEVELS[0, :4] / 255
    for mesh in card(colors=floats), card(colors=LEVELS[0, :4]), card(colors=floats, color_space="linear"):
        assert_allclose(mesh.colors, floats, 1e-6)
        assert_array_equal(drawn(mesh.with_colors(mesh.colors)), drawn(mesh))
        assert_array_equal(mesh.smoothed().with_vertices(mesh.vertices).colors, mesh.colors)
        assert mesh.with_colors(None).colors is None and mesh.with_colors(None).geometry is mesh.geometry
    (tmp_path / "a.obj").write_text("v 0 0 0 .2 .4 .6\nv 1 0 0 .2 .4 .6\nv 0 1 0 .2 .4 .6\nf 1 2 3\n")
    assert_allclose(raster.load(tmp_path / "a.obj").colors, [(0.2, 0.4, 0.6)] * 3, 1e-6)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: card(color_space="rgb"), "color_space"),
        (lambda: Texture(LEVELS, color_space="gamma"), "color_space"),
        (lambda: card().with_colors(np.ones((3, 3))), r"shape \(4, 3\)"),
        (lambda: card().with_colors([PURPLE] * 4), "uint8"),
        (lambda: card().with_terms(shine=3), "shine"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(RasterError, match=message):
        make()


def test_corner_uvs(tmp_path):
    assert_array_equal(card().corner_uvs, np.array(UVS)[FACES])
    assert Mesh(CORNERS, FACES).corner_uvs is None
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt .5 .25\nf 1/1 2/1 3/1\nf 3 2 1\n")
    assert raster.load(tmp_path / "a.obj").corner_uvs.tolist() == [[[0.5, 0.25]] * 3, [[0, 0]] * 3]


def test_normalized():
    mesh = card().transformed(np.diag([4, 1, 1]))
    assert_allclose(mesh.normalized().bounds, [(-0.5, -0.125, 0), (0.5, 0.125, 0)])
    assert not Mesh([(1, 2, 3)], [(0, 0, 0)]).normalized().vertices.any()


@pytest.mark.parametrize("command", ["render", "batch"])
def test_highlight_options_keep_the_other_terms(command, tmp_path):
    path, output = MODELS / "still_life.obj", tmp_path / "out.png"
    mesh = raster.load(path)
    shiny = mesh.with_terms(specular=0.9, shininess=5)
    assert any(material.diffuse_map for material in mesh.materials)
    for before, after in zip(mesh.materials, shiny.materials, strict=True):
        assert vars(after) | {"_implied": 0} == vars(before) | {"specular": (0.9,) * 3, "shininess": 5, "_implied": 0}
    assert not main([command, str(path), "-o", str(output), "--size", "80", "--specular", "0.9", "--shininess", "5"])
    picture = Image.open(output if command == "render" else output / "still_life.obj/000.png")
    assert_array_equal(picture, raster.render(shiny, width=80, height=80).color)


@pytest.mark.parametrize(("plain", "other"), [(2, np.float64(2)), ((0, 0.1, 1), [0, 0.1, 1]), ("white", "#fff")])
def test_plain_colours_take_a_short_way_to_the_same(plain, other):
    assert repr(raster.AmbientLight(plain).color) == repr(raster.AmbientLight(other).color)
