"""The compiled kernels, one module for each .pyx in ext/.

A .pyi here is what Python may call, and a .pxd is what other kernels may cimport. They check the types and shapes of
arrays, and trust the values that Python has checked.
"""

from importlib.util import find_spec
from pathlib import Path

if find_spec("raster._native.processor") is None:
    raise ImportError(
        f"{Path(__file__).parents[1]} has no kernels that are compiled for this Python. If it is a clone's source "
        "folder, it hides any installed raster from a program that starts beside it: start the program in another "
        "folder or with `python -P`, or build the kernels in place with `pip install -e .`"
    )
