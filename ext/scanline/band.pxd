# One band of rows while a worker draws it: its z-buffer, and the triangles in that.

from libc.stdint cimport int32_t
from libc.string cimport memset

from core.memory cimport reserve
from core.vector cimport LANES, bits_float, f4, float_bits, groups_in, isplat, istore, lane4
from core.workers cimport Worker
from scanline.boxes cimport LOOK_AHEAD
from scanline.marks cimport MarkBand
from scanline.scratch cimport PRIMITIVES, RECORDS, SAMPLES, Scratch
from scanline.screen cimport BACK, BAND_ROWS, Primitive, Screen
from scene.coplanar cimport Verdict


cdef enum:
    # A z-buffer key is a nearness's bits doubled, plus KEY_BIAS, less 1 on a back face. As signed integers, keys order
    # by nearness and then by facing. All are above EMPTY, even less a margin (ties.pxd).
    EMPTY = -2147483647 - 1
    WIDEST_MARGIN = 1 << 26
    KEY_BIAS = EMPTY + WIDEST_MARGIN + 3
    REMEMBERED_PAIRS = 64
    PADDING = 2 * LOOK_AHEAD + LANES  # spare primitives after the last


cdef struct Record:
    # One triangle's planes. Each is a vector (value, per x, per y, rider), and gives (value + per y·dy) + per x·dx at
    # an offset in pixels from the centre of the record's origin. The riders are that origin, and the tag.
    f4 nearness  # and the origin's x
    f4 u  # the weight of corner 1, over depth if the tag says PROJECTED; and the origin's y
    f4 v  # likewise of corner 2; and the tag


cdef struct DepthPlane:  # a Record's nearness and origin, by name
    float value, per_x, per_y, x, y


cdef struct Judgement:  # of two records
    int first, second
    Verdict verdict


cdef struct Ties:
    Judgement known[REMEMBERED_PAIRS]
    bint out_of_memory


cdef struct Band:
    int top, bottom
    int left, right  # columns that triangles may have touched
    Py_ssize_t stride, plane  # between rows, and between samples
    int32_t* keys  # (samples, BAND_ROWS, stride)
    int32_t* ids  # the same shape: indices into `primitives` and `records`, and 0 for none
    Primitive* primitives
    Record* records
    int record_count
    Py_ssize_t filled  # samples, by large faces
    const MarkBand* marks  # its points and lines, once they are filled; or NULL
    Ties* ties
    Scratch* scratch
    Worker* worker


cdef inline int32_t tag_of(const Record* record) noexcept nogil:
    return float_bits(lane4(record.v, 3))


cdef inline DepthPlane depth_plane(const Record* record) noexcept nogil:
    cdef const float* plane = <const float*> &record.nearness
    return DepthPlane(value=plane[0], per_x=plane[1], per_y=plane[2], x=plane[3], y=lane4(record.u, 3))


cdef inline int32_t key_bias(int32_t tag) noexcept nogil:
    return <int> KEY_BIAS - (tag & <int> BACK)


cdef inline float nearness_in(int32_t key) noexcept nogil:
    return bits_float(<unsigned int> (key - key_bias(BACK)) >> 1)


cdef inline void clear_samples(int32_t* keys, int32_t* ids, Py_ssize_t groups) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(groups):
        istore(keys + i * LANES, isplat(EMPTY))
    memset(ids, 0, groups * LANES * sizeof(int32_t))


cdef inline bint open_band(const Screen* screen, int number, size_t faces, Band* band) noexcept nogil:
    """Find memory for a band with this many faces, with an empty z-buffer. False if there is none."""
    cdef Scratch* scratch = band.scratch
    band.top, band.bottom = number * BAND_ROWS, min((number + 1) * BAND_ROWS, screen.view.height)
    band.left, band.right, band.record_count, band.filled = screen.view.width, 0, 1, 0
    band.marks = NULL
    memset(band.ties, 0, sizeof(Ties))
    # Two vectors of slack. An odd number of cache lines keeps a column's rows in different cache sets.
    band.stride = (((screen.view.width + 2 * LANES + 15) >> 4) | 1) << 4
    band.plane = band.stride * BAND_ROWS
    cdef size_t size = band.plane * screen.sampling.count + 16
    band.keys = <int32_t*> reserve(scratch.buffers + SAMPLES, 2 * size * sizeof(int32_t))
    band.primitives = <Primitive*> reserve(scratch.buffers + PRIMITIVES, (1 + faces + PADDING) * sizeof(Primitive))
    band.records = <Record*> reserve(scratch.buffers + RECORDS, (1 + faces + LANES) * sizeof(Record))
    if not (band.keys and band.primitives and band.records):
        return False
    band.ids = band.keys + size
    if scratch.clean_samples != size:
        clear_samples(band.keys, band.ids, size // LANES)
    scratch.clean_samples = size
    return True


cdef inline void clear_band(const Screen* screen, const Band* band) noexcept nogil:
    """Leave the z-buffer empty for the next band. A small triangle's last vector may pass `right`."""
    cdef Py_ssize_t row, at
    if band.left < band.right:
        for row in range(screen.sampling.count * BAND_ROWS):
            at = row * band.stride + band.left
            clear_samples(band.keys + at, band.ids + at, groups_in(band.right - band.left) + 1)
