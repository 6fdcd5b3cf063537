"""Splitting vertices whose corners disagree, and joining those that coincide."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

MIXER = 0x9E3779B97F4A7C15  # 2⁶⁴ over the golden ratio


def distinct_pairs(
    vertex: NDArray[Any], label: NDArray[Any], vertex_count: int
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Number the distinct (vertex, label) pairs of two arrays of one shape, with labels that fit an int32.

    Returns each element's number, and each number's vertex and label. Most vertices have one label and keep
    their own number, so only the rest are sorted. A vertex that is not in use has label 0.
    """
    usual = np.zeros(vertex_count, np.int32)
    usual[vertex] = label
    odd = usual[vertex] != label
    keys, inverse = np.unique(label[odd].astype(np.int64) << 32 | vertex[odd], return_inverse=True)
    number = vertex.copy()
    number[odd] = inverse + vertex_count
    vertices = np.concatenate([np.arange(vertex_count), keys & 0xFFFFFFFF]).astype(np.int32)
    return number, vertices, np.concatenate([usual, (keys >> 32).astype(np.int32)])


def first_at_same_place(points: NDArray[np.float64]) -> NDArray[np.intp] | None:
    """For each of (V,3) points, the first that equals it; or None if all differ."""
    bits = (points + 0.0).view(np.uint64)  # −0 becomes 0
    key = np.zeros(len(bits), np.uint64)
    for column in bits.T:  # sorting by one hash is four times as fast as by three coordinates
        key = (key ^ column ^ column >> np.uint64(32)) * np.uint64(MIXER)
    if np.diff(np.sort(key)).all():
        return None
    _, first, number = np.unique(key, return_index=True, return_inverse=True)
    return np.where((bits[first[number]] == bits).all(1), first[number], np.arange(len(bits)))


def numbered(root: NDArray[np.intp]) -> NDArray[np.intp]:
    """What `joins.components` gives, numbered from 0 without gaps."""
    number: NDArray[np.intp] = np.cumsum(root == np.arange(len(root))) - 1
    return number.take(root)
