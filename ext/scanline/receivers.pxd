# Shadows on fragments: a ray to each lamp from each sample that a fragment covers.
#
# In: a Batch with its records and depths. Out: its `visibility`, the share of those rays that arrive.

from libc.stdint cimport int32_t

from core.points cimport Point, padd, pdot, point, pscale, psub, punit
from core.vector cimport (
    LANES, V3, Quad, all_lanes, any_lane, dot, first_bit, gather, ieq, ilane, iload, isplat, keep, lane_numbers, load,
    lt, point_in_lane, scatter, splat, store, vf, vi, vmax,
)
from raster._native.modes cimport FLAT_SHADING, PHONG_SHADING, Shading
from scanline.band cimport Band
from scanline.blockers cimport ShadowRay, casts_shadows, corner_weights, is_blocked
from scanline.caster_grid cimport PACKETS
from scanline.fill cimport sample_offset, sample_spots
from scanline.fragments cimport Batch, Group, Shader, Span, instance_at, lane_of
from scanline.interpolate cimport Planes, Sight, Weights, find_weights, load_planes, sight_of
from scanline.screen cimport BACK, FLIPPED, MAX_SAMPLES, Sampling, face_of
from scanline.sightlines cimport (
    RUN, Rays, Sightlines, Starts, Verdict, add_rays, cast_rays, corners_around, passes_by, ray_in_lane, sightlines_of,
    verdict_on,
)
from scene.instance cimport Instance, area_vector, corner_normal, corner_of, material_of
from scene.material cimport NORMAL_MAP
from scene.warp cimport Spots, Warp
from shading.lights cimport Lamp, incident


cdef struct Receiver:  # the face of the latest fragment that needed one
    int record, tag
    const Instance* instance
    Point corners[3]
    Point facing  # its unit normal, on the side that is seen


cdef struct Pass:  # of one lamp over a batch
    const Shader* shader
    const Band* band
    const Batch* batch
    const Lamp* lamp
    float* lit  # the lamp's part of the first group's `visibility`, which at first counts samples
    Py_ssize_t stride  # to that of the next group
    Sightlines lines
    Receiver receiver
    Rays rays


cdef inline void load_receiver(Pass* job, const Group* group, int i) noexcept nogil:
    cdef Receiver* r = &job.receiver
    cdef int k
    if r.record != lane_of(&group.record, i):
        r.record, r.tag = lane_of(&group.record, i), lane_of(&group.tag, i)
        r.instance = instance_at(job.shader, job.band, group, i)
        for k in range(3):
            r.corners[k] = corner_of(r.instance, face_of(r.tag), k)
        r.facing = pscale(punit(area_vector(r.instance, r.corners)), -1 if r.tag & BACK else 1)


cdef inline bint curves_into_light(const Receiver* r, Shading mode, Point light) noexcept nogil:
    """Whether the normals make it part of a surface that bulges, and that the lamp shines on somewhere in the face."""
    cdef Point normals[3]
    # Phong shading casts rays only from lit fragments, but a normal map can light one that is deep in the dark side.
    cdef bint lit = mode == PHONG_SHADING and not material_of(r.instance, face_of(r.tag)).maps[<int> NORMAL_MAP]
    cdef bint bulges = False
    cdef int k, j
    for k in range(3):
        normals[k] = pscale(corner_normal(r.instance, face_of(r.tag), k), -1 if r.tag & FLIPPED else 1)
    for k in range(3):
        j = (k + 1) % 3
        bulges |= pdot(psub(normals[j], normals[k]), punit(psub(r.corners[j], r.corners[k]))) > 1e-6
        lit |= pdot(normals[k], light) > 0
    return bulges and lit


cdef inline Point point_within(const Point* corners, Point p) noexcept nogil:
    """Near p, and clear of the face's edges."""
    cdef Point weights = corner_weights(corners, p)
    weights = point(max(weights.x, 1e-5), max(weights.y, 1e-5), max(weights.z, 1e-5))
    weights = pscale(weights, 1 / (weights.x + weights.y + weights.z))
    cdef Point first = psub(corners[1], corners[0]), second = psub(corners[2], corners[0])
    return padd(corners[0], padd(pscale(first, weights.y), pscale(second, weights.z)))


