# Shade: take a batch of fragments through the stages that fragments.pxd lists.
#
# In: a Batch. Out: each group's `color` in linear light, and its opacity if `has_opacity`.

from core.vector cimport LANES, V3, grey, load, plus, scaled, specialised, splat3, v3
from core.workers cimport DONE, STOPPED
from raster._native.modes cimport GOURAUD_SHADING, PHONG_SHADING, UNLIT_SHADING, WIREFRAME_SHADING, Shading
from scanline.band cimport Band
from scanline.corners cimport COLORS, LIGHT, PIXEL_COLORS
from scanline.finishes cimport start_finishes
from scanline.fragments cimport AT_ONCE, LISTING, TAKING, Batch, Group, Shader, has_only, is_at
from scanline.handover cimport hand_over
from scanline.interpolate cimport find_directions, interpolate, interpolated
from scanline.lamps cimport has_one_shininess, light_groups
from scanline.maps cimport apply_maps, apply_vertex_alpha, find_materials
from scanline.microfacets cimport has_phong_material, light_microfacets
from scanline.occluding cimport find_openness
from scanline.receivers cimport find_shadows
from scanline.surroundings cimport add_surroundings
from scanline.tints cimport tint_of
from scanline.wires cimport draw_wires
from scene.instance cimport Scene, Traits
from scene.material cimport Material
from shading.reflection cimport (
    LightSums, Reflectance, Reflected, radiance, reflectance_by_lane, reflectance_of, reflected,
)


cdef inline bint has_whole_color(const Shader* shader) noexcept nogil:
    """Whether Python's light at the corners is the finished colour."""
    return shader.lit != NULL and shader.lit.terms == 1


cdef inline bint is_simple(const Shader* shader, const Batch* batch) noexcept nogil:
    """Whether no stage needs to know a fragment's face, or its weights, once they are interpolated."""
    return not shader.lighting.shadows and is_simple_but_for_shadows(shader, batch)


cdef inline bint is_simple_but_for_shadows(const Shader* shader, const Batch* batch) noexcept nogil:
    cdef const Scene* scene = &shader.screen.scene
    if shader.wire_width > 0 or shader.surroundings or is_at(shader, AT_ONCE):
        return False
    if scene.traits.faded or (batch.weighted and (shader.screen.sampling.count > 1 or not scene.sole_material)):
        return False
    return has_whole_color(shader) or (
        shader.mode == PHONG_SHADING and has_one_shininess(scene)
        and not (scene.traits.has_vertex_colors or scene.traits.fresnel)
    )


