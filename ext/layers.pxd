# Translucent faces: every one in front of the opaque surface, blended in order of depth at each sample.
#
# In: a band's z-buffer of opaque faces, and the records of its translucent ones. Out: the pixels that these touch,
# written again. Fragments are kept for one row at a time.

from libc.stdint cimport INT32_MAX, int32_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport qsort

from boxes cimport Box, polygon_box
from buffers cimport reserve
from maps cimport mapped_opacity
from pipeline cimport BAND_ROWS, EMPTY, MAX_SAMPLES, TAG_BITS, Band, Batch, Group, Pass, Record
from points cimport Point
from resolve cimport put
from samples cimport batch_size
from scan cimport Spans, key_at, walk_edges
from scene_view cimport corner_of, material_of
from shade cimport shade
from vector cimport (
    LANES, bit_count, clamp, f4, first_bit, groups_in, lane4, load, load4, make4, min4, scatter, splat, splat4, v3,
)
from vertex cimport Polygon, face_polygon
from workers cimport DONE, OUT_OF_MEMORY, STOPPED, interrupted


cdef struct Run:  # one face in one row
    int32_t record
    int32_t next  # in the row, in the faces' order; −1 at the end
    uint16_t left[MAX_SAMPLES]
    uint16_t right[MAX_SAMPLES]


cdef struct Fragment:
    float color[4]  # and opacity
    int32_t record
    int32_t next  # at the pixel; −1 at the end
    int32_t x
    uint16_t samples  # a bit for each
    uint16_t opaque


cdef struct Row:
    int y, count, longest  # fragments in all, and a bound on those at one pixel
    int32_t* heads  # by column
    Fragment* fragments


cdef inline bint in_front(const Band* band, const Record* record, int32_t key, Py_ssize_t at) noexcept nogil:
    return key > band.keys[at] or (key == band.keys[at] and record.tag < band.records[band.ids[at]].tag)


cdef inline int find_runs(const Pass* job, const Band* band, int first_id, int count, int32_t* heads) noexcept nogil:
    cdef Spans spans[MAX_SAMPLES]
    cdef Polygon polygon
    cdef Box box
    cdef Run* run
    cdef int id, s, row, total = 0
    for row in range(BAND_ROWS):
        heads[row] = -1
    for id in range(first_id + count - 1, first_id - 1, -1):
        face_polygon(job, band.records[id].tag >> TAG_BITS, &polygon)
        box = polygon_box(job, &polygon)
        if total > 1 << 30 or not reserve(&band.scratch.runs, (<size_t> total + BAND_ROWS) * sizeof(Run)):
            return OUT_OF_MEMORY
        for s in range(job.samples):
            walk_edges(job, band, &polygon, s, spans + s)
        for row in range(max(box.top, band.top) - band.top, min(box.bottom + 1, band.bottom) - band.top):
            run = <Run*> band.scratch.runs.data + total
            run.record, run.next = id, heads[row]
            for s in range(job.samples):
                run.left[s], run.right[s] = spans[s].left[row], spans[s].right[row]
                if run.left[s] < run.right[s]:
                    heads[row] = total
            total += heads[row] == total
        if id % 4096 == 0 and interrupted(band.worker):
            return STOPPED
    return DONE


cdef inline void add_fragment(Row* row, int x, int record, int samples, bint opaque) noexcept nogil:
    cdef Fragment* fragment = row.fragments + row.count
    fragment.record, fragment.next, fragment.x = record, row.heads[x], x
    fragment.samples, fragment.opaque = samples, opaque
    row.heads[x] = row.count
    row.count += 1


cdef inline bint make_room(const Band* band, Row* row, size_t more) noexcept nogil:
    more += row.count + LANES
    row.fragments = <Fragment*> reserve(&band.scratch.fragments, more * sizeof(Fragment)) if more < INT32_MAX else NULL
    return row.fragments != NULL


cdef inline bint touched(const Row* row, int group) noexcept nogil:
    cdef int i
    for i in range(LANES):
        if row.heads[group * LANES + i] >= 0:
            return True
    return False


