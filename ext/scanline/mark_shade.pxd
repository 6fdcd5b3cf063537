# The colours of marks, which like those of faces are taken at pixel centres.
#
# In: a filled MarkBand. Out: an Ink for each record, and from those the light at any sample.
# A disc with a normal is lit once, and a ball at each pixel. Nothing else is lit.

from libc.stdint cimport int32_t

from core.memory cimport reserve
from core.points cimport Point, pdot, point, punit
from core.vector cimport (
    LANES, V3, Quad, all_lanes, any_lane, choose, choose3, dot, f4, gather, groups_in, ieq, iload, imin, isplat, keep,
    lane, lane_numbers, length, load4, lt, make4, plus, scaled, set_lane3, splat, splat3, splat4, times, to_float, unit,
    vf, vi, xyz,
)
from film.resolve cimport Pixels
from raster._native.modes cimport UNLIT_SHADING, WIREFRAME_SHADING
from scanline.balls cimport BallHit, meet_ball
from scanline.band cimport Band
from scanline.fragments cimport Shader, lane_of
from scanline.interpolate cimport Sight, find_position, sight_of
from scanline.mark_depth cimport Shapes, is_ball, shapes_of, spines_of, way_along
from scanline.marks cimport BY_SET, BY_VERTEX, STROKE, Ink, MarkBand, MarkRecord, MarkSet, vertex_at
from scanline.samples cimport add_fragments
from scanline.scratch cimport MARK_INKS
from scanline.surroundings cimport lights_all
from scene.color_map cimport mapped_colors
from scene.warp cimport Spots, centers_of
from shading.lights cimport incident
from shading.reflection cimport LightSums, Reflectance, Reflected, add_light, no_light, reflectance_of, reflected
from shading.sky_light cimport irradiance
from shading.surface cimport Surface, start_surface


cdef inline bint lights_marks(const Shader* shader) noexcept nogil:
    return shader.mode != UNLIT_SHADING and shader.mode != WIREFRAME_SHADING


cdef inline Point mark_normal(const MarkSet* set, Py_ssize_t index) noexcept nogil:
    """In the world. It is zero if the point has none."""
    if not set.normals:
        return point(0, 0, 0)
    cdef Point normal = point(set.normals[3 * index], set.normals[3 * index + 1], set.normals[3 * index + 2])
    if not set.posed:
        return normal
    cdef double parts[3]
    cdef const float* row
    cdef int k
    for k in range(3):
        row = set.normal_matrix.rows[k]
        parts[k] = pdot(point(row[0], row[1], row[2]), normal)
    return punit(point(parts[0], parts[1], parts[2]))


cdef inline V3 lit_color(
    const Shader* shader, const MarkBand* layer, const Sight* sight, vf x, vf y, vf w, V3 normal, V3 color
) noexcept nogil:
    """On the side that the eye sees. `w` is the depth in perspective, and otherwise the nearness."""
    cdef Surface surface
    start_surface(&surface, layer.marks.material)
    find_position(sight, x, y, w, &surface.position)
    cdef V3 position = surface.position
    surface.to_eye = scaled(position, splat(-1) / length(position)) if sight.perspective else sight.to_eye
    surface.normal = scaled(normal, choose(lt(dot(normal, surface.to_eye), splat(-1e-3)), splat(-1), splat(1)))
    cdef LightSums sums = no_light()
    cdef V3 to_light
    cdef vf strength
    cdef int k
    for k in range(shader.lighting.lamp_count):
        strength = incident(shader.lighting.lamps + k, surface.position, &to_light)
        add_light(&sums, shader.model, &surface, to_light, splat3(shader.lighting.lamps[k].color), strength, False)
    cdef V3 ambient = splat3(shader.surroundings.ambient) if shader.surroundings else splat3(shader.lighting.ambient)
    if shader.surroundings and lights_all(shader.surroundings):
        ambient = plus(ambient, irradiance(&shader.surroundings.sky, surface.normal))
    cdef Reflectance reflectance = reflectance_of(layer.marks.material, ambient)
    cdef Reflected light = reflected(&reflectance, &sums, False)
    return plus(times(light.body, color), light.highlight)


