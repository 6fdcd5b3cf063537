# Interpolation across spans: corner weights, then intensities, normals and positions at pixel centres.
#
# In: a Batch's records and pixels. Out: its groups' weights, and their colour or their geometry.
# A span loads its triangle once, and any other group once a lane; the arithmetic is the same.

from libc.stdint cimport int32_t

from core.vector cimport (
    LANES, V3, Quad, assume, bits, choose, clamp, gather, gather_mixed, ieq, isplat, lane, lane_numbers, length, lt,
    plus, scaled, specialised, splat, splat_point, spread, to_float, unit, vf, vi, vmax, vmin, xyz,
)
from raster._native.modes cimport FLAT_SHADING
from scanline.band cimport Band, Record, tag_of
from scanline.corners cimport (
    LIGHT, NORMALS, Corners, Source, has_one_source, load_corners, load_facing_corners, look_up_corners, mixed,
    prefetch_corners, source_of,
)
from scanline.fragments cimport Batch, Group, Shader, Span
from scanline.screen cimport PROJECTED
from scanline.view cimport View
from scene.warp cimport Spots, Warp, spots_at


cdef enum:
    CACHED_VALUES = 65536  # vertices, whose normals or light stay in the second-level cache


cdef struct Planes:  # each lane's Record
    Quad nearness, u, v


cdef struct Sight:  # the View, ready in every lane
    bint perspective, projected
    vf back, least
    V3 first, per_x, per_y, to_eye


cdef struct Weights:
    vf b1, b2, w  # without perspective, w is the nearness


cdef inline specialised load_planes(const Record* records, const vi* lanes, bint uniform, Planes* p) noexcept nogil:
    cdef const int32_t* ids = <const int32_t*> lanes
    cdef int stride = sizeof(Record) // sizeof(float)
    if uniform:
        records += ids[0]
        p.nearness = spread(<const float*> &records.nearness)
        p.u, p.v = spread(<const float*> &records.u), spread(<const float*> &records.v)
    else:
        p.nearness = gather(<const float*> &records.nearness, ids, stride)
        p.u, p.v = gather(<const float*> &records.u, ids, stride), gather(<const float*> &records.v, ids, stride)


cdef inline vf plane_at(Quad plane, vf dx, vf dy) noexcept nogil:
    return (plane.x + plane.z * dy) + plane.y * dx


cdef inline Sight sight_of(const View* view, bint projected) noexcept nogil:
    cdef Sight sight
    sight.perspective, sight.projected = view.perspective, projected
    sight.back, sight.least = splat(view.back), splat(<float> view.back * <float> 0.5)
    sight.first, sight.to_eye = splat_point(view.ray_0), splat_point(view.to_eye)
    sight.per_x, sight.per_y = splat_point(view.ray_x), splat_point(view.ray_y)
    return sight


cdef inline specialised find_weights(
    const Sight* sight, const Planes* p, vf x, vf y, bint inside, Weights* out
) noexcept nogil:
    cdef vf dx = x - p.nearness.w, dy = y - p.u.w
    cdef vf w = plane_at(p.nearness, dx, dy), b1 = plane_at(p.u, dx, dy), b2 = plane_at(p.v, dx, dy), factor
    if sight.perspective:
        w = splat(1) / vmax(w + sight.back, sight.least)
        factor = w if sight.projected else choose(ieq(bits(p.v.w) & <int> PROJECTED, isplat(0)), splat(1), w)
        b1, b2 = b1 * factor, b2 * factor
    if not inside:  # when only an off-centre sample is covered, the centre may lie far outside a sliver
        b1, b2 = clamp(b1, -2, 3), clamp(b2, -2, 3)
    out.b1, out.b2, out.w = b1, b2, w


cdef inline specialised find_position(const Sight* sight, vf x, vf y, vf w, V3* out) noexcept nogil:
    """Taken from depth, it is precise on any size of face."""
    cdef V3 ray = plus(plus(sight.first, scaled(sight.per_y, y)), scaled(sight.per_x, x))
    out[0] = scaled(ray, w) if sight.perspective else plus(ray, scaled(sight.to_eye, clamp(w, -1e6, 1e6)))


