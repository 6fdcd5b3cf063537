# A band's translucent faces in order, and the columns that each covers in each row.
#
# In: their records. Out: Faces, nearest first by their middles, which is nearly always their order at each sample too.

from libc.stdint cimport int32_t, uint16_t
from libc.string cimport memcpy

from core.memory cimport reserve
from core.vector cimport LANES, first_bit, groups_in, ichoose, iload, ilt, imax, imin, isplat, istore, shift_left, vi
from core.workers cimport DONE, OUT_OF_MEMORY, STOPPED, interrupted
from scanline.band cimport Band
from scanline.boxes cimport polygon_box
from scanline.clipping cimport Polygon, primitive_outline
from scanline.depth_order cimport Ranked, ranked, sort_by_rank
from scanline.fill cimport Extremes, Spans, extremes_of, key_margin_of, walk_edges
from scanline.scratch cimport DEPTH_ORDER, LAYER_FACES, LAYER_RUNS
from scanline.screen cimport BAND_ROWS, MAX_SAMPLES, Box, Screen
from scanline.warped_fill cimport find_warped_spans


cdef enum:
    TOO_MANY = 1 << 27  # vectors in a row, for their fragments to be numbered in int32


cdef struct Run:  # from a column up to another
    uint16_t left, right


cdef struct Face:
    int record
    float margin  # see ties.pxd
    int key_margin
    int first_row, end_row  # within the band
    Py_ssize_t first_run  # each sample has one for each of its rows


cdef struct Faces:
    const Ranked* order  # of indices into `faces`
    const Face* faces
    const Run* runs
    int count
    int32_t vectors[BAND_ROWS]  # that all runs of a row reach into; at most TOO_MANY


cdef inline Run widest_of(const Run* runs, int rows, int samples) noexcept nogil:
    """Of one row's runs, in whole vectors. An empty run is from 0 up to 0."""
    cdef int _s, left = runs.left if runs.right or samples == 1 else 0xffff, right = runs.right
    for _s in range(1, samples):
        runs += rows
        left, right = min(left, runs.left if runs.right else 0xffff), max(right, <int> runs.right)
    return Run(left=(left if samples == 1 else min(left, right)) // LANES, right=groups_in(right))


cdef inline void add_runs(const Spans* spans, int samples, const Face* face, Run* runs, Faces* out) noexcept nogil:
    """`runs` has room for BAND_ROWS more, so that each copy has the same length."""
    cdef int32_t words[2 * BAND_ROWS]  # both architectures are little-endian
    cdef vi left, right, there
    cdef vi first[BAND_ROWS]
    cdef vi end[BAND_ROWS]
    cdef int g, s, bits = first_bit(LANES), rows = face.end_row - face.first_row
    for g in range(groups_in(BAND_ROWS)):
        first[g], end[g] = isplat(0xffff), isplat(0)
    for s in range(samples):
        for g in range(groups_in(BAND_ROWS)):
            left, right = iload(spans[s].left + g * LANES), iload(spans[s].right + g * LANES)
            there = ilt(left, right)
            istore(words + g * LANES, (left | shift_left(right, 16)) & there)
            first[g], end[g] = imin(first[g], ichoose(there, left, first[g])), imax(end[g], right & there)
        memcpy(runs + s * rows, words + face.first_row, BAND_ROWS * sizeof(Run))
    for g in range(groups_in(BAND_ROWS)):
        there = imax(((end[g] + (LANES - 1)) >> bits) - (first[g] >> bits), isplat(0))
        istore(out.vectors + g * LANES, imin(iload(out.vectors + g * LANES) + there, isplat(TOO_MANY)))


cdef inline int list_faces(const Screen* screen, const Band* band, int first_id, int count, Faces* out) noexcept nogil:
    cdef Ranked* order = <Ranked*> reserve(band.scratch.buffers + DEPTH_ORDER, 2 * <size_t> count * sizeof(Ranked))
    cdef Face* faces = <Face*> reserve(band.scratch.buffers + LAYER_FACES, <size_t> count * sizeof(Face))
    cdef Run* runs = NULL
    cdef Spans spans[MAX_SAMPLES]
    cdef Polygon polygon
    cdef Extremes extremes
    cdef Box box
    cdef Py_ssize_t total = 0
    cdef int i, s, row, samples = screen.sampling.count
    for row in range(BAND_ROWS):
        out.vectors[row] = 0
    for i in range(count):
        runs = <Run*> reserve(band.scratch.buffers + LAYER_RUNS, (total + BAND_ROWS * MAX_SAMPLES) * sizeof(Run))
        if not (order and faces and runs):
            return OUT_OF_MEMORY
        primitive_outline(screen, band.primitives + first_id + i, &polygon)
        box = polygon_box(screen, &polygon)
        extremes = extremes_of(screen, band, first_id + i, box)
        if polygon.clipped:
            order[i] = ranked(i, 1.5 * (extremes.nearest + extremes.farthest))
        else:
            order[i] = ranked(i, polygon.nearness[0] + polygon.nearness[1] + polygon.nearness[2])
        faces[i].record, faces[i].margin, faces[i].key_margin = first_id + i, extremes.margin, key_margin_of(extremes)
        faces[i].first_row = min(max(box.top, band.top), band.bottom) - band.top
        faces[i].end_row = max(min(box.bottom + 1, band.bottom) - band.top, faces[i].first_row)
        faces[i].first_run = total
        for s in range(samples):
            if not screen.view.warp:
                walk_edges(screen, band, &polygon, s, spans + s)
            elif s == 0:
                find_warped_spans(screen, band, &polygon, box, spans)
            else:
                spans[s] = spans[0]
        add_runs(spans, samples, faces + i, runs + total, out)
        total += (faces[i].end_row - faces[i].first_row) * samples
        if i % 4096 == 4095 and interrupted(band.worker):
            return STOPPED
    sort_by_rank(order, count)
    out.order, out.faces, out.runs, out.count = order, faces, runs, count
    return DONE
