"""What a frame asks of its renderer besides buffers."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from raster._native import tallies
from raster.scene.instances import Instances


class Tally(NamedTuple):
    """Of a set of pixels. `right` and `bottom` are past its last, and with no area all are 0."""

    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0
    area: int = 0

    @classmethod
    def of(cls, mask: NDArray[np.bool_]) -> "Tally":
        return cls(*tallies.of_mask(mask.view(np.uint8)))

    @property
    def box(self) -> tuple[int, int, int, int]:
        """(x, y, width, height)"""
        return self.left, self.top, self.right - self.left, self.bottom - self.top

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def moved(self, x: int, y: int) -> "Tally":
        return Tally(self.left + x, self.top + y, self.right + x, self.bottom + y, self.area) if self.area else self

    def joined(self, other: "Tally") -> "Tally":
        """With pixels that are not among its own."""
        if not (self.area and other.area):
            return self if self.area else other
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Tally(left, top, max(self.right, other.right), max(self.bottom, other.bottom), self.area + other.area)


class Survey(Protocol):
    """A scene as a frame's camera sees it. It can be pickled."""

    @property
    def instances(self) -> Instances:
        """The user's own, before any section."""

    @property
    def thread_count(self) -> int: ...

    def visible(self, points: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Of (N,3) points."""

    def silhouette(self, number: int) -> NDArray[np.bool_]:
        """The (H,W) mask of one object alone."""

    def overhang(self, number: int) -> Tally:
        """The pixels that it would cover outside the picture."""
