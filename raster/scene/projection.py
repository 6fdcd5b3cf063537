"""The map between a picture's points and the world's rays. Every renderer takes its view from here."""

import math
from itertools import product
from typing import NamedTuple

from raster._native import cameras
from raster._util import exact
from raster._util.exact import Matrix, Vector
from raster.scene.distortion import Optics, Rectangle, optics_beside, outline_through
from raster.scene.instances import Box


class Intrinsics(NamedTuple):
    """In pixels from the picture's top left corner, so that a pixel's centre is at +½."""

    fx: float
    skew: float
    cx: float
    fy: float
    cy: float

    def matrix(self) -> Matrix:
        """K, in which a pixel's centre is at whole numbers."""
        return (self.fx, self.skew, self.cx - 0.5), (0.0, self.fy, self.cy - 0.5), (0.0, 0.0, 1.0)


class PixelRays(NamedTuple):
    """The centre of pixel (x, y) lies at first + x·per_x + y·per_y from the view axis.

    That offset is in the world's axes. It holds at depth 1 in perspective, and otherwise at every depth.
    """

    first: Vector
    per_x: Vector
    per_y: Vector
    ahead: Vector  # one unit of depth along the view axis


class Projection(NamedTuple):
    """A camera that has met its scene and its picture's size.

    With `optics`, `intrinsics`, `rays` and `rows` are those of the ideal picture, and raster/renderers/warps.py says
    where each pixel lies in that.
    """

    size: tuple[int, int]
    perspective: bool
    eye: Vector
    axes: Matrix  # rows: right, down, forward
    intrinsics: Intrinsics
    near: float | None = None
    far: float | None = None
    distance: float | None = None  # to what it is aimed at
    exact_depth: bool = False  # depths are meant as written, so faces are not taken to lie in one plane for being close
    optics: Optics | None = None

    def rays(self) -> PixelRays:
        return PixelRays(**cameras.pixel_rays(self))

    def rows(self) -> Matrix:
        """Applied to a point less the eye, they give (x·depth, y·depth, depth) in perspective.

        Otherwise they give (x − cx, y − cy, depth).
        """
        return cameras.rows(self)

    def depth_range(self, box: Box) -> tuple[float, float]:
        """The least and the greatest depth in a box."""
        return cameras.depth_range(self, box)

    def outline(self, box: Box) -> Rectangle:
        """Pixels between which all of a box is seen. They may be infinite."""
        if self.optics:
            ideal = self._replace(intrinsics=Intrinsics(1.0, 0.0, 0.0, 1.0, 0.0), optics=None)
            return outline_through(self.optics, ideal.outline(box))
        rows, xs, ys = self.rows(), [], []
        for a, b, c in product(*zip(*box, strict=True)):
            x, y, depth = exact.apply(rows, exact.subtract((a, b, c), self.eye))
            if self.perspective and depth <= 0:
                return -math.inf, -math.inf, math.inf, math.inf
            xs.append(x / depth if self.perspective else x + self.intrinsics.cx)
            ys.append(y / depth if self.perspective else y + self.intrinsics.cy)
        return min(xs), min(ys), max(xs), max(ys)

    def window(self, x: int, y: int, size: tuple[int, int]) -> "Projection":
        """Of another picture, whose first pixel is (x, y) of this one. Under a lens, it must have the same size."""
        if self.optics:
            assert size == self.size
            optics = optics_beside(self.optics, x, y)
            return self._replace(intrinsics=self.intrinsics._replace(fx=optics.focal, fy=optics.focal), optics=optics)
        moved = self.intrinsics._replace(cx=self.intrinsics.cx - x, cy=self.intrinsics.cy - y)
        return self._replace(size=size, intrinsics=moved)

    def planes(self, deepest: float) -> tuple[float, float]:
        """The depths of the near and the far plane, in a scene whose far side has the given depth."""
        return cameras.planes(self, deepest)
