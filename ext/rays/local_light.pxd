# What a hit of Whitted's method takes from lamps and emissive faces, and from a radiosity solution.
#
# In: an Interaction and its lobes. Out: the light that leaves towards the eye.

from libc.stdint cimport uint32_t

from core.vector cimport f4, lane4, max4, min4, splat4
from core.vector4 cimport d4, scale4, total
from raster._native.modes cimport LAMBERT
from rays.emitters cimport EmitterSample, draw_emitter, from_emitter
from rays.interaction cimport Interaction, above
from rays.lamps cimport microfacet_sums, phong_sums
from rays.lightmap cimport Lightmap, light_at
from rays.sampling cimport sobol
from rays.shadows cimport UNSHADOWED, LightSample, transmittance
from rays.view cimport PixelSample, Settings
from rays.world cimport Tracer
from shading.bsdf cimport Bsdf
from shading.microfacet_lobes cimport POLISHED
from shading.reflection cimport LightSums, no_light
from shading.scattering cimport evaluate_bsdf
from shading.surface_point cimport SurfacePoint, diffuse_of, highlight_of, is_shiny, radiance_of, reflects_lamps


cdef extern from *:
    # A shadow ray from each of n layers would pass n others. So beyond the first EXACT_LAYERS, a layer casts its own
    # only once this much weight has gone by, and otherwise takes the shade of the last that did.
    const float SHADE_WEIGHT "(1.0f / 64)"

cdef enum:
    EXACT_LAYERS = 16


cdef struct Shade:
    f4 share  # of the sources' light that reached the last layer to cast shadow rays
    float weight  # of the layers since


cdef struct Whitted:  # what all the rays of one sample share
    const Settings* settings
    const Lightmap* lightmap  # or NULL
    int emitter_samples  # for a ray of full weight
    PixelSample pixel
    float veil  # the ray from the eye ends once its layers have this much opacity


cdef inline int shadow_rays_for(const Whitted* method, float weight) noexcept nogil:
    return method.emitter_samples if weight > 0.25 else max(method.emitter_samples >> 2, 1)


cdef inline f4 emitter_light(
    Tracer* tracer, const Interaction* at, const Bsdf* bsdf, uint32_t first, int count, uint32_t seed, int rule
) noexcept nogil:
    cdef f4 u, value, light = splat4(0)
    cdef d4 origin = above(at)
    cdef LightSample sample
    cdef EmitterSample emitter
    cdef float unused
    cdef int i
    tracer.effort += count
    for i in range(count):
        u = sobol(tracer.world.sobol, first + i, seed)
        draw_emitter(tracer, lane4(u, 0), lane4(u, 1), &emitter)
        from_emitter(tracer.world, &emitter, origin, &sample)
        value = evaluate_bsdf(&at.surface, bsdf, sample.direction, &unused) * sample.light
        if total(value) > 0:
            value = value * transmittance(tracer, at.hit, origin, &sample, rule)
            light = light + scale4(value, <float> 1 / sample.density)
    return scale4(light, <float> 1 / count)


cdef inline f4 steady_light(
    Tracer* tracer, const Whitted* method, const Interaction* at, const Bsdf* bsdf, const LightSums* sums
) noexcept nogil:
    """Emission, and the ambient light or the solution's, with the lamps' `sums`."""
    if method.lightmap:
        return radiance_of(&at.surface, splat4(0), sums) + bsdf.diffuse * light_at(method.lightmap, at.hit)
    cdef f4 ambient = scale4(tracer.world.ambient, at.surface.occlusion)
    if at.surface.material.microfacet:  # whose gloss takes the ambient light by rays
        return radiance_of(&at.surface, splat4(0), sums) + bsdf.diffuse * ambient
    return radiance_of(&at.surface, ambient, sums)


cdef inline Bsdf lobes_for_emitters(const Whitted* method, const SurfacePoint* at, const Bsdf* bsdf) noexcept nogil:
    """Those that shadow rays light. Polished gloss shows emissive faces by its own rays."""
    cdef Bsdf lobes = bsdf[0]
    if at.material.microfacet:
        lobes.glossy = at.roughness >= POLISHED
    else:
        lobes.diffuse, lobes.glossy = diffuse_of(at), bsdf.glossy and method.settings.model != LAMBERT
    if method.lightmap:
        lobes.diffuse, lobes.diffused = splat4(0), 0
    return lobes


cdef inline f4 local_light(
    Tracer* tracer, const Whitted* method, const Interaction* at, const Bsdf* bsdf, float weight, uint32_t seed,
    int rule,
) noexcept nogil:
    cdef const SurfacePoint* surface = &at.surface
    cdef LightSums sums = no_light()
    cdef f4 light
    if surface.material.microfacet:
        sums = microfacet_sums(tracer, at, method.lightmap == NULL, rule)
        light = steady_light(tracer, method, at, bsdf, &sums)
    elif method.lightmap:
        light = steady_light(tracer, method, at, bsdf, &sums)
        if is_shiny(surface.material):
            sums = phong_sums(tracer, at, method.settings.model, rule)
            light = light + highlight_of(surface, &sums)
    else:
        if reflects_lamps(surface.material):
            sums = phong_sums(tracer, at, method.settings.model, rule)
        light = steady_light(tracer, method, at, bsdf, &sums)
    if not tracer.world.emitter_count:
        return light
    cdef Bsdf lobes = lobes_for_emitters(method, surface, bsdf)
    cdef int count = shadow_rays_for(method, weight)
    if lobes.glossy or total(lobes.diffuse) > 0:
        light = light + emitter_light(tracer, at, &lobes, method.pixel.index * count, count, seed, rule)
    return light


cdef inline f4 deep_layer_light(
    Tracer* tracer, const Whitted* method, const Interaction* at, const Bsdf* bsdf, float weight, uint32_t seed,
    int rule, Shade* shade,
) noexcept nogil:
    cdef LightSums none = no_light()
    cdef f4 shadowed, dark = steady_light(tracer, method, at, bsdf, &none)
    cdef f4 direct = local_light(tracer, method, at, bsdf, weight, seed, UNSHADOWED) - dark
    shade.weight += weight
    if shade.weight < SHADE_WEIGHT or not total(direct) > 0:
        return dark + direct * shade.share
    shadowed = max4(local_light(tracer, method, at, bsdf, weight, seed, rule) - dark, splat4(0))
    # The small terms give a channel that this layer does not reflect the share of the others.
    shade.share = (shadowed + splat4(total(shadowed) * <float> 1e-6)) / (direct + splat4(total(direct) * <float> 1e-6))
    shade.share, shade.weight = min4(max4(shade.share, splat4(0)), splat4(1)), 0
    return dark + shadowed
