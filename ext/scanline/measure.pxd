# The data buffers of a band.
#
# In: a one-sample z-buffer. Out: the arrays of `Measures`.
# The z-buffer only says which face is at a pixel. What is measured there is the float64 meeting of the pixel's ray
# with that face, so it is not limited by float32 depth.
# It works in tiles: list the covered pixels, load each face among them once, then run one short loop for each buffer.
# None of these loops has a branch that depends on where a face ends.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memset

from core.memory cimport reserve
from core.points cimport Point, padd, point, pscale, psub, punit
from core.vector cimport LANES, any_lane, d2, groups_in, ieq, iload, isplat, lane2, pair, prefetch, specialised, store2
from core.workers cimport DONE, OUT_OF_MEMORY
from scanline.band cimport Band
from scanline.culling cimport CACHED_VERTICES
from scanline.scratch cimport FACE_NUMBERS, MEASURED_TILE
from scanline.screen cimport (
    BAND_ROWS, FLIPPED, OUTCODE, SUBPIXEL, X_FIXED, Y_FIXED, Primitive, Screen, ScreenVertex, face_of,
)
from scanline.vertex cimport screen_corners
from scanline.view cimport Clip, to_clip
from scene.distortion cimport Flat, flat
from scene.geometry cimport Geometry, given_corner
from scene.instance cimport Instance, corner_normal, corner_of, corner_uv
from scene.warp cimport Warp, spot_at


cdef enum:
    TILE_COLUMNS = 64
    TILE_PIXELS = TILE_COLUMNS * BAND_ROWS
    LAG = 8  # pairs of pixels


cdef struct Measures:  # the buffers of a Frame; NULL where not asked for
    uint8_t* mask
    float* depth
    int32_t* face_id
    int32_t* object_id
    float* barycentric
    float* normal
    double* position
    float* uv
    int drawn  # whether any pixel shows a surface. Threads may set it together, but only ever to 1.


cdef struct Edges:  # of a face's values: the first corner's, and the steps from that to the others
    Point first, to_second, to_third


cdef struct Face:  # with its corners in the user's own order
    Clip clip[3]
    double to_second_z, to_third_z
    Primitive primitive
    Edges position, normal, uv  # if they are asked for


cdef struct Pixel:
    int32_t record
    uint16_t x, y  # within the tile


cdef struct Tile:
    int pixel_count
    Py_ssize_t first, width  # its place in a buffer
    double columns[TILE_COLUMNS]  # of the pixels' centres
    double rows[BAND_ROWS]
    const Warp* warp  # or NULL
    int left, top
    Pixel pixels[TILE_PIXELS + 1]
    const Face* pixel_faces[TILE_PIXELS + 1]
    double weights[3][TILE_PIXELS + 2]
    int32_t records[TILE_PIXELS + 1]  # by face
    Face faces[TILE_PIXELS]
    int32_t* face_numbers  # by record


cdef inline void list_pixels(const Band* band, int left, int right, Tile* tile) noexcept nogil:
    """Each record's `face_numbers` is left holding the last of its pixels."""
    cdef int32_t* last_pixels = tile.face_numbers
    cdef const int32_t* ids
    cdef int g, i, x, y, id, count = 0
    for y in range(band.bottom - band.top):
        ids, tile.rows[y] = band.ids + y * band.stride + left, band.top + y + 0.5
        for g in range(groups_in(right - left)):
            if not any_lane(~ieq(iload(ids + g * LANES), isplat(0))):
                continue
            for i in range(LANES):
                x = g * LANES + i
                id = ids[x] & -(x < right - left)
                tile.pixels[count] = Pixel(record=id, x=x, y=y)
                last_pixels[id] = count
                count += id != 0
    for x in range(right - left):
        tile.columns[x] = left + x + 0.5
    tile.pixel_count, tile.first = count, band.top * tile.width + left
    tile.left, tile.top = left, band.top


cdef inline Edges edges_of(const Point* corners) noexcept nogil:
    cdef Edges edges
    edges.first = corners[0]
    edges.to_second, edges.to_third = psub(corners[1], corners[0]), psub(corners[2], corners[0])
    return edges


