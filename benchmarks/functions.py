"""An illumination function in Python beside the compiled twin, under Phong shading.

The two take turns on a moving camera. The exit status is 1 if the pictures differ, or if the function takes over twice
as long.
"""

import sys
from statistics import median
from time import perf_counter

import numpy as np
from workloads import FRAMES, HD, THREE_LAMPS, Workload

import raster
from raster import illumination

TARGET = 2
JOBS = [
    Workload(5_000, (256, 256), samples=4),
    Workload(20_000, (800, 600), samples=4),
    Workload(70_000, (800, 600), samples=4, lamps=THREE_LAMPS),
    Workload(70_000, HD),
    Workload(1_000, HD),
]


def users_function(surface: illumination.Surface, to_light: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The renderer cannot know that this is its own model, so it checks the answers."""
    return illumination.blinn_phong(surface, to_light)


def missed(job: Workload) -> bool:
    """Print its row."""
    options, rounds = {"width": job.size[0], "height": job.size[1], "samples": job.samples}, []
    for number in list(range(FRAMES)) * 4:
        frames, marks = [], [perf_counter()]
        for way in {}, {"illumination": users_function}:
            frames.append(raster.render(job.scene, job.camera(number), **options, **way))
            marks.append(perf_counter())
        rounds.append(np.diff(marks))
    twin, function = np.transpose(rounds[1:])
    ratio, same = median(function / twin), np.array_equal(frames[0].color, frames[1].color)
    times = f"{median(twin) * 1e3:.2f} | {median(function) * 1e3:.2f}"
    print(f"| {job} | {times} | {ratio:.2f} |", "DIFFERS" * (not same))
    return ratio > TARGET or not same


if __name__ == "__main__":
    print("| Frame | Compiled, ms | Function, ms | Ratio |\n|---|--:|--:|--:|")
    sys.exit(int(sum(map(missed, JOBS)) > 0))
