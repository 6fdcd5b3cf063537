# The hand-over to Python for flat and Gouraud shading: which points need light, where they are, and the answer.
#
# In: the marks that binning left. Out: those points, component by component in lighting space.
# A point is a face under flat shading, and under Gouraud a vertex with one of its normals and materials. Each has a
# *row* for either side: the instance's first point + its own number, plus `total` on the other side.

from libc.stdint cimport int32_t, uint8_t

from core.points cimport Point, padd, point, point_at, pscale, psub, punit
from core.vector cimport LANES, V3, clamp3, groups_in, length, load, scaled, splat, splat_point, store, v3
from scanline.screen cimport Screen
from scanline.sparse_rows cimport RowWord
from scanline.view cimport View
from scene.geometry cimport Geometry
from scene.instance cimport Instance, area_vector, corner_of, has_pixel_colors, normal_of, vertex_of


cdef struct PointSet:  # of one prototype
    int count
    const int32_t* corners  # (F,3) the point at each corner, or NULL for one point a face
    const int32_t* vertices  # (count,)
    const int32_t* normals
    const int32_t* materials  # (count,) among the prototype's, or NULL if all are 0
    int first_material  # the number of the prototype's first among the scene's


cdef struct LitPoints:
    const PointSet* sets  # by prototype
    const Py_ssize_t* first_points  # by instance, for those in view
    Py_ssize_t total
    int other_side  # the bit of a tag that says which side shows
    uint8_t* marks  # by row; or NULL,
    RowWord* sparse  # if this takes its place. Then only the marked rows have light.
    # (rows, terms, 4). One term is the whole colour. More are pairs of body and highlight: of all the light, or with
    # shadows of the ambient light and then of each lamp.
    float* light
    int terms


cdef struct Columns:  # three rows of floats, with room for a whole number of vectors
    float* x
    float* y
    float* z


cdef struct Description:  # of the marked points
    int32_t* rows
    Columns position, normal, to_eye
    Columns color  # NULL unless vertex colours are lit with the points
    int32_t* materials  # among the scene's; NULL if it has one


cdef inline const int32_t* corner_points(const LitPoints* lit, const Instance* instance) noexcept nogil:
    return lit.sets[instance.prototype_number].corners


cdef inline void put_point(const Columns* columns, Py_ssize_t i, Point p) noexcept nogil:
    columns.x[i], columns.y[i], columns.z[i] = p.x, p.y, p.z


cdef inline V3 load_points(const Columns* columns, Py_ssize_t i) noexcept nogil:
    return v3(load(columns.x + i), load(columns.y + i), load(columns.z + i))


cdef inline void store_points(const Columns* columns, Py_ssize_t i, V3 value) noexcept nogil:
    store(columns.x + i, value.x)
    store(columns.y + i, value.y)
    store(columns.z + i, value.z)


cdef inline int list_marked(const uint8_t* marks, int start, int end, int32_t* rows) noexcept nogil:
    """Returns how many there are. `rows` needs one spare place."""
    cdef int row, count = 0
    for row in range(start, end):
        rows[count] = row
        count += marks[row]
    return count


cdef inline void describe_rows(
    const View* view, const Instance* owner, const PointSet* points, Py_ssize_t first_row, float side,
    Description out, Py_ssize_t start, Py_ssize_t end,
) noexcept nogil:
    """All but `to_eye`, for rows that belong to one side of one instance. `side` is 1 or −1."""
    cdef Instance instance = owner[0]
    cdef Geometry geometry = instance.geometry[0]
    cdef PointSet own = points[0]
    cdef Point corners[3]
    cdef Point p, origin = view.origin
    cdef double shrink = 1 / view.unit
    cdef const float* color
    cdef const float* normal
    cdef Py_ssize_t i, number
    cdef int k
    for i in range(start, end if own.corners and not instance.posed else start):  # its normals can stay floats
        number = out.rows[i] - first_row
        put_point(&out.position, i, pscale(psub(point_at(geometry.positions, own.vertices[number]), origin), shrink))
        normal = geometry.normals + 3 * <Py_ssize_t> own.normals[number]
        out.normal.x[i], out.normal.y[i], out.normal.z[i] = normal[0] * side, normal[1] * side, normal[2] * side
    for i in range(start, end if own.corners and instance.posed else start):
        number = out.rows[i] - first_row
        put_point(&out.position, i, pscale(psub(vertex_of(&instance, own.vertices[number]), origin), shrink))
        put_point(&out.normal, i, pscale(normal_of(&instance, own.normals[number]), side))
    for i in range(start, start if own.corners else end):
        for k in range(3):
            corners[k] = corner_of(&instance, out.rows[i] - first_row, k)
        p = pscale(padd(psub(corners[1], corners[0]), psub(corners[2], corners[0])), 1.0 / 3)
        put_point(&out.position, i, pscale(padd(psub(corners[0], origin), p), shrink))
        put_point(&out.normal, i, pscale(punit(area_vector(&instance, corners)), side))
    for i in range(start, end if out.materials else start):
        out.materials[i] = own.first_material + (own.materials[out.rows[i] - first_row] if own.materials else 0)
    for i in range(start, end if out.color.x else start):
        p = point(1, 1, 1)
        if instance.prototype.colors and not has_pixel_colors(instance.prototype):
            color = instance.prototype.colors + 4 * <Py_ssize_t> own.vertices[out.rows[i] - first_row]
            p = point(color[0], color[1], color[2])
        put_point(&out.color, i, p)


cdef inline void describe_points(
    const Screen* screen, const LitPoints* lit, const int32_t* in_view, int in_view_count, const Description* out,
    int count,
) noexcept nogil:
    """Fill in all the rest from `count` rows in rising order."""
    cdef const Instance* instance
    cdef const PointSet* points
    cdef Py_ssize_t first_row, end, start = 0
    cdef int side, i
    for side in range(2):
        for i in range(in_view_count):
            instance = screen.scene.instances + in_view[i]
            points, first_row = lit.sets + instance.prototype_number, side * lit.total + lit.first_points[in_view[i]]
            end = count if count and out.rows[count - 1] < first_row + points.count else start
            while end < count and out.rows[end] < first_row + points.count:
                end += 1
            if start < end:
                describe_rows(&screen.view, instance, points, first_row, 1 - 2 * side, out[0], start, end)
            start = end
    for i in range(count, groups_in(count) * LANES):
        put_point(&out.position, i, point(1, 0, 0))
    cdef V3 position, to_eye = splat_point(screen.view.to_eye)
    for i in range(groups_in(count)):
        # A clipped corner may be anywhere, and its distance must square in float32.
        position = clamp3(load_points(&out.position, i * LANES), -1e15, 1e15)
        if screen.view.perspective:
            to_eye = scaled(position, splat(-1) / length(position))
        store_points(&out.position, i * LANES, position)
        store_points(&out.to_eye, i * LANES, to_eye)
