# Fetching what is interpolated, from the three corners of each lane's face.
#
# In: each lane's tag and instance. Out: Corners.
# Where a band has several fragments to a face, each face's corners are fetched once, into a table by record.

from libc.stdint cimport int32_t

from core.memory cimport reserve
from core.vector cimport (
    LANES, V3, assume, choose3, dot, f4, gather_rows, groups_in, iload, imin, isplat, lane_numbers, load4, minus,
    negated, plus, prefetch, scaled, scatter, set_ilane, shift_left, specialised, spread, store4, unit, v3, vf, vi, xyz,
)
from raster._native.modes cimport FLAT_SHADING
from scanline.band cimport Band
from scanline.boxes cimport LOOK_AHEAD
from scanline.fragments cimport Batch, Shader, lane_of
from scanline.lit_points cimport corner_points
from scanline.scratch cimport CORNER_TABLE
from scanline.screen cimport FLIPPED, Primitive, face_of
from scanline.sparse_rows cimport RowWord, place_of_row
from scene.instance cimport Instance, Scene, has_pixel_colors


cdef enum:  # attributes. The terms of the light that Python worked out follow LIGHT.
    NORMALS, COLORS
    PIXEL_COLORS  # those that Gouraud shading has not lit at the vertices, and otherwise white
    LIGHT

cdef enum:
    TABLE_ROW = 12  # floats: a record's Corners, each padded to four, as `gather_mixed` reads them


cdef extern from *:
    """static const float no_vertex_color[4] = {1, 1, 1, 1}, signs[8] = {1, 1, 1, 1, -1, -1, -1, -1};"""
    const float* no_vertex_color
    const float* signs


cdef struct Source:  # of an attribute, for one instance
    const int32_t* index  # (F,3) each corner's row; or NULL for the face's own row
    const float* values
    Py_ssize_t stride
    int other_side  # a bit of the tag,
    Py_ssize_t other_side_rows  # which puts the row so much further on
    Py_ssize_t first_row
    const RowWord* sparse  # or NULL


cdef struct Corners:
    V3 first, to_second, to_third


cdef inline Source source_of(const Shader* shader, int attribute, int number) noexcept nogil:
    cdef const Instance* instance = shader.screen.scene.instances + number
    cdef Source source
    source.other_side = source.other_side_rows = source.first_row = 0
    source.sparse = NULL
    if attribute == NORMALS:
        source.index, source.values, source.stride = instance.geometry.normal_index, instance.geometry.normals, 3
    elif attribute == COLORS or attribute == PIXEL_COLORS:
        source.index, source.values, source.stride = instance.geometry.faces, instance.prototype.colors, 4
        if instance.prototype.colors_by_face:
            source.index = NULL
        if not source.values or (attribute == PIXEL_COLORS and not has_pixel_colors(instance.prototype)):
            source.values, source.stride = no_vertex_color, 0
    else:
        source.index, source.stride = corner_points(shader.lit, instance), 4 * shader.lit.terms
        source.values = shader.lit.light + 4 * (attribute - LIGHT)
        source.first_row, source.sparse = shader.lit.first_points[number], shader.lit.sparse
        source.other_side, source.other_side_rows = shader.lit.other_side, shader.lit.total
    return source


cdef inline specialised find_value(const Source* source, int32_t tag, int corner, const float** out) noexcept nogil:
    cdef Py_ssize_t face = face_of(tag), row = source.index[3 * face + corner] if source.index else face
    row += source.first_row + (source.other_side_rows if tag & source.other_side else 0)
    out[0] = source.values + (place_of_row(source.sparse, row) if source.sparse else row) * source.stride


cdef inline specialised turn_normals(
    const Shader* shader, const Band* band, const vi* records, bint uniform, V3* normals
) noexcept nogil:
    """Take the three corners' normals from each lane's own space to the world."""
    cdef const Instance* instance
    cdef const float* rows[3][LANES]
    cdef int32_t stretches[LANES]
    cdef V3 matrix[3]
    cdef int i, k
    for i in range(LANES):
        instance = shader.screen.scene.instances + band.primitives[lane_of(records, 0 if uniform else i)].instance
        stretches[i] = -instance.normal_matrix.stretches
        for k in range(3):
            rows[k][i] = instance.normal_matrix.rows[k]
    for k in range(3):
        matrix[k] = xyz(spread(rows[k][0]) if uniform else gather_rows(rows[k]))
    for k in range(3):
        normals[k] = v3(dot(matrix[0], normals[k]), dot(matrix[1], normals[k]), dot(matrix[2], normals[k]))
    for k in range(3 if shader.screen.scene.traits.stretched else 0):
        normals[k] = choose3(iload(stretches), unit(normals[k]), normals[k])


cdef inline specialised load_corners(
    const Shader* shader, const Band* band, const vi* records, const vi* tags, bint uniform, int attribute,
    const Source* only, Corners* out,
) noexcept nogil:
    """If `uniform`, all lanes have one record. `only` is the source if the scene is one instance at rest, else NULL."""
    cdef const float* rows[3][LANES]
    cdef V3 values[3]
    cdef Source source
    cdef int i, k
    for i in range(1 if uniform else LANES):
        source = only[0] if only else source_of(shader, attribute, band.primitives[lane_of(records, i)].instance)
        for k in range(3):
            find_value(&source, lane_of(tags, i), k, &rows[k][i])
    for k in range(3):
        values[k] = xyz(spread(rows[k][0]) if uniform else gather_rows(rows[k]))
    if not only and attribute == NORMALS and shader.screen.scene.traits.posed:
        turn_normals(shader, band, records, uniform, values)
    out.first, out.to_second, out.to_third = values[0], minus(values[1], values[0]), minus(values[2], values[0])


