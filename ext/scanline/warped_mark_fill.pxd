# Under a lens: filling a run of marks, piece by piece (warped_marks.pxd). Each piece that shows takes a record.

from core.memory cimport reserve
from core.vector cimport (
    LANES, any_lane, f4, groups_in, ilt, isplat, lane_numbers, lt, make4, prefetch, specialised, splat, splat4, spread,
)
from core.workers cimport DONE, OUT_OF_MEMORY
from scanline.band cimport Band
from scanline.fill cimport sample_spots
from scanline.interpolate cimport Sight, sight_of
from scanline.mark_bins cimport Bin
from scanline.mark_depth cimport Shapes, Spine, shape_of
from scanline.mark_fill cimport FETCHED_AHEAD, Bend, Nib, centered, fill_mark, nib_for, set_start, take_ball
from scanline.marks cimport (
    BALL, DISC, STROKE, MarkBand, MarkKind, MarkRecord, MarkSet, Placed, place_point, place_stroke, vertex_at,
)
from scanline.scratch cimport MARK_RECORDS, MARK_SPINES
from scanline.screen cimport Box, Sampling, Screen
from scanline.view cimport View
from scanline.warped_marks cimport Curve, Piece, ball_box, next_piece, open_curve, place_disc
from scene.warp cimport BLIND, Spots, distance_out


cdef inline bint open_record(Nib* nib, const MarkSet* set, int index, MarkBand* layer) noexcept nogil:
    """Under a lens, where a mark may take many. False if there is no memory."""
    cdef size_t id = layer.record_count
    layer.records = <MarkRecord*> reserve(nib.band.scratch.buffers + MARK_RECORDS, (id + 1) * sizeof(MarkRecord))
    layer.spines = <f4*> reserve(nib.band.scratch.buffers + MARK_SPINES, (id + 1) * sizeof(f4))
    if not (layer.records and layer.spines):
        return False
    nib.id, nib.won, layer.records[id].set, layer.records[id].index = isplat(id), isplat(0), set, index
    layer.spines[0] = layer.spines[id] = splat4(0)
    return True


cdef inline void fill_warped_ball(const Screen* screen, Nib nib, const Placed* p, MarkBand* layer) noexcept nogil:
    cdef MarkRecord* record = layer.records + layer.record_count
    set_start(&screen.view, record.set, p.start, True, record)
    cdef Box box = ball_box(screen.view.warp, &screen.sampling, p)
    cdef Sight sight = sight_of(&screen.view, False)
    cdef Shapes shape = shape_of(record)
    cdef Spots spots
    cdef int s, x, y, g
    for s in range(screen.sampling.count):
        for y in range(max(box.top, nib.top), min(box.bottom + 1, nib.bottom)):
            for g in range(groups_in(box.right + 1 - box.left)):
                x = box.left + g * LANES
                spots = sample_spots(screen.view.warp, &screen.sampling, screen.sampling.count, x, y, s)
                take_ball(
                    &nib, &screen.view, &sight, &shape, s * nib.plane + (y - nib.top) * nib.stride + x,
                    ilt(lane_numbers(), isplat(box.right + 1 - x)) & lt(distance_out(spots), splat(BLIND // 2)),
                    Spine(x=spots.x, y=spots.y),
                )
    layer.record_count += any_lane(nib.won)
    layer.left, layer.right = min(layer.left, box.left), max(layer.right, box.right + 1)


cdef inline specialised fill_piece(
    Nib nib, const Sampling* sampling, const View* view, MarkKind kind, const Piece* piece, MarkBand* layer
) noexcept nogil:
    cdef const Placed* p = &piece.placed
    cdef MarkRecord* record = layer.records + layer.record_count
    cdef float dx = centered(p.end.x_fixed) - centered(p.start.x_fixed)
    cdef float dy = centered(p.end.y_fixed) - centered(p.start.y_fixed)
    cdef Bend bend
    record.start = make4(centered(p.start.x_fixed), centered(p.start.y_fixed), 0, 0)
    record.step = make4(dx, dy, 0, 1 / (dx * dx + dy * dy)) if kind == STROKE and (dx or dy) else splat4(0)
    bend.shape, bend.spine = shape_of(record), spread(<const float*> &piece.spine)
    nib.bend, layer.spines[layer.record_count] = &bend, piece.spine
    fill_mark(&nib, sampling, view, kind, record.set, p, piece.joined, record)
    layer.record_count += any_lane(nib.won)
    cdef int left = (min(p.start.x_fixed, p.end.x_fixed) - p.reach_x) >> 8
    cdef int right = ((max(p.start.x_fixed, p.end.x_fixed) + p.reach_x) >> 8) + 1
    layer.left, layer.right = min(layer.left, max(left, 0)), max(layer.right, min(right, nib.width + <int> LANES))


cdef inline specialised fill_warped_run(
    const Screen* screen, int samples, MarkKind kind, const MarkSet* set, Bin run, Nib nib, MarkBand* layer, int* status
) noexcept nogil:
    cdef View view = screen.view
    cdef Sampling sampling = screen.sampling
    cdef Placed p
    cdef Curve curve
    cdef Piece piece
    cdef int i, index
    sampling.count, status[0] = samples, OUT_OF_MEMORY
    for i in range(run.count):
        index = run.numbers[min(i + <int> FETCHED_AHEAD, run.count - 1)] - set.first
        prefetch(set.positions + 3 * vertex_at(set, index, 0))
        index = run.numbers[i] - set.first
        if kind == STROKE and place_stroke(&view, set, index, &p) and open_curve(view.warp, &p, &curve):
            while next_piece(&curve, nib.top, nib.bottom, &piece):
                if not open_record(&nib, set, index, layer):
                    return
                fill_piece(nib, &sampling, &view, STROKE, &piece, layer)
        elif kind != STROKE and place_point(&view, set, index, &p):
            if not open_record(&nib, set, index, layer):
                return
            if kind == BALL:
                fill_warped_ball(screen, nib, &p, layer)
            elif place_disc(view.warp, &p, &piece):
                fill_piece(nib, &sampling, &view, DISC, &piece, layer)
    status[0] = DONE


cdef inline int fill_some_warped(
    const Screen* screen, const Band* band, const MarkSet* set, Bin run, MarkBand* layer
) noexcept nogil:
    cdef Nib nib = nib_for(&screen.view, band, layer, set)
    cdef int status, samples = screen.sampling.count
    if set.kind == BALL:
        fill_warped_run(screen, samples, BALL, set, run, nib, layer, &status)
    elif set.kind == DISC:
        fill_warped_run(screen, samples, DISC, set, run, nib, layer, &status)
    elif samples == 4:
        fill_warped_run(screen, 4, STROKE, set, run, nib, layer, &status)
    else:
        fill_warped_run(screen, samples, STROKE, set, run, nib, layer, &status)
    return status
