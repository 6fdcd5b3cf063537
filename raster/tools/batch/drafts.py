"""A model's new outputs, which wait in a hidden folder until they are all there.

Their record is written last. Drafts without it are thrown away, and drafts with it are moved into place, by the
process that made them or, if that is killed, by the next. Moving takes no room on the disk.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from raster._util import files, system
from raster.tools.batch import records
from raster.tools.batch.locks import locked

DRAFTS, LOCK = ".raster-drafts", ".raster-lock"


@contextmanager
def drafting(folder: str, on_wait: Callable[[], object]) -> Iterator[str]:
    """An empty folder for the new outputs of `folder`, and for their record.

    It waits for any other writer, such as a cluster's worker that has outlived its batch.
    """
    os.makedirs(folder, exist_ok=True)
    with locked(os.path.join(folder, LOCK), on_wait):
        _settle(folder)
        try:
            os.mkdir(drafts := os.path.join(folder, DRAFTS))
            yield drafts
        finally:
            try:
                _settle(folder)
            except (KeyboardInterrupt, SystemExit):  # among the moves, which must not stop halfway
                _settle(folder)
                raise


def recover(folder: str, on_wait: Callable[[], object]) -> None:
    """Deal with what a killed run has left in a model's folder, if anything."""
    if any(os.path.exists(os.path.join(folder, name)) for name in (DRAFTS, LOCK)):
        with locked(os.path.join(folder, LOCK), on_wait):
            _settle(folder)


def stale(folder: str, outputs: list[str]) -> set[str]:
    """What an earlier run wrote that is not among `outputs`. Other people's files stay."""
    return set(os.listdir(folder)).intersection(records.read(folder)["outputs"]).difference(outputs)


def _settle(folder: str) -> None:
    drafts = os.path.join(folder, DRAFTS)
    if outputs := list(records.read(drafts)["outputs"]):
        leftovers = filter(files.DRAFT.fullmatch, os.listdir(folder))
        for name in (*stale(folder, outputs), *leftovers, records.NAME):  # no record stands over a mix
            with suppress(FileNotFoundError):
                system.patiently(os.unlink, os.path.join(folder, name))
        for name in (*set(os.listdir(drafts)).intersection(outputs), records.NAME):
            files.move(os.path.join(drafts, name), os.path.join(folder, name))
    with suppress(FileNotFoundError):
        shutil.rmtree(drafts)
