"""The default view and the fits of an orbit, checked by projecting every vertex."""

import hashlib
import json

import numpy as np
import pytest
import shapes
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from rooms import MODELS, box, cornell

import raster
from raster import Camera, Mesh, RasterError, Scene
from raster._native.outlines import Outline, SceneOutline
from raster._native.poses import Poses
from raster.cli import main

FILL = 1 / 1.087
Y_TO_Z = np.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)])
SMALL = {"width": 96, "height": 72}


def cube(side=1.0, center=(0, 0, 0)):
    corners, faces = shapes.box()
    return Mesh(corners / 2 * side + center, faces)


def shards(seed, count=60):
    random = np.random.default_rng(seed)
    points = random.normal(size=(3 * count, 3)) * random.uniform(0.2, 3, 3) + random.uniform(-9, 9, 3)
    return Mesh(points, np.arange(3 * count).reshape(-1, 3))


def joined(*meshes):
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
    return Mesh(np.vstack([mesh.vertices for mesh in meshes]), np.vstack(faces))


def camera_of(scene, camera=None, **options):
    return raster.render(scene, camera, **SMALL | options).camera


def span(camera, points):
    """The least and the greatest x and y, from -1 to 1 across the picture."""
    places = 2 * (camera.project(points)[0] + 0.5) / camera.size - 1
    return places.min(0), places.max(0)


def assert_fills(camera, points, fill=FILL):
    low, high = span(camera, points)
    assert_allclose(low, -high, atol=1e-6)
    assert high.max() == pytest.approx(fill, abs=1e-6)


@pytest.mark.parametrize("count", [1, 40, 3000])
def test_an_outline_finds_the_farthest_vertex(count):
    random, mesh = np.random.default_rng(count), shards(count, count)
    matrices = np.tile(np.eye(4), (9, 1, 1))
    matrices[:, :3] = random.normal(size=(9, 3, 4))
    outline = SceneOutline((Outline(mesh.vertices, mesh.faces, 2),), np.zeros(9, np.int32), Poses(9).then(matrices, 99))
    points = np.vstack([mesh.transformed(matrix).vertices for matrix in matrices])
    for direction in random.normal(size=(30, 3)):
        assert_allclose(outline.farthest(tuple(direction)), points[np.argmax(points @ direction)])


@pytest.mark.parametrize("size", [(64, 64), (200, 50), (30, 90)])
@pytest.mark.parametrize("seed", range(4))
def test_the_default_view_is_filled_and_centred(seed, size):
    assert_fills(camera_of(shards(seed), width=size[0], height=size[1]), shards(seed).vertices)


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_a_tight_orbit_fills_the_picture_from_any_angle(seed, orthographic):
    azimuth, elevation, fov, margin = np.random.default_rng(seed).uniform((0, -90, 5, 0), (360, 90, 100, 1))
    orbit = Camera.orbit(azimuth, elevation, fov=fov, fit="tight", margin=margin, orthographic=orthographic)
    camera = camera_of(shards(seed), orbit)
    assert_fills(camera, shards(seed).vertices, 1 / (1 + margin))
    assert_array_equal(camera.R, Camera.orbit(azimuth, elevation).R)
    assert camera.perspective != orthographic and camera.project(shards(seed).vertices)[1].min() > 0


@pytest.mark.parametrize("orthographic", [False, True])
def test_a_tight_orbit_keeps_its_target_and_distance(orthographic):
    mesh, options = cube(), {"fit": "tight", "target": (0.4, 0.3, 0), "orthographic": orthographic}
    camera = camera_of(mesh, Camera.orbit(**options))
    assert_allclose(span(camera, [(0.4, 0.3, 0)]), 0, atol=1e-9)
    assert np.abs(span(camera, mesh.vertices)).max() == pytest.approx(FILL)
    assert np.linalg.norm(camera_of(mesh, Camera.orbit(distance=7, **options)).eye - (0.4, 0.3, 0)) == pytest.approx(7)


