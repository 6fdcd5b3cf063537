"""Quick answers for raster/_util/checks.py, on the kinds of value that programs pass for each frame."""

from numpy import ndarray

from cpython.buffer cimport PyBuffer_IsContiguous, PyBuffer_Release
from libc.math cimport fabs, nextafterf
from libc.stdint cimport INT32_MAX, int32_t

from core.buffers cimport open_buffer
from core.points cimport as_tuple, read_point
from core.vector cimport bits_float, float_bits


def plain_vector(value, double largest):
    """The three numbers of a tuple or an array, as floats. None for anything else, or if any is not within ±largest."""
    parts = value if type(value) is tuple else ()
    if type(value) is ndarray and value.size == 3 and value.dtype.kind in "iuf":
        parts = value.tolist()
    if len(parts) != 3:
        return None
    for part in parts:
        if type(part) is not float and not (type(part) is int and part.bit_length() < 64):
            return None
        if not fabs(<double> part) <= largest:
            return None
    return as_tuple(read_point(parts))


cdef bint are_floats_within(const float* values, Py_ssize_t count, double largest) noexcept nogil:
    cdef float limit = <float> largest if <float> largest <= largest else nextafterf(<float> largest, 0)
    cdef int32_t most = 0  # without their signs, floats are in the order of their bits, and NaNs come last
    cdef Py_ssize_t i
    for i in range(count):
        most = max(most, float_bits(values[i]) & INT32_MAX)
    return bits_float(most) <= limit


cdef bint are_doubles_within(const double* values, Py_ssize_t count, double largest) noexcept nogil:
    cdef Py_ssize_t i, beyond = 0
    for i in range(count):
        beyond |= not fabs(values[i]) <= largest
    return not beyond


def are_plainly_within(array, double largest):
    """Whether it is a contiguous array of float32 or float64, with no NaN and nothing beyond ±largest."""
    cdef Py_buffer view
    if not (open_buffer(array, "f", &view) or open_buffer(array, "d", &view)):
        return False
    cdef bint within = PyBuffer_IsContiguous(&view, b"A")
    if within and view.itemsize == sizeof(float):
        within = are_floats_within(<const float*> view.buf, view.len // view.itemsize, largest)
    elif within:
        within = are_doubles_within(<const double*> view.buf, view.len // view.itemsize, largest)
    PyBuffer_Release(&view)
    return within
