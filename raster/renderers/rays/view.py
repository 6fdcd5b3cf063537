"""A camera's projection in ray space (ext/rays/view.pxd)."""

import math
from typing import NamedTuple

from raster._native.warps import WarpData
from raster._util import exact
from raster._util.exact import Vector
from raster.renderers.hierarchy import RaySpace
from raster.renderers.warps import warp_of
from raster.scene.instances import Box
from raster.scene.projection import PixelRays, Projection


class View(NamedTuple):
    perspective: bool
    eye: Vector
    rays: PixelRays
    near: float  # depths. Rays start at the near side of the scene, since hits are ordered by a float32 distance.
    far: float
    sharpness: float  # the share of a pixel that textures are filtered over
    to_x: Vector  # in perspective, a direction d vanishes at (to_x·d, to_y·d) / to_depth·d
    to_y: Vector
    to_depth: Vector
    warp: WarpData | None  # under a lens. The pixels above are then those of its ideal picture.


def view_of(projection: Projection, bounds: Box, space: RaySpace, samples: int) -> View:
    rays, scale = projection.rays(), 1 / space.unit
    if not projection.perspective:  # then the offsets are lengths, not slopes
        first, per_x, per_y = (exact.scale(offset, scale) for offset in (rays.first, rays.per_x, rays.per_y))
        rays = rays._replace(first=first, per_x=per_x, per_y=per_y)
    nearest, deepest = projection.depth_range(bounds)
    near, far = projection.planes(deepest)
    to_x, to_y, to_depth = projection.rows()
    return View(
        perspective=projection.perspective,
        eye=exact.scale(exact.subtract(projection.eye, space.origin), scale),
        rays=rays,
        near=max(near * scale, nearest * scale - 1 / 64),
        far=far * scale,
        sharpness=min(1, math.sqrt(8 / samples)),
        to_x=to_x,
        to_y=to_y,
        to_depth=to_depth,
        warp=warp_of(projection),
    )
