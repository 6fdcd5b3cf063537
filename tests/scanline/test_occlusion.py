"""Ambient occlusion and the soft ground, against form factors and against paths."""

import numpy as np
import pytest
import shapes
from shapes import box, floor, moved, sphere

import raster
from raster import AmbientLight, Camera, Material, Mesh, Scene
from raster.renderers.scanline import occlusion

WHITE = Material(diffuse=1, specular=0)
SOOT = Material(diffuse=0, specular=0)
SIZE = {"width": 160, "height": 120}


def under_sky(*meshes, **options):
    return Scene([mesh.with_material(WHITE) for mesh in meshes], lights=AmbientLight(1), **options)


def ball(height=1.0, levels=4):
    return Mesh(*sphere(levels)).transformed(moved(1, (0, height, 0)))


def yard(matrix=None):
    """A ball and two boxes that pass through each other and through the floor."""
    meshes = Mesh(*floor(4)), ball(), Mesh(*box((1.2, -1, -1), (2.4, 1.5, 0.5))), Mesh(*box((-3, -1, -2), (2, 1, -0.8)))
    return under_sky(*(mesh if matrix is None else mesh.transformed(matrix) for mesh in meshes))


def openness(scene, camera=None, **options):
    frame = raster.render(scene, camera, occlusion=True, **{**SIZE, "samples": 1, **options})
    return frame, frame.linear[..., 0]


@pytest.mark.parametrize("shading", ["flat", "gouraud", "phong"])
def test_a_ball_hides_its_form_factor_of_a_vast_floor(shading):
    """A black unit ball at height h hides h / d³ of the sky, at a distance d from its centre."""
    camera = Camera.look_at((0, 6, 9), (0, 0, 0))
    scene = Scene([Mesh(*floor(1000), material=WHITE), ball(1.2).with_material(SOOT)], lights=AmbientLight(1))
    frame, light = openness(scene, camera, shading=shading)
    distance = np.linalg.norm(frame.position - (0, 1.2, 0), axis=2)
    error = np.abs(light - (1 - 1.2 / distance**3))[frame.object_id == 0]
    assert error.mean() < 0.01 and error.max() < 0.06


@pytest.mark.parametrize("albedo", [0.2, 0.8])
@pytest.mark.parametrize("meshes", [yard().meshes, [raster.load(shapes.MODELS / "knot.obj")]], ids=["yard", "knot"])
def test_it_removes_most_of_the_error_against_paths(meshes, albedo):
    scene = Scene([mesh.with_material(Material(diffuse=albedo, specular=0)) for mesh in meshes], lights=AmbientLight(1))
    frame, light = openness(scene, width=96, height=72, samples=4)
    truth = raster.trace(scene, frame.camera, method="path", max_depth=1, samples=64).linear[..., 0]
    inside = frame.alpha == 1
    assert np.abs(light - truth)[inside].mean() < 0.5 * np.abs(albedo - truth)[inside].mean()


@pytest.mark.parametrize("mesh", [Mesh(*box()), ball(levels=2), Mesh(*floor(1))], ids=["box", "coarse ball", "floor"])
def test_a_convex_shape_is_unchanged(mesh):
    plain, occluded = (raster.render(mesh, occlusion=on, **SIZE).color.astype(int) for on in (False, True))
    assert np.abs(plain - occluded).max() <= 1


def test_a_near_object_leaves_no_halo_on_a_far_wall():
    wall, camera = Mesh(*box((-30, -30, -31), (30, 30, -30))), Camera.look_at((0, 0, 6), (0, 0, 0))
    frame, light = openness(under_sky(wall, ball(0)), camera)
    assert light[frame.object_id == 0].min() > 0.99


def test_it_is_steady_and_smooth_across_a_turn():
    scene, seen = yard(), []
    points = np.array([(x, 0, z) for x in np.linspace(-1.5, 0.9, 9) for z in (1.2, 1.6, 2.5)])
    for azimuth in (-30, -17, 0, 11):
        frame, light = openness(scene, Camera.orbit(azimuth, 60), width=400, height=300)
        columns, rows = np.rint(frame.camera.project(points)[0]).astype(int).T
        assert (frame.object_id[rows, columns] == 0).all()
        seen.append(light[rows, columns])
        bends = light[rows, columns - 1] - 2 * light[rows, columns] + light[rows, columns + 1]
        assert np.abs(bends).max() < 0.01
    assert np.ptp(seen, axis=0).max() < 0.015 < 0.1 < np.ptp(seen)


def test_no_darkness_leaks_from_under_a_wall():
    """Beside an endless wall half of the sky is left, and more beside a low one."""
    scene = under_sky(Mesh(*floor(4)), Mesh(*box((-1, -1, -1), (1, 1, 1))))
    assert openness(scene, Camera.orbit(37, 15), samples=4, width=400, height=300)[1].min() > 0.45


def test_a_closed_room_is_lit_and_darker_in_its_corners():
    light = openness(under_sky(Mesh(*box())), Camera.look_at((0, 0, 0.9), (0, 0, -1), fov=70))[1]
    assert 0.1 < light.min() < 0.8 * light[60, 80]


