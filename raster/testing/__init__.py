"""Pixel-exact tests: `assert_image_equal`, and the pytest fixture `raster_golden`.

pytest imports this package at every start-up, so its names load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from raster.testing.asserting import ImageMismatch, assert_image_equal
    from raster.testing.golden import Golden

_HOMES = {"Golden": "golden", "ImageMismatch": "asserting", "assert_image_equal": "asserting"}

__all__ = ["Golden", "ImageMismatch", "assert_image_equal"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'raster.testing' has no attribute {name!r}")
    return getattr(import_module(f"raster.testing.{_HOMES[name]}"), name)
