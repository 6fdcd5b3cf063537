# Where each pixel of a distorted picture lies in the *ideal picture*: that of a pinhole, centred on the view axis.
#
# Faces are projected into the ideal picture, where their edges are straight and their planes flat, and each sample
# is tested at its *spot* there. So nothing is resampled. warps.pyx makes the table, once for a lens and a size.

from core.vector cimport lane_numbers, load, splat, to_float, vabs, vf
from scene.distortion cimport TERMS, Distortion, Flat, flat


cdef enum:
    TILE_COLUMNS = 8
    TILE_ROWS = 4
    BLOCK_COLUMNS = 32
    BLOCK_ROWS = 16  # a band's
    TILES_ACROSS = BLOCK_COLUMNS // TILE_COLUMNS
    TILES_DOWN = BLOCK_ROWS // TILE_ROWS
    BLIND = 1 << 18  # the radius at which a pixel that has no ray is put: beyond the guard band, so no face gets there


cdef struct Rectangle:  # in the ideal picture
    double left, right, top, bottom


cdef struct Extents:  # Rectangles that hold the spots of some pixels each, row by row, and a vector of spare ones
    float* left
    float* right
    float* top
    float* bottom
    int across


cdef struct Warp:
    Distortion lens
    double focal  # of the ideal picture
    int width, height
    # The spot of pixel (0, 0). There is a border of one pixel, and two vectors or more at the right.
    const float* x
    const float* y
    Py_ssize_t stride
    Extents tiles, blocks, bands, strips  # a strip is a column of blocks
    Rectangle whole
    float* spreads  # by block, with the tiles after it: how far a sample's x or y may be from its pixel's
    # The rest is in float32, and in units of the focal length, for scanline/warped_boxes.pxd.
    float terms[TERMS]
    float to_pixel[3][3]
    bint rational, tilted
    float per_focal
    float reach  # the greatest r² of a pixel that has a ray
    float curvature  # within that reach, a pixel's second derivative along any line is under this over 1 + r²
    float sample_error  # an off-centre sample is within this times 1 + r² pixels of where it is meant to be
    float rounding  # in pixels


cdef struct Spots:
    vf x, y


cdef struct Steps:  # from each spot to those of the next pixels
    Spots per_x, per_y


cdef inline Spots spots_at(const Warp* warp, int x, int y) noexcept nogil:
    """Of the centres of LANES pixels from (x, y) on."""
    return Spots(x=load(warp.x + y * warp.stride + x), y=load(warp.y + y * warp.stride + x))


cdef inline Spots centers_of(const Warp* warp, int x, int y) noexcept nogil:
    """The same if there is a warp, and otherwise the pixels' own coordinates."""
    return spots_at(warp, x, y) if warp else Spots(x=to_float(lane_numbers() + x), y=splat(y))


cdef inline Spots spots_near(const Warp* warp, int x, int y, float dx, float dy) noexcept nogil:
    """At an offset from those centres. They lie between a pixel's spot and its neighbours', however far those are."""
    cdef Spots c = spots_at(warp, x, y)
    cdef Spots a = spots_at(warp, x + (1 if dx > 0 else -1), y), b = spots_at(warp, x, y + (1 if dy > 0 else -1))
    cdef vf across = vabs(splat(dx)), down = vabs(splat(dy))
    c.x = c.x + ((a.x - c.x) * across + (b.x - c.x) * down)
    c.y = c.y + ((a.y - c.y) * across + (b.y - c.y) * down)
    return c


cdef inline Steps steps_at(const Warp* warp, int x, int y) noexcept nogil:
    cdef Spots left = spots_at(warp, x - 1, y), right = spots_at(warp, x + 1, y)
    cdef Spots above = spots_at(warp, x, y - 1), below = spots_at(warp, x, y + 1)
    cdef vf half = splat(0.5)
    cdef Steps steps
    steps.per_x.x, steps.per_x.y = (right.x - left.x) * half, (right.y - left.y) * half
    steps.per_y.x, steps.per_y.y = (below.x - above.x) * half, (below.y - above.y) * half
    return steps


cdef inline void per_pixel(const Steps* steps, vf* per_x, vf* per_y) noexcept nogil:
    """Turn a slope in the ideal picture into one in the real picture."""
    per_x[0], per_y[0] = (
        per_x[0] * steps.per_x.x + per_y[0] * steps.per_x.y, per_x[0] * steps.per_y.x + per_y[0] * steps.per_y.y
    )


cdef inline Flat spot_at(const Warp* warp, int x, int y) noexcept nogil:
    return flat(warp.x[y * warp.stride + x], warp.y[y * warp.stride + x])


cdef inline vf distance_out(Spots spots) noexcept nogil:
    """Over BLIND / 2 just where a pixel has no ray."""
    return vabs(spots.x) + vabs(spots.y)


cdef inline Rectangle around(const Extents* extents, int left, int right, int top, int bottom) noexcept nogil:
    """Those in a range of columns and rows, with both ends."""
    cdef Rectangle r = Rectangle(left=1e30, right=-1e30, top=1e30, bottom=-1e30)
    cdef int row, i
    for row in range(top, bottom + 1):
        for i in range(row * extents.across + left, row * extents.across + right + 1):
            r.left, r.right = min(r.left, extents.left[i]), max(r.right, extents.right[i])
            r.top, r.bottom = min(r.top, extents.top[i]), max(r.bottom, extents.bottom[i])
    return r


cdef inline Rectangle rectangle_of(const Warp* warp, int left, int right, int top, int bottom) noexcept nogil:
    """It holds every sample of these pixels, with both ends."""
    right = min(right, warp.width - 1)
    if left > right or top > bottom:
        return Rectangle(left=0, right=0, top=0, bottom=0)
    if (right - left) * (bottom - top + TILE_ROWS) <= BLOCK_COLUMNS * BLOCK_ROWS:
        return around(&warp.tiles, left // TILE_COLUMNS, right // TILE_COLUMNS, top // TILE_ROWS, bottom // TILE_ROWS)
    return around(&warp.blocks, left // BLOCK_COLUMNS, right // BLOCK_COLUMNS, top // BLOCK_ROWS, bottom // BLOCK_ROWS)