cdef inline specialised interpolate_spans(
    const Shader* shader, const Band* band, const Batch* batch, const Sight* sight, int attribute, bint simple,
    bint scattered,
) noexcept nogil:
    """Unless the groups are `scattered`, all that depends on the row alone is worked out once for each span."""
    cdef Group* group = batch.groups
    cdef Span span
    cdef Planes p
    cdef Corners corners
    cdef Weights at
    cdef vi record, tag
    cdef vf x, y
    cdef int i, _g
    for i in range(batch.span_count):
        span = batch.spans[i]
        record, tag = isplat(span.record), isplat(tag_of(band.records + span.record))
        x, y = splat(span.column) + to_float(lane_numbers()), splat(span.row)
        load_planes(band.records, &record, True, &p)
        if batch.corner_table:
            look_up_corners(batch.corner_table, span.record, &corners)
        else:
            load_facing_corners(shader, band, &record, &tag, True, attribute, NULL, &corners)
        for _g in range(span.count):
            if scattered:
                x, y = group.x, group.y
            find_weights(sight, &p, x, y, simple, &at)
            if attribute == NORMALS:
                group.surface.normal = mixed(&corners, at.b1, at.b2)
                find_position(sight, x, y, at.w, &group.surface.position)
            else:
                group.color = mixed(&corners, at.b1, at.b2)
            if not (simple or scattered):
                group.x, group.y, group.weight = x, y, splat(1)
            if not simple:
                group.b1, group.b2, group.w, group.record, group.tag = at.b1, at.b2, at.w, record, tag
            x = x + splat(LANES)
            group += 1


cdef inline specialised weigh_groups(
    const Band* band, const Batch* batch, const Sight* sight, bint keeps_depth, bint keeps_tag
) noexcept nogil:
    cdef const Record* records = band.records
    cdef Group* group = batch.groups
    cdef Planes p
    cdef Weights at
    cdef int _g
    for _g in range(batch.count):
        load_planes(records, &group.record, False, &p)
        find_weights(sight, &p, group.x, group.y, False, &at)
        group.b1, group.b2 = at.b1, at.b2
        if keeps_depth:
            group.w = at.w
        if keeps_tag:
            group.tag = bits(p.v.w)
        group += 1


cdef inline specialised interpolate_groups(
    const Shader* shader, const Band* band, const Batch* batch, const Sight* sight, int attribute, const Source* only,
    const float* table, bint simple,
) noexcept nogil:
    cdef Group* group = batch.groups
    cdef Corners corners
    cdef V3 value
    cdef int _g, count = batch.count
    if not table and shader.screen.scene.own_vertex_count > CACHED_VALUES and shader.mode != FLAT_SHADING:
        prefetch_corners(shader, band, batch, attribute, only)
    if simple:
        weigh_groups(band, batch, sight, attribute == NORMALS, table == NULL)
    else:
        weigh_groups(band, batch, sight, True, True)
    for _g in range(count):
        if table:
            value = xyz(gather_mixed(table, <const int32_t*> &group.record, group.b1, group.b2))
        else:
            load_facing_corners(shader, band, &group.record, &group.tag, False, attribute, only, &corners)
            value = mixed(&corners, group.b1, group.b2)
        if attribute == NORMALS:
            group.surface.normal = value
            find_position(sight, group.x, group.y, group.w, &group.surface.position)
        else:
            group.color = value
        group += 1


