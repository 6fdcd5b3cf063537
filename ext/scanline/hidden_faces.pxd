# Dropping back faces that front faces already hide, which on a closed mesh is nearly all of them.
#
# In: a band's z-buffer of front faces, and each face's *reach* from binning. Out: the faces that may still show.
# A reach is one int32, so a hidden face's vertices are never loaded again. Its high half is the face's greatest
# nearness, rounded up by at least 2⁻⁸ of itself; its low half names a window of columns that holds the face.
# A window near an outline hides nothing, so a tiny face that is left is then tested in its own box.

from libc.stdint cimport INT32_MAX, int32_t

from core.memory cimport LINE, reserve
from core.vector cimport (
    LANES, any_lane, bits, ichoose, ile, iload, ilt, imax, imin, isplat, istore, lane_numbers, shift_left,
    specialised, vi,
)
from scanline.band cimport EMPTY, Band, key_bias
from scanline.boxes cimport Triangles
from scanline.scratch cimport WINDOWS
from scanline.screen cimport BACK, Primitive, Screen


cdef enum:
    TILE_BITS = 2  # a window starts on a tile of 4 columns, and is 2, 4 or 8 tiles wide
    UNKNOWN = 3  # in place of its width
    TINY_SIDE = 4

cdef enum:  # where the fields of a tiny box start. Its first two bits are its left column, within the tile.
    ACROSS_BIT = 2  # from that to its right column
    DOWN_BIT = 4  # from its top row to its bottom row
    TOP_BIT = 6


cdef inline vi reach_of(const Triangles* t) noexcept nogil:
    cdef vi nearest = imax(imax(bits(t.nearness[0]), bits(t.nearness[1])), imax(bits(t.nearness[2]), isplat(0)))
    cdef vi tile = t.left >> <int> TILE_BITS, more = (t.right >> <int> TILE_BITS) - tile
    cdef vi width = -(ilt(isplat(1), more) + ilt(isplat(3), more) + ilt(isplat(7), more))
    return ((nearest + 0x18000) & ~0xffff) | ichoose(t.small, shift_left(tile, 2) | width, isplat(UNKNOWN))


cdef inline vi tiny_box_of(const Triangles* t) noexcept nogil:
    """Negative if the box is larger than TINY_SIDE. Its first tile is in the reach."""
    cdef vi across = t.right - t.left, down = t.bottom - t.top
    cdef vi box = shift_left(t.top, TOP_BIT) | shift_left(down, DOWN_BIT) | shift_left(across, ACROSS_BIT)
    return box | (t.left & 3) | ~(t.small & ilt(across | down, isplat(TINY_SIDE)))


cdef inline void find_farthest(const Band* band, int samples, int left, int32_t* windows) noexcept nogil:
    """The farthest key in each tile of a LINE of columns, put in its first window. A band's rows are whole lines."""
    cdef int32_t columns[LINE]
    cdef const int32_t* keys
    cdef int i, s, row
    for i in range(LINE):
        columns[i] = INT32_MAX
    for s in range(samples):
        for row in range(band.bottom - band.top):
            keys = band.keys + s * band.plane + row * band.stride + left
            for i in range(LINE // LANES):
                istore(columns + i * LANES, imin(iload(columns + i * LANES), iload(keys + i * LANES)))
    for i in range(0, LINE, 4):
        windows[left + i] = min(columns[i], columns[i + 1], columns[i + 2], columns[i + 3])


cdef inline const int32_t* find_windows(const Screen* screen, const Band* band) noexcept nogil:
    """The farthest key in each window, at 4 × its first tile + its width's number. NULL if there is no memory."""
    cdef int tiles = (screen.view.width >> TILE_BITS) + 16
    cdef int32_t* windows = <int32_t*> reserve(band.scratch.buffers + WINDOWS, 4 * tiles * sizeof(int32_t))
    if not windows:
        return NULL
    cdef int i, line, tile, first = band.left // LINE, end = (band.right + LINE - 1) // LINE
    for i in range(4 * tiles):
        windows[i] = EMPTY
    for line in range(first, end):
        find_farthest(band, screen.sampling.count, line * LINE, windows)
    for tile in range(first * LINE // 4, end * LINE // 4):
        windows[4 * tile] = min(windows[4 * tile], windows[4 * (tile + 1)])
    for tile in range(end * LINE // 4 - 1, first * LINE // 4 - 1, -1):
        windows[4 * tile + 1] = min(windows[4 * tile], windows[4 * (tile + 2)])
        windows[4 * tile + 2] = min(windows[4 * tile + 1], windows[4 * (tile + 4) + 1])
    return windows


cdef inline int32_t key_of(int32_t reach) noexcept nogil:
    return reach + reach + key_bias(BACK)


cdef inline bint is_behind(int32_t reach, int32_t key) noexcept nogil:
    return key_of(reach) < key


cdef inline int copy_unhidden(
    const int32_t* windows, const Primitive* source, int count, Primitive* out
) noexcept nogil:
    """Leave out the small faces that are hidden. Returns how many are left, in their order."""
    cdef int i, kept = 0
    for i in range(count):
        out[kept] = source[i]
        kept += not is_behind(source[i].reach, windows[source[i].reach & 0xffff])
    return kept


cdef inline specialised drop_hidden_boxes(
    const Band* band, int samples, Primitive* primitives, int* count
) noexcept nogil:
    """The others keep their order. A larger face is tested too, at the band's first row, which spares a branch."""
    cdef const int32_t* keys
    cdef Primitive one
    cdef vi farthest, within
    cdef Py_ssize_t top, first, last, stride = band.stride, band_top = band.top, last_row = band.bottom - band.top - 1
    cdef int i, s, row, box, kept = 0
    for i in range(count[0]):
        one = primitives[i]
        box, farthest = max(one.tiny_box, 0), isplat(INT32_MAX)
        top, keys = (box >> TOP_BIT) - band_top, band.keys + (one.reach & 0xfffc) + (box & 3)
        first, last = max(top, 0), max(min(top + (box >> DOWN_BIT & 3), last_row), 0)
        for s in range(samples):
            for row in range(TINY_SIDE):
                farthest = imin(farthest, iload(keys + s * band.plane + min(first + row, last) * stride))
        primitives[kept], within = one, ile(lane_numbers(), isplat(box >> ACROSS_BIT & 3))
        kept += any_lane(within & ile(farthest, isplat(key_of(one.reach)))) | (one.tiny_box < 0)
    count[0] = kept


cdef inline bint hides_columns(const int32_t* windows, int32_t reach, int left, int right) noexcept nogil:
    """The same test for a large face that is not clipped, between two columns."""
    cdef int tile = left >> TILE_BITS, last = right >> TILE_BITS
    while tile <= last:
        if not is_behind(reach, windows[4 * tile + (2 if tile + 7 <= last else 0)]):
            return False
        tile += 8 if tile + 7 <= last else 2
    return True
