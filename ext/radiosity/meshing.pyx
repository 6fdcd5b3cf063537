"""What radiosity's mesh needs to know of the scene: where walls cross it, and which corners may share their light.

In: regions (regions.pxd). Out: one row for each.
"""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport fabsf
from libc.stdint cimport int32_t

from core.memory cimport require
from core.vector cimport f4
from core.vector4 cimport d4, dot4, length4, lesserf, moved_by, scale4, step_between
from core.workers cimport Worker
from radiosity.edges cimport EdgeSearch, search_edges
from radiosity.regions cimport Region, hit_at_corner
from raster._native.patches cimport Regions
from raster._native.tasks cimport run_tasks
from raster._native.worlds cimport WorldData
from rays.interaction cimport clearance_at, smooth_normal
from rays.world cimport Tracer, World, cast, nearest_hit, start_tracer
from scene.hits cimport Hit, Ray, aim_ray, facing_normal, point_of


cdef enum:
    CHUNK = 512  # points in a task
    LEADERS = 32  # the most recent at one point, which a corner may join


cdef extern from *:
    const float MARGIN "0.004f"  # of an edge, at each end, where a wall counts as passing through the end
    const float SAME_WAY "0.9995f"  # the cosine between normals that share light: 1.8°


cdef struct Grouping:
    const World* world
    const Region* regions
    const int32_t* starts  # (count + 1,)
    int count  # of points
    int32_t* leaders  # by region


cdef float wall_crossing(Tracer* tracer, const Region* region, int k) noexcept nogil:
    """Send a ray along the edge, just above the face and then just below it."""
    cdef Hit hit, start = hit_at_corner(tracer.world, region, (k + 1) % 3)
    cdef Hit end = hit_at_corner(tracer.world, region, (k + 2) % 3)
    cdef d4 origin = point_of(&start)
    cdef f4 wall, front = facing_normal(&start), path = step_between(origin, point_of(&end))
    cdef float share, length = length4(path), lift = length * (MARGIN / 8) + 2 * clearance_at(&start, origin)
    cdef Ray ray
    if length < 64 * lift:  # too short for float32
        return 0
    for _ in range(2):
        aim_ray(&ray, moved_by(origin, scale4(front, lift)), scale4(path, 1 / length), length * (1 - MARGIN))
        ray.start = length * MARGIN
        if nearest_hit(tracer, &ray, &hit):
            wall = facing_normal(&hit)
            # A wall that the edge only runs along, or a gentle bend of its own surface, is not in the way.
            if fabsf(dot4(wall, ray.direction)) > 0.02 and fabsf(dot4(wall, front)) < 0.97:
                share = hit.distance / length + lift * dot4(wall, front) / dot4(wall, path)  # of the edge, not the ray
                if MARGIN < share < 1 - MARGIN:
                    return share
        lift = -lift
    return 0


def crossings(WorldData world not None, Regions regions not None, int threads):
    """(N,3) how far along the edge opposite each corner a wall stands, from the next corner; 0 where none does."""
    shares = np.empty((regions.count, 3), np.float32)
    cdef float[:, ::1] out = shares
    cdef EdgeSearch search
    if regions.count:
        search = EdgeSearch(
            crossing=wall_crossing, world=&world.world, regions=regions.rows, count=regions.count, shares=&out[0, 0]
        )
        search_edges(search, threads)
    return shares


cdef d4 probe_of(const World* world, const Region* region, f4* normal) noexcept nogil:
    """A point in the air over the region's corner 1, clear of any bulge at corner 0."""
    cdef Hit corner = hit_at_corner(world, region, 0), inner = hit_at_corner(world, region, 1)
    cdef d4 position = point_of(&corner)
    cdef f4 step = step_between(position, point_of(&inner))
    cdef f4 unused[3]
    normal[0] = smooth_normal(&corner, facing_normal(&corner), unused)
    cdef float lift = length4(step) / 8 + 2 * clearance_at(&corner, position) - lesserf(dot4(step, normal[0]), 0)
    return moved_by(position, step + scale4(normal[0], lift))


