# Resolve: lay the surfaces over the background, encode, and write each output byte once.
#
# In: LANES pixels of one row, as linear light times coverage, and that coverage.
# Out: whichever of the colour, linear and alpha images were asked for.

from libc.stdint cimport uint8_t, uint32_t, uintptr_t
from libc.string cimport memcpy

from buffers cimport address
from vector cimport (
    LANES, V3, bits, choose, clamp, from_bits, groups_in, load, lt, plus, scaled, splat, splat3, store, to_int, v3, vf,
)


cdef enum:
    # The sRGB table (raster/frame/canvas.py) is indexed by a float's exponent and its top 13 mantissa bits, from
    # 2⁻¹³, which is level 0.4. A step is at most 0.014 of a level, so rounding is within 0.507.
    SRGB_SHIFT = 10
    SRGB_FIRST = (127 - 13) << (23 - SRGB_SHIFT)
    RUN = 64  # pixels in a ready-made run of the background


cdef struct Canvas:  # the fields of raster.frame.canvas.Canvas
    int width, height
    uint8_t* color  # (H,W,3), or NULL
    float* linear  # (H,W,3), or NULL
    float* alpha  # (H,W), or NULL
    const uint8_t* srgb  # the encoding table, or NULL to encode linearly
    const float* levels  # (256,) the linear value of each sRGB level
    bint transparent
    float background[3]
    const uint8_t* photo  # (H,W,3) sRGB background, or NULL
    const float* linear_photo  # (H,W,3), or NULL
    const float* veil  # (H,W) share of the background that a shadow on the ground hides, or NULL
    bint plain  # colour alone, on one opaque colour
    uint8_t background_run[3 * RUN]


cdef inline int read_canvas(Canvas* canvas, object source) except -1:
    canvas.width, canvas.height = source.size
    canvas.color = <uint8_t*> address(source.color)
    canvas.linear = <float*> address(source.linear)
    canvas.alpha = <float*> address(source.alpha)
    canvas.srgb = <uint8_t*> address(source.srgb)
    canvas.levels = <float*> address(source.levels)
    canvas.transparent = source.transparent
    canvas.background[0], canvas.background[1], canvas.background[2] = source.background
    canvas.photo = <uint8_t*> address(source.photo)
    canvas.linear_photo = <float*> address(source.linear_photo)
    canvas.veil = <float*> address(source.veil)
    canvas.plain = canvas.color and not (
        canvas.linear or canvas.alpha or canvas.transparent or canvas.photo or canvas.linear_photo or canvas.veil
    )
    cdef int group
    for group in range(groups_in(RUN)):
        encode(canvas.srgb, splat3(canvas.background), canvas.background_run + 3 * LANES * group)
    return 0


cdef inline vf code_of(const uint8_t* srgb, vf value) noexcept nogil:
    """As the bits of the result: a place in the sRGB table counted from the float 0, or a linear level."""
    if srgb:
        return from_bits(bits(clamp(value, 1.0 / 8192, 1)) >> <int> SRGB_SHIFT)
    # The 2⁻¹⁰ keeps 0.1, 0.3 and 0.5, which fall on ties, from speckling as their last bit varies.
    return from_bits(to_int(clamp(value, 0, 1) * splat(255) + splat(0.5 + 1.0 / 1024)))


cdef inline V3 codes_of(const uint8_t* srgb, V3 rgb) noexcept nogil:
    return v3(code_of(srgb, rgb.x), code_of(srgb, rgb.y), code_of(srgb, rgb.z))


