"""A camera's arithmetic (projection.pxd). In Python it would take a quarter of a small frame."""

from libc.math cimport sqrt

from core.points cimport Bounds, Point, as_tuple, pcross, pdot, psub, punit, read_point
from scene.projection cimport (
    Depths, PixelRays, Projection, Rows, depths_in, near_plane, rays_of, read_box, read_projection, rows_of,
)


def aim(eye, target, up):
    """The distance to the target, and the axes (right, down, forward); or None for them, if `up` does not tell."""
    cdef Point sight = psub(read_point(target), read_point(eye)), forward = punit(sight)
    cdef Point side = pcross(forward, punit(read_point(up))), right = punit(side)
    if sqrt(pdot(side, side)) < 1e-9:
        return sqrt(pdot(sight, sight)), None
    return sqrt(pdot(sight, sight)), (as_tuple(right), as_tuple(pcross(forward, right)), as_tuple(forward))


def pixel_rays(projection):
    cdef Projection p
    read_projection(&p, projection)
    cdef PixelRays rays = rays_of(&p)
    return dict(
        first=as_tuple(rays.first), per_x=as_tuple(rays.per_x), per_y=as_tuple(rays.per_y), ahead=as_tuple(rays.ahead)
    )


def rows(projection):
    cdef Projection p
    read_projection(&p, projection)
    cdef Rows found = rows_of(&p)
    return as_tuple(found.x), as_tuple(found.y), as_tuple(found.depth)


def depth_range(projection, box):
    cdef Projection p
    read_projection(&p, projection)
    cdef Bounds bounds
    read_box(&bounds, box)
    cdef Depths depths = depths_in(&p, bounds)
    return depths.least, depths.greatest


def planes(projection, double deepest):
    cdef Projection p
    read_projection(&p, projection)
    return near_plane(&p, deepest), p.far
