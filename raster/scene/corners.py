"""Splitting vertices whose corners disagree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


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
