# Whitted's method: shadowed local light, a mirror ray and a refracted ray. Microfacet gloss casts a few rays too.
#
# In: a ray from the eye and its first hit. Out: the light along it.
# Given a radiosity solution, the diffuse light is read from that, and this is the eye's half of the two-way method.

from libc.stdint cimport uint32_t

from core.vector cimport f4, lane4, min4, splat4
from core.vector4 cimport d4, largest, scale4, total
from raster._native.modes cimport LAMBERT
from rays.interaction cimport Interaction, RayCone, above, below, describe_hit, turned_cone
from rays.layers cimport Layers, begin_layers, end_layers, is_unseen, next_layer
from rays.local_light cimport (
    EXACT_LAYERS, SHADE_WEIGHT, Shade, Whitted, deep_layer_light, local_light, shadow_rays_for,
)
from rays.outlook cimport studio_share
from rays.sampling cimport mixed, sobol
from rays.shadows cimport ALL_OR_NOTHING, THROUGH_GLASS
from rays.sky_shade cimport (
    SkyShade, begin_sky_shade, cast_sky_shadows, diffuse_sky_light, glossy_sky_light, in_sight, tally_ray,
)
from rays.view cimport SampleValue, backdrop
from rays.world cimport Tracer, World, nearest_hit
from scene.hits cimport FAR, Hit, Ray, aim_from
from shading.bsdf cimport Bsdf
from shading.directions cimport kept_above
from shading.microfacet_lobes cimport POLISHED, mirrored_in, random_facet
from shading.scattering cimport find_bsdf
from shading.surface_point cimport SurfacePoint


cdef extern from *:
    # A ray that counts for less is not cast. Weights at one depth add to at most 1, so this bounds the tree's width.
    const float FAINT "(1.0f / 1024)"
    const float FAINT_GLOSS "(1.0f / 256)"  # and likewise, gloss and the sky's shadows are then left to the open sky
    const float BRIGHTEST_BLUR "2.0f"  # that a ray of rough gloss brings, lest it turn a highlight into specks


cdef struct Branch:  # a ray's place in the tree
    f4 weight
    int depth
    uint32_t seed
    bint mirrored  # on its way from the eye
    bint lit_already  # shadow rays have brought the light of the emissive faces that it hits


cdef inline Branch first_branch(const Whitted* method) noexcept nogil:
    return Branch(weight=splat4(1), depth=0, seed=method.pixel.seed, mirrored=False, lit_already=False)


cdef inline Branch next_branch(const Branch* parent, f4 share, int number, bint mirrored) noexcept nogil:
    return Branch(
        weight=parent.weight * share, depth=parent.depth + 1, seed=mixed(parent.seed, number),
        mirrored=parent.mirrored or mirrored, lit_already=False,
    )


cdef inline SampleValue follow(
    Tracer* tracer, const Whitted* method, const Hit* source, d4 origin, f4 direction, const RayCone* cone,
    const Branch* branch,
) noexcept nogil:
    """The weighted light of the surfaces along a ray that starts where `cone` meets `source`."""
    cdef Ray ray
    cdef Hit hit
    aim_from(&ray, source, origin, direction, FAR)
    if not nearest_hit(tracer, &ray, &hit):
        return SampleValue(light=splat4(0), clamped=splat4(0), coverage=0)
    cdef RayCone turned = turned_cone(cone, source.distance, direction)
    return whitted(tracer, method, &ray, &hit, &turned, branch)


cdef inline f4 delta_light(
    Tracer* tracer, const Whitted* method, const Interaction* at, const Bsdf* bsdf, const RayCone* cone,
    const Branch* here, bint mirrored,
) noexcept nogil:
    """The weighted light along the mirror ray, or else the refracted one."""
    cdef Branch branch = next_branch(here, bsdf.mirror if mirrored else bsdf.glass, 2 - mirrored, mirrored)
    if not largest(branch.weight) > FAINT:
        return splat4(0)
    cdef f4 direction = bsdf.reflected if mirrored else bsdf.refracted
    cdef d4 origin = above(at) if mirrored else below(at)
    cdef SampleValue seen = follow(tracer, method, at.hit, origin, direction, cone, &branch)
    cdef f4 beyond = backdrop(tracer.world, &method.settings.view, direction, branch.mirrored, &method.pixel)
    return seen.light + scale4(branch.weight * beyond, <float> 1 - seen.coverage)


cdef inline int gloss_rays_for(
    const Whitted* method, const SurfacePoint* at, const Bsdf* bsdf, const Branch* here
) noexcept nogil:
    cdef float weight = largest(here.weight * bsdf.gloss)
    if not (at.material.microfacet and weight > FAINT_GLOSS and here.depth < method.settings.max_depth):
        return 0
    return max(method.emitter_samples >> 2, 1) if here.depth == 0 and weight > 0.125 and at.roughness > 0 else 1


