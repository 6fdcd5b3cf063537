"""Finding a mesh's flat parts, for raster/scene/facets.py, which defines the words and the thresholds."""

import numpy as np

from libc.math cimport fabsf
from libc.stdint cimport uint8_t, uint32_t

from core.memory cimport require
from core.points cimport greater
from core.vector cimport prefetch
from raster._native.joins cimport Buckets, item_of, key_of, number_of

cimport cython


cdef enum:
    AHEAD = 32  # faces, which take about as long as a sum takes to come from memory


cdef inline uint32_t direction_hash(
    uint32_t key, const float[:, :] normals, Py_ssize_t face, float cells
) noexcept nogil:
    cdef int k
    for k in range(3):
        key = (key + <uint32_t> (normals[k, face] * cells + (cells + <float> 0.5))) * 0x9E3779B9U  # 2³² / φ
    return key


def facing_one_way(
    const Py_ssize_t[::1] pieces not None, Py_ssize_t first_slot, const Py_ssize_t[::1] slots not None,
    const float[:, :] normals not None, const double[::1] areas not None, float cells, double share,
):
    """For each slot, whether more than a share of its piece has normals that round alike, to 1 / `cells`.

    `pieces` is by slot from `first_slot` on, and `slots` has one of each face's.
    A collision of hashes only errs towards True.
    """
    cdef Py_ssize_t face, slot, piece, count = areas.shape[0]
    require(normals.shape[0] == 3 and normals.shape[1] == slots.shape[0] == count, "an array of faces")
    cdef int bits = len(areas).bit_length()
    result = np.zeros(pieces.shape[0], bool)
    cdef uint8_t[::1] found = result
    cdef double[::1] alike = np.zeros(1 << bits), totals = np.zeros(pieces.shape[0])
    cdef uint32_t[::1] buckets = np.empty(count, np.uint32)
    cdef double most = 0
    with nogil:
        for face in range(count):
            piece = pieces[slots[face] - first_slot] - pieces[0]
            buckets[face] = direction_hash(piece, normals, face, cells) >> 32 - bits
            totals[piece] += areas[face]
        for face in range(count):
            prefetch(&alike[buckets[min(face + AHEAD, count - 1)]])
            alike[buckets[face]] += areas[face]
            most = greater(most, alike[buckets[face]])
        for face in range(count):
            piece = pieces[slots[face] - first_slot] - pieces[0]
            if not found[piece] and most > share * totals[piece]:
                found[piece] = alike[buckets[face]] > share * totals[piece]
        for slot in reversed(range(pieces.shape[0])):  # no piece has a greater number than its slots
            found[slot] = found[pieces[slot] - pieces[0]]
    return result