cdef inline specialised load_facing_corners(
    const Shader* shader, const Band* band, const vi* records, const vi* tags, bint uniform, int attribute,
    const Source* only, Corners* out,
) noexcept nogil:
    """`load_corners`, with normals turned to the eye's side."""
    load_corners(shader, band, records, tags, uniform, attribute, only, out)
    cdef vi sign = shift_left(tags[0] & <int> FLIPPED, 30)
    if attribute == NORMALS:
        out.first, out.to_second = negated(out.first, sign), negated(out.to_second, sign)
        out.to_third = negated(out.to_third, sign)


cdef inline bint has_one_source(const Shader* shader) noexcept nogil:
    """Whether instance 0's can be the `only` source."""
    cdef const Scene* scene = &shader.screen.scene
    return scene.instance_count == 1 and not scene.traits.posed and shader.mode != FLAT_SHADING


cdef inline void fill_table(const Shader* shader, const Band* band, int attribute, float* table) noexcept nogil:
    cdef Corners c
    cdef vi records, tags = isplat(0)
    cdef float* out
    cdef int g, i
    for g in range(groups_in(band.record_count - 1)):
        records = imin(lane_numbers() + (1 + g * LANES), isplat(band.record_count - 1))
        for i in range(LANES):
            set_ilane(&tags, i, band.primitives[lane_of(&records, i)].tag)
        load_facing_corners(shader, band, &records, &tags, False, attribute, NULL, &c)
        out = table + <Py_ssize_t> (1 + g * LANES) * TABLE_ROW
        scatter(out, TABLE_ROW, c.first.x, c.first.y, c.first.z, c.first.z)
        scatter(out + 4, TABLE_ROW, c.to_second.x, c.to_second.y, c.to_second.z, c.to_second.z)
        scatter(out + 8, TABLE_ROW, c.to_third.x, c.to_third.y, c.to_third.z, c.to_third.z)


cdef inline specialised copy_to_table(
    const Shader* shader, const Band* band, int attribute, float* table
) noexcept nogil:
    """`fill_table` where there is one source, whose values need no turning."""
    cdef Source only = source_of(shader, attribute, 0)
    cdef const Primitive* primitives = band.primitives
    cdef const float* rows[3]
    cdef Py_ssize_t i, count = band.record_count
    cdef f4 sign
    cdef int k, tag
    assume(only.index != NULL)
    for i in range(1, count):
        for k in range(3):
            find_value(&only, primitives[min(i + LOOK_AHEAD, count - 1)].tag, k, rows + k)
            prefetch(rows[k])
        tag, table = primitives[i].tag, table + TABLE_ROW
        for k in range(3):
            find_value(&only, tag, k, rows + k)
        sign = load4(signs + 4 * (attribute == NORMALS and tag & FLIPPED != 0))
        store4(table, load4(rows[0]) * sign)
        for k in range(1, 3):
            store4(table + 4 * k, (load4(rows[k]) - load4(rows[0])) * sign)


cdef inline const float* corner_table(const Shader* shader, const Band* band, int attribute) noexcept nogil:
    """Each record's facing corners; or NULL if a table would not pay, or there is no memory for one."""
    cdef Py_ssize_t area = <Py_ssize_t> (band.right - band.left) * (band.bottom - band.top)
    if not shader.screen.shortcuts or 4 * <Py_ssize_t> band.record_count > area * min(shader.screen.sampling.count, 2):
        return NULL
    cdef size_t size = <size_t> (band.record_count + LANES) * TABLE_ROW * sizeof(float)
    cdef float* table = <float*> reserve(band.scratch.buffers + CORNER_TABLE, size)
    if table and not has_one_source(shader):
        fill_table(shader, band, attribute, table)
    elif table and attribute == NORMALS:
        copy_to_table(shader, band, NORMALS, table)
    elif table:
        copy_to_table(shader, band, LIGHT, table)
    return table


cdef inline specialised look_up_corners(const float* table, int record, Corners* out) noexcept nogil:
    table += <Py_ssize_t> record * TABLE_ROW
    out.first, out.to_second, out.to_third = xyz(spread(table)), xyz(spread(table + 4)), xyz(spread(table + 8))


cdef inline V3 mixed(const Corners* corners, vf b1, vf b2) noexcept nogil:
    """A value that is the same at all three corners comes out exactly."""
    return plus(corners.first, plus(scaled(corners.to_second, b1), scaled(corners.to_third, b2)))


cdef inline specialised prefetch_corners(
    const Shader* shader, const Band* band, const Batch* batch, int attribute, const Source* only
) noexcept nogil:
    """Record, index and value are three cache misses in a row. Asking for a whole batch's at once overlaps them."""
    cdef const Primitive* primitive
    cdef const float* value
    cdef Source source
    cdef int step, g, i, k
    for step in range(2):
        for g in range(batch.count):
            for i in range(LANES):
                primitive = band.primitives + lane_of(&batch.groups[g].record, i)
                source = only[0] if only else source_of(shader, attribute, primitive.instance)
                if step == 0:
                    prefetch(source.index + 3 * <Py_ssize_t> face_of(primitive.tag))
                    prefetch(band.records + lane_of(&batch.groups[g].record, i))
                for k in range(3 if step else 0):
                    find_value(&source, primitive.tag, k, &value)
                    prefetch(value)
