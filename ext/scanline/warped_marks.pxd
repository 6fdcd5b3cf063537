# Under a lens: points and lines, which keep their size in the real picture's pixels.
#
# In: a mark as marks.pxd places it, in the ideal picture. Out: its *pieces* in the real one, which are filled as any
# other marks. A disc is one piece. A stroke is halved into *arcs* that bend little, and each of those is cut evenly
# into pieces that are straight to ⅛ pixel.

from libc.math cimport sqrt, sqrtf

from core.vector cimport LANES, f4, groups_in, lane, lane_numbers, make4, splat, store, to_float, vf
from scanline.marks cimport BALL, DISC, End, MarkSet, Placed
from scanline.screen cimport GUARD, SUBPIXEL, Box, Sampling
from scanline.vertex cimport snapped
from scanline.warped_boxes cimport box_around, bulge_of, corners_of_rectangle, find_pixels
from scene.distortion cimport Flat, flat, squared
from scene.warp cimport Rectangle, Spots, Warp


cdef enum:
    STEPS = 1 << 20  # along a stroke
    ARC_PIECES = 31  # at most


cdef struct Arc:
    double way, length  # as shares of the stroke, across the ideal picture
    Flat start, change  # ideal, in focal lengths
    float bulge


cdef struct Curve:
    const Warp* warp
    Placed whole
    Flat start, change
    double way, length  # of the part that is within the warp's reach
    int at, size  # in STEPS of that part: what is looked at next
    Arc arc  # the one in hand
    int piece, pieces
    float x[ARC_PIECES + 1]  # its pieces' ends, in the real picture
    float y[ARC_PIECES + 1]


cdef struct Piece:
    Placed placed
    f4 spine  # in the ideal picture: its start, and the change to its end
    bint joined  # its start is the end of the piece before


