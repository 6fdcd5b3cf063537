# A lamp's casters, listed by where they are in its picture, and the float32 test of shadow rays against them.
#
# In: Packets of points in light space. Out: how far each point is behind a caster.
# Lists are short and of any length, so a loop that walked and tested them at once would mostly wait on wrong guesses
# and on memory. Instead one loop finds the cells, one picks the casters, and one without a branch tests them.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from core.vector cimport (
    LANES, V3, all_lanes, choose, f4, ieq, iload, isplat, keep, lane4, le, least, load4, lt, prefetch, specialised,
    splat, splat_at, vf, vi, vmax, vmin,
)
from scanline.casters cimport Caster, Face
from scanline.cells cimport Cell, Cells, enter_inner_grids
from scanline.outlines cimport Entry, Outline


cdef enum:
    PACKETS = 32  # at a time
    TRIALS = 256  # likewise
    AHEAD = 16  # trials, which take about as long as a caster takes to come from memory
    STRETCH = 48  # entries of a long list, after which it pays to see whether its rays are all blocked


cdef struct CasterGrid:
    Cells cells
    Outline* outlines  # these three are numbered alike
    Caster* casters
    Face* faces


cdef struct Packet:  # LANES rays
    V3 origin  # in light space
    V3 place  # in the lamp's picture
    int32_t cells[LANES]  # −1 for a lane with no ray
    vf behind[2]  # the greatest distance behind the plane of a solid caster that it crosses, and of a cut-out; or 0
    vf clear  # a ray that is farther than this behind a solid caster needs no more tests


cdef struct Visit:  # to one cell, by the rays of a packet that are in it
    vf z  # of their places; infinite in the other lanes
    Packet* packet
    Cell cell


cdef struct Trial:
    const Visit* visit
    Entry entry


cdef inline vf plane_value(const float* plane, const V3* p, bint upright) noexcept nogil:
    """An `upright` plane holds the z axis's direction."""
    cdef f4 terms = load4(plane)
    cdef vf across = splat(lane4(terms, 0)) * p.x + splat(lane4(terms, 1)) * p.y, offset = splat_at(plane + 3)
    return across + (offset if upright else splat(lane4(terms, 2)) * p.z + offset)


cdef inline vi within_edges(const Caster* caster, const V3* p, bint distant) noexcept nogil:
    cdef vf first = plane_value(caster.planes[0], p, distant), second = plane_value(caster.planes[1], p, distant)
    return le(splat(0), vmin(vmin(first, second), plane_value(caster.planes[2], p, distant)))


cdef inline int list_visits(const Cells* cells, Packet* packets, int count, Visit* visits) noexcept nogil:
    """Returns how many there are. `visits` has room for one more than there are rays."""
    cdef Packet* packet
    cdef int i, k, number, previous, total = 0
    for i in range(count if cells.grid_count > 1 else 0):
        enter_inner_grids(cells, &packets[i].place.x, &packets[i].place.y, packets[i].cells)
    for i in range(count):
        packet, previous = packets + i, -1
        for k in range(LANES):
            number = packet.cells[k]
            visits[total].z = choose(ieq(iload(packet.cells), isplat(number)), packet.place.z, splat(INFINITY))
            visits[total].packet, visits[total].cell = packet, cells.cells[max(number, 0)]
            total += (number >= 0) & (number != previous) & (cells.cells[max(number, 0)].count > 0)
            previous = number
            prefetch(cells.entries + cells.cells[max(number, 0)].first)
    return total


cdef inline specialised run_trials_as(
    const Caster* casters, const Trial* trials, int count, bint distant
) noexcept nogil:
    cdef const Caster* caster
    cdef Packet* packet
    cdef Trial trial
    cdef vi crossing
    cdef vf* behind
    cdef int i
    for i in range(count):
        trial = trials[i]
        prefetch(casters + (trials[i + AHEAD].entry.code >> 1))
        caster, packet = casters + (trial.entry.code >> 1), trial.visit.packet
        crossing = le(trial.visit.z, splat_at(&trials[i].entry.top)) & within_edges(caster, &packet.origin, distant)
        behind = packet.behind + (trial.entry.code & 1)
        behind[0] = vmax(keep(crossing, plane_value(caster.planes[3], &packet.origin, False)), behind[0])


cdef inline void run_trials(const Caster* casters, Trial* trials, int count, bint distant) noexcept nogil:
    """`trials` has room for AHEAD more."""
    cdef int i
    for i in range(AHEAD):
        trials[count + i].entry.code = 0
        prefetch(casters + (trials[i].entry.code >> 1))
    if distant:
        run_trials_as(casters, trials, count, True)
    else:
        run_trials_as(casters, trials, count, False)


cdef inline void cast_packets(const CasterGrid* grid, bint distant, Packet* packets, int count) noexcept nogil:
    """Set `behind` in up to PACKETS of them."""
    cdef Visit visits[PACKETS * LANES + 1]
    cdef Trial trials[TRIALS + STRETCH + AHEAD]
    cdef const Visit* visit
    cdef const Entry* entries
    cdef float lowest
    cdef bint high_enough
    cdef int v, i, left, waiting = 0
    for v in range(list_visits(&grid.cells, packets, count, visits)):
        visit = visits + v
        entries, left, lowest = grid.cells.entries + visit.cell.first, visit.cell.count, least(visit.z)
        while True:
            for i in range(min(left, <int> STRETCH)):
                high_enough, trials[waiting].visit = entries[i].top >= lowest, visit
                memcpy(&trials[waiting].entry, entries + i, sizeof(Entry))  # in one piece
                waiting += high_enough
            entries, left = entries + STRETCH, left - STRETCH
            if left > 0 or waiting >= TRIALS:
                run_trials(grid.casters, trials, waiting, distant)
                waiting = 0
            if left <= 0 or all_lanes(lt(visit.packet.clear, visit.packet.behind[0]) | le(splat(INFINITY), visit.z)):
                break
    run_trials(grid.casters, trials, waiting, distant)
