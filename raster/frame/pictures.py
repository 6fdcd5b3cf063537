"""Buffers as pictures to look at. Each is (H,W,3) uint8, and black on the background."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

FARTHEST_GREY = 0.2  # so that the farthest surface stands out from the background


def levels(shares: NDArray[Any]) -> Pixels:
    """Values from 0 to 1 as the nearest of 256 levels."""
    return np.asarray(shares.clip(0, 1) * np.float32(255) + np.float32(0.5), np.uint8)


def of_buffer(name: str, values: NDArray[Any], mask: NDArray[np.bool_]) -> Pixels:
    if name in ("alpha", "linear", "mask"):  # they have their own values on the background
        return _three(levels(values))
    picture = np.zeros((*mask.shape, 3), np.uint8)
    if mask.any():
        picture[mask] = _of_surfaces(name, values[mask])
    return picture


def _of_surfaces(name: str, values: NDArray[Any]) -> Pixels:
    """(N,3) or (N,1) colours for the values of N pixels."""
    if name in ("face_id", "object_id"):
        return _distinct_colors(values)
    if name == "depth":
        return levels(1 - (1 - FARTHEST_GREY) * _stretched(values[:, None]))
    if name == "uv":
        tiled = np.where((values >= 0) & (values <= 1), values, values - np.floor(values))
        return levels(np.pad(tiled, [(0, 0), (0, 1)]))
    if name in ("position", "object_position"):
        return levels(_stretched(values))
    if name == "camera_normal":  # as normal maps are: y is up, and z towards the eye
        values = values * np.array([1, -1, -1], np.float32)
    return levels(values if name == "barycentric" else values / 2 + 0.5)


def _stretched(values: NDArray[Any]) -> NDArray[np.float64]:
    """(N,C) values moved and scaled, all columns alike, to fill 0 to 1."""
    above = values.astype(np.float64) - values.min(axis=0)
    return np.asarray(above / (above.max() or 1))


def _distinct_colors(ids: NDArray[np.int32]) -> Pixels:
    """Neighbouring ids get unrelated colours, none of them dark."""
    mixed = (ids.astype(np.uint32) + np.uint32(1)) * np.uint32(0x9E3779B1)  # 2³² over the golden ratio
    mixed = (mixed ^ (mixed >> np.uint32(15))) * np.uint32(0x9E3779B1)
    channels = (mixed[:, None] >> np.array([24, 16, 8], np.uint32)) & np.uint32(255)
    return np.asarray(64 + channels * 3 // 4, np.uint8)


def _three(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)
