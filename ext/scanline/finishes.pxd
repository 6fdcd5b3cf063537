# What metal, glass and the sky need to know of each fragment, beyond what the Phong family does.
#
# In: a Batch with its materials. Out: its Surfaces' finish and directions, ready for maps; and each group's Finish.

from libc.stdint cimport int32_t

from core.points cimport Point, point, pscale, punit
from core.vector cimport LANES, V3, gather_rows, iload, load, set_lane, set_lane3, vf, vi, xyz
from raster._native.modes cimport FLAT_SHADING, PHONG_SHADING
from scanline.band cimport Band
from scanline.fragments cimport Batch, Group, Shader, has_only, instance_at, lane_of
from scanline.interpolate cimport find_directions
from scanline.screen cimport face_of
from scene.instance cimport Instance, area_vector, corner_of
from scene.material cimport Material
from shading.surface cimport start_finish


cdef struct Finish:  # of each lane's material
    V3 diffuse, specular, ambient, mirror, transmission
    vf clear, fresnel
    vi microfacet, varied  # masks


cdef inline const Material* only_material(const Shader* shader, const Group* group) noexcept nogil:
    """That of every lane, or else NULL."""
    if shader.screen.scene.sole_material:
        return shader.screen.scene.sole_material
    return group.materials[0] if has_only(group, group.materials[0]) else NULL


cdef inline void read_finish(const Material** materials, Finish* finish) noexcept nogil:
    cdef const float* rows[5][LANES]
    cdef float values[2][LANES]
    cdef int32_t masks[2][LANES]
    cdef const Material* material
    cdef int i
    for i in range(LANES):
        material = materials[i]
        rows[0][i] = &material.diffuse[0]
        rows[1][i] = &material.specular[0]
        rows[2][i] = &material.ambient[0]
        rows[3][i] = &material.mirror[0]
        rows[4][i] = &material.transmission[0]
        values[0][i], values[1][i] = material.clear, <int> material.fresnel
        masks[0][i], masks[1][i] = -material.microfacet, -material.varied
    finish.diffuse, finish.specular = xyz(gather_rows(rows[0])), xyz(gather_rows(rows[1]))
    finish.ambient, finish.mirror = xyz(gather_rows(rows[2])), xyz(gather_rows(rows[3]))
    finish.transmission, finish.clear, finish.fresnel = xyz(gather_rows(rows[4])), load(values[0]), load(values[1])
    finish.microfacet, finish.varied = iload(masks[0]), iload(masks[1])


cdef inline void update_finish(
    const Shader* shader, const Group* group, const Material** known, Finish* finish
) noexcept nogil:
    """`known` is the material that `finish` has in every lane, or NULL."""
    cdef const Material* only = only_material(shader, group)
    cdef const Material* materials[LANES]
    cdef int i
    if known[0] and only == known[0]:
        return
    for i in range(LANES):
        materials[i] = only if only else group.materials[i]
    read_finish(materials, finish)
    known[0] = only


cdef inline void use_face_normals(const Shader* shader, const Band* band, const Batch* batch) noexcept nogil:
    cdef const Instance* instance
    cdef Group* group
    cdef Point corners[3]
    cdef Point normal = point(0, 0, 0)
    cdef int g, i, k, record = -1
    for g in range(batch.count):
        group = batch.groups + g
        for i in range(LANES):
            if lane_of(&group.record, i) != record:
                record, instance = lane_of(&group.record, i), instance_at(shader, band, group, i)
                for k in range(3):
                    corners[k] = corner_of(instance, face_of(lane_of(&group.tag, i)), k)
                normal = punit(area_vector(instance, corners))
                if lane_of(&group.tag, i) & shader.lit.other_side:
                    normal = pscale(normal, -1)
            set_lane3(&group.surface.normal, i, normal)


cdef inline void start_finishes(const Shader* shader, const Band* band, const Batch* batch) noexcept nogil:
    cdef const Material* only
    cdef Group* group
    cdef int g, i
    if shader.mode == FLAT_SHADING:
        use_face_normals(shader, band, batch)
    if shader.mode != PHONG_SHADING:
        find_directions(&shader.screen.view, batch)
    for g in range(batch.count):
        group = batch.groups + g
        only = only_material(shader, group)
        start_finish(&group.surface, only if only else group.materials[0])
        for i in range(0 if only else LANES):
            set_lane(&group.surface.metallic, i, group.materials[i].metallic)
            set_lane(&group.surface.roughness, i, group.materials[i].roughness)
            set_lane(&group.surface.transmission, i, group.materials[i].clear)
