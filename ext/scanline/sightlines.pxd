# Where shadow rays start: at samples of the picture, a sixteenth of a pixel short of the surface.
#
# In: samples, each with the w of interpolate.pxd. Out: Rays, with a first Verdict on each.
# Snapping moves a face by under 1/300 pixel. The line of sight is clear up to the face, so a point that far back along
# it is neither under its own surface nor beyond a wall that meets it. No other bias is needed.

from core.points cimport Point, padd, pscale
from core.vector cimport (
    V3, all_lanes, any_lane, eq, ile, isplat, istore, keep, lane, le, lt, plus, scaled, specialised, splat, splat_point,
    vabs, vf, vfloor, vi, vmax, vmin,
)
from scanline.blockers cimport ShadowRay, Shadows, shadow_ray
from scanline.caster_grid cimport PACKETS, Packet, cast_packets
from scanline.cells cimport outer_cells_at
from scanline.light_space cimport SIDE_PITCH, find_places, light_point, light_vector
from scanline.outlines cimport Grid
from scanline.view cimport View
from scanline.warped_boxes cimport corners_of_rectangle
from scene.warp cimport Rectangle, Spots, rectangle_of


cdef enum:
    RUN = 64  # pixels of a row, which `passes_by` is asked about at once


cdef struct Sightlines:  # of a view, for one lamp
    const View* view
    const Shadows* shadows
    V3 origin, first, per_x, per_y, to_eye  # the View's, in light space
    vf pitch  # of the pixels: at depth 1, in perspective
    vf scale, coplanar  # in light space: the size of the view's unit, and the lamp's `coplanar`


cdef struct Starts:
    vf x, y, w
    vf pixel  # the size of one there, in the view's unit
    int number  # of the first lane's sample, as the caller counts them


cdef struct Rays:  # that may be blocked
    Packet packets[PACKETS]
    Starts starts[PACKETS]
    int count


cdef struct Verdict:  # masks of lanes
    vi blocked  # well behind a solid caster
    vi doubtful  # behind any caster. For the rest of these, blockers.pxd decides.


cdef inline Sightlines sightlines_of(const View* view, const Shadows* shadows) noexcept nogil:
    cdef Sightlines lines
    lines.view, lines.shadows = view, shadows
    lines.origin = splat_point(light_point(&shadows.space, view.origin))
    lines.first = splat_point(light_vector(&shadows.space, pscale(view.ray_0, view.unit)))
    lines.per_x = splat_point(light_vector(&shadows.space, pscale(view.ray_x, view.unit)))
    lines.per_y = splat_point(light_vector(&shadows.space, pscale(view.ray_y, view.unit)))
    lines.to_eye = splat_point(light_vector(&shadows.space, pscale(view.to_eye, view.unit)))
    lines.pitch = splat(view.pixel_size)
    lines.scale, lines.coplanar = splat(view.unit / shadows.space.unit), splat(shadows.coplanar / shadows.space.unit)
    return lines


cdef inline specialised find_start(const Sightlines* lines, Starts* starts, V3* start) noexcept nogil:
    """In light space. This moves `starts.w` back from the surface, and sets `starts.pixel`."""
    cdef V3 p = plus(plus(lines.first, scaled(lines.per_y, starts.y)), scaled(lines.per_x, starts.x))
    # A sixteenth of `pixel` must be several roundings of w.
    if lines.view.perspective:
        starts.pixel = vmax(lines.pitch, splat(1.6e-5)) * starts.w
        starts.w = starts.w - starts.pixel * splat(1.0 / 16)
        start[0] = plus(lines.origin, scaled(p, starts.w))
    else:
        starts.pixel = vmax(splat(1.6e-5) * vabs(starts.w), lines.pitch)
        starts.w = starts.w + starts.pixel * splat(1.0 / 16)
        start[0] = plus(lines.origin, plus(p, scaled(lines.to_eye, starts.w)))


