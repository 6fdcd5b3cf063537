"""A scene's objects as a table of instances, each a prototype at a pose."""

from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster import limits
from raster._native.extent import Extent, Placement
from raster._native.poses import Pose, Poses
from raster._util import checks, exact
from raster._util.errors import RasterError
from raster._util.exact import Vector
from raster._util.value import Value, derived, made
from raster.scene.geometry import Geometry
from raster.scene.marks import Marks
from raster.scene.material import DEFAULT, Material
from raster.scene.vertex_colors import VertexColors

Box = tuple[Vector, Vector]  # the least and the greatest coordinates

UNMOVED = Pose()
ORIGIN = (0.0, 0.0, 0.0)
NO_FACES = Geometry(np.empty((0, 3)), np.empty((0, 3), np.int32))


class Prototype(Value):
    """What a mesh shares with its moved copies. With one material, the geometry's `face_material` does not count."""

    geometry: Geometry
    materials: tuple[Material, ...]
    colors: VertexColors | None
    marks: Marks | None = None  # points or lines, in place of faces. The colours are then theirs.

    def __init__(self, geometry: Geometry, materials: tuple[Material, ...], colors: VertexColors | None = None) -> None:
        self._set(geometry=geometry, materials=materials, colors=colors)

    @classmethod
    def of_marks(cls, marks: Marks, colors: VertexColors | None) -> "Prototype":
        return made(cls, geometry=NO_FACES, materials=(DEFAULT,), colors=colors, marks=marks)

    @property
    def vertices(self) -> NDArray[np.float64]:
        return self.geometry.vertices if self.marks is None else self.marks.vertices

    @property
    def extent(self) -> Extent:
        return self.geometry.extent if self.marks is None else self.marks.extent

    @derived
    def follows_encoding(self) -> bool:
        """Whether it holds a float array of colours that states no colour space."""
        unsettled = self.colors is not None and self.colors.space is None
        return unsettled or any(material.follows_encoding for material in self.materials)

    @property
    def face_material(self) -> NDArray[np.int32] | None:
        """(F,) index into `materials`, or None if all are 0."""
        return self.geometry.face_material if len(self.materials) > 1 else None

    @property
    def material_numbers(self) -> NDArray[np.int32]:
        """`face_material`, with the zeros written out."""
        return np.zeros(len(self.geometry.faces), np.int32) if self.face_material is None else self.face_material

    @derived
    def drawn_materials(self) -> tuple[Material, ...]:
        """`materials`, with white for a diffuse colour that was left to the vertex colours."""
        if self.colors is None:
            return self.materials
        return tuple(material.under_vertex_colors for material in self.materials)


class Roster(Value):
    """What a scene's objects are, wherever they are. Moved copies of the scene share it, and all that it derives."""

    prototypes: tuple[Prototype, ...]
    numbers: NDArray[np.int32]
    face_count: int
    vertex_count: int
    mark_count: int  # of points and edges

    def __init__(self, prototypes: tuple[Prototype, ...], numbers: NDArray[np.int32]) -> None:
        copies = [len(numbers)] if len(prototypes) == 1 else np.bincount(numbers, minlength=len(prototypes)).tolist()
        faces = vertices = marks = 0
        for prototype, count in zip(prototypes, copies, strict=True):
            faces += count * len(prototype.geometry.faces)
            vertices += count * len(prototype.geometry.vertices)
            marks += count * len(prototype.marks or ())
        self._set(prototypes=prototypes, numbers=numbers, face_count=faces, vertex_count=vertices, mark_count=marks)

    @derived
    def materials(self) -> list[Material]:
        return [material for prototype in self.prototypes for material in prototype.drawn_materials]

    @derived
    def follows_encoding(self) -> bool:
        return any(prototype.follows_encoding for prototype in self.prototypes)

    @derived
    def extents(self) -> tuple[Extent, ...]:
        return tuple(prototype.extent for prototype in self.prototypes)


