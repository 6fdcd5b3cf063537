"""What the readers of the formats that Pillow lacks have in common: exr.py and hdr.py."""

import os
from collections.abc import Callable

from raster._util.files import FilePath

SizeCheck = Callable[[str, int, int], None]  # of a name, a width and a height


def begins_with(path: FilePath, *magics: bytes) -> bool:
    """False for a pipe, which can be read only once, and so is left whole for Pillow."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(max(map(len, magics))).startswith(magics)
