# Near ties in depth, which snapping and rounding would settle differently from pixel to pixel.
#
# In: two of a band's faces whose nearness at a sample is within their *margin*. Out: which of them shows there.
# The margin is a small share of a pixel, so there are few such samples unless faces lie in one plane.

from libc.stdint cimport uint32_t

from core.vector cimport (
    any_lane, bits, from_bits, greatest, ichoose, ieq, iload, ilt, imin, isplat, le, rarely, splat, vabs, vf, vi, vmax,
)
from scanline.band cimport EMPTY, REMEMBERED_PAIRS, WIDEST_MARGIN, Band, Judgement, key_bias
from scanline.screen cimport BACK, Primitive, Screen, comes_before, face_of
from scanline.view cimport View
from scene.coplanar cimport BY_DEPTH, FIRST_ALONE, FIRST_SHOWS, NO_MEMORY, Side, Verdict, judge_sides


cdef inline vf margin_of(const View* view, vf per_x, vf per_y, vf nearest) noexcept nogil:
    """For a face whose nearness has these slopes, and reaches `nearest`: a move of 1/32 pixel, in any direction."""
    if view.exact_depth:
        return splat(0)
    cdef vf size = nearest + splat(view.back) if view.perspective else splat(1)
    return (vabs(per_x) + vabs(per_y) + size * splat(view.pixel_size)) * splat(1.0 / 32) + size * splat(1e-6)


cdef inline vi margin_in_keys(vf margin, vf farthest) noexcept nogil:
    """At least that margin anywhere on the face: floats are closest together at its farthest point."""
    farthest = vmax(farthest, splat(0))
    cdef vi steps = imin(bits(farthest + vmax(margin, splat(0))) - bits(farthest), isplat(WIDEST_MARGIN // 2 - 1))
    return steps + steps + 2


cdef inline vf nearness_of_keys(vi keys) noexcept nogil:
    return from_bits(((keys - key_bias(BACK)) >> 1) & 0x7fffffff)


cdef inline Side side_of(const Screen* screen, const Primitive* primitive) noexcept nogil:
    cdef Side side
    side.instance, side.face = screen.scene.instances + primitive.instance, face_of(primitive.tag)
    side.back = primitive.tag & BACK
    return side


cdef inline Verdict verdict_on(const Screen* screen, const Band* band, int a, int b, bint layers) noexcept nogil:
    """Of two records. The band remembers the latest pairs, since a pair meets at many samples."""
    cdef Judgement* known = band.ties.known + (<uint32_t> a * 17 + <uint32_t> b) % REMEMBERED_PAIRS
    cdef Side first, second
    if known.first != a or known.second != b:
        first, second = side_of(screen, band.primitives + a), side_of(screen, band.primitives + b)
        known.first, known.second = a, b
        known.verdict = judge_sides(&first, &second, screen.view.exact_depth, layers)
        band.ties.out_of_memory |= known.verdict == NO_MEMORY
    return known.verdict


cdef inline bint first_shows(Verdict verdict) noexcept nogil:
    return verdict == FIRST_SHOWS or verdict == FIRST_ALONE


cdef inline vi judge_owners(
    const Screen* screen, const Band* band, int id, vi owners, vi close, vi equal, vi wins
) noexcept nogil:
    """`wins`, corrected in the lanes that are too `close` for their keys to tell."""
    cdef Verdict verdict
    cdef vi mine
    cdef int owner
    while any_lane(close):
        owner = greatest(owners & close)
        mine, verdict = close & ieq(owners, isplat(owner)), verdict_on(screen, band, id, owner, False)
        close = close & ~mine
        if verdict != BY_DEPTH:
            wins = ichoose(mine, isplat(-first_shows(verdict)), wins)
        elif comes_before(band.primitives + id, band.primitives + owner):
            wins = wins | (mine & equal)
    return wins


cdef inline vi beats_owners(
    const Screen* screen, const Band* band, int id, float margin, vi keys, vi lanes, Py_ssize_t at
) noexcept nogil:
    """A mask of those `lanes` in which a record's keys win over what the z-buffer holds from `at` on."""
    cdef vi old = iload(band.keys + at), owners = iload(band.ids + at), wins = lanes & ilt(old, keys)
    cdef vi close = le(vabs(nearness_of_keys(keys) - nearness_of_keys(old)), splat(margin)) | ieq(keys, old)
    close = close & lanes & ~(ieq(old, isplat(EMPTY)) | ieq(owners, isplat(id)))
    # A twin's back has its front's key less 1. It loses without a look, as it would with one.
    close = close & ~ieq(keys + 1, old) if band.primitives[id].tag & BACK else close
    return judge_owners(screen, band, id, owners, close, ieq(keys, old), wins) if rarely(any_lane(close)) else wins
