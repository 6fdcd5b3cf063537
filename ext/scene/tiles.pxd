# Building the tiles of a mip-map (pyramid.pxd).
#
# In: an image, and what gives its texels their weights. Out: any tile, of exact area averages.
# A tile is always computed in the same way, so it does not matter which thread does it, or when, or if two do.

from libc.stdint cimport uint16_t
from libc.stdlib cimport free, malloc

from core.vector cimport f4, i4, ilane4, lane4, load4, specialised, splat4, store4, to_int4
from core.workers cimport atomic_add, publish, published
from scene.atlas cimport SOME_UNUSED, SOME_USED, Atlas, Interval, is_used, mark_atlas, use_within
from scene.pyramid cimport FINEST, FULL, MAGNIFIED, TILE, TILE_ROW, Level, Pyramid
from scene.texels cimport (
    LONGEST_ROW, Source, average_bytes, average_straight_bytes, has_byte_colors, read_row, value_at,
)


cdef enum:
    # Levels up to this come straight from the image, and later ones from the level before. So a small picture never
    # pays for the two largest, which are 15/16 of a pyramid.
    LAST_DIRECT = 3
    FAINT = 1020  # 1/64. A weight below this is raised to it, since its products would be too coarse.


cdef extern from *:
    """static const uint16_t blank_tile[4 * 33 * 33];"""
    const uint16_t* blank_tile


cdef struct TileState:
    int begun
    bint owned  # and not borrowed


cdef struct Mipmap:
    Pyramid pyramid  # first, so that a pointer to it is one to the Mipmap
    const Source* source
    const Source* opacity  # weighs the texels; or NULL
    Atlas* atlas  # takes the weight from unused texels; or NULL
    const Mipmap* base  # lends its MAGNIFIED level, and with an atlas all tiles that are wholly used; or NULL
    TileState* states


cdef struct Cover:  # the texels of a finer level under one texel, along one axis
    int first, count
    float shares[8]


cdef struct Rectangle:
    int left, bottom, width, height


cdef inline void find_cover(int index, int size, int finer_size, Cover* cover) noexcept nogil:
    cdef int k, start = index * finer_size, end = start + finer_size  # in 1/size of a finer texel
    cover.first = start // size
    cover.count = (end - 1) // size - cover.first + 1
    for k in range(cover.first, cover.first + cover.count):
        cover.shares[k - cover.first] = <float> (min((k + 1) * size, end) - max(k * size, start)) / <float> finer_size


cdef inline void read_image(const Mipmap* mipmap, int x, int y, int count, float* row) noexcept nogil:
    cdef const Source* source = mipmap.source
    cdef const Source* opacity = mipmap.opacity  # which may have another size
    cdef int i, column, line
    read_row(source, x, y, count, row)
    if opacity:
        line = (2 * y + 1) * opacity.height // (2 * source.height)
        for i in range(count):
            column = x + i
            if opacity.width != source.width:
                column = (2 * column + 1) * opacity.width // (2 * source.width)
            store4(row + 4 * i, load4(row + 4 * i) * splat4(value_at(opacity, column, line) / <float> FULL))
    for i in range(count if mipmap.atlas else 0):
        if not is_used(mipmap.atlas, x + i, y):
            store4(row + 4 * i, splat4(0))


