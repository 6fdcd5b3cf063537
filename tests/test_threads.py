"""Many threads at once get the bytes that one does. `make free-threaded` runs these with no interpreter lock."""

import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from threading import Barrier

import numpy as np
import pytest
from coplanar_scenes import sign_on_wall
from samples import MODELS, SPHERE, python

import raster
from raster._native import isa, tasks

THREADS = 8
SIZE = {"width": 48, "height": 36}
LAMPS = [[raster.PointLight((3, 4, k))] for k in range(3)]


def together(work):
    """`work(i)` on each of the threads, which start at one moment."""
    start = Barrier(THREADS)

    def run(i):
        start.wait()
        return work(i)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(run, range(THREADS)))


def fresh_scene():
    """Nothing of it is prepared yet. It has textures, glass, instances, faces in one plane, points and lines."""
    random = np.random.default_rng(0)
    ball = raster.load(SPHERE).with_material(raster.Material(metallic=1, roughness=0.3))
    points = random.uniform(-1, 1, (30, 3))
    marks = raster.Points(points, scalars=points[:, 0]), raster.Lines(points)
    objects = [raster.load(MODELS / "still_life.obj"), ball, ball, *sign_on_wall(6, 2), *marks]
    poses = np.tile(np.eye(4), (len(objects), 1, 1))
    poses[1:5, :3, 3] = (-2, 1, 0), (2, 1, 0), (0, 3, 0), (0, 3, 0)
    return raster.Scene(objects).with_poses(poses)


WAYS = {
    "default": lambda scene, i: raster.render(scene, **SIZE, threads=1 + i % 3),
    "gouraud": lambda scene, i: raster.render(scene, raster.Camera.orbit(40 * i), **SIZE, shading="gouraud"),
    "lamps": lambda scene, i: raster.render(scene.replace(lights=LAMPS[i % 3]), **SIZE, shadows=True),
    "function": lambda scene, i: raster.render(scene, **SIZE, illumination=raster.illumination.phong, threads=2),
    "studio": lambda scene, i: raster.render(scene, raster.Camera.orbit(90 * (i % 2)), **SIZE, look="studio"),
    "section": lambda scene, i: raster.render(scene, **SIZE, edges=True, section=((0, 0, i % 2), (0, 0, 1))),
    "rays": lambda scene, i: raster.trace(scene, **SIZE, method=("whitted", "path")[i % 2], samples=1, threads=2),
}


@pytest.mark.parametrize("way", WAYS)
def test_threads_prepare_and_render_one_scene(way):
    def digest(scene, i):
        frame = WAYS[way](scene, i)
        return frame.color.tobytes(), frame.face_id.tobytes()

    alone, shared = fresh_scene(), fresh_scene()
    assert together(lambda i: digest(shared, i)) == [digest(alone, i) for i in range(THREADS)]


def test_threads_pass_on_workspaces_and_shadow_grids():
    mesh = raster.load(SPHERE)

    def frames(i):
        scenes = (raster.Scene(mesh, lights=lamps) for lamps in LAMPS * 5)
        return [raster.render(scene, width=8 + 8 * i, height=16, shadows=True).color.tobytes() for scene in scenes]

    assert together(frames) == list(map(frames, range(THREADS)))


def test_threads_get_the_same_buffer_of_one_frame():
    frame = raster.render(SPHERE, **SIZE)
    assert all(depth is frame.depth for depth in together(lambda i: frame.depth))


def test_tasks_that_fail_together_raise_one_of_their_errors():
    def fail(i):
        raise KeyError(i)

    for _ in range(200):
        with pytest.raises(KeyError, match=r"\d"):
            tasks.each(fail, THREADS, THREADS)


def test_threads_are_the_first_to_use_the_package():
    program = """
import sys, threading, raster
names = ["render", "trace", "load", "Scene", "compare", "batch", "Mesh", "radiosity"]
start, pictures = threading.Barrier(len(names)), []
def use(name):
    start.wait()
    getattr(raster, name)
    pictures.append(raster.render(sys.argv[1], width=32).color.tobytes())
threads = [threading.Thread(target=use, args=(name,)) for name in names]
[thread.start() for thread in threads], [thread.join() for thread in threads]
print(len(pictures), len(set(pictures)))
"""
    assert python("-c", program, MODELS / "still_life.obj").communicate() == ("8 1\n", "")


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python always has the lock")
def test_no_kernel_turns_the_interpreter_lock_on():
    names = [module.name for module in iter_modules([str(Path(isa.__file__).parent)])]
    for name in names:
        if isa.AVX2 or not name.endswith("_avx2"):
            import_module(f"raster._native.{name}")
    assert "rasterizer" in names and not sys._is_gil_enabled()
