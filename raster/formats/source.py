"""A model's bytes, from a path or a file object and through gzip; and the format that they are in."""

import io
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import BinaryIO, Protocol, TypeAlias

import numpy as np

from raster import limits
from raster._util import checks
from raster._util.errors import RasterError
from raster._util.files import FilePath
from raster.formats.assets import Assets
from raster.formats.report import Report, place
from raster.formats.signatures import GZIP, refuse_other_formats
from raster.scene.scalars import Mapping
from raster.scene.scene import Drawable

FORMATS = ("obj", "stl", "ply", "off", "gltf", "glb")
STEP = 1 << 20  # bytes unpacked between checks

_BEGINNINGS = {
    "glb": rb"glTF",
    "gltf": rb"\{",
    "ply": rb"(?i)ply\s",
    "stl": rb"(?i)solid(?:\s|.*\bfacet\s)",
    "off": rb"(?:#[^\r\n]*+\s*+)*+(?:(?:ST|[CN4n])*+OFF|\d+[ \t]+\d+[ \t]+\d+\s)",
}


class Readable(Protocol):
    """A binary file object."""

    def read(self, size: int = ..., /) -> bytes: ...


Source: TypeAlias = FilePath | Readable


def report_for(source: Source) -> Report:
    """A file object counts as its `name` only if that is the very file. An upload's name is anyone's choice."""
    if isinstance(source, str | os.PathLike) or not hasattr(source, "read"):
        return Report(_path("source", source, "a path or a binary file object"))
    name = getattr(source, "name", None)
    if not isinstance(name, str | bytes | os.PathLike) or not name:
        return Report("<file>", on_disk=False)
    try:
        on_disk = os.path.samestat(os.fstat(source.fileno()), os.stat(name))  # type: ignore[attr-defined]
    except (AttributeError, OSError, ValueError):
        on_disk = False
    return Report(os.fsdecode(name), on_disk=on_disk)


@dataclass(frozen=True)
class OpenModel:
    """A model's own bytes, in a file that can seek, and all else that a reader takes."""

    format: str
    file: BinaryIO
    assets: Assets
    report: Report

    def objects(self, scalars: Mapping | None = None) -> list[Drawable]:
        """Its mesh, its lines and its points, of which it has at least one.

        scalars: colours them by the property that its label names.
        """
        if scalars is not None and self.format != "ply":
            raise RasterError(f"{place(self.report.model)} is not a PLY file, so it has no property {scalars.label!r}")
        reader = import_module(f"raster.formats.{self.format}")  # only the one that is needed
        options = {} if scalars is None else {"scalars": scalars}
        with np.errstate(all="ignore"):  # what is not finite is found afterwards
            objects: list[Drawable] = reader.read_model(self.file, self.assets, self.report, **options)
        return objects


@contextmanager
def opened(report: Report, source: Source | None, format: str | None, root: FilePath | None) -> Iterator[OpenModel]:
    """With no source, the path that the report is for. A file object is read from where it stands, and left open."""
    name = report.model
    assets = Assets(name, None if root is None else _path("root", root), report)
    with ExitStack() as stack:
        if source is None or isinstance(source, str | os.PathLike):
            if os.path.isdir(name):
                raise RasterError(f"{place(name)} is a folder, not a model")
            file: BinaryIO = stack.enter_context(open(name, "rb"))
            file = file if file.seekable() else _in_memory(file, name)
        else:
            file = _in_memory(source, name)
        if start_of(file, len(GZIP)) == GZIP:
            file = _unpacked(file, name)
        format = _format_of(file, name, format)
        if format != "stl":  # whose header may begin with anything
            refuse_other_formats(name, start_of(file, 64), format)
        yield OpenModel("gltf" if format == "glb" else format, file, assets, report)


def start_of(file: BinaryIO, count: int) -> bytes:
    """The first bytes. The file is left at its start."""
    file.seek(0)
    start = file.read(count)
    file.seek(0)
    return start


def size_of(file: BinaryIO) -> int:
    position, size = file.tell(), file.seek(0, io.SEEK_END)
    file.seek(position)
    return size


def split_name(name: str) -> tuple[str, str]:
    """What comes before the extension, and the extension in small letters with no dot. A last `.gz` is in neither."""
    stem, extension = os.path.splitext(name[:-3] if name.lower().endswith(".gz") else name)
    return stem, extension[1:].lower()


def _format_of(file: BinaryIO, name: str, stated: str | None) -> str:
    """As stated, or else by the name, or else by the first bytes. OBJ has no mark, and is what is left."""
    if stated is not None:
        return checks.choice("format", stated.lower().removeprefix(".") if isinstance(stated, str) else stated, FORMATS)
    if (extension := split_name(name)[1]) in FORMATS:
        return extension
    start = start_of(file, 4096)
    if size_of(file) == 84 + 50 * int.from_bytes(start[80:84], "little"):
        return "stl"
    start = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    return next((format for format, beginning in _BEGINNINGS.items() if re.match(beginning, start)), "obj")


def _path(name: str, value: object, kind: str = "a path") -> str:
    if not isinstance(value, str | os.PathLike) or "\0" in os.fsdecode(value):
        raise RasterError(f"{name} must be {kind}, not {checks.shown(value)}")
    return os.fsdecode(value)


def _in_memory(source: Readable, name: str) -> BinaryIO:
    if not isinstance(source.read(0), bytes):
        raise RasterError(f"{place(name)} is open as text: open it with mode 'rb'")
    shutil.copyfileobj(source, copy := io.BytesIO())
    return copy


def _unpacked(packed: BinaryIO, name: str) -> BinaryIO:
    """Bytes that pack poorly earn no credit for later ones, so a bomb is refused as soon wherever it lies."""
    import gzip
    import zlib

    unpacked, excess, position = io.BytesIO(), 0, 0
    try:
        with gzip.GzipFile(fileobj=packed, mode="rb") as stream:
            while piece := stream.read(STEP):
                excess = max(0, excess + len(piece) - limits.GZIP_RATIO * (packed.tell() - position))
                position = packed.tell()
                if excess > limits.GZIP_EXCESS:
                    raise RasterError(
                        f"{place(name)} is past the limit for gzip: it unpacks to more than {limits.GZIP_RATIO} times "
                        "its size. If you trust it, unpack it first"
                    )
                unpacked.write(piece)
    except EOFError:
        raise RasterError(f"{place(name)} is cut short inside its gzip data") from None
    except (gzip.BadGzipFile, zlib.error):
        raise RasterError(f"{place(name)} has damaged gzip data, before byte {packed.tell():,}") from None
    unpacked.seek(0)
    return unpacked
