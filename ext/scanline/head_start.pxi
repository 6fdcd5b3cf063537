# While the calling thread lights the points of a small scene in Python, the others scan bands, which needs no light.

from core.workers cimport atomic_add, atomic_read, atomic_write
from scanline.bands cimport Drawing, Held, scan_band
from scanline.bins cimport BINS_PER_BAND, bin_size
from scanline.screen cimport BAND_ROWS


cdef enum:
    HELD_SAMPLES = 1 << 18  # in all. The z-buffers of more would have left the cache by the time they are painted.
    HELD_BANDS = 32
    HELD_FACES = 1 << 14  # of a band


@cython.final
cdef class HeadStart:
    """Calls `meanwhile` on this thread. `draw` takes up the bands that were scanned by then."""

    cdef Binned binned
    cdef Drawing drawing
    cdef Buffer bands, places
    cdef int room, used, called
    cdef object meanwhile

    def __cinit__(self, Binned binned not None, meanwhile, *, bint perspective_correct):
        cdef Visible visible = binned.visible
        cdef const View* view = &visible.screen.view
        self.binned, self.meanwhile = binned, meanwhile
        self.room = min(HELD_SAMPLES // (view.width * BAND_ROWS * visible.screen.sampling.count), <int> HELD_BANDS)
        self.drawing.screen, self.drawing.bins = &visible.screen, &binned.bins
        self.drawing.projected = perspective_correct and view.perspective
        self.drawing.held = <Held**> claim_zeroed(&self.places, binned.bins.band_count * sizeof(Held*))
        if visible.threads > 1 and visible.screen.shortcuts and self.room:
            claim(&self.bands, self.room * sizeof(Held))
            claim_zeroed(&visible.workspace.scratch, (visible.threads + self.room) * sizeof(Scratch))
            self.drawing.scratch = <Scratch*> visible.workspace.scratch.data + visible.threads
            counts = (binned.bins.band_count,)
            run_tasks(scan_ahead, <void*> self, counts, visible.threads, progress=None, meanwhile=self.call)
        else:
            meanwhile()

    def __dealloc__(self):
        release(&self.bands)
        release(&self.places)

    def call(self):
        self.meanwhile()
        atomic_write(&self.called, True)

    cdef int scan(self, int number, Worker* worker) noexcept nogil:
        cdef int b, faces = 0
        for b in range(BINS_PER_BAND):
            faces += bin_size(self.drawing.bins, BINS_PER_BAND * number + b)
        cdef int place = atomic_add(&self.used, 1) if 0 < faces <= HELD_FACES else self.room
        if place >= self.room:
            return DONE
        cdef Held* held = <Held*> self.bands.data + place
        held.band.worker, held.band.scratch, held.band.ties = worker, self.drawing.scratch + place, &held.ties
        cdef int status = scan_band(&self.drawing, number, &held.band, &held.first_layer)
        held.clean_samples, held.band.scratch.clean_samples = held.band.scratch.clean_samples, 0
        self.drawing.held[number] = held
        return status


cdef int scan_ahead(void* context, int phase, int number, Worker* worker) noexcept nogil:
    return DONE if atomic_read(&(<HeadStart> context).called) else (<HeadStart> context).scan(number, worker)
