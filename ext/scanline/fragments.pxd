# What the stages of shading share. A *fragment* is one triangle at one pixel's centre.
#
#   interpolate → materials and maps → shadows → lamps → shade → surroundings
#
# Each is a short loop over a whole Batch while it is in cache, so that the processor overlaps one Group's square
# roots and divisions with the next's.

from libc.stdint cimport int32_t

from core.memory cimport Buffer
from core.vector cimport LANES, V3, vf, vi
from raster._native.modes cimport WIREFRAME_SHADING, Reflection, Shading
from scanline.ambient_occlusion cimport AmbientOcclusion
from scanline.band cimport Band
from scanline.blockers cimport Shadows
from scanline.lit_points cimport LitPoints
from scanline.screen cimport Screen
from scene.instance cimport Instance
from scene.material cimport Material
from shading.lights cimport Lamp
from shading.reflection cimport LightSums
from shading.sky_light cimport Sky
from shading.surface cimport Surface


cdef enum:
    BATCH = 48  # groups, which stay in the first-level cache
    CALLBACK_BATCH = 2048  # enough for NumPy's cost per call not to count


cdef struct Group:  # LANES fragments
    vi record
    vf x, y  # of the pixels; under a lens, interpolate.pxd makes them their spots
    vf weight  # its share of the pixel; 0 in lanes that only fill the vector
    int column, row  # of the first lane's pixel, when the lanes are neighbours
    bint last  # no later group has the same pixels
    int padding[LANES - 3]  # keeps the vectors from straddling cache lines
    V3 color
    vi tag
    vf b1, b2, w  # the weights of corners 1 and 2, and the depth in perspective
    V3 to_light  # these four are of the lamp in hand
    vf strength, cosine, alignment
    LightSums sums
    vi samples  # in a weighted batch, a bit for each that it covers
    Surface surface
    vf openness  # what ambient occlusion leaves of the surroundings
    V3 passed  # the share of what lies behind that its glass lets through; set by surroundings.pxd
    const Material* materials[LANES]  # unless the scene has a sole material


cdef struct Span:  # groups of one record. Unless their batch is weighted, it has every sample of them, in one row.
    int record, column, row, count


cdef struct Batch:
    Group* groups
    int count
    Span* spans  # the groups, in order; or NULL if each group has its own records, pixels and weights
    int span_count
    bint weighted  # the spans' groups come with their own pixels and weights, which may be only some of the samples
    bint ends_at_sums  # shading leaves `color` unset: see plain_pixels.pxd
    float* visibility  # (count, lamps, LANES) the share of each lamp that no shadow blocks; NULL without shadows
    const float* corner_table  # see corners.pxd; or NULL


cdef enum Step:
    LISTING  # batches only add their fragments to the list
    TAKING  # the list has been lit, and the same batches come again
    AT_ONCE  # each batch is listed, lit and taken


cdef struct Handover:  # of fragments to an illumination function: see handover.pxd
    Step step
    Buffer* memory
    Py_ssize_t stride, count, taken  # floats in a row, fragments listed, and how many have their light back
    bint grey  # the answer has one channel
    bint out_of_memory
    const void* packing
    bint (*light)(Handover* handover) noexcept nogil  # False if Python raised
    void* owner


cdef struct Lighting:
    float ambient[3]
    int lamp_count
    const Lamp* lamps
    bint grey  # every lamp is, so one channel of the sums serves for all three
    const Shadows* shadows  # (lamp_count,), or NULL


cdef struct Surroundings:
    const AmbientOcclusion* occlusion  # or NULL
    bint dims_lamps  # it does, since those of a rig stand for broad lights
    Sky sky
    float ambient[3]  # which `Lighting` then leaves out
    const float* albedos  # the table of shading/sky_light.pxd
    bint glossy  # the Phong family has highlights
    bint lights_varied  # Python's light at the corners leaves out the materials that are `varied`


cdef struct Shader:
    Screen screen
    Shading mode
    Reflection model
    bint projected  # attributes are interpolated in perspective
    bint layered  # translucent faces were binned apart, and are blended
    Lighting lighting
    const Surroundings* surroundings  # NULL unless there is a sky, a metallic-roughness material or an occlusion map
    const LitPoints* lit  # under flat and Gouraud shading
    float wire_width  # 0 for none
    float wire_color[3]
    Handover* handover  # if Python sets the sums, in place of `model`


cdef inline bint is_at(const Shader* shader, Step step) noexcept nogil:
    return shader.handover != NULL and shader.handover.step == step


cdef inline int batch_size(const Shader* shader) noexcept nogil:
    return CALLBACK_BATCH if is_at(shader, AT_ONCE) else BATCH


cdef inline bint is_slow(const Shader* shader) noexcept nogil:
    """Whether a band may take so long to shade that Ctrl-C should not wait for it."""
    if shader.lighting.lamp_count > 8 or shader.lighting.shadows:
        return True
    return shader.surroundings != NULL and shader.surroundings.occlusion != NULL


cdef inline bint has_opacity(const Shader* shader) noexcept nogil:
    return shader.layered or shader.mode == WIREFRAME_SHADING


cdef inline bint has_glass(const Shader* shader) noexcept nogil:
    return shader.surroundings != NULL and shader.screen.scene.traits.glass


cdef inline bint has_only(const Group* group, const Material* material) noexcept nogil:
    cdef bint same = True
    cdef int i
    for i in range(LANES):
        same &= group.materials[i] == material
    return same


cdef inline int32_t lane_of(const vi* lanes, int i) noexcept nogil:
    """Read from memory, where taking it out of a vector would cost more."""
    return (<const int32_t*> lanes)[i]


cdef inline int instance_number(const Band* band, const Group* group, int i) noexcept nogil:
    return band.primitives[lane_of(&group.record, i)].instance


cdef inline const Instance* instance_at(
    const Shader* shader, const Band* band, const Group* group, int i
) noexcept nogil:
    return shader.screen.scene.instances + instance_number(band, group, i)