@pytest.mark.parametrize(("margin", "radius"), [(None, 1.04), (0, 1), (0.5, 1.5)])
def test_the_sphere_fit_has_its_margin(margin, radius):
    mesh, radius = cube(), radius * np.sqrt(0.75)
    assert np.linalg.norm(camera_of(mesh, Camera.orbit(margin=margin)).eye) == pytest.approx(
        radius / np.sin(np.pi / 12)
    )
    assert camera_of(mesh, Camera.orbit(margin=margin, orthographic=True)).K[1, 1] == pytest.approx(36 / radius)


@pytest.mark.parametrize("options", [{"fit": "snug"}, {"margin": -0.1}, {"margin": np.nan}, {"orthographic": "yes"}])
def test_a_bad_fit_is_named(options):
    with pytest.raises(RasterError, match=next(iter(options))):
        Camera.orbit(**options)


def test_the_eye_stays_clear_of_a_spike():
    spike = Mesh([(0, 0, 9), (1, 0, 0), (-1, 1, 0), (-1, -1, 0)], [(0, 1, 2), (0, 2, 3), (0, 3, 1)])
    camera = camera_of(spike, Camera.orbit(0, 0, fit="tight"))
    assert camera.eye[2] > 9.05 and np.abs(span(camera, spike.vertices)).max() < FILL


@pytest.mark.parametrize(("scale", "offset"), [(1e-30, 0), (1e30, 0), (1, 1e8)])
def test_scale_and_offset_do_not_matter(scale, offset):
    mesh = joined(cube(), cube(0.001, (90, 0, 0)))
    moved = mesh.transformed(shapes.moved(scale, (offset, 0, 0)))
    for placed in moved, Mesh(moved.vertices, moved.faces):
        assert_array_equal(raster.render(placed, **SMALL).mask, raster.render(mesh, **SMALL).mask)


STRAYS = {
    "point": [Mesh([(300, 0, 0)], [(0, 0, 0)])],
    "line from the model": [Mesh([(0, 0, 0), (0.1, 0.2, 0.3), (0.3, 0.6, 0.9)], [(0, 1, 2)])],
    "speck": [cube(0.01, (0, -40, 0))],
    "specks all around": [cube(0.002, place) for place in np.vstack([np.eye(3) * 9, np.eye(3) * -70])],
    "specks far and near": [cube(0.03, (1e12, 0, 0)), cube(0.001, (0, 0, -6))],
}


@pytest.mark.parametrize("name", STRAYS)
@pytest.mark.parametrize("ground", [False, True])
def test_strays_do_not_set_the_frame(name, ground):
    expected = camera_of(cube(), ground=ground).eye
    for scene in [cube(), *STRAYS[name]], joined(*STRAYS[name], cube()):
        assert_allclose(camera_of(scene, ground=ground).eye, expected)


@pytest.mark.parametrize("seed", range(12))
def test_the_quick_proof_of_no_speck_agrees_with_the_search(seed):
    """Only a geometry's faces try the quick proof. A scene's objects are always searched."""
    random = np.random.default_rng(seed)
    parts = [cube(0.3, place) for place in random.uniform(-1, 1, (40, 3))]
    parts.append(cube(0.001, random.permutation([random.uniform(1, 6), 0, 0])))
    assert_allclose(camera_of(joined(*parts)).eye, camera_of(parts).eye)


def test_an_object_scaled_to_nothing_does_not_set_the_frame():
    assert_fills(camera_of([cube(), cube().transformed(shapes.moved(0, (3, 0, 0)))]), cube().vertices)


PARTS = {
    "moon": [cube(0.05, (8, 0, 0))],
    "crumb close by": [cube(0.0005, (1.1, 0, 0))],
    "far twin": [cube(1, (300, 0, 0))],
    "antenna": [Mesh([(0, 0, 0), (1e-4, 0, 0), (0, 9, 0)], [(0, 1, 2)])],
    "swarm": [cube(0.01, (9, y, z)) for y in range(-3, 3) for z in range(-3, 3)],
}


@pytest.mark.parametrize("name", PARTS)
def test_real_small_parts_set_the_frame(name):
    whole = joined(cube(), *PARTS[name])
    for scene in whole, [cube(), *PARTS[name]]:
        assert_fills(camera_of(scene, width=800), whole.vertices)


