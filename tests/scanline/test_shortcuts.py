"""Leaving out what cannot show, and blending in vectors, change no byte."""

import time

import numpy as np
import pytest
import shapes

import raster
from raster.frame.frame import BUFFERS
from raster.renderers.scanline import visible
from raster.renderers.scanline.kernels import rasterizer


@pytest.fixture
def assert_same_without_shortcuts(monkeypatch):
    """Returns how many faces culling left, with the shortcuts and without."""
    make = rasterizer.Visible

    def check(scene, camera=None, **options):
        frames, colors, counts = [], [], []
        for shortcuts in True, False:
            made = []

            def make_visible(*arguments, shortcuts=shortcuts, made=made):
                made.append(make(*arguments, shortcuts=shortcuts))
                return made[-1]

            monkeypatch.setattr(visible.rasterizer, "Visible", make_visible)
            frames.append(raster.render(scene, camera, buffers=BUFFERS, **options))
            colors.append(raster.render(scene, camera, **options).color)  # alone, it is written by other loops
            counts.append(max(parts.face_count for parts in made))  # which fails if there is another way to the kernel
        assert frames[0].mask.any()
        for name in BUFFERS:
            assert np.array_equal(getattr(frames[0], name), getattr(frames[1], name)), name
        assert np.array_equal(*colors)
        return counts

    return check


def soup(corners, rng, **material):
    vertices = corners.reshape(-1, 3)
    faces = np.arange(len(vertices)).reshape(-1, 3)
    return raster.Mesh(vertices, faces, colors=rng.random(vertices.shape), material=raster.Material(**material))


@pytest.mark.parametrize("samples", [1, 4, 8])
@pytest.mark.parametrize("size", [30, 400])
def test_hidden_back_faces_and_faces_between_samples(assert_same_without_shortcuts, samples, size):
    vertices, faces = shapes.sphere(6)
    rng = np.random.default_rng(0)
    ragged = raster.Mesh(vertices * rng.uniform(0.99, 1, (len(vertices), 1)), faces[rng.random(len(faces)) > 0.001])
    assert_same_without_shortcuts(ragged, width=size, height=size, samples=samples)


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("shadows", [False, True])
@pytest.mark.parametrize("shading", ["flat", "gouraud", "phong"])
@pytest.mark.parametrize("subdivisions", [1, 4])
def test_one_material_under_grey_lamps(assert_same_without_shortcuts, subdivisions, shading, shadows, samples):
    """Coarse faces fill spans, and hide parts of the back faces that show through the holes."""
    vertices, faces = shapes.sphere(subdivisions)
    material = raster.Material(diffuse=(0.8, 0.5, 0.2), specular=(0.2, 0.4, 0.6), shininess=20)
    mesh = raster.Mesh(vertices, np.delete(faces, np.s_[::7], 0), normals=vertices, material=material)
    lights = [raster.AmbientLight(0.1), raster.PointLight((3, 4, 5), 0.7), raster.DirectionalLight((-1, 0, 1), 0.4)]
    options = {"width": 323, "height": 250, "shading": shading, "shadows": shadows, "samples": samples}
    assert_same_without_shortcuts(raster.Scene(mesh, lights=lights), **options)


@pytest.mark.parametrize("shading", ["gouraud", "phong"])
@pytest.mark.parametrize("perspective", [True, False])
def test_instances_and_clusters_out_of_view(assert_same_without_shortcuts, shading, perspective):
    rng = np.random.default_rng(1)
    z, x = np.mgrid[-9:9:120j, -9:9:120j].reshape(2, -1)
    land = raster.Mesh(np.c_[x, np.sin(x) * np.cos(z) / 3, z], shapes.grid_faces(120, 120))
    ball = raster.Mesh(*shapes.sphere(2))
    balls = [ball.transformed(np.c_[rng.normal(size=(3, 3)) / 4, rng.uniform(-6, 6, 3)]) for _ in range(200)]
    scene = [land.transformed([(0, 0, -1, 1), (0, 1, 0, 0), (2, 0, 0, 0)]), *balls]
    for eye in (0, 2, 3), (3, 1, -1):
        if perspective:
            camera = raster.Camera.look_at(eye, (0, 0, 0), near=1, far=5)
        else:
            camera = raster.Camera.orthographic(eye, (0, 0, 0), view_height=3, near=1, far=5)
        culled, whole = assert_same_without_shortcuts(scene, camera, width=90, height=70, shading=shading)
        assert culled < 0.7 * whole


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("disorder", [0, 0.02, 3])
@pytest.mark.parametrize("opacity", [1, 0.3])
def test_piles_of_large_faces(assert_same_without_shortcuts, samples, disorder, opacity):
    rng = np.random.default_rng(2)
    heights = rng.permutation(np.linspace(-0.3, 0.3, 70))[:, None, None] * (0, 0, 1)
    corners = heights + [(-3, -1, 0), (3, -1.2, 0), (0, 2, 0)] + rng.normal(size=(70, 3, 3)) * disorder
    pile = soup(np.concatenate([corners, corners[:9], corners[5:20, ::-1]]), rng, opacity=opacity)  # with twins
    for azimuth in 0, 50, 200:
        camera = raster.Camera.orbit(azimuth, 15, target=(0, 0, 0), distance=4)
        assert_same_without_shortcuts(pile, camera, width=211, height=75, samples=samples)


