"""Rays meet a posed mesh as one that was built where it stands, and share one Bvh among all its poses."""

import subprocess
import sys

import numpy as np
import pytest
import shapes
from memory import counts_memory
from rooms import ball, from_above, level

import raster
from raster import AmbientLight, Camera, DirectionalLight, Material, Mesh, Scene
from raster.renderers import hierarchy
from raster.renderers.rays import emitters, picture

METHODS = pytest.mark.parametrize("method", ["whitted", "path"])
CAMERA = Camera.look_at((1, 2, 9), (0, 0, 0))
LIGHTS = [AmbientLight(0.2), DirectionalLight((1, 2, 3), 0.7)]


def random_poses(count):
    return shapes.random_poses(count, scales=(0.4, 0.9))


def built_in_place(mesh, pose):
    linear, turn = pose[:3, :3], [0, 2, 1] if np.linalg.det(pose) < 0 else [0, 1, 2]
    normals = mesh.vertices @ np.linalg.inv(linear)
    vertices = mesh.vertices @ linear.T + pose[:3, 3]
    return Mesh(vertices, mesh.faces[:, turn], normals=normals, material=mesh.materials[0])


def posed_and_built(*materials):
    balls, poses = [ball(steps=4, **material) for material in materials] * 3, random_poses(3 * len(materials))
    built = [built_in_place(mesh, pose) for mesh, pose in zip(balls, poses, strict=True)]
    return Scene(balls, lights=LIGHTS).with_poses(poses), Scene(built, lights=LIGHTS)


@METHODS
def test_a_posed_mesh_looks_like_one_built_in_place(method, monkeypatch):
    monkeypatch.setattr(picture, "can_focus", lambda material: False)  # so that a path that strays changes one pixel
    scenes = posed_and_built({"specular": 0.5}, {"mirror": 0.6}, {"diffuse": 0, "transmission": 1}, {"opacity": 0.6})
    ours, expected = (raster.trace(scene, CAMERA, method=method, width=80, samples=4) for scene in scenes)
    assert 0.15 < ours.alpha.mean() < 0.9
    assert (np.abs(ours.color.astype(int) - expected.color) > 1).mean() < 0.002


def test_posed_emitters_and_radiosity_give_the_light_of_those_built_in_place():
    scenes = posed_and_built({}, {"emission": 2})
    for draw in (
        lambda scene: raster.trace(scene, CAMERA, width=40),
        lambda scene: raster.radiosity(scene, patches=64, samples=32, refinements=0).render(CAMERA, width=40),
    ):
        ours, expected = (draw(scene).linear for scene in scenes)
        assert np.abs(ours - expected).mean() < 0.003


@METHODS
def test_with_poses_gives_the_pixels_of_transformed(method):
    mesh, poses = ball(mirror=0.3), random_poses(5)
    scenes = Scene([mesh] * 5).with_poses(poses), Scene([mesh.transformed(pose) for pose in poses])
    moved, built = (raster.trace(scene, method=method, width=40, samples=2).linear for scene in scenes)
    assert np.array_equal(moved, built)


@pytest.mark.parametrize("thickness", [0, 1e-9, 1e-2])
def test_a_ball_that_its_pose_flattens_casts_the_shadow_of_a_disc(thickness):
    disc = ball(steps=16).transformed([(1, 0, 0, 0), (0, thickness, 0, 3), (0, 0, 1, 0), (0, 0, 0, 1)])
    scene = Scene([level(0, 9, diffuse=1), disc], lights=[DirectionalLight((0, 1, 0))])
    light = raster.trace(scene, from_above(1, view=4), width=64, height=64).linear
    assert 16 * (1 - light.mean()) == pytest.approx(np.pi, rel=0.01)


@METHODS
@pytest.mark.parametrize("listed_faces", [0, emitters.LISTED_FACES], ids=["shared", "listed"])
def test_instances_of_an_emissive_ball_light_by_their_form_factors(method, listed_faces, monkeypatch):
    monkeypatch.setattr(emitters, "LISTED_FACES", listed_faces)
    lamp, places = ball(steps=24, emission=3, diffuse=0), [(-2, 2, 0.5), (0, 3, 0.25), (3, 2, 1)]
    lamps = [lamp.transformed([(r, 0, 0, x), (0, r, 0, y), (0, 0, r, 0), (0, 0, 0, 1)]) for x, y, r in places]
    factor = sum(r * r * y / (x * x + y * y) ** 1.5 for x, y, r in places)
    scene = Scene([level(0, 0.1, diffuse=0.5), *lamps])
    frame = raster.trace(scene, from_above(0.5, 1e-4), method=method, width=1, height=1, samples=32768)
    assert frame.linear[0, 0] == pytest.approx(1.5 * factor, rel=0.01)


def test_one_bvh_serves_every_pose_light_and_material(monkeypatch):
    made, make = [], hierarchy.BvhData
    monkeypatch.setattr(hierarchy, "BvhData", lambda **arrays: made.append(1) or make(**arrays))
    mesh = ball()
    scene = Scene([mesh, mesh.with_material(Material(diffuse="red"))])
    for variant in scene, scene.with_poses(random_poses(2)), scene.replace(lights=AmbientLight(1)), mesh:
        raster.trace(variant, width=20)
        raster.trace(variant, width=20, method="path", samples=1)
    assert made == [1]


@counts_memory
def test_a_thousand_instances_of_70_000_triangles_trace_in_under_300_mb():
    program = """
import numpy as np
import raster

y, x = np.mgrid[:189, :189].reshape(2, -1)
corner = np.arange(189 * 189).reshape(189, 189)[:-1, :-1].reshape(-1, 1)
mesh = raster.Mesh(np.c_[x, y, x % 7] / 200, (corner + [0, 1, 190, 0, 190, 189]).reshape(-1, 3))
poses = np.tile(np.eye(4), (1000, 1, 1))
poses[:, :3, 3] = np.mgrid[:10, :10, :10].reshape(3, -1).T
scene = raster.Scene([mesh] * 1000).with_poses(poses)
for method in "whitted", "path":
    assert raster.trace(scene, method=method, width=100, samples=1, threads=2).alpha.mean() > 0.2
print(*(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""
    peak = int(subprocess.run([sys.executable, "-c", program], stdout=subprocess.PIPE, check=True).stdout)
    assert peak * 1024 < 300e6
