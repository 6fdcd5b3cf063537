"""Paths as a file system that ignores case would find them."""

import os
import time
import unicodedata
from functools import lru_cache

from raster.formats.text import ERRORS

SETTLED_SECONDS = 2  # the coarsest clock of a file system, FAT's: a later change gets another time


def ignoring_case(folder: str, name: str) -> str:
    """`name` from `folder`, with each part spelled as on the disk if it is there."""
    for part in name.split("/"):
        if os.path.isdir(folder) and not os.path.lexists(os.path.join(folder, part)):
            part = _listing(folder).get(_folded(part), part)
        folder = os.path.join(folder, part)
    return folder


def _listing(folder: str) -> dict[str, str]:
    """Kept while the folder is unchanged, or each model of a data set would list all the others."""
    try:
        status = os.stat(folder)
        changed = max(status.st_mtime, status.st_ctime)
        entries = _entries if abs(time.time() - changed) > SETTLED_SECONDS else _entries.__wrapped__
        return entries(os.path.realpath(folder), (status.st_ino, status.st_mtime_ns, status.st_ctime_ns))
    except OSError:
        return {}


@lru_cache(maxsize=32)
def _entries(folder: str, version: tuple[int, ...]) -> dict[str, str]:
    return {_folded(entry): entry for entry in sorted(os.listdir(folder), reverse=True)}


def _folded(name: str) -> str:
    """macOS stores accents apart from their letters, and other systems do not."""
    return unicodedata.normalize("NFD", os.fsencode(name).decode("utf-8", ERRORS)).casefold()