cdef bint in_sight(Tracer* tracer, d4 start, d4 end) noexcept nogil:
    cdef f4 path = step_between(start, end)
    cdef float length = length4(path)
    cdef Ray ray
    cdef Hit hit
    aim_ray(&ray, start, scale4(path, 1 / length), length)
    return length < 1e-15 or not cast(tracer, tracer.world.hierarchy, &ray, &hit, True)


cdef int group_some(void* context, int phase, int index, Worker* worker) noexcept nogil:
    cdef const Grouping* job = <const Grouping*> context
    cdef Tracer tracer = start_tracer(job.world, worker)
    cdef int leaders[LEADERS]
    cdef d4 probes[LEADERS]
    cdef f4 normals[LEADERS]
    cdef d4 probe
    cdef f4 normal
    cdef int point, i, k, count
    for point in range(index * CHUNK, min((index + 1) * CHUNK, job.count)):
        count = 0
        for i in range(job.starts[point], job.starts[point + 1]):
            probe = probe_of(job.world, job.regions + i, &normal)
            for k in range(min(count, <int> LEADERS)):
                if dot4(normal, normals[k]) > SAME_WAY and in_sight(&tracer, probe, probes[k]):
                    job.leaders[i] = leaders[k]
                    break
            else:
                job.leaders[i] = leaders[count % LEADERS] = i
                probes[count % LEADERS], normals[count % LEADERS] = probe, normal
                count += 1
    return tracer.status


def leaders(WorldData world not None, Regions regions not None, const int32_t[::1] starts not None, int threads):
    """For each corner, the first at its point that faces the same way with no wall between them.

    A region's corner 0 is the corner, and its corner 1 is a little way inside the piece. The regions of one point
    run from one of `starts` to the next.
    """
    results = np.empty(regions.count, np.int32)
    cdef int32_t[::1] out = results
    cdef Grouping job
    if regions.count:
        require(starts.shape[0] > 1 and starts[starts.shape[0] - 1] == regions.count, "starts")
        job = Grouping(
            world=&world.world, regions=regions.rows, starts=&starts[0], count=starts.shape[0] - 1, leaders=&out[0]
        )
        run_tasks(group_some, &job, ((job.count + CHUNK - 1) // CHUNK,), threads)
    return results


def even_out(
    const int32_t[:, ::1] sites not None, const double[::1] areas not None, *, double[:, ::1] power not None,
    double[::1] rays not None, double enough, int steps,
):
    """Let power flow between the (N,3) `sites` of each side until each has the mean of `enough` rays.

    The (S,3) `power` and the (S,) `rays` are for each unit of `areas`.
    No power is lost, or crosses a wall or a crease.
    """
    require(sites.shape[1] == 3, "sites")
    require(power.shape[0] == rays.shape[0] == areas.shape[0] and power.shape[1] == 3, "power")
    cdef double[::1] capacities = np.asarray(areas) / (2 * np.bincount(np.ravel(sites), minlength=len(areas)))
    cdef unsigned char[::1] noisy = np.ones(len(areas), np.uint8)
    cdef double[:, ::1] power_before
    cdef double[::1] rays_before
    cdef Py_ssize_t i, a, b
    cdef double rate, rate_a, rate_b, gap
    cdef int step, corner, k
    for step in range(steps):
        PyErr_CheckSignals()
        power_before, rays_before = power.copy(), rays.copy()
        for i in range(len(areas)):  # each step spreads a site's rays over about one more site's area
            noisy[i] = noisy[i] and rays_before[i] * areas[i] * (1 + step) < enough
        for i in range(len(sites)):
            for corner in range(3):
                a, b = sites[i, corner], sites[i, (corner + 1) % 3]
                if (noisy[a] or noisy[b]) and rays_before[a] + rays_before[b] > 0:
                    rate = 0.75 * min(capacities[a], capacities[b])
                    rate_a, rate_b = rate / areas[a], rate / areas[b]
                    for k in range(3):
                        gap = power_before[b, k] - power_before[a, k]
                        power[a, k] += gap * rate_a
                        power[b, k] -= gap * rate_b
                    gap = rays_before[b] - rays_before[a]
                    rays[a] += gap * rate_a
                    rays[b] -= gap * rate_b
