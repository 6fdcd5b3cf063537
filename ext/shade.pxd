# Shade: turn a batch of fragments into linear light.
#
# In: Groups with their records, pixels and weights. Out: `color`, and `opacity` if `has_opacity`.
# Each step runs over the whole batch while it is in cache, so that the processor overlaps one group's square roots
# and divisions with the next's.

from libc.stdint cimport int32_t
from libc.string cimport memset

from interpolate cimport Rays, blend, find_geometry, find_normal, find_weights, intensity, view_rays
from lighting cimport LAMBERT, Lamp, alignment, fresnel_rise, highlight, incident
from maps cimport apply_maps, wire_share
from pipeline cimport FLAT, FRONT, GOURAUD, PHONG_SHADING, TAG_BITS, UNLIT, WIREFRAME, Band, Group, Pass, Record
from points cimport Point, padd, point, pscale
from scene_view cimport MIRRORED, MaterialView
from shadows cimport Receiver, load_receiver, receiver_visibility
from vector cimport (
    LANES, V3, Quad, clamp, dot, gather, load, lt, minus, plus, scaled, specialised, splat, splat3, spread, times, v3,
    vf, vmax, xyz,
)
from workers cimport DONE, STOPPED


cdef struct Reflectance:
    V3 base, diffuse, specular, emission  # base is all that does not come from a lamp, emission aside


cdef inline V3 grey(float level) noexcept nogil:
    return v3(splat(level), splat(level), splat(level))


cdef inline bint has_opacity(const Pass* job) noexcept nogil:
    return job.layered or job.shading.mode == WIREFRAME


