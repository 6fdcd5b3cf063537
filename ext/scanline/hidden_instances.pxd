# Occlusion culling: leaving out the instances that nearer ones hide.
#
# In: the instances in view. Out: which of them to draw.
# The nearest few are the *occluders*. They are scanned in a pass of their own, which keeps only the farthest key in
# each tile of pixels. An instance is hidden if its box is behind all the tiles that it touches.

from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, int32_t, uint8_t
from libc.string cimport memset

from core.memory cimport Buffer, claim, release
from core.points cimport Bounds, point
from core.vector cimport LANES, float_bits, groups_in, iload, imin, isplat, istore, vi
from scanline.band cimport EMPTY, Band
from scanline.culling cimport Plan
from scanline.depth_order cimport Ranked, ranked, sort_by_rank
from scanline.hidden_faces cimport is_behind
from scanline.screen cimport Box, Screen
from scanline.view cimport Clip, View, nearness, to_clip
from scanline.warped_boxes cimport box_around, corners_of_rectangle
from scene.instance cimport Instance, material_of
from scene.warp cimport Rectangle


cdef enum:
    TILE_SIDE = 4  # pixels
    OCCLUDER_SHARE = 16  # they hold at most one face in this many, which bounds what a pass in vain can cost
    FEWEST_INSTANCES = 16
    FEWEST_FACES = 32  # in the mean instance; fewer are about as quick to draw as to test
    PIXELS_A_FACE = 8  # in a frame with more, filling the occluders twice costs more than the hidden faces would
    PROBES = 32


cdef struct Footprint:  # of an instance's bounds
    Box pixels  # with one to spare for snapping; none, if the bounds reach the near plane
    float nearest, farthest  # in nearness


cdef struct Occlusion:
    Footprint* footprints  # like `drawn`, one for each instance in view
    uint8_t* drawn
    int32_t* tiles
    Py_ssize_t columns  # of tiles
    Buffer footprint_memory, drawn_memory, tile_memory, order_memory


cdef inline size_t occlusion_size(const Occlusion* occlusion) noexcept nogil:
    return occlusion.footprint_memory.size + occlusion.tile_memory.size + occlusion.order_memory.size


cdef inline void release_occlusion(Occlusion* occlusion) noexcept nogil:
    release(&occlusion.footprint_memory)
    release(&occlusion.drawn_memory)
    release(&occlusion.tile_memory)
    release(&occlusion.order_memory)


cdef inline int pixel_at(double place, int size) noexcept nogil:
    return <int> min(max(place, 0.0), size - 1.0)


cdef inline Footprint footprint_of(const Screen* screen, const Bounds* box) noexcept nogil:
    cdef const View* view = &screen.view
    cdef double left = INFINITY, right = -INFINITY, top = INFINITY, bottom = -INFINITY
    cdef double shrink, least = INFINITY, deepest = -INFINITY
    cdef Footprint out = Footprint(pixels=Box(left=0, right=-1, top=0, bottom=-1), nearest=INFINITY, farthest=0)
    cdef Clip p
    cdef int k
    for k in range(8):
        p = to_clip(view, point(
            box.high.x if k & 1 else box.low.x, box.high.y if k & 2 else box.low.y, box.high.z if k & 4 else box.low.z
        ))
        if not p.z > view.near:
            return out
        shrink, least, deepest = 1 / p.w, min(least, p.z), max(deepest, p.z)
        left, right = min(left, p.x * shrink), max(right, p.x * shrink)
        top, bottom = min(top, p.y * shrink), max(bottom, p.y * shrink)
    out.pixels.left, out.pixels.right = pixel_at(left - 1, view.width), pixel_at(right + 1, view.width)
    out.pixels.top, out.pixels.bottom = pixel_at(top - 1, view.height), pixel_at(bottom + 1, view.height)
    cdef Rectangle ideal = Rectangle(left=left - 1, right=right, top=top - 1, bottom=bottom)
    if view.warp:
        out.pixels = box_around(view.warp, &screen.sampling, corners_of_rectangle(ideal))
    # The allowance for rounding, and for faces that win by lying in one plane (ties.pxd), is 2⁻⁸ of the depth.
    out.nearest = max(nearness(view, least), 0.0) + (1 / least if view.perspective else 1) / 256
    out.farthest = nearness(view, deepest)
    return out


