"""Triangles with their materials and a placement."""

from typing import Any, Literal, Self, Unpack, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster import limits
from raster._util import checks
from raster._util.color import Color, ColorSpace, color_space_of
from raster._util.errors import RasterError
from raster._util.value import changed
from raster.scene import rows
from raster.scene.geometry import Geometry, Indexed
from raster.scene.instances import UNMOVED, Prototype, moved_normals
from raster.scene.material import DEFAULT, Material, MaterialArguments
from raster.scene.placed import Placed
from raster.scene.scalars import ColorMap, Limits, Mapping
from raster.scene.tangents import unit_tangents
from raster.scene.vertex_colors import VertexColors

Weighting = Literal["angle", "uniform", "area"]
WEIGHTINGS = get_args(Weighting)
HALVES = ((0, 1, 2), (0, 2, 3))  # of a quadrilateral
DIAGONALS = (2, 4)  # their bits of `Geometry.diagonals`


class Mesh(Placed):
    """A triangle mesh.

    What is prepared for its first frame is shared by every scene and pose that uses it, so an instance costs a few
    hundred bytes.

    Args:
        vertices: (V,3).
        faces: (F,3), counter-clockwise from the front. Face i of (F,4) becomes triangles 2i and 2i + 1.
        normals: (V,3). Those that are left out, or zero, are averaged by corner angle, and the shape decides what
            stays sharp: edges of 59° or more, except on a scan or a sculpture, and flat faces beside narrower
            chamfers and fillets. `smoothed` goes by one angle instead.
        uvs: (V,2); or (S,V,2), for textures with a `uv_set`.
        tangents: (V,4), those that a normal map was baked with: a direction, and the sign that makes normal × tangent
            the bitangent. By default they come from each face's uvs.
        colors, face_colors: (V,3) or (F,3), which multiply the material's `diffuse`. A fourth column is ignored.
        color_space: of those, "srgb" or "linear". By default floats are in the frame's encoding, and uint8 in sRGB.
        scalars, face_scalars: (V,) or (F,) numbers to colour by. They are interpolated, mapped at each pixel, and lit.
        cmap: "viridis", "plasma", "inferno", "magma", "coolwarm" or "gray", with "_r" to reverse it; an (N,3)
            table; or a function such as a matplotlib colormap. Each is sampled at 1,024 steps.
        clim: the scalars at its two ends; by default this object's least and greatest. Either may be None.
        nan_color: for NaN and masked values; by default grey, or magenta if the map has grey.
        label: what the scalars are, for a colour bar.
        material: by default a blue-grey, with diffuse (0.42, 0.5, 0.62), specular 0.25 and shininess 48.
    """

    @checks.entry_point
    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        face_colors: ArrayLike | None = None,
        scalars: ArrayLike | None = None,
        face_scalars: ArrayLike | None = None,
        cmap: ColorMap = "viridis",
        clim: Limits | None = None,
        nan_color: Color | None = None,
        label: str = "",
        color_space: ColorSpace | None = None,
        material: Material | None = None,
    ) -> None:
        points = rows.positions(vertices)
        polygons = rows.shaped("faces", faces, (3, 4))
        corners, diagonals = _triangles(polygons, points)
        uv_sets = [] if uvs is None else _uv_sets(uvs, len(points))
        if tangents is not None and (normals is None or uvs is None):
            raise RasterError("tangents need the normals and the uvs that they go with")
        geometry = Geometry(
            points,
            corners,
            given_normals=None if normals is None else Indexed(rows.normals(normals, len(points)), corners),
            uvs=Indexed(uv_sets[0], corners) if uv_sets else None,
            more_uvs=tuple(uv_sets[1:]),
            tangents=None if tangents is None else _tangents(tangents, len(points)),
            diagonals=diagonals,
        )
        rows.only_one(colors=colors, face_colors=face_colors, scalars=scalars, face_scalars=face_scalars)
        mapping, space = Mapping(cmap, clim, nan_color, label), color_space_of(color_space)
        coloring = None if colors is None else rows.colors(colors, space, len(points))
        if scalars is not None:
            coloring = mapping.applied("scalars", scalars, len(points), space)
        elif face_scalars is not None:
            coloring = _by_face(mapping.applied("face_scalars", face_scalars, len(polygons), space), polygons)
        elif face_colors is not None:
            coloring = _by_face(rows.colors(face_colors, space, len(polygons), "face_colors"), polygons)
        self._set(prototype=Prototype(geometry, (_material(material),), coloring), pose=UNMOVED)

    @property
    def geometry(self) -> Geometry:
        """The arrays in the mesh's own space, before any transform."""
        return self.prototype.geometry

    @property
    def materials(self) -> tuple[Material, ...]:
        """Those that its faces use."""
        return self.prototype.materials

    @property
    def faces(self) -> NDArray[np.int32]:
        """(F,3), in the order given."""
        return self.geometry.faces

    @property
    @checks.entry_point
    def corner_normals(self) -> NDArray[np.float64]:
        """(F,3,3): the unit normal at each corner of each face, in world space."""
        values, index = self.geometry.normals
        return moved_normals(self.pose, values).astype(np.float64)[index]

    @property
    def corner_uvs(self) -> NDArray[np.float64] | None:
        """(F,3,2): the texture coordinates at each corner of each face, with 0 at one that has none; or None."""
        if self.geometry.uvs is None:
            return None
        values, index = self.geometry.uvs
        return np.concatenate([values, np.zeros((1, 2))])[index]

    @property
    def face_materials(self) -> NDArray[np.int32]:
        """(F,): each face's index into `materials`."""
        return self.prototype.material_numbers

    @checks.entry_point
    def with_vertices(self, vertices: ArrayLike) -> Self:
        """The same faces and materials on new world-space vertices, with new normals and no `tangents`."""
        points = rows.positions(vertices)
        if len(points) != len(self.geometry.vertices):
            raise RasterError(f"vertices must have shape {self.geometry.vertices.shape}, not {points.shape}")
        geometry = self.geometry.with_vertices(points, self.geometry.mirrored != self.pose.mirrors)
        return self.from_prototype(Prototype(geometry, self.materials, self.prototype.colors))

    def with_material(self, material: Material | None) -> Self:
        """This mesh with one material on every face. A `diffuse` or a `diffuse_map` replaces its vertex colours."""
        material = _material(material)
        colors = None if material.states_color else self.prototype.colors
        return self.from_prototype(Prototype(self.geometry, (material,), colors), self.pose)

    def with_terms(self, **terms: Unpack[MaterialArguments]) -> Self:
        """This mesh with each of its materials changed as `Material.replace` does, such as by `specular=0.5`."""
        if not terms:
            return self
        materials = tuple(material.replace(**terms) for material in self.materials)
        return self.from_prototype(changed(self.prototype, materials=materials), self.pose)

    @checks.entry_point
    def with_colors(self, colors: ArrayLike | None, *, color_space: ColorSpace | None = None) -> Self:
        """This mesh with other (V,3) vertex colours, or with none. `color_space` is by default that of the old ones."""
        if color_space is None and self.prototype.colors is not None:
            color_space = self.prototype.colors.stated_space
        new = None if colors is None else rows.colors(colors, color_space, len(self.geometry.vertices))
        return self.from_prototype(changed(self.prototype, colors=new), self.pose)

    @checks.entry_point
    def with_scalars(
        self,
        scalars: ArrayLike | None = None,
        *,
        face_scalars: ArrayLike | None = None,
        cmap: ColorMap = "viridis",
        clim: Limits | None = None,
        nan_color: Color | None = None,
        label: str = "",
    ) -> Self:
        """This mesh coloured by (V,) or (F,) numbers alone: its materials lose their diffuse colours and maps."""
        mapping = Mapping(cmap, clim, nan_color, label)
        rows.only_one(scalars=scalars, face_scalars=face_scalars)
        if scalars is not None:
            colors = mapping.applied("scalars", scalars, len(self.geometry.vertices))
        elif face_scalars is not None:
            colors = changed(mapping.applied("face_scalars", face_scalars, len(self.faces)), by_face=True)
        else:
            raise RasterError("with_scalars needs scalars or face_scalars; with_colors(None) drops the colours")
        materials = tuple(each.replace(diffuse=None, ambient=None, diffuse_map=None) for each in self.materials)
        return self.from_prototype(changed(self.prototype, materials=materials, colors=colors), self.pose)

    @checks.entry_point
    def smoothed(self, crease_angle: float = 180, weighting: Weighting = "angle") -> Self:
        """This mesh with normals averaged anew, whatever it had. It is the quickest way for a mesh that deforms.

        Args:
            crease_angle: edges that bend by so many degrees or more, with the faces wound as given, stay sharp.
            weighting: "angle", "uniform" or "area".
        """
        geometry = changed(
            self.geometry,
            given_normals=None,
            groups=None,
            crease_angle=checks.number("crease_angle", crease_angle, 0, 180),
            weighting=checks.choice("weighting", weighting, WEIGHTINGS),
        )
        return self.from_prototype(changed(self.prototype, geometry=geometry), self.pose)

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.geometry.vertices):,} vertices and {len(self.faces):,} faces>"


