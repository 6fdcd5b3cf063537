"""What the options of a figure ask of its scene and its camera: a look's rig and view, and room for a colour bar."""

from typing import TYPE_CHECKING

from raster._util.value import changed
from raster.frame.canvas import frame_size
from raster.renderers.colorbar import colorbar_width
from raster.renderers.framing import resolved_camera
from raster.renderers.options import FigureOptions
from raster.scene.camera import DEFAULT_VIEW, Camera
from raster.scene.lights import Look
from raster.scene.scene import Scene

if TYPE_CHECKING:
    from raster.views import OrbitArguments

PARALLEL_VIEW = Camera.orbit(fit="tight", orthographic=True)


def with_rig(scene: Scene, options: FigureOptions) -> Scene:
    return scene if options.look == scene.rig else changed(scene, rig=options.look)


def figure_camera(scene: Scene, camera: Camera | None, options: FigureOptions, reach: Scene | None = None) -> Camera:
    """`resolved_camera`, for a picture with all that the options add to it. It frames `reach`, if the scene moves."""
    if options.look == "technical" and _is_default(camera):
        camera = PARALLEL_VIEW
    spare = 0
    if options.colorbar:
        sized = camera if isinstance(camera, Camera) else DEFAULT_VIEW
        spare = colorbar_width(scene, frame_size(options.width, options.height, sized, scene.background), options)
    return resolved_camera(reach or scene, camera, options, ground=options.ground, spare=spare)


def orbit_for(look: Look | None, given: "OrbitArguments") -> "OrbitArguments":
    """For tools that make their own orbits. A field of view asks for perspective."""
    return {"orthographic": True, **given} if look == "technical" and "fov" not in given else given


def _is_default(camera: object) -> bool:
    return camera is None or (isinstance(camera, Camera) and camera.placing == DEFAULT_VIEW.placing)
