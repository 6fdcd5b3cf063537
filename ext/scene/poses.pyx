"""One object's pose, and those of a whole scene. Programs make hundreds a frame, which NumPy is slow at."""

import numpy as np

from cpython.buffer cimport PyBuffer_Release
from libc.math cimport fabs
from libc.stdlib cimport free, malloc

from core.buffers cimport open_buffer
from core.memory cimport require
from core.points cimport point, point_at
from scene.pose cimport Affine, NormalMatrix, composed, find_normal_matrix, identity, is_identity, moved

cimport cython


cdef struct Matrix:  # (4,4) doubles
    const char* data
    const Py_ssize_t* strides


cdef inline double entry(Matrix matrix, int row, int column) noexcept:
    return (<const double*> (matrix.data + row * matrix.strides[0] + column * matrix.strides[1]))[0]


cdef bint read_affine(Matrix matrix, double limit, Affine* pose) noexcept:
    """False unless it is within the limit, and its last row is (0, 0, 0, 1) to six places."""
    cdef int row, column
    for column in range(4):
        if not fabs(entry(matrix, 3, column) - (column == 3)) <= 1e-6:
            return False
    for row in range(3):
        pose.rows[row] = point(entry(matrix, row, 0), entry(matrix, row, 1), entry(matrix, row, 2))
    pose.shift = point(entry(matrix, 0, 3), entry(matrix, 1, 3), entry(matrix, 2, 3))
    return is_within(pose, limit)


cdef bint is_within(const Affine* pose, double limit) noexcept:
    cdef int k
    for k in range(4):
        p = pose.rows[k] if k < 3 else pose.shift
        if not (fabs(p.x) <= limit and fabs(p.y) <= limit and fabs(p.z) <= limit):
            return False
    return True


cdef bint follow(Matrix matrix, const Affine* first, double limit, Affine* out) noexcept:
    if not read_affine(matrix, limit, out):
        return False
    if not is_identity(first):
        out[0] = composed(out, first)
    return is_within(out, limit)


cdef void write_affine(const Affine* pose, double[:, :, :] matrices, Py_ssize_t i) noexcept:
    cdef int k
    for k in range(3):
        matrices[i, k, 0], matrices[i, k, 1], matrices[i, k, 2] = pose.rows[k].x, pose.rows[k].y, pose.rows[k].z
    matrices[i, 0, 3], matrices[i, 1, 3], matrices[i, 2, 3], matrices[i, 3, 3] = (
        pose.shift.x, pose.shift.y, pose.shift.z, 1
    )


@cython.final
cdef class Pose:
    """An immutable affine map. A new one leaves every point where it is."""

    def __cinit__(self):
        self.affine = identity()

    def then(self, matrix, double limit):
        """This pose followed by an affine (4,4) float64 matrix. None for anything else, or past the limit."""
        cdef Pose pose = Pose.__new__(Pose)
        cdef Py_buffer view
        if not open_buffer(matrix, "d", &view):
            return None
        cdef bint fits = view.ndim == 2 and view.shape[0] == view.shape[1] == 4
        fits = fits and follow(Matrix(<const char*> view.buf, view.strides), &self.affine, limit, &pose.affine)
        PyBuffer_Release(&view)
        return pose if fits else None

    @property
    def matrix(self):
        matrices = np.zeros((1, 4, 4))
        write_affine(&self.affine, matrices, 0)
        return matrices[0]

    @property
    def moves(self):
        return not is_identity(&self.affine)

    @property
    def mirrors(self):
        cdef NormalMatrix unused
        return find_normal_matrix(&self.affine, &unused)

    def of_points(self, const double[:, ::1] points not None):
        """(N,3) points, moved just as the kernels move them."""
        require(points.shape[1] == 3, "points")
        result = np.empty((points.shape[0], 3))
        cdef double[:, ::1] out = result
        cdef Py_ssize_t i
        for i in range(points.shape[0]):
            p = moved(&self.affine, point_at(&points[i, 0], 0))
            out[i, 0], out[i, 1], out[i, 2] = p.x, p.y, p.z
        return result

    @property
    def normal_matrix(self):
        """(3,3) float32: a multiple of the inverse transpose."""
        cdef NormalMatrix matrix
        find_normal_matrix(&self.affine, &matrix)
        return np.array(matrix.rows, np.float32)[:, :3]

    def __reduce__(self):
        return pose_from, (self.matrix,)


@cython.final
cdef class Poses:
    """An immutable row of poses."""

    def __cinit__(self, Py_ssize_t count):
        self.affines, self.count = <Affine*> malloc(max(count, 1) * sizeof(Affine)), count
        if not self.affines:
            raise MemoryError()
        cdef Py_ssize_t i
        for i in range(count):
            self.affines[i] = identity()

    def __dealloc__(self):
        free(self.affines)

    @staticmethod
    def of(list poses not None):
        cdef Poses result = Poses(len(poses))
        cdef Py_ssize_t i
        for i in range(result.count):
            result.affines[i] = (<Pose?> poses[i]).affine
        return result

    def then(self, const double[:, :, :] matrices not None, double limit):
        """Each pose followed by its row of (N,4,4) matrices; or else the number of the first that `Pose` refuses."""
        require(matrices.shape[0] == self.count and matrices.shape[1] == matrices.shape[2] == 4, "matrices")
        cdef Poses result = Poses(self.count)
        cdef Matrix matrix
        cdef Py_ssize_t i
        for i in range(self.count):
            matrix = Matrix(<const char*> &matrices[i, 0, 0], &matrices.strides[1])
            if not follow(matrix, self.affines + i, limit, result.affines + i):
                return i
        return result

    def __len__(self):
        return self.count

    def __getitem__(self, Py_ssize_t i):
        if not 0 <= i < self.count:
            raise IndexError(i)
        cdef Pose pose = Pose.__new__(Pose)
        pose.affine = self.affines[i]
        return pose

    @property
    def matrices(self):
        """(N,4,4)"""
        result = np.zeros((self.count, 4, 4))
        cdef double[:, :, :] out = result
        cdef Py_ssize_t i
        for i in range(self.count):
            write_affine(self.affines + i, out, i)
        return result

    def __reduce__(self):
        return poses_from, (self.matrices,)


def pose_from(matrix):
    return Pose().then(matrix, np.inf)


def poses_from(matrices):
    return Poses(len(matrices)).then(matrices, np.inf)
