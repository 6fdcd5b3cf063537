# The faces that can cast a lamp's shadow, set up in its light space.
#
# In: a face. Out: a Caster, which rays are tested against, and its Outline, by which cells.pxd lists it.

from libc.math cimport copysign, fabs, sqrt
from libc.stdint cimport int32_t

from core.points cimport Bounds, Point, corner_along, greater, padd, pcross, pdot, point, point_at, pscale, psub
from core.vector cimport prefetch, specialised
from scanline.light_space cimport SIDE_PITCH, LightSpace, light_point, side_of, through_side, to_lamp
from scanline.outlines cimport Entry, Outline
from scene.geometry cimport Geometry
from scene.instance cimport Instance, has_uvs, material_of
from scene.material cimport OPACITY_MAP, Material, is_mostly_clear
from scene.pose cimport Affine, composed, moved, pulled_back


cdef enum:
    MAX_CORNERS = 8  # a triangle cut by four planes has seven
    AHEAD = 12  # faces, whose vertices are asked for early

cdef enum:  # in place of an Entry's code
    NO_SHADOW = -1
    ON_SEVERAL_SIDES = -2  # of the lamp's cube, so `outline_pieces` has yet to outline it


cdef struct Caster:
    # Its shadow is where a·x + b·y + c·z + d is positive for all four planes (a, b, c, d). The first three hold the
    # lamp and an edge. The last is the face's own, and gives the distance behind it.
    float planes[4][4]


cdef struct Face:
    int32_t instance, number


cdef struct Stage:  # what `set_up_caster` needs of an instance, worked out once
    const Instance* instance
    Affine to_light_space
    bint mirrored  # in light space, the clockwise side is the front
    const Bounds* receivers  # holds them all, counted from light space's origin along the world's axes; or NULL


cdef struct Aspect:  # of a face to the lamp, in light space
    Point corners[3]
    Point behind  # its unit normal, away from the lamp
    double area  # doubled
    double facing  # positive if the lamp sees the corners run counter-clockwise


cdef inline bint is_cut_out(const Instance* instance, int face) noexcept nogil:
    cdef const Material* material = material_of(instance, face)
    return material.faded or (material.maps[<int> OPACITY_MAP] != NULL and has_uvs(instance, face))


cdef inline Stage stage_of(const LightSpace* space, const Instance* instance, const Bounds* receivers) noexcept nogil:
    cdef Stage stage
    stage.instance, stage.receivers = instance, receivers
    cdef const Point* axes = &space.axes.rows[0]
    stage.mirrored = instance.mirrored != (pdot(pcross(axes[0], axes[1]), axes[2]) < 0)
    stage.to_light_space = composed(&space.axes, &instance.pose)
    stage.to_light_space.shift = light_point(space, instance.pose.shift)
    cdef int k
    for k in range(3):
        stage.to_light_space.rows[k] = pscale(stage.to_light_space.rows[k], 1 / space.unit)
    return stage


cdef inline void find_light_corners(const Stage* stage, Py_ssize_t face, Point* corners) noexcept nogil:
    cdef const int32_t* index = stage.instance.geometry.faces + 3 * face
    cdef int k
    for k in range(3):
        corners[k] = moved(&stage.to_light_space, point_at(stage.instance.geometry.positions, index[k]))


cdef inline specialised find_aspects(
    const LightSpace* space, const Stage* stage, int first, int count, Aspect* aspects
) noexcept nogil:
    """Of a run of faces. The loops are short, so that one face's waits overlap the next one's."""
    cdef const Geometry* geometry = stage.instance.geometry
    cdef Aspect* face
    cdef Point normal
    cdef Py_ssize_t later
    cdef int i, k
    for i in range(count):
        later = min(first + i + AHEAD, geometry.face_count - 1)
        for k in range(3):
            prefetch(geometry.positions + 3 * <Py_ssize_t> geometry.faces[3 * later + k])
        find_light_corners(stage, first + i, aspects[i].corners)
    for i in range(count):
        face = aspects + i
        normal = pcross(psub(face.corners[1], face.corners[0]), psub(face.corners[2], face.corners[0]))
        face.area = sqrt(pdot(normal, normal))
        face.facing = normal.z if space.distant else pdot(normal, to_lamp(space, face.corners[0]))
        face.behind = pscale(normal, -copysign(1, face.facing) / face.area)


cdef inline bint has_nothing_behind(const LightSpace* space, const Stage* stage, Point behind, Point on) noexcept nogil:
    """As a floor or a back wall has. `behind` is a face's unit normal away from the lamp, and `on` a point of it."""
    cdef Point normal = pulled_back(&space.axes, behind)
    return pdot(normal, corner_along(stage.receivers, normal)) - pdot(behind, on) < 1e-12


cdef inline void set_plane(float* plane, Point normal, double offset) noexcept nogil:
    plane[0], plane[1], plane[2], plane[3] = normal.x, normal.y, normal.z, offset


