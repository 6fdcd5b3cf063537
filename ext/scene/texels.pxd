# Reading an image as the values of a map.
#
# In: the array of a Texture. Out: three values a texel, from 0 to FULL. Row 0 is the image's bottom.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from core.vector cimport make4, prefetch, prefetch_far, specialised, store4
from raster._native.modes cimport COLOR_CONTENT, SLOPE_CONTENT, Content
from scene.pyramid cimport FULL


cdef enum:
    LONGEST_ROW = 144  # of the texels under a tile's row: four times as many, and a few more if the sizes are odd


cdef struct Source:
    const char* data  # (height, width, channels), top row first
    int width, height, channels
    int item_size  # of uint8, uint16 or float32
    int texel_size  # in bytes, with any padding
    Content content
    const uint16_t* curve  # of colours: the value of each whole number, or of each float × gain
    int least_byte  # if the curve is 256 × the greater of a byte and this, as for linear data; else −1
    int channel  # of a value or a height, or −1 for luminance
    float gain[3]
    float bias
    bint repeats[2]  # a height's neighbours, along each axis


cdef inline const char* texel_at(const Source* source, int x, int y) noexcept nogil:
    return source.data + (<Py_ssize_t> (source.height - 1 - y) * source.width + x) * source.texel_size


cdef inline float item(const char* texel, int channel, int item_size) noexcept nogil:
    if item_size == 1:
        return (<const uint8_t*> texel)[channel]
    return (<const uint16_t*> texel)[channel] if item_size == 2 else (<const float*> texel)[channel]


cdef inline float in_range(float value) noexcept nogil:
    return min(max(value, <float> 0), <float> FULL)


cdef inline float channel_at(const Source* source, int x, int y) noexcept nogil:
    """On the image's own scale."""
    cdef const char* texel = texel_at(source, x, y)
    if source.channel >= 0:
        return item(texel, source.channel, source.item_size)
    cdef float red = item(texel, 0, source.item_size), green = item(texel, 1, source.item_size)
    cdef float blue = item(texel, 2, source.item_size)
    return green + <float> 0.2126 * (red - green) + <float> 0.0722 * (blue - green)  # Rec. 709


cdef inline float value_at(const Source* source, int x, int y) noexcept nogil:
    return in_range(channel_at(source, x, y) * source.gain[0] + source.bias)


cdef inline int neighbour(int index, int size, bint repeats) noexcept nogil:
    if index < 0:
        return size - 1 if repeats else 0
    return index if index < size else 0 if repeats else size - 1


cdef inline float drop_along_u(const Source* source, int x, int y) noexcept nogil:
    cdef float before = channel_at(source, neighbour(x - 1, source.width, source.repeats[0]), y)
    return before - channel_at(source, neighbour(x + 1, source.width, source.repeats[0]), y)


cdef inline float drop_along_v(const Source* source, int x, int y) noexcept nogil:
    cdef float before = channel_at(source, x, neighbour(y - 1, source.height, source.repeats[1]))
    return before - channel_at(source, x, neighbour(y + 1, source.height, source.repeats[1]))


cdef inline float color_of(const Source* source, const char* texel, int channel, int item_size) noexcept nogil:
    if item_size == 1:
        return source.curve[(<const uint8_t*> texel)[channel]]
    if item_size == 2:
        return source.curve[(<const uint16_t*> texel)[channel]]
    return source.curve[<int> (in_range((<const float*> texel)[channel] * source.gain[channel]) + <float> 0.5)]


cdef inline specialised read_colors(
    Source source, const char* texel, int count, int item_size, float* row
) noexcept nogil:
    cdef int i, step = source.channels >= 3  # between red, green and blue
    for i in range(count):
        row[4 * i] = color_of(&source, texel, 0, item_size)
        row[4 * i + 1] = color_of(&source, texel, step, item_size)
        row[4 * i + 2] = color_of(&source, texel, 2 * step, item_size)
        row[4 * i + 3] = FULL
        texel += source.texel_size


cdef inline void read_row(const Source* source, int x, int y, int count, float* row) noexcept nogil:
    """Four floats a texel: its values, and a full weight."""
    cdef float value, along_u, along_v
    cdef int i
    if source.content == COLOR_CONTENT and source.item_size == 1:
        read_colors(source[0], texel_at(source, x, y), count, 1, row)
    elif source.content == COLOR_CONTENT:
        read_colors(source[0], texel_at(source, x, y), count, source.item_size, row)
    elif source.content == SLOPE_CONTENT:
        for i in range(count):
            along_u = in_range(drop_along_u(source, x + i, y) * source.gain[0] + source.bias)
            along_v = in_range(drop_along_v(source, x + i, y) * source.gain[0] + source.bias)
            store4(row + 4 * i, make4(along_u, along_v, FULL, FULL))
    else:
        for i in range(count):
            value = value_at(source, x + i, y)
            store4(row + 4 * i, make4(value, value, value, FULL))


cdef inline bint has_byte_colors(const Source* source) noexcept nogil:
    return source.content == COLOR_CONTENT and source.item_size == 1 and source.channels >= 3


cdef inline specialised average_bytes(
    const Source* source, int side, int texel_size, int left, int y, int count, uint16_t* out
) noexcept nogil:
    """Texels that are each the mean of side × side of an image that `has_byte_colors`."""
    cdef const uint16_t* curve = source.curve
    cdef Py_ssize_t stride = <Py_ssize_t> source.width * texel_size
    cdef const char* block = texel_at(source, left * side, y * side)
    cdef uint32_t totals[3]
    cdef const uint8_t* texel
    cdef uint32_t area = side * side
    cdef int _x, i, j, k
    for _x in range(count):
        totals[0] = totals[1] = totals[2] = area // 2
        for j in range(side):
            prefetch(block - (j + max(side, 2)) * stride)
            for i in range(side):  # look-ups bound this loop
                texel = <const uint8_t*> block - j * stride + texel_size * i
                for k in range(3):
                    totals[k] += curve[texel[k]]
        out[0], out[1], out[2], out[3] = totals[0] // area, totals[1] // area, totals[2] // area, FULL
        block += side * texel_size
        out += 4


cdef inline specialised average_straight_bytes(
    const Source* source, int side, int left, int y, int count, uint16_t* out
) noexcept nogil:
    """`average_bytes` for a source that has a `least_byte`, and so needs no look-ups."""
    cdef Py_ssize_t texel_size = source.texel_size, stride = source.width * texel_size
    cdef const uint8_t* block = <const uint8_t*> texel_at(source, left * side, y * side)
    cdef uint8_t least = source.least_byte
    cdef uint16_t columns[4 * LONGEST_ROW + 1]
    cdef uint64_t total, channels  # each holds four sums
    cdef Py_ssize_t x, i, j, size = count * side * texel_size
    for j in range(side):
        for i in range(size // 64 + 1):
            prefetch_far(block - (j + 4) * stride + 64 * i)
    for i in range(size):  # the compiler vectorises it
        columns[i] = 0
        for j in range(side):
            columns[i] += max(block[i - j * stride], least)
    columns[size] = 0
    for x in range(count):
        total = 0
        for i in range(side):
            memcpy(&channels, columns + (x * side + i) * texel_size, 8)
            total += channels
        total *= 256 // (side * side)
        memcpy(out + 4 * x, &total, 8)
        out[4 * x + 3] = FULL
