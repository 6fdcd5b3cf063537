# Filling: one triangle into a band's z-buffer, scanline by scanline.
#
# In: a triangle's edges and its Record. Out: its key and id at each sample where it is the nearest so far.
# Coverage is exact in integers. Depth comes from each pixel's own coordinates, never from a running sum.
# A first pass takes the samples that the triangle wins by more than its margin, and notes how close it came to a tie.
# In the rare case that it came within that, a second pass settles those samples (ties.pxd).

from libc.stdint cimport int32_t, int64_t

from core.vector cimport (
    LANES, Quad, all_equal, all_lanes, any_lane, below_noting_gap, bits, groups_in, ichoose, ilane, ile, iload, ilt,
    imax, imin, isplat, isplat_at, istore, lane, lane_numbers, rarely, specialised, splat, splat_at, spread, store,
    to_float, ule, vf, vi,
)
from scanline.band cimport Band, DepthPlane, Record, depth_plane, key_bias, tag_of
from scanline.clipping cimport Polygon
from scanline.screen cimport BACK, BAND_ROWS, MAX_SAMPLES, SUBPIXEL, Box, Sampling, Screen
from scanline.setup cimport Edges
from scanline.ties cimport beats_owners, margin_in_keys, margin_of
from scene.warp cimport Rectangle, Spots, Warp, rectangle_of, spots_at, spots_near


cdef enum:
    MAX_RANGES = 8


cdef struct Spans:
    # For one sample position, the columns from `left` up to `right` in each row of the band.
    int32_t left[BAND_ROWS]
    int32_t right[BAND_ROWS]


cdef struct Ranges:  # of columns, each from `left` up to `right`
    int count
    int left[MAX_RANGES]
    int right[MAX_RANGES]


cdef struct Extremes:  # of a face's nearness, over the part of its box that is in a band
    float nearest, farthest, margin


cdef struct Pen:  # what a triangle writes with
    vi bias, low_bias  # of its keys, and of those less its margin
    vi ids
    vi closest  # the least that a sample's old key has exceeded its low key by
    int id
    float margin


