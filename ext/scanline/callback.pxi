# Python's side of the hand-over to an illumination function under Phong shading (handover.pxd, relay.pxd).

from cpython.buffer cimport PyBuffer_FillInfo
from libc.string cimport memcpy

from core.vector cimport LANES
from core.workers cimport atomic_add, atomic_read
from scanline.bands cimport Drawing
from scanline.fragments cimport Handover, Shader
from scanline.handover cimport (
    DIFFUSE_ROWS, FINISH_ROWS, FRESNEL_ROWS, IOR_ROW, NORMAL_ROWS, POSITION_ROWS, SHININESS_ROW, SPECULAR_ROWS,
    TO_EYE_ROWS, VISIBILITY_ROWS, Packing, fill_packing, row_count, row_of,
)
from scanline.lamps cimport has_one_shininess
from scanline.relay cimport LEGS, MOST_WORKERS, Leg, Relay, run_relay


cdef Packing packing
fill_packing(&packing)


@cython.final
cdef class Fragments:
    """Read-only arrays of N fragments. `visibility` is (lamps, N), or None without shadows.

    `shininess` is None if it is the sole material's throughout, and `ior` if no material has a Fresnel term.
    `finish` is (3,N) metallic, roughness and transmission, or None if all materials are of the Phong family.
    """

    cdef readonly object position, normal, to_eye, shininess, ior, finish, visibility


@cython.final
cdef class Loan:
    """The hand-over's memory, while Python reads it in place. If a user's function keeps an array, it stays here."""

    cdef Buffer memory
    cdef int readers

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.memory.data, self.memory.size, True, flags)
        atomic_add(&self.readers, 1)

    def __releasebuffer__(self, Py_buffer* view):
        atomic_add(&self.readers, -1)

    def __dealloc__(self):
        release(&self.memory)


cdef Fragments list_fragments(const Shader* shader, const Handover* handover, Loan loan):
    cdef Fragments fragments = Fragments()
    rows = np.frombuffer(loan, np.float32, row_count(shader) * handover.stride).reshape(-1, handover.stride)
    rows = rows[:, : handover.count]
    fragments.position = rows[POSITION_ROWS : POSITION_ROWS + 3]
    fragments.normal, fragments.to_eye = rows[NORMAL_ROWS : NORMAL_ROWS + 3], rows[TO_EYE_ROWS : TO_EYE_ROWS + 3]
    if not has_one_shininess(&shader.screen.scene):
        fragments.shininess = rows[SHININESS_ROW]
    if shader.screen.scene.traits.fresnel:
        fragments.ior = rows[IOR_ROW]
    if shader.screen.scene.traits.microfacet:
        fragments.finish = rows[FINISH_ROWS : FINISH_ROWS + 3]
    if shader.lighting.shadows:
        fragments.visibility = rows[VISIBILITY_ROWS:]
    return fragments


cdef ask_for_sums(Brush brush, Handover* handover):
    """It leaves the hand-over with room for the answer."""
    cdef const Shader* shader = &brush.painter.shader
    cdef Loan loan = Loan()
    loan.memory, handover.memory[0] = handover.memory[0], loan.memory
    sums = brush.light(list_fragments(shader, handover, loan))
    if atomic_read(&loan.readers):
        handover.stride = handover.count + LANES
        claim(handover.memory, row_count(shader) * handover.stride * sizeof(float))
    else:
        loan.memory, handover.memory[0] = handover.memory[0], loan.memory
    return sums


cdef int store_sum(const Handover* handover, int first_row, const float[:, :] light) except -1:
    """From an array that broadcasts to (3,N)."""
    require(light.shape[0] in (1, 3) and light.shape[1] in (1, handover.count), "a sum of light")
    cdef Py_ssize_t i, step = light.strides[1] // <Py_ssize_t> sizeof(float) if light.shape[1] > 1 else 0
    cdef const float* values
    cdef float* out
    cdef int channel
    for channel in range(1 if handover.grey else 3):
        values, out = &light[channel % light.shape[0], 0], row_of(handover, first_row + channel)
        if step == 1:
            memcpy(out, values, handover.count * sizeof(float))
        else:
            for i in range(handover.count):
                out[i] = values[i * step]
    return 0


cdef bint light_in_python(Handover* handover) noexcept with gil:
    cdef Brush brush = <Brush> handover.owner
    cdef const Shader* shader = &brush.painter.shader
    try:
        if handover.count:
            sums = ask_for_sums(brush, handover)
            handover.grey = len(sums.diffuse) == len(sums.specular) == len(sums.fresnel) == 1
            store_sum(handover, DIFFUSE_ROWS, sums.diffuse)
            store_sum(handover, SPECULAR_ROWS, sums.specular)
            if shader.screen.scene.traits.fresnel:
                store_sum(handover, FRESNEL_ROWS, sums.fresnel)
    except BaseException as error:
        brush.error = error
        return False
    return True


cdef int draw_in_relay(Drawing* drawing, Brush brush, Visible visible) except -1:
    cdef int i, bands = drawing.bins.band_count, workers = min(visible.threads, bands, <int> MOST_WORKERS)
    cdef uint8_t[::1] legs = bytearray(workers * LEGS * sizeof(Leg))
    cdef int[::1] ready = np.zeros(bands, np.intc)
    cdef Relay relay
    memset(&relay, 0, sizeof(relay))
    relay.drawing, relay.legs, relay.ready = drawing, <Leg*> &legs[0], &ready[0]
    relay.blank.light, relay.blank.owner, relay.blank.packing = light_in_python, <void*> brush, &packing
    drawing.scratch = <Scratch*> claim_zeroed(&visible.workspace.scratch, workers * LEGS * sizeof(Scratch))
    try:
        run_tasks(run_relay, &relay, (workers,), workers)
        if brush.error is not None:
            raise brush.error
    except BaseException:
        brush.error = None
        for i in range(workers * LEGS):  # bands that were under way are still in their z-buffers
            drawing.scratch[i].clean_samples = 0
        raise
    return 0
