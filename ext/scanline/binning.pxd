# Binning: drop the faces that cannot show, and sort the rest into bins (bins.pxd).
#
# In: runs of faces, and their screen vertices. Out: a Chunk, and marks on the points that Python must light.

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from core.memory cimport reserve
from core.vector cimport (
    LANES, f4, groups_in, ichoose, ieq, iload, ilt, isplat, istore, lane_numbers, load4, prefetch, shift_left,
    specialised, store4, vi,
)
from core.workers cimport DONE, OUT_OF_MEMORY
from scanline.bins cimport BINS_PER_BAND, TRANSLUCENT_BIN, Chunk, Survivor
from scanline.boxes cimport (
    LOOK_AHEAD, CornerRows, Triangles, load_triangles, misses_every_center, misses_every_sample, polygon_box,
    warp_triangles,
)
from scanline.clipping cimport Polygon, find_outline
from scanline.culling cimport Run
from scanline.hidden_faces cimport reach_of, tiny_box_of
from scanline.lit_points cimport LitPoints, corner_points
from scanline.scratch cimport BIN_COUNTS, STREAMED_VERTICES, SURVIVORS, Scratch
from scanline.screen cimport BACK, BAND_BITS, FLIPPED, TAG_BITS, Box, Primitive, Screen, ScreenVertex, face_of
from scanline.sparse_rows cimport mark_row
from scanline.vertex cimport project_vertices
from scene.geometry cimport OPPOSED
from scene.instance cimport Instance, Prototype, material_of
from scene.material cimport Material
from raster._native.modes cimport CULL_BACK, CULL_NONE, Cull


cdef enum:
    JUDGED = 256  # faces at a time
    UNSEEN = -1  # all ones, like a mask
    LARGE = -2
    TALL = 8  # bands, on average


cdef struct Binner:
    const Screen* screen
    Cull cull
    bint layered  # translucent faces go in bins of their own
    bint glass  # and so do those that transmit light
    bint tiny_faces  # many hold no sample, so it pays to look for those
    bint drops_small_backs  # for occluders, since a closed shape hides as much without them
    const LitPoints* lit  # to be marked, or NULL
    int band_count


cdef struct Verdicts:
    int32_t tags[JUDGED]
    int32_t reaches[JUDGED]
    int32_t tiny_boxes[JUDGED]
    int32_t bins[JUDGED]  # the first in the low half and the last in the high half; or UNSEEN, or LARGE


cdef inline int culled_side(Cull cull, const Prototype* prototype) noexcept nogil:
    """BACK, 0 for the front, and −1 for neither. A side that the user culls takes the place of the materials' own."""
    if cull == CULL_NONE:
        return BACK if prototype.single_sided_count == prototype.material_count else -1
    return BACK if cull == CULL_BACK else 0


cdef inline void judge_large_face(
    const Binner* binner, const Instance* instance, const ScreenVertex* vertices, int face, int32_t* tag, int32_t* bins
) noexcept nogil:
    """`judge_faces` for one that is large or clipped."""
    cdef ScreenVertex corners[3]
    cdef Polygon polygon
    cdef int k
    for k in range(3):
        corners[k] = vertices[instance.geometry.faces[3 * <Py_ssize_t> face + k]]
    bins[0] = UNSEEN
    if not find_outline(&binner.screen.view, instance, face, corners, &polygon):
        return
    cdef Box box = polygon_box(binner.screen, &polygon)
    cdef int back = polygon.clockwise != instance.mirrored, opposed = instance.geometry.face_flags[face] & OPPOSED
    if box.left <= box.right and box.top <= box.bottom and back != culled_side(binner.cull, instance.prototype):
        tag[0] = face << TAG_BITS | back | (back ^ opposed) * FLIPPED
        bins[0] = (box.top >> BAND_BITS | (box.bottom >> BAND_BITS) << 16) * BINS_PER_BAND + back * 0x10001


