"""The owners of a Distortion (distortion.pxd) and of a Warp (warp.pxd)."""

import numpy as np

from libc.math cimport INFINITY, NAN, fabs, sqrt
from libc.stdint cimport uint8_t

from core.memory cimport require
from core.workers cimport DONE, Worker
from raster._native.tasks cimport run_tasks
from scene.distortion cimport (
    K4, K5, K6, TERMS, Distorted, Distortion, Flat, determinant, distorted, flat, mapped, pixel_of, row_of, squared,
    undistort,
)
from scene.warp cimport (
    BLIND, BLOCK_COLUMNS, BLOCK_ROWS, TILE_COLUMNS, TILE_ROWS, TILES_ACROSS, TILES_DOWN, Extents, Rectangle, Warp,
    around, spot_at,
)

cimport cython


cdef enum:
    FOLD_STEPS = 4096  # along each direction, out to 90°
    CURVATURE_STEPS = 384
    DIRECTIONS = 16
    SPARE = 16  # floats after an array that is read in vectors

cdef double ENDLESS = 1e9  # the limit of a lens that never folds


cdef Flat direction(int number) noexcept nogil:
    """One of DIRECTIONS around the circle, at length 1."""
    cdef double along = (number & 3) / 2.0 - 1, size = sqrt(1 + along * along)
    cdef Flat p = flat(1 / size, along / size)
    cdef int _quarter
    for _quarter in range(number >> 2):
        p = flat(-p.y, p.x)
    return p


cdef double find_limit(const Distortion* lens) noexcept nogil:
    """The radii i / (FOLD_STEPS − i) are about evenly spread in angle."""
    cdef Distorted d
    cdef Flat way
    cdef double radius
    cdef int number, i, end = FOLD_STEPS
    for number in range(1 if lens.fisheye else DIRECTIONS):
        way = direction(number)
        for i in range(1, end):
            radius = i / <double> (FOLD_STEPS - i)
            d = distorted(lens, flat(way.x * radius, way.y * radius))
            if d.past_pole or not (determinant(&d) > 0 and row_of(lens.to_pixel[2], d.at) > 0):
                end = i
                break
    return ENDLESS if end == FOLD_STEPS else (end - 1) / <double> (FOLD_STEPS - end + 1)


cdef double rim_of(const Distortion* lens, double radius) noexcept nogil:
    """The square of the distorted radius up to which there are rays within the ideal `radius`.

    The usual model is not round, so it has none at its limit: there, each pixel must be tried.
    """
    if lens.fisheye:
        return squared(distorted(lens, flat(radius, 0)).at)
    cdef double rim = INFINITY
    cdef Flat way
    cdef int number
    for number in range(DIRECTIONS if radius < lens.limit else 0):
        way = direction(number)
        rim = min(rim, squared(distorted(lens, flat(way.x * radius, way.y * radius)).at))
    return rim


@cython.final
cdef class DistortionData:
    """Ideal points and pixels are (N,2). NaN stands for one that has no counterpart."""

    def __cinit__(self, terms, bint fisheye, to_pixel, from_pixel):
        self.lens.terms, self.lens.fisheye = terms, fisheye
        self.lens.to_pixel, self.lens.from_pixel = to_pixel, from_pixel
        self.lens.limit = find_limit(&self.lens)

    @property
    def limit(self):
        """The ideal radius at which the lens folds over, or infinity."""
        return INFINITY if self.lens.limit == ENDLESS else self.lens.limit

    def pixels(self, const double[:, ::1] ideal not None):
        require(ideal.shape[1] == 2, "ideal")
        found = np.empty((ideal.shape[0], 2))
        cdef double[:, ::1] out = found
        cdef Flat p
        cdef Py_ssize_t i
        with nogil:
            for i in range(ideal.shape[0]):
                p = flat(ideal[i, 0], ideal[i, 1])
                p = pixel_of(&self.lens, p) if squared(p) <= self.lens.limit * self.lens.limit else flat(NAN, NAN)
                out[i, 0], out[i, 1] = p.x, p.y
        return found

    def ideal(self, const double[:, ::1] pixels not None):
        require(pixels.shape[1] == 2, "pixels")
        found = np.empty((pixels.shape[0], 2))
        cdef double[:, ::1] out = found
        cdef double rim = rim_of(&self.lens, self.lens.limit)
        cdef Flat p, target
        cdef Py_ssize_t i
        with nogil:
            for i in range(pixels.shape[0]):
                p, target = flat(0, 0), mapped(&self.lens.from_pixel[0][0], flat(pixels[i, 0], pixels[i, 1]))
                if not (squared(target) < rim and undistort(&self.lens, target, &p)):
                    p = flat(NAN, NAN)
                out[i, 0], out[i, 1] = p.x, p.y
        return found


cdef struct Tabling:
    Warp* warp
    double rim
    uint8_t* blind
    double reach


