# Memory for kernels: scratch that grows, and the checks that come before a pointer into an array is kept.

from libc.stdlib cimport free, realloc
from libc.string cimport memset


cdef extern from "core/system.h" nogil:
    void prefer_huge_pages(void* data, size_t size)


cdef enum:
    LINE = 16  # floats or int32s in a cache line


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


cdef inline void* claim(Buffer* buffer, size_t size) except NULL:
    """`reserve`, raising MemoryError."""
    if not reserve(buffer, size):
        raise MemoryError()
    return buffer.data


cdef inline void* claim_zeroed(Buffer* buffer, size_t size) except NULL:
    """`claim`, with zeros in what it adds."""
    cdef size_t before = buffer.size
    claim(buffer, size)
    memset(<char*> buffer.data + before, 0, buffer.size - before)
    return buffer.data


cdef inline void release(Buffer* buffer) noexcept nogil:
    free(buffer.data)
    buffer.data, buffer.size = NULL, 0


cdef inline int require(bint fits, str name) except -1:
    """A memoryview checks an array's type and layout. This is for its shape."""
    if not fits:
        raise ValueError(f"{name} has the wrong shape")
    return 0


cdef inline int require_image(const Py_ssize_t* shape, int width, int height, int channels, str name) except -1:
    return require(shape[0] == height and shape[1] == width and (channels == 1 or shape[2] == channels), name)
