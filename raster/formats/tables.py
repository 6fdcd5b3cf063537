"""Counted rows of numbers and lists, in text or binary: the body of a PLY or an OFF file."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from raster._native.row_scanner import TextRows, binary_rows
from raster._util.errors import RasterError
from raster.formats import text
from raster.formats.columns import NO_INDICES, Indices
from raster.formats.report import SURPLUS, Report, place, quoted

ENDLESS = 1 << 62  # rows


class Property(NamedTuple):
    name: str
    item: np.dtype[Any]
    length: np.dtype[Any] | None = None  # the type of a list's length; None for one number


class Layout(NamedTuple):
    name: str
    rows: int
    properties: list[Property]


class Lists(NamedTuple):
    lengths: Indices  # one for each row
    items: NDArray[Any]


class Rows(NamedTuple):
    """Some rows of a text."""

    times: int = 0
    first_line: int = 0


@dataclass
class Table:
    """The rows that a file holds of one layout. A number that a row of text lacks is NaN."""

    rows: int = 0
    numbers: dict[str, NDArray[Any]] = field(default_factory=dict)  # by property, (rows,)
    lists: dict[str, Lists] = field(default_factory=dict)
    lines: Indices = field(default_factory=lambda: NO_INDICES)  # of each row, if it is text and has lists
    short: Rows = Rows()  # noqa: RUF009
    long: Rows = Rows()  # noqa: RUF009
    open_list: str | None = None  # the one whose last item the text stops right after

    def columns(self, *choices: str, dtype: DTypeLike | None = None) -> NDArray[Any] | None:
        """The first set of properties that is there, such as "x y z", side by side."""
        for names in map(str.split, choices):
            if all(name in self.numbers for name in names):
                return np.stack([self.numbers[name] for name in names], 1, dtype=dtype)
        return None


def read_binary(data: memoryview, layouts: Sequence[Layout], report: Report) -> list[Table]:
    """Nothing marks the start of a row, so after a wrong count all is noise, and too few bytes are an error."""
    tables = []
    for layout in layouts:
        types = [(item, length) for _, item, length in layout.properties]
        least = sum((item if length is None else length).itemsize for item, length in types)
        if not least:
            tables.append(Table())
            continue
        rows = layout.rows
        if rows * least > len(data):
            raise _miscounted(layout, f"need {rows * least:,} bytes or more, and {len(data):,} are left", report)
        if any(length is not None for _, length in types):
            rows, size, columns = binary_rows(data, rows, types)
            if rows < layout.rows:
                raise _miscounted(layout, f"end after {rows:,}", report)
        else:
            records = np.frombuffer(data, [(str(number), item) for number, (item, _) in enumerate(types)], rows)
            size, columns = records.nbytes, [(records[str(number)], None) for number in range(len(types))]
        tables.append(_table(layout, rows, columns))
        data = data[size:]
    if bytes(data).strip(text.PADDING.encode()):
        report.note(f"{SURPLUS}, and its last bytes were skipped", times=len(data))
    return tables


def read_text(
    blocks: Iterable[str], line: int, layouts: Sequence[Layout], path: str, wrapped: Container[str] = ()
) -> tuple[list[Table], Rows]:
    """The tables that begin on `line`, and the lines that are left over.

    A row is a line, except in the layouts that `wrapped` names, where line ends are blanks.
    """
    counts = [layout.rows if layout.properties else 0 for layout in layouts] + [ENDLESS]
    scanners = [
        TextRows(count, _text_types(layout), layout.name not in wrapped)
        for layout, count in zip(layouts, counts, strict=False)
    ]
    scanners.append(surplus := TextRows(ENDLESS, [], True))
    current = 0
    for block in (block.encode("utf-8", text.ERRORS) for block in blocks):
        offset = 0
        while offset < len(block):
            scanner = scanners[current]
            scanner.line = line
            try:
                offset = scanner.scan(block, offset)
            except ValueError as cause:
                raise RasterError(f"{place(path, scanner.line)}: {cause}") from None
            line = scanner.line
            current += scanner.rows == counts[current]
    tables = [_text_table(layout, scanner, path) for layout, scanner in zip(layouts, scanners, strict=False)]
    return tables, Rows(surplus.long_rows, surplus.first_long_line)


def read_wrapped(
    blocks: Iterable[str], line: int, layouts: Sequence[Layout], path: str, wrapped: Container[str]
) -> list[Table] | None:
    """A second reading, for programs that break their lines anywhere. None unless the counts come out right."""
    try:
        tables, surplus = read_text(blocks, line, layouts, path, wrapped)
    except RasterError:
        return None
    return tables if are_as_counted(tables, layouts, surplus) else None


def are_as_counted(tables: Sequence[Table], layouts: Sequence[Layout], surplus: Rows) -> bool:
    return not surplus.times and [table.rows for table in tables] == [layout.rows for layout in layouts]


def check_vertices(held: int, count: int, path: str) -> None:
    if held < count:
        raise RasterError(f"{place(path)} holds {held:,} of {count:,} vertices: it is cut short")


def note_surplus(surplus: Rows, report: Report) -> None:
    if surplus.times:
        report.note(f"{SURPLUS}, and its last lines were skipped", surplus.first_line, times=surplus.times)


def _text_types(layout: Layout) -> list[tuple[np.dtype[Any], np.dtype[Any] | None]]:
    """Whole numbers are held in floats, which can be NaN, unless they are the items of a list."""
    return [
        (np.dtype(np.int32) if length is not None and item.kind != "f" else np.result_type(item, np.float32), length)
        for _, item, length in layout.properties
    ]


def _text_table(layout: Layout, scanner: TextRows, path: str) -> Table:
    try:
        columns, lines = scanner.finish()
    except ValueError as cause:
        raise RasterError(f"{place(path, scanner.line)}: {cause}") from None
    table = _table(layout, scanner.rows, columns)
    for name, item, _ in layout.properties:
        values = table.numbers.get(name)
        if values is not None and item.kind != "f" and np.array_equal(whole := values.astype(item), values):
            table.numbers[name] = whole
    table.lines = lines
    table.short = Rows(scanner.short_rows, scanner.first_short_line)
    table.long = Rows(scanner.long_rows, scanner.first_long_line)
    table.open_list = layout.properties[scanner.open_field].name if scanner.open_field >= 0 else None
    return table


def _table(layout: Layout, rows: int, columns: Iterable[tuple[NDArray[Any], Indices | None]]) -> Table:
    table = Table(rows)
    for (name, _, _), (values, lengths) in zip(layout.properties, columns, strict=True):
        if lengths is not None:
            table.lists[name] = Lists(lengths, values)
        elif len(values):
            table.numbers[name] = values
    return table


def _miscounted(layout: Layout, detail: str, report: Report) -> RasterError:
    return RasterError(
        f"{place(report.model)} does not hold what its header counts, so it is miscounted or cut short: "
        f"the {layout.rows:,} rows of {quoted(layout.name)} {detail}"
    )
