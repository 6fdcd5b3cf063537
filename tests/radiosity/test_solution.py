import pickle

import numpy as np
import pytest
from PIL import Image
from rooms import MODELS, ball, box, cornell, digest, from_above, level, showcase
from systems import interrupted_at_work

import raster
from raster import AmbientLight, Camera, Material, Mesh, PointLight, RasterError, Scene
from raster.cli import main
from raster.renderers.radiosity import solving

QUICK = {"patches": 128, "refinements": 1, "samples": 32}


@pytest.fixture(scope="module")
def solution():
    return raster.radiosity(cornell(), **QUICK)


@pytest.mark.parametrize("threads", [1, 3])
def test_pinned_solution(threads):
    solved = raster.radiosity(showcase(), seed=7, threads=threads, **QUICK)
    assert digest(solved.render(Camera.orbit(), width=48, threads=threads)) == "d272832789506fe2"
    assert digest(solved.trace(Camera.orbit(), width=48, threads=threads)) == "e939334efa30f02d"


def test_measurements_are_those_of_the_scene(solution):
    for cull in ("none", "back", "front"):
        frame = solution.render(Camera.orbit(170, -5), width=40, cull=cull, buffers=["depth"])
        drawn = raster.render(cornell(), frame.camera, cull=cull, shading="unlit")
        assert np.array_equal(frame.face_id, drawn.face_id)
        assert np.abs(frame.alpha - drawn.alpha).max() <= 0.25


def test_both_ways_of_drawing_agree_where_all_is_diffuse(solution):
    drawn, traced = solution.render(width=64, samples=1), solution.trace(width=64, samples=1)
    assert (np.abs(drawn.color.astype(int) - traced.color) > 1).mean() < 0.005


def test_it_pickles(solution):
    frame = solution.render(width=24)
    assert digest(pickle.loads(pickle.dumps(solution)).render(width=24)) == digest(pickle.loads(pickle.dumps(frame)))


def test_vertex_colours_unlit_materials_and_backs():
    square = level(0, 1)
    painted = Mesh(square.vertices, square.faces, colors=[(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)])
    for mesh in (painted, painted.with_material(Material(unlit=True, diffuse=0.3)), level(0, 1, up=False, emission=1)):
        scene, size = Scene(mesh, lights=[AmbientLight(0.5)]), {"width": 16, "height": 16, "samples": 1}
        expected = raster.trace(scene, from_above(view=1.5), **size).linear
        assert raster.radiosity(scene, **QUICK).render(from_above(view=1.5), **size).linear == pytest.approx(
            expected, abs=1e-3
        )


def test_the_default_rig_stays_at_the_default_view():
    solved = raster.radiosity(ball(diffuse=0.8), **QUICK)
    assert (
        np.abs(solved.render(width=32).color.astype(int) - raster.render(ball(diffuse=0.8), width=32).color).mean() < 1
    )
    assert solved.render(Camera.orbit(210, -20), width=32).linear[12, 16] == pytest.approx(0.8 * 0.14, rel=0.01)


@pytest.mark.parametrize("extension", [".ply", ".glb", ".OBJ"])
def test_a_saved_mesh_shows_the_light(solution, tmp_path, extension):
    solution.save(path := tmp_path / f"box{extension}")
    frame = solution.render(width=64, samples=1)
    loaded = raster.render(Scene(raster.load(path), background=0), frame.camera, shading="unlit", samples=1)
    assert np.abs(frame.color.astype(int) - loaded.color).mean() < 0.5
    trimesh = pytest.importorskip("trimesh")
    other = trimesh.load(path, force="mesh", process=False)
    assert len(other.faces) == len(solution.pieces)
    assert other.bounds == pytest.approx(solution.scene.bounds, abs=1e-3)


def test_a_face_lit_only_from_behind_saves_its_back(tmp_path):
    raster.radiosity(Scene(level(0, 1, up=False), lights=[PointLight((0, 1, 0))]), **QUICK).save(tmp_path / "a.ply")
    frame = raster.render(tmp_path / "a.ply", from_above(), width=1, height=1, shading="unlit", cull="back")
    assert frame.linear[0, 0] == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("extension", [".ply", ".glb", ".obj"])
def test_a_saved_mesh_keeps_opacity_and_leaves_out_what_is_clear(tmp_path, extension):
    meshes = [level(0, 1), level(1, 1, opacity=0.4), level(2, 1, opacity_map=np.zeros((2, 2)))]
    raster.radiosity(meshes, **QUICK).save(path := tmp_path / f"layers{extension}")
    assert raster.load(path).bounds[:, 1] == pytest.approx([0, 1])
    if extension != ".obj":
        loaded = pytest.importorskip("trimesh").load_scene(path, process=False)
        (mesh,) = loaded.geometry.values()
        alpha = mesh.visual.vertex_colors / 255 if extension == ".ply" else mesh.visual.vertex_attributes["color"]
        assert alpha[:, 3] == pytest.approx(np.where(mesh.vertices[:, 1] > 0.25, 0.4, 1))
        assert extension == ".ply" or mesh.visual.material.alphaMode == "BLEND"


@pytest.mark.parametrize(
    ("mesh", "message"),
    [(level(0, 1e40), "32-bit"), (level(0, 1e-46), "32-bit"), (level(0, 1, opacity=0), "fully transparent")],
)
def test_saving_refuses_to_write_a_file_that_would_show_nothing(tmp_path, mesh, message):
    with pytest.raises(RasterError, match=message):
        raster.radiosity(mesh, **QUICK).save(tmp_path / "a.glb")
    assert not list(tmp_path.iterdir())