cdef inline Reflected interpolated_light(
    const Shader* shader, const Band* band, const Batch* batch, int g
) noexcept nogil:
    """Flat and Gouraud light that came in parts, so that maps and shadows can act on it."""
    cdef const Group* group = batch.groups + g
    cdef V3 parts[2]
    cdef V3 part
    cdef int term
    for term in range(shader.lit.terms):
        part = interpolated(shader, band, group, batch.spans != NULL, LIGHT + term, False)
        if term >= 2:
            part = scaled(part, load(batch.visibility + (g * shader.lighting.lamp_count + term // 2 - 1) * LANES))
            part = plus(parts[term & 1], part)
        parts[term & 1] = part
    cdef Reflected light
    light.body, light.highlight = parts[0], parts[1]
    return light


cdef inline bint has_grey_sums(const Shader* shader) noexcept nogil:
    """Of a function, that is known only once it has answered. So a batch that is lit AT_ONCE is never simple."""
    return shader.handover.grey if shader.handover else shader.lighting.grey


cdef inline LightSums in_all_channels(LightSums sums) noexcept nogil:
    """Of grey lamps, which set only the first."""
    sums.diffuse = v3(sums.diffuse.x, sums.diffuse.x, sums.diffuse.x)
    sums.specular = v3(sums.specular.x, sums.specular.x, sums.specular.x)
    return sums


cdef inline Reflectance sole_reflectance(const Shader* shader) noexcept nogil:
    return reflectance_of(shader.screen.scene.sole_material, splat3(shader.lighting.ambient))


cdef inline V3 color_from_sums(const Reflectance* r, const LightSums* grey_sums) noexcept nogil:
    """What `find_colors` gives where shading is simple and nothing glows."""
    cdef LightSums sums = in_all_channels(grey_sums[0])
    cdef Reflected light = reflected(r, &sums, False)
    return plus(light.body, light.highlight)


cdef inline specialised find_colors(
    const Shader* shader, const Band* band, const Batch* batch, bint simple
) noexcept nogil:
    cdef const Material* sole = shader.screen.scene.sole_material
    cdef const Material* known = sole if sole else batch.groups.materials[0]  # whose reflectance `r` is, or NULL
    cdef V3 ambient = splat3(shader.lighting.ambient)
    cdef Reflectance r = reflectance_of(known, ambient)
    cdef Shading mode = PHONG_SHADING if simple else shader.mode
    cdef Traits traits = shader.screen.scene.traits
    traits.has_vertex_colors &= mode != GOURAUD_SHADING or traits.has_pixel_colors  # it lit the others at the vertices
    if simple:
        traits.has_vertex_colors = traits.mapped = traits.has_specular_or_emission_map = traits.fresnel = False
    cdef bint one_channel = has_grey_sums(shader)
    cdef Group* group = batch.groups
    cdef LightSums sums
    cdef Reflected light
    cdef int g
    for g in range(batch.count):
        if not simple and not sole and not has_only(group, known):
            r = reflectance_by_lane(group.materials, ambient)
            known = group.materials[0] if has_only(group, group.materials[0]) else NULL
        if mode == PHONG_SHADING:
            sums = in_all_channels(group.sums) if one_channel else group.sums
            light = reflected(&r, &sums, traits.fresnel)
        elif mode == UNLIT_SHADING:
            light.body, light.highlight = plus(r.base, r.diffuse), grey(0)
        else:
            light = interpolated_light(shader, band, batch, g)
        if not simple and shader.surroundings and shader.surroundings.dims_lamps:
            light.body, light.highlight = scaled(light.body, group.openness), scaled(light.highlight, group.openness)
        if traits.has_vertex_colors:
            group.surface.vertex_color = tint_of(
                shader, band, group, batch.spans != NULL, PIXEL_COLORS if mode == GOURAUD_SHADING else COLORS
            )
        group.color = radiance(light, r.emission, &group.surface, &traits)
        group += 1


cdef inline void light_by_lamps(const Shader* shader, const Batch* batch) noexcept nogil:
    cdef bint microfacet = shader.screen.scene.traits.microfacet
    cdef bint phong_family = not microfacet or has_phong_material(shader, batch)
    if phong_family:
        light_groups(shader, batch)
    if microfacet:
        light_microfacets(shader, batch, not phong_family)


cdef inline int shade(const Shader* shader, const Band* band, const Batch* batch) noexcept nogil:
    cdef bint whole_color = has_whole_color(shader), simple = is_simple(shader, batch)
    if not batch.count:
        return DONE
    if not (simple and is_at(shader, TAKING)):  # whose colour follows from the sums alone
        interpolate(shader, band, batch, whole_color, simple)
        if shader.mode == PHONG_SHADING:
            find_directions(&shader.screen.view, batch)
    if shader.lighting.shadows and shader.screen.shortcuts and not (batch.weighted or shader.handover):
        simple = is_simple_but_for_shadows(shader, batch)
    if shader.mode != WIREFRAME_SHADING:
        if not simple:
            find_materials(shader, band, batch)
        if shader.surroundings:
            start_finishes(shader, band, batch)
        if shader.surroundings and shader.surroundings.occlusion and not is_at(shader, LISTING):
            find_openness(shader, band, batch)
        if shader.screen.scene.traits.mapped:
            apply_maps(shader, band, batch)
        if shader.screen.scene.traits.faded and shader.layered:
            apply_vertex_alpha(shader, band, batch)
        if batch.visibility and not is_at(shader, TAKING):
            find_shadows(shader, band, batch)
        if shader.handover and hand_over(shader, batch, simple) != DONE:
            return STOPPED
        if is_at(shader, LISTING):
            return DONE
        if shader.mode == PHONG_SHADING and not shader.handover:
            light_by_lamps(shader, batch)
        if batch.ends_at_sums:
            return DONE
        if simple and not whole_color:
            find_colors(shader, band, batch, True)
        elif not whole_color:
            find_colors(shader, band, batch, False)
        if shader.surroundings:
            add_surroundings(shader, band, batch)
    if shader.wire_width > 0:
        draw_wires(shader, band, batch)
    return DONE
