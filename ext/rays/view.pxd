# The camera's rays, what a ray from the eye sees when it leaves the scene, and what both methods are told.
#
# In: a raster.renderers.rays.view.View and a point of the picture. Out: a ray in ray space, with its cone.

from libc.math cimport fabs, sqrt
from libc.stdint cimport uint32_t

from core.points cimport Point, greater, lesser, padd, pdot, plargest, pscale, read_point
from core.vector cimport f4, lane
from core.vector4 cimport as_f4, as_point, d4, dmake4, first_lane, widened4
from film.canvas cimport Canvas
from film.resolve cimport background_at
from raster._native.modes cimport Reflection
from raster._native.warps cimport warp_in
from rays.interaction cimport RayCone
from rays.sky cimport sky_along
from rays.world cimport World
from scene.distortion cimport Flat, flat, pixel_of, squared
from scene.environment cimport Environment
from scene.hits cimport FAR, Ray, aim_ray
from scene.warp cimport BLIND, Spots, Steps, Warp, distance_out, spots_at, spots_near, steps_at


cdef struct View:  # raster.renderers.rays.view.View defines the fields
    bint perspective
    Point eye, first, per_x, per_y, ahead
    Point to_x, to_y, to_depth
    double near, far, sharpness
    const Warp* warp  # under a lens; else NULL
    const Canvas* canvas
    const Environment* background  # if the canvas shows a sky; else NULL


cdef struct Settings:
    View view
    Reflection model
    int max_depth
    bint caustics  # paths set their fireflies apart


cdef struct PixelSample:
    int x, y
    uint32_t index, seed  # the sample's number, and the pixel's seed


cdef struct SampleValue:
    f4 light  # times coverage
    f4 clamped  # the same for the encoded picture, in which a bright surface must not spill over its edge
    float coverage


cdef inline int read_view(View* view, object source, const Canvas* canvas) except -1:
    view.perspective, view.eye, view.canvas = source.perspective, read_point(source.eye), canvas
    view.first, view.ahead = read_point(source.rays.first), read_point(source.rays.ahead)
    view.per_x, view.per_y = read_point(source.rays.per_x), read_point(source.rays.per_y)
    view.to_x, view.to_y, view.to_depth = read_point(source.to_x), read_point(source.to_y), read_point(source.to_depth)
    view.near, view.far, view.sharpness = source.near, source.far, source.sharpness
    view.warp = warp_in(source.warp)
    return 0


cdef inline double within(double value, double limit) noexcept nogil:
    return lesser(greater(value, -limit), limit)


cdef inline float distance_to_start(const View* view) noexcept nogil:
    """About how far the rays start from the eye. A parallel view counts as seen from its own width away."""
    return view.near if view.perspective else plargest(view.per_x) * view.canvas.width


cdef inline Point offset_of(const View* view, double x, double y) noexcept nogil:
    return padd(pscale(view.per_x, x), pscale(view.per_y, y))


cdef inline Point offset_to(const View* view, Spots spots) noexcept nogil:
    return offset_of(view, lane(spots.x, 0), lane(spots.y, 0))


cdef inline void aim_from_eye(
    Ray* ray, RayCone* cone, const View* view, const PixelSample* pixel, float x, float y
) noexcept nogil:
    """Through a point of the pixel, where x and y run from 0 to 1."""
    cdef Point offset = offset_of(view, pixel.x + (x - 0.5), pixel.y + (y - 0.5))
    cdef Point per_x = view.per_x, per_y = view.per_y
    cdef double far = view.far
    cdef Steps steps
    if view.warp:
        offset = offset_to(view, spots_near(view.warp, pixel.x, pixel.y, x - 0.5, y - 0.5))
        steps = steps_at(view.warp, pixel.x, pixel.y)
        per_x, per_y = offset_to(view, steps.per_x), offset_to(view, steps.per_y)
        if lane(distance_out(spots_at(view.warp, pixel.x, pixel.y)), 0) > BLIND // 2:
            far = view.near
    offset = padd(view.first, offset)
    cdef Point origin = view.eye, direction = view.ahead
    if view.perspective:
        direction = padd(direction, offset)
    else:
        origin = padd(origin, offset)
    origin = padd(origin, pscale(direction, view.near))
    cdef double length = sqrt(pdot(direction, direction)), inverse = 1 / length
    cone.step_x, cone.step_y = as_f4(per_x), as_f4(per_y)
    cone.width = view.sharpness * view.near if view.perspective else view.sharpness
    cone.growth = view.sharpness * inverse if view.perspective else 0
    # Clamped so that the box test stays finite. A ray that starts so far out passes the scene by.
    cdef d4 start = dmake4(within(origin.x, 1e9), within(origin.y, 1e9), within(origin.z, 1e9))
    aim_ray(ray, start, as_f4(pscale(direction, inverse)), lesser((far - view.near) * length, FAR))


cdef inline Flat through_lens(const Warp* warp, Flat spot) noexcept nogil:
    """In pixels from the picture's corner. A spot beyond the warp's reach is first brought in to that."""
    cdef double scale = lesser(1 / warp.focal, sqrt(warp.reach / (squared(spot) + 1e-30)))
    cdef Flat pixel = pixel_of(&warp.lens, flat(spot.x * scale, spot.y * scale))
    return flat(pixel.x + 0.5, pixel.y + 0.5)


cdef inline f4 backdrop(
    const World* world, const View* view, f4 direction, bint mirrored, const PixelSample* pixel
) noexcept nogil:
    """What a mirror or glass shows beyond the scene: any sky once the ray is `mirrored`, and else the background.

    A background image hangs at infinity.
    """
    cdef const Canvas* canvas = view.canvas
    if world.sky and (mirrored or canvas.transparent):
        return sky_along(&world.sky.environment, direction)
    if canvas.transparent:
        return world.ambient
    if view.background:
        return sky_along(view.background, direction)
    cdef Point d = as_point(widened4(direction))
    cdef double depth = pdot(view.to_depth, d)
    cdef int x = pixel.x, y = pixel.y
    cdef Flat place
    if view.perspective and (canvas.photo or canvas.linear_photo):
        if depth < 0:  # and again behind the eye
            d = padd(d, pscale(view.to_depth, -2 * depth))
        depth = max(fabs(depth), 1e-9)
        place = flat(pdot(view.to_x, d) / depth, pdot(view.to_y, d) / depth)
        if view.warp:
            place = through_lens(view.warp, flat(place.x - 0.5, place.y - 0.5))
        x, y = <int> min(max(place.x, 0), canvas.width - 1), <int> min(max(place.y, 0), canvas.height - 1)
    return first_lane(background_at(canvas, <Py_ssize_t> y * canvas.width + x, 1))
