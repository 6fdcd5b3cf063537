# Filling faces that hold only a few pixel centres, where most lanes of `fill_small` would be idle.
#
# In: the Edges of LANES faces, with one sample a pixel. Out: just what `fill_small` would write for each in turn.
# Their coverage is found side by side, as bits, and one loop then takes the pixels of four faces.

from libc.stdint cimport int32_t, uint32_t, uint64_t

from core.vector cimport (
    LANES, all_lanes, first_bit, float_bits, greatest, iload, ilt, imax, isplat, istore, load, rarely, splat, store, vi,
)
from scanline.band cimport Band
from scanline.fill cimport fill_small
from scanline.screen cimport Screen
from scanline.setup cimport Edges


cdef enum:
    SIDE = 4  # of the square of pixels that holds a tiny face
    BITS = SIDE * SIDE
    FACES_PER_WORD = 64 // BITS


cdef inline bint are_tiny(const Edges* edges) noexcept nogil:
    cdef vi extent = imax(iload(edges.right) - iload(edges.left), iload(edges.bottom) - iload(edges.top))
    return all_lanes(iload(edges.small) & ilt(extent, isplat(SIDE)))


cdef inline vi covered_centers(const Edges* edges) noexcept nogil:
    """Bit SIDE·row + column is set where the face holds that pixel of its square. The band may end before that row."""
    cdef int k, _row, _column, last_row = greatest(iload(edges.bottom) - iload(edges.top))
    cdef vi row_end[3]
    cdef vi value[3]
    cdef vi missed = isplat(0)  # less than 0 by the bits of the pixels that it does not hold
    for k in range(3):
        row_end[k] = iload(edges.value[k]) + iload(edges.per_x[k]) * (SIDE - 1) + iload(edges.per_y[k]) * last_row
    for _row in range(last_row + 1):
        for k in range(3):
            value[k], row_end[k] = row_end[k], row_end[k] - iload(edges.per_y[k])
        for _column in range(SIDE):
            missed = missed + missed + ((value[0] | value[1] | value[2]) >> 31)
            for k in range(3):
                value[k] = value[k] - iload(edges.per_x[k])
    return missed - 1


cdef inline void fill_tiny(const Screen* screen, const Band* band, const Edges* edges, int first_id) noexcept nogil:
    cdef int32_t centers[LANES]
    cdef int32_t biases[LANES]
    cdef int32_t row_starts[SIDE][LANES]
    cdef float by_row[SIDE][LANES]  # nearness is the sum of these two
    cdef float by_column[SIDE][LANES]
    cdef Py_ssize_t word, i, bit, row, column, at
    cdef vi corner = (iload(edges.top) - band.top) * <int> band.stride + iload(edges.left)
    for i in range(SIDE):
        istore(row_starts[i], corner + <int> (i * band.stride))
        store(by_row[i], edges.nearness[0] + edges.nearness[2] * (load(edges.first_dy) + splat(i)))
        store(by_column[i], edges.nearness[1] * splat(i))
    istore(centers, covered_centers(edges))
    istore(biases, edges.bias)
    cdef int32_t* keys = band.keys
    cdef int32_t* ids = band.ids
    cdef uint64_t waiting
    cdef int32_t nearness, key, old, owner, margin
    for word in range(LANES // FACES_PER_WORD):
        waiting = 0
        for i in range(FACES_PER_WORD):
            at = word * FACES_PER_WORD + i
            bit = SIDE * (edges.bottom[at] - edges.top[at] + 1)
            waiting |= <uint64_t> (centers[at] & ((1 << bit) - 1)) << i * BITS
        while waiting:
            bit, waiting = first_bit(waiting), waiting & (waiting - 1)
            i, row, column = word * FACES_PER_WORD + (bit >> 4), bit >> 2 & 3, bit & 3  # by BITS and SIDE
            nearness, at = float_bits(by_row[row][i] + by_column[column][i]), <uint32_t> row_starts[row][i] + column
            key, old, owner, margin = nearness + nearness + biases[i], keys[at], ids[at], edges.key_margin[i]
            if rarely(<uint32_t> (old - key + margin) <= <uint32_t> (2 * margin)):  # a tie: do its face over
                fill_small(screen, band, edges, i, first_id + i, 1)
                waiting &= ~(<uint64_t> 0xffff << (bit & -BITS))
                continue
            keys[at], ids[at] = max(key, old), owner ^ ((owner ^ <int> (first_id + i)) & -(old < key))
