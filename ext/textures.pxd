# Sampling a material's maps, at LANES points or at one.
#
# In: texture coordinates, and how they change across a pixel. Out: four linear values a point.

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, uint16_t

from points cimport Point, padd, pscale, psub, punit
from scene_view cimport Level, SceneView, TextureView, corner_of
from vector cimport (
    LANES, any_lane, bits, choose, clamp, eq, f4, iload, isplat, istore, lane4, load4, load_texel, lt, make4,
    specialised, splat, splat4, store, store4, to_float, to_int, vf, vfloor, vmax, vmin,
)


cdef struct Footprint:
    float u, v
    float du_dx, dv_dx, du_dy, dv_dy  # across one pixel; all 0 samples the largest level


cdef struct Footprints:  # one in each lane
    vf u, v, du_dx, dv_dx, du_dy, dv_dy


cdef struct Taps:  # along one axis: the two texels around each lane's point, and the second one's share
    int32_t low[LANES]
    int32_t high[LANES]
    float share[LANES]


cdef inline Footprint footprint(
    const SceneView* scene, Py_ssize_t face, float b1, float b2, float db1_dx, float db2_dx, float db1_dy, float db2_dy
) noexcept nogil:
    """b1 and b2 are the weights of corners 1 and 2."""
    cdef const int32_t* index = scene.uv_index + 3 * face
    cdef const float* a = scene.uvs + 2 * index[0]
    cdef const float* b = scene.uvs + 2 * index[1]
    cdef const float* c = scene.uvs + 2 * index[2]
    cdef float u1 = b[0] - a[0], v1 = b[1] - a[1], u2 = c[0] - a[0], v2 = c[1] - a[1]
    cdef Footprint at
    at.u = a[0] + (b1 * u1 + b2 * u2)
    at.v = a[1] + (b1 * v1 + b2 * v2)
    at.du_dx = db1_dx * u1 + db2_dx * u2
    at.dv_dx = db1_dx * v1 + db2_dx * v2
    at.du_dy = db1_dy * u1 + db2_dy * u2
    at.dv_dy = db1_dy * v1 + db2_dy * v2
    return at


cdef inline vf level_of_detail(const TextureView* texture, const Footprints* at) noexcept nogil:
    """log₂ of the pixel's longer side in texels, within the pyramid."""
    cdef vf su = splat(texture.uv_scale[0] * texture.levels[0].width)
    cdef vf sv = splat(texture.uv_scale[1] * texture.levels[0].height)
    cdef vf ux = at.du_dx * su, vx = at.dv_dx * sv, uy = at.du_dy * su, vy = at.dv_dy * sv
    cdef vf square = vmax(ux * ux + vx * vx, vmax(uy * uy + vy * vy, splat(1)))
    # A float's bits rise as its logarithm does, to within 0.09 and exactly at powers of two.
    return vmin(to_float(bits(square) - 0x3f800000) * splat(0.5 / 8388608), splat(texture.last_level))


cdef inline vf within_image(const TextureView* texture, vf coordinate, int axis) noexcept nogil:
    coordinate = coordinate * splat(texture.uv_scale[axis]) + splat(texture.uv_offset[axis])
    if texture.clamp:
        return clamp(coordinate, 0, 1)
    coordinate = clamp(coordinate, -1e9, 1e9)
    return coordinate - vfloor(coordinate)


cdef inline specialised find_taps(const TextureView* texture, vf place, vf size, Taps* taps) noexcept nogil:
    cdef vf last = size - splat(1), zero = splat(0), low
    if texture.nearest:
        place = low = vfloor(vmin(place * size, last))
    else:
        place = place * size - splat(0.5)
        low = vfloor(place)
    store(taps.share, place - low)
    if texture.clamp:
        istore(taps.low, to_int(vmax(low, zero)))
        istore(taps.high, to_int(vmin(low + splat(1), last)))
    else:
        istore(taps.low, to_int(choose(lt(low, zero), last, low)))
        istore(taps.high, to_int(choose(eq(low, last), zero, low + splat(1))))


cdef inline f4 along_row(const uint16_t* row, const Taps* across, int i) noexcept nogil:
    cdef f4 a = load_texel(row + 4 * across.low[i]), b = load_texel(row + 4 * across.high[i])
    return (a - splat4(8388608)) + (b - a) * splat4(across.share[i])


