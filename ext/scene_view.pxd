# A FlatScene (raster/scene/flat.py) as the kernels read it. scene.pyx fills it and keeps its arrays alive.

from libc.stdint cimport int32_t, uint8_t, uint16_t

from points cimport Point, point_at


cdef enum:  # bits of face_flags
    MIRRORED = 1  # a mirroring transform has made the clockwise side the front
    AGAINST = 2  # the corner normals point to the clockwise side
    DIAGONAL = 4  # shifted left by k: the edge opposite corner k is inside a polygon
    UNMAPPED = 32  # no texture coordinates, so the material's maps do not apply

cdef enum:
    MAX_LEVELS = 17  # of a texture 32,768 wide, and the last one again


cdef struct Level:
    float width, height
    int32_t first, row_length  # in texels, bottom row first


cdef struct TextureView:
    float scale[4]  # a lane's value is texel × scale + bias
    float bias[4]
    float uv_scale[2]
    float uv_offset[2]
    bint nearest, clamp
    const uint16_t* texels  # four lanes each
    int last_level
    Level levels[MAX_LEVELS]


cdef struct MaterialView:  # colours are linear RGB; a scalar rides in each fourth lane, to be gathered with it
    float diffuse[3]
    float shininess
    float specular[3]
    float ior
    float ambient[3]
    float fresnel  # 1 if W(θ) rises by Fresnel's law, else 0
    float glow[3]  # the colour of an unlit material, which maps multiply like the diffuse colour
    float opacity
    float emission[4]
    float mirror[4]
    float transmission[4]
    # NULL where there is none. Maps of one value hold it in lane 3; height maps arrive as normal maps.
    const TextureView* diffuse_map
    const TextureView* specular_map
    const TextureView* emission_map
    const TextureView* opacity_map
    const TextureView* shininess_map
    const TextureView* normal_map
    bint mapped  # has any map
    bint translucent  # has an opacity below 1, or an opacity map


cdef struct SceneView:
    int vertex_count, face_count, material_count
    const double* positions  # (V,3), world space; vertices that no face uses may be NaN
    const int32_t* faces  # (F,3)
    const float* normals  # (N,4)
    const int32_t* normal_index  # (F,3)
    const float* uvs  # (T,2), or NULL
    const int32_t* uv_index  # (F,3), or NULL
    const float* colors  # (V,4), or NULL
    const int32_t* face_material  # (F,), or NULL if all are 0
    const uint8_t* face_flags  # (F,)
    const MaterialView* materials
    bint mapped, translucent, fresnel, shiny, emits  # whether any material is, or does
    bint glossed  # whether any has a specular or an emission map


cdef inline const SceneView* scene_view(object scene_data) except NULL:
    """The struct of a raster._native.scene.SceneData, valid for as long as that object lives."""
    return <const SceneView*> <size_t> scene_data.address


cdef inline const MaterialView* material_of(const SceneView* scene, Py_ssize_t face) noexcept nogil:
    return scene.materials + scene.face_material[face] if scene.face_material else scene.materials


cdef inline Point corner_of(const SceneView* scene, Py_ssize_t face, int corner) noexcept nogil:
    return point_at(scene.positions, scene.faces[3 * face + corner])
