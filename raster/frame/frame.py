"""A rendered picture and the measurements behind it."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import DTypeLike, NDArray

from raster._util import checks
from raster._util.errors import RasterError
from raster._util.files import FilePath
from raster.frame import pictures, png, saving
from raster.scene.camera import Camera

if TYPE_CHECKING:
    from PIL.Image import Image

BufferName = Literal[
    "color", "alpha", "linear", "mask", "depth", "face_id", "object_id", "barycentric", "normal", "position", "uv"
]
BUFFERS: tuple[BufferName, ...] = get_args(BufferName)
PICTURES, MEASUREMENTS = BUFFERS[:3], BUFFERS[3:]

# Makes at least the named buffers, as arrays of their own. It can be pickled.
Source = Callable[[Collection[str]], dict[str, NDArray[np.generic]]]


class Frame:
    """Every buffer is a writable, C-contiguous array with row 0 at the top, computed on first use.

    `color`, `alpha` and `linear` are anti-aliased. The others are taken at pixel centres, from the nearest surface.

    camera: the camera with its position, intrinsics and size filled in; it can be used again.
    transparent: whether the background is, so that `save` and `to_image` add `alpha`.
    """

    def __init__(
        self, camera: Camera, ready: dict[str, NDArray[np.generic]], source: Source, transparent: bool
    ) -> None:
        self.camera, self.transparent = camera, transparent
        self._buffers: dict[str, NDArray[Any]] = ready
        self._source = source

    @property
    def color(self) -> NDArray[np.uint8]:
        """(H,W,3) encoded colour. On a transparent background it is not multiplied by alpha."""
        return self._buffer("color")

    @property
    def alpha(self) -> NDArray[np.float32]:
        """(H,W) share of each pixel's samples that surfaces cover, times their opacity."""
        return self._buffer("alpha")

    @property
    def linear(self) -> NDArray[np.float32]:
        """(H,W,3) linear light, neither clamped nor encoded."""
        return self._buffer("linear")

    @property
    def mask(self) -> NDArray[np.bool_]:
        """(H,W) whether a surface is there."""
        return self._buffer("mask")

    @property
    def depth(self) -> NDArray[np.float32]:
        """(H,W) distance along the view axis in model units, and 0 on the background."""
        return self._buffer("depth")

    @property
    def face_id(self) -> NDArray[np.int32]:
        """(H,W) index into that object's `faces`, and -1 on the background."""
        return self._buffer("face_id")

    @property
    def object_id(self) -> NDArray[np.int32]:
        """(H,W) index into the scene's `meshes`, and -1 on the background."""
        return self._buffer("object_id")

    @property
    def barycentric(self) -> NDArray[np.float32]:
        """(H,W,3) perspective-correct weights of the face's corners, and 0 on the background."""
        return self._buffer("barycentric")

    @property
    def normal(self) -> NDArray[np.float32]:
        """(H,W,3) interpolated unit normal in world space, on the side the eye sees, and 0 on the background."""
        return self._buffer("normal")

    @property
    def position(self) -> NDArray[np.float64]:
        """(H,W,3) in world space, and 0 on the background."""
        return self._buffer("position")

    @property
    def uv(self) -> NDArray[np.float32]:
        """(H,W,2) texture coordinates, and 0 where there are none."""
        return self._buffer("uv")

    @property
    def source(self) -> Source:
        """What makes the buffers. That of a rasterized frame holds its scene and its options."""
        return self._source

    def to_image(self, buffer: BufferName = "color") -> "Image":
        """The picture as a Pillow image: RGB, or RGBA on a transparent background.

        Any other buffer gives a picture to look at, not to measure: depth from white (near) to dark grey,
        normals as (n + 1) / 2, and a colour for each id.
        """
        from PIL import Image

        return Image.fromarray(self.pixels(buffer))

    @checks.entry_point
    def save(self, path: FilePath, buffers: Iterable[BufferName] | BufferName | None = None) -> None:
        """Write the format that the extension names. A failure leaves an existing file as it was.

        A .npz file holds `buffers` (by default all) with the camera's K, R and t, and any `distortion` and
        `fisheye`. An image file holds the picture, or that of one other buffer as `to_image` makes it.
        """
        if saving.extension(path) == ".npz":
            names = BUFFERS if buffers is None else buffer_names(buffers)
            self.compute(names)
            arrays: dict[str, NDArray[Any]] = {name: self._buffers[name] for name in names}
            arrays |= {name: np.array(value) for name, value in self.camera.distortion_options().items()}
            saving.write_arrays(path, arrays | {"K": self.camera.K, "R": self.camera.R, "t": self.camera.t})
            return
        names = ("color",) if buffers is None else buffer_names(buffers)
        if len(names) != 1:
            raise RasterError(f"cannot write {len(names)} buffers to {path}: an image holds one, and .npz any number")
        saving.write_picture(path, self.pixels(names[0]))

    @checks.entry_point
    def save_depth(self, path: FilePath, scale: float = saving.DEPTH_SCALE) -> None:
        """Write round(depth × scale) as a 16-bit PNG, with 0 on the background.

        A surface whose value would not lie from 1 to 65535 is refused, and the message gives a scale that fits.
        """
        self.compute(["depth", "mask"])
        saving.write_depth(path, self.depth, self.mask, scale)

    @checks.entry_point
    def pixels(self, buffer: BufferName = "color") -> NDArray[np.uint8]:
        """What `to_image` shows, as an (H,W,3) or (H,W,4) array."""
        if checks.choice("buffer", buffer, BUFFERS) != "color":
            self.compute([buffer, "mask"])
            return pictures.of_buffer(buffer, self._buffers[buffer], self.mask)
        return np.dstack([self.color, pictures.levels(self.alpha)]) if self.transparent else self.color

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[np.generic]:
        """`np.asarray(frame)` and `plt.imshow(frame)` take its `pixels`."""
        return np.array(self.pixels(), dtype) if copy else np.asarray(self.pixels(), dtype)

    def _repr_png_(self) -> bytes:
        """How Jupyter shows it."""
        return png.encoded(self.pixels())

    def _buffer(self, name: BufferName) -> NDArray[Any]:
        if name not in self._buffers:
            self.compute([name])
        return self._buffers[name]

    @checks.entry_point
    def compute(self, names: Collection[BufferName]) -> None:
        """Make those of the buffers that are not there yet, in as few passes as can be."""
        if missing := [name for name in names if name not in self._buffers]:
            for name, buffer in self._source(missing).items():
                self._buffers.setdefault(name, buffer)

    def __repr__(self) -> str:
        return "<Frame of {}x{} pixels>".format(*self.camera.projection.size)


def buffer_names(names: Iterable[str] | str) -> tuple[BufferName, ...]:
    """The `buffers` argument, checked."""
    if not isinstance(names, Iterable):
        raise RasterError(f"buffers must be a list of names, not {checks.shown(names)}")
    listed = [names] if isinstance(names, str) else names
    return tuple(checks.choice("each buffer", name, BUFFERS) for name in listed)
