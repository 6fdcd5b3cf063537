# The ground that catches shadows: an endless plane under the scene, seen only where it is in shade.
#
# In: a view, the lamps and their shadows. Out: the share of the light on the ground that shadows take away.

from core.points cimport Point, pdot
from core.vector cimport (
    LANES, V3, all_lanes, any_lane, dot, first_bit, groups_in, ilane, keep, lane, load, lt, set_ilane, splat,
    splat_point, store, vf, vi, vmax,
)
from scanline.blockers cimport ShadowRay, casts_shadows, is_blocked
from scanline.caster_grid cimport PACKETS
from scanline.fill cimport sample_offset, sample_spots
from scanline.fragments cimport Lighting
from scanline.interpolate cimport Sight, find_position, sight_of
from scanline.screen cimport MAX_SAMPLES, Sampling
from scanline.sightlines cimport (
    RUN, Rays, Sightlines, Starts, Verdict, add_rays, cast_rays, corners_around, passes_by, ray_in_lane, sightlines_of,
    verdict_on,
)
from scanline.view cimport View
from scene.warp cimport Spots, centers_of
from shading.lights cimport Lamp, incident


cdef struct Ground:  # the points p of the world with up·p = level
    Point up  # of length 1
    double level
    View view
    Sampling sampling
    const Lighting* lighting


cdef inline float luminance(const float* rgb) noexcept nogil:
    return <float> 0.2126 * rgb[0] + <float> 0.7152 * rgb[1] + <float> 0.0722 * rgb[2]


cdef struct Slope:  # of the lines of sight: the rise of the View's rays, and the ground's height, in lighting space
    float first, per_x, per_y, to_eye, height


cdef inline Slope slope_of(const Ground* ground) noexcept nogil:
    cdef const View* view = &ground.view
    return Slope(
        first=pdot(ground.up, view.ray_0), per_x=pdot(ground.up, view.ray_x), per_y=pdot(ground.up, view.ray_y),
        to_eye=pdot(ground.up, view.to_eye), height=(ground.level - pdot(ground.up, view.origin)) / view.unit,
    )


cdef inline vi meet_ground(const Slope* slope, bint perspective, vf x, vf y, vf* w) noexcept nogil:
    """The lanes that look down on it. Sets their w, as interpolate.pxd means it, and 0 in the others."""
    cdef vf rise = splat(slope.first) + splat(slope.per_y) * y + splat(slope.per_x) * x
    cdef vf depth = splat(slope.height) / rise if perspective else (splat(slope.height) - rise) / splat(slope.to_eye)
    cdef vi lanes = lt(splat(0 if perspective else -1e6), depth) & lt(depth, splat(1e6))
    lanes = lanes & lt(rise if perspective else splat(-slope.to_eye), splat(0))
    w[0] = keep(lanes, depth)
    return lanes


cdef inline vf light_on_ground(const Ground* ground, const Slope* slope, const Lamp* lamp, vf x, vf y) noexcept nogil:
    """A lamp's, if nothing blocked it."""
    cdef Sight sight = sight_of(&ground.view, False)
    cdef V3 position, to_light
    cdef vf w
    cdef vi lanes = meet_ground(slope, ground.view.perspective, x, y, &w)
    find_position(&sight, x, y, w, &position)
    cdef vf strength = incident(lamp, position, &to_light) * splat(luminance(lamp.color))
    return keep(lanes, strength * vmax(dot(to_light, splat_point(ground.up)), splat(0)))


cdef inline void count_blocked(const Ground* ground, const Sightlines* lines, Rays* rays, float* counts) noexcept nogil:
    """Cast the rays that wait, and add each that is blocked to its pixel's count."""
    cdef Verdict verdict
    cdef ShadowRay ray
    cdef int n, i, shift = first_bit(ground.sampling.count)
    cast_rays(lines.shadows, rays)
    for n in range(rays.count):
        verdict = verdict_on(rays.packets + n)
        for i in range(LANES if any_lane(verdict.doubtful) else 0):
            if ilane(verdict.doubtful & ~verdict.blocked, i):
                ray = ray_in_lane(lines, rays.starts + n, i, ground.up)
                set_ilane(&verdict.blocked, i, -is_blocked(lines.shadows, &ray))
            counts[(rays.starts[n].number + i) >> shift] -= ilane(verdict.blocked, i)
    rays.count = 0


