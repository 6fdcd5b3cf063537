# The light of a fragment's surroundings: the ambient light and the sky, as its lobes, mirror and glass take them.
#
# In: a Batch whose colours have all but that. Out: its colours, and the share of what lies behind that glass passes.
# The sky is a map, so it is looked up at each fragment under every shading mode. It casts no shadow.

from core.vector cimport (
    V3, all_lanes, any_lane, choose3, clamp, dot, grey, keep, lt, minus, plus, scaled, splat, splat3, times, v3, vf, vi,
    vmax, vmin,
)
from scanline.band cimport Band
from scanline.corners cimport COLORS
from scanline.finishes cimport Finish, update_finish
from scanline.fragments cimport Batch, Group, Shader, Surroundings
from scanline.microfacets cimport microfacet_sums
from scanline.tints cimport tint_of
from scene.environment cimport sky_radiance
from scene.material cimport Material
from shading.microfacet cimport DIELECTRIC
from shading.reflection cimport LightSums, fresnel, fresnel_rise, no_light
from shading.sky_light cimport (
    Aim, Albedo, add_microfacet_sky, aim_lobe, albedo_of, greatest_channel, irradiance, look_along, mirrored,
    phong_sky_gloss, sun_in_lobe,
)
from shading.studio cimport blind_to_studio
from shading.surface cimport Surface


cdef enum:
    ABREAST = 16  # groups that take each step together, since a look-up waits long for the one before it


cdef struct Lookup:  # for one group
    V3 tint  # the diffuse map times the vertex colour
    V3 ambient, from_sky  # the light on a white matte surface, after occlusion
    vf n_v
    Albedo albedo  # these three are for metallic-roughness materials
    Aim aim
    V3 glossy  # the sky's mean radiance in the glossy lobe


cdef struct Answer:
    V3 light, passed


cdef inline V3 lesser3(V3 a, V3 b) noexcept nogil:
    return v3(vmin(a.x, b.x), vmin(a.y, b.y), vmin(a.z, b.z))


cdef inline bint lights_all(const Surroundings* around) noexcept nogil:
    """Whether there is a sky, and not just the default rig's studio."""
    return around.sky.texels != NULL and not around.sky.reflections_only


cdef inline V3 mapped_transmission(const Finish* finish, const Surface* surface) noexcept nogil:
    return scaled(finish.transmission, surface.transmission / vmax(finish.clear, splat(1e-30)))


cdef inline Answer on_microfacets(
    const Surroundings* around, const Finish* finish, const Surface* surface, const Lookup* at, LightSums sums,
    bint glass,
) noexcept nogil:
    """The ambient light is a uniform sky. `sums` holds any lamps' light that is still to be added."""
    cdef const Albedo* albedo = &at.albedo
    cdef V3 base = times(finish.diffuse, at.tint), glossy = at.ambient
    if around.sky.texels:
        glossy = scaled(at.glossy, surface.occlusion)
        glossy = glossy if around.sky.reflections_only else plus(glossy, at.ambient)
    add_microfacet_sky(
        &sums.diffuse, &sums.specular, surface, albedo, greatest_channel(base), plus(at.ambient, at.from_sky), glossy
    )
    cdef vf blind, entering, sheen = splat(DIELECTRIC) * albedo.level + albedo.rising
    if around.sky.texels and around.sky.reflections_only:
        blind = blind_to_studio(surface.metallic, surface.transmission, surface.roughness, sheen)
        sums.specular = minus(sums.specular, scaled(glossy, blind))
    cdef Answer answer
    answer.light, answer.passed = plus(times(base, sums.diffuse), sums.specular), grey(0)
    if glass:
        entering = (splat(1) - surface.metallic) * (splat(1) - sheen)
        answer.passed = scaled(times(mapped_transmission(finish, surface), base), entering)
    return answer


cdef inline void add_delta_lobes(
    const Surroundings* around, const Finish* finish, const Surface* surface, vf n_v, Answer* answer
) noexcept nogil:
    """The shares of `set_delta_lobes` in shading/scattering.pxd, for a ray that enters the glass and is not bent."""
    cdef vi mirrors = lt(splat(0), greatest_channel(finish.mirror))
    if not any_lane(mirrors | lt(splat(0), surface.transmission)):
        return
    cdef vf rise = keep(mirrors & lt(splat(0), finish.fresnel), fresnel_rise(n_v, surface.ior))
    cdef vf reflectance = fresnel(n_v, surface.ior), left = splat(1) - surface.transmission
    cdef V3 share = lesser3(plus(finish.mirror, scaled(minus(grey(1), finish.mirror), rise)), scaled(grey(1), left))
    share = plus(share, scaled(grey(1), surface.transmission * reflectance))
    answer.light = plus(answer.light, times(share, sky_radiance(&around.sky.environment, mirrored(surface, n_v))))
    answer.passed = scaled(mapped_transmission(finish, surface), splat(1) - reflectance)


