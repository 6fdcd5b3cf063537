"""Polygons as files list them, and their repair into a Geometry."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster import limits
from raster._native import polygons
from raster._util.errors import RasterError
from raster.formats.report import Report, place
from raster.scene.geometry import Geometry, Indexed

Indices = NDArray[np.int32]

NO_INDICES: Indices = np.empty(0, np.int32)


class Columns(NamedTuple):
    """C-contiguous arrays, which `Surface` takes over. What the file does not have is empty."""

    positions: NDArray[np.float64]  # (V,3); NaN where broken
    sizes: Indices  # (P,) corners of each polygon
    corners: Indices  # (C,) into `positions`
    lines: Indices = NO_INDICES  # (P,)
    uvs: NDArray[np.float32] = np.empty((0, 2), np.float32)  # finite
    corner_uvs: Indices = NO_INDICES  # (C,) -1 where absent
    normals: NDArray[np.float32] = np.empty((0, 3), np.float32)  # of unit length or zero
    corner_normals: Indices = NO_INDICES  # (C,) -1 where absent


class Surface:
    """The triangles of the polygons that can be drawn, in their order.

    broken_vertices: the first line and the count of the positions that are NaN, if there are any.
    """

    def __init__(self, columns: Columns, broken_vertices: tuple[int | None, int] | None, report: Report) -> None:
        self._columns, self._report = columns, report
        self._kept: NDArray[np.intp] | None = None  # the polygons' numbers in the file, unless all are kept
        report.counts["polygons"] = len(columns.sizes)
        self._drop_broken_polygons(broken_vertices)
        columns = self._columns
        if not len(columns.sizes):
            raise nothing_to_draw(len(columns.positions), report)
        self._check_limits()
        self._triangles = diagonals = None
        if len(columns.corners) > 3 * len(columns.sizes):
            self._triangles, diagonals, tangled = polygons.triangulate(
                columns.positions, columns.corners, columns.sizes
            )
            self._note("polygons that cross themselves may be filled wrongly", tangled)
        self._faces = self._by_triangle(columns.corners)
        self.geometry = Geometry(
            columns.positions,
            self._faces,
            uvs=self._attribute("texture coordinates", columns.uvs, columns.corner_uvs),
            given_normals=self._attribute("normals", columns.normals, columns.corner_normals),
            diagonals=diagonals,
        )

    def run_lengths(self, starts: list[int] | NDArray[np.intp]) -> Indices:
        """How many triangles there are from each of some polygons of the file, the first among them, to the next."""
        sizes = self._columns.sizes
        first = np.asarray(starts) if self._kept is None else np.searchsorted(self._kept, starts)
        lengths = np.diff(first, append=len(sizes)).astype(np.int32)
        if self._triangles is not None:
            used = lengths > 0
            lengths[used] = np.add.reduceat(sizes, first[used], dtype=np.int32) - 2 * lengths[used]
        return lengths

    def polygon_numbers(self) -> NDArray[np.intp]:
        """For each triangle, which of the file's polygons it is a part of."""
        numbers = np.arange(len(self._columns.sizes)) if self._kept is None else self._kept
        return numbers if self._triangles is None else numbers.repeat(self._columns.sizes - 2)

    def _by_triangle(self, corners: Indices) -> Indices:
        return corners.reshape(-1, 3) if self._triangles is None else polygons.gather(corners, self._triangles)

    def _drop_broken_polygons(self, broken_vertices: tuple[int | None, int] | None) -> None:
        columns = self._columns
        corners, sizes, count = columns.corners, columns.sizes, len(columns.positions)
        if not broken_vertices and sizes.min(initial=3) >= 3 and corners.view(np.uint32).max(initial=0) < count:
            return
        keep = sizes >= 3
        self._note("faces with fewer than three corners were dropped", np.flatnonzero(~keep))
        wrong = self._polygons_of(corners.view(np.uint32) >= count)
        cause = f"faces that are cut short, or cite a vertex other than the file's {count:,}, were dropped"
        self._note(cause, wrong[keep[wrong]])
        keep[wrong] = False
        if broken_vertices:
            unusable = np.isnan(columns.positions[:, 0])
            columns.positions[unusable] = 0
            wrong = self._polygons_of(unusable.take(corners, mode="clip"))
            cause = f"vertices that are not three finite numbers were dropped, with {keep[wrong].sum():,} of the faces"
            self._report.note(cause, broken_vertices[0], times=broken_vertices[1])
            keep[wrong] = False
        keep_corner = np.repeat(keep, sizes)
        masks = {"sizes": keep, "lines": keep} | dict.fromkeys(("corners", "corner_uvs", "corner_normals"), keep_corner)
        present = {name: array for name in masks if len(array := getattr(columns, name))}
        self._columns = columns._replace(**{name: array[masks[name]] for name, array in present.items()})
        self._kept = np.flatnonzero(keep)

    def _check_limits(self) -> None:
        sizes, model = self._columns.sizes, self._report.model
        largest = int(sizes.argmax())
        if sizes[largest] > limits.POLYGON_CORNERS:
            raise RasterError(
                f"{place(model, self._line(largest))}: a polygon of {sizes[largest]:,} corners is past the limit of "
                f"{limits.POLYGON_CORNERS:,}"
            )
        check_totals(place(model), len(self._columns.positions), len(self._columns.corners) - 2 * len(sizes))

    def _attribute(self, name: str, values: NDArray[np.float32], index: Indices) -> Indexed | None:
        if not len(index):
            return None
        if index.min() < -1 or index.max() >= len(values):
            wrong = (index < -1) | (index >= len(values))
            index = np.where(wrong, np.int32(-1), index)
            self._note(f"faces that cite {name} which the file lacks were read without them", self._polygons_of(wrong))
        if index.max() < 0:
            return None
        return Indexed(
            values, self._faces if np.array_equal(index, self._columns.corners) else self._by_triangle(index)
        )

    def _polygons_of(self, marked_corners: NDArray[np.bool_]) -> NDArray[np.intp]:
        marked = np.zeros(len(self._columns.sizes), bool)
        marked[np.searchsorted(np.cumsum(self._columns.sizes), np.flatnonzero(marked_corners), "right")] = True
        return np.flatnonzero(marked)

    def _line(self, polygon: int) -> int | None:
        return int(self._columns.lines[polygon]) if len(self._columns.lines) else None

    def _note(self, cause: str, numbers: NDArray[Any] | list[int]) -> None:
        if len(numbers):
            self._report.note(cause, self._line(numbers[0]), times=len(numbers))


def check_totals(where: str, vertices: int, triangles: int) -> None:
    for noun, total, limit in (("vertices", vertices, limits.VERTICES), ("triangles", triangles, limits.TRIANGLES)):
        if total > limit:
            raise RasterError(f"{where}: {total:,} {noun} are past the limit of {limit:,}")


def check_claims(where: str, vertices: int, polygons: int, size: int) -> None:
    """A header's counts, before any row is read. More than `size` bytes can hold means that the file is cut short."""
    check_totals(where, vertices if 3 * vertices <= size else 0, polygons if 4 * polygons <= size else 0)


def nothing_to_draw(vertices: int, report: Report) -> RasterError:
    found = [f"it holds {vertices:,} vertices" if vertices else "it holds no vertex, so it is empty or not a model"]
    found += [note.summary if note.line is None else f"line {note.line}: {note.summary}" for note in report.notes]
    return RasterError(f"{place(report.model)} has no polygon to draw: {'; '.join(found)}")
