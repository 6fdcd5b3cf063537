"""From a material and lamps to the light that leaves a surface: the twin of ext/shading/reflection.pxd.

Every array here broadcasts to (3,N), for N points.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native.numbers import are_plainly_within
from raster._util import checks
from raster._util.color import RGB
from raster._util.errors import RasterError
from raster.illumination.lamps import BLACK, Lamp, incident
from raster.illumination.models import BUILT_IN, LitPoints, Model, Surface, metallic_roughness
from raster.illumination.vectors import Floats, dot
from raster.scene.material import Material

DARK = np.zeros((1, 1), np.float32)
LARGEST_TERM = 1e18


class Coefficients(NamedTuple):
    """A material's terms of the model. An unlit material reflects nothing, and shows its diffuse colour.

    A metallic-roughness material has its base colour as kd and ka, and a ks of 1: see `metallic_roughness`.
    """

    diffuse: RGB
    specular: RGB
    ambient: RGB
    unlit: RGB
    emission: RGB
    shininess: float
    ior: float
    fresnel: bool
    microfacet: bool  # it follows the metallic-roughness model
    varied: bool  # and its maps vary the next three
    metallic: float
    roughness: float
    clear: float  # the greatest channel of its transmission


def coefficients(material: Material) -> Coefficients:
    lit, microfacet = not material.unlit, material.is_metallic_roughness
    specular, ambient = ((1.0, 1.0, 1.0), material.diffuse) if microfacet else (material.specular, material.ambient)
    return Coefficients(
        diffuse=material.diffuse if lit else BLACK,
        specular=specular if lit else BLACK,
        ambient=ambient if lit else BLACK,
        unlit=BLACK if lit else material.diffuse,
        emission=material.emission,
        shininess=material.shininess,
        ior=material.ior,
        fresnel=material.fresnel and lit and material.ior != 1 and not microfacet,
        microfacet=microfacet and lit,
        varied=microfacet and any((material.metallic_map, material.roughness_map, material.transmission_map)),
        metallic=material.metallic or 0,
        roughness=0.5 if material.roughness is None else material.roughness,
        clear=max(material.transmission),
    )


class Reflectance(NamedTuple):
    """The coefficients of several materials or points, which run along the last axis. None is 0 for all."""

    diffuse: Floats
    specular: Floats
    ambient: Floats
    unlit: Floats
    emission: Floats | None
    shininess: Floats
    ior: Floats
    fresnel: Floats | None  # 1 where W(θ) rises by Fresnel's law, and 0 where it is ks
    microfacet: Floats | None  # this and the next are 1 or 0
    varied: Floats | None
    metallic: Floats | None  # these three are None with `microfacet`
    roughness: Floats | None
    clear: Floats | None

    @classmethod
    def of(cls, materials: Sequence[Material]) -> "Reflectance":
        rows = [coefficients(material) for material in materials]
        table = cls(*(np.array([getattr(row, name) for row in rows], np.float32).T.copy() for name in cls._fields))
        if not any(row.microfacet for row in rows):
            table = table._replace(microfacet=None, varied=None, metallic=None, roughness=None, clear=None)
        return table._replace(
            emission=table.emission if any(any(row.emission) for row in rows) else None,
            fresnel=table.fresnel if any(row.fresnel for row in rows) else None,
        )

    def at(self, numbers: NDArray[np.int32]) -> "Reflectance":
        """For points that have these materials."""
        return self._replace(
            **{name: term.take(numbers, -1) for name, term in self._asdict().items() if term is not None}
        )

    @property
    def finish(self) -> Floats | None:
        """For `LitPoints`."""
        terms = [term for term in (self.metallic, self.roughness, self.clear) if term is not None]
        return np.stack(terms) if terms else None

    def by_material(self, model: Model) -> Model:
        """`metallic_roughness` where a material asks for it, and a model of the Phong family elsewhere.

        It leaves dark the points that are `varied`, which ext/scanline/surroundings.pxd lights.
        """
        if self.microfacet is None or self.varied is None or model not in BUILT_IN.values():
            return model
        microfacet, even = self.microfacet > 0, 1 - self.varied

        def either(surface: Surface, to_light: Floats) -> tuple[Floats, Floats]:
            tinted, white = metallic_roughness(surface, to_light)
            diffuse, specular = (0, 0) if microfacet.all() else model(surface, to_light)
            return np.where(microfacet, tinted * even, diffuse), np.where(microfacet, white * even, specular)

        return either

    def base(self, ambient_light: RGB) -> Floats:
        """What shows with no lamp, emission aside: ka·Ia, or the unlit colour."""
        return self.unlit + self.ambient * np.array(ambient_light, np.float32)[:, None]


class LightSums(NamedTuple):
    """Over the lamps."""

    diffuse: Floats  # f(d)·Il·(N·L)
    specular: Floats  # f(d)·Il·sⁿ
    fresnel: Floats  # f(d)·Il·sⁿ·rise(θ)


class Reflected(NamedTuple):
    """Kept apart, since each has a map of its own."""

    body: Floats
    highlight: Floats


def light_sums(
    surface: LitPoints, lamps: Sequence[Lamp], model: Model, ior: Floats | None, visibility: Floats | None = None
) -> LightSums:
    """Without `ior`, the Fresnel sum is 0. `visibility` is each lamp's (N,) share that no shadow blocks."""
    sums = LightSums(DARK, DARK, DARK)
    for number, lamp in enumerate(lamps):
        light, strength = incident(lamp, surface.local)
        if visibility is not None:
            strength = visibility[number] if strength is None else strength * visibility[number]
        diffuse, specular = _evaluated(model, surface, light.T)
        if strength is not None:
            diffuse, specular = diffuse * strength, specular * strength
        grey = lamp.color[0] == lamp.color[1] == lamp.color[2]  # then one channel's arithmetic serves all three
        color = np.array(lamp.color[: 1 if grey else 3], np.float32)[:, None]
        rising = DARK if ior is None else color * (specular * _fresnel_rise(dot(surface.normal.T, light), ior))
        diffuse, specular = color * diffuse, color * specular
        if number:
            diffuse, specular = sums.diffuse + diffuse, sums.specular + specular
            rising = DARK if ior is None else sums.fresnel + rising
        sums = LightSums(diffuse, specular, rising)
    return sums


