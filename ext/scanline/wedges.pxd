# Under a lens: which samples a face covers, by testing their spots (scene/warp.pxd) against its ideal outline.
#
# An edge's function is the cross product of its ends as seen from the spot. Rounded or not, that changes only its
# sign when the ends change places, so two faces that share an edge share out its samples exactly.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t

from core.vector cimport (
    LANES, V3, first_bit, highest_bit, ichoose, ile, ilt, isplat, keep, lane_bits, lane_numbers, le, load, lt, scaled,
    specialised, splat, v3, vabs, vf, vi,
)
from scanline.clipping cimport MAX_CORNERS, Polygon
from scanline.screen cimport Box
from scanline.warped_boxes cimport from_fixed, meets_extents, outline_points, rectangle_around
from scene.warp cimport (
    BLOCK_COLUMNS, BLOCK_ROWS, TILE_COLUMNS, TILE_ROWS, TILES_ACROSS, TILES_DOWN, Extents, Rectangle, Spots, Warp,
)


cdef enum:
    MAX_PATCHES = 32768 // BLOCK_COLUMNS * TILES_DOWN  # in a band of the widest picture
    FEW_PIXELS = 128  # are tested sooner than their tiles are


cdef struct Wedge:  # a triangle in each lane, with its corners clockwise
    vf x[3]
    vf y[3]
    vf least[3]  # of the function of the edge from corner k on. It is 0 for a left or a top edge.


cdef struct Fan:  # a polygon as triangles, each in all lanes. Those that snapping has turned over are left out.
    int count
    Wedge wedges[MAX_CORNERS - 2]
    Rectangle bounds[MAX_CORNERS - 2]


cdef struct Patch:  # of a band's pixels, with both ends
    uint16_t left, right, top, bottom
    uint8_t whole  # every sample is covered


cdef struct Overlap:  # a bit for each of LANES extents
    int met, whole


cdef inline specialised set_wedge(const vi* x_fixed, const vi* y_fixed, vi reverse, Wedge* wedge) noexcept nogil:
    cdef vi x[3]
    cdef vi y[3]
    cdef int k
    x[0], x[1], x[2] = x_fixed[0], ichoose(reverse, x_fixed[2], x_fixed[1]), ichoose(reverse, x_fixed[1], x_fixed[2])
    y[0], y[1], y[2] = y_fixed[0], ichoose(reverse, y_fixed[2], y_fixed[1]), ichoose(reverse, y_fixed[1], y_fixed[2])
    for k in range(3):
        wedge.x[k], wedge.y[k] = from_fixed(x[k]), from_fixed(y[k])
        wedge.least[k] = keep(ile(y[k] - y[(k + 1) % 3] - ilt(x[k], x[(k + 1) % 3]), isplat(0)), splat(1.2e-38))


cdef inline specialised spread_wedge(const Wedge* wedges, int i, Wedge* out) noexcept nogil:
    """Put lane i in every lane."""
    cdef int k
    for k in range(3):
        out.x[k], out.y[k] = splat((<const float*> &wedges.x[k])[i]), splat((<const float*> &wedges.y[k])[i])
        out.least[k] = splat((<const float*> &wedges.least[k])[i])


cdef inline V3 edge_functions(const Wedge* w, Spots p) noexcept nogil:
    cdef vf x0 = w.x[0] - p.x, x1 = w.x[1] - p.x, x2 = w.x[2] - p.x
    cdef vf y0 = w.y[0] - p.y, y1 = w.y[1] - p.y, y2 = w.y[2] - p.y
    return v3(x0 * y1 - y0 * x1, x1 * y2 - y1 * x2, x2 * y0 - y2 * x0)


cdef inline vi in_wedge(const Wedge* w, Spots p) noexcept nogil:
    cdef V3 e = edge_functions(w, p)
    return le(w.least[0], e.x) & le(w.least[1], e.y) & le(w.least[2], e.z)


cdef inline V3 edge_swings(const Wedge* w, float spread) noexcept nogil:
    """The most that each edge's function changes when x and y move by `spread`, rounding included."""
    cdef vf sizes[3]
    cdef vf far = splat(0)
    cdef int k
    for k in range(3):
        sizes[k] = vabs(w.x[k] - w.x[(k + 1) % 3]) + vabs(w.y[k] - w.y[(k + 1) % 3])
        far = far + vabs(w.x[k]) + vabs(w.y[k])
    return scaled(v3(sizes[0], sizes[1], sizes[2]), splat(spread) + far * splat(2e-6))


