"""Wavefront OBJ: from the scanner's columns (ext/obj_scanner.pyx) to a mesh."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster import limits
from raster._native import polygons
from raster._native.obj_scanner import Scanner
from raster.color import srgb_levels, srgb_to_linear
from raster.errors import RasterError
from raster.formats import text
from raster.formats.assets import Assets
from raster.formats.libraries import choose_materials
from raster.formats.obj_statements import Runs, Statements
from raster.formats.report import Report, place
from raster.scene.geometry import Geometry, Indexed
from raster.scene.mesh import Mesh

Indices = NDArray[np.int32]

CHUNK = 4096  # colours decoded at once, so that the temporaries stay in cache
BROKEN = {
    "v": "vertices that are not three finite numbers",
    "vt": "texture coordinates that are not finite numbers were read as 0",
    "vn": "normals that are zero or not finite were computed",
}


class Columns(NamedTuple):
    """A list that the file does not have is empty."""

    positions: NDArray[np.float64]  # (V,3); NaN where broken
    colors: NDArray[np.float32]  # (V,3) as written; NaN where absent
    uvs: NDArray[np.float32]  # (N,2)
    normals: NDArray[np.float32]  # (N,3), of unit length or zero
    sizes: Indices  # (P,) corners of each polygon
    lines: Indices  # (P,)
    corners: Indices  # (C,) into `positions`; negative where broken
    corner_uvs: Indices  # (C,) -1 where absent, and less where broken
    corner_normals: Indices  # (C,) likewise


def read_obj(path: str, assets: Assets, report: Report) -> Mesh:
    columns, statements, broken = _scan(path, report)
    columns, kept = _drop_broken_polygons(columns, broken.pop("v", None), report)
    if not len(columns.sizes):
        raise _nothing_to_draw(columns, report)
    for keyword, (line, times) in broken.items():
        report.note(BROKEN[keyword], line, times=times, warns=keyword != "vn")
    _check_sizes(columns, path)

    triangles = diagonals = None
    if len(columns.corners) > 3 * len(columns.sizes):
        triangles, diagonals, tangled = polygons.triangulate(columns.positions, columns.corners, columns.sizes)
        _note_polygons("polygons that cross themselves may be filled wrongly", tangled, columns, report)

    def by_triangle(corners: Indices) -> Indices:
        return corners.reshape(-1, 3) if triangles is None else polygons.gather(corners, triangles)

    def attribute(name: str, values: NDArray[np.float32], index: Indices) -> Indexed | None:
        if not _repair_indices(name, index, len(values), columns, report):
            return None
        return Indexed(values, faces if np.array_equal(index, columns.corners) else by_triangle(index))

    faces = by_triangle(columns.corners)
    uvs = attribute("texture coordinates", columns.uvs, columns.corner_uvs)
    uses, use_lengths = _in_triangles(statements.material_runs, kept, columns.sizes)
    groups, group_lengths = _in_triangles(statements.group_runs, kept, columns.sizes)
    materials, numbers = choose_materials(statements, uses.tolist(), uvs is not None, assets, report)
    geometry = Geometry(
        columns.positions,
        faces,
        given_normals=attribute("normals", columns.normals, columns.corner_normals),
        uvs=uvs,
        colors=_linear_colors(columns.colors, report) if len(columns.colors) else None,
        groups=np.repeat(groups, group_lengths) if groups.max() >= 0 else None,
        face_material=np.repeat(np.array(numbers, np.int32), use_lengths) if len(materials) > 1 else None,
        diagonals=diagonals,
    )
    return Mesh._from_geometry(geometry, materials)


def _scan(path: str, report: Report) -> tuple[Columns, Statements, dict[str, list[int]]]:
    scanner, statements = Scanner(), Statements(report)
    for block in text.blocks(path):
        for statement, line, polygon in scanner.scan(block.encode("utf-8", text.ERRORS)):
            statements.read(statement.decode("utf-8", text.ERRORS), line, polygon)
        if max(scanner.vertex_count, scanner.uv_count, scanner.normal_count) > limits.VERTICES:
            raise RasterError(f"{place(path, scanner.line)}: past the limit of {limits.VERTICES:,} vertices")
        if max(scanner.polygon_count, scanner.corner_count - 2 * scanner.polygon_count) > limits.TRIANGLES:
            raise RasterError(f"{place(path, scanner.line)}: past the limit of {limits.TRIANGLES:,} triangles")
    report.counts.update(polygons=scanner.polygon_count, normals=scanner.normal_count, uvs=scanner.uv_count)
    report.counts.update(statements.counts)
    return Columns(*scanner.finish()), statements, scanner.broken


def _check_sizes(columns: Columns, path: str) -> None:
    largest = columns.sizes.argmax()
    if columns.sizes[largest] > limits.POLYGON_CORNERS:
        raise RasterError(
            f"{place(path, columns.lines[largest])}: a polygon of {columns.sizes[largest]:,} corners is past the "
            f"limit of {limits.POLYGON_CORNERS:,}"
        )


def _drop_broken_polygons(
    columns: Columns, broken_vertices: list[int] | None, report: Report
) -> tuple[Columns, Indices | None]:
    """The polygons that can be drawn, and their numbers in the file unless that is all of them."""
    corners, sizes, count = columns.corners, columns.sizes, len(columns.positions)
    if not broken_vertices and sizes.min(initial=3) >= 3 and corners.view(np.uint32).max(initial=0) < count:
        return columns, None
    keep = sizes >= 3
    _note_polygons("faces with fewer than three corners were dropped", np.flatnonzero(~keep), columns, report)
    wrong = _polygons_of(corners.view(np.uint32) >= count, sizes)
    cause = f"faces that are cut short or cite none of the {count:,} vertices were dropped"
    _note_polygons(cause, wrong[keep[wrong]], columns, report)
    keep[wrong] = False
    if broken_vertices:
        unusable = np.isnan(columns.positions[:, 0])
        columns.positions[unusable] = 0
        wrong = _polygons_of(unusable.take(corners, mode="clip"), sizes)
        lost = int(keep[wrong].sum())
        cause = f"{BROKEN['v']} were left out, with {lost:,} of the faces"
        report.note(cause, broken_vertices[0], times=broken_vertices[1])
        keep[wrong] = False
    keep_corner = np.repeat(keep, sizes)
    corners, uvs, normals = (index[keep_corner] if len(index) else index for index in columns[-3:])
    return Columns(*columns[:4], sizes[keep], columns.lines[keep], corners, uvs, normals), np.flatnonzero(keep)


def _repair_indices(name: str, index: Indices, count: int, columns: Columns, report: Report) -> bool:
    """Make absent each index that is not in its list. Returns whether any corner has a value."""
    if not len(index):
        return False
    if index.min() < -1 or index.max() >= count:
        wrong = (index < -1) | (index >= count)
        index[wrong] = -1
        outcome = "computed ones" if name == "normals" else "none"
        cause = f"faces that cite {name} which the file lacks got {outcome}"
        _note_polygons(cause, _polygons_of(wrong, columns.sizes), columns, report)
    return bool(index.max() >= 0)


def _polygons_of(marked_corners: NDArray[np.bool_], sizes: Indices) -> NDArray[np.intp]:
    marked = np.zeros(len(sizes), bool)
    marked[np.searchsorted(np.cumsum(sizes), np.flatnonzero(marked_corners), "right")] = True
    return np.flatnonzero(marked)


def _note_polygons(cause: str, numbers: NDArray[Any] | list[int], columns: Columns, report: Report) -> None:
    if len(numbers):
        report.note(cause, int(columns.lines[numbers[0]]), times=len(numbers))


def _nothing_to_draw(columns: Columns, report: Report) -> RasterError:
    found = [f"line {note.line}: {note.summary}" for note in report.notes]
    if len(columns.positions):
        found.insert(0, f"it holds {len(columns.positions):,} vertices")
    elif not report.counts["polygons"]:
        found.insert(0, "it has no `v` or `f` line, so it is empty or not an OBJ file")
    return RasterError(f"{place(report.model)} has no polygon to draw: {'; '.join(found)}")


def _in_triangles(runs: Runs, kept: Indices | None, sizes: Indices) -> tuple[Indices, NDArray[np.intp]]:
    """The value and the number of triangles of each run that has any."""
    starts = np.array(runs.starts) if kept is None else np.searchsorted(kept, runs.starts)
    lengths = np.diff(starts, append=len(sizes))
    used = lengths > 0
    return np.array(runs.values, np.int32)[used], np.add.reduceat(sizes, starts[used], dtype=np.int32) - 2 * lengths[
        used
    ]


def _linear_colors(colors: NDArray[np.float32], report: Report) -> NDArray[np.float32]:
    """Decode in place. A vertex that has no colour is white."""
    absent = np.isnan(colors[:, 0])
    colors[absent] = 0
    top = 255 if colors.max() > 1 and np.array_equal(colors, np.floor(colors)) else 1
    outside = (colors < -0.01) | (colors > top + 0.01)
    if outside.any():
        report.note(f"vertex colours outside 0..{top} were clipped", times=int(outside.any(1).sum()))
    np.clip(colors, 0, top, out=colors)
    for start in range(0, len(colors), CHUNK):
        part = colors[start : start + CHUNK]
        part[:] = srgb_levels()[part.astype(np.uint8)] if top == 255 else srgb_to_linear(part)
    colors[absent] = 1
    return colors
