# Dropping small back faces that front faces already hide, which on a closed mesh is nearly all of them.
#
# In: a band's z-buffer of front faces, and each face's *reach* from binning. Out: the faces that may still show.
# A reach is one int32, so a hidden face's vertices are never loaded again. Its high half is the face's greatest
# nearness, rounded up by at least 2⁻⁸ of itself; its low half names a window of columns that holds the face.

from libc.stdint cimport INT32_MAX, int32_t

from boxes cimport Triangles
from buffers cimport reserve
from pipeline cimport EMPTY, KEY_BIAS, Band, Pass
from vector cimport LANES, bits, groups_in, ichoose, iload, ilt, imax, imin, isplat, istore, shift_left, vi


cdef enum:
    TILE_BITS = 2  # a window starts on a tile of 4 columns, and is 2, 4 or 8 tiles wide
    UNKNOWN = 3  # in place of its width


cdef inline vi reach_of(const Triangles* t) noexcept nogil:
    cdef vi nearest = imax(imax(bits(t.nearness[0]), bits(t.nearness[1])), imax(bits(t.nearness[2]), isplat(0)))
    cdef vi tile = t.left >> <int> TILE_BITS, more = (t.right >> <int> TILE_BITS) - tile
    cdef vi width = -(ilt(isplat(1), more) + ilt(isplat(3), more) + ilt(isplat(7), more))
    return ((nearest + 0x18000) & ~0xffff) | ichoose(t.small, shift_left(tile, 2) | width, isplat(UNKNOWN))


cdef inline int drop_hidden(const Pass* job, const Band* band, int32_t* faces, int count) noexcept nogil:
    """Returns how many are left, in their order."""
    if count * 16 < (band.right - band.left) * job.samples or band.left >= band.right:
        return count  # too few to pay for a look at every sample
    cdef int tiles = (job.view.width >> TILE_BITS) + 16
    cdef int32_t* windows = <int32_t*> reserve(&band.scratch.heads, 4 * tiles * sizeof(int32_t))
    if not windows:
        return count
    cdef int32_t columns[LANES]
    cdef vi farthest
    cdef int i, x, s, row, tile, group, kept = 0, first = band.left // LANES, end = groups_in(band.right)
    for i in range(4 * tiles):
        windows[i] = EMPTY
    for group in range(first, end):
        farthest, x = isplat(INT32_MAX), group * LANES
        for s in range(job.samples):
            for row in range(band.bottom - band.top):
                farthest = imin(farthest, iload(band.keys + s * band.plane + row * band.stride + x))
        istore(columns, farthest)
        for i in range(LANES // 4):
            windows[x + 4 * i] = min(columns[4 * i], columns[4 * i + 1], columns[4 * i + 2], columns[4 * i + 3])
    for tile in range(first * LANES // 4, end * LANES // 4):
        windows[4 * tile] = min(windows[4 * tile], windows[4 * (tile + 1)])
    for tile in range(end * LANES // 4 - 1, first * LANES // 4 - 1, -1):
        windows[4 * tile + 1] = min(windows[4 * tile], windows[4 * (tile + 2)])
        windows[4 * tile + 2] = min(windows[4 * tile + 1], windows[4 * (tile + 4) + 1])
    cdef const int32_t* reaches = job.reach
    cdef int32_t reach
    for i in range(count):
        reach = reaches[faces[i]]
        faces[kept] = faces[i]
        kept += reach + reach + <int> KEY_BIAS >= windows[reach & 0xffff]
    return kept
