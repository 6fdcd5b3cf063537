"""Annotations of each object in a frame: masks, boxes, and how much of it shows."""

import operator
from collections.abc import Sequence
from typing import NamedTuple, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from raster._native import tallies
from raster._util import checks
from raster._util.value import derived
from raster.frame.survey import Survey, Tally


class Patch(NamedTuple):
    """A mask, cut down to its box."""

    tally: Tally
    pixels: NDArray[np.bool_]

    def mask(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        mask = np.zeros(shape, np.bool_)
        mask[self.tally.window] = self.pixels
        return mask


class Annotation:
    """One object in a frame, at pixel centres. The `full_` members measure it as if it were alone in the scene.

    A box is (x, y, width, height) in whole pixels, as in COCO, and (0, 0, 0, 0) if it has none. `full_bbox` and
    `full_area` take in what lies outside the picture, up to one picture's width and height away, as in BOP.
    Under a lens they end a little before its distortion folds over.
    Each use of a mask makes a new array.
    """

    def __init__(self, number: int, object_id: NDArray[np.int32], seen: Tally, survey: Survey) -> None:
        self._number, self._object_id, self._seen, self._survey = number, object_id, seen, survey

    @property
    def mask(self) -> NDArray[np.bool_]:
        """(H,W) where `object_id` is this object."""
        return Patch(self._seen, self._seen_pixels()).mask(self._object_id.shape)

    @property
    def bbox(self) -> tuple[int, int, int, int]:
        """The box around `mask`."""
        return self._seen.box

    @property
    def area(self) -> int:
        """The number of pixels in `mask`."""
        return self._seen.area

    @property
    def full_mask(self) -> NDArray[np.bool_]:
        """(H,W) where it would be seen if no other object hid it."""
        return self._alone.mask(self._object_id.shape)

    @property
    def full_bbox(self) -> tuple[int, int, int, int]:
        """The box around its whole silhouette, so x and y may be negative."""
        return self._whole.box

    @property
    def full_area(self) -> int:
        """The number of pixels in its whole silhouette."""
        return self._whole.area

    @property
    def visible_fraction(self) -> float:
        """`area` over `full_area`, or 0. Both other objects and the picture's edge lower it."""
        return self.area / self.full_area if self.area else 0.0

    def _seen_pixels(self) -> NDArray[np.bool_]:
        return np.asarray(self._object_id[self._seen.window] == self._number)

    @derived
    def _alone(self) -> Patch:
        mask = self._survey.silhouette(self._number)
        mask[self._seen.window] |= self._seen_pixels()  # a cut-out may be filtered a little otherwise among others
        tally = Tally.of(mask)
        return Patch(tally, mask[tally.window].copy())

    @derived
    def _whole(self) -> Tally:
        return self._alone.tally.joined(self._survey.overhang(self._number))

    def __repr__(self) -> str:
        return f"<Annotation of object {self._number}: {self.area:,} pixels in {self.bbox}>"


class Annotations(Sequence[Annotation]):
    """One for each of a scene's objects, in the order that `object_id` counts."""

    def __init__(self, object_id: NDArray[np.int32], survey: Survey) -> None:
        self._object_id, self._survey = object_id, survey
        self._tallies = tallies.of_ids(object_id, len(survey.instances))
        self._made: dict[int, Annotation] = {}

    def __len__(self) -> int:
        return len(self._tallies)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Annotation: ...
    @overload
    def __getitem__(self, index: slice) -> list[Annotation]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Annotation | list[Annotation]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no object {checks.shown(index)}: the scene has {len(self):,}")
        number = operator.index(index) % len(self)
        if number not in self._made:
            seen = Tally(*self._tallies[number].tolist())
            self._made[number] = Annotation(number, self._object_id, seen, self._survey)
        return self._made[number]

    def __repr__(self) -> str:
        return f"<Annotations of {len(self):,} objects>"