cdef inline void load_face(const Screen* screen, const Measures* out, Primitive primitive, Face* face) noexcept nogil:
    cdef const Instance* instance = screen.scene.instances + primitive.instance
    cdef const Geometry* geometry = instance.geometry
    cdef const float* uv
    cdef Point corners[3]
    cdef int k, number = face_of(primitive.tag)
    face.primitive = primitive
    for k in range(3):
        corners[k] = corner_of(instance, number, given_corner(geometry, number, k))
    for k in range(3):
        face.clip[k] = to_clip(&screen.view, corners[k])
    face.to_second_z, face.to_third_z = face.clip[1].z - face.clip[0].z, face.clip[2].z - face.clip[0].z
    if out.position:
        face.position = edges_of(corners)
    if out.normal:
        for k in range(3):
            corners[k] = corner_normal(instance, number, given_corner(geometry, number, k))
        face.normal = edges_of(corners)
    if out.uv:
        for k in range(3):
            uv = corner_uv(geometry, number, given_corner(geometry, number, k)) if geometry.uvs else NULL
            corners[k] = point(uv[0], uv[1], 0) if uv else point(0, 0, 0)
        face.uv = edges_of(corners)


cdef inline specialised prefetch_faces(
    const Screen* screen, const Band* band, const int32_t* records, int count, bint normals
) noexcept nogil:
    """A face's indices and then its corners are two cache misses in a row. Asking for many at once overlaps them."""
    cdef const Primitive* primitive
    cdef const Geometry* geometry
    cdef Py_ssize_t face
    cdef int step, i, k
    for step in range(2):
        for i in range(count):
            primitive = band.primitives + records[i]
            geometry, face = screen.scene.instances[primitive.instance].geometry, face_of(primitive.tag)
            if step == 0:
                prefetch(geometry.faces + 3 * face)
                prefetch(geometry.first_corners + face)
            for k in range(3 if step else 0):
                prefetch(geometry.positions + 3 * <Py_ssize_t> geometry.faces[3 * face + k])
            for k in range(3 if step and normals else 0):
                prefetch(geometry.normals + 3 * <Py_ssize_t> geometry.normal_index[3 * face + k])


cdef inline void load_faces(const Screen* screen, const Band* band, const Measures* out, Tile* tile) noexcept nogil:
    cdef int32_t* numbers = tile.face_numbers
    cdef int i, record, count = 0, pixels = tile.pixel_count
    for i in range(pixels):
        record = tile.records[count] = tile.pixels[i].record
        count += numbers[record] == i
    if screen.scene.own_vertex_count > CACHED_VERTICES:
        prefetch_faces(screen, band, tile.records, count, out.normal != NULL)
    for i in range(count):
        numbers[tile.records[i]] = i
        load_face(screen, out, band.primitives[tile.records[i]], tile.faces + i)
    for i in range(pixels):
        tile.pixel_faces[i] = tile.faces + numbers[tile.pixels[i].record]
    tile.pixels[pixels], tile.pixel_faces[pixels] = tile.pixels[0], tile.pixel_faces[0]  # to make up the last pair


cdef inline Py_ssize_t place_of(const Tile* tile, int pixel) noexcept nogil:
    return tile.first + tile.pixels[pixel].y * tile.width + tile.pixels[pixel].x


cdef inline Flat center_of(const Tile* tile, int i) noexcept nogil:
    """Of a pixel, in the picture that faces are projected into."""
    if not tile.warp:
        return flat(tile.columns[tile.pixels[i].x], tile.rows[tile.pixels[i].y])
    cdef Flat spot = spot_at(tile.warp, tile.left + tile.pixels[i].x, tile.top + tile.pixels[i].y)
    return flat(spot.x + 0.5, spot.y + 0.5)


cdef inline void weights_around(const d2* x, const d2* y, d2* weights) noexcept nogil:
    """The weights of three homogeneous corners, given relative to the pixel."""
    cdef d2 a = x[1] * y[2] - x[2] * y[1], b = x[2] * y[0] - x[0] * y[2], c = x[0] * y[1] - x[1] * y[0]
    cdef d2 share = pair(1, 1) / (a + b + c)
    weights[0], weights[1], weights[2] = a * share, b * share, c * share


