# Scan: set up a band's faces bin by bin, and fill its z-buffer with the opaque ones.
#
# In: the bins. Out: the band's primitives, records, keys and ids.

from libc.stdint cimport int32_t
from libc.string cimport memcpy

from core.memory cimport reserve
from core.vector cimport (
    LANES, greatest, groups_in, ichoose, iload, imax, imin, isplat, istore, prefetch, specialised, vi,
)
from core.workers cimport DONE, OUT_OF_MEMORY, STOPPED, interrupted
from scanline.band cimport PADDING, Band, depth_plane
from scanline.bins cimport BACK_BIN, BINS_PER_BAND, TRANSLUCENT_BIN, Bins, part_of_bin
from scanline.boxes cimport LOOK_AHEAD, CornerRows, Triangles, load_triangles, polygon_box
from scanline.clipping cimport Polygon, primitive_outline
from scanline.depth_order cimport Ranked, ranked, sort_by_rank
from scanline.fill cimport Ranges, extremes_of, fill_large, fill_small
from scanline.hidden_faces cimport copy_unhidden, drop_hidden_boxes, find_windows, hides_columns
from scanline.hidden_tiles cimport Tiles, find_open_columns, note_fill, open_tiles
from scanline.scratch cimport DEPTH_ORDER
from scanline.screen cimport BAND_ROWS, Box, Primitive, Screen, ScreenVertex, face_of
from scanline.setup cimport Edges, set_up_large, set_up_small
from scanline.tiny_faces cimport are_tiny, fill_tiny
from scanline.vertex cimport project_corners
from scanline.warped_fill cimport fill_warped_large, fill_warped_small, set_up_warped
from scanline.wedges cimport Wedge
from scene.instance cimport Instance


cdef enum:
    ROUND_GROUPS = 16
    ROUND = ROUND_GROUPS * LANES  # faces set up before any is filled
    FEWEST_POSTPONED = 8


cdef struct Scanner:
    const Screen* screen
    Band* band
    bint projected  # attributes are interpolated in perspective
    bint fills  # or else it only sets the faces up
    const int32_t* windows  # see hidden_faces.pxd; or NULL
    Ranked* postponed  # large faces that wait to be drawn nearest first; NULL until they begin to pile up
    int postponed_count


cdef inline const int32_t* corners_of(const Instance* instances, const Primitive* primitive) noexcept nogil:
    return instances[primitive.instance].geometry.faces + 3 * <Py_ssize_t> face_of(primitive.tag)


cdef inline specialised find_corners(
    const Screen* screen, const Primitive* primitives, bint one_instance, ScreenVertex* streamed, CornerRows* corners
) noexcept nogil:
    """Of LANES primitives. Those of a streamed instance are projected into `streamed`."""
    cdef const Instance* instances = screen.scene.instances
    cdef const int32_t* faces = instances.geometry.faces
    cdef const ScreenVertex* vertices = screen.vertices[0] if one_instance else NULL
    cdef const Primitive* primitive
    cdef const int32_t* index
    cdef int i, k
    for i in range(LANES if one_instance and screen.outgrows_cache else 0):
        prefetch(faces + 3 * <Py_ssize_t> face_of(primitives[i + 2 * LOOK_AHEAD].tag))
        for k in range(3):
            prefetch(vertices + faces[3 * <Py_ssize_t> face_of(primitives[i + LOOK_AHEAD].tag) + k])
    for i in range(LANES if not one_instance and screen.outgrows_cache else 0):
        prefetch(corners_of(instances, primitives + i + 2 * LOOK_AHEAD))
        primitive = primitives + i + LOOK_AHEAD
        index, vertices = corners_of(instances, primitive), screen.vertices[primitive.instance]
        for k in range(3 if vertices else 0):
            prefetch(vertices + index[k])
    for i in range(LANES):
        primitive = primitives + i
        if one_instance:
            index = faces + 3 * <Py_ssize_t> face_of(primitive.tag)
        else:
            index, vertices = corners_of(instances, primitive), screen.vertices[primitive.instance]
        if one_instance or vertices:
            for k in range(3):
                corners.rows[k][i] = <const float*> vertices[index[k]].words
        else:
            project_corners(&screen.view, instances + primitive.instance, face_of(primitive.tag), streamed + 3 * i)
            for k in range(3):
                corners.rows[k][i] = <const float*> streamed[3 * i + k].words


