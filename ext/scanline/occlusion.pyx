"""Ambient occlusion at a fragment, interpolated between the four nodes of lattice.pxd that lie around it."""

from libc.math cimport fabs, fabsf, floor, ldexp, sqrtf
from libc.stdint cimport int64_t, uint8_t, uint64_t

from core.memory cimport require
from core.points cimport Point, pcross, pdot, point, pscale, psub, punit, read_point
from core.vector cimport (
    LANES, V3, any_lane, dot, first_bit, float_bits, from_bits, ilane, isplat, lane, lane_bits, lane_numbers, lt,
    rarely, set_ilane, shift_left, splat, splat3, to_float, to_int, v3, vabs, vf, vfloor, vi,
)
from raster._native.hierarchies cimport HierarchyData
from scanline.ambient_occlusion cimport AmbientOcclusion, Fragment
from scanline.lattice cimport (
    DEPTH_STEPS, LIGHT_STEPS, NORMAL_STEPS, WAYS, Column, Entry, Packed, Table, column_node, face_node, key_of,
    mixed_bits, recall, remember,
)
from scanline.openness cimport RAYS, Scenery
from scene.instance cimport Instance, corner_of

cimport cython


cdef enum:
    LEVELS = 41  # of the lattice. Each has twice the spacing of the one before, and serves twice as far from the eye.
    MIDDLE = 20
    DISTRUST = 6  # halvings of a node's weight for each step of its doubt, and for not being on the fragment's surface

# A node is on a fragment's own surface if it is this near to the tangent plane, in cells, and faces the same way.
cdef float SAME_HEIGHT = 0.4, SAME_WAY = 0.85
cdef double NARROW = 0.5  # cells. A face that is narrower has no nodes of its own, since there could be one a pixel.


cdef struct Level:
    double spacing  # in ray space
    double scale  # a point of lighting space is at scale·p + shift, in cells
    double shift[3]
    uint64_t kinds[6]  # of keys, by axis and sign


cdef struct Lattice:
    AmbientOcclusion occlusion  # first, so that its address is the whole's
    Scenery scenery
    Table table
    const Instance* instances
    Point origin  # in ray space
    Point world_origin  # of ray space
    double world_unit
    float per_square_distance  # 0 without perspective
    Level levels[LEVELS]


cdef struct Square:  # the four columns around a fragment
    const Level* level
    int axis, sign, u_axis, v_axis
    int64_t u, v  # of the first
    float normal[3]


cdef struct Mean:
    float light, weight  # both summed


cdef struct Nodes:  # a Node in each lane. This module is never built with more than four.
    vf light, depth
    V3 normal
    vi doubt


cdef inline Nodes unpacked(const Packed* nodes) noexcept nogil:
    cdef vi low = isplat(0), high = isplat(0)
    cdef int k
    for k in range(LANES):
        set_ilane(&low, k, <int> nodes[k].bits)
        set_ilane(&high, k, <int> (nodes[k].bits >> 32))
    cdef Nodes out
    out.light, out.depth = to_float(low & 0xffff), to_float(low >> 16) * splat(1.0 / <int> DEPTH_STEPS)
    out.normal = v3(signed_byte(high, 0), signed_byte(high, 1), signed_byte(high, 2))
    out.doubt = high >> 24
    return out


cdef inline vf signed_byte(vi word, int byte) noexcept nogil:
    return to_float(shift_left(word, 24 - 8 * byte) >> 24)


cdef inline float sum_of(vf a) noexcept nogil:
    return (lane(a, 0) + lane(a, 1)) + (lane(a, 2) + lane(a, 3))


cdef inline const Level* level_of(const Lattice* lattice, const float* p) noexcept nogil:
    if lattice.per_square_distance == 0:
        return lattice.levels + <int> MIDDLE
    cdef float ratio = (p[0] * p[0] + p[1] * p[1] + p[2] * p[2]) * lattice.per_square_distance
    cdef int steps = ((float_bits(ratio) >> 23) - 126) >> 1  # log₂ of the ratio's root, to the nearest
    return lattice.levels + min(max(<int> MIDDLE + steps, 0), <int> LEVELS - 1)


cdef inline Column column_of(const Lattice* lattice, const Square* square, int corner, int64_t height) noexcept nogil:
    cdef Column column
    column.axis, column.sign, column.origin = square.axis, square.sign, lattice.origin
    column.spacing, column.cell[square.axis] = square.level.spacing, height * square.sign
    column.cell[square.u_axis], column.cell[square.v_axis] = square.u + (corner & 1), square.v + (corner >> 1)
    return column


