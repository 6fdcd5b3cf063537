# Fitting a View's units and range of depth to a scene, so that float32 holds it well at any scale and offset.

from libc.math cimport fabs, frexp, ldexp, sqrt

from core.points cimport Bounds, Point, pabs, padd, pdot, plargest, point, pscale, psub, punit
from scanline.view cimport View
from scene.projection cimport Depths, PixelRays, Projection, Rows, depths_in, near_plane, rays_of, rows_of


cdef extern from *:
    const double NEAREST "1e-12"  # of the scene's depth: with a near plane any closer, slopes could leave float32


cdef inline double power_of_two_above(double length) noexcept nogil:
    cdef int exponent
    frexp(length, &exponent)
    return ldexp(1, exponent)


cdef inline void fit_perspective(View* view, const PixelRays* rays, Depths depths) noexcept nogil:
    cdef double deepest = depths.greatest if depths.greatest > 1e-100 else 1  # behind the eye, any depth will do
    view.near, view.unit = max(view.near, NEAREST * deepest), power_of_two_above(deepest)
    view.back = view.unit / (deepest * (1 + 1e-9) + (deepest - min(max(depths.least, 0), deepest)) / 16)
    view.row_x, view.row_y = pscale(view.row_x, 1 / view.unit), pscale(view.row_y, 1 / view.unit)
    view.origin, view.offset_x, view.offset_y = view.eye, 0, 0
    view.ray_x, view.ray_y, view.ray_0 = rays.per_x, rays.per_y, padd(rays.first, rays.ahead)


cdef inline double leaving(double low, double high, double spread, double step, double deepest) noexcept nogil:
    """The depth by which rays that start within `spread` of 0 have left a range on one axis, if it is less."""
    return deepest if step == 0 else min(deepest, (high + spread) / step if step > 0 else (low - spread) / step)


cdef inline void fit_parallel(View* view, const PixelRays* rays, Depths depths, Bounds box) noexcept nogil:
    cdef Point start = padd(view.eye, rays.first), low = psub(box.low, start), high = psub(box.high, start)
    cdef Point reach = padd(pscale(pabs(rays.per_x), view.width + 1), pscale(pabs(rays.per_y), view.height + 1))
    # Without this bound, a vast floor would use up the z-buffer's precision.
    cdef double deepest = leaving(low.x, high.x, reach.x, rays.ahead.x, depths.greatest)
    deepest = leaving(low.y, high.y, reach.y, rays.ahead.y, deepest)
    deepest = leaving(low.z, high.z, reach.z, rays.ahead.z, deepest)
    cdef double widest = plargest(reach)
    cdef double margin = min(max(deepest - depths.least, 0), widest) / 16 + 1e-9 * fabs(deepest)
    cdef double back = deepest + (margin or widest)
    view.unit = power_of_two_above(max(widest, deepest - depths.least))
    view.back, view.origin = back / view.unit, padd(start, pscale(rays.ahead, back))
    view.ray_x, view.ray_y = pscale(rays.per_x, 1 / view.unit), pscale(rays.per_y, 1 / view.unit)
    view.ray_0 = point(0, 0, 0)


cdef inline void fit_view(View* view, const Projection* projection, Bounds box) noexcept nogil:
    """For a view that has its size, of a scene in that box."""
    cdef PixelRays rays = rays_of(projection)
    cdef Rows rows = rows_of(projection)
    cdef Depths depths = depths_in(projection, box)
    view.perspective, view.eye, view.row_x, view.row_y = projection.perspective, projection.eye, rows.x, rows.y
    view.near, view.offset_x, view.offset_y = near_plane(projection, depths.greatest), projection.cx, projection.cy
    depths.greatest = min(depths.greatest, projection.far)
    if view.perspective:
        fit_perspective(view, &rays, depths)
    else:
        fit_parallel(view, &rays, depths, box)
    view.row_z = pscale(rows.depth, 1 / view.unit)
    view.near, view.far = view.near / view.unit, projection.far / view.unit
    view.pixel_size, view.to_eye = sqrt(pdot(view.ray_x, view.ray_x)), pscale(punit(rays.ahead), -1)
