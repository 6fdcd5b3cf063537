# Where the ray of a sample meets a point that has a radius.
#
# It is worked out from the sample's offset from the centre, so a small, far ball is as precise as any.

from core.vector cimport V3, dot, le, minus, plus, scaled, splat, vf, vi, vmax, vsqrt
from scanline.interpolate cimport Sight
from scanline.mark_depth cimport Shapes


cdef struct BallHit:
    vi met
    V3 normal  # which is the offset from the centre, in radii. Where the ray misses, that of its nearest point.
    vf depth


cdef inline BallHit meet_ball(const Sight* sight, const Shapes* ball, vf x, vf y) noexcept nogil:
    cdef V3 aside = plus(scaled(sight.per_x, x - ball.start.x), scaled(sight.per_y, y - ball.start.y))
    cdef V3 ray = scaled(sight.to_eye, splat(-1))
    if sight.perspective:
        ray = plus(plus(sight.first, scaled(sight.per_y, y)), scaled(sight.per_x, x))
    aside = scaled(aside, ball.step.x)
    cdef vf inverse = splat(1) / dot(ray, ray), closest = dot(aside, ray) * inverse
    aside = minus(aside, scaled(ray, closest))
    cdef vf room = splat(1) - dot(aside, aside), half_chord = vsqrt(vmax(room, splat(0)) * inverse)
    cdef BallHit hit
    hit.met, hit.normal = le(splat(0), room), minus(aside, scaled(ray, half_chord))
    hit.depth = ball.step.y - (closest + half_chord) * ball.step.z
    return hit
