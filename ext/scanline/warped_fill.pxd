# Under a lens: what setup.pxd and fill.pxd do for straight edges.
#
# In: a face's ideal outline, its Record, and a box of pixels. Out: its key and id where it is the nearest so far.

from libc.stdint cimport int32_t

from core.vector cimport (
    LANES, ilt, imax, imin, isplat, istore, lane_numbers, rarely, specialised, vi,
)
from scanline.band cimport Band, DepthPlane, Record, depth_plane
from scanline.boxes cimport Triangles, warp_triangles
from scanline.clipping cimport Polygon
from scanline.fill cimport (
    Extremes, Pen, Ranges, Spans, extremes_of, key_margin_of, met_a_tie, nearness_at, pen_for, sample_spots,
    test_and_write,
)
from scanline.screen cimport BAND_ROWS, Box, Screen
from scanline.setup cimport Edges, set_up_small
from scanline.wedges cimport MAX_PATCHES, Fan, Patch, Wedge, find_fan, find_patches, in_wedge, set_wedge, spread_wedge
from scene.warp cimport Spots, Warp


cdef inline specialised set_up_warped(
    const Screen* screen, bint projected, Triangles* t, vi tags, const Band* band, Record* records, Edges* edges,
    Wedge* wedges,
) noexcept nogil:
    """The records' origins are in the ideal picture, and the boxes of `t` and of `edges` in the real one."""
    t.left, t.top = t.x_low >> <int> 8, t.y_low >> <int> 8
    set_up_small(&screen.view, projected, t, tags, band.top, band.bottom, records, edges)
    set_wedge(t.x, t.y, ilt(t.area, isplat(0)), wedges)
    warp_triangles(screen, t, False)
    istore(edges.left, t.left)
    istore(edges.right, t.right)
    istore(edges.top, imax(t.top, isplat(band.top)))
    istore(edges.bottom, imin(t.bottom, isplat(band.bottom - 1)))


cdef inline specialised cover_patch(
    const Screen* screen, const Band* band, const Wedge* source, Patch patch, bint whole, Pen* pen, int samples,
    bint settling,
) noexcept nogil:
    cdef DepthPlane depth = depth_plane(band.records + pen.id)
    cdef Wedge wedge = source[0]
    cdef Warp table  # a copy of what is read, which can stay in registers
    table.x, table.y, table.stride = screen.view.warp.x, screen.view.warp.y, screen.view.warp.stride
    cdef int32_t* keys = band.keys - band.top * band.stride
    cdef int32_t* ids = band.ids - band.top * band.stride
    cdef Py_ssize_t at, stride = band.stride, plane = band.plane
    cdef Spots spots
    cdef vi lanes
    cdef int s, y, x = patch.left
    while x <= patch.right:
        lanes = ilt(lane_numbers(), isplat(patch.right + 1 - x))
        for y in range(patch.top, patch.bottom + 1):
            for s in range(samples):
                spots, at = sample_spots(&table, &screen.sampling, samples, x, y, s), s * plane + y * stride + x
                test_and_write(
                    screen, band, pen, keys + at, ids + at, lanes if whole else lanes & in_wedge(&wedge, spots),
                    nearness_at(depth, spots), settling,
                )
        x += LANES


cdef inline void settle_patch(
    const Screen* screen, const Band* band, const Wedge* wedge, Patch patch, int id, float margin
) noexcept nogil:
    cdef Pen pen = pen_for(band, id, margin, 0)
    cover_patch(screen, band, wedge, patch, False, &pen, screen.sampling.count, True)


cdef inline specialised fill_patch(
    const Screen* screen, const Band* band, const Wedge* wedge, Patch patch, bint whole, int id, float margin,
    int key_margin,
) noexcept nogil:
    cdef Pen pen = pen_for(band, id, 0, key_margin)
    if screen.sampling.count == 1:
        cover_patch(screen, band, wedge, patch, whole, &pen, 1, False)
    elif screen.sampling.count == 4:
        cover_patch(screen, band, wedge, patch, whole, &pen, 4, False)
    else:
        cover_patch(screen, band, wedge, patch, whole, &pen, 8, False)
    if rarely(met_a_tie(&pen)):
        settle_patch(screen, band, wedge, patch, id, margin)


cdef inline void fill_warped_small(
    const Screen* screen, const Band* band, const Edges* edges, const Wedge* wedges, int i, int id
) noexcept nogil:
    cdef Wedge wedge
    spread_wedge(wedges, i, &wedge)
    cdef Patch patch = Patch(left=edges.left[i], right=edges.right[i], top=edges.top[i], bottom=edges.bottom[i], whole=False)
    fill_patch(screen, band, &wedge, patch, False, id, edges.margin[i], edges.key_margin[i])


cdef inline Box within_band(const Band* band, Box box) noexcept nogil:
    return Box(left=box.left, right=box.right, top=max(box.top, band.top), bottom=min(box.bottom, band.bottom - 1))


cdef inline Py_ssize_t fill_warped_large(
    const Screen* screen, const Band* band, const Polygon* polygon, Box box, int id, const Ranges* columns
) noexcept nogil:
    """As `fill_large`. It counts half of the samples of a patch that an edge crosses."""
    cdef Patch patches[MAX_PATCHES]
    cdef Patch patch
    cdef Extremes extremes
    cdef Fan fan
    cdef Box part = within_band(band, box)
    cdef Py_ssize_t filled = 0
    cdef int c, i, k, key_margin = 0
    find_fan(polygon, &fan)
    for c in range(columns.count if columns else 1):
        if columns:
            part.left, part.right = max(box.left, columns.left[c]), min(box.right, columns.right[c] - 1)
        for k in range(fan.count):
            for i in range(find_patches(screen.view.warp, fan.wedges + k, fan.bounds[k], part, patches)):
                if not filled:
                    extremes = extremes_of(screen, band, id, box)
                    key_margin = key_margin_of(extremes)
                patch = patches[i]
                if patch.whole:
                    fill_patch(screen, band, fan.wedges + k, patch, True, id, extremes.margin, key_margin)
                else:
                    fill_patch(screen, band, fan.wedges + k, patch, False, id, extremes.margin, key_margin)
                filled += (patch.right + 1 - patch.left) * (patch.bottom + 1 - patch.top) << patch.whole
    return filled * screen.sampling.count // 2


cdef inline void find_warped_spans(
    const Screen* screen, const Band* band, const Polygon* polygon, Box box, Spans* spans
) noexcept nogil:
    """They serve every sample position, and hold all that the face covers and more: a row may cross an edge twice."""
    cdef Patch patches[MAX_PATCHES]
    cdef Fan fan
    cdef int i, k, row
    for row in range(BAND_ROWS):
        spans.left[row], spans.right[row] = screen.view.width, 0
    box.left, box.right = max(box.left, band.left), min(box.right, band.right - 1)
    find_fan(polygon, &fan)
    for k in range(fan.count):
        for i in range(find_patches(screen.view.warp, fan.wedges + k, fan.bounds[k], within_band(band, box), patches)):
            for row in range(patches[i].top - band.top, patches[i].bottom + 1 - band.top):
                spans.left[row] = min(spans.left[row], <int> patches[i].left)
                spans.right[row] = max(spans.right[row], patches[i].right + 1)
