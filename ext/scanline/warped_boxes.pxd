# Under a lens: the pixels that a shape in the ideal picture (scene/warp.pxd) may touch.
#
# Its corners are distorted, and their box is widened by the most that its sides can bulge. Only time depends on how
# tight a box is, since coverage is tested in the ideal picture. For the same reason nothing folds back into view.

from libc.stdint cimport int32_t

from core.vector cimport (
    LANES, all_lanes, choose, clamp, first_bit, highest_bit, ieq, ilane, iload, ilt, imax, imin, isplat, lane_bits,
    lane_numbers, le, least, load, lt, specialised, splat, to_float, to_int, vabs, vf, vfloor, vi, vmax, vmin, vsqrt,
)
from scanline.screen cimport GUARD, SUBPIXEL, Box, Sampling
from scene.distortion cimport K1, K2, K3, K4, K5, K6, P1, P2, S1, S2, S3, S4
from scene.warp cimport BLIND, BLOCK_COLUMNS, BLOCK_ROWS, Extents, Rectangle, Spots, Warp


cdef enum:
    LOOSE = 16  # pixels of margin, beyond which the warp's extents may give a better box


cdef struct Spread:  # of each lane's points
    vf left, right, top, bottom  # in the real picture
    vf diagonal, inmost, outmost  # squared, in focal lengths: of their ideal box; their least and greatest radius


cdef struct Boxes:
    vi left, right, top, bottom
    vf margin  # that has been added on each side
    vi known  # a mask: the points are within the warp's reach, so the box holds
    vi unseen  # a mask: all between them is beyond that reach


cdef inline float most(vf values) noexcept nogil:
    return -least(-values)


