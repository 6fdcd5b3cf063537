# A packet of rays through the hierarchy, with the same hits as `traverse` gives one by one.
#
# A lone random ray leaves the processor idle: each step waits for the last, and its branches cannot be predicted.
# Here the rays are sorted into sets by what they do next, and each set is one loop of independent steps.

from libc.stdint cimport int32_t, uint64_t

from core.vector cimport first_bit, rarely, specialised
from rays.world cimport Tracer, halted
from scene.bvh cimport Hierarchy, PlacedPart
from scene.hits cimport Hit, Ray, begin_search
from scene.intersect cimport Crossing, LocalRay, cross_leaf, enter_part, localize, take_lane
from scene.ties cimport settle_tie
from scene.traverse cimport begin_top_level, next_part
from scene.walk cimport Walk, is_beyond, visit_node


cdef enum:
    PACKET = 64  # rays, so that a set of them is the bits of a uint64


cdef struct PacketMemory:  # too large for a thread's stack
    Walk top_level[PACKET]
    LocalRay local[PACKET]
    Crossing crossings[PACKET]
    uint64_t tied  # the rays whose hits are


cdef inline uint64_t first_rays(int count) noexcept nogil:
    """For a count of at least 1."""
    return ~(<uint64_t> 0) >> (PACKET - count)


cdef inline uint64_t only_if(bint condition, int ray) noexcept nogil:
    return <uint64_t> condition << ray


cdef inline int take(uint64_t* rays) noexcept nogil:
    """Remove the first of a set, and return it."""
    cdef int ray = first_bit(rays[0])
    rays[0] &= rays[0] - 1
    return ray


cdef inline void traverse_parts(
    Tracer* tracer, PacketMemory* memory, const Ray* rays, Hit* hits, uint64_t active, bint any_will_do
) noexcept nogil:
    """Take each ray through the part that it has been localized in."""
    cdef int current[PACKET]
    cdef uint64_t entry, at_nodes, at_leaves, crossed, rest
    cdef LocalRay* local
    cdef Walk* walk
    cdef int ray, wanted
    rest = active
    while rest:
        ray = take(&rest)
        enter_part(&memory.local[ray], rays + ray, hits[ray].distance + hits[ray].slack, not any_will_do)
    while active and not halted(tracer):
        rest, active, at_nodes, at_leaves, crossed = active, 0, 0, 0, 0
        while rest:
            ray = take(&rest)
            walk = &memory.local[ray].walk
            wanted = (walk.top > 0) & (not any_will_do or hits[ray].part == NULL)
            walk.top -= wanted
            active |= only_if(wanted & (walk.top > 0), ray)
            entry = walk.waiting[walk.top]
            current[ray] = <int32_t> entry
            wanted &= any_will_do or not is_beyond(walk, entry)
            at_nodes |= only_if(wanted & (current[ray] >= 0), ray)
            at_leaves |= only_if(wanted & (current[ray] < 0), ray)
        active |= at_nodes
        while at_leaves:
            ray = take(&at_leaves)
            local = &memory.local[ray]
            cross_leaf(local.leaves + ~current[ray], local, &memory.crossings[ray])
            crossed |= only_if(memory.crossings[ray].lanes != 0, ray)
        while crossed:
            rest, crossed = crossed, 0
            while rest:
                ray = take(&rest)
                local = &memory.local[ray]
                take_lane(
                    local.leaves + ~current[ray], local, rays + ray, &memory.crossings[ray], hits + ray, any_will_do
                )
                if not any_will_do and rarely(hits[ray].tied):
                    memory.tied |= only_if(True, ray)
                crossed |= only_if(memory.crossings[ray].lanes != 0, ray)
        while at_nodes:
            ray = take(&at_nodes)
            visit_node(&memory.local[ray].walk, current[ray], not any_will_do)
        tracer.effort += PACKET


cdef inline specialised traverse_packet(
    Tracer* tracer, PacketMemory* memory, const Ray* rays, Hit* hits, uint64_t active, bint any_will_do
) noexcept nogil:
    """Set the hits of the rays in the set `active`."""
    cdef const Hierarchy* hierarchy = tracer.world.hierarchy
    cdef const PlacedPart* parts[PACKET]
    cdef uint64_t rest = active
    cdef bint sole = hierarchy.part_count == 1
    cdef float end
    cdef int ray
    memory.tied = 0
    while rest:
        ray = take(&rest)
        begin_search(hits + ray, rays + ray)
        if sole:
            localize(&memory.local[ray], hierarchy.parts, rays + ray)
        else:
            begin_top_level(&memory.top_level[ray], hierarchy, rays + ray, not any_will_do)
    if sole:
        traverse_parts(tracer, memory, rays, hits, active, any_will_do)
    while not sole and active and not halted(tracer):
        rest, active = active, 0
        while rest:
            ray = take(&rest)
            if not (any_will_do and hits[ray].part):
                end = hits[ray].distance + hits[ray].slack
                parts[ray] = next_part(&memory.top_level[ray], hierarchy, end, not any_will_do)
                active |= only_if(parts[ray] != NULL, ray)
        rest = active
        while rest:
            ray = take(&rest)
            localize(&memory.local[ray], parts[ray], rays + ray)
        traverse_parts(tracer, memory, rays, hits, active, any_will_do)
    while memory.tied and not any_will_do:
        ray = take(&memory.tied)
        settle_tie(hierarchy, rays + ray, hits + ray, &tracer.status)
