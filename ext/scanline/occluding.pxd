# Ambient occlusion over a batch.
#
# In: each Group's position and normal, before any map bends that. Out: its `openness`.

from core.vector cimport LANES, splat
from scanline.ambient_occlusion cimport AmbientOcclusion, Fragment
from scanline.band cimport Band
from scanline.fragments cimport Batch, Group, Shader, instance_number, lane_of
from scanline.screen cimport face_of
from scene.material cimport Material


cdef inline void find_openness(const Shader* shader, const Band* band, const Batch* batch) noexcept nogil:
    cdef const AmbientOcclusion* occlusion = shader.surroundings.occlusion
    cdef const Material* sole = shader.screen.scene.sole_material
    cdef const Material* material
    cdef Group* group
    cdef Fragment fragment
    cdef int g, i, k
    for g in range(batch.count):
        group = batch.groups + g
        group.openness = splat(1)
        for i in range(LANES):
            material = sole if sole else group.materials[i]
            if (<const float*> &group.weight)[i] == 0 or material.unlit[0] + material.unlit[1] + material.unlit[2] > 0:
                continue
            for k in range(3):
                fragment.position[k] = (<const float*> &group.surface.position)[k * LANES + i]
                fragment.normal[k] = (<const float*> &group.surface.normal)[k * LANES + i]
            fragment.instance, fragment.face = instance_number(band, group, i), face_of(lane_of(&group.tag, i))
            (<float*> &group.openness)[i] = occlusion.openness(occlusion, &fragment)
