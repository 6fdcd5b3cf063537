"""Radiosity: diffuse light solved once for every view, and the two-way method built on it."""

from raster.interreflection.solution import Solution
from raster.interreflection.solving import radiosity

__all__ = ["Solution", "radiosity"]