cdef Packed new_node(
    const Lattice* lattice, const Square* square, int corner, int64_t top, uint64_t key
) noexcept nogil:
    cdef Column column = column_of(lattice, square, corner, top)
    cdef Packed found = column_node(&lattice.scenery, &column)
    remember(&lattice.table, key, found)
    return found


cdef bint take_face_nodes(
    const Lattice* lattice, const Fragment* fragment, const Square* square, const int64_t* tops, int strangers,
    Packed* nodes,
) noexcept nogil:
    """Replace the nodes whose bits are in `strangers` by ones on the fragment's face. False if it is too narrow."""
    cdef const Instance* instance = lattice.instances + fragment.instance
    cdef Point corners[3]
    cdef Point edge
    cdef double longest = 0, least = NARROW * square.level.spacing
    cdef int k
    for k in range(3):
        corners[k] = pscale(psub(corner_of(instance, fragment.face, k), lattice.world_origin), 1 / lattice.world_unit)
    for k in range(3):
        edge = psub(corners[(k + 1) % 3], corners[k])
        longest = max(longest, pdot(edge, edge))
    cdef Point area = pcross(psub(corners[1], corners[0]), psub(corners[2], corners[0]))
    # A short face counts as narrow too: the mesh is fine, and its neighbours' nodes are as good as its own.
    if not (pdot(area, area) > least * least * longest and longest > 64 * least * least):
        return False
    cdef bint back = pdot(area, point(square.normal[0], square.normal[1], square.normal[2])) < 0
    cdef uint64_t key, kind = square.level.kinds[2 * square.axis + (square.sign < 0)]
    kind = mixed_bits(kind + (<uint64_t> fragment.instance << 32 | <uint64_t> fragment.face << 1 | back))
    cdef Column column
    for k in range(4):
        key = key_of(kind, square.u + (k & 1), square.v + (k >> 1), tops[k])
        if strangers >> k & 1 and not recall(&lattice.table, key, nodes + k):
            column = column_of(lattice, square, k, tops[k] - 1)
            nodes[k] = face_node(
                &lattice.scenery, &column, instance, fragment.face, corners, pscale(punit(area), 1 - 2 * back)
            )
            remember(&lattice.table, key, nodes[k])
    return True


cdef inline Mean mean_around(
    const Lattice* lattice, const Fragment* fragment, float aside_u, float aside_v
) noexcept nogil:
    """Of the four nodes around a point of the tangent plane, so many cells aside from the fragment."""
    cdef const Level* level = level_of(lattice, &fragment.position[0])
    cdef const float* n = &fragment.normal[0]
    cdef float size = sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2])
    cdef int axis = fabsf(n[1]) > fabsf(n[0])
    axis = 2 if fabsf(n[2]) > fabsf(n[axis]) else axis
    cdef int k, u_axis = 0 if axis == 2 else axis + 1, v_axis = 3 - axis - u_axis, sign = -1 if n[axis] < 0 else 1
    cdef double u = fragment.position[u_axis] * level.scale + level.shift[u_axis] + aside_u
    cdef double v = fragment.position[v_axis] * level.scale + level.shift[v_axis] + aside_v
    cdef double height = (fragment.position[axis] * level.scale + level.shift[axis]) * sign
    if rarely(not (size > <float> 1e-12 and fabs(u) + fabs(v) + fabs(height) < 1e15)):
        return Mean(light=LIGHT_STEPS, weight=1)
    cdef Square square
    square.level, square.axis, square.sign, square.u_axis, square.v_axis = level, axis, sign, u_axis, v_axis
    square.u, square.v = <int64_t> floor(u), <int64_t> floor(v)
    square.normal[0], square.normal[1], square.normal[2] = n[0], n[1], n[2]

    # A column in each lane. Each starts from half a cell to a cell and a half above the tangent plane.
    cdef float run = <float> -1 / fabsf(n[axis]), per_u = n[u_axis] * run, per_v = n[v_axis] * run
    height += per_u * aside_u + per_v * aside_v
    cdef vf to_u = to_float(lane_numbers() & 1) - splat(u - floor(u))
    cdef vf to_v = to_float(lane_numbers() >> 1) - splat(v - floor(v))
    cdef vf plane = splat(height - floor(height)) + (splat(per_u) * to_u + splat(per_v) * to_v)
    cdef vf top = vfloor(plane + splat(1.5))
    cdef vi rise = to_int(top)
    cdef uint64_t key, kind = level.kinds[2 * axis + (sign < 0)]
    cdef int64_t tops[4]
    cdef Packed nodes[4]
    for k in range(4):
        tops[k] = <int64_t> floor(height) + ilane(rise, k)
        key = key_of(kind, square.u + (k & 1), square.v + (k >> 1), tops[k])
        if rarely(not recall(&lattice.table, key, nodes + k)):
            nodes[k] = new_node(lattice, &square, k, tops[k], key)
    cdef Nodes found = unpacked(nodes)
    cdef vi strangers = lt(splat(SAME_HEIGHT), vabs(top - plane - found.depth))
    strangers = strangers | lt(dot(found.normal, splat3(n)), splat(SAME_WAY * <int> NORMAL_STEPS * size))
    if any_lane(strangers) and take_face_nodes(lattice, fragment, &square, tops, lane_bits(strangers), nodes):
        found, strangers = unpacked(nodes), isplat(0)

    cdef vf trust = from_bits(shift_left(isplat(127) - (found.doubt - strangers) * <int> DISTRUST, 23))
    cdef vf weight = (splat(1) - vabs(to_u)) * (splat(1) - vabs(to_v)) * trust
    return Mean(light=sum_of(weight * found.light), weight=sum_of(weight))


