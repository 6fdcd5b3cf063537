# Which samples each translucent face shows at, in a *slab*: as many of a band's rows as fit the cache.
#
# In: the band's z-buffer of opaque faces, and its translucent Faces. Out: a Slab's covers and their fragments.

from libc.stdint cimport INT32_MAX, int32_t
from libc.string cimport memset

from core.memory cimport reserve
from core.vector cimport (
    LANES, any_lane, bits, first_lane, groups_in, ichoose, ieq, ile, iload, ilt, isplat, istore, lane_numbers,
    last_lane, le, load, lt, rarely, specialised, splat, splat_at, store, to_float, ule, vf, vi,
)
from core.workers cimport DONE, STOPPED, interrupted
from scanline.band cimport Band, DepthPlane, depth_plane, key_bias, tag_of
from scanline.blending cimport Stack
from scanline.clipping cimport Polygon, primitive_outline
from scanline.fill cimport nearness_at, sample_offset, sample_spots
from scanline.layer_faces cimport TOO_MANY, Face, Faces, Run, widest_of
from scanline.layer_fragments cimport Packed, end_face, open_packed
from scanline.mark_depth cimport is_under_marks
from scanline.scratch cimport LAYER_COLUMNS, LAYER_COVERS, LAYER_STACKS
from scanline.screen cimport MAX_SAMPLES, Screen
from scanline.ties cimport beats_owners
from scanline.wedges cimport Fan, find_fan, in_fan
from scene.warp cimport Spots


cdef enum:
    SLAB_COVERS = 1 << 13
    SLAB_SAMPLE_VECTORS = 1 << 13


cdef struct Cover:  # one face over one vector of pixels
    vi samples  # a bit for each at which it shows
    const Face* face
    int32_t stack
    int32_t fragment  # where its first lane's would be in the Packed lists


cdef struct Slab:
    int first_row, end_row  # within the band
    int first_vector, end_vector  # of each row
    Stack* stacks  # by row and vector
    int32_t* last_keys  # (stacks, samples, LANES) of the latest layer at each sample, less its margin
    Cover* covers
    int cover_count
    Packed packed
    const float* columns  # each one's own number
    bint overlay  # see blending.pxd


cdef inline int stack_count(const Slab* slab) noexcept nogil:
    return (slab.end_row - slab.first_row) * (slab.end_vector - slab.first_vector)


cdef inline int stack_at(const Slab* slab, int row, int vector) noexcept nogil:
    return (row - slab.first_row) * (slab.end_vector - slab.first_vector) + vector - slab.first_vector


cdef inline vi has_no_layer(const Slab* slab, int stack, int samples) noexcept nogil:
    """A mask of those of its pixels that have none at any sample."""
    cdef vi bare = isplat(-1)
    cdef int s
    for s in range(samples):
        bare = bare & ieq(iload(slab.last_keys + (stack * samples + s) * LANES), isplat(INT32_MAX))
    return bare


cdef inline bint open_slab(
    const Screen* screen, const Band* band, const Faces* faces, int row, bint simple, Slab* slab
) noexcept nogil:
    """From that row on, with empty stacks. `simple` is as in shade.pxd. False if there is no memory."""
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
    slab.covers = <Cover*> reserve(band.scratch.buffers + LAYER_COVERS, (covers + 1) * sizeof(Cover))
    cdef float* columns = <float*> reserve(band.scratch.buffers + LAYER_COLUMNS, (slab.end_vector + 1) * sizeof(vf))
    if covers >= TOO_MANY or not (slab.stacks and slab.covers and columns):
        return False
    if not open_packed(band, covers, faces.count, simple, &slab.packed):
        return False
    for i in range(slab.end_vector + 1):
        store(columns + i * LANES, to_float(lane_numbers() + i * LANES))
    slab.columns = columns
    slab.last_keys = <int32_t*> (slab.stacks + stacks)
    memset(slab.stacks, 0, stacks * sizeof(Stack))
    for i in range(<int> stacks * samples):
        istore(slab.last_keys + i * LANES, isplat(INT32_MAX))
    return True


