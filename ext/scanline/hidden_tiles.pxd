# Where many large faces pile up: a coarse z-buffer, which says in which tiles of a band a face is wholly hidden.
#
# In: the band's z-buffer, as faces are drawn nearest first. Out: the ranges of columns that a face must still fill.
# Each tile holds a plane that lies behind all of its samples. It slopes like one of the faces there, so that it hides
# the next of a stack of close layers at any slant, which a level plane would not.

from libc.stdint cimport int32_t

from core.memory cimport reserve
from core.vector cimport (
    LANES, any_lane, choose, groups_in, ieq, ilane, iload, ilt, isplat, lane, lane_numbers, load, lt, splat, to_float,
    vabs, vf, vi, vmin,
)
from scanline.band cimport EMPTY, Band, DepthPlane, depth_plane
from scanline.fill cimport MAX_RANGES, Ranges, nearness_at, sample_offset, sample_spots
from scanline.scratch cimport TILES
from scanline.screen cimport BAND_ROWS, Box, Screen
from scanline.ties cimport nearness_of_keys
from scene.warp cimport Extents, Spots, Warp


cdef enum:
    TILE_BITS = 5
    TILE_WIDTH = 1 << TILE_BITS  # so a tile is a Warp's block
    LONGEST_WAIT = 16


cdef struct Tiles:  # arrays by tile
    float* nearness  # of the plane, at the tile's centre
    float* per_x
    float* per_y
    int32_t* fills  # since the band began. The plane is renewed after 1, 2, 4, ..., then after each LONGEST_WAIT.


cdef struct Blocks:  # under a lens, LANES tiles in the ideal picture
    vf x, y, half_width, half_height


cdef inline Blocks blocks_from(const Warp* warp, const Band* band, int tile) noexcept nogil:
    cdef const Extents* e = &warp.blocks
    cdef int i = band.top // BAND_ROWS * e.across + tile
    cdef vf x = (load(e.left + i) + load(e.right + i)) * splat(0.5)
    cdef vf y = (load(e.top + i) + load(e.bottom + i)) * splat(0.5)
    return Blocks(x=x, y=y, half_width=x - load(e.left + i), half_height=y - load(e.top + i))


cdef inline vf warped_level(
    const Screen* screen, const Band* band, DepthPlane slope, int tile, int group, int row, int s
) noexcept nogil:
    """How far a plane rises from a tile's centre to a vector of its samples."""
    cdef Blocks block = blocks_from(screen.view.warp, band, tile)
    cdef Spots spots = sample_spots(
        screen.view.warp, &screen.sampling, screen.sampling.count, tile * TILE_WIDTH + group * LANES, band.top + row, s
    )
    slope.value, slope.x, slope.y = 0, lane(block.x, 0), lane(block.y, 0)
    return nearness_at(slope, spots)


cdef inline void renew_tile(const Screen* screen, const Band* band, const Tiles* tiles, int tile) noexcept nogil:
    cdef int left = tile * TILE_WIDTH, width = min(<int> TILE_WIDTH, screen.view.width - left)
    cdef int s, row, group, owner = band.ids[left]
    tiles.nearness[tile], tiles.per_x[tile], tiles.per_y[tile] = -1e30, 0, 0
    if not owner:
        return
    cdef DepthPlane slope = depth_plane(band.records + owner)
    cdef vf dx, across, level, least = splat(1e30)
    cdef float first_dy
    cdef vi keys, inside, empty = isplat(0)
    for group in range(groups_in(width)):
        dx = to_float(lane_numbers() + group * LANES) - splat((TILE_WIDTH - 1) / 2.0)
        inside = ilt(lane_numbers(), isplat(width - group * LANES))
        for s in range(screen.sampling.count):
            across = (dx + splat(sample_offset(screen.sampling.x[s]))) * splat(slope.per_x)
            first_dy = sample_offset(screen.sampling.y[s]) - <float> (BAND_ROWS - 1) / 2
            for row in range(band.bottom - band.top):
                keys = iload(band.keys + s * band.plane + row * band.stride + left + group * LANES)
                level = across + splat((first_dy + <float> row) * slope.per_y)
                if screen.view.warp:
                    level = warped_level(screen, band, slope, tile, group, row, s)
                least = vmin(choose(inside, nearness_of_keys(keys) - level, least), least)
                empty = empty | (inside & ieq(keys, isplat(EMPTY)))
        if any_lane(empty):
            return
    tiles.nearness[tile], tiles.per_x[tile], tiles.per_y[tile] = lane(least, 0), slope.per_x, slope.per_y
    for s in range(1, LANES):
        tiles.nearness[tile] = min(tiles.nearness[tile], lane(least, s))


