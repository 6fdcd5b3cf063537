"""Small inputs for the tests of saving, comparing, batches and the command."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image
from shapes import MODELS

import raster

SPHERE = MODELS / "sphere.obj"
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 {height} 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def write_model(path, height=1, before=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(before + TETRAHEDRON.format(height=height))
    return path


def square(color="#c03020", *, faces=((0, 1, 2), (0, 2, 3)), depth=2, background="white", shift=0, samples=1):
    """A 16x12 frame in which columns 4 to 11 and rows 2 to 9 are covered, face 0 holding the upper right half."""
    corners = np.array([(4, 2, depth), (12, 2, depth), (12, 10, depth), (4, 10, depth)]) + np.array([shift, 0, 0])
    scene = raster.Scene(raster.Mesh(corners, faces, material=raster.Material(diffuse=color)), background=background)
    return raster.render(scene, raster.Camera.pixels(), width=16, height=12, shading="unlit", samples=samples)


def read(path, mode=None):
    with Image.open(path) as image:
        return np.array(image.convert(mode) if mode else image)


def tree(folder):
    """The bytes of every file below `folder`, by relative path."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def python(*arguments, **options):
    """Start an interpreter that finds the raster under test, installed or not, from any folder."""
    paths = [str(Path(raster.__file__).parents[1]), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))} | options.pop("env", {})
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, text=True, **options)


def until(condition):
    """Wait for another process."""
    deadline = time.monotonic() + 600  # under emulation, a process may take minutes to start
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found
