# Painting translucent faces: every one in front of the opaque surface, blended in order of depth at each sample.
#
#   layer_faces → for each slab of rows: layer_covers → layer_fragments → shade → blending → resolve
#
# In: a painted band, and the records of its translucent faces. Out: the pixels that these touch, written again.

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset

from core.memory cimport reserve
from core.vector cimport (
    LANES, V3, any_lane, choose, choose3, clamp3, grey, ieq, iload, ilt, isplat, load, lt, plus, rarely, scaled,
    specialised, splat, splat3, times, v3, vf, vi,
)
from core.workers cimport DONE, OUT_OF_MEMORY, STOPPED, interrupted
from film.canvas cimport Canvas
from film.resolve cimport BRIGHTEST, Pixels, bare_pixels, put
from film.tone cimport neutral_tone_over
from scanline.band cimport Band
from scanline.blending cimport Item, Layer, Stack, Veil, add_behind, blend_sorted, no_veil
from scanline.fragments cimport BATCH, Batch, Group, Shader, batch_size, has_glass, is_slow
from scanline.glass cimport add_glass_behind, over_background
from scanline.layer_covers cimport Cover, Slab, find_covers, has_no_layer, open_slab, stack_at, stack_count
from scanline.layer_faces cimport Faces, list_faces
from scanline.layer_fragments cimport colors_at, keep_results, take_batch
from scanline.mark_shade cimport add_marks, mark_light
from scanline.painter cimport Painter, open_batches, shade_batch
from scanline.plain_pixels cimport write_plain
from scanline.samples cimport add_fragments, all_are, split_pixels
from scanline.scratch cimport LAYER_ORDER, LAYERS, SHOWN_INSTANCES, VEILS
from scanline.screen cimport Screen
from scanline.shade cimport is_simple


cdef struct Blends:  # what a slab's stacks hold
    Veil* veils
    V3* through  # beside each veil, if the scene has glass; else NULL
    Layer* layers
    Item* items  # room to sort any of them
    uint8_t* shown  # for an overlay, a 0 for each instance; or NULL


cdef inline bint open_blends(
    const Screen* screen, const Band* band, const Slab* slab, bint glass, Blends* blends
) noexcept nogil:
    """Give each stack its place. False if there is no memory."""
    cdef Stack* stack
    cdef int i, veils = 0, layers = 0, deepest = 0
    for i in range(stack_count(slab)):
        stack = slab.stacks + i
        stack.disordered |= stack.count > 0 and (not screen.shortcuts or (glass and slab.overlay))
        if stack.disordered:
            layers, deepest = layers + stack.count, max(deepest, stack.count)
            stack.first = layers  # which counts down as they come
        elif stack.count and screen.sampling.count == 1:  # at its own number, so that blending need not look it up
            stack.first, veils = i, i + 1
        elif stack.count:
            stack.first, veils = veils, veils + (screen.sampling.count if stack.uneven else 1)
    blends.veils = <Veil*> reserve(band.scratch.buffers + VEILS, <size_t> veils * (sizeof(Veil) + glass * sizeof(V3)))
    blends.through = <V3*> (blends.veils + veils) if glass and blends.veils else NULL
    blends.layers = <Layer*> reserve(band.scratch.buffers + LAYERS, <size_t> layers * sizeof(Layer))
    blends.items = <Item*> reserve(band.scratch.buffers + LAYER_ORDER, 2 * <size_t> deepest * sizeof(Item))
    for i in range(veils if blends.veils else 0):
        blends.veils[i] = no_veil()
    for i in range(veils if blends.through else 0):
        blends.through[i] = grey(1)
    return blends.veils and blends.layers and blends.items


cdef inline specialised blend_covers(
    Slab slab, Blends blends, int samples, const float* sole_opacity, bint overlay
) noexcept nogil:
    """Add each to its stack. There is no glass where there is a `sole_opacity`."""
    cdef bint glass = not sole_opacity and blends.through
    cdef vf opacity = splat(sole_opacity[0] if sole_opacity else 0)
    cdef const Cover* cover
    cdef Stack* stack
    cdef Layer* layer
    cdef V3 color, stopped = grey(0)
    cdef vi lanes
    cdef Py_ssize_t i, at
    cdef int s
    for i in range(slab.next_cover - slab.covers):
        cover = slab.covers + i
        at, stack = cover.fragment, slab.stacks + cover.stack
        color = colors_at(slab.packed.color, at)
        if not sole_opacity:
            opacity = load(slab.packed.opacity + at)
        if glass:
            stopped = colors_at(slab.packed.stopped, at)
        if rarely(stack.disordered):
            stack.first -= 1
            layer = blends.layers + stack.first
            layer.color, layer.stopped, layer.opacity, layer.samples = color, stopped, opacity, cover.samples
            layer.record, layer.margin = cover.face.record, cover.face.margin
        elif glass:
            for s in range(samples if stack.uneven else 1):
                at, lanes = stack.first + s, ~ieq(cover.samples & isplat(1 << s if stack.uneven else -1), isplat(0))
                add_glass_behind(blends.veils + at, blends.through + at, color, stopped, opacity, lanes)
        elif samples > 1 and stack.uneven:
            for s in range(samples):
                add_behind(blends.veils + stack.first + s, color, opacity, -(cover.samples >> s & 1), overlay)
        else:
            at = cover.stack if samples == 1 else stack.first
            add_behind(blends.veils + at, color, opacity, ilt(isplat(0), cover.samples), overlay)