cdef inline specialised set_up_round(
    const Scanner* scanner, int count, bint one_instance, Edges* edges, Wedge* wedges
) noexcept nogil:
    """`wedges` are for a lens, and otherwise NULL."""
    cdef const Screen* screen = scanner.screen
    cdef Band* band = scanner.band
    cdef ScreenVertex streamed[3 * LANES]
    cdef int32_t tags[LANES]
    cdef CornerRows corners
    cdef Triangles t
    cdef vi left = isplat(band.left), right = isplat(band.right - 1)
    cdef int group, i, id
    for group in range(groups_in(count)):
        id = band.record_count + group * LANES
        find_corners(screen, band.primitives + id, one_instance, streamed, &corners)
        for i in range(LANES):
            tags[i] = band.primitives[id + i].tag
        load_triangles(screen, &corners, &t)
        if wedges:
            set_up_warped(
                screen, scanner.projected, &t, iload(tags), band, band.records + id, edges + group, wedges + group
            )
        else:
            set_up_small(
                &screen.view, scanner.projected, &t, iload(tags), band.top, band.bottom, band.records + id,
                edges + group,
            )
        left, right = imin(left, ichoose(t.small, t.left, left)), imax(right, t.right & t.small)
        istore(edges[group].small, t.small)
    band.left, band.right = -greatest(-left), greatest(right) + 1


cdef inline int scan_large(Scanner* scanner, int id) noexcept nogil:
    """Returns the face's width."""
    cdef const Screen* screen = scanner.screen
    cdef Band* band = scanner.band
    cdef const Primitive* primitive = band.primitives + id
    cdef Polygon polygon
    primitive_outline(screen, primitive, &polygon)
    cdef Box box = polygon_box(screen, &polygon)
    if scanner.windows and not polygon.clipped and hides_columns(scanner.windows, primitive.reach, box.left, box.right):
        return 0
    set_up_large(&screen.view, scanner.projected, primitive.tag, &polygon, box, band.records + id)
    band.left, band.right = min(band.left, box.left), max(band.right, box.right + 1)
    if scanner.postponed:
        scanner.postponed[scanner.postponed_count] = ranked(id, extremes_of(screen, band, id, box).nearest)
        scanner.postponed_count += 1
        return 0
    if scanner.fills and screen.view.warp:
        band.filled += fill_warped_large(screen, band, &polygon, box, id, NULL)
    elif scanner.fills:
        band.filled += fill_large(screen, band, &polygon, box, id, NULL)
    return box.right - box.left


cdef inline void watch_for_piles(Scanner* scanner, int faces_left) noexcept nogil:
    """Postpone the large faces from here on, if those so far have covered the columns in use two and a half times."""
    cdef const Band* band = scanner.band
    cdef Py_ssize_t samples = <Py_ssize_t> (band.right - band.left) * BAND_ROWS * scanner.screen.sampling.count
    if 2 * band.filled > 5 * samples and faces_left >= FEWEST_POSTPONED and scanner.fills and scanner.screen.shortcuts:
        scanner.postponed = <Ranked*> reserve(
            band.scratch.buffers + DEPTH_ORDER, 2 * <size_t> faces_left * sizeof(Ranked)
        )


cdef inline int draw_postponed(const Scanner* scanner) noexcept nogil:
    cdef const Screen* screen = scanner.screen
    cdef const Band* band = scanner.band
    cdef Tiles tiles
    cdef Ranges columns
    cdef Polygon polygon
    cdef Box box
    cdef float margin
    cdef int i, id
    if not open_tiles(screen, band, &tiles):
        return OUT_OF_MEMORY
    sort_by_rank(scanner.postponed, scanner.postponed_count)
    for i in range(scanner.postponed_count):
        id = scanner.postponed[i].record
        primitive_outline(screen, band.primitives + id, &polygon)
        box = polygon_box(screen, &polygon)
        margin = extremes_of(screen, band, id, box).margin
        find_open_columns(screen, band, &tiles, depth_plane(band.records + id), margin, box, &columns)
        if columns.count and screen.view.warp:
            fill_warped_large(screen, band, &polygon, box, id, &columns)
        elif columns.count:
            fill_large(screen, band, &polygon, box, id, &columns)
        note_fill(screen, band, &tiles, &columns)
        if i % 64 == 63 and interrupted(band.worker):
            return STOPPED
    return DONE


