# Material maps and wireframe lines: the two things that need a triangle's slopes across the screen.
#
# In: a Group with its weights. Out: `tint`, `gloss`, `glow`, `opacity`, `shininess` and a bumped `normal`.

from libc.stdint cimport int32_t

from interpolate cimport Planes, load_planes, plane_at
from pipeline cimport PHONG_SHADING, PROJECTED, TAG_BITS, Group, Pass, Record
from scene_view cimport DIAGONAL, UNMAPPED, MaterialView, material_of
from textures cimport Footprint, Tangents, bumped, face_tangents, footprint, sample
from vector cimport (
    LANES, V3, Quad, bits, choose, clamp, f4, gather, ieq, iload, isplat, istore, keep, lane4, lane_numbers, make4,
    max4, splat, splat4, store4, vabs, vf, vi, vmax, vmin, vsqrt, xyz,
)


cdef inline Footprint footprint_at(const Pass* job, const Record* record, float b1, float b2, float w) noexcept nogil:
    """b = u·w with w = 1/q, so ∂b = (∂u − b·∂q)·w."""
    cdef float q_x = 0, q_y = 0, factor = 1
    if record.tag & PROJECTED:
        q_x, q_y, factor = record.nearness_x, record.nearness_y, w
    return footprint(
        &job.scene, record.tag >> TAG_BITS, b1, b2,
        (record.u_x - b1 * q_x) * factor, (record.v_x - b2 * q_x) * factor,
        (record.u_y - b1 * q_y) * factor, (record.v_y - b2 * q_y) * factor,
    )


cdef inline V3 lanes_of(const float* rows) noexcept nogil:
    """From LANES rows of four floats."""
    cdef int32_t index[LANES]
    istore(index, lane_numbers())
    return xyz(gather(rows, index, 4))


cdef inline void apply_maps(const Pass* job, const Record* records, Group* groups, int count) noexcept nogil:
    cdef float tint[4 * LANES]
    cdef float gloss[4 * LANES]
    cdef float glow[4 * LANES]
    cdef f4 one = splat4(1), zero = splat4(0), bent
    cdef Group* group
    cdef const Record* record
    cdef const MaterialView* material
    cdef float* normal
    cdef float* scalar
    cdef Footprint at
    cdef Tangents tangents
    cdef int g, i, face, tangent_face = -1
    tangents.along_u = tangents.along_v = zero
    for g in range(count):
        group = groups + g
        for i in range(LANES):
            record = records + (<int32_t*> &group.record)[i]
            face = record.tag >> TAG_BITS
            material = material_of(&job.scene, face)
            store4(tint + 4 * i, one)
            store4(gloss + 4 * i, one)
            store4(glow + 4 * i, one)
            if not material.mapped or job.scene.face_flags[face] & UNMAPPED or (<float*> &group.weight)[i] == 0:
                continue
            at = footprint_at(job, record, (<float*> &group.b1)[i], (<float*> &group.b2)[i], (<float*> &group.w)[i])
            if material.diffuse_map:
                store4(tint + 4 * i, max4(sample(material.diffuse_map, &at), zero))
            if material.specular_map:
                store4(gloss + 4 * i, max4(sample(material.specular_map, &at), zero))
            if material.emission_map:
                store4(glow + 4 * i, max4(sample(material.emission_map, &at), zero))
            if material.opacity_map and job.layered:
                (<float*> &group.opacity)[i] *= lane4(sample(material.opacity_map, &at), 3)
            if job.shading.mode != PHONG_SHADING:
                continue
            if material.shininess_map:
                scalar = <float*> &group.shininess + i
                scalar[0] = max(scalar[0] * lane4(sample(material.shininess_map, &at), 3), <float> 1)
            if material.normal_map:
                if face != tangent_face:
                    tangents, tangent_face = face_tangents(&job.scene, face, material.normal_map), face
                normal = <float*> &group.normal + i
                bent = make4(normal[0], normal[LANES], normal[2 * LANES], 0)
                bent = bumped(bent, &tangents, sample(material.normal_map, &at))
                normal[0], normal[LANES], normal[2 * LANES] = lane4(bent, 0), lane4(bent, 1), lane4(bent, 2)
        group.tint, group.gloss, group.glow = lanes_of(tint), lanes_of(gloss), lanes_of(glow)


cdef inline float mapped_opacity(const Pass* job, const Record* record, int x, int y) noexcept nogil:
    """The opacity map's value at a pixel's centre, or 1 if there is none."""
    cdef const MaterialView* material = material_of(&job.scene, record.tag >> TAG_BITS)
    if not material.opacity_map or job.scene.face_flags[record.tag >> TAG_BITS] & UNMAPPED:
        return 1
    cdef float dx = <float> x - record.x, dy = <float> y - record.y, w = 1, back = job.view.back
    if record.tag & PROJECTED:
        w = w / max((record.nearness + record.nearness_y * dy) + record.nearness_x * dx + back, back * <float> 0.5)
    cdef float b1 = ((record.u + record.u_y * dy) + record.u_x * dx) * w
    cdef float b2 = ((record.v + record.v_y * dy) + record.v_x * dx) * w
    cdef Footprint at = footprint_at(job, record, b1, b2, w)
    return lane4(sample(material.opacity_map, &at), 3)


cdef inline vf wire_share(const Pass* job, const Record* records, const Group* group) noexcept nogil:
    """How much of each pixel the lines along the face's edges cover. A corner's plane is 0 on the opposite edge."""
    cdef Planes p
    load_planes(records, group, group.uniform, &p)
    cdef int32_t flags[LANES]
    cdef int i, k
    for i in range(LANES):
        flags[i] = job.scene.face_flags[(<const int32_t*> &group.tag)[i] >> TAG_BITS]
    cdef vi projected = ~ieq(bits(p.v.w) & <int> PROJECTED, isplat(0))
    cdef Quad planes[3]
    planes[1], planes[2] = p.u, p.v
    planes[0].x = choose(projected, p.nearness.x + splat(job.view.back), splat(1)) - p.u.x - p.v.x
    planes[0].y = keep(projected, p.nearness.y) - p.u.y - p.v.y
    planes[0].z = keep(projected, p.nearness.z) - p.u.z - p.v.z
    cdef vf dx = group.x - p.nearness.w, dy = group.y - p.u.w, nearest = splat(1e9), slope, distance
    for k in range(3):
        slope = vsqrt(vmax(planes[k].y * planes[k].y + planes[k].z * planes[k].z, splat(1e-30)))
        distance = vmin(vabs(plane_at(planes[k], dx, dy)) / slope, nearest)
        nearest = choose(ieq(iload(flags) & (DIAGONAL << k), isplat(0)), distance, nearest)
    cdef float width = job.shading.wire_width
    return clamp(splat((width + <float> 1) * <float> 0.5) - nearest, 0, min(width, <float> 1))
