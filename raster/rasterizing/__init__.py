"""The scanline renderer."""

from raster.rasterizing.rendering import render

__all__ = ["render"]
