# Points and lines, which together are *marks*, and their way to the screen.
#
#   mark_bins → for each band, once its faces are scanned: mark_band and mark_fill → mark_paint or mark_measure
#
# Marks are numbered through all of a scene's sets in order. A band keeps them in a z-buffer of their own.

from libc.math cimport fabs, sqrt
from libc.stdint cimport int32_t

from core.memory cimport Buffer
from core.points cimport Point, padd, pdot, point_at, pscale, psub
from core.vector cimport f4
from scanline.screen cimport GUARD
from scanline.vertex cimport PLANES, clearance, snapped
from scanline.view cimport Clip, View, to_clip
from scene.material cimport Material
from scene.pose cimport Affine, NormalMatrix, moved


cdef enum MarkKind:
    DISC  # a point with a size in pixels
    BALL  # a point with a radius in the world
    STROKE  # an edge of some lines

cdef enum Coloring:  # what `colors` has a row for
    BY_SET, BY_VERTEX, BY_MARK


cdef struct MarkSet:  # one Points or Lines, at its pose
    MarkKind kind
    int first, end  # of its marks' numbers
    int object_id
    const double* positions  # (V,3)
    const int32_t* edges  # (E,2), for strokes
    const float* normals  # (V,3), or NULL
    const float* colors  # rows of four
    const float* color_map  # of the first channel of `colors`, or NULL
    Coloring coloring
    int radius_fixed  # of a disc or a stroke, in 1/256 pixel
    double radius  # of a ball, in the world
    bint on_top, posed
    Affine pose
    NormalMatrix normal_matrix


cdef struct Marks:
    const MarkSet* sets  # none is empty
    int set_count, count
    const Material* material
    bint graded, mapped, has_balls, has_normals  # whether any set has colours that vary along a stroke, and so on
    int band_count, chunk_count
    Buffer* chunks  # see mark_bins.pxd


cdef struct End:  # of a mark on the screen
    int32_t x_fixed, y_fixed
    double z
    double share  # of the way along its edge


cdef struct Placed:
    End start, end  # the start is the farther. A point has only that.
    int reach_x, reach_y  # in 1/256 pixel: no sample farther than this from the ends' box is covered


cdef struct MarkRecord:  # a mark that holds some sample of a band. Pixel centres are at whole coordinates.
    f4 start  # x, y, nearness, 0
    # A stroke's change in those three, and 1 over its squared length on the screen; 0 for a disc. For a ball: the
    # radii that a unit of ray offset spans at its centre, its depth, its radius, and −1.
    f4 step
    const MarkSet* set
    int index  # within the set
    float start_share, end_share


cdef struct Ink:  # a MarkRecord's colour at its start, and the change to its end
    f4 color, step


cdef struct Place:  # of a vector of pixels in a band
    int column, row


cdef struct MarkBand:
    const Marks* marks
    int32_t* keys  # laid out as the Band's
    int32_t* ids  # indices into `records` and `inks`, and 0 for none
    MarkRecord* records
    f4* spines  # under a lens, those of the records as Pieces (warped_marks.pxd); else NULL
    Ink* inks
    int record_count
    int left, right  # columns that marks may have touched
    Place* places  # where any shows, in reading order
    int place_count


cdef inline const MarkSet* set_holding(const Marks* marks, int number) noexcept nogil:
    cdef int middle, low = 0, high = marks.set_count - 1
    while low < high:
        middle = (low + high) // 2
        if marks.sets[middle].end <= number:
            low = middle + 1
        else:
            high = middle
    return marks.sets + low


cdef inline Py_ssize_t vertex_at(const MarkSet* set, Py_ssize_t index, int end) noexcept nogil:
    return set.edges[2 * index + end] if set.kind == STROKE else index


cdef inline Point world_point(const MarkSet* set, Py_ssize_t vertex) noexcept nogil:
    cdef Point p = point_at(set.positions, vertex)
    return moved(&set.pose, p) if set.posed else p


