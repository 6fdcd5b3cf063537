# From samples to pixels, where every surface is opaque.
#
# In: a band's ids. Out: its rows of the canvas.
# Each triangle at a pixel is shaded once, and weighted by the share of the pixel's samples that it holds. A pixel adds
# its triangles up in the order of their first samples, so its neighbours in a vector cannot change the sum.

from libc.stdint cimport int32_t

from pipeline cimport MAX_SAMPLES, Band, Group, Pass
from resolve cimport put, put_background
from shade cimport grey, has_opacity, shade
from vector cimport (
    LANES, V3, all_lanes, any_lane, clamp, greatest, groups_in, ichoose, ieq, iload, isplat, lane_numbers, plus, scaled,
    specialised, splat, to_float, v3, vf, vi,
)
from workers cimport DONE, STOPPED, interrupted


cdef enum:
    BATCH = 32  # groups, which stay in the first-level cache
    CALLBACK_BATCH = 2048  # enough for NumPy's cost per call not to count


cdef inline int batch_size(const Pass* job) noexcept nogil:
    return CALLBACK_BATCH if job.shading.callback else BATCH


cdef inline int write_batch(const Pass* job, const Band* band, Group* groups, int count) noexcept nogil:
    if shade(job, band, groups, count) != DONE:
        return STOPPED
    cdef float ceiling = job.shading.ceiling
    cdef bint see_through = has_opacity(job) and not job.layered
    cdef V3 light = grey(0), c
    cdef vf weight, coverage = splat(0)
    cdef const Group* group
    cdef int g
    for g in range(count):
        group = groups + g
        c, weight = group.color, group.weight * group.opacity if see_through else group.weight
        c = v3(clamp(c.x, 0, ceiling), clamp(c.y, 0, ceiling), clamp(c.z, 0, ceiling))
        light, coverage = plus(light, scaled(c, weight)), coverage + weight
        if group.last:
            put(&job.canvas, group.column, group.row, light, coverage)
            light, coverage = grey(0), splat(0)
    return DONE


cdef inline specialised split_pixels(vi* ids, int samples, int x, int y, Group* groups, int* count) noexcept nogil:
    """Append a group for each pixel's first triangle, then one for its second, until `ids` has none left."""
    cdef vi zero = isplat(0), chosen, matches, same, rest, vacant, filler
    cdef Group* group
    cdef int s
    while True:
        chosen, matches, rest = ids[samples - 1], zero, zero
        for s in range(samples - 2, -1, -1):
            chosen = ichoose(ieq(ids[s], zero), chosen, ids[s])
        for s in range(samples):
            same = ieq(ids[s], chosen)
            matches, ids[s] = matches - same, ids[s] & ~same
            rest = rest | ids[s]
        vacant, filler = ieq(chosen, zero), isplat(greatest(chosen))
        group = groups + count[0]
        count[0] += 1
        group.record = chosen | (vacant & filler)
        group.uniform = all_lanes(vacant | ieq(chosen, filler))
        group.weight = to_float(matches & ~vacant) * splat(<float> 1 / samples)
        group.x, group.y = to_float(lane_numbers() + x), splat(y)
        group.column, group.row = x, y
        group.last = samples == 1 or not any_lane(~ieq(rest, zero))
        if group.last:
            return


cdef inline specialised paint_rows(Pass* job, const Band* band, int samples, int* status) noexcept nogil:
    cdef Group* groups = <Group*> band.scratch.groups.data
    cdef const int32_t* row
    cdef vi ids[MAX_SAMPLES]
    cdef vi some
    cdef int x, y, s, blank_from, count = 0, full = batch_size(job)
    cdef int start = band.left - band.left % LANES, end = band.right
    cdef Py_ssize_t plane = band.plane
    cdef bint drawn = False
    for y in range(band.top, band.bottom):
        row, x, blank_from = band.ids + (y - band.top) * band.stride, start, 0
        while x < end:
            some = isplat(0)
            for s in range(samples):
                ids[s] = iload(row + s * plane + x)
                some = some | ids[s]
            if not all_lanes(ieq(some, isplat(0))):
                if blank_from < x:
                    put_background(&job.canvas, blank_from, x, y)
                blank_from, drawn = x + LANES, True
                split_pixels(ids, samples, x, y, groups, &count)
                if count >= full:
                    status[0], count = write_batch(job, band, groups, count), 0
                    if status[0] != DONE:
                        return
            x += LANES
        put_background(&job.canvas, blank_from, groups_in(job.view.width) * LANES, y)
        if job.shading.lamp_count > 8 and interrupted(band.worker):  # fewer cannot make a band take long
            status[0] = STOPPED
            return
    status[0] = write_batch(job, band, groups, count)
    if drawn:
        job.drawn = True


cdef inline int paint_band(Pass* job, const Band* band) noexcept nogil:
    cdef int status = DONE
    if job.samples == 1:
        paint_rows(job, band, 1, &status)
    elif job.samples == 4:
        paint_rows(job, band, 4, &status)
    else:
        paint_rows(job, band, 8, &status)
    return status
