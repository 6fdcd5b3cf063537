# Phong shading with a built-in model: `add_light` of shading/reflection.pxd, step by step over a batch.
#
# In: each Group's Surface. Out: its sums, in one channel if every lamp is grey.

from core.vector cimport (
    LANES, V3, all_lanes, bits, dot, eq, grey, ieq, isplat, lane, load, lt, read_again, specialised, splat, splat3, vf,
    vi,
)
from raster._native.modes cimport BLINN_PHONG, DIRECTIONAL, LAMBERT, Reflection
from scanline.fragments cimport Batch, Group, Shader
from scene.instance cimport Scene
from shading.lights cimport Lamp, incident, is_even
from shading.power cimport ABREAST, faintest, whole_base, whole_exponent, whole_powers
from shading.reflection cimport add_fresnel_term, add_terms, alignment, diffuse_term, no_light, specular_term


cdef inline bint has_one_shininess(const Scene* scene) noexcept nogil:
    return scene.sole_material != NULL and not scene.traits.mapped


cdef inline specialised find_angles(Group* group, int count, Reflection model, const Lamp* distant) noexcept nogil:
    cdef V3 light = splat3(distant.position) if distant else grey(0)
    cdef vf cosine
    cdef int _g
    for _g in range(count):
        if not distant:
            light = group.to_light
        cosine = dot(group.surface.normal, light)
        if model != LAMBERT:
            group.alignment = alignment(model, group.surface.normal, group.surface.to_eye, light, cosine)
        group.cosine = cosine
        group += 1


cdef inline specialised add_abreast(
    Group* groups, int count, const V3* distant, vf level, bint weakened, int whole, vf least, bint first
) noexcept nogil:
    """`find_angles` and `add_lamp` in registers, for up to ABREAST groups. A lamp adds 0 to those it does not reach."""
    cdef vf diffuse[ABREAST]
    cdef vf bases[ABREAST]
    cdef vf specular[ABREAST]
    cdef vi reached = isplat(0)
    cdef V3 light
    cdef Group* group
    cdef int i
    for i in range(count):
        diffuse[i] = diffuse_term(dot(groups[i].surface.normal, distant[0] if distant else groups[i].to_light))
        reached = reached | (bits(diffuse[i]) & ~eq(groups[i].strength, splat(0)) if weakened else bits(diffuse[i]))
    if all_lanes(ieq(reached, isplat(0))):
        for i in range(count if first else 0):
            groups[i].sums.diffuse.x = groups[i].sums.specular.x = splat(0)
        return
    read_again()  # the vectors above would not all fit in registers
    for i in range(count):
        group = groups + i
        light = distant[0] if distant else group.to_light
        bases[i] = alignment(BLINN_PHONG, group.surface.normal, group.surface.to_eye, light, diffuse[i])
        bases[i] = whole_base(bases[i], least, lt(splat(0), diffuse[i]))
    whole_powers(bases, count, whole, specular)
    for i in range(count):
        group = groups + i
        if weakened:
            diffuse[i], specular[i] = diffuse[i] * group.strength, specular[i] * group.strength
        if first:
            group.sums.diffuse.x, group.sums.specular.x = level * diffuse[i], level * specular[i]
        else:
            group.sums.diffuse.x = group.sums.diffuse.x + level * diffuse[i]
            group.sums.specular.x = group.sums.specular.x + level * specular[i]