cdef inline void write_codes(const uint8_t* srgb, const V3* codes, uint8_t* out) noexcept nogil:
    """Write LANES pixels. In a loop of their own, the look-ups do not wait for the arithmetic before them."""
    cdef const uint32_t* code = <const uint32_t*> codes
    cdef const uint8_t* table = <const uint8_t*> (<uintptr_t> srgb - SRGB_FIRST)
    cdef uint32_t word
    cdef int i, byte, at
    if srgb:
        for i in range(3 * LANES // 4):  # four bytes a store; both architectures are little-endian
            word = 0
            for byte in range(4):
                at = 4 * i + byte
                word |= <uint32_t> table[code[at % 3 * LANES + at // 3]] << 8 * byte
            memcpy(out + 4 * i, &word, 4)
    else:
        for at in range(3 * LANES):
            out[at] = code[at % 3 * LANES + at // 3]


cdef inline void encode(const uint8_t* srgb, V3 rgb, uint8_t* out) noexcept nogil:
    cdef V3 codes = codes_of(srgb, rgb)
    write_codes(srgb, &codes, out)


cdef inline uint8_t* color_at(const Canvas* canvas, int x, int y) noexcept nogil:
    return canvas.color + 3 * (<Py_ssize_t> y * canvas.width + x)


cdef inline V3 background_at(const Canvas* canvas, Py_ssize_t first, int count) noexcept nogil:
    if not canvas.photo and not canvas.linear_photo:
        return splat3(canvas.background)
    cdef float parts[3][LANES]
    cdef Py_ssize_t at
    cdef int i, c
    for i in range(LANES):
        at = 3 * (first + min(i, count - 1))
        for c in range(3):
            parts[c][i] = canvas.levels[canvas.photo[at + c]] if canvas.photo else canvas.linear_photo[at + c]
    return v3(load(parts[0]), load(parts[1]), load(parts[2]))


cdef inline void copy_lanes(void* out, const void* source, size_t size, int count) noexcept nogil:
    if count == LANES:  # a known length needs no call
        memcpy(out, source, size * LANES)
    else:
        memcpy(out, source, size * count)


cdef inline void put(const Canvas* canvas, int x, int y, V3 light, vf coverage) noexcept nogil:
    """Write the LANES pixels from (x, y), or as many as the row has left."""
    cdef Py_ssize_t first = <Py_ssize_t> y * canvas.width + x
    cdef int i, c, count = min(<int> LANES, canvas.width - x)
    cdef float parts[3][LANES]
    cdef uint8_t encoded[3 * LANES]
    cdef vf uncovered = splat(1) - coverage
    if canvas.veil:
        for i in range(LANES):
            parts[0][i] = canvas.veil[first + min(i, count - 1)]
        if canvas.transparent:
            coverage = coverage + uncovered * load(parts[0])
        uncovered = uncovered * (splat(1) - load(parts[0]))
    if canvas.transparent:  # straight alpha: an edge keeps the surface's own colour
        light = scaled(light, choose(lt(splat(1e-12), coverage), splat(1) / coverage, splat(0)))
    else:
        light = plus(light, scaled(background_at(canvas, first, count), uncovered))
    if canvas.color:
        encode(canvas.srgb, light, encoded)
        copy_lanes(canvas.color + 3 * first, encoded, 3, count)
    if canvas.linear:
        store(parts[0], light.x)
        store(parts[1], light.y)
        store(parts[2], light.z)
        for i in range(count):
            for c in range(3):
                canvas.linear[3 * (first + i) + c] = parts[c][i]
    if canvas.alpha:
        store(parts[0], coverage)
        copy_lanes(canvas.alpha + first, parts[0], sizeof(float), count)


cdef inline void put_background(const Canvas* canvas, int x, int end, int y) noexcept nogil:
    """Write the pixels of row y from x up to `end`, where there is no surface. Both are multiples of LANES."""
    cdef Py_ssize_t first = <Py_ssize_t> y * canvas.width + x
    cdef int i, count = min(end, canvas.width) - x
    if count <= 0:
        return
    if canvas.linear or canvas.veil or canvas.linear_photo or (canvas.photo and not canvas.srgb):
        for i in range(groups_in(count)):
            put(canvas, x + i * LANES, y, v3(splat(0), splat(0), splat(0)), splat(0))
        return
    if canvas.alpha:
        for i in range(count):
            canvas.alpha[first + i] = 0
    if not canvas.color:
        return
    if canvas.photo:
        memcpy(canvas.color + 3 * first, canvas.photo + 3 * first, 3 * count)
        return
    while count >= RUN:
        memcpy(canvas.color + 3 * first, canvas.background_run, 3 * RUN)
        first += RUN
        count -= RUN
    memcpy(canvas.color + 3 * first, canvas.background_run, 3 * count)
