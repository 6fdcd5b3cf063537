"""A scene's environment as the kernels read it: an image, stood in the world."""

from typing import NamedTuple

from raster._util import exact
from raster._util.exact import Matrix
from raster.scene.environment import EnvironmentLight, Panorama, studio
from raster.scene.lights import RIGS
from raster.scene.orbit import Up, stood
from raster.scene.scene import Scene


class Sky(NamedTuple):
    panorama: Panorama
    axes: Matrix  # rows: the image's X, Y and Z, in the world
    intensity: float
    # The default rig's studio shows only in mirrors, glass and the glossy lobe of a metallic-roughness material, and
    # there it takes the place of the ambient light. Diffuse lobes, and the Phong family's gloss, never see it.
    # A dielectric sees it only so far as it is polished: ext/shading/studio.pxd.
    reflections_only: bool = False


def sky_of(scene: Scene, rig_axes: Matrix) -> Sky | None:
    """The scene's EnvironmentLight, or the studio of its rig, which follows a camera with these axes."""
    if scene.lights is None:
        right, down, forward = rig_axes
        axes, level = (right, exact.scale(down, -1), exact.scale(forward, -1)), RIGS[scene.rig].sky
        return Sky(studio(), axes, level or 1.0, reflections_only=not level)
    for light in scene.lights:
        if isinstance(light, EnvironmentLight):
            return placed(light, scene.up)
    return None


def placed(light: EnvironmentLight, up: Up) -> Sky:
    sine, cosine = exact.sin_cos(light.rotation)
    axes = stood((cosine, 0.0, -sine), up), stood((0.0, 1.0, 0.0), up), stood((sine, 0.0, cosine), up)
    return Sky(light.panorama, axes, light.intensity)
