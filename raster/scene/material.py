"""How a surface reflects, emits and lets light through."""

from __future__ import annotations

from typing import TypedDict, Unpack

from raster._util import checks
from raster._util.color import RGB, Color, intensity, reflectance
from raster._util.errors import RasterError
from raster._util.value import Value, changed, derived
from raster.scene import images
from raster.scene.texture import Texture, TextureSource

MAPS: tuple[str, ...] = ("diffuse_map", "specular_map", "shininess_map", "emission_map", "opacity_map")
MAPS += ("bump_map", "normal_map", "metallic_map", "roughness_map", "occlusion_map", "transmission_map")
# Those whose texels run from 0 to 1.
MAPS_OF_SHARES = tuple(slot for slot in MAPS if slot not in ("shininess_map", "emission_map", "bump_map", "normal_map"))
# Left out, each of these follows from the other arguments, or from the mesh.
IMPLIED = ("diffuse", "specular", "ambient", "emission", "metallic", "roughness")


class MaterialArguments(TypedDict, total=False):
    diffuse: Color | None
    specular: Color | None
    shininess: float
    ambient: Color | None
    emission: Color | None
    opacity: float
    alpha_cutoff: float | None
    double_sided: bool
    mirror: Color
    transmission: Color
    ior: float
    fresnel: bool
    unlit: bool
    bump: float
    metallic: float | None
    roughness: float | None
    diffuse_map: TextureSource | None
    specular_map: TextureSource | None
    shininess_map: TextureSource | None
    emission_map: TextureSource | None
    opacity_map: TextureSource | None
    bump_map: TextureSource | None
    normal_map: TextureSource | None
    metallic_map: TextureSource | None
    roughness_map: TextureSource | None
    occlusion_map: TextureSource | None
    transmission_map: TextureSource | None
    name: str | None


