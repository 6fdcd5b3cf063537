"""Ground truth beside what it is measured against: filling an array, and drawing the frame itself.

The two take turns on a moving camera, on every core. The exit status is 1 if a target is missed.
"""

import sys
from statistics import median
from time import perf_counter

import numpy as np
from timing import seconds
from workloads import ring

import raster

SIZE, OBJECTS, CHANNELS, ROUNDS = {"width": 640, "height": 480}, 20, 64, 30


def interpolation(kind: type[np.floating]) -> list[tuple[float, float]]:
    """Seconds to fill a new array, and to interpolate one. The second includes the pass for ids and weights."""
    mesh = raster.Mesh(*ring(70_000))
    values = np.random.default_rng(0).random((len(mesh.vertices), CHANNELS)).astype(kind)
    shape, pairs = (SIZE["height"], SIZE["width"], CHANNELS), []
    for turn in range(ROUNDS):
        frame = raster.render(mesh, raster.Camera.orbit(12 * turn, 40, fit="tight"), **SIZE)
        pairs.append((seconds(np.full, shape, 1, kind), seconds(frame.interpolate, values)))
    return pairs


def heap(triangles: int) -> raster.Scene:
    """Different meshes that hide each other. From the camera's orbit, some are cut by the picture's edge."""
    random, meshes = np.random.default_rng(0), []
    for number in range(OBJECTS):
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = np.linalg.qr(random.normal(size=(3, 3)))[0], random.uniform(-1, 1, 3) * (2, 0.5, 2)
        meshes.append(raster.Mesh(*ring(triangles, number)).normalized().transformed(pose))
    return raster.Scene(meshes)


def annotate(frame: raster.Frame) -> list[object]:
    return [(each.mask, each.full_mask, each.bbox, each.full_bbox, each.visible_fraction) for each in frame.objects]


def annotation(triangles: int) -> list[tuple[float, float]]:
    """Seconds to draw a frame, and to annotate it. The second includes the pass for ids."""
    scene, pairs = heap(triangles), []
    for turn in range(ROUNDS):
        start = perf_counter()
        frame = raster.render(scene, raster.Camera.orbit(12 * turn, 40, distance=6.5), **SIZE)
        pairs.append((perf_counter() - start, seconds(annotate, frame)))
    return pairs


def main() -> int:
    rows = {
        f"{CHANNELS} channels of {kind.__name__}, against `np.full`": interpolation(kind)
        for kind in (np.float32, np.float64)
    }
    for triangles in 2_000, 20_000:
        rows[f"{OBJECTS} objects of {triangles:,} triangles, against their frame"] = annotation(triangles)
    print("| At {width}x{height} | Yardstick, ms | Ground truth, ms | Cost (at most 2) |".format(**SIZE))
    print("|---|--:|--:|--:|")
    costs = []
    for name, pairs in rows.items():
        yardstick, ours = np.transpose(pairs[1:])  # the first prepares the meshes
        costs.append(median(ours / yardstick))
        print(f"| {name} | {median(yardstick) * 1e3:.2f} | {median(ours) * 1e3:.2f} | {costs[-1]:.2f} |")
    return int(max(costs) > 2)


if __name__ == "__main__":
    sys.exit(main())
