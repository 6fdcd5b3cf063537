# The fragments of translucent faces, packed into full groups, of which a small face would leave many lanes idle.
#
# In: each face's pixels, from layer_covers.pxd. Out: Batches to shade, and then each fragment's colour.
# A group's lanes are of one face, but need not be neighbours. Only under a lens do they stay so.

from libc.stdint cimport int32_t

from core.memory cimport reserve
from core.vector cimport (
    LANES, V3, clamp, clamp3, grey, groups_in, iload, isplat, istore, load, specialised, splat, splat_at, store,
    to_float, v3, vf, vi,
)
from film.resolve cimport BRIGHTEST
from scanline.band cimport Band
from scanline.fragments cimport Batch, Group, Span
from scanline.glass cimport stopped_by
from scanline.scratch cimport LAYER_FRAGMENTS, LAYER_SPANS


cdef enum:
    LISTS = 7  # a colour, an opacity, and what glass stops


cdef struct Packed:
    # Each list has a number for each fragment, and a vector to spare at both ends. `color` overwrites the first three.
    float* x
    float* y
    int32_t* samples  # as in a Cover; or NULL if shading does not need them
    float* color[3]
    float* opacity
    float* stopped[3]  # see glass.pxd
    Py_ssize_t count
    Span* faces  # of whole groups
    Span* end  # of those


cdef inline bint open_packed(const Band* band, size_t groups, size_t faces, bint simple, Packed* packed) noexcept nogil:
    """With room for that many. `simple` ones have only a place and a colour. False if there is no memory."""
    cdef size_t size = (groups + 2) * LANES | LANES  # an odd count of vectors keeps the lists in different cache sets
    cdef int i, count = 3 if simple else LISTS
    cdef float* lists = <float*> reserve(band.scratch.buffers + LAYER_FRAGMENTS, count * size * sizeof(float))
    packed.faces = <Span*> reserve(band.scratch.buffers + LAYER_SPANS, faces * sizeof(Span))
    if not (lists and packed.faces):
        return False
    for i in range(count):  # Lanes that a cover does not hold are multiplied by 0, so they must be finite.
        store(lists + i * size, splat(0))
    lists += LANES
    packed.count, packed.end = 0, packed.faces
    packed.x, packed.y, packed.samples = lists, lists + size, NULL if simple else <int32_t*> lists + 2 * size
    packed.opacity = NULL if simple else lists + 3 * size
    for i in range(3):
        packed.color[i], packed.stopped[i] = lists + i * size, NULL if simple else lists + (4 + i) * size
    return True


cdef inline void end_face(Packed* packed, int record, Py_ssize_t start) noexcept nogil:
    """Its fragments are those from `start` on. The last is repeated, with no samples, to fill a group."""
    cdef Py_ssize_t end = packed.count
    if start == end:
        return
    store(packed.x + end, splat_at(packed.x + end - 1))
    store(packed.y + end, splat_at(packed.y + end - 1))
    if packed.samples:
        istore(packed.samples + end, isplat(0))
    packed.count += -end & (LANES - 1)
    packed.end[0] = Span(record=record, column=0, row=0, count=groups_in(end - start))
    packed.end += 1


cdef inline vf share_of_pixel(vi shown, int samples) noexcept nogil:
    cdef vi count = shown & 1
    cdef int s
    for s in range(1, samples):
        count = count + (shown >> s & 1)
    return to_float(count) * splat(<float> 1 / samples)


cdef inline void take_batch(Packed* packed, Py_ssize_t at, int size, int samples, Batch* batch) noexcept nogil:
    """Up to `size` groups, from fragment `at` on. They leave the list of faces."""
    cdef Span* face = packed.faces
    cdef Span* span = batch.spans
    cdef int count = 0
    while face < packed.end and count < size:
        span[0] = face[0]
        span.count = min(face.count, size - count)
        count, face.count = count + span.count, face.count - span.count
        face, span = face + (face.count == 0), span + 1
    packed.faces, batch.count, batch.span_count = face, count, span - batch.spans
    cdef Packed lists = packed[0]
    cdef Group* group = batch.groups
    cdef int _g
    for _g in range(batch.count):
        group.x, group.y = load(lists.x + at), load(lists.y + at)
        if lists.samples:
            group.samples = iload(lists.samples + at)
            group.weight = share_of_pixel(group.samples, samples)
        group, at = group + 1, at + LANES


cdef inline specialised store_colors(float** lists, Py_ssize_t at, V3 color) noexcept nogil:
    store(lists[0] + at, color.x)
    store(lists[1] + at, color.y)
    store(lists[2] + at, color.z)


cdef inline V3 colors_at(float** lists, Py_ssize_t at) noexcept nogil:
    return v3(load(lists[0] + at), load(lists[1] + at), load(lists[2] + at))


cdef inline void keep_results(Packed packed, Py_ssize_t at, const Batch* batch, bint glass) noexcept nogil:
    """Of a batch that was taken from there, and shaded. After the last, the spare vector is made finite."""
    cdef const Group* group = batch.groups
    cdef int _g
    for _g in range(batch.count):
        store_colors(packed.color, at, clamp3(group.color, 0, BRIGHTEST))
        if packed.opacity:
            store(packed.opacity + at, clamp(group.surface.opacity, 0, 1))
        if glass:
            store_colors(packed.stopped, at, stopped_by(group.passed))
        group, at = group + 1, at + LANES
    if at == packed.count:
        store_colors(packed.color, at, grey(0))
    if at == packed.count and packed.opacity:
        store(packed.opacity + at, splat(0))
        store_colors(packed.stopped, at, grey(0))
