"""Starting each face at its least corner, so that rounding does not depend on which corner a file lists first."""

import numpy as np

from libc.stdint cimport int32_t, uint8_t

from core.memory cimport require
from core.points cimport Point, point_at
from core.workers cimport DONE, Worker
from raster._native.tasks cimport run_tasks

cimport cython


cdef enum:
    TASK_FACES = 4096


cdef struct Turning:
    Py_ssize_t count
    const double* positions
    const int32_t* faces
    uint8_t* first
    int32_t* turned


cdef inline bint is_less(Point a, Point b) noexcept nogil:
    """By x, then y, then z, with no branch to mispredict."""
    return (a.x < b.x) | ((a.x == b.x) & ((a.y < b.y) | ((a.y == b.y) & (a.z < b.z))))


cdef inline void turn(const int32_t* row, int first, int32_t* turned) noexcept nogil:
    cdef int32_t a = row[first], b = row[first + 1 if first < 2 else 0], c = row[first - 1 if first else 2]
    turned[0], turned[1], turned[2] = a, b, c


cdef int turn_faces(void* context, int phase, int index, Worker* worker) noexcept nogil:
    cdef Turning job = (<const Turning*> context)[0]
    cdef const int32_t* row
    cdef Point a, b, c
    cdef Py_ssize_t face
    cdef int second, third, first
    for face in range(index * TASK_FACES, min((index + 1) * TASK_FACES, job.count)):
        row = job.faces + 3 * face
        a, b, c = point_at(job.positions, row[0]), point_at(job.positions, row[1]), point_at(job.positions, row[2])
        second, third = is_less(b, a), is_less(c, a) & is_less(c, b)
        first = 2 * third + (second & ~third)
        job.first[face] = first
        turn(row, first, job.turned + 3 * face)
    return DONE


@cython.boundscheck(False)
def least_corners(const double[:, ::1] positions not None, const int32_t[:, ::1] faces not None, int threads):
    """(F,) of 0, 1 or 2, and the faces `starting_at` those. Python has checked that the indices are in range."""
    require(positions.shape[1] == 3, "positions")
    require(faces.shape[1] == 3, "faces")
    results = np.empty(faces.shape[0], np.uint8), np.empty((faces.shape[0], 3), np.int32)
    cdef uint8_t[::1] first = results[0]
    cdef int32_t[:, ::1] turned = results[1]
    cdef Turning job
    job.count, job.positions, job.faces = faces.shape[0], &positions[0, 0], &faces[0, 0]
    job.first, job.turned = &first[0], &turned[0, 0]
    run_tasks(turn_faces, &job, ((job.count + TASK_FACES - 1) // TASK_FACES,), threads)
    return results


def starting_at(const int32_t[:, ::1] index not None, const uint8_t[::1] first not None):
    """A copy of (F,3) `index` with each row turned, so that it starts at its corner `first`."""
    require(index.shape[0] == first.shape[0] and index.shape[1] == 3, "index")
    result = np.empty((index.shape[0], 3), np.int32)
    cdef int32_t[:, ::1] turned = result
    cdef Py_ssize_t face
    with nogil:
        for face in range(index.shape[0]):
            turn(&index[face, 0], first[face], &turned[face, 0])
    return result
