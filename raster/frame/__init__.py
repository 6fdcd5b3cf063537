"""What a renderer returns."""

from raster.frame.frame import Frame
from raster.frame.objects import Annotation

__all__ = ["Annotation", "Frame"]
