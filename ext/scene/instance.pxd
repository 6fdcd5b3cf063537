# A scene as every renderer reads it: a table of instances, each a geometry, a pose and materials. scenes.pyx fills it.
#
# A place on a surface is an instance, one of its geometry's faces, and the weights of that face's corners 1 and 2.

from libc.stdint cimport int32_t

from core.points cimport Bounds, Point, pcross, point, point_at, pscale, psub, punit
from scene.geometry cimport UNMAPPED, Geometry
from scene.material cimport Material
from scene.pose cimport Affine, NormalMatrix, moved


cdef struct Traits:  # whether any of some materials, or of some instances, is like this
    bint mapped, translucent, fresnel, shiny, emissive
    bint faded, single_sided
    bint microfacet, mirrors, glass, occluded  # metallic-roughness; any `mirror`; any `transmission`; an occlusion map
    bint has_specular_or_emission_map, has_vertex_colors, has_pixel_colors, has_color_maps, posed, stretched


cdef struct FlatPatch:  # see patches.pxd
    double area  # twice over, in the geometry's own space
    int first_face


cdef struct Prototype:  # what a mesh shares with its moved copies
    const Geometry* geometry
    const float* colors  # (V,4), or (F,4) if `colors_by_face`; or NULL
    const float* color_map  # of the first channel of `colors` once that is interpolated, or NULL
    bint colors_by_face
    const Material** materials
    const int32_t* face_material  # (F,) index into `materials`, or NULL if there is only one
    int material_count
    int single_sided_count  # of those
    const float* alpha  # (V,), for the materials that are `faded`; or NULL
    FlatPatch* patches  # (F,), or NULL until `patches_of` is first called
    void* owner  # the PrototypeData


cdef struct Instance:
    const Geometry* geometry
    const Prototype* prototype
    int prototype_number  # among the scene's
    bint posed  # the pose is not the identity
    bint mirrored  # in the world, the clockwise side is the front
    NormalMatrix normal_matrix
    Affine pose
    Bounds box  # holds it in the world


cdef struct Scene:
    const Instance* instances
    int instance_count
    Py_ssize_t own_vertex_count  # of the prototypes, however many instances each has
    const Material* sole_material  # of every face, or else NULL
    Bounds box  # holds them all
    Traits traits


cdef inline Point vertex_of(const Instance* instance, Py_ssize_t vertex) noexcept nogil:
    """In the world."""
    cdef Point p = point_at(instance.geometry.positions, vertex)
    return moved(&instance.pose, p) if instance.posed else p


cdef inline Point corner_of(const Instance* instance, Py_ssize_t face, int corner) noexcept nogil:
    return vertex_of(instance, instance.geometry.faces[3 * face + corner])


cdef inline Point area_vector(const Instance* instance, const Point* corners) noexcept nogil:
    """Towards the front of a face with these corners in the world, and twice as long as its area."""
    cdef Point area = pcross(psub(corners[1], corners[0]), psub(corners[2], corners[0]))
    return pscale(area, -1) if instance.mirrored else area


cdef inline Point normal_of(const Instance* instance, Py_ssize_t number) noexcept nogil:
    """One of the geometry's unit normals, in the world."""
    cdef const float* n = instance.geometry.normals + 3 * number
    if not instance.posed:
        return point(n[0], n[1], n[2])
    cdef const float* row
    cdef float parts[3]
    cdef int k
    for k in range(3):
        row = instance.normal_matrix.rows[k]
        parts[k] = row[0] * n[0] + row[1] * n[1] + row[2] * n[2]
    cdef Point normal = point(parts[0], parts[1], parts[2])
    return punit(normal) if instance.normal_matrix.stretches else normal


cdef inline Point corner_normal(const Instance* instance, Py_ssize_t face, int corner) noexcept nogil:
    return normal_of(instance, instance.geometry.normal_index[3 * face + corner])


cdef inline const float* corner_uv(const Geometry* geometry, Py_ssize_t face, int corner) noexcept nogil:
    """For a geometry that has uvs."""
    return geometry.uvs + 2 * <Py_ssize_t> geometry.uv_index[3 * face + corner]


cdef inline bint has_pixel_colors(const Prototype* prototype) noexcept nogil:
    """Whether it has colours that a vertex cannot be lit with, since they are only known at a pixel."""
    return prototype.colors_by_face or prototype.color_map != NULL


cdef inline const float* corner_color(const Instance* instance, Py_ssize_t face, int corner) noexcept nogil:
    """For a prototype that has colours."""
    cdef Py_ssize_t row = face if instance.prototype.colors_by_face else instance.geometry.faces[3 * face + corner]
    return instance.prototype.colors + 4 * row


cdef inline const Material* material_of(const Instance* instance, Py_ssize_t face) noexcept nogil:
    cdef const Prototype* prototype = instance.prototype
    return prototype.materials[prototype.face_material[face] if prototype.face_material else 0]


cdef inline const float* corner_uv_in(const Geometry* geometry, int uv_set, Py_ssize_t face, int corner) noexcept nogil:
    return geometry.uv_sets[uv_set] + 2 * <Py_ssize_t> geometry.uv_index[3 * face + corner]


cdef inline bint has_uvs(const Instance* instance, Py_ssize_t face) noexcept nogil:
    return not instance.geometry.face_flags[face] & UNMAPPED