cdef inline f4 surrounding_light(
    Tracer* tracer, const Whitted* method, const Interaction* at, const Bsdf* bsdf, const RayCone* cone,
    const Branch* here, int rule,
) noexcept nogil:
    """The weighted light of the sky, and of all that metallic-roughness gloss reflects."""
    cdef const World* world = tracer.world
    cdef const SurfacePoint* surface = &at.surface
    cdef bint takes_diffuse = world.sky_lights and not method.lightmap and total(bsdf.diffuse) > 0
    cdef bint takes_gloss = world.sky_lights and bsdf.glossy and method.settings.model != LAMBERT
    cdef int i, shadow_rays = 0, gloss_rays = gloss_rays_for(method, surface, bsdf, here)
    if surface.material.microfacet:
        takes_gloss = world.sky != NULL
    cdef float weight = largest(here.weight)
    if surface.material.microfacet:  # what enters glass needs no shadow ray
        weight *= <float> 1 - (<float> 1 - surface.metallic) * surface.transmission * bsdf.glass_room
    if world.sky_lights and (takes_diffuse or takes_gloss) and weight > FAINT_GLOSS:
        shadow_rays = shadow_rays_for(method, weight)
    cdef SkyShade shade
    begin_sky_shade(&shade, world, shadow_rays, gloss_rays)
    if gloss_rays and not takes_diffuse:  # as on metal and glass
        rule &= ~THROUGH_GLASS  # the rays of gloss bring that light
        if surface.roughness < POLISHED:  # rays by the cosine would all miss so narrow a lobe
            shade.by_cosine = 0
    cast_sky_shadows(tracer, &shade, at, bsdf, method.pixel.index, mixed(here.seed, 3), rule)

    cdef Branch branch
    cdef SampleValue seen
    cdef f4 u, direction, light = splat4(0)
    cdef float covered = 0
    for i in range(gloss_rays):
        u = sobol(world.sobol, method.pixel.index * gloss_rays + i, mixed(here.seed, 4))
        direction = kept_above(mirrored_in(surface, random_facet(surface, lane4(u, 0), lane4(u, 1))), surface.normal)
        branch = next_branch(here, scale4(bsdf.gloss, <float> 1 / gloss_rays), 5 + i, True)
        branch.lit_already = surface.roughness >= POLISHED
        seen = follow(tracer, method, at.hit, above(at), kept_above(direction, surface.facing), cone, &branch)
        if branch.lit_already:
            seen.light = min4(seen.light, scale4(branch.weight, BRIGHTEST_BLUR))
        light, covered = light + seen.light, covered + seen.coverage / gloss_rays
        if world.sky_lights:
            tally_ray(&shade, world, surface, bsdf, direction, splat4(<float> 1 - seen.coverage), True)

    cdef f4 beyond = splat4(0), open_sky = splat4(<float> 1 - covered)
    if takes_diffuse:
        beyond += diffuse_sky_light(world, surface, bsdf) * in_sight(&shade.diffuse)
    if takes_gloss and world.sky_lights:
        beyond += glossy_sky_light(world, surface, bsdf) * in_sight(&shade.gloss)
    elif takes_gloss:
        beyond += glossy_sky_light(world, surface, bsdf) * open_sky * studio_share(surface, bsdf)
    if surface.material.microfacet and (world.sky_lights or not world.sky):  # the studio stands in for ambient light
        beyond += scale4(bsdf.gloss * world.ambient * open_sky, surface.occlusion)
    return light + here.weight * beyond


cdef inline SampleValue whitted(
    Tracer* tracer, const Whitted* method, const Ray* ray, Hit* hit, const RayCone* cone, const Branch* branch
) noexcept nogil:
    """The weighted light of the layers along a ray, front to back from its first `hit`."""
    cdef Layers layers
    cdef Interaction at
    cdef Bsdf bsdf
    cdef Branch here = branch[0]  # for one layer
    cdef f4 local, light = splat4(0)
    cdef float opacity, clear = 1, least_clear = 0 if branch.depth else <float> 1 - method.veil
    cdef Shade shade = Shade(share=splat4(1), weight=SHADE_WEIGHT)
    cdef int lit = 0, rule = 0 if method.lightmap else THROUGH_GLASS | ALL_OR_NOTHING
    begin_layers(&layers, tracer.world.hierarchy, ray)
    while True:
        describe_hit(&at, hit, ray, cone)
        if at.surface.opacity > 0 and not is_unseen(hit):
            opacity = at.surface.opacity
            if least_clear > 0:
                opacity = min(opacity, <float> 1 - least_clear / clear)
            here.weight, here.seed = scale4(branch.weight, clear * opacity), mixed(here.seed, 0)
            find_bsdf(&at.surface, tracer.world.albedos, &bsdf)
            if branch.lit_already:
                at.surface.emission_factor = splat4(0)
            lit += 1
            if lit <= EXACT_LAYERS:
                local = local_light(tracer, method, &at, &bsdf, largest(here.weight), here.seed, rule)
            else:
                local = deep_layer_light(tracer, method, &at, &bsdf, largest(here.weight), here.seed, rule, &shade)
            light = light + here.weight * local
            if tracer.world.sky_lights or at.surface.material.microfacet:
                light = light + surrounding_light(tracer, method, &at, &bsdf, cone, &here, rule)
            if bsdf.has_delta and here.depth < method.settings.max_depth:
                light = light + delta_light(tracer, method, &at, &bsdf, cone, &here, True)
                light = light + delta_light(tracer, method, &at, &bsdf, cone, &here, False)
            clear *= <float> 1 - opacity
        if clear < least_clear + <float> 1e-5:
            clear = least_clear
        if clear == least_clear or not next_layer(tracer, &layers, hit):
            break
    end_layers(&layers)
    return SampleValue(light=light, clamped=min4(light, splat4(<float> 1 - clear)), coverage=<float> 1 - clear)
