"""The record that a model is finished: what it was made from, and what was written.

It is written last, and holds no time and no absolute path, so that it too is the same on every machine.
"""

import hashlib
import json
import os
import pickle
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from raster.files import replacing
from raster.value import Value

NAME = "done.json"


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


def write(folder: str, options: str | None, model: str, inputs: dict[str, str | None], outputs: Iterable[str]) -> None:
    """With no `options`, the record says only which files are ours while the work goes on."""
    record = {
        "options": options or "unfinished",
        "inputs": {os.path.relpath(path, os.path.dirname(model)): digest for path, digest in inputs.items()},
        "outputs": {name: options and os.path.getsize(os.path.join(folder, name)) for name in outputs},
    }
    with replacing(os.path.join(folder, NAME)) as file:
        file.write(f"{json.dumps(record, indent=1)}\n".encode())


def holds(record: dict[str, Any], folder: str, options: str, model: str) -> bool:
    """Whether the outputs are all there, and were made with these options from the inputs as they are now."""
    try:
        return (
            record["options"] == options
            and os.path.basename(model) in record["inputs"]
            and all(os.path.getsize(os.path.join(folder, name)) == size for name, size in record["outputs"].items())
            and all(
                content(os.path.normpath(os.path.join(os.path.dirname(model), name))) == digest
                for name, digest in record["inputs"].items()
            )
        )
    except (OSError, ValueError):
        return False


def fingerprint(options: object) -> str:
    """A hash that is the same for equal options in any process, which that of their pickle is not."""
    digest = hashlib.sha256()
    for part in _parts(options, ()):
        digest.update(b"%d:" % len(part) + part)
    return digest.hexdigest()


def _parts(value: Any, within: tuple[int, ...]) -> Iterator[bytes]:
    if id(value) in within:  # a function that calls itself
        return
    inner: Iterable[object] = ()
    if isinstance(value, int | float | np.number):
        yield repr(float(value)).encode()
    elif isinstance(value, str | bytes | None):
        yield ascii(value).encode()
    elif isinstance(value, np.ndarray):
        yield from (f"{value.dtype}{value.shape}".encode(), value.tobytes())
    elif isinstance(value, Value):
        inner = type(value).__name__, value.__getstate__()
    elif isinstance(value, dict):
        inner = sorted(value.items(), key=lambda item: repr(item[0]))
    elif isinstance(value, list | tuple):
        inner = value
    elif isinstance(value, set | frozenset):
        inner = sorted(value, key=repr)
    elif isinstance(value, FunctionType):
        named = (value.__globals__.get(name) for name in value.__code__.co_names)
        constants = [item for item in named if isinstance(item, int | float | str | tuple | np.ndarray)]
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        inner = value.__code__, value.__defaults__, value.__kwdefaults__, cells, constants
    elif isinstance(value, CodeType):
        inner = value.co_code, value.co_consts, value.co_names
    else:
        try:
            yield pickle.dumps(value)
        except Exception:  # any object may be in a closure. Its repr may hold an address, and then the work is redone.
            yield ascii(value).encode()
    yield b"("
    for item in inner:
        yield from _parts(item, (*within, id(value)))
    yield b")"
