"""The record that a model is finished: what it was made from, and what was written.

It is written last, and holds no time and no absolute path, so that it too is the same on every machine.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from raster._util import system
from raster._util.files import replacing
from raster.formats.spelling import ignoring_case

NAME = "done.json"
MISSING_IN_ANY_CASE = "missing in any case"  # in place of an input's hash


def content(path: str) -> str | None:
    """A hash of the file, or None if there is none. Times would not do: copies, archives and checkouts reset them."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except PermissionError:
        return "unreadable"


def read(folder: str) -> dict[str, Any]:
    """The record in a model's folder. One that is missing or damaged reads as a record of nothing."""
    with suppress(OSError, ValueError, KeyError, TypeError), open(os.path.join(folder, NAME), "rb") as file:
        record: dict[str, Any] = json.load(file)
        if isinstance(record["inputs"], dict) and isinstance(record["outputs"], dict) and record["options"]:
            return record
    return {"options": None, "inputs": {}, "outputs": {}}


def write(folder: str, options: str, model: str, inputs: dict[str, str | None], outputs: Iterable[str]) -> None:
    record = {
        "options": options,
        "inputs": {_from_model(path, model): digest for path, digest in inputs.items()},
        "outputs": {name: os.path.getsize(os.path.join(folder, name)) for name in outputs},
    }
    with replacing(os.path.join(folder, NAME)) as file:
        file.write(f"{json.dumps(record, indent=1)}\n".encode())


def _from_model(path: str, model: str) -> str:
    with suppress(ValueError):  # no relative path leads to another drive
        path = os.path.relpath(path, os.path.dirname(model))
    return system.with_slashes(path)


def holds(folder: str, options: str, model: str) -> bool:
    """Whether the outputs are all there, and were made with these options from the inputs as they are now."""
    record = read(folder)
    try:
        return (
            record["options"] == options
            and os.path.basename(model) in record["inputs"]
            and all(os.path.getsize(os.path.join(folder, name)) == size for name, size in record["outputs"].items())
            and all(
                _unchanged(os.path.normpath(os.path.join(os.path.dirname(model), name)), digest)
                for name, digest in record["inputs"].items()
            )
        )
    except (OSError, ValueError):
        return False


def _unchanged(path: str, digest: str | None) -> bool:
    if digest == MISSING_IN_ANY_CASE:
        drive, rest = os.path.splitdrive(path)
        return not os.path.isfile(ignoring_case(drive + os.sep, system.with_slashes(rest).lstrip("/")))
    return content(path) == digest
