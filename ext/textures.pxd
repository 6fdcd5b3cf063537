# Sampling a material's maps, at LANES points or at one.
#
# In: texture coordinates, and how they change across a pixel. Out: four linear values a point.

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, uint16_t

from points cimport Point, padd, pscale, psub, punit
from scene_view cimport SceneView, TextureView, corner_of
from vector cimport (
    LANES, Quad, any_lane, bits, choose, clamp, eq, f4, gather, istore, lane4, load4, load_texel, lt, make4, prefetch,
    specialised, splat, splat4, store, store4, to_float, to_int, vf, vfloor, vi, vmax, vmin,
)


cdef struct Footprint:
    float u, v
    float du_dx, dv_dx, du_dy, dv_dy  # across one pixel; all 0 samples the largest level


cdef struct Footprints:  # one in each lane
    vf u, v, du_dx, dv_dx, du_dy, dv_dy


cdef struct Taps:  # the four texels around each lane's point on one level, and where it lies between them
    int32_t texels[4][LANES]
    float across[LANES]
    float up[LANES]


cdef struct Lookup:
    # Made in three steps: `choose_levels`, `find_texels` and `look_up`. Each waits long for its own arithmetic or
    # memory, so a caller with many look-ups takes all of them through one step before the next.
    vf u, v
    int32_t levels[LANES]
    Taps fine, coarse
    float share[LANES]  # of the coarse level
    const TextureView* texture
    Py_ssize_t blends  # whether any lane has a share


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


cdef inline specialised bracket(const TextureView* texture, vf place, vf size, vi* ends, float* share) noexcept nogil:
    """Along one axis: the texels on either side, and the second one's share."""
    cdef vf last = size - splat(1), zero = splat(0), low
    if texture.nearest:
        place = low = vfloor(vmin(place * size, last))
    else:
        place = place * size - splat(0.5)
        low = vfloor(place)
    store(share, place - low)
    if texture.clamp:
        ends[0], ends[1] = to_int(vmax(low, zero)), to_int(vmin(low + splat(1), last))
    else:
        ends[0], ends[1] = to_int(choose(lt(low, zero), last, low)), to_int(choose(eq(low, last), zero, low + splat(1)))


cdef inline specialised find_taps(const Lookup* lookup, int step, Taps* taps) noexcept nogil:
    cdef const TextureView* texture = lookup.texture
    cdef Quad level = gather(&texture.levels[step].width, lookup.levels, 4)
    cdef vi columns[2]
    cdef vi rows[2]
    cdef int k
    bracket(texture, lookup.u, level.x, columns, taps.across)
    bracket(texture, lookup.v, level.y, rows, taps.up)
    for k in range(4):
        istore(taps.texels[k], bits(level.z) + rows[k >> 1] * bits(level.w) + columns[k & 1])


cdef inline specialised choose_levels(const TextureView* texture, const Footprints* at, Lookup* lookup) noexcept nogil:
    cdef vf lod = splat(0) if texture.nearest else level_of_detail(texture, at), share = lod - vfloor(lod)
    lookup.u, lookup.v = within_image(texture, at.u, 0), within_image(texture, at.v, 1)
    istore(lookup.levels, to_int(lod))
    store(lookup.share, share)
    lookup.texture, lookup.blends = texture, any_lane(lt(splat(0), share))


cdef inline specialised find_texels(Lookup* lookup) noexcept nogil:
    find_taps(lookup, 0, &lookup.fine)
    if lookup.blends:
        find_taps(lookup, 1, &lookup.coarse)


cdef inline void prefetch_lookup(const Lookup* lookup) noexcept nogil:
    cdef const uint16_t* texels = lookup.texture.texels
    cdef const Taps* coarse = &lookup.coarse if lookup.blends else &lookup.fine
    cdef int i, k
    for i in range(LANES):
        for k in range(2):
            prefetch(texels + 4 * <Py_ssize_t> lookup.fine.texels[3 * k][i])
    for k in range(2):
        prefetch(texels + 4 * <Py_ssize_t> coarse.texels[3 * k][k * (LANES - 1)])


cdef inline f4 along_row(const uint16_t* texels, const Taps* taps, int first, int i) noexcept nogil:
    cdef f4 a = load_texel(texels + 4 * <Py_ssize_t> taps.texels[first][i])
    cdef f4 b = load_texel(texels + 4 * <Py_ssize_t> taps.texels[first + 1][i])
    return a + (b - a) * splat4(taps.across[i])


cdef inline f4 bilinear(const uint16_t* texels, const Taps* taps, int i) noexcept nogil:
    cdef f4 low = along_row(texels, taps, 0, i)
    return low + (along_row(texels, taps, 2, i) - low) * splat4(taps.up[i])


cdef inline specialised look_up(const Lookup* lookup, int count, float* rows) noexcept nogil:
    """A row of four for each of the first lanes. The 2²³ in each texel stays to the end, rounding to whole texels."""
    cdef const uint16_t* texels = lookup.texture.texels
    cdef f4 scale = load4(lookup.texture.scale), bias = load4(lookup.texture.bias)
    cdef f4 values[LANES]
    cdef int i
    for i in range(count):
        values[i] = bilinear(texels, &lookup.fine, i)
    if lookup.blends:
        for i in range(count):
            values[i] = values[i] + (bilinear(texels, &lookup.coarse, i) - values[i]) * splat4(lookup.share[i])
    for i in range(count):
        store4(rows + 4 * i, (values[i] - splat4(8388608)) * scale + bias)


cdef inline f4 sample(const TextureView* texture, const Footprint* at) noexcept nogil:
    cdef Footprints lanes
    cdef Lookup lookup
    cdef float value[4]
    lanes.u, lanes.du_dx, lanes.du_dy = splat(at.u), splat(at.du_dx), splat(at.du_dy)
    lanes.v, lanes.dv_dx, lanes.dv_dy = splat(at.v), splat(at.dv_dx), splat(at.dv_dy)
    choose_levels(texture, &lanes, &lookup)
    find_texels(&lookup)
    look_up(&lookup, 1, value)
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
