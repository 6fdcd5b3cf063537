# What a path sees when it leaves a scene that has a sky.
#
# In: its steps, and its last direction. Out: the light from there.
# The default rig's studio shows in mirrors, glass and metallic-roughness gloss. Other lobes see the ambient light.
# The Phong family's gloss reflects a sky that lights everything, and then no ambient light, as in the rasterizer.

from core.vector cimport f4, lane, max4, min4, splat, splat4, vf
from core.vector4 cimport PI, dot4, greaterf, scale4
from rays.emitters cimport mis_weight
from rays.sky cimport sky_along, sky_density
from rays.world cimport World
from shading.bsdf cimport Bsdf, BsdfSample
from shading.microfacet_lobes cimport microfacet_value
from shading.studio cimport blind_to_studio
from shading.surface_point cimport SurfacePoint


cdef struct Outlook:
    f4 glossy  # the share of the path's throughput that the ambient light does not reach
    f4 studio  # the share of that which sees the studio
    bint mirrored  # it has been reflected


cdef inline f4 studio_share(const SurfacePoint* at, const Bsdf* bsdf) noexcept nogil:
    """The share of a metallic-roughness material's gloss that sees the studio."""
    cdef vf sheen = splat(<float> 1 - bsdf.glass_room)
    cdef vf blind = blind_to_studio(splat(at.metallic), splat(at.transmission), splat(at.roughness), sheen)
    return max4(splat4(1) - splat4(lane(blind, 0)) / max4(bsdf.gloss, splat4(1e-30)), splat4(0))


cdef inline f4 phong_gloss_share(const SurfacePoint* at, const Bsdf* bsdf, const BsdfSample* sample) noexcept nogil:
    """Of the light that is scattered along a sample."""
    if at.material.microfacet or not bsdf.glossy:
        return splat4(0)
    cdef f4 diffuse = scale4(bsdf.diffuse, greaterf(dot4(at.normal, sample.direction), 0) * (<float> 1 / PI))
    return max4(splat4(1) - diffuse / max4(scale4(sample.weight, sample.density), splat4(1e-30)), splat4(0))


cdef inline void update_outlook(
    const World* world, Outlook* outlook, int depth, const SurfacePoint* at, const Bsdf* bsdf, const BsdfSample* sample
) noexcept nogil:
    cdef f4 whole
    if depth == 0:
        outlook.glossy, outlook.studio, outlook.mirrored = splat4(1), splat4(1), False
    outlook.mirrored |= not sample.transmitted
    if sample.density == 0:
        return
    if world.sky_lights:
        outlook.glossy = phong_gloss_share(at, bsdf, sample)
        return
    if not at.material.microfacet:
        outlook.glossy = splat4(0)
        return
    whole = max4(microfacet_value(at, sample.direction, bsdf.diffused), splat4(1e-30))
    outlook.glossy *= min4(microfacet_value(at, sample.direction, 0) / whole, splat4(1))
    outlook.studio *= studio_share(at, bsdf)


cdef inline f4 sky_in_view(const World* world, const Outlook* outlook, f4 direction, float density) noexcept nogil:
    """For a path that has been scattered. `density` is that of its last direction, or 0."""
    cdef f4 light = sky_along(&world.sky.environment, direction)
    if not world.sky_lights:
        return world.ambient + (light * outlook.studio - world.ambient) * outlook.glossy
    light = scale4(light, mis_weight(density, sky_density(world, direction)) if density > 0 else 1)
    return world.ambient * (splat4(1) - outlook.glossy) + light
