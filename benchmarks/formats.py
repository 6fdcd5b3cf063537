"""`raster.load` beside trimesh on PLY, STL and OFF files that this script writes: python benchmarks/formats.py

The loaders take turns in one process, and each figure is the median of its rounds. trimesh runs with process=False, so
it does not weld an STL's vertices, as raster does. "of OBJ" is raster's bytes a second over those for the same mesh as
OBJ. "peak" is the growth of a new process's resident memory while raster loads, over the file's size (Linux).
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import trimesh
from timing import timed

import raster

PEAK = """
import re, sys, raster.formats.obj, raster.formats.off, raster.formats.ply, raster.formats.stl
kilobytes = lambda name: int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
before = kilobytes("VmRSS")
raster.load(sys.argv[1])
print(1024 * (kilobytes("VmHWM") - before))
"""


def rows(form, array):
    return (form * len(array) % tuple(array.ravel().tolist())).encode()


def records(*columns):
    return np.hstack([np.ascontiguousarray(column).view(np.uint8) for column in columns]).tobytes()


def files(triangles):
    """A rough height field in each form, by a label that ends in the extension."""
    side = int((triangles / 2) ** 0.5) + 1
    grid = np.indices((side, side)).reshape(2, -1).T / side
    points = np.c_[40 * grid - 20, np.zeros(len(grid))] + np.random.default_rng(0).normal(0, 0.004, (len(grid), 3))
    quads = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1) + np.array([0, side, side + 1, 1])
    faces = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)

    def ply(kind, count, extra=""):
        vertex = f"element vertex {len(points)}\n" + "".join(f"property float {axis}\n" for axis in "xyz") + extra
        face = f"element face {count}\nproperty list uchar int vertex_indices\n"
        return f"ply\nformat {kind} 1.0\n{vertex}{face}end_header\n".encode()

    def polygons(array, kind="<i4"):
        return records(np.full((len(array), 1), array.shape[1], np.uint8), array.astype(kind))

    yield "text obj", rows("v %.6f %.6f %.6f\n", points) + rows("f %d %d %d\n", faces + 1)
    body = rows("%.6f %.6f %.6f\n", points) + rows("3 %d %d %d\n", faces)
    yield "text ply", ply("ascii", len(faces)) + body
    yield "text off", f"OFF\n{len(points)} {len(faces)} 0\n".encode() + body
    facet = "facet normal 0 0 1\n outer loop\n" + "  vertex %e %e %e\n" * 3 + " endloop\nendfacet\n"
    yield "text stl", b"solid\n" + rows(facet, points[faces]) + b"endsolid\n"
    singles, little = points.astype("<f4"), partial(ply, "binary_little_endian")
    yield "binary ply", little(len(faces)) + singles.tobytes() + polygons(faces)
    body = points.astype(">f4").tobytes() + polygons(faces, ">i4")
    yield "big-endian ply", ply("binary_big_endian", len(faces)) + body
    extra = "".join(f"property {kind}\n" for kind in ("float nx", "float ny", "float nz"))
    extra += "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    body = records(singles, singles, (points * 6 + 128).astype(np.uint8)) + polygons(faces)
    yield "normals, colours ply", little(len(faces), extra) + body
    half = len(quads) // 2
    body = singles.tobytes() + polygons(quads[:half]) + polygons(faces[2 * half :])
    yield "mixed polygons ply", little(len(faces) - half) + body
    spare = np.zeros((len(faces), 12), np.uint8)
    body = records(spare, singles[faces].reshape(-1, 9), spare[:, :2])
    yield "binary stl", bytes(80) + len(faces).to_bytes(4, "little") + body


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triangles", type=int, default=500_000)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    peer = partial(trimesh.load_mesh, process=False)
    print(f"{'file':22}{'MB':>6}{'ms':>7}{'MB/s':>7}{'of OBJ':>8}{'peak':>6}{'trimesh ms':>12}{'ratio':>7}")
    obj_speed = None
    with tempfile.TemporaryDirectory() as folder:
        for label, content in files(args.triangles):
            path, size = Path(folder, f"terrain.{label[-3:]}"), len(content)
            path.write_bytes(content)
            try:
                slow, theirs = timed(peer, path)
            except ValueError:  # trimesh refuses binary polygons of several sizes
                theirs = None
            if theirs is not None:
                mesh = raster.load(path)
                np.testing.assert_allclose(mesh.vertices[mesh.faces], theirs.triangles, rtol=1e-6)
            loaders = [raster.load] + [peer] * (theirs is not None and "text" not in label)  # its text takes seconds
            rounds = [[timed(load, path)[0] for load in loaders] for _ in range(args.rounds)]
            ours, other, *_ = *map(statistics.median, zip(*rounds, strict=True)), slow
            obj_speed = obj_speed or size / ours
            peak = int(subprocess.check_output([sys.executable, "-c", PEAK, path])) / size
            row = f"{label:22}{size / 1e6:6.1f}{ours * 1e3:7.1f}{size / ours / 1e6:7.0f}{size / ours / obj_speed:8.2f}"
            print(f"{row}{peak:6.1f}" + ("" if theirs is None else f"{other * 1e3:12.1f}{other / ours:7.1f}"))


if __name__ == "__main__":
    main()
