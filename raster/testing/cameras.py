"""Cameras as JSON, so that a model's golden image keeps those that it was drawn from."""

import numpy as np

from raster import limits
from raster.scene.camera import Camera
from raster.testing.store import Facts


def to_facts(camera: Camera) -> Facts:
    """Of a frame's camera."""
    near = None if camera.near is None else max(camera.near, -limits.COORDINATE)  # JSON has no infinity
    lens = {"K": camera.K.tolist(), "size": list(camera.projection.size), "near": near, "far": camera.far}
    lens |= camera.distortion_options()
    return {"perspective": camera.perspective, "eye": camera.eye.tolist(), "R": camera.R.tolist(), **lens}


def from_facts(facts: Facts) -> Camera:
    """Within rounding of the camera that gave them. So a golden image is itself drawn from this one."""
    eye, R, K = (np.array(facts[name], np.float64) for name in ("eye", "R", "K"))
    (width, height), near, far = facts["size"], facts["near"], facts["far"]
    if facts["perspective"]:
        lens = {"K": K, "distortion": facts.get("distortion"), "fisheye": facts.get("fisheye", False)}
        return Camera.from_pose(np.c_[R.T, eye], convention="opencv", size=(width, height), near=near, far=far, **lens)
    view_height = height / K[1, 1]
    eye = eye + (R[0] * ((width - 1) / 2 - K[0, 2]) + R[1] * ((height - 1) / 2 - K[1, 2])) / K[1, 1]
    return Camera.orthographic(eye, eye + R[2] * view_height, up=-R[1], view_height=view_height, near=near, far=far)


def are_alike(one: Facts, other: Facts) -> bool:
    equal = "perspective", "size", "near", "far", "distortion", "fisheye"
    return all(one.get(name) == other.get(name) for name in equal) and all(
        np.allclose(one[name], other[name], rtol=1e-9, atol=1e-9) for name in ("eye", "R", "K")
    )
