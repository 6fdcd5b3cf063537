"""PNG files, written quickly (https://www.w3.org/TR/png-3/).

Encoding a small frame takes longer than rendering it. In a rendering a row is much like the one above, so one
filter (Up) and run-length deflate make files of nearly the usual size, with no search for filters or matches.
Strips of rows are deflated apart, so that threads can share them. The bytes do not depend on how many do.
"""

import io
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from raster._native import tasks

SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of channels
UP = 2
STRIP_BYTES = 1 << 17
ROUND_STRIPS = 64  # held at a time
ZLIB_HEADER = b"\x78\x01"  # RFC 1950: deflate, at its fastest


def write(file: BinaryIO, pixels: NDArray[Any], text: Mapping[str, str] | None = None, threads: int = 1) -> None:
    """Write (H,W) or (H,W,1 to 4) uint8 or uint16 pixels."""
    file.write(_header(pixels))
    for key, value in (text or {}).items():
        file.write(_chunk(b"tEXt", f"{key}\0{value}".encode("latin-1")))
    for piece in _compressed(pixels, threads):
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


def _compressed(pixels: NDArray[Any], threads: int = 1) -> Iterator[bytes]:
    """A zlib stream, in pieces."""
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).reshape(len(pixels), -1).view(np.uint8)
    step, checksum = max(1, STRIP_BYTES // rows.shape[1]), zlib.adler32(b"")
    starts = range(0, len(rows), step)
    for first in range(0, len(starts), ROUND_STRIPS):
        parts = [b"" if first else ZLIB_HEADER]
        for filtered, deflated in _strips(rows, starts[first : first + ROUND_STRIPS], threads):
            checksum = zlib.adler32(filtered.data, checksum)
            parts.append(deflated)
        is_last = first + ROUND_STRIPS >= len(starts)
        yield b"".join(parts) + (struct.pack(">I", checksum) if is_last else b"")


def _strips(rows: NDArray[np.uint8], starts: range, threads: int) -> list[tuple[NDArray[np.uint8], bytes]]:
    """Each one's filtered rows, and those deflated. All but the picture's last leave the stream open."""
    made = {}

    def make(number: int) -> None:
        start, end = starts[number], starts[number] + starts.step
        strip = rows[start:end]
        filtered = np.empty((len(strip), 1 + rows.shape[1]), np.uint8)
        filtered[:, 0] = UP
        filtered[0, 1:] = strip[0] - rows[start - 1] if start else strip[0]
        np.subtract(strip[1:], strip[:-1], out=filtered[1:, 1:])
        deflate = zlib.compressobj(1, wbits=-zlib.MAX_WBITS, strategy=zlib.Z_RLE)  # with no header or checksum
        deflated = deflate.compress(filtered.data)
        made[number] = filtered, deflated + deflate.flush(zlib.Z_FINISH if end >= len(rows) else zlib.Z_SYNC_FLUSH)

    tasks.each(make, len(starts), threads)
    return [made[number] for number in range(len(starts))]
