"""STL, in text or binary. It repeats a vertex for each face, so they are welded: only shared ones average normals."""

import io
import re
from itertools import pairwise
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from raster._native.stl_scanner import Scanner
from raster._native.welding import Welder
from raster._util.errors import RasterError
from raster.formats import text
from raster.formats.arrays import colored, surface_of
from raster.formats.assets import Assets
from raster.formats.columns import check_totals
from raster.formats.report import CUT_SHORT, SURPLUS, Report, place
from raster.formats.signatures import refuse_other_formats
from raster.formats.source import size_of, start_of
from raster.formats.stl_colors import facet_colors
from raster.scene.instances import Prototype
from raster.scene.material import DEFAULT
from raster.scene.mesh import Mesh

HEADER, FACET = 84, 50  # bytes, in a binary file. The header ends in the number of facets.
RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", 9), ("attribute", "<u2")])
SAMPLE = 1000  # facets by which bytes are judged
BATCH = 4096  # facets read at once, which stay in cache

_TEXT = re.compile(rb"\s*solid.*\sloop\s+vertex\s", re.DOTALL | re.IGNORECASE)


def read_model(file: BinaryIO, assets: Assets, report: Report) -> list[Mesh]:
    start = start_of(file, 512)  # which reaches the first vertex of either kind
    declared, held = int.from_bytes(start[HEADER - 4 : HEADER], "little"), (size_of(file) - HEADER) // FACET
    fits = declared == held > 0  # then it is binary, and its header may begin with anything, even "solid"
    if not fits:
        refuse_other_formats(report.model, start, "stl")
    if fits or _looks_binary(start):
        if joined := _joined_facets(file):
            report.note("several STL files are joined end to end, and all were read", times=len(joined), warns=False)
            file = io.BytesIO(b"".join([start[:HEADER], *joined]))
            declared = held = sum(map(len, joined)) // FACET
        count = held if declared == held > 0 else _true_count(file, declared, held, report)
        welder, attributes = _read_binary(file, count, report)
        by_facet = facet_colors(start[: HEADER - 4], attributes)
    else:
        welder, by_facet = _read_text(file, report), None
    positions, corners = welder.finish()
    del welder  # and its table
    surface = surface_of(positions, np.full(len(corners) // 3, 3, np.int32), corners, report)
    geometry, colors = colored(surface, None, by_facet, report)
    return [Mesh.from_prototype(Prototype(geometry, (DEFAULT,), colors))]


def _looks_binary(start: bytes) -> bool:
    """By a zero byte in the header or the first facet. Text has them too: in UTF-16, and after a name from C."""
    is_text = start.startswith((b"\xff\xfe", b"\xfe\xff")) or _TEXT.match(start)
    return len(start) >= HEADER and b"\0" in start[: HEADER + FACET] and not is_text


def _read_binary(file: BinaryIO, count: int, report: Report) -> tuple[Welder, NDArray[np.uint16]]:
    check_totals(place(report.model), 0, count)
    file.seek(HEADER)
    welder, attributes = Welder(count // 2), np.zeros(count, np.uint16)  # a closed mesh has half as many vertices
    for first in range(0, count, BATCH):
        data = file.read(min(BATCH, count - first) * FACET)
        records = np.frombuffer(data, RECORD, len(data) // FACET)
        welder.add(records["corners"].astype(np.float64).reshape(-1, 3))
        attributes[first : first + len(records)] = records["attribute"]
    return welder, attributes


def _read_text(file: BinaryIO, report: Report) -> Welder:
    scanner, welder, facets = Scanner(), Welder(), 0
    for block in text.blocks(file, report.model):
        try:
            corners = scanner.scan(block.encode("utf-8", text.ERRORS))
        except ValueError as error:
            raise RasterError(f"{place(report.model, scanner.line)}: {error}") from None
        facets += len(corners) // 3
        check_totals(place(report.model, scanner.line), 0, facets)
        welder.add(corners)
    if scanner.short_facets:
        cause = "faces with fewer than three corners were dropped"
        report.note(cause, scanner.first_short_line, times=scanner.short_facets)
    if scanner.in_solid:
        report.note(CUT_SHORT, scanner.line)
    return welder


def _joined_facets(file: BinaryIO) -> list[bytes]:
    """The facets of each binary file, if this is exactly two or more of them, as `cat` makes. Otherwise none."""
    ends, size = [0], size_of(file)
    while ends[-1] + HEADER <= size:
        file.seek(ends[-1] + HEADER - 4)
        if not (count := int.from_bytes(file.read(4), "little")):
            return []
        ends.append(ends[-1] + HEADER + count * FACET)
    if len(ends) < 3 or ends[-1] != size:
        return []
    file.seek(0)
    return [file.read(end - start)[HEADER:] for start, end in pairwise(ends)]


def _true_count(file: BinaryIO, declared: int, held: int, report: Report) -> int:
    """How many facets a binary file has, when its header's count and its size disagree."""
    start = start_of(file, HEADER + SAMPLE * FACET)
    if held and not _are_facets(start[HEADER : HEADER + (declared or held) * FACET]):
        raise RasterError(
            f"{place(report.model)} is not an STL file: it is not text, and its bytes are not the {declared:,} facets "
            "that its header would count"
        )
    if held < declared:
        report.note(CUT_SHORT, times=declared - held)
        return held
    file.seek(HEADER + declared * FACET)
    rest = file.read()
    used = len(rest.rstrip(text.PADDING.encode() + b"\xff"))
    if not (more := min(held - declared, -(-used // FACET))):
        return declared
    if not _are_facets(rest[: min(more, SAMPLE) * FACET]):
        report.note(f"{SURPLUS}, and its last bytes were skipped", times=len(rest))
        return declared
    report.note(f"{SURPLUS}, and those facets were read too", times=more, warns=declared > 0)  # 0 is a stream's count
    return declared + more


def _are_facets(data: bytes) -> bool:
    """Whether most have coordinates of a likely size. Nine floats of random bytes do so once in 3,000 times."""
    size = np.abs(np.frombuffer(data, RECORD, len(data) // FACET)["corners"])
    return bool(((size == 0) | ((size > 1e-18) & (size < 1e14))).all(axis=1).mean() > 0.5)