@pytest.mark.parametrize("meshes", [[], [Mesh([(1, 2, 3), (2, 2, 3)], [(0, 1, 1)])]])
def test_a_scene_without_area_still_gets_a_camera(meshes):
    with pytest.warns(raster.RasterWarning, match="nothing is visible"):
        assert np.isfinite(camera_of(meshes, ground=True).eye).all()


@pytest.mark.parametrize("size", [(90, 90), (200, 60), (60, 120)])
@pytest.mark.parametrize("orthographic", [False, True])
def test_the_rig_s_ground_shadow_is_whole(size, orthographic):
    tower, orbit = cube().transformed(np.diag([1, 3, 1])), Camera.orbit(fit="tight", orthographic=orthographic)
    frame = raster.render(tower, orbit, ground=True, width=size[0], height=size[1])
    marked = (frame.color < 250).any(2)
    assert (marked & ~frame.mask).sum() > 100
    assert not marked[[0, -1]].any() and not marked[:, [0, -1]].any()
    assert max(marked.any(0).mean(), marked.any(1).mean()) == pytest.approx(FILL, abs=0.04)


def test_the_shadows_of_a_sun_and_a_lamp_are_framed():
    points, sun, lamp = shards(1).vertices, np.array([2, 1, -1]), shards(1).bounds[1] + (3, 9, 0)
    heights = points[:, 1:2] - points[:, 1].min()
    shadows = points - sun * heights, points - (lamp - points) * heights / (lamp - points)[:, 1:2]
    lights = [raster.DirectionalLight(sun), raster.PointLight(lamp)]
    for chosen in [0], [1], [0, 1]:
        camera = camera_of(shards(1), lights=[lights[i] for i in chosen], ground=True)
        assert_fills(camera, np.vstack([points, *(shadows[i] for i in chosen)]))


def test_endless_and_hidden_shadows_are_not_framed():
    lights = [raster.DirectionalLight((1, 0.01, 1)), raster.PointLight((2, 0.2, 2))]
    assert_fills(camera_of(cube(), lights=lights, ground=True), cube().vertices)
    assert_fills(camera_of(cube(), Camera.orbit(30, -40, fit="tight"), ground=True), cube().vertices)


@pytest.mark.parametrize("orthographic", [False, True])
def test_a_tight_turntable_turns_on_the_spot(orthographic):
    mesh = shards(2)
    turn = raster.turntable(mesh, frames=7, fit="tight", orthographic=orthographic, **SMALL)
    cameras = [frame.camera for frame in turn]
    axis = np.add(mesh.bounds.mean(0), [(0, 0, 0), (0, 1, 0)])
    for camera in cameras:
        assert_allclose(camera.project(axis)[0], cameras[0].project(axis)[0])
        assert_allclose(camera.project(axis)[1], cameras[0].project(axis)[1])
    spans = np.array([span(camera, mesh.vertices) for camera in cameras])
    assert_allclose(spans.min((0, 1)), -spans.max((0, 1)))
    assert spans.max() == pytest.approx(FILL)
    assert_array_equal(camera_of(shards(2), turn.cameras[3]).eye, cameras[3].eye)


@pytest.mark.parametrize("ground", [True, "soft"])
def test_a_turntable_keeps_its_ground_shadow_in_the_picture(ground):
    for frame in raster.turntable(cube(), frames=8, ground=ground, background=None, width=64, height=64):
        assert frame.alpha[~frame.mask].max() > 0.2
        assert max(frame.alpha[[0, -1]].max(), frame.alpha[:, [0, -1]].max()) < 0.02


def test_each_view_of_a_tight_set_is_filled():
    for orbit in *raster.views.axes(fit="tight", orthographic=True), *raster.views.sphere(3, fit="tight"):
        assert_fills(camera_of(shards(3), orbit), shards(3).vertices)


def test_a_room_is_seen_through_its_open_side():
    scene = cornell().replace(lights=None)
    camera = camera_of(scene)
    assert camera.eye[2] < 0 and camera.R[2].tolist() == [0, 0, 1]
    assert_array_equal(camera.eye, camera_of([*scene.meshes, cube(1, (1e5, 0, 0))]).eye)


