# Cut-outs where a pixel holds one surface or none: in data buffers.
#
# In: one of a band's faces, and a pixel. Out: whether it is solid at one point of that pixel.

from libc.stdint cimport uint32_t

from core.vector cimport any_lane, isplat, lane, splat, vi
from raster._native.modes cimport NEAREST_FILTER
from scanline.band cimport Band, tag_of
from scanline.interpolate cimport Planes, Sight, Weights, find_weights, load_planes, sight_of
from scanline.maps cimport barycentrics, through_warp
from scanline.screen cimport Screen, face_of
from scene.instance cimport Instance, has_uvs, material_of
from scene.material cimport OPACITY_MAP, Material, Texture
from scene.warp cimport Spots, centers_of
from shading.probes cimport Footprint, is_minified, longer_side_squared, on_image
from shading.surface cimport Barycentrics, Surface, apply_map, face_footprint, faded
from shading.texture cimport sample_point


cdef inline float opacity_near(
    const Texture* texture, float opacity, const Footprint* pixel, float dx, float dy, bint filtered
) noexcept nogil:
    """At (dx, dy) from a pixel's centre."""
    cdef Footprint at = pixel[0]
    at.u = at.u + (at.du_dx * splat(dx) + at.du_dy * splat(dy))
    at.v = at.v + (at.dv_dx * splat(dx) + at.dv_dy * splat(dy))
    if not filtered:
        at.du_dx = at.dv_dx = at.du_dy = at.dv_dy = splat(0)
    cdef Surface surface
    surface.opacity = splat(opacity)
    apply_map(&surface, OPACITY_MAP, sample_point(texture, &at), isplat(-1))
    return lane(surface.opacity, 0)


cdef inline bint is_on_outline(const Texture* texture, const Footprint* pixel) noexcept nogil:
    """Whether one side of the pixel is mostly solid and the other mostly clear."""
    cdef float right = opacity_near(texture, 1, pixel, 1, 0, True) - opacity_near(texture, 1, pixel, -1, 0, True)
    cdef float down = opacity_near(texture, 1, pixel, 0, 1, True) - opacity_near(texture, 1, pixel, 0, -1, True)
    return right * right + down * down > <float> 0.25


cdef inline float jitter(uint32_t a, uint32_t b) noexcept nogil:
    """From −½ to ½, and evenly spread over any few pixels: the R2 sequence, of 2³²/ρ and 2³²/ρ² where ρ³ = ρ + 1."""
    return <float> (<uint32_t> (a * 3242174889U + b * 2447445414U) >> 8) / <float> 16777216 - <float> 0.5


cdef inline float mapped_opacity(
    const Texture* texture, float opacity, const Footprint* pixel, int x, int y
) noexcept nogil:
    """A filtered value would lose all that covers under half of a pixel, so this is the map at one point.

    On an outline, that is the pixel's centre. Finer detail could fall in step with the centres, so there the point is
    jittered.
    """
    cdef Footprint in_texels = on_image(texture, pixel)
    cdef float central = opacity_near(texture, opacity, pixel, 0, 0, False)
    if texture.filter == NEAREST_FILTER or not any_lane(is_minified(longer_side_squared(&in_texels))):
        return central
    cdef float jittered = opacity_near(texture, opacity, pixel, jitter(x, y), jitter(y, x), False)
    if (central >= <float> 0.5) == (jittered >= <float> 0.5) or is_on_outline(texture, pixel):
        return central
    return jittered


cdef inline bint is_solid(const Screen* screen, const Band* band, int id, int x, int y) noexcept nogil:
    """That takes any opacity, and ½ in the opacity map times the vertices' alpha; or else the material's cutoff."""
    cdef const Instance* instance = screen.scene.instances + band.primitives[id].instance
    cdef int tag = tag_of(band.records + id), face = face_of(tag)
    cdef const Material* material = material_of(instance, face)
    cdef const Texture* texture = material.maps[<int> OPACITY_MAP] if has_uvs(instance, face) else NULL
    cdef float opacity = material.opacity if material.cutoff > 0 else <float> (material.opacity > 0)
    if not (texture or material.faded):
        return opacity > 0
    cdef vi record = isplat(id)
    cdef Sight sight = sight_of(&screen.view, False)
    cdef Planes p
    cdef Weights weights
    load_planes(band.records, &record, True, &p)
    cdef Spots centers = centers_of(screen.view.warp, x, y)
    find_weights(&sight, &p, splat(lane(centers.x, 0)), splat(lane(centers.y, 0)), True, &weights)
    cdef Barycentrics at = barycentrics(&p, isplat(tag), weights.b1, weights.b2, weights.w)
    if screen.view.warp:
        through_warp(screen.view.warp, x, y, &at)
        at.db1_dx, at.db1_dy = splat(lane(at.db1_dx, 0)), splat(lane(at.db1_dy, 0))
        at.db2_dx, at.db2_dy = splat(lane(at.db2_dx, 0)), splat(lane(at.db2_dy, 0))
    cdef Footprint pixel
    if texture:
        pixel = face_footprint(instance.geometry, texture.uv_set, face, &at)
        opacity = mapped_opacity(texture, opacity, &pixel, x, y)
    if material.faded:
        opacity = faded(opacity, instance, face, material, lane(at.b1, 0), lane(at.b2, 0))
    return opacity >= <float> 0.5
