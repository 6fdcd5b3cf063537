# Pointers into arrays that Python has made C-contiguous and of the right type.

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer


cdef inline void* address(object array) except? NULL:
    """The first element, or NULL for None. The caller keeps `array` alive."""
    if array is None:
        return NULL
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void* first = view.buf
    PyBuffer_Release(&view)
    return first
