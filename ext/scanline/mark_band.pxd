# A band's z-buffer of marks, from its opening to its clearing.
#
# In: a scanned Band, and its bins of marks. Out: a MarkBand, with the places where marks show.

from libc.stdint cimport int32_t

from core.memory cimport reserve
from core.vector cimport LANES, any_lane, groups_in, ieq, iload, isplat, istore, splat4, vi
from core.workers cimport DONE, OUT_OF_MEMORY, STOPPED, interrupted
from scanline.band cimport EMPTY, Band, clear_samples
from scanline.mark_bins cimport Bin, mark_bin
from scanline.mark_fill cimport fill_some
from scanline.marks cimport MarkBand, MarkRecord, MarkSet, Marks, Place, set_holding
from scanline.scratch cimport MARK_PLACES, MARK_RECORDS, MARK_SAMPLES
from scanline.screen cimport BAND_ROWS, Screen
from scanline.warped_mark_fill cimport fill_some_warped


cdef enum:
    BETWEEN_POLLS = 256  # marks


cdef inline int fill_bin(const Screen* screen, const Band* band, Bin bin, MarkBand* layer) noexcept nogil:
    cdef const MarkSet* set
    cdef Bin run
    cdef int listed = 0
    while bin.count:
        set = set_holding(layer.marks, bin.numbers[0])
        while listed < bin.count and bin.numbers[listed] < set.end:
            listed += 1
        run = Bin(numbers=bin.numbers, count=min(listed, <int> BETWEEN_POLLS))
        if not screen.view.warp:
            fill_some(screen, band, set, run, listed, layer)
        elif fill_some_warped(screen, band, set, run, layer) != DONE:
            return OUT_OF_MEMORY
        bin.numbers, bin.count, listed = bin.numbers + run.count, bin.count - run.count, listed - run.count
        if interrupted(band.worker):
            return STOPPED
    return DONE


cdef inline void list_places(const Screen* screen, const Band* band, MarkBand* layer) noexcept nogil:
    """The last in a row may lie past the picture."""
    cdef vi ids
    cdef int row, s, g
    layer.place_count = 0
    for row in range(band.bottom - band.top):
        for g in range(layer.left // LANES, groups_in(layer.right)):
            ids = isplat(0)
            for s in range(screen.sampling.count):
                ids = ids | iload(layer.ids + s * band.plane + row * band.stride + g * LANES)
            layer.places[layer.place_count] = Place(column=g * LANES, row=row)
            layer.place_count += any_lane(~ieq(ids, isplat(0)))


cdef inline int fill_marks(
    const Screen* screen, const Band* band, const Marks* marks, int count, MarkBand* layer
) noexcept nogil:
    """For a band whose bins hold `count` marks. Unless `clear_marks` follows, the next band clears all the memory."""
    cdef size_t size = band.plane * screen.sampling.count + 16
    layer.marks, layer.record_count, layer.left, layer.right = marks, 1, screen.view.width, 0
    layer.keys = <int32_t*> reserve(band.scratch.buffers + MARK_SAMPLES, 2 * size * sizeof(int32_t))
    layer.records = <MarkRecord*> reserve(band.scratch.buffers + MARK_RECORDS, (count + 1) * sizeof(MarkRecord))
    layer.places = <Place*> reserve(band.scratch.buffers + MARK_PLACES, (band.plane // LANES + 1) * sizeof(Place))
    if not (layer.keys and layer.records and layer.places):
        return OUT_OF_MEMORY
    layer.ids, layer.spines = layer.keys + size, NULL
    if band.scratch.clean_mark_samples != size:
        clear_samples(layer.keys, layer.ids, size // LANES)
    band.scratch.clean_mark_samples = 0
    layer.records.start = layer.records.step = splat4(0)
    cdef int chunk, status
    for chunk in range(marks.chunk_count):
        status = fill_bin(screen, band, mark_bin(marks, chunk, band.top // BAND_ROWS), layer)
        if status != DONE:
            return status
    list_places(screen, band, layer)
    return DONE


cdef inline void clear_marks(const Screen* screen, const Band* band, const MarkBand* layer) noexcept nogil:
    cdef Py_ssize_t at
    cdef int i, s
    for s in range(screen.sampling.count):
        for i in range(layer.place_count):
            at = s * band.plane + layer.places[i].row * band.stride + layer.places[i].column
            istore(layer.keys + at, isplat(EMPTY))
            istore(layer.ids + at, isplat(0))
    band.scratch.clean_mark_samples = band.plane * screen.sampling.count + 16
