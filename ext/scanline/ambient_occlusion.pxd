# How shading asks for ambient occlusion. occlusion.pyx answers, so that the rasterizer need not be built with rays.

cdef struct Fragment:
    float position[3]  # in lighting space
    float normal[3]  # of any length, on the side that is seen
    int instance, face


cdef struct AmbientOcclusion:
    float (*openness)(const AmbientOcclusion* occlusion, const Fragment* fragment) noexcept nogil  # from 0 to 1