cdef inline void relative_corners(const Tile* tile, int i, int j, d2* x, d2* y) noexcept nogil:
    """For two pixels."""
    cdef const Clip* a = &tile.pixel_faces[i].clip[0]
    cdef const Clip* b = &tile.pixel_faces[j].clip[0]
    cdef Flat first = center_of(tile, i), second = center_of(tile, j)
    cdef d2 w, column = pair(first.x, second.x), row = pair(first.y, second.y)
    cdef int k
    for k in range(3):
        w = pair(a[k].w, b[k].w)
        x[k], y[k] = pair(a[k].x, b[k].x) - column * w, pair(a[k].y, b[k].y) - row * w


cdef inline void keep_on_face(const Screen* screen, Tile* tile, int i) noexcept nogil:
    """Snapping may give a pixel to a face that its ray just misses. The snapped corners give a point that is on it."""
    cdef Point b = point(tile.weights[0][i], tile.weights[1][i], tile.weights[2][i])
    if b.x >= 0 and b.y >= 0 and b.z >= 0 and b.x + b.y + b.z < 2:
        return
    cdef const Face* face = tile.pixel_faces[i]
    cdef const Geometry* geometry = screen.scene.instances[face.primitive.instance].geometry
    cdef ScreenVertex corners[3]
    cdef ScreenVertex corner
    cdef d2 x[3]
    cdef d2 y[3]
    cdef d2 weights[3]
    cdef double dx, dy
    cdef int k
    relative_corners(tile, i, i, x, y)
    screen_corners(screen, face.primitive.instance, face_of(face.primitive.tag), corners)
    for k in range(3):
        corner = corners[given_corner(geometry, face_of(face.primitive.tag), k)]
        if not corner.words[OUTCODE]:
            dx = (<double> corner.words[X_FIXED] / SUBPIXEL - center_of(tile, i).x) * face.clip[k].w
            dy = (<double> corner.words[Y_FIXED] / SUBPIXEL - center_of(tile, i).y) * face.clip[k].w
            x[k], y[k] = pair(dx, dx), pair(dy, dy)
    weights_around(x, y, weights)
    b = point(lane2(weights[0], 0), lane2(weights[1], 0), lane2(weights[2], 0))
    b = point(b.x if b.x > 0 else 0, b.y if b.y > 0 else 0, b.z if b.z > 0 else 0)
    b = pscale(b, 1 / (b.x + b.y + b.z)) if 0 < b.x + b.y + b.z < 1e300 else point(1, 0, 0)
    tile.weights[0][i], tile.weights[1][i], tile.weights[2][i] = b.x, b.y, b.z


cdef inline uint64_t bits_of(const double* value) noexcept nogil:
    return (<const uint64_t*> value)[0]


cdef inline bint is_doubtful(const Tile* tile, int i) noexcept nogil:
    """A double from 0 up to 2 has neither of its top bits set."""
    return (bits_of(tile.weights[0] + i) | bits_of(tile.weights[1] + i) | bits_of(tile.weights[2] + i)) >> 62 != 0


