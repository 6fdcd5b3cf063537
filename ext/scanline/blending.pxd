# Blending the translucent layers over LANES neighbouring pixels, front to back at each sample.
#
# In: shaded layers from layers.pxd. Out: at each sample, a Veil of their light and of how much shows through them.
# Layers nearly always arrive in order, and then each is added as it comes. Otherwise a Stack keeps them all, and each
# sample sorts its own; the arithmetic is the same. An *overlay* blends only each instance's nearest layer.

from libc.math cimport fabsf
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy

from core.vector cimport (
    LANES, V3, eq, f4, grey, ilane, keep, keep4, lane, lane4, le, make4, plus, scaled, set_lane, set_lane3, splat,
    splat4, vf, vi,
)
from core.vector4 cimport as_point, largest, le4, scale4, widened4
from scanline.band cimport Band, nearness_in
from scanline.fill cimport keys_along
from scanline.screen cimport Screen, comes_before
from scanline.ties cimport first_shows, verdict_on
from scene.coplanar cimport BY_DEPTH, FIRST_ALONE, Verdict


cdef extern from *:
    const float OPAQUE_ENOUGH "1e-12f"  # nothing can show through less, and denormal numbers are slow

cdef enum:
    TWIN_SEARCH = 8  # layers before a face, among which its twin is looked for


cdef struct Layer:  # one face over the pixels of a Stack
    V3 color
    V3 stopped  # see glass.pxd
    vf opacity
    vi samples  # a bit for each at which it is in front of the opaque surface
    int record
    float margin


cdef struct Stack:  # the layers over one vector of pixels
    int first, count  # of its layers if it is disordered. Otherwise `first` is of its veils.
    int instance  # of its latest layer, in an overlay
    uint8_t disordered  # at some sample, a layer is not clearly behind the one before it; or an overlay mixes instances
    uint8_t uneven  # some layer covers only some of a pixel's samples, so each sample has a veil of its own


cdef struct Veil:  # the layers at one sample of each pixel
    V3 light
    vf clear


cdef struct Item:  # a layer at one sample of one pixel
    int32_t key
    const Layer* layer


cdef inline Veil no_veil() noexcept nogil:
    cdef Veil veil
    veil.light, veil.clear = grey(0), splat(1)
    return veil


cdef inline void add_behind(Veil* veil, V3 color, vf opacity, vi lanes, bint overlay) noexcept nogil:
    if overlay:
        lanes = lanes & eq(veil.clear, splat(1))
    cdef vf share = keep(lanes & le(splat(OPAQUE_ENOUGH), veil.clear), veil.clear * opacity)
    veil.light, veil.clear = plus(veil.light, scaled(color, share)), veil.clear - share


cdef inline Verdict verdict_between(const Screen* screen, const Band* band, Item a, Item b) noexcept nogil:
    if fabsf(nearness_in(a.key) - nearness_in(b.key)) > max(a.layer.margin, b.layer.margin):
        return BY_DEPTH
    return verdict_on(screen, band, a.layer.record, b.layer.record, True)


cdef inline bint is_over(const Screen* screen, const Band* band, Item a, Item b) noexcept nogil:
    cdef Verdict verdict = verdict_between(screen, band, a, b)
    if verdict != BY_DEPTH:
        return first_shows(verdict)
    if a.key != b.key:
        return a.key > b.key
    return comes_before(band.primitives + a.layer.record, band.primitives + b.layer.record)


cdef inline void sort_items(const Screen* screen, const Band* band, Item* items, int count, Item* spare) noexcept nogil:
    """A merge sort, nearest first, which is quick where the order is nearly right already."""
    cdef int half = count // 2, i = 0, j = half
    if count < 2:
        return
    sort_items(screen, band, items, half, spare)
    sort_items(screen, band, items + half, count - half, spare)
    if is_over(screen, band, items[half - 1], items[half]):
        return
    memcpy(spare, items, half * sizeof(Item))
    while i < half:
        if j == count or is_over(screen, band, spare[i], items[j]):
            items[i + j - half] = spare[i]
            i += 1
        else:
            items[i + j - half] = items[j]
            j += 1


cdef inline bint repeats_a_layer(const Screen* screen, const Band* band, const Item* items, int i) noexcept nogil:
    cdef int j
    for j in range(max(i - TWIN_SEARCH, 0), i):
        if verdict_between(screen, band, items[j], items[i]) == FIRST_ALONE:
            return True
    return False


cdef inline f4 color_in(const V3* colors, int pixel) noexcept nogil:
    return make4(lane(colors.x, pixel), lane(colors.y, pixel), lane(colors.z, pixel), 0)


cdef inline Veil blend_sorted(
    const Screen* screen, const Band* band, const Layer* layers, int count, int x, int y, int sample, Item* items,
    uint8_t* shown, V3* through,
) noexcept nogil:
    """`items` has room for twice `count`. For an overlay, `shown` has a 0 for each instance, and is left so.

    `through` is for a scene with glass (glass.pxd), and otherwise NULL.
    """
    cdef const Layer* layer
    cdef Veil veil = no_veil()
    cdef f4 light, clear, share
    cdef int pixel, i, listed, instance
    for pixel in range(LANES):
        listed, light, clear = 0, splat4(0), splat4(1)
        for i in range(count - 1, -1, -1):  # the likely nearest is the last
            if ilane(layers[i].samples, pixel) >> sample & 1:
                items[listed].key = ilane(keys_along(screen, band.records + layers[i].record, x + pixel, y, sample), 0)
                items[listed].layer = layers + i
                listed += 1
        sort_items(screen, band, items, listed, items + listed)
        for i in range(listed):
            layer, instance = items[i].layer, band.primitives[items[i].layer.record].instance
            if shown and shown[instance]:
                continue
            if largest(clear) >= OPAQUE_ENOUGH and not repeats_a_layer(screen, band, items, i):
                if shown:
                    shown[instance] = <float> 1 - lane(layer.opacity, pixel) < 1  # a hole in a cut-out does not count
                share = scale4(keep4(le4(splat4(OPAQUE_ENOUGH), clear), clear), lane(layer.opacity, pixel))
                light = light + color_in(&layer.color, pixel) * share
                clear = clear - (share * color_in(&layer.stopped, pixel) if through else share)
        for i in range(listed if shown else 0):
            shown[band.primitives[items[i].layer.record].instance] = False
        set_lane3(&veil.light, pixel, as_point(widened4(light)))
        set_lane(&veil.clear, pixel, lane4(clear, 0))
        if through:
            set_lane3(through, pixel, as_point(widened4(clear)))
    return veil
