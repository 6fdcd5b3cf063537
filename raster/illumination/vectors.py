"""Arithmetic on many points at once. Vectors are stored component by component, as (3,N)."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster._native import isa
from raster._util import checks
from raster._util.errors import RasterError
from raster._util.exact import Vector

if TYPE_CHECKING:
    from raster._native import illumination as kernels
else:
    kernels = isa.best("illumination")

Floats: TypeAlias = NDArray[np.float32]


@checks.entry_point
def power(base: ArrayLike, exponent: ArrayLike) -> Floats:
    """base ** exponent in float32, with the same bits on every machine.

    `base` is clamped to [0, 1] and `exponent` must not be negative. It is within 1e-4 of itself, or 2⁻²⁴.
    """
    bases, exponents = np.asarray(base, np.float32), np.asarray(exponent, np.float32)
    if bases.shape != exponents.shape:
        bases, exponents = np.broadcast_arrays(bases, exponents)
    result = np.empty(bases.shape, np.float32)
    kernels.power(bases.ravel(), exponents.reshape(-1), None, result.reshape(-1))
    return result


def gated_power(base: Floats, exponent: Floats, gate: Floats) -> Floats:
    """`power` of (N,) or (1,) arrays, but 0 where `gate` is not above 0."""
    if not base.shape == exponent.shape == gate.shape:
        base, exponent, gate = np.broadcast_arrays(base, exponent, gate)
        base, gate = base.copy(), gate.copy()
    result = np.empty(len(base), np.float32)
    kernels.power(base, exponent, gate, result)
    return result


def repeated(values: Floats, count: int) -> Floats:
    """A contiguous (K,) array as a read-only (K,count) one: np.broadcast_to, at a fifth of its cost per call."""
    view: Floats = np.ndarray((len(values), count), np.float32, values, 0, (values.itemsize, 0))
    view.setflags(write=False)
    return view


def columns(vectors: ArrayLike) -> Floats:
    """(N,3) vectors, or one, as (3,N)."""
    array = np.asarray(vectors, np.float32)
    if array.shape[-1:] != (3,):
        raise RasterError(f"expected vectors of shape (N, 3), not {array.shape}")
    return array.reshape(-1, 3).T


def dot(a: Floats, b: Floats) -> Floats:
    if a.shape != b.shape:
        a, b = np.broadcast_arrays(a, b)
    total = np.empty(a.shape[1], np.float32)
    kernels.dot(a, b, total)
    return total


def length(a: Floats) -> Floats:
    """Never 0, so that it can divide."""
    size = np.empty(a.shape[1], np.float32)
    kernels.length(a, size)
    return size


def towards(target: Vector, points: Floats) -> tuple[Floats, Floats]:
    """The (3,N) unit vectors from points to a target, and the (N,) distances."""
    result = np.empty((4, points.shape[1]), np.float32)
    kernels.towards(target, points, result)
    return result[:3], result[3]
