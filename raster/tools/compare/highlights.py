"""Lights and a material under which shadings differ, for a model that has neither.

Gouraud shading loses a highlight that lies between vertices. So each light is aimed to put one in the middle of a
large, curved face, and the material is glossy enough that it fades before that face's corners.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._util import exact
from raster.frame import Frame
from raster.scene.lights import AmbientLight, DirectionalLight, Light
from raster.scene.material import DEFAULT
from raster.scene.mesh import Mesh
from raster.scene.scene import Scene

SAME_NORMAL = 1e-3  # in each component: files write normals to four places or so
FACETED_SHARE = 0.99  # of the visible faces
AMBIENT, STRENGTHS = 0.12, (0.85, 0.4)
DEEP_BLUE = (0.05, 0.16, 0.5)  # on which white stands out
SHININESS = (30.0, 800.0)  # above that, a highlight is too small to see
FACING = 0.8  # the least cosine to the eye, 37°: the light is twice as far round, and must light the side in view
APART = 0.92  # the greatest cosine between two highlights' normals, 23°


class VisibleFaces(NamedTuple):
    pixels: NDArray[np.intp]  # (N,) how many each covers
    middles: NDArray[np.intp]  # (N,) the flat index of the pixel that is furthest inside
    normals: NDArray[np.float32]  # (N,3,3) at the corners, in the geometry's own space

    @property
    def curved(self) -> NDArray[np.bool_]:
        return np.asarray(np.abs(self.normals - self.normals[:, :1]).max(axis=(1, 2)) > SAME_NORMAL)


def is_bare(scene: Scene) -> bool:
    """Whether the user gave no lights and no material."""
    materials = (material for prototype in scene.instances.prototypes for material in prototype.materials)
    return scene.lights is None and all(
        material is DEFAULT or material.__getstate__() == DEFAULT.__getstate__() for material in materials
    )


def is_faceted(scene: Scene, frame: Frame) -> bool:
    curved = _visible_faces(scene, frame).curved
    return bool(len(curved) and (~curved).mean() >= FACETED_SHARE)


def highlighted(scene: Scene, frame: Frame) -> Scene:
    """`scene` as it is best compared from the camera of a `frame` of it. With no curve in view, it stays as it is."""
    frame.compute(["face_id", "object_id", "barycentric", "normal", "position"])
    faces, camera = _visible_faces(scene, frame), frame.camera
    normal = frame.normal.reshape(-1, 3)[faces.middles].astype(np.float64)
    sight = camera.eye - frame.position.reshape(-1, 3)[faces.middles] if camera.perspective else -camera.R[2:]
    to_eye = np.broadcast_to(exact.unit_rows(sight), normal.shape).astype(np.float64)
    facing = _dot(normal, to_eye)
    # Light from above and from the left looks natural, so faces that are turned that way count for more.
    merit = faces.pixels * faces.curved * (facing >= FACING) * (1 - _dot(normal, 0.8 * camera.R[1] + 0.4 * camera.R[0]))
    if not merit.any():
        return scene

    shininess = _shininess(faces.normals[merit.argmax()].astype(np.float64))
    lights: list[Light] = [AmbientLight(AMBIENT)]
    for strength in STRENGTHS:
        if merit.any():
            best = merit.argmax()
            lights.append(DirectionalLight(2 * facing[best] * normal[best] - to_eye[best], strength))
            merit = merit * (_dot(normal, normal[best]) <= APART)
    gloss = DEFAULT.replace(specular=1, shininess=shininess)
    blue = gloss.replace(diffuse=DEEP_BLUE)
    meshes = [
        each.with_material(blue if each.prototype.colors is None else gloss) if isinstance(each, Mesh) else each
        for each in scene.meshes
    ]
    return scene.replace(meshes=meshes, lights=lights)


def _shininess(corners: NDArray[np.float64]) -> float:
    """cosⁿθ is about exp(−nθ²/2), so with n = 5/θ² a twelfth of the highlight is left at the nearest corner."""
    offsets = corners - exact.unit_rows((corners[0] + corners[1] + corners[2])[None])
    return float(np.clip(np.rint(5 / max(_dot(offsets, offsets).min(), 1e-9)), *SHININESS))


def _visible_faces(scene: Scene, frame: Frame) -> VisibleFaces:
    frame.compute(["face_id", "object_id", "barycentric"])
    has_faces = np.array([each.marks is None for each in scene.instances.prototypes], bool)[scene.instances.numbers]
    seen = np.flatnonzero(np.append(has_faces, False)[frame.object_id])
    seen = seen[np.argsort(-frame.barycentric.reshape(-1, 3)[seen].min(axis=1), kind="stable")]
    keys = frame.object_id.ravel()[seen].astype(np.int64) << 32 | frame.face_id.ravel()[seen]
    faces, first, pixels = np.unique(keys, return_index=True, return_counts=True)
    prototypes = scene.instances.numbers[faces >> 32]
    normals = np.empty((len(faces), 3, 3), np.float32)
    for number in np.unique(prototypes):
        values, index = scene.instances.prototypes[number].geometry.normals
        normals[prototypes == number] = values[index[faces[prototypes == number] & 0xFFFFFFFF]]
    return VisibleFaces(pixels, seen[first], normals)


def _dot(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """Row by row, in a fixed order."""
    return np.asarray(a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2])
