"""A scene with all on one side of a plane removed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native.extent import Placement
from raster._native.poses import Poses
from raster._util import checks, exact
from raster._util.errors import RasterError
from raster._util.exact import Vector
from raster._util.value import kept
from raster.scene.instances import NO_FACES, ORIGIN, Box, Instances, Prototype
from raster.scene.material import DEFAULT

if TYPE_CHECKING:  # every picture's options need `Plane`, and few need the cutting
    from raster.scene.section.faces import Pieces
    from raster.scene.section.marks import MarkPieces

Coordinates = Sequence[float] | np.ndarray[tuple[int, ...], np.dtype[np.generic]]
PlaneSource = tuple[Coordinates, Coordinates]

NOTHING = Prototype(NO_FACES, (DEFAULT,))


class Plane(NamedTuple):
    point: Vector
    normal: Vector  # towards what is removed

    @classmethod
    def given(cls, section: PlaneSource) -> "Plane":
        try:
            point, normal = section
        except (TypeError, ValueError):
            raise RasterError(f"section must be a point and a normal, not {checks.shown(section)}") from None
        plane = cls(checks.vector("section's point", point), checks.vector("section's normal", normal))
        if not exact.length(plane.normal):
            raise RasterError("section's normal has no length: it must point to the side that is removed")
        return plane

    def removes(self, points: NDArray[np.float64], bounds: Box) -> NDArray[np.bool_]:
        """Of (N,3) points. Those on the plane stay, even if they were rounded to float32 in a scene of these bounds."""
        heights = exact.matmul(points - self.point, np.transpose([exact.unit(self.normal)]))[:, 0]
        size, reach = max(exact.subtract(bounds[1], bounds[0])), np.abs(bounds).max()
        return np.asarray(heights > 1e-6 * size + 1e-14 * reach)


class Section(NamedTuple):
    instances: Instances  # the objects keep their numbers
    pieces: "dict[int, Pieces | MarkPieces]"  # of each object that the plane meets


def section_of(instances: Instances, plane: Plane) -> Section:
    """The latest is kept, so that a turntable cuts once."""
    latest = _latest(instances)
    section = latest.get(plane)
    if section is None:
        section = _cut_objects(instances, plane)
        latest.clear()
        latest[plane] = section
    return section


@kept
def _latest(instances: Instances) -> dict[Plane, Section]:
    return {}


def _cut_objects(instances: Instances, plane: Plane) -> Section:
    from raster.scene.section.faces import cut
    from raster.scene.section.marks import cut_marks

    prototypes, poses = [], [instances.poses[i] for i in range(len(instances))]
    pieces: dict[int, Pieces | MarkPieces] = {}
    cuts: dict[tuple[Prototype, Vector, float], tuple[Prototype, Pieces | MarkPieces]] = {}  # alike cuts are shared
    for number, pose in enumerate(poses):
        prototype, matrix = instances.prototypes[instances.numbers[number]], pose.matrix
        own_normal = exact.apply(exact.transpose(exact.as_matrix(matrix)), plane.normal)
        level = exact.dot(exact.subtract(plane.point, tuple(matrix[:3, 3].tolist())), plane.normal)
        alone = _alone(prototype)
        if not (len(prototype.geometry.faces) or prototype.marks) or alone.support(ORIGIN, own_normal) < level:
            prototypes.append(prototype)
        elif -alone.support(ORIGIN, exact.scale(own_normal, -1)) > level:
            prototypes.append(NOTHING)
        else:
            key = prototype, own_normal, level
            if key not in cuts:
                cuts[key] = cut_marks(*key) if prototype.marks else cut(*key)
            left, pieces[number] = cuts[key]
            prototypes.append(left)
    return Section(Instances(prototypes, poses), pieces)


@kept
def _alone(prototype: Prototype) -> Placement:
    return Placement((prototype.extent,), np.zeros(1, np.int32), Poses(1))
