import pickle
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from rooms import MODELS, ball, box, cornell, digest, level, showcase
from systems import interrupted_at_work

import raster
from raster import Camera, RasterError, Scene
from raster.cli import main
from raster.renderers.rays import tracing

METHODS = pytest.mark.parametrize("method", ["whitted", "path"])


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("method", "width", "expected"),
    [
        ("whitted", 32, "b3fd4043ca9f27c5"),
        ("whitted", 96, "bc6b9a59ce127991"),
        ("path", 32, "3138e12ed597be24"),
    ],  # the wider has rasterized first hits
)
def test_pinned_traces(method, width, expected, threads):
    assert (
        digest(
            raster.trace(
                showcase(veiled=width == 32), Camera.orbit(), method=method, width=width, seed=7, threads=threads
            )
        )
        == expected
    )


@METHODS
def test_a_seed_changes_the_noise(method):
    first, second = (raster.trace(cornell(), method=method, width=16, samples=4, seed=seed) for seed in (0, 1))
    assert digest(first) != digest(second)


def test_the_frame_is_whole_and_pickles():
    frame = raster.trace(showcase(), width=40, buffers=["depth"])
    copy = pickle.loads(pickle.dumps(frame))
    assert digest(copy) == digest(frame) == digest(raster.trace(showcase(), frame.camera))
    assert np.array_equal(copy.object_id, raster.render(showcase(), frame.camera).object_id)


@METHODS
def test_a_bright_edge_is_clamped_for_color_alone(method):
    triangle = raster.Mesh([(0.5, -9, 0), (0.5, 9, 0), (9, 0, 0)], [(0, 1, 2)], material=raster.Material(emission=10))
    frame = raster.trace(
        Scene(triangle, background=0), Camera.pixels(), method=method, width=1, height=1, encoding="linear"
    )
    assert (frame.color[0, 0, 0], frame.linear[0, 0, 0], frame.alpha[0, 0]) == (128, 5, 0.5)


@pytest.mark.parametrize(
    ("side", "direction"),
    [(0, (1, 0, 0)), (1, (-1, 0, 0)), (2, (0, 1, 0)), (3, (0, -1, 0)), (4, (0, 0, 1)), (5, (0, 0, -1))],
)
def test_a_room_is_seen_through_its_open_side(side, direction):
    walls = box((0, 0, 0), (2, 3, 4), inward=True)
    del walls[side]
    frame = raster.trace(walls, width=32, samples=1)
    assert frame.camera.R[2].tolist() == list(direction)
    assert set(frame.object_id.ravel()) >= set(range(5))


def test_a_closed_room_is_seen_from_inside_and_a_solid_from_an_orbit():
    lamp = [raster.PointLight((1, 2, 2))]
    for room in (
        Scene(box((0, 0, 0), (2, 3, 4), inward=True), lights=lamp),
        box((0, 0, 0), (2, 3, 4), inward=True, emission=0.1),
    ):
        assert raster.trace(room, width=8).camera.eye == pytest.approx([1, 1.5, 3.6])
    solid = box((0, 0, 0), (2, 3, 4))[1:]
    assert np.array_equal(raster.trace(solid, width=8).camera.eye, raster.render(solid, width=8).camera.eye)


@pytest.mark.parametrize("skin", [[], box((-0.05, -0.05, -0.05), (1.05, 1.05, 1.05))], ids=["inside out", "hollow"])
def test_a_closed_box_under_the_default_rig_is_seen_as_render_sees_it(skin):
    meshes = box((0, 0, 0), (1, 1, 1), inward=True) + skin
    expected = raster.render(meshes, width=32).color.astype(int)
    for frame in (
        raster.trace(meshes, width=32),
        raster.trace(meshes, method="path", width=32),
        raster.radiosity(meshes, patches=64, samples=16, refinements=0).render(width=32),
    ):
        assert np.abs(frame.color - expected).mean() < 2


@METHODS
def test_a_scene_with_no_light_is_black_and_says_so(method):
    with pytest.warns(raster.RasterWarning, match="no light"):
        frame = raster.trace(Scene(ball(), lights=[]), method=method, width=16)
    assert not frame.linear[frame.alpha == 1].any()


def _solved(scene):
    return raster.radiosity(scene, patches=64, samples=16, refinements=0)


@pytest.mark.parametrize(
    "draw",
    [
        lambda scene, camera: raster.trace(scene, camera, width=32),
        lambda scene, camera: raster.trace(scene, camera, width=32, method="path", samples=4),
        lambda scene, camera: _solved(scene).render(camera, width=32),
        lambda scene, camera: _solved(scene).trace(camera, width=32),
    ],
    ids=["whitted", "path", "radiosity", "two-way"],
)
def test_black_surfaces_are_explained(draw):
    with pytest.warns(raster.RasterWarning, match="take the place of the default rig"):
        draw(Scene([level(0, 2), ball((0, 1, 0)), level(0.1, 0.01, emission=0.05)]), None)
    with pytest.warns(raster.RasterWarning, match="no light reaches"):
        draw(Scene(level(0, 1), lights=[raster.PointLight((0, -1, 0))]), None)
    with pytest.warns(raster.RasterWarning, match="needs a source inside"):
        room = Scene(box((-1, -1, -1), (1, 1, 1), inward=True), lights=[raster.DirectionalLight((1, 2, 3))])
        draw(room, Camera.look_at((0, 0, 0), (0, 0, -1)))
    with pytest.warns(raster.RasterWarning, match="fully transparent"):
        draw(Scene(ball(opacity=0)), None)


