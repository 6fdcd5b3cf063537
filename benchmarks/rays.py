"""`raster.trace` beside Mitsuba 3 and POV-Ray, on the same cores: python benchmarks/rays.py [path] [whitted] [build]

path: the time to reach Mitsuba's noise on the Cornell box. Both renderers are unbiased, so noise is the difference
    between two seeds over √2, and their means are checked against each other.
whitted: meshes with shadows and mirrors, without POV-Ray's parsing or our building. The pictures are compared.
build: the hierarchy of a million triangles, against loading them.
The exit status is 1 if a target is missed.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cornell
import numpy as np
from PIL import Image
from timing import timed

import raster
from raster._util import threads
from raster.renderers import prepared
from raster.renderers.hierarchy import bvh_of


def noise_and_time(render, samples):
    (first_time, first), (second_time, second) = timed(render, samples, 1), timed(render, samples, 2)
    return cornell.relative_rmse(first, second) / 2**0.5, min(first_time, second_time), first + second


def path():
    box = cornell.scene()

    def ours(samples, seed):
        return raster.trace(box, cornell.CAMERA, method="path", samples=samples, seed=seed, **cornell.SIZE).linear

    goal, peer_time, peer_image = noise_and_time(cornell.mitsuba_renderer(), 256)
    print(f"Mitsuba  256 samples  noise {goal:.4f}  {peer_time:.2f} s")
    samples = 8 * int(32 * (noise_and_time(ours, 256)[0] / goal) ** 2)
    while (result := noise_and_time(ours, samples))[0] > goal:
        samples += 8
    noise, time, image = result
    gap = np.abs(image.mean((0, 1)) / peer_image.mean((0, 1)) - 1).max()
    print(f"raster   {samples} samples  noise {noise:.4f}  {time:.2f} s  means within {gap:.2%}")
    print(f"equal error {peer_time / time:.2f}x as fast (target 2)")
    return peer_time / time >= 2 and gap < 0.005


def knots():
    """Nine knots, every other one half a mirror, on a floor that reflects a little."""
    knot, meshes = raster.load(cornell.MODELS / "knot.obj"), []
    for number, (row, column) in enumerate(np.ndindex(3, 3)):
        mirror = 0.5 * (number % 2 == 0)
        color = np.roll([0.8, 0.3, 0.1], number) * (1 - mirror)
        move = np.eye(4)
        move[:3, 3] = 3.6 * (column - 1), 1.7, 3.6 * (row - 1)
        material = raster.Material(diffuse=color, specular=0.5, shininess=80, mirror=mirror)
        meshes.append(knot.transformed(move).with_material(material))
    floor = [(-40, 0, -40), (-40, 0, 40), (40, 0, 40), (40, 0, -40)]
    meshes.append(raster.Mesh(floor, [(0, 1, 2), (0, 2, 3)], material=raster.Material(diffuse=0.5, mirror=0.2)))
    lights = [raster.AmbientLight(0.1), raster.PointLight((-8, 14, 10), 0.7), raster.PointLight((10, 9, 4), 0.4)]
    return raster.Scene(meshes, lights=lights, background=0)


def povray_text(scene, eye, target, aspect):
    def vector(values):
        return "<{:.7g},{:.7g},{:.7g}>".format(*values)

    def listed(name, rows):
        return f"{name} {{ {len(rows)}, {', '.join(map(vector, rows))} }}"

    ambient, *lamps = scene.lights
    height = 2 * np.tan(np.radians(20))
    lines = [
        "#version 3.7; global_settings { assumed_gamma 1 max_trace_level 6 adc_bailout 1/1024 }",
        f"camera {{ location {vector(eye)} up y*{height} right -x*{height * aspect} look_at {vector(target)} }}",
        *(f"light_source {{ {vector(lamp.position)} rgb {vector(lamp.color)} }}" for lamp in lamps),
    ]
    for mesh in scene.meshes:
        (material,) = mesh.materials
        normals = np.zeros_like(mesh.vertices)
        normals[mesh.faces] = mesh.corner_normals
        arrays = {"vertex_vectors": mesh.vertices, "normal_vectors": normals, "face_indices": mesh.faces}
        lines += [
            f"mesh2 {{ {' '.join(listed(name, rows) for name, rows in arrays.items())}",
            f"pigment {{ rgb {vector(material.diffuse)} }} finish {{ diffuse 1 ambient {ambient.color[0]}",
            f"specular {material.specular[0]} roughness {1 / material.shininess} reflection {material.mirror[0]} }} }}",
        ]
    return "\n".join(lines)


def whitted():
    scene, eye, target, width, height = knots(), (5, 8, 12), (0, 1, 0), 1920, 1080
    camera = raster.Camera.look_at(eye, target, fov=40)
    runs = [timed(raster.trace, scene, camera, width=width, height=height, samples=1, max_depth=5) for _ in range(3)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "knots.pov").write_text(povray_text(scene, eye, target, width / height))
        command = f"povray knots.pov +W{width} +H{height} -A -D +FP File_Gamma=sRGB +WT{threads.count()} +Oknots.ppm"
        log = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True, check=True).stderr
        gap = np.abs(np.array(Image.open(Path(folder, "knots.ppm")), int) - runs[0][1].color).mean()
    peer_time, time = float(re.search(r"Trace Time:.*\(([\d.]+) seconds\)", log)[1]), min(run[0] for run in runs)
    print(
        f"{sum(len(mesh.faces) for mesh in scene.meshes):,} triangles: POV-Ray {peer_time:.2f} s, raster {time:.2f} s"
    )
    print(f"pictures differ by {gap:.2f} levels on average; {peer_time / time:.1f}x as fast (target 2)")
    return peer_time / time >= 2 and gap < 1


def build():
    side = 708
    x, z = np.mgrid[:side, :side].reshape(2, -1) / side
    points = np.stack(
        [x, 0.1 * np.sin(20 * x) * np.cos(17 * z) + 0.002 * np.random.default_rng(0).random(x.size), z], 1
    )
    first = (np.arange(side - 1)[:, None] * side + np.arange(1, side)).reshape(-1, 1)
    faces = (first + np.array([0, 1, side, 1, side + 1, side])).reshape(-1, 3)
    with tempfile.TemporaryDirectory() as folder:
        with open(model := Path(folder, "terrain.obj"), "w") as file:
            np.savetxt(file, points, "v %.6f %.6f %.6f")
            np.savetxt(file, faces, "f %d %d %d")
        load_time, mesh = min((timed(raster.load, model) for _ in range(3)), key=lambda run: run[0])
    prepared.geometry_data(mesh.geometry, threads.count())  # which every renderer needs
    build_time, bvh = timed(bvh_of, mesh.geometry, threads.count())
    size = bvh.nbytes / len(faces)
    print(f"{len(faces):,} triangles: load {load_time:.3f} s, build {build_time:.3f} s")
    print(f"{build_time / load_time:.1f}x the load (target 10); {size:.0f} bytes each (target 200)")
    return build_time < 10 * load_time and size < 200


if __name__ == "__main__":
    parts = {"path": path, "whitted": whitted, "build": build}
    results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(results))
