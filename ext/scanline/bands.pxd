# One band of rows from its bins to its outputs, all while it is in cache.

from core.workers cimport DONE, OUT_OF_MEMORY, Worker
from scanline.band cimport Band, Ties, clear_band, open_band
from scanline.bins cimport BACK_BIN, BINS_PER_BAND, FRONT_BIN, TRANSLUCENT_BIN, Bins, bin_size
from scanline.layers cimport paint_layers
from scanline.mark_band cimport clear_marks, fill_marks
from scanline.mark_bins cimport marks_in_band
from scanline.mark_measure cimport measure_marks
from scanline.mark_paint cimport paint_with_marks
from scanline.marks cimport MarkBand, Marks
from scanline.measure cimport Measures, measure_band
from scanline.painter cimport Painter
from scanline.samples cimport paint_band
from scanline.scan cimport scan_bin
from scanline.scratch cimport Scratch
from scanline.screen cimport BAND_ROWS, Screen
from scanline.solid_parts cimport fill_solid_parts


cdef struct Held:  # a band that is scanned, in scratch of its own
    Band band
    Ties ties
    int first_layer
    size_t clean_samples  # of that scratch, once the band is finished


cdef struct Drawing:
    const Screen* screen
    const Bins* bins
    const Marks* marks  # or NULL
    Scratch* scratch  # by worker
    bint projected  # attributes are interpolated in perspective
    Held** held  # by band: those that have been scanned already (head_start.pxi); or NULL
    # The outputs, each NULL if it is not wanted. The last needs one sample a pixel.
    Painter* painter
    Measures* measures


cdef inline int write_with_marks(const Drawing* drawing, Band band, int first_layer, int count) noexcept nogil:
    """For a band that `count` marks reach. With buffers to fill, its faces are already measured."""
    cdef MarkBand marks
    cdef int status = fill_marks(drawing.screen, &band, drawing.marks, count, &marks)
    band.marks = &marks
    if status == DONE and drawing.measures:
        measure_marks(&drawing.screen.view, &band, drawing.measures)
    if status == DONE and drawing.painter:
        status = paint_with_marks(drawing.painter, &band, &marks)
    if status == DONE and drawing.painter and first_layer < band.record_count:
        status = paint_layers(drawing.painter, &band, first_layer, band.record_count - first_layer)
    if status == DONE:
        clear_marks(drawing.screen, &band, &marks)
    return status


cdef inline int write_outputs(const Drawing* drawing, const Band* band, int first_layer) noexcept nogil:
    """The band's records from `first_layer` on are translucent, and not in its z-buffer."""
    cdef int status = DONE, layers = band.record_count - first_layer
    cdef int marks = marks_in_band(drawing.marks, band.top // BAND_ROWS)
    if drawing.painter and not marks:
        status = paint_band(drawing.painter, band)
        if status == DONE and layers:
            status = paint_layers(drawing.painter, band, first_layer, layers)
    if status == DONE and drawing.measures:
        status = fill_solid_parts(drawing.screen, band, first_layer, layers)
    if status == DONE and drawing.measures:
        status = measure_band(drawing.screen, band, drawing.measures)
    if status == DONE and marks:
        status = write_with_marks(drawing, band[0], first_layer, marks)
    return status


cdef inline int scan_band(const Drawing* drawing, int number, Band* band, int* first_layer) noexcept nogil:
    """For a band that has its worker, its scratch and its ties."""
    cdef const Screen* screen = drawing.screen
    cdef const Bins* bins = drawing.bins
    cdef bint projected = drawing.projected
    cdef int b = BINS_PER_BAND * number, fronts = bin_size(bins, b + FRONT_BIN), backs = bin_size(bins, b + BACK_BIN)
    cdef int layers = bin_size(bins, b + TRANSLUCENT_BIN)
    first_layer[0] = 0
    if not open_band(screen, number, <size_t> fronts + backs + layers, band):
        return OUT_OF_MEMORY
    cdef int status = scan_bin(screen, bins, b + FRONT_BIN, fronts, projected, band)
    status = status or scan_bin(screen, bins, b + BACK_BIN, backs, projected, band)
    first_layer[0] = band.record_count
    return status or scan_bin(screen, bins, b + TRANSLUCENT_BIN, layers, projected, band)


cdef inline int finish_band(const Drawing* drawing, const Band* band, int first_layer, int status) noexcept nogil:
    """`status` is the scan's."""
    status = status or write_outputs(drawing, band, first_layer)
    if band.ties.out_of_memory:
        status = OUT_OF_MEMORY
    if status == DONE:
        clear_band(drawing.screen, band)
    else:
        band.scratch.clean_samples = 0
    return status


cdef inline int finish_held(const Drawing* drawing, Held* held, Worker* worker) noexcept nogil:
    cdef Scratch* own = held.band.scratch
    held.band.worker, held.band.scratch = worker, drawing.scratch + worker.slot
    cdef int status = finish_band(drawing, &held.band, held.first_layer, DONE)
    own.clean_samples = held.clean_samples if status == DONE else 0
    return status


cdef inline int draw_band(void* context, int phase, int index, Worker* worker) noexcept nogil:
    cdef const Drawing* drawing = <const Drawing*> context
    cdef int number = index, middle = drawing.bins.band_count // 2
    if drawing.screen.scene.traits.mapped:  # outwards from the middle, since neighbours would build the same tiles
        number = middle - (index + 1) // 2 if index & 1 else middle + index // 2
    if drawing.held and drawing.held[number]:
        return finish_held(drawing, drawing.held[number], worker)
    cdef Band band
    cdef Ties ties
    band.worker, band.scratch, band.ties = worker, drawing.scratch + worker.slot, &ties
    cdef int first_layer, status = scan_band(drawing, number, &band, &first_layer)
    return finish_band(drawing, &band, first_layer, status)
