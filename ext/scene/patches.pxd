# A prototype's *flat patches*: faces of one material that touch, and lie in one plane. coplanar.pxd asks their size.
#
# In: a Prototype. Out: each face's patch. They are found the first time that coplanar faces overlap, which in most
# scenes is never.

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from core.points cimport Point, pcross, pdot, point_at, psub, punit
from scene.geometry cimport Geometry
from scene.instance cimport FlatPatch, Prototype


cdef extern from "core/system.h" nogil:
    void* atomic_read_pointer(void* const* place)
    void atomic_write_pointer(void** place, void* value)

cdef extern from *:
    const double SAME_PLANE "0.9998"  # the cosine between normals: 1.1°, which allows for rounding in a file

cdef enum:
    PROBES = 32  # a corner is compared with at most so many others, however many planes meet at its vertex


cdef inline Point own_area(const Geometry* geometry, Py_ssize_t face) noexcept nogil:
    """The face's normal in its own space, twice as long as its area."""
    cdef const int32_t* index = geometry.faces + 3 * face
    cdef Point first = point_at(geometry.positions, index[0])
    cdef Point second = point_at(geometry.positions, index[1]), third = point_at(geometry.positions, index[2])
    return pcross(psub(second, first), psub(third, first))


cdef inline uint64_t hash_of(Point p) noexcept nogil:
    cdef double parts[3]
    cdef uint64_t word, total = 0
    cdef int k
    parts[0], parts[1], parts[2] = p.x + 0.0, p.y + 0.0, p.z + 0.0  # −0 becomes 0
    for k in range(3):
        memcpy(&word, parts + k, 8)
        total = (total ^ word ^ word >> 32) * 0x9E3779B97F4A7C15ULL  # 2⁶⁴ over the golden ratio
    return total >> 32


cdef inline int first_of(FlatPatch* patches, int face) noexcept nogil:
    """Union-find, with path halving."""
    while patches[face].first_face != face:
        patches[face].first_face = patches[patches[face].first_face].first_face
        face = patches[face].first_face
    return face


cdef inline bint continues(const Prototype* prototype, Point place, Point normal, int face, int corner) noexcept nogil:
    """Whether an earlier corner, numbered through all faces, joins its face to one that has this place and normal."""
    cdef const Geometry* geometry = prototype.geometry
    cdef Point p = point_at(geometry.positions, geometry.faces[corner])
    if p.x != place.x or p.y != place.y or p.z != place.z:
        return False
    if prototype.face_material and prototype.face_material[face] != prototype.face_material[corner // 3]:
        return False
    return pdot(normal, punit(own_area(geometry, corner // 3))) > SAME_PLANE


cdef inline FlatPatch* find_patches(const Prototype* prototype) noexcept nogil:
    """NULL if there is no memory."""
    cdef const Geometry* geometry = prototype.geometry
    cdef size_t slot, slots = 4 * <size_t> geometry.face_count + PROBES
    cdef FlatPatch* patches = <FlatPatch*> calloc(geometry.face_count, sizeof(FlatPatch))
    cdef int32_t* corners = <int32_t*> calloc(slots, sizeof(int32_t))  # a hash table by place, of corners plus 1
    cdef Point place, normal
    cdef int face, corner, a, b
    if not (patches and corners):
        free(patches)
        free(corners)
        return NULL
    for face in range(geometry.face_count):
        patches[face].first_face, normal = face, punit(own_area(geometry, face))
        for corner in range(3 * face, 3 * face + 3):
            place = point_at(geometry.positions, geometry.faces[corner])
            slot = hash_of(place) * (slots - PROBES) >> 32
            for slot in range(slot, slot + PROBES):
                if not corners[slot]:
                    corners[slot] = corner + 1
                    break
                if continues(prototype, place, normal, face, corners[slot] - 1):
                    a, b = first_of(patches, face), first_of(patches, (corners[slot] - 1) // 3)
                    patches[max(a, b)].first_face = min(a, b)
                    break
    free(corners)
    for face in range(geometry.face_count):
        normal, patches[face].first_face = own_area(geometry, face), first_of(patches, face)
        patches[patches[face].first_face].area += sqrt(pdot(normal, normal))
    for face in range(geometry.face_count):
        patches[face].area = patches[patches[face].first_face].area
    return patches


cdef inline const FlatPatch* patches_of(const Prototype* prototype) noexcept nogil:
    """By face; or NULL if there is no memory. One thread finds them for all, and no fork comes meanwhile."""
    cdef void** place = <void**> &prototype.patches
    if not atomic_read_pointer(place):
        with gil:
            with cython.critical_section(<object> prototype.owner):
                if not atomic_read_pointer(place):
                    atomic_write_pointer(place, find_patches(prototype))
    return <const FlatPatch*> atomic_read_pointer(place)
