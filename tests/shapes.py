"""Small meshes for tests, as (vertices, faces)."""

from pathlib import Path

import numpy as np

import raster

MODELS = Path(__file__).parents[1] / "models"


def grid_faces(rows, columns):
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def sphere(levels=2):
    """A closed unit sphere: an octahedron, subdivided."""
    vertices = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)], float)
    faces = np.array([(0, 2, 4), (2, 1, 4), (1, 3, 4), (3, 0, 4), (2, 0, 5), (1, 2, 5), (3, 1, 5), (0, 3, 5)])
    for _ in range(levels):
        edges, index = np.unique(np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0, return_inverse=True)
        middle = vertices[edges[:, 0]] + vertices[edges[:, 1]]
        corners = np.hstack([faces, index.reshape(-1, 3) + len(vertices)])
        vertices = np.vstack([vertices, middle / np.linalg.norm(middle, axis=1, keepdims=True)])
        faces = corners[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]].reshape(-1, 3)
    return vertices, faces


def box(low=(-1, -1, -1), high=(1, 1, 1)):
    vertices = np.array([(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])])
    quads = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
    return vertices.astype(float), quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def soup(triangles, **arguments):
    """A mesh of (N,3,3) triangles that share no vertex."""
    points = np.reshape(triangles, (-1, 3))
    return raster.Mesh(points, np.arange(len(points)).reshape(-1, 3), **arguments)


def floor(half, level=0.0):
    """A square that faces +Y."""
    return np.array([(-half, level, -half), (-half, level, half), (half, level, half), (half, level, -half)]), QUAD


def card(width, height, depth=1.0, *, left=0, top=0, uvs=((0, 0), (1, 0), (1, 1), (0, 1)), **material):
    """A front-facing rectangle for Camera.pixels(), with an upright texture on it."""
    corners = [(left, top + height), (left + width, top + height), (left + width, top), (left, top)]
    vertices = np.c_[corners, np.broadcast_to(depth, 4)]
    return raster.Mesh(vertices, QUAD, uvs=uvs, material=raster.Material(**material))


def moved(scale=1.0, offset=(0, 0, 0)):
    matrix = np.eye(4) * scale
    matrix[:, 3] = *offset, 1
    return matrix


def random_poses(count, seed=0, scales=(0.3, 0.8)):
    """Some mirror, and all shear."""
    rng = np.random.default_rng(seed)
    poses = np.tile(np.eye(4), (count, 1, 1))
    turns = np.linalg.qr(rng.normal(size=(2, count, 3, 3)))[0]
    stretches = rng.uniform(*scales, (count, 1, 3)) * rng.choice([-1, 1], (count, 1, 1))
    poses[:, :3, :3], poses[:, :3, 3] = (turns[0] * stretches) @ turns[1], rng.uniform(-2, 2, (count, 3))
    return poses


QUAD = np.array([(0, 1, 2), (0, 2, 3)])
