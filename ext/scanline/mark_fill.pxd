# Filling: marks into a band's z-buffer of marks, wherever its opaque faces do not hide them.
#
# In: a scanned Band, and a run of one set's marks. Out: their samples and records in the MarkBand.
# Discs and strokes cover samples by exact integers (docs/conventions.md). Of marks at one depth, the first stays.

from libc.math cimport ceil, fabs, floor, sqrt
from libc.stdint cimport int32_t, int64_t

from core.points cimport greater, lesser
from core.vector cimport (
    LANES, Quad, any_lane, bits, ichoose, ieq, ile, iload, ilt, isplat, istore, lane_numbers, le, lt, make4, prefetch,
    specialised, splat, splat4, to_float, vf, vi, vmax,
)
from scanline.balls cimport BallHit, meet_ball
from scanline.band cimport Band
from scanline.fill cimport sample_offset
from scanline.interpolate cimport Sight, sight_of
from scanline.mark_bins cimport Bin
from scanline.mark_depth cimport BENEATH, Shapes, Spine, has_nearer_plane, ideal_spine_at, shape_of, spine_at, way_along
from scanline.marks cimport (
    BALL, DISC, STROKE, End, MarkBand, MarkKind, MarkRecord, MarkSet, Placed, place_point, place_stroke, vertex_at,
)
from scanline.screen cimport GUARD, MAX_SAMPLES, SUBPIXEL, Sampling, Screen
from scanline.ties cimport nearness_of_keys
from scanline.view cimport View, nearness


cdef enum:
    FETCHED_AHEAD = 12  # marks
    LONG = 1024  # pixels
    FAR_INSIDE = 1 << 30  # an edge function is cut off here, which no step within a vector can outweigh


cdef struct Bend:  # under a lens: the piece in hand, in the real picture and in the ideal one
    Shapes shape
    Quad spine


cdef struct Nib:  # what a set's marks write with
    const Band* band
    int32_t* keys
    int32_t* ids
    Py_ssize_t stride, plane
    int width, top, bottom
    bint meets_faces
    const Bend* bend  # or NULL
    vf lift_factor, lift  # to nearness
    vi bias, id
    vi won  # not 0 once the mark in hand has taken a sample


cdef inline Nib nib_for(const View* view, const Band* band, const MarkBand* layer, const MarkSet* set) noexcept nogil:
    """A mark is lifted by a share of a pixel, to clear the next face of a curved surface. A point clears its lines."""
    cdef Nib nib
    nib.band, nib.keys, nib.ids, nib.stride, nib.plane = band, layer.keys, layer.ids, band.stride, band.plane
    nib.width, nib.top, nib.bottom, nib.bend = view.width, band.top, band.bottom, NULL
    nib.meets_faces, nib.bias = band.left < band.right and not set.on_top, isplat(0 if set.on_top else BENEATH)
    cdef double pixel = 0 if view.exact_depth or set.kind == BALL else min(view.pixel_size, 1.0 / 256)
    cdef double lift = (pixel + 2e-6) * (0.5 if set.kind == STROKE else 0.75)
    nib.lift_factor = splat(1 + lift if view.perspective else 1)
    nib.lift = splat(lift * view.back if view.perspective else lift)
    return nib


cdef inline vf lifted(const Nib* nib, vf own) noexcept nogil:
    return vmax(own * nib.lift_factor + nib.lift, splat(0))


cdef inline specialised take_samples(Nib* nib, Py_ssize_t at, vi covered, vf own, Spine spine) noexcept nogil:
    """`own` is the mark's nearness, lifted."""
    cdef vi keys = bits(own) + nib.bias, old = iload(nib.keys + at), wins = covered & ilt(old, keys), behind
    if nib.meets_faces:
        behind = wins & ~ieq(iload(nib.band.ids + at), isplat(0))
        behind = behind & lt(own, nearness_of_keys(iload(nib.band.keys + at)))
        if any_lane(behind):
            if nib.bend:
                spine = ideal_spine_at(nib.bend.spine, way_along(&nib.bend.shape, spine.x, spine.y))
            wins = wins & ~(behind & has_nearer_plane(nib.band, at, spine, own))
    istore(nib.keys + at, ichoose(wins, keys, old))
    istore(nib.ids + at, ichoose(wins, nib.id, iload(nib.ids + at)))
    nib.won = nib.won | wins