cdef inline float sample_offset(int position) noexcept nogil:
    """From the pixel's centre, in pixels."""
    return <float> (position - SUBPIXEL // 2) * <float> (1.0 / SUBPIXEL)


cdef inline Spots sample_spots(
    const Warp* warp, const Sampling* sampling, int samples, int x, int y, int s
) noexcept nogil:
    """Of sample s in LANES pixels from (x, y) on."""
    if samples == 1:
        return spots_at(warp, x, y)
    return spots_near(warp, x, y, sample_offset(sampling.x[s]), sample_offset(sampling.y[s]))


cdef inline vf nearness_at(DepthPlane depth, Spots spots) noexcept nogil:
    cdef vf base = splat(depth.value) + splat(depth.per_y) * (spots.y - splat(depth.y))
    return base + splat(depth.per_x) * (spots.x - splat(depth.x))


cdef inline Extremes extremes_of(const Screen* screen, const Band* band, int id, Box box) noexcept nogil:
    cdef DepthPlane depth = depth_plane(band.records + id)
    cdef float half = 0.5
    cdef float left = depth.per_x * (box.left - half - depth.x), right = depth.per_x * (box.right + half - depth.x)
    cdef float top = depth.per_y * (max(box.top, band.top) - half - depth.y)
    cdef float bottom = depth.per_y * (min(box.bottom + 1, band.bottom) - half - depth.y)
    cdef Rectangle r
    if screen.view.warp:
        box.top, box.bottom = max(box.top, band.top), min(box.bottom, band.bottom - 1)
        r = rectangle_of(screen.view.warp, box.left, box.right, box.top, box.bottom)
        left, right = depth.per_x * (r.left - depth.x), depth.per_x * (r.right - depth.x)
        top, bottom = depth.per_y * (r.top - depth.y), depth.per_y * (r.bottom - depth.y)
    cdef Extremes extremes
    extremes.nearest = depth.value + max(left, right) + max(top, bottom)
    extremes.farthest = depth.value + min(left, right) + min(top, bottom)
    extremes.margin = lane(margin_of(&screen.view, splat(depth.per_x), splat(depth.per_y), splat(extremes.nearest)), 0)
    return extremes


cdef inline int key_margin_of(Extremes extremes) noexcept nogil:
    return ilane(margin_in_keys(splat(extremes.margin), splat(extremes.farthest)), 0)


cdef inline Pen pen_for(const Band* band, int id, float margin, int key_margin) noexcept nogil:
    cdef Pen pen
    pen.bias, pen.ids, pen.closest = isplat(key_bias(tag_of(band.records + id))), isplat(id), isplat(-1)
    pen.low_bias, pen.id, pen.margin = pen.bias - key_margin, id, margin
    return pen


cdef inline bint met_a_tie(const Pen* pen) noexcept nogil:
    return any_lane(ule(pen.closest, (pen.bias - pen.low_bias) * 2))


cdef inline specialised test_and_write(
    const Screen* screen, const Band* band, Pen* pen, int32_t* keys, int32_t* ids, vi covered, vf nearness,
    bint settling,
) noexcept nogil:
    cdef vi doubled = bits(nearness) + bits(nearness), old = iload(keys), old_ids = iload(ids), wins
    if settling:
        wins = beats_owners(screen, band, pen.id, pen.margin, doubled + pen.bias, covered, keys - band.keys)
    else:
        wins = below_noting_gap(covered, old, doubled + pen.low_bias, &pen.closest)
    istore(keys, ichoose(wins, doubled + pen.bias, old))
    istore(ids, ichoose(wins, pen.ids, old_ids))


cdef inline int step_to_sample(const Edges* edges, int k, int i, const Sampling* sampling, int s) noexcept nogil:
    """What edge k of lane i gains from a pixel's centre to its sample s."""
    cdef int dx = sampling.x[s] - SUBPIXEL // 2, dy = sampling.y[s] - SUBPIXEL // 2
    return (edges.per_x[k][i] >> 8) * dx + (edges.per_y[k][i] >> 8) * dy


cdef inline specialised cover_small(
    const Screen* screen, const Band* band, const Edges* edges, int i, Pen* pen, int samples, bint settling
) noexcept nogil:
    """Test every sample in the box of lane i, which costs less than finding spans that are a few pixels long."""
    cdef Quad depth = spread(<const float*> &band.records[pen.id].nearness)
    cdef vi zero = isplat(0), inside
    cdef vi at_top[3]
    cdef vi value[3]
    cdef vi per_row[3]
    cdef vi per_sample[MAX_SAMPLES][3]  # from the first
    cdef vf across[MAX_SAMPLES]
    cdef float by_row[MAX_SAMPLES][BAND_ROWS]  # nearness is the sum of this and `across`
    cdef vf dx = to_float(lane_numbers()), first_dy = splat_at(edges.first_dy + i), dy, down
    cdef vf base = depth.x, per_x = depth.y, per_y = depth.z
    cdef Py_ssize_t at, stride = band.stride, plane = band.plane
    cdef int32_t* keys = band.keys
    cdef int32_t* owners = band.ids
    cdef int to_first, k, s, g, row
    cdef int x = edges.left[i], right = edges.right[i], rows = edges.bottom[i] - edges.top[i] + 1
    cdef Py_ssize_t first = (edges.top[i] - band.top) * stride
    for k in range(3):
        to_first = 0 if samples == 1 else step_to_sample(edges, k, i, &screen.sampling, 0)
        at_top[k] = isplat_at(edges.value[k] + i) + to_first + isplat_at(edges.per_x[k] + i) * lane_numbers()
        per_row[k] = isplat_at(edges.per_y[k] + i)
        for s in range(samples):
            per_sample[s][k] = isplat(step_to_sample(edges, k, i, &screen.sampling, s) - to_first) if s else zero
    for g in range(groups_in(BAND_ROWS)):
        if g * LANES == BAND_ROWS // 2 and rows <= BAND_ROWS // 2:  # one branch, where a count would be hard to predict
            break
        dy = first_dy + to_float(lane_numbers() + g * LANES)
        for s in range(samples):
            down = dy if samples == 1 else dy + splat(sample_offset(screen.sampling.y[s]))
            store(by_row[s] + g * LANES, base + per_y * down)
    while True:
        for s in range(samples):
            across[s] = per_x * (dx if samples == 1 else dx + splat(sample_offset(screen.sampling.x[s])))
        for k in range(3):
            value[k] = at_top[k]
        at = first + x
        for row in range(rows):
            for s in range(samples):
                inside = ile(
                    zero, (value[0] + per_sample[s][0]) | (value[1] + per_sample[s][1]) | (value[2] + per_sample[s][2])
                )
                test_and_write(
                    screen, band, pen, keys + at + s * plane, owners + at + s * plane, inside,
                    splat_at(by_row[s] + row) + across[s], settling,
                )
            for k in range(3):
                value[k] = value[k] + per_row[k]
            at += stride
        x += LANES
        if x > right:
            return
        dx = dx + splat(LANES)
        for k in range(3):
            at_top[k] = at_top[k] + isplat_at(edges.per_x[k] + i) * LANES


cdef inline void settle_small(const Screen* screen, const Band* band, const Edges* edges, int i, int id) noexcept nogil:
    cdef Pen pen = pen_for(band, id, edges.margin[i], 0)
    cover_small(screen, band, edges, i, &pen, screen.sampling.count, True)


cdef inline specialised fill_small(
    const Screen* screen, const Band* band, const Edges* edges, int i, int id, int samples
) noexcept nogil:
    cdef Pen pen = pen_for(band, id, 0, edges.key_margin[i])
    cover_small(screen, band, edges, i, &pen, samples, False)
    if rarely(met_a_tie(&pen)):
        settle_small(screen, band, edges, i, id)


cdef inline int64_t floor_divide(int64_t a, int64_t b) noexcept nogil:
    """For b > 0. C rounds towards zero."""
    return a // b - (a % b < 0)


cdef inline void walk_edges(
    const Screen* screen, const Band* band, const Polygon* polygon, int sample, Spans* spans
) noexcept nogil:
    """A sample on a left or top edge is in, and on a right or bottom edge out. Rows with no span get left ≥ right."""
    cdef int i, j, upper, lower, row, first, end, x, offset_y = screen.sampling.y[sample]
    cdef int64_t dx, dy, divisor, numerator, column, remainder, step, step_remainder
    cdef bint on_right, carry
    for i in range(groups_in(BAND_ROWS)):
        istore(spans.left + i * LANES, isplat(screen.view.width))
        istore(spans.right + i * LANES, isplat(0))
    for i in range(polygon.count):
        j = i + 1 if i + 1 < polygon.count else 0
        upper, lower = (i, j) if polygon.y_fixed[i] < polygon.y_fixed[j] else (j, i)
        first = max((polygon.y_fixed[upper] - offset_y + SUBPIXEL - 1) >> 8, band.top)
        end = min((polygon.y_fixed[lower] - offset_y + SUBPIXEL - 1) >> 8, band.bottom)
        if first >= end:
            continue
        on_right = (upper == i) == polygon.runs_clockwise
        dx, dy = polygon.x_fixed[lower] - polygon.x_fixed[upper], polygon.y_fixed[lower] - polygon.y_fixed[upper]
        # The first column whose sample is at or past the edge is the ceiling of a fraction, kept as quotient and rest.
        divisor = dy * SUBPIXEL
        numerator = (
            (polygon.x_fixed[upper] - screen.sampling.x[sample]) * dy
            + (first * SUBPIXEL + offset_y - polygon.y_fixed[upper]) * dx + divisor - 1
        )
        column, step = floor_divide(numerator, divisor), floor_divide(dx, dy)
        remainder, step_remainder = numerator - column * divisor, (dx - step * dy) * SUBPIXEL
        for row in range(first - band.top, end - band.top):
            x = <int> column
            if on_right:
                spans.right[row] = max(spans.right[row], min(x, screen.view.width))
            else:
                spans.left[row] = min(spans.left[row], max(x, 0))
            remainder += step_remainder
            carry = remainder >= divisor
            column += step + carry
            remainder -= divisor & -<int64_t> carry


cdef inline bint is_span_hidden(
    const int32_t* keys, Py_ssize_t x, Py_ssize_t right, const Pen* pen, vf base, vf per_x, vf dx
) noexcept nogil:
    """Whether the nearer end of a span is behind all that it covers, by more than its margin."""
    cdef vi first = bits(base + per_x * dx), last = bits(base + per_x * (dx + splat(right - x)))
    cdef vi high_bias = pen.bias + (pen.bias - pen.low_bias), farthest = iload(keys + max(x, right - LANES))
    while x + LANES < right:
        farthest, x = imin(farthest, iload(keys + x)), x + LANES
    return all_lanes(ilt(imax(first + first + high_bias, last + last + high_bias), farthest))


cdef inline specialised cover_spans(
    const Screen* screen, const Band* band, const Spans* spans, int sample, Box box, Pen* pen, bint settling,
    Py_ssize_t* filled,
) noexcept nogil:
    """As far as they are within the box."""
    cdef DepthPlane depth = depth_plane(band.records + pen.id)
    cdef vf dx, base, per_x = splat(depth.per_x)
    cdef vf first_dx = to_float(lane_numbers()) + splat(sample_offset(screen.sampling.x[sample]))
    cdef float offset_y = sample_offset(screen.sampling.y[sample])
    cdef int32_t* keys
    cdef int32_t* ids
    cdef Py_ssize_t x, right, row, top = band.top, stride = band.stride
    cdef vi nearness
    cdef bint shortcuts = screen.shortcuts and not settling
    cdef bint likely_hidden = shortcuts and tag_of(band.records + pen.id) & BACK
    cdef int32_t* first_keys = band.keys + sample * band.plane
    cdef int32_t* first_ids = band.ids + sample * band.plane
    for row in range(max(box.top - top, 0), min(box.bottom + 1, band.bottom) - top):
        x, right = max(spans.left[row], box.left), min(spans.right[row], box.right + 1)
        if x >= right:
            continue
        keys, ids, filled[0] = first_keys + row * stride, first_ids + row * stride, filled[0] + right - x
        base = splat(depth.value + depth.per_y * ((<float> (top + row) - depth.y) + offset_y))
        dx = first_dx + splat(<float> x - depth.x)  # sixteenths of a pixel, so every sum is exact
        if likely_hidden and ids[x] and is_span_hidden(keys, x, right, pen, base, per_x, dx):
            continue
        while shortcuts and x + LANES < right and all_equal(ids + x, 0):  # there is nothing to test against
            nearness = bits(base + per_x * dx)
            istore(keys + x, nearness + nearness + pen.bias)
            istore(ids + x, pen.ids)
            x, dx = x + LANES, dx + splat(LANES)
        while x + LANES < right:
            test_and_write(screen, band, pen, keys + x, ids + x, isplat(-1), base + per_x * dx, settling)
            x, dx = x + LANES, dx + splat(LANES)
        test_and_write(
            screen, band, pen, keys + x, ids + x, ilt(lane_numbers(), isplat(right - x)), base + per_x * dx, settling
        )


cdef inline void settle_spans(
    const Screen* screen, const Band* band, const Spans* spans, int sample, Box box, int id, float margin
) noexcept nogil:
    cdef Pen pen = pen_for(band, id, margin, 0)
    cdef Py_ssize_t unused = 0
    cover_spans(screen, band, spans, sample, box, &pen, True, &unused)


cdef inline Py_ssize_t fill_large(
    const Screen* screen, const Band* band, const Polygon* polygon, Box box, int id, const Ranges* columns
) noexcept nogil:
    """Within those columns, or everywhere if they are NULL. Returns how many samples it covered."""
    cdef Extremes extremes = extremes_of(screen, band, id, box)
    cdef Pen pen = pen_for(band, id, 0, key_margin_of(extremes))
    cdef Spans spans
    cdef Py_ssize_t filled = 0
    cdef int s, i
    for s in range(screen.sampling.count):
        walk_edges(screen, band, polygon, s, &spans)
        for i in range(columns.count if columns else 1):
            if columns:
                box.left, box.right = columns.left[i], columns.right[i] - 1
            pen.closest = isplat(-1)
            cover_spans(screen, band, &spans, s, box, &pen, False, &filled)
            if rarely(met_a_tie(&pen)):
                settle_spans(screen, band, &spans, s, box, id, extremes.margin)
    return filled


cdef inline vi keys_along(const Screen* screen, const Record* record, int x, int y, int sample) noexcept nogil:
    """What the fills work out for LANES pixels from (x, y)."""
    cdef DepthPlane depth = depth_plane(record)
    cdef vf dx = to_float(lane_numbers()) + splat((<float> x - depth.x) + sample_offset(screen.sampling.x[sample]))
    cdef float dy = (<float> y - depth.y) + sample_offset(screen.sampling.y[sample])
    cdef vi nearness = bits(splat(depth.value + depth.per_y * dy) + splat(depth.per_x) * dx)
    if screen.view.warp:
        nearness = bits(
            nearness_at(depth, sample_spots(screen.view.warp, &screen.sampling, screen.sampling.count, x, y, sample))
        )
    return nearness + nearness + key_bias(tag_of(record))