cdef inline void find_weights(const Screen* screen, Tile* tile) noexcept nogil:
    """The scalar units look for doubtful weights a little way behind the vector units."""
    cdef d2 x[3]
    cdef d2 y[3]
    cdef d2 weights[3]
    cdef int32_t doubtful[TILE_PIXELS + 1]
    cdef int i, k, _pixel, count = tile.pixel_count, looked = 0, found = 0
    for i in range((count + 1) // 2):
        relative_corners(tile, 2 * i, 2 * i + 1, x, y)
        weights_around(x, y, weights)
        for k in range(3):
            store2(tile.weights[k] + 2 * i, weights[k])
        for _pixel in range(2 if i >= LAG else 0):
            doubtful[found], found, looked = looked, found + is_doubtful(tile, looked), looked + 1
    for i in range(looked, count):
        doubtful[found], found = i, found + is_doubtful(tile, i)
    for i in range(found):
        keep_on_face(screen, tile, doubtful[i])


cdef inline Point between(const Edges* edges, const Tile* tile, int i) noexcept nogil:
    cdef double b1 = tile.weights[1][i], b2 = tile.weights[2][i]
    return padd(edges.first, padd(pscale(edges.to_second, b1), pscale(edges.to_third, b2)))


cdef inline void write_ids(const Band* band, const Tile* tile, Measures out) noexcept nogil:
    cdef int i, count = tile.pixel_count
    for i in range(count if out.mask else 0):
        out.mask[place_of(tile, i)] = 1
    for i in range(count if out.face_id else 0):
        out.face_id[place_of(tile, i)] = face_of(band.primitives[tile.pixels[i].record].tag)
    for i in range(count if out.object_id else 0):
        out.object_id[place_of(tile, i)] = band.primitives[tile.pixels[i].record].instance


cdef inline void write_geometry(const Tile* tile, Measures out, double unit) noexcept nogil:
    cdef const Face* face
    cdef Point p
    cdef double b1, b2
    cdef Py_ssize_t at
    cdef int i, k, count = tile.pixel_count
    for i in range(count if out.depth else 0):
        face, b1, b2 = tile.pixel_faces[i], tile.weights[1][i], tile.weights[2][i]
        out.depth[place_of(tile, i)] = (face.clip[0].z + (b1 * face.to_second_z + b2 * face.to_third_z)) * unit
    for i in range(count if out.barycentric else 0):
        at = 3 * place_of(tile, i)
        for k in range(3):
            out.barycentric[at + k] = tile.weights[k][i]
    for i in range(count if out.position else 0):
        at, p = 3 * place_of(tile, i), between(&tile.pixel_faces[i].position, tile, i)
        out.position[at], out.position[at + 1], out.position[at + 2] = p.x, p.y, p.z
    for i in range(count if out.normal else 0):
        at, face = 3 * place_of(tile, i), tile.pixel_faces[i]
        p = pscale(punit(between(&face.normal, tile, i)), -1 if face.primitive.tag & FLIPPED else 1)
        out.normal[at], out.normal[at + 1], out.normal[at + 2] = p.x, p.y, p.z
    for i in range(count if out.uv else 0):
        at, p = 2 * place_of(tile, i), between(&tile.pixel_faces[i].uv, tile, i)
        out.uv[at], out.uv[at + 1] = p.x, p.y


cdef inline void fill(void* array, int byte, size_t pixel_size, Py_ssize_t first, Py_ssize_t count) noexcept nogil:
    if array:
        memset(<char*> array + first * pixel_size, byte, count * pixel_size)


cdef inline int measure_band(const Screen* screen, const Band* band, Measures* out) noexcept nogil:
    cdef Py_ssize_t width = screen.view.width, first = band.top * width, count = (band.bottom - band.top) * width
    fill(out.mask, 0, 1, first, count)
    fill(out.depth, 0, 4, first, count)
    fill(out.face_id, 0xff, 4, first, count)
    fill(out.object_id, 0xff, 4, first, count)
    fill(out.barycentric, 0, 12, first, count)
    fill(out.normal, 0, 12, first, count)
    fill(out.position, 0, 24, first, count)
    fill(out.uv, 0, 8, first, count)
    cdef Tile* tile = <Tile*> reserve(band.scratch.buffers + MEASURED_TILE, sizeof(Tile))
    cdef void* numbers = reserve(band.scratch.buffers + FACE_NUMBERS, band.record_count * sizeof(int32_t))
    if not (tile and numbers):
        return OUT_OF_MEMORY
    tile.face_numbers, tile.width, tile.warp = <int32_t*> numbers, width, screen.view.warp
    cdef int left = band.left
    while left < band.right:
        list_pixels(band, left, min(left + <int> TILE_COLUMNS, band.right), tile)
        left += TILE_COLUMNS
        if not tile.pixel_count:
            continue
        if not out.drawn:
            out.drawn = True
        write_ids(band, tile, out[0])
        if out.depth or out.barycentric or out.position or out.normal or out.uv:
            load_faces(screen, band, out, tile)
            find_weights(screen, tile)
            write_geometry(tile, out[0], screen.view.unit)
    return DONE