@pytest.mark.parametrize("up", ["y", "z"])
@pytest.mark.parametrize("name", ["nut", "cornell"])
def test_every_renderer_takes_the_same_default_view(name, up):
    scene = Scene(raster.load(MODELS / f"{name}.obj").transformed(Y_TO_Z if up == "z" else np.eye(3)), up=up)
    solution, expected = raster.radiosity(scene, patches=16, samples=4, refinements=0), camera_of(scene)
    for frame in raster.trace(scene, samples=1, **SMALL), solution.render(**SMALL), solution.trace(samples=1, **SMALL):
        for part in "K", "R", "eye":
            assert_array_equal(getattr(frame.camera, part), getattr(expected, part))


def test_the_rig_that_radiosity_bakes_stands_along_the_scene_s_up():
    along_y, along_z = Scene(cube()), Scene(cube().transformed(Y_TO_Z), up="z")
    frames = [raster.radiosity(scene, patches=12, samples=16).render(**SMALL) for scene in (along_y, along_z)]
    assert_allclose(frames[0].color, frames[1].color, atol=2)


def test_pinned_default_views():
    """The tests above show that these are right. This one holds them to the same bits on every machine."""
    digest = hashlib.sha256()
    for name in "knot", "still_life", "cornell":
        for ground in False, True:
            camera = camera_of(MODELS / f"{name}.obj", ground=ground)
            digest.update(camera.K.tobytes() + camera.R.tobytes() + camera.eye.tobytes())
    assert digest.hexdigest()[:16] == "50f9991501ac91ea"


def test_a_tray_is_no_room():
    outside, inside = box((0, 0, 0), (4, 1, 3)), box((0.05, 0.05, 0.05), (3.95, 1, 2.95), inward=True)
    del outside[3], inside[3]
    for tray in outside, outside + inside:
        assert_array_equal(camera_of(tray).R, Camera.orbit().R)
    assert camera_of(inside).R[2].tolist() == [0, -1, 0]
    assert camera_of(outside + inside, lights=raster.PointLight((1, 0.5, 1))).R[2].tolist() == [0, -1, 0]


def test_a_closed_room_is_entered_only_if_its_light_is_inside():
    room = box((0, 0, 0), (2, 2, 2), inward=True)
    assert camera_of(room, lights=raster.PointLight((1, 1, 1))).eye.max() < 2
    for lights in None, raster.DirectionalLight((1, 2, 3)), raster.PointLight((5, 5, 5)):
        assert_array_equal(camera_of(room, lights=lights).R, Camera.orbit().R)


@pytest.mark.parametrize("camera", [None, Camera.orbit(100, 40), Camera.orbit(fit="tight", orthographic=True)])
@pytest.mark.parametrize("name", ["knot", "cornell"])
def test_a_scene_along_z_looks_like_its_twin_along_y(name, camera):
    mesh = raster.load(MODELS / f"{name}.obj")
    along_y = raster.render(mesh, camera, ground=True, **SMALL)
    along_z = raster.render(Scene(mesh.transformed(Y_TO_Z)).replace(up="z"), camera, ground=True, **SMALL)
    assert_allclose(along_z.camera.eye, Y_TO_Z @ along_y.camera.eye, atol=1e-9)
    assert_allclose(along_z.position, along_y.position @ Y_TO_Z.T, atol=1e-6)
    assert np.abs(along_z.color.astype(int) - along_y.color).mean() < 0.2


def test_up_is_checked():
    with pytest.raises(RasterError, match="up"):
        Scene([], up="x")


@pytest.mark.parametrize(
    "draw",
    [
        lambda *scene, **options: raster.render(*scene, **options).color,
        lambda *scene, **options: raster.trace(*scene, **options).color,
        lambda *scene, **options: raster.compare(*scene, **options).frames["phong"].color,
        lambda *scene, **options: raster.turntable(*scene, frames=2, **options)[1].color,
    ],
)
def test_background_and_lights_need_no_scene(draw):
    path, lights = MODELS / "knot.obj", [raster.DirectionalLight((1, 1, 1), "red")]
    expected = draw(Scene(path, background="navy", lights=lights), **SMALL)
    assert_array_equal(draw(path, background="navy", lights=iter(lights), **SMALL), expected)
    assert_array_equal(draw(Scene(path, lights=lights), background="navy", **SMALL), expected)


