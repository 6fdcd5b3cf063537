"""`render_uv`: a mesh drawn where its texture coordinates put it, for baking."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from raster import limits
from raster._util import checks, exact
from raster._util.errors import RasterError, warn
from raster._util.threads import count as thread_count
from raster._util.value import changed, derived
from raster.frame.attributes import Attribute, Hits
from raster.frame.frame import Frame
from raster.renderers.scanline.options import RenderOptions
from raster.renderers.scanline.painting import Painter
from raster.scene.camera import Camera
from raster.scene.geometry import Geometry, Indexed
from raster.scene.instances import Instances, Prototype
from raster.scene.mesh import Mesh
from raster.scene.scene import MeshSource, Scene
from raster.scene.settling import settled

NEIGHBOURS = (0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)  # rows and columns, the nearest first


@checks.entry_point
def render_uv(
    mesh: MeshSource,
    *,
    width: int = 1024,
    height: int | None = None,
    uv_set: int = 0,
    padding: int = 2,
    threads: int | None = None,
) -> Frame:
    """Draw one mesh in its texture's space: each pixel is a texel, with v = 0 at the bottom.

    The frame's `position`, `normal` (of the front), `face_id`, `barycentric` and `interpolate` say what lies on the
    mesh at each texel, and `color` is its unlit colour. Only uvs from 0 to 1 are drawn. Where faces overlap, one wins.

    Args:
        mesh: one that has uvs, or its path.
        width, height: of the texture; by default it is square.
        uv_set: which of the mesh's sets of uvs lays it out.
        padding: so many texels around each island repeat its edge in every buffer, `mask` too, so that a baked
            texture shows no seams.
        threads: by default, one for each core.
    """
    size = checks.image_size(width, width if height is None else height)
    source = _only_mesh(settled(Scene(mesh), "srgb"))
    uv_set = checks.integer("uv_set", uv_set, 0, len(source.geometry.uv_sets) - 1)
    padding = checks.integer("padding", padding, 0, limits.UV_PADDING)
    flat = Scene(_laid_flat(source, uv_set, size), background="black")
    painter = Painter(flat, Camera.pixels().resolved(size), RenderOptions(shading="unlit", samples=1, threads=threads))
    space = UvSpace(painter, Scene(source).instances, padding)
    frame = Frame(painter.camera, {}, space, space, transparent=False)
    if not frame.mask.any():
        warn("nothing is visible: no face covers a texel's centre with uvs from 0 to 1")
    return frame


@dataclass
class UvSpace:
    """Both the source and the survey of a frame in uv space."""

    painter: Painter  # of the mesh laid flat
    instances: Instances  # the mesh itself
    padding: int

    def __call__(self, names: Collection[str]) -> dict[str, NDArray[Any]]:
        in_space = {"position", "normal"}.intersection(names)
        buffers = self.painter({*names, *Hits._fields} - in_space if in_space else names)
        mesh = Mesh.from_prototype(self.instances.prototypes[0], self.instances.poses[0])
        for name in in_space:
            attribute = Attribute.given(mesh.vertices if name == "position" else mesh.corner_normals, self.instances)
            image = attribute.image(Hits(*(buffers[each] for each in Hits._fields)), self.thread_count)
            rows = np.asarray(image, np.float64).reshape(-1, 3)
            buffers[name] = image if name == "position" else exact.unit_rows(rows).reshape(image.shape)
        padded, copied = self._padded
        for buffer in buffers.values():
            buffer[padded] = buffer[copied]
        return buffers

    @property
    def thread_count(self) -> int:
        return thread_count(self.painter.options.threads)

    def visible(self, points: object) -> NoReturn:
        raise RasterError("a frame in uv space has no eye: ask a frame of `render` about this one's `position`")

    def silhouette(self, number: int) -> NoReturn:
        raise RasterError("a frame in uv space has no eye, so its mesh has no silhouette: use `mask`")

    overhang = silhouette

    @derived
    def _padded(self) -> tuple[tuple[NDArray[np.intp], ...], tuple[NDArray[np.intp], ...]]:
        """The rows and columns of the texels around the islands, and of those that they repeat."""
        mask = self.painter(["mask"])["mask"]
        origins = np.pad(np.where(mask, np.arange(mask.size, dtype=np.int32).reshape(mask.shape), -1), 1, "edge")
        inner, (height, width) = origins[1:-1, 1:-1], mask.shape
        for _ in range(self.padding):
            before = origins.copy()
            for y, x in NEIGHBOURS:
                np.copyto(inner, before[1 + y : 1 + y + height, 1 + x : 1 + x + width], where=inner < 0)
        padded = np.nonzero((inner >= 0) & ~mask)
        return padded, np.unravel_index(inner[padded], mask.shape)


def _only_mesh(scene: Scene) -> Mesh:
    meshes = [each for each in scene.meshes if isinstance(each, Mesh)]
    if len(meshes) != 1:
        raise RasterError(f"render_uv draws one mesh, not {len(meshes):,}")
    if meshes[0].geometry.uvs is None:
        raise RasterError("render_uv needs a mesh with texture coordinates (uvs)")
    return meshes[0]


def _laid_flat(mesh: Mesh, uv_set: int, size: tuple[int, int]) -> Mesh:
    """The same faces, solid and each with corners of its own, for `Camera.pixels`."""
    geometry, colors = mesh.geometry, mesh.prototype.colors
    values, index = geometry.uv_set(uv_set)
    uvs = np.pad(values.astype(np.float64), [(0, 1), (0, 0)])[index]
    uvs[(index < 0).any(1)] = 0  # a face that has none covers nothing
    u, v = uvs.reshape(-1, 2).T
    faces = np.arange(index.size, dtype=np.int32).reshape(-1, 3)
    flat = Geometry(
        np.stack([u * size[0], (1 - v) * size[1], np.zeros_like(u)], 1),
        faces,
        given_normals=Indexed(np.array([(0, 0, -1)], np.float32), np.zeros_like(faces)),
        uvs=geometry.uvs,
        more_uvs=geometry.more_uvs,
        face_material=geometry.face_material,
    )
    if colors is not None and not colors.by_face:
        colors = changed(colors.at(geometry.faces.ravel()), alpha=None)
    solid = mesh.with_terms(opacity=1, opacity_map=None, alpha_cutoff=None, double_sided=True)
    return Mesh.from_prototype(Prototype(flat, solid.materials, colors))
