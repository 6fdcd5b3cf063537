# One worker's memory. It is kept between frames, so that a frame touches no fresh pages.

from core.memory cimport Buffer, release


cdef enum:
    STREAMED_VERTICES, SURVIVORS, BIN_COUNTS  # binning
    SAMPLES, PRIMITIVES, RECORDS, WINDOWS, TILES, DEPTH_ORDER  # scanning
    GROUPS, SPANS, VISIBILITY, CORNER_TABLE, HANDOVER  # shading
    MEASURED_TILE, FACE_NUMBERS  # measuring
    LAYER_FACES, LAYER_RUNS, LAYER_COLUMNS, LAYER_COVERS, LAYER_STACKS, LAYER_FRAGMENTS, LAYER_SPANS  # listing layers
    VEILS, LAYERS, LAYER_ORDER, SHOWN_INSTANCES  # blending
    MARK_SAMPLES, MARK_RECORDS, MARK_SPINES, MARK_INKS, MARK_PLACES  # points and lines
    SCRATCH_BUFFERS


cdef struct Scratch:
    Buffer buffers[SCRATCH_BUFFERS]
    size_t clean_samples  # how many keys and ids SAMPLES is known to hold cleared
    size_t clean_mark_samples  # and MARK_SAMPLES


cdef inline size_t scratch_size(const Scratch* scratch) noexcept nogil:
    cdef size_t total = 0
    cdef int i
    for i in range(SCRATCH_BUFFERS):
        total += scratch.buffers[i].size
    return total


cdef inline void release_scratch(Scratch* scratch) noexcept nogil:
    cdef int i
    for i in range(SCRATCH_BUFFERS):
        release(scratch.buffers + i)
