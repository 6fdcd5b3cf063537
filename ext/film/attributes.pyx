"""Images that follow from a frame's data buffers, pixel by pixel.

Users may write to those buffers, so every id is checked here. One that names nothing is background.
"""

from libc.math cimport isfinite
from libc.stdint cimport int32_t

from core.memory cimport Buffer, claim, prefer_huge_pages, release, require, require_image
from core.points cimport Point, pdot, point, point_at, psub, punit
from core.vector cimport prefetch, specialised
from core.workers cimport DONE, Worker
from raster._native.tasks cimport run_tasks

cimport cython


cdef enum:
    TASK_VALUES = 1 << 21  # several huge pages of output, so that two threads seldom have the system clear the same one
    LOOK_AHEAD = 8  # pixels
    CACHE_LINE = 64


ctypedef fused real:
    float
    double


cdef struct Table:  # of the values on one object
    const void* rows
    const int32_t* index  # (count, corners) rows; or NULL for a row at each corner in turn
    Py_ssize_t count  # of faces, edges or points
    int corners  # 3, 2 or 1


cdef struct Interpolation:
    const Table* tables
    const int32_t* table_numbers  # by object; −1 for one that has none
    Py_ssize_t object_count, pixel_count, task_pixels, channels
    const int32_t* object_id
    const int32_t* face_id
    const float* barycentric
    bint in_double
    void* out


cdef inline const Table* table_at(const Interpolation* job, Py_ssize_t pixel) noexcept nogil:
    """NULL where there is no value."""
    cdef int number = job.object_id[pixel]
    if not 0 <= number < job.object_count or job.table_numbers[number] < 0:
        return NULL
    cdef const Table* table = job.tables + job.table_numbers[number]
    return table if 0 <= job.face_id[pixel] < table.count else NULL


cdef inline Py_ssize_t row_of(const Table* table, Py_ssize_t face, int corner) noexcept nogil:
    """The first corner stands in for those that an edge or a point lacks."""
    cdef Py_ssize_t place = face * table.corners + (corner if corner < table.corners else 0)
    return table.index[place] if table.index else place


