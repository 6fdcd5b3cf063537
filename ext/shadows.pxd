# Looking a point up in a lamp's shadow z-buffer.
#
# In: the maps of raster/rasterizing/shadows.py, and a point with its surface's normal. Out: the share of light.
# There is no bias to tune. Each texel is compared with the receiver's own plane where that texel lies, and the point
# is first lifted off its surface by a distance counted in texels, which has no scale.

from libc.math cimport fabs, floor, sqrt

from buffers cimport address
from lighting cimport DIRECTIONAL
from points cimport Point, padd, pcross, pdot, point, pscale, psub, punit
from scene_view cimport AGAINST, SceneView, corner_of
from vector cimport f4, lane4, load4, lt4, make4, max4, splat4, to_float4
from view cimport Clip, View, nearness, read_point, read_view, to_clip


cdef struct ShadowMaps:
    int count  # 0 if nothing casts, 1, or the 6 sides of a cube: +x, −x, +y, −y, +z, −z
    bint distant
    Point source  # the lamp's position in the world, or if distant the unit vector towards it
    View views[6]
    const float* nearness[6]  # (height, width) each, very negative where nothing is


cdef inline int read_shadow_maps(ShadowMaps* maps, object fields, int kind) except -1:
    maps.source, maps.distant, maps.count = read_point(fields.source), kind == DIRECTIONAL, len(fields.views)
    cdef int i
    for i in range(maps.count):
        read_view(maps.views + i, fields.views[i])
        maps.nearness[i] = <float*> address(fields.nearness[i])
    return 0


cdef inline Point towards(const ShadowMaps* maps, Point p) noexcept nogil:
    return maps.source if maps.distant else punit(psub(maps.source, p))


cdef inline int cube_side(Point d) noexcept nogil:
    if fabs(d.x) >= fabs(d.y) and fabs(d.x) >= fabs(d.z):
        return d.x < 0
    return 2 + (d.y < 0) if fabs(d.y) >= fabs(d.z) else 4 + (d.z < 0)


cdef inline float visibility(const ShadowMaps* maps, Point p, Point normal, Point light) noexcept nogil:
    """A box filter three texels wide. `normal` and `light` are unit vectors."""
    if not maps.count:
        return 1
    cdef int side = cube_side(pscale(light, -1)) if maps.count == 6 else 0
    cdef const View* view = maps.views + side
    cdef double cosine = pdot(normal, light), sine = sqrt(max(1 - cosine * cosine, 0.0))
    cdef double texel = sqrt(pdot(view.ray_x, view.ray_x)) * to_clip(view, p).w  # in the map's units
    cdef Clip at = to_clip(view, padd(p, pscale(normal, texel * view.unit * (0.75 + 0.75 * sine))))
    if not at.w > 0:
        return 1
    cdef double x = at.x / at.w - 0.5, y = at.y / at.w - 0.5
    if not (1 <= x < view.width - 2 and 1 <= y < view.height - 2):
        return 1
    # How the receiver's nearness changes from texel to texel, limited where the light grazes it.
    cdef double reach = 1
    cdef Point ray
    if view.perspective:
        ray = padd(view.ray_0, padd(pscale(view.ray_x, x), pscale(view.ray_y, y)))
        reach = sqrt(pdot(ray, ray)) * at.z
    reach *= max(cosine, 0.02)
    cdef float per_x = -pdot(normal, view.ray_x) / reach, per_y = -pdot(normal, view.ray_y) / reach
    cdef double own = nearness(view, at.z)
    cdef float across = x - floor(x), down = y - floor(y), row_weight
    cdef f4 base = splat4(own + 1e-6 * fabs(own)), blocked = splat4(0), limit
    cdef f4 slope = (make4(-1, 0, 1, 2) - splat4(across)) * splat4(per_x)
    cdef const float* texels = maps.nearness[side] + (<Py_ssize_t> y - 1) * view.width + (<int> x - 1)
    cdef int row
    for row in range(4):
        limit = base + max4(slope + splat4((<float> (row - 1) - down) * per_y), splat4(0))
        row_weight = <float> 1 - down if row == 0 else down if row == 3 else <float> 1
        blocked = blocked - to_float4(lt4(limit, load4(texels + row * view.width))) * splat4(row_weight)
    blocked = blocked * make4(<float> 1 - across, 1, 1, across)
    cdef float total = (lane4(blocked, 0) + lane4(blocked, 3)) + (lane4(blocked, 1) + lane4(blocked, 2))
    return 0 if total > <float> 8.999 else <float> 1 - total / <float> 9


cdef struct Receiver:
    int face
    Point corners[3]
    Point normals[3]  # on the side that is seen, like `facing`
    Point facing


cdef inline void load_receiver(Receiver* r, const SceneView* scene, int face, bint clockwise, bint flat) noexcept nogil:
    cdef const float* n
    cdef int k
    r.face = face
    for k in range(3):
        r.corners[k] = corner_of(scene, face, k)
    r.facing = punit(pcross(psub(r.corners[1], r.corners[0]), psub(r.corners[2], r.corners[0])))
    r.facing = pscale(r.facing, -1 if clockwise else 1)
    cdef double sign = -1 if clockwise != ((scene.face_flags[face] & AGAINST) != 0) else 1
    for k in range(3):
        n = scene.normals + 4 * <Py_ssize_t> scene.normal_index[3 * <Py_ssize_t> face + k]
        r.normals[k] = r.facing if flat else pscale(point(n[0], n[1], n[2]), sign)


cdef inline void receiver_visibility(
    const Receiver* r, Point p, double b1, double b2, const ShadowMaps* maps, int lamp_count, float* out, int stride
) noexcept nogil:
    """Each lamp's share at the point near `p` that has these corner weights."""
    cdef double b[3]
    b[0], b[1], b[2] = max(1 - b1 - b2, 0.0), max(b1, 0.0), max(b2, 0.0)
    cdef double total = b[0] + b[1] + b[2], rise
    cdef Point inside = point(0, 0, 0), smooth = inside, lift = inside, light
    cdef int k
    for k in range(3):
        b[k] /= total
        inside = padd(inside, pscale(psub(r.corners[k], r.corners[0]), b[k]))
        smooth = padd(smooth, pscale(r.normals[k], b[k]))
    if total > 1 + 1e-6:  # a centre that the face does not cover may lie under its neighbour
        p = padd(r.corners[0], inside)
    p = psub(p, pscale(r.facing, pdot(psub(p, r.corners[0]), r.facing)))
    # Where light grazes a coarse smooth surface, its facets would shade each other in steps. There the point rises
    # to the curved surface that the normals describe (Hanika, "Hacking the Shadow Terminator", 2021).
    for k in range(3):
        lift = psub(lift, pscale(r.normals[k], b[k] * min(pdot(psub(p, r.corners[k]), r.normals[k]), 0.0)))
    smooth = punit(smooth)
    for k in range(lamp_count):
        light = towards(maps + k, p)
        rise = min(max(2 - 4 * pdot(smooth, light), 0.0), 1.0)
        out[k * stride] = visibility(
            maps + k, padd(p, pscale(lift, rise)), r.facing if pdot(r.facing, light) > 0 else smooth, light
        )
