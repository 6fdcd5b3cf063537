"""Scene values in the form that every renderer's kernels read (ext/scene).

Each is made on first use, and kept for as long as its value lives. So a mesh is prepared once, whatever scenes, poses
and lights it meets.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from raster._native.geometries import GeometryData
from raster._native.materials import MaterialData
from raster._native.scenes import PrototypeData, SceneData
from raster._util.errors import warn
from raster._util.recent import Recent
from raster._util.value import kept
from raster.illumination.lamps import BLACK
from raster.illumination.reflection import coefficients
from raster.renderers.prepared_maps import Atlases, atlases_of, crowded_prototypes, map_data, textures_of
from raster.scene.geometry import Geometry
from raster.scene.instances import Instances, Prototype, Roster
from raster.scene.material import Material
from raster.scene.scalars import ScalarColors
from raster.scene.vertex_colors import VertexColors


@kept
def scene_data(instances: Instances, threads: int) -> SceneData:
    placement = instances.placement  # which refuses a scene that is too wide, before any other work
    return SceneData(_roster_data(instances.roster, threads), instances.numbers, placement)


@kept
def _roster_data(roster: Roster, threads: int) -> tuple[PrototypeData, ...]:
    Geometry.find_normals({prototype.geometry for prototype in roster.prototypes}, threads)
    crowded = crowded_prototypes(roster.prototypes)
    return tuple((_crowded_data if p in crowded else prototype_data)(p, threads) for p in roster.prototypes)


@kept
def prototype_data(prototype: Prototype, threads: int) -> PrototypeData:
    return _prototype_data(prototype, atlases_of(prototype), threads)


@kept
def _crowded_data(prototype: Prototype, threads: int) -> PrototypeData:
    return _prototype_data(prototype, [{}] * len(prototype.materials), threads)


def _faded(prototype: Prototype) -> list[bool]:
    """For each material, whether the alpha of the vertex colours is below 1 on any of its faces."""
    faded = np.zeros(len(prototype.materials), bool)
    if prototype.colors is not None and prototype.colors.alpha is not None:
        faces = np.flatnonzero((prototype.colors.alpha < 1)[prototype.geometry.faces].any(1))
        faded[np.zeros_like(faces) if prototype.face_material is None else prototype.face_material[faces]] = True
    return list(map(bool, faded))


def _prototype_data(prototype: Prototype, atlases: Iterable[Atlases], threads: int) -> PrototypeData:
    geometry = prototype.geometry
    if geometry.uvs is None and any(map(textures_of, prototype.materials)):
        warn("a mesh has a texture map but no texture coordinates (uvs), so it is drawn without the map")
    colors = prototype.colors if prototype.marks is None else None
    rows, color_map = (None, None) if colors is None else color_rows(colors)
    return PrototypeData(
        geometry_data(geometry, threads),
        tuple(map(_material_on, prototype.drawn_materials, atlases, _faded(prototype))),
        face_material=prototype.face_material,
        alpha=None if colors is None else colors.alpha,
        colors=rows,
        colors_by_face=colors is not None and colors.by_face,
        color_map=color_map,
    )


def color_rows(
    colors: VertexColors, interpolated: bool = True
) -> tuple[NDArray[np.float32], NDArray[np.float32] | None]:
    """Rows of four floats. Scalars that are `interpolated` stay so, and come with their colour map."""
    if isinstance(colors, ScalarColors) and interpolated and not colors.by_face:
        return _level_rows(colors)
    return _linear_rows(colors), None


@kept
def _level_rows(colors: ScalarColors) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    return _padded(colors.levels[:, None]), _padded(colors.table)


@kept
def _linear_rows(colors: VertexColors) -> NDArray[np.float32]:
    return _padded(colors.linear)


def _padded(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.pad(rows, [(0, 0), (0, 4 - rows.shape[1])], constant_values=1)


@kept
def geometry_data(geometry: Geometry, threads: int) -> GeometryData:
    first, faces, normals, uvs, diagonals = geometry.canonical(threads)
    return GeometryData(
        positions=geometry.vertices,
        faces=faces,
        first_corners=first,
        normals=normals.values,
        normal_index=normals.index,
        uv_sets=geometry.uv_sets,
        uv_index=None if uvs is None else uvs.index,
        tangents=geometry.tangents,
        diagonals=diagonals,
        mirrored=geometry.mirrored,
        threads=threads,
    )


@kept
def material_data(material: Material) -> MaterialData:
    """For faces that may use any part of its maps."""
    return _material_data(material, {}, False)


def _material_on(material: Material, atlases: Atlases, faded: bool) -> MaterialData:
    """Meshes whose uvs are laid out alike share one."""
    if not (atlases or faded):
        return material_data(material)
    return _variants(material).get((faded, *atlases.items()), lambda: _material_data(material, atlases, faded))


@kept
def _variants(material: Material) -> Recent[MaterialData]:
    return Recent()


def _material_data(material: Material, atlases: Atlases, faded: bool) -> MaterialData:
    opacity, cutoff, map_cutoff = material.opacity, material.alpha_cutoff, None
    faded = faded and cutoff != 0
    if cutoff is not None and not faded:  # a map that is cut before it is filtered keeps its coverage when it is small
        map_cutoff = cutoff / opacity if opacity >= cutoff > 0 else -math.inf
        opacity, cutoff = float(opacity >= cutoff), None
    return MaterialData(
        coefficients(material),
        mirror=BLACK if material.is_metallic_roughness else material.mirror,
        transmission=material.transmission,
        opacity=opacity,
        faded=faded,
        cutoff=cutoff or 0,
        single_sided=not material.double_sided,
        **map_data(material, atlases, map_cutoff),
    )