cdef inline float centered(int32_t fixed) noexcept nogil:
    """In pixels from the centre of the first."""
    return <float> (fixed - SUBPIXEL // 2) * <float> (1.0 / SUBPIXEL)


cdef inline specialised fill_disc(
    Nib* nib, const Sampling* sampling, End center, float own, int radius
) noexcept nogil:
    """Each sample position gets a square of the same size, so that the loops' ends are predicted."""
    cdef int s, x, y, dy, left, top, right, bottom, side = (2 * radius + SUBPIXEL - 1) >> 8
    cdef Spine spine = Spine(x=splat(centered(center.x_fixed)), y=splat(centered(center.y_fixed)))
    cdef vf level = lifted(nib, splat(own))
    cdef vi dx
    for s in range(sampling.count):
        left = ((center.x_fixed - radius - sampling.x[s]) >> 8) + 1
        top = ((center.y_fixed - radius - sampling.y[s]) >> 8) + 1
        x, right, bottom = max(left, 0), min(left + side, nib.width), min(top + side, nib.bottom)
        while x < right:
            dx = lane_numbers() * <int> SUBPIXEL + (x * SUBPIXEL + sampling.x[s] - center.x_fixed)
            for y in range(max(top, nib.top), bottom):
                dy = y * SUBPIXEL + sampling.y[s] - center.y_fixed
                take_samples(
                    nib, s * nib.plane + (y - nib.top) * nib.stride + x,
                    ilt(dx * dx, isplat(radius * radius - dy * dy)), level, spine,
                )
            x += LANES


cdef struct Side:  # of a stroke's rectangle. It admits a sample where per_x·x + per_y·y + value + offsets[sample] ≥ 0.
    int64_t per_x, per_y, value
    vi offsets[MAX_SAMPLES]  # for each lane


cdef inline specialised set_side(
    Side* side, const Sampling* sampling, End origin, int64_t a, int64_t b, int64_t c
) noexcept nogil:
    """From a·dx + b·dy + c in 1/256 pixel. Only a top or a left side keeps the samples that lie on it."""
    c -= a * origin.x_fixed + b * origin.y_fixed + (1 - ((a > 0) | ((a == 0) & (b > 0))))
    side.per_x, side.per_y, side.value = a, b, c >> 8
    cdef int s
    for s in range(sampling.count):
        side.offsets[s] = lane_numbers() * <int> a + <int> (((c & 255) + a * sampling.x[s] + b * sampling.y[s]) >> 8)


cdef inline specialised fill_rectangle(
    Nib* nib, const Sampling* sampling, const Placed* p, const MarkRecord* record, int radius, bint is_long
) noexcept nogil:
    """Unless the stroke `is_long`, its sides' values near it fit in an int32."""
    cdef int64_t dx = p.end.x_fixed - p.start.x_fixed, dy = p.end.y_fixed - p.start.y_fixed
    cdef int64_t squared = dx * dx + dy * dy, reach = radius * <int64_t> sqrt(<double> squared)
    cdef Side sides[4]
    set_side(sides, sampling, p.start, -dy, dx, reach)
    set_side(sides + 1, sampling, p.start, dy, -dx, reach)
    set_side(sides + 2, sampling, p.start, dx, dy, 0)
    set_side(sides + 3, sampling, p.start, -dx, -dy, squared)

    # Each row is searched only about where the spine crosses its middle. These are in pixels, as a record's are.
    cdef int spread = sampling.high - SUBPIXEL // 2  # of a pixel's samples from its centre
    cdef double per_dy = 1 / <double> dy if dy else 0, slope = dx * per_dy, middle
    cdef double half = ((reach + spread * fabs(dx)) * fabs(per_dy) + spread + 1) / <int> SUBPIXEL if dy else GUARD * 2.0
    cdef double least = max(((min(p.start.x_fixed, p.end.x_fixed) - radius - sampling.high - 1) >> 8) + 1, 0)
    cdef double most = min((max(p.start.x_fixed, p.end.x_fixed) + radius - sampling.low) >> 8, nib.width - 1)
    cdef int top = max(((min(p.start.y_fixed, p.end.y_fixed) - radius - sampling.high - 1) >> 8) + 1, nib.top)
    cdef int bottom = min(((max(p.start.y_fixed, p.end.y_fixed) + radius - sampling.low) >> 8) + 1, nib.bottom)

    cdef Shapes shape = shape_of(record)
    cdef vf farthest = lifted(nib, shape.start.z), nearest = lifted(nib, shape.start.z + shape.step.z)
    cdef vf rate = (nearest - farthest) * shape.step.w, per_x = shape.step.x * rate, per_y = shape.step.y * rate
    cdef vf across[MAX_SAMPLES]
    cdef vf down[MAX_SAMPLES]
    cdef vf rises[MAX_SAMPLES]
    cdef int k, s, x, y, last
    for s in range(sampling.count):
        across[s], down[s] = splat(sample_offset(sampling.x[s])), splat(sample_offset(sampling.y[s]))
        rises[s] = farthest + (per_x * across[s] + per_y * down[s])

    cdef vi values[4]
    cdef vi outside
    cdef vf columns, row, rise
    cdef int64_t value
    for y in range(top, bottom):
        middle, row = centered(p.start.x_fixed) + slope * (y - <double> centered(p.start.y_fixed)), splat(y)
        x = <int> ceil(lesser(greater(middle - half, least), GUARD))
        last = <int> floor(greater(lesser(middle + half, most), -1))
        while x <= last:
            for k in range(4):
                value = sides[k].per_x * x + sides[k].per_y * y + sides[k].value
                values[k] = isplat(min(max(value, -<int64_t> FAR_INSIDE), <int64_t> FAR_INSIDE) if is_long else value)
            columns = to_float(lane_numbers() + x)
            rise = (columns - shape.start.x) * per_x + (row - shape.start.y) * per_y
            for s in range(sampling.count):
                outside = (values[0] + sides[0].offsets[s]) | (values[1] + sides[1].offsets[s])
                outside = outside | (values[2] + sides[2].offsets[s]) | (values[3] + sides[3].offsets[s])
                take_samples(
                    nib, s * nib.plane + (y - nib.top) * nib.stride + x, ile(isplat(0), outside),
                    vmax(rises[s] + rise, farthest),
                    spine_at(&shape, way_along(&shape, columns + across[s], row + down[s])),
                )
            x += LANES


cdef inline specialised take_ball(
    Nib* nib, const View* view, const Sight* sight, const Shapes* shape, Py_ssize_t at, vi lanes, Spine sample
) noexcept nogil:
    cdef BallHit hit = meet_ball(sight, shape, sample.x, sample.y)
    take_samples(
        nib, at, hit.met & le(splat(view.near), hit.depth) & lanes,
        lifted(nib, splat(1) / hit.depth - sight.back if view.perspective else sight.back - hit.depth), sample,
    )


cdef inline specialised fill_ball(
    Nib* nib, const Sampling* sampling, const View* view, const Placed* p, const MarkRecord* record
) noexcept nogil:
    cdef Sight sight = sight_of(view, False)
    cdef Shapes shape = shape_of(record)
    cdef Spine sample
    cdef int s, x, y, right, bottom
    for s in range(sampling.count):
        right = min(((p.start.x_fixed + p.reach_x - sampling.x[s]) >> 8) + 1, nib.width)
        bottom = min(((p.start.y_fixed + p.reach_y - sampling.y[s]) >> 8) + 1, nib.bottom)
        for y in range(max(((p.start.y_fixed - p.reach_y - sampling.y[s]) >> 8) + 1, nib.top), bottom):
            x = max(((p.start.x_fixed - p.reach_x - sampling.x[s]) >> 8) + 1, 0)
            while x < right:
                sample.x = to_float(lane_numbers() + x) + splat(sample_offset(sampling.x[s]))
                sample.y = splat(<float> y + sample_offset(sampling.y[s]))
                take_ball(
                    nib, view, &sight, &shape, s * nib.plane + (y - nib.top) * nib.stride + x,
                    ilt(lane_numbers(), isplat(right - x)), sample,
                )
                x += LANES


cdef inline specialised set_start(
    const View* view, const MarkSet* set, End start, bint ball, MarkRecord* record
) noexcept nogil:
    """All of a point's shape, and the start of a stroke's."""
    record.start = make4(centered(start.x_fixed), centered(start.y_fixed), nearness(view, start.z), 0)
    record.step = splat4(0)
    cdef double radius
    if ball:
        radius = set.radius / view.unit
        record.step = make4(min((start.z if view.perspective else 1) / radius, 1e15), start.z, radius, -1)


cdef inline specialised fill_mark(
    Nib* nib, const Sampling* sampling, const View* view, MarkKind kind, const MarkSet* set, const Placed* p,
    bint joined, MarkRecord* record,
) noexcept nogil:
    """Also sets the record's shape. A stroke that is `joined` to another needs no cap at its start."""
    cdef float near_start = nearness(view, p.start.z), near_end
    cdef double dx, dy
    set_start(view, set, p.start, kind == BALL, record)
    if kind == BALL:
        fill_ball(nib, sampling, view, p, record)
        return
    if not joined:
        fill_disc(nib, sampling, p.start, near_start, set.radius_fixed)
    if kind == DISC:
        return
    near_end = nearness(view, p.end.z)
    dx, dy = <double> (p.end.x_fixed - p.start.x_fixed) / 256, <double> (p.end.y_fixed - p.start.y_fixed) / 256
    record.start_share, record.end_share = p.start.share if dx or dy else p.end.share, p.end.share
    fill_disc(nib, sampling, p.end, near_end, set.radius_fixed)
    if dx or dy:
        record.step = make4(dx, dy, near_end - near_start, 1 / (dx * dx + dy * dy))
        fill_rectangle(nib, sampling, p, record, set.radius_fixed, fabs(dx) + fabs(dy) > LONG)


cdef inline specialised fill_run(
    View view, Sampling sampling, int samples, MarkKind kind, const MarkSet* set, Bin run, int listed, Nib nib,
    MarkBand* layer,
) noexcept nogil:
    """Marks of one set. `listed` of the bin's numbers from the run's first on are in that set."""
    cdef int i, index, count = layer.record_count, left = layer.left, right = layer.right
    cdef MarkRecord* record
    cdef Placed p
    sampling.count = samples
    for i in range(run.count):
        index = run.numbers[min(i + <int> FETCHED_AHEAD, listed - 1)] - set.first
        prefetch(set.positions + 3 * vertex_at(set, index, 0))
        index, record = run.numbers[i] - set.first, layer.records + count
        if not (place_stroke(&view, set, index, &p) if kind == STROKE else place_point(&view, set, index, &p)):
            continue
        nib.id, nib.won, record.set, record.index = isplat(count), isplat(0), set, index
        fill_mark(&nib, &sampling, &view, kind, set, &p, False, record)
        count += any_lane(nib.won)
        left = min(left, (min(p.start.x_fixed, p.end.x_fixed) - p.reach_x) >> 8)
        right = max(right, ((max(p.start.x_fixed, p.end.x_fixed) + p.reach_x) >> 8) + 1)
    layer.record_count, layer.left, layer.right = count, max(left, 0), min(right, view.width + <int> LANES)


cdef inline void fill_some(
    const Screen* screen, const Band* band, const MarkSet* set, Bin run, int listed, MarkBand* layer
) noexcept nogil:
    """Each constant argument makes a loop of its own."""
    cdef Nib nib = nib_for(&screen.view, band, layer, set)
    cdef int samples = screen.sampling.count
    if set.kind == BALL:
        fill_run(screen.view, screen.sampling, samples, BALL, set, run, listed, nib, layer)
    elif set.kind == DISC:
        fill_run(screen.view, screen.sampling, samples, DISC, set, run, listed, nib, layer)
    elif samples == 4:
        fill_run(screen.view, screen.sampling, 4, STROKE, set, run, listed, nib, layer)
    elif samples == 1:
        fill_run(screen.view, screen.sampling, 1, STROKE, set, run, listed, nib, layer)
    else:
        fill_run(screen.view, screen.sampling, samples, STROKE, set, run, listed, nib, layer)
