from core.points cimport read_point
from scanline.bands cimport Drawing, draw_band
from scanline.fragments cimport Shader
from scanline.ground cimport Ground, shade_ground_row
from scanline.measure cimport Measures
from scanline.view cimport View


@cython.final
cdef class DataBuffers:
    """Arrays for `draw` to fill, named and laid out like the buffers of a Frame."""

    cdef Measures measures
    cdef int width, height
    cdef tuple arrays

    def __cinit__(
        self, int width, int height, *, uint8_t[:, ::1] mask=None, float[:, ::1] depth=None,
        int32_t[:, ::1] face_id=None, int32_t[:, ::1] object_id=None, float[:, :, ::1] barycentric=None,
        float[:, :, ::1] normal=None, double[:, :, ::1] position=None, float[:, :, ::1] uv=None,
    ):
        self.width, self.height = width, height
        self.arrays = mask, depth, face_id, object_id, barycentric, normal, position, uv
        if mask is not None:
            require_image(mask.shape, width, height, 1, "mask")
            self.measures.mask = &mask[0, 0]
        if depth is not None:
            require_image(depth.shape, width, height, 1, "depth")
            self.measures.depth = &depth[0, 0]
        if face_id is not None:
            require_image(face_id.shape, width, height, 1, "face_id")
            self.measures.face_id = &face_id[0, 0]
        if object_id is not None:
            require_image(object_id.shape, width, height, 1, "object_id")
            self.measures.object_id = &object_id[0, 0]
        if barycentric is not None:
            require_image(barycentric.shape, width, height, 3, "barycentric")
            self.measures.barycentric = &barycentric[0, 0, 0]
        if normal is not None:
            require_image(normal.shape, width, height, 3, "normal")
            self.measures.normal = &normal[0, 0, 0]
        if position is not None:
            require_image(position.shape, width, height, 3, "position")
            self.measures.position = &position[0, 0, 0]
        if uv is not None:
            require_image(uv.shape, width, height, 2, "uv")
            self.measures.uv = &uv[0, 0, 0]

    @property
    def drawn(self):
        """Whether any pixel showed a surface."""
        return self.measures.drawn != 0


def draw(
    Binned binned not None, *, Brush brush=None, DataBuffers buffers=None, MarksData marks=None,
    HeadStart head_start=None,
):
    """Scan the bins, band by band, into whichever outputs are given. The buffers need one sample a pixel.

    With `marks`, the brush and the buffers each take a pass of their own.
    """
    cdef Visible visible = binned.visible
    cdef const View* view = &visible.screen.view
    cdef Shader* shader
    cdef Drawing drawing = Drawing(
        screen=&visible.screen, bins=&binned.bins, scratch=<Scratch*> visible.workspace.scratch.data, painter=NULL,
        measures=NULL, marks=NULL, projected=view.perspective, held=NULL,
    )
    require(visible.screen.sampling.count == 1 or buffers is None, "the sampling")
    if brush is not None:
        require(brush.painter.canvas.width == view.width and brush.painter.canvas.height == view.height, "the canvas")
        drawing.painter, shader = &brush.painter, &brush.painter.shader
        shader.screen, shader.layered = visible.screen, binned.layered
        drawing.projected = shader.projected = shader.projected and view.perspective
        shader.lit = NULL if binned.light_table is None else &binned.light_table.lit
    if buffers is not None:
        require(buffers.width == view.width and buffers.height == view.height, "buffers")
        drawing.measures = &buffers.measures
    if head_start is not None:
        require(head_start.binned is binned and head_start.drawing.projected == drawing.projected, "the head start")
        drawing.held, head_start.drawing.held = head_start.drawing.held, NULL
    cdef Marks binned_marks
    if marks is not None:
        require(brush is None or buffers is None, "the outputs")
        bin_all_marks(marks, binned, &binned_marks)
        drawing.marks = &binned_marks
    if brush is not None and brush.light is not None:
        draw_in_relay(&drawing, brush, visible)
    else:
        run_tasks(draw_band, &drawing, (binned.bins.band_count,), visible.threads)


cdef struct GroundJob:
    Ground ground
    float* shadow


cdef int shade_ground(void* context, int phase, int y, Worker* worker) noexcept nogil:
    cdef const GroundJob* job = <const GroundJob*> context
    shade_ground_row(&job.ground, y, job.shadow + <Py_ssize_t> y * job.ground.view.width)
    return DONE


def ground_shadow(
    ViewData view not None, list sample_positions, LightingData lighting not None, up, double level, int threads
):
    """(H,W) float32: how much shadows darken the plane up·p = level, where `up` has length 1."""
    cdef GroundJob job
    require(lighting.lighting.shadows != NULL, "the shadows")
    job.ground.view = view.view
    read_sampling(&job.ground.sampling, sample_positions)
    job.ground.lighting, job.ground.up, job.ground.level = &lighting.lighting, read_point(up), level
    shadow = np.zeros((job.ground.view.height, job.ground.view.width), np.float32)
    cdef float[:, ::1] rows = shadow
    job.shadow = &rows[0, 0]
    run_tasks(shade_ground, &job, (job.ground.view.height,), threads)
    return shadow