cdef inline bint is_in_shadow(Pass* job, const Starts* starts, int i) noexcept nogil:
    """For a sample on the loaded receiver."""
    cdef const Receiver* r = &job.receiver
    cdef ShadowRay ray = ray_in_lane(&job.lines, starts, i, r.facing)
    cdef double lift, cosine = pdot(r.facing, ray.direction)
    if cosine < 0.001 and job.shader.mode != FLAT_SHADING and curves_into_light(r, job.shader.mode, ray.direction):
        ray.origin, ray.inside = point_within(r.corners, ray.origin), r.instance
    elif cosine <= 0:
        return True
    else:  # where the eye grazes the face, going back along its line of sight may not have cleared it
        lift = pdot(psub(r.corners[0], ray.origin), r.facing) + ray.pixel / 1024
        ray.origin = padd(ray.origin, pscale(r.facing, max(lift, 0)))
    return is_blocked(job.lines.shadows, &ray)


cdef inline void count_blocked(Pass* job, const Starts* starts, Verdict verdict) noexcept nogil:
    """Take each ray that is blocked from its fragment's count."""
    cdef int i, k, shift = first_bit(job.shader.screen.sampling.count), g = (starts.number >> shift) // LANES
    cdef const Group* group = job.batch.groups + g
    cdef V3 to_light
    cdef bint sure
    incident(job.lamp, group.surface.position, &to_light)
    for i in range(LANES):
        if ilane(verdict.doubtful, i):
            k = ((starts.number + i) >> shift) - g * LANES
            load_receiver(job, group, k)
            # Unless the lamp is well above a face, what blocks it may be the face's own surface.
            sure = ilane(verdict.blocked, i) and pdot(job.receiver.facing, point_in_lane(&to_light, k)) > 0.05
            if sure or is_in_shadow(job, starts, i):
                job.lit[g * job.stride + k] -= 1


cdef inline void settle_rays(Pass* job) noexcept nogil:
    cdef Verdict verdict
    cdef int i
    cast_rays(job.lines.shadows, &job.rays)
    for i in range(job.rays.count):
        verdict = verdict_on(job.rays.packets + i)
        if any_lane(verdict.doubtful):
            count_blocked(job, job.rays.starts + i, verdict)
    job.rays.count = 0


cdef inline vi lanes_in_light(const Pass* job, const Group* group) noexcept nogil:
    """Those that a shadow could darken. Light from the corners may reach any."""
    cdef vi real = lt(splat(0), group.weight)
    if job.shader.mode != PHONG_SHADING:
        return real
    cdef V3 to_light
    cdef vf strength = incident(job.lamp, group.surface.position, &to_light)
    return real & lt(splat(0), strength) & lt(splat(0), dot(group.surface.normal, to_light))


cdef inline vi lanes_covering(const Pass* job, const Group* group, int sample) noexcept nogil:
    cdef const Band* band = job.band
    if job.batch.weighted:
        return -(group.samples >> sample & 1)
    if job.batch.spans:
        return isplat(-1)
    cdef const int32_t* ids = band.ids + sample * band.plane + (group.row - band.top) * band.stride
    return ieq(iload(ids + group.column), group.record)


