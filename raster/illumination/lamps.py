"""Lights as the illumination model reads them, in NumPy and in the kernels alike (ext/shading/lights.pxd)."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from raster._native.modes import LampKind
from raster._util import exact
from raster._util.color import RGB
from raster._util.exact import Vector
from raster.illumination.vectors import Floats, dot, repeated, towards
from raster.scene.lights import AmbientLight, DirectionalLight, Light, PointLight, SpotLight

FARTHEST = 1e12  # scene sizes; a light beyond is brought in to here, so that its distance squares in float32
BLACK = (0.0, 0.0, 0.0)


class Lamp(NamedTuple):
    """A light in *lighting space*: the world's axes, moved and scaled so that float32 holds the scene well."""

    kind: LampKind
    color: RGB
    position: Vector  # of a directional lamp, the unit vector towards it
    attenuation: Vector = (1.0, 0.0, 0.0)
    axis: Vector = (0.0, 0.0, 0.0)  # of a spot, the unit vector from its target towards it
    cone_edge: float = 0.0  # cosine of the angle at which a spot's light ends
    cone_rate: float = 0.0  # 1 / (the cosine at which it is full − cone_edge)


class Lighting(NamedTuple):
    ambient: RGB  # the sum of the ambient lights
    lamps: list[Lamp]  # the others, in their order


def lighting_of(lights: Collection[Light], origin: Vector, unit: float) -> Lighting:
    """In the space where a point is at (world − origin) / unit. An environment is left to sky.py."""
    result = []
    for light in lights:
        if isinstance(light, DirectionalLight):
            result.append(Lamp(LampKind.DIRECTIONAL, light.color, light.to_light))
        elif isinstance(light, PointLight):
            offset = exact.subtract(light.position, origin)
            step = max(unit, exact.length(offset) / FARTHEST)
            a, b, c = light.attenuation
            terms = a, b * step, c * step * step
            largest = max(*terms, 1e-300)  # dividing both sides by it keeps f(d)·Il within float32
            red, green, blue = light.color
            color = min(red / largest, 1e20), min(green / largest, 1e20), min(blue / largest, 1e20)
            terms = terms[0] / largest, terms[1] / largest, terms[2] / largest
            lamp = Lamp(LampKind.POINT, color, exact.scale(offset, 1 / step), terms)
            if isinstance(light, SpotLight):
                edge, full = (exact.sin_cos(light.angle * share)[1] for share in (1, 1 - light.softness))
                axis = exact.unit(exact.subtract(light.position, light.target))
                lamp = lamp._replace(
                    kind=LampKind.SPOT, axis=axis, cone_edge=edge, cone_rate=1 / max(full - edge, 1e-12)
                )
            result.append(lamp)
    return Lighting(ambient_of(lights), result)


def ambient_of(lights: Iterable[Light]) -> RGB:
    total = BLACK
    for light in lights:
        if isinstance(light, AmbientLight):
            total = exact.add(total, light.color)
    return total


def lamps_among(lights: Iterable[Light]) -> list[DirectionalLight | PointLight]:
    """The lights that `lighting_of` makes lamps of."""
    return [light for light in lights if isinstance(light, (DirectionalLight, PointLight))]


def incident(lamp: Lamp, position: Floats) -> tuple[Floats, Floats | None]:
    """The (3,N) unit vectors towards a lamp, and the (N,) share of its light that arrives, or None for all."""
    if lamp.kind == LampKind.DIRECTIONAL:
        return repeated(np.array(lamp.position, np.float32), position.shape[1]), None
    light, distance = towards(lamp.position, position)
    strength = None
    if lamp.attenuation[1] or lamp.attenuation[2]:
        a, b, c = np.array(lamp.attenuation, np.float32)
        strength = 1 / np.maximum(a + distance * (b + distance * c), np.float32(1e-12))
    if lamp.kind == LampKind.SPOT:
        cosine = dot(light, np.array(lamp.axis, np.float32)[:, None])
        t = np.clip((cosine - np.float32(lamp.cone_edge)) * np.float32(lamp.cone_rate), 0, 1)
        cone = t * t * (3 - (t + t))
        strength = cone if strength is None else strength * cone
    return light, strength
