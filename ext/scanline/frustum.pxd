# The view's six planes, and which side of them a box is on.

from core.points cimport Bounds, Point, corner_along, pdot, plargest, point, pscale, psub
from scanline.view cimport View
from scene.pose cimport Affine, pulled_back


cdef enum Visibility:
    OUTSIDE, PARTLY_INSIDE, INSIDE


cdef struct Plane:  # normal·p + offset is negative outside
    Point normal
    double offset
    double rounding  # a bound on the error of that sum


cdef struct Frustum:
    Plane planes[6]


cdef inline Plane plane_of(const View* view, const Bounds* scene, Point normal, double offset) noexcept nogil:
    """From one whose points are counted from the eye."""
    cdef double size = plargest(view.eye) + plargest(scene.low) + plargest(scene.high)
    cdef Plane plane
    plane.normal, plane.offset = normal, offset - pdot(normal, view.eye)
    plane.rounding = 1e-14 * (plargest(normal) * size + abs(offset))
    return plane


cdef inline Frustum frustum_of(const View* view, const Bounds* scene) noexcept nogil:
    """Its sides lie a pixel outside the picture, which is more than snapping moves a vertex."""
    cdef Point w = view.row_z if view.perspective else point(0, 0, 0)
    cdef double one = not view.perspective, left = -1, right = view.width + 1, top = -1, bottom = view.height + 1
    if view.warp:
        left, right = view.warp.whole.left - 1, view.warp.whole.right + 2
        top, bottom = view.warp.whole.top - 1, view.warp.whole.bottom + 2
    cdef Frustum frustum
    frustum.planes[0] = plane_of(view, scene, psub(view.row_x, pscale(w, left)), view.offset_x + one)
    frustum.planes[1] = plane_of(view, scene, psub(pscale(w, right), view.row_x), right * one - view.offset_x)
    frustum.planes[2] = plane_of(view, scene, psub(view.row_y, pscale(w, top)), view.offset_y + one)
    frustum.planes[3] = plane_of(view, scene, psub(pscale(w, bottom), view.row_y), bottom * one - view.offset_y)
    frustum.planes[4] = plane_of(view, scene, view.row_z, min(-view.near, 1e300))
    frustum.planes[5] = plane_of(view, scene, pscale(view.row_z, -1), min(view.far, 1e300))
    return frustum


cdef inline Frustum in_own_space(const Frustum* world, const Affine* pose, const Bounds* own) noexcept nogil:
    """For boxes within `own`, of an instance that has this pose."""
    cdef double size = max(plargest(pose.rows[0]), plargest(pose.rows[1]), plargest(pose.rows[2]))
    size = size * (plargest(own.low) + plargest(own.high)) + plargest(pose.shift)
    cdef Frustum frustum = world[0]
    cdef Plane* plane
    cdef int k
    for k in range(6):
        plane = frustum.planes + k
        plane.rounding += 1e-14 * plargest(plane.normal) * size
        plane.normal, plane.offset = pulled_back(pose, plane.normal), plane.offset + pdot(plane.normal, pose.shift)
    return frustum


cdef inline Visibility visibility_of(const Frustum* frustum, const Bounds* box) noexcept nogil:
    cdef const Plane* plane
    cdef Visibility result = INSIDE
    cdef int k
    for k in range(6):
        plane = frustum.planes + k
        if pdot(plane.normal, corner_along(box, plane.normal)) + plane.offset < -plane.rounding:
            return OUTSIDE
        if pdot(plane.normal, corner_along(box, pscale(plane.normal, -1))) + plane.offset < 0:
            result = PARTLY_INSIDE
    return result
