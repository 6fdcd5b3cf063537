# Under a lens: points and lines, which keep their size in the real picture's pixels.
#
# In: a mark as marks.pxd places it, in the ideal picture. Out: its *pieces* in the real one, which are filled as any
# other marks. A point is one piece. A stroke is halved until each piece is straight to 1/16 pixel.

from libc.math cimport sqrt

from core.vector cimport f4, lane, make4, splat
from scanline.marks cimport BALL, End, MarkSet, Placed
from scanline.screen cimport GUARD, SUBPIXEL, Box, Sampling
from scanline.vertex cimport snapped
from scanline.warped_boxes cimport box_around, bulge_of, corners_of_rectangle
from scene.distortion cimport Flat, flat, pixel_of, squared
from scene.warp cimport Rectangle, Warp


cdef enum:
    STEPS = 1 << 20  # along a stroke


cdef struct Knot:
    double way  # from the mark's start to its end, across the ideal picture
    Flat ideal, pixel  # the first is in focal lengths


cdef struct Curve:
    const Warp* warp
    Placed whole
    Flat origin, change  # ideal
    double first, length  # the ways that are within the warp's reach
    int at, size  # in STEPS: the part that is looked at next
    Knot knot  # at its start


cdef struct Piece:
    Placed placed
    f4 spine  # in the ideal picture: its start, and the change to its end


cdef inline Flat ideal_of(const Warp* warp, End end) noexcept nogil:
    cdef double unit = 1 / (warp.focal * <int> SUBPIXEL)
    return flat((end.x_fixed - SUBPIXEL // 2) * unit, (end.y_fixed - SUBPIXEL // 2) * unit)


cdef inline Knot knot_at(const Curve* curve, int step) noexcept nogil:
    cdef Knot knot
    knot.way = curve.first + curve.length * step / <int> STEPS
    knot.ideal = flat(curve.origin.x + knot.way * curve.change.x, curve.origin.y + knot.way * curve.change.y)
    knot.pixel = pixel_of(&curve.warp.lens, knot.ideal)
    return knot


cdef inline bint open_curve(const Warp* warp, const Placed* mark, Curve* curve) noexcept nogil:
    """For a disc or a stroke. False if it is all beyond the warp's reach, from where it could fold back into view."""
    cdef Flat start = ideal_of(warp, mark.start), end = ideal_of(warp, mark.end)
    cdef Flat change = flat(end.x - start.x, end.y - start.y)
    curve.warp, curve.whole, curve.origin, curve.change = warp, mark[0], start, change
    curve.first, curve.length, curve.at, curve.size = 0, 1, 0, STEPS
    cdef double a = squared(change), b = start.x * change.x + start.y * change.y, room
    if max(squared(start), squared(end)) > warp.reach:
        room = b * b - a * (squared(start) - warp.reach)
        if not room > 0:
            return False
        curve.first = max((-b - sqrt(room)) / a, 0.0)
        curve.length = min((-b + sqrt(room)) / a, 1.0) - curve.first
        if not curve.length > 0:
            return False
    curve.knot = knot_at(curve, 0)
    return True


cdef inline Knot next_knot(const Curve* curve) noexcept nogil:
    cdef Knot same = curve.knot
    same.way = 1
    return knot_at(curve, curve.at + curve.size) if squared(curve.change) else same


cdef inline double bulge_up_to(const Curve* curve, const Knot* end) noexcept nogil:
    cdef Flat a = curve.knot.ideal, b = end.ideal
    return lane(bulge_of(curve.warp, splat(squared(flat(b.x - a.x, b.y - a.y))), splat(min(squared(a), squared(b)))), 0)


cdef inline int within(double place, int low, int high) noexcept nogil:
    return <int> min(max(place, <double> low), <double> high)


cdef inline Box box_up_to(const Curve* curve, const Knot* end, double bulge) noexcept nogil:
    """Inside out if it is off the picture."""
    cdef Flat a = curve.knot.pixel, b = end.pixel
    cdef double margin = bulge + <double> curve.whole.reach_x / <int> SUBPIXEL + 1
    cdef int width = curve.warp.width, height = curve.warp.height
    return Box(
        left=within(min(a.x, b.x) - margin, 0, width), right=within(max(a.x, b.x) + margin, -1, width - 1),
        top=within(min(a.y, b.y) - margin, 0, height), bottom=within(max(a.y, b.y) + margin, -1, height - 1),
    )


cdef inline End end_of(const Curve* curve, const Knot* knot) noexcept nogil:
    """The reciprocal of depth is linear across the ideal picture."""
    cdef End start = curve.whole.start, end = curve.whole.end
    cdef double share = knot.way * start.z / (end.z + knot.way * (start.z - end.z))
    return End(
        x_fixed=snapped(min(max(knot.pixel.x + 0.5, <double> -GUARD), <double> GUARD)),
        y_fixed=snapped(min(max(knot.pixel.y + 0.5, <double> -GUARD), <double> GUARD)),
        z=start.z + share * (end.z - start.z), share=start.share + share * (end.share - start.share),
    )


cdef inline bint next_piece(Curve* curve, int top, int bottom, Piece* piece) noexcept nogil:
    """The next that may reach the rows from `top` up to `bottom`. Where a stroke is cut does not depend on those."""
    cdef Knot start, end
    cdef Flat change
    cdef Box box
    cdef double bulge, focal = curve.warp.focal
    cdef bint shows
    while curve.at < STEPS:
        start, end = curve.knot, next_knot(curve)
        bulge = bulge_up_to(curve, &end)
        box = box_up_to(curve, &end, bulge)
        shows = box.left <= box.right and box.top < bottom and top <= box.bottom
        change = flat((end.ideal.x - start.ideal.x) * focal, (end.ideal.y - start.ideal.y) * focal)
        if shows and bulge > 1.0 / 16 and curve.size > 1 and squared(change) > 1:
            curve.size >>= 1
            continue
        curve.at += curve.size
        curve.size, curve.knot = curve.at & -curve.at, end
        if shows:
            piece.placed = curve.whole
            piece.placed.start, piece.placed.end = end_of(curve, &start), end_of(curve, &end)
            piece.spine = make4(start.ideal.x * focal, start.ideal.y * focal, change.x, change.y)
            return True
    return False


cdef inline Box ball_box(const Warp* warp, const Sampling* sampling, const Placed* ball) noexcept nogil:
    """A ball is met by each sample's own ray, so it stays in the ideal picture."""
    cdef Flat p = ideal_of(warp, ball.start)
    cdef double x = p.x * warp.focal, across = <double> ball.reach_x / <int> SUBPIXEL
    cdef double y = p.y * warp.focal, down = <double> ball.reach_y / <int> SUBPIXEL
    cdef Rectangle r = Rectangle(left=x - across, right=x + across, top=y - down, bottom=y + down)
    return box_around(warp, sampling, corners_of_rectangle(r))


cdef inline Box mark_box(const Warp* warp, const Sampling* sampling, const MarkSet* set, const Placed* mark) noexcept nogil:
    if set.kind == BALL:
        return ball_box(warp, sampling, mark)
    cdef Curve curve
    if not open_curve(warp, mark, &curve):
        return Box(left=0, right=-1, top=0, bottom=-1)
    cdef Knot end = next_knot(&curve)
    return box_up_to(&curve, &end, bulge_up_to(&curve, &end))
