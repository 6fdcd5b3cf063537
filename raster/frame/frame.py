"""A rendered picture and the measurements behind it."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from raster._util import checks
from raster._util.errors import RasterError
from raster._util.files import FilePath
from raster.frame import pictures, png, saving
from raster.frame.survey import Survey
from raster.scene.camera import Camera

if TYPE_CHECKING:
    from PIL.Image import Image

    # A program that only draws does not load these.
    from raster.frame.attributes import Values
    from raster.frame.objects import Annotations

Picture = Literal["color", "alpha", "linear"]
Measurement = Literal["mask", "depth", "face_id", "object_id", "barycentric", "normal", "position", "uv"]
BufferName = Literal[Picture, Measurement, "object_position", "camera_normal"]
BUFFERS: tuple[BufferName, ...] = get_args(BufferName)
PICTURES: tuple[BufferName, ...] = get_args(Picture)
MEASUREMENTS: tuple[BufferName, ...] = get_args(Measurement)
# The buffers that a frame works out itself, each with those that it needs from its source.
DERIVED: dict[BufferName, tuple[BufferName, ...]] = {
    "object_position": ("object_id", "position"),
    "camera_normal": ("normal",),
}

# Makes at least the named buffers, as arrays of their own. It can be pickled.
Source = Callable[[Collection[str]], dict[str, NDArray[np.generic]]]


class Frame:
    """A picture and its measurements, as a renderer returns them.

    Every buffer is a writable, C-contiguous array with row 0 at the top, computed on first use.
    `color`, `alpha` and `linear` are anti-aliased. The others are taken at pixel centres, from the nearest surface.

    Attributes:
        camera: the camera with its position, intrinsics and size filled in; it can be used again.
        transparent: whether the background is, so that `save` and `to_image` add `alpha`.
    """

    def __init__(
        self,
        camera: Camera,
        ready: dict[str, NDArray[np.generic]],
        source: Source | None,
        survey: Survey | None,
        transparent: bool,
        replay: Source | None = None,
    ) -> None:
        self.camera, self.transparent = camera, transparent
        self._buffers: dict[str, NDArray[Any]] = ready
        self._source, self._survey = source, survey  # both None once it is detached
        self._replay = replay  # makes the other pictures in place of `source`, and cannot be pickled
        self._objects: Annotations | None = None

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
        """(H,W) index into that object's faces, points or edges, and -1 on the background."""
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
    def object_position(self) -> NDArray[np.float64]:
        """(H,W,3) in the object's own space, and 0 on the background.

        That is before every `transformed`, `normalized` and `with_poses`, and before a glTF node's matrix.
        """
        return self._buffer("object_position")

    @property
    def camera_normal(self) -> NDArray[np.float32]:
        """(H,W,3) `normal` in the camera's space, which is OpenCV's: x right, y down and z forward."""
        return self._buffer("camera_normal")

    @property
    def objects(self) -> "Annotations":
        """An `Annotation` for each object, as `object_id` counts them: its masks, boxes and visible fraction."""
        if self._objects is None:
            from raster.frame.objects import Annotations

            survey = self._surveyed("objects")
            self._objects = Annotations(self.object_id, survey)
        return self._objects

    @property
    def source(self) -> Source | None:
        """What makes the buffers. That of a rasterized frame holds its scene and its options."""
        return self._source

    @checks.entry_point
    def interpolate(self, values: "Values") -> NDArray[np.floating]:
        """Any values on the objects, at each pixel's centre and with perspective correction.

        Args:
            values: (V,C) or (V,) by vertex, or (F,3,C) by corner; for lines, (E,2,C). One array serves every object.
                A list has an array for each, or None for one that has no values.

        Returns:
            (H,W,C), or (H,W) from (V,). It is float32 if that holds the values' type, and else float64. It is 0 on the
            background, on a section's cap and on objects that have no values. An infinity or a NaN fills the pixels
            at which its corner has any weight, and no others; opposite infinities give NaN.
        """
        from raster.frame.attributes import Attribute, Hits

        survey = self._surveyed("interpolate")
        attribute = Attribute.given(values, survey.instances)
        self.compute(["object_id", "face_id", "barycentric"])
        return attribute.image(Hits(self.object_id, self.face_id, self.barycentric), survey.thread_count)

    @checks.entry_point
    def visible(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether each of (...,3) world points is in the picture with nothing before it, by a ray from the point.

        A point is not hidden by a surface that it lies on, within 1.5e-5 of that object's size, nor by a ball that
        it is the centre of. Whatever `object_id` would show hides it, translucent faces too, but for lines and for
        points with no radius. A point that a section removes is not visible.
        """
        array = checks.numeric("points", points)
        if array.shape[-1:] != (3,):
            raise RasterError(f"points must have shape (..., 3), not {array.shape}")
        rows = np.ascontiguousarray(array, np.float64).reshape(-1, 3)
        return self._surveyed("visible").visible(rows).reshape(array.shape[:-1])

    def detached(self) -> "Frame":
        """A frame with the camera and the buffers computed so far, which it shares, and without the scene.

        It is small to keep or to pickle. Asking it for anything that needs the scene is an error, and a .npz of it
        holds by default the buffers that it has.
        """
        return Frame(self.camera, dict(self._buffers), None, None, self.transparent)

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
            every = [name for name in BUFFERS if self._source is not None or name in self._buffers]
            names = buffer_names(every if buffers is None else buffers)
            self.compute(names)
            arrays: dict[str, NDArray[Any]] = {name: self._buffers[name] for name in names}
            arrays |= {name: np.array(value) for name, value in self.camera.distortion_options().items()}
            saving.write_arrays(path, arrays | {"K": self.camera.K, "R": self.camera.R, "t": self.camera.t})
            return
        names = ("color",) if buffers is None else buffer_names(buffers)
        if len(names) != 1:
            raise RasterError(f"cannot write {len(names)} buffers to {path}: an image holds one, and .npz any number")
        saving.write_picture(path, self.pixels(names[0]), self._survey.thread_count if self._survey else 1)

    @checks.entry_point
    def save_depth(self, path: FilePath, scale: float = saving.DEPTH_SCALE) -> None:
        """Write round(depth × scale) as a 16-bit PNG, with 0 on the background.

        A surface whose value would not lie from 1 to 65535 is refused, and the message gives a scale that fits.
        """
        saving.write_depth(path, *self._with_mask("depth"), scale)

    @checks.entry_point
    def save_labels(self, path: FilePath, labels: ArrayLike | None = None) -> None:
        """Write a whole number for each pixel as a 16-bit PNG: by default `object_id` + 1, so 0 is the background.

        Args:
            labels: (N,) from 0 to 65535, one for each object, such as its class; or an (H,W) image of them.
        """
        image = saving.checked_labels(self.object_id + 1 if labels is None else labels)
        if image.ndim == 1:
            self._check_one_for_each_object(len(image))
            image = np.append(image, np.uint16(0))[self.object_id]  # the background's -1 takes the last
        elif image.shape != (shape := self.camera.projection.size[::-1]):
            raise RasterError(f"labels must have one number for each object, or shape {shape}, not {image.shape}")
        saving.write_labels(path, image)

    @checks.entry_point
    def pixels(self, buffer: BufferName = "color") -> NDArray[np.uint8]:
        """What `to_image` shows, as an (H,W,3) or (H,W,4) array."""
        if checks.choice("buffer", buffer, BUFFERS) != "color":
            return pictures.of_buffer(buffer, *self._with_mask(buffer))
        return np.dstack([self.color, pictures.levels(self.alpha)]) if self.transparent else self.color

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[np.generic]:
        """`np.asarray(frame)` and `plt.imshow(frame)` take its `pixels`."""
        return np.array(self.pixels(), dtype) if copy else np.asarray(self.pixels(), dtype)

    def __getstate__(self) -> dict[str, object]:
        if self._replay:
            self.compute(PICTURES)
        return vars(self)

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
        missing = [name for name in names if name not in self._buffers]
        if any(name in PICTURES for name in missing):
            self._use_replay()
        if needed := [name for name in from_source(missing) if name not in self._buffers]:
            if self._source is None:
                raise RasterError(
                    f"this frame was detached before its {missing[0]} was computed: "
                    "name it in `buffers` when rendering, or use it before `detached()`"
                )
            for name, buffer in self._source(needed).items():
                self._buffers.setdefault(name, buffer)
        if "object_position" in missing:
            self._buffers.setdefault("object_position", self._object_positions())
        if "camera_normal" in missing:
            from raster.frame.attributes import turned_normals

            self._buffers.setdefault("camera_normal", turned_normals(self.camera.R, self.normal))

    def _use_replay(self) -> None:
        """For all that it can make, so that its memory can go."""
        if replay := self._replay:
            for name, buffer in replay(["linear", "alpha"]).items():
                self._buffers.setdefault(name, buffer)
            self._replay = None

    def _object_positions(self) -> NDArray[np.float64]:
        from raster.frame.attributes import object_positions

        instances = self._surveyed("object_position").instances
        image, flattened = object_positions(instances, self.object_id, self.position)
        if flattened.any():
            own = [instances.prototypes[number].vertices for number in instances.numbers]
            image += self.interpolate([each if flat else None for each, flat in zip(own, flattened, strict=True)])
        return image

    def _with_mask(self, name: BufferName) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """A buffer, and where it shows a surface. A detached frame may have to tell that from the buffer alone."""
        if self._source is not None or "mask" in self._buffers:
            self.compute([name, "mask"])
            return self._buffers[name], self.mask
        buffer = self._buffer(name)
        return buffer, np.asarray(buffer >= 0 if name in ("face_id", "object_id") else np.atleast_3d(buffer).any(2))

    def _check_one_for_each_object(self, count: int) -> None:
        # A detached frame knows only the objects that show, and there may be more.
        objects = max(int(self.object_id.max()) + 1, count) if self._survey is None else len(self._survey.instances)
        if count != objects:
            raise RasterError(f"labels must have one number for each of the {objects:,} objects, not {count:,}")

    def _surveyed(self, name: str) -> Survey:
        if self._survey is None:
            raise RasterError(f"{name} needs the scene, which a detached frame has not: ask the frame of `render`")
        return self._survey

    def __repr__(self) -> str:
        return "<Frame of {}x{} pixels>".format(*self.camera.projection.size)


def from_source(names: Iterable[BufferName]) -> list[BufferName]:
    """The buffers that a source must make for these."""
    return list(dict.fromkeys(needed for name in names for needed in DERIVED.get(name, (name,))))


def buffer_names(names: Iterable[str] | str) -> tuple[BufferName, ...]:
    """The `buffers` argument, checked."""
    if not isinstance(names, Iterable):
        raise RasterError(f"buffers must be a list of names, not {checks.shown(names)}")
    listed = [names] if isinstance(names, str) else names
    return tuple(checks.choice("each buffer", name, BUFFERS) for name in listed)
