"""What an orbit camera asks for, and the place that it is given in a scene."""

from typing import Literal, NamedTuple

from raster._util import exact
from raster._util.exact import Matrix, Vector

Up = Literal["y", "z"]
Fit = Literal["sphere", "tight"]

UPWARD: dict[Up, Vector] = {"y": (0.0, 1.0, 0.0), "z": (0.0, 0.0, 1.0)}
MARGINS: dict[Fit, float] = {"sphere": 0.04, "tight": 0.087}  # 1 / 1.087 is 92% of the picture


class Turn(NamedTuple):
    """Azimuths evenly spaced around the circle."""

    first: float
    steps: int


class Orbit(NamedTuple):
    azimuth: float
    elevation: float
    target: Vector | None
    distance: float | None
    tangent: float  # of half the vertical field of view
    perspective: bool
    fit: Fit
    margin: float
    turn: Turn | None = None  # the views that share one fit with this one
    enters_rooms: bool = False  # it is the default view, which gives way to a look into a room
    set_elevations: tuple[float, ...] = ()  # of a set of views, which all stand back as far as a ground's shadow needs


class Stand(NamedTuple):
    axes: Matrix  # rows: right, down, forward
    eye: Vector
    distance: float  # to what it is aimed at
    half_height: float  # of the view: at depth 1 in perspective, and in model units otherwise


def orbit_axes(azimuth: float, elevation: float, up: Up) -> Matrix:
    """Right, down and forward."""
    sin_a, cos_a = exact.sin_cos(azimuth)
    sin_e, cos_e = exact.sin_cos(elevation)
    right, forward = stood((cos_a, 0.0, -sin_a), up), stood((-sin_a * cos_e, -sin_e, -cos_a * cos_e), up)
    return right, exact.cross(forward, right), forward


def stood(direction: Vector, up: Up) -> Vector:
    """What a direction in a world that stands along Y is in one that stands along `up`."""
    x, y, z = direction
    return direction if up == "y" else (x, 0 - z, y)
