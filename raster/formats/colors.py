"""The colours that files give to vertices and faces."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raster._native.welding import Welder
from raster._util.color import srgb_levels, srgb_to_linear
from raster._util.value import changed
from raster.formats.report import Report
from raster.scene.corners import distinct_pairs
from raster.scene.geometry import Geometry
from raster.scene.material import Material
from raster.scene.vertex_colors import VertexColors

CHUNK = 4096  # colours decoded at once, so that the temporaries stay in cache


def decoded(written: NDArray[Any], report: Report) -> NDArray[np.float32]:
    """Linear colours from (N,3) sRGB in 0..1 or in 0..255. NaN is white."""
    if written.dtype == np.uint16 and written.max(initial=0) <= 255:  # scanners' 8-bit levels, in LAS's 16-bit fields
        written = written.astype(np.uint8)
    if written.dtype == np.uint8:
        return srgb_levels().take(written)
    colors = np.array(written / 65535 if written.dtype == np.uint16 else written.clip(None, 1e9), np.float32, order="C")
    absent = ~np.isfinite(colors)
    colors[absent] = 0
    are_levels = colors.max() > 1 and np.array_equal(colors, np.floor(colors))
    # Colours in 0..1 may overshoot here and there, but not mostly and by so much.
    top = 255 if are_levels or 2 * np.count_nonzero(colors > 2) > np.count_nonzero(colors) else 1
    outside = (colors < -0.01) | (colors > top + 0.01)
    if outside.any():
        report.note(f"colours outside 0..{top} were clipped", times=int(outside.any(1).sum()))
    np.clip(colors, 0, top, out=colors)
    for start in range(0, len(colors), CHUNK):
        part = colors[start : start + CHUNK]
        part[:] = srgb_levels()[part.astype(np.uint8)] if are_levels else srgb_to_linear(part / top)
    colors[absent] = 1
    return colors


def of_rows(written: NDArray[Any] | None, report: Report) -> VertexColors | None:
    return None if written is None or not len(written) else VertexColors(decoded(written, report))


def with_face_colors(geometry: Geometry, colors: NDArray[np.float32]) -> tuple[Geometry, VertexColors]:
    """Split the vertices where (F,3) colours meet."""
    welder = Welder()
    welder.add(np.ascontiguousarray(colors, np.float64))
    palette, number = welder.finish()
    if len(palette) == 1:
        return geometry, VertexColors(colors[:1].repeat(len(geometry.vertices), 0))
    labels = np.broadcast_to(number.reshape(-1, 1), geometry.faces.shape)
    faces, vertex, label = distinct_pairs(geometry.faces, labels, len(geometry.vertices))
    return _split(geometry, faces, vertex), VertexColors(palette.astype(np.float32)[label])


def outside_textures(
    geometry: Geometry, colors: NDArray[np.float32], materials: Sequence[Material]
) -> tuple[Geometry, VertexColors | None]:
    """(V,3) colours with white on the faces that have a diffuse map. A vertex of both kinds of face is split."""
    mapped = np.array([material.diffuse_map is not None for material in materials])
    if geometry.uvs is None or not mapped.any():
        return geometry, VertexColors(colors)
    numbers = 0 if geometry.face_material is None else geometry.face_material
    textured = mapped[numbers] & (geometry.uvs.index >= 0).any(1)
    if textured.all():
        return geometry, None
    labels = np.broadcast_to(textured[:, None], geometry.faces.shape)
    faces, vertex, label = distinct_pairs(geometry.faces, labels, len(geometry.vertices))
    if len(vertex) > len(geometry.vertices):
        geometry = _split(geometry, faces, vertex)
    return geometry, VertexColors(np.where(label[:, None], np.float32(1), colors[vertex]))


def _split(geometry: Geometry, faces: NDArray[np.int32], vertex: NDArray[np.int32]) -> Geometry:
    """The normals are those from before, so no crease appears."""
    return changed(geometry, vertices=geometry.vertices[vertex], faces=faces, given_normals=geometry.normals)
