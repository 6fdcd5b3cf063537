# The hand-over to an illumination function under Phong shading: fragments out, and their light back.
#
# In: batches of fragments. Out: their sums of light.
# The fragments are listed side by side in rows of floats, without the lanes that only fill a vector. Python's answer
# overwrites the first rows. relay.pxd says who does what, and when.

from libc.stdint cimport int32_t
from libc.string cimport memmove

from core.memory cimport LINE, reserve
from core.vector cimport (
    LANES, V3, bit_count, iload, keep, lane_bits, load, lt, permuted, prefetch_to_write, specialised, splat, store,
    v3, vf, vi,
)
from core.workers cimport DONE, STOPPED
from scanline.fragments cimport AT_ONCE, LISTING, TAKING, Batch, Group, Handover, Shader


cdef enum:  # the rows that go out. There is one of visibility for each lamp, if there are shadows.
    POSITION_ROWS = 0
    NORMAL_ROWS = 3
    TO_EYE_ROWS = 6
    SHININESS_ROW = 9
    IOR_ROW = 10
    FINISH_ROWS = 11  # metallic, roughness and transmission
    VISIBILITY_ROWS = 14

cdef enum:  # and those that come back
    DIFFUSE_ROWS = 0
    SPECULAR_ROWS = 3
    FRESNEL_ROWS = 6


cdef struct Packing:  # by the bits of a mask, the lanes for `permuted`
    int32_t together[1 << LANES][LANES]  # which brings the mask's lanes to the front
    int32_t apart[1 << LANES][LANES]  # and which takes them back


cdef inline void fill_packing(Packing* packing) noexcept nogil:
    cdef int mask, i, count
    for mask in range(1 << LANES):
        count = 0
        for i in range(LANES):
            packing.together[mask][i], packing.apart[mask][i] = i, count
            packing.together[mask][count] = i
            count += mask >> i & 1


cdef inline int row_count(const Shader* shader) noexcept nogil:
    return VISIBILITY_ROWS + (shader.lighting.lamp_count if shader.lighting.shadows else 0)


cdef inline float* row_of(const Handover* handover, int row) noexcept nogil:
    return <float*> handover.memory.data + row * handover.stride


cdef inline bint make_room(Handover* handover, int rows, Py_ssize_t more) noexcept nogil:
    if handover.count + more <= handover.stride:
        return True
    if not reserve(handover.memory, (2 * (handover.count + more) + LINE) * rows * sizeof(float)):
        return False
    cdef Py_ssize_t before = handover.stride
    handover.stride = handover.memory.size // (rows * sizeof(float)) // LINE * LINE
    cdef int row
    for row in range(rows - 1, 0, -1):
        memmove(row_of(handover, row), row_of(handover, 0) + row * before, handover.count * sizeof(float))
    return True


cdef inline specialised pack3(float* out, Py_ssize_t stride, V3 value, vi order) noexcept nogil:
    store(out, permuted(value.x, order))
    store(out + stride, permuted(value.y, order))
    store(out + 2 * stride, permuted(value.z, order))


cdef inline void list_groups(const Shader* shader, const Batch* batch, bint simple) noexcept nogil:
    cdef Handover* handover = shader.handover
    cdef const Packing* packing = <const Packing*> handover.packing
    cdef const Group* group = batch.groups
    cdef const float* shares = batch.visibility
    cdef Py_ssize_t stride = handover.stride
    cdef float* out = row_of(handover, 0) + handover.count
    cdef V3 finish
    cdef vi order
    cdef int _g, k, mask, lamps = shader.lighting.lamp_count if shares else 0
    for _g in range(batch.count):
        mask = lane_bits(lt(splat(0), group.weight))
        order = iload(packing.together[mask])
        pack3(out + POSITION_ROWS * stride, stride, group.surface.position, order)
        pack3(out + NORMAL_ROWS * stride, stride, group.surface.normal, order)
        pack3(out + TO_EYE_ROWS * stride, stride, group.surface.to_eye, order)
        if not simple:
            store(out + SHININESS_ROW * stride, permuted(group.surface.shininess, order))
            store(out + IOR_ROW * stride, permuted(group.surface.ior, order))
            if shader.screen.scene.traits.microfacet:
                finish = v3(group.surface.metallic, group.surface.roughness, group.surface.transmission)
                pack3(out + FINISH_ROWS * stride, stride, finish, order)
            for k in range(lamps):
                store(out + (VISIBILITY_ROWS + k) * stride, permuted(load(shares), order))
                shares += LANES
        out += bit_count(mask)
        group += 1
    handover.count = out - row_of(handover, 0)


