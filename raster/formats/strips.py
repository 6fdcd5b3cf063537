"""Triangle strips."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

RESTART = -1  # an index that ends a strip
UNSIGNED_RESTARTS = (0xFF, 0xFFFF, 0xFFFFFFFF)  # the same bits, in each width


def with_signed_restarts(indices: NDArray[Any], vertex_count: int) -> NDArray[Any]:
    """An index of all ones is a restart too, unless there is a vertex of that number."""
    restarts = np.isin(indices, [index for index in UNSIGNED_RESTARTS if index >= vertex_count])
    return np.where(restarts, np.int64(RESTART), indices) if restarts.any() else indices


def triangles_of(lengths: NDArray[Any], indices: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The (F,3) triangles of strips that lie end to end in `indices`, and the strip of each.

    Every second one is turned, so that all wind as the first. Those that repeat a vertex are left out.
    """
    place, strip = np.arange(len(indices)), np.repeat(np.arange(len(lengths)), lengths)
    restarts = indices == RESTART
    starts = np.diff(strip, prepend=-1) != 0
    starts[1:] |= restarts[:-1]
    step = place - np.maximum.accumulate(place * starts)
    last = np.flatnonzero((step >= 2) & ~restarts)
    odd = step[last] % 2
    a, b, c = indices[last - 2 + odd], indices[last - 1 - odd], indices[last]
    real = (a != b) & (b != c) & (c != a)
    return np.column_stack([a, b, c])[real], strip[last[real]]
