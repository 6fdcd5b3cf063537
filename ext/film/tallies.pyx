"""The boxes and the areas of parts of an image.

A tally is left, top, right, bottom and area. Right and bottom are past the last pixel, and with no area all are 0.
"""

import numpy as np

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy


cdef struct Tally:
    int32_t left, top, right, bottom, area


cdef inline void add_span(Tally* tally, int left, int right, int y, int area) noexcept nogil:
    """Rows come in order."""
    if not tally.area:
        tally.left, tally.top = left, y
    tally.left, tally.right, tally.bottom = min(tally.left, left), max(tally.right, right), y + 1
    tally.area += area


def of_ids(const int32_t[:, ::1] ids not None, Py_ssize_t count):
    """(count,5): a tally for each id from 0 up."""
    result = np.zeros((count, 5), np.int32)
    cdef int32_t[:, ::1] tallies = result
    cdef int x, y, left, id, width = ids.shape[1]
    with nogil:
        for y in range(ids.shape[0]):
            x = 0
            while x < width:
                left, id = x, ids[y, x]
                while x < width and ids[y, x] == id:
                    x += 1
                if 0 <= id < count:
                    add_span(<Tally*> &tallies[id, 0], left, x, y, x - left)
    return result


def of_mask(const uint8_t[:, ::1] mask not None):
    """The tally of the pixels that are 1, among others that are 0."""
    cdef Tally tally = Tally(0, 0, 0, 0, 0)
    cdef const uint8_t* row
    cdef uint8_t any_set
    cdef int x, y, left, right, area, width = mask.shape[1]
    with nogil:
        for y in range(mask.shape[0]):
            row, any_set = &mask[y, 0], 0
            for x in range(width):
                any_set |= row[x]
            if not any_set:
                continue
            left, right, area = 0, width, 0
            while left + 16 <= width and not any_of_16(row + left):
                left += 16
            while right >= 16 and not any_of_16(row + right - 16):
                right -= 16
            while not row[left]:
                left += 1
            while not row[right - 1]:
                right -= 1
            for x in range(left, right):
                area += row[x]
            add_span(&tally, left, right, y, area)
    return tally.left, tally.top, tally.right, tally.bottom, tally.area


cdef inline bint any_of_16(const uint8_t* pixels) noexcept nogil:
    cdef uint64_t words[2]
    memcpy(words, pixels, 16)
    return (words[0] | words[1]) != 0
