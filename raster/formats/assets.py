"""Finding the files that a model names, among those that it may read."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from raster._util import system
from raster._util.errors import RasterError
from raster.formats.report import Report
from raster.formats.spelling import ignoring_case
from raster.formats.text import ERRORS

ASSET_FOLDERS = ("textures", "images", "maps", "materials", "sourceimages")
LONGEST_NAME = 1024  # PATH_MAX on macOS

UDIM_MARK = re.compile("<UDIM>", re.IGNORECASE)  # stands for the four digits of any tile
_ANCHOR = re.compile(r"^(?:[A-Za-z][A-Za-z0-9+.-]*://|[A-Za-z]:)?/*")  # a URL's scheme, a drive, leading slashes


class Assets:
    """The files around one model. Only regular files inside the allowed folders are found, after resolving links."""

    def __init__(self, model: str, root: str | None, report: Report) -> None:
        if root is not None and not os.path.isdir(root):
            raise RasterError(f"root {root!r} is not a folder")
        self._root = None if root is None else os.path.realpath(root)
        # A model that is a link has two folders: the link's and the file's.
        folders = os.path.realpath(os.path.dirname(model)), os.path.dirname(os.path.realpath(model))
        self._folders = list(dict.fromkeys(folders if report.on_disk else filter(None, [self._root])))
        self._report = report
        self._found: dict[tuple[object, ...], str | None] = {}

    def find(self, names: Sequence[str], folder: str | None = None, *, search: bool = True) -> str | None:
        """The path for the first of some readings of a name, as a file in `folder` wrote it.

        Without `search`, only as it is spelled: a search lists folders, which may hold a whole data set.
        """
        key = *names, folder, search
        if key not in self._found:
            self._found[key] = next(filter(self._usable, self._candidates(names, folder, search)), None)
        return self._found[key]

    def meant(self, names: Sequence[str], folder: str | None) -> Iterator[str]:
        """The file that `find` gives, after any that it passes over only because they may not be read.

        For a UDIM name, every tile.
        """
        if any(map(UDIM_MARK.search, names)):
            for pattern in set(self._candidates(names, folder, search=True)):
                yield from _tiles(pattern)
            return
        for path in filter(os.path.isfile, self._candidates(names, folder, search=True)):
            yield path
            if self._allowed(os.path.realpath(path)):
                return

    def why_not(self, name: str, folder: str | None = None) -> str:
        """Why `find` gave nothing. It does not tell whether a file outside the allowed folders exists."""
        name = _portable(_on_disk(name))
        if "://" in name:
            return "URLs are never opened"
        if not self._folders:
            return "the model came from no folder, and root= gives it one"
        if self._is_remote(name) or not self._allowed(os.path.realpath(os.path.join(folder or self._folders[0], name))):
            return "outside the folders that the model may read, which root= (--root) sets"
        return "not found"

    def _candidates(self, names: Sequence[str], folder: str | None, search: bool) -> Iterator[str]:
        if not self._folders:
            return
        folders = list(dict.fromkeys([folder, *self._folders] if folder else self._folders))
        names = list(filter(None, map(_on_disk, names)))
        yield from (os.path.join(start, name) for name in filterfalse(self._is_remote, names) for start in folders)
        if not search:
            return
        spelled = list(filter(None, map(_portable, names)))
        yield from filter(os.path.isabs, filterfalse(self._is_remote, spelled))
        relative = [_ANCHOR.sub("", name) for name in spelled]
        bases = [os.path.basename(name) for name in spelled]
        places = [(start, name) for group in (relative, bases) for name in group for start in folders]
        yield from (os.path.join(start, name) for start, name in places)
        for above in ("", "../"):
            places += [(self._folders[0], f"{above}{assets}/{base}") for base in bases for assets in ASSET_FOLDERS]
        if self._root is not None:
            places += [(self._root, name) for name in relative + bases]
        for start, name in places:
            yield (path := ignoring_case(start, name))
            if self._allowed(real := os.path.realpath(path)) and not os.path.lexists(real):
                self._report.missing_in_any_case.add(real)

    def _usable(self, path: str) -> bool:
        real = os.path.realpath(path)
        if not self._allowed(real) or os.path.isdir(real):
            return False
        found = os.path.isfile(path)
        plain = os.path.abspath(path)
        self._report.looked_for(plain if os.path.realpath(plain) == real else real, found or os.path.isfile(real))
        return found

    def _is_remote(self, name: str) -> bool:
        return system.is_remote(name, [*self._folders, self._root or ""])

    def _allowed(self, real: str) -> bool:
        if self._root is not None:
            return _below(real, self._root) is not None
        for folder in self._folders:
            first, slash, _ = (_below(real, os.path.dirname(folder)) or "").partition(os.sep)
            if _below(real, folder) is not None or (slash and first.lower() in ASSET_FOLDERS):
                return True
        return False


def _tiles(path: str) -> list[str]:
    """The files that a path with UDIM marks stands for, in any capitals from the first mark's folder down."""
    if not (mark := UDIM_MARK.search(path)):
        return []
    start = path.rfind(os.sep, 0, mark.start()) + 1
    rest = UDIM_MARK.sub("[0-9]" * 4, glob.escape(path[start:]))
    either_case = re.sub("[A-Za-z]", lambda letter: f"[{letter[0]}{letter[0].swapcase()}]", rest)
    return glob.glob(glob.escape(path[:start]) + either_case)


def _below(path: str, folder: str) -> str | None:
    """The rest of `path`, if it is in `folder`."""
    prefix = os.path.join(folder, "")
    return path[len(prefix) :] if os.path.join(path, "").startswith(prefix) else None


def _portable(name: str) -> str:
    return name.strip("\"'").replace("\\", "/")


def _on_disk(name: str) -> str:
    """The path with the bytes that the model has for it, in any locale; empty if no file can have that name."""
    try:
        spelled = name.encode("utf-8", ERRORS)
    except UnicodeEncodeError:  # JSON can hold half of a surrogate pair
        return ""
    path = system.path_of_bytes(spelled) if len(spelled) <= LONGEST_NAME and b"\0" not in spelled else ""
    return "" if system.is_device(_portable(path)) else path
