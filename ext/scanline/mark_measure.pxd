# Marks in the data buffers.
#
# In: a measured band with its marks filled, at one sample a pixel. Out: the pixels that marks hold, written again.
# A pixel has the point itself, the nearest point of a line, or the point of a ball that its ray meets.

from core.points cimport Point, padd, pdot, point, pscale, psub, punit
from core.vector cimport LANES, lane, point_in_lane, splat
from scanline.balls cimport BallHit, meet_ball
from scanline.band cimport Band
from scanline.interpolate cimport Sight, sight_of
from scanline.mark_depth cimport Shapes, shape_of
from scanline.mark_shade cimport mark_normal, way_in_space
from scanline.marks cimport BALL, STROKE, MarkRecord, MarkSet, Place, Placed, place_stroke, point_along
from scanline.measure cimport Measures
from scanline.view cimport View, to_clip
from scene.warp cimport Spots, centers_of


cdef inline void store_point(float* out, Point p) noexcept nogil:
    out[0], out[1], out[2] = p.x, p.y, p.z


cdef inline void measure_mark(
    const View* view, const Sight* sight, const MarkRecord* record, int x, int y, const Measures* out
) noexcept nogil:
    cdef Py_ssize_t at = <Py_ssize_t> y * view.width + x
    cdef const MarkSet* set = record.set
    if out.mask:
        out.mask[at] = 1
    if out.face_id:
        out.face_id[at] = record.index
    if out.object_id:
        out.object_id[at] = set.object_id
    if out.uv:
        out.uv[2 * at] = out.uv[2 * at + 1] = 0
    if not (out.depth or out.barycentric or out.position or out.normal):
        return
    cdef Shapes shape = shape_of(record)
    cdef double share = 0
    cdef Placed placed
    if set.kind == STROKE and place_stroke(view, set, record.index, &placed):  # a record's shares are only float32
        share = min(lane(way_in_space(sight, &shape, splat(x), splat(y)), 0), 1) if lane(shape.step.w, 0) else 1
        if view.warp:  # and it is only a piece
            placed.start.share, placed.end.share = record.start_share, record.end_share
        share = placed.start.share + share * (placed.end.share - placed.start.share)
    cdef Point position = point_along(set, record.index, share), normal = mark_normal(set, record.index)
    cdef Point to_eye = punit(psub(view.eye, position)) if view.perspective else view.to_eye
    cdef Spots centers
    cdef BallHit hit
    if set.kind == BALL:
        centers = centers_of(view.warp, x, y)
        hit = meet_ball(sight, &shape, centers.x, centers.y)
        normal = punit(point_in_lane(&hit.normal, 0))
        position = padd(position, pscale(normal, set.radius))
    elif pdot(normal, normal) == 0:
        normal = to_eye
    elif pdot(normal, to_eye) < 0:
        normal = pscale(normal, -1)
    if out.depth:
        out.depth[at] = to_clip(view, position).z * view.unit
    if out.barycentric:
        store_point(out.barycentric + 3 * at, point(1 - share, share, 0))
    if out.normal:
        store_point(out.normal + 3 * at, normal)
    if out.position:
        out.position[3 * at], out.position[3 * at + 1], out.position[3 * at + 2] = position.x, position.y, position.z


cdef inline void measure_marks(const View* view, const Band* band, Measures* out) noexcept nogil:
    cdef Sight sight = sight_of(view, view.perspective)
    cdef Place place
    cdef int i, x, id
    for i in range(band.marks.place_count):
        place = band.marks.places[i]
        for x in range(place.column, min(place.column + <int> LANES, view.width)):
            id = band.marks.ids[place.row * band.stride + x]
            if id:
                measure_mark(view, &sight, band.marks.records + id, x, band.top + place.row, out)
    if band.marks.place_count:
        out.drawn = True
