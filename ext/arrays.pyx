"""Passes over whole meshes and images, made once for a scene (raster/scene/flat.py and pyramid.py)."""

import numpy as np

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t

from buffers cimport address
from points cimport Point, padd, pcross, pdot, plargest, point, point_at, pscale, psub, punit


cdef inline Point row(const double* matrix, int i) noexcept nogil:
    return point(matrix[4 * i], matrix[4 * i + 1], matrix[4 * i + 2])


def place_points(list parts, list matrices):
    """(V,3) float64: each part through its (4,4) matrix, or as it is for None, one after another."""
    result = np.empty((sum(map(len, parts)), 3))
    cdef Point* out = <Point*> address(result)
    cdef const double* source
    cdef const double* m
    cdef Point p
    cdef Py_ssize_t i, count
    for part, matrix in zip(parts, matrices):
        source, m, count = <double*> address(part), <double*> address(matrix), len(part)
        for i in range(count):
            p = point_at(source, i)
            out[i] = point(pdot(row(m, 0), p) + m[3], pdot(row(m, 1), p) + m[7], pdot(row(m, 2), p) + m[11]) if m else p
        out += count
    return result


def place_normals(list parts, list matrices):
    """(N,4) float32: each (n,3) part through its matrix's inverse transpose, at unit length."""
    result = np.zeros((sum(map(len, parts)), 4), np.float32)
    cdef float* out = <float*> address(result)
    cdef const float* source
    cdef const double* m
    cdef Point n, turned, a, b, c
    cdef Point cofactors[3]
    cofactors[0] = cofactors[1] = cofactors[2] = point(0, 0, 0)
    cdef double size
    cdef Py_ssize_t i, count
    for part, matrix in zip(parts, matrices):
        source, m, count = <float*> address(part), <double*> address(matrix), len(part)
        if m:  # cofactors, unlike an inverse, exist for a matrix that flattens the mesh
            size = max(plargest(row(m, 0)), plargest(row(m, 1)), plargest(row(m, 2)), 1e-300)
            a, b, c = pscale(row(m, 0), 1 / size), pscale(row(m, 1), 1 / size), pscale(row(m, 2), 1 / size)
            size = -1 if pdot(a, pcross(b, c)) < 0 else 1
            cofactors[0] = pscale(pcross(b, c), size)
            cofactors[1] = pscale(pcross(c, a), size)
            cofactors[2] = pscale(pcross(a, b), size)
        for i in range(count):
            n = point(source[3 * i], source[3 * i + 1], source[3 * i + 2])
            if m:
                turned = punit(point(pdot(cofactors[0], n), pdot(cofactors[1], n), pdot(cofactors[2], n)))
                n = turned if plargest(turned) > 0 else n
            out[0], out[1], out[2] = n.x, n.y, n.z
            out += 4
    return result


def join_indices(list parts, const int32_t[::1] starts):
    """(F,3) int32: each part plus its start, one after another."""
    result = np.empty((sum(map(len, parts)), 3), np.int32)
    cdef int32_t* out = <int32_t*> address(result)
    cdef const int32_t* source
    cdef int32_t start
    cdef Py_ssize_t i, number, count
    for number in range(len(parts)):
        source, start, count = <int32_t*> address(parts[number]), starts[number], 3 * len(parts[number])
        for i in range(count):
            out[i] = source[i] + start
        out += count
    return result


def bounds(positions, faces):
    """The least and greatest coordinates of the vertices in use, their midpoint, and the farthest from it."""
    if not len(faces):
        return (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), 0.0
    cdef uint8_t[::1] used = np.zeros(len(positions), np.uint8)
    cdef const double* points = <double*> address(positions)
    cdef const int32_t* corners = <int32_t*> address(faces)
    cdef Point p, center, low = point(INFINITY, INFINITY, INFINITY), high = pscale(low, -1)
    cdef double farthest = 0
    cdef Py_ssize_t i, corner_count = 3 * len(faces)
    with nogil:
        for i in range(corner_count):
            used[corners[i]] = 1
        for i in range(used.shape[0]):
            if used[i]:
                p = point_at(points, i)
                low = point(min(low.x, p.x), min(low.y, p.y), min(low.z, p.z))
                high = point(max(high.x, p.x), max(high.y, p.y), max(high.z, p.z))
        center = pscale(padd(low, high), 0.5)
        for i in range(used.shape[0]):
            if used[i]:
                p = psub(point_at(points, i), center)
                farthest = max(farthest, pdot(p, p))
    return (low.x, low.y, low.z), (high.x, high.y, high.z), (center.x, center.y, center.z), sqrt(farthest)


