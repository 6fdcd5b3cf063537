"""A scene seen from all around."""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import EllipsisType
from typing import Unpack, cast, overload

import numpy as np
from numpy.typing import NDArray

from raster import limits, views
from raster._util import checks
from raster._util.errors import RasterError
from raster._util.files import FilePath
from raster.formats import Report
from raster.frame import Frame, png
from raster.renderers.looks import figure_camera, orbit_for, with_rig
from raster.renderers.misplaced import check_names
from raster.renderers.options import shows_options
from raster.renderers.scanline.options import RenderArguments, RenderOptions
from raster.renderers.scanline.rendering import rasterized
from raster.scene.background import BackgroundSource
from raster.scene.camera import Camera
from raster.scene.scene import Lights, Scene, SceneSource, as_scene
from raster.tools.animation import FPS, FRAMES, Animation
from raster.tools.reach import reach

PREVIEW_FRAMES, PREVIEW_SIDE = 36, 400
FITTED_POSES = 120  # of a moving scene, which stand in for those between them


class TurntableArguments(views.OrbitArguments, RenderArguments, total=False):
    pass


class Turntable(Sequence[Frame]):
    """The frames of one turn, each rendered when it is asked for. `cameras` holds their cameras."""

    def __init__(
        self, scene: Scene, cameras: list[Camera], options: RenderOptions, poses: Sequence[Callable[[], Scene]] = ()
    ) -> None:
        """If the scene moves, `poses` make that of each frame."""
        self.cameras, self._scene, self._options, self._poses = cameras, scene, options, poses

    def __len__(self) -> int:
        return len(self.cameras)

    @overload
    def __getitem__(self, index: int) -> Frame: ...
    @overload
    def __getitem__(self, index: slice) -> "Turntable": ...
    @checks.entry_point
    def __getitem__(self, index: int | slice) -> "Frame | Turntable":
        if isinstance(index, slice):
            return Turntable(self._scene, self.cameras[index], self._options, self._poses[index])
        return rasterized(self._poses[index]() if self._poses else self._scene, self.cameras[index], self._options)

    def __iter__(self) -> Iterator[Frame]:
        return (self[index] for index in range(len(self)))

    @checks.entry_point
    def save(self, path: FilePath, *, fps: float = FPS, progress: Callable[[], object] = lambda: None) -> None:
        """Write an endless animation, or numbered frames.

        Args:
            path: ".png", ".apng" and ".webp" are exact, with alpha. ".gif" has one palette of 255 colours for the whole
                turn, so that nothing flickers. A name such as "turn%03d.jpg" gives a file a frame, from 0, and a
                folder gets "000.png" and so on. Frames left from a longer turn stay, with a warning.
            fps: from 0.1 to 50 (20).
            progress: is called after each frame.
        """
        transparent = self._scene.background is None
        Animation(lambda index: self[index].pixels(), len(self), transparent).save(path, fps, progress)

    @checks.entry_point
    def _repr_png_(self) -> bytes | None:
        """How Jupyter shows it: turning, and reduced so that the notebook stays small."""

        def reduced(frame: Frame) -> NDArray[np.uint8]:
            image = frame.to_image()
            return np.asarray(image.reduce(-(-max(image.size) // PREVIEW_SIDE)))

        if not self.cameras:
            return None
        step, file = -(-len(self) // PREVIEW_FRAMES), io.BytesIO()
        png.write_animation(file, map(reduced, self[::step]), len(self[::step]), max(1, FPS / step))
        return file.getvalue()

    def __repr__(self) -> str:
        return f"<Turntable of {len(self)} frames>"


@shows_options(Camera.orbit, RenderOptions)
@checks.entry_point
def turntable(
    scene: SceneSource | Callable[[float], SceneSource],
    *,
    frames: int = FRAMES,
    animate: bool | str | int = False,
    background: "BackgroundSource | EllipsisType" = ...,
    lights: Lights | EllipsisType = ...,
    **options: Unpack[TurntableArguments],
) -> Turntable:
    """One turn around the vertical with one steady framing, as a `Turntable`.

    The default lights turn with the camera, and lights that are given stay with the model.

    Args:
        scene: as for `render`; or a function that gives one for each share of the turn, from 0 up to 1. The view is
            fitted to the whole motion, but a `ground` lies under each pose.
        frames: how many (72).
        animate: play a glTF file's animation once in the turn: True for the default one, or else a name or a number.
        options: those of `render`, and of `Camera.orbit`, in which `azimuth` is where the turn starts. With a `ground`,
            `fit` is "tight" by default, so that the shadow is in the picture.
    """
    known, orbit = TurntableArguments.__annotations__, views.OrbitArguments.__annotations__
    if "camera" in options:
        raise RasterError("turntable takes azimuth, elevation and the other options of Camera.orbit in place of camera")
    check_names("turntable", options, known)
    count = checks.integer("frames", frames, 1, limits.VIEWS)
    drawing = RenderOptions.given("turntable", {k: v for k, v in options.items() if k not in orbit})
    aim = cast(views.OrbitArguments, {k: v for k, v in options.items() if k in orbit})
    if drawing.ground and "distance" not in aim:  # a shadow reaches beyond the bounding sphere
        aim.setdefault("fit", "tight")
    cameras = views.turn(count, **orbit_for(drawing.look, aim))
    if animate is not False:
        from raster.formats.scenes import playing

        if not isinstance(scene, str | os.PathLike):
            raise RasterError(f"animate needs the path of a glTF file, not {checks.shown(scene)}")
        scene = playing(Report(os.fspath(scene)), None if animate is True else animate)
    if not callable(scene):
        return Turntable(as_scene(scene, background, lights), cameras, drawing)
    moving = scene

    def posed(share: float) -> Scene:
        return as_scene(moving(share), background, lights)

    poses = [partial(posed, frame / count) for frame in range(count)]
    first = with_rig(posed(0), drawing)
    whole = first.replace(meshes=reach(pose() for pose in poses[:: -(-count // FITTED_POSES)]))
    cameras = [figure_camera(first, camera, drawing, whole) for camera in cameras]
    return Turntable(whole, cameras, drawing, poses)