cdef inline int collect_fragments(const Pass* job, const Band* band, int head, Row* row) noexcept nogil:
    """The translucent fragments that show, then the opaque ones of each vector of pixels that has any."""
    cdef const Run* run
    cdef const Record* record
    cdef Py_ssize_t at = (row.y - band.top) * band.stride
    cdef int x, s, t, left, right, samples, id, group, seen
    row.count = row.longest = 0
    while head >= 0:
        run = <Run*> band.scratch.runs.data + head
        record, head, left, right = band.records + run.record, run.next, job.view.width, 0
        for s in range(job.samples):
            if run.left[s] < run.right[s]:
                left, right = min(left, <int> run.left[s]), max(right, <int> run.right[s])
        if not make_room(band, row, right - left):
            return OUT_OF_MEMORY
        for x in range(left, right):
            samples = 0
            for s in range(job.samples):
                if run.left[s] <= x < run.right[s]:
                    samples |= in_front(band, record, key_at(job, record, x, row.y, s), at + s * band.plane + x) << s
            if samples:
                add_fragment(row, x, run.record, samples, False)
        row.longest += 1
        if row.longest % 256 == 0 and interrupted(band.worker):
            return STOPPED
    if not make_room(band, row, (band.right - band.left + 2 * LANES) * job.samples):
        return OUT_OF_MEMORY
    for group in range(band.left // LANES, groups_in(band.right)):
        if not touched(row, group):
            continue
        for x in range(group * LANES, (group + 1) * LANES):
            seen = 0
            for s in range(job.samples):
                id, samples = band.ids[at + s * band.plane + x], 0
                if id and not seen >> s & 1:
                    for t in range(s, job.samples):
                        samples |= (band.ids[at + t * band.plane + x] == id) << t
                    add_fragment(row, x, id, samples, True)
                    seen |= samples
    return DONE


cdef inline int shade_fragments(const Pass* job, const Band* band, Row* row) noexcept nogil:
    cdef Group* groups = <Group*> band.scratch.groups.data
    cdef Batch batch = Batch(groups, 0, NULL, 0)
    cdef Group* group
    cdef const Fragment* fragment
    cdef int g, i, count, start = 0
    while start < row.count:
        count = batch.count = min(groups_in(row.count - start), batch_size(job))
        for g in range(count):
            group = groups + g
            for i in range(LANES):
                fragment = row.fragments + min(start + g * LANES + i, row.count - 1)
                (<int32_t*> &group.record)[i], (<float*> &group.x)[i] = fragment.record, fragment.x
                (<float*> &group.weight)[i] = <float> bit_count(fragment.samples) / <float> job.samples
            group.y = splat(row.y)
        if shade(job, band, &batch) != DONE or interrupted(band.worker):
            return STOPPED
        for g in range(count):
            group = groups + g
            scatter(
                row.fragments[start].color, sizeof(Fragment) // sizeof(float), clamp(group.color.x, 0, 1e30),
                clamp(group.color.y, 0, 1e30), clamp(group.color.z, 0, 1e30), clamp(group.opacity, 0, 1),
            )
            start += LANES
    return DONE


cdef inline int descending(const void* a, const void* b) noexcept nogil:
    return ((<const uint64_t*> a)[0] < (<const uint64_t*> b)[0]) - ((<const uint64_t*> a)[0] > (<const uint64_t*> b)[0])


cdef inline void sort_nearest_first(uint64_t* items, int count) noexcept nogil:
    """By insertion, which suits an order that the last sample left nearly right, unless that proves slow."""
    cdef uint64_t item
    cdef Py_ssize_t i, j, moves = 0
    for i in range(1, count):
        item, j = items[i], i
        while j > 0 and items[j - 1] < item:
            items[j] = items[j - 1]
            j -= 1
        items[j], moves = item, moves + i - j
        if moves > 16 * <Py_ssize_t> count:
            qsort(items, count, sizeof(uint64_t), descending)
            return


cdef inline bint same_corners(const Pass* job, int a, int b) noexcept nogil:
    cdef Point p, q
    cdef int i, j, matches = 0
    for i in range(3):
        for j in range(3):
            p, q = corner_of(&job.scene, a, i), corner_of(&job.scene, b, j)
            matches += p.x == q.x and p.y == q.y and p.z == q.z
    return matches == 3


cdef inline bint repeats_a_layer(
    const Pass* job, const Band* band, const Row* row, const uint64_t* items, int i
) noexcept nogil:
    """A face and its twin are one surface, and tie in depth. Only the few layers before it are searched."""
    cdef int j, face = band.records[row.fragments[~<uint32_t> items[i]].record].tag >> TAG_BITS
    for j in range(i - 1, max(i - 8, 0) - 1, -1):
        if items[j] >> 33 != items[i] >> 33:
            break
        if same_corners(job, face, band.records[row.fragments[~<uint32_t> items[j]].record].tag >> TAG_BITS):
            return True
    return False


cdef inline float blend_sample(
    const Pass* job, const Band* band, const Row* row, int x, int s, uint64_t* items, int count, f4* light
) noexcept nogil:
    """Add up the layers, and return the share of what is behind that shows through them.

    An item is a key above a fragment's inverted number. Numbers follow the faces' order, so a tie goes to the earlier.
    """
    cdef const Fragment* fragment
    cdef uint64_t key
    cdef f4 layer
    cdef float share, clear = 1
    cdef int i
    for i in range(count):
        fragment = row.fragments + ~<uint32_t> items[i]
        key = fragment.samples >> s & 1
        if key and count > 1:
            key = <uint32_t> (key_at(job, band.records + fragment.record, x, row.y, s) - <int> EMPTY)
        items[i] = key << 32 | <uint32_t> items[i]
    sort_nearest_first(items, count)
    light[0] = splat4(0)
    for i in range(count):
        if items[i] >> 32 == 0 or clear < <float> 1e-12:  # nothing more can show, and denormal numbers are slow
            break
        if i == 0 or items[i] >> 33 != items[i - 1] >> 33 or not repeats_a_layer(job, band, row, items, i):
            layer = load4(row.fragments[~<uint32_t> items[i]].color)
            share = clear * lane4(layer, 3)
            light[0], clear = light[0] + layer * splat4(share), clear - share
    return clear


cdef inline f4 blend_pixel(const Pass* job, const Band* band, const Row* row, int x, uint64_t* items) noexcept nogil:
    """Light times coverage, and in lane 3 the coverage."""
    cdef const Fragment* opaque[MAX_SAMPLES]
    cdef const Fragment* fragment
    cdef f4 light, total = splat4(0), ceiling = splat4(job.shading.ceiling)
    cdef float clear, covered = 0, each = <float> 1 / job.samples
    cdef int s, count = 0, number = row.heads[x]
    for s in range(job.samples):
        opaque[s] = NULL
    while number >= 0:
        fragment = row.fragments + number
        if fragment.opaque:
            for s in range(job.samples):
                opaque[s] = fragment if fragment.samples >> s & 1 else opaque[s]
        else:
            items[count] = ~<uint32_t> number
            count += 1
        number = fragment.next
    for s in range(job.samples):
        if count:
            clear = blend_sample(job, band, row, x, s, items, count, &light)
            if opaque[s]:
                light, clear = light + load4(opaque[s].color) * splat4(clear), 0
            total, covered = total + min4(light, ceiling) * splat4(each), covered + (<float> 1 - clear) * each
        elif opaque[s] and first_bit(opaque[s].samples) == s:
            # A neighbour in the vector has layers and this pixel has none: the same sum as in samples.pxd, to the bit.
            clear = each * <float> bit_count(opaque[s].samples)
            total, covered = total + min4(load4(opaque[s].color), ceiling) * splat4(clear), covered + clear
    return make4(lane4(total, 0), lane4(total, 1), lane4(total, 2), covered)


cdef inline int paint_layers(Pass* job, const Band* band, int first_id, int count) noexcept nogil:
    cdef int32_t run_heads[BAND_ROWS]
    cdef float parts[4][LANES]
    cdef uint64_t* items
    cdef Row row
    cdef f4 pixel
    cdef int y, group, x, i, c, status = find_runs(job, band, first_id, count, run_heads)
    row.heads = <int32_t*> reserve(&band.scratch.heads, band.stride * sizeof(int32_t))
    if status != DONE or not row.heads:
        return status or OUT_OF_MEMORY
    for y in range(band.top, band.bottom):
        if run_heads[y - band.top] < 0:
            continue
        row.y = y
        for x in range(band.left - band.left % LANES, groups_in(band.right) * LANES):
            row.heads[x] = -1
        status = collect_fragments(job, band, run_heads[y - band.top], &row) or shade_fragments(job, band, &row)
        items = <uint64_t*> reserve(&band.scratch.order, row.longest * sizeof(uint64_t))
        if status != DONE or not items:
            return status or OUT_OF_MEMORY
        for group in range(band.left // LANES, groups_in(band.right)):
            if not touched(&row, group):
                continue
            for i in range(LANES):
                pixel = blend_pixel(job, band, &row, group * LANES + i, items)
                for c in range(4):
                    parts[c][i] = lane4(pixel, c)
                if parts[3][i] > 0 and not job.drawn:
                    job.drawn = True
            put(&job.canvas, group * LANES, y, v3(load(parts[0]), load(parts[1]), load(parts[2])), load(parts[3]))
            if row.longest > 64 and interrupted(band.worker):
                return STOPPED
    return DONE


cdef inline int fill_solid_parts(const Pass* job, const Band* band, int first_id, int count) noexcept nogil:
    """Add translucent faces to a one-sample z-buffer, where they count as a surface.

    To cast a shadow, that takes an opacity of ½. To be measured, it takes any opacity, and ½ in the opacity map.
    """
    cdef const Record* record
    cdef Polygon polygon
    cdef Spans spans
    cdef Py_ssize_t at
    cdef float opacity
    cdef int32_t key
    cdef int id, x, y
    for id in range(first_id, first_id + count):
        record = band.records + id
        opacity = material_of(&job.scene, record.tag >> TAG_BITS).opacity
        if not job.measures.nearness:
            opacity = opacity > 0
        face_polygon(job, record.tag >> TAG_BITS, &polygon)
        walk_edges(job, band, &polygon, 0, &spans)
        for y in range(band.top, band.bottom):
            for x in range(spans.left[y - band.top], spans.right[y - band.top]):
                at, key = (y - band.top) * band.stride + x, key_at(job, record, x, y, 0)
                if in_front(band, record, key, at) and opacity * mapped_opacity(job, record, x, y) >= <float> 0.5:
                    band.keys[at], band.ids[at] = key, id
        if id % 16 == 0 and interrupted(band.worker):
            return STOPPED
    return DONE
