"""`raster.load` beside tinyobjloader, on OBJ files of 40 MB that this script writes: python benchmarks/load.py

The two take turns in one process, and each figure is the median of its rounds. tinyobjloader is timed for parsing
and triangulating alone, without handing its arrays to Python.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import numpy as np
import tinyobjloader
from timing import timed

import raster

# Each kind of file: the bytes that it takes for a vertex, the form of a number, and the form of a corner.
KINDS = {
    "scan: v, triangles": (71, "%.6f", "{0}"),
    "textured: v vt vn, triangles": (190, "%.6f", "{0}/{0}/{0}"),
    "modelled: v vn, quads": (118, "%.6f", "{0}//{0}"),
    "17 digits: v, triangles": (102, "%.17g", "{0}"),
}


def write_terrain(path, kind, megabytes):
    """A rough height field, so that no number's length or sign can be guessed from the last."""
    vertex_bytes, number, corner = KINDS[kind]
    side = int((megabytes * 1e6 / vertex_bytes) ** 0.5)
    random = np.random.default_rng(0)
    grid = np.indices((side, side)).reshape(2, -1).T / side
    lists = {"v": np.c_[40 * grid - 20, np.zeros(side * side)] + random.normal(0, 0.004, (side * side, 3))}
    if corner.count("{") == 3:
        lists["vt"] = grid
    if "/" in corner:
        lists["vn"] = random.normal(0, 0.5, (side * side, 3))
    first = np.arange(1, side * side + 1).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = first + np.array([0, side, side + 1, 1])
    if "triangles" in kind:
        faces = faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    with open(path, "w") as file:
        for keyword, rows in lists.items():
            file.write((keyword + f" {number}" * rows.shape[1] + "\n") * len(rows) % tuple(rows.ravel().tolist()))
        line = " ".join(["f", *(corner.replace("0", str(k)) for k in range(faces.shape[1]))]) + "\n"
        file.writelines(line.format(*face) for face in faces.tolist())


def load_peer(path):
    reader = tinyobjloader.ObjReader()
    assert reader.ParseFromFile(str(path))
    return reader


def check(mesh, reader):
    vertices = np.reshape(reader.GetAttrib().vertices, (-1, 3))  # its numpy_ methods are wrong under NumPy 2
    faces = np.reshape([index.vertex_index for index in reader.GetShapes()[0].mesh.indices], (-1, 3))
    np.testing.assert_allclose(mesh.vertices, vertices, rtol=1e-6, atol=1e-9)
    assert mesh.faces.shape == faces.shape
    if mesh.geometry.diagonals is None:  # the two may cut a quad differently
        np.testing.assert_array_equal(mesh.faces, faces)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=40)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    print(f"{'file':30}{'MB':>6}{'raster MB/s':>13}{'tinyobjloader':>15}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "terrain.obj")
        for kind in KINDS:
            write_terrain(path, kind, args.megabytes)
            check(raster.load(path), load_peer(path))
            rounds = [(timed(raster.load, path)[0], timed(load_peer, path)[0]) for _ in range(args.rounds)]
            ours, peer = map(statistics.median, zip(*rounds, strict=True))
            size = path.stat().st_size / 1e6
            print(f"{kind:30}{size:6.1f}{size / ours:13.0f}{size / peer:15.0f}{peer / ours:7.1f}")


if __name__ == "__main__":
    main()
