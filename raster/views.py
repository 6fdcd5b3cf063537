"""Ready-made sets of cameras. Each is an orbit, so it frames any scene: by default from one distance for the whole set.

`options` are those of `Camera.orbit`. With no `fit`, that distance also leaves room for the shadow on a `ground`.
"""

import re
from collections.abc import Iterable, Mapping
from random import Random
from typing import Any, TypeAlias, TypedDict, Unpack

from numpy.typing import ArrayLike

from raster import limits
from raster._util import checks, exact
from raster._util.errors import RasterError
from raster._util.value import changed
from raster.scene.camera import DEFAULT_VIEW, Camera
from raster.scene.orbit import Fit, Turn

Views: TypeAlias = int | str | Camera | Iterable[Camera] | Mapping[str, Camera] | None

AXES = {"front": (0, 0), "right": (90, 0), "back": (180, 0), "left": (270, 0), "top": (0, 90), "bottom": (0, -90)}
GOLDEN_ANGLE = 137.50776405003785  # 360° / φ²
SHADOWED = (-10.0, 0.0, 15.0, 30.0, 45.0, 60.0, 75.0, 90.0)  # stand in for all elevations from which a ground shows


class FramingArguments(TypedDict, total=False):
    """Those of `Camera.orbit` but its angles."""

    target: ArrayLike | None
    distance: float | None
    fov: float
    fit: Fit
    margin: float | None
    orthographic: bool
    near: float | None
    far: float | None


class OrbitArguments(FramingArguments, total=False):
    azimuth: float
    elevation: float


@checks.entry_point
def ring(
    count: int = 8, *, elevation: float = 20, azimuth: float = 30, **options: Unpack[FramingArguments]
) -> list[Camera]:
    """Evenly spaced around the vertical, starting at `azimuth`."""
    count, start = checks.integer("the number of views", count, 1, limits.VIEWS), checks.number("azimuth", azimuth)
    level = checks.number("elevation", elevation)
    return [_orbit(start + 360 * step / count, level, options, (level,)) for step in range(count)]


@checks.entry_point
def turn(
    count: int, *, elevation: float = 20, azimuth: float = 30, **options: Unpack[FramingArguments]
) -> list[Camera]:
    """A `ring` whose views share one fit, so that the model turns on the spot at one scale."""
    cameras = ring(count, elevation=elevation, azimuth=azimuth, **options)
    whole = Turn(float(azimuth), len(cameras))
    return [changed(camera, placing=camera.placing._replace(turn=whole)) for camera in cameras if camera.placing]


@checks.entry_point
def sphere(count: int = 20, **options: Unpack[FramingArguments]) -> list[Camera]:
    """Spread evenly over all directions, from the top down, on a Fibonacci spiral."""
    count = checks.integer("the number of views", count, 1, limits.VIEWS)
    return [_orbit(GOLDEN_ANGLE * step, exact.arcsine(1 - (2 * step + 1) / count), options) for step in range(count)]


@checks.entry_point
def random(
    count: int = 20, *, seed: int = 0, elevations: tuple[float, float] = (-90, 90), **options: Unpack[FramingArguments]
) -> list[Camera]:
    """From directions drawn at random, uniformly by area.

    Args:
        count: how many. A larger count adds views after those of a smaller one.
        seed: the same seed gives the same cameras on every machine, whatever the version of Python or NumPy.
        elevations: the least and the greatest, in degrees. (0, 90) is the upper hemisphere.
    """
    count = checks.integer("the number of views", count, 1, limits.VIEWS)
    if checks.numeric("elevations", elevations).shape != (2,):
        raise RasterError(f"elevations must be the least and the greatest, not {checks.shown(elevations)}")
    low = checks.number("the least elevation", elevations[0], -90, 90)
    high = checks.number("the greatest elevation", elevations[1], low, 90)
    bottom, top = exact.sin_cos(low)[0], exact.sin_cos(high)[0]
    draw = Random(checks.seed(seed)).random  # the one method whose stream Python promises to keep
    cameras = []
    for _ in range(count):
        azimuth, height = 360 * draw(), bottom + (top - bottom) * draw()  # bands of equal height have equal areas
        cameras.append(_orbit(azimuth, min(max(exact.arcsine(height), low), high), options))
    return cameras


@checks.entry_point
def axes(**options: Unpack[FramingArguments]) -> list[Camera]:
    """From the front (+Z), the right (+X), the back, the left, the top (+Y) and the bottom."""
    return [_orbit(azimuth, elevation, options) for azimuth, elevation in AXES.values()]


@checks.entry_point
def named(
    views: Views,
    *,
    seed: int | None = None,
    elevations: tuple[float, float] | None = None,
    **options: Unpack[OrbitArguments],
) -> dict[str, Camera]:
    """The `views` argument of `batch`, as cameras by name. Those that have no name are numbered from "000".

    It is a camera, several, or a mapping from names to them; or else the number of views in a ring, "ring:N",
    "sphere:N", "random:N" or "axes", to which `options` go. None is the default view, or with options one orbit.
    `seed` and `elevations` are those of `random`.
    """
    chance: dict[str, Any] = {
        name: value for name, value in (("seed", seed), ("elevations", elevations)) if value is not None
    }
    if chance and not (isinstance(views, str) and views.lower().startswith("random")):
        raise RasterError(f"only the views 'random:N' take {' and '.join(chance)}")
    if views is None:
        views = Camera.orbit(**options) if options else DEFAULT_VIEW
    if isinstance(views, int | str) or hasattr(views, "__index__"):
        views = _described(views, chance, options)
    if not isinstance(views, Mapping):
        cameras = list(views) if isinstance(views, Iterable) else [views]
        digits = max(3, len(str(len(cameras) - 1)))
        views = {f"{number:0{digits}}": camera for number, camera in enumerate(cameras)}
    checks.integer("the number of views", len(views), 1, limits.VIEWS)
    for camera in views.values():
        if not isinstance(camera, Camera):
            raise RasterError(f"each view must be a Camera, not {checks.shown(camera)}")
    return dict(views)


def _described(views: object, chance: dict[str, Any], options: OrbitArguments) -> list[Camera] | dict[str, Camera]:
    """The set that a number, or words such as "sphere:20", stand for."""
    words = str(views).lower()
    framing: FramingArguments = options  # only a ring takes angles, and the others refuse them
    if words == "axes":
        return dict(zip(AXES, axes(**framing), strict=True))
    match = re.fullmatch(r"(ring|sphere|random)(?::(\d{1,17}))?", f"ring:{words}" if words.isdecimal() else words)
    if match is None:
        raise RasterError(
            f"views must be a number, 'ring:N', 'sphere:N', 'random:N' or 'axes', not {checks.shown(views)}"
        )
    kind, count = match[1], [int(match[2])] if match[2] else []  # with no count, each has its own default
    if kind == "random":
        return random(*count, **chance, **framing)
    return ring(*count, **options) if kind == "ring" else sphere(*count, **framing)


def _orbit(
    azimuth: float, elevation: float, options: FramingArguments, elevations: tuple[float, ...] = SHADOWED
) -> Camera:
    known = FramingArguments.__annotations__
    checks.no_other_options("this set of views", options.keys() - known, known)
    camera = Camera.orbit(azimuth, elevation, **options)
    if camera.placing is None or "fit" in options:
        return camera
    return changed(camera, placing=camera.placing._replace(set_elevations=elevations))
