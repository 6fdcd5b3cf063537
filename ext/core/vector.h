/* Vector primitives on GCC/Clang vector types, declared for Cython in vector.pxd.
 *
 * vf and vi hold LANES floats or int32s, one for each pixel or triangle: 8 under AVX2, else 4 (NEON, SSE2).
 * f4 and i4 always hold 4, the components of one thing, and d2 two doubles.
 * A mask is a vi of all-ones and all-zeros lanes.
 *
 * Every primitive gives the same bits on every instruction set, on two conditions: the second argument of
 * vmin and vmax is never NaN, and the argument of a conversion to integer is in range.
 */
#pragma once
#include <stdint.h>
#include <string.h>

#if defined(__aarch64__)
#include <arm_neon.h>
#elif defined(__x86_64__)
#include <immintrin.h>
#else
#error "raster needs a 64-bit ARM or x86 processor"
#endif

#define PRIMITIVE static inline __attribute__((always_inline))
#if defined(__clang__)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vi){__VA_ARGS__})
#endif

/* A return type, for a long function that must be inlined so that its constant arguments specialise it. */
#define specialised __attribute__((always_inline)) void

#ifdef __AVX2__
#define LANES 8
#else
#define LANES 4
#endif

/* Aligned like their elements, so that they can sit in any struct and in memory from malloc. */
typedef float vf __attribute__((vector_size(4 * LANES), aligned(4)));
typedef int32_t vi __attribute__((vector_size(4 * LANES), aligned(4)));
typedef uint32_t vu __attribute__((vector_size(4 * LANES), aligned(4)));
typedef float f4 __attribute__((vector_size(16), aligned(4)));
typedef int32_t i4 __attribute__((vector_size(16), aligned(4)));
typedef double d2 __attribute__((vector_size(16), aligned(8)));

#define lane(v, i) ((v)[i])
#define set_lane(v, i, value) ((*(v))[i] = (value))
#define lt(a, b) ((a) < (b))
#define le(a, b) ((a) <= (b))
#define ule(a, b) ((vu)(a) <= (vu)(b)) /* as unsigned numbers, like umin */
#define eq(a, b) ((a) == (b))
#define rarely(condition) __builtin_expect(condition, 0)
#define assume(condition) ((condition) ? (void)0 : __builtin_unreachable())
#define read_again() __asm__ volatile("" ::: "memory") /* the compiler keeps nothing that it has loaded */
#define prefetch(p) __builtin_prefetch(p)
#define prefetch_far(p) __builtin_prefetch(p, 0, 2) /* into the second-level cache */
#define prefetch_to_write(p) __builtin_prefetch(p, 1)
#define bit_count(bits) __builtin_popcount(bits)
#define first_bit(bits) __builtin_ctzll(bits)               /* its position */
#define highest_bit(bits) (1 << (31 - __builtin_clz(bits))) /* its value */

PRIMITIVE vf load(const float *p) { return *(const vf *)p; }
PRIMITIVE vi iload(const int32_t *p) { return *(const vi *)p; }
PRIMITIVE f4 load4(const float *p) { return *(const f4 *)p; }
PRIMITIVE void store(float *p, vf v) { *(vf *)p = v; }
PRIMITIVE void istore(int32_t *p, vi v) { *(vi *)p = v; }
PRIMITIVE void store4(float *p, f4 v) { *(f4 *)p = v; }
PRIMITIVE vf splat(float x) { return x - (vf){0}; }
PRIMITIVE vi isplat(int32_t x) { return x - (vi){0}; }
PRIMITIVE f4 splat4(float x) { return (f4){x, x, x, x}; }
PRIMITIVE f4 make4(float a, float b, float c, float d) { return (f4){a, b, c, d}; }
PRIMITIVE d2 pair(double a, double b) { return (d2){a, b}; }
PRIMITIVE void store2(double *p, d2 v) { *(d2 *)p = v; }
PRIMITIVE vi bits(vf v) { return (vi)v; }
PRIMITIVE vf from_bits(vi v) { return (vf)v; }
PRIMITIVE int32_t float_bits(float x) { int32_t i; memcpy(&i, &x, 4); return i; }
PRIMITIVE float bits_float(int32_t i) { float x; memcpy(&x, &i, 4); return x; }
PRIMITIVE vf to_float(vi v) { return __builtin_convertvector(v, vf); }
PRIMITIVE vi to_int(vf v) { return __builtin_convertvector(v, vi); } /* towards zero */
PRIMITIVE f4 to_float4(i4 v) { return __builtin_convertvector(v, f4); }
PRIMITIVE i4 to_int4(f4 v) { return __builtin_convertvector(v, i4); }
PRIMITIVE vi shift_left(vi v, int n) { return (vi)((vu)v << n); }
PRIMITIVE vi ichoose(vi mask, vi a, vi b) { return b ^ (mask & (a ^ b)); }
PRIMITIVE vf choose(vi mask, vf a, vf b) { return (vf)ichoose(mask, (vi)a, (vi)b); }
PRIMITIVE vf keep(vi mask, vf a) { return (vf)(mask & (vi)a); }
PRIMITIVE f4 keep4(i4 mask, f4 a) { return (f4)(mask & (i4)a); }
PRIMITIVE vf vabs(vf a) { return (vf)((vi)a & INT32_MAX); }

