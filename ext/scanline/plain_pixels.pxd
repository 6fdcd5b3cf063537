# Writing groups whose colours are their pixels' own, on a canvas that has only `color`.
#
# In: a Batch. Out: its pixels' bytes.
# The sRGB table's look-ups use no vector unit, so each loop here works out codes a few groups ahead of them. The last
# step of simple shading is done in that loop too, where it is nearly free.

from libc.stdint cimport uint8_t

from core.vector cimport LANES, V3, assume, isplat, lane_numbers, specialised, splat, to_float, vf, vi
from film.canvas cimport Canvas
from film.resolve cimport codes_of, color_at, write_codes
from raster._native.modes cimport PHONG_SHADING
from scanline.band cimport Band
from scanline.corners cimport Corners, look_up_corners, mixed
from scanline.fragments cimport Batch, Group, Shader, Span
from scanline.interpolate cimport Planes, Sight, Weights, find_weights, load_planes, sight_of
from scanline.painter cimport Painter
from scanline.shade cimport (
    color_from_sums, has_grey_sums, has_whole_color, is_simple, is_simple_but_for_shadows, sole_reflectance,
)
from shading.reflection cimport Reflectance


cdef enum:
    AHEAD = 4  # groups


cdef inline Canvas image_of(const Canvas* canvas) noexcept nogil:
    """A copy of what `write_group` reads, which no store of bytes can then be thought to change."""
    cdef Canvas image
    image.color, image.width = canvas.color, canvas.width
    return image


cdef inline specialised write_group(const Canvas* canvas, const uint8_t* srgb, const Group* group) noexcept nogil:
    """Its colour has been replaced by codes."""
    write_codes(srgb, &group.color, color_at(canvas, group.column, group.row))


cdef inline V3 color_of(const Group* group, const Reflectance* sole) noexcept nogil:
    """`sole` is for a batch that `ends_at_sums`, and otherwise NULL."""
    return color_from_sums(sole, &group.sums) if sole else group.color


cdef inline specialised write_colors(
    const Canvas* canvas, const uint8_t* srgb, const Reflectance* sole, Group* groups, int count
) noexcept nogil:
    cdef Canvas image = image_of(canvas)
    cdef int g
    for g in range(min(count, <int> AHEAD)):
        groups[g].color = codes_of(srgb, color_of(groups + g, sole))
    for g in range(count):
        if g + AHEAD < count:
            groups[g + AHEAD].color = codes_of(srgb, color_of(groups + g + AHEAD, sole))
        write_group(&image, srgb, groups + g)


cdef inline void write_plain(const Canvas* canvas, Group* groups, int count) noexcept nogil:
    if canvas.srgb:
        write_colors(canvas, canvas.srgb, NULL, groups, count)
    else:
        write_colors(canvas, NULL, NULL, groups, count)


cdef inline bint may_skip_colors(const Painter* painter) noexcept nogil:
    """Whether nothing but the sRGB table is left to read a batch's colours."""
    return painter.shader.screen.shortcuts and painter.bright and painter.canvas.plain and painter.canvas.srgb != NULL


cdef inline bint may_end_at_sums(const Painter* painter, const Batch* batch) noexcept nogil:
    cdef const Shader* shader = &painter.shader
    return (
        may_skip_colors(painter) and shader.mode == PHONG_SHADING and is_simple_but_for_shadows(shader, batch)
        and has_grey_sums(shader) and not shader.screen.scene.traits.emissive
    )


cdef inline void write_from_sums(const Painter* painter, Group* groups, int count) noexcept nogil:
    cdef Reflectance sole = sole_reflectance(&painter.shader)
    assume(painter.canvas.srgb != NULL)
    write_colors(&painter.canvas, painter.canvas.srgb, &sole, groups, count)


cdef inline bint needs_only_interpolation(const Painter* painter, const Batch* spans) noexcept nogil:
    cdef const Shader* shader = &painter.shader
    return (
        may_skip_colors(painter) and has_whole_color(shader) and is_simple(shader, spans) and shader.projected
        and spans.corner_table != NULL and not shader.screen.view.warp
    )


cdef inline void write_interpolated(const Painter* painter, const Band* band, const Batch* spans) noexcept nogil:
    """`interpolate_spans` and `write_colors` in one, for spans that `needs_only_interpolation`."""
    cdef Sight sight = sight_of(&painter.shader.screen.view, True)
    cdef Canvas image = image_of(&painter.canvas)
    cdef const uint8_t* srgb = painter.canvas.srgb
    cdef Group* groups = spans.groups
    cdef Span span
    cdef Planes p
    cdef Corners corners
    cdef Weights at
    cdef vi record
    cdef vf x, y
    cdef int i, _g, done = 0
    assume(srgb != NULL)
    sight.perspective = True
    for i in range(spans.span_count):
        span = spans.spans[i]
        record, x, y = isplat(span.record), splat(span.column) + to_float(lane_numbers()), splat(span.row)
        load_planes(band.records, &record, True, &p)
        look_up_corners(spans.corner_table, span.record, &corners)
        for _g in range(span.count):
            find_weights(&sight, &p, x, y, True, &at)
            groups[done].color = codes_of(srgb, mixed(&corners, at.b1, at.b2))
            if done >= AHEAD:
                write_group(&image, srgb, groups + done - <int> AHEAD)
            x, done = x + splat(LANES), done + 1
    for i in range(max(done - <int> AHEAD, 0), done):
        write_group(&image, srgb, groups + i)
