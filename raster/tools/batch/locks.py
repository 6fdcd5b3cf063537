"""Locks that the system holds for a process, so that they end with it however it ends."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import FileIO

from raster._util import system

POLL_SECONDS = 0.05

_open: set[FileIO] = set()


@contextmanager
def locked(path: str, on_wait: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Make the file `path`, hold it alone, and then remove it. `on_wait` may raise to give up waiting for it."""
    while True:
        foreign = not os.access(path, os.W_OK) and os.path.exists(path)  # another user's
        with system.patiently(FileIO, path, "r" if foreign else "a") as file:
            _open.add(file)
            try:
                while not system.try_lock(file):
                    on_wait()
                    time.sleep(POLL_SECONDS)
                if _is_at(file, path):  # or else its last holder has removed it
                    try:
                        yield
                    finally:
                        system.remove_locked(file, path)
                    return
            finally:
                _open.discard(file)


def _is_at(file: FileIO, path: str) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), os.stat(path))
    except FileNotFoundError:
        return False


def _close_inherited() -> None:
    """A forked worker shares its parent's locks, and would keep them after the parent is killed."""
    while _open:
        _open.pop().close()


system.after_fork(_close_inherited)
