# A camera as the rasterizer uses it. raster.renderers.scanline.view.View defines the fields.

from core.points cimport Point, pdot, psub, read_point
from raster._native.warps cimport warp_in
from scene.warp cimport Warp


cdef struct View:
    int width, height
    bint perspective
    Point eye
    Point row_x, row_y, row_z
    double offset_x, offset_y
    double near, far, back
    Point origin
    double unit, pixel_size
    bint exact_depth
    Point ray_x, ray_y, ray_0, to_eye
    const Warp* warp  # under a lens; else NULL


cdef struct Clip:
    # A point is at pixel (x/w, y/w) and depth z. w is z in perspective, and 1 otherwise.
    double x, y, z, w


cdef inline int read_view(View* view, object source) except -1:
    view.width, view.height = source.size
    view.perspective = source.perspective
    view.eye, view.origin, view.to_eye = read_point(source.eye), read_point(source.origin), read_point(source.to_eye)
    view.row_x, view.row_y, view.row_z = read_point(source.row_x), read_point(source.row_y), read_point(source.row_z)
    view.ray_x, view.ray_y, view.ray_0 = read_point(source.ray_x), read_point(source.ray_y), read_point(source.ray_0)
    view.offset_x, view.offset_y = source.offset
    view.near, view.far, view.back, view.unit = source.near, source.far, source.back, source.unit
    view.pixel_size, view.exact_depth = source.pixel_size, source.exact_depth
    view.warp = warp_in(source.warp)
    return 0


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
