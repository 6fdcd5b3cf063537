"""Arrays into files: pictures by extension, depth and labels as 16-bit PNG, and buffers as .npz."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster._util import checks
from raster._util.errors import RasterError
from raster._util.files import FilePath, replacing
from raster.frame import png

if TYPE_CHECKING:
    from PIL.Image import Image


class Format(NamedTuple):
    name: str  # Pillow's
    alpha: bool
    options: Mapping[str, Any] = {}
    longest_side: int = 65_500  # JPEG's limit, which the others pass


_JPEG = Format("JPEG", False, {"quality": 95, "subsampling": 0})
_TIFF = Format("TIFF", True, {"compression": "tiff_adobe_deflate"})
FormatName = Literal["png", "jpg", "jpeg", "webp", "tif", "tiff", "bmp", "tga", "ppm", "gif"]
FORMATS = {
    ".png": Format("PNG", True),
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".webp": Format("WEBP", True, {"lossless": True, "exact": True, "method": 1, "quality": 25}, 16_383),
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".bmp": Format("BMP", False),
    ".tga": Format("TGA", True),
    ".ppm": Format("PPM", False),
    ".gif": Format("GIF", True),
}
DEPTH_SCALE = 1000  # millimetres of a model in metres, as depth cameras write
CLEAR = 255  # the index of transparent pixels in a GIF


def extension(path: FilePath) -> str:
    """The extension of a path, in lower case and with its dot."""
    if not isinstance(path, str | os.PathLike):
        raise RasterError(f"path must be a file name, not {checks.shown(path)}")
    return os.path.splitext(path)[1].lower()


def picture_format(path: FilePath, transparent: bool = False, size: tuple[int, int] = (1, 1)) -> Format:
    """The format that `path` names, if it can hold such a picture."""
    if (kind := FORMATS.get(extension(path))) is None:
        raise RasterError(f"cannot write a picture to {path}: its name must end in one of {', '.join(FORMATS)}")
    if transparent and not kind.alpha:
        raise RasterError(f"cannot write {path}: {kind.name} has no transparency; use .png, or render on a background")
    if max(size) > kind.longest_side:
        raise RasterError(f"cannot write {path}: {kind.name} holds at most {kind.longest_side:,} pixels a side")
    return kind


def write_picture(path: FilePath, pixels: NDArray[np.uint8], threads: int = 1) -> None:
    """Write (H,W,3) or (H,W,4) pixels in the format that the extension names."""
    kind = picture_format(path, pixels.shape[2] == 4, (pixels.shape[1], pixels.shape[0]))
    with replacing(path) as file:
        if kind.name == "PNG":
            png.write(file, pixels, threads=threads)
        else:
            from PIL import Image

            image = indexed(pixels, palette(pixels)) if kind.name == "GIF" else Image.fromarray(pixels)
            image.save(file, kind.name, **kind.options)


def palette(sample: NDArray[np.uint8]) -> "Image":
    """255 colours for pictures like `sample`. The first is that of its corner, which is likely the background."""
    from PIL import Image

    colors = np.ascontiguousarray(sample[..., :3])
    subject = colors[(colors != colors[0, 0]).any(axis=2)]
    levels = colors[0, 0].tolist()
    if len(subject):
        spread = Image.fromarray(subject[None, :: 1 + len(subject) // 200_000])
        levels += spread.quantize(CLEAR - 1, Image.Quantize.MAXCOVERAGE, kmeans=1000).getpalette() or []
    holder = Image.new("P", (1, 1))
    holder.putpalette(levels[: 3 * CLEAR])
    return holder


def indexed(pixels: NDArray[np.uint8], colors: "Image") -> "Image":
    """`pixels` in the colours of `palette`, for a GIF, whose pixels are either clear or opaque."""
    from PIL import Image

    rgb, levels = np.ascontiguousarray(pixels[..., :3]), colors.getpalette() or []
    index = np.array(Image.fromarray(rgb).quantize(palette=colors, dither=Image.Dither.NONE))
    index[(rgb == levels[:3]).all(axis=2)] = 0  # Pillow matches on six bits a channel, which can turn white grey
    if pixels.shape[2] == 4:
        index[pixels[..., 3] < 128] = CLEAR
    image = Image.fromarray(index)
    image.putpalette(levels + [0] * (768 - len(levels)))
    if pixels.shape[2] == 4:
        image.info["transparency"] = CLEAR
    return image


def write_depth(path: FilePath, depth: NDArray[np.float32], mask: NDArray[np.bool_], scale: float) -> None:
    """Write round(depth × scale) as 16-bit grey, in which 0 is the background."""
    scale = checks.positive("scale", scale)
    _require_png(path, "depth")
    levels = np.rint(depth.astype(np.float64) * scale)
    if mask.any() and not 1 <= levels[mask].min() <= levels[mask].max() <= 65535:
        near, far = float(depth[mask].min()), float(depth[mask].max())
        fits = near > 0 and far / near < 65535
        advice = f"give a scale from {1 / near:.3g} to {65200 / far:.3g}" if fits else "no scale fits; save it as .npz"
        raise RasterError(f"depths from {near:g} to {far:g}, times {scale:g}, do not fit in 1 to 65535: {advice}")
    with replacing(path) as file:
        png.write(file, levels.astype(np.uint16), {"depth_scale": repr(scale)})


def checked_labels(labels: ArrayLike) -> NDArray[np.uint16]:
    array = checks.numeric("labels", labels)
    if array.size and array.dtype.kind == "f":
        raise RasterError(f"labels must be whole numbers, not {array.dtype}")
    if array.size and not 0 <= array.min() <= array.max() <= 65535:
        raise RasterError(f"labels from {array.min():,} to {array.max():,} do not fit in 0 to 65535: use .npz")
    return array.astype(np.uint16)


def write_labels(path: FilePath, labels: NDArray[np.uint16]) -> None:
    """Write (H,W) numbers as 16-bit grey."""
    _require_png(path, "labels")
    with replacing(path) as file:
        png.write(file, labels)


def _require_png(path: FilePath, what: str) -> None:
    if extension(path) != ".png":
        raise RasterError(f"cannot write 16-bit {what} to {path}: its name must end in .png")


def write_arrays(path: FilePath, arrays: Mapping[str, NDArray[Any]]) -> None:
    """As np.savez_compressed, at deflate's fastest level, which it does not offer."""
    import zipfile

    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(member_name := f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
            archive.getinfo(member_name).create_system = 3  # Unix, so that Windows writes the same bytes
