"""Where the camera stands in a scene: the default view, and the fit of an orbit. Every renderer asks here."""

import math
from functools import partial
from itertools import product

from raster._util import checks, exact, threads
from raster._util.errors import RasterError
from raster._util.exact import Matrix, Vector
from raster._util.value import changed, kept
from raster.frame.canvas import frame_size
from raster.renderers import fitting
from raster.renderers.fitting import Fitted
from raster.renderers.options import Ground, PictureOptions
from raster.renderers.rooms import room_camera
from raster.renderers.subject import Shape, subject_of
from raster.scene.camera import DEFAULT_VIEW, Camera
from raster.scene.instances import Instances
from raster.scene.orbit import Orbit, Stand, Turn, orbit_axes
from raster.scene.scene import Scene

TURN_VIEWS = 360  # stand in for those of a finer turn, none of which reaches a ten-thousandth farther
SET_AZIMUTHS = 24  # stand in for all, none of which reaches a hundredth farther


def resolved_camera(
    scene: Scene, camera: Camera | None, options: PictureOptions, *, ground: Ground = False, spare: int = 0
) -> Camera:
    """A user's camera, or else the default view, with its place and intrinsics for this scene and size.

    An orbit leaves `spare` columns free at the right.
    """
    if camera is not None and not isinstance(camera, Camera):
        raise RasterError(f"camera must be a Camera, not {checks.shown(camera)}")
    camera = camera or DEFAULT_VIEW
    size, orbit = frame_size(options.width, options.height, camera, scene.background), camera.placing
    if orbit is None:
        return camera.resolved(size)
    if spare:
        return changed(_placed(scene, camera, orbit, (size[0] - spare, size[1]), options, ground), size=size)
    return _placed(scene, camera, orbit, size, options, ground)


def _placed(
    scene: Scene, camera: Camera, orbit: Orbit, size: tuple[int, int], options: PictureOptions, ground: Ground
) -> Camera:
    keeps_sphere = orbit.fit == "sphere" and not (ground and orbit.set_elevations)
    if keeps_sphere or subject_of(scene.instances, threads.count(options.threads)).is_empty:
        return camera.resolved(size, _around_sphere(scene, orbit, size))
    if orbit.fit == "sphere":
        return camera.resolved(size, _around_shadows(scene, orbit, size, ground))
    if orbit.enters_rooms and (inwards := room_camera(scene, size[0] / size[1])):
        return inwards.resolved(size)
    return camera.resolved(size, _tight(scene, orbit, size[0] / size[1], ground))


def _around_sphere(scene: Scene, orbit: Orbit, size: tuple[int, int]) -> Stand:
    instances, axes = scene.instances, orbit_axes(orbit.azimuth, orbit.elevation, scene.up)
    target, distance = orbit.target or instances.center, orbit.distance
    if distance is None:
        tangent = orbit.tangent * min(1, size[0] / size[1])
        distance = _radius(instances, target, orbit.margin) * math.sqrt(1 + tangent * tangent) / tangent
    eye = exact.subtract(target, exact.scale(axes[2], distance))
    if orbit.perspective:
        return Stand(axes, eye, distance, orbit.tangent)
    return Stand(axes, eye, distance, _radius(instances, target, orbit.margin) * max(1, size[1] / size[0]))


def _around_shadows(scene: Scene, orbit: Orbit, size: tuple[int, int], ground: Ground) -> Stand:
    """`_around_sphere`, but as much wider as the shadow needs in any view of the orbit's set."""
    stand, target = _around_sphere(scene, orbit, size), orbit.target or scene.instances.center
    whole_set = orbit._replace(azimuth=0, elevation=0, target=target, turn=Turn(0, SET_AZIMUTHS))
    fitted = _kept_fit(scene, whole_set, target, size[0] / size[1], ground)
    distance = max(stand.distance, -fitted.eye[2])
    eye = exact.subtract(target, exact.scale(stand.axes[2], distance))
    return Stand(stand.axes, eye, distance, max(stand.half_height, fitted.half_height))


def _radius(instances: Instances, target: Vector, margin: float) -> float:
    """Of a sphere about the target that holds the scene's own, with the margin."""
    return (1 + margin) * ((instances.radius + exact.length(exact.subtract(target, instances.center))) or 1.0)


