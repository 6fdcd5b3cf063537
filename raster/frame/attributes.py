"""Values on a scene's objects, carried to the pixels that show them (ext/film/attributes.pyx)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster._native import attributes as kernel
from raster._util import checks
from raster._util.errors import RasterError
from raster.scene.instances import Instances, Prototype

Values = ArrayLike | Sequence[ArrayLike | None]

FLAT = 1e-8  # of its largest entry cubed: a matrix with no greater determinant loses too many digits when undone


class Hits(NamedTuple):
    """The buffers that name a place on a surface."""

    object_id: NDArray[np.int32]
    face_id: NDArray[np.int32]
    barycentric: NDArray[np.float32]


class Table(NamedTuple):
    """The values on one object."""

    rows: NDArray[np.floating]  # (N,C)
    corners: int  # 3 of a face, 2 of an edge, and 1 of a point
    index: NDArray[np.int32] | None  # type: ignore[assignment]  # of each corner's row; None if they come in turn


class Attribute(NamedTuple):
    """A user's values, checked against a scene."""

    tables: list[Table]
    table_numbers: NDArray[np.int32]  # by object; −1 for one that has none
    channels: tuple[int, ...]  # (C,), or () for plain numbers

    @classmethod
    def given(cls, values: Values, instances: Instances) -> "Attribute":
        if isinstance(values, list | tuple) and _is_by_object(values, len(instances)):
            if len(values) != len(instances):
                raise RasterError(
                    f"values must have an array or None for each of the {len(instances):,} objects, not {len(values):,}"
                )
            owners = [i for i, each in enumerate(values) if each is not None]
            arrays = {f"values[{i}]": _numbers(f"values[{i}]", values[i]) for i in owners}
            kind = _kind_of(list(arrays.values()))
            tables = [
                _table(name, np.ascontiguousarray(array, kind), instances, i)
                for i, (name, array) in zip(owners, arrays.items(), strict=True)
            ]
            numbers = np.full(len(instances), -1, np.int32)
            numbers[owners] = np.arange(len(owners))
            return cls(tables, numbers, _channels(arrays))
        array = _numbers("values", values)
        array = np.ascontiguousarray(array, _kind_of([array]))
        firsts = np.unique(instances.numbers, return_index=True)[1].tolist()  # an object for each prototype
        tables = [_table("values", array, instances, i) for i in firsts]
        return cls(tables, instances.numbers, _channels({"values": array}))

    def image(self, hits: Hits, threads: int) -> NDArray[np.floating]:
        size, kind = hits.object_id.shape, self.tables[0].rows.dtype if self.tables else np.float32
        out = np.zeros((*size, *(self.channels or (1,))), kind)
        if out.size:
            kernel.interpolate(self.tables, self.table_numbers, **hits._asdict(), out=out, threads=threads)
        return out.reshape(*size, *self.channels)


def object_positions(
    instances: Instances, object_id: NDArray[np.int32], position: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """World positions with each object's pose undone, and (N,) which poses flatten and so cannot be."""
    matrices = instances.poses.matrices
    largest = np.abs(matrices[:, :3, :3]).max((1, 2), initial=1e-300)[:, None, None]
    rows = matrices[:, :3, :3] / largest
    second, third = np.roll(rows, -1, 1), np.roll(rows, -2, 1)
    cofactors = np.roll(second, -1, 2) * np.roll(third, -2, 2) - np.roll(second, -2, 2) * np.roll(third, -1, 2)
    x, y, z = (rows[:, 0] * cofactors[:, 0]).T
    determinants = x + y + z
    flat = np.abs(determinants) <= FLAT
    inverses = cofactors.swapaxes(1, 2) / (np.where(flat, np.inf, determinants)[:, None, None] * largest)
    out = np.zeros_like(position)
    shifts = np.ascontiguousarray(matrices[:, :3, 3])
    kernel.undo_poses(np.ascontiguousarray(inverses), shifts, object_id=object_id, position=position, out=out)
    return out, flat


def turned_normals(matrix: NDArray[np.float64], normal: NDArray[np.float32]) -> NDArray[np.float32]:
    out = np.zeros_like(normal)
    kernel.turn_normals(matrix, normal=normal, out=out)
    return out


def _is_by_object(values: Sequence[object], object_count: int) -> bool:
    """Rather than one array that is written as a list."""
    if any(each is None or getattr(each, "ndim", 0) > 1 for each in values):
        return True
    return len(values) == object_count and not any(map(np.isscalar, values))


def _numbers(name: str, values: object) -> NDArray[Any]:
    array = checks.numeric_or_mask(name, values)
    if not array.ndim:
        raise RasterError(f"{name} must be an array with a row for each vertex, not {checks.shown(values)}")
    return array


def _kind_of(arrays: list[NDArray[Any]]) -> type[np.floating]:
    """Single precision, if that holds them all."""
    return np.float32 if all(np.can_cast(array.dtype, np.float32) for array in arrays) else np.float64


def _channels(arrays: dict[str, NDArray[Any]]) -> tuple[int, ...]:
    if not arrays:
        raise RasterError("values holds no array, so the number of channels is not known")
    (first_name, first), *others = arrays.items()
    for name, array in others:
        if array.shape[1:][-1:] != first.shape[1:][-1:]:
            raise RasterError(
                f"{first_name} has shape {first.shape} and {name} {array.shape}: all must have the same channels"
            )
    return first.shape[1:][-1:]


def _table(name: str, array: NDArray[np.floating], instances: Instances, number: int) -> Table:
    prototype: Prototype = instances.prototypes[instances.numbers[number]]
    index = prototype.geometry.faces if prototype.marks is None else prototype.marks.edges
    count, corners = (len(prototype.vertices), 1) if index is None else index.shape
    if array.ndim < 3 and len(array) == len(prototype.vertices):
        return Table(array if array.ndim == 2 else array[:, None], corners, index)
    if array.ndim == 3 and array.shape[:2] == (count, corners):
        return Table(array.reshape(count * corners, array.shape[2]), corners, None)
    advice = "; give a list, with an array or None for each object" if name == "values" and len(instances) > 1 else ""
    raise RasterError(
        f"{name} must have shape ({len(prototype.vertices)}, C) for the vertices of object {number}, "
        f"or ({count}, {corners}, C) for its corners, not {array.shape}{advice}"
    )
