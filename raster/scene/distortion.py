"""Real lenses, by OpenCV's models. ext/scene/distortion.pxd holds the formulas."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster._native.warps import DistortionData
from raster._util import checks, exact
from raster._util.errors import RasterError
from raster._util.exact import Matrix

Rectangle = tuple[float, float, float, float]  # left, top, right and bottom

COUNTS = (4, 5, 8, 12, 14)
LARGEST_TERM = 1e12  # so that the rasterizer's float32 sums stay finite
IDEAL_RADIUS = 60_000  # pixels: the ideal picture must lie within the rasterizer's guard band of 65,536
WIDEST = (57.3, 1000.0)  # the tangents of 89° and 89.94°. A fisheye sees as far as its ideal picture has room for.
UNFOLDED = 0.9  # of the radius at which a lens folds over. Nearer to that, a pixel spans ever more of the scene.


class Distortion(NamedTuple):
    coefficients: tuple[float, ...]  # as many as were given
    fisheye: bool


class Optics(NamedTuple):
    """A distortion on its sensor."""

    data: DistortionData
    focal: float  # of the ideal picture (ext/scene/warp.pxd), in which pixels are near the size of the real ones
    widest: float  # the tangent of the greatest angle from the view axis that the picture shows
    has_rim: bool  # the picture reaches beyond the lens's field, so the pixels past `widest` have no ray
    distortion: Distortion
    K: Matrix


def checked_distortion(coefficients: ArrayLike | None, fisheye: bool) -> Distortion | None:
    """None for a pinhole."""
    fisheye = checks.flag("fisheye", fisheye)
    array = checks.numeric("distortion", (0, 0, 0, 0) if coefficients is None else coefficients)
    if not (array.size or fisheye):
        return None
    if array.size not in ((4,) if fisheye else COUNTS) or array.size != max(array.shape):
        order = "k1, k2, p1, p2[, k3[, k4, k5, k6[, s1, s2, s3, s4[, τx, τy]]]]"
        wanted = "a fisheye's k1, k2, k3, k4" if fisheye else f"4, 5, 8, 12 or 14 numbers, {order}"
        raise RasterError(f"distortion must be {wanted}, in one row or column, not of shape {array.shape}")
    checks.finite("distortion", array.ravel(), LARGEST_TERM)
    terms = tuple(array.ravel().astype(np.float64).tolist())
    for tilt in terms[12:]:
        checks.number("the distortion's tilt, τx and τy in radians,", tilt, -1, 1)
    return Distortion(terms, fisheye) if fisheye or any(terms) else None


@lru_cache(256)
def optics_of(distortion: Distortion, K: Matrix, size: tuple[int, int]) -> Optics:
    """Refuses a lens that folds over inside the picture."""
    data = _data(distortion, K)
    border = _border(*size)
    widest, focal = _farthest(data.ideal(border)), max(K[0][0], K[1][1])
    room = _room(focal)
    if has_rim := distortion.fisheye and data.limit > room and not widest < room:
        widest = room
    if math.isnan(widest):
        where = f" {math.degrees(math.atan(data.limit)):.1f}° from its axis," if data.limit < math.inf else ""
        raise RasterError(
            f"the distortion folds over{where} inside the {size[0]}x{size[1]} picture, so the outermost pixels have no"
            " ray: check the coefficients' order and `fisheye`, or calibrate with views that reach the corners"
        )
    # Corners snap to ideal pixels, so a lens that magnifies needs finer ones.
    focal = max(focal, _farthest(border - (K[0][2], K[1][2])) / widest)
    return Optics(data, min(focal, IDEAL_RADIUS / widest), widest, has_rim, distortion, K)


@lru_cache(256)
def optics_beside(optics: Optics, x: int, y: int) -> Optics:
    """Of a picture whose first pixel is (x, y) of this one. Where the lens would fold over, it has a rim instead."""
    (fx, skew, cx), (zero, fy, cy), last = optics.K
    K = (fx, skew, cx - x), (zero, fy, cy - y), last
    widest = field_of(optics)
    return Optics(
        _data(optics.distortion, K), min(optics.focal, IDEAL_RADIUS / widest), widest, True, optics.distortion, K
    )


def field_of(optics: Optics) -> float:
    """The tangent of the greatest angle from the view axis that the pictures beside this one show."""
    return max(optics.widest, min(_room(max(optics.K[0][0], optics.K[1][1])), UNFOLDED * optics.data.limit))


def outline_through(optics: Optics, ideal: Rectangle) -> Rectangle:
    """Pixels that hold a rectangle of ideal points (x/z, y/z), as far as that is within the field."""
    field = field_of(optics)
    sides = np.clip(ideal, -field, field).reshape(2, 2)
    first, last = sides / (1 + np.abs(sides))
    steps = np.linspace(first, last, 17)  # about evenly spread in angle
    points = np.dstack(np.meshgrid(*(steps / (1 - np.abs(steps))).T)).reshape(-1, 2)
    radii = np.sqrt((points * points).sum(1, keepdims=True))
    pixels = optics.data.pixels(points * (field / np.maximum(radii, field)))
    low, high = np.fmin.reduce(pixels), np.fmax.reduce(pixels)
    margin = 1 + (high - low).max() / 16  # for what bulges between those points
    (left, top), (right, bottom) = (low - margin).tolist(), (high + margin).tolist()
    return left, top, right, bottom


def _data(distortion: Distortion, K: Matrix) -> DistortionData:
    terms = (*distortion.coefficients, *[0.0] * 10)[:14]
    to_pixel = exact.as_matrix(exact.matmul(K, _tilt(*terms[12:])))
    return DistortionData(terms[:12], distortion.fisheye, to_pixel, exact.inverse(to_pixel))


def _room(focal: float) -> float:
    return min(max(IDEAL_RADIUS / focal, WIDEST[0]), WIDEST[1])


def _farthest(points: NDArray[np.float64]) -> float:
    x, y = points.T
    return float(np.sqrt(x * x + y * y).max())


def _border(width: int, height: int) -> NDArray[np.float64]:
    """(N,2) points around the picture's edge, corners included."""
    shares = np.arange(17) / 16
    x, y = np.meshgrid(shares * width - 0.5, shares * height - 0.5)
    grid = np.dstack([x, y])
    return np.concatenate([grid[0], grid[-1], grid[:, 0], grid[:, -1]])


def _tilt(about_x: float, about_y: float) -> Matrix:
    """The homography onto a sensor that is turned by these radians, as OpenCV defines it."""
    (sx, cx), (sy, cy) = (exact.sin_cos(angle * (180 / math.pi)) for angle in (about_x, about_y))
    return (cx, 0.0, 0.0), (-sx * sy, cy, 0.0), (sy, -cy * sx, cy * cx)
