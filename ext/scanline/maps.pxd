# Each fragment's material, and its maps.
#
# In: a Batch with its weights. Out: each group's `materials`, and its Surface as the maps leave it.
# Each step of a look-up waits long for its own arithmetic or memory, so a queue of groups takes them together.

from libc.stdint cimport int32_t

from core.vector cimport (
    LANES, Quad, choose, gather_rows, grey, ieq, iload, isplat, keep, lane, set_lane, specialised, splat, spread, vf,
    vi, xyz,
)
from raster._native.modes cimport NEAREST_FILTER, PHONG_SHADING, REPEAT_WRAP
from scanline.band cimport Band
from scanline.fragments cimport Batch, Group, Shader, instance_at, lane_of
from scanline.interpolate cimport Planes, load_planes
from scanline.screen cimport PROJECTED, face_of
from scene.instance cimport Instance, corner_uv, corner_uv_in, has_uvs, material_of
from scene.material cimport (
    DIFFUSE_MAP, MAP_KINDS, METALLIC_MAP, NORMAL_MAP, OCCLUSION_MAP, OPACITY_MAP, ROUGHNESS_MAP, SHININESS_MAP,
    TRANSMISSION_MAP, MapKind, Material, Texture,
)
from scene.warp cimport Steps, Warp, per_pixel, steps_at
from shading.probes cimport Footprint, Probes, place_probes
from shading.surface cimport Barycentrics, Surface, apply_map, apply_normal_map, faded, footprint
from shading.tangents cimport FaceTangents, Tangents, find_face_tangents, tangents_at
from shading.taps cimport MAX_TAPS, Tap, find_taps, find_texels, sum_texels
from shading.texture cimport fill_gap, have_same_taps, values_of


cdef enum:
    QUEUE = 16
    KEPT_TANGENTS = 64


cdef extern from *:
    """static const float no_uv[4];"""
    const float* no_uv


cdef struct Request:  # some lanes of one group
    Footprint at
    Probes probes
    vi lanes  # a mask
    float sums[LANES][4]
    Group* group
    int first_tap, end_tap


cdef struct Queue:
    Request requests[QUEUE]
    Tap taps[QUEUE * MAX_TAPS]
    FaceTangents tangents[KEPT_TANGENTS]  # of the faces met lately, each at its record's remainder
    int tangent_records[KEPT_TANGENTS]
    const Material* material  # of every request
    int count
    int kinds  # a bit for each kind of map that applies


cdef inline const Material* material_at(const Shader* shader, const Group* group, int i) noexcept nogil:
    return shader.screen.scene.sole_material if shader.screen.scene.sole_material else group.materials[i]


cdef inline void find_materials(const Shader* shader, const Band* band, const Batch* batch) noexcept nogil:
    cdef const Material* material = shader.screen.scene.sole_material
    cdef bint sole = material != NULL
    cdef Group* group
    cdef int g, i, record = 0
    for g in range(batch.count):
        group = batch.groups + g
        if batch.spans and not sole and lane_of(&group.record, 0) != record:
            record = lane_of(&group.record, 0)
            material = material_of(instance_at(shader, band, group, 0), face_of(lane_of(&group.tag, 0)))
        if sole or batch.spans:
            group.surface.shininess, group.surface.opacity = splat(material.shininess), splat(material.opacity)
            group.surface.ior = splat(material.ior)
        for i in range(0 if sole else LANES):
            if not batch.spans:
                material = material_of(instance_at(shader, band, group, i), face_of(lane_of(&group.tag, i)))
                set_lane(&group.surface.shininess, i, material.shininess)
                set_lane(&group.surface.opacity, i, material.opacity)
                set_lane(&group.surface.ior, i, material.ior)
            group.materials[i] = material


cdef inline Barycentrics barycentrics(const Planes* p, vi tag, vf b1, vf b2, vf depth) noexcept nogil:
    """A weight is b = u·w with w = 1/q, so ∂b = (∂u − b·∂q)·w."""
    cdef vi projected = ~ieq(tag & <int> PROJECTED, isplat(0))
    cdef vf w = choose(projected, depth, splat(1))
    cdef vf q_x = keep(projected, p.nearness.y), q_y = keep(projected, p.nearness.z)
    cdef Barycentrics at
    at.b1, at.db1_dx, at.db1_dy = b1, (p.u.y - b1 * q_x) * w, (p.u.z - b1 * q_y) * w
    at.b2, at.db2_dx, at.db2_dy = b2, (p.v.y - b2 * q_x) * w, (p.v.z - b2 * q_y) * w
    return at


