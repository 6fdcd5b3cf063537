# Points on a surface, one in each lane, and what a material's maps do to them. Every renderer applies maps here.
#
# In: a place on a face, and the filtered texels there. Out: a Surface that is ready for reflection.pxd.

from libc.stdint cimport int32_t

from core.vector cimport (
    V3, Quad, choose, choose3, clamp, dot, grey, isplat, lane, minus, plus, scaled, splat, spread, unit, v3, vf, vi,
    vmax,
)
from core.vector4 cimport in_every_lane
from scene.geometry cimport Geometry
from scene.instance cimport Instance, corner_uv_in
from scene.material cimport (
    DIFFUSE_MAP, EMISSION_MAP, MAP_KINDS, METALLIC_MAP, NORMAL_MAP, OCCLUSION_MAP, OPACITY_MAP, ROUGHNESS_MAP,
    SHININESS_MAP, SPECULAR_MAP, TRANSMISSION_MAP, MapKind, Material, Texture,
)
from shading.probes cimport Footprint
from shading.tangents cimport FaceTangents, Tangents, find_face_tangents, tangents_at
from shading.texture cimport sample_point


cdef struct Surface:  # scanline/handover.pxd relies on the order of the first three
    V3 position  # in lighting space
    V3 normal, to_eye  # unit vectors; the normal is on the side that the eye sees
    vf shininess, opacity, ior
    V3 diffuse_factor, specular_factor, emission_factor  # from the maps, and 1 where there is none
    V3 vertex_color
    vf metallic, roughness
    vf transmission  # the material's `clear`, times its map
    vf occlusion  # the share of ambient and sky light that arrives


cdef struct Barycentrics:  # the weights of corners 1 and 2, and their change across a pixel
    vf b1, b2, db1_dx, db2_dx, db1_dy, db2_dy


cdef inline void start_finish(Surface* surface, const Material* material) noexcept nogil:
    """What the metallic-roughness model and the sky's light read, as it is before any map."""
    surface.metallic, surface.roughness = splat(material.metallic), splat(material.roughness)
    surface.transmission, surface.occlusion = splat(material.clear), splat(1)


cdef inline void start_surface(Surface* surface, const Material* material) noexcept nogil:
    """Everything but the geometry, as it is before any map."""
    surface.shininess, surface.opacity = splat(material.shininess), splat(material.opacity)
    surface.ior = splat(material.ior)
    surface.diffuse_factor = surface.specular_factor = surface.emission_factor = surface.vertex_color = grey(1)
    start_finish(surface, material)


cdef inline Footprint footprint(const Quad* uvs, const Barycentrics* at) noexcept nogil:
    """`uvs` holds u and v at the three corners, as x and y."""
    cdef vf u1 = uvs[1].x - uvs[0].x, v1 = uvs[1].y - uvs[0].y, u2 = uvs[2].x - uvs[0].x, v2 = uvs[2].y - uvs[0].y
    cdef Footprint place
    place.u, place.v = uvs[0].x + (at.b1 * u1 + at.b2 * u2), uvs[0].y + (at.b1 * v1 + at.b2 * v2)
    place.du_dx, place.dv_dx = at.db1_dx * u1 + at.db2_dx * u2, at.db1_dx * v1 + at.db2_dx * v2
    place.du_dy, place.dv_dy = at.db1_dy * u1 + at.db2_dy * u2, at.db1_dy * v1 + at.db2_dy * v2
    return place


cdef inline Footprint face_footprint(
    const Geometry* geometry, int uv_set, Py_ssize_t face, const Barycentrics* at
) noexcept nogil:
    """For lanes that all lie on one face, which has uvs."""
    cdef Quad uvs[3]
    cdef int k
    for k in range(3):
        uvs[k] = spread(corner_uv_in(geometry, uv_set, face, k))
    return footprint(uvs, at)