cdef inline float set_outline(Outline* outline, const Point* places) noexcept nogil:
    """Returns its top."""
    cdef int k
    for k in range(3):
        outline.x[k], outline.y[k] = places[k].x, places[k].y
    cdef double top = greater(greater(places[0].z, places[1].z), places[2].z)
    return top + 1e-6 * fabs(top)


cdef inline Point place_on_side(Point p, int side) noexcept nogil:
    """The twin of `find_places`, for a point as `through_side` gives it."""
    cdef double shrink = 1 / max(p.z, fabs(p.x) / 1.01, fabs(p.y) / 1.01, 1e-30)
    return point(p.x * shrink + side * SIDE_PITCH, p.y * shrink, -p.z)


cdef inline specialised set_up_caster(
    const LightSpace* space, const Stage* stage, int face, const Aspect* aspect, int number, Caster* caster,
    Outline* outline, Entry* entry,
) noexcept nogil:
    """`number` is the outline's."""
    cdef const Material* material = material_of(stage.instance, face)
    cdef bint cut_out = material.translucent and is_cut_out(stage.instance, face)
    entry.code = NO_SHADOW
    if (material.opacity < <float> 0.5 and not cut_out) or is_mostly_clear(material):
        return
    cdef Point corners[3]
    corners[0], corners[1], corners[2] = aspect.corners[0], aspect.corners[1], aspect.corners[2]
    cdef Point edge, normal = aspect.behind
    cdef double area = aspect.area, facing = aspect.facing
    # A lamp that lies in the face's plane, but for rounding, sees it edge-on.
    if not fabs(facing) > area * (1e-12 if space.distant else 1e-7 * space.height):
        return
    if material.single_sided and (facing < 0) != stage.mirrored:  # the lamp sees its back
        return
    cdef double offset, sign = copysign(1, facing)
    if area > 1e-3 and stage.receivers and has_nothing_behind(space, stage, normal, corners[0]):
        return
    set_plane(caster.planes[3], normal, -pdot(normal, corners[0]))
    cdef int k
    for k in range(3):
        edge = pscale(psub(corners[(k + 1) % 3], corners[k]), sign)
        normal = point(-edge.y, edge.x, 0) if space.distant else pcross(to_lamp(space, corners[k]), edge)
        offset = edge.y * corners[k].x - edge.x * corners[k].y if space.distant else -pdot(normal, corners[k])
        set_plane(caster.planes[k], normal, offset + 4e-7 * fabs(offset))  # to overlap the next face by a few roundings
    cdef int side = 0 if space.distant else side_of(pscale(to_lamp(space, corners[0]), -1))
    for k in range(0 if space.distant else 3):
        corners[k] = through_side(pscale(to_lamp(space, corners[k]), -1), side)
        if greater(fabs(corners[k].x), fabs(corners[k].y)) > 0.9999 * corners[k].z:
            entry.code = ON_SEVERAL_SIDES
            return
        corners[k] = place_on_side(corners[k], side)
    entry.top, entry.code = set_outline(outline, corners), 2 * number + cut_out


cdef inline double room_within(Point p, int border) noexcept nogil:
    """Negative past one of a side's four borders, each of which overlaps the next side a little."""
    cdef double along = p.x if border < 2 else p.y
    return 1.0001 * p.z + (along if border & 1 else -along)


cdef inline int outline_pieces(
    const LightSpace* space, const Stage* stage, int face, int side, int first, Outline* outlines, Entry* entries
) noexcept nogil:
    """Triangles that cover the part of a face on one side of the cube, numbered from `first`. Returns how many."""
    cdef Point rings[2][MAX_CORNERS]
    cdef Point* ring = rings[0]
    cdef Point* kept = rings[1]
    cdef Point a, b
    cdef double a_room, b_room
    cdef int i, border, count, total = 3
    find_light_corners(stage, face, ring)
    for i in range(3):
        ring[i] = through_side(pscale(to_lamp(space, ring[i]), -1), side)
    for border in range(4):
        count = 0
        for i in range(total):
            a, b = ring[i], ring[(i + 1) % total]
            a_room, b_room = room_within(a, border), room_within(b, border)
            if a_room >= 0 and count < MAX_CORNERS:
                kept[count] = a
                count += 1
            if (a_room >= 0) != (b_room >= 0) and count < MAX_CORNERS:
                kept[count] = padd(a, pscale(psub(b, a), a_room / (a_room - b_room)))
                count += 1
        ring, kept, total = kept, ring, count
    for i in range(total - 2):
        kept[0], kept[1], kept[2] = ring[0], ring[i + 1], ring[i + 2]
        for count in range(3):
            kept[count] = place_on_side(kept[count], side)
        entries[first + i].top = set_outline(outlines + first + i, kept)
        entries[first + i].code = 2 * (first + i) + is_cut_out(stage.instance, face)
    return max(total - 2, 0)