cdef inline specialised bilinear(
    const TextureView* texture, const int32_t* levels, vf u, vf v, int count, float* out
) noexcept nogil:
    """Fill `count` rows of four, each from its own level."""
    cdef int32_t widths[LANES]
    cdef int32_t heights[LANES]
    cdef const Level* level
    cdef Taps across, up
    cdef f4 low, high
    cdef int i
    for i in range(LANES):
        widths[i], heights[i] = texture.levels[levels[i]].width, texture.levels[levels[i]].height
    find_taps(texture, u, to_float(iload(widths)), &across)
    find_taps(texture, v, to_float(iload(heights)), &up)
    for i in range(count):
        level = texture.levels + levels[i]
        low = along_row(level.texels + 4 * up.low[i] * level.width, &across, i)
        high = along_row(level.texels + 4 * up.high[i] * level.width, &across, i)
        store4(out + 4 * i, low + (high - low) * splat4(up.share[i]))


cdef inline specialised sample_lanes(
    const TextureView* texture, const Footprints* at, int count, float* out
) noexcept nogil:
    """Fill a row of four for each of the first `count` lanes."""
    cdef vf lod = splat(0) if texture.nearest else level_of_detail(texture, at)
    cdef vf u = within_image(texture, at.u, 0), v = within_image(texture, at.v, 1), share = lod - vfloor(lod)
    cdef int32_t levels[LANES]
    cdef float coarse[4 * LANES]
    cdef float shares[LANES]
    cdef f4 fine
    cdef int i
    istore(levels, to_int(lod))
    bilinear(texture, levels, u, v, count, out)
    if any_lane(lt(splat(0), share)):
        istore(levels, to_int(lod) + isplat(1))
        store(shares, share)
        bilinear(texture, levels, u, v, count, coarse)
        for i in range(count):
            fine = load4(out + 4 * i)
            store4(out + 4 * i, fine + (load4(coarse + 4 * i) - fine) * splat4(shares[i]))
    for i in range(count):
        store4(out + 4 * i, load4(out + 4 * i) * load4(texture.scale) + load4(texture.bias))


cdef inline f4 sample(const TextureView* texture, const Footprint* at) noexcept nogil:
    cdef Footprints lanes
    cdef float value[4]
    lanes.u, lanes.du_dx, lanes.du_dy = splat(at.u), splat(at.du_dx), splat(at.du_dy)
    lanes.v, lanes.dv_dx, lanes.dv_dy = splat(at.v), splat(at.dv_dx), splat(at.dv_dy)
    sample_lanes(texture, &lanes, 1, value)
    return load4(value)


cdef inline float dot4(f4 a, f4 b) noexcept nogil:
    cdef f4 product = a * b
    return lane4(product, 0) + lane4(product, 1) + lane4(product, 2)


cdef inline f4 unit4(f4 a) noexcept nogil:
    return a * splat4(<float> 1 / sqrtf(max(dot4(a, a), <float> 1e-30)))


cdef struct Tangents:
    f4 along_u, along_v  # unit directions in which a map's u and v grow on a face; zero if its uvs have no area


cdef inline Tangents face_tangents(const SceneView* scene, Py_ssize_t face, const TextureView* texture) noexcept nogil:
    cdef Footprint at = footprint(scene, face, 0, 0, 1, 0, 0, 1)
    cdef double u1 = <double> at.du_dx * texture.uv_scale[0], v1 = <double> at.dv_dx * texture.uv_scale[1]
    cdef double u2 = <double> at.du_dy * texture.uv_scale[0], v2 = <double> at.dv_dy * texture.uv_scale[1]
    cdef Point a = corner_of(scene, face, 0)
    cdef Point e1 = psub(corner_of(scene, face, 1), a), e2 = psub(corner_of(scene, face, 2), a)
    cdef double area = u1 * v2 - u2 * v1
    cdef double sign = (area > 0) - (area < 0)  # negative where the uvs are mirrored
    cdef Point t = punit(padd(pscale(e1, sign * v2), pscale(e2, -sign * v1)))
    cdef Point b = punit(padd(pscale(e1, -sign * u2), pscale(e2, sign * u1)))
    cdef Tangents tangents
    tangents.along_u = make4(t.x, t.y, t.z, 0)
    tangents.along_v = make4(b.x, b.y, b.z, 0)
    return tangents


cdef inline f4 bumped(f4 normal, const Tangents* tangents, f4 texel) noexcept nogil:
    """The unit `normal` turned by a normal map's texel. On either side of a face, the relief stands out."""
    cdef f4 t = unit4(tangents.along_u - normal * splat4(dot4(tangents.along_u, normal)))
    cdef f4 b = tangents.along_v - normal * splat4(dot4(tangents.along_v, normal))
    b = unit4(b - t * splat4(dot4(b, t)))
    cdef float rise = max(lane4(texel, 2), <float> 1e-3)
    return unit4(t * splat4(lane4(texel, 0)) + b * splat4(lane4(texel, 1)) + normal * splat4(rise))