/* One instruction, where ?: may be a branch. Neither argument is NaN, and the sign of a zero result is left open. */
#if defined(__aarch64__)
PRIMITIVE double lesser_double(double a, double b) { return __builtin_fmin(a, b); }
PRIMITIVE double greater_double(double a, double b) { return __builtin_fmax(a, b); }
#else
PRIMITIVE double lesser_double(double a, double b) { return a < b ? a : b; }
PRIMITIVE double greater_double(double a, double b) { return a > b ? a : b; }
#endif

#if defined(__aarch64__)
PRIMITIVE f4 min4(f4 a, f4 b) { return vminnmq_f32(a, b); }
PRIMITIVE f4 max4(f4 a, f4 b) { return vmaxnmq_f32(a, b); }
PRIMITIVE vf vfloor(vf a) { return vrndmq_f32(a); }
PRIMITIVE vf vsqrt(vf a) { return vsqrtq_f32(a); }
PRIMITIVE vi imin(vi a, vi b) { return vminq_s32(a, b); }
PRIMITIVE vi imax(vi a, vi b) { return vmaxq_s32(a, b); }
PRIMITIVE vi umin(vi a, vi b) { return (vi)vminq_u32((uint32x4_t)a, (uint32x4_t)b); }
PRIMITIVE uint64_t narrowed(vi mask) { return vget_lane_u64((uint64x1_t)vmovn_s32(mask), 0); }
PRIMITIVE int any_lane(vi mask) { return narrowed(mask) != 0; }
PRIMITIVE int all_lanes(vi mask) { return narrowed(mask) == UINT64_MAX; }
PRIMITIVE int32_t greatest(vi a) { return vmaxvq_s32(a); }
PRIMITIVE float least(vf a) { return vminnmvq_f32(a); }
PRIMITIVE int lane_bits(vi mask) { return vaddvq_s32(mask & (vi){1, 2, 4, 8}); }
#else
PRIMITIVE f4 min4(f4 a, f4 b) { return _mm_min_ps(a, b); }
PRIMITIVE f4 max4(f4 a, f4 b) { return _mm_max_ps(a, b); }
PRIMITIVE vf vfloor(vf a) { /* for |a| < 2³¹ */
    vf whole = to_float(to_int(a));
    return whole + to_float(a < whole);
}
#if LANES == 8
PRIMITIVE vf vsqrt(vf a) { return _mm256_sqrt_ps(a); }
PRIMITIVE vi imin(vi a, vi b) { return (vi)_mm256_min_epi32((__m256i)a, (__m256i)b); }
PRIMITIVE vi imax(vi a, vi b) { return (vi)_mm256_max_epi32((__m256i)a, (__m256i)b); }
PRIMITIVE vi umin(vi a, vi b) { return (vi)_mm256_min_epu32((__m256i)a, (__m256i)b); }
PRIMITIVE int lane_bits(vi mask) { return _mm256_movemask_ps((__m256)mask); }
#else
PRIMITIVE vf vsqrt(vf a) { return _mm_sqrt_ps(a); }
PRIMITIVE vi imin(vi a, vi b) { return ichoose(a < b, a, b); }
PRIMITIVE vi imax(vi a, vi b) { return ichoose(a < b, b, a); }
PRIMITIVE vi umin(vi a, vi b) { return ichoose((vu)a < (vu)b, a, b); }
PRIMITIVE int lane_bits(vi mask) { return _mm_movemask_ps((__m128)mask); }
#endif
PRIMITIVE int32_t greatest(vi a) {
#if LANES == 8
    a = imax(a, SHUFFLE(a, a, 4, 5, 6, 7, 0, 1, 2, 3));
    a = imax(a, SHUFFLE(a, a, 2, 3, 0, 1, 6, 7, 4, 5));
    return imax(a, SHUFFLE(a, a, 1, 0, 3, 2, 5, 4, 7, 6))[0];
#else
    a = imax(a, SHUFFLE(a, a, 2, 3, 0, 1));
    return imax(a, SHUFFLE(a, a, 1, 0, 3, 2))[0];
#endif
}
PRIMITIVE float least(vf a) {
    float found = a[0];
    for (int i = 1; i < LANES; i++) found = a[i] < found ? a[i] : found;
    return found;
}
PRIMITIVE int any_lane(vi mask) { return lane_bits(mask) != 0; }
PRIMITIVE int all_lanes(vi mask) { return lane_bits(mask) == (1 << LANES) - 1; }
#endif

