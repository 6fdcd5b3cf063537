"""A model as a scene of named objects, and at a time of its animation."""

import os
from collections.abc import Callable
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from raster import formats
from raster._util import checks
from raster._util.errors import RasterError
from raster._util.files import FilePath
from raster._util.value import changed
from raster.formats import gltf
from raster.formats.report import Report, place
from raster.formats.source import OpenModel, Source, opened, report_for, split_name
from raster.scene.geometry import Geometry, Indexed
from raster.scene.instances import Prototype
from raster.scene.mesh import Mesh
from raster.scene.orbit import Up
from raster.scene.scene import Drawable, Scene


@checks.entry_point
def load_scene(
    source: Source,
    *,
    format: str | None = None,
    time: float | None = None,
    animation: str | int | None = None,
    root: FilePath | None = None,
    up: Up = "y",
) -> Scene:
    """A model as a `Scene` of its parts, each with its own `object_id` and its name in `scene.names`.

    A part is a glTF node or GPU instance (named "name[7]"), or an OBJ `o`, or a `g` if there is no `o`. Other formats
    have one. The file's lines and its points follow, as two more objects named "lines" and "points".

    Args:
        source, format, root, up: as for `load`.
        time: seconds into a glTF file's animation, whose ends hold. None is the pose that no animation has touched.
        animation: its name or number. By default the first, and each later one that moves only other nodes.
    """
    checks.choice("up", up, get_args(Up))
    time = None if time is None else checks.number("time", time)
    report = report_for(source)
    with opened(report, source, format, root) as model:
        if document := _gltf_model(model, animation):
            scene = document.scene(0 if time is None and animation is not None else time)
        elif animation is not None:
            raise _not_animated(report)
        else:
            scene = _parted(model.objects(), report)
    report.warn()
    if up == "y":
        return scene
    return Scene(formats.upright(scene.meshes, up), names=scene.names)


@checks.entry_point
def playing(
    report: Report, animation: str | int | None = None, *, root: FilePath | None = None, up: Up = "y"
) -> Callable[[float], list[Drawable]]:
    """For the model of a new report, its mesh, lines and points at each share of its animation, from 0 to 1."""
    with opened(report, None, None, root) as source:
        model = _gltf_model(source, animation)
    if model is None or not report.animations:
        raise _not_animated(report)

    def objects_at(share: float) -> list[Drawable]:
        return formats.upright(model.objects(share * model.duration), up)

    objects_at(0)
    report.warn()
    return objects_at


def _gltf_model(model: OpenModel, animation: str | int | None) -> gltf.Model | None:
    return gltf.Model(model.file.read(), model.assets, model.report, animation) if model.format == "gltf" else None


def _not_animated(report: Report) -> RasterError:
    return RasterError(f"{place(report.model)} has no animation")


def _parted(objects: list[Drawable], report: Report) -> Scene:
    others = [type(each).__name__.lower() for each in objects if not isinstance(each, Mesh)]
    if len(others) == len(objects):
        return Scene(objects, names=others)
    names = [part.name for part in report.parts] or [""]
    if len(names) == 1 or report.part_runs is None:
        return Scene(objects, names=[names[0] or split_name(os.path.basename(report.model))[0], *others])
    by_part = np.argsort(np.repeat(*report.part_runs), kind="stable")
    ends = np.cumsum([part.triangles for part in report.parts])
    pieces = [_piece(objects[0].prototype, faces) for faces in np.split(by_part, ends[:-1])]
    return Scene([*pieces, *objects[1:]], names=names + others)


def _piece(whole: Prototype, chosen: NDArray[np.intp]) -> Mesh:
    """Some faces, with only what they use. Their normals are those of the whole, so no seam appears."""
    geometry = whole.geometry
    rows, faces = _renumbered(geometry.faces[chosen])

    def by_corner(attribute: Indexed) -> Indexed | None:
        used, index = _renumbered(attribute.index[chosen])
        return Indexed(attribute.values[used], index) if len(used) else None

    materials, face_material = whole.materials, None
    if whole.face_material is not None:
        numbers, face_material = _renumbered(whole.face_material[chosen])
        materials = tuple(materials[number] for number in numbers)
    piece = Geometry(
        geometry.vertices[rows],
        faces,
        given_normals=by_corner(geometry.normals),
        uvs=None if geometry.uvs is None else by_corner(geometry.uvs),
        groups=None if geometry.groups is None else geometry.groups[chosen],
        face_material=face_material,
        diagonals=None if geometry.diagonals is None else geometry.diagonals[chosen],
    )
    colors = None if whole.colors is None else whole.colors.at(chosen if whole.colors.by_face else rows)
    return Mesh.from_prototype(Prototype(changed(piece, joins_seams=geometry.joins_seams), materials, colors))


def _renumbered(index: NDArray[np.int32]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The values in use, and an index into those. −1 stays."""
    used = np.unique(index[index >= 0])
    return used, np.where(index < 0, -1, np.searchsorted(used, index)).astype(np.int32)
