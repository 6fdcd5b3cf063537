# Path tracing: random walks from the eye, with the sources sampled at every step.
#
# In: a packet of paths, each with its next ray. Out: those paths one step on; one that has ended holds an unbiased
# estimate of its light. Each stage is a loop over the packet, for the reason given in packets.pxd.
# An emissive face or the sky can be found both by a shadow ray and by the next step, with MIS weights that add to 1.

from libc.stdint cimport uint32_t, uint64_t

from core.vector cimport f4, lane4, load4, min4, specialised, splat4, store4
from core.vector4 cimport d4, dot4, first_lane, largest, lesserf, scale4, total
from raster._native.modes cimport LAMBERT
from rays.caustics cimport Caustic, note_focus, note_landing
from rays.emitters cimport EmitterSample, draw_emitter, emitter_density, from_emitter, mis_weight
from rays.interaction cimport Interaction, RayCone, above, aim_scattered, describe_hit, shadow_origin
from rays.lamps cimport microfacet_sums, phong_sums
from rays.layers cimport stop_at_layer
from rays.outlook cimport Outlook, sky_in_view, update_outlook
from rays.packets cimport PACKET, PacketMemory, only_if, take, traverse_packet
from rays.sampling cimport mixed, sobol
from rays.shadows cimport THROUGH_GLASS, LightSample, aim_shadow_ray, transmittance_given
from rays.sky cimport draw_sky
from rays.view cimport PixelSample, SampleValue, Settings, backdrop
from rays.world cimport Tracer, World
from scene.hits cimport Hit, Ray
from shading.bsdf cimport Bsdf, BsdfSample
from shading.reflection cimport LightSums
from shading.scattering cimport evaluate_bsdf, find_bsdf, sample_bsdf
from shading.surface_point cimport SurfacePoint, diffuse_of, emission_of, highlight_of, reflects_lamps


cdef extern from *:
    # Russian roulette starts below this throughput. On the Cornell box, 1/4 to 1/3 gives the least error for the time.
    const float ROULETTE_WEIGHT "0.3f"


cdef struct Path:
    PixelSample pixel
    RayCone cone  # of the first ray
    float veil  # the first ray stops within this much of its layers' opacity, and the path counts for as much
    int depth
    bint covered
    bint in_sight  # only mirrors, glass and polished gloss lie between the eye and the ray
    bint scattered  # by a diffuse or a glossy lobe, so that beyond the scene it sees lights and not the background
    float occlusion  # of the surface that the ray leaves
    float density  # with which the ray was drawn, or 0 if no shadow ray could have gone that way
    f4 throughput
    f4 emitted, light  # by the first surface, and all the rest
    f4 chances  # this step's random numbers: two for the emitter, one for the lobe and one for the roulette
    float turns[4]  # for the directions of this step and of its pair
    Interaction at
    Bsdf bsdf
    EmitterSample emitter


cdef struct PathPacket:
    Path paths[PACKET]
    Ray rays[PACKET]
    Ray shadows[PACKET]
    Hit hits[PACKET]
    Hit blockers[PACKET]
    PacketMemory memory
    Caustic caustics[PACKET]  # if `settings.caustics`
    Outlook outlooks[PACKET]  # if there is a sky


cdef inline void begin_path(Path* path, float veil) noexcept nogil:
    path.depth, path.covered, path.in_sight, path.density = 0, False, True, 0
    path.scattered, path.veil = False, veil
    path.throughput, path.emitted, path.light = splat4(1), splat4(0), splat4(0)


cdef inline SampleValue path_value(const Path* path) noexcept nogil:
    """Clamping what is random would darken it, so only the first surface's own light is."""
    cdef f4 light = path.emitted + path.light, clamped = min4(path.emitted, splat4(1)) + path.light
    return SampleValue(scale4(light, path.veil), scale4(clamped, path.veil), path.veil if path.covered else 0)


cdef inline void escape(
    const World* world, const Settings* settings, Path* path, const Outlook* outlook, f4 direction
) noexcept nogil:
    cdef bint mirrored
    if path.scattered and world.sky:
        path.light += path.throughput * scale4(sky_in_view(world, outlook, direction, path.density), path.occlusion)
    elif path.scattered:
        path.light += path.throughput * scale4(world.ambient, path.occlusion)
    elif path.depth:
        mirrored = world.sky != NULL and outlook.mirrored
        path.light += path.throughput * backdrop(world, &settings.view, direction, mirrored, &path.pixel)


