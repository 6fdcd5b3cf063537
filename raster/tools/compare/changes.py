"""Simple changes that may turn one picture into another: flips, shifts, swapped channels and the sRGB curve."""

import math
from collections.abc import Callable
from functools import partial
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._util.color import has_levels, srgb_levels
from raster.tools.compare.samples import Samples, has_alpha

Indices = NDArray[np.intp]

FLIPS = {
    (True, False): "flipped top to bottom",
    (False, True): "flipped left to right",
    (True, True): "flipped both ways",
}


class Move(NamedTuple):
    """A flip, and then a shift by whole or half pixels."""

    flip_y: bool = False
    flip_x: bool = False
    down: float = 0
    right: float = 0

    def sources(self, y: Indices, x: Indices, height: int, width: int) -> list[tuple[Indices, Indices]]:
        """Where pixels come from: one place, or the two or four that half a pixel lies between. Some are outside."""
        rows = [y - step for step in sorted({math.floor(self.down), math.ceil(self.down)})]
        columns = [x - step for step in sorted({math.floor(self.right), math.ceil(self.right)})]
        return [
            (height - 1 - row if self.flip_y else row, width - 1 - column if self.flip_x else column)
            for row, column in product(rows, columns)
        ]

    def sentences(self, first: str, second: str) -> list[str]:
        found = []
        if flip := FLIPS.get((self.flip_y, self.flip_x)):
            found.append(f"{first} is {second} {flip}")
        if steps := _steps(self.right, "right", "left") + _steps(self.down, "down", "up"):
            hint = "; pixel centres are at +0.5 here" if self.down % 1 or self.right % 1 else ""
            found.append(f"{first} is {second} shifted {' and '.join(steps)}{hint}")
        return found


class Recoloring(NamedTuple):
    words: str  # with places for the two names
    apply: Callable[[Samples], Samples]  # to (N,C) pixels


def channel_orders(like: Samples) -> list[Recoloring]:
    if not has_levels(like) or like.shape[2] < 3:
        return []
    return [
        Recoloring(
            f"{{first}} is {{second}} with its colour channels in the order {''.join('RGB'[i] for i in order)}",
            partial(np.take, indices=[*order, 3][: like.shape[2]], axis=1),
        )
        for order in list(permutations(range(3)))[1:]
    ]


def curves(like: Samples) -> list[Recoloring]:
    """One sRGB encoding fewer, and one more."""
    if not has_levels(like):
        return []
    top = np.iinfo(like.dtype).max
    decoded = srgb_levels(top) * np.float64(top)
    encoded = np.searchsorted((decoded[1:] + decoded[:-1]) / 2, np.arange(top + 1))
    is_color = np.arange(like.shape[2]) < like.shape[2] - has_alpha(like)

    def through(table: Samples, pixels: Samples) -> Samples:
        return np.where(is_color, table[pixels], pixels)

    return [
        Recoloring(
            "{first} is darker: it lacks the sRGB encoding, or {second} has it twice", partial(through, decoded)
        ),
        Recoloring("{first} is paler: it has the sRGB encoding twice, or {second} lacks it", partial(through, encoded)),
    ]


def _steps(distance: float, forward: str, backward: str) -> list[str]:
    amount = {0.5: "half a pixel", 1: "1 pixel"}.get(abs(distance), f"{abs(distance):g} pixels")
    return [f"{amount} {forward if distance > 0 else backward}"] if distance else []
