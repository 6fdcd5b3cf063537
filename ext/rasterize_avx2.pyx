"""rasterize.pyx, built with eight lanes."""

include "rasterize.pyx"
