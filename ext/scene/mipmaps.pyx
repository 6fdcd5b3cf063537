"""The owners of mip-maps, and of what they are built from."""

from libc.math cimport INFINITY, fabsf
from libc.stdint cimport int32_t, uint8_t, uint16_t
from libc.stdlib cimport calloc, free

from core.memory cimport require
from core.workers cimport published
from raster._native.modes cimport COLOR_CONTENT, Content
from raster._native.tasks cimport report_out_of_memory
from scene.atlas cimport Atlas, Axis, Triangle, read_triangle
from scene.pyramid cimport FINEST, FULL, MAGNIFIED, MAX_LEVELS, TILE, Level, Pyramid
from scene.texels cimport Source, drop_along_u, drop_along_v
from scene.tiles cimport Mipmap, TileState, blank_tile, find_tile

cimport cython


FULL_TEXEL = FULL


cdef int least_byte_of(const uint16_t[::1] curve) noexcept:
    cdef int byte, least = curve[0] // 256
    for byte in range(curve.shape[0]):
        if curve[byte] != 256 * max(byte, least):
            return -1
    return least


@cython.final
cdef class SourceData:
    cdef Source source
    cdef tuple arrays

    def __cinit__(
        self, image, Content content, *, const uint16_t[::1] curve=None, int channel=0, gain=(1, 1, 1), float bias=0,
        repeats=(False, False),
    ):
        cdef const uint8_t[:, :, :] data = image.view("u1")
        cdef Source* source = &self.source
        self.arrays = data, curve
        source.data, source.item_size = <const char*> &data[0, 0, 0], image.itemsize
        source.height, source.width, source.channels = image.shape
        source.texel_size = data.shape[2] if image.flags.c_contiguous else 4
        padded_rgb = 4 * source.width, 4, 1
        for size, stride, padded in zip(image.shape, image.strides, padded_rgb):  # a side of 1 may have any stride
            require(image.flags.c_contiguous or stride == padded or size == 1, "image")
        require(image.dtype.char in "BHf", "image")
        require(channel < source.channels and (channel >= 0 or source.channels >= 3), "channel")
        if content == COLOR_CONTENT:
            require(curve is not None and curve.shape[0] == {1: 256, 2: 65536, 4: FULL + 1}[image.itemsize], "curve")
            source.curve, source.least_byte = &curve[0], least_byte_of(curve)
        source.content, source.channel, source.gain, source.bias, source.repeats = content, channel, gain, bias, repeats

    def greatest_drop(self):
        """Between the two neighbours of any texel, on the image's own scale."""
        cdef float most = 0
        cdef int x, y
        with nogil:
            for y in range(self.source.height):
                for x in range(self.source.width):
                    most = max(most, fabsf(drop_along_u(&self.source, x, y)), fabsf(drop_along_v(&self.source, x, y)))
        return most


def uv_bounds(const float[:, ::1] uvs not None, const int32_t[:, ::1] uv_index not None):
    """The least and the greatest u, and the same of v, over the faces that have uvs."""
    require(uvs.shape[1] == 2 and uv_index.shape[1] == 3, "uvs")
    cdef float low[2]
    cdef float high[2]
    cdef Triangle triangle
    cdef Py_ssize_t face
    cdef int k, axis
    low[0] = low[1] = INFINITY
    high[0] = high[1] = -INFINITY
    for face in range(uv_index.shape[0] if uvs.shape[0] else 0):
        if read_triangle(&uv_index[face, 0], &uvs[0, 0], &triangle):
            for k in range(3):
                for axis in range(2):
                    low[axis] = min(low[axis], triangle.uvs[k][axis])
                    high[axis] = max(high[axis], triangle.uvs[k][axis])
    return (low[0], high[0]), (low[1], high[1])


cdef Axis axis_of(axis) except *:
    require(0 <= axis.start < axis.end <= axis.size, "axis")
    return Axis(
        size=axis.size, scale=axis.scale, offset=axis.offset, repeats=axis.repeats, start=axis.start, end=axis.end
    )