cdef inline vf from_fixed(vi fixed) noexcept nogil:
    """From a snapped coordinate to one in which pixel centres are whole."""
    return to_float(fixed - <int> SUBPIXEL // 2) * splat(1.0 / <int> SUBPIXEL)


cdef inline vf fisheye_scale(const float* c, vf s) noexcept nogil:
    """By the half angle, whose tangent is under 1. The series is Abramowitz and Stegun's 4.4.49."""
    cdef vf half = splat(1) / (splat(1) + vsqrt(splat(1) + s)), t = s * half * half, u = t * t
    cdef vf low = (splat(2) + t * splat(-0.6666629056)) + u * (splat(0.399871017) + t * splat(-0.2841779888))
    cdef vf high = (splat(0.0858192276) + t * splat(-0.0323314734)) + u * splat(0.0057324514)
    high = (splat(0.2131252786) + t * splat(-0.15057928)) + u * high
    cdef vf ratio = (low + u * u * high) * half, a = ratio * ratio * s
    return ratio * (splat(1) + a * (splat(c[0]) + a * (splat(c[1]) + a * (splat(c[2]) + a * splat(c[3])))))


cdef inline vf row_at(const float* row, vf x, vf y) noexcept nogil:
    return splat(row[0]) * x + (splat(row[1]) * y + splat(row[2]))


cdef inline specialised find_pixels(const Warp* warp, vf x, vf y, vf s, Spots* out) noexcept nogil:
    """`pixel_of` in vectors, for ideal points with s = x² + y²."""
    cdef const float* c = &warp.terms[0]
    cdef vf scale
    if warp.lens.fisheye:
        scale = fisheye_scale(c, s)
        x, y = x * scale, y * scale
    else:
        scale = splat(1) + s * (splat(c[K1]) + s * (splat(c[K2]) + s * splat(c[K3])))
        if warp.rational:
            scale = scale / (splat(1) + s * (splat(c[K4]) + s * (splat(c[K5]) + s * splat(c[K6]))))
        scale = scale + (splat(c[P1] + c[P1]) * y + splat(c[P2] + c[P2]) * x)
        x = x * scale + s * (splat(c[P2] + c[S1]) + s * splat(c[S2]))
        y = y * scale + s * (splat(c[P1] + c[S3]) + s * splat(c[S4]))
    out.x, out.y = row_at(warp.to_pixel[0], x, y), row_at(warp.to_pixel[1], x, y)
    if warp.tilted:
        scale = splat(1) / row_at(warp.to_pixel[2], x, y)
        out.x, out.y = out.x * scale, out.y * scale


cdef inline vf bulge_of(const Warp* warp, vf diagonal, vf inmost) noexcept nogil:
    """In pixels: how far the image of a blend of some points may be from that blend of their images.

    By Taylor's theorem it is half the curvature times their variance, which is at most a quarter of `diagonal`.
    """
    cdef vf variance = diagonal * splat(0.25)
    return splat(warp.curvature * <float> 0.5) * variance / (splat(1) + vmax(inmost - variance, splat(0)))


cdef inline vi column_below(vf place) noexcept nogil:
    return to_int(vfloor(clamp(place, -GUARD, GUARD)))


cdef inline specialised find_boxes(
    const Warp* warp, const Sampling* sampling, const Spread* s, Boxes* out
) noexcept nogil:
    out.margin = bulge_of(warp, s.diagonal, s.inmost) + splat(warp.rounding)
    if sampling.count > 1:
        out.margin = out.margin + vmin(splat(warp.sample_error) * (splat(1) + s.outmost), splat(1.5))
    cdef vf margin = out.margin + splat(<float> (sampling.high - SUBPIXEL // 2) / <int> SUBPIXEL)
    out.left, out.top = imax(-column_below(margin - s.left), isplat(0)), imax(-column_below(margin - s.top), isplat(0))
    out.right = imin(column_below(s.right + margin), isplat(warp.width - 1))
    out.bottom = imin(column_below(s.bottom + margin), isplat(warp.height - 1))
    out.known = le(s.outmost, splat(warp.reach))
    out.unseen = lt(splat(warp.reach) + s.diagonal * splat(0.25), s.inmost * splat(0.9999))


cdef inline specialised find_triangle_boxes(
    const Warp* warp, const Sampling* sampling, const vi* x_fixed, const vi* y_fixed, Spots* pixels, Boxes* out
) noexcept nogil:
    """Of LANES triangles. Also sets their three corners' `pixels`."""
    cdef vf x[3]
    cdef vf y[3]
    cdef vf s[3]
    cdef int k
    for k in range(3):
        x[k], y[k] = from_fixed(x_fixed[k]) * splat(warp.per_focal), from_fixed(y_fixed[k]) * splat(warp.per_focal)
        s[k] = x[k] * x[k] + y[k] * y[k]
        find_pixels(warp, x[k], y[k], s[k], pixels + k)
    cdef vf width = vmax(vmax(x[0], x[1]), x[2]) - vmin(vmin(x[0], x[1]), x[2])
    cdef vf height = vmax(vmax(y[0], y[1]), y[2]) - vmin(vmin(y[0], y[1]), y[2])
    cdef Spread spread = Spread(
        left=vmin(vmin(pixels[0].x, pixels[1].x), pixels[2].x), right=vmax(vmax(pixels[0].x, pixels[1].x), pixels[2].x),
        top=vmin(vmin(pixels[0].y, pixels[1].y), pixels[2].y), bottom=vmax(vmax(pixels[0].y, pixels[1].y), pixels[2].y),
        diagonal=width * width + height * height, inmost=vmin(vmin(s[0], s[1]), s[2]),
        outmost=vmax(vmax(s[0], s[1]), s[2]),
    )
    find_boxes(warp, sampling, &spread, out)


cdef inline vi misses_its_pixel(const Spots* corners, const Boxes* boxes) noexcept nogil:
    """A mask of the triangles whose box is one pixel, with its centre more than their margin outside them."""
    cdef vf x = to_float(boxes.left), y = to_float(boxes.top), a, b, value, room
    cdef vi below = isplat(0), above = isplat(0)
    cdef int k
    for k in range(3):
        a, b = corners[k].y - corners[(k + 1) % 3].y, corners[(k + 1) % 3].x - corners[k].x
        value, room = a * (x - corners[k].x) + b * (y - corners[k].y), (vabs(a) + vabs(b)) * boxes.margin
        below, above = below | lt(value, -room), above | lt(room, value)
    return below & above & ieq(boxes.left, boxes.right) & ieq(boxes.top, boxes.bottom)


cdef inline vi meets_extents(const Extents* extents, int first, Rectangle r) noexcept nogil:
    """A mask of those LANES from `first` on."""
    return (
        le(load(extents.left + first), splat(r.right)) & le(splat(r.left), load(extents.right + first))
        & le(load(extents.top + first), splat(r.bottom)) & le(splat(r.top), load(extents.bottom + first))
    )


cdef inline void narrow(const Extents* extents, int size, Rectangle r, int* low, int* high) noexcept nogil:
    """A range of rows or columns, to the bands or strips, `size` pixels each, that meet a rectangle."""
    cdef int met, first = extents.across, last = -1, at = low[0] // size, end = high[0] // size + 1
    while at < end:
        met = lane_bits(meets_extents(extents, at, r) & ilt(lane_numbers(), isplat(end - at)))
        if met:
            first, last = min(first, at + first_bit(met)), at + first_bit(highest_bit(met))
        at += LANES
    low[0], high[0] = max(low[0], first * size), min(high[0], last * size + size - 1)


cdef inline Rectangle rectangle_around(Spots points) noexcept nogil:
    """With room for rounding."""
    cdef Rectangle r = Rectangle(least(points.x), most(points.x), least(points.y), most(points.y))
    cdef double room = 1e-3 + 4e-6 * max(-r.left, r.right, -r.top, r.bottom)
    return Rectangle(left=r.left - room, right=r.right + room, top=r.top - room, bottom=r.bottom + room)


cdef inline Box box_around(const Warp* warp, const Sampling* sampling, Spots points) noexcept nogil:
    """Of all that lies between the points in the lanes."""
    cdef vf x = points.x * splat(warp.per_focal), y = points.y * splat(warp.per_focal), s = x * x + y * y
    cdef float width = most(x) - least(x), height = most(y) - least(y)
    cdef Spots pixels
    find_pixels(warp, x, y, s, &pixels)
    cdef Spread spread = Spread(
        left=splat(least(pixels.x)), right=splat(most(pixels.x)), top=splat(least(pixels.y)),
        bottom=splat(most(pixels.y)), diagonal=splat(width * width + height * height), inmost=splat(least(s)),
        outmost=splat(most(s)),
    )
    cdef Boxes b
    find_boxes(warp, sampling, &spread, &b)
    if ilane(b.unseen, 0):
        return Box(left=0, right=-1, top=0, bottom=-1)
    cdef Box box = Box(left=0, right=warp.width - 1, top=0, bottom=warp.height - 1)
    if ilane(b.known, 0):
        box = Box(left=ilane(b.left, 0), right=ilane(b.right, 0), top=ilane(b.top, 0), bottom=ilane(b.bottom, 0))
    if not all_lanes(b.known & lt(b.margin, splat(LOOSE))):
        narrow(&warp.strips, BLOCK_COLUMNS, rectangle_around(points), &box.left, &box.right)
        narrow(&warp.bands, BLOCK_ROWS, rectangle_around(points), &box.top, &box.bottom)
    return box


cdef inline Spots corners_of_rectangle(Rectangle r) noexcept nogil:
    """As far as it is near any spot."""
    return Spots(
        x=clamp(choose(ieq(lane_numbers() & 1, isplat(0)), splat(r.left), splat(r.right)), -BLIND, BLIND),
        y=clamp(choose(ieq(lane_numbers() & 2, isplat(0)), splat(r.top), splat(r.bottom)), -BLIND, BLIND),
    )


cdef inline Spots outline_points(const int32_t* x_fixed, const int32_t* y_fixed, int count) noexcept nogil:
    """A triangle's corners, or those of the box of any other polygon."""
    cdef int32_t xs[LANES]
    cdef int32_t ys[LANES]
    cdef int i, left = x_fixed[0], right = left, top = y_fixed[0], bottom = top
    for i in range(0 if count == 3 else count):
        left, right = min(left, x_fixed[i]), max(right, x_fixed[i])
        top, bottom = min(top, y_fixed[i]), max(bottom, y_fixed[i])
    for i in range(LANES):
        xs[i] = x_fixed[min(i, 2)] if count == 3 else right if i & 1 else left
        ys[i] = y_fixed[min(i, 2)] if count == 3 else bottom if i & 2 else top
    return Spots(x=from_fixed(iload(xs)), y=from_fixed(iload(ys)))


cdef inline int nearest_to_axis(const int32_t* fixed, int count) noexcept nogil:
    """The ideal pixel nearest to 0 in the range of some snapped coordinates."""
    cdef int i, low = fixed[0], high = low
    for i in range(1, count):
        low, high = min(low, fixed[i]), max(high, fixed[i])
    return min(max(low, 0), high) >> 8
