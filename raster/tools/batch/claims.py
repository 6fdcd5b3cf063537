"""Which models each running batch writes in an output folder, so that no two write the same."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from raster._util import system
from raster._util.errors import RasterError, warn
from raster.tools.batch.locks import locked

CLAIM = re.compile(r"\.raster-[0-9a-f]{16}\.lock")  # a batch's list of models, which counts only while it is locked
PATIENCE = 0.5  # seconds, for a batch that is dying, or a third that is removing its claim


@contextmanager
def claimed(output: str, models: list[str]) -> Iterator[None]:
    """Each batch lists its models before it reads the others' lists, so the later of two always sees the earlier."""
    ours = Path(output, f".raster-{os.urandom(8).hex()}.lock")
    with locked(str(ours)):
        ours.write_bytes(b"\0".join(map(os.fsencode, models)))
        if not _is_held(ours):
            warn(f"the file system of {output} has no locks, so another batch that writes there would go unnoticed")
        for name in set(filter(CLAIM.fullmatch, os.listdir(output))) - {ours.name}:
            _check(Path(output, name), models)
        yield


def _check(claim: Path, models: list[str]) -> None:
    try:
        both = set(os.fsdecode(system.patiently(claim.read_bytes)).split("\0")).intersection(models)
    except FileNotFoundError:
        return
    if _is_held(claim, PATIENCE if both else 0) and both:
        raise RasterError(
            f"another batch is writing into {claim.parent}, and has {len(both):,} of these models, such as "
            f"{min(both)!r}: let it end, or give another folder"
        )


def _is_held(claim: Path, seconds: float = 0) -> bool:
    """Whether it stays locked for so long. If not, its batch was killed, and it is removed."""
    deadline = time.monotonic() + seconds

    def give_up_in_time() -> None:
        if time.monotonic() >= deadline:
            raise TimeoutError

    with suppress(TimeoutError), locked(str(claim), give_up_in_time):
        return False
    return True