cdef inline void arrive(const World* world, Path* path, const Ray* ray, const Hit* hit) noexcept nogil:
    describe_hit(&path.at, hit, ray, NULL if path.depth else &path.cone)
    cdef const SurfacePoint* surface = &path.at.surface
    cdef f4 emission = emission_of(surface)
    cdef float density, weight = 1
    path.covered = True
    if total(emission) > 0 and (path.in_sight or not hit.back):
        if path.density > 0 and not hit.back:
            density = emitter_density(world, surface.material, hit.distance, dot4(surface.facing, surface.to_eye))
            weight = mis_weight(path.density, density)
        if path.depth:
            path.light += scale4(path.throughput * emission, weight)
        else:
            path.emitted = emission
    path.light += scale4(path.throughput * load4(surface.material.unlit) * surface.tint, path.in_sight)


cdef inline void draw_numbers(const World* world, PathPacket* packet, uint64_t going) noexcept nogil:
    """Two steps take their directions from one point, so that the pairs too are evenly spread."""
    cdef uint32_t seeds[PACKET]
    cdef uint64_t rest = going, even = 0
    cdef Path* path
    cdef int i
    while rest:
        i = take(&rest)
        seeds[i] = mixed(packet.paths[i].pixel.seed, 2 * packet.paths[i].depth)
        even |= only_if(packet.paths[i].depth & 1 == 0, i)
    while going:
        i = take(&going)
        packet.paths[i].chances = sobol(world.sobol, packet.paths[i].pixel.index, seeds[i])
    while even:
        i = take(&even)
        path = &packet.paths[i]
        store4(path.turns, sobol(world.sobol, path.pixel.index, mixed(seeds[i], 0)))


cdef inline void add_lamp_light(Tracer* tracer, const Settings* settings, Path* path) noexcept nogil:
    cdef LightSums sums
    cdef f4 diffuse = path.bsdf.diffuse
    if path.at.surface.material.microfacet:
        sums, diffuse = microfacet_sums(tracer, &path.at, True, THROUGH_GLASS), diffuse_of(&path.at.surface)
    else:
        sums = phong_sums(tracer, &path.at, settings.model, THROUGH_GLASS)
    path.light += path.throughput * (diffuse * first_lane(sums.diffuse) + highlight_of(&path.at.surface, &sums))


cdef inline specialised add_sampled_light(
    Tracer* tracer, PathPacket* packet, const LightSample* samples, uint64_t going
) noexcept nogil:
    """For samples whose shadow rays have been aimed."""
    cdef f4 gains[PACKET]
    cdef Path* path
    cdef f4 gain
    cdef float own, density
    cdef uint64_t lit = 0
    cdef int i
    while going:
        i = take(&going)
        path = &packet.paths[i]
        gain = evaluate_bsdf(&path.at.surface, &path.bsdf, samples[i].direction, &density) * samples[i].light
        own = samples[i].density  # `mis_weight` over the density, in one division
        gains[i] = scale4(gain * path.throughput, own / (own * own + density * density))
        lit |= only_if(total(gain) > 0, i)
    traverse_packet(tracer, &packet.memory, packet.shadows, packet.blockers, lit, True)
    while lit:
        i = take(&lit)
        packet.paths[i].light += gains[i] * transmittance_given(tracer, &packet.shadows[i], &packet.blockers[i], 0)


cdef inline void add_emitter_light(Tracer* tracer, PathPacket* packet, uint64_t going) noexcept nogil:
    cdef LightSample samples[PACKET]
    cdef Path* path
    cdef d4 origin
    cdef uint64_t rest = going
    cdef int i
    while rest:
        path = &packet.paths[take(&rest)]
        draw_emitter(tracer, lane4(path.chances, 0), lane4(path.chances, 1), &path.emitter)
    rest = going
    while rest:
        i = take(&rest)
        origin = above(&packet.paths[i].at)
        from_emitter(tracer.world, &packet.paths[i].emitter, origin, &samples[i])
        aim_shadow_ray(&packet.shadows[i], &packet.hits[i], origin, &samples[i])
    add_sampled_light(tracer, packet, samples, going)