def test_saving_refuses_another_format(solution, tmp_path):
    with pytest.raises(RasterError, match=r"\.ply, \.glb, \.obj"):
        solution.save(tmp_path / "box.png")
    assert not list(tmp_path.iterdir())


def test_it_stops_at_the_tolerance():
    loose, tight = (raster.radiosity(cornell(), tolerance=share, **QUICK) for share in (0.3, 1e-5))
    assert 0.1 < loose.unshot <= 0.3 and 1e-6 < tight.unshot <= 1e-5
    assert loose.irradiance.mean() < tight.irradiance.mean()


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        (Scene(level(0, 1), lights=[]), "no source of light"),
        (Scene(level(0, 1), lights=[PointLight((0, 1, 0), 0)]), "no source of light"),
        (Scene(level(0, 1), lights=[raster.SpotLight((0, 1, 0), (0, 2, 0))]), "no light reaches"),
        (Scene([]), "no faces"),
        (Scene(Mesh(np.ones((3, 3)), [(0, 1, 2)])), "no faces"),
        (Scene(box((0, 0, 0), (1, 1, 1), inward=True, diffuse=1, emission=1)), "never fades"),
        (Scene(box((0, 0, 0), (1, 1, 1), inward=True, diffuse=(1, 0.5, 0), emission=1)), "never fades"),
        (Scene(box((0, 0, 0), (1, 1, 1), diffuse=1), lights=[PointLight((0.5, 0.5, 0.5))]), "never fades"),
    ],
)
def test_a_scene_with_no_solution_says_why(scene, message):
    with pytest.raises(RasterError, match=message):
        raster.radiosity(scene, **QUICK)


@pytest.mark.parametrize(
    "options", [{"patches": 0}, {"patches": 10**7}, {"tolerance": 0}, {"refinements": 99}, {"width": 3}]
)
def test_bad_options_are_named(options):
    with pytest.raises(RasterError, match=next(iter(options))):
        raster.radiosity(level(0, 1), **options)


def test_a_little_trapped_light_is_a_warning():
    pocket = box((5, 0, 0), (5.1, 0.1, 0.1), inward=True, diffuse=1, emission=0.2)
    with pytest.warns(raster.RasterWarning, match="caught where everything reflects"):
        solved = raster.radiosity([level(0, 1), level(1, 1, up=False, emission=1), *pocket], **QUICK)
    assert 0.001 < solved.unshot < 0.05


def test_drawing_names_an_option_that_it_has_not(solution):
    for draw in (solution.render, solution.trace):
        with pytest.raises(RasterError, match="no option 'shadows'"):
            draw(shadows=True)


@pytest.mark.filterwarnings("ignore::raster.RasterWarning")
def test_wild_scenes_give_finite_light():
    random = np.random.default_rng(5)
    for _ in range(8):
        meshes = []
        for _ in range(3):
            points = random.integers(-2, 3, (12, 3)) * 10.0 ** random.choice([-30, -6, 0, 0, 0, 0, 0, 4], (12, 1))
            shares = {name: random.choice([0, 1e-30, 0.5, 1]) for name in ("diffuse", "mirror", "opacity")}
            material = Material(emission=random.choice([0, 1e-25, 1, 1e18]), **shares)
            meshes.append(
                Mesh(points, random.integers(0, 12, (8, 3)), normals=random.integers(-1, 2, (12, 3)), material=material)
            )
        lights = [PointLight(points[0], 1e18, attenuation=(0, 0, 1)), AmbientLight(1)]
        solved = raster.radiosity(Scene(meshes, lights=lights), patches=16, samples=4, refinements=2, tolerance=0.3)
        assert np.isfinite(solved.irradiance).all() and solved.irradiance.min() >= 0
        assert np.isfinite(solved.render(width=8).linear).all() and np.isfinite(solved.trace(width=8).linear).all()


def test_an_interrupt_ends_a_solution_that_would_take_long(solution, monkeypatch):
    scene, shooting = cornell(), 0.3  # the share of the bar before the light is gathered
    with interrupted_at_work(monkeypatch, solving, past=shooting) as shares:
        raster.radiosity(scene, patches=1024, samples=1 << 16, threads=2)
    assert shooting < max(shares) < 0.5
    assert np.array_equal(raster.radiosity(scene, threads=2, **QUICK).irradiance, solution.irradiance)


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    model = str(MODELS / "cornell.obj")
    start = ["radiosity", model, "--patches", "128", "--refinements", "1", "--samples", "32", "--size", "32"]
    solved = raster.radiosity(model, progress=True, **QUICK)
    assert "solving" in capsys.readouterr().err
    assert main(start) == 0
    assert f"{solved.unshot:.2%} of the power unshot: cornell-radiosity.png" in capsys.readouterr().out
    assert np.array_equal(Image.open("cornell-radiosity.png"), solved.render(width=32, height=32).color)
    assert main([*start, "-o", "a.png", "--two-way", "--mesh", "a.ply"]) == main([*start, "-o", "b.ply"]) == 0
    assert np.array_equal(Image.open("a.png"), solved.trace(width=32, height=32).color)
    assert (tmp_path / "a.ply").read_bytes() == (tmp_path / "b.ply").read_bytes()
    for wrong in (["-o", model], ["--mesh", "a.stl"], ["-o", "c.ply", "--two-way"]):
        assert main([*start, *wrong]) == 2


def test_lights_and_a_background_take_the_place_of_the_scenes():
    floor = Scene(level(0, 1, diffuse=0.5), lights=[])
    frame = raster.radiosity(floor, lights=AmbientLight(0.5), background="red", **QUICK).render(width=32, samples=1)
    assert frame.color[0, 0].tolist() == [255, 0, 0]
    assert frame.linear[frame.mask] == pytest.approx(0.25, rel=0.02)
