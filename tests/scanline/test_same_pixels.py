"""The same bytes on every machine, thread count and path. The other tests show that these pictures are right."""

import hashlib
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapes
from systems import needs_posix

import raster
from raster._native import isa
from raster.frame.frame import MEASUREMENTS, PICTURES

LIGHTS = [
    raster.AmbientLight("#202830"),
    raster.PointLight((3, 4, 5), (9, 8, 7), attenuation=(1, 0.3, 0.2)),
    raster.SpotLight((-2, 3, 1), (0, 0, 0), angle=25),
    raster.PointLight((0.1, 0.2, 0.3), 0.2),
]
WAXY = raster.Material(diffuse="#4488cc", specular=0.2, shininess=12.5, fresnel=True)
CASES = {
    "knot": ("knot", {}, None, {}),
    "knot gouraud": ("knot", {}, None, {"shading": "gouraud", "samples": 1}),
    "knot lamps": ("knot", {"lights": LIGHTS}, None, {"illumination": "phong", "shadows": True, "samples": 8}),
    "nut flat": ("nut", {"background": None}, None, {"shading": "flat", "wireframe": True, "ground": True}),
    "inside": ("sphere", {"lights": LIGHTS}, raster.Camera.look_at((0.1, 0, 0.7), (1, 0.4, 0), fov=120), {}),
    "parallel": ("sphere", {}, raster.Camera.orthographic((1, 2, 3), (0, 0, 0), view_height=2), {"encoding": "linear"}),
    "still life": ("still_life", {}, None, {"shadows": True}),
    "still life gouraud": ("still_life", {}, None, {"shading": "gouraud", "perspective_correct": False}),
}
HASHES = {
    "knot": "fd38da4c7064d2c4",
    "knot gouraud": "a3c2df1e4b8d3234",
    "knot lamps": "487e5821b7c97193",
    "nut flat": "d197d304b49cfa9b",
    "inside": "e4795edc409ed620",
    "parallel": "1e1b45b7a283fe74",
    "still life": "858ab261fcef4cbd",
    "still life gouraud": "24e1247eb155ea1f",
}


def scene_of(name):
    model, scene_options, _, _ = CASES[name]
    mesh = raster.load(shapes.MODELS / f"{model}.obj")
    return raster.Scene(mesh.with_material(WAXY).smoothed() if model == "sphere" else mesh, **scene_options)


def digest(name, scene=None, threads=None):
    _, _, camera, options = CASES[name]
    frame = raster.render(
        scene or scene_of(name), camera or raster.Camera.orbit(), width=203, height=150, threads=threads, **options
    )
    buffers = (getattr(frame, buffer).tobytes() for buffer in PICTURES + MEASUREMENTS)
    return hashlib.sha256(b"".join(buffers)).hexdigest()[:16]


@pytest.mark.parametrize("name", CASES)
def test_pinned_hashes(name):
    assert digest(name) == HASHES[name]


@pytest.mark.parametrize("name", CASES)
def test_any_thread_count_gives_the_same_bytes(name):
    scene = scene_of(name)
    assert {digest(name, scene, threads) for threads in (1, 3, 16)} == {HASHES[name]}


@pytest.mark.skipif(not isa.AVX2, reason="this processor has one build of the kernels")
def test_the_baseline_build_gives_the_same_bytes():
    command = [sys.executable, "-m", "pytest", "-q", "-k", "test_pinned", os.path.dirname(os.path.dirname(__file__))]
    assert subprocess.run(command, env=os.environ | {"RASTER_ISA": "baseline"}).returncode == 0


@pytest.mark.parametrize("shading", ["gouraud", "phong"])
@pytest.mark.parametrize("samples", [1, 4])
def test_spans_and_plain_canvases_equal_the_general_paths(shading, samples):
    """Moving the image by a pixel regroups every vector; asking for alpha leaves the plain canvas path."""
    vertices, faces = shapes.sphere(1)

    def picture(shift, **options):
        mesh = raster.Mesh(np.round(vertices * 45) + np.array((48 + shift, 48, 0)), faces)
        return raster.render(
            mesh, raster.Camera.pixels(), width=110, height=96, shading=shading, samples=samples, **options
        )

    first = picture(0)
    assert all(np.array_equal(picture(shift).linear[:, shift:], first.linear[:, :-shift]) for shift in (1, 2, 5))
    assert np.array_equal(picture(0, buffers=["alpha"]).color, first.color)


def test_one_scene_renders_from_several_threads_at_once():
    names = ["knot gouraud", "still life"]
    scenes = {name: scene_of(name) for name in names}
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda name: digest(name, scenes[name]), names * 6)) == [
            HASHES[name] for name in names * 6
        ]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@needs_posix
def test_a_forked_child_renders_after_its_parent_has():
    digest("knot", threads=2)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.starmap_async(digest, [("knot", None, 2)] * 2).get(60) == [HASHES["knot"]] * 2
