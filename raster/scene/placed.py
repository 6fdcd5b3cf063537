"""What meshes, points and lines have in common: shared arrays, and a pose."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster._native.poses import Pose
from raster._util import checks
from raster._util.value import Value, derived
from raster.scene.instances import UNMOVED, Instances, Prototype, moved
from raster.scene.scalars import ScalarColors


class Placed(Value):
    prototype: Prototype
    pose: Pose  # from the prototype's own space to the world

    @classmethod
    def from_prototype(cls, prototype: Prototype, pose: Pose = UNMOVED) -> Self:
        """For readers and renderers, whose arrays are already checked."""
        placed = object.__new__(cls)
        fields = placed.__dict__
        fields["prototype"], fields["pose"] = prototype, pose
        return placed

    @derived
    def vertices(self) -> NDArray[np.float64]:
        """(V,3), in world space and in the order given."""
        own = self.prototype.vertices
        if not self.pose.moves:
            return own
        vertices = self.pose.of_points(own)
        vertices.setflags(write=False)
        return vertices

    @property
    def bounds(self) -> NDArray[np.float64]:
        """(2,3): the least and the greatest coordinates of the vertices in use."""
        return np.array(Instances([self.prototype], [self.pose]).bounds)

    @property
    @checks.entry_point
    def colors(self) -> NDArray[np.float32] | None:
        """(V,3) from 0 to 1, in the colour space that they were given in, which for a file is sRGB; or None."""
        colors = self.prototype.colors
        return None if colors is None or colors.by_face else np.broadcast_to(colors.as_given(), self.vertices.shape)

    @property
    def scalars(self) -> NDArray[np.float64] | None:
        """(V,), as they were given; or None."""
        colors = self.prototype.colors
        return colors.scalars if isinstance(colors, ScalarColors) and not colors.by_face else None

    @checks.entry_point
    def transformed(self, matrix: ArrayLike) -> Self:
        """This moved by an affine 4×4 or a 3×3 matrix that multiplies column vectors. Its arrays are shared."""
        return self.from_prototype(self.prototype, moved(self.pose, matrix))

    @checks.entry_point
    def normalized(self) -> Self:
        """This moved and evenly scaled, so that its bounds are centred on 0 and their longest side is 1."""
        return self.transformed(normalizing(self.bounds))

    def _repr_png_(self) -> bytes:
        """How Jupyter shows it."""
        from raster.tools.preview import preview

        return preview(self)  # type: ignore[arg-type]  # each subclass can be drawn


def normalizing(bounds: NDArray[np.float64]) -> NDArray[np.float64]:
    """The 4×4 matrix that centres (2,3) bounds on 0, and makes their longest side 1."""
    low, high = bounds
    side = (high - low).max() or 1.0
    return np.vstack([np.column_stack([np.eye(3) / side, -(low + high) / 2 / side]), (0, 0, 0, 1)])
