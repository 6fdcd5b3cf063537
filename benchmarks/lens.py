"""A frame through a real lens, beside the same frame through a pinhole. Every frame has a new Camera and pose.

Each lens magnifies the middle of the picture as the pinhole does. The first frame of a lens also makes its table of
rays, and is timed apart. The exit status is 1 if a distorted frame costs over twice a plain one.
"""

import sys
from statistics import median
from typing import Any

import numpy as np
from timing import seconds
from workloads import FRAMES, HD, THREE_LAMPS, Workload

import raster

LENSES: dict[str, dict[str, Any]] = {
    "Pinhole": {},
    "k1 = −0.28": {"distortion": (-0.28, 0.07, 0.001, -0.002, 0)},
    "Rational": {"distortion": (0.9, 0.2, 0.001, 0.002, 0.01, 1.25, 0.4, 0.04)},
    "Fisheye": {"distortion": (-0.03, 0.01, -0.004, 0.001), "fisheye": True},
}
JOBS = [
    Workload(5_000, (640, 480), outputs=("depth",), distance=1.8),
    Workload(70_000, (640, 480), outputs=("color", "depth", "face_id"), distance=1.8),
    Workload(1_000, HD, distance=1.2),
    Workload(5_000, HD, textured=True, distance=1.8),
    Workload(70_000, (800, 600), samples=4, lamps=THREE_LAMPS, distance=1.8),
    Workload(1_000_000, HD, distance=1.8),
    Workload(1_000, (640, 480), moving=500, distance=1.8),
    Workload(2_000, (1280, 720), cull="back", layers=6, distance=1.8),
    Workload(20_000, (1280, 720), shadows=True, distance=1.8),
]
TARGET = 2


def draw(job: Workload, lens: dict[str, Any], frame: int) -> raster.Frame:
    """The pinhole's picture is 65° wide."""
    (width, height), focal = job.size, 0.78 * job.size[0]
    K = [(focal, 0, width / 2), (0, focal, height / 2), (0, 0, 1)]
    camera = raster.Camera.from_opencv(K, (np.pi + 0.25, frame / 50, 0), (0, 0, job.distance), size=job.size, **lens)
    scene = job.scene.with_poses(job.poses[frame]) if len(job.poses[frame]) > 1 else job.scene
    return raster.render(scene, camera, samples=job.samples, cull=job.cull, shadows=job.shadows, buffers=job.outputs)


def main() -> int:
    worst, tables = 0.0, {}
    print(f"| Frame | Pinhole, ms | {' | '.join(list(LENSES)[1:])} |\n|---|{'--:|' * len(LENSES)}")
    for job in JOBS:
        draw(job, {}, 0)
        firsts = [seconds(draw, job, lens, 0) for lens in LENSES.values()]
        tables.setdefault(job.size, max(firsts) - firsts[0])
        rounds = [[seconds(draw, job, lens, i % FRAMES) for lens in LENSES.values()] for i in range(16)]
        plain, *distorted = np.transpose(rounds)
        ratios = [median(times / plain) for times in distorted]
        worst = max(worst, *ratios)
        print(f"| {job} | {median(plain) * 1e3:.2f} | {' | '.join(f'{ratio:.2f}×' for ratio in ratios)} |")
    print("\nA lens's first frame takes up to this much longer:")
    print(", ".join(f"{extra * 1e3:.0f} ms at {width}x{height}" for (width, height), extra in tables.items()))
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
