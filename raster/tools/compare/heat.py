"""Errors as colours, and where they are worst."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Window = tuple[int, int, int, int]  # left, top, right and bottom

# From the least error to the most, growing in lightness. No error is black, far enough from the first to tell.
RAMP = np.array([(44, 30, 120), (150, 40, 130), (232, 84, 62), (252, 176, 40), (255, 252, 200)])


def heat_map(error: NDArray[Any], top: float) -> NDArray[np.uint8]:
    """(...,3) colours for errors from 0 to `top`."""
    stops = np.linspace(1, 255, len(RAMP))
    table = np.stack([np.interp(np.arange(256), stops, channel, left=0) for channel in RAMP.T], axis=1)
    steps = np.ceil(np.minimum(error, top) / np.float64(top or 1) * 255).astype(np.uint8)
    return np.asarray(np.rint(table).astype(np.uint8)[steps])


def top_of_scale(error: NDArray[Any]) -> float:
    """The largest finite error, or 1 if there is none."""
    return float(error.max(where=np.isfinite(error), initial=0)) or 1.0


def worst_window(error: NDArray[Any], width: int, height: int) -> Window:
    """Around the worst pixel of the block with the most squared error."""
    width, height = min(width, error.shape[1]), min(height, error.shape[0])
    side = max(1, min(width, height) // 2)
    top = top_of_scale(error)
    energy = blocks(np.add, np.square((np.minimum(error, top) / top).astype(np.float32)), side)
    y, x = (side * int(place) for place in np.unravel_index(energy.argmax(), energy.shape))
    block = error[y : y + side, x : x + side]
    down, across = map(int, np.unravel_index(block.argmax(), block.shape))
    x = min(max(0, x + across - width // 2), error.shape[1] - width)
    y = min(max(0, y + down - height // 2), error.shape[0] - height)
    return x, y, x + width, y + height


def blocks(combine: np.ufunc, values: NDArray[Any], side: int) -> NDArray[Any]:
    """One value for each square of so many pixels a side, such as its sum or its maximum."""
    for axis in (0, 1):
        values = combine.reduceat(values, np.arange(0, values.shape[axis], side), axis)
    return values
