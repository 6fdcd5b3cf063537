"""The door for every output: a file is written whole or not at all, and never over one that must stay."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeAlias

from raster._util import system
from raster._util.errors import RasterError

FilePath: TypeAlias = str | os.PathLike[str]

DRAFT = re.compile(r"\.raster-[0-9a-f]{16}\.tmp")  # as `replacing` leaves if its process is killed


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` if the block ends well. Otherwise `path` stays as it was."""
    check_replaceable(path)
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.path.isfile(target):
        with open(path, "wb") as device:  # a pipe or a device must be written to, never replaced
            yield device
        return
    draft = os.path.join(os.path.dirname(target), f".raster-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb+") as file:
            yield file
        move(draft, target)
    except OSError as error:
        if error.filename == draft:
            raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        with suppress(OSError):
            os.unlink(draft)


def move(draft: str, path: str) -> None:
    """Put a finished file in the place of `path`, which keeps its permissions and, if it is a link, stays one."""
    if os.path.islink(path) and not os.path.islink(os.path.realpath(path)):  # it may lead to another disk
        with open(draft, "rb") as source, replacing(path) as file:
            shutil.copyfileobj(source, file)
        os.unlink(draft)
        return
    with suppress(FileNotFoundError):
        os.chmod(draft, os.stat(path).st_mode & 0o777)
    system.patiently(os.replace, draft, path)


def check_replaceable(path: FilePath) -> None:
    """Refuse a folder, and a write-protected file, which a rename would replace regardless. That binds root too."""
    if system.is_reserved(os.path.basename(path)):
        raise RasterError(f"cannot write {path}: Windows allows no file of that name")
    if os.path.isdir(path):
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    if os.path.exists(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(f"cannot write {path}: permission denied, since it is write-protected")


def protect(inputs: Iterable[FilePath | None], outputs: Iterable[str | None]) -> None:
    """Refuse an output that is one of the inputs under any name. `inputs` is consumed only if an output exists."""
    existing = {file: path for path in outputs if path and (file := identity(path))}
    for path in inputs if existing else ():
        if path and (file := identity(path)) and (output := existing.get(file)):
            raise RasterError(f"cannot write {output}: it is one of the inputs")


def identity(path: FilePath) -> tuple[int, int] | None:
    """What all the names of one file have in common. None if there is no such file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino or hash(os.path.realpath(path))  # some of Windows' file systems number no files
