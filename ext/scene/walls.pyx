"""How much of each side of a scene's bounds is covered by faces, by the way they look: raster/renderers/rooms.py.

A geometry stands in by a sample of its faces, so that the cost of a new pose does not grow with their number.
"""

from collections import namedtuple

from libc.stdint cimport int32_t
from libc.string cimport memset

from core.memory cimport Buffer, claim, release, require
from core.points cimport Point, padd, pcross, point, point_at, pscale, psub, read_point
from raster._native.poses cimport Poses
from scene.pose cimport Affine, NormalMatrix, composed, find_normal_matrix, identity, moved

cimport cython


Cover = namedtuple("Cover", ["low_inward", "high_inward", "low_outward", "high_outward"])


cdef struct SampledFace:
    Point corners[3]
    double weight  # how many such faces it stands for; negative if the clockwise side is the front


cdef struct AxisCover:  # becomes a Cover
    double low_inward, high_inward, low_outward, high_outward


cdef inline Point area_of(const Point* corners) noexcept nogil:
    return pscale(pcross(psub(corners[1], corners[0]), psub(corners[2], corners[0])), 0.5)


@cython.final
cdef class FaceSample:
    """All the faces if there are at most `size`. Otherwise those at that many even steps through their running area.

    `areas` is by face, and `area` is their sum. A face with none is left out.
    """

    cdef Buffer faces
    cdef int count

    @cython.boundscheck(False)
    def __cinit__(
        self, const double[:, ::1] positions not None, const int32_t[:, ::1] faces not None, *,
        const double[::1] areas not None, double area, bint mirrored, int size,
    ):
        require(positions.shape[1] == 3, "positions")
        require(faces.shape[1] == 3 and faces.shape[0] == areas.shape[0], "faces")
        cdef SampledFace* sample = <SampledFace*> claim(&self.faces, min(size, faces.shape[0]) * sizeof(SampledFace))
        cdef double share, step = area / size if faces.shape[0] > size else 0, ahead = step / 2
        cdef Py_ssize_t i
        cdef int k
        with nogil:
            for i in range(faces.shape[0]):
                ahead -= areas[i]
                if ahead >= 0 or areas[i] == 0 or self.count == size:
                    continue
                share = step * (1 + <int> (-ahead / step)) if step else areas[i]
                ahead += share
                for k in range(3):
                    sample[self.count].corners[k] = point_at(&positions[0, 0], faces[i, k])
                sample[self.count].weight = (-share if mirrored else share) / areas[i]
                self.count += 1

    def __dealloc__(self):
        release(&self.faces)


cdef inline void add_cover(AxisCover* cover, double a, double b, double c, double area, double edge) noexcept:
    """Along one axis: a face's corners and its area as seen from the high side."""
    if max(a, b, c) <= -edge:
        cover.low_inward += max(area, 0)
        cover.low_outward += max(-area, 0)
    elif min(a, b, c) >= edge:
        cover.high_inward += max(-area, 0)
        cover.high_outward += max(area, 0)


def wall_cover(
    list samples not None, const int32_t[::1] numbers not None, Poses poses not None, *, low, high, double depth
):
    """For each axis, the shares of its low and its high side that are covered by faces within `depth` of them.

    Instance i is `samples[numbers[i]]` at `poses[i]`. The bounds from `low` to `high` have some size on every axis.
    """
    require(numbers.shape[0] == poses.count, "numbers")
    cdef Point size = psub(read_point(high), read_point(low))
    cdef Point center = pscale(padd(read_point(low), read_point(high)), 0.5)
    cdef Affine pose, to_cube = identity()
    to_cube.rows[0].x, to_cube.rows[1].y, to_cube.rows[2].z = 1 / size.x, 1 / size.y, 1 / size.z
    to_cube.shift = point(-center.x / size.x, -center.y / size.y, -center.z / size.z)
    cdef AxisCover covers[3]
    memset(covers, 0, sizeof(covers))
    cdef Point area
    cdef Point p[3]
    cdef NormalMatrix unused
    cdef FaceSample sample
    cdef const SampledFace* face
    cdef double sign
    cdef int i, n, k
    for i in range(numbers.shape[0]):
        sample, pose = <FaceSample?> samples[numbers[i]], composed(&to_cube, poses.affines + i)
        sign = -1 if find_normal_matrix(poses.affines + i, &unused) else 1
        for n in range(sample.count):
            face = <const SampledFace*> sample.faces.data + n
            for k in range(3):
                p[k] = moved(&pose, face.corners[k])
            area = pscale(area_of(p), sign * face.weight)
            add_cover(covers, p[0].x, p[1].x, p[2].x, area.x, 0.5 - depth)
            add_cover(covers + 1, p[0].y, p[1].y, p[2].y, area.y, 0.5 - depth)
            add_cover(covers + 2, p[0].z, p[1].z, p[2].z, area.z, 0.5 - depth)
    return [Cover(**covers[k]) for k in range(3)]
