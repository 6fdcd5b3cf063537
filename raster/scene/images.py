"""Images as users give them: paths, Pillow images and arrays."""

import io
import os
import warnings
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from raster import limits
from raster._native import tasks
from raster._util import checks, threads
from raster._util.errors import RasterError

if TYPE_CHECKING:
    from PIL.Image import Image

ImageSource: TypeAlias = "str | os.PathLike[str] | Image | NDArray[np.generic]"

COPIED_BYTES = 1 << 21  # in a task


class Disposable(NamedTuple):
    """An image that a reader has just opened, and that nothing will use after `pixels`."""

    image: "Image"


def pixels(name: str, source: ImageSource, *, upright: bool = False) -> NDArray[Any]:
    """A new (H,W,C) uint8, uint16 or float32 array: grey, grey and alpha, RGB or RGBA. RGB may be padded to four.

    `upright` turns a file as its EXIF orientation says, as photo viewers do and texture loaders do not.
    """
    if is_array(source):
        return _from_array(name, source, copy=True)
    return _from_array(name, _decoded(name, source, upright), copy=False)


def is_array(source: object) -> bool:
    """As against a path or a Pillow image."""
    return not (isinstance(source, str | os.PathLike | Disposable) or hasattr(source, "getbands"))


def check_reflectance(name: str, image: NDArray[Any]) -> None:
    """Refuse floats that are surely on another scale. A resampling filter's overshoot passes."""
    if image.dtype.kind == "f" and image.max() > 1.5:
        raise RasterError(f"{name} reaches {image.max():g}: floats have 1 as full; give 0..255 levels as uint8")


def any_size() -> AbstractContextManager[None]:
    """Silences Pillow's warning of a large image, which opening, decoding and cropping give. Our own limits apply."""
    from PIL import Image

    return warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)


def _decoded(name: str, source: Any, upright: bool) -> NDArray[Any]:
    from PIL import Image

    from raster.scene import exr, hdr

    disposable = isinstance(source, Disposable)
    source = source.image if disposable else source
    if not isinstance(source, Image.Image):
        name = f"{name} {os.fspath(source)!r}"
    try:
        if isinstance(source, Image.Image):
            with any_size():
                return _from_pillow(name, source, disposable)
        if exr.is_exr(source):
            return exr.read_exr(name, source, _check_size)
        if hdr.is_hdr(source):
            return hdr.read_hdr(name, source, _check_size)
        with any_size(), _opened(source) as opened:
            if opened.format == "EPS":
                raise RasterError(f"{name} is PostScript, which would have to be run as a program")
            return _from_pillow(name, opened, True, upright)
    except (RasterError, FileNotFoundError, MemoryError):
        raise
    except Exception as error:  # Pillow's decoders raise many kinds on a damaged file
        raise RasterError(f"{name} cannot be read as an image: {why_unreadable(error)}") from None


def why_unreadable(error: Exception) -> str:
    """In our own words or the operating system's. A decoder's speak of its insides."""
    from PIL import Image, UnidentifiedImageError

    if isinstance(error, Image.DecompressionBombError):
        return f"it is past the limit of {limits.TEXTURE_PIXELS:,} pixels"
    if isinstance(error, UnidentifiedImageError):
        return "it is in no known format"
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    return "it is damaged or cut short"


def _opened(path: str | os.PathLike[str]) -> "Image":
    from PIL import Image, UnidentifiedImageError

    # A pipe can be read only once. Pillow opens a path again to map raw pixels, and so would the second try.
    source = io.BytesIO(Path(path).read_bytes()) if Path(path).is_fifo() else path
    try:
        return Image.open(source)
    except UnidentifiedImageError:
        Image.init()  # Pillow loads its rarer formats on demand, and misses those that another thread has just loaded
        return Image.open(source)


