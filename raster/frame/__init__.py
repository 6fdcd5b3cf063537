"""What a renderer returns."""

from raster.frame.frame import Frame

__all__ = ["Frame"]
