"""The C struct of a flat scene (scene_view.pxd), for every renderer's kernels."""

from libc.stdint cimport int32_t, uint8_t, uint16_t
from libc.stdlib cimport calloc, free

from buffers cimport address
from scene_view cimport MAX_LEVELS, Level, MaterialView, SceneView, TextureView


cdef class SceneData:
    cdef SceneView view
    cdef MaterialView* materials
    cdef TextureView* textures
    cdef int texture_count
    cdef object owners

    def __cinit__(
        self, positions, faces, normals, normal_index, uvs, uv_index, colors, face_material, face_flags, list materials
    ):
        self.owners = (
            positions, faces, normals, normal_index, uvs, uv_index, colors, face_material, face_flags, materials
        )
        self.view.vertex_count = len(positions)
        self.view.face_count = len(faces)
        self.view.material_count = len(materials)
        self.view.positions = <double*> address(positions)
        self.view.faces = <int32_t*> address(faces)
        self.view.normals = <float*> address(normals)
        self.view.normal_index = <int32_t*> address(normal_index)
        self.view.uvs = <float*> address(uvs)
        self.view.uv_index = <int32_t*> address(uv_index)
        self.view.colors = <float*> address(colors)
        self.view.face_material = <int32_t*> address(face_material)
        self.view.face_flags = <uint8_t*> address(face_flags)
        self.view.materials = self.materials = <MaterialView*> calloc(len(materials), sizeof(MaterialView))
        self.textures = <TextureView*> calloc(1 + sum([len(m["maps"]) for m in materials]), sizeof(TextureView))
        if not self.materials or not self.textures:
            raise MemoryError()
        cdef int i
        for i in range(len(materials)):
            self.read_material(self.materials + i, materials[i])

    def __dealloc__(self):
        free(self.materials)
        free(self.textures)

    @property
    def address(self):
        return <size_t> &self.view

    @property
    def mapped(self):
        return self.view.mapped

    @property
    def translucent(self):
        return self.view.translucent

    cdef int read_material(self, MaterialView* material, dict fields) except -1:
        cdef int i
        for i in range(3):
            material.diffuse[i] = fields["diffuse"][i]
            material.specular[i] = fields["specular"][i]
            material.ambient[i] = fields["ambient"][i]
            material.glow[i] = fields["glow"][i]
            material.emission[i] = fields["emission"][i]
            material.mirror[i] = fields["mirror"][i]
            material.transmission[i] = fields["transmission"][i]
        material.shininess = fields["shininess"]
        material.ior = fields["ior"]
        material.fresnel = fields["fresnel"]
        material.opacity = fields["opacity"]
        maps = fields["maps"] if self.view.uvs else {}
        material.diffuse_map = self.read_texture(maps.get("diffuse_map"))
        material.specular_map = self.read_texture(maps.get("specular_map"))
        material.emission_map = self.read_texture(maps.get("emission_map"))
        material.opacity_map = self.read_texture(maps.get("opacity_map"))
        material.shininess_map = self.read_texture(maps.get("shininess_map"))
        material.normal_map = self.read_texture(maps.get("normal_map"))
        material.mapped = len(maps) > 0
        material.translucent = material.opacity < 1 or material.opacity_map != NULL
        self.view.mapped |= material.mapped
        self.view.translucent |= material.translucent
        self.view.fresnel |= material.fresnel != 0
        self.view.shiny |= material.fresnel != 0 or any(fields["specular"])
        self.view.emits |= any(fields["emission"])
        self.view.glossed |= material.specular_map != NULL or material.emission_map != NULL
        return 0

    cdef const TextureView* read_texture(self, dict fields) except? NULL:
        if fields is None:
            return NULL
        cdef TextureView* texture = self.textures + self.texture_count
        self.texture_count += 1
        texture.scale = fields["scale"]
        texture.bias = fields["bias"]
        texture.uv_scale = fields["uv_scale"]
        texture.uv_offset = fields["uv_offset"]
        texture.nearest = fields["nearest"]
        texture.clamp = fields["clamp"]
        texture.texels = <uint16_t*> address(fields["texels"])
        cdef int level, width, height, first = 0
        width, height = fields["size"]
        for level in range(MAX_LEVELS):
            texture.levels[level] = Level(width, height, first, width)
            if width > 1 or height > 1:
                texture.last_level = level + 1
                first += width * height
                width, height = max(width >> 1, 1), max(height >> 1, 1)
        return texture
