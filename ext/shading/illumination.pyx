"""Vector kernels that the NumPy illumination model calls. Each is one pass, where NumPy would take several."""

from core.memory cimport require
from core.vector cimport (
    LANES, V3, dot as lane_dot, lane, length as lane_length, load, lt, minus, scaled, splat, splat3, store, v3, vf, vi,
)
from shading.power cimport ABREAST, faintest, power_where, whole_base, whole_exponent, whole_powers


cdef struct Row:  # of floats that are not always side by side
    const float* first
    Py_ssize_t step


cdef struct Rows:
    Row x, y, z


cdef inline Row row_of(const float[:] array) noexcept:
    return Row(first=&array[0], step=array.strides[0] // <Py_ssize_t> sizeof(float))


cdef inline Rows rows_of(const float[:, :] array, Py_ssize_t count) except *:
    require(array.shape[0] == 3 and array.shape[1] == count, "an array of vectors")
    cdef Py_ssize_t step = array.strides[1] // <Py_ssize_t> sizeof(float)
    return Rows(x=Row(&array[0, 0], step), y=Row(&array[1, 0], step), z=Row(&array[2, 0], step))


cdef inline Py_ssize_t in_vectors(Py_ssize_t step, Py_ssize_t count) noexcept nogil:
    """How many of a row's first floats `vector_at` can read."""
    return count - count % LANES if step == 0 or step == 1 else 0


cdef inline vf vector_at(Row row, Py_ssize_t at) noexcept nogil:
    return load(row.first + at) if row.step else splat(row.first[0])


cdef inline vf one_at(Row row, Py_ssize_t at) noexcept nogil:
    return splat(row.first[at * row.step])


cdef inline V3 vectors_at(const Rows* rows, Py_ssize_t at) noexcept nogil:
    if rows.x.step:
        return v3(load(rows.x.first + at), load(rows.y.first + at), load(rows.z.first + at))
    return ones_at(rows, 0)


cdef inline V3 ones_at(const Rows* rows, Py_ssize_t at) noexcept nogil:
    return v3(one_at(rows.x, at), one_at(rows.y, at), one_at(rows.z, at))


def power(const float[::1] base, const float[:] exponent, const float[::1] gate, float[::1] out):
    """out = base ** exponent, as power.pxd defines it; but 0 where `gate`, if there is one, is not above 0."""
    cdef Py_ssize_t i, start = 0, count = out.shape[0]
    require(base.shape[0] == exponent.shape[0] == count and (gate is None or gate.shape[0] == count), "an operand")
    if not count:
        return
    cdef float one = 1
    cdef Row exponents = row_of(exponent), gates = Row(&one, 0) if gate is None else Row(&gate[0], 1)
    cdef int whole = 0 if exponents.step else whole_exponent(exponent[0])
    cdef vf least = faintest(splat(whole))
    cdef vf bases[ABREAST]
    cdef vf powers[ABREAST]
    cdef vi wanted
    with nogil:
        while whole and start + ABREAST * LANES <= count:
            for i in range(ABREAST):
                wanted = lt(splat(0), vector_at(gates, start + i * LANES))
                bases[i] = whole_base(load(&base[start + i * LANES]), least, wanted)
            whole_powers(bases, ABREAST, whole, powers)
            for i in range(ABREAST):
                store(&out[start + i * LANES], powers[i])
            start += ABREAST * LANES
        while start < in_vectors(exponents.step, count):
            wanted = lt(splat(0), vector_at(gates, start))
            store(&out[start], power_where(load(&base[start]), vector_at(exponents, start), wanted))
            start += LANES
        for i in range(start, count):
            out[i] = lane(power_where(splat(base[i]), one_at(exponents, i), lt(splat(0), one_at(gates, i))), 0)


def dot(const float[:, :] a, const float[:, :] b, float[::1] out):
    """out = (a[0]·b[0] + a[1]·b[1]) + a[2]·b[2] for (3,N) arrays."""
    cdef Py_ssize_t i, count = out.shape[0]
    if not count:
        return
    cdef Rows left = rows_of(a, count), right = rows_of(b, count)
    cdef Py_ssize_t end = min(in_vectors(left.x.step, count), in_vectors(right.x.step, count))
    cdef float* results = &out[0]
    with nogil:
        for i in range(end // LANES):
            store(results + i * LANES, lane_dot(vectors_at(&left, i * LANES), vectors_at(&right, i * LANES)))
        for i in range(end, count):
            results[i] = lane(lane_dot(ones_at(&left, i), ones_at(&right, i)), 0)


def length(const float[:, :] a, float[::1] out):
    """Of (3,N) vectors. It is never 0, so that it can divide."""
    cdef Py_ssize_t i, count = out.shape[0]
    if not count:
        return
    cdef Rows rows = rows_of(a, count)
    cdef Py_ssize_t end = in_vectors(rows.x.step, count)
    cdef float* results = &out[0]
    with nogil:
        for i in range(end // LANES):
            store(results + i * LANES, lane_length(vectors_at(&rows, i * LANES)))
        for i in range(end, count):
            results[i] = lane(lane_length(ones_at(&rows, i)), 0)


def towards(target, const float[:, :] points, float[:, ::1] out):
    """Of the vectors from (3,N) points to one target: each at unit length in out[:3], and its `length` in out[3]."""
    cdef Py_ssize_t i, count = out.shape[1]
    require(out.shape[0] == 4, "out")
    if not count:
        return
    cdef float[3] place = target
    cdef Rows rows = rows_of(points, count)
    cdef Py_ssize_t end = in_vectors(rows.x.step, count)
    cdef float* results = &out[0, 0]
    cdef V3 offset, goal = splat3(place)
    cdef vf size
    with nogil:
        for i in range(end // LANES):
            offset = minus(goal, vectors_at(&rows, i * LANES))
            size = lane_length(offset)
            offset = scaled(offset, splat(1) / size)
            store(results + i * LANES, offset.x)
            store(results + count + i * LANES, offset.y)
            store(results + 2 * count + i * LANES, offset.z)
            store(results + 3 * count + i * LANES, size)
        for i in range(end, count):
            offset = minus(goal, ones_at(&rows, i))
            size = lane_length(offset)
            offset = scaled(offset, splat(1) / size)
            out[0, i], out[1, i], out[2, i] = lane(offset.x, 0), lane(offset.y, 0), lane(offset.z, 0)
            out[3, i] = lane(size, 0)