cdef inline void through_warp(const Warp* warp, int x, int y, Barycentrics* at) noexcept nogil:
    """Make the weights' changes those across the real pixels from (x, y) on, which sets the level of detail."""
    cdef Steps steps = steps_at(warp, x, y)
    per_pixel(&steps, &at.db1_dx, &at.db1_dy)
    per_pixel(&steps, &at.db2_dx, &at.db2_dy)


cdef inline specialised find_barycentrics(
    const Shader* shader, const Planes* p, const Group* group, Barycentrics* at
) noexcept nogil:
    at[0] = barycentrics(p, group.tag, group.b1, group.b2, group.w)
    if shader.screen.view.warp:
        through_warp(shader.screen.view.warp, group.column, group.row, at)


cdef inline void load_tangents(
    const Shader* shader, const Band* band, const Request* request, Queue* queue, Quad* along
) noexcept nogil:
    cdef const Group* group = request.group
    cdef const Texture* texture = queue.material.maps[<int> NORMAL_MAP]
    cdef Tangents lanes[LANES]
    cdef const float* rows[2][LANES]
    cdef FaceTangents* kept
    cdef int i, record
    for i in range(LANES):
        record = lane_of(&group.record, i)
        kept = queue.tangents + (record & (KEPT_TANGENTS - 1))
        rows[0][i] = rows[1][i] = no_uv
        if not lane_of(&request.lanes, i):
            continue
        if queue.tangent_records[record & (KEPT_TANGENTS - 1)] != record:
            queue.tangent_records[record & (KEPT_TANGENTS - 1)] = record
            find_face_tangents(instance_at(shader, band, group, i), face_of(lane_of(&group.tag, i)), texture, kept)
        lanes[i] = tangents_at(kept, (<const float*> &group.b1)[i], (<const float*> &group.b2)[i])
        rows[0][i], rows[1][i] = <const float*> &lanes[i].along_u, <const float*> &lanes[i].along_v
    along[0], along[1] = gather_rows(rows[0]), gather_rows(rows[1])


cdef inline specialised plan_taps_as(const Texture* texture, Queue* queue) noexcept nogil:
    cdef Request* request
    cdef int r, requests = queue.count, count = 0
    for r in range(requests):
        place_probes(texture, &queue.requests[r].at, &queue.requests[r].probes)
    for r in range(requests):
        request = queue.requests + r
        request.first_tap = count
        find_taps(texture, &request.probes, queue.taps, &count)
        request.end_tap = count


cdef inline void plan_taps(const Texture* shared, Queue* queue) noexcept nogil:
    cdef Texture texture = shared[0]  # which no store can then be thought to change
    cdef bint repeats = texture.wrap[0] == REPEAT_WRAP and texture.wrap[1] == REPEAT_WRAP
    if texture.filter != NEAREST_FILTER and repeats and not texture.sheared:
        plan_taps_as(&texture, queue)  # compiled for the usual case alone
    else:
        plan_taps_as(&texture, queue)


cdef inline Quad sums_of(const Request* request) noexcept nogil:
    cdef const float* rows[LANES]
    cdef int i
    for i in range(LANES):
        rows[i] = request.sums[i]
    return gather_rows(rows)


cdef inline void fill_gaps(const Texture* texture, Request* request) noexcept nogil:
    cdef int i
    for i in range(LANES):
        if request.sums[i][3] == 0 and lane_of(&request.lanes, i) and lane(request.group.surface.opacity, i) > 0:
            fill_gap(texture, &request.probes, i, request.sums[i])


