from scene.distortion cimport Distortion
from scene.warp cimport Warp


cdef class DistortionData:
    cdef Distortion lens


cdef class WarpData:
    cdef Warp warp
    cdef list arrays
    cdef readonly object blind  # (H,W) bool: the pixels that have no ray; or None if all have one


cdef inline const Warp* warp_in(WarpData data) noexcept:
    return NULL if data is None else &data.warp