cdef inline specialised ask_for_rows(const Interpolation* job, Py_ssize_t pixel, Py_ssize_t row_size) noexcept nogil:
    """Of the face at a pixel that is soon to come. Unless this is inlined, GCC drops it for having no effect."""
    cdef const Table* table = table_at(job, pixel)
    cdef const char* row
    cdef Py_ssize_t corner, line
    if table and job.face_id[pixel] != job.face_id[pixel - 1]:
        for corner in range(3):
            row = <const char*> table.rows + row_of(table, job.face_id[pixel], corner) * row_size
            for line in range(min(row_size // CACHE_LINE, 8)):
                prefetch(row + line * CACHE_LINE)


cdef inline real weighted(real value, real weight) noexcept nogil:
    """An infinity or a NaN counts only where it has weight."""
    return value * weight if weight > 0 or isfinite(value) else 0


cdef inline void interpolate_pixels(
    const Interpolation* job, Py_ssize_t start, Py_ssize_t end, real* image
) noexcept nogil:
    cdef Py_ssize_t pixel, c, face, clean_face = 0, channels = job.channels
    cdef const Table* table
    cdef const real* first
    cdef const real* second
    cdef const real* third
    cdef real* out
    cdef const Table* clean_table = NULL  # with `clean_face`, the latest whose differences were all finite
    cdef real b0, b1, b2
    cdef int lost
    for pixel in range(start, end):
        table = table_at(job, pixel)
        if not table:
            continue
        if channels * sizeof(real) >= CACHE_LINE and pixel + LOOK_AHEAD < end:
            ask_for_rows(job, pixel + LOOK_AHEAD, channels * sizeof(real))
        face, out = job.face_id[pixel], image + pixel * channels
        first = <const real*> table.rows + row_of(table, face, 0) * channels
        second = <const real*> table.rows + row_of(table, face, 1) * channels
        third = <const real*> table.rows + row_of(table, face, 2) * channels
        b1, b2 = job.barycentric[3 * pixel + 1], job.barycentric[3 * pixel + 2]
        for c in range(channels):  # in this form, a value that all three corners have comes out exactly
            out[c] = first[c] + (b1 * (second[c] - first[c]) + b2 * (third[c] - first[c]))
        if face == clean_face and table == clean_table:
            continue
        lost = 0
        for c in range(channels):
            lost |= out[c] - out[c] != 0
        if not lost:
            clean_table, clean_face = table, face
            continue
        b0 = job.barycentric[3 * pixel]
        for c in range(channels):
            if not isfinite(out[c]):
                out[c] = weighted(first[c], b0) + weighted(second[c], b1) + weighted(third[c], b2)


cdef int interpolate_task(void* context, int phase, int index, Worker* worker) noexcept nogil:
    cdef const Interpolation* job = <const Interpolation*> context
    cdef Py_ssize_t start = index * job.task_pixels, end = min(start + job.task_pixels, job.pixel_count)
    if job.in_double:
        interpolate_pixels(job, start, end, <double*> job.out)
    else:
        interpolate_pixels(job, start, end, <float*> job.out)
    return DONE


@cython.boundscheck(False)
def interpolate(
    list tables not None, const int32_t[::1] table_numbers not None, *, const int32_t[:, ::1] object_id not None,
    const int32_t[:, ::1] face_id not None, const float[:, :, ::1] barycentric not None, real[:, :, ::1] out not None,
    int threads,
):
    """Write into (H,W,C) `out` wherever there is a value.

    Each table has (N,C) `rows` of the same type, `corners`, and an `index` that is in range.
    """
    cdef int height = out.shape[0], width = out.shape[1]
    require_image(object_id.shape, width, height, 1, "object_id")
    require_image(face_id.shape, width, height, 1, "face_id")
    require_image(barycentric.shape, width, height, 3, "barycentric")
    cdef Interpolation job
    job.table_numbers, job.object_count = &table_numbers[0], table_numbers.shape[0]
    job.object_id, job.face_id, job.barycentric = &object_id[0, 0], &face_id[0, 0], &barycentric[0, 0, 0]
    job.pixel_count, job.channels = <Py_ssize_t> width * height, out.shape[2]
    job.task_pixels = 1 + TASK_VALUES // max(job.channels, 64)
    job.in_double, job.out = real is double, &out[0, 0, 0]
    prefer_huge_pages(job.out, job.pixel_count * job.channels * sizeof(real))  # not every NumPy's `zeros` does
    cdef const real[:, ::1] rows
    cdef const int32_t[:, ::1] index
    cdef Buffer memory = Buffer(NULL, 0)
    cdef Table* table = <Table*> claim(&memory, len(tables) * sizeof(Table))
    job.tables = table
    try:
        for given in tables:
            rows, index, table.corners = given.rows, given.index, given.corners
            require(rows.shape[1] == job.channels and (index is None or index.shape[1] == table.corners), "a table")
            table.rows, table.index, table.count = &rows[0, 0], NULL, rows.shape[0] // table.corners
            if index is not None:
                table.index, table.count = &index[0, 0], index.shape[0]
            table += 1
        run_tasks(interpolate_task, &job, ((job.pixel_count + job.task_pixels - 1) // job.task_pixels,), threads)
    finally:
        release(&memory)


cdef inline Point applied(const double* matrix, Point p) noexcept nogil:
    return point(pdot(point_at(matrix, 0), p), pdot(point_at(matrix, 1), p), pdot(point_at(matrix, 2), p))


def undo_poses(
    const double[:, :, ::1] inverses not None, const double[:, ::1] shifts not None, *,
    const int32_t[:, ::1] object_id not None, const double[:, :, ::1] position not None,
    double[:, :, ::1] out not None,
):
    """Write inverse·(position − shift) into `out` wherever there is an object, by its row of those two."""
    cdef int x, y, number, height = object_id.shape[0], width = object_id.shape[1]
    require(inverses.shape[1] == inverses.shape[2] == shifts.shape[1] == 3, "inverses or shifts")
    require(inverses.shape[0] == shifts.shape[0], "shifts")
    require_image(position.shape, width, height, 3, "position")
    require_image(out.shape, width, height, 3, "out")
    cdef Point p
    with nogil:
        for y in range(height):
            for x in range(width):
                number = object_id[y, x]
                if 0 <= number < inverses.shape[0]:
                    p = psub(point_at(&position[y, x, 0], 0), point_at(&shifts[number, 0], 0))
                    p = applied(&inverses[number, 0, 0], p)
                    out[y, x, 0], out[y, x, 1], out[y, x, 2] = p.x, p.y, p.z


def turn_normals(
    const double[:, ::1] matrix not None, *, const float[:, :, ::1] normal not None, float[:, :, ::1] out not None
):
    """Write matrix·normal, at length 1, into `out` wherever there is a normal."""
    cdef int x, y, height = normal.shape[0], width = normal.shape[1]
    require(matrix.shape[0] == matrix.shape[1] == normal.shape[2] == 3, "matrix or normal")
    require_image(out.shape, width, height, 3, "out")
    cdef Point p
    with nogil:
        for y in range(height):
            for x in range(width):
                p = point(normal[y, x, 0], normal[y, x, 1], normal[y, x, 2])
                if p.x or p.y or p.z:
                    p = punit(applied(&matrix[0, 0], p))
                    out[y, x, 0], out[y, x, 1], out[y, x, 2] = p.x, p.y, p.z
