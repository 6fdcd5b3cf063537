# The map between a picture's points and the world's rays. raster.scene.projection.Projection says what each part means.

from libc.math cimport INFINITY

from core.points cimport Bounds, Point, padd, pcross, pdot, point, pscale, psub, read_point


cdef extern from *:
    const double NEAR_SHARE "1e-6"  # of the depth of the scene's far side


cdef struct Projection:
    bint perspective, has_near
    Point eye, right, down, forward
    double fx, skew, cx, fy, cy
    double near, far, distance  # the last two are infinite if there is none


cdef struct PixelRays:
    Point first, per_x, per_y, ahead


cdef struct Rows:
    Point x, y, depth


cdef struct Depths:
    double least, greatest


cdef inline int read_projection(Projection* p, object source) except -1:
    right, down, forward = source.axes
    p.right, p.down, p.forward = read_point(right), read_point(down), read_point(forward)
    p.perspective, p.eye = source.perspective, read_point(source.eye)
    p.fx, p.skew, p.cx, p.fy, p.cy = source.intrinsics
    p.has_near, p.near = source.near is not None, 0 if source.near is None else source.near
    p.far, p.distance = INFINITY if source.far is None else source.far, source.distance or INFINITY
    return 0


cdef inline int read_box(Bounds* bounds, object box) except -1:
    low, high = box
    bounds.low, bounds.high = read_point(low), read_point(high)
    return 0


cdef inline PixelRays rays_of(const Projection* p) noexcept nogil:
    """By the inverse of the axes, which need not be quite a rotation."""
    cdef double factor = 1 / pdot(p.right, pcross(p.down, p.forward))
    cdef Point across = pscale(pcross(p.down, p.forward), factor), downward = pscale(pcross(p.forward, p.right), factor)
    cdef PixelRays rays
    rays.ahead, rays.per_x = pscale(pcross(p.right, p.down), factor), pscale(across, 1 / p.fx)
    rays.per_y = pscale(psub(downward, pscale(rays.per_x, p.skew)), 1 / p.fy)
    rays.first = padd(pscale(rays.per_x, 0.5 - p.cx), pscale(rays.per_y, 0.5 - p.cy))
    return rays


cdef inline Rows rows_of(const Projection* p) noexcept nogil:
    cdef Rows rows
    rows.x, rows.y, rows.depth = padd(pscale(p.right, p.fx), pscale(p.down, p.skew)), pscale(p.down, p.fy), p.forward
    if p.perspective:
        rows.x, rows.y = padd(rows.x, pscale(p.forward, p.cx)), padd(rows.y, pscale(p.forward, p.cy))
    return rows


cdef inline Depths depths_in(const Projection* p, Bounds box) noexcept nogil:
    cdef Point low = psub(box.low, p.eye), high = psub(box.high, p.eye)
    cdef Point a = point(low.x * p.forward.x, low.y * p.forward.y, low.z * p.forward.z)
    cdef Point b = point(high.x * p.forward.x, high.y * p.forward.y, high.z * p.forward.z)
    return Depths(
        least=min(a.x, b.x) + min(a.y, b.y) + min(a.z, b.z), greatest=max(a.x, b.x) + max(a.y, b.y) + max(a.z, b.z)
    )


cdef inline double near_plane(const Projection* p, double deepest) noexcept nogil:
    # A vast ground plane must not push it through the thing that the camera is aimed at.
    return p.near if p.has_near else NEAR_SHARE * min(max(deepest, 1e-200), 1000 * p.distance, p.far or INFINITY)