cdef inline void find_fan(const Polygon* polygon, Fan* fan) noexcept nogil:
    cdef int32_t xs[3]
    cdef int32_t ys[3]
    cdef vi x[3]
    cdef vi y[3]
    cdef int64_t area
    cdef int i, k
    fan.count = 0
    for i in range(polygon.count - 2):
        for k in range(3):
            xs[k], ys[k] = polygon.x_fixed[i + k if k else 0], polygon.y_fixed[i + k if k else 0]
            x[k], y[k] = isplat(xs[k]), isplat(ys[k])
        area = <int64_t> (xs[1] - xs[0]) * (ys[2] - ys[0]) - <int64_t> (xs[2] - xs[0]) * (ys[1] - ys[0])
        if area and (area > 0) == polygon.runs_clockwise:
            set_wedge(x, y, isplat(-(area < 0)), fan.wedges + fan.count)
            fan.bounds[fan.count] = rectangle_around(outline_points(xs, ys, 3))
            fan.count += 1


cdef inline vi in_fan(const Fan* fan, Spots p) noexcept nogil:
    cdef vi inside = isplat(0)
    cdef int i
    for i in range(fan.count):
        inside = inside | in_wedge(fan.wedges + i, p)
    return inside


cdef inline Overlap overlap_of(
    const Wedge* w, Rectangle r, const Extents* extents, int first, int count
) noexcept nogil:
    """With up to `count` extents, each widened by as much as rounding can move an edge. `r` is around the wedge."""
    cdef vf left = load(extents.left + first), right = load(extents.right + first)
    cdef vf top = load(extents.top + first), bottom = load(extents.bottom + first), a, b, value, swing
    cdef vf x = (left + right) * splat(0.5), y = (top + bottom) * splat(0.5)
    cdef vf doubt = splat(1e-3 + 4e-6 * max(-r.left, r.right, -r.top, r.bottom))
    cdef vf across = (right - left) * splat(0.50001) + doubt, down = (bottom - top) * splat(0.50001) + doubt
    cdef vi met = meets_extents(extents, first, r) & ilt(lane_numbers(), isplat(count)), whole = met
    cdef int k
    for k in range(3):
        a, b = w.y[k] - w.y[(k + 1) % 3], w.x[(k + 1) % 3] - w.x[k]
        value, swing = a * (x - w.x[k]) + b * (y - w.y[k]), vabs(a) * across + vabs(b) * down
        met, whole = met & le(-swing, value), whole & lt(swing, value)
    return Overlap(met=lane_bits(met), whole=lane_bits(whole))


cdef inline int add_patch(Box box, int left, int right, int top, int bottom, bint whole, Patch* out) noexcept nogil:
    """As far as it is within the box. Returns 0 if nothing is."""
    left, right, top, bottom = max(left, box.left), min(right, box.right), max(top, box.top), min(bottom, box.bottom)
    out[0] = Patch(left=left, right=right, top=top, bottom=bottom, whole=whole)
    return left <= right and top <= bottom


cdef inline int add_tiles(const Warp* warp, const Wedge* w, Rectangle r, Box box, int block, Patch* out) noexcept nogil:
    """A patch for each row of a block's tiles that the wedge meets."""
    cdef Overlap tiles
    cdef int row, left = block * BLOCK_COLUMNS, count = 0
    for row in range(box.top // TILE_ROWS, box.bottom // TILE_ROWS + 1):
        tiles = overlap_of(w, r, &warp.tiles, row * warp.tiles.across + block * TILES_ACROSS, TILES_ACROSS)
        if tiles.met:
            count += add_patch(
                box, left + first_bit(tiles.met) * TILE_COLUMNS,
                left + (first_bit(highest_bit(tiles.met)) + 1) * TILE_COLUMNS - 1, row * TILE_ROWS,
                row * TILE_ROWS + TILE_ROWS - 1, tiles.whole == 2 * highest_bit(tiles.met) - (tiles.met & -tiles.met),
                out + count,
            )
    return count


cdef inline int find_patches(const Warp* warp, const Wedge* w, Rectangle r, Box box, Patch* out) noexcept nogil:
    """Those of a box within one band where the wedge may cover samples. Returns how many there are."""
    if box.left > box.right or box.top > box.bottom:
        return 0
    if (box.right - box.left + 1) * (box.bottom - box.top + 1) <= FEW_PIXELS:
        return add_patch(box, box.left, box.right, box.top, box.bottom, False, out)
    cdef Overlap blocks
    cdef int i, left, count = 0, block = box.left // BLOCK_COLUMNS, end = box.right // BLOCK_COLUMNS + 1
    cdef int first = box.top // BLOCK_ROWS * warp.blocks.across, whole_until = -1
    while block < end:
        blocks = overlap_of(w, r, &warp.blocks, first + block, end - block)
        while blocks.met:
            i, blocks.met = first_bit(blocks.met), blocks.met & (blocks.met - 1)
            left = (block + i) * BLOCK_COLUMNS
            if not blocks.whole >> i & 1:
                count += add_tiles(warp, w, r, box, block + i, out + count)
                continue
            if left == whole_until:
                count, left = count - 1, out[count - 1].left
            whole_until = (block + i + 1) * BLOCK_COLUMNS
            count += add_patch(box, left, whole_until - 1, box.top, box.bottom, True, out + count)
        block += LANES
    return count
