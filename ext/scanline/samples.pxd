# From samples to pixels, where every surface is opaque.
#
# In: a band's ids. Out: its rows of the canvas.
# Each triangle at a pixel is shaded once, and weighted by the share of the pixel's samples that it holds. A pixel adds
# its triangles up in the order of their first samples, so its neighbours in a vector cannot change the sum.
# Spans of one triangle go in a batch of their own, which needs no weights.

from libc.stdint cimport int32_t, uint8_t

from core.vector cimport (
    LANES, V3, all_equal, any_lane, choose3, clamp3, greatest, groups_in, ichoose, ieq, iload, isplat, keep,
    lane_numbers, lt, plus, rarely, scaled, specialised, splat, splat3, store, store_triples, to_float, vf, vi,
)
from core.workers cimport DONE, OUT_OF_MEMORY, STOPPED, interrupted
from film.canvas cimport Canvas
from film.resolve cimport BRIGHTEST, Pixels, bare_pixels, codes_of, put, put_background
from film.tone cimport displayed
from scanline.band cimport Band
from scanline.corners cimport LIGHT, NORMALS, corner_table
from scanline.fragments cimport LISTING, TAKING, Batch, Group, Span, batch_size, has_opacity, is_at, is_slow
from scanline.painter cimport Painter, open_batches, shade_batch
from scanline.plain_pixels cimport (
    AHEAD, color_of, image_of, may_end_at_sums, needs_only_interpolation, write_from_sums, write_group,
    write_interpolated, write_plain,
)
from scanline.screen cimport MAX_SAMPLES
from scanline.shade cimport has_whole_color, sole_reflectance
from shading.reflection cimport Reflectance


cdef inline void add_fragments(Pixels* pixels, V3 color, vf weight, bint linear, bint neutral) noexcept nogil:
    """`light` is only kept up if `linear`."""
    pixels.clamped = plus(pixels.clamped, scaled(displayed(color, neutral), weight))
    pixels.coverage = pixels.coverage + weight
    if linear:
        pixels.light = plus(pixels.light, scaled(clamp3(color, 0, BRIGHTEST), weight))


cdef inline void write_floats(const Canvas* canvas, const Group* groups, int count) noexcept nogil:
    """`linear` and `alpha`, for groups that hide all of the background."""
    cdef float* linear = canvas.linear
    cdef float* alpha = canvas.alpha
    cdef Py_ssize_t width = canvas.width
    cdef V3 light
    cdef int g
    for g in range(count if linear else 0):
        light = clamp3(groups[g].color, 0, BRIGHTEST)
        store_triples(linear + 3 * (groups[g].row * width + groups[g].column), light.x, light.y, light.z)
    for g in range(count if alpha else 0):
        store(alpha + groups[g].row * width + groups[g].column, splat(1))


cdef inline int write_spans(Painter* painter, const Band* band, Batch* batch) noexcept nogil:
    if needs_only_interpolation(painter, batch):
        write_interpolated(painter, band, batch)
        batch.count = batch.span_count = 0
        return DONE
    batch.ends_at_sums = may_end_at_sums(painter, batch)
    if shade_batch(painter, band, batch) != DONE:
        return STOPPED
    cdef const Canvas* canvas = &painter.canvas
    cdef bint see_through = has_opacity(&painter.shader) and not painter.shader.layered
    cdef const Group* group
    cdef Pixels pixels
    cdef int g, count = 0 if is_at(&painter.shader, LISTING) else batch.count
    batch.count = batch.span_count = 0
    if batch.ends_at_sums:
        write_from_sums(painter, batch.groups, count)
        return DONE
    cdef bint opaque_codes = canvas.color and not canvas.neutral and painter.shader.screen.shortcuts
    if (canvas.plain or opaque_codes) and not see_through:
        write_floats(canvas, batch.groups, count)
        write_plain(canvas, batch.groups, count)
        return DONE
    for g in range(count):
        group, pixels = batch.groups + g, bare_pixels()
        add_fragments(&pixels, group.color, group.surface.opacity if see_through else splat(1), True, canvas.neutral)
        put(canvas, group.column, group.row, &pixels)
    return DONE


cdef inline specialised resolve_mixed(
    const Painter* painter, const Batch* batch, const Reflectance* sole
) noexcept nogil:
    """For a shaded batch. `sole` is as for `color_of`."""
    cdef const Canvas* canvas = &painter.canvas
    cdef const uint8_t* srgb = canvas.srgb
    cdef bint linear = canvas.linear != NULL, neutral = canvas.neutral
    cdef bint see_through = has_opacity(&painter.shader) and not painter.shader.layered
    cdef V3 color, background = splat3(canvas.background)
    cdef Canvas image = image_of(canvas)
    cdef Pixels whole, pixels = bare_pixels()
    cdef vf weight
    cdef Group* groups = batch.groups
    cdef Group* group
    cdef Group* done
    cdef int g, finished = 0, last_direct = canvas.width - LANES if canvas.plain else -1
    cdef bint all_or_nothing = painter.shader.screen.sampling.count == 1 and not see_through
    for g in range(0 if is_at(&painter.shader, LISTING) else batch.count):
        group = groups + g
        color = color_of(group, sole)
        if all_or_nothing and group.column <= last_direct:
            color = choose3(lt(splat(0), group.weight), color, background)
        else:
            weight = group.weight * group.surface.opacity if see_through else group.weight
            add_fragments(&pixels, color, weight, linear, neutral)
            if not group.last:
                continue
            if group.column > last_direct:
                whole, pixels = pixels, bare_pixels()  # a copy, so that the sums can stay in registers
                put(canvas, group.column, group.row, &whole)
                continue
            color, pixels = plus(pixels.clamped, scaled(background, splat(1) - pixels.coverage)), bare_pixels()
        done = groups + finished  # the groups before this one are free to hold what is finished
        done.color, done.column, done.row = codes_of(srgb, color), group.column, group.row
        finished += 1
        if finished > AHEAD:
            write_group(&image, srgb, done - <int> AHEAD)
    for g in range(max(finished - <int> AHEAD, 0), finished):
        write_group(&image, srgb, groups + g)


