# Memory for kernels: pointers into arrays that Python has checked, and scratch that grows.

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from libc.stdlib cimport realloc


cdef extern from "system.h" nogil:
    void prefer_huge_pages(void* data, size_t size)


cdef struct Buffer:
    void* data
    size_t size


cdef inline void* reserve(Buffer* buffer, size_t size) noexcept nogil:
    """At least `size` bytes with the contents kept, or NULL if there is no memory."""
    if size <= buffer.size and buffer.data:
        return buffer.data
    size = max(size, buffer.size + buffer.size // 2, <size_t> 64)
    cdef void* grown = realloc(buffer.data, size)
    if grown:
        buffer.data, buffer.size = grown, size
        prefer_huge_pages(grown, size)
    return grown


cdef inline void* address(object array) except? NULL:
    """The first element, or NULL for None. The caller keeps `array` alive."""
    if array is None:
        return NULL
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void* first = view.buf
    PyBuffer_Release(&view)
    return first
