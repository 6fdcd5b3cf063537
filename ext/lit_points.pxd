# The hand-over to Python for flat and Gouraud shading: which points need light, and where they are.
#
# In: the marks that binning left. Out: those points, component by component in lighting space.

from libc.stdint cimport int32_t, uint8_t

from interpolate cimport spread_point
from pipeline cimport Pass
from points cimport Point, padd, pcross, plargest, point_at, pscale, psub, punit
from scene_view cimport corner_of
from vector cimport LANES, V3, groups_in, load, store, unit, v3


cdef inline int list_marked(const Pass* job, int start, int end, int32_t* rows) noexcept nogil:
    """The marked rows of the lit array for the points from `start` to `end`. `rows` needs one spare place."""
    cdef const uint8_t* marks = job.marks
    cdef int side, row, count = 0, lit_count = job.lit_count
    for side in range(2):
        for row in range(side * lit_count + start, side * lit_count + end):
            rows[count] = row
            count += marks[row]
    return count


cdef inline void describe_points(
    const Pass* job, const int32_t* rows, int count, const int32_t* vertex, const int32_t* normal, float* out
) noexcept nogil:
    """Fill (9, count rounded up to LANES): position, normal and the unit vector to the eye.

    A point is vertex[i] with normal[i], or face i's centroid if they are NULL.
    """
    cdef Py_ssize_t at, stride = groups_in(count) * LANES
    cdef Point p, a, ab, ac, facing, origin = job.view.origin
    cdef double shrink = 1 / job.view.unit
    cdef const float* n
    cdef float sign
    cdef int i, number, lit_count = job.lit_count
    cdef bint flipped
    for i in range(stride):
        number = rows[min(i, count - 1)]
        flipped = number >= lit_count
        number, sign = number - flipped * lit_count, 1 - 2 * flipped
        if vertex:
            p = psub(point_at(job.scene.positions, vertex[number]), origin)
            n = job.scene.normals + 4 * <Py_ssize_t> normal[number]
            out[3 * stride + i], out[4 * stride + i], out[5 * stride + i] = sign * n[0], sign * n[1], sign * n[2]
        else:
            a = corner_of(&job.scene, number, 0)
            ab, ac = psub(corner_of(&job.scene, number, 1), a), psub(corner_of(&job.scene, number, 2), a)
            p, facing = padd(psub(a, origin), pscale(padd(ab, ac), 1.0 / 3)), pscale(punit(pcross(ab, ac)), sign)
            out[3 * stride + i], out[4 * stride + i], out[5 * stride + i] = facing.x, facing.y, facing.z
        p = pscale(p, shrink)
        if plargest(p) > 1e12:  # a clipped corner may be anywhere, and its distance must square in float32
            p = pscale(p, 1e12 / plargest(p))
        out[i], out[stride + i], out[2 * stride + i] = p.x, p.y, p.z
    cdef V3 to_eye = spread_point(job.view.to_eye)
    for i in range(groups_in(count)):
        at = i * LANES
        if job.view.perspective:
            to_eye = unit(v3(-load(out + at), -load(out + stride + at), -load(out + 2 * stride + at)))
        store(out + 6 * stride + at, to_eye.x)
        store(out + 7 * stride + at, to_eye.y)
        store(out + 8 * stride + at, to_eye.z)
