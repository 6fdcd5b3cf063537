"""The normal of each triangle, and the weight of each corner.

Vectors are stored component by component, as (3, N).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native.faces import LEAST_AREA, measure_faces
from raster._util import exact


class Triangles(NamedTuple):
    normals: NDArray[np.float32]  # (3,F), unit length, or zero for a face with no area
    weights: NDArray[np.float32]  # (3,F), by corner; none is above π
    areas: NDArray[np.float64]  # (F,), doubled
    has_area: NDArray[np.bool_]  # (F,)


def measure(vertices: NDArray[np.float64], corners: NDArray[np.intp], weighting: str, threads: int = 1) -> Triangles:
    """Of the triangles with (3,F) `corners` among (V,3) `vertices`."""
    normals, weights = np.empty(corners.shape, np.float32), np.empty(corners.shape, np.float32)
    areas = np.empty(corners.shape[1])
    measure_faces(vertices, corners, normals, areas, weights if weighting == "angle" else None, threads)
    if weighting == "area":
        weights[:] = areas / exact.power_of_two_above(areas.max(initial=0))
    elif weighting == "uniform":
        weights[:] = 1
    return Triangles(normals, weights, areas, areas > LEAST_AREA)


def dot(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    terms = a * b
    total: NDArray[Any] = terms[0] + terms[1]
    total += terms[2]
    return total


def cross(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    product = np.empty_like(a)
    for row, i, j in zip(product, (1, 2, 0), (2, 0, 1), strict=True):
        np.multiply(a[i], b[j], out=row)
        row -= a[j] * b[i]
    return product