@pytest.mark.parametrize("options", [{"samples": 1}, {"shading": "gouraud"}, {"samples": 8, "cull": "back"}])
@pytest.mark.parametrize("perspective", [True, False])
def test_instances_behind_others(assert_same_without_shortcuts, perspective, options):
    """Balls show through slits and glass and past the walls' edges, and a sticker lies in the plane of each wall."""
    rng = np.random.default_rng(3)
    ball, glass = raster.Mesh(*shapes.sphere(2)), raster.Material(opacity=0.5)
    balls = [ball.transformed(shapes.moved(0.06, rng.uniform((-2, -1.5, -3), (2, 1.5, 0)))) for _ in range(400)]
    balls[::9] = [one.with_material(glass) for one in balls[::9]]
    walls = [raster.Mesh(*shapes.box((x, -1.2, 0.5), (x + 0.98, 3, 0.6))) for x in (-2, -1, 0, 1)]
    walls[1] = walls[1].with_material(glass)
    stickers = [raster.Mesh(*shapes.box((x + 0.4, 0, 0.59), (x + 0.5, 0.1, 0.6))) for x in (-2, -1, 0, 1)]
    for eye in (0, 0, 6), (1, 0.4, 5):
        if perspective:
            camera = raster.Camera.look_at(eye, (0, 0, 0), fov=30)
        else:
            camera = raster.Camera.orthographic(eye, (0, 0, 0), view_height=3)
        culled, whole = assert_same_without_shortcuts(
            balls + walls + stickers, camera, width=203, height=149, **options
        )
        assert culled < 0.7 * whole


@pytest.mark.parametrize("seed", range(6))
def test_a_crowd_around_the_eye(assert_same_without_shortcuts, seed):
    rng = np.random.default_rng(seed)
    ball, places = raster.Mesh(*shapes.sphere(1)), rng.uniform((-20, -1, -40), (20, 1, 2), (1500, 3))
    crowd = [ball.transformed(np.c_[rng.normal(size=(3, 3)) / 3, place]) for place in places]
    camera = raster.Camera.look_at((0, 0, 0), (0, 0, -1), near=0.3 if seed % 2 else None)
    culled, whole = assert_same_without_shortcuts(crowd, camera, width=130, height=70, samples=(1, 4, 8)[seed % 3])
    assert culled < 0.7 * whole


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("shading", ["flat", "gouraud", "phong"])
@pytest.mark.parametrize("shadows", [False, True])
def test_corner_tables_and_lamps_abreast(assert_same_without_shortcuts, samples, shading, shadows):
    """Few faces, grey lamps of every kind and one whole shininess. The eye sees the inside of the bowl too."""
    vertices, faces = shapes.sphere(2)
    bowl = raster.Mesh(
        vertices, faces[vertices[faces, 1].mean(1) < 0.3], material=raster.Material(shininess=21, specular=1)
    )
    lights = [
        raster.SpotLight((0, 3, 3), (0, 0, 0), 0.5, angle=12),
        raster.DirectionalLight((-1, 0, -0.2), 0.3),
        raster.PointLight((3, 1, 2), 0.4),
        raster.PointLight((0, 0, 0), 0.3, attenuation=(1, 1, 1)),
    ]
    for first, meshes in enumerate([[bowl], [bowl, bowl.transformed(shapes.moved(-0.7, (1, 0, 0)))], [bowl]]):
        scene = raster.Scene(meshes, lights=lights[first:])
        assert_same_without_shortcuts(scene, width=151, height=113, samples=samples, shading=shading, shadows=shadows)


