# A scene as one view sees it. It is the vertex stage's output, and an input of every stage after that.
#
#   culling → vertex → binning → for each band of rows: setup → scan → painting, measuring or both
#
# docs/architecture.md follows one pixel through them.

from libc.stdint cimport int32_t

from scanline.view cimport View
from scene.instance cimport Scene


cdef enum:
    SUBPIXEL = 256  # vertices snap to 1/256 pixel
    GUARD = 65536  # pixels. Snapped coordinates take 25 bits and a sign, and edge functions 52: exact in int64.
    SMALL = 32 * SUBPIXEL  # a triangle no wider or taller has edge functions under 2²⁸: exact in int32
    BAND_BITS = 4
    BAND_ROWS = 1 << BAND_BITS
    MAX_SAMPLES = 8

cdef enum:  # the words of a ScreenVertex. The first three mean nothing unless the last is 0.
    X_FIXED, Y_FIXED, NEARNESS_BITS, OUTCODE  # an outcode has a bit for each clipping plane that a vertex is outside

cdef enum:  # a tag is a face shifted left by TAG_BITS, and these
    BACK = 1  # the eye sees its back
    FLIPPED = 2  # the eye sees the side that its normals point away from
    PROJECTED = 4  # in a Record: its weights are divided by depth
    TAG_BITS = 3


cdef struct ScreenVertex:
    int32_t words[4]  # one vector


cdef struct Box:  # of pixels, with both ends
    int left, right, top, bottom


cdef struct Sampling:
    int count
    int x[MAX_SAMPLES]  # from a pixel's corner, in 1/256
    int y[MAX_SAMPLES]
    int low, high  # the least and greatest of either


cdef struct Screen:
    Scene scene
    View view
    Sampling sampling
    # By instance. NULL for one that is *streamed*: there was no room to keep its vertices, so each stage that needs a
    # few projects them again.
    ScreenVertex** vertices
    bint outgrows_cache  # the vertices do, so loops ask for memory ahead of need
    bint shortcuts  # drop unseen faces early. Tests turn it off, to show that no pixel depends on it.


cdef struct Primitive:  # a face that may show
    int32_t tag
    int32_t instance
    int32_t reach, tiny_box  # see hidden_faces.pxd


cdef inline int face_of(int32_t tag) noexcept nogil:
    return tag >> TAG_BITS


cdef inline bint comes_before(const Primitive* a, const Primitive* b) noexcept nogil:
    """In the scene's order."""
    return a.instance < b.instance or (a.instance == b.instance and a.tag < b.tag)
