from scanline.culling cimport make_plan
from scanline.screen cimport MAX_SAMPLES, SUBPIXEL, Sampling, Screen


cdef int read_sampling(Sampling* sampling, list positions) except -1:
    require(len(positions) in (1, 4, MAX_SAMPLES), "sample_positions")
    sampling.count, sampling.low, sampling.high = len(positions), SUBPIXEL, 0
    cdef int s, x, y
    for s, (x, y) in enumerate(positions):
        sampling.x[s], sampling.y[s] = x * SUBPIXEL // 16, y * SUBPIXEL // 16
        sampling.low = min(sampling.low, sampling.x[s], sampling.y[s])
        sampling.high = max(sampling.high, sampling.x[s], sampling.y[s])
    return 0


@cython.final
@cython.no_gc_clear
cdef class Visible:
    """The parts of a scene that are in view. It serves one `Binned`, which fills in their vertices.

    `sample_positions` are in sixteenths of a pixel.
    """

    cdef Screen screen
    cdef SceneData scene
    cdef ViewData view
    cdef Workspace workspace
    cdef int threads

    def __cinit__(
        self, SceneData scene not None, ViewData view not None, list sample_positions, int threads, bint shortcuts=True
    ):
        self.scene, self.view, self.threads = scene, view, threads
        self.screen.scene, self.screen.view, self.screen.shortcuts = scene.scene, view.view, shortcuts
        read_sampling(&self.screen.sampling, sample_positions)
        self.workspace = borrow_workspace()
        claim_zeroed(&self.workspace.scratch, threads * sizeof(Scratch))
        make_plan(&self.workspace.plan, &self.screen, threads)

    def __dealloc__(self):
        if self.workspace is not None:
            return_workspace(self.workspace)

    @property
    def face_count(self):
        """Of the faces that culling left for binning."""
        cdef const Plan* plan = &self.workspace.plan
        return sum([plan.faces.items[i].count for i in range(plan.faces.count)])
