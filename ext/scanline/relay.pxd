# Drawing the bands on several threads, when an illumination function may run only on the caller's.
#
#   any worker: scan a band, and list its fragments → the caller: light them → that worker: paint the band
#
# A worker has a few bands under way, so that it need not wait for the caller. The caller lights the bands in order,
# so the function sees the same calls on any number of threads, and it draws bands too when none is waiting.
# Translucent layers have no bound on their fragments, so the caller paints a band that has any, a batch at a time.
# So it does one with points or lines, whose pixels are shaded twice.

from core.pool cimport nap, yield_core
from core.workers cimport DONE, OUT_OF_MEMORY, STOPPED, Worker, atomic_add, atomic_read, atomic_write, interrupted
from scanline.band cimport Band, Ties
from scanline.bands cimport Drawing, finish_band, scan_band
from scanline.fragments cimport AT_ONCE, LISTING, TAKING, Handover
from scanline.mark_bins cimport marks_in_band
from scanline.painter cimport Painter
from scanline.samples cimport paint_band
from scanline.scratch cimport HANDOVER


cdef enum:
    LEGS = 3  # of each worker
    MOST_WORKERS = 8  # more would only wait for the caller
    PATIENCE = 2000  # a wait longer than these yields, about a millisecond, is slept through

cdef enum:  # in `ready`, which otherwise holds the number of a band's leg, plus 1
    NOT_YET = 0
    NEEDS_NO_LIGHT = -1


cdef struct Leg:  # a band under way
    int number, first_layer
    Band band
    Ties ties
    Painter painter
    Handover handover


cdef struct Relay:
    const Drawing* drawing  # with scratch for each leg
    Handover blank
    Leg* legs
    int* ready  # by band
    int claimed, lit  # bands


cdef inline int finish_leg(const Relay* relay, Leg* leg) noexcept nogil:
    cdef Drawing drawing = relay.drawing[0]
    drawing.painter = &leg.painter
    cdef int status = finish_band(&drawing, &leg.band, leg.first_layer, DONE)
    if leg.painter.drawn:
        relay.drawing.painter.drawn = True
    if leg.painter.bright:
        relay.drawing.painter.bright = True
    return OUT_OF_MEMORY if leg.handover.out_of_memory else status


cdef inline int start_leg(const Relay* relay, int number, int place, Worker* worker) noexcept nogil:
    cdef Leg* leg = relay.legs + place
    leg.number, leg.painter, leg.handover = number, relay.drawing.painter[0], relay.blank
    leg.band.worker, leg.band.scratch, leg.band.ties = worker, relay.drawing.scratch + place, &leg.ties
    leg.painter.shader.handover, leg.handover.memory = &leg.handover, leg.band.scratch.buffers + HANDOVER
    cdef int status = scan_band(relay.drawing, number, &leg.band, &leg.first_layer)
    cdef bint repainted = leg.first_layer < leg.band.record_count or marks_in_band(relay.drawing.marks, number)
    leg.handover.step = AT_ONCE if repainted else LISTING
    if status == DONE and leg.handover.step == LISTING:
        status = paint_band(&leg.painter, &leg.band)
        leg.handover.step = TAKING
    return OUT_OF_MEMORY if leg.handover.out_of_memory else status


cdef inline int light_leg(const Relay* relay, Leg* leg, Worker* caller) noexcept nogil:
    if leg.handover.step == TAKING:
        return DONE if leg.handover.light(&leg.handover) else STOPPED
    leg.band.worker = caller
    return finish_leg(relay, leg)


cdef inline int run_relay(void* context, int phase, int index, Worker* worker) noexcept nogil:
    """One task for each worker. None returns until every band is lit, so one of them is left for the caller."""
    cdef Relay* relay = <Relay*> context
    cdef Leg* leg
    cdef int bands = relay.drawing.bins.band_count, started = 0, finished = 0, waits = 0, status = DONE
    cdef int lit, ready, number, place
    while status == DONE and (finished < started or atomic_read(&relay.lit) < bands):
        lit, leg = atomic_read(&relay.lit), relay.legs + worker.slot * LEGS + finished % LEGS
        ready = atomic_read(relay.ready + lit) if worker.slot == 0 and lit < bands else NOT_YET
        if interrupted(worker):
            status = STOPPED
        elif ready != NOT_YET:
            status = DONE if ready == NEEDS_NO_LIGHT else light_leg(relay, relay.legs + ready - 1, worker)
            atomic_write(&relay.lit, lit + (status == DONE))
        elif finished < started and leg.number < lit:
            status = finish_leg(relay, leg) if leg.handover.step == TAKING else DONE
            finished, waits = finished + 1, 0
            if finished == started:  # so that a worker that never waits keeps to one leg, which stays in its cache
                started = finished = 0
        elif started < finished + LEGS and atomic_read(&relay.claimed) < bands:
            number, place = atomic_add(&relay.claimed, 1), worker.slot * LEGS + started % LEGS
            if number >= bands:
                continue
            leg, status = relay.legs + place, start_leg(relay, number, place, worker)
            if status == DONE and leg.handover.step == TAKING and leg.handover.count == 0:
                atomic_write(relay.ready + number, NEEDS_NO_LIGHT)
                status = finish_leg(relay, leg)
            elif status == DONE:
                atomic_write(relay.ready + number, place + 1)
                started += 1
        elif waits < PATIENCE or worker.slot == 0:
            waits += 1
            yield_core()
        else:
            nap()
    return status
