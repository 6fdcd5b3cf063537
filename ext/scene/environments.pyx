"""The owner of an Environment (environment.pxd)."""

from core.memory cimport require
from core.vector cimport LANES, V3, groups_in, lane, plus, scaled, splat3
from raster._native.warps cimport WarpData, warp_in
from scene.environment cimport Environment, sky_radiance
from scene.warp cimport Spots, Warp, centers_of

cimport cython


@cython.final
cdef class EnvironmentData:
    def __cinit__(self, const float[:, :, ::1] radiance not None, axes, float intensity):
        cdef Environment* sky = &self.environment
        require(radiance.shape[0] > 0 and radiance.shape[1] > 0 and radiance.shape[2] == 3, "radiance")
        self.radiance, sky.texels = radiance, &radiance[0, 0, 0]
        sky.height, sky.width, sky.axes, sky.intensity = radiance.shape[0], radiance.shape[1], axes, intensity

    def look(self, first, per_x, per_y, WarpData warp, float[:, :, ::1] out not None, int top, int bottom):
        """Fill some rows of (H,W,3) `out`, in which pixel (x, y) looks along first + x·per_x + y·per_y."""
        require(out.shape[2] == 3 and 0 <= top and bottom <= out.shape[0], "out")
        cdef float[3] start = first, across = per_x, down = per_y
        cdef const Warp* table = warp_in(warp)
        cdef Spots at
        cdef V3 ray, seen
        cdef int group, x, y, i, width = out.shape[1]
        with nogil:
            for y in range(top, bottom):
                for group in range(groups_in(width)):
                    x = group * LANES
                    at = centers_of(table, x, y)
                    ray = plus(plus(splat3(start), scaled(splat3(down), at.y)), scaled(splat3(across), at.x))
                    seen = sky_radiance(&self.environment, ray)
                    for i in range(min(<int> LANES, width - x)):
                        out[y, x + i, 0], out[y, x + i, 1] = lane(seen.x, i), lane(seen.y, i)
                        out[y, x + i, 2] = lane(seen.z, i)