def normals_against(positions, const int32_t[:, ::1] faces, const float[:, ::1] normals, const int32_t[:, ::1] index):
    """(F,) uint8: 1 where a face's corner normals add up to point to its clockwise side."""
    result = np.empty(faces.shape[0], np.uint8)
    cdef uint8_t[::1] out = result
    cdef const double* points = <double*> address(positions)
    cdef Point a, total, facing
    cdef Py_ssize_t face
    cdef int k, n
    with nogil:
        for face in range(faces.shape[0]):
            total = point(0, 0, 0)
            for k in range(3):
                n = index[face, k]
                total = padd(total, point(normals[n, 0], normals[n, 1], normals[n, 2]))
            a = point_at(points, faces[face, 0])
            facing = pcross(psub(point_at(points, faces[face, 1]), a), psub(point_at(points, faces[face, 2]), a))
            out[face] = pdot(facing, total) < 0
    return result


def pyramid_size(Py_ssize_t width, Py_ssize_t height):
    """Texels in all the levels of a mip-map. Each has half the sides of the last, rounded down to at least 1."""
    cdef Py_ssize_t total = 1
    while width > 1 or height > 1:
        total += width * height
        width, height = max(width >> 1, 1), max(height >> 1, 1)
    return total


cdef inline int box_weights(int size, int i, int64_t* weights) noexcept nogil:
    """How texel i of the next level covers texels 2i, 2i + 1 and 2i + 2. Returns how many it touches."""
    if size == 1 or size % 2 == 0:
        weights[0] = weights[1] = 1
        return min(size, 2)
    weights[0], weights[1], weights[2] = size // 2 - i, size // 2, i + 1
    return 3


def fill_pyramid(texels, int width, int height):
    """Make every level of an (N,4) uint16 mip-map from the first, by exact area averages."""
    cdef uint16_t* source = <uint16_t*> address(texels)
    cdef uint16_t* out = source + <Py_ssize_t> 4 * width * height
    cdef const uint16_t* texel
    cdef int64_t across[3]
    cdef int64_t down[3]
    cdef int64_t sums[4]
    cdef int64_t total
    cdef int x, y, i, j, c, columns, rows
    with nogil:
        while width > 1 or height > 1:
            for y in range(max(height >> 1, 1)):
                rows = box_weights(height, y, down)
                for x in range(max(width >> 1, 1)):
                    columns = box_weights(width, x, across)
                    total = sums[0] = sums[1] = sums[2] = sums[3] = 0
                    for j in range(rows):
                        for i in range(columns):
                            texel = source + 4 * (<Py_ssize_t> (2 * y + j) * width + 2 * x + i)
                            total += across[i] * down[j]
                            for c in range(4):
                                sums[c] += across[i] * down[j] * texel[c]
                    for c in range(4):
                        out[c] = (sums[c] + 2) >> 2 if total == 4 else (sums[c] + total // 2) // total
                    out += 4
            source += <Py_ssize_t> 4 * width * height
            width, height = max(width >> 1, 1), max(height >> 1, 1)


def harmless_faces(positions, const int32_t[:, ::1] faces, low, high, source, bint distant, double slack):
    """(F,) uint8: 1 where a face has both the light and the whole box from `low` to `high` on one side of it.

    Such a face, like a floor or a back wall, can shade nothing in the box. The box may cross its plane by `slack`.
    """
    result = np.empty(faces.shape[0], np.uint8)
    cdef uint8_t[::1] out = result
    cdef const double* points = <double*> address(positions)
    cdef Point least = point(low[0], low[1], low[2]), most = point(high[0], high[1], high[2])
    cdef Point light = point(source[0], source[1], source[2]), a, n, corner
    cdef double side
    cdef Py_ssize_t face
    with nogil:
        for face in range(faces.shape[0]):
            a = point_at(points, faces[face, 0])
            n = pcross(psub(point_at(points, faces[face, 1]), a), psub(point_at(points, faces[face, 2]), a))
            side = pdot(n, light if distant else psub(light, a))
            n = pscale(n, -1 if side < 0 else 1)
            corner = point(
                least.x if n.x > 0 else most.x, least.y if n.y > 0 else most.y, least.z if n.z > 0 else most.z
            )
            out[face] = side == 0 or pdot(n, psub(corner, a)) >= -slack * plargest(n)
    return result
