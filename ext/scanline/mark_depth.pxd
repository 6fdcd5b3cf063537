# Whether a mark or a face is in front at a sample.
#
# A mark has width, and a face that slants is nearer on one side of a line that lies on it. So a face hides a mark only
# if it is nearer at the sample, and its plane is also nearer at the mark's own point for that sample: its *spine*.

from libc.stdint cimport int32_t

from core.vector cimport (
    Quad, any_lane, choose, clamp, from_bits, gather, ichoose, ieq, ile, iload, isplat, lt, splat, spread, vabs, vf, vi,
)
from scanline.band cimport Band, Record
from scanline.marks cimport MarkBand, MarkRecord
from scene.warp cimport Spots


cdef enum:
    # A key is a nearness's bits, plus this unless the mark is on top. All are above EMPTY.
    BENEATH = -2147483647


cdef struct Spine:
    vf x, y


cdef struct Shapes:  # each lane's MarkRecord
    Quad start, step


cdef inline Shapes shapes_of(const MarkBand* layer, const int32_t* ids) noexcept nogil:
    cdef Shapes shapes
    shapes.start = gather(<const float*> &layer.records.start, ids, sizeof(MarkRecord) // sizeof(float))
    shapes.step = gather(<const float*> &layer.records.step, ids, sizeof(MarkRecord) // sizeof(float))
    return shapes


cdef inline Shapes shape_of(const MarkRecord* record) noexcept nogil:
    cdef Shapes shapes
    shapes.start, shapes.step = spread(<const float*> &record.start), spread(<const float*> &record.step)
    return shapes


cdef inline vi is_ball(const Shapes* shapes) noexcept nogil:
    return lt(shapes.step.w, splat(0))


cdef inline vf way_along(const Shapes* shapes, vf x, vf y) noexcept nogil:
    """From 0 at a stroke's start to 1 at its end, across the screen."""
    return clamp(((x - shapes.start.x) * shapes.step.x + (y - shapes.start.y) * shapes.step.y) * shapes.step.w, 0, 1)


cdef inline Spine spine_at(const Shapes* shapes, vf way) noexcept nogil:
    return Spine(x=shapes.start.x + way * shapes.step.x, y=shapes.start.y + way * shapes.step.y)


cdef inline Quad spines_of(const MarkBand* layer, const int32_t* ids) noexcept nogil:
    return gather(<const float*> layer.spines, ids, 4)


cdef inline Spine ideal_spine_at(Quad spines, vf way) noexcept nogil:
    """Under a lens, faces' planes are in the ideal picture."""
    return Spine(x=spines.x + way * spines.z, y=spines.y + way * spines.w)


cdef inline vi is_nearer(Quad plane, vf origin_y, Spine spine, vf nearness) noexcept nogil:
    """Whether a Record's plane of nearness is, by more than a move of ⅛ pixel would explain."""
    cdef vf there = (plane.x + plane.z * (spine.y - origin_y)) + plane.y * (spine.x - plane.w)
    return lt(nearness + (vabs(plane.y) + vabs(plane.z)) * splat(0.125), there)


cdef inline vi has_nearer_plane(const Band* band, Py_ssize_t at, Spine spine, vf nearness) noexcept nogil:
    """Of the faces in the z-buffer from `at` on."""
    cdef int stride = sizeof(Record) // sizeof(float)
    cdef Quad planes = gather(<const float*> &band.records.nearness, band.ids + at, stride)
    return is_nearer(planes, gather(<const float*> &band.records.u, band.ids + at, stride).w, spine, nearness)


cdef inline vi is_under_marks(
    const Band* band, int record, Py_ssize_t at, vf x, vf y, Spots spots, vf nearness
) noexcept nogil:
    """Of a translucent face, which has this nearness at the samples from `at` on. `spots` are theirs under a lens."""
    cdef vi marked = ~ieq(iload(band.marks.ids + at), isplat(0)), keys = iload(band.marks.keys + at)
    if not any_lane(marked):
        return marked
    cdef vi on_top = ile(isplat(0), keys)
    cdef vf own = from_bits(ichoose(on_top, keys, keys - <int> BENEATH))
    cdef Shapes shapes = shapes_of(band.marks, band.marks.ids + at)
    cdef vf way = way_along(&shapes, x, y)
    cdef Spine spine = spine_at(&shapes, way)
    if band.marks.spines:
        spine, x, y = ideal_spine_at(spines_of(band.marks, band.marks.ids + at), way), spots.x, spots.y
    spine.x, spine.y = choose(is_ball(&shapes), x, spine.x), choose(is_ball(&shapes), y, spine.y)
    cdef const Record* face = band.records + record
    cdef vi nearer = is_nearer(spread(<const float*> &face.nearness), spread(<const float*> &face.u).w, spine, own)
    return marked & (on_top | ~(lt(own, nearness) & nearer))
