# Resolve: lay the surfaces over the background, encode, and write each output byte once.
#
# In: LANES pixels of one row. Out: whichever of the colour, linear and alpha images the canvas has.

from libc.stdint cimport uint8_t, uint32_t, uintptr_t
from libc.string cimport memcpy, memset

from core.vector cimport (
    LANES, V3, bits, choose, clamp, from_bits, grey, groups_in, load, lt, plus, scaled, set_lane, specialised, splat,
    splat3, store, store_triples, to_int, v3, vf,
)
from film.canvas cimport RUN, Canvas
from film.tone cimport displayed


cdef enum:
    # The sRGB table (raster/frame/canvas.py) is indexed by a float's exponent and its top 13 mantissa bits, from
    # 2⁻¹³, which is level 0.4. A step is at most 0.014 of a level, so rounding is within 0.507.
    SRGB_SHIFT = 10
    SRGB_FIRST = (127 - 13) << (23 - SRGB_SHIFT)
    SRGB_SIZE = (13 << (23 - SRGB_SHIFT)) + 1


cdef extern from *:
    const float BRIGHTEST "1e30f"  # of a sample's light, so that sums stay finite


cdef struct Pixels:  # what the surfaces add to them
    V3 light  # the mean over the samples, of which those with no surface count as 0
    V3 clamped  # the same with no sample above 1, so that a bright surface does not spill over its edge when encoded
    vf coverage


cdef inline Pixels bare_pixels() noexcept nogil:
    cdef Pixels pixels
    pixels.light = pixels.clamped = grey(0)
    pixels.coverage = splat(0)
    return pixels


cdef inline vf code_of(const uint8_t* srgb, vf value) noexcept nogil:
    """As the bits of the result: a place in the sRGB table counted from the float 0, or a linear level."""
    if srgb:
        return from_bits(bits(clamp(value, 1.0 / 8192, 1)) >> <int> SRGB_SHIFT)
    # The 2⁻¹⁰ keeps 0.1, 0.3 and 0.5, which fall on ties, from speckling as their last bit varies.
    return from_bits(to_int(clamp(value, 0, 1) * splat(255) + splat(0.5 + 1.0 / 1024)))


cdef inline V3 codes_of(const uint8_t* srgb, V3 rgb) noexcept nogil:
    return v3(code_of(srgb, rgb.x), code_of(srgb, rgb.y), code_of(srgb, rgb.z))


cdef inline uint32_t code_at(const V3* codes, int at) noexcept nogil:
    """That of byte `at` of the pixels. It is read from memory, where taking it out of a vector would cost more."""
    cdef const vf* channel = &codes.x if at % 3 == 0 else &codes.y if at % 3 == 1 else &codes.z
    return (<const uint32_t*> channel)[at // 3]


cdef inline specialised write_codes(const uint8_t* srgb, const V3* codes, uint8_t* out) noexcept nogil:
    """Write LANES pixels. In a loop of their own, the look-ups do not wait for the arithmetic before them."""
    cdef const uint8_t* table = <const uint8_t*> (<uintptr_t> srgb - SRGB_FIRST)
    cdef uint32_t words[LANES]
    cdef int i, byte
    if srgb:
        for i in range(3 * LANES // 4):  # four bytes a word; both architectures are little-endian
            words[i] = 0
            for byte in range(4):
                words[i] |= <uint32_t> table[code_at(codes, 4 * i + byte)] << 8 * byte
        for i in range(3 * LANES // 4):
            memcpy(out + 4 * i, words + i, 4)
    else:
        for byte in range(3 * LANES):
            out[byte] = code_at(codes, byte)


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


cdef inline void put_some(
    const Canvas* canvas, Py_ssize_t first, int count, V3 light, V3 clamped, vf coverage
) noexcept nogil:
    """The last pixels of a row, where a whole vector would spill into the next."""
    cdef float values[3 * LANES]
    cdef uint8_t encoded[3 * LANES]
    if canvas.color:
        encode(canvas.srgb, clamped, encoded)
        memcpy(canvas.color + 3 * first, encoded, 3 * count)
    if canvas.linear:
        store_triples(values, light.x, light.y, light.z)
        memcpy(canvas.linear + 3 * first, values, 3 * count * sizeof(float))
    if canvas.alpha:
        store(values, coverage)
        memcpy(canvas.alpha + first, values, count * sizeof(float))


cdef inline void put(const Canvas* canvas, int x, int y, const Pixels* pixels) noexcept nogil:
    """Write the LANES pixels from (x, y), or as many as the row has left."""
    cdef Py_ssize_t first = <Py_ssize_t> y * canvas.width + x
    cdef int i, count = min(<int> LANES, canvas.width - x)
    cdef vf coverage = pixels.coverage, uncovered = splat(1) - coverage, shadow = splat(0), straightening
    cdef V3 light = pixels.light, clamped = pixels.clamped, behind
    if canvas.ground_shadow:
        for i in range(LANES):
            set_lane(&shadow, i, canvas.ground_shadow[first + min(i, count - 1)])
        if canvas.transparent:
            coverage = coverage + uncovered * shadow
        uncovered = uncovered * (splat(1) - shadow)
    if canvas.transparent:  # straight alpha: an edge keeps the surface's own colour
        straightening = choose(lt(splat(1e-12), coverage), splat(1) / coverage, splat(0))
        light, clamped = scaled(light, straightening), scaled(clamped, straightening)
    else:
        behind = background_at(canvas, first, count)
        light = plus(light, scaled(behind, uncovered))
        clamped = plus(clamped, scaled(displayed(behind, canvas.neutral) if canvas.shows_sky else behind, uncovered))
    if count < LANES:
        put_some(canvas, first, count, light, clamped, coverage)
        return
    if canvas.color:
        encode(canvas.srgb, clamped, canvas.color + 3 * first)
    if canvas.linear:
        store_triples(canvas.linear + 3 * first, light.x, light.y, light.z)
    if canvas.alpha:
        store(canvas.alpha + first, coverage)


cdef inline void repeat_run(void* out, const void* run, size_t pixel_size, int count) noexcept nogil:
    cdef char* at = <char*> out
    while count >= RUN:
        memcpy(at, run, pixel_size * RUN)
        at, count = at + pixel_size * RUN, count - RUN
    memcpy(at, run, pixel_size * count)


cdef inline void put_background(const Canvas* canvas, int x, int end, int y) noexcept nogil:
    """Write the pixels of row y from x up to `end`, where there is no surface. Both are multiples of LANES."""
    cdef Py_ssize_t first = <Py_ssize_t> y * canvas.width + x
    cdef int i, count = min(end, canvas.width) - x
    cdef Pixels bare = bare_pixels()
    if count <= 0:
        return
    if canvas.ground_shadow or canvas.linear_photo or (canvas.photo and (canvas.linear or not canvas.srgb)):
        for i in range(groups_in(count)):
            put(canvas, x + i * LANES, y, &bare)
        return
    if canvas.alpha:
        memset(canvas.alpha + first, 0, count * sizeof(float))
    if canvas.linear:
        repeat_run(canvas.linear + 3 * first, canvas.linear_run, 3 * sizeof(float), count)
    if canvas.color and canvas.photo:
        memcpy(canvas.color + 3 * first, canvas.photo + 3 * first, 3 * count)
    elif canvas.color:
        repeat_run(canvas.color + 3 * first, canvas.background_run, 3, count)
