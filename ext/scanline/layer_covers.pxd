# Which samples each translucent face shows at, in a *slab*: as many of a band's rows as fit the cache.
#
# In: the band's z-buffer of opaque faces, and its translucent Faces. Out: a Slab's covers, face after face.

from libc.stdint cimport INT32_MAX, int32_t
from libc.string cimport memset

from core.memory cimport reserve
from core.vector cimport (
    LANES, any_lane, bits, groups_in, ichoose, ieq, ile, iload, ilt, isplat, istore, lane_numbers, rarely, specialised,
    splat, to_float, ule, vf, vi,
)
from core.workers cimport DONE, OUT_OF_MEMORY, STOPPED, interrupted
from scanline.band cimport Band, DepthPlane, depth_plane, key_bias, tag_of
from scanline.blending cimport Stack
from scanline.clipping cimport Polygon, primitive_outline
from scanline.fill cimport nearness_at, sample_offset, sample_spots
from scanline.layer_faces cimport Face, Faces, Run, widest_of
from scanline.mark_depth cimport is_under_marks
from scanline.scratch cimport LAYER_COVERS, LAYER_PLACES, LAYER_STACKS
from scanline.screen cimport Screen
from scanline.ties cimport beats_owners
from scanline.wedges cimport Fan, find_fan, in_fan
from scene.warp cimport Spots


cdef enum:
    SLAB_COVERS = 1 << 15
    SLAB_SAMPLE_VECTORS = 1 << 13


cdef struct Cover:  # one face over one vector of pixels
    vi samples  # a bit for each at which it shows
    const Face* face
    int32_t place  # the row within the band in the high half, and the vector's number within the row in the low half


cdef struct Slab:
    int first_row, end_row  # within the band
    int first_vector, end_vector  # of each row
    Stack* stacks  # by row and vector
    int32_t* last_keys  # (stacks, samples, LANES) of the latest layer at each sample, less its margin
    Cover* covers
    int cover_count
    int32_t* places  # room for one face's
    bint overlay  # see blending.pxd


cdef inline int stack_count(const Slab* slab) noexcept nogil:
    return (slab.end_row - slab.first_row) * (slab.end_vector - slab.first_vector)


cdef inline int stack_at(const Slab* slab, int row, int vector) noexcept nogil:
    return (row - slab.first_row) * (slab.end_vector - slab.first_vector) + vector - slab.first_vector


cdef inline bint open_slab(
    const Screen* screen, const Band* band, const Faces* faces, int row, Slab* slab
) noexcept nogil:
    """From that row on, with empty stacks. False if there is no memory."""
    cdef Py_ssize_t covers = faces.vectors[row]
    cdef int i, samples = screen.sampling.count
    slab.first_vector, slab.end_vector, slab.cover_count = band.left // LANES, groups_in(band.right), 0
    slab.first_row, slab.end_row = row, row + 1
    while slab.end_row < band.bottom - band.top and stack_count(slab) * samples < SLAB_SAMPLE_VECTORS:
        if covers + faces.vectors[slab.end_row] > SLAB_COVERS:
            break
        covers += faces.vectors[slab.end_row]
        slab.end_row += 1
    cdef size_t stacks = stack_count(slab)
    slab.stacks = <Stack*> reserve(band.scratch.buffers + LAYER_STACKS, stacks * (sizeof(Stack) + samples * sizeof(vi)))
    slab.places = <int32_t*> reserve(band.scratch.buffers + LAYER_PLACES, (stacks + 2 * LANES) * sizeof(int32_t))
    slab.covers = <Cover*> reserve(band.scratch.buffers + LAYER_COVERS, (covers + 1) * sizeof(Cover))
    if covers >= INT32_MAX or not (slab.stacks and slab.places and slab.covers):
        return False
    slab.last_keys = <int32_t*> (slab.stacks + stacks)
    memset(slab.stacks, 0, stacks * sizeof(Stack))
    for i in range(<int> stacks * samples):
        istore(slab.last_keys + i * LANES, isplat(INT32_MAX))
    return True


cdef inline int list_places(const Face* face, const Run* runs, int samples, const Slab* slab) noexcept nogil:
    """Of the vectors that a face's runs reach into. Most runs are short, and take no branch to mispredict."""
    cdef int32_t* places = slab.places
    cdef Run widest
    cdef vi first
    cdef int row, done
    for row in range(max(face.first_row, slab.first_row), min(face.end_row, slab.end_row)):
        widest = widest_of(runs + (row - face.first_row) * samples, samples)
        first, done = lane_numbers() + isplat(row << 16 | widest.left), 0
        while done == 0 or done < widest.right - widest.left:
            istore(places + done, first + done)
            istore(places + done + LANES, first + (done + <int> LANES))
            done += 2 * LANES
        places += widest.right - widest.left
    return places - slab.places


