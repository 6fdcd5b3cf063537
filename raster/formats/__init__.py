"""Reading models from files."""

from collections.abc import Iterable, Iterator
from typing import get_args

from raster import limits
from raster._util import checks
from raster._util.errors import RasterError
from raster._util.files import FilePath
from raster.formats.assets import Assets
from raster.formats.report import Note, Report
from raster.formats.source import FORMATS, Source, opened, report_for
from raster.scene.orbit import Up
from raster.scene.scalars import ColorMap, Limits, Mapping
from raster.scene.scene import Drawable

__all__ = [
    "EXTENSIONS",
    "Note",
    "Report",
    "Up",
    "inputs",
    "is_model_name",
    "load",
    "load_objects",
    "property_mapping",
    "read",
    "read_into",
    "upright",
]

EXTENSIONS = tuple(f".{format}" for format in FORMATS)
Z_UP_TO_Y_UP = ((1, 0, 0), (0, 0, 1), (0, -1, 0))


@checks.entry_point
def load(
    source: Source,
    *,
    format: str | None = None,
    root: FilePath | None = None,
    up: Up = "y",
    scalars: str | None = None,
    cmap: ColorMap = "viridis",
    clim: Limits | None = None,
) -> Drawable:
    """The `Mesh` in an OBJ, STL, PLY, OFF or glTF file; or if it has no face, its `Lines` or `Points`.

    What had to be skipped or repaired is told in one RasterWarning for each cause.

    Args:
        source: a path or a binary file object, gzipped or not. An object is read from where it stands, and left open.
        format: "obj", "stl", "ply", "off", "gltf" or "glb". By default the name tells, or else the first bytes.
        root: the folder that materials and textures may be read from. By default that is the model's own, and
            those beside it that are named for assets. A file object that is no file on disk has none.
        up: the file's vertical axis, "y" or "z". A "z" model is turned to stand along +Y.
        scalars: a property of a PLY file's vertices or faces to colour it by, with `cmap` and `clim` as for `Mesh`.
    """
    report = report_for(source)
    objects = read_into(report, source, format=format, root=root, up=up, scalars=property_mapping(scalars, cmap, clim))
    model = _first(objects, report)
    report.warn()
    return model


@checks.entry_point
def read(
    source: Source, *, format: str | None = None, root: FilePath | None = None, up: Up = "y"
) -> tuple[Drawable, Report]:
    """As `load`, but it returns the model and a report, and does not warn.

    The report has `warnings`; `notes`, which hold the harmless repairs too; the `files` that were read; and those that
    are `missing`.
    """
    report = report_for(source)
    return _first(read_into(report, source, format=format, root=root, up=up), report), report


@checks.entry_point
def read_into(
    report: Report,
    source: Source | None = None,
    *,
    format: str | None = None,
    root: FilePath | None = None,
    up: Up = "y",
    scalars: Mapping | None = None,
) -> list[Drawable]:
    """A model's mesh, lines and points, as far as it has them. A new report keeps what was learnt even if this fails.

    source: by default, the path that the report is for.
    """
    checks.choice("up", up, get_args(Up))
    with opened(report, source, format, root) as model:
        return upright(model.objects(scalars), up)


def load_objects(path: FilePath) -> list[Drawable]:
    """What a path stands for in a scene."""
    objects = read_into(report := report_for(path))
    report.warn()
    return objects


def upright(objects: Iterable[Drawable], up: Up) -> list[Drawable]:
    return [each.transformed(Z_UP_TO_Y_UP) if up == "z" else each for each in objects]


def property_mapping(
    scalars: str | None = None, cmap: ColorMap = "viridis", clim: Limits | None = None
) -> Mapping | None:
    """A user's options for colouring a file by a property, checked before any file is read."""
    if scalars is None:
        if clim is not None or not (isinstance(cmap, str) and cmap == "viridis"):
            raise RasterError("cmap and clim need scalars, the name of a PLY property")
        return None
    if not isinstance(scalars, str):
        raise RasterError(f"scalars must be the name of a PLY property, not {checks.shown(scalars)}; see with_scalars")
    mapping = Mapping(cmap, clim, label=scalars)
    mapping.applied("scalars", (-limits.COORDINATE, limits.COORDINATE), 2)
    return mapping


def _first(objects: list[Drawable], report: Report) -> Drawable:
    for other in objects[1:]:
        noun = type(other).__name__.lower()
        cause = f"{noun} were left out: load gives one object, and load_scene or render all"
        report.note(cause, times=report.counts[noun])
    return objects[0]


def inputs(report: Report, root: str | None = None) -> Iterator[str]:
    """The files that a model was read from, and all others that it names. No output may replace one of them."""
    yield from report.files
    assets = Assets(report.model, root, Report(report.model))  # what this search misses is no part of the report
    for names, folder in report.mentions:
        yield from assets.meant(names, folder)


def is_model_name(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(EXTENSIONS)
