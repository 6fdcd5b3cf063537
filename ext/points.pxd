# One point or direction in float64.

from libc.math cimport fabs, sqrt


cdef struct Point:
    double x, y, z


cdef inline Point point(double x, double y, double z) noexcept nogil:
    cdef Point p
    p.x = x
    p.y = y
    p.z = z
    return p


cdef inline Point point_at(const double* array, Py_ssize_t row) noexcept nogil:
    return point(array[3 * row], array[3 * row + 1], array[3 * row + 2])


cdef inline Point padd(Point a, Point b) noexcept nogil:
    return point(a.x + b.x, a.y + b.y, a.z + b.z)


cdef inline Point psub(Point a, Point b) noexcept nogil:
    return point(a.x - b.x, a.y - b.y, a.z - b.z)


cdef inline Point pscale(Point a, double factor) noexcept nogil:
    return point(a.x * factor, a.y * factor, a.z * factor)


cdef inline double pdot(Point a, Point b) noexcept nogil:
    return a.x * b.x + a.y * b.y + a.z * b.z


cdef inline Point pcross(Point a, Point b) noexcept nogil:
    return point(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


cdef inline double plargest(Point a) noexcept nogil:
    return max(fabs(a.x), fabs(a.y), fabs(a.z))


cdef inline Point punit(Point a) noexcept nogil:
    """`a` at length 1, or zero if it has none."""
    cdef double size = sqrt(pdot(a, a))
    return point(a.x / size, a.y / size, a.z / size) if size > 0 else point(0, 0, 0)
