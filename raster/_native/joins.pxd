from libc.stdint cimport uint32_t, uint64_t

from core.memory cimport Buffer

cimport cython


cdef inline uint64_t item_of(uint64_t key, uint64_t number) noexcept nogil:
    """Items sort by their keys, and then by their numbers."""
    return key << 32 | number


cdef inline Py_ssize_t key_of(uint64_t item) noexcept nogil:
    return item >> 32


cdef inline Py_ssize_t number_of(uint64_t item) noexcept nogil:
    return <uint32_t> item


@cython.final
cdef class Buckets:
    cdef Buffer cursor_memory, item_memory
    cdef uint32_t* cursors  # in the end, where each bucket ends
    cdef uint64_t* items
    cdef Py_ssize_t count

    cdef Py_ssize_t lay_out(self) except -1
    cdef void add(self, Py_ssize_t bucket, uint64_t item) noexcept nogil
    cdef Py_ssize_t start(self, Py_ssize_t bucket) noexcept nogil
    cdef void sort(self) noexcept nogil
