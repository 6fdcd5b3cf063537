# Wireframe lines, which lie on the faces and are opaque.
#
# In: a shaded Batch. Out: its colours and opacities, with the lines over them.

from libc.stdint cimport int32_t

from core.vector cimport (
    LANES, V3, Quad, bits, choose, clamp, ieq, iload, isplat, keep, minus, plus, scaled, splat, splat3, vabs, vf, vi,
    vmax, vmin, vsqrt,
)
from raster._native.modes cimport WIREFRAME_SHADING
from scanline.band cimport Band
from scanline.fragments cimport Batch, Group, Shader, instance_at, lane_of
from scanline.interpolate cimport Planes, load_planes, plane_at
from scanline.screen cimport PROJECTED, face_of
from scene.geometry cimport DIAGONAL
from scene.warp cimport Steps, per_pixel, steps_at


cdef inline vf wire_share(const Shader* shader, const Band* band, const Group* group) noexcept nogil:
    """How much of each pixel the lines along the face's edges cover. A corner's plane is 0 on the opposite edge."""
    cdef Planes p
    load_planes(band.records, &group.record, False, &p)
    cdef int32_t flags[LANES]
    cdef int i, k
    for i in range(LANES):
        flags[i] = instance_at(shader, band, group, i).geometry.face_flags[face_of(lane_of(&group.tag, i))]
    cdef vi projected = ~ieq(bits(p.v.w) & <int> PROJECTED, isplat(0))
    cdef Quad planes[3]
    planes[1], planes[2] = p.u, p.v
    planes[0].x = choose(projected, p.nearness.x + splat(shader.screen.view.back), splat(1)) - p.u.x - p.v.x
    planes[0].y = keep(projected, p.nearness.y) - p.u.y - p.v.y
    planes[0].z = keep(projected, p.nearness.z) - p.u.z - p.v.z
    cdef vf dx = group.x - p.nearness.w, dy = group.y - p.u.w, nearest = splat(1e9), slope, distance
    cdef vf per_x, per_y
    cdef Steps steps
    for k in range(3):
        per_x, per_y = planes[k].y, planes[k].z
        if shader.screen.view.warp:
            steps = steps_at(shader.screen.view.warp, group.column, group.row)
            per_pixel(&steps, &per_x, &per_y)
        slope = vsqrt(vmax(per_x * per_x + per_y * per_y, splat(1e-30)))
        distance = vmin(vabs(plane_at(planes[k], dx, dy)) / slope, nearest)
        nearest = choose(ieq(iload(flags) & (DIAGONAL << k), isplat(0)), distance, nearest)
    cdef float width = shader.wire_width
    return clamp(splat((width + <float> 1) * <float> 0.5) - nearest, 0, min(width, <float> 1))


cdef inline void draw_wires(const Shader* shader, const Band* band, const Batch* batch) noexcept nogil:
    cdef V3 ink = splat3(shader.wire_color)
    cdef vf share, opacity
    cdef Group* group
    cdef int g
    for g in range(batch.count):
        group = batch.groups + g
        share = wire_share(shader, band, group)
        if shader.mode == WIREFRAME_SHADING:
            group.color, group.surface.opacity = ink, share
            continue
        if shader.layered:
            opacity = clamp(group.surface.opacity, 0, 1)
            group.surface.opacity = opacity + share * (splat(1) - opacity)
            share = share / vmax(group.surface.opacity, splat(1e-12))
        group.color = plus(minus(group.color, scaled(group.color, share)), scaled(ink, share))