cdef inline specialised apply_sums(const Shader* shader, const Band* band, int kind, Queue* queue) noexcept nogil:
    cdef Texture texture = queue.material.maps[kind][0]
    cdef Request* request
    cdef Quad texel
    cdef Quad along[2]
    cdef int r
    for r in range(queue.count):
        request = queue.requests + r
        texel = values_of(&texture, sums_of(request), request.probes.level)
        if kind == NORMAL_MAP:
            load_tangents(shader, band, request, queue, along)
            apply_normal_map(&request.group.surface, xyz(along[0]), xyz(along[1]), texel, request.lanes)
        else:
            apply_map(&request.group.surface, <MapKind> kind, texel, request.lanes)


cdef inline void find_sums(const Texture* texture, Queue* queue) noexcept nogil:
    cdef Request* request
    cdef int r, count = queue.count
    find_texels(texture.pyramid, queue.taps, queue.requests[count - 1].end_tap, LANES)
    for r in range(count):
        request = queue.requests + r
        sum_texels(queue.taps + request.first_tap, request.end_tap - request.first_tap, LANES, request.sums[0])
    for r in range(count if texture.pyramid.has_gaps else 0):
        fill_gaps(texture, queue.requests + r)


cdef inline Footprint in_lanes(vi lanes, Footprint at) noexcept nogil:
    """The other lanes then cost one tap, at one place."""
    at.u, at.du_dx, at.du_dy = keep(lanes, at.u), keep(lanes, at.du_dx), keep(lanes, at.du_dy)
    at.v, at.dv_dx, at.dv_dy = keep(lanes, at.v), keep(lanes, at.dv_dx), keep(lanes, at.dv_dy)
    return at


cdef inline void use_uv_set(const Shader* shader, const Band* band, int uv_set, Request* request) noexcept nogil:
    """A request starts with its footprint in the first set."""
    cdef const Group* group = request.group
    cdef const float* rows[LANES]
    cdef Quad uvs[3]
    cdef Planes p
    cdef int i, k, face
    for k in range(3):
        for i in range(LANES):
            rows[i], face = no_uv, face_of(lane_of(&group.tag, i))
            if lane_of(&request.lanes, i):
                rows[i] = corner_uv_in(instance_at(shader, band, group, i).geometry, uv_set, face, k)
        uvs[k] = gather_rows(rows)
    load_planes(band.records, &group.record, False, &p)
    cdef Barycentrics weights
    find_barycentrics(shader, &p, group, &weights)
    request.at = in_lanes(request.lanes, footprint(uvs, &weights))


cdef inline void serve(const Shader* shader, const Band* band, Queue* queue) noexcept nogil:
    cdef const Texture* texture
    cdef const Texture* planned = NULL
    cdef int kind, r, count = queue.count
    for kind in range(<int> MAP_KINDS if count else 0):
        texture = queue.material.maps[kind]
        if not (texture and queue.kinds >> kind & 1):
            continue
        if texture.uv_set != (planned.uv_set if planned else 0):
            for r in range(count):
                use_uv_set(shader, band, texture.uv_set, queue.requests + r)
        if not (planned and have_same_taps(texture, planned)):
            plan_taps(texture, queue)
            find_sums(texture, queue)
        elif texture.pyramid != planned.pyramid:
            find_sums(texture, queue)
        planned = texture
        if kind == DIFFUSE_MAP:
            apply_sums(shader, band, DIFFUSE_MAP, queue)
        elif kind == NORMAL_MAP:
            apply_sums(shader, band, NORMAL_MAP, queue)
        else:
            apply_sums(shader, band, kind, queue)
    queue.count = 0


cdef inline Request* next_request(
    const Shader* shader, const Band* band, const Material* material, Group* group, vi lanes, Queue* queue
) noexcept nogil:
    """The caller sets its footprint."""
    if queue.count == QUEUE or material != queue.material:
        serve(shader, band, queue)
        queue.material = material
    cdef Request* request = queue.requests + queue.count
    request.group, request.lanes = group, lanes
    queue.count += 1
    return request


