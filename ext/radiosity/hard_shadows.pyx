"""The light of directional, point and spot lights on radiosity's mesh, and the edges of their shadows.

In: regions (regions.pxd). Out: one row for each.
A point's *shade* is a number that is the same wherever each lamp is dimmed alike.
"""

import numpy as np

from libc.stdint cimport uint32_t

from core.vector cimport f4, lane4, max4, min4, splat4
from core.vector4 cimport dot4, largest, scale4, total
from core.workers cimport Worker
from radiosity.edges cimport EdgeSearch, search_edges
from radiosity.regions cimport Region, hit_within
from raster._native.patches cimport Regions
from raster._native.tasks cimport run_tasks
from raster._native.worlds cimport WorldData
from rays.interaction cimport Interaction, describe_point, shadow_origin
from rays.lamps cimport from_lamp, lamp_transmittance
from rays.sampling cimport mixed
from rays.shadows cimport LightSample
from rays.world cimport PlacedLamp, Tracer, World, start_tracer
from scene.hits cimport Hit


cdef enum:
    CHUNK = 256  # rows in a task
    HALVINGS = 10  # of an edge, in the search for a shadow's
    LEVELS = 8  # of transmittance that shades tell apart

cdef extern from *:
    const float MARGIN "0.02f"  # of an edge, at each end, where a shadow's edge counts as passing through the end
    const float INSIDE "0.002f"  # the weight of the opposite corner along the search, which keeps it off a wall's foot


cdef struct Job:
    const World* world
    const Region* regions
    int count
    float* light  # (count,3)
    uint32_t* shades


cdef uint32_t shade_at(Tracer* tracer, const Region* region, float u, float v, f4* light) noexcept nogil:
    """Also sets the lamps' irradiance / π there."""
    cdef Hit hit = hit_within(tracer.world, region, u, v)
    cdef Interaction at
    cdef const PlacedLamp* lamp
    cdef LightSample sample
    cdef f4 share
    cdef float cosine
    cdef uint32_t shade = 0
    cdef int i
    describe_point(&at, &hit, 0)
    light[0] = splat4(0)
    for i in range(tracer.world.lamp_count):
        lamp = tracer.world.lamps + i
        sample = from_lamp(lamp, at.position)
        cosine = dot4(at.surface.normal, sample.direction)
        share = splat4(not cosine > 0)  # light fades to nothing as a surface turns away, which is no edge
        if cosine > 0 and total(sample.light) > 0:
            share = lamp_transmittance(tracer, lamp, &hit, shadow_origin(&at, sample.direction), sample, 0)
            light[0] += scale4(sample.light * share, cosine)
        shade = mixed(shade, <int> (largest(share) * <float> LEVELS + <float> 0.5))
    return shade


cdef uint32_t shade_along(Tracer* tracer, const Region* region, int k, float share) noexcept nogil:
    """On the edge opposite corner k, that share of the way from the next corner."""
    cdef float weights[3]
    cdef float rest = <float> 1 - INSIDE
    cdef f4 unused
    weights[k], weights[(k + 1) % 3], weights[(k + 2) % 3] = INSIDE, rest * (<float> 1 - share), rest * share
    return shade_at(tracer, region, weights[1], weights[2], &unused)


cdef float shadow_crossing(Tracer* tracer, const Region* region, int k) noexcept nogil:
    cdef float middle, low = MARGIN, high = <float> 1 - MARGIN
    cdef uint32_t first = shade_along(tracer, region, k, low)
    if shade_along(tracer, region, k, high) == first:
        return 0
    for _ in range(HALVINGS):
        middle = (low + high) * <float> 0.5
        if shade_along(tracer, region, k, middle) == first:
            low = middle
        else:
            high = middle
    return (low + high) * <float> 0.5


cdef int light_some(void* context, int phase, int index, Worker* worker) noexcept nogil:
    cdef const Job* job = <const Job*> context
    cdef Tracer tracer = start_tracer(job.world, worker)
    cdef Py_ssize_t i
    cdef f4 light
    cdef int k
    for i in range(index * CHUNK, min((index + 1) * CHUNK, job.count)):
        job.shades[i] = shade_at(&tracer, job.regions + i, 0, 0, &light)
        light = min4(max4(light, splat4(0)), splat4(1e24))
        for k in range(3):
            job.light[3 * i + k] = lane4(light, k)
    return tracer.status


def crossings(WorldData world not None, Regions regions not None, int threads):
    """(N,3) how far along the edge opposite each corner the shade changes, from the next corner; 0 if it does not."""
    shares = np.empty((regions.count, 3), np.float32)
    cdef float[:, ::1] out = shares
    cdef EdgeSearch search
    if regions.count:
        search = EdgeSearch(
            crossing=shadow_crossing, world=&world.world, regions=regions.rows, count=regions.count, shares=&out[0, 0]
        )
        search_edges(search, threads)
    return shares


def lamp_light(WorldData world not None, Regions regions not None, int threads):
    """At each region's corner 0: (N,3) irradiance / π, and the (N,) shade."""
    light, shades = np.empty((regions.count, 3), np.float32), np.empty(regions.count, np.uint32)
    cdef float[:, ::1] rows = light
    cdef uint32_t[::1] numbers = shades
    cdef Job job
    if regions.count:
        job = Job(world=&world.world, regions=regions.rows, count=regions.count, light=&rows[0, 0], shades=&numbers[0])
        run_tasks(light_some, &job, ((job.count + CHUNK - 1) // CHUNK,), threads)
    return light, shades
