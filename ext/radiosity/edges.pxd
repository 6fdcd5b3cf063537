# Searching every edge of some regions, on several threads. meshing.pyx looks for walls, and hard_shadows.pyx for shade.
#
# In: regions, and a search of one edge. Out: what it finds on each.

from core.workers cimport Worker
from radiosity.regions cimport Region
from raster._native.tasks cimport run_tasks
from rays.world cimport Tracer, World, start_tracer


cdef enum:
    TASK_REGIONS = 256


cdef struct EdgeSearch:
    # How far along the edge opposite corner k something crosses it, from the next corner; 0 if nothing does.
    float (*crossing)(Tracer* tracer, const Region* region, int k) noexcept nogil
    const World* world
    const Region* regions
    int count
    float* shares  # (count,3)


cdef inline int search_some(void* context, int phase, int index, Worker* worker) noexcept nogil:
    cdef const EdgeSearch* search = <const EdgeSearch*> context
    cdef Tracer tracer = start_tracer(search.world, worker)
    cdef Py_ssize_t i
    cdef int k
    for i in range(index * TASK_REGIONS, min((index + 1) * TASK_REGIONS, search.count)):
        for k in range(3):
            search.shares[3 * i + k] = search.crossing(&tracer, search.regions + i, k)
    return tracer.status


cdef inline int search_edges(EdgeSearch search, int threads) except -1:
    return run_tasks(search_some, &search, ((search.count + TASK_REGIONS - 1) // TASK_REGIONS,), threads)
