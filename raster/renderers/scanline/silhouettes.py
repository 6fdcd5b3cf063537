"""Objects drawn alone, inside the picture and around it."""

import math
from itertools import product

import numpy as np
from numpy.typing import NDArray

from raster.frame.survey import Tally
from raster.renderers.scanline.measuring import measure
from raster.renderers.scanline.options import Cull
from raster.scene.distortion import Rectangle
from raster.scene.instances import Instances
from raster.scene.projection import Projection


def silhouette(alone: Instances, projection: Projection, cull: Cull, threads: int) -> NDArray[np.bool_]:
    return measure(alone, projection, ["mask"], cull, threads)["mask"]


def overhang(alone: Instances, projection: Projection, cull: Cull, threads: int) -> Tally:
    """Its pixels in the eight pictures around this one. Of each, only the part that it may reach is drawn."""
    (width, height), (left, top, right, bottom) = projection.size, _reach(alone, projection)
    total = Tally()
    for (x, end_x), (y, end_y) in product(_spans(left, right, width), _spans(top, bottom, height)):
        if 0 <= x < width and 0 <= y < height:
            continue
        size = end_x - x, end_y - y
        if projection.optics:  # each picture takes a table of its rays, which all objects should share
            x, y, size = x - x % width, y - y % height, projection.size
        total = total.joined(Tally.of(silhouette(alone, projection.window(x, y, size), cull, threads)).moved(x, y))
    return total


def _spans(start: float, end: float, side: int) -> list[tuple[int, int]]:
    """The whole pixels from `start` to `end` that lie before the picture, in it and after it."""
    spans = [(max(start, edge), min(end, edge + side)) for edge in (-side, 0, side)]
    return [(math.floor(first), math.ceil(last)) for first, last in spans if first < last]


def _reach(alone: Instances, projection: Projection) -> Rectangle:
    """The object covers no pixel beyond it."""
    marks = alone.prototypes[0].marks
    margin = 1 + (marks.size / 2 if marks else 0)
    left, top, right, bottom = projection.outline(alone.placement.enclosure())
    return left - margin, top - margin, right + margin, bottom + margin
