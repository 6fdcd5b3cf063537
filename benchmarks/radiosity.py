"""`raster.radiosity` on the Cornell box: python benchmarks/radiosity.py [cornell] [memory] [model]

cornell: the solution's time against one 128×128 view by Mitsuba 3 at 256 samples, and its error against our paths.
memory: the peak for each patch, at the default count and at ten times that.
model: the box with 70,000 triangles in it.
The exit status is 1 if a target is missed.
"""

import sys
import tracemalloc

import cornell as box
import numpy as np
from timing import timed

import raster


def error(solution, samples):
    reference = raster.trace(solution.scene, box.CAMERA, method="path", samples=samples, **box.SIZE).linear
    image = solution.render(box.CAMERA, samples=8, **box.SIZE).linear
    dim = ~box.lamp_pixels(reference)
    means = np.abs(image[dim].mean(0, dtype=float) / reference[dim].mean(0, dtype=float) - 1).max()
    pixels = box.relative_rmse(image, reference)
    print(f"against paths at {samples} samples: means within {means:.2%}, pixel error {pixels:.3f} (targets 2%, 0.12)")
    return means < 0.02 and pixels < 0.12


def cornell():
    peer = box.mitsuba_renderer()
    peer_time = min(timed(peer, 256, seed)[0] for seed in range(2))
    time, solution = min((timed(raster.radiosity, box.scene()) for _ in range(3)), key=lambda run: run[0])
    first, again = (timed(solution.render, box.CAMERA)[0] for _ in range(2))
    print(f"{solution}: {time:.2f} s, and Mitsuba's one view {peer_time:.2f} s: {peer_time / time:.1f}x (target 1)")
    print(f"a view at 800x600: {first * 1e3:.0f} ms for the first, then {again * 1e3:.1f} ms")
    return error(solution, 1024) and time < peer_time


def memory():
    """The kernels keep all that grows in NumPy's arrays, which tracemalloc sees."""
    peaks = []
    for patches in (4096, 40960):
        tracemalloc.start()
        time, solution = timed(raster.radiosity, box.scene(), patches=patches)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        peaks.append(peak / solution.patches)
        print(f"{solution}: {time:.1f} s, peak {peak / 1e6:.0f} MB, {peaks[-1] / 1e3:.1f} kB a patch")
    return peaks[1] < 1.25 * peaks[0]


def model():
    sys.path.append(str(box.MODELS))
    from generate import tube, turn, vectors

    def path(t):
        return vectors((2 + np.cos(3 * t)) * np.cos(2 * t), (2 + np.cos(3 * t)) * np.sin(2 * t), np.sin(3 * t))

    t = turn(700)
    points = tube(path(t), path(t + 1e-4) - path(t - 1e-4), np.array([0, 0, 1]), 0.45, 50)[:-1, :-1]
    a = np.arange(700 * 50).reshape(700, 50)
    b, c, d = np.roll(a, -1, 1), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 0)
    knot = raster.Mesh(points.reshape(-1, 3) * 30 + (185, 260, 170), np.dstack([a, b, c, a, c, d]).reshape(-1, 3))
    time, solution = timed(raster.radiosity, box.scene(knot.with_material(raster.Material(diffuse=0.7))))
    print(f"with {len(knot.faces):,} triangles, {solution}: {time:.1f} s")
    return error(solution, 256)


if __name__ == "__main__":
    parts = {"cornell": cornell, "memory": memory, "model": model}
    results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(results))