/* splat_at reads a number into every lane, all_equal says whether LANES numbers are all `value`, and first_lane and
 * last_lane are for a mask that has some. An ARM core may have only two vector units, so these keep off them. */
#if defined(__aarch64__)
PRIMITIVE vf splat_at(const float *p) {
    float32x4_t v; /* GCC would load the number and then spread it */
    __asm__("ld1r {%0.4s}, %1" : "=w"(v) : "Q"(*p));
    return v;
}
PRIMITIVE int all_equal(const int32_t *p, int32_t value) {
    uint64_t halves[2], twice = (uint32_t)value * 0x100000001u;
    memcpy(halves, p, 8), memcpy(halves + 1, p + 2, 8);
    return !((halves[0] ^ twice) | (halves[1] ^ twice));
}
PRIMITIVE int first_lane(vi mask) { return __builtin_ctzll(narrowed(mask)) >> 4; }
PRIMITIVE int last_lane(vi mask) { return (63 - __builtin_clzll(narrowed(mask))) >> 4; }
#else
PRIMITIVE vf splat_at(const float *p) { return (vf)isplat(*(const int32_t *)p); }
PRIMITIVE int all_equal(const int32_t *p, int32_t value) { return all_lanes(iload(p) == isplat(value)); }
PRIMITIVE int first_lane(vi mask) { return __builtin_ctz(lane_bits(mask)); }
PRIMITIVE int last_lane(vi mask) { return 31 - __builtin_clz(lane_bits(mask)); }
#endif
PRIMITIVE vi isplat_at(const int32_t *p) { return (vi)splat_at((const float *)p); }

/* Which of a mask of lanes have a < b. Where one has a ≥ b, `least_gap` falls to a − b if that is less, as an unsigned
 * number. Only a gap below 2³¹ − 1 is the same on every processor, since saturating saves ARM an instruction. */
#if defined(__aarch64__)
PRIMITIVE vi below_noting_gap(vi lanes, vi a, vi b, vi *least_gap) {
    vi gap = vbslq_s32((uint32x4_t)lanes, vqsubq_s32(a, b), isplat(INT32_MAX));
    *least_gap = umin(*least_gap, gap);
    return gap < 0;
}
#else
PRIMITIVE vi below_noting_gap(vi lanes, vi a, vi b, vi *least_gap) {
    *least_gap = umin(*least_gap, (a - b) | ~lanes);
    return lanes & (a < b);
}
#endif

/* Lane i of the result is lane order[i] of v. */
PRIMITIVE vf permuted(vf v, vi order) {
#if defined(__aarch64__)
    return (vf)vqtbl1q_u8((uint8x16_t)v, (uint8x16_t)(order * 0x04040404 + 0x03020100)); /* a byte at a time */
#elif defined(__clang__)
    vf result = v;
    for (int i = 0; i < LANES; i++) result[i] = v[order[i]];
    return result;
#else
    return __builtin_shuffle(v, order);
#endif
}

/* Lane i of x, y and z goes to the three floats at p + 3i. */
PRIMITIVE void store_triples(float *p, vf x, vf y, vf z) {
#if defined(__aarch64__)
    float32x4x3_t triples = {{x, y, z}};
    vst3q_f32(p, triples);
#else
    for (int i = 0; i < LANES; i++) p[3 * i] = x[i], p[3 * i + 1] = y[i], p[3 * i + 2] = z[i];
#endif
}

/* Four vectors that are either one component of each lane, or the four components of each of four lanes. */
typedef struct { vf x, y, z, w; } Quad;