def test_no_pixel_depends_on_threads_earlier_frames_or_the_tables_room(monkeypatch):
    first = openness(yard(), threads=1, samples=4)[1]
    used = yard()
    openness(used, Camera.orbit(100)), openness(used, Camera.orbit(20, distance=4))
    assert np.array_equal(openness(used, threads=3, samples=4)[1], first)
    monkeypatch.setattr(occlusion, "_table", lambda *_: np.zeros((64, 8), np.uint64))
    assert np.array_equal(openness(yard(), threads=3, samples=4)[1], first)


@pytest.mark.parametrize("matrix", [moved(1e-7), moved(3e8), moved(1, (4e6, -1e5, 77))], ids=["tiny", "vast", "far"])
def test_scale_and_offset_do_not_matter(matrix):
    here, there = (raster.render(s, occlusion=True, ground="soft", **SIZE).color for s in (yard(), yard(matrix)))
    assert np.abs(here.astype(int) - there).mean() < 0.1


def test_a_moved_mesh_is_measured_anew():
    nut, tilt = raster.load(shapes.MODELS / "nut.obj"), [[1, 0, 0], [0, 0, -1], [0, 1, 0]]
    raster.render(nut, look="studio", **SIZE)
    after, fresh = (
        raster.render(each.transformed(tilt), look="studio", **SIZE)
        for each in (nut, raster.load(shapes.MODELS / "nut.obj"))
    )
    assert np.array_equal(after.color, fresh.color)


def test_it_dims_a_rig_but_not_the_scenes_own_lamps_or_emission():
    def change(scene):
        plain, occluded = (raster.render(scene, occlusion=on, **SIZE).color.astype(int) for on in (False, True))
        return (plain - occluded).max()

    scene = yard()
    glowing = [mesh.with_material(Material(diffuse=0, specular=0, emission=0.5)) for mesh in scene.meshes]
    assert change(scene.replace(lights=None)) > 50
    assert change(scene.replace(lights=raster.DirectionalLight((1, 2, 3)))) == 0 == change(Scene(glowing))


def test_faint_faces_hide_nothing():
    veil = Mesh(*floor(2, 0.5), material=Material(opacity=0.2))
    scene = Scene([Mesh(*floor(2), material=WHITE), veil], lights=AmbientLight(1))
    frame, light = openness(scene, Camera.look_at((0, 0.25, 3), (0, 0, 0), fov=12))
    assert light[frame.object_id == 0].min() > 0.99


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("up", ["y", "z"])
def test_the_soft_shadow_is_round_under_a_ball_and_fades_inside_the_picture(up, orthographic):
    scene = Scene(Mesh(*sphere(4)), background=None, up=up)
    frame = raster.render(scene, Camera.orbit(25, 20, fit="tight", orthographic=orthographic), ground="soft", **SIZE)
    turns = np.linspace(-0.9, 0.9, 7) + np.radians(25)
    rings = []
    for radius in (0.45, 0.7, 0.95, 1.2):
        x, y, z = radius * np.sin(turns), -np.ones(7), radius * np.cos(turns)
        points = np.stack([x, y, z] if up == "y" else [x, -z, y], 1)
        columns, rows = np.rint(frame.camera.project(points)[0]).astype(int).T
        rings.append(frame.alpha[rows, columns])
    assert np.ptp(rings, axis=1).max() < 0.08 and (np.diff(np.mean(rings, 1)) < -0.05).all() and np.min(rings[0]) > 0.5
    assert max(frame.alpha[[0, -1]].max(), frame.alpha[:, [0, -1]].max()) < 0.02
    assert np.array_equal(frame.mask, raster.render(scene, frame.camera).mask)


@pytest.mark.parametrize("ground", [True, "soft"])
def test_trace_has_the_same_ground(ground):
    drawn, traced = (draw(ball(), ground=ground, **SIZE) for draw in (raster.render, raster.trace))
    bare = (drawn.alpha == 0) & (traced.alpha == 0)
    assert drawn.color[bare].min() < 200 and np.array_equal(drawn.color[bare], traced.color[bare])


def test_the_soft_ground_is_unseen_from_below_and_under_a_flat_scene():
    for mesh, camera in (ball(), Camera.orbit(0, -40)), (Mesh(*floor(1)), Camera.orbit()):
        plain, soft = (raster.render(mesh, camera, ground=ground, **SIZE).color for ground in (False, "soft"))
        assert np.array_equal(plain, soft)


@pytest.mark.parametrize("width", [70, 100])
def test_grooves_finer_than_the_lattice_have_no_black_dots(width):
    nut, camera = under_sky(raster.load(shapes.MODELS / "nut.obj")), Camera.orbit(10, 55, fit="tight")
    _, light = openness(nut, camera, width=width, height=width, samples=4)
    paths = raster.trace(nut, camera, method="path", max_depth=1, samples=64, width=width, height=width)
    assert (light / paths.linear[..., 0]).min() > 0.5