@cython.final
cdef class Survey:
    """The facets of a mesh, given each face's `facet`. `faces` (2,E) and `gentle` are by edge."""

    cdef readonly object area, polygon, free_form  # by facet
    cdef readonly object rim, side_of_rim  # the edges around polygons, side by side
    cdef readonly object sides  # an edge of each
    cdef const Py_ssize_t[::1] facet
    cdef const Py_ssize_t[:, ::1] faces
    cdef const uint8_t[::1] gentle
    cdef double[::1] areas
    cdef uint8_t[::1] polygons, free_forms
    cdef double larger

    def __cinit__(
        self, const Py_ssize_t[::1] facet not None, const float[:, ::1] normals not None,
        const double[::1] face_areas not None, *, const Py_ssize_t[:, ::1] faces not None,
        const uint8_t[::1] gentle not None, const Py_ssize_t[::1] outer not None,
        const Py_ssize_t[::1] open_faces not None, float warped, double larger,
    ):
        """`outer` lists the edges that are not inside a facet, and `open_faces` has the face of each open edge."""
        cdef Py_ssize_t count = facet.shape[0]
        require(normals.shape[0] == 3 and normals.shape[1] == face_areas.shape[0] == count, "an array of faces")
        require(faces.shape[0] == 2 and faces.shape[1] == gentle.shape[0], "an array of edges")
        self.facet, self.faces, self.gentle, self.larger = facet, faces, gentle, larger
        self.area, self.polygon, self.free_form = np.zeros(count), np.zeros(count, bool), np.zeros(count, bool)
        self.areas, self.polygons, self.free_forms = self.area, self.polygon, self.free_form
        with nogil:
            self.measure(normals, face_areas, warped)
            self.mark_free_form(outer)  # a scan has many polygons by chance, whose sides need not be counted
        self.list_sides(outer)
        self.drop_triangles(open_faces)
        self.mark_free_form(self.sides)

    cdef inline Py_ssize_t beside(self, Py_ssize_t edge, int hand) noexcept nogil:
        return self.facet[self.faces[hand, edge]]

    cdef inline bint is_made_flat(self, Py_ssize_t facet) noexcept nogil:
        return self.polygons[facet] and not self.free_forms[facet]

    cdef void measure(self, const float[:, ::1] normals, const double[::1] areas, float warped) noexcept nogil:
        """For now, a polygon is any facet of several faces that is not warped."""
        cdef Py_ssize_t face, first
        cdef float tilt
        for face in range(areas.shape[0]):
            self.areas[self.facet[face]] += areas[face]
            self.polygons[self.facet[face]] = self.facet[face] != face
        for face in range(areas.shape[0]):
            first = self.facet[face]
            tilt = normals[0, face] * normals[0, first] + normals[1, face] * normals[1, first]
            if first != face and fabsf(tilt + normals[2, face] * normals[2, first]) < warped:
                self.polygons[first] = False

    cdef void mark_free_form(self, const Py_ssize_t[::1] edges) noexcept nogil:
        """Triangles that bend gently into each other are free-form, and so is a polygon of their size among them."""
        cdef Py_ssize_t i, a, b, polygon, triangle
        for i in range(edges.shape[0]):
            a, b = self.beside(edges[i], 0), self.beside(edges[i], 1)
            if self.gentle[edges[i]] and not (self.polygons[a] or self.polygons[b]):
                self.free_forms[a] = self.free_forms[b] = True
        for i in range(edges.shape[0]):
            a, b = self.beside(edges[i], 0), self.beside(edges[i], 1)
            if self.gentle[edges[i]] and self.polygons[a] != self.polygons[b]:
                polygon, triangle = a if self.polygons[a] else b, b if self.polygons[a] else a
                if self.free_forms[triangle] and self.areas[polygon] <= self.larger * self.areas[triangle]:
                    self.free_forms[polygon] = True

    cdef int list_sides(self, const Py_ssize_t[::1] outer) except -1:
        """Two facets meet along one side, however many edges it is cut into."""
        cdef Buckets by_lesser = Buckets(self.facet.shape[0])
        cdef Py_ssize_t i, a, b, count = 0
        for i in range(outer.shape[0]):
            a, b = self.beside(outer[i], 0), self.beside(outer[i], 1)
            by_lesser.cursors[min(a, b)] += self.is_made_flat(a) or self.is_made_flat(b)
        self.rim, self.side_of_rim, self.sides = np.empty((3, by_lesser.lay_out()), np.intp)
        cdef Py_ssize_t[::1] rim = self.rim, side_of_rim = self.side_of_rim, sides = self.sides
        with nogil:
            for i in range(outer.shape[0]):
                a, b = self.beside(outer[i], 0), self.beside(outer[i], 1)
                if self.is_made_flat(a) or self.is_made_flat(b):
                    by_lesser.add(min(a, b), item_of(max(a, b), outer[i]))
            by_lesser.sort()
            for a in range(by_lesser.count):
                b = -1
                for i in range(by_lesser.start(a), by_lesser.cursors[a]):
                    rim[i] = number_of(by_lesser.items[i])
                    if key_of(by_lesser.items[i]) != b:
                        b, sides[count] = key_of(by_lesser.items[i]), rim[i]
                        count += 1
                    side_of_rim[i] = count - 1
        self.sides = self.sides[:count]
        return 0

    cdef int drop_triangles(self, const Py_ssize_t[::1] open_faces) except -1:
        """From the polygons: the facets that have fewer than four sides."""
        cdef const Py_ssize_t[::1] sides = self.sides
        cdef uint32_t[::1] counts = np.zeros(self.facet.shape[0], np.uint32)
        cdef Py_ssize_t i
        for i in range(sides.shape[0]):
            counts[self.beside(sides[i], 0)] += 1
            counts[self.beside(sides[i], 1)] += 1
        for i in range(open_faces.shape[0]):
            counts[self.facet[open_faces[i]]] += 1
        for i in range(counts.shape[0]):
            self.polygons[i] &= self.free_forms[i] or counts[i] >= 4
        return 0
