# Interpolation across spans: corner weights, then intensities, normals and positions at pixel centres.
#
# In: a Batch's records and pixels. Out: its groups' weights, and their colour or their geometry.
# A value is a + b1·(b − a) + b2·(c − a), so one that is the same at all three corners comes out exactly.
# A span loads its triangle once, and any other group once a lane; the arithmetic is the same.

from libc.stdint cimport int32_t

from pipeline cimport FLIPPED, PROJECTED, TAG_BITS, Batch, Group, Pass, Record, Span
from points cimport Point
from scene_view cimport MaterialView
from vector cimport (
    LANES, V3, Quad, bits, choose, clamp, from_bits, gather, ieq, isplat, lane_numbers, length, minus, plus,
    prefetch, scaled, shift_left, specialised, splat, spread, to_float, unit, v3, vf, vi, vmax, xyz,
)


cdef struct Planes:
    Quad nearness, u, v  # the three rows of a Record


cdef struct Source:
    # Where a corner's value is: row index[face, corner], or without an index the face's own row.
    const int32_t* index
    const float* values
    Py_ssize_t stride
    int flipped_rows  # further on, for a face that is seen from its other side


cdef struct Corners:
    V3 first, to_second, to_third


cdef inline Source vertex_source(const int32_t* index, const float* values) noexcept nogil:
    return Source(index, values, 4, 0)


cdef inline Source light_source(const Pass* job, int term) noexcept nogil:
    """One term of the light that Python worked out: at the corners under Gouraud, and once a face under flat."""
    return Source(job.lit_index, job.shading.lit + 4 * term, 4 * job.shading.lit_terms, job.lit_count)