cdef inline int shade_covers(
    Painter* painter, const Band* band, Slab* slab, Batch* batch, Blends blends
) noexcept nogil:
    """Shade the slab's fragments, and add each cover to its stack."""
    cdef const Shader* shader = &painter.shader
    cdef bint simple = slab.simple, slow = is_slow(shader)
    cdef int batches = 0, samples = shader.screen.sampling.count
    cdef float opacity = shader.screen.scene.sole_material.opacity if simple else 0
    cdef Py_ssize_t done = 0
    while done < slab.packed.count:
        take_batch(&slab.packed, done, batch_size(shader), samples, batch)
        batches += 1
        if shade_batch(painter, band, batch) != DONE or ((slow or batches % 64 == 0) and interrupted(band.worker)):
            return STOPPED
        keep_results(slab.packed, done, batch, blends.through != NULL)
        done += batch.count * LANES
    if simple and not painter.overlay:  # compiled for the usual case alone
        blend_covers(slab[0], blends, 1, &opacity, False)
    else:
        blend_covers(slab[0], blends, samples, &opacity if simple else NULL, painter.overlay)
    return DONE


cdef inline specialised write_stack(
    Painter* painter, const Band* band, const Slab* slab, const Blends* blends, int x, int y, int samples,
    const Group* opaque, int count, Batch* finished,
) noexcept nogil:
    """Lay a stack over `count` shaded groups of the opaque surface, and write its pixels or add them to `finished`."""
    cdef int number = stack_at(slab, y - band.top, <unsigned int> x // LANES)
    cdef const Stack* stack = slab.stacks + number
    cdef Group* done = finished.groups + finished.count
    cdef bint linear = painter.canvas.linear != NULL, neutral = painter.canvas.neutral
    cdef Pixels pixels = bare_pixels(), bare = bare_pixels()
    cdef vf coverage, each = splat(<float> 1 / samples)
    cdef vi owners, solid
    cdef V3 light, shown, behind, through = grey(0)
    cdef Veil veil
    cdef Py_ssize_t at
    cdef int s, g
    for s in range(samples):
        if stack.disordered:
            veil = blend_sorted(
                &painter.shader.screen, band, blends.layers + stack.first, stack.count, x, y, s, blends.items,
                blends.shown, &through if blends.through else NULL,
            )
        else:
            veil = blends.veils[stack.first + s * stack.uneven]
            if blends.through:
                through = blends.through[stack.first + s * stack.uneven]
        light, coverage = veil.light, splat(1) - veil.clear
        if blends.through:
            coverage = over_background(&painter.canvas, x, y, through, &light)
        else:
            through = v3(veil.clear, veil.clear, veil.clear)
        owners = iload(band.ids + s * band.plane + (y - band.top) * band.stride + x)
        for g in range(count):
            solid = ieq(owners, opaque[g].record) & lt(splat(0), opaque[g].weight)
            light = choose3(solid, plus(veil.light, times(clamp3(opaque[g].color, 0, BRIGHTEST), through)), light)
            coverage = choose(solid, splat(1), coverage)
        if band.marks:
            at = s * band.plane + (y - band.top) * band.stride + x
            solid = ~ieq(iload(band.marks.ids + at), isplat(0))
            behind = mark_light(&painter.shader, band.marks, at, x, y)
            light = choose3(solid, plus(veil.light, times(clamp3(behind, 0, BRIGHTEST), through)), light)
            coverage = choose(solid, splat(1), coverage)
        shown = neutral_tone_over(light, coverage) if neutral else clamp3(light, 0, 1)
        pixels.clamped, pixels.coverage = plus(pixels.clamped, scaled(shown, each)), pixels.coverage + coverage * each
        if linear:
            pixels.light = plus(pixels.light, scaled(clamp3(light, 0, BRIGHTEST), each))
    if count and samples > 1:  # a pixel that has no layer keeps the sum of samples.pxd, to the bit
        for g in range(count):
            add_fragments(&bare, opaque[g].color, opaque[g].weight, linear, neutral)
        if band.marks:
            add_marks(&painter.shader, band, x, y, linear, neutral, &bare)
        solid = has_no_layer(slab, number, samples)
        pixels.light = choose3(solid, bare.light, pixels.light)
        pixels.clamped = choose3(solid, bare.clamped, pixels.clamped)
    if not painter.drawn and any_lane(lt(splat(0), pixels.coverage)):
        painter.drawn = True
    if painter.canvas.plain and x + LANES <= painter.canvas.width:
        behind = scaled(splat3(painter.canvas.background), splat(1) - pixels.coverage)
        done.color, done.column, done.row = plus(pixels.clamped, behind), x, y
        finished.count += 1
    else:
        bare = pixels  # a copy, so that the sums can stay in registers
        put(&painter.canvas, x, y, &bare)


cdef inline int write_bare_stacks(
    const Canvas* canvas, const Slab* slab, const Veil* veils, int row, int y, Group* finished
) noexcept nogil:
    """`write_row` for a simple slab on a plain canvas. Returns the first vector that needs more than its veil."""
    cdef V3 background = splat3(canvas.background)
    cdef int vector = slab.first_vector, end = min(slab.end_vector, canvas.width // LANES), count = 0
    cdef const Stack* stack = slab.stacks + stack_at(slab, row, vector)
    cdef const Veil* veil
    cdef vf coverage
    while vector < end and not stack.disordered:
        if stack.count:
            veil = veils + stack.first
            coverage = splat(1) - veil.clear
            finished[count].color = plus(clamp3(veil.light, 0, 1), scaled(background, splat(1) - coverage))
            finished[count].column, finished[count].row, count = vector * LANES, y, count + 1
        if count == BATCH:
            write_plain(canvas, finished, count)
            count = 0
        vector, stack = vector + 1, stack + 1
    write_plain(canvas, finished, count)
    return vector


cdef inline specialised write_row(
    Painter* painter, const Band* band, const Slab* slab, const Blends* blends, int row, int samples, Batch* batch,
    Batch* finished, int* status,
) noexcept nogil:
    """The opaque surface behind the stacks is shaded again, a batch at a time."""
    cdef const int32_t* ids = band.ids + row * band.stride
    cdef const Stack* stack
    cdef int vector, g, count, start, end = slab.first_vector
    status[0], finished.count = STOPPED, 0
    if slab.simple and painter.canvas.plain and painter.drawn and painter.shader.screen.shortcuts and not band.marks:
        end = write_bare_stacks(&painter.canvas, slab, blends.veils, row, band.top + row, finished.groups)
    while end < slab.end_vector:
        start, batch.count, g = end, 0, 0
        if slab.simple:  # no face is opaque
            end = slab.end_vector
        while end < slab.end_vector and batch.count < batch_size(&painter.shader):
            stack = slab.stacks + stack_at(slab, row, end)
            if stack.count and not all_are(ids + end * LANES, band.plane, samples, 1, 0):
                split_pixels(ids, band.plane, samples, end * LANES, band.top + row, batch)
            end += 1
        if shade_batch(painter, band, batch) != DONE:
            return
        for vector in range(start, end):
            stack, count = slab.stacks + stack_at(slab, row, vector), 0
            while g + count < batch.count and batch.groups[g + count].column == vector * LANES:
                count += 1
            if stack.count:
                write_stack(
                    painter, band, slab, blends, vector * LANES, band.top + row, samples, batch.groups + g, count,
                    finished,
                )
            if finished.count == BATCH or vector + 1 == slab.end_vector:
                write_plain(&painter.canvas, finished.groups, finished.count)
                finished.count = 0
            if stack.disordered and stack.count > 16 and interrupted(band.worker):
                return
            g += count
    status[0] = DONE


cdef inline int paint_layers(Painter* painter, const Band* band, int first_id, int count) noexcept nogil:
    cdef const Screen* screen = &painter.shader.screen
    cdef Batch opaque, translucent
    cdef Faces faces
    cdef Blends blends
    cdef Slab slab
    cdef int row, status = list_faces(screen, band, first_id, count, &faces)
    if status != DONE or not open_batches(&painter.shader, band.scratch, &opaque, &translucent):
        return status or OUT_OF_MEMORY
    translucent.weighted, slab.end_row, slab.overlay, blends.shown = True, 0, painter.overlay, NULL
    if painter.overlay:
        blends.shown = <uint8_t*> reserve(band.scratch.buffers + SHOWN_INSTANCES, screen.scene.instance_count)
        if not blends.shown:
            return OUT_OF_MEMORY
        memset(blends.shown, 0, screen.scene.instance_count)
    while slab.end_row < band.bottom - band.top and status == DONE:
        if not open_slab(screen, band, &faces, slab.end_row, is_simple(&painter.shader, &translucent), &slab):
            return OUT_OF_MEMORY
        status = find_covers(screen, band, &faces, &slab)
        if status != DONE or not open_blends(screen, band, &slab, has_glass(&painter.shader), &blends):
            return status or OUT_OF_MEMORY
        status = shade_covers(painter, band, &slab, &translucent, blends)
        for row in range(slab.first_row, slab.end_row):
            if status == DONE and screen.sampling.count == 1:
                write_row(painter, band, &slab, &blends, row, 1, &opaque, &translucent, &status)
            elif status == DONE:
                write_row(painter, band, &slab, &blends, row, screen.sampling.count, &opaque, &translucent, &status)
        status = status or (STOPPED if interrupted(band.worker) else DONE)
    return status
