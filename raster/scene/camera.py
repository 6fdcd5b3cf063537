"""Cameras. Inside, camera space is OpenCV's: x right, y down, z forward."""

import math
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster._native import cameras
from raster._util import checks, exact
from raster._util.errors import RasterError
from raster._util.exact import Matrix, Vector
from raster._util.value import Value, changed
from raster.scene.distortion import Distortion, Optics, checked_distortion, optics_of
from raster.scene.orbit import MARGINS, Fit, Orbit, Stand, orbit_axes
from raster.scene.projection import Intrinsics, Projection

Convention = Literal["opengl", "opencv"]

_UNSET = {"perspective": True, "_half_height": 0.0, "_exact_depth": False} | dict.fromkeys(
    ["size", "placing", "_eye", "_intrinsics", "_distance"]
)


class Camera(Value):
    """A point of view, made by one of the class methods.

    `K`, `R`, `t`, `project` and `unproject` follow OpenCV, in which pixel centres are whole numbers. They may
    need the image's size and the scene, which `frame.camera` has taken in. `near` and `far` are depths along
    the view axis. By default there is no far plane, and near is a millionth of the scene's depth.
    """

    perspective: bool
    size: tuple[int, int] | None  # (width, height)
    near: float | None
    far: float | None
    axes: Matrix  # rows: right, down, forward
    placing: Orbit | None  # how an orbit takes its place, until it has met a scene (raster/renderers/framing.py)
    _eye: Vector | None  # None until then
    room_lamp: Vector | None = None  # where the default view into a room hangs the rig's key light
    _intrinsics: Intrinsics | None  # None until `_half_height` has met a size
    _half_height: float  # of the view: at depth 1 in perspective, and in model units otherwise
    _distance: float | None  # from the eye to the target
    _exact_depth: bool
    _distortion: Distortion | None = None  # a pinhole does not store it

    def __init__(self, *arguments: object, **options: object) -> None:
        raise RasterError("make a camera with Camera.look_at, orbit, orthographic, pixels, from_opencv or from_pose")

    @classmethod
    def _make(cls, near: float | None, far: float | None, **fields: object) -> Self:
        check = checks.positive if fields.get("perspective", True) else checks.number
        if near is not None:
            near = check("near", near)
        if far is not None:
            far = None if isinstance(far, float) and far == math.inf else check("far", far)
        if near is not None and far is not None and far <= near:
            raise RasterError(f"far ({far:g}) must be beyond near ({near:g})")
        camera = object.__new__(cls)
        camera.__dict__.update(_UNSET, near=near, far=far, **fields)
        return camera

    @classmethod
    @checks.entry_point
    def look_at(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        *,
        up: ArrayLike = (0, 1, 0),
        fov: float = 40,
        near: float | None = None,
        far: float | None = None,
    ) -> Self:
        """A perspective view from `eye` to `target`. `fov` is the vertical angle in degrees, edge to edge."""
        return cls._make(near, far, _half_height=_tangent_of_half(fov), **_aimed(eye, target, up))

    @classmethod
    @checks.entry_point
    def orbit(
        cls,
        azimuth: float = 30,
        elevation: float = 20,
        *,
        target: ArrayLike | None = None,
        distance: float | None = None,
        fov: float = 30,
        fit: Fit = "sphere",
        margin: float | None = None,
        orthographic: bool = False,
        near: float | None = None,
        far: float | None = None,
    ) -> Self:
        """A view that frames the scene.

        Args:
            azimuth: 0 looks from +Z, or from −Y in a scene whose `up` is "z", and 90 from +X.
            elevation: 90 looks down.
            fit: "sphere" frames the bounding sphere, from one distance at all angles. "tight" fills the picture from
                this angle, with the model and its ground shadow.
            margin: the picture is 1 + margin times as large as what it frames: 0.04 for "sphere", 0.087 for "tight".
            target, distance: what is in the middle of the picture, and how far away; by default the fit chooses.
            orthographic: a parallel view, whose scale the fit always chooses.
        """
        fit = checks.choice("fit", fit, MARGINS)
        placing = Orbit(
            azimuth=checks.number("azimuth", azimuth),
            elevation=checks.number("elevation", elevation),
            target=None if target is None else checks.vector("target", target),
            distance=None if distance is None else checks.positive("distance", distance),
            tangent=_tangent_of_half(fov),
            perspective=not checks.flag("orthographic", orthographic),
            fit=fit,
            margin=MARGINS[fit] if margin is None else checks.number("margin", margin, 0, 1000),
        )
        axes = orbit_axes(placing.azimuth, placing.elevation, "y")
        return cls._make(near, far, perspective=placing.perspective, axes=axes, placing=placing)

    @classmethod
    @checks.entry_point
    def orthographic(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        *,
        up: ArrayLike = (0, 1, 0),
        view_height: float,
        near: float | None = None,
        far: float | None = None,
    ) -> Self:
        """A parallel view that is `view_height` model units from top to bottom."""
        half = checks.positive("view_height", view_height) / 2
        return cls._make(near, far, perspective=False, _half_height=half, **_aimed(eye, target, up))

    @classmethod
    @checks.entry_point
    def pixels(cls, *, near: float | None = None, far: float | None = None) -> Self:
        """x and y are pixels from the top left corner, and z is depth, of either sign."""
        camera = cls._make(near, far, perspective=False, axes=exact.IDENTITY, _eye=(0.0, 0.0, 0.0), _exact_depth=True)
        return changed(
            camera, _intrinsics=Intrinsics(1.0, 0.0, 0.0, 1.0, 0.0), near=-math.inf if near is None else camera.near
        )

    @classmethod
    @checks.entry_point
    def from_opencv(
        cls,
        K: ArrayLike,
        R: ArrayLike,
        t: ArrayLike,
        *,
        size: tuple[int, int],
        distortion: ArrayLike | None = None,
        fisheye: bool = False,
        pixel_center: float = 0,
        near: float | None = None,
        far: float | None = None,
    ) -> Self:
        """The camera that projects X to K·(R·X + t).

        Args:
            K: (3,3), or its nine numbers. It may have skew and any principal point.
            R: a 3×3 matrix, its nine numbers row by row, or a rotation vector.
            size: (width, height).
            distortion: OpenCV's 4, 5, 8, 12 or 14 coefficients. Each pixel is then drawn along its own ray, and a
                background photo is left as it is. A lens that folds over inside the picture is refused.
            fisheye: `distortion` is the four coefficients of cv2.fisheye, by default zeros. That model ends 90° from
                the view axis, and pixels beyond 89° may show only the background.
            pixel_center: where the given K has the centre of the first pixel: 0 in OpenCV, and 0.5 in COLMAP, pyrender
                and bop_toolkit's renderers. `camera.K` and `project` have it at 0 either way.
        """
        turn = checks.numeric("R", R)
        if turn.size == 3:
            rotation = _rodrigues(checks.vector("R", R))
        else:
            rotation = _rotation("R", checks.matrix("R", turn.reshape(3, 3) if turn.size == 9 else turn, (3, 3)))
        eye = exact.scale(exact.apply(exact.inverse(rotation), checks.vector("t", t)), -1)
        camera = cls._make(
            near, far, axes=rotation, _eye=eye, _intrinsics=_intrinsics(K, pixel_center), size=_size(size)
        )
        return camera._behind(checked_distortion(distortion, fisheye))

    @classmethod
    @checks.entry_point
    def from_pose(
        cls,
        pose: ArrayLike,
        *,
        convention: Convention = "opengl",
        fov: float | None = None,
        K: ArrayLike | None = None,
        size: tuple[int, int] | None = None,
        distortion: ArrayLike | None = None,
        fisheye: bool = False,
        pixel_center: float = 0,
        near: float | None = None,
        far: float | None = None,
    ) -> Self:
        """A perspective camera from a 4×4 camera-to-world matrix.

        The camera looks along its -Z with +Y up under "opengl" (as in pyrender and Blender), and along +Z with
        +Y down under "opencv". Give `fov` (40 by default), or `K` with `size` and, as in `from_opencv`,
        `distortion`, `fisheye` and `pixel_center`.
        """
        matrix = checks.matrix("pose", pose, (4, 4), (3, 4))
        if len(matrix) == 4 and np.abs(matrix[3] - (0, 0, 0, 1)).max() > 1e-6:
            raise RasterError(f"pose must have (0, 0, 0, 1) as its last row, not {checks.shown(matrix[3])}")
        if K is not None and (fov is not None or size is None):
            raise RasterError("give fov, or else K with size")
        if (lens := checked_distortion(distortion, fisheye)) and K is None:
            raise RasterError("distortion and fisheye need K with size")
        return cls._make(
            near,
            far,
            axes=_switched(exact.inverse(_rotation("pose", matrix)), convention),
            _eye=tuple(matrix[:3, 3].tolist()),
            _half_height=_tangent_of_half(40 if fov is None else fov),
            _intrinsics=None if K is None else _intrinsics(K, pixel_center),
            size=None if size is None else _size(size),
        )._behind(lens)

    def _behind(self, distortion: Distortion | None) -> Self:
        if distortion is None:
            return self
        camera = changed(self, _distortion=distortion)
        camera._optics()  # which refuses a lens that folds over
        return camera

    def _optics(self) -> Optics | None:
        if self._distortion is None or self.size is None:
            return None
        return optics_of(self._distortion, self._fitted_intrinsics().matrix(), self.size)

    @property
    @checks.entry_point
    def K(self) -> NDArray[np.float64]:
        """(3,3) intrinsics. They act on (x/z, y/z, 1) in perspective, and on (x, y, 1) otherwise."""
        return np.array(self._fitted_intrinsics().matrix())

    @property
    def distortion(self) -> NDArray[np.float64] | None:
        """OpenCV's coefficients in a flat array, or None for a pinhole."""
        return None if self._distortion is None else np.array(self._distortion.coefficients)

    @property
    def fisheye(self) -> bool:
        """Whether `distortion` is that of cv2.fisheye."""
        return self._distortion is not None and self._distortion.fisheye

    def distortion_options(self) -> dict[str, list[float] | bool]:
        """`distortion` and `fisheye` as `from_opencv` takes them and files store them. Empty for a pinhole."""
        if self._distortion is None:
            return {}
        return {"distortion": list(self._distortion.coefficients), "fisheye": self._distortion.fisheye}

    @property
    def R(self) -> NDArray[np.float64]:
        """(3,3) rotation from the world to the camera."""
        return np.array(self.axes)

    @property
    @checks.entry_point
    def t(self) -> NDArray[np.float64]:
        """(3,) translation: a world point X is at R·X + t."""
        return np.array(exact.subtract((0, 0, 0), exact.apply(self.axes, self._placed_eye())), np.float64)

    @property
    def eye(self) -> NDArray[np.float64]:
        """(3,) position in the world."""
        return np.array(self._placed_eye())

    @checks.entry_point
    def pose(self, convention: Convention = "opengl") -> NDArray[np.float64]:
        """The (4,4) camera-to-world matrix that `from_pose` takes under the same convention."""
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = exact.inverse(_switched(self.axes, convention)), self.eye
        return matrix + 0.0  # with no negative zeros

    @checks.entry_point
    def project(self, points: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The (...,2) pixel coordinates (x, y) and the (...) depths of (...,3) world points.

        A point lies in row round(y) and column round(x) of the buffers. Behind a perspective camera, x and y are NaN.
        So they are beyond the angle at which a distortion folds over, where cv2.projectPoints comes back into view.
        """
        seen = exact.matmul(_coordinates("points", points, 3) - self.eye, self.R.T)
        depth = seen[..., 2].copy()
        if self.perspective:
            seen /= np.where(depth > 0, depth, np.nan)[..., None]
        if optics := self._optics():
            return optics.data.pixels(seen[..., :2].reshape(-1, 2).copy()).reshape(*depth.shape, 2), depth
        seen[..., 2] = 1
        return exact.matmul(seen, self.K[:2].T), depth

    @checks.entry_point
    def unproject(self, pixels: ArrayLike, depth: ArrayLike) -> NDArray[np.float64]:
        """The (...,3) world points at (...,2) pixel coordinates and (...) depths: the inverse of `project`.

        They are NaN at a pixel to which a distortion brings no ray.
        """
        fx, skew, cx, fy, cy = self._fitted_intrinsics()
        flat, z = _coordinates("pixels", pixels, 2), checks.numeric("depth", depth).astype(np.float64)
        if optics := self._optics():
            x, y = np.moveaxis(optics.data.ideal(flat.reshape(-1, 2).copy()).reshape(flat.shape), -1, 0)
        else:
            y = (flat[..., 1] + 0.5 - cy) / fy
            x = (flat[..., 0] + 0.5 - cx - skew * y) / fx
        try:
            x, y, z = np.broadcast_arrays(x, y, z)
        except ValueError:
            raise RasterError(f"depth of shape {z.shape} does not match pixels of shape {flat.shape}") from None
        seen = np.stack([x * z, y * z, z] if self.perspective else [x, y, z], axis=-1)
        return exact.matmul(seen, exact.transpose(exact.inverse(self.axes))) + self.eye

    def _placed_eye(self) -> Vector:
        if self._eye is None:
            raise RasterError("an orbit camera has no position until it meets a scene: use frame.camera")
        return self._eye

    def _fitted_intrinsics(self) -> Intrinsics:
        if self._intrinsics is not None:
            return self._intrinsics
        if (size := self.size) is None:
            raise RasterError("this camera has no intrinsics until it meets an image size: use frame.camera")
        focal = size[1] / 2 / self._half_height
        return Intrinsics(focal, 0.0, size[0] / 2, focal, size[1] / 2)

    def resolved(self, size: tuple[int, int], stand: Stand | None = None) -> Self:
        """This camera with intrinsics and a size. An orbit needs the `stand` that was found for it."""
        camera = object.__new__(type(self))
        fields = camera.__dict__
        fields.update(self.__dict__, size=size, placing=None)
        if stand is not None:
            fields.update(axes=stand.axes, _eye=stand.eye, _distance=stand.distance, _half_height=stand.half_height)
        fields.update(_intrinsics=camera._fitted_intrinsics())
        return camera

    @property
    def projection(self) -> Projection:
        """Of a resolved camera."""
        assert self.size is not None
        eye, optics = self._placed_eye(), self._optics()
        intrinsics = Intrinsics(optics.focal, 0.0, 0.5, optics.focal, 0.5) if optics else self._fitted_intrinsics()
        return Projection(
            self.size,
            self.perspective,
            eye,
            self.axes,
            intrinsics,
            self.near,
            self.far,
            self._distance,
            self._exact_depth,
            optics,
        )

    def __repr__(self) -> str:
        kind = "perspective" if self.perspective else "orthographic"
        if self._distortion:
            kind = "fisheye" if self.fisheye else "distorted"
        return f"<{kind} Camera at {self._eye or 'an orbit'}, looking along {self.axes[2]}>"


def _tangent_of_half(fov: float) -> float:
    return _tangent(checks.number("fov", fov, 1e-6, 179.9) / 2)


@lru_cache(16)
def _tangent(degrees: float) -> float:
    sine, cosine = exact.sin_cos(degrees)
    return sine / cosine


def _aimed(eye: ArrayLike, target: ArrayLike, up: ArrayLike) -> dict[str, Any]:
    position, upward = checks.vector("eye", eye), checks.vector("up", up)
    distance, axes = cameras.aim(position, checks.vector("target", target), upward)
    if not distance:
        raise RasterError(f"eye and target are the same point, {position}")
    if axes is None:
        raise RasterError(f"up {upward} is zero or along the view direction: give an up that crosses the view")
    return {"_eye": position, "_distance": distance, "axes": axes}


def _switched(axes: Matrix, convention: Convention) -> Matrix:
    """From OpenCV's axes to the convention's, or back."""
    if checks.choice("convention", convention, ("opengl", "opencv")) == "opencv":
        return axes
    return axes[0], exact.scale(axes[1], -1), exact.scale(axes[2], -1)


def _rodrigues(turn: Vector) -> Matrix:
    x, y, z = exact.unit(turn)
    s, c = exact.sin_cos(exact.length(turn) * (180 / math.pi))
    k = 1 - c
    return (
        (c + k * x * x, k * x * y - s * z, k * x * z + s * y),
        (k * x * y + s * z, c + k * y * y, k * y * z - s * x),
        (k * x * z - s * y, k * y * z + s * x, c + k * z * z),
    )


def _rotation(name: str, matrix: NDArray[np.float64]) -> Matrix:
    rows = exact.as_matrix(matrix)
    # Loose enough for a matrix that was printed to two or three places.
    if np.abs(exact.matmul(rows, exact.transpose(rows)) - np.eye(3)).max() > 0.02 or exact.determinant(rows) < 0:
        raise RasterError(f"{name} must hold a rotation, with no scale or mirroring, not {checks.shown(matrix)}")
    return rows


def _intrinsics(K: ArrayLike, pixel_center: float) -> Intrinsics:
    given = checks.numeric("K", K)
    matrix = checks.matrix("K", given.reshape(3, 3) if given.size == 9 else given, (3, 3))
    (fx, skew, cx), (zero, fy, cy), last = matrix.tolist()
    if zero != 0 or last != [0, 0, 1]:
        raise RasterError(f"K must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]], not {checks.shown(K)}")
    fx, fy = checks.number("K's fx", fx, 1e-6, 1e15), checks.number("K's fy", fy, 1e-6, 1e15)
    skew, cx, cy = (checks.number("K's skew, cx and cy", value, -1e15, 1e15) for value in (skew, cx, cy))
    shift = 0.5 - checks.number("pixel_center", pixel_center, 0, 1)
    return Intrinsics(fx, skew, cx + shift, fy, cy + shift)


def _size(size: Any) -> tuple[int, int]:
    try:
        width, height = size
    except (TypeError, ValueError):
        raise RasterError(f"size must be (width, height), not {checks.shown(size)}") from None
    return checks.image_size(width, height)


def _coordinates(name: str, value: ArrayLike, width: int) -> NDArray[np.float64]:
    array = checks.numeric(name, value)
    if array.shape[-1:] != (width,):
        raise RasterError(f"{name} must have shape (..., {width}), not {array.shape}")
    return array.astype(np.float64)


def _default_view() -> Camera:
    camera = Camera.orbit(fit="tight")
    assert camera.placing is not None
    return changed(camera, placing=camera.placing._replace(enters_rooms=True))


# What `camera=None` stands for.
DEFAULT_VIEW = _default_view()