cdef inline void darken(
    const Ground* ground, const Slope* slope, int lamp, vf share, int column, int row, float* out
) noexcept nogil:
    """Add the light that LANES pixels of a row lose with this share of a lamp's."""
    cdef const Lighting* lighting = ground.lighting
    cdef Spots centers = centers_of(ground.view.warp, column, row)
    cdef vf x = centers.x, y = centers.y, total = splat(luminance(lighting.ambient))
    cdef int k
    for k in range(lighting.lamp_count):
        total = total + light_on_ground(ground, slope, lighting.lamps + k, x, y)
    share = share * light_on_ground(ground, slope, lighting.lamps + lamp, x, y) / total
    share = keep(lt(splat(0), total) & lt(total, splat(1e38)), share)
    for k in range(min(<int> LANES, ground.view.width - column)):
        out[column + k] = min(out[column + k] + lane(share, k), <float> 1)


cdef inline void list_spots(const Ground* ground, int column, int row, float* xs, float* ys) noexcept nogil:
    """Under a lens: those of LANES pixels' samples, pixel by pixel."""
    cdef Spots spots
    cdef int s, i, samples = ground.sampling.count
    for s in range(samples):
        spots = sample_spots(ground.view.warp, &ground.sampling, samples, column, row, s)
        for i in range(LANES):
            xs[i * samples + s], ys[i * samples + s] = lane(spots.x, i), lane(spots.y, i)


cdef inline void shade_run(
    const Ground* ground, const Slope* slope, const Sightlines* lines, int lamp, int left, int row, float* out
) noexcept nogil:
    """Up to RUN pixels, for one lamp."""
    cdef int i, g, samples = ground.sampling.count, groups = groups_in(min(<int> RUN, ground.view.width - left))
    cdef Starts corners = corners_around(&ground.view, left, left + RUN, row)
    cdef vi lanes = meet_ground(slope, ground.view.perspective, corners.x, corners.y, &corners.w)
    if not any_lane(lanes) or (all_lanes(lanes) and passes_by(lines, &corners)):
        return
    cdef float across[LANES * MAX_SAMPLES]  # the samples of a group's pixels, from its first pixel's centre
    cdef float down[LANES * MAX_SAMPLES]
    for i in range(LANES * samples):
        across[i] = i // samples + sample_offset(ground.sampling.x[i % samples])
        down[i] = sample_offset(ground.sampling.y[i % samples])
    cdef float counts[RUN]
    cdef Rays rays
    cdef vf x, y, w
    rays.count = 0
    for g in range(groups):
        store(counts + g * LANES, splat(0))
        if ground.view.warp:
            list_spots(ground, left + g * LANES, row, across, down)
        for i in range(samples):
            x, y = load(across + i * LANES), load(down + i * LANES)
            if not ground.view.warp:
                x, y = splat(left + g * LANES) + x, splat(row) + y
            lanes = meet_ground(slope, ground.view.perspective, x, y, &w)
            add_rays(lines, x, y, w, lanes, (g * samples + i) * LANES, &rays)
        if rays.count + samples > PACKETS or g + 1 == groups:
            count_blocked(ground, lines, &rays, counts)
    for g in range(groups):
        if any_lane(lt(splat(0), load(counts + g * LANES))):
            darken(ground, slope, lamp, load(counts + g * LANES) / splat(samples), left + g * LANES, row, out)


cdef inline void shade_ground_row(const Ground* ground, int row, float* out) noexcept nogil:
    """`out` starts as zeros."""
    cdef Slope slope = slope_of(ground)
    cdef Sightlines lines
    cdef int k, run
    for k in range(ground.lighting.lamp_count):
        if casts_shadows(ground.lighting.shadows + k):
            lines = sightlines_of(&ground.view, ground.lighting.shadows + k)
            for run in range((ground.view.width + RUN - 1) // RUN):
                shade_run(ground, &slope, &lines, k, run * RUN, row, out)