cdef inline V3 ink_colors(const f4* first, const int32_t* ids) noexcept nogil:
    return xyz(gather(<const float*> first, ids, sizeof(Ink) // sizeof(float)))


cdef inline void light_discs(const Shader* shader, const MarkBand* layer) noexcept nogil:
    cdef Sight sight = sight_of(&shader.screen.view, False)
    cdef const MarkRecord* record
    cdef Shapes shapes
    cdef V3 normal = sight.to_eye, color
    cdef Quad at
    cdef vi ids
    cdef vf w
    cdef int g, i
    for g in range(groups_in(layer.record_count - 1)):
        ids = imin(lane_numbers() + (1 + g * LANES), isplat(layer.record_count - 1))
        for i in range(LANES):
            record = layer.records + lane_of(&ids, i)
            set_lane3(&normal, i, mark_normal(record.set, record.index))
        shapes, color = shapes_of(layer, <const int32_t*> &ids), ink_colors(&layer.inks.color, <const int32_t*> &ids)
        w = splat(1) / (shapes.start.z + sight.back) if sight.perspective else shapes.start.z
        at = spines_of(layer, <const int32_t*> &ids) if layer.spines else shapes.start
        color = choose3(
            lt(splat(0), dot(normal, normal)), lit_color(shader, layer, &sight, at.x, at.y, w, normal, color), color
        )
        for i in range(LANES):
            layer.inks[lane_of(&ids, i)].color = make4(lane(color.x, i), lane(color.y, i), lane(color.z, i), 0)


cdef inline Ink ink_of(const MarkRecord* record) noexcept nogil:
    cdef const MarkSet* set = record.set
    cdef Py_ssize_t row = 0 if set.coloring == BY_SET else record.index
    cdef Ink ink
    if set.kind != STROKE or set.coloring != BY_VERTEX:
        ink.color, ink.step = load4(set.colors + 4 * row), splat4(0)
        return ink
    cdef f4 first = load4(set.colors + 4 * vertex_at(set, row, 0))
    cdef f4 change = load4(set.colors + 4 * vertex_at(set, row, 1)) - first
    ink.color = first + change * splat4(record.start_share)
    ink.step = change * splat4(record.end_share - record.start_share)
    return ink


cdef inline bint find_inks(const Shader* shader, const Band* band, MarkBand* layer) noexcept nogil:
    """False if there is no memory."""
    layer.inks = <Ink*> reserve(band.scratch.buffers + MARK_INKS, layer.record_count * sizeof(Ink))
    if not layer.inks:
        return False
    layer.inks.color = layer.inks.step = splat4(0)
    cdef int i
    for i in range(1, layer.record_count):
        layer.inks[i] = ink_of(layer.records + i)
    if layer.marks.has_normals and lights_marks(shader):
        light_discs(shader, layer)
    return True


cdef inline vf way_in_space(const Sight* sight, const Shapes* shapes, vf x, vf y) noexcept nogil:
    """`way_along`, in perspective if the sight is `projected`."""
    cdef vf way = way_along(shapes, x, y), start = shapes.start.z + sight.back
    return way * (start + shapes.step.z) / (start + way * shapes.step.z) if sight.projected else way


cdef inline V3 through_color_maps(const MarkBand* layer, const int32_t* ids, V3 color) noexcept nogil:
    cdef const float* tables[LANES]
    cdef int i
    for i in range(LANES):
        tables[i] = layer.records[ids[i]].set.color_map if ids[i] else NULL
    return mapped_colors(tables, color)


cdef inline V3 varying_light(
    const Shader* shader, const MarkBand* layer, const int32_t* ids, V3 color, int column, int row
) noexcept nogil:
    cdef vf x = to_float(lane_numbers() + column), y = splat(row), way
    cdef Sight sight = sight_of(&shader.screen.view, shader.projected)
    cdef Shapes shapes = shapes_of(layer, ids)
    cdef vi balls = is_ball(&shapes)
    if layer.marks.graded:
        way = keep(~balls, way_in_space(&sight, &shapes, x, y))
        color = plus(color, scaled(ink_colors(&layer.inks.step, ids), way))
    if layer.marks.mapped:
        color = through_color_maps(layer, ids, color)
    if not (any_lane(balls) and lights_marks(shader)):
        return color
    cdef Spots at = centers_of(shader.screen.view.warp, column, row)
    cdef BallHit hit = meet_ball(&sight, &shapes, at.x, at.y)
    cdef vf w = hit.depth if sight.perspective else sight.back - hit.depth
    return choose3(balls, lit_color(shader, layer, &sight, at.x, at.y, w, unit(hit.normal), color), color)


cdef inline V3 mark_light(const Shader* shader, const MarkBand* layer, Py_ssize_t at, int x, int y) noexcept nogil:
    """At the samples from `at` on, which belong to the pixels from (x, y) on. It is 0 where there is no mark."""
    cdef V3 color = ink_colors(&layer.inks.color, layer.ids + at)
    if layer.marks.graded or layer.marks.has_balls:
        return varying_light(shader, layer, layer.ids + at, color, x, y)
    return color


cdef inline void add_marks(
    const Shader* shader, const Band* band, int x, int y, bint linear, bint neutral, Pixels* out
) noexcept nogil:
    cdef Py_ssize_t at = (y - band.top) * band.stride + x
    cdef vf each = splat(<float> 1 / shader.screen.sampling.count)
    cdef bint varies = band.marks.marks.graded or band.marks.marks.has_balls
    cdef vi ids, known = isplat(0)  # whose light `color` is
    cdef V3 color = splat3(<const float*> band.marks.inks)
    cdef int _s
    for _s in range(shader.screen.sampling.count):
        ids = iload(band.marks.ids + at)
        if not (varies and all_lanes(ieq(ids, known) | ieq(ids, isplat(0)))):
            color, known = mark_light(shader, band.marks, at, x, y), ids
        add_fragments(out, color, keep(~ieq(ids, isplat(0)), each), linear, neutral)
        at += band.plane
