"""`raster batch` beside a pyrender loop, from OBJ files to PNGs: python benchmarks/batch.py --peer PYTHON

PYTHON is an interpreter with `pip install pyrender`, which pins old packages and so is best kept in its own venv.
It draws through EGL, which is Mesa llvmpipe where there is no GPU. Every time is that of a whole process.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

MODELS, VIEWS, SIDE = 200, 8, 256
PARTS = ("peer", "workers", "memory", "startup")


def write_models(folder, count):
    """Bumpy rings of 500 to 4,000 triangles, each a model.obj in its own folder, as data sets have them."""
    random = np.random.default_rng(0)
    for number in range(count):
        around, across = random.integers(25, 80), random.integers(10, 26)
        u, v = np.indices((around, across)).reshape(2, -1)
        a, b = u * 2 * np.pi / around, v * 2 * np.pi / across
        tube = random.uniform(0.3, 0.6) * (1 + 0.25 * np.sin(random.integers(2, 7) * a))
        ring = 1 + tube * np.cos(b)
        points = np.stack([ring * np.cos(a), ring * np.sin(a), tube * np.sin(b) + 0.3 * np.sin(2 * a)], axis=1)
        quads = np.stack([(u + i) % around * across + (v + j) % across for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))])
        faces = 1 + quads.T[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        path = folder / f"{number:05}" / "model.obj"
        path.parent.mkdir(parents=True)
        text = "v %.6f %.6f %.6f\n" * len(points) % tuple(points.ravel().tolist())
        path.write_text(text + "f %d %d %d\n" * len(faces) % tuple(faces.ravel().tolist()))


def peer_loop(source, output, share, shares, level):
    """The usual loop, with one renderer for all models, and the cameras that `raster batch --views 8` has."""
    os.environ["PYOPENGL_PLATFORM"] = "egl"
    np.infty = np.inf  # pyrender predates NumPy 2
    import pyrender
    import trimesh

    renderer = pyrender.OffscreenRenderer(SIDE, SIDE)
    material = pyrender.MetallicRoughnessMaterial(baseColorFactor=(0.42, 0.5, 0.62, 1), metallicFactor=0)
    for path in sorted(source.glob("*/model.obj"))[share::shares]:
        mesh = trimesh.load(path, process=False)
        center = mesh.bounds.mean(axis=0)
        distance = 1.04 * np.linalg.norm(mesh.vertices - center, axis=1).max() / np.sin(np.radians(15))
        scene = pyrender.Scene(bg_color=(1.0, 1.0, 1.0), ambient_light=(0.14, 0.14, 0.14))
        scene.add(pyrender.Mesh.from_trimesh(mesh, material=material))
        eye = scene.add(pyrender.PerspectiveCamera(np.radians(30)))
        scene.add(pyrender.DirectionalLight(intensity=2), parent_node=eye)
        folder = output / path.relative_to(source)
        folder.mkdir(parents=True)
        for view in range(VIEWS):
            pose = trimesh.transformations.euler_matrix(np.radians(-20), np.radians(30 + 360 * view / VIEWS), 0)
            pose[:3, 3] = center + distance * pose[:3, 2]
            scene.set_pose(eye, pose)
            Image.fromarray(renderer.render(scene)[0]).save(folder / f"{view:03}.png", compress_level=level)


def seconds(output, *commands):
    """Of the commands, run side by side into a fresh folder."""
    shutil.rmtree(output, ignore_errors=True)
    start = time.perf_counter()
    processes = [subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) for command in commands]
    assert {process.wait() for process in processes} == {0}
    return time.perf_counter() - start


def ours(source, output, *options):
    return [sys.executable, "-m", "raster", "batch", source, "-o", output, "--views", VIEWS, "--size", SIDE, *options]


def check(output, peer_output):
    """Both wrote every picture, and the outlines agree. The lighting is not the same."""
    pictures = sorted(output.rglob("*.png"))
    assert len(pictures) == len(list(peer_output.rglob("*.png"))) == MODELS * VIEWS
    for path in pictures[::37]:
        a, b = (np.asarray(Image.open(p)).min(axis=2) < 255 for p in (path, peer_output / path.relative_to(output)))
        assert (a & b).sum() > 0.98 * (a | b).sum() > 0, path


def against_peer(scratch, python):
    source, output, theirs = scratch / "models", scratch / "out", scratch / "peer"
    cores = len(os.sched_getaffinity(0))

    def loop(share, shares, level):
        return [python, __file__, "--loop", source, theirs, share, shares, level]

    time_ours = statistics.median(seconds(output, ours(source, output)) for _ in range(3))
    print(f"raster batch: {time_ours:.2f} s, {MODELS * VIEWS / time_ours:.0f} pictures a second")
    for name, commands in {
        "a pyrender loop": [loop(0, 1, 6)],
        "one loop for each core, with Pillow's fastest PNG": [loop(share, cores, 1) for share in range(cores)],
    }.items():
        time_peer = seconds(theirs, *commands)
        check(output, theirs)
        print(f"{name}: {time_peer:.2f} s, {time_peer / time_ours:.1f}x as long")


def workers(scratch):
    source, output = scratch / "models", scratch / "out"
    rounds = [[seconds(output, ours(source, output, "--workers", count)) for count in (1, 2)] for _ in range(3)]
    one, two = np.median(rounds, axis=0)
    print(f"one worker: {one:.2f} s; two: {two:.2f} s, {one / two:.2f}x as fast")
    print(f"a rerun, with nothing to do: {seconds(scratch / 'none', ours(source, output)):.2f} s")


def memory(scratch):
    write_models(scratch / "many", 10 * MODELS)
    for count, source in ((MODELS, scratch / "models"), (10 * MODELS, scratch / "many")):
        command = ours(source, scratch / f"out{count}")
        # Through a small process, since a child's peak starts from its parent's size.
        probe = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
        words = subprocess.check_output([sys.executable, "-c", probe, *map(str, command)], text=True).split()
        assert words[0] == f"{count:,}"
        print(f"{count:,} models: the largest process peaks at {int(words[-1]) / 1024:.1f} MB")


def startup(scratch, model):
    render = [sys.executable, "-m", "raster", "render", model, "-o", scratch / "one.png"]
    imports = [sys.executable, "-c", "import numpy, PIL.Image"]
    whole, floor = np.median([[seconds(scratch / "none", c) for c in (render, imports)] for _ in range(15)], axis=0)
    print(f"raster render: {1000 * whole:.0f} ms, {whole / floor:.2f}x the {1000 * floor:.0f} ms of the imports alone")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part; may be repeated")
    parser.add_argument("--peer", default=sys.executable, metavar="PYTHON", help="an interpreter that has pyrender")
    parser.add_argument("--model", default=Path(__file__).parents[1] / "models" / "knot.obj", help="for startup")
    parser.add_argument("--loop", nargs=5, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.loop:
        return peer_loop(*map(Path, args.loop[:2]), *map(int, args.loop[2:]))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_models(scratch / "models", MODELS)
        print(f"{MODELS} models, {VIEWS} views, {SIDE}x{SIDE}, 4 samples, {len(os.sched_getaffinity(0))} cores")
        parts = {
            "peer": lambda: against_peer(scratch, args.peer),
            "workers": lambda: workers(scratch),
            "memory": lambda: memory(scratch),
            "startup": lambda: startup(scratch, args.model),
        }
        for part in args.only or PARTS:
            parts[part]()


if __name__ == "__main__":
    main()
