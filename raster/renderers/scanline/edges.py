"""A scene's creases, boundaries and silhouettes from one view, as lines to draw over its faces."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from raster import limits
from raster._util import checks
from raster._util.color import RGB
from raster.renderers.scanline.options import RenderOptions
from raster.renderers.scanline.view import View
from raster.scene import triangles
from raster.scene.edges import edge_table
from raster.scene.instances import UNMOVED, Instances, Prototype
from raster.scene.marks import Marks
from raster.scene.points_and_lines import Lines
from raster.scene.vertex_colors import VertexColors

# In pixels. The width follows the picture's size, so that a figure prints alike at any.
WIDTH, PICTURE, THINNEST = 1.6, 800 * 600, 1.25
CHUNK = 1 << 20  # edges of instances that are judged at once


def edge_lines(instances: Instances, view: View, options: RenderOptions, ink: RGB) -> list[Lines]:
    """For `edges`; and for wireframes, whose wires lie on the faces and so lack the half beyond a silhouette."""
    usual = 1.0 if options.has_wires else max(WIDTH * math.sqrt(view.size[0] * view.size[1] / PICTURE), THINNEST)
    matrices, width = instances.poses.matrices, min(options.wire_width or usual, limits.MARK_SIZE)
    found: list[NDArray[np.float64]] = []
    order = np.argsort(instances.numbers, kind="stable")
    for prototype, chosen in zip(
        instances.prototypes, np.split(order, np.cumsum(np.bincount(instances.numbers))), strict=False
    ):
        if len(prototype.geometry.faces):
            found += _segments(prototype, matrices[chosen], view, options, width)
    count = sum(len(ends) for ends in found)
    if not count:
        return []
    checks.total("edges to draw", count, limits.MARKS)
    pairs = np.arange(2 * count, dtype=np.int32).reshape(-1, 2)
    marks = Marks(np.ascontiguousarray(np.concatenate(found).reshape(-1, 3)), pairs, size=width)
    return [Lines.from_prototype(Prototype.of_marks(marks, VertexColors.single(ink)), UNMOVED)]


def _segments(
    prototype: Prototype, matrices: NDArray[np.float64], view: View, options: RenderOptions, width: float
) -> Iterator[NDArray[np.float64]]:
    """(N,2,3) ends in the world, for the instances of one mesh."""
    geometry, table = prototype.geometry, edge_table(prototype.geometry)
    single_sided = not any(material.double_sided for material in prototype.materials)
    creases = table.creases(None if options.edges is True else options.edges) if options.edges else None
    step = max(CHUNK // max(len(table.corners), len(geometry.faces)), 1)
    for start in range(0, len(matrices), step):
        poses = matrices[start : start + step]
        first, second = table.sides(_own_eyes(poses, view))
        drawn = first ^ second ^ table.flipped
        drawn = drawn & ~table.diagonal if creases is None else drawn | creases
        if options.cull != "none" or single_sided:
            kept_side = (options.cull != "front") != geometry.mirrored
            drawn &= (first == kept_side) | (second == kept_side)
        instance, edge = np.divmod(np.flatnonzero(drawn), len(table.corners))
        x, y, z = geometry.vertices.take(table.corners.take(edge, 0).T, 0).transpose(2, 0, 1)
        columns = (poses if len(poses) == 1 else poses[instance])[:, :3].T[:, :, None]
        points = columns[0] * x + columns[1] * y + columns[2] * z + columns[3]
        ends = points[:, :2]
        if creases is not None and not options.has_wires:
            ends = ends + _outwards(points, view) * np.where(creases[edge], 0, width / 2)
        yield ends.T


def _outwards(points: NDArray[np.float64], view: View) -> NDArray[np.float64]:
    """(3,2,N) steps of a pixel away from the faces, at the ends of silhouettes whose corners are (3,4,N).

    A smooth surface rises steeply from its silhouette, and would hide the inner half of a line that lay on it.
    """
    seen = (points - np.reshape(view.eye, (3, 1, 1))) / view.unit
    start, end, first, second = seen.transpose(1, 0, 2)
    across = triangles.cross(end - start, start if view.perspective else np.reshape(view.to_eye, (3, 1)))
    across = np.ldexp(across, -np.frexp(np.abs(across).max(0))[1])  # exactly, so that its square cannot overflow
    side = np.sign(triangles.dot(across, (start - first) + (start - second)))
    across *= side / np.maximum(np.sqrt(triangles.dot(across, across)), 1e-150)
    depths = triangles.dot(seen[:, :2], np.reshape(view.row_z, (3, 1, 1))) * view.unit if view.perspective else 1.0
    if view.warp:  # a lens keeps its pixels nearer to one angle than to one size in a plane
        depths = np.sqrt(triangles.dot(seen[:, :2], seen[:, :2]))
    return np.asarray(across[:, None] * (view.pixel_size * view.unit * depths))


def _own_eyes(poses: NDArray[np.float64], view: View) -> NDArray[np.float64]:
    """(N,4): the eye in each instance's own space, by Cramer's rule, which also serves a pose that flattens."""
    scale = np.abs(poses[:, :3, :3]).max((1, 2), initial=1e-100)
    a, b, c, shift = poses[:, :3].T / scale
    eye = np.divide.outer(view.eye, scale) - shift if view.perspective else np.add.outer(view.to_eye, 0 * scale)
    rows = triangles.cross(b, c), triangles.cross(c, a), triangles.cross(a, b)
    volume = triangles.dot(a, rows[0])
    eyes = np.stack([*(triangles.dot(row, eye) for row in rows), volume * view.perspective], 1)
    return np.where(volume[:, None] < 0, -eyes, eyes)
