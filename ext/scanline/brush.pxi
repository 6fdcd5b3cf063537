from raster._native.film cimport CanvasData
from raster._native.modes cimport Reflection, Shading
from scanline.fragments cimport Lighting
from scanline.painter cimport Painter
from shading.lights cimport Lamp, read_lamp


@cython.final
cdef class LightingData:
    """For a raster.illumination.lamps.Lighting. `shadows` is None, or has a ShadowData or None for each lamp."""

    cdef Lighting lighting
    cdef Buffer lamps, shadows
    cdef object owners

    def __cinit__(self, source, shadows):
        cdef Lighting* lighting = &self.lighting
        cdef int i, count = len(source.lamps)
        cdef Lamp* lamps = <Lamp*> claim(&self.lamps, count * sizeof(Lamp))
        lighting.ambient[0], lighting.ambient[1], lighting.ambient[2] = source.ambient
        lighting.lamps, lighting.lamp_count, lighting.grey = lamps, count, True
        for i in range(count):
            read_lamp(lamps + i, source.lamps[i])
            lighting.grey &= lamps[i].color[0] == lamps[i].color[1] == lamps[i].color[2]
        if shadows is not None:
            self.owners = tuple(shadows)
            lighting.shadows = <Shadows*> claim_zeroed(&self.shadows, count * sizeof(Shadows))
            for i in range(count):
                if shadows[i] is not None:
                    (<Shadows*> self.shadows.data)[i] = (<ShadowData?> shadows[i]).shadows

    def __dealloc__(self):
        release(&self.lamps)
        release(&self.shadows)


@cython.final
cdef class Brush:
    """How to shade, and the canvas to paint. `light`, if given, stands in for `model` under Phong shading.

    It is called with `Fragments`, and returns their raster.illumination.reflection.LightSums.
    """

    cdef Painter painter
    cdef object light, error, owners

    def __cinit__(
        self, CanvasData canvas not None, LightingData lighting not None, *, Shading shading, Reflection model, light,
        bint perspective_correct, bint overlay, float wire_width, wire_color, SurroundingsData surroundings,
    ):
        self.owners, self.light, self.painter.canvas = (canvas, lighting, surroundings), light, canvas.canvas
        self.painter.shader.lighting, self.painter.shader.projected = lighting.lighting, perspective_correct
        self.painter.shader.mode, self.painter.shader.model = shading, model
        self.painter.overlay = overlay
        self.painter.shader.wire_width, self.painter.shader.wire_color = wire_width, wire_color
        self.painter.shader.surroundings = NULL if surroundings is None else &surroundings.surroundings

    @property
    def drawn(self):
        """Whether any sample showed a surface."""
        return self.painter.drawn != 0

    @property
    def bright(self):
        """Whether any surface had light."""
        return self.painter.bright != 0
