"""A model's cameras as the transforms.json of NeRF tools.

The keys are those that nerfstudio's own parser and instant-ngp read; each ignores the other's. Poses are OpenGL's, and
the centre of the first pixel is at 0.5. The first NeRF code reads only `camera_angle_x` and the frames.
"""

import json
import math
import os
from collections.abc import Mapping

from raster._util import exact
from raster._util.files import replacing
from raster.scene.camera import Camera
from raster.scene.scene import Scene
from raster.tools.batch import records

NAME = "transforms.json"
SIGNATURE = b'{\n "generator": "raster",'  # how ours begin
TERMS = ("k1", "k2", "p1", "p2")  # the first of OpenCV's
ROOM = 0.05  # of the model's size, on each side of it in the box outside which instant-ngp learns nothing


def can_describe(camera: Camera) -> bool:
    """The format has no parallel view and no skew, and the distortion that its readers share is `TERMS`."""
    beyond = camera.distortion is not None and (camera.fisheye or camera.distortion[len(TERMS) :].any())
    return camera.perspective and not camera.K[0, 1] and not beyond


def is_foreign(folder: str) -> bool:
    """Whether a model's folder holds a file of this name that no batch wrote."""
    path = os.path.join(folder, NAME)
    if not os.path.isfile(path) or NAME in records.read(folder)["outputs"]:
        return False
    with open(path, "rb") as file:
        return file.read(len(SIGNATURE)) != SIGNATURE


def write(folder: str, scene: Scene, cameras: Mapping[str, Camera], extension: str, depth_scale: float | None) -> None:
    """`cameras` are those of the frames, by their views' names."""
    lenses = [_intrinsics(camera) for camera in cameras.values()]
    shared = all(lens == lenses[0] for lens in lenses)  # nerfstudio ignores a frame's own if the file has any
    frames = []
    for (view, camera), lens in zip(cameras.items(), lenses, strict=True):
        depth = {} if depth_scale is None else dict.fromkeys(["depth_file_path", "depth_path"], f"{view}.depth.png")
        pose = camera.pose("opengl").tolist()
        frames.append({"file_path": view + extension, **depth, **({} if shared else lens), "transform_matrix": pose})
    low, high = scene.bounds
    room = ROOM * ((high - low).max() or 1.0)
    document = {
        "generator": "raster",
        **(lenses[0] if shared else {}),
        "up": scene.upward,
        "aabb": [(low - room).tolist(), (high + room).tolist()],
        **({} if depth_scale is None else {"integer_depth_scale": 1 / depth_scale}),
        "frames": frames,
    }
    with replacing(os.path.join(folder, NAME)) as file:
        file.write(f"{json.dumps(document, indent=1)}\n".encode())


def _intrinsics(camera: Camera) -> dict[str, float]:
    assert camera.size is not None
    width, height = camera.size
    (fx, _, cx), (_, fy, cy), _ = camera.K.tolist()
    half_angle = exact.arcsine(width / math.sqrt(width * width + 4 * fx * fx))
    return {
        "camera_angle_x": half_angle * (math.pi / 90),
        "fl_x": fx,
        "fl_y": fy,
        "cx": cx + 0.5,
        "cy": cy + 0.5,
        "w": width,
        "h": height,
        **({} if camera.distortion is None else dict(zip(TERMS, camera.distortion.tolist(), strict=False))),
    }
