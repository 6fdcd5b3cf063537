"""Arithmetic that gives the same bits on every machine.

Library trigonometry, `**`, `@` and np.linalg differ in the last place between platforms. Everything here is
+ − × ÷ and √, which IEEE 754 rounds one way, in a fixed order.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector = tuple[float, float, float]
Matrix = tuple[Vector, Vector, Vector]

IDENTITY: Matrix = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
LN2 = 0.6931471805599453


def sin_cos(degrees: float) -> tuple[float, float]:
    """Sine and cosine, exact at multiples of 90°."""
    degrees = math.fmod(degrees, 360)
    quarters = round(degrees / 90)
    x = (degrees - 90 * quarters) * (math.pi / 180)
    square, sine, cosine = x * x, 1.0, 1.0
    for k in (16, 14, 12, 10, 8, 6, 4, 2):  # Taylor's series; the next term is under 1e-17 for |x| ≤ π/4
        sine = 1 - sine * square / (k * (k + 1))
        cosine = 1 - cosine * square / (k * (k - 1))
    sine *= x
    return ((sine, cosine), (cosine, 0 - sine), (0 - sine, -cosine), (-cosine, sine))[quarters % 4]


def arcsine(value: float) -> float:
    """In degrees, by Newton's method on our own sine, since the library's differs between machines."""
    degrees = 0.0
    for _ in range(16):  # the error halves until it is under the distance to a pole, 0.25° or more, then squares
        sine, cosine = sin_cos(degrees)
        degrees += (value - sine) / cosine * (180 / math.pi)
    return degrees


def power(base: ArrayLike, exponent: float) -> NDArray[np.float64]:
    """base ** exponent to 1e-13, for base > 0."""
    mantissa, octave = np.frexp(np.asarray(base, np.float64))
    s = (2 * mantissa - 1) / (2 * mantissa + 1)  # ln(2·mantissa) = 2·atanh(s), with 0 ≤ s < 1/3
    square, series = s * s, np.zeros_like(s)
    for k in range(29, 0, -2):
        series = series * square + 1 / k
    log2 = exponent * (2 * s * series / LN2 + (octave - 1))
    whole = np.rint(log2)
    x, series = (log2 - whole) * LN2, np.ones_like(s)
    for k in range(12, 0, -1):
        series = 1 + series * x / k
    return np.asarray(np.ldexp(series, whole.astype(np.int32)))


def power_of_two_above(length: float) -> float:
    """Dividing by it brings `length` into [½, 1) without rounding. 1 for a length of 0."""
    return math.ldexp(1.0, math.frexp(length)[1])


def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scale(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def length(a: Vector) -> float:
    return math.sqrt(dot(a, a))


def unit(a: Vector) -> Vector:
    """`a` at length 1, or zero if it has none."""
    size = length(a)
    return (a[0] / size, a[1] / size, a[2] / size) if size else (0.0, 0.0, 0.0)


def unit_rows(rows: NDArray[np.float64]) -> NDArray[np.float32]:
    """`unit` of each of (N,3) rows, in single precision."""
    x, y, z = rows.T
    size = np.sqrt(x * x + y * y + z * z)
    size[~(size > 0)] = 1
    result = np.empty(rows.shape, np.float32)
    for part, out in zip(rows.T, result.T, strict=True):  # NumPy is slow along an axis of three
        np.divide(part, size, out=out)
    return result


def apply(m: Matrix, a: Vector) -> Vector:
    return dot(m[0], a), dot(m[1], a), dot(m[2], a)


def transpose(m: Matrix) -> Matrix:
    return (m[0][0], m[1][0], m[2][0]), (m[0][1], m[1][1], m[2][1]), (m[0][2], m[1][2], m[2][2])


def determinant(m: Matrix) -> float:
    return dot(m[0], cross(m[1], m[2]))


def inverse(m: Matrix) -> Matrix:
    a, b, c = cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])
    factor = 1 / dot(m[0], a)
    return transpose((scale(a, factor), scale(b, factor), scale(c, factor)))


def as_matrix(array: NDArray[Any]) -> Matrix:
    """The upper left 3×3 of an array."""
    a, b, c = array[:3, :3].tolist()
    return tuple(a), tuple(b), tuple(c)


def matmul(a: ArrayLike, b: ArrayLike) -> NDArray[np.float64]:
    """a @ b for (..., K) and (K, M), summed in index order."""
    left, right = np.asarray(a, np.float64), np.asarray(b, np.float64)
    product: NDArray[np.float64] = left[..., :1] * right[0]
    for k in range(1, len(right)):
        product += left[..., k : k + 1] * right[k]
    return product
