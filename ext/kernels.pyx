"""Vector kernels that NumPy code calls."""

from buffers cimport address
from lighting cimport power as lane_power, whole_exponent, whole_power
from resolve cimport Canvas, put, read_canvas
from vector cimport LANES, groups_in, isplat, lane, load, splat, store, v3, vf


def power(const float[::1] base, const float[:] exponent, float[::1] out):
    """out = base ** exponent, as lighting.pxd defines it."""
    cdef Py_ssize_t i, start = 0, count = base.shape[0]
    cdef bint constant = exponent.strides[0] == 0
    cdef int whole = whole_exponent(exponent[0]) if constant and count else 0
    cdef vf exponents
    with nogil:
        while start + LANES <= count and whole:
            store(&out[start], whole_power(load(&base[start]), whole, isplat(-1)))
            start += LANES
        while start + LANES <= count and (constant or exponent.strides[0] == sizeof(float)):
            exponents = splat(exponent[0]) if constant else load(&exponent[start])
            store(&out[start], lane_power(load(&base[start]), exponents))
            start += LANES
        for i in range(start, count):
            out[i] = lane(lane_power(splat(base[i]), splat(exponent[i])), 0)


def resolve(target, light):
    """Fill a raster.frame.canvas.Canvas from (H,W,4) float32: linear light times coverage, and that coverage."""
    cdef Canvas canvas
    read_canvas(&canvas, target)
    cdef const float* source = <float*> address(light)
    cdef float parts[4][LANES]
    cdef int group, x, y, i, c
    with nogil:
        for y in range(canvas.height):
            for group in range(groups_in(canvas.width)):
                x = group * LANES
                for i in range(LANES):
                    for c in range(4):
                        parts[c][i] = source[4 * (<Py_ssize_t> y * canvas.width + min(x + i, canvas.width - 1)) + c]
                put(&canvas, x, y, v3(load(parts[0]), load(parts[1]), load(parts[2])), load(parts[3]))
