"""`raster.load` and `load_scene` beside trimesh, on GLB files that trimesh writes: python benchmarks/load_glb.py

They take turns in one process, and each figure is the median of its rounds. trimesh runs with `process=False`, its
quickest way; for one mesh in world space it then calls `to_mesh`.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import numpy as np
import trimesh
from timing import timed

import raster


def balls(subdivisions, meshes, nodes, moved):
    """With normals. The nodes take the meshes in turn."""
    scene, random = trimesh.Scene(), np.random.default_rng(0)
    ball = trimesh.creation.icosphere(subdivisions)
    for number in range(meshes):
        normals = ball.vertices.copy()
        scene.geometry[f"m{number}"] = trimesh.Trimesh(normals * (1 + number), ball.faces, vertex_normals=normals)
    for number in range(nodes):
        matrix = trimesh.transformations.random_rotation_matrix(random.random(3)) if moved else np.eye(4)
        scene.graph.update(f"n{number}", matrix=matrix, geometry=f"m{number % meshes}")
    return scene.export(file_type="glb", include_normals=True)


KINDS = {
    "one mesh": (7, 1, 1, False),
    "one mesh, turned": (7, 1, 1, True),
    "300 meshes": (3, 300, 300, True),
    "1,000 nodes of 10 meshes": (2, 10, 1000, True),
}
LOADERS = [
    raster.load,
    lambda path: trimesh.load_scene(path, process=False).to_mesh(),
    raster.load_scene,
    lambda path: trimesh.load_scene(path, process=False),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    print(
        f"{'file':26}{'MB':>6}"
        + "".join(f"{name:>15}{'trimesh':>9}{'ratio':>7}" for name in ("load ms", "load_scene ms"))
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "balls.glb")
        for kind, shape in KINDS.items():
            size = path.write_bytes(balls(*shape)) / 1e6
            ours, peer = (load(path) for load in LOADERS[:2])
            assert ours.faces.shape == peer.faces.shape and np.allclose(ours.bounds, peer.bounds)
            rounds = [[1000 * timed(load, path)[0] for load in LOADERS] for _ in range(args.rounds)]
            pairs = np.reshape([statistics.median(times) for times in zip(*rounds, strict=True)], (2, 2))
            print(f"{kind:26}{size:6.1f}" + "".join(f"{a:15.1f}{b:9.1f}{b / a:7.1f}" for a, b in pairs))


if __name__ == "__main__":
    main()
