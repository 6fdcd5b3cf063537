# Which texels of an image some faces use.
#
# In: the faces' uvs. Out: a bit for each texel that one of them touches, marked when it is first asked for.

from libc.math cimport INFINITY, ceil, floor
from libc.stdint cimport UINT64_MAX, int32_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcmp, memset

from core.points cimport greater, lesser
from core.vector cimport float_bits
from core.workers cimport publish, published


cdef enum:  # what a rectangle holds
    SOME_USED = 1
    SOME_UNUSED = 2

cdef enum:
    ROWS = 64  # of a face, marked at a time


cdef struct Axis:  # of the image
    int size
    double scale, offset  # from a uv to texels
    bint repeats
    int start, end  # no texel outside these is used


cdef struct Atlas:
    const float* uvs  # (T,2)
    const int32_t* uv_index  # (F,3), with −1 for (0, 0)
    Py_ssize_t face_count
    Axis across, up
    int row_words
    uint64_t* bits  # (row_words, rows) from the axes' starts, since most loops run up a column; NULL until marked
    int begun  # by so many threads


cdef struct Triangle:
    float uvs[3][2]


cdef struct Side:  # of a triangle, in texels
    double x, y  # where it starts
    double slope  # of x against y
    double bottom, top


cdef struct Interval:  # of texels; both ends are in it
    int first, last


cdef inline Interval touched(const Axis* axis, double low, double high) noexcept nogil:
    """An edge that was meant to lie between two texels, and was rounded, does not reach the outer one."""
    cdef int a = <int> floor(low + 1.0 / 64), b = <int> floor(high - 1.0 / 64)
    if not axis.repeats:
        a, b = min(max(a, 0), axis.size - 1), min(max(b, 0), axis.size - 1)
    return Interval(min(a, b), max(a, b))


cdef inline int wrapped(const Axis* axis, Interval texels, Interval* parts) noexcept nogil:
    """Split texels that may run over the image's edge into parts inside it, and return how many."""
    if 0 <= texels.first and texels.last < axis.size:
        parts[0] = texels
        return 1
    cdef int first = (texels.first % axis.size + axis.size) % axis.size
    cdef int last = first + min(texels.last - texels.first, axis.size - 1)
    parts[0], parts[1] = Interval(first, min(last, axis.size - 1)), Interval(0, last - axis.size)
    return 1 + (last >= axis.size)


cdef inline Interval in_window(const Axis* axis, Interval texels) noexcept nogil:
    """Counted from the axis's start. It may be empty."""
    return Interval(max(texels.first, axis.start) - axis.start, min(texels.last, axis.end - 1) - axis.start)


cdef inline Py_ssize_t row_count(const Atlas* atlas) noexcept nogil:
    return atlas.up.end - atlas.up.start


cdef inline uint64_t word_part(int word, Interval columns) noexcept nogil:
    return UINT64_MAX << max(columns.first - 64 * word, 0) & UINT64_MAX >> max(64 * word + 63 - columns.last, 0)


cdef inline void mark_row(const Atlas* atlas, uint64_t* bits, int y, Interval texels) noexcept nogil:
    cdef Interval parts[2]
    cdef Interval columns
    cdef int part, word
    wrapped(&atlas.up, Interval(y, y), parts)
    if not atlas.up.start <= parts[0].first < atlas.up.end:
        return
    bits += parts[0].first - atlas.up.start
    for part in range(wrapped(&atlas.across, texels, parts)):
        columns = in_window(&atlas.across, parts[part])
        for word in range(columns.first >> 6, (columns.last >> 6) + 1):
            bits[word * row_count(atlas)] |= word_part(word, columns)


cdef inline void mark_rows(const Atlas* atlas, uint64_t* bits, int y, int count, const Interval* rows) noexcept nogil:
    """From row y up. Most lie in one word or two, inside the window, and so need no loop."""
    cdef Axis across = atlas.across
    cdef bint inside = atlas.up.start <= y and y + count <= atlas.up.end
    cdef Py_ssize_t stride = row_count(atlas), start = y - atlas.up.start
    cdef uint64_t run
    cdef int i, first, last
    for i in range(count):
        first, last = rows[i].first - across.start, rows[i].last - across.start
        if inside and first >= 0 and rows[i].last < across.end and last - first < 64:
            run = UINT64_MAX >> 63 - (last - first)
            bits[(first >> 6) * stride + start + i] |= run << (first & 63)
            if first >> 6 != last >> 6:
                bits[(last >> 6) * stride + start + i] |= run >> 64 - (first & 63)
        else:
            mark_row(atlas, bits, y + i, rows[i])


