# A camera and a scene's depth range, as the rasterizer uses them.

from core.points cimport Point, pdot, psub
from scene.warp cimport Warp


cdef struct View:
    # Depths and lighting space are counted in `unit`, a power of two that brings the scene near to size 1.
    int width, height
    bint perspective
    Point eye
    Point row_x, row_y, row_z  # clip x, y and z are these · (world − eye), plus the offsets
    double offset_x, offset_y
    double near, far
    double back  # a depth just behind the scene, or in perspective its reciprocal; nearness is counted from it
    Point origin  # of lighting space, where a point is at (world − origin) / unit
    double unit
    double pixel_size  # in units: at depth 1 in perspective
    bint exact_depth  # see raster.scene.projection.Projection
    # The centre of pixel (x, y) is at ray_0 + x·ray_x + y·ray_y in lighting space: at depth 1 in perspective, and
    # otherwise at `back`.
    Point ray_x, ray_y, ray_0
    Point to_eye  # without perspective
    const Warp* warp  # under a lens, or else NULL. The pixels above are then those of its ideal picture.


cdef struct Clip:
    # A point is at pixel (x/w, y/w) and depth z. w is z in perspective, and 1 otherwise.
    double x, y, z, w


cdef inline Clip to_clip(const View* view, Point world) noexcept nogil:
    cdef Point p = psub(world, view.eye)
    cdef Clip clip
    clip.x = pdot(view.row_x, p) + view.offset_x
    clip.y = pdot(view.row_y, p) + view.offset_y
    clip.z = pdot(view.row_z, p)
    clip.w = clip.z if view.perspective else 1
    return clip


cdef inline double nearness(const View* view, double z) noexcept nogil:
    """Reversed depth: linear across the screen, 0 just behind the scene, and larger towards the eye."""
    return 1 / z - view.back if view.perspective else view.back - z
