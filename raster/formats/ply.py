"""PLY: from its elements to a mesh, lines or points."""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from raster._util.errors import RasterError
from raster._util.value import changed
from raster.formats import last_face, strips
from raster.formats.arrays import colored, surface_of
from raster.formats.assets import Assets
from raster.formats.colors import of_rows
from raster.formats.columns import nothing_to_draw
from raster.formats.images import Images
from raster.formats.marks import Vertices, edges_along
from raster.formats.ply_file import read_elements
from raster.formats.report import CUT_SHORT, Report, place, quoted
from raster.formats.tables import Layout, Lists, Table, check_vertices
from raster.scene.instances import Prototype
from raster.scene.material import DEFAULT, Material
from raster.scene.mesh import Mesh
from raster.scene.scalars import Mapping
from raster.scene.scene import Drawable
from raster.scene.vertex_colors import VertexColors

INDEX_NAMES = ("vertex_indices", "vertex_index")
COLOR_NAMES = ("red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
UV_NAMES = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")


def read_model(file: BinaryIO, assets: Assets, report: Report, scalars: Mapping | None = None) -> list[Drawable]:
    header, elements = read_elements(file, report)
    _check_rows(header.layouts, elements, report)
    vertex, face = elements.get("vertex", Table()), _faces(elements, report)
    positions, polygons = vertex.columns("x y z", dtype=np.float64), _polygons(face)
    if vertex.rows and positions is None:
        raise RasterError(f"{place(report.model)}: its vertices lack one of x, y and z")
    if face.rows and polygons is None:
        raise RasterError(f"{place(report.model)}: its faces have no list named {' or '.join(INDEX_NAMES)}")
    if positions is None:
        raise nothing_to_draw(vertex.rows, report)
    report.properties = list(dict.fromkeys([*vertex.numbers, *(face.numbers if face.rows else ())]))
    field = None if scalars is None else _field(scalars, vertex, face, report)
    promised = {name for name, count, _ in header.layouts if count} & {"face", "tristrips", "edge"}
    edge, marks = elements.get("edge", Table()), list[Drawable]()
    if edge.rows or not promised:
        marks = _marks(positions, vertex, edge, None if field and field.by_face else field, report)
    if polygons is None or not face.rows:
        if not marks:
            raise nothing_to_draw(vertex.rows, report)
        return marks

    corner_uvs = _corner_uvs(face, polygons)
    uvs = vertex.columns(*UV_NAMES) if corner_uvs is None else corner_uvs
    surface = surface_of(
        positions,
        *polygons,
        report,
        normals=vertex.columns("nx ny nz"),
        uvs=uvs,
        uvs_by_corner=corner_uvs is not None,
        lines=face.lines,
        open_end=face.open_list in INDEX_NAMES,
    )
    images = Images(assets)
    names = header.textures if uvs is not None and field is None else []
    images.decode(assets.find([name]) for name in names)
    materials = tuple(_material(name, images, report) for name in names) or (DEFAULT,)
    is_textured = any(material.diffuse_map for material in materials)
    geometry, colors = surface.geometry, None
    if field is not None:
        colors = field.at(surface.polygon_numbers()) if field.by_face else field
    elif not is_textured:  # scanners write colours beside a texture, for viewers that show none
        geometry, colors = colored(surface, vertex.columns(*COLOR_NAMES), face.columns(*COLOR_NAMES), report)
    if len(materials) > 1 and "texnumber" in face.numbers:
        numbers = np.nan_to_num(face.numbers["texnumber"].astype(float)).clip(0, len(materials) - 1).astype(np.int32)
        geometry = changed(geometry, face_material=numbers[surface.polygon_numbers()])
    return [Mesh.from_prototype(Prototype(geometry, materials, colors)), *marks]


def _check_rows(layouts: list[Layout], elements: dict[str, Table], report: Report) -> None:
    for name, count, _ in layouts:
        held = elements.get(name, Table()).rows
        if name == "vertex":
            check_vertices(held, count, report.model)
        elif held < count and name in ("face", "tristrips"):
            report.note(CUT_SHORT, times=count - held)
        elif held < count and name == "edge":
            report.note("the file is cut short, and edges are missing", times=count - held)


def _field(scalars: Mapping, vertex: Table, face: Table, report: Report) -> VertexColors:
    """The property that the label names, in any capitals: of the vertices, or else of the faces."""
    name = scalars.label.lower()
    if name not in report.properties:
        known = ", ".join(map(quoted, report.properties[:50]))
        raise RasterError(f"{place(report.model)} has no property {quoted(scalars.label)}; it has {known}")
    table = vertex if name in vertex.numbers else face
    field = scalars.applied(f"the values of {quoted(name)}", table.numbers[name], table.rows)
    return changed(field, by_face=table is face)


def _marks(
    positions: NDArray[Any], vertex: Table, edge: Table, field: VertexColors | None, report: Report
) -> list[Drawable]:
    """The edges as lines; or if there are none, the vertices as points."""
    shown = field or of_rows(vertex.columns(*COLOR_NAMES), report)
    if not edge.rows:
        return [*Vertices(positions, shown, vertex.columns("nx ny nz")).points(report)]
    edges, owners = edge.columns("vertex1 vertex2"), np.arange(edge.rows)
    if edges is None and (polylines := _polygons(edge)) is not None:
        edges, owners = edges_along(*polylines)
    if edges is None:
        report.note("edges with neither vertex1 and vertex2 nor a list of vertices were skipped", times=edge.rows)
        return []
    own = None if field else of_rows(edge.columns(*COLOR_NAMES), report)
    return [*Vertices(positions, shown).lines(report, edges, own and own.at(owners))]


def _polygons(table: Table) -> Lists | None:
    return next((table.lists[name] for name in INDEX_NAMES if name in table.lists), None)


def _faces(elements: dict[str, Table], report: Report) -> Table:
    """The `face` element, and then a row for each triangle of `tristrips`, with the numbers that both have."""
    face, tristrips = elements.get("face", Table()), elements.get("tristrips", Table())
    if (indices := _polygons(tristrips)) is None:
        return face
    vertex_count = elements.get("vertex", Table()).rows
    triangles, strip = strips.triangles_of(indices.lengths, strips.with_signed_restarts(indices.items, vertex_count))
    if tristrips.open_list and 0 < 10 * indices.items[-1].item() < vertex_count:
        report.note(f"{last_face.DOUBT}; that face was kept", int(tristrips.lines[-1]))
    polygons = Lists(np.full(len(triangles), 3, np.int32), triangles.ravel())
    numbers = {name: values[strip] for name, values in tristrips.numbers.items()}
    if (before := _polygons(face)) is not None:
        polygons = Lists(*map(np.concatenate, zip(before, polygons, strict=True)))
        numbers = {name: np.concatenate([face.numbers[name], numbers[name]]) for name in face.numbers.keys() & numbers}
    return Table(len(polygons.lengths), numbers, {INDEX_NAMES[0]: polygons})


def _corner_uvs(face: Table, polygons: Lists) -> NDArray[Any] | None:
    """From `texcoord`, with 0 on a face that does not have two numbers for each corner."""
    if "texcoord" not in face.lists:
        return None
    lengths, items = face.lists["texcoord"]
    whole = lengths == 2 * polygons.lengths
    if whole.all():
        return items.reshape(-1, 2)
    uvs = np.zeros((len(polygons.items), 2))
    uvs[whole.repeat(polygons.lengths)] = items[whole.repeat(lengths)].reshape(-1, 2)
    return uvs if whole.any() else None


def _material(name: str, images: Images, report: Report) -> Material:
    try:
        return Material(name=name, diffuse_map=images.texture(images.find([name])))
    except RasterError as error:
        report.note(f"textures were skipped: {error}", name=name)
        return DEFAULT