cdef inline Flat ideal_of(const Warp* warp, End end) noexcept nogil:
    cdef double unit = warp.per_focal * (1.0 / <int> SUBPIXEL)
    return flat((end.x_fixed - SUBPIXEL // 2) * unit, (end.y_fixed - SUBPIXEL // 2) * unit)


cdef inline Flat along(Flat start, Flat change, double share) noexcept nogil:
    return flat(start.x + share * change.x, start.y + share * change.y)


cdef inline Spots pixels_along(const Warp* warp, Flat start, Flat change, vf shares) noexcept nogil:
    cdef vf x = splat(start.x) + splat(change.x) * shares, y = splat(start.y) + splat(change.y) * shares
    cdef Spots pixels
    find_pixels(warp, x, y, x * x + y * y, &pixels)
    return pixels


cdef inline int fixed_of(double pixel) noexcept nogil:
    return snapped(min(max(pixel + 0.5, <double> -GUARD), <double> GUARD))


cdef inline bint place_disc(const Warp* warp, const Placed* disc, Piece* piece) noexcept nogil:
    """False if it is beyond the warp's reach, from where it could fold back into view."""
    cdef Flat p = ideal_of(warp, disc.start)
    cdef Spots pixel = pixels_along(warp, p, flat(0, 0), splat(0))
    piece.placed, piece.joined = disc[0], False
    piece.placed.start.x_fixed, piece.placed.start.y_fixed = fixed_of(lane(pixel.x, 0)), fixed_of(lane(pixel.y, 0))
    piece.placed.end, piece.spine = piece.placed.start, make4(p.x * warp.focal, p.y * warp.focal, 0, 0)
    return squared(p) <= warp.reach


cdef inline bint open_curve(const Warp* warp, const Placed* stroke, Curve* curve) noexcept nogil:
    """False if it is all beyond the warp's reach."""
    cdef Flat start = ideal_of(warp, stroke.start), end = ideal_of(warp, stroke.end)
    cdef Flat change = flat(end.x - start.x, end.y - start.y)
    curve.warp, curve.whole, curve.start, curve.change = warp, stroke[0], start, change
    curve.way, curve.length, curve.at, curve.size, curve.piece, curve.pieces = 0, 1, 0, STEPS, 0, 0
    if max(squared(start), squared(end)) <= warp.reach:
        return True
    cdef double a = squared(change), b = start.x * change.x + start.y * change.y
    cdef double room = b * b - a * (squared(start) - warp.reach)
    if not room > 0:
        return False
    curve.way = max((-b - sqrt(room)) / a, 0.0)
    curve.length = min((-b + sqrt(room)) / a, 1.0) - curve.way
    return curve.length > 0


cdef inline void look_at_arc(Curve* curve) noexcept nogil:
    """Make the next part the arc in hand, with its two ends first in `x` and `y`."""
    cdef Arc* arc = &curve.arc
    arc.way, arc.length = curve.way + curve.length * curve.at / <int> STEPS, curve.length * curve.size / <int> STEPS
    arc.start, arc.change = along(curve.start, curve.change, arc.way), along(flat(0, 0), curve.change, arc.length)
    cdef double inmost = min(squared(arc.start), squared(along(arc.start, arc.change, 1)))
    arc.bulge = lane(bulge_of(curve.warp, splat(squared(arc.change)), splat(inmost)), 0)
    cdef Spots ends = pixels_along(curve.warp, arc.start, arc.change, to_float(lane_numbers() & 1))
    store(curve.x, ends.x)
    store(curve.y, ends.y)


cdef inline bint reaches_rows(const Curve* curve, int i, float bulge, int top, int bottom) noexcept nogil:
    """Whether the stroke between ends i and i + 1 may cover a sample in the rows from `top` up to `bottom`."""
    cdef float margin = bulge + <float> curve.whole.reach_x / <int> SUBPIXEL + <float> 0.5
    cdef const float* x = &curve.x[i]
    cdef const float* y = &curve.y[i]
    if min(y[0], y[1]) - margin > bottom - 1 or max(y[0], y[1]) + margin < top:
        return False
    return min(x[0], x[1]) - margin <= curve.warp.width - 1 and max(x[0], x[1]) + margin >= 0


cdef inline bint next_arc(Curve* curve, int top, int bottom) noexcept nogil:
    """Cut up the next that may reach those rows. Where a stroke is cut does not depend on them."""
    cdef const Arc* arc = &curve.arc
    cdef Spots ends
    cdef float wanted
    cdef bint shows
    cdef int g
    while curve.at < STEPS:
        look_at_arc(curve)
        shows = reaches_rows(curve, 0, arc.bulge, top, bottom)
        # A piece's bulge goes as the square of its length. None is shorter than an ideal pixel.
        wanted = sqrtf(min(8.0 * arc.bulge, squared(arc.change) * curve.warp.focal * curve.warp.focal))
        if shows and wanted >= ARC_PIECES and curve.size > 1:
            curve.size >>= 1
            continue
        curve.at += curve.size
        curve.size = curve.at & -curve.at
        if shows:
            curve.piece, curve.pieces = 0, min(<int> wanted + 1, <int> ARC_PIECES)
            for g in range(groups_in(curve.pieces + 1) if curve.pieces > 1 else 0):
                ends = pixels_along(
                    curve.warp, arc.start, arc.change, to_float(lane_numbers() + g * LANES) / splat(curve.pieces)
                )
                store(curve.x + g * LANES, ends.x)
                store(curve.y + g * LANES, ends.y)
            return True
    return False


cdef inline End end_of(const Curve* curve, int i, double way) noexcept nogil:
    """The reciprocal of depth is linear across the ideal picture."""
    cdef End start = curve.whole.start, end = curve.whole.end
    cdef double share = way * start.z / (end.z + way * (start.z - end.z))
    return End(
        x_fixed=fixed_of(curve.x[i]), y_fixed=fixed_of(curve.y[i]), z=start.z + share * (end.z - start.z),
        share=start.share + share * (end.share - start.share),
    )


cdef inline bint next_piece(Curve* curve, int top, int bottom, Piece* piece) noexcept nogil:
    """The next that may reach the rows from `top` up to `bottom`."""
    cdef const Arc* arc = &curve.arc
    cdef int i
    while True:
        if curve.piece == curve.pieces and not next_arc(curve, top, bottom):
            return False
        i, curve.piece = curve.piece, curve.piece + 1
        if reaches_rows(curve, i, 0, top, bottom):
            break
    cdef double each = 1 / <double> curve.pieces, focal = curve.warp.focal
    cdef Flat start = along(arc.start, arc.change, i * each)
    piece.placed, piece.joined = curve.whole, i > 0
    piece.placed.start = end_of(curve, i, arc.way + arc.length * (i * each))
    piece.placed.end = end_of(curve, i + 1, arc.way + arc.length * ((i + 1) * each))
    piece.spine = make4(start.x * focal, start.y * focal, arc.change.x * each * focal, arc.change.y * each * focal)
    return True


cdef inline Box ball_box(const Warp* warp, const Sampling* sampling, const Placed* ball) noexcept nogil:
    """A ball is met by each sample's own ray, so it stays in the ideal picture."""
    cdef Flat p = ideal_of(warp, ball.start)
    cdef double x = p.x * warp.focal, across = <double> ball.reach_x / <int> SUBPIXEL
    cdef double y = p.y * warp.focal, down = <double> ball.reach_y / <int> SUBPIXEL
    cdef Rectangle r = Rectangle(left=x - across, right=x + across, top=y - down, bottom=y + down)
    return box_around(warp, sampling, corners_of_rectangle(r))


cdef inline bint warp_extent(
    const Warp* warp, const Sampling* sampling, const MarkSet* set, Placed* mark
) noexcept nogil:
    """Move its ends and its reach, so that they bound it in the real picture. False if it cannot show."""
    cdef Piece piece
    cdef Curve curve
    cdef Box box
    if set.kind == DISC:
        if not place_disc(warp, mark, &piece):
            return False
        mark[0] = piece.placed
    elif set.kind == BALL:
        box = ball_box(warp, sampling, mark)
        mark.start.x_fixed, mark.end.x_fixed, mark.reach_x = box.left * SUBPIXEL, box.right * SUBPIXEL, 0
        mark.start.y_fixed, mark.end.y_fixed, mark.reach_y = box.top * SUBPIXEL, box.bottom * SUBPIXEL, 0
        return box.left <= box.right and box.top <= box.bottom
    else:
        if not open_curve(warp, mark, &curve):
            return False
        look_at_arc(&curve)
        mark.start.x_fixed, mark.end.x_fixed = fixed_of(curve.x[0]), fixed_of(curve.x[1])
        mark.start.y_fixed, mark.end.y_fixed = fixed_of(curve.y[0]), fixed_of(curve.y[1])
        mark.reach_x += snapped(min(curve.arc.bulge + warp.rounding, 2.0 * GUARD))
        mark.reach_y = mark.reach_x
    return True
