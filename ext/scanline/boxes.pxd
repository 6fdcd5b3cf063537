# The pixels that a triangle may touch: for LANES faces at once, and for one polygon. Boxes include both ends.

from core.vector cimport (
    LANES, Quad, any_lane, bits, gather_rows, ichoose, ieq, ile, ilt, imax, imin, isplat, lt, shift_left, specialised,
    splat, vf, vi,
)
from scanline.clipping cimport Polygon
from scanline.screen cimport SMALL, SUBPIXEL, Box, Sampling, Screen
from scanline.warped_boxes cimport Boxes, box_around, find_triangle_boxes, misses_its_pixel, outline_points
from scene.warp cimport Spots


cdef enum:
    LOOK_AHEAD = 16  # faces between asking for memory and needing it


cdef struct CornerRows:  # by corner, the words of each lane's ScreenVertex
    const float* rows[3][LANES]


cdef struct Triangles:
    vi x[3]  # snapped
    vi y[3]
    vf nearness[3]
    vi left, right, top, bottom
    vi x_low, y_low, extent  # of the snapped corners
    vi area  # twice the area, positive if clockwise; only where `small`
    vi whole  # a mask: unclipped
    vi small  # a mask: unclipped, and no larger than SMALL
    vi hopeless  # a mask: wholly outside one clipping plane, or unclipped with no sample in its box


cdef inline specialised load_triangles(const Screen* screen, CornerRows* corners, Triangles* t) noexcept nogil:
    cdef vi outside[3]
    cdef Quad vertex
    cdef int k
    for k in range(3):
        vertex = gather_rows(corners.rows[k])
        t.x[k], t.y[k], t.nearness[k], outside[k] = bits(vertex.x), bits(vertex.y), vertex.z, bits(vertex.w)
    cdef vi zero = isplat(0)
    cdef vi x_low = imin(imin(t.x[0], t.x[1]), t.x[2]), x_high = imax(imax(t.x[0], t.x[1]), t.x[2])
    cdef vi y_low = imin(imin(t.y[0], t.y[1]), t.y[2]), y_high = imax(imax(t.y[0], t.y[1]), t.y[2])
    cdef vi round_up = isplat(SUBPIXEL - 1 - screen.sampling.high), round_down = isplat(screen.sampling.low + 1)
    t.left, t.top = imax((x_low + round_up) >> 8, zero), imax((y_low + round_up) >> 8, zero)
    t.right = imin((x_high - round_down) >> 8, isplat(screen.view.width - 1))
    t.bottom = imin((y_high - round_down) >> 8, isplat(screen.view.height - 1))
    t.area = (t.x[1] - t.x[0]) * (t.y[2] - t.y[0]) - (t.x[2] - t.x[0]) * (t.y[1] - t.y[0])
    cdef vi whole = ieq(outside[0] | outside[1] | outside[2], zero)
    t.x_low, t.y_low, t.extent = x_low, y_low, imax(x_high - x_low, y_high - y_low)
    t.whole, t.small = whole, whole & ile(t.extent, isplat(SMALL))
    t.hopeless = (
        (whole & ~(ile(t.left, t.right) & ile(t.top, t.bottom))) | ~ieq(outside[0] & outside[1] & outside[2], zero)
    )


cdef inline specialised warp_triangles(const Screen* screen, Triangles* t, bint tiny_faces) noexcept nogil:
    """Under a lens, after `load_triangles`: give them their boxes in the real picture."""
    cdef Spots pixels[3]
    cdef Boxes b
    find_triangle_boxes(screen.view.warp, &screen.sampling, t.x, t.y, pixels, &b)
    t.left, t.right, t.top, t.bottom = b.left, b.right, b.top, b.bottom
    cdef vi missed = ~(ile(t.left, t.right) & ile(t.top, t.bottom))
    if tiny_faces and screen.sampling.count == 1:
        missed = missed | misses_its_pixel(pixels, &b)
    t.small = t.small & b.known & lt(b.margin, splat(4))
    t.hopeless = ichoose(t.whole, b.unseen | (b.known & missed), t.hopeless)


cdef inline vi misses_every_center(const Triangles* t) noexcept nogil:
    """A mask of the triangles whose box is at most 2×2 pixels, and which all those centres lie clear of."""
    cdef vi zero = isplat(0), first = zero, across = zero, down = zero, diagonal = zero, value, per_x, per_y
    cdef vi center_x = shift_left(t.left, 8) + SUBPIXEL // 2, center_y = shift_left(t.top, 8) + SUBPIXEL // 2
    cdef vi reverse = ilt(t.area, zero)
    cdef vi x[3]  # from the first centre, and clockwise
    cdef vi y[3]
    cdef int i, j
    for i in range(3):
        j = (3 - i) % 3
        x[i], y[i] = ichoose(reverse, t.x[j], t.x[i]) - center_x, ichoose(reverse, t.y[j], t.y[i]) - center_y
    for i in range(3):
        j = (i + 1) % 3
        value, per_x, per_y = x[i] * y[j] - x[j] * y[i], shift_left(y[i] - y[j], 8), shift_left(x[j] - x[i], 8)
        first, across = first | value, across | (value + per_x)
        down, diagonal = down | (value + per_y), diagonal | (value + per_x + per_y)
    cdef vi tiny = t.small & ile(imax(t.right - t.left, t.bottom - t.top), isplat(1))
    return tiny & ilt(first & across & down & diagonal, zero)


cdef inline vi misses_every_sample(const Triangles* t, const Sampling* sampling) noexcept nogil:
    """A mask of the triangles that are under a pixel across, and which every sample lies clear of."""
    cdef vi zero = isplat(0), missed = t.small & ilt(t.extent, isplat(SUBPIXEL)), sample_x, sample_y, a, b, c
    cdef vi x[3]
    cdef vi y[3]
    cdef int s, k
    for s in range(sampling.count if any_lane(missed) else 0):
        sample_x = t.x_low + ((sampling.x[s] - t.x_low) & (SUBPIXEL - 1))  # the only one that can be in the box
        sample_y = t.y_low + ((sampling.y[s] - t.y_low) & (SUBPIXEL - 1))
        for k in range(3):
            x[k], y[k] = t.x[k] - sample_x, t.y[k] - sample_y
        a, b, c = x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0]
        missed = missed & ilt(a | b | c, zero) & ilt(zero, imax(imax(a, b), c))
    return missed


cdef inline Box polygon_box(const Screen* screen, const Polygon* polygon) noexcept nogil:
    if screen.view.warp:
        return box_around(
            screen.view.warp, &screen.sampling, outline_points(polygon.x_fixed, polygon.y_fixed, polygon.count)
        )
    cdef int i, x_low = polygon.x_fixed[0], x_high = x_low, y_low = polygon.y_fixed[0], y_high = y_low
    for i in range(1, polygon.count):
        x_low, x_high = min(x_low, polygon.x_fixed[i]), max(x_high, polygon.x_fixed[i])
        y_low, y_high = min(y_low, polygon.y_fixed[i]), max(y_high, polygon.y_fixed[i])
    cdef int round_up = SUBPIXEL - 1 - screen.sampling.high, round_down = screen.sampling.low + 1
    cdef Box box
    box.left, box.right = max((x_low + round_up) >> 8, 0), min((x_high - round_down) >> 8, screen.view.width - 1)
    box.top, box.bottom = max((y_low + round_up) >> 8, 0), min((y_high - round_down) >> 8, screen.view.height - 1)
    return box