class Material(Value):
    """How a surface reflects, emits and lets light through: by the Phong family, or by glTF's metallic-roughness model.

    A colour is a number, three numbers or a string. A map is a `Texture`, or anything that one takes.

    Args:
        diffuse: kd, or the base colour. 0.8 by default, or 1 under a `diffuse_map` or vertex colours.
        ambient: ka; by default kd.
        specular: ks. 0 by default, or 1 under its map.
        shininess: n. Whole numbers under 1,024 are the fastest.
        fresnel: let the highlight and the mirror rise to 1 at grazing incidence, by Fresnel's law for `ior`.
        metallic, roughness: from 0 to 1. Either one, or its map, chooses the metallic-roughness model; the other is
            then 0 or 0.5, or 1 under its map. `ambient`, `specular`, `shininess`, `fresnel` and `mirror` do nothing.
        emission: ke, which may pass 1. 0 by default, or 1 under its map.
        unlit: show the diffuse colour whatever the lights.
        opacity: 1 is solid and 0 is invisible.
        alpha_cutoff: makes a cut-out, which is solid where the opacity, with its map, is at least this, and else clear.
        double_sided: if False, a face is not there for an eye, a mirror or a lamp behind it. It still blocks indirect
            light, so that a room does not leak, and rays still leave glass through it.
        mirror: the share of the light that is mirrored.
        transmission, ior: glass, and its index of refraction. Under metallic-roughness it takes the place of that
            share of the diffuse light, and is tinted by the base colour.
        diffuse_map: multiplies kd and ka, as vertex colours do. Its alpha is not used.
        specular_map, emission_map, opacity_map: each multiplies its term.
        metallic_map, roughness_map, transmission_map: likewise.
        shininess_map: multiplies n, which stays at least 1. Phong shading only.
        occlusion_map: the share of ambient and sky light that arrives.
        bump_map: heights, with white 1% of the image's width above black. Phong shading only.
        normal_map: tangent-space normals, with green towards the top. It wins over `bump_map`. Phong shading only.
        bump: scales the slopes of either.
    """

    diffuse: RGB
    specular: RGB
    shininess: float
    ambient: RGB
    emission: RGB
    opacity: float
    alpha_cutoff: float | None = None
    double_sided: bool = True
    mirror: RGB
    transmission: RGB
    ior: float
    fresnel: bool
    unlit: bool
    bump: float
    metallic: float | None  # both are None in the Phong family, and otherwise neither is
    roughness: float | None
    diffuse_map: Texture | None
    specular_map: Texture | None
    shininess_map: Texture | None
    emission_map: Texture | None
    opacity_map: Texture | None
    bump_map: Texture | None
    normal_map: Texture | None
    metallic_map: Texture | None
    roughness_map: Texture | None
    occlusion_map: Texture | None
    transmission_map: Texture | None
    name: str | None
    _implied: tuple[str, ...]  # those of IMPLIED that were left out

    @checks.entry_point
    def __init__(
        self,
        *,
        diffuse: Color | None = None,
        specular: Color | None = None,
        shininess: float = 32,
        ambient: Color | None = None,
        emission: Color | None = None,
        opacity: float = 1,
        alpha_cutoff: float | None = None,
        double_sided: bool = True,
        mirror: Color = 0,
        transmission: Color = 0,
        ior: float = 1.5,
        fresnel: bool = False,
        unlit: bool = False,
        bump: float = 1,
        metallic: float | None = None,
        roughness: float | None = None,
        diffuse_map: TextureSource | None = None,
        specular_map: TextureSource | None = None,
        shininess_map: TextureSource | None = None,
        emission_map: TextureSource | None = None,
        opacity_map: TextureSource | None = None,
        bump_map: TextureSource | None = None,
        normal_map: TextureSource | None = None,
        metallic_map: TextureSource | None = None,
        roughness_map: TextureSource | None = None,
        occlusion_map: TextureSource | None = None,
        transmission_map: TextureSource | None = None,
        name: str | None = None,
    ) -> None:
        kd = reflectance("diffuse", (0.8 if diffuse_map is None else 1) if diffuse is None else diffuse)
        terms = diffuse, specular, ambient, emission, metallic, roughness
        phong_maps = diffuse_map, specular_map, shininess_map, emission_map, opacity_map, bump_map, normal_map
        sources = *phong_maps, metallic_map, roughness_map, occlusion_map, transmission_map  # in the order of MAPS
        if any(given is not None for given in (metallic, roughness, metallic_map, roughness_map)):
            metallic = _share("metallic", metallic, 0 if metallic_map is None else 1)
            roughness = _share("roughness", roughness, 0.5 if roughness_map is None else 1)
        self._set(
            diffuse=kd,
            specular=reflectance("specular", float(specular_map is not None) if specular is None else specular),
            shininess=checks.number("shininess", shininess, 0, 1e6),
            ambient=kd if ambient is None else reflectance("ambient", ambient),
            emission=intensity("emission", float(emission_map is not None) if emission is None else emission),
            opacity=checks.number("opacity", opacity, 0, 1),
            alpha_cutoff=None if alpha_cutoff is None else checks.number("alpha_cutoff", alpha_cutoff, 0),
            double_sided=checks.flag("double_sided", double_sided),
            mirror=reflectance("mirror", mirror),
            transmission=reflectance("transmission", transmission),
            ior=checks.number("ior", ior, 0.1, 10),
            fresnel=checks.flag("fresnel", fresnel),
            unlit=checks.flag("unlit", unlit),
            bump=checks.number("bump", bump, -1e6, 1e6),
            metallic=metallic,
            roughness=roughness,
            name=None if name is None else str(name),
            _implied=tuple(term for term, value in zip(IMPLIED, terms, strict=True) if value is None),
            **{
                slot: source if source is None or isinstance(source, Texture) else Texture(source)
                for slot, source in zip(MAPS, sources, strict=True)
            },
        )
        for slot in MAPS_OF_SHARES:
            if (texture := getattr(self, slot)) and texture.path is None:  # a file of floats is HDR on purpose
                images.check_reflectance(slot, texture.texels.image)
        if self.bump_map is not None and "mirror" in self.bump_map.wraps:
            raise RasterError('a bump_map cannot have wrap="mirror", since its slopes would not be mirrored')

    @checks.entry_point
    def replace(self, **arguments: Unpack[MaterialArguments]) -> Material:
        """A copy with some of the constructor's arguments changed. It shares the textures and their mip-maps.

        What was left out stays so: an `ambient` that was not given follows a new `diffuse`.
        """
        given = {name: getattr(self, name) for name in MaterialArguments.__annotations__ if name not in self._implied}
        given.update(arguments)
        material = Material(**given)
        colored_anew = "diffuse" in arguments or "diffuse_map" in arguments
        return material if colored_anew else _implying(material, self.diffuse)

    @property
    def is_metallic_roughness(self) -> bool:
        """As against the Phong family."""
        return self.roughness is not None

    @property
    def states_color(self) -> bool:
        """Whether it was given a `diffuse` or a `diffuse_map`."""
        return "diffuse" not in self._implied or self.diffuse_map is not None

    @property
    def follows_encoding(self) -> bool:
        """Whether its `diffuse_map` is a float array that states no colour space."""
        texture = self.diffuse_map
        return texture is not None and texture.is_float_array and texture.color_space is None

    @derived
    def under_vertex_colors(self) -> Material:
        """This material with white for a diffuse colour that was left out."""
        return _implying(self, (1.0, 1.0, 1.0))


def _share(name: str, value: float | None, default: float) -> float:
    return checks.number(name, default if value is None else value, 0, 1)


def _implying(material: Material, diffuse: RGB) -> Material:
    """The material with another default for its diffuse colour."""
    if "diffuse" not in material._implied:
        return material
    return changed(material, diffuse=diffuse, ambient=diffuse if "ambient" in material._implied else material.ambient)


# For faces that have no material: a blue-grey that stands out on white and on black, with a highlight.
DEFAULT = _implying(Material(specular=0.25, shininess=48), (0.42, 0.5, 0.62))
