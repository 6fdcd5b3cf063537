"""PyVista's `PolyData`. It holds no texture, but its texture coordinates are kept for a material that has one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from raster._util.value import changed
from raster.formats import strips
from raster.formats.arrays import surface_of
from raster.formats.colors import of_rows
from raster.formats.columns import nothing_to_draw
from raster.formats.marks import Vertices, edges_along
from raster.formats.report import Report
from raster.scene.instances import Prototype
from raster.scene.material import DEFAULT
from raster.scene.mesh import Mesh
from raster.scene.scalars import Mapping
from raster.scene.scene import Drawable
from raster.scene.vertex_colors import VertexColors


def poly_data(source: Any) -> list[Drawable]:
    """Its polygons and the triangles of its strips, then its lines, then its points. With no cell, it is a cloud."""
    report = Report("the PolyData", on_disk=False)
    with np.errstate(all="ignore"):  # what is not finite is found afterwards
        by_point, by_cell = _coloring(source, report)
        vertices = Vertices(np.asarray(source.points), by_point, _copy(source.point_data.active_normals, 3))
        # Cells are numbered through the points, the lines, the polygons and the strips.
        first_line = source.GetNumberOfVerts()
        first_polygon = first_line + source.GetNumberOfLines()
        objects: list[Drawable] = []
        if source.GetNumberOfCells() > first_polygon:
            objects.append(_mesh(source, vertices, by_cell, first_polygon, report))
        edges, owners = edges_along(*_cells(source.GetLines()))
        objects += vertices.lines(report, edges, by_cell and by_cell.at(first_line + owners))
        sizes, chosen = _cells(source.GetVerts())
        own = by_cell and by_cell.at(np.arange(len(sizes)).repeat(sizes))
        objects += vertices.points(report, chosen if source.GetNumberOfCells() else None, own)
    if not objects:
        raise nothing_to_draw(len(vertices.positions), report)
    report.warn()
    return objects


def _mesh(source: Any, vertices: Vertices, by_cell: VertexColors | None, first_cell: int, report: Report) -> Mesh:
    sizes, corners = _cells(source.GetPolys())
    triangles, strip = strips.triangles_of(*_cells(source.GetStrips()))
    surface = surface_of(
        np.array(vertices.positions, np.float64),
        np.concatenate([sizes, np.full(len(triangles), 3)]),
        np.concatenate([corners, triangles.ravel()]),
        report,
        normals=vertices.normals,
        uvs=_copy(source.point_data.active_texture_coordinates, 2),
    )
    colors = vertices.colors
    if by_cell is not None:
        cells = first_cell + np.concatenate([np.arange(len(sizes)), len(sizes) + strip])
        colors = changed(by_cell.at(cells[surface.polygon_numbers()]), by_face=True)
    return Mesh.from_prototype(Prototype(surface.geometry, (DEFAULT,), colors))


def _coloring(source: Any, report: Report) -> tuple[VertexColors | None, VertexColors | None]:
    """By point, or else by cell: an array of colours, or else the active scalars if they are single numbers."""
    if by_point := of_rows(_colors(source.point_data), report):
        return by_point, None
    if by_cell := of_rows(_colors(source.cell_data), report):
        return None, by_cell
    values = source.active_scalars
    if values is None or values.ndim != 1 or values.dtype.kind not in "biuf" or not np.isfinite(values).any():
        return None, None
    field = Mapping(label=source.active_scalars_name).applied("the active scalars", np.asarray(values), len(values))
    return (None, field) if source.active_scalars_info.association.name == "CELL" else (field, None)


def _cells(cells: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """The size of each cell of a vtkCellArray, and all their points."""
    if not cells.GetNumberOfCells():
        return np.empty(0, np.intp), np.empty(0, np.intp)
    return np.diff(np.asarray(cells.GetOffsetsArray())), np.asarray(cells.GetConnectivityArray())


def _copy(array: Any, width: int) -> NDArray[Any] | None:
    return None if array is None or array.ndim != 2 or array.shape[1] < width else np.array(array[:, :width])


def _colors(data: Any) -> NDArray[Any] | None:
    """The active scalars if they are 8-bit RGB or RGBA, which VTK draws as they are; or an array of such a name."""
    active = data.active_scalars
    if active is not None and active.dtype == np.uint8 and active.shape[1:] in ((3,), (4,)):
        return _copy(active, 3)
    names = [name for name in data.keys() if name.lower() in ("rgb", "rgba", "colors")]  # noqa: SIM118
    return _copy(data[names[0]], 3) if names else None
