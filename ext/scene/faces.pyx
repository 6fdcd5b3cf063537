"""What raster/scene/normals.py needs to know of each face: its normal, area and angles, and how it lies to others.

Arrays are laid out as in raster/scene/topology.py, whose indices are in range.
"""

import numpy as np

from libc.math cimport INFINITY, M_PI, fabs, sqrt
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy

from core.memory cimport require
from core.points cimport Point, greater, lesser, pcross, pdot, point, point_at, psub
from core.vector cimport LANES, float_bits, groups_in, iload, keep, load, splat, store, vabs, vf, vi
from core.vector4 cimport lesserf
from core.workers cimport DONE, Worker
from raster._native.tasks cimport run_tasks

cimport cython


cdef extern from *:
    const double NO_AREA "1e-150"  # up to this, an area's square has lost its digits

LEAST_AREA = NO_AREA

cdef enum:
    BLOCK = 128
    TASK_BLOCKS = 16


cdef struct Measuring:
    Py_ssize_t count
    const double* vertices
    const Py_ssize_t* corners  # (3,F)
    float* normals  # (3,F)
    float* angles  # (3,F), or NULL
    double* areas


cdef struct Block:  # of faces, laid out so that the compiler can take several at a time
    double edges[3][3][BLOCK]  # by the corner that each leaves, and by component
    double areas[BLOCK]


cdef inline vf arctangent(vf t) noexcept nogil:
    """On [0, 1], to 2e-8 before rounding (Abramowitz and Stegun 4.4.49). Libraries differ between platforms."""
    cdef vf square = t * t, series = square * splat(0.0028662257)
    series = (series + splat(-0.0161657367)) * square
    series = (series + splat(0.0429096138)) * square
    series = (series + splat(-0.07528964)) * square
    series = (series + splat(0.1065626393)) * square
    series = (series + splat(-0.1420889944)) * square
    series = (series + splat(0.1999355085)) * square
    series = (series + splat(-0.3333314528)) * square
    return (series + splat(1)) * t


cdef inline vf reflected(vf angle, vi where, float about) noexcept nogil:
    return vabs(keep(where, splat(about)) - angle)


cdef inline Point edge_of(const Block* block, int corner, int i) noexcept nogil:
    return point(block.edges[corner][0][i], block.edges[corner][1][i], block.edges[corner][2][i])


cdef inline void load_edges(const Measuring* job, Py_ssize_t first, int size, Block* block) noexcept nogil:
    """The last face is repeated to fill a vector."""
    cdef Point corners[3]
    cdef Point edge
    cdef int i, k
    for i in range(groups_in(size) * LANES):
        for k in range(3):
            corners[k] = point_at(job.vertices, job.corners[k * job.count + first + min(i, size - 1)])
        for k in range(3):
            edge = psub(corners[(k + 1) % 3], corners[k])
            block.edges[k][0][i], block.edges[k][1][i], block.edges[k][2][i] = edge.x, edge.y, edge.z


cdef inline void find_normals(const Measuring* job, Py_ssize_t first, int size, Block* block) noexcept nogil:
    cdef float normals[3][BLOCK]
    cdef Point product
    cdef double area
    cdef int i, k
    for i in range(groups_in(size) * LANES):
        product = pcross(edge_of(block, 0, i), edge_of(block, 1, i))
        area = block.areas[i] = sqrt(pdot(product, product))
        area = area if area > NO_AREA else INFINITY
        normals[0][i], normals[1][i], normals[2][i] = product.x / area, product.y / area, product.z / area
    for k in range(3):
        memcpy(job.normals + k * job.count + first, normals[k], size * sizeof(float))
    memcpy(job.areas + first, block.areas, size * sizeof(double))


cdef inline void find_angles(const Block* block, int size, int corner, float* out) noexcept nogil:
    cdef float ratios[BLOCK]
    cdef int32_t steep[BLOCK]  # these two are in the sign bit
    cdef int32_t obtuse[BLOCK]
    cdef double sine, cosine
    cdef vf angle
    cdef int i, before = (corner + 2) % 3
    for i in range(groups_in(size) * LANES):
        sine, cosine = block.areas[i], pdot(edge_of(block, before, i), edge_of(block, corner, i))
        ratios[i] = <float> (lesser(sine, fabs(cosine)) / greater(greater(sine, 1e-300), fabs(cosine)))
        steep[i], obtuse[i] = float_bits(<float> (fabs(cosine) - sine)), float_bits(<float> (0 - cosine))
    for i in range(groups_in(size)):
        angle = reflected(arctangent(load(ratios + i * LANES)), iload(steep + i * LANES) >> 31, M_PI / 2)
        store(ratios + i * LANES, reflected(angle, iload(obtuse + i * LANES) >> 31, M_PI))
    memcpy(out, ratios, size * sizeof(float))