class Instances(Value):
    """Object i is `prototypes[numbers[i]]` at `poses[i]`. Bounds are over the vertices in use, or else all 0."""

    prototypes: tuple[Prototype, ...]
    numbers: NDArray[np.int32]
    poses: Poses

    def __init__(self, prototypes: Iterable[Prototype], poses: list[Pose]) -> None:
        distinct: dict[Prototype, int] = {}
        numbers = [distinct.setdefault(prototype, len(distinct)) for prototype in prototypes]
        self._set(prototypes=tuple(distinct), numbers=np.array(numbers, np.int32), poses=Poses.of(poses))

    def __len__(self) -> int:
        return len(self.numbers)

    def geometry(self, instance: int) -> Geometry:
        geometry: Geometry = self.prototypes[self.numbers[instance]].geometry
        return geometry

    @classmethod
    def of(cls, roster: Roster, poses: Poses) -> "Instances":
        return made(cls, prototypes=roster.prototypes, numbers=roster.numbers, poses=poses, roster=roster)

    def only(self, objects: list[int]) -> "Instances":
        """Some of the objects, numbered from 0."""
        return Instances([self.prototypes[self.numbers[i]] for i in objects], [self.poses[i] for i in objects])

    @derived
    def roster(self) -> Roster:
        return Roster(self.prototypes, self.numbers)

    @property
    def face_count(self) -> int:
        return self.roster.face_count

    @property
    def mark_count(self) -> int:
        """Of points and edges."""
        return self.roster.mark_count

    @property
    def vertex_count(self) -> int:
        return self.roster.vertex_count

    @property
    def materials(self) -> list[Material]:
        """The drawn materials of each prototype in turn."""
        return self.roster.materials

    @property
    def follows_encoding(self) -> bool:
        return self.roster.follows_encoding

    @derived
    def placement(self) -> Placement:
        placement = Placement(self.roster.extents, self.numbers, self.poses)
        if _is_too_wide(placement.enclosure()) and _is_too_wide(box := _bounds(placement)):
            raise RasterError(f"the scene runs from {box[0]} to {box[1]}, past ±{limits.COORDINATE:g}")
        return placement

    @derived
    def bounds(self) -> Box:
        return _bounds(self.placement)

    @derived
    def center(self) -> Vector:
        return exact.scale(exact.add(*self.bounds), 0.5)

    @derived
    def radius(self) -> float:
        """Of the sphere about `center` that holds everything."""
        return self.placement.radius(self.center)


def moved(pose: Pose, matrix: ArrayLike) -> Pose:
    """`pose` followed by a user's affine 4×4, 3×4 or 3×3 matrix."""
    if result := pose.then(matrix, limits.COORDINATE):
        return result
    given, square = checks.matrix("matrix", matrix, (4, 4), (3, 4), (3, 3)), np.eye(4)
    square[: given.shape[0], : given.shape[1]] = given
    return pose.then(square, limits.COORDINATE) or _refuse("matrix", square)


def all_moved(poses: Poses, matrices: ArrayLike) -> Poses:
    """Each of `poses` followed by its row of a user's (N,4,4) matrices."""
    array = checks.numeric("poses", matrices).astype(np.float64, copy=False)
    if array.shape == (0,):
        array = array.reshape(0, 4, 4)
    if array.shape != (len(poses), 4, 4):
        raise RasterError(f"poses must have shape ({len(poses)}, 4, 4), a matrix for each object, not {array.shape}")
    result = poses.then(array, limits.COORDINATE)
    return _refuse(f"poses[{result}]", array[result]) if isinstance(result, int) else result


def moved_normals(pose: Pose, normals: NDArray[np.float32]) -> NDArray[np.float32]:
    """(N,3) unit normals in the world. One that a flattening pose leaves no direction stays as it was."""
    if not pose.moves:
        return normals
    turned = exact.unit_rows(exact.matmul(normals, pose.normal_matrix.T))
    return np.where(turned.any(1, keepdims=True), turned, normals)


def _refuse(name: str, matrix: NDArray[Any]) -> NoReturn:
    checks.finite(name, matrix)
    if np.abs(matrix[3] - (0, 0, 0, 1)).max() > 1e-6:
        raise RasterError(
            f"{name} must have (0, 0, 0, 1) as its last row, not {checks.shown(matrix[3])}: "
            "translation goes in the last column"
        )
    raise RasterError(f"{name} and the object's earlier transforms make a combined matrix past ±{limits.COORDINATE:g}")


def _bounds(placement: Placement) -> Box:
    x, y, z = (0 - placement.support(ORIGIN, exact.scale(axis, -1)) for axis in exact.IDENTITY)
    far_x, far_y, far_z = (placement.support(ORIGIN, axis) for axis in exact.IDENTITY)
    return (x, y, z), (far_x, far_y, far_z)


def _is_too_wide(box: Box) -> bool:
    return max(-min(box[0]), *box[1]) > limits.COORDINATE