@cython.final
cdef class AtlasData:
    """Python has checked that the indices are in range, and that the faces lie near the image."""

    cdef Atlas atlas
    cdef tuple arrays
    cdef object __weakref__

    def __cinit__(self, const float[:, ::1] uvs not None, const int32_t[:, ::1] uv_index not None, across, up):
        require(uvs.shape[1] == 2 and uv_index.shape[1] == 3 and uv_index.shape[0] > 0, "uvs")
        self.arrays = uvs, uv_index
        self.atlas.uvs, self.atlas.uv_index, self.atlas.face_count = &uvs[0, 0], &uv_index[0, 0], uv_index.shape[0]
        self.atlas.across, self.atlas.up = axis_of(across), axis_of(up)
        self.atlas.row_words = (across.end - across.start + 63) // 64

    def __dealloc__(self):
        free(self.atlas.bits)


cdef const uint16_t* build_tile(const Pyramid* pyramid, int number) noexcept nogil:
    cdef int level = pyramid.last_level
    while number < pyramid.levels[level].first_tile:
        level -= 1
    cdef int across = pyramid.levels[level].tiles_across
    number -= pyramid.levels[level].first_tile
    cdef const uint16_t* tile = find_tile(<const Mipmap*> pyramid, level, number % across, number // across, True)
    if not tile:
        report_out_of_memory()
    return tile if tile else blank_tile


cdef int lay_out_levels(Pyramid* pyramid, int width, int height) noexcept:
    """Returns the number of tiles."""
    cdef int level, first = 0
    pyramid.last_level = FINEST
    for level in range(MAX_LEVELS):
        pyramid.levels[level] = Level(width, height, first, (width + TILE - 1) // TILE)
        if level == MAGNIFIED or width > 1 or height > 1:
            pyramid.last_level = level + 1
            first += pyramid.levels[level].tiles_across * ((height + TILE - 1) // TILE)
        if level != MAGNIFIED:
            width, height = max(width >> 1, 1), max(height >> 1, 1)
    return first + 1


@cython.final
cdef class PyramidData:
    cdef Mipmap mipmap
    cdef int tile_count
    cdef readonly SourceData source
    cdef tuple owners
    cdef object __weakref__

    def __cinit__(
        self, SourceData source not None, *, PyramidData base=None, SourceData opacity=None, AtlasData atlas=None
    ):
        cdef Mipmap* mipmap = &self.mipmap
        cdef int width = source.source.width, height = source.source.height
        self.source, self.owners, mipmap.source = source, (base, opacity, atlas), &source.source
        mipmap.pyramid.build, mipmap.pyramid.has_gaps = build_tile, opacity is not None or atlas is not None
        require(base is not None or not mipmap.pyramid.has_gaps, "base")
        if base is not None:
            require(base.mipmap.source.width == width and base.mipmap.source.height == height, "base")
            mipmap.base = &base.mipmap
        if opacity is not None:
            mipmap.opacity = &opacity.source
        if atlas is not None:
            require(atlas.atlas.across.size == width and atlas.atlas.up.size == height, "atlas")
            mipmap.atlas = &atlas.atlas
        cdef int count = lay_out_levels(&mipmap.pyramid, width, height)
        mipmap.pyramid.tiles = <const uint16_t**> calloc(count, sizeof(uint16_t*))
        mipmap.states = <TileState*> calloc(count, sizeof(TileState))
        if not (mipmap.pyramid.tiles and mipmap.states):
            raise MemoryError()
        self.tile_count = count

    def __dealloc__(self):
        cdef int number
        for number in range(self.tile_count):
            if self.mipmap.states[number].owned:
                free(<void*> self.mipmap.pyramid.tiles[number])
        free(self.mipmap.pyramid.tiles)
        free(self.mipmap.states)

    def tiles_built(self):
        """How many on each level, from the largest."""
        cdef const Pyramid* pyramid = &self.mipmap.pyramid
        starts = [pyramid.levels[level].first_tile for level in range(FINEST, pyramid.last_level + 1)]
        return [
            sum([published(pyramid.tiles + <int> number) != NULL for number in range(start, end)])
            for start, end in zip(starts, [*starts[1:], self.tile_count])
        ]


cdef const Pyramid* pyramid_of(object data) except NULL:
    return &(<PyramidData?> data).mipmap.pyramid
