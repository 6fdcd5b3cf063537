# Under a lens: what setup.pxd and fill.pxd do for straight edges.
#
# In: a face's ideal outline, its Record, and a box of pixels. Out: its key and id where it is the nearest so far.

from core.vector cimport (
    LANES, V3, all_lanes, any_lane, grey, ilt, imax, imin, isplat, istore, lane_numbers, le, lt, rarely, specialised,
    vi,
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
from scanline.wedges cimport (
    MAX_PATCHES, Fan, Patch, Wedge, edge_functions, edge_swings, find_fan, find_patches, in_wedge, set_wedge,
    spread_wedge,
)
from scene.warp cimport BLOCK_COLUMNS, Spots, Warp, spots_at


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


cdef inline specialised cover_samples(
    const Screen* screen, const Band* band, const Warp* warp, const Wedge* wedge, DepthPlane depth, int x, int y,
    vi lanes, Pen* pen, int samples, bint settling,
) noexcept nogil:
    """Of LANES pixels. `wedge` is NULL if it covers them all."""
    cdef Py_ssize_t at = (y - band.top) * band.stride + x
    cdef Spots spots
    cdef int s
    for s in range(samples):
        spots = sample_spots(warp, &screen.sampling, samples, x, y, s)
        test_and_write(
            screen, band, pen, band.keys + at + s * band.plane, band.ids + at + s * band.plane,
            lanes & in_wedge(wedge, spots) if wedge else lanes, nearness_at(depth, spots), settling,
        )


cdef inline specialised cover_patch(
    const Screen* screen, const Band* source, const Wedge* outline, Patch patch, bint whole, Pen* pen, int samples,
    bint settling,
) noexcept nogil:
    """With several samples, the centres say first whether the pixels are all clear of the edges."""
    cdef const Warp* table = screen.view.warp
    cdef const float* spreads = table.spreads + source.top // BAND_ROWS * table.blocks.across
    cdef DepthPlane depth = depth_plane(source.records + pen.id)
    cdef Wedge wedge = outline[0]  # these three copies can stay in registers
    cdef Band copy = source[0]
    cdef Warp warp
    warp.x, warp.y, warp.stride = table.x, table.y, table.stride
    cdef const Band* band = source if settling else &copy
    cdef V3 e, swing = grey(0)
    cdef vi lanes, inside
    cdef int y, x = patch.left
    while x <= patch.right:
        lanes = ilt(lane_numbers(), isplat(patch.right + 1 - x))
        if samples > 1 and not whole:
            swing = edge_swings(&wedge, spreads[x // BLOCK_COLUMNS])
        for y in range(patch.top, patch.bottom + 1):
            inside = lanes
            if not whole:
                e = edge_functions(&wedge, spots_at(&warp, x, y))
                inside = lanes & lt(swing.x, e.x) & lt(swing.y, e.y) & lt(swing.z, e.z)
            if whole or (samples > 1 and all_lanes(inside | ~lanes)):
                cover_samples(screen, band, &warp, NULL, depth, x, y, lanes, pen, samples, settling)
            elif samples == 1 or any_lane(lanes & le(-swing.x, e.x) & le(-swing.y, e.y) & le(-swing.z, e.z)):
                cover_samples(screen, band, &warp, &wedge, depth, x, y, lanes, pen, samples, settling)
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
    cdef Patch patch = Patch(edges.left[i], edges.right[i], edges.top[i], edges.bottom[i], False)
    fill_patch(screen, band, &wedge, patch, False, id, edges.margin[i], edges.key_margin[i])


cdef inline Box within_band(const Band* band, Box box) noexcept nogil:
    return Box(left=box.left, right=box.right, top=max(box.top, band.top), bottom=min(box.bottom, band.bottom - 1))


cdef inline Py_ssize_t fill_warped_large(
    const Screen* screen, const Band* band, const Polygon* polygon, Box box, int id, const Ranges* columns
) noexcept nogil:
    """As `fill_large`. It counts only the samples of patches that no edge crosses, so slivers make no pile."""
    cdef Patch patches[MAX_PATCHES]
    cdef Patch patch
    cdef Extremes extremes = Extremes(0, 0, 0)  # with its `key_margin`, worked out at the first patch
    cdef Fan fan
    cdef Box part = within_band(band, box)
    cdef Py_ssize_t filled = 0
    cdef int c, i, k, key_margin = -1
    find_fan(polygon, &fan)
    for c in range(columns.count if columns else 1):
        if columns:
            part.left, part.right = max(box.left, columns.left[c]), min(box.right, columns.right[c] - 1)
        for k in range(fan.count):
            for i in range(find_patches(screen.view.warp, fan.wedges + k, fan.bounds[k], part, patches)):
                if key_margin < 0:
                    extremes = extremes_of(screen, band, id, box)
                    key_margin = key_margin_of(extremes)
                patch = patches[i]
                if patch.whole:
                    fill_patch(screen, band, fan.wedges + k, patch, True, id, extremes.margin, key_margin)
                    filled += (patch.right + 1 - patch.left) * (patch.bottom + 1 - patch.top)
                else:
                    fill_patch(screen, band, fan.wedges + k, patch, False, id, extremes.margin, key_margin)
    return filled * screen.sampling.count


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
