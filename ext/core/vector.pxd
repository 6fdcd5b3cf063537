# Cython's view of vector.h, and three-component vectors with one point in each lane.
#
# Cython takes the vector types for scalars, so ordinary operators work on them. Compare with lt, le and eq, and
# pass constants through splat: a bare 0.1 is a C double.

from libc.stdint cimport int32_t, intptr_t, uint64_t

from core.points cimport Point, point


cdef extern from "core/vector.h" nogil:
    enum: LANES
    ctypedef void specialised
    ctypedef float vf
    ctypedef int vi
    ctypedef float f4
    ctypedef int i4
    ctypedef double d2
    ctypedef struct Quad:
        vf x, y, z, w

    float lane(vf v, int i)
    int ilane "lane"(vi v, int i)
    void set_lane(vf* v, int i, float value)
    void set_ilane "set_lane"(vi* v, int i, int value)
    vi lt(vf a, vf b)
    vi le(vf a, vf b)
    vi eq(vf a, vf b)
    vi ilt "lt"(vi a, vi b)
    vi ile "le"(vi a, vi b)
    vi ule(vi a, vi b)
    vi ieq "eq"(vi a, vi b)
    bint rarely(bint condition)
    void assume(bint condition)
    void read_again()
    void prefetch(const void* p)
    void prefetch_far(const void* p)
    void prefetch_to_write(const void* p)
    int bit_count(unsigned int bits)
    int first_bit(uint64_t bits)
    int highest_bit(unsigned int bits)

    vf load(const float* p)
    vi iload(const int32_t* p)
    void store(float* p, vf v)
    void istore(int32_t* p, vi v)
    vf splat(float x)
    vi isplat(int32_t x)
    vf splat_at(const float* p)
    vi isplat_at(const int32_t* p)
    vi lane_numbers()
    vi bits(vf v)
    vf from_bits(vi v)
    int32_t float_bits(float x)
    float bits_float(int32_t i)
    vf to_float(vi v)
    vi to_int(vf v)
    vi shift_left(vi v, int n)
    vf choose(vi mask, vf a, vf b)
    vi ichoose(vi mask, vi a, vi b)
    vf keep(vi mask, vf a)
    vf vabs(vf a)
    vf vsqrt(vf a)
    vf vfloor(vf a)
    vf vmin(vf a, vf b)
    vf vmax(vf a, vf b)
    vi imin(vi a, vi b)
    vi umin(vi a, vi b)
    vi imax(vi a, vi b)
    bint any_lane(vi mask)
    bint all_lanes(vi mask)
    bint all_equal(const int32_t* p, int32_t value)
    int first_lane(vi mask)
    int last_lane(vi mask)
    int32_t greatest(vi a)
    float least(vf a)
    int lane_bits(vi mask)  # bit i is set if lane i is
    vi below_noting_gap(vi lanes, vi a, vi b, vi* least_gap)
    vf permuted(vf v, vi order)
    void store_triples(float* p, vf x, vf y, vf z)
    Quad gather_rows(const float** rows)
    Quad gather(const float* base, const int32_t* index, intptr_t stride)
    Quad gather_mixed(const float* base, const int32_t* index, vf s, vf t)
    Quad spread(const float* p)
    void scatter(float* base, intptr_t stride, vf x, vf y, vf z, vf w)

    float lane4 "lane"(f4 v, int i)
    int ilane4 "lane"(i4 v, int i)
    i4 lt4 "lt"(f4 a, f4 b)
    f4 load4(const float* p)
    void store4(float* p, f4 v)
    f4 splat4(float x)
    f4 make4(float a, float b, float c, float d)
    i4 to_int4(f4 v)
    f4 keep4(i4 mask, f4 a)
    f4 min4(f4 a, f4 b)
    f4 max4(f4 a, f4 b)

    double lane2 "lane"(d2 v, int i)
    d2 pair(double a, double b)
    void store2(double* p, d2 v)


cdef struct V3:
    vf x, y, z


cdef inline int groups_in(int count) noexcept nogil:
    """How many vectors hold `count` things."""
    return <unsigned int> (count + LANES - 1) // <unsigned int> LANES


cdef inline V3 v3(vf x, vf y, vf z) noexcept nogil:
    cdef V3 v
    v.x = x
    v.y = y
    v.z = z
    return v


cdef inline V3 splat3(const float* p) noexcept nogil:
    return v3(splat(p[0]), splat(p[1]), splat(p[2]))


cdef inline V3 splat_point(Point p) noexcept nogil:
    return v3(splat(p.x), splat(p.y), splat(p.z))


cdef inline Point point_in_lane(const V3* v, int i) noexcept nogil:
    return point(lane(v.x, i), lane(v.y, i), lane(v.z, i))


cdef inline void set_lane3(V3* v, int i, Point p) noexcept nogil:
    set_lane(&v.x, i, p.x)
    set_lane(&v.y, i, p.y)
    set_lane(&v.z, i, p.z)


cdef inline V3 grey(float level) noexcept nogil:
    return v3(splat(level), splat(level), splat(level))


cdef inline V3 xyz(Quad q) noexcept nogil:
    return v3(q.x, q.y, q.z)


cdef inline V3 plus(V3 a, V3 b) noexcept nogil:
    return v3(a.x + b.x, a.y + b.y, a.z + b.z)


cdef inline V3 minus(V3 a, V3 b) noexcept nogil:
    return v3(a.x - b.x, a.y - b.y, a.z - b.z)


cdef inline V3 times(V3 a, V3 b) noexcept nogil:
    return v3(a.x * b.x, a.y * b.y, a.z * b.z)


cdef inline V3 scaled(V3 a, vf factor) noexcept nogil:
    return v3(a.x * factor, a.y * factor, a.z * factor)


cdef inline V3 choose3(vi mask, V3 a, V3 b) noexcept nogil:
    return v3(choose(mask, a.x, b.x), choose(mask, a.y, b.y), choose(mask, a.z, b.z))


cdef inline V3 negated(V3 a, vi sign) noexcept nogil:
    """In the lanes where `sign` is the top bit alone. It is 0 in the others."""
    return v3(from_bits(bits(a.x) ^ sign), from_bits(bits(a.y) ^ sign), from_bits(bits(a.z) ^ sign))


cdef inline vf dot(V3 a, V3 b) noexcept nogil:
    return a.x * b.x + a.y * b.y + a.z * b.z


cdef inline vf length(V3 a) noexcept nogil:
    """Never 0, so that it can divide."""
    return vsqrt(vmax(dot(a, a), splat(1e-30)))


cdef inline V3 unit(V3 a) noexcept nogil:
    return scaled(a, splat(1) / length(a))


cdef inline vf clamp(vf a, float low, float high) noexcept nogil:
    """NaN gives `low`."""
    return vmin(vmax(a, splat(low)), splat(high))


cdef inline V3 clamp3(V3 a, float low, float high) noexcept nogil:
    return v3(clamp(a.x, low, high), clamp(a.y, low, high), clamp(a.z, low, high))