cdef inline const uint16_t* texels_at(const Mipmap* mipmap, int level, int x, int y) noexcept nogil:
    """Up to the end of their tile's row; or NULL if there is no memory."""
    cdef const uint16_t* tile = find_tile(mipmap, level, x // TILE, y // TILE, True)
    return tile + 4 * (y % TILE * TILE_ROW + x % TILE) if tile else NULL


cdef inline bint read_level(const Mipmap* mipmap, int level, int x, int y, int count, float* row) noexcept nogil:
    cdef const uint16_t* texels
    cdef int i, run
    while count:
        texels = texels_at(mipmap, level, x, y)
        if not texels:
            return False
        run = min(count, TILE - x % TILE)
        for i in range(4 * run):
            row[i] = texels[i]
        x, count, row = x + run, count - run, row + 4 * run
    return True


cdef inline void write_texel(uint16_t* out, f4 texel) noexcept nogil:
    cdef float weight = lane4(texel, 3)
    if weight < FAINT and weight > <float> 1e-3:
        texel = texel * splat4(<float> FAINT / weight)
    cdef i4 whole = to_int4(texel + splat4(0.5))
    out[0], out[1], out[2], out[3] = ilane4(whole, 0), ilane4(whole, 1), ilane4(whole, 2), ilane4(whole, 3)


cdef inline bint average(const Mipmap* mipmap, int level, Rectangle part, uint16_t* out) noexcept nogil:
    cdef const Level* size = mipmap.pyramid.levels + level
    cdef const Level* finer = mipmap.pyramid.levels + (FINEST if level <= LAST_DIRECT else level - 1)
    cdef float row[4 * LONGEST_ROW]
    cdef float sums[4 * LONGEST_ROW]
    cdef Cover columns[TILE_ROW]
    cdef Cover rows
    cdef f4 total
    cdef int x, y, i, k
    for x in range(part.width):
        find_cover(part.left + x, <int> size.width, <int> finer.width, columns + x)
    cdef int first = columns[0].first, count = columns[part.width - 1].first + columns[part.width - 1].count - first
    for y in range(part.height):
        find_cover(part.bottom + y, <int> size.height, <int> finer.height, &rows)
        for k in range(rows.count):
            if level <= LAST_DIRECT:
                read_image(mipmap, first, rows.first + k, count, row)
            elif not read_level(mipmap, level - 1, first, rows.first + k, count, row):
                return False
            for i in range(count):
                total = load4(row + 4 * i) * splat4(rows.shares[k])
                store4(sums + 4 * i, load4(sums + 4 * i) + total if k else total)
        for x in range(part.width):
            total = splat4(0)
            for k in range(columns[x].count):
                total = total + load4(sums + 4 * (columns[x].first - first + k)) * splat4(columns[x].shares[k])
            write_texel(out + 4 * (y * TILE_ROW + x), total)
    return True


cdef inline specialised average_blocks(const Source* source, int side, Rectangle part, uint16_t* out) noexcept nogil:
    cdef int y
    for y in range(part.bottom, part.bottom + part.height):
        if source.least_byte >= 0:
            average_straight_bytes(source, side, part.left, y, part.width, out)
        elif source.texel_size == 3:
            average_bytes(source, side, 3, part.left, y, part.width, out)
        else:
            average_bytes(source, side, 4, part.left, y, part.width, out)
        out += 4 * TILE_ROW


cdef inline bint halve(const Mipmap* mipmap, int level, Rectangle part, uint16_t* out) noexcept nogil:
    """From a finer level of exactly twice the size, whose weights are all full."""
    cdef const uint16_t* finer
    cdef int x, y, i, k, run, total
    for y in range(2 * part.bottom, 2 * (part.bottom + part.height), 2):
        x = 0
        while x < part.width:
            finer = texels_at(mipmap, level - 1, 2 * (part.left + x), y)
            if not finer:
                return False
            run = min(part.width - x, TILE // 2 - (part.left + x) % (TILE // 2))
            for i in range(x, x + run):
                for k in range(4):
                    total = finer[k] + finer[4 + k] + finer[4 * TILE_ROW + k] + finer[4 * TILE_ROW + 4 + k]
                    out[4 * i + k] = (total + 2) >> 2
                finer += 8
            x += run
        out += 4 * TILE_ROW
    return True


cdef inline bint fill_part(const Mipmap* mipmap, int level, Rectangle part, uint16_t* out) noexcept nogil:
    """False if there is no memory. The usual image has shorter ways than `average` to the same texels."""
    cdef const Source* source = mipmap.source
    cdef int side = 1 << (level - FINEST)
    if mipmap.pyramid.has_gaps or source.width % side or source.height % side:
        return average(mipmap, level, part, out)
    if level > LAST_DIRECT:
        return halve(mipmap, level, part, out)
    if not has_byte_colors(source):
        return average(mipmap, level, part, out)
    if side == 1:
        average_blocks(source, 1, part, out)
    elif side == 2:
        average_blocks(source, 2, part, out)
    else:
        average_blocks(source, 4, part, out)
    return True


cdef inline uint16_t* new_tile(const Mipmap* mipmap, int level, int column, int row) noexcept nogil:
    cdef int width = <int> mipmap.pyramid.levels[level].width, height = <int> mipmap.pyramid.levels[level].height
    cdef int left = column * TILE, bottom = row * TILE
    cdef int across = min(width - left, <int> TILE_ROW), up = min(height - bottom, <int> TILE_ROW)
    cdef uint16_t* tile = <uint16_t*> malloc(sizeof(uint16_t) * 4 * TILE_ROW * min(up + 1, <int> TILE_ROW))
    cdef bint filled = tile != NULL
    cdef Rectangle part
    cdef int i, j
    for j in range(1 + (up < TILE_ROW)):  # past the level's edge come its first row and column
        for i in range(1 + (across < TILE_ROW)):
            part = Rectangle(0 if i else left, 0 if j else bottom, 1 if i else across, 1 if j else up)
            filled = filled and fill_part(mipmap, level, part, tile + 4 * (j * up * TILE_ROW + i * across))
    if filled:
        return tile
    free(tile)
    return NULL


cdef inline Interval image_under(int tile, int size, int image_size) noexcept nogil:
    """Along one axis of a level."""
    return Interval(tile * TILE * image_size // size, (min(tile * TILE + TILE_ROW, size + 1) * image_size - 1) // size)


cdef inline void build_until_marked(const Mipmap* mipmap, int level, int row) noexcept nogil:
    """While another thread marks the atlas, make tiles that are likely to be wanted, from a row of them downwards."""
    cdef const Level* size = mipmap.pyramid.levels + level
    cdef int k, rows = (<int> size.height + TILE - 1) // TILE
    for k in range(rows * size.tiles_across):
        if published(&mipmap.atlas.bits):
            return
        find_tile(mipmap.base, level, k % size.tiles_across, (row + rows - k // size.tiles_across) % rows, False)


cdef inline const uint16_t* find_tile(const Mipmap* mipmap, int level, int column, int row, bint needed) noexcept nogil:
    """NULL if there is no memory, or if it is not `needed` and another thread has begun it.

    No thread waits for another. Those that want one coarse tile share the finer tiles under it between them.
    """
    cdef const Level* size = mipmap.pyramid.levels + level
    if column * TILE >= size.width or row * TILE >= size.height:
        return NULL
    cdef int k, use = SOME_USED | SOME_UNUSED, number = size.first_tile + row * size.tiles_across + column
    cdef const uint16_t** slot = mipmap.pyramid.tiles + number
    cdef const uint16_t* tile = <const uint16_t*> published(slot)
    if tile:
        return tile
    if mipmap.atlas and level != MAGNIFIED:
        if not published(&mipmap.atlas.bits) and atomic_add(&mipmap.atlas.begun, 1):
            build_until_marked(mipmap, level, row)
        if not mark_atlas(mipmap.atlas):
            return NULL
        use = use_within(
            mipmap.atlas, image_under(column, <int> size.width, mipmap.source.width),
            image_under(row, <int> size.height, mipmap.source.height),
        )
    if level == MAGNIFIED and not mipmap.base:
        publish(slot, find_tile(mipmap, FINEST, column, row, needed))
    elif level == MAGNIFIED or use == SOME_USED:
        publish(slot, find_tile(mipmap.base, level, column, row, needed))
    elif use == SOME_UNUSED:
        publish(slot, blank_tile)
    else:
        for k in range(4 if level > LAST_DIRECT else 0):
            find_tile(mipmap, level - 1, 2 * column + (k & 1), 2 * row + (k >> 1), False)
        if (atomic_add(&mipmap.states[number].begun, 1) == 0 or needed) and not published(slot):
            tile = new_tile(mipmap, level, column, row)
            if tile and publish(slot, tile):
                mipmap.states[number].owned = True
            else:
                free(<void*> tile)
    return <const uint16_t*> published(slot)