@pytest.mark.parametrize(
    ("words", "camera"),
    [
        ("", None),
        ("--azimuth 50", Camera.orbit(50)),
        ("--margin 0.3", Camera.orbit(fit="tight", margin=0.3)),
        ("--fit sphere --margin 0.3", Camera.orbit(margin=0.3)),
        ("--fit tight --orthographic --elevation 5", Camera.orbit(30, 5, fit="tight", orthographic=True)),
    ],
)
@pytest.mark.parametrize("up", ["y", "z"])
def test_commands_frame_as_the_library_does(words, camera, up, tmp_path):
    model, options = str(MODELS / "nut.obj"), [*words.split(), "--size", "96x72", "--up", up, "--ground"]
    expected = raster.render(Scene(model, up=up), camera, ground=True, **SMALL)
    assert not main(["render", model, "-o", str(tmp_path / "one.png"), *options])
    assert not main(["batch", model, "-o", str(tmp_path), *options])
    for path in "one.png", "nut.obj/000.png":
        assert np.abs(np.array(Image.open(tmp_path / path), int) - expected.color).mean() < 0.2
    assert_allclose(json.loads((tmp_path / "nut.obj/000.json").read_text())["K"], expected.camera.K)


def test_the_turntable_command_takes_a_fit(tmp_path):
    model, options = str(MODELS / "knot.obj"), ["--frames", "3", "--size", "96x72", "--fit", "tight", "--orthographic"]
    assert not main(["turntable", model, "-o", f"{tmp_path}/", *options])
    expected = raster.turntable(model, frames=3, fit="tight", orthographic=True, **SMALL)[2]
    assert_array_equal(Image.open(tmp_path / "002.png"), expected.color)


@pytest.mark.parametrize("views", [5, "sphere:7", "axes", "random:5"])
@pytest.mark.parametrize("ground", [True, "soft"])
@pytest.mark.parametrize("orthographic", [False, True])
def test_a_set_of_views_holds_its_ground_shadows_from_one_distance(views, ground, orthographic):
    tower = Scene(cube().transformed(np.diag([1, 2, 1])))
    cameras = raster.views.named(views, orthographic=orthographic).values()
    frames = [raster.render(tower, camera, ground=ground, width=64, height=64) for camera in cameras]
    for frame in frames:
        assert frame.color[[0, -1]].min() >= 250 and frame.color[:, [0, -1]].min() >= 250
        assert_allclose(frame.camera.project((0, 0, 0))[0], 31.5)
        assert_allclose(frame.camera.t, frames[0].camera.t, atol=1e-9)
        assert_allclose(frame.camera.K, frames[0].camera.K)


def test_a_set_keeps_the_bounding_sphere_if_it_is_asked_for_or_there_is_no_ground():
    expected = camera_of(cube(), Camera.orbit(), ground=True).eye
    assert_array_equal(camera_of(cube(), raster.views.ring(fit="sphere")[0], ground=True).eye, expected)
    assert_array_equal(camera_of(cube(), raster.views.ring()[0]).eye, expected)


def test_the_default_view_lights_a_room_from_within():
    room = Scene([*box((-2, -2, -2), (2, 2, 2), inward=True)[:5], cube(1, (0, -1.5, 0.5))])
    frame = raster.render(room, **SMALL)
    block, wall = (np.median(frame.color[(frame.object_id == i) & (frame.normal[..., 2] > 0.9)]) for i in (5, 4))
    assert wall - block > 40
    assert_array_equal(raster.render(room, frame.camera).color, frame.color)

    own = Camera.look_at(frame.camera.eye, (0, 0, 0))
    distant = raster.scene.lights.default_rig(own.axes)
    assert_array_equal(raster.render(room, own, **SMALL).color, raster.render(room, own, lights=distant, **SMALL).color)
