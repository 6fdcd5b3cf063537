"""What to tell a user who gives a renderer an option of the scene, the camera or a material."""

from collections.abc import Callable, Collection, Iterable
from inspect import signature

from raster._util import checks
from raster._util.errors import RasterError
from raster.scene.camera import Camera
from raster.scene.material import Material
from raster.scene.scene import Scene

# Each owner's ways of being made, the most usual first, with how a call begins.
OWNERS: dict[str, dict[str, Callable[..., object]]] = {
    "the scene": {"Scene(model, ": Scene},
    "the camera": {
        "Camera.orbit(": Camera.orbit,
        "Camera.look_at(": Camera.look_at,
        "Camera.orthographic(": Camera.orthographic,
        "Camera.from_opencv(": Camera.from_opencv,
        "Camera.from_pose(": Camera.from_pose,
    },
    "a mesh's material": {"Material(": Material},
}


def check_names(function: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse an option that `function` does not have, and say where it belongs."""
    unknown = [name for name in given if name not in known]
    for name in unknown:
        if name == "size" and "width" in known:
            raise RasterError(f"{function} has no option 'size': give width and height")
        if homes := _homes(name):
            raise RasterError(f"{function} has no option {name!r}: it belongs to {', or to '.join(homes)}")
    checks.no_other_options(function, unknown, known)


def _homes(name: str) -> list[str]:
    homes = []
    for owner, makers in OWNERS.items():
        if calls := [call for call, maker in makers.items() if name in signature(maker).parameters]:
            homes.append(f"{owner}, as in {calls[0]}{name}=...)")
    return homes
