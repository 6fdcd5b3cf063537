/* Weighted sums of texels, declared for Cython in taps.pxd. They are whole numbers, so the same on every processor. */
#pragma once
#include "core/vector.h"

typedef uint32_t TexelSum __attribute__((vector_size(16)));

#define no_texels() ((TexelSum){0})

/* Add two neighbouring texels, of four uint16s each. The first one's share is in the low half of `shares`. */
PRIMITIVE TexelSum add_texels(TexelSum sum, const uint16_t *pair, const int32_t *shares) {
#if defined(__aarch64__)
    uint16x8_t texels = vld1q_u16(pair);
    uint16x4_t both = vld1_u16((const uint16_t *)shares); /* and four bytes more, which a Tap has */
    return vmlal_high_lane_u16(vmlal_lane_u16(sum, vget_low_u16(texels), both, 0), texels, both, 1);
#else
    __m128i texels = _mm_loadu_si128((const __m128i *)pair), both = _mm_cvtsi32_si128(*shares);
    both = _mm_shuffle_epi32(_mm_unpacklo_epi16(both, both), _MM_SHUFFLE(1, 1, 0, 0));
    __m128i low = _mm_mullo_epi16(texels, both), high = _mm_mulhi_epu16(texels, both);
    return sum + (TexelSum)_mm_unpacklo_epi16(low, high) + (TexelSum)_mm_unpackhi_epi16(low, high);
#endif
}

/* Halved, since SSE2 converts only signed numbers. */
PRIMITIVE f4 half_of(TexelSum sum) { return to_float4((i4)(sum >> 1)); }