cdef inline specialised interpolate_as(
    const Shader* shader, const Band* band, const Batch* batch, int attribute, bint simple, bint projected
) noexcept nogil:
    """Each constant argument makes a loop of its own."""
    cdef Sight sight = sight_of(&shader.screen.view, projected)
    sight.perspective |= projected
    cdef Source only
    cdef bint scattered = batch.spans and (batch.weighted or shader.screen.view.warp)
    if scattered and simple:
        interpolate_spans(shader, band, batch, &sight, attribute, True, True)
    elif scattered:
        interpolate_spans(shader, band, batch, &sight, attribute, False, True)
    elif batch.spans and simple:
        interpolate_spans(shader, band, batch, &sight, attribute, True, False)
    elif batch.spans:
        interpolate_spans(shader, band, batch, &sight, attribute, False, False)
    elif batch.corner_table:
        interpolate_groups(shader, band, batch, &sight, attribute, NULL, batch.corner_table, simple)
    elif has_one_source(shader):
        only = source_of(shader, attribute, 0)
        assume(only.index != NULL)
        interpolate_groups(shader, band, batch, &sight, attribute, &only, NULL, simple)
    else:
        interpolate_groups(shader, band, batch, &sight, attribute, NULL, NULL, simple)


cdef inline void look_through_lens(const Warp* warp, const Batch* batch) noexcept nogil:
    """Give each group the places of its pixels in the ideal picture. They are neighbours, even in a weighted batch."""
    cdef Group* group
    cdef Spots spots
    cdef int g
    for g in range(batch.count):
        group = batch.groups + g
        if batch.weighted:
            group.column, group.row = <int> lane(group.x, 0), <int> lane(group.y, 0)
        elif batch.spans:
            group.weight = splat(1)
        spots = spots_at(warp, group.column, group.row)
        group.x, group.y = spots.x, spots.y


cdef inline void interpolate(
    const Shader* shader, const Band* band, const Batch* batch, bint whole_color, bint simple
) noexcept nogil:
    """Set `color` from the light at the corners, or else the position and the normal on the eye's side.

    If `simple`, no later stage needs the weights or the records, so they may not be stored.
    """
    if shader.screen.view.warp:
        look_through_lens(shader.screen.view.warp, batch)
    if not shader.projected:
        interpolate_as(shader, band, batch, LIGHT if whole_color else NORMALS, simple, False)
    elif whole_color:
        interpolate_as(shader, band, batch, LIGHT, simple, True)
    else:
        interpolate_as(shader, band, batch, NORMALS, simple, True)


cdef inline vf within(vf value, vf first, vf to_second, vf to_third) noexcept nogil:
    cdef vf low = first + vmin(vmin(to_second, to_third), splat(0))
    cdef vf high = first + vmax(vmax(to_second, to_third), splat(0))
    return choose(lt(value, low), low, choose(lt(high, value), high, value))


cdef inline V3 interpolated(
    const Shader* shader, const Band* band, const Group* group, bint uniform, int attribute, bint bounded
) noexcept nogil:
    """Another attribute, for a group that has its weights. If `bounded`, it stays within its corners' range."""
    cdef Corners corners
    if uniform:
        load_corners(shader, band, &group.record, &group.tag, True, attribute, NULL, &corners)
    else:
        load_corners(shader, band, &group.record, &group.tag, False, attribute, NULL, &corners)
    cdef V3 value = mixed(&corners, group.b1, group.b2)
    if bounded:
        value.x = within(value.x, corners.first.x, corners.to_second.x, corners.to_third.x)
        value.y = within(value.y, corners.first.y, corners.to_second.y, corners.to_third.y)
        value.z = within(value.z, corners.first.z, corners.to_second.z, corners.to_third.z)
    return value


cdef inline void find_directions(const View* view, const Batch* batch) noexcept nogil:
    """Bring `normal` to unit length, and set `to_eye`."""
    cdef V3 position, to_eye = splat_point(view.to_eye)
    cdef bint perspective = view.perspective
    cdef Group* group = batch.groups
    cdef int _g
    for _g in range(batch.count):
        position, group.surface.normal = group.surface.position, unit(group.surface.normal)
        group.surface.to_eye = scaled(position, splat(-1) / length(position)) if perspective else to_eye
        group += 1