cdef inline specialised judge_faces(
    const Binner* binner, const Instance* instance, const ScreenVertex* vertices, int start, int count, bint warped,
    Verdicts* out,
) noexcept nogil:
    cdef Screen screen = binner.screen[0]
    cdef const int32_t* faces = instance.geometry.faces
    cdef const uint8_t* face_flags = instance.geometry.face_flags
    cdef int32_t flags[LANES]
    cdef CornerRows corners
    cdef Triangles t
    cdef vi dead, back, flipped, bands, mirrored = isplat(instance.mirrored)
    cdef int side = culled_side(binner.cull, instance.prototype)
    cdef vi culled = isplat(BACK if side < 0 and binner.drops_small_backs else side)
    cdef bint tiny_faces = binner.tiny_faces, ahead = instance.geometry.vertex_count > 16384
    cdef Py_ssize_t face, last = start + count - 1, very_last = instance.geometry.face_count - 1
    cdef int group, at, i, k
    for group in range(groups_in(count)):
        at = group * LANES
        for i in range(LANES):
            face = min(<Py_ssize_t> start + at + i, last)
            flags[i] = face_flags[face]
            for k in range(3):
                corners.rows[k][i] = <const float*> vertices[faces[3 * face + k]].words
            for k in range(3 if ahead else 0):
                prefetch(vertices + faces[3 * min(face + LOOK_AHEAD, very_last) + k])
        load_triangles(&screen, &corners, &t)
        back = -ilt(isplat(0), t.area) ^ mirrored  # which is also the number of its kind of bin
        flipped = shift_left(back ^ (iload(flags) & <int> OPPOSED), 1)
        dead = ieq(t.area, isplat(0)) | ieq(back, culled)
        if warped:
            warp_triangles(&screen, &t, tiny_faces)
        elif tiny_faces and screen.sampling.count == 1:
            dead = dead | misses_every_center(&t)
        elif tiny_faces:
            dead = dead | misses_every_sample(&t, &screen.sampling)
        bands = (t.top >> <int> BAND_BITS) | shift_left(t.bottom >> <int> BAND_BITS, 16)
        bands = ichoose(t.small, (bands * <int> BINS_PER_BAND + (-back & 0x10001)) | dead, isplat(LARGE))
        istore(out.bins + at, bands | t.hopeless)
        if side == BACK:  # only back faces need them
            istore(out.reaches + at, isplat(0))
            istore(out.tiny_boxes + at, isplat(0))
        else:
            istore(out.reaches + at, reach_of(&t))
            istore(out.tiny_boxes + at, tiny_box_of(&t))
        istore(out.tags + at, shift_left(lane_numbers() + (start + at), TAG_BITS) | back | flipped)


cdef inline int find_survivors(
    const Binner* binner, const Run* run, const ScreenVertex* vertices, Survivor* out
) noexcept nogil:
    """Returns how many there are. `out` has room for one more than the run's faces."""
    cdef const Instance* instance = binner.screen.scene.instances + run.instance
    cdef Verdicts verdicts
    cdef int i, size, number = run.instance, start = run.start, end = run.start + run.count, found = 0
    while start < end:
        size = min(end - start, <int> JUDGED)
        if binner.screen.view.warp:
            judge_faces(binner, instance, vertices, start, size, True, &verdicts)
        else:
            judge_faces(binner, instance, vertices, start, size, False, &verdicts)
        for i in range(size):
            if verdicts.bins[i] == LARGE:
                judge_large_face(binner, instance, vertices, start + i, verdicts.tags + i, verdicts.bins + i)
            # Written whether it survives or not, since a branch here would be unpredictable.
            out[found].primitive = Primitive(
                tag=verdicts.tags[i], instance=number, reach=verdicts.reaches[i], tiny_box=verdicts.tiny_boxes[i]
            )
            out[found].bins = verdicts.bins[i]
            found += verdicts.bins[i] != UNSEEN
        start += size
    return found


cdef inline int drop_single_sided_backs(const Instance* instance, Survivor* survivors, int count) noexcept nogil:
    """For an instance that has faces of both kinds. Returns how many are left."""
    cdef int i, tag, kept = 0
    for i in range(count):
        tag, survivors[kept] = survivors[i].primitive.tag, survivors[i]
        kept += not (tag & BACK and material_of(instance, face_of(tag)).single_sided)
    return kept


cdef inline void set_apart(const Instance* instance, Survivor* survivors, int count, bint glass) noexcept nogil:
    """Move an instance's translucent faces to their own bins."""
    cdef const Material* material
    cdef int i, tag
    for i in range(count):
        tag = survivors[i].primitive.tag
        material = material_of(instance, face_of(tag))
        if material.translucent or (glass and material.clear > 0):
            survivors[i].bins += (TRANSLUCENT_BIN - (tag & BACK)) * 0x10001


cdef inline void mark_survivors(
    const LitPoints* lit, const Instance* instance, int number, const Survivor* survivors, int count
) noexcept nogil:
    """Threads may set one mark together, but only ever to 1."""
    cdef const int32_t* index = corner_points(lit, instance)
    cdef uint8_t* marks = lit.marks
    cdef Py_ssize_t i, face, first, own_first = lit.first_points[number], total = lit.total
    cdef int k, other_side = lit.other_side
    for i in range(count):
        face = face_of(survivors[i].primitive.tag)
        first = own_first + total * ((survivors[i].primitive.tag & other_side) != 0)
        if not marks:
            for k in range(3 if index else 1):
                mark_row(lit.sparse, first + (index[3 * face + k] if index else face))
        elif index:
            marks[first + index[3 * face]] = marks[first + index[3 * face + 1]] = marks[first + index[3 * face + 2]] = 1
        else:
            marks[first + face] = 1