cdef inline specialised add_covers(
    const Screen* screen, const Band* band, const Face* face, const Run* runs, int samples, bint alone,
    const Fan* fan, Slab* slab,
) noexcept nogil:
    """The layers are `alone` if they have the scene's one material, so that no face is opaque, and shading is simple.

    `fan` is the face's under a lens, and otherwise NULL.
    """
    cdef Spots spots = Spots(x=splat(0), y=splat(0))
    cdef DepthPlane depth = depth_plane(band.records + face.record)
    cdef vi margins = isplat(2 * face.key_margin), zero = isplat(0)
    cdef vi low_bias = isplat(key_bias(tag_of(band.records + face.record)) - face.key_margin)
    cdef vi low, opaque, last, inside, tied, overtakes, shows, shown, any_shows
    cdef vf column, across, down, nearness, y
    cdef vf base[MAX_SAMPLES]
    cdef vf left[MAX_SAMPLES]
    cdef vf right[MAX_SAMPLES]
    cdef Py_ssize_t s, row, x, at, first, end, run_left, run_right
    cdef Py_ssize_t plane = band.plane, count = slab.packed.count, start = count
    cdef const float* columns = slab.columns
    cdef float* xs = slab.packed.x
    cdef float* ys = slab.packed.y
    cdef const int32_t* keys
    cdef int32_t* last_keys
    cdef const Run* run
    cdef Run widest
    cdef Stack* stack
    cdef Cover* cover = slab.covers + slab.cover_count
    cdef int number, instance = band.primitives[face.record].instance
    cdef bint has_marks = not alone and band.marks != NULL
    cdef int rows = face.end_row - face.first_row, first_row = max(face.first_row, slab.first_row)
    y = splat(band.top + first_row - 1)
    for row in range(first_row, min(face.end_row, slab.end_row)):
        run, keys = runs + row - face.first_row, band.keys + row * band.stride
        widest, y = widest_of(run, rows, samples), y + splat(1)
        for s in range(samples):
            down = y - splat(depth.y)
            down = down if samples == 1 else down + splat(sample_offset(screen.sampling.y[s]))
            base[s] = splat(depth.value) + splat(depth.per_y) * down
            left[s], right[s] = splat_at(columns + run[s * rows].left), splat_at(columns + run[s * rows].right)
        run_left, run_right = run.left, run.right
        x, number = widest.left * LANES, stack_at(slab, row, widest.left)
        stack, last_keys = slab.stacks + number, slab.last_keys + number * samples * LANES
        while x < widest.right * LANES:
            column, shown, any_shows = load(columns + x), zero, zero
            for s in range(samples):
                across = column - splat(depth.x)
                across = across if samples == 1 else across + splat(sample_offset(screen.sampling.x[s]))
                nearness, inside = base[s] + splat(depth.per_x) * across, le(left[s], column) & lt(column, right[s])
                if fan:
                    spots = sample_spots(screen.view.warp, &screen.sampling, samples, x, band.top + row, s)
                    nearness, inside = nearness_at(depth, spots), inside & in_fan(fan, spots)
                low, opaque = bits(nearness) + bits(nearness) + low_bias, iload(keys + s * plane + x)
                shows, last = inside & ilt(opaque, low), iload(last_keys + s * LANES)
                tied, overtakes = ule(opaque - low, margins), ile(last, low + margins)
                if alone:
                    shows, tied = inside, zero
                if rarely(has_marks or any_lane(inside & (tied | overtakes))):
                    at = keys + s * plane + x - band.keys
                    if any_lane(inside & tied):
                        shows = beats_owners(screen, band, face.record, face.margin, low + face.key_margin, inside, at)
                    if has_marks:
                        across, down = across + splat(depth.x), y + splat(sample_offset(screen.sampling.y[s]))
                        shows = shows & ~is_under_marks(band, face.record, at, across, down, spots, nearness)
                    stack.disordered |= any_lane(shows & overtakes)
                shown, any_shows = shown | (shows & isplat(1 << s)), any_shows | shows
                istore(last_keys + s * LANES, ichoose(shows, low, last))
            if alone or any_lane(any_shows):
                if samples > 1:
                    stack.uneven |= any_lane(any_shows & ~ieq(shown, isplat((1 << samples) - 1)))
                if not alone and slab.overlay:
                    stack.disordered |= stack.count > 0 and stack.instance != instance
                    stack.instance = instance
                if fan:  # whole vectors, whose places in the ideal picture are looked up by their first pixels
                    first, end = 0, LANES
                elif alone:
                    first, end = max(run_left - x, 0), min(run_right - x, <int> LANES)
                else:
                    first, end = first_lane(any_shows), last_lane(any_shows) + 1
                cover.samples, cover.face, cover.stack, cover.fragment = shown, face, number, count - first
                store(xs + count, load(columns + x + first))
                store(ys + count, y)
                if not alone and slab.packed.samples:
                    istore(slab.packed.samples + count, iload(<const int32_t*> &cover.samples + first))
                count += end - first
                stack.count += 1
                cover += 1
            x, number, stack, last_keys = x + LANES, number + 1, stack + 1, last_keys + samples * LANES
    slab.cover_count, slab.packed.count = cover - slab.covers, count
    end_face(&slab.packed, face.record, start)


cdef inline void add_warped_covers(
    const Screen* screen, const Band* band, const Face* face, const Run* runs, Slab* slab
) noexcept nogil:
    cdef Polygon polygon
    cdef Fan fan
    primitive_outline(screen, band.primitives + face.record, &polygon)
    find_fan(&polygon, &fan)
    if screen.sampling.count == 1:
        add_covers(screen, band, face, runs, 1, False, &fan, slab)
    else:
        add_covers(screen, band, face, runs, screen.sampling.count, False, &fan, slab)


cdef inline int find_covers(const Screen* screen, const Band* band, const Faces* faces, Slab* slab) noexcept nogil:
    cdef const Face* face
    cdef const Run* runs
    cdef bint alone = screen.shortcuts and not (slab.packed.samples or band.marks or slab.overlay)
    cdef int i
    for i in range(faces.count):
        face = faces.faces + faces.order[i].record
        if face.end_row <= slab.first_row or face.first_row >= slab.end_row:
            continue
        runs = faces.runs + face.first_run
        if screen.view.warp:
            add_warped_covers(screen, band, face, runs, slab)
        elif alone:
            add_covers(screen, band, face, runs, 1, True, NULL, slab)
        elif screen.sampling.count == 1:
            add_covers(screen, band, face, runs, 1, False, NULL, slab)
        elif screen.sampling.count == 4:
            add_covers(screen, band, face, runs, 4, False, NULL, slab)
        else:
            add_covers(screen, band, face, runs, 8, False, NULL, slab)
        if i % 1024 == 1023 and interrupted(band.worker):
            return STOPPED
    return DONE
