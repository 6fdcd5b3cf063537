"""A sky cut into cells, each with its share of the shadow rays (ext/rays/sky.pxd)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._util import exact
from raster._util.value import kept
from raster.renderers.rays.arrays import channel_sum, running_shares
from raster.scene.environment import Panorama

LEAST_ROWS, MOST_ROWS = 32, 512  # with twice as many columns
EVEN = 1.001  # a cell must be so many times as bright as the mean


class SkyCells(NamedTuple):
    row_shares: NDArray[np.float64]  # (R + 1,) running
    column_shares: NDArray[np.float64]  # (R, C + 1) running, within each row
    heights: NDArray[np.float64]  # (R + 1,) of the rows' edges, from 1 down to −1
    densities: NDArray[np.float32]  # (R,C) for each unit of solid angle


@kept
def sky_cells(panorama: Panorama) -> SkyCells | None:
    """None for a sky that is the same all over."""
    rows = min(max(len(panorama.radiance), LEAST_ROWS), MOST_ROWS)
    levels = _brightness(panorama.radiance, rows, 2 * rows)
    heights = np.array([exact.sin_cos(180 * row / rows)[1] for row in range(rows + 1)])
    solid_angles = (heights[:-1] - heights[1:]) * (np.pi / rows)
    mean = running_shares(np.cumsum(levels, 1)[:, -1] * solid_angles)[1] / (4 * np.pi)
    excess = (levels - EVEN * mean).clip(0)
    running = np.pad(np.cumsum(excess, 1), [(0, 0), (1, 0)])
    row_shares, total = running_shares(running[:, -1] * solid_angles)
    if not total:
        return None
    column_shares = running / np.where(running[:, -1:] > 0, running[:, -1:], 1)
    return SkyCells(row_shares, column_shares, heights, (excess / total).astype(np.float32))


def _brightness(radiance: NDArray[np.float32], rows: int, columns: int) -> NDArray[np.float64]:
    """Of each cell, but for a constant. It spills into its neighbours as a bilinear lookup does."""
    bands = sum(channel_sum(radiance[taken].astype(np.float64)) for taken in _strata(radiance.shape[0], rows))
    levels = np.asarray(sum(np.asarray(bands)[:, taken] for taken in _strata(radiance.shape[1], columns)))
    levels = 6 * levels + np.roll(levels, 1, 1) + np.roll(levels, -1, 1)
    padded = np.pad(levels, [(1, 1), (0, 0)], mode="edge")
    return np.ascontiguousarray(6 * levels + padded[:-2] + padded[2:])


def _strata(texels: int, cells: int) -> NDArray[np.intp]:
    """(K,cells) the texels at even steps across each cell, which leave none out."""
    steps = -(-texels // cells)
    return ((2 * np.arange(cells * steps) + 1) * texels // (2 * cells * steps)).reshape(cells, steps).T
