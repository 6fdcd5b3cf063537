"""What other libraries' meshes have and `Mesh` takes no argument for."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster import limits
from raster._util import checks
from raster._util.errors import RasterError
from raster._util.value import changed
from raster.formats.marks import Vertices
from raster.formats.report import Report
from raster.scene import rows
from raster.scene.geometry import Indexed
from raster.scene.material import Material
from raster.scene.mesh import Mesh
from raster.scene.points_and_lines import Points
from raster.scene.vertex_colors import VertexColors


def with_corner_uvs(mesh: Mesh, uvs: ArrayLike) -> Mesh:
    values = _rows("texture coordinates", np.reshape(uvs, (-1, 2)), mesh.faces.size)
    checks.finite("uvs", values, limits.INTENSITY)
    index = np.arange(mesh.faces.size, dtype=np.int32).reshape(-1, 3)
    return with_geometry(mesh, uvs=Indexed(np.array(values, np.float32, order="C"), index))


def with_face_colors(mesh: Mesh, by_face: ArrayLike) -> Mesh:
    """(F,3) or (F,4), read as `Mesh` reads colours."""
    given = VertexColors.given(_rows("face colours", by_face, len(mesh.faces))[:, :3], None)
    return Mesh.from_prototype(changed(mesh.prototype, colors=changed(given, by_face=True)))


def cloud(
    name: str, positions: ArrayLike, by_point: ArrayLike | None, normals: ArrayLike | None = None
) -> list[Points]:
    """Scanners leave NaN where they saw nothing, so such points are dropped and not refused."""
    array, report = rows.shaped("positions", positions, (3,)), Report(name, on_disk=False)
    shown = None if by_point is None else rows.colors(by_point, None, len(array))
    unit = None if normals is None else rows.shaped("normals", normals, (3,), len(array))
    if not (points := Vertices(array, shown, unit).points(report)):
        raise RasterError(f"{name} has no point with a finite position")
    report.warn()
    return points


def with_materials(mesh: Mesh, materials: Sequence[Material], by_face: ArrayLike | None) -> Mesh:
    """Only those in use are kept. With no valid number, a face takes the first."""
    if by_face is None or len(materials) == 1 or not len(mesh.faces):
        return Mesh.from_prototype(changed(mesh.prototype, materials=(materials[0],)))
    numbers = _rows("material numbers", by_face, len(mesh.faces)).astype(np.int64)
    used, numbers = np.unique(np.where((numbers >= 0) & (numbers < len(materials)), numbers, 0), return_inverse=True)
    mesh = with_geometry(mesh, face_material=numbers.astype(np.int32))
    return Mesh.from_prototype(changed(mesh.prototype, materials=tuple(materials[number] for number in used)))


def with_geometry(mesh: Mesh, **fields: object) -> Mesh:
    return Mesh.from_prototype(changed(mesh.prototype, geometry=changed(mesh.geometry, **fields)))


def tint(color: NDArray[Any]) -> NDArray[Any] | None:
    """An MTL colour as it multiplies a texture: grey is what loaders and scanners leave there, and means none."""
    return None if color.min() == color.max() else color


def _rows(name: str, value: ArrayLike, count: int) -> NDArray[Any]:
    array = checks.numeric(name, value)
    if len(array) != count:
        raise RasterError(f"the mesh has {len(array):,} {name} where its faces need {count:,}")
    return array
