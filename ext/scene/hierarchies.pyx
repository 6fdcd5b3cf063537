"""Builds a scene's Hierarchy (bvh.pxd): each instance's parts at its pose, and a tree over them."""

from libc.math cimport fabs, ldexp
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memset

from core.memory cimport Buffer, claim, release, require
from core.points cimport (
    Bounds, Point, center_of, is_empty, padded, pcross, pdot, plargest, point, pscale, psub, read_point,
)
from core.vector4 cimport as_d4, as_point
from raster._native.bvhs cimport BvhData
from raster._native.scenes cimport SceneData
from scene.bvh cimport Bvh, Hierarchy, Part, PlacedPart
from scene.coplanar cimport SHARE_OF_FACE, SHARE_OF_MODEL
from scene.instance cimport Instance
from scene.pose cimport Affine, identity, is_identity, moved, moved_bounds
from scene.sah cimport MEDIAN_SAMPLES, Builder, Item, Run, build_tree, digested, median_of, set_item, take_run

cimport cython


cdef enum:
    MOST_STRETCH = 1024  # of a pose, one direction against another. Undoing it magnifies a ray's rounding as much.

cdef double SMALLEST = 1e-20  # of a part, in ray space. Rays would overflow float32 in a smaller one's local space.


cdef inline double largest_entry(const Affine* map) noexcept:
    return max(plargest(map.rows[0]), plargest(map.rows[1]), plargest(map.rows[2]))


cdef inline Affine scaled_linear(const Affine* map, double factor) noexcept:
    """With no shift."""
    cdef Affine result = identity()
    cdef int k
    for k in range(3):
        result.rows[k] = pscale(map.rows[k], factor)
    return result


cdef bint invert(const Affine* map, Affine* inverse) noexcept:
    """Of all but the shift. False if the map flattens things, or nearly does."""
    cdef double scale = 1 / max(largest_entry(map), 1e-300)
    cdef Affine unit = scaled_linear(map, scale)
    cdef Point a = pcross(unit.rows[1], unit.rows[2]), b = pcross(unit.rows[2], unit.rows[0])
    cdef Point c = pcross(unit.rows[0], unit.rows[1])
    cdef double determinant = pdot(unit.rows[0], a)
    unit.rows[0], unit.rows[1], unit.rows[2] = point(a.x, b.x, c.x), point(a.y, b.y, c.y), point(a.z, b.z, c.z)
    inverse[0] = scaled_linear(&unit, scale / determinant)
    return fabs(determinant) > max(largest_entry(&unit) / MOST_STRETCH, 1e-8)  # any less may be rounding alone


def flattened_instances(SceneData scene not None):
    """The numbers of those whose pose a ray cannot undo, so that they need a baked Bvh."""
    cdef Affine unused
    cdef const Instance* instances = scene.scene.instances
    return [
        i for i in range(scene.scene.instance_count) if instances[i].posed and not invert(&instances[i].pose, &unused)
    ]


cdef inline double width_of(const Instance* instance) noexcept:
    return 0 if is_empty(&instance.box) else plargest(psub(instance.box.high, instance.box.low))


cdef PlacedPart placed(
    const Instance* instance, const Bvh* bvh, const Part* part, Point origin, double unit, double widest
) noexcept:
    """`widest` is the width of the scene's widest instance."""
    cdef Affine pose = identity() if bvh.baked else scaled_linear(&instance.pose, 1)
    cdef PlacedPart result
    result.instance, result.bvh, result.part, result.turned = instance, bvh, part, not is_identity(&pose)
    result.mirrored = instance.mirrored if bvh.baked else instance.geometry.mirrored
    pose.shift = instance.pose.shift
    result.to_ray_space = scaled_linear(&pose, 1 / part.scale / unit)
    cdef Point anchor = pscale(psub(moved(&pose, part.origin), origin), 1 / unit)
    result.anchor = as_d4(anchor)
    invert(&result.to_ray_space, &result.to_local)

    cdef double size = largest_entry(&result.to_ray_space), magnification = largest_entry(&result.to_local)
    cdef double stretch = size * magnification
    cdef double offset = (plargest(pose.shift) + largest_entry(&pose) * plargest(part.origin)) / unit
    result.size = size
    result.overlap = min(ldexp(offset * magnification + stretch * stretch, -49), ldexp(1, -22))
    result.rounding = ldexp(size * stretch, -40) + ldexp(plargest(anchor), -46)
    # The bounds of `model_size` and `height_over`. Each 2 covers a √3, from a matrix's largest entry or a leaf's size.
    result.thickness = 2 * SHARE_OF_MODEL * min(5 * width_of(instance), widest) / unit * magnification
    result.thickness_per_size = 2 * SHARE_OF_FACE * (2 * stretch)
    return result