@METHODS
@pytest.mark.filterwarnings("ignore::raster.RasterWarning")
def test_wild_scenes_give_finite_pixels(method):
    random = np.random.default_rng(5)
    for _ in range(60):
        meshes = []
        for _ in range(3):
            points = random.integers(-2, 3, (12, 3)) * 10.0 ** random.choice([-30, -6, 0, 0, 0, 9], (12, 1))
            shares = {
                name: random.choice([0, 1e-30, 0.5, 1])
                for name in ("diffuse", "specular", "mirror", "transmission", "opacity")
            }
            material = raster.Material(
                emission=random.choice([0, 1e-25, 1, 1e18]),
                ior=random.choice([0.1, 1, 10]),
                shininess=random.choice([0, 1e6]),
                fresnel=True,
                **shares,
            )
            meshes.append(
                raster.Mesh(
                    points, random.integers(0, 12, (20, 3)), normals=random.integers(-1, 2, (12, 3)), material=material
                )
            )
        scene = Scene(
            meshes, lights=[raster.PointLight(points[0], 1e18, attenuation=(0, 0, 1)), raster.AmbientLight(1)]
        )
        camera = [None, Camera.pixels(), Camera.look_at(points[1] + 0.5, (0, 0, 0), up=(1, 2, 3.1), fov=170)][
            random.integers(3)
        ]
        frame = raster.trace(scene, camera, method=method, width=8, samples=4)
        assert np.isfinite(frame.linear).all() and frame.linear.min() >= 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "photon"}, "method must be"),
        ({"samples": 0}, "samples must be"),
        ({"samples": 1 << 21}, "samples must be"),
        ({"max_depth": 257}, "max_depth must be"),
        ({"seed": -1}, "seed must be"),
        ({"illumination": len}, "illumination must be"),
        ({"width": 40_000}, "width must be"),
        ({"camera": "front"}, "camera must be"),
        ({"shading": "flat"}, "no option 'shading'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(RasterError, match=message):
        raster.trace(level(0, 1), **options)


@METHODS
def test_an_interrupt_ends_a_render_that_would_take_days(method, monkeypatch):
    scene = cornell("cornell_balls")
    before = digest(raster.trace(scene, method=method, width=8, threads=2))
    with interrupted_at_work(monkeypatch, tracing) as shares:
        raster.trace(scene, method=method, samples=1 << 17, threads=2)
    assert 0 < max(shares) < 0.1
    assert digest(raster.trace(scene, method=method, width=8, threads=2)) == before


def test_progress_shows_when_asked_and_not_in_a_pipe(capsys):
    raster.trace(cornell(), width=8)
    assert capsys.readouterr().err == ""
    raster.trace(cornell(), width=8, progress=True)
    assert "tracing" in capsys.readouterr().err


def test_the_command_draws_a_cornell_box_with_no_options(tmp_path):
    model, output = str(MODELS / "cornell.obj"), str(tmp_path / "box.png")
    assert main(["trace", model, "-o", output, "--size", "40", "--method", "path", "--samples", "8"]) == 0
    expected = raster.trace(model, method="path", width=40, height=40, samples=8).color
    assert np.array_equal(Image.open(output), expected)
    assert expected[20, 3].argmax() == 0 and expected[20, -4].argmax() == 1  # the red wall and the green
    assert main(["trace", model, "-o", output, "--size", "40", "--azimuth", "170"]) == 0
    assert not np.array_equal(Image.open(output), raster.trace(model, width=40, height=40).color)


def test_a_field_of_view_alone_keeps_the_view_into_a_room(tmp_path):
    output = str(tmp_path / "box.png")
    assert main(["trace", str(MODELS / "cornell.obj"), "-o", output, "--size", "40", "--fov", "60"]) == 0
    picture = np.array(Image.open(output))
    assert picture[20, 3].argmax() == 0 and picture[20, -4].argmax() == 1  # the red wall and the green
    assert main(["trace", str(MODELS / "nut.obj"), "-o", output, "--size", "40", "--fov", "60"]) == 0
    expected = raster.trace(MODELS / "nut.obj", Camera.orbit(fov=60), width=40, height=40)
    assert np.array_equal(Image.open(output), expected.color)


def test_the_cornell_files_are_what_their_script_writes(tmp_path):
    subprocess.run([sys.executable, "-B", MODELS / "generate_cornell.py", tmp_path], check=True)
    for name in ("cornell.obj", "cornell_balls.obj"):
        kept, fresh = raster.load(MODELS / name), raster.load(tmp_path / name)
        assert np.allclose(kept.vertices[kept.faces], fresh.vertices[fresh.faces], atol=2e-3)
        assert repr(kept.materials) == repr(fresh.materials)
