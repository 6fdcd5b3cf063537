"""Golden images as files. Each carries a stamp: a PNG in a text chunk, and a compressed array beside its numbers."""

import json
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import raster
from raster._util.color import has_levels
from raster._util.errors import RasterError
from raster._util.files import replacing
from raster.frame import png, saving
from raster.scene import images
from raster.tools.compare.samples import Samples, samples

STAMP, NUMBERS = "raster", "array"  # their names within a file
# The releases that changed pixels, and what they changed.
PIXEL_CHANGES = {
    "0.2.0": "default framing and normals, float colours, textures, shadows, coplanar faces, glTF, metal and glass, "
    "points and lines in files, captions, the lights of compare, and rounding, which may move any colour by a level"
}
UNSTAMPED = "0.1.0"

Facts = dict[str, Any]  # as JSON holds them


class Stored(NamedTuple):
    array: Samples
    version: str | None  # of the raster that wrote it
    model: Facts | None  # for the views of a model


def suffixes(array: Samples) -> tuple[str, ...]:
    """The one to write, and then any that an earlier release wrote. Pillow reads 16 bits only from a grey PNG."""
    return (".png",) if array.dtype == np.uint8 or (has_levels(array) and array.shape[2] == 1) else (".npz", ".npy")


def write(path: Path, array: Samples, model: Facts | None = None) -> None:
    stamp = json.dumps({"version": raster.__version__, "file": path.name} | ({"model": model} if model else {}))
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".png":
        with replacing(path) as file:
            png.write(file, array, {STAMP: stamp})
    else:
        saving.write_arrays(path, {NUMBERS: array[..., 0] if array.shape[2] == 1 else array, STAMP: np.array(stamp)})


def read(path: Path) -> Stored:
    array = samples("the golden image", path if path.suffix == ".png" else _array(path, NUMBERS))
    stamp = _stamp(path)
    return Stored(array, str(stamp["version"]) if "version" in stamp else None, stamp.get("model"))


def is_ours(path: Path) -> bool:
    """Whether `write` made this very file. A copy under another name is its owner's."""
    return not path.is_symlink() and _stamp(path).get("file") == path.name


def release_notes(version: str | None) -> list[str]:
    """What to tell of a failure, if a release that changed pixels lies between that version and this one."""
    theirs, ours = _number(version or UNSTAMPED), _number(raster.__version__)
    if theirs[:2] > ours[:2]:  # only a minor release may change pixels
        return [f"raster {version} made it, whose pixels may not be those of this {raster.__version__}: upgrade raster"]
    maker = f"raster {version} made it" if version else "it records no version, like all that raster 0.1 made"
    return [
        f"{maker}, and {release} changed pixels ({changes}): see the steps in its CHANGELOG.md, "
        "run pytest --raster-update, and look through the report"
        for release, changes in PIXEL_CHANGES.items()
        if theirs < _number(release) <= ours
    ]


def _number(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d{1,9}", version)[:3]]


def _array(path: Path, name: str) -> Samples:
    try:
        with open(path, "rb") as file:
            loaded = np.load(file, allow_pickle=False)
            return np.asarray(loaded if isinstance(loaded, np.ndarray) else loaded[name])
    except (ValueError, EOFError, KeyError, zipfile.BadZipFile, zlib.error):
        raise RasterError(f"the golden array {path} is not a whole {path.suffix} file") from None


def _stamp(path: Path) -> Facts:
    """Empty if there is none, or the file is damaged."""
    from PIL import Image

    try:
        if path.suffix == ".png":
            with images.any_size(), Image.open(path) as image:
                stamp = json.loads(image.info[STAMP])
        else:
            stamp = json.loads(str(_array(path, STAMP))) if path.suffix == ".npz" else {}
    except (OSError, ValueError, KeyError, Image.DecompressionBombError):
        return {}
    return stamp if isinstance(stamp, dict) else {}