@pytest.mark.parametrize("samples", [1, 4])
def test_overlays(assert_same_without_shortcuts, samples):
    knot = raster.load(shapes.MODELS / "knot.obj").with_material(raster.Material(opacity=0.4))
    scene = raster.Scene([knot, knot.transformed(shapes.moved(0.8, (1, 0.2, 0)))])
    assert_same_without_shortcuts(scene, width=120, height=90, samples=samples, overlay=True)


@pytest.mark.parametrize("size", [0.7, 2, 3.5])
def test_tiny_faces(assert_same_without_shortcuts, size):
    """They overlap, cross the picture's edges and the bands', and some have a twin or lie in one plane."""
    rng = np.random.default_rng(4)
    corners = rng.uniform((-2, -2, 0), (47, 39, 1), (6000, 1, 3)) + rng.uniform(0, size, (6000, 3, 3))
    corners[::5, :, 2] = 0.5
    corners[1::7] = corners[:-1:7, ::-1][: len(corners[1::7])]
    assert_same_without_shortcuts(soup(corners, rng), raster.Camera.pixels(), width=45, height=37, samples=1)
    camera = raster.Camera.look_at((22, 18, 60), (22, 18, 0))
    assert_same_without_shortcuts(soup(corners, rng), camera, width=45, height=37, samples=1)


@pytest.mark.parametrize("shading", ["gouraud", "phong"])
def test_layers_alone_and_around_an_opaque_face(assert_same_without_shortcuts, shading):
    knot = raster.load(shapes.MODELS / "knot.obj")
    veil, wall = raster.Material(opacity=0.4), raster.Mesh(*shapes.box((-9, -9, -0.1), (0.3, 9, 0)))
    for scene in [knot.with_material(veil)], [knot.with_material(veil), wall]:
        camera = raster.Camera.orbit(25, 10, target=(0, 0, 0), distance=4 * knot.bounds.max())
        assert_same_without_shortcuts(scene, camera, width=157, height=90, samples=1, shading=shading)


@pytest.mark.parametrize("samples", [1, 4])
def test_bands_scanned_while_python_lights(assert_same_without_shortcuts, samples):
    def slow(surface, to_light):
        time.sleep(0.02)  # for the other threads to get ahead
        return raster.illumination.blinn_phong(surface, to_light)

    def failing(surface, to_light):
        slow(surface, to_light)
        raise KeyError

    knot = raster.load(shapes.MODELS / "knot.obj")
    scene = [knot, knot.with_material(raster.Material(opacity=0.5)).transformed(shapes.moved(1, (0.5, 0, 0)))]
    options = {"width": 120, "height": 600, "samples": samples, "shading": "gouraud", "threads": 3}
    with pytest.raises(KeyError):  # which leaves bands in their z-buffers
        raster.render(scene, raster.Camera.orbit(90, 0), illumination=failing, **options)
    assert_same_without_shortcuts(scene, illumination=slow, **options)


@pytest.mark.parametrize("opacity", [1, 0.5])
def test_tall_faces_are_listed_once(assert_same_without_shortcuts, opacity):
    rng = np.random.default_rng(3)
    corners = rng.uniform(-1, 1, (900, 1, 3)) * (1, 0.3, 0.2) + rng.normal(0, 0.02, (900, 3, 3))
    corners[:800, 0, 1] += 1
    corners[:800, 1, 1] -= 1
    camera = raster.Camera.look_at((0, 0, 3), (0, 0, 0))
    assert_same_without_shortcuts(soup(corners, rng, opacity=opacity), camera, width=120, height=400)


@pytest.mark.parametrize(
    "background", ["white", None, np.full((90, 130, 3), 70, np.uint8)], ids=["one", "none", "photo"]
)
@pytest.mark.parametrize("ground", [False, True])
def test_opaque_spans_under_suns_with_shadows(assert_same_without_shortcuts, background, ground):
    material = raster.Material(shininess=9, specular=1)
    meshes = [raster.Mesh(*arrays, material=material) for arrays in (shapes.sphere(2), shapes.floor(2, -1))]
    lights = [raster.DirectionalLight((1, 2, 1), 2), raster.DirectionalLight((-1, 1, 0), 0.3)]
    scene = raster.Scene(meshes, lights=lights, background=background)
    assert_same_without_shortcuts(scene, width=130, height=90, shadows=True, ground=ground)
