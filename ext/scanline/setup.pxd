# Triangle setup: the planes of depth and of the corner weights, and the edge functions of small triangles.
#
# In: faces with their screen vertices. Out: a Record for each.
# A depth plane is summed from the farthest corner, whose own term is 0. The two other terms commute, so the plane is
# the same to the bit whichever corner comes first and whichever way they run.

from libc.stdint cimport int32_t, int64_t

from core.points cimport Point, padd, pcross, pdot, point, pscale
from core.vector cimport (
    LANES, bits_float, from_bits, ile, ilt, imax, imin, isplat, istore, make4, scatter, shift_left, specialised, splat,
    store, to_float, vf, vi, vmax, vmin,
)
from scanline.band cimport KEY_BIAS, Record
from scanline.boxes cimport Triangles
from scanline.clipping cimport Polygon, homogeneous
from scanline.screen cimport BACK, PROJECTED, SUBPIXEL, Box
from scanline.ties cimport margin_in_keys, margin_of
from scanline.view cimport View, nearness
from scanline.warped_boxes cimport nearest_to_axis


cdef struct Edges:
    # For LANES small triangles, edge k (opposite corner k) as a function that is ≥ 0 at the samples that it admits:
    # its value at the centre of pixel (left, top), and its change for each pixel.
    int32_t value[3][LANES]
    int32_t per_x[3][LANES]
    int32_t per_y[3][LANES]
    int32_t left[LANES]
    int32_t right[LANES]
    int32_t top[LANES]  # within the band
    int32_t bottom[LANES]
    int32_t small[LANES]  # a mask of the lanes that all this holds for
    float first_dy[LANES]  # from the record's origin to `top`
    float margin[LANES]  # see ties.pxd
    int32_t key_margin[LANES]
    vf nearness[3]  # as in their Records: at the origin, per x and per y
    vi bias  # of their keys


cdef inline specialised edge_function(
    const Triangles* t, int k, vi* value, vi* per_x, vi* per_y, vi* bias
) noexcept nogil:
    """Of the edge opposite corner k: its value at the centre of pixel (left, top), and its change for 1/256 pixel.

    It is positive inside. With `bias` added, it is ≥ 0 at just the samples that the edge admits.
    """
    cdef int i = (k + 1) % 3, j = (k + 2) % 3
    cdef vi zero = isplat(0), reverse = ilt(t.area, zero)
    cdef vi a = ((t.y[i] - t.y[j]) ^ reverse) - reverse, b = ((t.x[j] - t.x[i]) ^ reverse) - reverse
    cdef vi center_x = shift_left(t.left, 8) + SUBPIXEL // 2, center_y = shift_left(t.top, 8) + SUBPIXEL // 2
    value[0], per_x[0], per_y[0] = a * (center_x - t.x[i]) + b * (center_y - t.y[i]), a, b
    bias[0] = ile(a - ilt(zero, b), zero)  # a left edge has a > 0, and a top edge a = 0 and b > 0


cdef inline specialised set_up_small(
    const View* view, bint projected, const Triangles* t, vi tags, int top, int bottom, Record* records, Edges* edges
) noexcept nogil:
    """Lanes that are not small get values with no meaning."""
    cdef vi zero = isplat(0), reverse = ilt(t.area, zero), first_row = imax(t.top, isplat(top))
    cdef vi a, b, e, bias
    cdef vf share[3][3]  # by corner: its screen-linear weight at the origin, per x and per y
    cdef vf inverse = splat(1) / to_float(imax((t.area ^ reverse) - reverse, isplat(1)))
    cdef int i, k, stride = sizeof(Record) // sizeof(float)
    for k in range(3):
        edge_function(t, k, &e, &a, &b, &bias)
        a, b = shift_left(a, 8), shift_left(b, 8)
        share[k][0], share[k][1], share[k][2] = to_float(e) * inverse, to_float(a) * inverse, to_float(b) * inverse
        istore(edges.value[k], e + b * (first_row - t.top) + bias)
        istore(edges.per_x[k], a)
        istore(edges.per_y[k], b)
    istore(edges.left, t.left)
    istore(edges.right, t.right)
    istore(edges.top, first_row)
    istore(edges.bottom, imin(t.bottom, isplat(bottom - 1)))
    store(edges.first_dy, to_float(first_row - t.top))

    cdef vf farthest = vmin(vmin(t.nearness[0], t.nearness[1]), t.nearness[2])
    cdef vf d0 = t.nearness[0] - farthest, d1 = t.nearness[1] - farthest, d2 = t.nearness[2] - farthest
    cdef vf plane[3]
    for i in range(3):
        plane[i] = d0 * share[0][i] + d1 * share[1][i] + d2 * share[2][i]
    cdef vf margin = margin_of(view, plane[1], plane[2], vmax(vmax(t.nearness[0], t.nearness[1]), t.nearness[2]))
    store(edges.margin, margin)
    istore(edges.key_margin, margin_in_keys(margin, farthest))
    plane[0], edges.bias = farthest + plane[0], isplat(KEY_BIAS) - (tags & <int> BACK)
    for i in range(3):
        edges.nearness[i] = plane[i]
    scatter(<float*> &records.nearness, stride, plane[0], plane[1], plane[2], to_float(t.left))

    cdef vf q1 = t.nearness[1] + splat(view.back) if projected else splat(1)
    cdef vf q2 = t.nearness[2] + splat(view.back) if projected else splat(1)
    tags = tags | isplat(PROJECTED if projected else 0)
    scatter(<float*> &records.u, stride, share[1][0] * q1, share[1][1] * q1, share[1][2] * q1, to_float(t.top))
    scatter(<float*> &records.v, stride, share[2][0] * q2, share[2][1] * q2, share[2][2] * q2, from_bits(tags))