cdef inline void reach_along(const Side* side, double start, double end, double* left, double* right) noexcept nogil:
    """Widen a range of x by the part of a side between two heights."""
    start, end = side.x + (start - side.y) * side.slope, side.x + (end - side.y) * side.slope
    left[0], right[0] = lesser(left[0], lesser(start, end)), greater(right[0], greater(start, end))


cdef inline void trace_rows(Axis across, Side one, Side other, int y, int count, Interval* columns) noexcept nogil:
    """Between two sides, from row y up. None of those rows holds a corner, so the compiler takes several at a time."""
    cdef double left, right
    cdef int i
    for i in range(count):
        left, right = INFINITY, -INFINITY
        reach_along(&one, y + i, y + i + 1.0, &left, &right)
        reach_along(&other, y + i, y + i + 1.0, &left, &right)
        columns[i] = touched(&across, left, right)


cdef inline Interval trace_any_row(const Axis* across, const Side* sides, double low, double high) noexcept nogil:
    """A triangle's texels between two heights."""
    cdef double start, end, left = INFINITY, right = -INFINITY
    cdef int k
    for k in range(3):
        start, end = greater(low, sides[k].bottom), lesser(high, sides[k].top)
        if start <= end:
            reach_along(sides + k, start, end, &left, &right)
    return touched(across, left, right)


cdef inline Py_ssize_t mark_triangle(const Atlas* atlas, uint64_t* bits, const Triangle* triangle) noexcept nogil:
    """Returns the work done: one for each row, and for each 512 texels."""
    cdef Axis across = atlas.across
    cdef Side sides[3]
    cdef double x, y
    cdef int k, row, count
    for k in range(3):
        sides[k].x = triangle.uvs[k][0] * across.scale + across.offset
        sides[k].y = triangle.uvs[k][1] * atlas.up.scale + atlas.up.offset
    for k in range(3):
        x, y = sides[(k + 1) % 3].x, sides[(k + 1) % 3].y
        sides[k].slope = (x - sides[k].x) / (y - sides[k].y) if y != sides[k].y else 0
        sides[k].bottom, sides[k].top = lesser(sides[k].y, y), greater(sides[k].y, y)
    cdef double low, high, bottom = lesser(sides[0].bottom, sides[1].bottom), top = greater(sides[0].top, sides[1].top)
    cdef int tall = 0  # the side that runs from the bottom to the top
    for k in range(1, 3):
        tall = k if (sides[k].bottom == bottom) & (sides[k].top == top) else tall
    cdef const Side* after = sides + (tall + 1) % 3
    cdef const Side* before = sides + (tall + 2) % 3
    cdef const Side* lower = before if sides[tall].y == bottom else after
    cdef const Side* upper = after if sides[tall].y == bottom else before
    cdef Interval columns[ROWS]
    cdef Interval rows = touched(&atlas.up, bottom, top)
    # The rows from `below` up to `above` touch the middle corner.
    cdef int below = min(<int> ceil(before.y) - 1, rows.last), above = <int> floor(before.y) + 1
    cdef Py_ssize_t work = 0
    cdef const Side* other
    cdef int i, end, first = rows.first
    while first <= rows.last:
        count, row = min(rows.last + 1 - first, <int> ROWS), first
        while row < first + count:
            end = min(below if row < below else rows.last, first + count)
            if rows.first < row < end and not below <= row < above:
                other = lower if row < below else upper
                trace_rows(across, sides[tall], other[0], row, end - row, columns + row - first)
                row = end
            else:
                low = bottom if row == rows.first else lesser(greater(row, bottom), top)
                high = top if row == rows.last else lesser(greater(row + 1, bottom), top)
                columns[row - first], row = trace_any_row(&across, sides, low, high), row + 1
        for i in range(count):
            work += 1 + ((columns[i].last - columns[i].first) >> 9)
        mark_rows(atlas, bits, first, count, columns)
        first += count
    return work


cdef inline bint read_triangle(const int32_t* corners, const float* uvs, Triangle* triangle) noexcept nogil:
    """False if the face has no uvs."""
    cdef int k, axis
    for k in range(3):
        for axis in range(2):
            triangle.uvs[k][axis] = uvs[2 * <Py_ssize_t> corners[k] + axis] if corners[k] >= 0 else 0
    return corners[0] & corners[1] & corners[2] >= 0