cdef int fill_row(void* context, int phase, int index, Worker* worker) noexcept nogil:
    """The border's rows too. The parabola through the last three points is a guess that one step settles."""
    cdef Tabling* job = <Tabling*> context
    cdef const Warp* warp = job.warp
    cdef const Distortion* lens = &warp.lens
    cdef int x, y = index - 1, known = 0
    cdef float* xs = <float*> warp.x + y * warp.stride
    cdef float* ys = <float*> warp.y + y * warp.stride
    cdef Flat target, p, last = flat(0, 0), second = last, third = last
    cdef double scale
    for x in range(-1, warp.width + 1):
        target = mapped(&lens.from_pixel[0][0], flat(x, y))
        if squared(target) >= job.rim:
            p, scale, known = target, <int> BLIND / sqrt(squared(target)), 0
            if 0 <= x < warp.width and 0 <= y < warp.height:
                job.blind[<Py_ssize_t> y * warp.width + x] = True
        else:
            p = flat(3 * (last.x - second.x) + third.x, 3 * (last.y - second.y) + third.y)
            if not (known >= 3 and squared(p) < lens.limit * lens.limit and undistort(lens, target, &p)):
                p = flat(0, 0)
                undistort(lens, target, &p)  # only the border may lie past a fold, and then it stops there
            third, second, last, known = second, last, p, known + 1
            scale = min(warp.focal, <int> BLIND / sqrt(squared(p) + 1e-30))
            job.reach = max(job.reach, squared(p))
        xs[x], ys[x] = p.x * scale, p.y * scale
    for x in range(warp.width + 1, warp.stride // 2 - 1):
        xs[x], ys[x] = xs[warp.width], ys[warp.width]
    return DONE


cdef void set_extent(const Extents* extents, int column, int row, Rectangle r) noexcept nogil:
    cdef int i = row * extents.across + column
    extents.left[i], extents.right[i], extents.top[i], extents.bottom[i] = r.left, r.right, r.top, r.bottom


cdef Rectangle tile_extent(const Warp* warp, int column, int row) noexcept nogil:
    """With the neighbours of its pixels, towards which their samples lie. Inside out if it is past the picture."""
    cdef Rectangle r = Rectangle(left=1e30, right=-1e30, top=1e30, bottom=-1e30)
    cdef int x, y, left = column * TILE_COLUMNS, top = row * TILE_ROWS
    cdef Flat p
    if left >= warp.width or top >= warp.height:
        return r
    for y in range(top - 1, min(top + <int> TILE_ROWS, warp.height) + 1):
        for x in range(left - 1, min(left + <int> TILE_COLUMNS, warp.width) + 1):
            p = spot_at(warp, x, y)
            r.left, r.right = min(r.left, p.x), max(r.right, p.x)
            r.top, r.bottom = min(r.top, p.y), max(r.bottom, p.y)
    return r


cdef void find_extents(Warp* warp) noexcept nogil:
    cdef int column, row, left, top, columns = warp.strips.across, rows = warp.bands.across
    for row in range(rows * TILES_DOWN):
        for column in range(warp.tiles.across):
            set_extent(&warp.tiles, column, row, tile_extent(warp, column, row))
    for row in range(rows):
        for column in range(columns):
            left, top = column * TILES_ACROSS, row * TILES_DOWN
            set_extent(
                &warp.blocks, column, row, around(&warp.tiles, left, left + TILES_ACROSS - 1, top, top + TILES_DOWN - 1)
            )
        set_extent(&warp.bands, row, 0, around(&warp.blocks, 0, columns - 1, row, row))
    for column in range(columns):
        set_extent(&warp.strips, column, 0, around(&warp.blocks, column, column, 0, rows - 1))
    warp.whole = around(&warp.bands, 0, rows - 1, 0, 0)


cdef double find_curvature(const Distortion* lens, double reach) noexcept nogil:
    """From second differences along four lines through each of many points, with half as much again to spare."""
    cdef double share, radius, step, bend, found = 0, end = reach / (1 + reach) / <int> CURVATURE_STEPS
    cdef Flat p, line, middle, a, b
    cdef int i, number, k
    for i in range(CURVATURE_STEPS):
        share = (i + 0.5) * end
        radius = share / (1 - share)
        step = (share + end / 2) / (1 - share - end / 2) - radius
        for number in range(DIRECTIONS // 2):
            p = direction(2 * number + (i & 1))
            p = flat(p.x * radius, p.y * radius)
            middle = pixel_of(lens, p)
            for k in range(4):
                line = direction(2 * k)
                a = pixel_of(lens, flat(p.x + line.x * step, p.y + line.y * step))
                b = pixel_of(lens, flat(p.x - line.x * step, p.y - line.y * step))
                bend = max(fabs(a.x + b.x - 2 * middle.x), fabs(a.y + b.y - 2 * middle.y))
                found = max(bend / (step * step) * (1 + radius * radius), found)
    return min(1.5 * found, 1e20)


cdef double gap(Flat a, Flat b) noexcept nogil:
    return max(fabs(a.x - b.x), fabs(a.y - b.y))


cdef void survey_samples(Warp* warp) noexcept nogil:
    """Set `spreads`, and `sample_error`: a sample is a blend of three spots, and strays as any blend does."""
    cdef Flat p, left, right, above, below
    cdef double across, down, size, error, unit = 1 / (warp.focal * warp.focal)
    cdef float* spreads
    cdef int x, y, block
    for y in range(warp.height):
        spreads = warp.spreads + y // BLOCK_ROWS * warp.blocks.across
        for x in range(warp.width):
            p, left, right = spot_at(warp, x, y), spot_at(warp, x - 1, y), spot_at(warp, x + 1, y)
            above, below = spot_at(warp, x, y - 1), spot_at(warp, x, y + 1)
            across, down = max(gap(p, left), gap(p, right)), max(gap(p, above), gap(p, below))
            block = x // BLOCK_COLUMNS
            spreads[block] = max(spreads[block], (across + down) / 2)
            if block and x % BLOCK_COLUMNS < TILE_COLUMNS:
                spreads[block - 1] = max(spreads[block - 1], (across + down) / 2)
            size = 1 + squared(p) * unit
            error = min(warp.curvature * (across * across + down * down) * unit / size, 1.5)
            warp.sample_error = max(warp.sample_error, error / size)


@cython.final
cdef class WarpData:
    """The ideal picture has this `focal` length. Pixels past the ideal radius `widest` are blind."""

    def __cinit__(self, DistortionData distortion not None, int width, int height, double focal, double widest):
        cdef Warp* warp = &self.warp
        cdef int columns = (width + BLOCK_COLUMNS - 1) // BLOCK_COLUMNS, rows = (height + BLOCK_ROWS - 1) // BLOCK_ROWS
        self.arrays = []
        warp.lens, warp.focal, warp.width, warp.height = distortion.lens, focal, width, height
        warp.stride = 2 * (columns * BLOCK_COLUMNS + 2 * SPARE + 4)
        warp.x = allocate(self, (height + 3) * warp.stride) + warp.stride + 1
        warp.y = warp.x + warp.stride // 2
        warp.tiles = allocate_extents(self, columns * TILES_ACROSS, rows * TILES_DOWN)
        warp.blocks, warp.spreads = allocate_extents(self, columns, rows), allocate(self, columns * rows)
        warp.bands, warp.strips = allocate_extents(self, rows, 1), allocate_extents(self, columns, 1)

        blind = np.zeros((height, width), np.uint8)
        cdef uint8_t[:, ::1] flags = blind
        cdef Tabling job = Tabling(
            warp=warp, rim=rim_of(&warp.lens, min(widest, warp.lens.limit)), blind=&flags[0, 0], reach=0
        )
        run_tasks(fill_row, &job, (height + 2,), 1)  # on one thread, since the rows share `reach`
        self.blind = blind.view(bool) if blind.any() else None
        if self.blind is not None:
            job.reach = widest * widest
        with nogil:
            find_extents(warp)
            copy_in_float32(warp)
            warp.reach, warp.curvature = job.reach * (1 + 1e-5), find_curvature(&warp.lens, sqrt(job.reach))
            survey_samples(warp)

    @property
    def nbytes(self):
        return sum([array.nbytes for array in self.arrays]) + (0 if self.blind is None else self.blind.nbytes)


cdef float* allocate(WarpData owner, Py_ssize_t count) except NULL:
    array = np.zeros(count + SPARE, np.float32)
    owner.arrays.append(array)
    cdef float[::1] floats = array
    return &floats[0]


cdef Extents allocate_extents(WarpData owner, int across, int down) except *:
    cdef Py_ssize_t count = across * down + SPARE
    cdef float* first = allocate(owner, 4 * count)
    return Extents(left=first, right=first + count, top=first + 2 * count, bottom=first + 3 * count, across=across)


cdef void copy_in_float32(Warp* warp) noexcept nogil:
    cdef const Distortion* lens = &warp.lens
    cdef int i
    for i in range(TERMS):
        warp.terms[i] = lens.terms[i]
    for i in range(9):
        warp.to_pixel[i // 3][i % 3] = lens.to_pixel[i // 3][i % 3]
    warp.rational = lens.terms[K4] != 0 or lens.terms[K5] != 0 or lens.terms[K6] != 0
    warp.tilted = lens.to_pixel[2][0] != 0 or lens.to_pixel[2][1] != 0 or lens.to_pixel[2][2] != 1
    warp.per_focal = 1 / warp.focal
    cdef double largest = warp.width + warp.height + fabs(lens.to_pixel[0][2]) + fabs(lens.to_pixel[1][2])
    warp.rounding = 1.0 / 128 + 4e-6 * largest