cdef inline int write_mixed(Painter* painter, const Band* band, Batch* batch) noexcept nogil:
    cdef Reflectance sole
    batch.ends_at_sums = may_end_at_sums(painter, batch)
    if shade_batch(painter, band, batch) != DONE:
        return STOPPED
    if batch.ends_at_sums:
        sole = sole_reflectance(&painter.shader)
        resolve_mixed(painter, batch, &sole)
    else:
        resolve_mixed(painter, batch, NULL)
    batch.count = 0
    return DONE


cdef inline specialised split_pixels(
    const int32_t* row, Py_ssize_t plane, int samples, int x, int y, Batch* batch
) noexcept nogil:
    """Append a group for each pixel's first triangle, then one for its second, until none has any left."""
    cdef vi zero = isplat(0), chosen, matches, same, rest, vacant
    cdef vi ids[MAX_SAMPLES]
    cdef Group* group
    cdef int s
    for s in range(samples):
        ids[s] = iload(row + s * plane + x)
    while True:
        chosen, matches, rest = ids[samples - 1], zero, zero
        for s in range(samples - 2, -1, -1):
            chosen = ichoose(ieq(ids[s], zero), chosen, ids[s])
        for s in range(samples):
            same = ieq(ids[s], chosen)
            matches, ids[s] = matches - same, ids[s] & ~same
            rest = rest | ids[s]
        vacant = ieq(chosen, zero)
        group = batch.groups + batch.count
        batch.count += 1
        if samples > 1 or rarely(any_lane(vacant)):
            chosen = chosen | (vacant & isplat(greatest(chosen)))
        group.record = chosen
        group.weight = keep(~vacant, splat(1) if samples == 1 else to_float(matches) * splat(<float> 1 / samples))
        group.x, group.y = splat(x) + to_float(lane_numbers()), splat(y)
        group.column, group.row = x, y
        group.last = samples == 1 or not any_lane(~ieq(rest, zero))
        if group.last:
            return


cdef inline bint all_are(const int32_t* ids, Py_ssize_t plane, int samples, int groups, int32_t id) noexcept nogil:
    cdef bint same = True
    cdef int s, g
    for g in range(groups):
        for s in range(samples):
            same &= all_equal(ids + s * plane + g * LANES, id)
    return same


cdef inline specialised paint_rows(Painter* painter, const Band* band, int samples, int* status) noexcept nogil:
    cdef int x, y, _g, id, start, last, full = batch_size(&painter.shader)
    cdef int left = band.left - band.left % LANES, end = band.right
    cdef Batch mixed, solid
    if not open_batches(&painter.shader, band.scratch, &mixed, &solid):
        status[0] = OUT_OF_MEMORY
        return
    if not is_at(&painter.shader, TAKING):  # which interpolates little or nothing
        mixed.corner_table = corner_table(&painter.shader, band, LIGHT if has_whole_color(&painter.shader) else NORMALS)
        solid.corner_table = mixed.corner_table
    cdef bint slow = is_slow(&painter.shader)
    # Among small triangles a span of one group is too unpredictable to be worth a branch.
    cdef int shortest = 2 if samples == 1 else 1, last_whole = painter.canvas.width - LANES
    cdef const int32_t* row
    cdef Py_ssize_t plane = band.plane
    cdef bint drawn = False, writes = not is_at(&painter.shader, LISTING)
    cdef Group* group
    for y in range(band.top, band.bottom):
        row, x, start = band.ids + (y - band.top) * band.stride, left, 0
        while x < end:
            id = row[x]
            if id == 0 and all_are(row + x, plane, samples, 1, 0):
                x += LANES
                continue
            if start < x and writes:
                put_background(&painter.canvas, start, x, y)
            start, drawn = x, True
            if all_are(row + x, plane, samples, shortest, id) and x + (shortest - 1) * LANES <= last_whole:
                group, last = solid.groups + solid.count, min(last_whole, start + (full - solid.count) * LANES - 1)
                for _g in range(shortest):
                    group.column, group.row = x, y
                    group, x = group + 1, x + LANES
                while x <= last and all_are(row + x, plane, samples, 1, id):
                    group.column, group.row = x, y
                    group, x = group + 1, x + LANES
                solid.spans[solid.span_count] = Span(record=id, column=start, row=y, count=groups_in(x - start))
                solid.span_count += 1
                solid.count += groups_in(x - start)
                if solid.count >= full and write_spans(painter, band, &solid) != DONE:
                    return
            else:
                split_pixels(row, plane, samples, x, y, &mixed)
                x += LANES
                if mixed.count >= full and write_mixed(painter, band, &mixed) != DONE:
                    return
            start = x
        if writes:
            put_background(&painter.canvas, start, groups_in(painter.canvas.width) * LANES, y)
        if slow and interrupted(band.worker):
            return
    status[0] = write_spans(painter, band, &solid) or write_mixed(painter, band, &mixed)
    if drawn:
        painter.drawn = True


cdef inline int paint_band(Painter* painter, const Band* band) noexcept nogil:
    cdef int status = STOPPED
    if painter.shader.screen.sampling.count == 1:
        paint_rows(painter, band, 1, &status)
    elif painter.shader.screen.sampling.count == 4:
        paint_rows(painter, band, 4, &status)
    else:
        paint_rows(painter, band, 8, &status)
    return status