cdef uint32_t digest_of(const void* context, int number) noexcept nogil:
    """Equal for the same part of the same prototype at the same pose."""
    cdef const PlacedPart* part = <const PlacedPart*> context + number
    cdef const Affine* pose = &part.instance.pose
    cdef uint32_t digest = digested(0, point(part.instance.prototype_number, part.part - part.bvh.parts, 0))
    cdef int k
    for k in range(3):
        digest = digested(digest, pose.rows[k])
    return digested(digest, pose.shift)


cdef inline Bounds box_of_part(const PlacedPart* part) noexcept:
    """In ray space, with room for its `overlap`."""
    cdef Bounds bounds = padded(part.part.bounds, 4 * part.overlap)
    cdef Affine pose = part.to_ray_space
    pose.shift = as_point(part.anchor)
    return moved_bounds(&pose, &bounds)


cdef int box_parts(Hierarchy* hierarchy, Item* items) noexcept:
    """Choose the hierarchy's origin, and return the number of items."""
    cdef Point samples[MEDIAN_SAMPLES]
    cdef Bounds box
    cdef int i, count = 0
    for i in range(hierarchy.part_count):
        if hierarchy.parts[i].size > SMALLEST and not is_empty(&hierarchy.parts[i].part.bounds):
            items[count].number = i
            count += 1
    cdef int sampled = min(count, <int> MEDIAN_SAMPLES)
    for i in range(sampled):
        box = box_of_part(hierarchy.parts + items[<Py_ssize_t> i * count // sampled].number)
        samples[i] = center_of(&box)
    cdef Point origin = median_of(samples, sampled) if count else point(0, 0, 0)
    hierarchy.origin = as_d4(origin)
    for i in range(count):
        box = box_of_part(hierarchy.parts + items[i].number)
        set_item(items + i, items[i].number, psub(box.low, origin), psub(box.high, origin))
    return count


cdef int build_top_level(Hierarchy* hierarchy, Buffer* nodes, int threads) except -1:
    cdef Buffer items = Buffer(NULL, 0)
    cdef Builder builder
    cdef Run run
    cdef int number, lane
    memset(&builder, 0, sizeof(Builder))
    builder.leaf_size, builder.digest, builder.context = 1, digest_of, hierarchy.parts
    try:
        builder.items = <Item*> claim(&items, hierarchy.part_count * sizeof(Item))
        build_tree(&builder, nodes, Run(0, box_parts(hierarchy, builder.items)), threads)
        for number in range(builder.node_count):
            for lane in range(4):
                run = take_run(builder.nodes + number, lane)
                if run.count:
                    builder.nodes[number].child[lane] = ~builder.items[run.start].number
    finally:
        release(&items)
    hierarchy.nodes = builder.nodes
    return 0


@cython.final
cdef class HierarchyData:
    """Instance i has `bvhs[numbers[i]]`, or is left out if that is None. A point is at (world − origin) / unit."""

    def __cinit__(
        self, SceneData scene not None, tuple bvhs not None, const int32_t[::1] numbers not None, *, origin,
        double unit, int threads,
    ):
        require(numbers.shape[0] == scene.scene.instance_count, "numbers")
        self.scene, self.bvhs = scene, bvhs
        cdef int32_t* first_parts = <int32_t*> claim(&self.first_parts, numbers.shape[0] * sizeof(int32_t))
        cdef PlacedPart* parts = NULL
        cdef Point start = read_point(origin)
        cdef BvhData data
        cdef int i, k, count = 0
        cdef const Instance* instances = scene.scene.instances
        cdef double widest = 0
        for i in range(numbers.shape[0]):
            widest = max(widest, width_of(instances + i))
        for i in range(numbers.shape[0]):
            first_parts[i], data = count, bvhs[numbers[i]]
            if data is not None:
                parts = <PlacedPart*> claim(&self.parts, (count + data.bvh.part_count) * sizeof(PlacedPart))
                for k in range(data.bvh.part_count):
                    parts[count + k] = placed(instances + i, &data.bvh, data.bvh.parts + k, start, unit, widest)
                count += data.bvh.part_count
        self.hierarchy.parts, self.hierarchy.part_count, self.hierarchy.first_parts = parts, count, first_parts
        build_top_level(&self.hierarchy, &self.nodes, threads)

    def __dealloc__(self):
        release(&self.parts)
        release(&self.first_parts)
        release(&self.nodes)
