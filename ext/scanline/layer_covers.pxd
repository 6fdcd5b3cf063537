# Which samples each translucent face shows at, in a *slab*: as many of a band's rows as fit the cache.
#
# In: the band's z-buffer of opaque faces, and its translucent Faces. Out: a Slab's covers and their fragments.

from libc.stdint cimport INT32_MAX, INT32_MIN, int32_t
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
from scanline.screen cimport MAX_SAMPLES, Primitive, Sampling, Screen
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
    Cover* next_cover
    Packed packed
    const float* columns  # each one's own number
    bint overlay  # see blending.pxd
    bint simple  # as in shade.pxd. There is then one sample and one material, so no face is opaque.


cdef struct Sweep:  # down a face's rows in a slab
    DepthPlane depth
    vi margins, low_bias  # twice its margin in keys, and the bias of its keys less that margin
    int first_row, end_row


cdef struct Row:  # of a face, ready in every lane
    vf y
    vf base[MAX_SAMPLES]  # nearness at its record's origin's column
    vf left[MAX_SAMPLES]  # each sample's run
    vf right[MAX_SAMPLES]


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
    """From that row on, with empty stacks. False if there is no memory."""
    cdef Py_ssize_t covers = faces.vectors[row]
    cdef int i, samples = screen.sampling.count
    slab.first_vector, slab.end_vector = band.left // LANES, groups_in(band.right)
    slab.first_row, slab.end_row, slab.simple = row, row + 1, simple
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
    slab.columns, slab.next_cover = columns, slab.covers
    slab.last_keys = <int32_t*> (slab.stacks + stacks)
    memset(slab.stacks, 0, stacks * sizeof(Stack))
    for i in range(<int> stacks * samples):
        istore(slab.last_keys + i * LANES, isplat(INT32_MAX))
    return True


cdef inline Sweep start_sweep(const Band* band, const Face* face, const Slab* slab, Row* row) noexcept nogil:
    """It puts `row` just above the first."""
    cdef Sweep sweep
    sweep.depth, sweep.margins = depth_plane(band.records + face.record), isplat(2 * face.key_margin)
    sweep.low_bias = isplat(key_bias(tag_of(band.records + face.record)) - face.key_margin)
    sweep.first_row, sweep.end_row = max(face.first_row, slab.first_row), min(face.end_row, slab.end_row)
    row.y = splat(band.top + sweep.first_row - 1)
    return sweep


cdef inline specialised end_sweep(const Face* face, const Slab* copy, Slab* slab) noexcept nogil:
    """A sweep adds to a copy of the slab, which no store can be thought to change."""
    cdef Py_ssize_t start = slab.packed.count
    slab.next_cover, slab.packed.count = copy.next_cover, copy.packed.count
    end_face(&slab.packed, face.record, start)


cdef inline specialised open_row(
    const Sampling* sampling, int samples, const DepthPlane* depth, const float* columns, const Run* runs, int stride,
    Row* row,
) noexcept nogil:
    """Go down by one. Its samples' `runs` are `stride` apart."""
    cdef vf down
    cdef int s
    row.y = row.y + splat(1)
    for s in range(samples):
        down = row.y - splat(depth.y)
        down = down if samples == 1 else down + splat(sample_offset(sampling.y[s]))
        row.base[s] = splat(depth.value) + splat(depth.per_y) * down
        row.left[s] = splat_at(columns + runs[s * stride].left)
        row.right[s] = splat_at(columns + runs[s * stride].right)


cdef inline specialised note_layer(
    Stack* stack, vi shown, vi any_shows, int samples, bint overlay, const Primitive* primitive
) noexcept nogil:
    """Before it is counted. `shown` has a bit for each sample of a pixel, and `any_shows` is a mask."""
    if samples > 1:
        stack.uneven |= any_lane(any_shows & ~ieq(shown, isplat((1 << samples) - 1)))
    if overlay:
        stack.disordered |= stack.count > 0 and stack.instance != primitive.instance
        stack.instance = primitive.instance


cdef inline specialised add_cover(
    Slab* slab, const Face* face, Py_ssize_t stack, vi samples, Py_ssize_t x, vf y, Py_ssize_t first, Py_ssize_t end
) noexcept nogil:
    """And the fragments of its lanes from `first` up to `end`."""
    cdef Cover* cover = slab.next_cover
    cdef Packed* packed = &slab.packed
    cover.samples, cover.face, cover.stack, cover.fragment = samples, face, stack, packed.count - first
    store(packed.x + packed.count, load(slab.columns + x + first))
    store(packed.y + packed.count, y)
    if not slab.simple:
        istore(packed.samples + packed.count, iload(<const int32_t*> &cover.samples + first))
    packed.count += end - first
    slab.next_cover += 1
    slab.stacks[stack].count += 1