cdef inline bint may_hide(const Footprint* near, const Footprint* far) noexcept nogil:
    """A guess. A shape fills only part of its box, so it seldom hides one of like size."""
    cdef Box a = near.pixels, b = far.pixels
    cdef bint holds = a.left <= b.left and b.right <= a.right and a.top <= b.top and b.bottom <= a.bottom
    return holds and far.nearest < near.farthest and a.right - a.left > 3 * (b.right - b.left)


cdef inline bint choose_occluders(Occlusion* occlusion, const Plan* plan, const Screen* screen) except -1:
    """Mark them as `drawn`. False if they do not seem to hide a third of the instances."""
    cdef int i, probe, count = plan.in_view_count, occluders = 0, promising = 0
    cdef Py_ssize_t room = plan.face_count // OCCLUDER_SHARE
    cdef Py_ssize_t pixels = <Py_ssize_t> screen.view.width * screen.view.height
    if count < FEWEST_INSTANCES or plan.face_count < max(<Py_ssize_t> count * FEWEST_FACES, pixels // PIXELS_A_FACE):
        return False
    cdef Footprint* footprints = <Footprint*> claim(&occlusion.footprint_memory, count * sizeof(Footprint))
    cdef Ranked* order = <Ranked*> claim(&occlusion.order_memory, 2 * <size_t> count * sizeof(Ranked))
    cdef const Instance* instance
    occlusion.footprints, occlusion.drawn = footprints, <uint8_t*> claim(&occlusion.drawn_memory, count)
    memset(occlusion.drawn, 0, count)
    for i in range(count):
        footprints[i] = footprint_of(screen, &screen.scene.instances[plan.in_view[i]].box)
        order[i] = ranked(i, footprints[i].nearest)
    sort_by_rank(order, count)
    for i in range(count):
        instance = screen.scene.instances + plan.in_view[order[i].record]
        if instance.geometry.face_count > room:
            break
        if not material_of(instance, 0).translucent:
            room, occlusion.drawn[order[i].record] = room - instance.geometry.face_count, True
            order[occluders], occluders = order[i], occluders + 1
    for probe in range(PROBES):
        for i in range(occluders):
            if may_hide(footprints + order[i].record, footprints + <Py_ssize_t> probe * count // PROBES):
                promising += 1
                break
    return 3 * promising >= PROBES


cdef inline int open_occlusion(Occlusion* occlusion, const View* view) except -1:
    cdef size_t rows = (view.height + TILE_SIDE - 1) // TILE_SIDE
    occlusion.columns = groups_in(view.width) * LANES // TILE_SIDE
    occlusion.tiles = <int32_t*> claim(&occlusion.tile_memory, rows * occlusion.columns * sizeof(int32_t))
    return 0


cdef inline void note_occluders(const Occlusion* occlusion, const Screen* screen, const Band* band) noexcept nogil:
    """Fill a band's tiles from its z-buffer."""
    cdef int32_t keys[LANES]
    cdef int32_t* tiles
    cdef vi farthest
    cdef int i, s, y, group, tile_row, first
    for tile_row in range(band.top // TILE_SIDE, (band.bottom + TILE_SIDE - 1) // TILE_SIDE):
        tiles, first = occlusion.tiles + tile_row * occlusion.columns, tile_row * TILE_SIDE - band.top
        for i in range(occlusion.columns):
            tiles[i] = EMPTY
        for group in range(band.left // LANES, groups_in(band.right)):
            farthest = isplat(INT32_MAX)
            for s in range(screen.sampling.count):
                for y in range(first, min(first + <int> TILE_SIDE, band.bottom - band.top)):
                    farthest = imin(farthest, iload(band.keys + s * band.plane + y * band.stride + group * LANES))
            istore(keys, farthest)
            for i in range(LANES // 4):
                tiles[group * LANES // 4 + i] = min(keys[4 * i], keys[4 * i + 1], keys[4 * i + 2], keys[4 * i + 3])


cdef inline bint is_hidden(const Occlusion* occlusion, const Footprint* footprint) noexcept nogil:
    cdef Box box = footprint.pixels
    cdef int row, column
    if box.left > box.right:
        return False
    for row in range(box.top // TILE_SIDE, box.bottom // TILE_SIDE + 1):
        for column in range(box.left // TILE_SIDE, box.right // TILE_SIDE + 1):
            if not is_behind(float_bits(footprint.nearest), occlusion.tiles[row * occlusion.columns + column]):
                return False
    return True


cdef inline void choose_unhidden(Occlusion* occlusion, const Plan* plan) noexcept nogil:
    cdef int i
    for i in range(plan.in_view_count):
        occlusion.drawn[i] = not is_hidden(occlusion, occlusion.footprints + i)
