"""Lights, in world space."""

from typing import Literal, NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from raster._util import checks, exact
from raster._util.color import RGB, Color, intensity
from raster._util.errors import RasterError
from raster._util.exact import Matrix, Vector
from raster._util.value import Value
from raster.scene.environment import EnvironmentLight


class AmbientLight(Value):
    """Light that reaches every surface equally."""

    color: RGB

    @checks.entry_point
    def __init__(self, color: Color) -> None:
        self._set(color=intensity("color", color))


class DirectionalLight(Value):
    """A distant light. `to_light` points from the scene towards it."""

    to_light: Vector
    color: RGB

    @checks.entry_point
    def __init__(self, to_light: ArrayLike, color: Color = 1) -> None:
        direction = exact.unit(checks.vector("to_light", to_light))
        if not any(direction):
            raise RasterError(f"to_light {checks.shown(to_light)} has no direction")
        self._set(to_light=direction, color=intensity("color", color))


class PointLight(Value):
    """A light at `position`, divided by a + b·d + c·d² at distance d, for `attenuation` (a, b, c)."""

    position: Vector
    color: RGB
    attenuation: Vector

    @checks.entry_point
    def __init__(self, position: ArrayLike, color: Color = 1, *, attenuation: ArrayLike = (1, 0, 0)) -> None:
        terms = checks.vector("attenuation", attenuation)
        if min(terms) < 0 or max(terms) == 0:
            raise RasterError(f"attenuation {terms} must have no negative term, and one above 0")
        self._set(position=checks.vector("position", position), color=intensity("color", color), attenuation=terms)


class SpotLight(PointLight):
    """A point light that shines towards `target`, within `angle` degrees of that axis.

    The outer `softness` share of the angle fades out, by a smoothstep in the cosine.
    """

    target: Vector
    angle: float
    softness: float

    @checks.entry_point
    def __init__(
        self,
        position: ArrayLike,
        target: ArrayLike,
        color: Color = 1,
        *,
        angle: float = 30,
        softness: float = 0.2,
        attenuation: ArrayLike = (1, 0, 0),
    ) -> None:
        super().__init__(position, color, attenuation=attenuation)
        self._set(
            target=checks.vector("target", target),
            angle=checks.number("angle", angle, 0.1, 180),
            softness=checks.number("softness", softness, 0, 1),
        )
        if not exact.length(exact.subtract(self.target, self.position)):
            raise RasterError(f"target {self.target} is the light's own position")


Light: TypeAlias = AmbientLight | DirectionalLight | PointLight | EnvironmentLight

Look = Literal["plain", "studio", "technical"]


class Rig(NamedTuple):
    """Lights that follow the camera."""

    ambient: AmbientLight
    lamps: tuple[tuple[Vector, float], ...]  # towards each as (right, up, towards the viewer), and its intensity
    sky: float = 0  # the intensity of the studio, if that lights every surface and not only mirrors


RIGS: dict[Look, Rig] = {
    "plain": Rig(AmbientLight(0.14), (((-0.5, 0.7, 0.6), 0.8), ((0.8, 0.1, 0.6), 0.22))),
    "studio": Rig(AmbientLight(0.16), (((-0.6, 0.68, 0.5), 0.5),), sky=0.52),
    "technical": Rig(AmbientLight(0.42), (((-0.45, 0.65, 0.6), 0.62), ((0.8, 0.3, 0.5), 0.08))),
}


def default_rig(rotation: Matrix, look: Look = "plain", key_position: Vector | None = None) -> tuple[Light, ...]:
    """The lights of `lights=None`, for a camera whose axes (right, down, forward) are the rows of `rotation`."""
    to_world, rig = exact.transpose(rotation), RIGS[look]
    key, *others = (DirectionalLight(exact.apply(to_world, (x, -y, -z)), level) for (x, y, z), level in rig.lamps)
    return rig.ambient, key if key_position is None else PointLight(key_position, key.color), *others
