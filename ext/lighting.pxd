# The compiled twin of raster/illumination.py, with one point in each lane.
#
# In: points and lamps in lighting space, and unit vectors. Out: the terms of the illumination model.
# Both files do the same float32 operations in the same order, and tests hold them to the same bytes.

from vector cimport (
    V3, all_lanes, any_lane, bits, choose, clamp, dot, eq, from_bits, greatest, highest_bit, ieq, isplat, keep, le,
    length, lt, minus, plus, scaled, shift_left, splat, splat3, to_float, to_int, vf, vi, vmax, vmin, vsqrt,
)


cdef enum:
    WHOLE_BITS = 10  # squaring doubles the relative error each time: 6e-5 after ten

cdef enum:
    DIRECTIONAL, POINT, SPOT

cdef enum:
    LAMBERT, PHONG, BLINN_PHONG


cdef struct Lamp:  # the fields of raster.scene.tables.Lamp
    int kind
    float color[3]
    float position[3]
    float attenuation[3]
    float axis[3]
    float cone_edge, cone_rate


cdef inline int read_lamp(Lamp* lamp, object fields) except -1:
    lamp.kind, color, position, attenuation, axis, lamp.cone_edge, lamp.cone_rate = fields
    cdef int i
    for i in range(3):
        lamp.color[i] = color[i]
        lamp.position[i] = position[i]
        lamp.attenuation[i] = attenuation[i]
        lamp.axis[i] = axis[i]
    return 0


cdef inline vf real_power(vf base, vf exponent) noexcept nogil:
    """For base in [0, 1]. Under 2⁻²⁴ it is 0."""
    # base = 2^octave · (1 + t), with 1 + t in [√½, √2). The polynomials interpolate at Chebyshev nodes.
    cdef vi octave = (bits(base) - 0x3f3504f3) >> 23
    cdef vf t = from_bits(bits(base) - shift_left(octave, 23)) - splat(1)
    cdef vf t2 = t * t
    cdef vf log2 = to_float(octave) + t * (
        (splat(1.44270044) + t * splat(-0.721195752))
        + t2 * ((splat(0.479925573) + t * splat(-0.366925771)) + t2 * (splat(0.316898187) + t * splat(-0.202289264)))
    )
    cdef vf y = exponent * choose(lt(splat(0), base), log2, splat(-1e30))
    cdef vi counts = le(splat(-24), y)
    # Adding 1.5·2²³ rounds to a whole number, which lands in the low bits.
    cdef vf rounded = y + splat(12582912)
    cdef vf f = keep(counts, y - (rounded - splat(12582912)))
    cdef vf mantissa = splat(1) + f * (
        (splat(0.693136734) + f * splat(0.240225301)) + (f * f) * (splat(0.0558382829) + f * splat(0.00965671029))
    )
    return keep(counts, from_bits(bits(mantissa) + shift_left(bits(rounded), 23)))


cdef inline int whole_exponent(float exponent) noexcept nogil:
    """The exponent if repeated squaring serves for it, and otherwise 0."""
    return <int> exponent if 1 <= exponent < (1 << WHOLE_BITS) and <int> exponent == exponent else 0


cdef inline vf faintest(vf exponent) noexcept nogil:
    """Below this base the power is under 2⁻²⁴, since log₂ s ≤ (s − 1)·log₂ e."""
    return splat(1) - splat(17) / vmax(exponent, splat(17))


cdef inline vf whole_power(vf base, int exponent, vf least, vi wanted) noexcept nogil:
    """`highlight` for a `whole_exponent` that every lane shares, and its `faintest`."""
    base = keep(wanted & le(least, base), vmin(base, splat(1)))  # which also keeps slow denormal numbers rare
    cdef vf result = base
    cdef int bit = highest_bit(exponent) >> 1
    while bit:
        result = result * result
        if exponent & bit:
            result = result * base
        bit >>= 1
    return result


cdef inline vf highlight(vf base, vf exponent, vi wanted) noexcept nogil:
    """base ** exponent to about 1e-4 of itself or 2⁻²⁴, for base clamped to [0, 1]; and 0 outside `wanted`."""
    base = clamp(base, 0, 1)
    wanted = wanted & le(faintest(exponent), base)
    if not any_lane(wanted):
        return splat(0)
    cdef vi count = to_int(clamp(exponent, 1, (1 << WHOLE_BITS) - 1)), whole = eq(to_float(count), exponent)
    if not any_lane(whole):
        return keep(wanted, real_power(base, exponent))
    cdef vf result = splat(1), factor = keep(wanted, base)
    cdef int bit = highest_bit(greatest(count))
    while bit:
        result = result * result * choose(ieq(count & bit, isplat(0)), splat(1), factor)
        bit >>= 1
    return result if all_lanes(whole) else choose(whole, result, keep(wanted, real_power(base, exponent)))


cdef inline vf power(vf base, vf exponent) noexcept nogil:
    return highlight(base, exponent, isplat(-1))


cdef inline vf incident(const Lamp* lamp, V3 position, V3* to_light) noexcept nogil:
    """The share of the lamp's light that arrives: f(d), times a spot's cone. Sets the unit vector towards it."""
    cdef vf distance, t, strength = splat(1)
    cdef V3 light = splat3(lamp.position)
    if lamp.kind != DIRECTIONAL:
        light = minus(light, position)
        distance = length(light)
        light = scaled(light, splat(1) / distance)
        if lamp.attenuation[1] != 0 or lamp.attenuation[2] != 0:
            t = splat(lamp.attenuation[1]) + distance * splat(lamp.attenuation[2])
            strength = splat(1) / vmax(splat(lamp.attenuation[0]) + distance * t, splat(1e-12))
        if lamp.kind == SPOT:
            t = clamp((dot(light, splat3(lamp.axis)) - splat(lamp.cone_edge)) * splat(lamp.cone_rate), 0, 1)
            strength = strength * (t * t * (splat(3) - (t + t)))
    to_light[0] = light
    return strength


cdef inline vf alignment(int model, V3 normal, V3 to_eye, V3 to_light, vf cosine) noexcept nogil:
    """s: R·V under PHONG, and N·H under BLINN_PHONG. `cosine` is N·L."""
    if model == PHONG:
        return dot(minus(scaled(normal, cosine + cosine), to_light), to_eye)
    cdef V3 half = plus(to_light, to_eye)
    return dot(normal, half) / length(half)


cdef inline vf fresnel(vf cosine, vf ior) noexcept nogil:
    """The share of unpolarised light that is reflected. `ior` is the far side's index over the near side's."""
    cdef vf c = clamp(cosine, 1e-6, 1)
    cdef vf g = vsqrt(vmax(ior * ior - splat(1) + c * c, splat(0)))
    cdef vf s = (g - c) / (g + c)
    cdef vf p = (c * (g + c) - splat(1)) / vmax(c * (g - c) + splat(1), splat(1e-6))
    return vmin(splat(0.5) * (s * s) * (splat(1) + p * p), splat(1))


cdef inline vf fresnel_rise(vf cosine, vf ior) noexcept nogil:
    """(F(θ) − F(0)) / (1 − F(0)), so that W(θ) = ks + (1 − ks)·rise."""
    cdef vf head_on = (ior - splat(1)) / (ior + splat(1))
    head_on = head_on * head_on
    return clamp((fresnel(cosine, ior) - head_on) / (splat(1) - head_on), 0, 1)
