# Shortens the long lists of a CasterGrid, so that a pile of layers costs a ray no more than the top of the pile.
#
# A caster adds nothing to a cell if solid casters that cover all of the cell lie between it and the lamp.
# It takes two of those, since blockers.pxd may let a ray through one.

from libc.math cimport floor

from core.points cimport Point, point
from core.vector cimport LANES, V3, all_lanes, dot, grey, lt, minus, scaled, set_lane3, splat, splat3, vabs, vf
from scanline.caster_grid cimport CasterGrid, plane_value, within_edges
from scanline.casters cimport Caster
from scanline.cells cimport Cell, bounds_of_cell
from scanline.light_space cimport SIDE_PITCH, LightSpace, from_side
from scanline.outlines cimport Entry, Grid, Rectangle


cdef enum:
    PILE = 64  # entries, above which a list is worth the search


cdef struct Beam:  # the rays from the lamp through a cell's four corners
    V3 point, direction
    bint distant


cdef inline bint find_beam(const LightSpace* space, Rectangle cell, Beam* beam) noexcept nogil:
    """False for a cell that is on two sides of the lamp's cube."""
    cdef double x, y, side = floor(cell.left / SIDE_PITCH + 0.5)
    cdef Point way
    cdef int i
    beam.distant = space.distant
    if not space.distant and side != floor(cell.right / SIDE_PITCH + 0.5):
        return False
    for i in range(LANES):
        x, y = cell.right if i & 1 else cell.left, cell.high if i & 2 else cell.low
        way = point(0, 0, -1) if space.distant else from_side(point(x - side * SIDE_PITCH, y, 1), <int> side)
        set_lane3(&beam.direction, i, way)
        set_lane3(&beam.point, i, point(x, y, 0) if space.distant else point(0, 0, space.height))
    return True


cdef inline bint is_behind(const Caster* caster, const V3* p) noexcept nogil:
    """Whether its plane is farther from the lamp than all of these points, by more than rounding."""
    cdef vf size = vabs(p.x) + vabs(p.y) + vabs(p.z)
    return all_lanes(lt(plane_value(caster.planes[3], p, False), splat(-1e-6) * size))


cdef inline int nearest_cover(
    const CasterGrid* grid, Cell cell, const Beam* beam, int other, V3* corners
) noexcept nogil:
    """The code of a solid caster, not `other`, that covers the cell, and where the beam meets it; or −1."""
    cdef const Caster* caster
    cdef V3 p
    cdef vf rate
    cdef int i, code, found = -1
    for i in range(cell.first, cell.first + cell.count):
        code = grid.cells.entries[i].code
        caster = grid.casters + (code >> 1)
        if code & 1 or code == other or (found >= 0 and is_behind(caster, corners)):
            continue
        rate = dot(splat3(caster.planes[3]), beam.direction)
        p = minus(beam.point, scaled(beam.direction, plane_value(caster.planes[3], &beam.point, False) / rate))
        if all_lanes(lt(splat(0.01), rate) & within_edges(caster, &p, beam.distant)):
            found, corners[0] = code, p
    return found


cdef inline void drop_hidden_casters(CasterGrid* grid, const LightSpace* space) noexcept nogil:
    cdef const Grid* part
    cdef Cell* cell
    cdef Entry* entries
    cdef const Caster* caster
    cdef Beam beam
    cdef V3 first, second
    cdef int g, number, i, kept, cover
    beam.point = beam.direction = grey(0)
    for g in range(grid.cells.grid_count if grid.cells.longest > PILE else 0):
        part = grid.cells.grids + g
        for number in range(part.columns * part.rows):
            cell = grid.cells.cells + part.first_cell + number
            if cell.count <= PILE or not find_beam(space, bounds_of_cell(part, number), &beam):
                continue
            cover = nearest_cover(grid, cell[0], &beam, -1, &first)
            if cover < 0 or nearest_cover(grid, cell[0], &beam, cover, &second) < 0:
                continue
            entries, kept = grid.cells.entries + cell.first, 0
            for i in range(cell.count):
                entries[kept] = entries[i]
                caster = grid.casters + (entries[i].code >> 1)
                kept += not (is_behind(caster, &first) and is_behind(caster, &second))
            cell.count = kept
