"""A scene's two-level bounding volume hierarchy (ext/scene/bvh.pxd), and the space that rays live in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native.bvhs import BvhData
from raster._native.hierarchies import HierarchyData, flattened_instances
from raster._native.poses import Pose
from raster._util import exact
from raster._util.exact import Vector
from raster._util.value import kept
from raster.renderers.prepared import scene_data
from raster.scene.geometry import Geometry
from raster.scene.instances import Instances


class RaySpace(NamedTuple):
    """A point is at (world − origin) / unit."""

    origin: Vector
    unit: float

    def of_points(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray((points - self.origin) / self.unit, np.float64)


class Hierarchy(NamedTuple):
    space: RaySpace
    data: HierarchyData
    bvhs: tuple[BvhData | None, ...]
    numbers: NDArray[np.int32]  # of each instance's Bvh

    def hittable(self, instance: int) -> NDArray[np.bool_]:
        """(F,) whether rays can hit each face: it has an area, and is not deep in a pile of copies."""
        bvh: BvhData | None = self.bvhs[self.numbers[instance]]
        assert bvh is not None
        return bvh.hittable()

    def is_empty(self) -> bool:
        return not any(self.hittable(instance).any() for instance in np.unique(self.numbers, return_index=True)[1])


@kept
def hierarchy_of(instances: Instances, threads: int) -> Hierarchy:
    """New poses cost only its top level."""
    return hierarchy_over(instances, [bvh_of(p.geometry, threads) for p in instances.prototypes], threads)


@kept
def bvh_of(geometry: Geometry, threads: int) -> BvhData:
    return built_bvh(geometry, threads)


def built_bvh(
    geometry: Geometry, threads: int, *, wanted: NDArray[np.bool_] | None = None, baked: Pose | None = None
) -> BvhData:
    """Over the `wanted` faces, or else all, after a `baked` pose that has no shift."""
    return BvhData(
        positions=geometry.vertices if baked is None else baked.of_points(geometry.vertices),
        faces=geometry.canonical().faces,
        face_material=geometry.face_material,
        wanted=None if wanted is None else wanted.view(np.uint8),
        baked=baked is not None,
        threads=threads,
    )


def hierarchy_over(instances: Instances, by_prototype: Sequence[BvhData | None], threads: int) -> Hierarchy:
    """None leaves out a prototype. A ray cannot undo a pose that flattens, so each such pose gets a Bvh of its own."""
    scene, bvhs, numbers = scene_data(instances, threads), list(by_prototype), instances.numbers.copy()
    baked: dict[tuple[Geometry, bytes], int] = {}
    for instance in flattened_instances(scene):
        if bvhs[numbers[instance]] is None:
            continue
        geometry, matrix = instances.geometry(instance), instances.poses[instance].matrix
        matrix[:3, 3] = 0
        numbers[instance] = baked.setdefault((geometry, matrix.tobytes()), len(bvhs))
        if numbers[instance] == len(bvhs):
            bvhs.append(built_bvh(geometry, threads, baked=Pose().then(matrix, np.inf)))
    space = _ray_space(instances)
    data = HierarchyData(scene, tuple(bvhs), numbers, origin=space.origin, unit=space.unit, threads=threads)
    return Hierarchy(space, data, tuple(bvhs), numbers)


def _ray_space(instances: Instances) -> RaySpace:
    """Its origin is the point of the scene's box nearest to the world's, so no coordinate grows and loses digits."""
    low, high = instances.placement.enclosure()
    x, y, z = (min(max(0.0, least), most) for least, most in zip(low, high, strict=True))
    return RaySpace((x, y, z), exact.power_of_two_above(max(exact.subtract(high, low))))