cdef inline int scan_faces(Scanner* scanner, int count) noexcept nogil:
    """Give records to the band's next `count` primitives, and draw them.

    Setup runs ahead in rounds, so that the unpredictable branches of filling do not wait for its arithmetic.
    """
    cdef const Screen* screen = scanner.screen
    cdef Band* band = scanner.band
    cdef Edges edges[ROUND_GROUPS]
    cdef Wedge wedges[ROUND_GROUPS]
    cdef const Edges* group
    cdef bint warped = screen.view.warp != NULL
    cdef int i, id, lane, size, effort = 0, samples = screen.sampling.count if scanner.fills and not warped else 0
    for i in range(PADDING):
        band.primitives[band.record_count + count + i] = band.primitives[band.record_count + count - 1]
    while count:
        size = min(count, <int> ROUND)
        if warped:
            set_up_round(scanner, size, False, edges, wedges)
        elif screen.scene.instance_count == 1:
            set_up_round(scanner, size, True, edges, NULL)
        else:
            set_up_round(scanner, size, False, edges, NULL)
        i = 0
        while i < size:
            group, lane, id = edges + <unsigned int> i // LANES, i & (LANES - 1), band.record_count + i
            if lane == 0 and samples == 1 and screen.shortcuts and i + LANES <= size and are_tiny(group):
                fill_tiny(screen, band, group, id)
                i += LANES
                continue
            if not group.small[lane]:
                effort += scan_large(scanner, id)
                if not scanner.postponed:
                    watch_for_piles(scanner, count - i - 1)
            elif samples == 1:
                fill_small(screen, band, group, lane, id, 1)
            elif samples == 4:
                fill_small(screen, band, group, lane, id, 4)
            elif samples == 8:
                fill_small(screen, band, group, lane, id, 8)
            elif scanner.fills:
                fill_warped_small(screen, band, group, wedges + <unsigned int> i // LANES, lane, id)
            i += 1
        count, band.record_count, effort = count - size, band.record_count + size, effort + 256
        if effort > 65536:  # roughly, columns of the band filled
            effort = 0
            if interrupted(band.worker):
                return STOPPED
    return draw_postponed(scanner) if scanner.postponed_count else DONE


cdef inline int scan_bin(
    const Screen* screen, const Bins* bins, int b, int count, bint projected, Band* band
) noexcept nogil:
    """Bin b has `count` faces."""
    cdef Scanner scanner
    scanner.screen, scanner.band, scanner.projected = screen, band, projected
    scanner.fills = b % BINS_PER_BAND != TRANSLUCENT_BIN
    scanner.windows, scanner.postponed, scanner.postponed_count = NULL, NULL, 0
    if b % BINS_PER_BAND == BACK_BIN and screen.shortcuts and count >= 8:  # a few do not pay for a look at every sample
        scanner.windows = find_windows(screen, band)
    cdef Primitive* out = band.primitives + band.record_count
    cdef const Primitive* part = NULL
    cdef int number, size, kept = 0
    for number in range(bins.chunk_count if count else 0):
        size = part_of_bin(bins.chunks + number, b, out + kept, &part)
        if size and scanner.windows:
            size = copy_unhidden(scanner.windows, part, size, out + kept)
        elif size and part != out + kept:
            memcpy(out + kept, part, size * sizeof(Primitive))
        kept += size
    if scanner.windows and screen.sampling.count == 1:
        drop_hidden_boxes(band, 1, out, &kept)
    elif scanner.windows:
        drop_hidden_boxes(band, screen.sampling.count, out, &kept)
    return scan_faces(&scanner, kept) if kept else DONE
