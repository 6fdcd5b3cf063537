"""Checks on the arrays that meshes, points and lines are made from."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster import limits
from raster._util import checks, exact
from raster._util.color import ColorSpace, color_space_of
from raster._util.errors import RasterError
from raster.scene.vertex_colors import VertexColors


def shaped(name: str, value: ArrayLike, widths: tuple[int, ...], count: int | None = None) -> NDArray[Any]:
    array = checks.numeric(name, value)
    if array.shape == (0,):
        array = array.reshape(0, widths[0])
    if array.ndim != 2 or array.shape[1] not in widths or count not in (None, len(array)):
        rows = "N" if count is None else count
        raise RasterError(f"{name} must have shape ({rows}, {widths[0]}), not {array.shape}")
    return array


def positions(vertices: ArrayLike, name: str = "vertices") -> NDArray[np.float64]:
    array = shaped(name, vertices, (3,))
    checks.total("vertices", len(array), limits.VERTICES)
    checks.finite(name, array)
    return np.array(array, np.float64, order="C")


def indices(name: str, array: NDArray[Any], vertex_count: int) -> NDArray[np.int32]:
    """Of faces or edges."""
    if array.size and (array.dtype.kind == "f" or array.min() < 0 or array.max() >= vertex_count):
        wrong = np.argwhere(~((array >= 0) & (array < vertex_count) & (array == np.floor(array))))
        if len(wrong):
            row, corner = wrong[0]
            raise RasterError(
                f"{name}[{row}, {corner}] is {array[row, corner]}, which is not the index of one of the "
                f"{vertex_count:,} vertices (the first is 0)"
            )
    return np.array(array, np.int32, order="C")


def normals(given: ArrayLike, count: int) -> NDArray[np.float32]:
    array = shaped("normals", given, (3,), count).astype(np.float64)
    checks.finite("normals", array)
    return exact.unit_rows(array)


def colors(given: ArrayLike, color_space: ColorSpace | None, count: int, name: str = "colors") -> VertexColors:
    return VertexColors.given(shaped(name, given, (3, 4), count)[:, :3], color_space_of(color_space), name)


def only_one(**sources: object) -> None:
    """Refuse more than one source of colour."""
    given = [name for name, source in sources.items() if source is not None]
    if len(given) > 1:
        raise RasterError(f"{given[0]} and {given[1]} cannot both be given: each sets the colour")