cdef inline Quad material_row(const Pass* job, const Group* group, const float* row) noexcept nogil:
    """Each lane's own copy of four floats of the first material."""
    if job.scene.face_material:
        return gather(row, <const int32_t*> &group.material, sizeof(MaterialView) // sizeof(float))
    return spread(row)


cdef inline int32_t tag_of(const Record* records, const Group* group, int i) noexcept nogil:
    return records[(<const int32_t*> &group.record)[i]].tag


cdef inline specialised load_planes(const Record* records, const vi* lanes, bint uniform, Planes* p) noexcept nogil:
    cdef const int32_t* ids = <const int32_t*> lanes
    if uniform:
        records += ids[0]
        p.nearness, p.u, p.v = spread(&records.nearness), spread(&records.u), spread(&records.v)
    else:
        p.nearness = gather(&records.nearness, ids, 12)
        p.u, p.v = gather(&records.u, ids, 12), gather(&records.v, ids, 12)


cdef inline specialised find_rows(
    const Record* records, const vi* lanes, bint uniform, const Source* source, int32_t* rows
) noexcept nogil:
    """Fill (3, LANES) with each corner's row of the source."""
    cdef Py_ssize_t face
    cdef int32_t tag, side
    cdef int i, k
    for i in range(1 if uniform else LANES):
        tag = records[(<const int32_t*> lanes)[i]].tag
        face, side = tag >> TAG_BITS, source.flipped_rows & -(tag >> 1 & 1)  # FLIPPED, with no branch to mispredict
        for k in range(3):
            rows[k * LANES + i] = (source.index[3 * face + k] if source.index else face) + side


cdef inline specialised load_corners(
    const int32_t* rows, bint uniform, const Source* source, Corners* out
) noexcept nogil:
    cdef V3 values[3]
    cdef int k
    for k in range(3):
        if uniform:
            values[k] = xyz(spread(source.values + rows[k * LANES] * source.stride))
        else:
            values[k] = xyz(gather(source.values, rows + k * LANES, source.stride))
    out.first, out.to_second, out.to_third = values[0], minus(values[1], values[0]), minus(values[2], values[0])


cdef inline V3 mixed(const Corners* corners, vf b1, vf b2) noexcept nogil:
    return plus(corners.first, plus(scaled(corners.to_second, b1), scaled(corners.to_third, b2)))


cdef inline V3 blend(const Record* records, const Group* group, bint uniform, const Source* source) noexcept nogil:
    """Another value, for a group that has its weights."""
    cdef int32_t rows[3 * LANES]
    cdef Corners corners
    if uniform:
        find_rows(records, &group.record, True, source, rows)
        load_corners(rows, True, source, &corners)
    else:
        find_rows(records, &group.record, False, source, rows)
        load_corners(rows, False, source, &corners)
    return mixed(&corners, group.b1, group.b2)


cdef inline vf plane_at(Quad plane, vf dx, vf dy) noexcept nogil:
    return (plane.x + plane.z * dy) + plane.y * dx


cdef inline V3 negated(V3 a, vi sign) noexcept nogil:
    return v3(from_bits(bits(a.x) ^ sign), from_bits(bits(a.y) ^ sign), from_bits(bits(a.z) ^ sign))


cdef inline V3 spread_point(Point p) noexcept nogil:
    return v3(splat(p.x), splat(p.y), splat(p.z))


cdef struct Lens:  # the View, ready in every lane
    bint perspective, projected
    vf back, least
    V3 first, per_x, per_y, to_eye


cdef inline specialised evaluate(
    const Lens* lens, const Planes* p, const Corners* corners, vf x, vf y, bint inside, bint normals, bint simple,
    Group* group,
) noexcept nogil:
    """Set `color`, or `position` and an unfinished `normal`. A position from depth is precise on any size of face."""
    cdef vf dx = x - p.nearness.w, dy = y - p.u.w
    cdef V3 ray
    cdef vf w = plane_at(p.nearness, dx, dy), b1 = plane_at(p.u, dx, dy), b2 = plane_at(p.v, dx, dy), factor
    if lens.perspective:
        w = splat(1) / vmax(w + lens.back, lens.least)
        factor = w if lens.projected else choose(ieq(bits(p.v.w) & <int> PROJECTED, isplat(0)), splat(1), w)
        b1, b2 = b1 * factor, b2 * factor
    if not inside:  # when only an off-centre sample is covered, the centre may lie far outside a sliver
        b1, b2 = clamp(b1, -2, 3), clamp(b2, -2, 3)
    if normals:
        group.normal = mixed(corners, b1, b2)
        ray = plus(plus(lens.first, scaled(lens.per_y, y)), scaled(lens.per_x, x))
        group.position = scaled(ray, w) if lens.perspective else plus(ray, scaled(lens.to_eye, clamp(w, -1e6, 1e6)))
    else:
        group.color = mixed(corners, b1, b2)
    if not simple:
        group.b1, group.b2, group.w, group.tag = b1, b2, w, bits(p.v.w)


cdef inline specialised interpolate_as(
    const Pass* job, const Record* records, const Batch* batch, Source source, bint normals, bint simple, bint usual
) noexcept nogil:
    cdef Lens lens
    lens.perspective, lens.projected = usual or job.view.perspective, usual or job.projected
    lens.back, lens.least = splat(job.view.back), splat(<float> job.view.back * <float> 0.5)
    lens.first, lens.to_eye = spread_point(job.view.ray_0), spread_point(job.view.to_eye)
    lens.per_x, lens.per_y = spread_point(job.view.ray_x), spread_point(job.view.ray_y)
    cdef Group* group = batch.groups
    cdef int32_t rows[3 * LANES]
    cdef Span span
    cdef Planes p
    cdef Corners corners
    cdef vi record, sign
    cdef vf x, y
    cdef int i, _g
    for i in range(batch.span_count):
        span = batch.spans[i]
        record, x, y = isplat(span.record), to_float(lane_numbers() + span.column), splat(span.row)
        load_planes(records, &record, True, &p)
        find_rows(records, &record, True, &source, rows)
        load_corners(rows, True, &source, &corners)
        if normals:
            sign = shift_left(bits(p.v.w) & <int> FLIPPED, 30)
            corners.first = negated(corners.first, sign)
            corners.to_second, corners.to_third = negated(corners.to_second, sign), negated(corners.to_third, sign)
        for _g in range(span.count):
            evaluate(&lens, &p, &corners, x, y, simple, normals, simple, group)
            if not simple:
                group.x, group.y, group.record, group.weight = x, y, record, splat(1)
            x = x + splat(LANES)
            group += 1
    for _g in range(0 if batch.spans else batch.count):
        load_planes(records, &group.record, False, &p)
        load_corners(group.rows, False, &source, &corners)
        evaluate(&lens, &p, &corners, group.x, group.y, False, normals, simple, group)
        if normals:
            group.normal = negated(group.normal, shift_left(bits(p.v.w) & <int> FLIPPED, 30))
        group += 1


cdef inline void locate_corners(
    const Pass* job, const Record* records, const Batch* batch, Source source
) noexcept nogil:
    """Record, index and value are three loads in a row. Taking a whole batch through each overlaps their misses."""
    cdef Group* groups = batch.groups
    cdef int g, i, count = batch.count
    for g in range(count if job.vast and source.index else 0):
        for i in range(LANES):
            prefetch(source.index + 3 * <Py_ssize_t> (tag_of(records, groups + g, i) >> TAG_BITS))
    for g in range(count):
        find_rows(records, &groups[g].record, False, &source, groups[g].rows)
    for g in range(count if job.vast else 0):
        for i in range(3 * LANES):
            prefetch(source.values + groups[g].rows[i] * source.stride)


cdef inline void interpolate(
    const Pass* job, const Record* records, const Batch* batch, const Source* source, bint normals, bint simple
) noexcept nogil:
    """The source gives normals, which are turned to the eye's side, or else colours. See `is_simple` in shade.pxd."""
    if not batch.spans:
        locate_corners(job, records, batch, source[0])
    if not job.projected:
        interpolate_as(job, records, batch, source[0], normals, simple, False)
    elif not simple:
        interpolate_as(job, records, batch, source[0], normals, False, True)
    elif normals:
        interpolate_as(job, records, batch, source[0], True, True, True)
    else:
        interpolate_as(job, records, batch, source[0], False, True, True)


cdef inline void find_directions(const Pass* job, Group* group, int count) noexcept nogil:
    """Finish `normal`, and set `to_eye`."""
    cdef V3 to_eye = spread_point(job.view.to_eye)
    cdef bint perspective = job.view.perspective
    cdef int _g
    for _g in range(count):
        group.normal = unit(group.normal)
        group.to_eye = scaled(group.position, splat(-1) / length(group.position)) if perspective else to_eye
        group += 1