#if LANES == 8
PRIMITIVE vf vmin(vf a, vf b) { return _mm256_min_ps(a, b); }
PRIMITIVE vf vmax(vf a, vf b) { return _mm256_max_ps(a, b); }
PRIMITIVE vi lane_numbers(void) { return (vi){0, 1, 2, 3, 4, 5, 6, 7}; }
#define ZIP_LOW(a, b) SHUFFLE(a, b, 0, 8, 1, 9, 4, 12, 5, 13)
#define ZIP_HIGH(a, b) SHUFFLE(a, b, 2, 10, 3, 11, 6, 14, 7, 15)
#define ACROSS_ROW(v, i) SHUFFLE(v, v, i, i, i, i, i + 4, i + 4, i + 4, i + 4)
PRIMITIVE vf load_row(const float *const *rows, int i) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(load4(rows[i])), load4(rows[i + 4]), 1);
}
PRIMITIVE void store_row(float *base, intptr_t stride, int i, vf v) {
    store4(base + i * stride, _mm256_castps256_ps128(v));
    store4(base + (i + 4) * stride, _mm256_extractf128_ps(v, 1));
}
#else
PRIMITIVE vf vmin(vf a, vf b) { return min4(a, b); }
PRIMITIVE vf vmax(vf a, vf b) { return max4(a, b); }
PRIMITIVE vi lane_numbers(void) { return (vi){0, 1, 2, 3}; }
#define ZIP_LOW(a, b) SHUFFLE(a, b, 0, 4, 1, 5)
#define ZIP_HIGH(a, b) SHUFFLE(a, b, 2, 6, 3, 7)
#define ACROSS_ROW(v, i) SHUFFLE(v, v, i, i, i, i)
PRIMITIVE vf load_row(const float *const *rows, int i) { return load4(rows[i]); }
PRIMITIVE void store_row(float *base, intptr_t stride, int i, vf v) { store4(base + i * stride, v); }
#endif

PRIMITIVE Quad transposed(vf a, vf b, vf c, vf d) {
    vf p = ZIP_LOW(a, c), q = ZIP_LOW(b, d), r = ZIP_HIGH(a, c), s = ZIP_HIGH(b, d);
    return (Quad){ZIP_LOW(p, q), ZIP_HIGH(p, q), ZIP_LOW(r, s), ZIP_HIGH(r, s)};
}

/* Lane i of the result's x, y, z and w is the four floats at rows[i]. */
PRIMITIVE Quad gather_rows(const float *const *rows) {
    return transposed(load_row(rows, 0), load_row(rows, 1), load_row(rows, 2), load_row(rows, 3));
}

/* The same for the rows at base + index[i]·stride. */
PRIMITIVE Quad gather(const float *base, const int32_t *index, intptr_t stride) {
    const float *rows[LANES];
    for (int i = 0; i < LANES; i++) rows[i] = base + index[i] * stride;
    return gather_rows(rows);
}

/* a + (b·s + c·t), where lane i of a, b and c is the twelve floats at base + 12·index[i]. It takes one transposition,
 * where gathering first would take three. */
PRIMITIVE Quad gather_mixed(const float *base, const int32_t *index, vf s, vf t) {
    const float *a[LANES], *b[LANES], *c[LANES];
    for (int i = 0; i < LANES; i++) a[i] = base + index[i] * (intptr_t)12, b[i] = a[i] + 4, c[i] = a[i] + 8;
#define MIXED_ROW(i) (load_row(a, i) + (load_row(b, i) * ACROSS_ROW(s, i) + load_row(c, i) * ACROSS_ROW(t, i)))
    return transposed(MIXED_ROW(0), MIXED_ROW(1), MIXED_ROW(2), MIXED_ROW(3));
#undef MIXED_ROW
}

/* Every lane is the four floats at p. */
PRIMITIVE Quad spread(const float *p) {
    return (Quad){splat_at(p), splat_at(p + 1), splat_at(p + 2), splat_at(p + 3)};
}

/* Lane i of x, y, z and w goes to the four floats at base + i·stride. */
PRIMITIVE void scatter(float *base, intptr_t stride, vf x, vf y, vf z, vf w) {
    Quad rows = transposed(x, y, z, w);
    store_row(base, stride, 0, rows.x);
    store_row(base, stride, 1, rows.y);
    store_row(base, stride, 2, rows.z);
    store_row(base, stride, 3, rows.w);
}
