# The parts of translucent faces that count as a surface, for data buffers.
#
# In: a one-sample z-buffer of opaque faces, and the records of translucent ones. Out: that z-buffer with those parts.

from core.vector cimport LANES, groups_in, ichoose, ilane, iload, ilt, isplat, istore, lane_numbers, set_ilane, vi
from core.workers cimport DONE, STOPPED, interrupted
from scanline.band cimport Band
from scanline.boxes cimport polygon_box
from scanline.clipping cimport Polygon, primitive_outline
from scanline.cutouts cimport is_solid
from scanline.fill cimport Spans, extremes_of, keys_along, walk_edges
from scanline.screen cimport Box, Screen
from scanline.ties cimport beats_owners
from scanline.warped_fill cimport find_warped_spans
from scanline.wedges cimport Fan, find_fan, in_fan
from scene.warp cimport spots_at


cdef inline void fill_solid_span(
    const Screen* screen, const Band* band, int id, float margin, const Fan* fan, int left, int right, int y
) noexcept nogil:
    """`fan` is only set under a lens."""
    cdef Py_ssize_t at
    cdef vi keys, inside, wins
    cdef int group, i, x
    for group in range(groups_in(right - left)):
        x = left + group * LANES
        at, keys = (y - band.top) * band.stride + x, keys_along(screen, band.records + id, x, y, 0)
        inside = ilt(lane_numbers(), isplat(right - x))
        if screen.view.warp:
            inside = inside & in_fan(fan, spots_at(screen.view.warp, x, y))
        wins = beats_owners(screen, band, id, margin, keys, inside, at)
        for i in range(LANES):
            if ilane(wins, i) and not is_solid(screen, band, id, x + i, y):
                set_ilane(&wins, i, 0)
        istore(band.keys + at, ichoose(wins, keys, iload(band.keys + at)))
        istore(band.ids + at, ichoose(wins, isplat(id), iload(band.ids + at)))


cdef inline int fill_solid_parts(const Screen* screen, const Band* band, int first_id, int count) noexcept nogil:
    cdef Polygon polygon
    cdef Box box
    cdef Spans spans
    cdef Fan fan
    cdef float margin
    cdef int id, row
    for id in range(first_id, first_id + count):
        primitive_outline(screen, band.primitives + id, &polygon)
        box = polygon_box(screen, &polygon)
        margin = extremes_of(screen, band, id, box).margin
        if screen.view.warp:
            find_fan(&polygon, &fan)
            find_warped_spans(screen, band, &polygon, box, &spans)
        else:
            walk_edges(screen, band, &polygon, 0, &spans)
        for row in range(band.bottom - band.top):
            if spans.left[row] < spans.right[row]:
                fill_solid_span(screen, band, id, margin, &fan, spans.left[row], spans.right[row], band.top + row)
        if id % 16 == 0 and interrupted(band.worker):
            return STOPPED
    return DONE
