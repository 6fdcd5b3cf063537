"""Where output goes: checks made before the work so that none of it is lost, and a name where the user gave none."""

import os
from argparse import ArgumentParser
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from raster._util.errors import RasterError
from raster._util.files import check_replaceable
from raster.cli.messages import printable
from raster.frame import saving

STEM_BYTES = 200  # file systems allow 255 for a whole name


def add_output(parser: ArgumentParser, about: str, default: str) -> None:
    """The option whose value `save` takes."""
    unnamed = f"default: {default} in the current folder, with a number added if that is taken"
    parser.add_argument("-o", "--output", metavar="OUT", help=f"{about}. A file of this name is replaced ({unnamed})")


def save(write: Callable[[str], object], path: str | None, model: str, ending: str) -> None:
    """Call `write` with the user's `path`. If there is none, make a new file and print its name."""
    if path is None:
        print(printable(save_new(write, model, ending)))
    else:
        write(path)


def save_new(write: Callable[[str], object], model: str, ending: str) -> str:
    """Have `write` make a file in the current folder, and return its name: knot-render.png, or knot-render-2.png.

    The `ending` keeps it from passing for a texture that the model names and lacks, as knot.png might.
    """
    name = os.path.basename(model)
    stem = os.path.splitext(name[:-3] if name.lower().endswith(".gz") else name)[0].lstrip(".") or "model"
    label, extension = os.path.splitext(ending)
    draft = f".raster-{os.urandom(8).hex()}{extension}"
    try:
        write(draft)
        path = _claimed(stem.encode(errors="ignore")[:STEM_BYTES].decode(errors="ignore") + label, extension)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
    return path


def _claimed(stem: str, extension: str) -> str:
    """The first free name. It is created, so that commands that run at once get different ones."""
    path, number = stem + extension, 1
    while True:
        if not os.path.lexists(path):  # on Windows, creating a file over a folder is another error
            with suppress(FileExistsError), open(path, "xb"):
                return path
        number += 1
        path = f"{stem}-{number}{extension}"


def check(path: str | None, extensions: Collection[str] | None = None) -> None:
    """Refuse a path that cannot be written, or that has none of the lower-case `extensions`, such as ".ply"."""
    if path is None:
        if not os.access(os.curdir, os.W_OK | os.X_OK):
            raise RasterError("cannot write into the current folder: permission denied; give -o a path elsewhere")
        return
    folder = os.path.dirname(path) or os.curdir
    check_replaceable(path)
    if not os.path.isdir(folder):
        raise RasterError(f"cannot write {path}: there is no folder {folder}")
    replaced = os.path.isfile(path) or not os.path.exists(path)
    home = os.path.dirname(os.path.realpath(path))  # where `replacing` makes its draft
    if replaced and not os.access(home, os.W_OK | os.X_OK):
        raise RasterError(f"cannot write {path}: permission denied")
    if extensions is not None and os.path.splitext(path)[1].lower() not in extensions:
        raise RasterError(f"cannot write {path}: its name must end in {' or '.join(extensions)}")


def check_picture(path: str | None, *, transparent: bool = False) -> None:
    """Refuse a path that `Frame.save` would."""
    check(path)
    if path is not None and saving.extension(path) != ".npz":
        saving.picture_format(path, transparent)


def check_distinct(outputs: Iterable[str | None]) -> None:
    """Refuse an output that is named twice."""
    targets: set[str] = set()
    for output in filter(None, outputs):
        if os.path.realpath(output) in targets:
            raise RasterError(f"cannot write two outputs to {output}")
        targets.add(os.path.realpath(output))