def _tight(scene: Scene, orbit: Orbit, aspect: float, ground: Ground) -> Stand:
    pivot = orbit.target or subject_of(scene.instances).center
    shared = orbit if orbit.turn is None else orbit._replace(azimuth=orbit.turn.first)
    fitted = _kept_fit(scene, shared, pivot, aspect, ground)
    axes = orbit_axes(orbit.azimuth, orbit.elevation, scene.up)
    eye = exact.add(pivot, exact.apply(exact.transpose(axes), fitted.eye))
    return Stand(axes, eye, exact.length(fitted.eye), fitted.half_height)


def _kept_fit(scene: Scene, orbit: Orbit, pivot: Vector, aspect: float, ground: Ground) -> Fitted:
    """The scene keeps its latest fit, which serves every view of a turn or a set."""
    latest = _latest_fit(scene.instances)
    key = orbit, aspect, scene.up, ground, (scene.lights, scene.rig) if ground is True else None
    if (fitted := latest.get(key)) is None:
        latest.clear()
        fitted = latest[key] = _fit(scene, orbit, pivot, aspect, ground)
    return fitted


@kept
def _latest_fit(instances: Instances) -> dict[object, Fitted]:
    return {}


def _fit(scene: Scene, orbit: Orbit, pivot: Vector, aspect: float, ground: Ground) -> Fitted:
    """The views of a turn are laid over each other about the pivot, and fitted as one shape."""
    subject, steps = subject_of(scene.instances), 1 if orbit.turn is None else min(orbit.turn.steps, TURN_VIEWS)
    shapes: list[Shape] = []
    for step, elevation in product(range(steps), orbit.set_elevations or [orbit.elevation]):
        axes = orbit_axes(orbit.azimuth + 360 * step / steps, elevation, scene.up)
        shadows = _shadows(scene, orbit, axes, ground) if ground else []
        shapes += [partial(_seen, shape, axes, pivot) for shape in (subject.farthest, *shadows)]
    whole = shapes[0] if len(shapes) == 1 else partial(_union, shapes)
    size, aimed = max(subject.size), orbit.target is not None
    if not orbit.perspective:
        fitted = fitting.in_parallel(whole, size, aspect, orbit.margin, aimed)
        return fitted if orbit.distance is None else fitted._replace(eye=(*fitted.eye[:2], -orbit.distance))
    if orbit.distance is not None:
        return Fitted((0.0, 0.0, -orbit.distance), orbit.tangent)
    return fitting.in_perspective(whole, size, orbit.tangent, aspect, orbit.margin, aimed)


def _shadows(scene: Scene, orbit: Orbit, axes: Matrix, ground: Ground) -> list[Shape]:
    """Those on the ground, which shows only along rays that go down."""
    lowest_ray = exact.add(axes[2], exact.scale(axes[1], orbit.tangent if orbit.perspective else 0))
    if exact.dot(lowest_ray, scene.upward) >= 0:
        return []
    if ground == "soft":
        return [partial(subject_of(scene.instances).soft_shadow, scene.upward)] if scene.instances.face_count else []
    lights = scene.lights_for(axes)[:2] if scene.lights is None else scene.lights  # the rig's fill light casts none
    shadows = (subject_of(scene.instances).shadow(light, scene.upward) for light in lights)
    return [shadow for shadow in shadows if shadow is not None]


def _seen(shape: Shape, axes: Matrix, pivot: Vector, direction: Vector) -> Vector:
    """A shape of the world in a camera's axes, from the pivot."""
    (rx, ry, rz), (dx, dy, dz), (fx, fy, fz) = axes  # written out, since a fit spends most of its time here
    a, b, c = direction
    x, y, z = shape((a * rx + b * dx + c * fx, a * ry + b * dy + c * fy, a * rz + b * dz + c * fz))
    x, y, z = x - pivot[0], y - pivot[1], z - pivot[2]
    return rx * x + ry * y + rz * z, dx * x + dy * y + dz * z, fx * x + fy * y + fz * z


def _union(shapes: list[Shape], direction: Vector) -> Vector:
    return max([shape(direction) for shape in shapes], key=partial(exact.dot, direction))
