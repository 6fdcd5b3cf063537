"""OpenEXR images, through the format's own library."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from raster import limits
from raster._util.errors import RasterError
from raster._util.files import FilePath
from raster.scene.image_files import SizeCheck, begins_with

MAGIC = b"\x76\x2f\x31\x01"
BRIGHTEST = 65504  # the greatest half float, which stands in for infinity
MOST_VALUES = 4 * limits.TEXTURE_PIXELS


def is_exr(path: FilePath) -> bool:
    return begins_with(path, MAGIC)


def read_exr(name: str, path: FilePath, check_size: SizeCheck) -> NDArray[np.float32]:
    """Linear (H,W,C) from the first part: R, G and B, or else Y or its only channel; and A, no longer premultiplied."""
    try:
        import OpenEXR
    except ImportError:
        raise RasterError(f"{name} is EXR, which needs OpenEXR: pip install 'scanline-raster[formats]'") from None
    try:
        with open(path, "rb") as file:
            _check_parts(name, [part.header for part in OpenEXR.File(file, header_only=True).parts], check_size)
            file.seek(0)
            decoded = OpenEXR.File(file, separate_channels=True)
            channels = {key: channel.pixels for key, channel in decoded.channels().items()}
    except RasterError:
        raise
    except (RuntimeError, ValueError, IndexError):
        raise RasterError(f"{name} is an EXR image that is damaged or cut short") from None
    colors = next((keys for keys in (["R", "G", "B"], ["Y"]) if channels.keys() >= set(keys)), list(channels))
    if len(colors) != 1 and colors != ["R", "G", "B"]:
        raise RasterError(f"{name} is an EXR image with no channels R, G and B, nor Y")
    keys = colors + ["A"] * ("A" in channels and colors != ["A"])
    image = np.nan_to_num(np.stack([channels[key] for key in keys], -1, dtype=np.float32)).clip(0, BRIGHTEST)
    if len(keys) > len(colors):
        alpha = np.minimum(image[..., -1:], 1, out=image[..., -1:])
        np.divide(image[..., :-1], alpha, out=image[..., :-1], where=alpha > 1e-6)
    return image


def _check_parts(name: str, headers: list[dict[str, Any]], check_size: SizeCheck) -> None:
    """The library decodes every channel of every part."""
    values = 0
    for header in headers:
        low, high = header["dataWindow"]
        width, height = (int(high[axis]) - int(low[axis]) + 1 for axis in (0, 1))
        check_size(name, width, height)
        values += width * height * len(header["channels"])
        if "deep" in str(header.get("type")):
            raise RasterError(f"{name} is a deep EXR image, with several samples a pixel")
    if values > MOST_VALUES:
        raise RasterError(f"{name} has {values:,} values in its channels, past the limit of {MOST_VALUES:,}")
