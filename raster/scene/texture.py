"""An image with the way to sample it."""

import os
from typing import Literal, TypeAlias, get_args
from weakref import WeakValueDictionary

from numpy.typing import ArrayLike

from raster import limits
from raster._util import checks, exact
from raster._util.color import ColorSpace, color_space_of
from raster._util.errors import RasterError
from raster._util.value import Value
from raster.scene import images
from raster.scene.pyramid import Texels

TextureSource: TypeAlias = "Texture | images.ImageSource"
Filter = Literal["anisotropic", "trilinear", "nearest"]
Wrap = Literal["repeat", "clamp", "mirror"]
Channel = Literal["r", "g", "b", "a", "l"]

# Files that some live texture has decoded, by identity and time of change.
_decoded: WeakValueDictionary[tuple[object, ...], Texels] = WeakValueDictionary()


class Texture(Value):
    """An image for one of a material's maps. Share one among materials to hold its pixels once.

    Texels are held to 1/65,280 of full, or of the brightest. Mip-maps take 8.5 bytes a texel, and are built only where
    they are sampled. In them a cut-out keeps its coverage, and texels that no face uses count for nothing, unless the
    texture is tiled, rotated or mirrored, or serves more than 64 uv layouts in a scene.

    Args:
        source: a path, a Pillow image, an (H,W) or (H,W,C) array, or a Texture whose pixels to share. A float array
            above 1.5 serves only as emission or heights.
        filter: "anisotropic", which stays sharp at a slant of up to 16:1; "trilinear", which is faster and blurs
            there; or "nearest".
        wrap: "repeat", "clamp" or "mirror"; or a pair of those, for u and v. A `bump_map` cannot be mirrored.
        scale, rotation, offset: the image is sampled at uv × scale, turned counter-clockwise about (0, 0) by `rotation`
            degrees, plus `offset`. v = 0 is its bottom row.
        uv_set: which of a mesh's sets of uvs it takes. One that the mesh lacks is the first.
        gain, bias: a sample is texel × gain + bias, in linear values.
        channel: "r", "g", "b", "a" or "l" (luminance), for maps of one value. By default opacity takes alpha if there
            is one, and all else takes luminance.
        color_space: "srgb" or "linear", for maps of colours. By default 8 and 16 bits are sRGB, a float array as a
            `diffuse_map` is in the frame's encoding, and other floats are linear.
    """

    filter: Filter
    wrap: Wrap | tuple[Wrap, Wrap]
    uv_set: int = 0
    scale: tuple[float, float]
    rotation: float = 0
    offset: tuple[float, float]
    gain: float
    bias: float
    channel: Channel | None
    color_space: ColorSpace | None
    path: str | None
    is_float_array: bool  # and not a file or a Pillow image, whose floats are linear
    texels: Texels

    @checks.entry_point
    def __init__(
        self,
        source: TextureSource,
        *,
        filter: Filter = "anisotropic",
        wrap: Wrap | tuple[Wrap, Wrap] = "repeat",
        uv_set: int = 0,
        scale: ArrayLike = (1, 1),
        rotation: float = 0,
        offset: ArrayLike = (0, 0),
        gain: float = 1,
        bias: float = 0,
        channel: Channel | None = None,
        color_space: ColorSpace | None = None,
    ) -> None:
        self._set(
            filter=checks.choice("filter", filter, get_args(Filter)),
            wrap=_wrap(wrap),
            uv_set=checks.integer("uv_set", uv_set, 0, limits.UV_SETS - 1),
            scale=_pair("scale", scale),
            rotation=checks.number("rotation", rotation),
            offset=_pair("offset", offset),
            gain=checks.number("gain", gain, -1e6, 1e6),
            bias=checks.number("bias", bias, -1e6, 1e6),
            channel=checks.choice("channel", channel, (None, *get_args(Channel))),
            color_space=color_space_of(color_space),
        )
        if isinstance(source, Texture):
            self._set(path=source.path, texels=source.texels, is_float_array=source.is_float_array)
            self._set(color_space=self.color_space or source.color_space)
        elif isinstance(source, str | os.PathLike):
            self._set(path=os.fspath(source), texels=_from_file(source), is_float_array=False)
        else:
            image = images.pixels("texture", source)
            self._set(
                path=None, texels=Texels(image), is_float_array=images.is_array(source) and image.dtype.kind == "f"
            )

    @property
    def size(self) -> tuple[int, int]:
        """(width, height)"""
        return self.texels.image.shape[1], self.texels.image.shape[0]

    @property
    def wraps(self) -> tuple[Wrap, Wrap]:
        """Along u and along v."""
        return (self.wrap, self.wrap) if isinstance(self.wrap, str) else self.wrap

    @property
    def uv_matrix(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The rows of the matrix that scales and then turns a uv."""
        (sine, cosine), (across, up) = exact.sin_cos(self.rotation), self.scale
        return (cosine * across, -sine * up), (sine * across, cosine * up)

    @property
    def value_range(self) -> tuple[float, float]:
        """As an opacity map, it gives nothing outside these."""
        low, high = sorted(value * self.gain + self.bias for value in self.texels.extremes(self.channel))
        return low, high


def _from_file(path: str | os.PathLike[str]) -> Texels:
    status = os.stat(path)
    key = os.path.realpath(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    texels = _decoded.get(key)
    if texels is None:
        texels = _decoded[key] = Texels(images.pixels("texture", path))
    return texels


def _wrap(value: Wrap | tuple[Wrap, Wrap]) -> Wrap | tuple[Wrap, Wrap]:
    pair = value if isinstance(value, tuple | list) and len(value) == 2 else (value, value)
    u, v = (checks.choice("wrap", part, get_args(Wrap)) for part in pair)
    wrap: Wrap | tuple[Wrap, Wrap] = u if u == v else (u, v)
    return wrap


def _pair(name: str, value: ArrayLike) -> tuple[float, float]:
    array = checks.numeric(name, value)
    if array.shape not in ((), (2,)):
        raise RasterError(f"{name} must be one number or two, not {checks.shown(value)}")
    u, v = (checks.number(name, part, -1e9, 1e9) for part in array.ravel().tolist() * (2 // array.size))
    return u, v
