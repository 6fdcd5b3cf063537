# Reading an array through the buffer protocol, where making a memoryview would cost more than the work.

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_CheckBuffer, PyObject_GetBuffer
from libc.string cimport strcmp


cdef inline bint open_buffer(object source, const char* format, Py_buffer* view) except -1:
    """Whether it is an array of that `struct` format. If so, the caller must release the view."""
    if not PyObject_CheckBuffer(source):
        return False
    try:
        PyObject_GetBuffer(source, view, PyBUF_RECORDS_RO)
    except (BufferError, ValueError):  # as NumPy has it for dates
        return False
    if strcmp(view.format, format) == 0:
        return True
    PyBuffer_Release(view)
    return False
