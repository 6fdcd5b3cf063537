# Interpolation across a triangle: corner weights, then intensities, normals and positions at pixel centres.
#
# In: a Group's records and pixels. Out: its other fields.
# A value is a + b1·(b − a) + b2·(c − a), so one that is the same at all three corners comes out exactly.
# A uniform group loads its triangle once instead of once a lane; the arithmetic is the same.

from libc.stdint cimport int32_t

from pipeline cimport FLIPPED, PROJECTED, TAG_BITS, Group, Pass, Record
from points cimport Point
from vector cimport (
    LANES, V3, Quad, bits, choose, clamp, from_bits, gather, ieq, isplat, plus, scaled, shift_left, specialised, splat,
    spread, unit, v3, vf, vi, vmax,
)


cdef struct Planes:
    Quad nearness, u, v  # the three rows of a Record


cdef struct Rays:  # the View, ready in every lane
    V3 per_x, per_y, first, to_eye


cdef inline V3 spread_point(Point p) noexcept nogil:
    return v3(splat(p.x), splat(p.y), splat(p.z))


cdef inline Rays view_rays(const Pass* job) noexcept nogil:
    cdef Rays rays
    rays.per_x, rays.per_y = spread_point(job.view.ray_x), spread_point(job.view.ray_y)
    rays.first, rays.to_eye = spread_point(job.view.ray_0), spread_point(job.view.to_eye)
    return rays


cdef inline specialised load_planes(const Record* records, const Group* group, bint uniform, Planes* p) noexcept nogil:
    cdef const int32_t* ids = <const int32_t*> &group.record
    if uniform:
        p.nearness, p.u, p.v = spread(&records[ids[0]].nearness), spread(&records[ids[0]].u), spread(&records[ids[0]].v)
    else:
        p.nearness, p.u, p.v = gather(&records.nearness, ids, 12), gather(&records.u, ids, 12), gather(&records.v, ids, 12)


cdef inline vf plane_at(Quad plane, vf dx, vf dy) noexcept nogil:
    return (plane.x + plane.z * dy) + plane.y * dx


cdef inline specialised find_weights(const Pass* job, const Record* records, Group* group, bint uniform) noexcept nogil:
    """Set `tag`, `b1`, `b2` and `w`. Without perspective, `w` is the nearness."""
    cdef Planes p
    load_planes(records, group, uniform, &p)
    cdef vf dx = group.x - p.nearness.w, dy = group.y - p.u.w
    cdef vf w = plane_at(p.nearness, dx, dy), b1 = plane_at(p.u, dx, dy), b2 = plane_at(p.v, dx, dy), factor
    cdef float back = job.view.back
    if job.view.perspective:
        w = splat(1) / vmax(w + splat(back), splat(back * <float> 0.5))
        factor = w if job.projected else choose(ieq(bits(p.v.w) & <int> PROJECTED, isplat(0)), splat(1), w)
        b1, b2 = b1 * factor, b2 * factor
    # When only an off-centre sample is covered, the centre lies outside the triangle, and far outside a sliver.
    group.b1, group.b2, group.w, group.tag = clamp(b1, -2, 3), clamp(b2, -2, 3), w, bits(p.v.w)


cdef inline int32_t tag_of(const Record* records, const Group* group, int i) noexcept nogil:
    return records[(<const int32_t*> &group.record)[i]].tag


cdef inline specialised blend(
    const Record* records, const Group* group, bint uniform, const int32_t* index, int side_rows, const float* values,
    Py_ssize_t stride, V3* out,
) noexcept nogil:
    """Interpolate rows of `values`: row index[face, corner], plus `side_rows` on a flipped face."""
    cdef int32_t rows[3][LANES]
    cdef Quad corners[3]
    cdef int32_t tag
    cdef int i, k
    for i in range(1 if uniform else LANES):
        tag = tag_of(records, group, i)
        for k in range(3):
            rows[k][i] = index[3 * <Py_ssize_t> (tag >> TAG_BITS) + k] + (side_rows if tag & FLIPPED else 0)
    for k in range(3):
        corners[k] = spread(values + rows[k][0] * stride) if uniform else gather(values, rows[k], stride)
    cdef Quad a = corners[0], b = corners[1], c = corners[2]
    cdef vf b1 = group.b1, b2 = group.b2
    out.x = a.x + (b1 * (b.x - a.x) + b2 * (c.x - a.x))
    out.y = a.y + (b1 * (b.y - a.y) + b2 * (c.y - a.y))
    out.z = a.z + (b1 * (b.z - a.z) + b2 * (c.z - a.z))


cdef inline specialised intensity(
    const Pass* job, const Record* records, const Group* group, bint uniform, int term, V3* out
) noexcept nogil:
    """One term of the light that Python worked out: at the corners under Gouraud, and once a face under flat."""
    cdef const float* values = job.shading.lit + 4 * term
    cdef Py_ssize_t stride = 4 * job.shading.lit_terms
    cdef int32_t rows[LANES]
    cdef Quad lit
    cdef int i
    if job.lit_index:
        blend(records, group, uniform, job.lit_index, job.lit_count, values, stride, out)
        return
    for i in range(1 if uniform else LANES):
        rows[i] = (tag_of(records, group, i) >> TAG_BITS) + (job.lit_count if tag_of(records, group, i) & FLIPPED else 0)
    lit = spread(values + rows[0] * stride) if uniform else gather(values, rows, stride)
    out.x, out.y, out.z = lit.x, lit.y, lit.z


cdef inline specialised find_normal(const Pass* job, const Record* records, Group* group, bint uniform) noexcept nogil:
    """Not yet of unit length, nor turned to the eye's side: `find_geometry` does both."""
    blend(records, group, uniform, job.scene.normal_index, 0, job.scene.normals, 4, &group.normal)


cdef inline specialised find_geometry(const Pass* job, const Rays* rays, Group* group) noexcept nogil:
    """Finish `normal`, and set `position` and `to_eye`. A position taken from depth is precise on any size of face."""
    cdef V3 n = unit(group.normal)
    cdef vi sign = shift_left(group.tag & <int> FLIPPED, 30)
    group.normal = v3(from_bits(bits(n.x) ^ sign), from_bits(bits(n.y) ^ sign), from_bits(bits(n.z) ^ sign))
    cdef V3 ray = plus(plus(rays.first, scaled(rays.per_y, group.y)), scaled(rays.per_x, group.x))
    if job.view.perspective:
        group.position = scaled(ray, group.w)
        group.to_eye = unit(v3(-ray.x, -ray.y, -ray.z))
    else:
        group.position = plus(ray, scaled(rays.to_eye, clamp(group.w, -1e6, 1e6)))
        group.to_eye = rays.to_eye
