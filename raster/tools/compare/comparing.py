"""`compare` and `diff`."""

import os
from collections.abc import Mapping, Sequence
from types import EllipsisType
from typing import Unpack

from raster._util import checks
from raster._util.errors import RasterError, warn
from raster.frame import Frame
from raster.renderers.options import shows_options
from raster.renderers.scanline.options import RenderArguments, RenderOptions
from raster.scene.background import BackgroundSource
from raster.scene.camera import Camera
from raster.scene.scene import Lights, Scene, SceneSource, as_scene
from raster.tools.compare.comparison import Comparison
from raster.tools.compare.difference import Difference
from raster.tools.compare.highlights import is_faceted
from raster.tools.compare.modes import Modes, labelled
from raster.tools.compare.samples import Picture, alike, samples, size
from raster.tools.compare.study import Study

AGREEMENT = 2  # levels; rounding alone can part two modes by one


@shows_options(RenderOptions)
@checks.entry_point
def compare(
    scene: SceneSource,
    camera: Camera | None = None,
    *,
    modes: Modes = ("gouraud", "phong"),
    background: "BackgroundSource | EllipsisType" = ...,
    lights: Lights | EllipsisType = ...,
    **options: Unpack[RenderArguments],
) -> Comparison:
    """Draw one scene in several ways, and return a `Comparison` of each picture with the last.

    A model with no lights and no material is given some that show how shadings differ. It warns if the shadings agree
    because the model is faceted.

    Args:
        modes: shadings; or labels with their own options, such as `{"Phong": {"illumination": "phong"}, "Blinn": {}}`.
            Besides those of `render`, a mode may have `renderer="trace"` or a `method`, with the options of `trace`;
            `crease_angle` and `weighting`, to average the normals anew; and `scene`, `camera`, `lights`, `background`
            or `material`.
        scene, camera, background, lights, options: those of `render`, which the modes share.
    """
    chosen = labelled(modes)
    if "shading" in options and not isinstance(modes, Mapping):
        raise RasterError("compare takes modes=(...) in place of shading")
    study = Study(as_scene(scene, background, lights), camera, chosen, options)
    frames = study.frames()
    comparison = Comparison({label: frame.pixels() for label, frame in frames.items()}, frames, study)
    if all(mode.keys() == {"shading"} for mode in chosen.values()):
        lit = [frames[label] for label, mode in chosen.items() if RenderOptions(**mode).is_lit]
        comparison.note = _faceted_note(study.scene, lit)
    return comparison


@checks.entry_point
def diff(first: Picture, second: Picture, *, labels: Sequence[str] | None = None) -> Comparison:
    """Compare two frames, image files, Pillow images or arrays of one size. `labels` names the two."""
    names = two_labels(first, second, labels)
    one, other = samples("the first image", first), samples("the second image", second)
    if one.shape[:2] != other.shape[:2]:
        raise RasterError(f"the sizes differ: {names[0]} is {size(one)} and {names[1]} is {size(other)}")
    frames = {name: side for name, side in zip(names, (first, second), strict=True) if isinstance(side, Frame)}
    return Comparison(dict(zip(names, alike(one, other), strict=True)), frames)


def two_labels(first: Picture, second: Picture, given: Sequence[str] | None) -> tuple[str, str]:
    if given is None:
        one = os.fspath(first) if isinstance(first, str | os.PathLike) else "first"
        other = os.fspath(second) if isinstance(second, str | os.PathLike) else "second"
    elif isinstance(given, Sequence) and not isinstance(given, str) and len(given) == 2:
        one, other = map(str, given)
    else:
        raise RasterError(f"labels must be two names, not {checks.shown(given)}")
    return one, other if other != one else f"{other} (again)"


def _faceted_note(scene: Scene, lit: list[Frame]) -> str | None:
    if len(lit) < 2 or not is_faceted(scene, lit[-1]):
        return None
    agree = max(Difference(frame.color, lit[-1].color).max_error for frame in lit[:-1]) <= AGREEMENT
    outcome = "the modes agree" if agree else "there is no curve for the modes to differ on"
    advice = "--smooth, or mesh.smoothed(), averages its normals"
    note = f"the model is faceted, with one normal a face, so {outcome}: {advice}"
    if agree:
        warn(note)
    return note
