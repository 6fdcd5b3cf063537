"""Which models a batch is made of, and their names within it."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from raster._util import checks, system
from raster._util.errors import RasterError
from raster._util.files import FilePath
from raster.formats import EXTENSIONS, is_model_name

Models: TypeAlias = FilePath | Iterable[FilePath]

WILDCARD = re.compile(r"[*?\[]")


def find(models: Models) -> tuple[str, list[str]]:
    """The deepest folder that holds all that was named, and each model's path from there, with slashes, sorted.

    That folder comes from the arguments and not from what they match, so a new model moves no output.
    """
    sources = list(models) if isinstance(models, Iterable) and not isinstance(models, str | bytes) else [models]
    bases: set[str] = set()
    paths: set[str] = set()
    for source in sources:
        if not isinstance(source, str | os.PathLike) or not os.fspath(source) or "\0" in os.fsdecode(source):
            raise RasterError(f"models must be folders, files or glob patterns, not {checks.shown(source)}")
        name = os.fsdecode(source)
        if os.path.isdir(name):
            base, found = name, list(_walk(name))
        elif not os.path.lexists(name) and (wildcard := WILDCARD.search(name)):
            base, found = os.path.dirname(name[: wildcard.start()]), list(_matches(name))
        else:
            if len(sources) == 1:  # among several, it fails as any bad model does
                os.lstat(name)
            base, found = os.path.dirname(name), [name]
        if not found:
            raise RasterError(f"there are no models in {name}: their names end in one of {', '.join(EXTENSIONS)}")
        bases.add(os.path.abspath(base))
        paths.update(map(os.path.abspath, found))
    if not paths:
        raise RasterError("the list of models is empty")
    try:
        top = os.path.commonpath([*bases, *{os.path.dirname(path) for path in paths}])
    except ValueError:
        raise RasterError("the models are on several drives, so no folder holds them all") from None
    start = len(os.path.join(top, ""))
    return top, sorted(system.with_slashes(path[start:]) for path in paths)


def regular(path: str) -> str:
    """Refuse a pipe or a device that is named as a model, since reading it may never end."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise RasterError(f"{path} is not a regular file")
    return path


def _matches(pattern: str) -> Iterator[str]:
    for path in glob.iglob(pattern, recursive=True):
        if not os.path.isdir(path):
            yield from [path] * is_model_name(path)
        elif "**" not in pattern:  # as when the shell expands the pattern
            yield from _walk(path)


def _walk(top: str) -> Iterator[str]:
    """Links are followed, but not back up. Hidden names are left out, such as the "._model.obj" that macOS adds."""
    stack: list[tuple[str, tuple[str, ...]]] = [(top, ())]
    while stack:
        folder, above = stack.pop()
        if (real := os.path.realpath(folder)) in above:
            continue
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith("."):
                    continue
                if os.path.isdir(entry):
                    stack.append((entry.path, (*above, real)))
                elif is_model_name(entry.name):
                    yield entry.path
