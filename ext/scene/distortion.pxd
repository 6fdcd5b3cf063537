# A real lens, by OpenCV's two models: from the *ideal* point (x/z, y/z) of a ray to its pixel, and back.
#
# Both scale the point by a function of its radius. The usual model adds tangential and thin-prism terms.

from libc.math cimport sqrt


cdef enum:  # OpenCV's order. A fisheye has only the first four, which are then its k1 to k4.
    K1, K2, P1, P2, K3, K4, K5, K6, S1, S2, S3, S4, TERMS

cdef enum:
    NEWTON_STEPS = 100
    HALVINGS = 40


cdef struct Flat:
    double x, y


cdef struct Distortion:
    bint fisheye
    double terms[TERMS]
    double to_pixel[3][3]  # the sensor's tilt, then K. Pixel centres are at whole numbers.
    double from_pixel[3][3]
    double limit  # the ideal radius at which it first folds over


cdef struct Distorted:
    Flat at, per_x, per_y  # a distorted point, and its derivatives by the ideal one
    bint past_pole


cdef inline Flat flat(double x, double y) noexcept nogil:
    return Flat(x=x, y=y)


cdef inline double squared(Flat p) noexcept nogil:
    return p.x * p.x + p.y * p.y


cdef inline double angle_over_tangent(double square) noexcept nogil:
    """atan(r) / r from r². Three halvings leave at most 11.25°, where Taylor's series is exact in eleven terms."""
    cdef double half, factor = 1, series = 0
    cdef int k, _halving
    for _halving in range(3):
        half = 1 / (1 + sqrt(1 + square))
        square, factor = square * half * half, 2 * factor * half
    for k in range(21, 0, -2):
        series = 1.0 / k - series * square
    return factor * series


cdef inline Distorted distorted(const Distortion* lens, Flat p) noexcept nogil:
    cdef const double* c = &lens.terms[0]
    cdef double s = squared(p), scale, slope, ratio, a, below = 1  # the slope is the scale's derivative by s
    if lens.fisheye:
        ratio = angle_over_tangent(s)
        a = ratio * ratio * s
        scale = ratio * (1 + a * (c[0] + a * (c[1] + a * (c[2] + a * c[3]))))
        slope = (1 + a * (3 * c[0] + a * (5 * c[1] + a * (7 * c[2] + a * 9 * c[3])))) / (1 + s)
        slope = (slope - scale) / (2 * s) if s > 1e-20 else 0
    else:
        below = 1 + s * (c[K4] + s * (c[K5] + s * c[K6]))
        scale = (1 + s * (c[K1] + s * (c[K2] + s * c[K3]))) / below
        slope = (c[K1] + s * (2 * c[K2] + s * 3 * c[K3]) - scale * (c[K4] + s * (2 * c[K5] + s * 3 * c[K6]))) / below
    cdef Flat at = flat(p.x * scale, p.y * scale), per_s = flat(p.x * slope, p.y * slope)
    cdef double aside = 0 if lens.fisheye else 2 * (c[P1] * p.y + c[P2] * p.x)
    cdef Flat per_x = flat(scale + aside, 0), per_y = flat(0, scale + aside)
    if not lens.fisheye:
        at.x += p.x * aside + s * (c[P2] + c[S1] + s * c[S2])
        at.y += p.y * aside + s * (c[P1] + c[S3] + s * c[S4])
        per_s = flat(per_s.x + c[P2] + c[S1] + 2 * s * c[S2], per_s.y + c[P1] + c[S3] + 2 * s * c[S4])
        per_x = flat(per_x.x + 2 * c[P2] * p.x, 2 * c[P2] * p.y)
        per_y = flat(2 * c[P1] * p.x, per_y.y + 2 * c[P1] * p.y)
    cdef Distorted d
    d.at, d.past_pole = at, not below > 0
    d.per_x = flat(per_x.x + 2 * p.x * per_s.x, per_x.y + 2 * p.x * per_s.y)
    d.per_y = flat(per_y.x + 2 * p.y * per_s.x, per_y.y + 2 * p.y * per_s.y)
    return d


cdef inline double determinant(const Distorted* d) noexcept nogil:
    return d.per_x.x * d.per_y.y - d.per_x.y * d.per_y.x


cdef inline double row_of(const double* row, Flat p) noexcept nogil:
    return row[0] * p.x + row[1] * p.y + row[2]


cdef inline Flat mapped(const double* matrix, Flat p) noexcept nogil:
    """By a 3×3 homography."""
    cdef double shrink = 1 / row_of(matrix + 6, p)
    return flat(row_of(matrix, p) * shrink, row_of(matrix + 3, p) * shrink)


cdef inline Flat pixel_of(const Distortion* lens, Flat ideal) noexcept nogil:
    return mapped(&lens.to_pixel[0][0], distorted(lens, ideal).at)


cdef inline bint undistort(const Distortion* lens, Flat target, Flat* p) noexcept nogil:
    """Move p, within the limit, to where it is distorted to `target`; or else towards that, and return False.

    This is Newton's method, with each step halved until it helps.
    """
    cdef Distorted here = distorted(lens, p[0])
    cdef Flat miss, step, tried
    cdef double share
    cdef int _step, _halving
    for _step in range(NEWTON_STEPS):
        miss, share = flat(target.x - here.at.x, target.y - here.at.y), 1 / determinant(&here)
        step.x = (miss.x * here.per_y.y - miss.y * here.per_y.x) * share
        step.y = (miss.y * here.per_x.x - miss.x * here.per_x.y) * share
        if squared(step) < 1e-13 * (1 + squared(p[0])):  # the error that it leaves is about its square
            p[0] = flat(p.x + step.x, p.y + step.y)
            return True
        for _halving in range(HALVINGS):
            tried, step = flat(p.x + step.x, p.y + step.y), flat(step.x / 2, step.y / 2)
            if squared(tried) < lens.limit * lens.limit:
                here = distorted(lens, tried)
                if squared(flat(target.x - here.at.x, target.y - here.at.y)) < squared(miss):
                    break
        else:
            return False
        p[0] = tried
    return False
