"""glTF's materials."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from raster import limits
from raster._util.color import RGB
from raster.formats.gltf.document import Document
from raster.formats.gltf.entries import Entry
from raster.formats.gltf.glossiness import from_specular_glossiness
from raster.formats.gltf.textures import Textures, uv_set_of
from raster.scene.material import Material
from raster.scene.texture import Texture

NO_MATERIAL = -1  # the number of the default material, which is one with no properties


class Needs(NamedTuple):
    """What a material reads of a primitive's vertices, beyond what any does."""

    uv_sets: frozenset[int] = frozenset()
    tangents: bool = False
    alpha: bool = False


class Materials:
    def __init__(self, document: Document) -> None:
        self._document, self._textures = document, Textures(document)
        self._made: dict[int, Material] = {}

    def of(self, numbers: Iterable[int]) -> tuple[Material, ...]:
        numbers, default = list(numbers), Entry({}, self._document.report.model)
        new = {
            number: default if number == NO_MATERIAL else self._document.all("materials")[number]
            for number in numbers
            if number not in self._made
        }
        self._textures.decode(use for entry in new.values() for use in _sampled(entry))
        self._made |= {number: _material(entry, self._textures) for number, entry in new.items()}
        return tuple(self._made[number] for number in numbers)

    def states_color(self, number: int) -> bool:
        """Whether a material gives a factor for its base colour or its emission."""
        if number == NO_MATERIAL:
            return False
        entry = self._document.all("materials")[number]
        older = entry.entry("extensions").entry("KHR_materials_pbrSpecularGlossiness")
        has_base = "baseColorFactor" in entry.entry("pbrMetallicRoughness") or "diffuseFactor" in older
        return has_base or any(self.of([number])[0].emission)


def needs_of(material: Entry) -> Needs:
    uv_sets = frozenset(number for number in map(uv_set_of, _sampled(material)) if number < limits.UV_SETS)
    return Needs(uv_sets, "normalTexture" in material and not _is_unlit(material), _has_alpha(material))


def _is_unlit(material: Entry) -> bool:
    return material.extension("KHR_materials_unlit") is not None


def _has_alpha(material: Entry) -> bool:
    return material.text("alphaMode", "OPAQUE") in ("BLEND", "MASK")


def _sampled(material: Entry) -> list[Entry]:
    if _is_unlit(material):
        return [use for use in _base(material)[1:] if "index" in use]
    uses = _base(material)[1], material.entry("emissiveTexture"), material.entry("normalTexture")
    more = (
        _finish_use(material),
        _transmission(material).entry("transmissionTexture"),
        material.entry("occlusionTexture"),
    )
    return [use for use in (*uses, *more) if "index" in use]


def _finish_use(material: Entry) -> Entry:
    if older := material.extension("KHR_materials_pbrSpecularGlossiness"):
        return older.entry("specularGlossinessTexture")
    return material.entry("pbrMetallicRoughness").entry("metallicRoughnessTexture")


def _transmission(material: Entry) -> Entry:
    return material.entry("extensions").entry("KHR_materials_transmission")


def _share(entry: Entry, key: str, default: float) -> float:
    return min(max(entry.number(key, default), 0), 1)


def _rgb(values: Sequence[float]) -> RGB:
    red, green, blue = (min(max(value, 0.0), 1.0) for value in values[:3])
    return red, green, blue


def _finish(entry: Entry, textures: Textures) -> dict[str, Any]:
    """The base colour, the metallic and the roughness, with their maps."""
    (factor, base_use), use = _base(entry), _finish_use(entry)
    color, base_map = _rgb(factor), textures.texture(base_use)
    lost = "index" in use and textures.texture(use) is None  # its factors alone would make everything metal
    if older := entry.extension("KHR_materials_pbrSpecularGlossiness"):
        specular = _rgb((0, 0, 0) if lost else older.numbers("specularFactor", (1, 1, 1)))
        glossiness = _share(older, "glossinessFactor", 1) * (0.5 if lost else 1)
        return from_specular_glossiness(color, base_map, specular, glossiness, textures.texture(use))
    pbr = entry.entry("pbrMetallicRoughness")
    return {
        "diffuse": color,
        "diffuse_map": base_map,
        "metallic": 0 if lost else _share(pbr, "metallicFactor", 1),
        "metallic_map": textures.texture(use, channel="b"),
        "roughness": _share(pbr, "roughnessFactor", 1),
        "roughness_map": textures.texture(use, channel="g"),
    }


def _occlusion_map(entry: Entry, textures: Textures) -> Texture | None:
    use = entry.entry("occlusionTexture")
    strength = _share(use, "strength", 1)
    return textures.texture(use, channel="r", gain=strength, bias=1 - strength)


def _base(material: Entry) -> tuple[Sequence[float], Entry]:
    """The RGBA factor and the texture of the base colour."""
    if older := material.extension("KHR_materials_pbrSpecularGlossiness"):
        return older.numbers("diffuseFactor", (1, 1, 1, 1)), older.entry("diffuseTexture")
    pbr = material.entry("pbrMetallicRoughness")
    return pbr.numbers("baseColorFactor", (1, 1, 1, 1)), pbr.entry("baseColorTexture")


def _coverage(entry: Entry, textures: Textures) -> dict[str, Any]:
    """Which sides and parts of a face are there."""
    terms: dict[str, Any] = {"double_sided": entry.flag("doubleSided", False)}
    if _has_alpha(entry):
        factor, base_use = _base(entry)
        terms.update(opacity=min(max(factor[3], 0), 1), opacity_map=textures.texture(base_use, channel="a"))
    if entry.text("alphaMode", "OPAQUE") == "MASK":
        terms.update(alpha_cutoff=max(entry.number("alphaCutoff", 0.5), 0))
    return terms


def _material(entry: Entry, textures: Textures) -> Material:
    extensions, terms = entry.entry("extensions"), _coverage(entry, textures)
    if _is_unlit(entry):  # its other properties are for viewers that lack the extension
        factor, base_use = _base(entry)
        terms.update(diffuse=_rgb(factor), diffuse_map=textures.texture(base_use))
        return Material(name=entry.name or None, unlit=True, **terms)
    terms |= _finish(entry, textures)
    if clear := _share(_transmission(entry), "transmissionFactor", 0):
        ior = extensions.entry("KHR_materials_ior").number("ior", 1.5) or 1.5
        clear_map = textures.texture(_transmission(entry).entry("transmissionTexture"), channel="r")
        terms.update(transmission=clear, transmission_map=clear_map, ior=np.clip(ior, 0.1, 10))
    emission_map = textures.texture(entry.entry("emissiveTexture"))
    strength = extensions.entry("KHR_materials_emissive_strength").number("emissiveStrength", 1)
    emission = np.clip(np.multiply(entry.numbers("emissiveFactor", (0, 0, 0)), strength), 0, limits.INTENSITY)
    lost = emission_map is None and "emissiveTexture" in entry  # its factor alone would whiten the surface
    return Material(
        name=entry.name or None,
        occlusion_map=_occlusion_map(entry, textures),
        emission=0 if lost else emission,
        emission_map=emission_map,
        normal_map=textures.texture(entry.entry("normalTexture")),
        bump=np.clip(entry.entry("normalTexture").number("scale", 1), -1e6, 1e6),
        **terms,
    )
