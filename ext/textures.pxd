# Sampling a material's maps at one point of one face.
#
# In: a face, barycentric weights, and how they change across a pixel. Out: four linear lanes.

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, uint16_t

from points cimport Point, padd, pscale, psub, punit
from scene_view cimport Level, SceneView, TextureView, corner_of
from vector cimport (
    f4, float_bits, floor4, i4, ichoose4, ilane4, ilt4, imake4, lane4, load4, load_texel, make4, max4, min4, splat4,
    to_float4, to_int4,
)


cdef struct Footprint:
    float u, v
    float du_dx, dv_dx, du_dy, dv_dy  # across one pixel; all 0 samples the largest level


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


cdef inline f4 mix4(f4 a, f4 b, float share) noexcept nogil:
    return a + (b - a) * splat4(share)


cdef inline f4 bilinear(const Level* level, int x0, int y0, int x1, int y1, float across, float up) noexcept nogil:
    cdef const uint16_t* low = level.texels + 4 * y0 * level.width
    cdef const uint16_t* high = level.texels + 4 * y1 * level.width
    return mix4(
        mix4(load_texel(low + 4 * x0), load_texel(low + 4 * x1), across),
        mix4(load_texel(high + 4 * x0), load_texel(high + 4 * x1), across),
        up,
    )


cdef inline float level_of_detail(const TextureView* texture, const Footprint* at) noexcept nogil:
    """log₂ of the pixel's longer side in texels, within the pyramid."""
    cdef float su = texture.uv_scale[0] * texture.levels[0].width, sv = texture.uv_scale[1] * texture.levels[0].height
    cdef f4 steps = make4(at.du_dx, at.dv_dx, at.du_dy, at.dv_dy) * make4(su, sv, su, sv)
    steps = min4(steps * steps, splat4(1e30))
    cdef float square = max(lane4(steps, 0) + lane4(steps, 1), lane4(steps, 2) + lane4(steps, 3))
    # A float's bits rise as its logarithm does, to within 0.09 and exactly at powers of two.
    cdef float lod = <float> (float_bits(square) - 0x3f800000) * <float> (0.5 / 8388608)
    return min(max(lod, <float> 0), <float> texture.last_level)


cdef inline f4 sample(const TextureView* texture, const Footprint* at) noexcept nogil:
    cdef float lod = 0 if texture.nearest else level_of_detail(texture, at)
    cdef const Level* fine = texture.levels + <int> lod
    cdef const Level* coarse = fine + 1
    cdef float u = at.u * texture.uv_scale[0] + texture.uv_offset[0]
    cdef float v = at.v * texture.uv_scale[1] + texture.uv_offset[1]
    # The lanes are u and v on the finer level, then on the coarser.
    cdef f4 place = min4(max4(make4(u, v, u, v), splat4(-1e9)), splat4(1e9))
    place = min4(max4(place, splat4(0)), splat4(1)) if texture.clamp else place - floor4(place)
    cdef i4 zero = imake4(0, 0, 0, 0), last = imake4(fine.width, fine.height, coarse.width, coarse.height) - 1
    place = place * to_float4(last + 1)
    cdef i4 low, high
    cdef f4 value, share
    if texture.nearest:
        low = to_int4(min4(place, to_float4(last)))
        value = load_texel(fine.texels + 4 * (ilane4(low, 1) * fine.width + ilane4(low, 0)))
    else:
        place = place - splat4(0.5)
        share = place - floor4(place)
        low = to_int4(floor4(place))
        high = ichoose4(ilt4(low, last), low + 1, last if texture.clamp else zero)
        low = ichoose4(ilt4(low, zero), zero if texture.clamp else last, low)
        value = bilinear(
            fine, ilane4(low, 0), ilane4(low, 1), ilane4(high, 0), ilane4(high, 1), lane4(share, 0), lane4(share, 1)
        )
        if lod > 0:
            value = mix4(value, bilinear(
                coarse, ilane4(low, 2), ilane4(low, 3), ilane4(high, 2), ilane4(high, 3), lane4(share, 2), lane4(share, 3)
            ), lod - <float> <int> lod)
    return value * load4(texture.scale) + load4(texture.bias)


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