cdef inline Quad material_row(const Pass* job, const Group* group, const float* row) noexcept nogil:
    """Each lane's copy of four floats of the first material."""
    if job.scene.face_material:
        return gather(row, <const int32_t*> &group.material, sizeof(MaterialView) // sizeof(float))
    return spread(row)


cdef inline specialised find_reflectance(const Pass* job, const Group* group, Reflectance* r) noexcept nogil:
    cdef const MaterialView* first = job.scene.materials
    cdef V3 ambient = times(xyz(material_row(job, group, first.ambient)), splat3(job.shading.ambient))
    r.base = plus(xyz(material_row(job, group, first.glow)), ambient)
    r.diffuse = xyz(material_row(job, group, first.diffuse))
    r.specular = xyz(material_row(job, group, first.specular))
    r.emission = xyz(material_row(job, group, first.emission))


cdef inline specialised interpolate_group(
    const Pass* job, const Record* records, Group* group, bint uniform, bint needs_geometry, bint whole_color
) noexcept nogil:
    find_weights(job, records, group, uniform)
    if needs_geometry:
        find_normal(job, records, group, uniform)
    elif whole_color:
        intensity(job, records, group, uniform, 0, &group.color)


cdef inline void find_materials(const Pass* job, Group* groups, int count) noexcept nogil:
    cdef Group* group
    cdef int g, i
    for g in range(count):
        group = groups + g
        if job.scene.face_material:
            for i in range(LANES):
                (<int32_t*> &group.material)[i] = job.scene.face_material[(<int32_t*> &group.tag)[i] >> TAG_BITS]
        group.shininess = material_row(job, group, job.scene.materials.diffuse).w
        if job.layered:
            group.opacity = material_row(job, group, job.scene.materials.glow).w


cdef inline void find_shadows(const Pass* job, const Group* groups, int count, float* visibility) noexcept nogil:
    """Fill (count, lamps, LANES)."""
    cdef const Group* group
    cdef const float* place
    cdef Receiver receiver
    cdef Point p
    cdef int g, i, k, tag, lamps = job.shading.lamp_count
    cdef bint mirrored
    memset(&receiver, 0, sizeof(Receiver))
    receiver.face = -1
    for g in range(count):
        group = groups + g
        for i in range(LANES):
            if (<const float*> &group.weight)[i] == 0:
                for k in range(lamps):
                    visibility[k * LANES + i] = 0
                continue
            tag = (<const int32_t*> &group.tag)[i]
            if tag >> TAG_BITS != receiver.face:
                mirrored = (job.scene.face_flags[tag >> TAG_BITS] & MIRRORED) != 0
                load_receiver(&receiver, &job.scene, tag >> TAG_BITS, (tag & FRONT) == mirrored, job.shading.mode == FLAT)
            place = <const float*> &group.position + i
            p = padd(job.view.origin, pscale(point(place[0], place[LANES], place[2 * LANES]), job.view.unit))
            receiver_visibility(
                &receiver, p, (<const float*> &group.b1)[i], (<const float*> &group.b2)[i], job.shading.shadows, lamps,
                visibility + i, LANES,
            )
        visibility += lamps * LANES


cdef inline void light_groups(const Pass* job, Group* groups, int count, const float* visibility) noexcept nogil:
    """The twin of raster.illumination.light_sums."""
    cdef Group* group
    cdef Lamp lamp
    cdef V3 light, color
    cdef vf strength, cosine, specular = splat(0), ior
    cdef int g, k, lamps = job.shading.lamp_count, model = job.shading.model if job.scene.shiny else LAMBERT
    cdef bint fresnel = job.scene.fresnel
    for g in range(count):
        groups[g].diffuse_sum = groups[g].specular_sum = grey(0)
        if fresnel:
            groups[g].fresnel_sum = grey(0)
    for k in range(lamps):
        lamp = job.shading.lamps[k]
        color = splat3(lamp.color)
        for g in range(count):
            group = groups + g
            strength = incident(&lamp, group.position, &light)
            if visibility:
                strength = strength * load(visibility + (g * lamps + k) * LANES)
            cosine = dot(group.normal, light)
            group.diffuse_sum = plus(group.diffuse_sum, scaled(color, vmax(cosine, splat(0)) * strength))
            if model == LAMBERT:
                continue
            specular = alignment(model, group.normal, group.to_eye, light, cosine)
            specular = highlight(specular, group.shininess, lt(splat(0), cosine)) * strength
            group.specular_sum = plus(group.specular_sum, scaled(color, specular))
            if fresnel:
                ior = material_row(job, group, job.scene.materials.specular).w
                group.fresnel_sum = plus(group.fresnel_sum, scaled(color, specular * fresnel_rise(cosine, ior)))


cdef inline void interpolate_terms(
    const Pass* job, const Record* records, const Group* group, const float* visibility, V3* body, V3* shine
) noexcept nogil:
    """Flat and Gouraud light that came in parts, so that maps and shadows can act on it at each pixel."""
    cdef V3 part
    cdef int term
    intensity(job, records, group, group.uniform, 0, body)
    intensity(job, records, group, group.uniform, 1, shine)
    for term in range(2, job.shading.lit_terms):
        intensity(job, records, group, group.uniform, term, &part)
        part = scaled(part, load(visibility + (term // 2 - 1) * LANES))
        if term & 1:
            shine[0] = plus(shine[0], part)
        else:
            body[0] = plus(body[0], part)


cdef inline void combine(
    const Pass* job, const Record* records, Group* groups, int count, const float* visibility
) noexcept nogil:
    """colour = body × tint + highlight × gloss + emission × glow"""
    cdef Group* group
    cdef Reflectance r
    cdef V3 body, shine, emission, tint
    cdef int g, mode = job.shading.mode
    cdef vf rising
    find_reflectance(job, groups, &r)
    for g in range(count):
        group = groups + g
        if job.scene.face_material:
            find_reflectance(job, group, &r)
        emission = r.emission
        if mode == PHONG_SHADING:
            body, shine = plus(r.base, times(r.diffuse, group.diffuse_sum)), times(r.specular, group.specular_sum)
            if job.scene.fresnel:
                rising = material_row(job, group, job.scene.materials.ambient).w
                shine = plus(shine, times(scaled(minus(grey(1), r.specular), rising), group.fresnel_sum))
        elif mode == UNLIT:
            body, shine = plus(r.base, r.diffuse), grey(0)
        else:
            interpolate_terms(job, records, group, visibility + g * job.shading.lamp_count * LANES, &body, &shine)
        if job.scene.colors and mode != GOURAUD:  # Gouraud has lit them at the vertices
            blend(records, group, group.uniform, job.scene.faces, 0, job.scene.colors, 4, &tint)
            body = times(body, tint)
        if job.scene.mapped:
            body, shine, emission = times(body, group.tint), times(shine, group.gloss), times(emission, group.glow)
        group.color = plus(plus(body, shine), emission)


cdef inline void draw_wires(const Pass* job, const Record* records, Group* groups, int count) noexcept nogil:
    """Lines are opaque, and lie over the surface."""
    cdef V3 ink = splat3(job.shading.wire_color)
    cdef vf share, opacity
    cdef Group* group
    cdef int g
    for g in range(count):
        group = groups + g
        share = wire_share(job, records, group)
        if job.shading.mode == WIREFRAME:
            group.color, group.opacity = ink, share
            continue
        if job.layered:
            opacity = clamp(group.opacity, 0, 1)
            group.opacity = opacity + share * (splat(1) - opacity)
            share = share / vmax(group.opacity, splat(1e-12))
        group.color = plus(minus(group.color, scaled(group.color, share)), scaled(ink, share))


cdef inline int shade(const Pass* job, const Band* band, Group* groups, int count) noexcept nogil:
    cdef const Record* records = band.records
    cdef float* visibility = <float*> band.scratch.visibility.data
    cdef int g, mode = job.shading.mode
    cdef bint shadows = job.shading.shadows != NULL, needs_geometry = shadows or mode == PHONG_SHADING
    cdef bint whole_color = job.shading.lit_terms == 1
    cdef Rays rays
    if not count:
        return DONE
    for g in range(count):
        if groups[g].uniform:
            interpolate_group(job, records, groups + g, True, needs_geometry, whole_color)
        else:
            interpolate_group(job, records, groups + g, False, needs_geometry, whole_color)
    if needs_geometry:
        rays = view_rays(job)
        for g in range(count):
            find_geometry(job, &rays, groups + g)
    if mode != WIREFRAME:
        if job.layered or not whole_color:
            find_materials(job, groups, count)
        if job.scene.mapped:
            apply_maps(job, records, groups, count)
        if shadows:
            find_shadows(job, groups, count, visibility)
        if mode == PHONG_SHADING and not job.shading.callback:
            light_groups(job, groups, count, visibility if shadows else NULL)
        elif mode == PHONG_SHADING and not job.shading.callback(job.shading.owner, groups, count, visibility):
            return STOPPED
        if not whole_color:
            combine(job, records, groups, count, visibility)
    if job.shading.wire_width > 0:
        draw_wires(job, records, groups, count)
    return DONE
