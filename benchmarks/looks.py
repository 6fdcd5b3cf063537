"""The looks beside a plain frame, and beside PyVista with SSAO and edges. It needs `pip install pyvista`.

    python benchmarks/looks.py [MODEL]    by default a rippled torus of 70,000 triangles

All draw 800x600 pixels into a NumPy array, and take turns on a camera that goes once round the model. PyVista keeps
its plotter and its feature edges. The exit status is 1 if a look takes over 5 plain frames, or longer than PyVista.
"""

import sys
from statistics import median
from time import perf_counter

import numpy as np
import pyvista
from timing import seconds
from workloads import ring

import raster

SIZE, FRAMES, PEER_FRAMES, TARGET = (800, 600), 36, 4, 5


def peer_times(mesh: raster.Mesh) -> list[float]:
    """The first includes setting up."""
    start = perf_counter()
    surface = pyvista.PolyData.from_regular_faces(np.array(mesh.vertices), np.array(mesh.faces))
    plotter = pyvista.Plotter(off_screen=True, window_size=SIZE)
    plotter.add_mesh(surface, smooth_shading=True, silhouette={"feature_angle": 60, "decimate": None})
    plotter.enable_ssao(radius=surface.length / 10, bias=surface.length / 500, kernel_size=32)
    plotter.screenshot()
    times = [perf_counter() - start]
    for _ in range(PEER_FRAMES):
        plotter.camera.azimuth += 360 / FRAMES
        times.append(seconds(plotter.render) + seconds(plotter.screenshot))
    return times


def main() -> int:
    mesh = raster.load(sys.argv[1]) if sys.argv[1:] else raster.Mesh(*ring(70_000)[:2])
    looks = "plain", "studio", "technical"
    scenes = {look: raster.Scene(raster.Mesh(mesh.vertices, mesh.faces)) for look in looks}
    times: dict[str, list[float]] = {look: [] for look in looks}
    for camera in raster.views.turn(FRAMES, fit="tight"):
        for look in looks:
            times[look].append(seconds(raster.render, scenes[look], camera, look=look))
    peer = f"PyVista {pyvista.__version__}, SSAO and edges"
    times[peer] = peer_times(mesh)
    usual = {name: median(each[1:]) for name, each in times.items()}
    print(
        f"| {len(mesh.faces):,} triangles | First frame, ms | Later frames, ms | In plain frames |\n|---|--:|--:|--:|"
    )
    for name, each in times.items():
        print(f"| {name} | {each[0] * 1e3:.0f} | {usual[name] * 1e3:.1f} | {usual[name] / usual['plain']:.1f} |")
    return int(max(usual["studio"], usual["technical"]) > min(TARGET * usual["plain"], usual[peer]))


if __name__ == "__main__":
    sys.exit(main())