cdef inline Answer on_phong_family(
    const Shader* shader, const Finish* finish, const Surface* surface, const Lookup* at
) noexcept nogil:
    cdef const Surroundings* around = shader.surroundings
    cdef V3 diffuse = times(finish.diffuse, at.tint), specular = finish.specular
    cdef Answer answer
    answer.light = plus(times(times(finish.ambient, at.tint), at.ambient), times(diffuse, at.from_sky))
    answer.passed = grey(0)
    if lights_all(around) and around.glossy and any_lane(lt(splat(0), greatest_channel(specular))):
        if shader.screen.scene.traits.has_specular_or_emission_map:
            specular = times(specular, surface.specular_factor)
        specular = phong_sky_gloss(&around.sky, around.albedos, surface, at.n_v, diffuse, specular)
        answer.light = plus(answer.light, specular)
    if around.sky.texels:
        add_delta_lobes(around, finish, surface, at.n_v, &answer)
    return answer


cdef inline void start_lookup(
    const Shader* shader, const Band* band, const Batch* batch, const Group* group, Lookup* at
) noexcept nogil:
    cdef const Surface* surface = &group.surface
    at.tint = surface.diffuse_factor if shader.screen.scene.traits.mapped else grey(1)
    if shader.screen.scene.traits.has_vertex_colors:
        at.tint = times(at.tint, tint_of(shader, band, group, batch.spans != NULL, COLORS))
    at.ambient, at.from_sky = scaled(splat3(shader.surroundings.ambient), surface.occlusion), grey(0)
    at.n_v = clamp(dot(surface.normal, surface.to_eye), 0, 1)


cdef inline void look_up(
    const Surroundings* shared, const Group* groups, Lookup* lookups, int count, bint microfacet
) noexcept nogil:
    cdef Surroundings around = shared[0]  # which no store can then be thought to change
    cdef const Surface* surface
    cdef int i, glossy_count = count if microfacet and around.sky.texels else 0
    for i in range(count if lights_all(&around) else 0):
        lookups[i].from_sky = scaled(irradiance(&around.sky, groups[i].surface.normal), groups[i].surface.occlusion)
    for i in range(count if microfacet else 0):
        lookups[i].albedo = albedo_of(around.albedos, lookups[i].n_v, groups[i].surface.roughness)
    for i in range(glossy_count):
        surface = &groups[i].surface
        aim_lobe(&around.sky, surface, lookups[i].n_v, &lookups[i].albedo, surface.roughness, &lookups[i].aim)
    for i in range(glossy_count):
        look_along(&around.sky, &lookups[i].aim, &lookups[i].glossy)
    for i in range(glossy_count if around.sky.sun.first_level else 0):
        surface = &groups[i].surface
        lookups[i].glossy = plus(
            lookups[i].glossy, sun_in_lobe(&around.sky, surface, &lookups[i].albedo, surface.roughness, &lookups[i].aim)
        )


cdef inline LightSums varied_lamps(const Shader* shader, const Batch* batch, int g, vi varied) noexcept nogil:
    """Corners cannot hold the light of a finish that maps vary, so flat and Gouraud shading leave it to here."""
    cdef LightSums sums = no_light()
    if shader.surroundings.lights_varied and any_lane(varied):
        sums = microfacet_sums(shader, batch, g)
        sums.diffuse, sums.specular = choose3(varied, sums.diffuse, grey(0)), choose3(varied, sums.specular, grey(0))
    return sums


cdef inline void add_surroundings(const Shader* shader, const Band* band, const Batch* batch) noexcept nogil:
    cdef const Material* known = NULL
    cdef Group* group
    cdef Finish finish
    cdef Answer answer, other
    cdef Lookup lookups[ABREAST]
    cdef const Lookup* at
    cdef bint glass = shader.screen.scene.traits.glass
    cdef int g, i, count
    for g in range(batch.count if shader.surroundings.occlusion else 0):
        batch.groups[g].surface.occlusion = batch.groups[g].surface.occlusion * batch.groups[g].openness
    for g in range(batch.count):
        group, at = batch.groups + g, lookups + g % ABREAST
        if g % ABREAST == 0:
            count = min(<int> ABREAST, batch.count - g)
            for i in range(count):
                start_lookup(shader, band, batch, group + i, lookups + i)
            look_up(shader.surroundings, group, lookups, count, shader.screen.scene.traits.microfacet)
        update_finish(shader, group, &known, &finish)
        if any_lane(finish.microfacet):
            answer = on_microfacets(
                shader.surroundings, &finish, &group.surface, at, varied_lamps(shader, batch, g, finish.varied), glass
            )
        else:
            answer.light = answer.passed = grey(0)
        if not all_lanes(finish.microfacet):
            other = on_phong_family(shader, &finish, &group.surface, at)
            answer.light = choose3(finish.microfacet, answer.light, other.light)
            answer.passed = choose3(finish.microfacet, answer.passed, other.passed)
        group.color, group.passed = plus(group.color, answer.light), answer.passed