cdef inline void list_whole_groups(Handover* handover, const Batch* batch) noexcept nogil:
    """`list_groups` where shading is simple and every lane is a fragment. Stores are quicker a row at a time."""
    cdef const Group* groups = batch.groups
    cdef float* out
    cdef int row, g, count = batch.count
    for row in range(SHININESS_ROW):
        out = row_of(handover, row) + handover.count
        for g in range(count):
            store(out + g * LANES, (<const vf*> &groups[g].surface)[row])  # a Surface starts with those rows' vectors
            prefetch_to_write(out + (count + g) * LANES)
    handover.count += count * LANES


cdef inline vf unpacked(const float* values, vi order, vi real, bint whole) noexcept nogil:
    return load(values) if whole else keep(real, permuted(load(values), order))


cdef inline specialised unpack3(
    const float* values, Py_ssize_t per_channel, vi order, vi real, bint whole, bint only_first, V3* out
) noexcept nogil:
    out.x = unpacked(values, order, real, whole)
    if not only_first:
        out.y = unpacked(values + per_channel, order, real, whole)
        out.z = unpacked(values + 2 * per_channel, order, real, whole)


cdef inline specialised take_sums(const Shader* shader, const Batch* batch, bint whole) noexcept nogil:
    """As lamps.pxd leaves them: grey light is in the first channel alone, but for its Fresnel sum."""
    cdef Handover* handover = shader.handover
    cdef const Packing* packing = <const Packing*> handover.packing
    cdef Group* group = batch.groups
    cdef Py_ssize_t stride = handover.stride, per_channel = 0 if handover.grey else stride
    cdef const float* values = row_of(handover, 0) + handover.taken
    cdef bint grey = handover.grey, has_fresnel = shader.screen.scene.traits.fresnel
    cdef vi real, order
    cdef int _g, mask
    for _g in range(batch.count):
        real = lt(splat(0), group.weight)
        mask = (1 << LANES) - 1 if whole else lane_bits(real)
        order = iload(packing.apart[mask])
        unpack3(values + DIFFUSE_ROWS * stride, per_channel, order, real, whole, grey, &group.sums.diffuse)
        unpack3(values + SPECULAR_ROWS * stride, per_channel, order, real, whole, grey, &group.sums.specular)
        if has_fresnel:
            unpack3(values + FRESNEL_ROWS * stride, per_channel, order, real, whole, False, &group.sums.fresnel)
        values += bit_count(mask)
        group += 1
    handover.taken = values - row_of(handover, 0)


cdef inline int hand_over(const Shader* shader, const Batch* batch, bint simple) noexcept nogil:
    """Take the step that it is at. If `simple`, spans have no weights, and no group has a material's terms."""
    cdef Handover* handover = shader.handover
    cdef bint whole = simple and batch.spans != NULL
    if handover.step == AT_ONCE:
        handover.count = handover.taken = 0
    if handover.step != TAKING:
        if not make_room(handover, row_count(shader), (batch.count + 1) * LANES):
            handover.out_of_memory = True
            return STOPPED
        if whole:
            list_whole_groups(handover, batch)
        else:
            list_groups(shader, batch, simple)
    if handover.step == AT_ONCE and not handover.light(handover):
        return STOPPED
    if handover.step != LISTING and whole:
        take_sums(shader, batch, True)
    elif handover.step != LISTING:
        take_sums(shader, batch, False)
    return DONE