cdef inline uint32_t hash_of(const Triangle* triangle) noexcept nogil:
    cdef uint64_t mixed = 0
    cdef int k
    for k in range(6):
        mixed = (mixed + <uint32_t> float_bits(triangle.uvs[k >> 1][k & 1])) * 0x9e3779b97f4a7c15ULL  # 2⁶⁴/φ
    return mixed >> 32


cdef inline bint mark_faces(const Atlas* atlas, uint64_t* bits, int32_t* seen) noexcept nogil:
    """False if they overlap so much that it would take longer than reading the faces and the image.

    `seen` has a zero for each face, and serves as a hash table, so that copies of a face are marked once.
    """
    cdef Py_ssize_t face, allowed = 8 * atlas.face_count + <Py_ssize_t> atlas.across.size * atlas.up.size + 65536
    cdef Triangle triangle, earlier
    cdef int32_t* slot
    for face in range(atlas.face_count):
        if not read_triangle(atlas.uv_index + 3 * face, atlas.uvs, &triangle):
            continue
        slot = seen + hash_of(&triangle) % <uint32_t> atlas.face_count
        if slot[0]:
            read_triangle(atlas.uv_index + 3 * <Py_ssize_t> (slot[0] - 1), atlas.uvs, &earlier)
            if memcmp(&triangle, &earlier, sizeof(Triangle)) == 0:
                continue
        slot[0] = face + 1
        allowed -= mark_triangle(atlas, bits, &triangle)
        if allowed < 0:
            return False
    return True


cdef inline bint mark_atlas(Atlas* atlas) noexcept nogil:
    """Make sure of `bits`, from any thread. False if there is no memory."""
    if published(&atlas.bits):
        return True
    cdef size_t size = sizeof(uint64_t) * atlas.row_words * row_count(atlas)
    cdef uint64_t* bits = <uint64_t*> calloc(size, 1)
    cdef int32_t* seen = <int32_t*> calloc(atlas.face_count, sizeof(int32_t))
    if bits and seen and not mark_faces(atlas, bits, seen):
        memset(bits, 255, size)
    if not (bits and seen and publish(&atlas.bits, bits)):
        free(bits)
    free(seen)
    return published(&atlas.bits) != NULL


cdef inline bint is_used(const Atlas* atlas, int x, int y) noexcept nogil:
    if not (atlas.across.start <= x < atlas.across.end and atlas.up.start <= y < atlas.up.end):
        return False
    x -= atlas.across.start
    return atlas.bits[(x >> 6) * row_count(atlas) + y - atlas.up.start] >> (x & 63) & 1


cdef inline int use_within_image(const Atlas* atlas, Interval across, Interval up) noexcept nogil:
    cdef Interval columns = in_window(&atlas.across, across), rows = in_window(&atlas.up, up)
    cdef uint64_t part, used, in_any_row, in_all_rows
    cdef Py_ssize_t y
    cdef int word, found = 0
    if columns.last - columns.first < across.last - across.first or rows.last - rows.first < up.last - up.first:
        found = SOME_UNUSED
    if columns.first > columns.last or rows.first > rows.last:
        return found
    for word in range(columns.first >> 6, (columns.last >> 6) + 1):
        in_any_row, in_all_rows = 0, UINT64_MAX
        for y in range(rows.first, <Py_ssize_t> rows.last + 1):
            used = atlas.bits[word * row_count(atlas) + y]
            in_any_row, in_all_rows = in_any_row | used, in_all_rows & used
        part = word_part(word, columns)
        found |= (SOME_USED if part & in_any_row else 0) | (SOME_UNUSED if part & ~in_all_rows else 0)
        if found == SOME_USED | SOME_UNUSED:
            break
    return found


cdef inline int use_within(const Atlas* atlas, Interval across, Interval up) noexcept nogil:
    """SOME_USED, SOME_UNUSED or both, for a rectangle that may run over the image's edges."""
    cdef Interval columns[2]
    cdef Interval rows[2]
    cdef int i, j, found = 0
    for j in range(wrapped(&atlas.up, up, rows)):
        for i in range(wrapped(&atlas.across, across, columns)):
            found |= use_within_image(atlas, columns[i], rows[j])
    return found