cdef inline int sort_into_bins(
    const Survivor* survivors, int count, int band_count, bint shortcuts, Chunk* chunk, Scratch* scratch
) noexcept nogil:
    """A counting sort. `counts` holds differences first, so that counting a tall triangle costs no more."""
    cdef size_t total = 0, size = (band_count + 1) * BINS_PER_BAND * sizeof(uint32_t)
    cdef uint32_t* counts = <uint32_t*> reserve(scratch.buffers + BIN_COUNTS, size)
    if not counts:
        return OUT_OF_MEMORY
    memset(counts, 0, size)
    cdef int i, b, first_bin, last_bin, first = BINS_PER_BAND * band_count, end = 0
    for i in range(count):
        first_bin, last_bin = survivors[i].bins & 0xffff, survivors[i].bins >> 16
        counts[first_bin] += 1
        counts[last_bin + BINS_PER_BAND] -= 1
        first, end = min(first, first_bin), max(end, last_bin + 1)
    chunk.first_bin, chunk.end_bin = first, end
    if not count:
        return DONE
    for b in range(first, end):
        counts[b + BINS_PER_BAND] += counts[b]
        total += counts[b]
    # Each band looks through all of a chunk's tall faces, so a good share of them must be in it.
    cdef bint tall = shortcuts and total > <size_t> count * max(<int> TALL, (end - first) // BINS_PER_BAND // 4)
    size = count * sizeof(Survivor) if tall else total * sizeof(Primitive)
    cdef size_t head = (end - first + 4) // 4 * sizeof(Primitive)  # so that none straddles two cache lines
    if total >> 32 or not reserve(&chunk.memory, head + size):
        return OUT_OF_MEMORY
    chunk.starts = <uint32_t*> chunk.memory.data
    chunk.primitives = <Primitive*> (<char*> chunk.starts + head)
    chunk.starts[0] = 0
    for b in range(first, end):
        chunk.starts[b - first + 1] = chunk.starts[b - first] + counts[b]
        counts[b] = chunk.starts[b - first]
    chunk.tall = <Survivor*> memcpy(chunk.primitives, survivors, size) if tall else NULL
    if tall:
        return DONE
    # Clearing takes the cache lines without reading them, which the scattered stores would have to do.
    cdef Primitive* primitives = <Primitive*> memset(chunk.primitives, 0, size)
    cdef uint32_t first_place, last_place
    cdef f4 one  # a Primitive, which the compiler would store in three parts
    for i in range(count):
        one = load4(<const float*> &survivors[i].primitive)
        first_bin, last_bin = survivors[i].bins & 0xffff, survivors[i].bins >> 16
        # One band or two need no branch: if they are the same, both writes go to one place.
        first_place, last_place = counts[first_bin], counts[last_bin]
        store4(<float*> (primitives + first_place), one)
        store4(<float*> (primitives + last_place), one)
        counts[first_bin], counts[last_bin] = first_place + 1, last_place + 1
        b = first_bin + BINS_PER_BAND
        while b < last_bin:
            store4(<float*> (primitives + counts[b]), one)
            counts[b] += 1
            b += BINS_PER_BAND
    return DONE


cdef inline int bin_chunk(const Binner* binner, const Run* runs, Chunk* chunk, Scratch* scratch) noexcept nogil:
    cdef const Screen* screen = binner.screen
    cdef const Instance* instance
    cdef const Run* run
    cdef ScreenVertex* vertices
    cdef Survivor* survivors = NULL
    cdef size_t size
    cdef int r, found, count = 0
    for r in range(chunk.first_run, chunk.end_run):
        run = runs + r
        instance, vertices = screen.scene.instances + run.instance, screen.vertices[run.instance]
        if not vertices:
            size = instance.geometry.vertex_count * sizeof(ScreenVertex)
            vertices = <ScreenVertex*> reserve(scratch.buffers + STREAMED_VERTICES, size)
        survivors = <Survivor*> reserve(
            scratch.buffers + SURVIVORS, (<size_t> count + run.count + 1) * sizeof(Survivor)
        )
        if not (vertices and survivors):
            return OUT_OF_MEMORY
        if run.whole:
            project_vertices(&screen.view, instance, 0, instance.geometry.vertex_count, vertices)
        found = find_survivors(binner, run, vertices, survivors + count)
        if binner.cull == CULL_NONE and 0 < instance.prototype.single_sided_count < instance.prototype.material_count:
            found = drop_single_sided_backs(instance, survivors + count, found)
        if binner.layered:
            set_apart(instance, survivors + count, found, binner.glass)
        if binner.lit:
            mark_survivors(binner.lit, instance, run.instance, survivors + count, found)
        count += found
    return sort_into_bins(survivors, count, binner.band_count, screen.shortcuts, chunk, scratch)