cdef float openness(const AmbientOcclusion* occlusion, const Fragment* fragment) noexcept nogil:
    cdef const Lattice* lattice = <const Lattice*> occlusion
    cdef Mean more, mean = mean_around(lattice, fragment, 0, 0)
    cdef int k
    # All four columns start inside a solid: in a groove finer than a cell, or where a pixel's centre is under a wall.
    if rarely(mean.weight * (2 << <int> DISTRUST) < 1):
        for k in range(4):
            more = mean_around(lattice, fragment, (k == 0) - (k == 1), (k == 2) - (k == 3))
            mean.light, mean.weight = mean.light + more.light, mean.weight + more.weight
    return mean.light / (mean.weight * <int> LIGHT_STEPS)


cdef class OcclusionData:
    """What a rasterizer needs to know of a `LatticeData`."""


@cython.final
cdef class LatticeData(OcclusionData):
    """For a raster.renderers.scanline.occlusion.Lattice, and its `table` of (2ⁿ,8) words, which start as zeros."""

    cdef Lattice lattice
    cdef tuple owners

    def __cinit__(
        self, HierarchyData hierarchy not None, source, const float[:, ::1] rays, const uint8_t[:, ::1] neighbors,
        uint64_t[:, ::1] table,
    ):
        cdef Lattice* lattice = &self.lattice
        cdef int sets = table.shape[0]
        require(sets > 1 and sets & (sets - 1) == 0 and table.shape[1] == 2 * WAYS, "the table")
        require(rays.shape[0] == RAYS and rays.shape[1] == 3, "the rays")
        require(neighbors.shape[0] == RAYS and neighbors.shape[1] == 4, "the neighbors")
        self.owners = hierarchy, rays, neighbors, table
        self.occlusion, lattice.occlusion.openness = &lattice.occlusion, openness
        lattice.table = Table(entries=<Entry*> &table[0, 0], shift=64 - first_bit(sets))
        cdef Scenery* scenery = &lattice.scenery
        scenery.hierarchy, scenery.directions, scenery.neighbors = &hierarchy.hierarchy, &rays[0, 0], &neighbors[0, 0]
        scenery.bounce, scenery.glow, scenery.half_way = source.bounce, source.glow, source.half_way
        scenery.up, scenery.level, scenery.contact = read_point(source.up), source.ground_level, source.contact
        lattice.instances, lattice.origin = hierarchy.scene.scene.instances, read_point(source.origin)
        lattice.world_origin, lattice.world_unit = read_point(source.space.origin), source.space.unit
        lattice.per_square_distance = source.per_square_distance

        cdef Point shift = psub(read_point(source.view_origin), lattice.origin)
        cdef double spacing = source.spacing, view_unit = source.view_unit
        cdef int number, k, step = source.step
        cdef Level* level
        for number in range(LEVELS):
            level = lattice.levels + number
            level.spacing = ldexp(spacing, number - <int> MIDDLE)
            level.scale = view_unit / level.spacing
            level.shift[0], level.shift[1] = shift.x / level.spacing, shift.y / level.spacing
            level.shift[2] = shift.z / level.spacing
            for k in range(6):
                level.kinds[k] = mixed_bits(<uint64_t> (step + 2 * number + 4096) << 3 | k)