def _from_pillow(name: str, image: "Image", disposable: bool, upright: bool = False) -> NDArray[Any]:
    from PIL import ImageOps

    _check_size(name, *image.size)
    packing = next((str(tile[3]) for tile in getattr(image, "tile", None) or ()), "")  # gone once the pixels are read
    image = ImageOps.exif_transpose(image) if upright else image
    if image.mode == "L" or image.mode.startswith("I"):
        return _from_grey(image, packing)
    if image.mode in ("F", "LA", "RGB", "RGBA") and "transparency" not in image.info:
        return _copied(image, disposable)
    return _copied(image.convert("LA" if image.mode == "La" else "RGBA" if image.has_transparency_data else "RGB"))


def _copied(image: "Image", disposable: bool = False) -> NDArray[Any]:
    """Colours keep Pillow's four bytes a pixel. np.asarray would repack them, slowly and under the GIL."""
    from PIL import Image, ImageFile

    if image.mode not in ("RGB", "RGBA"):
        return np.asarray(image)
    undecoded = disposable and getattr(image, "tile", None) and image.format == "JPEG"
    if not undecoded:
        image.load()  # which may change its size
    # Pillow fills every pixel or raises, unless the program has told it to pass over damage.
    new_array = np.zeros if ImageFile.LOAD_TRUNCATED_IMAGES else np.empty
    array = new_array((image.height, image.width, 4), np.uint8)
    shared = Image.frombuffer("RGBA", image.size, array, "raw", "RGBA", 0, 1).im
    if undecoded:
        image.im = shared  # from Pillow 11 on, it is decoded straight into this
        image.load()
    if image.im is not shared:
        shared.paste(image.im, (0, 0, *image.size))  # Image.paste would first leave the array for a copy
    return array[..., : len(image.mode)]


def _from_grey(image: "Image", packing: str) -> NDArray[Any]:
    """With alpha if a PNG's tRNS names a clear level. Pillow widens pixels of 2 and 4 bits to 8, but not that level."""
    grey = np.asarray(image) if image.mode == "L" else np.asarray(image).clip(0, 65535).astype(np.uint16)
    if not isinstance(clear := image.info.get("transparency"), int):
        return grey
    clear *= {"L;2": 85, "L;4": 17}.get(packing, 1)
    return np.dstack([grey, (grey != clear) * grey.dtype.type(np.iinfo(grey.dtype).max)])


def _from_array(name: str, source: Any, copy: bool) -> NDArray[Any]:
    is_mask = isinstance(source, np.ndarray) and source.dtype == bool
    array = checks.numeric(name, source.view(np.int8) if is_mask else source)
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (1,), (2,), (3,), (4,)) or not array.size:
        raise RasterError(f"{name} must have shape (H, W) or (H, W, 1 to 4), not {array.shape}")
    _check_size(name, array.shape[1], array.shape[0])
    array = array.reshape(*array.shape[:2], -1)
    if array.dtype.kind == "u" and array.itemsize <= 2:
        return _in_c_order(array, f"u{array.itemsize}") if copy else array.astype(f"u{array.itemsize}", copy=False)
    checks.finite(name, array, limits.INTENSITY)
    if array.dtype.kind != "f" and array.max() > 1:
        raise RasterError(f"{name} holds {array.dtype} values up to {array.max()}: give 0..255 levels as uint8")
    return _in_c_order(array, "f4")


def _in_c_order(array: NDArray[Any], dtype: str) -> NDArray[Any]:
    """A copy. One core alone would spend a tenth of a first frame on it."""
    result = np.empty(array.shape, dtype)
    rows = -(-COPIED_BYTES // result[0].nbytes)

    def copy(task: int) -> None:
        result[task * rows : (task + 1) * rows] = array[task * rows : (task + 1) * rows]

    tasks.each(copy, -(-len(array) // rows), threads.count())
    return result


def _check_size(name: str, width: int, height: int) -> None:
    if max(width, height) > limits.TEXTURE_SIDE or width * height > limits.TEXTURE_PIXELS:
        raise RasterError(
            f"{name} is {width}x{height}, past the limit of {limits.TEXTURE_SIDE:,} a side "
            f"and {limits.TEXTURE_PIXELS:,} pixels"
        )
