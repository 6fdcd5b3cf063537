"""Whether faces hide points from the eye. A face hides what is behind it wherever a data buffer would show it.

Each ray runs from its point towards the eye, so that it is most precise among the faces around that point.
"""

import numpy as np

from libc.math cimport fabs, sqrt
from libc.stdint cimport uint8_t

from core.memory cimport require
from core.points cimport Point, pdot, plargest, point_at, pscale, psub, punit, read_point
from core.vector cimport lane, splat
from core.vector4 cimport as_d4, as_f4
from core.workers cimport DONE, STOPPED, Worker, interrupted
from raster._native.hierarchies cimport HierarchyData
from raster._native.modes cimport CULL_BACK, CULL_NONE, Cull
from raster._native.tasks cimport run_tasks
from scene.bvh cimport Hierarchy
from scene.coplanar cimport SHARE_OF_MODEL, Side, Triangle, load_triangle
from scene.hits cimport FAR, Hit, Ray, aim_ray, material_hit, side_hit
from scene.instance cimport has_uvs
from scene.material cimport OPACITY_MAP, Material
from scene.traverse cimport Sweep, begin_sweep, next_of_sweep
from shading.surface cimport Barycentrics, Surface, faded, map_point
from shading.surface_point cimport without_footprint

cimport cython


cdef enum:
    TASK_POINTS = 256

cdef double ROUNDING = 1.0 / (1LL << 48)  # of a coordinate: what a few float64 operations may leave


cdef struct Job:
    const Hierarchy* hierarchy
    Point origin  # of ray space
    double unit
    Cull cull
    Py_ssize_t count
    const double* points
    const double* ends
    const double* scales
    uint8_t* hidden


cdef inline bint is_culled(const Hit* hit, Cull cull) noexcept nogil:
    cdef bint eye_sees_back = not hit.back
    if cull == CULL_NONE:
        return eye_sees_back and material_hit(hit).single_sided
    return eye_sees_back == (cull == CULL_BACK)


cdef inline bint is_solid(const Hit* hit) noexcept nogil:
    """The rule of scanline/cutouts.pxd, at one point."""
    cdef const Material* material = material_hit(hit)
    if not material.translucent:
        return True
    cdef Surface surface
    surface.opacity = splat(material.opacity if material.cutoff > 0 else <float> (material.opacity > 0))
    cdef Barycentrics at = without_footprint(hit.b1, hit.b2)
    if has_uvs(hit.part.instance, hit.face):
        map_point(&surface, hit.part.instance, hit.face, material, &at, 1 << OPACITY_MAP)
    cdef float opacity = lane(surface.opacity, 0)
    if material.faded:
        opacity = faded(opacity, hit.part.instance, hit.face, material, hit.b1, hit.b2)
    return opacity >= <float> 0.5


cdef inline bint lies_in_plane(const Hit* hit, Point p, double scale) noexcept nogil:
    """As faces lie in one plane (scene/coplanar.pxd). `scale` stands in for the size of a model that is vast."""
    cdef Side side = side_hit(hit)
    cdef Triangle face
    load_triangle(&side, &face)
    cdef double size = min(plargest(psub(side.instance.box.high, side.instance.box.low)), scale)
    cdef double thickness = SHARE_OF_MODEL * size + ROUNDING * (plargest(p) + plargest(face.corners[0]))
    return fabs(pdot(face.front, psub(p, face.corners[0]))) <= thickness * face.area


cdef inline bint is_hidden(const Job* job, Py_ssize_t i) noexcept nogil:
    cdef Point p = point_at(job.points, i), way = psub(point_at(job.ends, i), p)
    cdef double length = sqrt(pdot(way, way)) / job.unit
    if not length > 0:
        return False
    cdef Ray ray
    cdef Sweep sweep
    cdef Hit hit
    aim_ray(&ray, as_d4(pscale(psub(p, job.origin), 1 / job.unit)), as_f4(punit(way)), min(length, <double> FAR))
    begin_sweep(&sweep, job.hierarchy, &ray)
    while next_of_sweep(&sweep, &hit):
        if not is_culled(&hit, job.cull) and not lies_in_plane(&hit, p, job.scales[i]) and is_solid(&hit):
            return True
    return False


cdef int check_points(void* context, int phase, int index, Worker* worker) noexcept nogil:
    cdef const Job* job = <const Job*> context
    cdef Py_ssize_t i, start = <Py_ssize_t> index * TASK_POINTS
    for i in range(start, min(start + TASK_POINTS, job.count)):
        job.hidden[i] = is_hidden(job, i)
        if i % 16 == 0 and interrupted(worker):
            return STOPPED
    return DONE


@cython.boundscheck(False)
def hidden_by_faces(
    HierarchyData hierarchy not None, space, *, const double[:, ::1] points not None,
    const double[:, ::1] ends not None, const double[::1] scales not None, Cull cull, int threads,
):
    """(N,) whether a face lies between each of (N,3) `points` and its end, both in the world.

    `scales` are the size of the view at each point.
    """
    require(points.shape[1] == ends.shape[1] == 3 and points.shape[0] == ends.shape[0] == scales.shape[0], "points")
    result = np.zeros(points.shape[0], np.uint8)
    cdef uint8_t[::1] hidden = result
    cdef Job job
    job.hierarchy, job.origin, job.unit, job.cull = &hierarchy.hierarchy, read_point(space.origin), space.unit, cull
    job.count, job.points, job.ends, job.scales = points.shape[0], &points[0, 0], &ends[0, 0], &scales[0]
    job.hidden = &hidden[0]
    run_tasks(check_points, &job, ((job.count + TASK_POINTS - 1) // TASK_POINTS,), threads)
    return result.view(np.bool_)
