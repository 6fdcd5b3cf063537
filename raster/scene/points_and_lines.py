"""Points and lines, which stand in a scene beside meshes."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster import limits
from raster._native.poses import Pose
from raster._util import checks
from raster._util.color import Color, ColorSpace, color_space_of, reflectance
from raster._util.errors import RasterError
from raster._util.value import changed
from raster.scene import rows
from raster.scene.instances import UNMOVED, Prototype, moved_normals
from raster.scene.marks import LINE_WIDTH, POINT_SIZE, Marks
from raster.scene.placed import Placed
from raster.scene.scalars import ColorMap, Limits, Mapping
from raster.scene.vertex_colors import VertexColors

THINNEST = 1 / 128  # pixels: a radius of one step of the grid that positions snap to


class PlacedMarks(Placed):
    @property
    def marks(self) -> Marks:
        """The arrays in their own space, before any transform."""
        assert self.prototype.marks is not None
        return self.prototype.marks

    @checks.entry_point
    def with_colors(self, colors: Color | ArrayLike | None, *, color_space: ColorSpace | None = None) -> Self:
        """These with one colour, with (V,3) colours, or with none."""
        return self._changed(colors=_colors(colors, None, Mapping(), color_space, len(self.marks.vertices)))

    @checks.entry_point
    def with_scalars(
        self,
        scalars: ArrayLike,
        *,
        cmap: ColorMap = "viridis",
        clim: Limits | None = None,
        nan_color: Color | None = None,
        label: str = "",
    ) -> Self:
        """These coloured by (V,) numbers."""
        mapping = Mapping(cmap, clim, nan_color, label)
        return self._changed(colors=mapping.applied("scalars", scalars, len(self.marks.vertices)))

    def _changed(self, **fields: object) -> Self:
        return self.from_prototype(changed(self.prototype, **fields), self.pose)


class Points(PlacedMarks):
    """Round points, or balls.

    Args:
        positions: (N,3).
        size: pixels across (3).
        radius: in place of `size`, balls of so many model units. A transform scales them, and they stay round.
        normals: (N,3). Points are lit only if they have normals or a radius, and alike under every lit shading.
        colors: one colour, or (N,3).
        scalars, cmap, clim, nan_color, label, color_space: as for `Mesh`.
    """

    @checks.entry_point
    def __init__(
        self,
        positions: ArrayLike,
        *,
        colors: Color | ArrayLike | None = None,
        scalars: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        size: float = POINT_SIZE,
        radius: float | None = None,
        cmap: ColorMap = "viridis",
        clim: Limits | None = None,
        nan_color: Color | None = None,
        label: str = "",
        color_space: ColorSpace | None = None,
    ) -> None:
        array = rows.shaped("positions", positions, (3,))
        checks.total("points", len(array), limits.MARKS)
        if not len(array):
            raise RasterError("positions is empty: Points needs at least one")
        marks = Marks(
            rows.positions(array, "positions"),
            normals=None if normals is None else rows.normals(normals, len(array)),
            size=_pixels("size", size),
            radius=_radius(radius),
        )
        rows.only_one(colors=colors, scalars=scalars)
        coloring = _colors(colors, scalars, Mapping(cmap, clim, nan_color, label), color_space, len(array))
        self._set(prototype=Prototype.of_marks(marks, coloring), pose=UNMOVED)

    @property
    def positions(self) -> NDArray[np.float64]:
        """(N,3), in world space and in the order given."""
        return self.vertices

    @property
    @checks.entry_point
    def normals(self) -> NDArray[np.float64] | None:
        """(N,3) unit vectors in world space, or None."""
        own = self.marks.normals
        return None if own is None else moved_normals(self.pose, own).astype(np.float64)

    @property
    def size(self) -> float:
        """In pixels across."""
        return self.marks.size

    @property
    def radius(self) -> float | None:
        """Of balls, before any transform; or None."""
        return self.marks.radius or None

    @checks.entry_point
    def with_size(self, size: float = POINT_SIZE, *, radius: float | None = None) -> Self:
        """These points `size` pixels across, or as balls of a `radius`."""
        return self._changed(marks=changed(self.marks, size=_pixels("size", size), radius=_radius(radius)))

    def __repr__(self) -> str:
        return f"<Points: {len(self.marks):,}>"


class Lines(PlacedMarks):
    """Unlit lines with round ends and joins.

    Args:
        vertices: (V,3).
        edges: (E,2). By default one line runs through all the vertices in order.
        width: in pixels (1.5).
        on_top: nothing hides them, as for a skeleton inside a body.
        colors, edge_colors: one colour or (V,3); or (E,3).
        scalars, cmap, clim, nan_color, label, color_space: as for `Mesh`.
    """

    @checks.entry_point
    def __init__(
        self,
        vertices: ArrayLike,
        edges: ArrayLike | None = None,
        *,
        colors: Color | ArrayLike | None = None,
        edge_colors: ArrayLike | None = None,
        scalars: ArrayLike | None = None,
        width: float = LINE_WIDTH,
        on_top: bool = False,
        cmap: ColorMap = "viridis",
        clim: Limits | None = None,
        nan_color: Color | None = None,
        label: str = "",
        color_space: ColorSpace | None = None,
    ) -> None:
        points = rows.positions(vertices)
        pairs = polyline(len(points)) if edges is None else rows.shaped("edges", edges, (2,))
        checks.total("lines", len(pairs), limits.MARKS)
        if not len(pairs):
            raise RasterError("edges is empty" if edges is not None else "a polyline needs at least two vertices")
        marks = Marks(
            points,
            rows.indices("edges", pairs, len(points)),
            size=_pixels("width", width),
            on_top=checks.flag("on_top", on_top),
        )
        rows.only_one(colors=colors, edge_colors=edge_colors, scalars=scalars)
        coloring = _colors(colors, scalars, Mapping(cmap, clim, nan_color, label), color_space, len(points))
        if edge_colors is not None:
            coloring = changed(rows.colors(edge_colors, color_space, len(pairs), "edge_colors"), by_face=True)
        self._set(prototype=Prototype.of_marks(marks, coloring), pose=UNMOVED)

    @property
    def edges(self) -> NDArray[np.int32]:
        """(E,2), in the order given."""
        edges = self.marks.edges
        assert edges is not None
        return edges

    @property
    def width(self) -> float:
        """In pixels."""
        return self.marks.size

    @checks.entry_point
    def with_width(self, width: float) -> Self:
        """These lines `width` pixels wide."""
        return self._changed(marks=changed(self.marks, size=_pixels("width", width)))

    def __repr__(self) -> str:
        return f"<Lines of {len(self.marks.vertices):,} vertices and {len(self.marks):,} edges>"


def points_or_lines(prototype: Prototype, pose: Pose = UNMOVED) -> Points | Lines:
    """For a prototype that has marks."""
    assert prototype.marks is not None
    return (Points if prototype.marks.edges is None else Lines).from_prototype(prototype, pose)


def polyline(count: int) -> NDArray[np.int32]:
    """The edges through so many vertices in order."""
    numbers = np.arange(count, dtype=np.int32)
    return np.stack([numbers[:-1], numbers[1:]], 1)


def _pixels(name: str, size: float) -> float:
    return checks.number(name, size, THINNEST, limits.MARK_SIZE)


def _radius(radius: float | None) -> float:
    return 0.0 if radius is None else checks.positive("radius", radius)


def _colors(
    colors: Color | ArrayLike | None, scalars: ArrayLike | None, mapping: Mapping, space: ColorSpace | None, count: int
) -> VertexColors | None:
    space = color_space_of(space)
    if scalars is not None:
        return mapping.applied("scalars", scalars, count, space)
    if colors is None:
        return None
    single = colors if isinstance(colors, str) else checks.numeric("colors", colors)
    if isinstance(single, str) or single.ndim < 2:
        return VertexColors.single(reflectance("colors", single))
    return rows.colors(single, space, count)
