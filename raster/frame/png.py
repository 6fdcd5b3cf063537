"""PNG files, written quickly (https://www.w3.org/TR/png-3/).

Encoding a small frame takes longer than rendering it. In a rendering a row is much like the one above, so one
filter (Up) and run-length deflate make files of nearly the usual size, with no search for filters or matches.
"""

import io
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of channels
UP = 2
STRIP_BYTES = 1 << 18  # filtered at a time: it stays in cache, and Ctrl-C is seen between strips


def write(file: BinaryIO, pixels: NDArray[Any], text: Mapping[str, str] | None = None) -> None:
    """Write (H,W) or (H,W,1 to 4) uint8 or uint16 pixels."""
    file.write(_header(pixels))
    for key, value in (text or {}).items():
        file.write(_chunk(b"tEXt", f"{key}\0{value}".encode("latin-1")))
    for piece in _compressed(pixels):
        file.write(_chunk(b"IDAT", piece))
    file.write(_chunk(b"IEND", b""))


def encoded(pixels: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    write(file, pixels)
    return file.getvalue()


def write_animation(file: BinaryIO, pictures: Iterable[NDArray[Any]], count: int, fps: float) -> None:
    """Write `count` pictures of one shape as an endless loop, holding one at a time."""
    delay = 100, round(100 * fps)  # seconds, as a fraction of two 16-bit numbers
    sequence = 0
    for pixels in pictures:
        first = sequence == 0
        if first:
            file.write(_header(pixels) + _chunk(b"acTL", struct.pack(">2I", count, 0)))
        height, width = pixels.shape[:2]
        control = struct.pack(">5I2H2B", sequence, width, height, 0, 0, *delay, 0, 0)
        file.write(_chunk(b"fcTL", control))
        sequence += 1
        for piece in _compressed(pixels):
            file.write(_chunk(b"IDAT", piece) if first else _chunk(b"fdAT", struct.pack(">I", sequence) + piece))
            sequence += not first
    file.write(_chunk(b"IEND", b""))


def _header(pixels: NDArray[Any]) -> bytes:
    height, width = pixels.shape[:2]
    color_type = COLOR_TYPES[pixels.size // (height * width)]
    return SIGNATURE + _chunk(b"IHDR", struct.pack(">2I5B", width, height, 8 * pixels.itemsize, color_type, 0, 0, 0))


def _chunk(kind: bytes, data: bytes) -> bytes:
    return b"".join([struct.pack(">I", len(data)), kind, data, struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))])


def _compressed(pixels: NDArray[Any]) -> Iterator[bytes]:
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).reshape(len(pixels), -1).view(np.uint8)
    step = max(1, STRIP_BYTES // rows.shape[1])
    deflate = zlib.compressobj(1, strategy=zlib.Z_RLE)
    for start in range(0, len(rows), step):
        strip = rows[start : start + step]
        filtered = np.empty((len(strip), 1 + rows.shape[1]), np.uint8)
        filtered[:, 0] = UP
        filtered[0, 1:] = strip[0] - rows[start - 1] if start else strip[0]
        np.subtract(strip[1:], strip[:-1], out=filtered[1:, 1:])
        if piece := deflate.compress(filtered.data) + (deflate.flush() if start + step >= len(rows) else b""):
            yield piece
