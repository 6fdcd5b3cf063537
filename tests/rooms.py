"""Scenes for the ray tracers and radiosity, built with exact arithmetic so that pictures of them can be pinned."""

import hashlib

import numpy as np
from shapes import MODELS

import raster

CORNELL_CAMERA = raster.Camera.look_at((278, 273, -800), (278, 273, 0), fov=39.3077)


def cornell(name="cornell", *extra):
    return raster.Scene([raster.load(MODELS / f"{name}.obj"), *extra], lights=[], background=0)


def rectangle(corner, first, second, **material):
    """Its front is towards first × second."""
    corner, first, second = np.array([corner, first, second], float)
    points = [corner, corner + first, corner + first + second, corner + second]
    uvs = [(0, 0), (1, 0), (1, 1), (0, 1)]
    return raster.Mesh(points, [(0, 1, 2), (0, 2, 3)], uvs=uvs, material=raster.Material(**material))


def level(y, half, *, up=True, **material):
    """A square about the Y axis."""
    sides = [(0, 0, 2 * half), (2 * half, 0, 0)]
    return rectangle((-half, y, -half), *(sides if up else sides[::-1]), **material)


def box(low, high, *, inward=False, **material):
    """Six meshes: the low and the high side of x, of y and of z."""
    edges, sides = np.diag(np.subtract(high, low)), []
    for axis in range(3):
        for far in (0, 1):
            pair = [edges[axis - 2], edges[axis - 1]]
            sides.append(rectangle(low + far * edges[axis], *(pair if far != inward else pair[::-1]), **material))
    return sides


def ball(center=(0, 0, 0), radius=1.0, steps=8, **material):
    """A cube of steps × steps cells a side, blown up to a sphere."""
    u, v = (np.mgrid[: steps + 1, : steps + 1].reshape(2, -1) * 2 - steps) / steps
    first = (np.arange(steps)[:, None] * (steps + 1) + np.arange(steps)).reshape(-1, 1)
    cells = (first + np.array([0, steps + 1, 1, 1, steps + 1, steps + 2])).reshape(-1, 3)
    side = np.stack([u, v, np.ones_like(u)], 1) / np.sqrt(u * u + v * v + 1)[:, None]
    points = np.concatenate([np.roll(half, axis, 1) for half in (side, side * (-1, 1, -1)) for axis in range(3)])
    faces = np.concatenate([cells + number * len(u) for number in range(6)])
    return raster.Mesh(points * radius + center, faces, normals=points, material=raster.Material(**material))


def showcase(veiled=True):
    """Every kind of source and of surface."""
    checks = (np.indices((8, 8)).sum(0) % 2 * 200 + 55).astype(np.uint8)
    meshes = [
        level(0, 3, diffuse_map=checks, specular=0.1),
        rectangle((-3, 0, -3), (6, 0, 0), (0, 3, 0), diffuse=(0.7, 0.3, 0.2), bump_map=checks, bump=0.2),
        level(3, 0.5, up=False, emission=(9, 8, 7)),
        ball((-1.2, 0.7, 0), 0.7, diffuse=0.1, mirror=0.8, fresnel=True),
        ball((0.6, 0.8, 1), 0.7, diffuse=0, transmission=(0.9, 1, 0.95), specular=0.5),
        ball((1.5, 0.5, -1), 0.5, diffuse=(0.1, 0.2, 0.6), specular=0.3, shininess=60),
        rectangle((-2, 0, 1.5), (1, 0, 0), (0, 1, 0), **({"opacity_map": checks, "opacity": 0.9} if veiled else {})),
    ]
    lights = [
        raster.AmbientLight(0.1),
        raster.DirectionalLight((1, 2, 1), 0.3),
        raster.SpotLight((-2, 3, 3), (0, 0, 0), 4, attenuation=(1, 0, 0.5)),
    ]
    return raster.Scene(meshes, lights=lights, background="skyblue")


def from_above(height=5.0, view=0.01):
    """Looks down at the origin, with +X to the right and -Z at the top."""
    return raster.Camera.orthographic((0, height, 0), (0, 0, 0), up=(0, 0, -1), view_height=view)


def digest(frame):
    return hashlib.sha256(frame.color.tobytes() + frame.linear.tobytes() + frame.alpha.tobytes()).hexdigest()[:16]
