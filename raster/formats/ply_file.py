"""The header of a PLY file, and its elements as tables."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any, BinaryIO

import numpy as np

from raster._util.errors import RasterError
from raster.formats import tables, text
from raster.formats.columns import check_claims
from raster.formats.report import Report, place, quoted
from raster.formats.source import size_of, start_of
from raster.formats.tables import Layout, Property, Table

BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
    "double": "f8",
    "float16": "f2",
    "float32": "f4",
    "float64": "f8",
    **{f"{sign}int{8 * size}": f"{sign or 'i'}{size}" for sign in ("", "u") for size in (1, 2, 4, 8)},
}

_END = r"[\r\n][ \t]*+end_header[ \t]*+"
_BINARY = re.compile(rb"[\r\n][ \t]*+format[ \t]++binary", re.IGNORECASE)


class Header:
    """layouts: one for each element. textures: the names after `comment TextureFile`."""

    def __init__(self, header: str, report: Report) -> None:
        self.layouts: list[Layout] = []
        self.textures: list[str] = []
        self._order: str | None = None
        lines = [(number, line.strip()) for number, line in enumerate(text.LINE_END.split(header), 1) if line.strip()]
        if not lines or lines[0][1].lower() != "ply":
            raise RasterError(f"{place(report.model)} is not a PLY file: it has no header from `ply` to `end_header`")
        for _, line in lines:
            if match := re.fullmatch(r"(?i)comment\s+texturefile\s+(.+)", line):
                self.textures.append(match[1])
                report.mention([match[1]])
        for number, line in lines[1:-1]:
            keyword, *words = line.split()
            try:
                self._read(keyword.lower(), words)
            except RasterError as cause:
                raise RasterError(f"{place(report.model, number)}: {cause}: {quoted(line)}") from None

    def _read(self, keyword: str, words: list[str]) -> None:
        """Any other line is taken for a comment, since some programs leave out the word."""
        if keyword == "format":
            if self._order is not None or not words or words[0].lower() not in BYTE_ORDERS:
                raise RasterError(f"there must be one format, which is {' or '.join(BYTE_ORDERS)}")
            self._order = BYTE_ORDERS[words[0].lower()]
        elif keyword == "element":
            if self._order is None:
                raise RasterError("an element comes before the format")
            if len(words) != 2 or not re.fullmatch("[0-9]{1,18}", words[1]):
                raise RasterError("an element must have a name and a count")
            self.layouts.append(Layout(words[0].lower(), int(words[1]), []))
        elif keyword == "property":
            if not self.layouts:
                raise RasterError("a property comes before any element")
            self.layouts[-1].properties.append(self._property(words))

    def _property(self, words: list[str]) -> Property:
        is_list = bool(words) and words[0].lower() == "list"
        if len(words) < (4 if is_list else 2):
            raise RasterError("a property must have a type and a name, and a list two types")
        if not is_list:
            return Property(_name(words[1:]), self._type(words[0]))
        length = self._type(words[1])
        if length.kind == "f" and self._order != "=":
            raise RasterError("the length of a list must have an integer type")
        item = self._type(words[2])
        if self._order == "=" and self.layouts[-1].name == "tristrips" and item == np.uint32:
            item = np.dtype(np.float64)  # a text's integers are read as int32, which cannot hold this type's restart
        return Property(_name(words[3:]), item, length)

    def _type(self, name: str) -> np.dtype[Any]:
        if name.lower() not in TYPES:
            raise RasterError("PLY has no such type")
        return np.dtype(f"{self._order}{TYPES[name.lower()]}")


def read_elements(file: BinaryIO, report: Report) -> tuple[Header, dict[str, Table]]:
    """The header, and the table of each element by its name. Names are in small letters."""
    start = start_of(file, text.HEAD)
    # Where a lone CR ends the lines, a byte of 10 after the last is data.
    line_end = r"[\r\n]" if re.match(rb"(?i)ply[ \t]*\r[^\r\n]", start) else r"(?:\r*\n|\r)"
    end = re.search((_END + line_end).encode(), start, re.IGNORECASE)
    if end and _BINARY.search(start, 0, end.end()):
        header = Header(start[: end.end()].decode("utf-8-sig", text.ERRORS), report)
        _check_counts(header, file, report)
        file.seek(end.end())
        found = tables.read_binary(memoryview(file.read()), header.layouts, report)
    else:
        header, found = _read_text(file, report)
    return header, {layout.name: table for layout, table in zip(header.layouts, found, strict=True) if table.rows}


def _read_text(file: BinaryIO, report: Report) -> tuple[Header, list[Table]]:
    head, body = _text_parts(file, report.model)
    header, line = Header(head, report), text.last_line(head)
    _check_counts(header, file, report)
    found, surplus = tables.read_text(body, line, header.layouts, report.model)
    if any(table.short.times or table.long.times for table in found):
        body, names = _text_parts(file, report.model)[1], {layout.name for layout in header.layouts}
        if wrapped := tables.read_wrapped(body, line, header.layouts, report.model, names):
            return header, wrapped
    tables.note_surplus(surplus, report)
    for table in found:
        for rows, than in ((table.short, "fewer"), (table.long, "more")):
            if rows.times:
                report.note(f"rows have {than} numbers than the header lists", rows.first_line, times=rows.times)
    return header, found


def _text_parts(file: BinaryIO, path: str) -> tuple[str, Iterable[str]]:
    """The header, which is empty if it has no end, and the blocks after it."""
    file.seek(0)
    head, blocks = text.head_and_blocks(file, path)
    end = re.compile(_END + r"(?![^\r\n])", re.IGNORECASE).search(head)
    split = end.end() if end else 0
    return head[:split], chain([head[split:]], blocks)


def _check_counts(header: Header, file: BinaryIO, report: Report) -> None:
    counts = {layout.name: layout.rows for layout in header.layouts}
    check_claims(place(report.model), counts.get("vertex", 0), counts.get("face", 0), size_of(file))


def _name(words: list[str]) -> str:
    return " ".join(words).lower()
