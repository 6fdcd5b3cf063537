"""Ray tracing: Whitted's method and random paths, on the rasterizer's scenes."""

from raster.raytracing.api import trace

__all__ = ["trace"]