cdef int measure_blocks(void* context, int phase, int index, Worker* worker) noexcept nogil:
    cdef Measuring job = (<const Measuring*> context)[0]
    cdef Block block
    cdef Py_ssize_t number, first
    cdef int k, size
    for number in range(index * TASK_BLOCKS, min((index + 1) * TASK_BLOCKS, (job.count + BLOCK - 1) // BLOCK)):
        first = number * BLOCK
        size = min(job.count - first, <Py_ssize_t> BLOCK)
        load_edges(&job, first, size, &block)
        find_normals(&job, first, size, &block)
        for k in range(3 if job.angles else 0):
            find_angles(&block, size, k, job.angles + k * job.count + first)
    return DONE


@cython.boundscheck(False)
def measure_faces(
    const double[:, ::1] vertices not None, const Py_ssize_t[:, ::1] corners not None, float[:, ::1] normals not None,
    double[::1] areas not None, float[:, ::1] angles, int threads,
):
    """Fill the doubled `areas`, the `normals`, which are 0 up to LEAST_AREA, and the corners' `angles` if given."""
    cdef Py_ssize_t count = areas.shape[0]
    require(vertices.shape[1] == corners.shape[0] == normals.shape[0] == 3, "an array of triples")
    require(corners.shape[1] == normals.shape[1] == count, "an array of faces")
    require(angles is None or (angles.shape[0] == 3 and angles.shape[1] == count), "angles")
    cdef Measuring job
    job.count, job.vertices, job.corners = count, &vertices[0, 0], &corners[0, 0]
    job.normals, job.areas, job.angles = &normals[0, 0], &areas[0], NULL
    if angles is not None:
        job.angles = &angles[0, 0]
    run_tasks(measure_blocks, &job, ((count + TASK_BLOCKS * BLOCK - 1) // (TASK_BLOCKS * BLOCK),), threads)


cdef inline float cosine_of(const float[:, :] a, Py_ssize_t i, const float[:, ::1] b, Py_ssize_t j) noexcept nogil:
    return a[0, i] * b[0, j] + a[1, i] * b[1, j] + a[2, i] * b[2, j]


def least_agreement(
    const Py_ssize_t[:, ::1] slots not None, const float[:, :] means not None, const float[:, ::1] normals not None,
    const uint8_t[::1] has_area not None,
):
    """For each slot, the least cosine between its mean and a face there that has an area; 2 if there is none."""
    require(slots.shape[0] == means.shape[0] == normals.shape[0] == 3, "an array of triples")
    require(slots.shape[1] == normals.shape[1] == has_area.shape[0], "an array of faces")
    result = np.full(means.shape[1], 2, np.float32)
    cdef float[::1] least = result
    cdef Py_ssize_t face, slot
    cdef int k
    with nogil:
        for face in range(slots.shape[1]):
            if has_area[face]:
                for k in range(3):
                    slot = slots[k, face]
                    least[slot] = lesserf(least[slot], cosine_of(means, slot, normals, face))
    return result


def bend_cosines(
    const Py_ssize_t[:, ::1] faces not None, const uint8_t[::1] flipped not None, const float[:, ::1] normals not None
):
    """Between the normals of (2,E) `faces`, of which one is reversed where they are `flipped`."""
    require(faces.shape[0] == 2 and faces.shape[1] == flipped.shape[0] and normals.shape[0] == 3, "an operand")
    result = np.empty(flipped.shape[0], np.float32)
    cdef float[::1] cosines = result
    cdef float cosine
    cdef Py_ssize_t edge
    with nogil:
        for edge in range(flipped.shape[0]):
            cosine = cosine_of(normals, faces[0, edge], normals, faces[1, edge])
            cosines[edge] = -cosine if flipped[edge] else cosine
    return result
