"""Ctrl-C, running out of memory, and leaks, each in a process of its own."""

import subprocess
import sys
import textwrap

import pytest
from memory import counts_memory

PRELUDE = """
import _thread, os, signal, threading, time
import numpy as np
import raster

if os.name == "posix":
    import resource
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it

def sheets(count, **material):
    corners = np.tile([(-9e3, -9e3, 1.0), (-9e3, 3e4, 1), (3e4, -9e3, 1)], (count, 1))
    corners[:, 2] = -np.arange(3 * count)
    return raster.Mesh(corners, np.arange(3 * count).reshape(-1, 3), material=raster.Material(**material))

def pages(column):
    with open("/proc/self/statm") as file:
        return int(file.read().split()[column]) * resource.getpagesize()

def peak_memory():  # getrusage would count that of the process that started this one
    with open("/proc/self/status") as file:
        return 1024 * int(file.read().split("VmHWM:")[1].split()[0])
"""


def run(program):
    result = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(program)], capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


@pytest.mark.parametrize(
    "scene",
    [
        "sheets(100_000)",
        "sheets(300, opacity=0.001)",
        "raster.Scene(sheets(1), lights=[raster.PointLight((0, 0, -9))] * 1000)",
    ],
)
def test_ctrl_c_ends_a_frame_that_would_take_many_minutes(scene):
    assert run(f"""
        scene, camera = {scene}, raster.Camera.pixels()
        before = raster.render(scene, camera, width=4, height=4).color
        threading.Timer(0.3, _thread.interrupt_main).start()
        try:
            raster.render(scene, camera, width=8000, height=8000, samples=8, threads=2)
        except KeyboardInterrupt:
            print("stopped", np.array_equal(before, raster.render(scene, camera, width=4, height=4).color))
    """) == ["stopped", "True"]


@counts_memory
@pytest.mark.parametrize(
    ("scene", "size"),
    [("sheets(1)", (16000, 16000)), ("sheets(5000, opacity=0.5)", (8000, 40))],
    ids=["image", "kernel"],
)
def test_running_out_of_memory_is_a_memory_error(scene, size):
    assert run(f"""
        scene, camera = {scene}, raster.Camera.pixels()
        raster.render(scene, camera, width=40, height=40, threads=2)
        resource.setrlimit(resource.RLIMIT_AS, (pages(0) + 200_000_000,) * 2)
        try:
            raster.render(scene, camera, width={size[0]}, height={size[1]}, threads=2)
        except MemoryError:
            print("refused", raster.render(scene, camera, width=4, height=4).mask.all())
    """) == ["refused", "True"]


@counts_memory
def test_ten_thousand_renders_leak_no_memory():
    """A leak shows in every stretch, where the allocator's own growth comes now and then."""
    growth = run("""
        def frames(count):
            for i in range(count):
                mesh = sheets(2, opacity=(1, 0.5)[i % 2])
                way = ("phong", raster.illumination.phong)[i % 5 == 0]
                shading = ("phong", "gouraud", "flat")[i % 3]
                raster.render(mesh, width=24, height=20, shading=shading, illumination=way, buffers=["depth"])
        for _ in range(4):
            before = pages(1)
            frames(2500)
            print(pages(1) - before)
    """)
    assert min(map(int, growth)) < 2500 * 16


@counts_memory
def test_input_past_a_limit_is_refused_under_a_2_gb_cap():
    assert (
        run("""
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30,) * 2)
        for attempt in (
            lambda: raster.render(sheets(1), width=32768, height=32768),
            lambda: raster.Mesh(np.zeros((3, 3)), np.broadcast_to(0, (10**9, 3))),
            lambda: raster.Scene([sheets(10**5)] * 10**4),
            lambda: raster.Texture(np.broadcast_to(0.5, (30000, 30000, 3))),
            lambda: raster.render(raster.Scene(sheets(1), lights=[raster.PointLight((0, 0, 9))] * 999), shadows=True),
        ):
            try:
                attempt()
            except raster.RasterError as error:
                print("past the limit" in str(error))
    """)
        == ["True"] * 5
    )


@counts_memory
def test_a_forked_child_that_cannot_start_a_thread_renders_alone():
    assert (
        run("""
        scene, camera = sheets(2), raster.Camera.pixels()
        expected = raster.render(scene, camera, width=64, height=64, threads=2).color
        for spare in range(0, 1 << 24, 1 << 21):  # no room for a stack, room for nothing else, and enough
            if not os.fork():
                signal.alarm(20)
                resource.setrlimit(resource.RLIMIT_AS, (pages(0) + spare,) * 2)
                try:
                    same = np.array_equal(raster.render(scene, camera, width=64, height=64, threads=2).color, expected)
                except MemoryError:
                    same = True
                os._exit(not same)
            print(os.wait()[1])
    """)
        == ["0"] * 8
    )


@counts_memory
@pytest.mark.parametrize("shading", ["phong", "gouraud", "flat"])
def test_memory_follows_the_meshes_and_not_their_instances(shading):
    (growth,) = run(f"""
        y, x = np.mgrid[:188, :188].reshape(2, -1)
        corner = np.arange(188 * 188).reshape(188, 188)[:-1, :-1].reshape(-1, 1)
        mesh = raster.Mesh(np.c_[x, y, x % 7] / 200, (corner + [0, 1, 189, 0, 189, 188]).reshape(-1, 3))
        poses = np.tile(np.eye(4), (1000, 1, 1))
        poses[:, :3, 3] = np.mgrid[:10, :10, :10].reshape(3, -1).T
        before = pages(1)
        scene = raster.Scene([mesh] * 1000).with_poses(poses)
        assert raster.render(scene, width=400, shading={shading!r}, threads=2).alpha.mean() > 0.2
        print(peak_memory() - before)
    """)
    assert int(growth) < 200e6  # one copy of the vertices for each would take 560 MB


@counts_memory
def test_shadows_of_many_instances_take_no_copy_of_them():
    grown, darker = run("""
        y, x = np.mgrid[:101, :101].reshape(2, -1) / 100
        corner = np.arange(101 * 101).reshape(101, 101)[:-1, :-1].reshape(-1, 1)
        tile = raster.Mesh(np.c_[x, x * y, y], (corner + [0, 102, 1, 0, 101, 102]).reshape(-1, 3))
        poses = np.tile(np.eye(4), (1000, 1, 1))
        poses[:, :3, 3] = np.random.default_rng(0).uniform(0, 10, (1000, 3))
        scene, camera = raster.Scene([tile] * 1000).with_poses(poses), raster.Camera.look_at((5, 9, 12), (5, 9, 5))
        plain = raster.render(scene, camera, width=64, height=64).color
        before = peak_memory()
        shadowed = raster.render(scene, camera, width=64, height=64, shadows=True).color
        print(peak_memory() - before, (shadowed < plain).any(2).sum())
    """)
    assert int(grown) < 40e6 and int(darker) > 100  # 2 bytes for each of the 20 million faces
