"""The owners of the structs in instance.pxd."""

from libc.stdint cimport int32_t
from libc.stdlib cimport free

from core.memory cimport claim, release, require
from raster._native.extent cimport Placement
from raster._native.geometries cimport GeometryData
from raster._native.materials cimport MaterialData
from scene.instance cimport Instance, Scene, Traits, has_pixel_colors
from scene.material cimport EMISSION_MAP, OCCLUSION_MAP, SPECULAR_MAP, Material
from scene.pose cimport find_normal_matrix, is_identity
from scene.color_map cimport COLOR_STEPS

cimport cython


cdef inline bint any_of(const float* rgb) noexcept:
    return rgb[0] != 0 or rgb[1] != 0 or rgb[2] != 0


cdef void add_material(Traits* traits, const Material* material, bint has_uvs) noexcept:
    traits.translucent |= material.opacity < 1 or material.faded or (material.translucent and has_uvs)
    traits.faded |= material.faded
    traits.single_sided |= material.single_sided
    traits.fresnel |= material.fresnel
    traits.shiny |= material.fresnel or any_of(material.specular)
    traits.emissive |= any_of(material.emission)
    traits.microfacet |= material.microfacet
    traits.mirrors |= any_of(material.mirror)
    traits.glass |= material.clear > 0
    if has_uvs:
        traits.occluded |= material.maps[<int> OCCLUSION_MAP] != NULL
        traits.mapped |= material.mapped
        traits.has_specular_or_emission_map |= (
            material.maps[<int> SPECULAR_MAP] != NULL or material.maps[<int> EMISSION_MAP] != NULL
        )


cdef void add_traits(Traits* traits, const Traits* more) noexcept:
    traits.mapped |= more.mapped
    traits.translucent |= more.translucent
    traits.faded |= more.faded
    traits.single_sided |= more.single_sided
    traits.fresnel |= more.fresnel
    traits.shiny |= more.shiny
    traits.emissive |= more.emissive
    traits.microfacet |= more.microfacet
    traits.mirrors |= more.mirrors
    traits.glass |= more.glass
    traits.occluded |= more.occluded
    traits.has_specular_or_emission_map |= more.has_specular_or_emission_map
    traits.has_vertex_colors |= more.has_vertex_colors
    traits.has_pixel_colors |= more.has_pixel_colors
    traits.has_color_maps |= more.has_color_maps


@cython.final
cdef class PrototypeData:
    @cython.boundscheck(False)
    def __cinit__(
        self, GeometryData geometry not None, tuple materials not None, *, const int32_t[::1] face_material,
        const float[::1] alpha,
        const float[:, ::1] colors, bint colors_by_face=False, const float[:, ::1] color_map=None,
    ):
        require(len(materials) > 0, "materials")
        self.owners = geometry, materials, face_material, colors, color_map
        self.prototype.owner = <void*> self
        self.prototype.geometry, self.prototype.material_count = &geometry.geometry, len(materials)
        if face_material is not None:
            require(face_material.shape[0] == geometry.geometry.face_count, "face_material")
            self.prototype.face_material = &face_material[0]
        if colors is not None:
            rows = geometry.geometry.face_count if colors_by_face else geometry.geometry.vertex_count
            require(colors.shape[0] == rows and colors.shape[1] == 4, "colors")
            self.prototype.colors, self.traits.has_vertex_colors = &colors[0, 0], True
            self.prototype.colors_by_face = colors_by_face
            if color_map is not None:
                require(color_map.shape[0] == COLOR_STEPS + 1 and color_map.shape[1] == 4, "color_map")
                self.prototype.color_map, self.traits.has_color_maps = &color_map[0, 0], True
            self.traits.has_pixel_colors = has_pixel_colors(&self.prototype)
        if alpha is not None:
            require(alpha.shape[0] == geometry.geometry.vertex_count, "alpha")
            self.owners, self.prototype.alpha = (*self.owners, alpha), &alpha[0]
        cdef const Material** listed = <const Material**> claim(&self.materials, len(materials) * sizeof(Material*))
        cdef Py_ssize_t i
        for i in range(len(materials)):
            listed[i] = &(<MaterialData?> materials[i]).material
            add_material(&self.traits, listed[i], geometry.geometry.uvs != NULL)
            self.prototype.single_sided_count += listed[i].single_sided
        require(alpha is not None or not self.traits.faded, "alpha")
        self.prototype.materials, self.sole_material = listed, listed[0] if face_material is None else NULL

    def __dealloc__(self):
        release(&self.materials)
        free(self.prototype.patches)


@cython.final
cdef class SceneData:
    """Instance i is `prototypes[numbers[i]]`, where the placement puts it."""

    def __cinit__(self, tuple prototypes not None, const int32_t[::1] numbers not None, Placement placement not None):
        require(numbers.shape[0] == placement.poses.count, "numbers")
        cdef Scene* scene = &self.scene
        cdef PrototypeData data
        self.prototypes, scene.box = prototypes, placement.box
        with_faces = [data for data in prototypes if data.prototype.geometry.face_count]
        scene.sole_material = (<PrototypeData> with_faces[0]).sole_material if with_faces else NULL
        for data in with_faces:
            add_traits(&scene.traits, &data.traits)
            scene.own_vertex_count += data.prototype.geometry.vertex_count
            if data.sole_material != scene.sole_material:
                scene.sole_material = NULL
        cdef Instance* instance = <Instance*> claim(&self.instances, numbers.shape[0] * sizeof(Instance))
        scene.instances, scene.instance_count = instance, numbers.shape[0]
        cdef Py_ssize_t i
        for i in range(numbers.shape[0]):
            instance.prototype = &(<PrototypeData> prototypes[numbers[i]]).prototype
            instance.geometry, instance.prototype_number = instance.prototype.geometry, numbers[i]
            instance.pose, instance.box = placement.poses.affines[i], placement.boxes[i]
            instance.posed = not is_identity(&instance.pose)
            instance.mirrored = find_normal_matrix(&instance.pose, &instance.normal_matrix)
            instance.mirrored = instance.mirrored != instance.geometry.mirrored
            scene.traits.posed |= instance.posed
            scene.traits.stretched |= instance.normal_matrix.stretches
            instance += 1

    def __dealloc__(self):
        release(&self.instances)

    @property
    def mapped(self):
        return self.scene.traits.mapped

    @property
    def translucent(self):
        return self.scene.traits.translucent

    @property
    def glass(self):
        return self.scene.traits.glass

    @property
    def microfacet(self):
        return self.scene.traits.microfacet

    @property
    def occluded(self):
        return self.scene.traits.occluded

    @property
    def reflects_sky(self):
        return self.scene.traits.microfacet or self.scene.traits.mirrors or self.scene.traits.glass

    @property
    def has_vertex_colors(self):
        return self.scene.traits.has_vertex_colors

    @property
    def has_pixel_colors(self):
        return self.scene.traits.has_pixel_colors

    @property
    def has_sole_material(self):
        return self.scene.sole_material != NULL