cdef inline specialised add_plain_lamp(
    const Batch* batch, const Lamp* lamp, bint distant, bint weakened, int whole, bint first
) noexcept nogil:
    """The usual case: Blinn-Phong with grey lamps, a constant W(θ), and one whole shininess."""
    cdef V3 direction = splat3(lamp.position)
    cdef const V3* light = &direction if distant else NULL
    cdef vf level = splat(lamp.color[0]), least = faintest(splat(whole))
    cdef Group* groups = batch.groups
    cdef int g, count = batch.count
    for g in range(count // ABREAST):
        add_abreast(groups + g * ABREAST, ABREAST, light, level, weakened, whole, least, first)
    for g in range(count - count % ABREAST, count):
        add_abreast(groups + g, 1, light, level, weakened, whole, least, first)


cdef inline void add_lamp(
    const Shader* shader, const Batch* batch, V3 color, bint shiny, bint weakened, int whole, bint first
) noexcept nogil:
    """`whole` is the shininess if every fragment shares a whole one."""
    cdef const Scene* scene = &shader.screen.scene
    cdef bint varied = not has_one_shininess(scene), one_channel = shader.lighting.grey
    cdef bint has_fresnel = scene.traits.fresnel
    cdef vf diffuse, base, specular = splat(0), shininess = splat(0 if varied else scene.sole_material.shininess)
    cdef vf least = faintest(splat(whole))
    cdef Group* group = batch.groups
    cdef int _g
    for _g in range(batch.count):
        diffuse = diffuse_term(group.cosine)
        if whole:
            base = whole_base(group.alignment, least, lt(splat(0), group.cosine))
            whole_powers(&base, 1, whole, &specular)
        elif shiny:
            specular = specular_term(group.cosine, group.alignment, group.surface.shininess if varied else shininess)
        if weakened:
            diffuse, specular = diffuse * group.strength, specular * group.strength
        if first:
            group.sums.diffuse.x, group.sums.specular.x = color.x * diffuse, color.x * specular
        elif one_channel:
            group.sums.diffuse.x = group.sums.diffuse.x + color.x * diffuse
            group.sums.specular.x = group.sums.specular.x + color.x * specular
        else:
            add_terms(&group.sums, color, diffuse, specular)
        if has_fresnel:
            add_fresnel_term(&group.sums, color, specular, group.cosine, group.surface.ior)
        group += 1


cdef inline int shared_exponent(const Scene* scene, const Batch* batch) noexcept nogil:
    if has_one_shininess(scene):
        return whole_exponent(scene.sole_material.shininess)
    cdef vf first = splat(lane(batch.groups.surface.shininess, 0))
    cdef vi same = eq(batch.groups.surface.shininess, first)
    cdef int g
    for g in range(1, batch.count):
        same = same & eq(batch.groups[g].surface.shininess, first)
    return whole_exponent(lane(first, 0)) if all_lanes(same) else 0


cdef inline void light_groups(const Shader* shader, const Batch* batch) noexcept nogil:
    cdef const Scene* scene = &shader.screen.scene
    cdef const float* visibility = batch.visibility
    cdef Group* groups = batch.groups
    cdef Lamp lamp
    cdef const Lamp* distant
    cdef Reflection model = shader.model if scene.traits.shiny else LAMBERT
    cdef int g, k, count = batch.count, lamps = shader.lighting.lamp_count
    cdef int whole = shared_exponent(scene, batch) if model != LAMBERT else 0
    cdef bint weakened, plain = shader.lighting.grey and not scene.traits.fresnel
    cdef bint usual = plain and whole and model == BLINN_PHONG and shader.screen.shortcuts
    for g in range(0 if plain and lamps else count):  # or else the first lamp sets the sums
        groups[g].sums = no_light()
    for k in range(lamps):
        lamp = shader.lighting.lamps[k]
        distant = &lamp if lamp.kind == DIRECTIONAL else NULL
        weakened = visibility or not is_even(&lamp)
        if usual and distant and visibility:
            for g in range(count):
                groups[g].strength = load(visibility + (g * lamps + k) * LANES)
            add_plain_lamp(batch, &lamp, True, True, whole, k == 0)
            continue
        if weakened:
            for g in range(count):
                groups[g].strength = incident(&lamp, groups[g].surface.position, &groups[g].to_light)
                if visibility:
                    groups[g].strength = groups[g].strength * load(visibility + (g * lamps + k) * LANES)
        elif not distant:
            for g in range(count):
                incident(&lamp, groups[g].surface.position, &groups[g].to_light)
        if usual and weakened:
            add_plain_lamp(batch, &lamp, False, True, whole, k == 0)
        elif usual and distant:
            add_plain_lamp(batch, &lamp, True, False, whole, k == 0)
        elif usual:
            add_plain_lamp(batch, &lamp, False, False, whole, k == 0)
        else:
            find_angles(groups, count, model, distant)
            add_lamp(shader, batch, splat3(lamp.color), model != LAMBERT, weakened, whole, plain and k == 0)