cdef inline Point snapped_planes(
    const View* view, const Polygon* polygon, Box box, bint projected, Point* weights
) noexcept nogil:
    """The plane of nearness, and of each corner's weight, as (value, per x, per y)."""
    cdef const int32_t* x = &polygon.x_fixed[0]
    cdef const int32_t* y = &polygon.y_fixed[0]
    cdef int64_t a, b, e, area = 0
    cdef int i, j, k
    for k in range(3):
        i, j = (k + 1) % 3, (k + 2) % 3
        a, b = y[i] - y[j], x[j] - x[i]
        e = a * (box.left * SUBPIXEL + SUBPIXEL // 2 - x[i]) + b * (box.top * SUBPIXEL + SUBPIXEL // 2 - y[i])
        weights[k] = point(e, a * SUBPIXEL, b * SUBPIXEL)
        area += e
    cdef double farthest = min(polygon.nearness[0], polygon.nearness[1], polygon.nearness[2])
    cdef Point plane = point(0, 0, 0)
    for k in range(3):
        weights[k] = pscale(weights[k], 1 / <double> area)
        plane = padd(plane, pscale(weights[k], polygon.nearness[k] - farthest))
        if projected:
            weights[k] = pscale(weights[k], polygon.nearness[k] + view.back)
    plane.x += farthest
    return plane


cdef inline Point clipped_planes(
    const View* view, const Polygon* polygon, Box box, bint projected, Point* weights
) noexcept nogil:
    """The same from homogeneous corners, which need not be in front of the eye (Olano and Greer, 1997)."""
    cdef Point center = point(box.left + 0.5, box.top + 0.5, 1), plane = point(0, 0, 0), line, weight
    cdef Point corners[3]
    cdef int k
    for k in range(3):
        corners[k] = homogeneous(polygon.corners[k])
    cdef double volume = pdot(corners[0], pcross(corners[1], corners[2])), deepest = polygon.corners[0].z, z
    for k in range(3):
        line = pscale(pcross(corners[(k + 1) % 3], corners[(k + 2) % 3]), 1 / volume)
        weight, z = point(pdot(line, center), line.x, line.y), polygon.corners[k].z
        plane = padd(plane, pscale(weight, 1 - z / deepest if view.perspective else deepest - z))
        weights[polygon.order[k]] = weight if projected else pscale(weight, polygon.corners[k].w)
    plane.x += nearness(view, deepest)
    return plane


cdef inline void set_up_large(
    const View* view, bint projected, int32_t tag, const Polygon* polygon, Box box, Record* record
) noexcept nogil:
    cdef Point plane
    cdef Point weights[3]
    if view.warp:  # the origin is in the ideal picture, and as near to its centre as the face is, for precision
        box.left = nearest_to_axis(polygon.x_fixed, polygon.count)
        box.top = nearest_to_axis(polygon.y_fixed, polygon.count)
    if polygon.clipped:
        # A corner behind the near plane has no place on the screen to interpolate from.
        projected |= view.perspective and polygon.corners[2].z < view.near
        plane = clipped_planes(view, polygon, box, projected, weights)
    else:
        plane = snapped_planes(view, polygon, box, projected, weights)
    record.nearness = make4(plane.x, plane.y, plane.z, box.left)
    record.u = make4(weights[1].x, weights[1].y, weights[1].z, box.top)
    record.v = make4(weights[2].x, weights[2].y, weights[2].z, bits_float(tag | (PROJECTED if projected else 0)))