cdef inline void add_sky_light(Tracer* tracer, PathPacket* packet, uint64_t going) noexcept nogil:
    """It shares the emitter's random numbers, which biases neither."""
    cdef LightSample samples[PACKET]
    cdef Path* path
    cdef uint64_t rest = going
    cdef int i
    while rest:
        i = take(&rest)
        path = &packet.paths[i]
        draw_sky(tracer.world, lane4(path.chances, 0), lane4(path.chances, 1), &samples[i])
        samples[i].light = scale4(samples[i].light, path.at.surface.occlusion)
        aim_shadow_ray(&packet.shadows[i], &packet.hits[i], shadow_origin(&path.at, samples[i].direction), &samples[i])
    add_sampled_light(tracer, packet, samples, going)


cdef inline bint survives(Path* path, bint sharp, int max_depth) noexcept nogil:
    """Russian roulette, which spares what a mirror shows lest it speckle."""
    cdef float worth = largest(path.throughput) * (<float> 1 / ROULETTE_WEIGHT)
    cdef float survival = lesserf(worth + <float> <int> path.in_sight, 1)
    cdef bint stuck = (largest(path.throughput) == 0) | ((path.density == 0) & (path.depth == max_depth))
    path.throughput = scale4(path.throughput, <float> 1 / survival)
    path.in_sight &= sharp
    path.depth += 1
    return (lane4(path.chances, 3) < survival) & (not stuck)


cdef inline uint64_t advance(
    Tracer* tracer, const Settings* settings, PathPacket* packet, uint64_t active
) noexcept nogil:
    """Take the paths in `active` one step, and return those that go on."""
    cdef const World* world = tracer.world
    cdef Path* path
    cdef BsdfSample sample
    cdef const float* turn
    cdef f4 chances
    cdef float chance
    cdef uint64_t rest = active, landed = 0, going = 0, sharp = 0
    cdef int i
    traverse_packet(tracer, &packet.memory, packet.rays, packet.hits, active, False)
    while rest:
        i = take(&rest)
        if world.translucent or (world.single_sided and packet.paths[i].in_sight):
            path = &packet.paths[i]
            chances = sobol(world.sobol, path.pixel.index, mixed(path.pixel.seed, 2 * path.depth + 1))
            chance = lane4(chances, 0) if path.depth else lane4(chances, 0) * path.veil
            stop_at_layer(tracer, &packet.rays[i], &packet.hits[i], chance, path.in_sight)
        landed |= only_if(packet.hits[i].part != NULL, i)
    rest = active & ~landed
    while rest:
        i = take(&rest)
        escape(world, settings, &packet.paths[i], &packet.outlooks[i], packet.rays[i].direction)
    while landed:
        i = take(&landed)
        arrive(world, &packet.paths[i], &packet.rays[i], &packet.hits[i])
        going |= only_if(packet.paths[i].depth <= settings.max_depth, i)
    draw_numbers(world, packet, going)
    rest = going
    while rest:
        i = take(&rest)
        path = &packet.paths[i]
        find_bsdf(&path.at.surface, world.albedos, &path.bsdf)
        if settings.model == LAMBERT and not path.at.surface.material.microfacet:
            path.bsdf.gloss, path.bsdf.glossy = splat4(0), False
        if settings.caustics and not path.in_sight:
            note_focus(&packet.caustics[i], &path.bsdf, path.light)
        if world.lamp_count and reflects_lamps(path.at.surface.material):
            add_lamp_light(tracer, settings, path)
    if world.emitter_count:
        add_emitter_light(tracer, packet, going)
    if world.sky_choice.rows:
        add_sky_light(tracer, packet, going)
    rest = going
    while rest:
        i = take(&rest)
        path = &packet.paths[i]
        turn = &path.turns[2 * (path.depth & 1)]
        sample_bsdf(&path.at.surface, &path.bsdf, lane4(path.chances, 2), turn[0], turn[1], &sample)
        aim_scattered(&packet.rays[i], &path.at, &sample)
        path.throughput, path.density = path.throughput * sample.weight, sample.density
        path.scattered, path.occlusion = path.scattered | (sample.density > 0), path.at.surface.occlusion
        if world.sky:
            update_outlook(world, &packet.outlooks[i], path.depth, &path.at.surface, &path.bsdf, &sample)
        if settings.caustics and path.in_sight:
            note_landing(&packet.caustics[i], &path.at, &sample, path.throughput)
        sharp |= only_if(sample.sharp, i)
    active = 0
    while going:
        i = take(&going)
        active |= only_if(survives(&packet.paths[i], sharp >> i & 1, settings.max_depth), i)
    return active
