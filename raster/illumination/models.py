"""The reflection formulas, and the points that they are given."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster._native.modes import Reflection
from raster._util import checks
from raster._util.exact import Vector
from raster._util.value import derived
from raster.illumination.vectors import Floats, columns, dot, gated_power, length

Model: TypeAlias = Callable[["Surface", Floats], tuple[ArrayLike, ArrayLike]]
ModelName = Literal["lambert", "phong", "blinn-phong"]

DIELECTRIC = np.float32(0.04)  # the reflectance head on, at an index of 1.5
LEAST_ALPHA = np.float32(1e-3)  # a lamp's highlight is then 0.15° across. At 0 it would be a point of no end.


class Surface:
    """N points being lit. Each argument is an attribute too.

    Args:
        normal: (N,3) unit vectors, on the side that the eye sees.
        to_eye: (N,3) unit vectors.
        shininess: (N,)
        position: (N,3) float64, in world space.
        metallic, roughness, transmission: (N,) or scalars, for `metallic_roughness`.
    """

    @checks.entry_point
    def __init__(
        self,
        *,
        normal: ArrayLike,
        to_eye: ArrayLike,
        shininess: ArrayLike = 32,
        position: ArrayLike = (0, 0, 0),
        metallic: ArrayLike = 0,
        roughness: ArrayLike = 0.5,
        transmission: ArrayLike = 0,
    ) -> None:
        self.normal, self.to_eye = columns(normal).T, columns(to_eye).T
        self.shininess = np.asarray(shininess, np.float32)
        self.metallic, self.roughness = np.asarray(metallic, np.float32), np.asarray(roughness, np.float32)
        self.transmission = np.asarray(transmission, np.float32)
        self._position = np.asarray(position, np.float64)

    @derived
    def position(self) -> NDArray[np.float64]:
        return np.broadcast_to(self._position, self.normal.shape)


class LitPoints(Surface):
    """A renderer's points, from (3,N) arrays. `local` is in lighting space: (world − origin) / unit.

    `finish` is metallic, roughness and transmission, or None for the defaults of a Surface.
    """

    metallic = transmission = np.zeros((), np.float32)
    roughness = np.full((), 0.5, np.float32)

    def __init__(
        self,
        local: Floats,
        normal: Floats,
        to_eye: Floats,
        shininess: Floats,
        finish: Floats | None,
        origin: Vector,
        unit: float,
    ) -> None:
        self.local, self._origin, self._unit = local, origin, unit
        self.normal, self.to_eye, self.shininess = normal.T, to_eye.T, shininess
        if finish is not None:
            self.metallic, self.roughness, self.transmission = np.broadcast_to(finish, local.shape)

    @derived
    def position(self) -> NDArray[np.float64]:
        return self.local.T.astype(np.float64) * self._unit + self._origin


@checks.entry_point
def lambert(surface: Surface, to_light: ArrayLike) -> tuple[Floats, float]:
    """Diffuse reflection alone: N·L."""
    return np.maximum(dot(columns(surface.normal), columns(to_light)), 0), 0.0


@checks.entry_point
def phong(surface: Surface, to_light: ArrayLike) -> tuple[Floats, Floats]:
    """N·L, and (R·V)ⁿ with R = 2(N·L)N − L."""
    normal, light = columns(surface.normal), columns(to_light)
    cosine = dot(normal, light)
    reflected = normal * (cosine + cosine)
    reflected -= light
    return _terms(cosine, dot(reflected, columns(surface.to_eye)), surface.shininess)


@checks.entry_point
def blinn_phong(surface: Surface, to_light: ArrayLike) -> tuple[Floats, Floats]:
    """N·L, and (N·H)ⁿ with H = (L + V) / |L + V|."""
    normal, light = columns(surface.normal), columns(to_light)
    half = light + columns(surface.to_eye)
    return _terms(dot(normal, light), dot(normal, half) / length(half), surface.shininess)


@checks.entry_point
def metallic_roughness(surface: Surface, to_light: ArrayLike) -> tuple[Floats, Floats]:
    """glTF 2.0's model (Appendix B), as two terms: π·f·(N·L) = base colour c × the first + the second.

    f = (1 − metallic)·((1 − F(0.04))·c/π + F(0.04)·D·Vis) + metallic·F(c)·D·Vis. D is GGX with α = roughness², which is
    at least 0.001; Vis is Smith's height-correlated term; and F is Schlick's. Light that bounces twice among the
    microfacets is not added, so rough metal is darker than polished.
    """
    normal, eye, light = columns(surface.normal), columns(surface.to_eye), columns(to_light)
    alpha = np.maximum(surface.roughness * surface.roughness, LEAST_ALPHA)
    alpha2, n_l, n_v = alpha * alpha, np.maximum(dot(normal, light), 0), np.maximum(dot(normal, eye), 0)
    half = light + eye
    half *= 1 / length(half)
    spread, rise = _ggx_spread(normal, half, alpha2), _schlick_rise(dot(eye, half))
    masking = n_v * _smith_root(n_l, alpha2) + n_l * _smith_root(n_v, alpha2)
    gloss = alpha2 * n_l / np.maximum(spread * spread * (masking + masking), np.float32(1e-30))  # π·D·Vis·(N·L)
    rest, dielectric = 1 - rise, 1 - surface.metallic
    diffuse, level = (1 - DIELECTRIC) * rest * n_l, gloss * rest
    tinted = dielectric * (1 - surface.transmission) * diffuse + surface.metallic * level
    return tinted, dielectric * DIELECTRIC * level + gloss * rise


def _ggx_spread(n: Floats, h: Floats, alpha2: Floats) -> Floats:
    """(N·H)²(α² − 1) + 1, so that D = α² / (π·spread²). |N×H|² keeps the digits that 1 − (N·H)² would lose."""
    cross = np.stack([n[1] * h[2] - n[2] * h[1], n[2] * h[0] - n[0] * h[2], n[0] * h[1] - n[1] * h[0]])
    cosine = dot(n, h)
    return np.maximum(dot(cross, cross) + cosine * cosine * alpha2, alpha2)


def _smith_root(cosine: Floats, alpha2: Floats) -> Floats:
    return np.sqrt(alpha2 + (1 - alpha2) * (cosine * cosine))


def _schlick_rise(cosine: Floats) -> Floats:
    rest = np.clip(1 - cosine, 0, 1)
    square = rest * rest
    return square * square * rest


def _terms(cosine: Floats, alignment: Floats, shininess: ArrayLike) -> tuple[Floats, Floats]:
    specular = gated_power(alignment, np.asarray(shininess, np.float32).reshape(-1), cosine)
    return np.maximum(cosine, 0), specular


BUILT_IN: dict[ModelName, Model] = {"lambert": lambert, "phong": phong, "blinn-phong": blinn_phong}
COMPILED: dict[ModelName, Reflection] = {
    "lambert": Reflection.LAMBERT,
    "phong": Reflection.PHONG,
    "blinn-phong": Reflection.BLINN_PHONG,
}
