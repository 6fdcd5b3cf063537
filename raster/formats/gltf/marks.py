"""Primitives whose mode is points or lines."""

import numpy as np

from raster.formats.gltf.materials import NO_MATERIAL, Materials
from raster.formats.gltf.objects import Object
from raster.formats.gltf.shapes import joined
from raster.formats.marks import Vertices
from raster.formats.report import Report
from raster.scene.material import DEFAULT
from raster.scene.scene import Drawable
from raster.scene.vertex_colors import VertexColors


def marks_of(objects: list[Object], materials: Materials, report: Report) -> list[Drawable]:
    """The lines or the points of some nodes, as one object, in the base colour times COLOR_0, plus the emission."""
    if not objects:
        return []
    shape = joined([(item.shape, item.matrices) for item in objects])
    given, elements = shape.vertices, shape.elements
    colors, by_element = given.colors, None
    if set(shape.used_materials) != {NO_MATERIAL}:
        numbers, rows = np.unique(shape.materials, return_inverse=True)
        used = materials.of(numbers.tolist())
        base = np.array([each.diffuse for each in used], np.float32)
        emitted = np.array([(0, 0, 0) if each.emission_map else each.emission for each in used], np.float32)
        if colors is None:
            # glTF's default is white, which would not show unlit on the default background.
            base[[not materials.states_color(number) for number in numbers.tolist()]] = DEFAULT.diffuse
            by_element = np.minimum(base + emitted, 1)[rows]
        else:
            row_of_vertex = np.zeros(len(colors), np.intp)
            row_of_vertex[elements] = rows[:, None]
            colors = np.minimum(colors * base[row_of_vertex] + emitted[row_of_vertex], 1)
    vertices = Vertices(given.positions, None if colors is None else VertexColors(colors), given.normals)
    own = None if by_element is None else VertexColors(by_element)
    if elements.shape[1] == 1:
        return [*vertices.points(report, elements[:, 0], own)]
    return [*vertices.lines(report, elements, own)]