cdef inline Point point_along(const MarkSet* set, int index, double share) noexcept nogil:
    cdef Point first = world_point(set, vertex_at(set, index, 0))
    return padd(first, pscale(psub(world_point(set, vertex_at(set, index, 1)), first), share))


cdef inline bint is_inside(const View* view, Clip p) noexcept nogil:
    return (p.z >= view.near) & (p.z <= view.far) & (fabs(p.x) <= p.w * GUARD) & (fabs(p.y) <= p.w * GUARD)


cdef inline End end_at(Clip p, double share) noexcept nogil:
    cdef double shrink = 1 / p.w
    return End(x_fixed=snapped(p.x * shrink), y_fixed=snapped(p.y * shrink), z=p.z, share=share)


cdef inline bint clip_stroke(const View* view, Clip* ends, double* shares) noexcept nogil:
    """False if nothing is left. Each cut is measured from the inner end, so the edge's direction does not matter."""
    cdef double inner, outer, t
    cdef Clip* p
    cdef Clip kept
    cdef int plane, out
    for plane in range(PLANES):
        out = clearance(view, ends[1], plane) < 0
        p, kept = ends + out, ends[1 - out]
        inner, outer = clearance(view, kept, plane), clearance(view, p[0], plane)
        if not inner >= 0:
            return False
        if outer < 0:
            t = inner / (inner - outer)
            p.x, p.y = kept.x + t * (p.x - kept.x), kept.y + t * (p.y - kept.y)
            p.z = min(max(kept.z + t * (p.z - kept.z), view.near), view.far)
            p.w = p.z if view.perspective else 1
            shares[out] = shares[1 - out] + t * (shares[out] - shares[1 - out])
    for out in range(2):  # against rounding
        p = ends + out
        p.x, p.y = min(p.w * GUARD, max(-p.w * GUARD, p.x)), min(p.w * GUARD, max(-p.w * GUARD, p.y))
    return True


cdef inline bint place_stroke(const View* view, const MarkSet* set, int index, Placed* out) noexcept nogil:
    cdef Clip ends[2]
    cdef double shares[2]
    cdef int k
    for k in range(2):
        ends[k], shares[k] = to_clip(view, world_point(set, set.edges[2 * <Py_ssize_t> index + k])), k
    if not (is_inside(view, ends[0]) & is_inside(view, ends[1])) and not clip_stroke(view, ends, shares):
        return False
    k = ends[0].z < ends[1].z
    out.start, out.end = end_at(ends[k], shares[k]), end_at(ends[1 - k], shares[1 - k])
    out.reach_x = out.reach_y = set.radius_fixed
    return True


cdef inline int ball_reach(const View* view, Point row, double center, double z, double radius) noexcept nogil:
    """Along the axis of the picture that `row` projects to. `radius` is in the world."""
    if view.perspective:
        row, radius = psub(row, pscale(view.row_z, center)), radius / max(z - radius / view.unit, 1e-30)
    return <int> min(256 * radius * sqrt(pdot(row, row)) + 2, 512.0 * GUARD)


cdef inline bint place_point(const View* view, const MarkSet* set, int index, Placed* out) noexcept nogil:
    """A point is clipped by its centre."""
    cdef Clip p = to_clip(view, world_point(set, index))
    if not is_inside(view, p):
        return False
    out.start = out.end = end_at(p, 0)
    out.reach_x = out.reach_y = set.radius_fixed
    if set.kind == BALL:
        out.reach_x = ball_reach(view, view.row_x, p.x / p.w, p.z, set.radius)
        out.reach_y = ball_reach(view, view.row_y, p.y / p.w, p.z, set.radius)
    return True


cdef inline bint place_mark(const View* view, const MarkSet* set, int index, Placed* out) noexcept nogil:
    """False if it is clipped away."""
    return place_stroke(view, set, index, out) if set.kind == STROKE else place_point(view, set, index, out)
