"""Which part of a texture a mesh uses, so that its mip-maps can leave out the rest (ext/scene/atlas.pxd)."""

import math
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from raster._native.mipmaps import AtlasData, uv_bounds
from raster._util.value import derived
from raster.scene.geometry import Indexed
from raster.scene.texture import Texture

WIDEST = 1.25  # of the image. Faces that spread further tile it, and are taken to use it all.

_atlases: WeakValueDictionary[tuple[object, ...], AtlasData] = WeakValueDictionary()


class Axis(NamedTuple):
    """One of an image's axes, with the texels that may be in use."""

    size: int
    scale: float  # from a uv to texels
    offset: float
    repeats: bool
    start: int
    end: int


class Layout:
    """The uvs of the faces that have one material."""

    def __init__(self, uvs: Indexed) -> None:
        self._uvs = uvs

    def atlas(self, texture: Texture) -> AtlasData | None:
        """The same object for equal layouts, and None where the unused texels cannot matter or are not sought."""
        if texture.filter == "nearest" or texture.rotation:
            return None
        across, up = (_axis(texture, axis, *self._bounds[axis]) for axis in range(2))
        if across is None or up is None:
            return None
        return _atlases.setdefault((self._digest, across, up), AtlasData(*self._uvs, across, up))

    @derived
    def _bounds(self) -> tuple[tuple[float, float], tuple[float, float]]:
        return uv_bounds(*self._uvs)

    @derived
    def _digest(self) -> bytes:
        import hashlib  # which loads OpenSSL, and a scene without textures need not wait for that

        values, index = self._uvs
        # A material may have few of a large mesh's faces.
        parts = (values[index], index < 0) if index.size < len(values) else (values, index)
        return b"".join(hashlib.sha256(part.data).digest() for part in parts)


def layouts(uvs: Indexed, face_material: NDArray[np.int32] | None, count: int) -> list[Layout]:
    """One for each of a mesh's `count` materials."""
    if face_material is None:
        return [Layout(uvs)] * count
    ends = np.cumsum(np.bincount(face_material, minlength=count))
    parts = np.split(uvs.index.take(np.argsort(face_material, kind="stable"), axis=0), ends[:-1])
    return [Layout(Indexed(uvs.values, index)) for index in parts]


def _axis(texture: Texture, axis: int, least: float, greatest: float) -> Axis | None:
    if least > greatest:  # no face has uvs
        return None
    size, scale, offset = texture.size[axis], texture.scale[axis], texture.offset[axis]
    low, high = sorted((least * scale + offset, greatest * scale + offset))
    if high - low > WIDEST or abs(low) > 1000:  # further out, a float32 cannot tell one texel from the next
        return None
    if texture.wraps[axis] == "mirror" and (low < 0 or high > 1):
        return None
    repeats = texture.wraps[axis] == "repeat"
    shift = math.floor((low + high) / 2) if repeats else 0
    start, end = math.floor((low - shift) * size) - 1, math.ceil((high - shift) * size) + 1
    if start < 0 or end > size:
        start, end = 0, size
    return Axis(size, scale * size, (offset - shift) * size, repeats, start, end)
