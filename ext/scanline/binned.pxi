from raster._native.modes cimport Cull
from scanline.band cimport Band, Ties
from scanline.bands cimport Drawing, finish_band, scan_band
from scanline.binning cimport Binner, bin_chunk
from scanline.bins cimport Bins
from scanline.culling cimport Run, chunk_size, plan_runs
from scanline.hidden_instances cimport choose_occluders, choose_unhidden, note_occluders, open_occlusion
from scanline.screen cimport BAND_ROWS
from scanline.vertex cimport project_vertices


cdef enum:
    PROJECTING, BINNING  # phases


cdef struct BinningJob:
    Binner binner
    const Plan* plan
    Chunk* chunks
    Scratch* scratch  # by worker


cdef int project_or_bin(void* context, int phase, int index, Worker* worker) noexcept nogil:
    cdef const BinningJob* job = <const BinningJob*> context
    if phase == BINNING:
        return bin_chunk(&job.binner, job.plan.faces.items, job.chunks + index, job.scratch + worker.slot)
    cdef const Screen* screen = job.binner.screen
    cdef Run run = job.plan.vertices.items[index]
    project_vertices(
        &screen.view, screen.scene.instances + run.instance, run.start, run.count, screen.vertices[run.instance]
    )
    return DONE


cdef int make_chunks(Workspace workspace, int size, Bins* bins) except -1:
    """Each takes runs until it has `size` faces."""
    cdef int run, faces = size
    bins.chunk_count = 0
    for run in range(workspace.plan.faces.count):
        if faces >= size:
            bins.chunks = <Chunk*> claim_zeroed(&workspace.chunks, (bins.chunk_count + 1) * sizeof(Chunk))
            bins.chunks[bins.chunk_count].first_run, faces = run, 0
            bins.chunk_count += 1
        bins.chunks[bins.chunk_count - 1].end_run = run + 1
        faces += workspace.plan.faces.items[run].count
    return 0


cdef int fill_bins(Visible visible, Binner binner, Bins* bins, meanwhile) except -1:
    """With the faces of the plan."""
    cdef Workspace workspace = visible.workspace
    cdef const Screen* screen = &visible.screen
    cdef Py_ssize_t samples = <Py_ssize_t> screen.view.width * screen.view.height * screen.sampling.count
    binner.tiny_faces = screen.shortcuts and 8 * workspace.plan.face_count > samples
    make_chunks(workspace, chunk_size(&workspace.plan, visible.threads), bins)
    cdef BinningJob job
    job.binner, job.plan, job.chunks = binner, &workspace.plan, bins.chunks
    job.scratch = <Scratch*> workspace.scratch.data
    counts = workspace.plan.vertices.count, bins.chunk_count
    return run_tasks(project_or_bin, &job, counts, visible.threads, progress=None, meanwhile=meanwhile)


cdef struct OcclusionJob:
    Drawing drawing  # with no outputs
    const Occlusion* occlusion


cdef int scan_occluders(void* context, int phase, int number, Worker* worker) noexcept nogil:
    cdef const OcclusionJob* job = <const OcclusionJob*> context
    cdef Band band
    cdef Ties ties
    band.worker, band.scratch, band.ties = worker, job.drawing.scratch + worker.slot, &ties
    cdef int first_layer, status = scan_band(&job.drawing, number, &band, &first_layer)
    if status == DONE:
        note_occluders(job.occlusion, job.drawing.screen, &band)
    return finish_band(&job.drawing, &band, first_layer, status)


cdef int leave_out_hidden(Visible visible, Binner binner, Bins* bins) except -1:
    """Take the instances that others hide out of the plan, if that looks like paying (hidden_instances.pxd)."""
    cdef Workspace workspace = visible.workspace
    cdef Occlusion* occlusion = &workspace.occlusion
    if not (visible.screen.shortcuts and choose_occluders(occlusion, &workspace.plan, &visible.screen)):
        return 0
    plan_runs(&workspace.plan, &visible.screen, occlusion.drawn, visible.threads)
    binner.drops_small_backs = True
    fill_bins(visible, binner, bins, None)
    open_occlusion(occlusion, &visible.screen.view)
    cdef OcclusionJob job
    memset(&job, 0, sizeof(job))
    job.drawing.screen, job.drawing.bins, job.drawing.scratch = &visible.screen, bins, <Scratch*> workspace.scratch.data
    job.occlusion = occlusion
    run_tasks(scan_occluders, &job, (bins.band_count,), visible.threads)
    choose_unhidden(occlusion, &workspace.plan)
    return plan_runs(&workspace.plan, &visible.screen, occlusion.drawn, visible.threads)


@cython.final
cdef class Binned:
    """The vertex stage and binning, done. With `layered`, translucent faces are set apart to be blended.

    With `glass`, so are those that transmit light. While the other threads start on it, this one calls `meanwhile`.
    """

    cdef Bins bins
    cdef Visible visible
    cdef LightTable light_table
    cdef bint layered

    def __cinit__(
        self, Visible visible not None, Cull cull, *, bint layered=True, bint glass=False, LightTable light_table=None,
        meanwhile=None,
    ):
        cdef const Screen* screen = &visible.screen
        self.visible, self.light_table = visible, light_table
        self.layered = layered and (screen.scene.traits.translucent or (glass and screen.scene.traits.glass))
        self.bins.band_count = (screen.view.height + BAND_ROWS - 1) // BAND_ROWS
        cdef Binner binner
        memset(&binner, 0, sizeof(binner))
        binner.glass = glass
        binner.screen, binner.cull, binner.layered, binner.band_count = screen, cull, self.layered, self.bins.band_count
        leave_out_hidden(visible, binner, &self.bins)
        binner.lit = NULL if light_table is None else &light_table.lit
        fill_bins(visible, binner, &self.bins, meanwhile)
        if light_table is not None:
            light_table.make_room()