def _triangles(
    polygons: NDArray[Any], points: NDArray[np.float64]
) -> tuple[NDArray[np.int32], NDArray[np.uint8] | None]:
    """With their `Geometry.diagonals`. A quadrilateral is split from its first corner, unless that would fold it."""
    checks.total("triangles", len(polygons) * (polygons.shape[1] - 2), limits.TRIANGLES)
    corners = rows.indices("faces", polygons, len(points))
    if corners.shape[1] == 3:
        return corners, None
    second, third, fourth = (points[corners[:, k]] - points[corners[:, 0]] for k in (1, 2, 3))
    x, y, z = (np.cross(second, third) * np.cross(third, fourth)).T
    folds = x + y + z < 0
    corners[folds] = np.roll(corners[folds], -1, 1)
    return np.ascontiguousarray(corners[:, HALVES].reshape(-1, 3)), np.tile(np.array(DIAGONALS, np.uint8), len(corners))


def _by_face(colors: VertexColors, polygons: NDArray[Any]) -> VertexColors:
    """From a row for each polygon."""
    return changed(colors.at(np.arange(len(polygons)).repeat(polygons.shape[1] - 2)), by_face=True)


def _tangents(tangents: ArrayLike, count: int) -> NDArray[np.float32]:
    array = rows.shaped("tangents", tangents, (4,), count).astype(np.float64)
    checks.finite("tangents", array)
    return unit_tangents(array)


def _uv_sets(uvs: ArrayLike, count: int) -> list[NDArray[np.float32]]:
    array = checks.numeric("uvs", uvs)
    if array.ndim != 3 or array.shape[1:] != (count, 2) or not len(array):
        return [_uvs(array, count)]
    checks.total("sets of uvs", len(array), limits.UV_SETS)
    return [_uvs(one, count) for one in array]


def _uvs(uvs: ArrayLike, count: int) -> NDArray[np.float32]:
    array = rows.shaped("uvs", uvs, (2,), count)
    checks.finite("uvs", array, 1e18)
    return np.array(array, np.float32, order="C")


def _material(material: Material | None) -> Material:
    if material is not None and not isinstance(material, Material):
        raise RasterError(f"material must be a Material, not {checks.shown(material)}")
    return material or DEFAULT
