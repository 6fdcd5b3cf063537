"""Lenses for tests, and OpenCV's account of them."""

import numpy as np
import pytest

from raster import Camera

cv2 = pytest.importorskip("cv2")

SIZE = (162, 123)
# The focal length, the coefficients, and whether it is a fisheye.
LENSES = {
    "barrel": (130, (-0.28, 0.07, 0.002, -0.001), False),
    "pincushion": (110, (0.3, 0.1, -0.004, 0.003, 0.02), False),
    "rational": (80, (0.9, 0.2, 0.001, 0.002, 0.01, 1.25, 0.4, 0.04), False),
    "tilted": (130, (-0.2, 0.05, 0.002, -0.001, 0, 0.1, 0, 0, 0.01, -0.004, -0.008, 0.002, 0.06, -0.04), False),
    "fisheye": (80, (-0.03, 0.01, -0.004, 0.001), True),
    "circular": (42, (0.02, -0.003, 0, 0), True),
}


def lens_camera(name, turn=(0, 0, 0), t=(0, 0, 0), scale=1, **options):
    focal, distortion, fisheye = LENSES[name]
    K = np.array([(focal * scale, 0, 79.3 * scale), (0, focal * 1.03 * scale, 62.6 * scale), (0, 0, 1)])
    size = SIZE[0] * scale, SIZE[1] * scale
    return Camera.from_opencv(K, turn, t, size=size, distortion=distortion, fisheye=fisheye, **options)


def opencv_pixels(camera, points):
    project = cv2.fisheye.projectPoints if camera.fisheye else cv2.projectPoints
    points = np.array(points, np.float64).reshape(-1, 1, 3)
    return project(points, cv2.Rodrigues(camera.R)[0], camera.t, camera.K, camera.distortion)[0][:, 0]


def pixel_grid(camera):
    return np.dstack(np.meshgrid(*map(np.arange, camera.size))).astype(float)


def directions(camera, offset=(0, 0)):
    """(H,W,3) to depth 1. `unproject` has a test of its own against OpenCV."""
    return camera.unproject(pixel_grid(camera) + offset, 1) - camera.eye


def nearest_hits(camera, triangles, offset=(0, 0)):
    """Each pixel's face or −1, its depth, and how many faces its ray meets, by Möller and Trumbore's test."""
    rays, (a, b, c) = directions(camera, offset), np.transpose(triangles, (1, 0, 2))
    start, first, second = camera.eye - a, b - a, c - a
    with np.errstate(all="ignore"):
        volume = rays @ np.cross(second, first).T
        u, v = rays @ np.cross(second, start).T / volume, rays @ np.cross(start, first).T / volume
        depth = (second * np.cross(start, first)).sum(1) / volume
        met = (u >= 0) & (v >= 0) & (u + v <= 1) & (depth > (camera.near or 0)) & (depth < (camera.far or np.inf))
    depth = np.where(met, depth, np.inf)
    return np.where(met.any(2), depth.argmin(2), -1), depth.min(2), met.sum(2)