cdef inline Starts corners_around(const View* view, int left, int end, int row) noexcept nogil:
    """The x and y of a rectangle that holds every sample of these pixels, with room to spare."""
    cdef Rectangle r = Rectangle(left=left - 1, right=end, top=row - 1, bottom=row + 1)
    cdef Spots spots = corners_of_rectangle(rectangle_of(view.warp, left, end - 1, row, row) if view.warp else r)
    cdef Starts corners
    corners.x, corners.y = spots.x, spots.y
    return corners


cdef inline bint passes_by(const Sightlines* lines, Starts* corners) noexcept nogil:
    """Whether all rays from the flat patch within these corners miss the lamp's grid."""
    if not lines.shadows.grid:
        return False
    cdef const Grid* grid = lines.shadows.grid.cells.grids
    cdef V3 start, place
    find_start(lines, corners, &start)
    find_places(&lines.shadows.space, start, &place)
    cdef vf side = vfloor(place.x * splat(1.0 / SIDE_PITCH) + splat(0.5))
    if not (lines.shadows.space.distant or all_lanes(eq(side, splat(lane(side, 0))))):
        return False
    cdef vf across = (place.x - splat(grid.left)) * splat(grid.density)
    cdef vf up = (place.y - splat(grid.low)) * splat(grid.density)
    return (
        all_lanes(lt(across, splat(0))) or all_lanes(le(splat(grid.columns), across))
        or all_lanes(lt(up, splat(0))) or all_lanes(le(splat(grid.rows), up))
    )


cdef inline specialised add_rays(
    const Sightlines* lines, vf x, vf y, vf w, vi lanes, int number, Rays* rays
) noexcept nogil:
    """From a mask of lanes, unless they all pass by the lamp's grid. With no grid, they are all in doubt.

    The nearer together they are, the fewer cells they visit, so callers put a pixel's samples side by side.
    """
    cdef const Shadows* shadows = lines.shadows
    cdef Starts starts
    cdef V3 place, p
    starts.x, starts.y, starts.w, starts.number = x, y, w, number
    find_start(lines, &starts, &p)
    cdef Packet* packet = rays.packets + rays.count
    cdef vi cells
    if shadows.grid:
        find_places(&shadows.space, p, &place)
        cells = outer_cells_at(shadows.grid.cells.grids, place.x, place.y, lanes)
        if not any_lane(ile(isplat(0), cells)):
            return
        istore(packet.cells, cells)
        packet.origin, packet.place = p, place
    packet.behind[0], packet.behind[1] = splat(0), splat(0) if shadows.grid else keep(lanes, splat(1))
    rays.starts[rays.count] = starts
    cdef vf pixel = starts.pixel * lines.scale
    packet.clear = vmin(pixel + pixel, lines.coplanar) + pixel * splat(0.125)
    rays.count += 1


cdef inline void cast_rays(const Shadows* shadows, Rays* rays) noexcept nogil:
    if shadows.grid and rays.count:
        cast_packets(shadows.grid, shadows.space.distant, rays.packets, rays.count)


cdef inline Verdict verdict_on(const Packet* packet) noexcept nogil:
    cdef Verdict verdict
    verdict.blocked = lt(packet.clear, packet.behind[0])
    verdict.doubtful = lt(splat(0), vmax(packet.behind[0], packet.behind[1]))
    return verdict


cdef inline ShadowRay ray_in_lane(const Sightlines* lines, const Starts* starts, int i, Point facing) noexcept nogil:
    cdef const View* view = lines.view
    cdef double w = lane(starts.w, i)
    cdef Point p = padd(padd(view.ray_0, pscale(view.ray_y, lane(starts.y, i))), pscale(view.ray_x, lane(starts.x, i)))
    p = pscale(p, w) if view.perspective else padd(p, pscale(view.to_eye, w))
    p = padd(view.origin, pscale(p, view.unit))
    return shadow_ray(lines.shadows, p, facing, lane(starts.pixel, i) * view.unit)
