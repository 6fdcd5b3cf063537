# What painting a band takes: a shader, a canvas, and memory for batches.

from core.memory cimport reserve
from core.vector cimport LANES, any_lane, lt, splat
from core.workers cimport DONE, STOPPED
from film.canvas cimport Canvas
from scanline.band cimport Band
from scanline.fragments cimport LISTING, Batch, Group, Shader, Span, batch_size, is_at
from scanline.scratch cimport GROUPS, SPANS, VISIBILITY, Scratch
from scanline.screen cimport MAX_SAMPLES
from scanline.shade cimport shade


cdef struct Painter:
    Shader shader
    Canvas canvas
    bint overlay  # see blending.pxd
    # Threads may set these together, but only ever to 1.
    int drawn  # whether any sample shows a surface
    int bright  # whether any fragment has light


cdef inline bint open_batches(const Shader* shader, Scratch* scratch, Batch* of_groups, Batch* of_spans) noexcept nogil:
    """Make two empty batches. False if there is no memory."""
    cdef size_t groups = batch_size(shader) + MAX_SAMPLES
    cdef size_t shares = groups * shader.lighting.lamp_count * LANES if shader.lighting.shadows else 0
    cdef Group* memory = <Group*> reserve(scratch.buffers + GROUPS, 2 * groups * sizeof(Group))
    cdef Span* spans = <Span*> reserve(scratch.buffers + SPANS, groups * sizeof(Span))
    cdef float* visibility = <float*> reserve(scratch.buffers + VISIBILITY, shares * sizeof(float))
    if not (memory and spans and visibility):
        return False
    of_groups.groups, of_groups.count, of_groups.spans, of_groups.span_count = memory, 0, NULL, 0
    of_groups.weighted, of_groups.visibility = False, visibility if shares else NULL
    of_groups.corner_table, of_groups.ends_at_sums = NULL, False
    of_spans[0] = of_groups[0]
    of_spans.groups, of_spans.spans = memory + groups, spans
    return True


cdef inline int shade_batch(Painter* painter, const Band* band, const Batch* batch) noexcept nogil:
    if shade(&painter.shader, band, batch) != DONE:
        return STOPPED
    cdef int g
    for g in range(0 if painter.bright or is_at(&painter.shader, LISTING) else batch.count):
        if any_lane(lt(splat(0), batch.groups[g].color.x + batch.groups[g].color.y + batch.groups[g].color.z)):
            painter.bright = True
            break
    return DONE
