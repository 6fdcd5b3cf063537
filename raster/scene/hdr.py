"""Radiance pictures (.hdr): a text header, and then pixels of three mantissas and a shared exponent."""

import re

import numpy as np
from numpy.typing import NDArray

from raster import limits
from raster._native.rgbe import read_scanlines
from raster._util.errors import RasterError
from raster._util.files import FilePath
from raster.scene.image_files import SizeCheck, begins_with

MAGICS = b"#?RADIANCE", b"#?RGBE"
LONGEST_HEADER = 1 << 16
HEADER = re.compile(rb"(.*?)\n\r?\n([-+])([XY]) +(\d{1,9}) +([-+])(?!\3)[XY] +(\d{1,9}) *\r?\n", re.DOTALL)


def is_hdr(path: FilePath) -> bool:
    return begins_with(path, *MAGICS)


def read_hdr(name: str, path: FilePath, check_size: SizeCheck) -> NDArray[np.float32]:
    """Linear (H,W,3), as stored: like other renderers, it does not undo an EXPOSURE line."""
    with open(path, "rb") as file:
        header = HEADER.match(file.read(LONGEST_HEADER))
        if header is None:
            raise RasterError(f"{name} is a Radiance picture whose header is damaged or cut short")
        lines, outer_sign, outer_axis, outer, inner_sign, inner = header.groups()
        if b"FORMAT=32-bit_rle_xyze" in lines:
            raise RasterError(f"{name} is a Radiance picture in XYZ: convert it to RGB")
        by_rows, count, length = outer_axis == b"Y", int(outer), int(inner)
        check_size(name, *((length, count) if by_rows else (count, length)))
        file.seek(header.end())
        rgbe = np.empty((count, length, 4), np.uint8)
        if not (rgbe.size and read_scanlines(file.read(2 * rgbe.size + 4 * count), rgbe)):  # no coding is longer
            raise RasterError(f"{name} is a Radiance picture that is damaged or cut short")
    y_sign, x_sign = (outer_sign, inner_sign) if by_rows else (inner_sign, outer_sign)
    rgbe = (rgbe if by_rows else rgbe.swapaxes(0, 1))[:: 1 if y_sign == b"-" else -1, :: 1 if x_sign == b"+" else -1]
    scales = np.ldexp(1.0, np.arange(256) - 136).astype(np.float32)
    scales[0] = 0
    image: NDArray[np.float32] = rgbe[..., :3] * scales[rgbe[..., 3:]]
    return np.minimum(image, limits.INTENSITY / 2, out=image)
