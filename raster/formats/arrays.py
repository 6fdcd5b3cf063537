"""A mesh from the unchecked arrays of a format that has no material library."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from raster import limits
from raster._util import exact
from raster.formats import colors, last_face
from raster.formats.columns import NO_INDICES, Columns, Indices, Surface
from raster.formats.report import Report
from raster.scene.geometry import Geometry
from raster.scene.vertex_colors import VertexColors


def surface_of(
    positions: NDArray[Any],
    sizes: NDArray[Any],
    corners: NDArray[Any],
    report: Report,
    *,
    normals: NDArray[Any] | None = None,
    uvs: NDArray[Any] | None = None,
    uvs_by_corner: bool = False,
    lines: Indices = NO_INDICES,
    open_end: bool = False,
) -> Surface:
    """`normals` and `uvs` are per vertex, unless `uvs_by_corner`. The arrays are taken over.

    lines: of each polygon, in a text.
    open_end: the file is text, and stops right after the last of `corners`.
    """
    positions = np.require(positions, np.float64, ["C", "W", "A"]).reshape(-1, 3)
    broken = _rows_past(positions, limits.COORDINATE)
    positions[broken] = np.nan
    if corners.dtype.kind == "f" or corners.itemsize > 4:  # a cast could turn a wrong index into a valid one
        corners = np.where((corners >= 0) & (corners < len(positions)), corners, -1)
    corners = np.require(corners, np.int32, ["C", "A"])
    columns = Columns(positions, np.require(sizes, np.int32, ["C", "A"]), corners, lines)
    if normals is not None:
        unit = exact.unit_rows(_finite(normals).astype(np.float64))
        columns = columns._replace(normals=unit, corner_normals=corners)
    if uvs is not None:
        index = np.arange(len(corners), dtype=np.int32) if uvs_by_corner else corners
        columns = columns._replace(uvs=np.ascontiguousarray(_finite(uvs), np.float32), corner_uvs=index)
    if open_end and len(corners):
        columns = last_face.with_vertex_checked(columns, int(corners[-1]), 0, report)
    return Surface(columns, (None, len(broken)) if len(broken) else None, report)


def colored(
    surface: Surface, by_vertex: NDArray[Any] | None, by_polygon: NDArray[Any] | None, report: Report
) -> tuple[Geometry, VertexColors | None]:
    """With sRGB colours as the file has them. Those of vertices win, and those of faces go to split vertices."""
    if by_vertex is not None:
        return surface.geometry, VertexColors(colors.decoded(by_vertex, report))
    if by_polygon is not None:
        return colors.with_face_colors(surface.geometry, colors.decoded(by_polygon, report)[surface.polygon_numbers()])
    return surface.geometry, None


def _finite(rows: NDArray[Any]) -> NDArray[Any]:
    if len(broken := _rows_past(rows, limits.INTENSITY)):
        rows = rows.copy()
        rows[broken] = 0
    return rows


def _rows_past(rows: NDArray[Any], largest: float) -> NDArray[np.intp]:
    """Those with NaN or a greater magnitude. Most files have none, which is quicker to find out."""
    if -largest <= float(rows.min(initial=0)) and float(rows.max(initial=0)) <= largest:
        return np.empty(0, np.intp)
    return np.flatnonzero(~(np.abs(rows.astype(np.float64)) <= largest).all(1))
