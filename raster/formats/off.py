"""Geomview's OFF, in text or binary."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from raster._util.errors import RasterError
from raster.formats import tables, text
from raster.formats.arrays import colored, surface_of
from raster.formats.assets import Assets
from raster.formats.colors import of_rows
from raster.formats.columns import NO_INDICES, check_claims, nothing_to_draw
from raster.formats.marks import Vertices
from raster.formats.report import CUT_SHORT, Report, place
from raster.formats.source import size_of, start_of
from raster.formats.tables import Layout, Property, Table
from raster.scene.instances import Prototype
from raster.scene.material import DEFAULT
from raster.scene.mesh import Mesh
from raster.scene.scene import Drawable
from raster.scene.vertex_colors import VertexColors

RGB = ("red", "green", "blue")

_GAP = r"(?:\s|#[^\r\n]*+)*+"
_PREFIX = r"(?P<prefix>(?:ST)?(?:CN?|NC?)?4?(?P<n>n)?)"  # what a vertex holds
# The keyword is optional, and so is a gap after it: ModelNet's files have "OFF490 518 0". Without it, the count of
# edges must be there too.
_HEADER = re.compile(
    rf"{_GAP}(?:{_PREFIX}(?:OFF|off){_GAP}(?(n)(?P<dimension>[0-9]{{1,9}}+){_GAP})|(?=[0-9]+[ \t]+[0-9]+[ \t]+[0-9]))"
    rf"(?P<vertices>[0-9]{{1,18}}+)(?![0-9]){_GAP}(?P<faces>[0-9]{{1,18}}+)(?![0-9.])"
    rf"(?:{_GAP}[0-9]++(?=[ \t]*+[#\r\n]))?[^\r\n]*"  # the count of edges may have a line of its own
)
_BINARY_HEADER = re.compile(rf"{_GAP}{_PREFIX}OFF[ \t]+BINARY[^\n]*\n".encode())


def read_model(file: BinaryIO, assets: Assets, report: Report) -> list[Drawable]:
    binary = _BINARY_HEADER.match(start_of(file, text.HEAD))
    vertex, face = _read_binary(file, binary, report) if binary else _read_text(file, report)
    positions = np.zeros((vertex.rows, 3))
    for column, axis in zip(positions.T, "xyz", strict=True):
        column[:] = vertex.numbers.pop(axis, np.nan)
    if "w" in vertex.numbers:
        positions /= vertex.numbers["w"][:, None]
    written, by_face, normals = vertex.columns("red green blue"), _face_colors(face), vertex.columns("nx ny nz")
    sizes, corners = face.lists["corners"] if face.rows else (NO_INDICES, NO_INDICES)
    is_mark, lines = (sizes == 1) | (sizes == 2), face.lines
    marks: list[Drawable] = []
    is_cloud = not face.rows and all(note.cause != CUT_SHORT for note in report.notes)
    if is_cloud or is_mark.any():
        marks = _marks(Vertices(positions, of_rows(written, report), normals), sizes, corners, by_face, report)
        sizes, corners = sizes[~is_mark], corners[~is_mark.repeat(sizes)]
        lines = lines[~is_mark] if len(lines) else lines
        by_face = None if by_face is None else by_face[~is_mark]
    if not len(sizes):
        if not marks:
            raise nothing_to_draw(vertex.rows, report)
        return marks
    surface = surface_of(
        positions,
        sizes,
        corners,
        report,
        normals=normals,
        uvs=vertex.columns("s t"),
        lines=lines,
        open_end=face.open_list is not None and not is_mark[-1],
    )
    geometry, colors = colored(surface, written, by_face, report)
    return [Mesh.from_prototype(Prototype(geometry, (DEFAULT,), colors)), *marks]


def _marks(
    vertices: Vertices, sizes: NDArray[Any], corners: NDArray[Any], by_face: NDArray[Any] | None, report: Report
) -> list[Drawable]:
    """The faces of two corners and of one; or with no face at all, the vertices."""
    if not len(sizes):
        return [*vertices.points(report)]

    def colors_of(size: int) -> VertexColors | None:
        own = None if by_face is None or vertices.colors else by_face[sizes == size]
        return None if own is None or np.isnan(own).all() else of_rows(own, report)

    lines = vertices.lines(report, corners[(sizes == 2).repeat(sizes)].reshape(-1, 2), colors_of(2))
    return [*lines, *vertices.points(report, corners[(sizes == 1).repeat(sizes)], colors_of(1))]


def _read_text(file: BinaryIO, report: Report) -> tuple[Table, Table]:
    header, body = _text_parts(file, report.model)
    prefix, dimension = header["prefix"] or "", int(header["dimension"] or 3)
    vertex_count, face_count = int(header["vertices"]), int(header["faces"])
    check_claims(place(report.model), vertex_count, face_count, size_of(file))
    index, single = np.dtype(np.int32), np.dtype(np.float32)
    layouts = [
        Layout("vertex", vertex_count, _vertex_properties(prefix, dimension, np.dtype(np.float64), report)),
        Layout("face", face_count, [Property("corners", index, index), *(Property(name, single) for name in RGB)]),
    ]
    line = text.last_line(header[0])
    (vertex, face), surplus = tables.read_text(body, line, layouts, report.model)
    if (vertex.short.times or vertex.long.times) and not tables.are_as_counted((vertex, face), layouts, surplus):
        body = _text_parts(file, report.model)[1]  # only a face, whose colour is optional, needs its line end
        if wrapped := tables.read_wrapped(body, line, layouts, report.model, {"vertex"}):
            return _in_space(wrapped[0], dimension), wrapped[1]
    tables.check_vertices(vertex.rows, vertex_count, report.model)
    tables.note_surplus(surplus, report)
    if face.rows < face_count:
        report.note(CUT_SHORT, times=face_count - face.rows)
    return _in_space(vertex, dimension), face


def _text_parts(file: BinaryIO, path: str) -> tuple[re.Match[str], Iterable[str]]:
    """The header, and the blocks after it."""
    file.seek(0)
    head, blocks = text.head_and_blocks(file, path)
    if not (header := _HEADER.match(head)):
        raise RasterError(f"{place(path)} is not an OFF file: it begins with neither `OFF` nor three counts")
    return header, chain([head[header.end() :]], blocks)


def _read_binary(file: BinaryIO, header: re.Match[bytes], report: Report) -> tuple[Table, Table]:
    """All is big-endian and 32 bits wide, and a face's colour is a counted list."""
    file.seek(header.end())
    dimension = int.from_bytes(file.read(4)) if header["n"] else 3
    vertex_count, face_count, _ = (int.from_bytes(file.read(4)) for _ in range(3))
    check_claims(place(report.model), vertex_count, face_count, size_of(file))
    index, single = np.dtype(">i4"), np.dtype(">f4")
    layouts = [
        Layout("vertex", vertex_count, _vertex_properties(header["prefix"].decode(), dimension, single, report)),
        Layout("face", face_count, [Property("corners", index, index), Property("color", single, index)]),
    ]
    vertex, face = tables.read_binary(memoryview(file.read()), layouts, report)
    lengths, items = face.lists["color"]
    if len(items):
        starts = lengths.cumsum() - lengths
        for step, name in enumerate(RGB):
            face.numbers[name] = np.where(lengths >= 3, items.take(starts + step, mode="clip"), np.nan)
    return _in_space(vertex, dimension), face


def _vertex_properties(prefix: str, dimension: int, number: np.dtype[Any], report: Report) -> list[Property]:
    if dimension not in (2, 3):
        raise RasterError(f"{place(report.model)} has {dimension:,} dimensions, and only 2 or 3 can be drawn")
    parts = {"4": ("w",), "N": ("nx", "ny", "nz"), "C": (*RGB, "alpha"), "ST": ("s", "t")}
    names = [*"xyz"[:dimension], *(name for letters, part in parts.items() if letters in prefix for name in part)]
    return [Property(name, number) for name in names]


def _in_space(vertex: Table, dimension: int) -> Table:
    if dimension == 2:
        vertex.numbers["z"] = np.zeros(vertex.rows)
    return vertex


def _face_colors(face: Table) -> NDArray[Any] | None:
    """One number is an index into a colour map that the file does not hold."""
    colors = face.columns("red green blue")
    if colors is not None:
        colors[np.isnan(colors[:, 2])] = np.nan
    return colors