cdef inline void add_samples(Pass* job, const Sight* sight, int g, vi lanes) noexcept nogil:
    cdef const Sampling* sampling = &job.shader.screen.sampling
    cdef const Group* group = job.batch.groups + g
    cdef Planes planes
    cdef Weights at
    cdef float table[LANES * MAX_SAMPLES][4]  # by pixel, then sample: x, y, w, and 1 if it has a ray
    cdef vi order = lane_numbers()
    cdef Quad some
    cdef const Warp* warp = job.lines.view.warp
    cdef Spots spots
    cdef vf x, y
    cdef int s
    load_planes(job.band.records, &group.record, False, &planes)
    for s in range(sampling.count):
        x, y = group.x + splat(sample_offset(sampling.x[s])), group.y + splat(sample_offset(sampling.y[s]))
        if warp:
            spots = sample_spots(warp, sampling, sampling.count, group.column, group.row, s)
            x, y = spots.x, spots.y
        find_weights(sight, &planes, x, y, True, &at)
        scatter(table[s], 4 * sampling.count, x, y, at.w, keep(lanes & lanes_covering(job, group, s), splat(1)))
    for s in range(sampling.count):
        some = gather(table[s * LANES], <const int32_t*> &order, 4)
        if any_lane(lt(splat(0), some.w)):
            add_rays(
                &job.lines, some.x, some.y, some.z, lt(splat(0), some.w), (g * sampling.count + s) * LANES, &job.rays
            )


cdef inline void add_groups(Pass* job, const Sight* sight, int first, int count, bint needs_rays) noexcept nogil:
    cdef const Group* groups = job.batch.groups
    cdef float* lit = job.lit
    cdef Py_ssize_t stride = job.stride
    cdef int g, samples = job.shader.screen.sampling.count
    cdef vi lanes
    for g in range(first, first + count):
        store(lit + g * stride, keep(lanes_in_light(job, groups + g), groups[g].weight * splat(samples)))
    for g in range(first, first + count if needs_rays else first):
        lanes = lt(splat(0), load(lit + g * stride))
        if samples == 1:
            add_rays(&job.lines, groups[g].x, groups[g].y, groups[g].w, lanes, g * LANES, &job.rays)
        elif any_lane(lanes):
            add_samples(job, sight, g, lanes)
        if job.rays.count + samples > PACKETS:
            settle_rays(job)


cdef inline bint is_out_of_reach(const Pass* job, const Sight* sight, Span run) noexcept nogil:
    """Of every caster's shadow. A run of few rays is not worth the question."""
    if run.count * job.shader.screen.sampling.count < 4:
        return False
    cdef Starts corners = corners_around(job.lines.view, run.column, run.column + run.count * LANES, run.row)
    cdef vi record = isplat(run.record)
    cdef Planes planes
    cdef Weights at
    load_planes(job.band.records, &record, True, &planes)
    find_weights(sight, &planes, corners.x, corners.y, True, &at)
    corners.w = at.w
    cdef bint within_horizon = not sight.perspective or all_lanes(lt(at.w * sight.least, splat(0.99)))
    return within_horizon and passes_by(&job.lines, &corners)


cdef inline void shade_from_lamp(Pass* job) noexcept nogil:
    cdef Sight sight = sight_of(&job.shader.screen.view, job.shader.projected)
    cdef const Batch* batch = job.batch
    cdef bint casts = casts_shadows(job.lines.shadows)
    cdef int i, left, g = 0, samples = job.shader.screen.sampling.count
    cdef float* lit
    cdef Span run
    for i in range(batch.span_count if casts and batch.spans and not batch.weighted else 0):
        run, left = batch.spans[i], batch.spans[i].count
        while left:
            run.count = min(left, RUN // LANES)
            add_groups(job, &sight, g, run.count, not is_out_of_reach(job, &sight, run))
            run.column, left, g = run.column + RUN, left - run.count, g + run.count
    add_groups(job, &sight, g, batch.count - g, casts)
    settle_rays(job)
    for g in range(batch.count if samples > 1 else 0):
        lit = job.lit + g * job.stride
        store(lit, load(lit) / vmax(batch.groups[g].weight * splat(samples), splat(1)))


cdef inline void find_shadows(const Shader* shader, const Band* band, const Batch* batch) noexcept nogil:
    cdef Pass job
    cdef int k
    job.shader, job.band, job.batch, job.stride = shader, band, batch, shader.lighting.lamp_count * LANES
    job.receiver.record = job.rays.count = 0
    for k in range(shader.lighting.lamp_count):
        job.lamp, job.lit = shader.lighting.lamps + k, batch.visibility + k * LANES
        job.lines = sightlines_of(&shader.screen.view, shader.lighting.shadows + k)
        shade_from_lamp(&job)