cdef inline bint open_tiles(const Screen* screen, const Band* band, Tiles* tiles) noexcept nogil:
    """Tiles that hide nothing yet. False if there is no memory."""
    cdef int tile, count = (screen.view.width >> TILE_BITS) + 1 + LANES
    cdef float* memory = <float*> reserve(band.scratch.buffers + TILES, 4 * count * sizeof(float))
    if not memory:
        return False
    tiles.nearness, tiles.per_x, tiles.per_y = memory, memory + count, memory + 2 * count
    tiles.fills = <int32_t*> (memory + 3 * count)
    for tile in range(count):
        tiles.nearness[tile], tiles.per_x[tile], tiles.per_y[tile], tiles.fills[tile] = -1e30, 0, 0, 0
    return True


cdef inline void find_open_columns(
    const Screen* screen, const Band* band, const Tiles* tiles, DepthPlane face, float margin, Box box, Ranges* columns
) noexcept nogil:
    """Those of its box in which a face may be in front of a sample, or within its margin of one."""
    cdef int tile, i, left, first = box.left >> TILE_BITS, last = box.right >> TILE_BITS
    cdef vf down = splat(face.per_y * (band.top + <float> (BAND_ROWS - 1) / 2 - face.y)), across, rise, rounding
    cdef Blocks b = Blocks(x=down, y=down, half_width=splat(TILE_WIDTH / 2.0), half_height=splat(BAND_ROWS / 2.0))
    cdef vi hidden
    columns.count, tile = 0, first
    while tile <= last:
        across = to_float((lane_numbers() + tile) * <int> TILE_WIDTH) + splat(<float> (TILE_WIDTH - 1) / 2 - face.x)
        if screen.view.warp:
            b = blocks_from(screen.view.warp, band, tile)
            across, down = b.x - splat(face.x), (b.y - splat(face.y)) * splat(face.per_y)
        across = across * splat(face.per_x)
        rise = (
            vabs(splat(face.per_x) - load(tiles.per_x + tile)) * b.half_width
            + vabs(splat(face.per_y) - load(tiles.per_y + tile)) * b.half_height
        )
        rounding = (vabs(splat(face.value)) + vabs(down) + vabs(across) + rise) * splat(1e-6)
        hidden = lt(splat(face.value + 2 * margin) + down + across + rise + rounding, load(tiles.nearness + tile))
        for i in range(min(<int> LANES, last - tile + 1) if any_lane(~hidden) else 0):
            if ilane(hidden, i):
                continue
            left = (tile + i) * TILE_WIDTH
            if not columns.count or (columns.right[columns.count - 1] < left and columns.count < MAX_RANGES):
                columns.left[columns.count] = left
                columns.count += 1
            columns.right[columns.count - 1] = left + TILE_WIDTH
        tile += LANES


cdef inline void note_fill(
    const Screen* screen, const Band* band, const Tiles* tiles, const Ranges* columns
) noexcept nogil:
    cdef int i, tile, fills
    for i in range(columns.count):
        for tile in range(columns.left[i] >> TILE_BITS, columns.right[i] >> TILE_BITS):
            fills = tiles.fills[tile] = tiles.fills[tile] + 1
            if fills & (fills - 1) == 0 or fills % LONGEST_WAIT == 0:
                renew_tile(screen, band, tiles, tile)
