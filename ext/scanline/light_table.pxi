from libc.string cimport memset

from core.vector cimport LANES, groups_in, make4, store4
from scanline.lit_points cimport Columns, Description, LitPoints, PointSet, describe_points, list_marked
from scanline.screen cimport BACK, FLIPPED
from scanline.sparse_rows cimport RowWord, count_marks, list_sparse, place_of_row, words_for


cdef enum:
    DENSE_POINTS = 1 << 21  # past this many terms of light, room is kept only for the points that show


cdef Columns columns_of(float[:, ::1] array, int first) except *:
    return Columns(x=&array[first, 0], y=&array[first + 1, 0], z=&array[first + 2, 0])


@cython.final
cdef class PointSetData:
    """A prototype's points, as lit_points.pxd describes them. With no `corners`, they are its faces."""

    cdef PointSet points
    cdef tuple arrays

    @cython.boundscheck(False)
    def __cinit__(
        self, int count, *, const int32_t[:, ::1] corners, const int32_t[::1] vertices, const int32_t[::1] normals,
        const int32_t[::1] materials,
    ):
        self.arrays, self.points.count = (corners, vertices, normals, materials), count
        if corners is not None:
            require(corners.shape[1] == 3 and vertices.shape[0] == normals.shape[0] == count, "the points")
            self.points.corners, self.points.vertices, self.points.normals = &corners[0, 0], &vertices[0], &normals[0]
        if materials is not None:
            require(materials.shape[0] == count, "materials")
            self.points.materials = &materials[0]


@cython.final
cdef class ShownPoints:
    """Read-only arrays of N points that need light. `color` and `materials` are None where they would say nothing."""

    cdef readonly object rows, position, normal, to_eye, color, materials


@cython.final
cdef class LightTable:
    """The light at the points of the instances in view. Binning marks those that show, and Python then lights them."""

    cdef LitPoints lit
    cdef Visible visible
    cdef Buffer sets, first_points
    cdef list owners
    cdef bint flat

    def __cinit__(self, Visible visible not None, list point_sets not None, bint flat, int terms):
        """`point_sets` has one for each of the scene's prototypes."""
        require(len(point_sets) == len(visible.scene.prototypes), "point_sets")
        cdef const Plan* plan = &visible.workspace.plan
        cdef const Screen* screen = &visible.screen
        cdef LitPoints* lit = &self.lit
        self.visible, self.owners, self.flat = visible, point_sets, flat
        cdef PointSet* sets = <PointSet*> claim(&self.sets, len(point_sets) * sizeof(PointSet))
        cdef int i, materials = 0
        for i in range(len(point_sets)):
            sets[i] = (<PointSetData?> point_sets[i]).points
            sets[i].first_material = materials
            materials += (<PrototypeData> visible.scene.prototypes[i]).prototype.material_count
        cdef Py_ssize_t* first = <Py_ssize_t*> claim(
            &self.first_points, screen.scene.instance_count * sizeof(Py_ssize_t)
        )
        for i in range(plan.in_view_count):
            first[plan.in_view[i]] = lit.total
            lit.total += sets[screen.scene.instances[plan.in_view[i]].prototype_number].count
        lit.sets, lit.first_points, lit.terms, lit.other_side = sets, first, terms, BACK if flat else FLIPPED
        cdef bint sparse = lit.total * terms > DENSE_POINTS or not screen.shortcuts
        cdef size_t size = words_for(2 * lit.total) * sizeof(RowWord) if sparse else 2 * lit.total
        cdef void* marks = memset(claim(&visible.workspace.marks, size), 0, size)
        if sparse:
            lit.sparse = <RowWord*> marks
        else:
            lit.marks = <uint8_t*> marks

    cdef int make_room(self) except -1:
        """For the light, once binning is done."""
        cdef size_t rows = count_marks(self.lit.sparse, 2 * self.lit.total) if self.lit.sparse else 2 * self.lit.total
        self.lit.light = <float*> claim(&self.visible.workspace.light, (rows + 1) * self.lit.terms * 4 * sizeof(float))
        return 0

    cdef int list_rows(self, int start, int end, int32_t* rows) noexcept:
        if self.lit.sparse:
            return list_sparse(self.lit.sparse, start, end, rows)
        return list_marked(self.lit.marks, start, end, rows)

    def __dealloc__(self):
        release(&self.sets)
        release(&self.first_points)

    def __len__(self):
        return self.lit.total

    @property
    def terms(self):
        return self.lit.terms

    def shown(self, int start, int end):
        """Of the points from `start` to `end`, those that binning marked, on either side."""
        require(self.lit.light != NULL, "a table that has been binned")
        require(0 <= start <= end <= self.lit.total, "the range")
        cdef const Screen* screen = &self.visible.screen
        cdef const Plan* plan = &self.visible.workspace.plan
        rows = np.empty(2 * (end - start) + 1, np.int32)
        cdef int32_t[::1] listed = rows
        cdef int count = self.list_rows(start, end, &listed[0])
        count += self.list_rows(self.lit.total + start, self.lit.total + end, &listed[count])
        cdef ShownPoints shown = ShownPoints()
        cdef Description out
        cdef int32_t[::1] materials
        memset(&out, 0, sizeof(out))
        cdef bint has_colors = screen.scene.traits.has_vertex_colors and not self.flat
        array = np.empty((12 if has_colors else 9, groups_in(count + 1) * LANES), np.float32)
        cdef float[:, ::1] floats = array
        out.rows, out.position, out.normal = &listed[0], columns_of(floats, 0), columns_of(floats, 3)
        out.to_eye = columns_of(floats, 6)
        array = array[:, :count]
        array.setflags(False)
        shown.rows, shown.position, shown.normal, shown.to_eye = rows[:count], array[:3], array[3:6], array[6:9]
        if has_colors:
            out.color, shown.color = columns_of(floats, 9), array[9:]
        if not screen.scene.sole_material:
            materials = numbers = np.empty(count + 1, np.int32)
            out.materials, shown.materials = &materials[0], numbers[:count]
        with nogil:
            describe_points(screen, &self.lit, plan.in_view, plan.in_view_count, &out, count)
        return shown

    def store(self, ShownPoints shown not None, int term, const float[:, :] light not None):
        """One (3,N) term of those points' light."""
        cdef const int32_t[::1] rows = shown.rows
        require(0 <= term < self.lit.terms and light.shape[0] == 3 and light.shape[1] == rows.shape[0], "light")
        cdef float* out = self.lit.light + 4 * term
        cdef const RowWord* words = self.lit.sparse
        cdef Py_ssize_t i, stride = 4 * self.lit.terms
        with nogil:
            for i in range(rows.shape[0]):
                store4(out + place_of_row(words, rows[i]) * stride, make4(light[0, i], light[1, i], light[2, i], 0))