cdef inline specialised test_sample(
    const Screen* screen, const Band* band, const Face* face, const Sweep* sweep, const Row* row, const Fan* fan,
    const Slab* slab, Py_ssize_t x, Py_ssize_t y, Py_ssize_t s, int samples, vi* shows,
) noexcept nogil:
    """The lanes of a vector in which the face `shows` at sample s. Its stack notes that, and any disorder."""
    cdef int stack = stack_at(slab, y, <size_t> x // LANES)
    cdef Py_ssize_t at = s * band.plane + y * band.stride + x
    cdef int32_t* last_keys = slab.last_keys + (stack * samples + s) * LANES
    cdef Spots spots = Spots(x=splat(0), y=splat(0))
    cdef vf down, column = load(slab.columns + x), across = column - splat(sweep.depth.x)
    across = across if samples == 1 else across + splat(sample_offset(screen.sampling.x[s]))
    cdef vf nearness = row.base[s] + splat(sweep.depth.per_x) * across
    cdef vi inside = le(row.left[s], column) & lt(column, row.right[s])
    if fan:
        spots = sample_spots(screen.view.warp, &screen.sampling, samples, x, band.top + y, s)
        nearness, inside = nearness_at(sweep.depth, spots), inside & in_fan(fan, spots)
    cdef vi low = bits(nearness) + bits(nearness) + sweep.low_bias
    cdef vi opaque = iload(band.keys + at), last = iload(last_keys)
    cdef vi tied = ule(opaque - low, sweep.margins), overtakes = ile(last, low + sweep.margins)
    shows[0] = inside & ilt(opaque, low)
    if rarely(band.marks != NULL or any_lane(inside & (tied | overtakes))):
        if any_lane(inside & tied):
            shows[0] = beats_owners(screen, band, face.record, face.margin, low + face.key_margin, inside, at)
        if band.marks:
            across, down = across + splat(sweep.depth.x), row.y + splat(sample_offset(screen.sampling.y[s]))
            shows[0] = shows[0] & ~is_under_marks(band, face.record, at, across, down, spots, nearness)
        slab.stacks[stack].disordered |= any_lane(shows[0] & overtakes)
    istore(last_keys, ichoose(shows[0], low, last))


cdef inline specialised add_covers(
    const Screen* screen, const Band* band, const Face* face, const Run* runs, int samples, const Fan* fan, Slab* shared
) noexcept nogil:
    """`fan` is the face's under a lens, and otherwise NULL."""
    cdef Slab slab = shared[0]
    cdef Row row
    cdef Sweep sweep = start_sweep(band, face, &slab, &row)
    cdef vi shows, shown, any_shows
    cdef Py_ssize_t s, y, x, vector
    cdef Run widest
    cdef int stack, rows = face.end_row - face.first_row
    for y in range(sweep.first_row, sweep.end_row):
        open_row(&screen.sampling, samples, &sweep.depth, slab.columns, runs + y - face.first_row, rows, &row)
        widest = widest_of(runs + y - face.first_row, rows, samples)
        for vector in range(widest.left, widest.right):
            x, stack, shown, any_shows = vector * LANES, stack_at(&slab, y, vector), isplat(0), isplat(0)
            for s in range(samples):
                test_sample(screen, band, face, &sweep, &row, fan, &slab, x, y, s, samples, &shows)
                shown, any_shows = shown | (shows & isplat(1 << s)), any_shows | shows
            if not any_lane(any_shows):
                continue
            note_layer(slab.stacks + stack, shown, any_shows, samples, slab.overlay, band.primitives + face.record)
            if fan:  # whole vectors, whose places in the ideal picture are looked up by their first pixels
                add_cover(&slab, face, stack, shown, x, row.y, 0, LANES)
            else:
                add_cover(&slab, face, stack, shown, x, row.y, first_lane(any_shows), last_lane(any_shows) + 1)
    end_sweep(face, &slab, shared)


cdef inline void add_simple_covers(const Band* band, const Face* face, const Run* runs, Slab* shared) noexcept nogil:
    """`add_covers` for a simple slab with no marks and no overlay. Disorder is left in `last_keys`, with no branch."""
    cdef Slab slab = shared[0]
    cdef Row row
    cdef Sweep sweep = start_sweep(band, face, &slab, &row)
    cdef vi low, last, inside
    cdef vf column, nearness
    cdef Py_ssize_t y, x, left, right, stack
    cdef const Run* run
    slab.simple = True  # as it was, but now the compiler knows
    for y in range(sweep.first_row, sweep.end_row):
        run = runs + y - face.first_row
        open_row(NULL, 1, &sweep.depth, slab.columns, run, 0, &row)
        left, right = run.left, run.right
        x, stack = left & -LANES, stack_at(&slab, y, run.left // LANES)
        while x < right:
            column, last = load(slab.columns + x), iload(slab.last_keys + stack * LANES)
            nearness = row.base[0] + splat(sweep.depth.per_x) * (column - splat(sweep.depth.x))
            inside = le(row.left[0], column) & lt(column, row.right[0])
            low = bits(nearness) + bits(nearness) + sweep.low_bias
            low = ichoose(ile(last, low + sweep.margins), isplat(INT32_MIN), low)
            istore(slab.last_keys + stack * LANES, ichoose(inside, low, last))
            add_cover(&slab, face, stack, inside & 1, x, row.y, max(left - x, 0), min(right - x, <int> LANES))
            x, stack = x + LANES, stack + 1
    end_sweep(face, &slab, shared)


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
    cdef const Run* runs
    cdef bint is_bare = screen.shortcuts and slab.simple and not (band.marks or slab.overlay or screen.view.warp)
    cdef int i
    for i in range(faces.count):
        face = faces.faces + faces.order[i].record
        if face.end_row <= slab.first_row or face.first_row >= slab.end_row:
            continue
        runs = faces.runs + face.first_run
        if is_bare:
            add_simple_covers(band, face, runs, slab)
        elif screen.view.warp:
            add_warped_covers(screen, band, face, runs, slab)
        elif screen.sampling.count == 1:
            add_covers(screen, band, face, runs, 1, NULL, slab)
        elif screen.sampling.count == 4:
            add_covers(screen, band, face, runs, 4, NULL, slab)
        else:
            add_covers(screen, band, face, runs, 8, NULL, slab)
        if i % 1024 == 1023 and interrupted(band.worker):
            return STOPPED
    for i in range(stack_count(slab) if is_bare else 0):
        slab.stacks[i].disordered = any_lane(ieq(iload(slab.last_keys + i * LANES), isplat(INT32_MIN)))
    return DONE