cdef inline specialised add_covers(
    const Screen* screen, const Band* band, const Face* face, const Run* runs, int samples, const Fan* fan, Slab* owner
) noexcept nogil:
    """`fan` is the face's under a lens, and otherwise NULL."""
    cdef Spots spots = Spots(x=splat(0), y=splat(0))
    cdef Slab slab = owner[0]
    cdef DepthPlane depth = depth_plane(band.records + face.record)
    cdef vi bias = isplat(key_bias(tag_of(band.records + face.record)))
    cdef vi margin = isplat(face.key_margin), zero = isplat(0)
    cdef vi x, keys, low, opaque, last, inside, shows, shown, disordered
    cdef vf dx, dy, across, down, nearness
    cdef Py_ssize_t at, stride = band.stride, plane = band.plane
    cdef const int32_t* opaque_keys = band.keys
    cdef int32_t* last_keys
    cdef const Run* run
    cdef Stack* stack
    cdef Cover* cover = slab.covers + slab.cover_count
    cdef int i, s, row, vector, number, top = band.top, first_row = face.first_row
    cdef int instance = band.primitives[face.record].instance
    for i in range(list_places(face, runs, samples, &slab)):
        row, vector = slab.places[i] >> 16, slab.places[i] & 0xffff
        number = stack_at(&slab, row, vector)
        stack, last_keys = slab.stacks + number, slab.last_keys + number * samples * LANES
        x, run, shown, disordered = lane_numbers() + vector * LANES, runs + (row - first_row) * samples, zero, zero
        dx, dy = to_float(x) - splat(depth.x), to_float(isplat(top + row)) - splat(depth.y)
        for s in range(samples):
            across = dx if samples == 1 else dx + splat(sample_offset(screen.sampling.x[s]))
            down = dy if samples == 1 else dy + splat(sample_offset(screen.sampling.y[s]))
            nearness = (splat(depth.value) + splat(depth.per_y) * down) + splat(depth.per_x) * across
            inside = ile(isplat(run[s].left), x) & ilt(x, isplat(run[s].right))
            if fan:
                spots = sample_spots(screen.view.warp, &screen.sampling, samples, vector * LANES, top + row, s)
                nearness, inside = nearness_at(depth, spots), inside & in_fan(fan, spots)
            keys, at = bits(nearness) + bits(nearness) + bias, s * plane + row * stride + vector * LANES
            low, opaque, last = keys - margin, iload(opaque_keys + at), iload(last_keys + s * LANES)
            shows = inside & ilt(opaque, low)
            if rarely(any_lane(inside & ule(opaque - low, margin + margin))):
                shows = beats_owners(screen, band, face.record, face.margin, keys, inside, at)
            if rarely(band.marks != NULL):
                across, down = across + splat(depth.x), down + splat(depth.y)
                shows = shows & ~is_under_marks(band, face.record, at, across, down, spots, nearness)
            disordered, shown = disordered | (shows & ile(last, keys + margin)), shown | (shows & isplat(1 << s))
            istore(last_keys + s * LANES, ichoose(shows, low, last))
        if rarely(any_lane(disordered)):
            stack.disordered = True
        if samples > 1:
            stack.uneven |= any_lane(~(ieq(shown, zero) | ieq(shown, isplat((1 << samples) - 1))))
            stack.veiled = stack.veiled | shown
        cover.samples, cover.face, cover.place = shown, face, slab.places[i]
        if any_lane(~ieq(shown, zero)):
            if rarely(slab.overlay):
                stack.disordered |= stack.count > 0 and stack.instance != instance
                stack.instance = instance
            stack.count += 1
            cover += 1
    owner.cover_count = cover - slab.covers


cdef inline void add_warped_covers(
    const Screen* screen, const Band* band, const Face* face, const Run* runs, Slab* slab
) noexcept nogil:
    cdef Polygon polygon
    cdef Fan fan
    primitive_outline(screen, band.primitives + face.record, &polygon)
    find_fan(&polygon, &fan)
    if screen.sampling.count == 1:
        add_covers(screen, band, face, runs, 1, &fan, slab)
    else:
        add_covers(screen, band, face, runs, screen.sampling.count, &fan, slab)


cdef inline int find_covers(const Screen* screen, const Band* band, const Faces* faces, Slab* slab) noexcept nogil:
    cdef const Face* face
    cdef int i
    for i in range(faces.count):
        face = faces.faces + faces.order[i].record
        if face.end_row <= slab.first_row or face.first_row >= slab.end_row:
            continue
        if screen.view.warp:
            add_warped_covers(screen, band, face, faces.runs + face.first_run, slab)
        elif screen.sampling.count == 1:
            add_covers(screen, band, face, faces.runs + face.first_run, 1, NULL, slab)
        elif screen.sampling.count == 4:
            add_covers(screen, band, face, faces.runs + face.first_run, 4, NULL, slab)
        else:
            add_covers(screen, band, face, faces.runs + face.first_run, 8, NULL, slab)
        if i % 1024 == 1023 and interrupted(band.worker):
            return STOPPED
    return DONE