cdef inline float faded(
    float opacity, const Instance* instance, Py_ssize_t face, const Material* material, float b1, float b2
) noexcept nogil:
    """The opacity of a `faded` material at a point, given what its map leaves of it."""
    cdef const int32_t* corners = instance.geometry.faces + 3 * face
    cdef const float* alpha = instance.prototype.alpha
    cdef float first = alpha[corners[0]]
    cdef float here = first + (b1 * (alpha[corners[1]] - first) + b2 * (alpha[corners[2]] - first))
    opacity *= min(max(here, <float> 0), <float> 1)
    return <float> (opacity >= material.cutoff) if material.cutoff > 0 else opacity


cdef inline vf mapped_share(vf share, Quad texel, vi lanes) noexcept nogil:
    return choose(lanes, clamp(share * texel.w, 0, 1), share)


cdef inline void apply_map(Surface* surface, MapKind kind, Quad texel, vi lanes) noexcept nogil:
    """Any map but a normal map, in a mask of lanes."""
    cdef V3 color = v3(vmax(texel.x, splat(0)), vmax(texel.y, splat(0)), vmax(texel.z, splat(0)))
    if kind == DIFFUSE_MAP:
        surface.diffuse_factor = choose3(lanes, color, surface.diffuse_factor)
    elif kind == SPECULAR_MAP:
        surface.specular_factor = choose3(lanes, color, surface.specular_factor)
    elif kind == EMISSION_MAP:
        surface.emission_factor = choose3(lanes, color, surface.emission_factor)
    elif kind == OPACITY_MAP:
        surface.opacity = mapped_share(surface.opacity, texel, lanes)
    elif kind == SHININESS_MAP:
        surface.shininess = choose(lanes, clamp(surface.shininess * texel.w, 1, 1e6), surface.shininess)
    elif kind == METALLIC_MAP:
        surface.metallic = mapped_share(surface.metallic, texel, lanes)
    elif kind == ROUGHNESS_MAP:
        surface.roughness = mapped_share(surface.roughness, texel, lanes)
    elif kind == OCCLUSION_MAP:
        surface.occlusion = mapped_share(surface.occlusion, texel, lanes)
    elif kind == TRANSMISSION_MAP:
        surface.transmission = mapped_share(surface.transmission, texel, lanes)


cdef inline void apply_normal_map(Surface* surface, V3 along_u, V3 along_v, Quad texel, vi lanes) noexcept nogil:
    """On either side of a face, the relief stands out."""
    cdef V3 n = surface.normal
    cdef V3 t = unit(minus(along_u, scaled(n, dot(along_u, n)))), b = minus(along_v, scaled(n, dot(along_v, n)))
    b = unit(minus(b, scaled(t, dot(b, t))))
    cdef V3 bent = plus(plus(scaled(t, texel.x), scaled(b, texel.y)), scaled(n, vmax(texel.z, splat(1e-3))))
    surface.normal = choose3(lanes, unit(bent), n)


cdef inline void map_point(
    Surface* surface, const Instance* instance, Py_ssize_t face, const Material* material, const Barycentrics* at,
    int kinds,
) noexcept nogil:
    """Apply the maps whose bits are in `kinds`, at one point that is in every lane. The face has uvs."""
    cdef const Texture* texture
    cdef FaceTangents corners
    cdef Tangents here
    cdef Footprint place
    cdef Quad texel
    cdef int kind, uv_set = -1
    for kind in range(<int> MAP_KINDS):
        texture = material.maps[kind] if kinds >> kind & 1 else NULL
        if not texture:
            continue
        if texture.uv_set != uv_set:
            uv_set = texture.uv_set
            place = face_footprint(instance.geometry, uv_set, face, at)
        texel = sample_point(texture, &place)
        if kind == NORMAL_MAP:
            find_face_tangents(instance, face, texture, &corners)
            here = tangents_at(&corners, lane(at.b1, 0), lane(at.b2, 0))
            apply_normal_map(surface, in_every_lane(here.along_u), in_every_lane(here.along_v), texel, isplat(-1))
        else:
            apply_map(surface, <MapKind> kind, texel, isplat(-1))
