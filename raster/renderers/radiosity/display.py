"""A solution as a mesh whose vertex colours hold the light."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native.baking import bake
from raster._util.errors import RasterError
from raster.renderers.prepared import scene_data
from raster.renderers.radiosity.subdivision import Pieces
from raster.renderers.rays.arrays import distinct_rows
from raster.scene.geometry import Geometry, Indexed
from raster.scene.instances import UNMOVED, Instances, Prototype
from raster.scene.material import Material
from raster.scene.mesh import Mesh
from raster.scene.vertex_colors import VertexColors


class ColoredMesh(NamedTuple):
    vertices: NDArray[np.float64]
    colors: NDArray[np.float32]  # (V,3) radiance, with opacity as a fourth channel if any is below 1
    faces: NDArray[np.int32]


class Sides(NamedTuple):
    """Sides of pieces, each counter-clockwise as it is seen."""

    faces: NDArray[np.int32]  # (N,) of the scene
    materials: NDArray[np.int32]
    points: NDArray[np.int32]  # (N,3)
    sites: NDArray[np.int32]  # (N,3)
    weights: NDArray[np.float32]  # (N,3,2)


def sides_of(flat: Prototype, pieces: Pieces, wanted: NDArray[np.bool_]) -> Sides:
    """Those that are `wanted`, by (F,2) face and side. Fronts come first, and then earlier faces, as they win ties."""
    rows = pieces.rows
    order = np.argsort(rows["face"], kind="stable")
    backs, piece = np.nonzero(wanted[rows["face"][order]].T)
    piece = order[piece]
    faces = rows["face"][piece]
    turn = np.where(backs[:, None], [0, 2, 1], [0, 1, 2])
    piece = piece[:, None]
    sites = rows["sites"][piece, backs[:, None], turn]
    return Sides(faces, flat.material_numbers[faces], rows["points"][piece, turn], sites, rows["weights"][piece, turn])


def double_sided(flat: Prototype) -> NDArray[np.bool_]:
    """(F,)"""
    return np.array([material.double_sided for material in flat.materials])[flat.material_numbers]


def _matte(material: Material) -> tuple[float, ...]:
    """The diffuse colour. With no rays from the eye, a mirror, metal or glass stands in as paint of its colour."""
    if material.unlit or material.is_metallic_roughness:
        return material.diffuse
    return tuple(
        min(a + b + c, 1.0) for a, b, c in zip(material.diffuse, material.mirror, material.transmission, strict=True)
    )


def drawable(flat: Prototype, pieces: Pieces, light: NDArray[np.float32], sides: Sides) -> Mesh:
    """For unlit drawing with back faces culled. Maps stay maps, so they keep their detail."""
    points: NDArray[np.int32] = np.zeros(len(light), np.int32)
    colors, faces, alpha = light, sides.sites, None
    source, unlit = flat.geometry, np.array([material.unlit for material in flat.materials])
    if flat.colors is None and not unlit.any():
        points[faces] = sides.points
    else:
        colors = np.where(unlit[sides.materials, None, None], np.float32(1), light[faces])
        if flat.colors is not None:
            colors *= _interpolated(flat.colors.linear[source.faces[sides.faces]], sides.weights)
            if flat.colors.alpha is not None:
                corner_alpha = flat.colors.alpha[source.faces[sides.faces], None]
                colors = np.dstack([colors, _interpolated(corner_alpha, sides.weights)])
        points, colors, faces = _shared(sides.points, colors)
        if colors.shape[1] == 4:
            colors, alpha = colors[:, :3].copy(), colors[:, 3].copy()
    faces = np.ascontiguousarray(faces, np.int32)
    geometry = Geometry(
        pieces.points[points],
        faces,
        given_normals=Indexed(np.tile(np.eye(1, 3, dtype=np.float32), (len(points), 1)), faces),  # never read
        uvs=None if source.uvs is None else _uvs(source.uvs, sides),
        more_uvs=tuple(_uvs(source.uv_set(number), sides).values for number in range(1, len(source.uv_sets))),
        face_material=sides.materials.astype(np.int32),
    )
    materials = tuple(_unlit(material, source.uvs is not None) for material in flat.drawn_materials)
    return Mesh.from_prototype(Prototype(geometry, materials, VertexColors(colors, alpha)))


def baked(flat: Prototype, pieces: Pieces, light: NDArray[np.float32], sides: Sides) -> ColoredMesh:
    """The `drawable` mesh with its maps sampled at the vertices. Pieces that are wholly clear are left out."""
    instances = Instances([drawable(flat, pieces, light, sides).prototype], [UNMOVED])
    colors, opacity = np.empty((len(sides.faces), 3, 3), np.float32), np.empty((len(sides.faces), 3), np.float32)
    bake(scene_data(instances, 1), radiance=colors, opacity=opacity)
    seen = np.flatnonzero(opacity.max(1))
    if not len(seen):
        raise RasterError("there is nothing to save: every face is fully transparent")
    channels = np.dstack([colors, opacity]) if opacity[seen].min() < 1 else colors
    points, shared, faces = _shared(sides.points[seen], channels[seen])
    return ColoredMesh(pieces.points[points], shared, faces)


def _unlit(material: Material, mapped: bool) -> Material:
    return Material(
        unlit=True,
        diffuse=_matte(material),
        emission=material.emission,
        opacity=material.opacity,
        alpha_cutoff=material.alpha_cutoff,
        diffuse_map=material.diffuse_map if mapped else None,
        opacity_map=material.opacity_map if mapped else None,
        emission_map=material.emission_map if mapped else None,
    )


def _uvs(uvs: Indexed, sides: Sides) -> Indexed:
    corners = uvs.index[sides.faces]
    values = np.concatenate([uvs.values, np.zeros((1, 2), np.float32)])[corners]  # a corner that has none is at 0
    index = np.arange(corners.size, dtype=np.int32).reshape(-1, 3)
    index[(corners < 0).all(1)] = -1
    return Indexed(_interpolated(values, sides.weights).reshape(-1, 2), index)


def _interpolated(values: NDArray[np.float32], weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """(N,3,C) at the pieces' corners, from (N,3,C) at their faces' corners."""
    a, b, c = values[:, :1], values[:, 1:2], values[:, 2:]
    return np.ascontiguousarray(a + ((b - a) * weights[..., :1] + (c - a) * weights[..., 1:]), np.float32)


def _shared(
    points: NDArray[np.int32], colors: NDArray[np.float32]
) -> tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.int32]]:
    """One vertex for each distinct point and colour of the (N,3) corners: their points, colours and faces."""
    rows = np.ascontiguousarray(colors, np.float32).reshape(points.size, -1)
    first, numbers = distinct_rows(np.column_stack([rows.view(np.int32), points.ravel()]))
    return points.ravel()[first], rows[first], numbers.reshape(-1, 3).astype(np.int32)