cdef inline void request_spans(const Shader* shader, const Band* band, const Batch* batch, Queue* queue) noexcept nogil:
    cdef Group* group = batch.groups
    cdef const Instance* instance
    cdef const Material* material
    cdef Request* request
    cdef Barycentrics at
    cdef Quad uvs[3]
    cdef Planes p
    cdef int i, k, face, _g
    for i in range(batch.span_count):
        instance, face = instance_at(shader, band, group, 0), face_of(lane_of(&group.tag, 0))
        material = material_at(shader, group, 0)
        if not (material.mapped and has_uvs(instance, face)):
            group += batch.spans[i].count
            continue
        load_planes(band.records, &group.record, True, &p)
        for k in range(3):
            uvs[k] = spread(corner_uv(instance.geometry, face, k))
        for _g in range(batch.spans[i].count):
            request = next_request(shader, band, material, group, isplat(-1), queue)
            find_barycentrics(shader, &p, group, &at)
            request.at = footprint(uvs, &at)
            group += 1


cdef inline void request_group(const Shader* shader, const Band* band, Group* group, Queue* queue) noexcept nogil:
    cdef const Material* mapped[LANES]  # NULL where no map applies
    cdef const Material* material
    cdef const Instance* instance
    cdef const float* rows[3][LANES]
    cdef int32_t lanes[LANES]
    cdef Quad uvs[3]
    cdef Planes p
    cdef int i, j, k, face
    cdef bint mixed = False
    for i in range(LANES):
        instance, face = instance_at(shader, band, group, i), face_of(lane_of(&group.tag, i))
        material = material_at(shader, group, i)
        mapped[i] = material if material.mapped and has_uvs(instance, face) else NULL
        mixed |= mapped[i] != mapped[0]
        for k in range(3):
            rows[k][i] = corner_uv(instance.geometry, face, k) if mapped[i] else no_uv
    if not (mixed or mapped[0]):
        return
    for k in range(3):
        uvs[k] = gather_rows(rows[k])
    load_planes(band.records, &group.record, False, &p)
    cdef Barycentrics weights
    find_barycentrics(shader, &p, group, &weights)
    cdef Footprint at = footprint(uvs, &weights)
    if not mixed:
        next_request(shader, band, mapped[0], group, isplat(-1), queue).at = at
        return
    for i in range(LANES):  # each material in the group, for its own lanes
        material = mapped[i]
        if material:
            for j in range(LANES):
                lanes[j] = -(mapped[j] == material)
                if lanes[j]:
                    mapped[j] = NULL
            next_request(shader, band, material, group, iload(lanes), queue).at = in_lanes(iload(lanes), at)


cdef inline void apply_maps(const Shader* shader, const Band* band, const Batch* batch) noexcept nogil:
    cdef Queue queue
    cdef Surface* surface
    cdef int g, i
    queue.material, queue.count, queue.kinds = NULL, 0, ~0 if shader.layered else ~(1 << OPACITY_MAP)
    if shader.mode != PHONG_SHADING:
        queue.kinds &= ~(1 << SHININESS_MAP | 1 << NORMAL_MAP)
    if not shader.surroundings:
        queue.kinds &= ~(1 << METALLIC_MAP | 1 << ROUGHNESS_MAP | 1 << OCCLUSION_MAP | 1 << TRANSMISSION_MAP)
    for i in range(KEPT_TANGENTS):
        queue.tangent_records[i] = -1
    for g in range(batch.count):
        surface = &batch.groups[g].surface
        surface.diffuse_factor = grey(1)
        if shader.screen.scene.traits.has_specular_or_emission_map:
            surface.specular_factor = surface.emission_factor = grey(1)
    if batch.spans:
        request_spans(shader, band, batch, &queue)
    else:
        for g in range(batch.count):
            request_group(shader, band, batch.groups + g, &queue)
    serve(shader, band, &queue)


cdef inline void apply_vertex_alpha(const Shader* shader, const Band* band, const Batch* batch) noexcept nogil:
    cdef const Material* material
    cdef Group* group
    cdef float opacity
    cdef int g, i
    for g in range(batch.count):
        group = batch.groups + g
        for i in range(LANES):
            material = material_at(shader, group, i)
            if material.faded:
                opacity = faded(
                    lane(group.surface.opacity, i), instance_at(shader, band, group, i),
                    face_of(lane_of(&group.tag, i)), material, lane(group.b1, i), lane(group.b2, i),
                )
                set_lane(&group.surface.opacity, i, opacity)
