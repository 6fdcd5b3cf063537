# The faces that may show, listed under each band of rows that they reach. binning.pxd fills them.
#
# Chunks are read back in order, so a band sees its faces in the scene's order whichever thread binned them.
# A chunk of tall faces lists each only once, with its range of bins, so that memory does not grow with their height.

from libc.stdint cimport uint32_t

from core.memory cimport Buffer
from scanline.screen cimport Primitive


cdef enum:  # each band's bins, in the order that they are drawn
    FRONT_BIN, BACK_BIN, TRANSLUCENT_BIN, BINS_PER_BAND


cdef struct Survivor:
    Primitive primitive
    uint32_t bins  # the first in the low half and the last in the high half


cdef struct Chunk:  # the faces that one task binned
    int first_run, end_run  # of the Plan's faces
    int first_bin, end_bin
    uint32_t* starts  # (end_bin − first_bin + 1,) offsets into `primitives`
    Primitive* primitives
    Survivor* tall  # in place of those, of which `starts` then only gives the counts; or NULL
    Buffer memory


cdef struct Bins:
    Chunk* chunks
    int chunk_count, band_count


cdef inline int size_of_part(const Chunk* chunk, int b) noexcept nogil:
    if not chunk.first_bin <= b < chunk.end_bin:
        return 0
    return chunk.starts[b - chunk.first_bin + 1] - chunk.starts[b - chunk.first_bin]


cdef inline int part_of_bin(const Chunk* chunk, int b, Primitive* room, const Primitive** first) noexcept nogil:
    """Returns how many there are. They may be put in `room`."""
    cdef int first_bin, last_bin, found = 0, size = size_of_part(chunk, b)
    cdef const Survivor* face = chunk.tall
    if not size:
        return 0
    first[0] = room if face else chunk.primitives + chunk.starts[b - chunk.first_bin]
    while face and found < size:
        room[found], first_bin, last_bin = face.primitive, face.bins & 0xffff, face.bins >> 16
        found += (first_bin <= b) & (b <= last_bin) & ((b - first_bin) % BINS_PER_BAND == 0)
        face += 1
    return size


cdef inline int bin_size(const Bins* bins, int b) noexcept nogil:
    cdef int number, total = 0
    for number in range(bins.chunk_count):
        total += size_of_part(bins.chunks + number, b)
    return total
