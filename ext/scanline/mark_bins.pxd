# Binning marks: which of them reach each band of rows.
#
# In: Marks. Out: for each *chunk* of their numbers, (band_count + 1) offsets, and then the numbers band by band.
# Only a number is kept, so ten million points take 50 MB. A band places its marks again.

from libc.stdint cimport int32_t, uint16_t
from libc.string cimport memset

from core.memory cimport reserve
from core.workers cimport DONE, OUT_OF_MEMORY
from scanline.marks cimport Marks, MarkSet, Placed, place_mark, set_holding
from scanline.screen cimport BAND_BITS, Sampling
from scanline.view cimport View
from scanline.warped_marks cimport warp_extent


cdef enum:
    CHUNK_MARKS = 8192


cdef struct Bin:
    const int32_t* numbers
    int count


cdef inline Bin mark_bin(const Marks* marks, int chunk, int band) noexcept nogil:
    cdef const int32_t* offsets = <const int32_t*> marks.chunks[chunk].data
    return Bin(numbers=offsets + marks.band_count + 1 + offsets[band], count=offsets[band + 1] - offsets[band])


cdef inline int marks_in_band(const Marks* marks, int band) noexcept nogil:
    """`marks` may be NULL."""
    cdef int chunk, count = 0
    for chunk in range(marks.chunk_count if marks else 0):
        count += mark_bin(marks, chunk, band).count
    return count


cdef inline void find_bands(const View* view, const Placed* p, uint16_t* bands) noexcept nogil:
    """Set the first and the end. They are left alone if the mark is off the screen."""
    cdef int left = (min(p.start.x_fixed, p.end.x_fixed) - p.reach_x) >> 8
    cdef int right = (max(p.start.x_fixed, p.end.x_fixed) + p.reach_x) >> 8
    cdef int top = (min(p.start.y_fixed, p.end.y_fixed) - p.reach_y) >> 8
    cdef int bottom = (max(p.start.y_fixed, p.end.y_fixed) + p.reach_y) >> 8
    if (right >= 0) & (left < view.width) & (bottom >= 0) & (top < view.height):
        bands[0], bands[1] = max(top, 0) >> BAND_BITS, (min(bottom, view.height - 1) >> BAND_BITS) + 1


cdef inline int bin_marks(View view, const Sampling* sampling, const Marks* marks, int chunk) noexcept nogil:
    cdef int i, band, total = 0, first = chunk * CHUNK_MARKS, count = min(<int> CHUNK_MARKS, marks.count - first)
    cdef const MarkSet* set = set_holding(marks, first)
    cdef uint16_t bands[CHUNK_MARKS][2]
    cdef Placed placed
    for i in range(count):
        set += first + i == set.end
        bands[i][0] = bands[i][1] = 0
        if not place_mark(&view, set, first + i - set.first, &placed):
            continue
        if not view.warp or warp_extent(view.warp, sampling, set, &placed):
            find_bands(&view, &placed, bands[i])
        total += bands[i][1] - bands[i][0]

    cdef int32_t* offsets = <int32_t*> reserve(marks.chunks + chunk, (marks.band_count + 1 + total) * sizeof(int32_t))
    if not offsets:
        return OUT_OF_MEMORY
    cdef int32_t* numbers = offsets + marks.band_count + 1
    memset(offsets, 0, (marks.band_count + 1) * sizeof(int32_t))
    for i in range(count):
        offsets[bands[i][0]] += 1
        offsets[bands[i][1]] -= 1
    cdef int size = 0, end = 0
    for band in range(marks.band_count + 1):  # from the changes in size to each bin's end
        size += offsets[band]
        end += size
        offsets[band] = end
    for i in range(count - 1, -1, -1):  # which counts down to its start
        for band in range(bands[i][0], bands[i][1]):
            offsets[band] -= 1
            numbers[offsets[band]] = first + i
    return DONE