def reflected(r: Reflectance, sums: LightSums) -> Reflected:
    """Of the lamps' light. W(θ)·sⁿ is ks × the specular sum + (1 − ks) × the Fresnel sum."""
    highlight = r.specular * sums.specular
    if r.fresnel is not None:
        highlight = highlight + (1 - r.specular) * r.fresnel * sums.fresnel
    return Reflected(r.diffuse * sums.diffuse, highlight)


def _fresnel_rise(cosine: Floats, ior: Floats) -> Floats:
    """(F(θ) − F(0)) / (1 − F(0)), from 0 head on to 1 at grazing incidence, for unpolarised light."""
    c = np.clip(cosine, np.float32(1e-6), 1)
    g = np.sqrt(np.maximum(ior * ior - 1 + c * c, 0))
    s, p = (g - c) / (g + c), (c * (g + c) - 1) / np.maximum(c * (g - c) + 1, np.float32(1e-6))
    head_on = (ior - 1) / (ior + 1)
    head_on = head_on * head_on
    rise: Floats = (np.float32(0.5) * (s * s) * (1 + p * p) - head_on) / (1 - head_on)
    return np.clip(rise, 0, 1)


def _evaluated(model: Model, surface: Surface, to_light: Floats) -> tuple[Floats, Floats]:
    result = model(surface, to_light)
    if model in BUILT_IN.values():
        return np.asarray(result[0], np.float32), np.asarray(result[1], np.float32)
    name, count = getattr(model, "__name__", "the illumination function"), len(to_light)
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise RasterError(f"{name} must return (diffuse, specular), not {checks.shown(result)}")
    return _checked(name, "diffuse", result[0], count), _checked(name, "specular", result[1], count)


def _checked(function: str, label: str, value: object, count: int) -> Floats:
    """One term that a user's function returned, with the points along its last axis."""
    if type(value) is np.ndarray and value.shape == (count,):  # the usual kinds, in one pass
        if value.dtype.kind == "b":
            return value.astype(np.float32)
        if value.dtype == np.float32 and are_plainly_within(value, LARGEST_TERM):
            return value
    name, is_mask = f"{function}'s {label} term", np.asarray(value).dtype.kind == "b"
    term = checks.numeric(name, np.asarray(value, np.float32) if is_mask else value)
    if term.shape not in ((), (count,), (count, 1), (count, 3)):
        raise RasterError(f"{name} must be a scalar, ({count},) or ({count}, 3), not {term.shape}")
    checks.finite(name, term, LARGEST_TERM)
    return term.astype(np.float32, copy=False).T
