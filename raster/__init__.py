"""Pictures of meshes on the CPU, with the same pixels on every machine.

>>> raster.render("knot.obj").save("knot.png")

Names load on first use, so that the command and the pytest plugin pay only for what they run.
PYTEST_DONT_REWRITE: or pytest warns when this package, which has a plugin, was imported before it.
"""

from importlib import import_module
from threading import RLock
from typing import TYPE_CHECKING

from raster._util.errors import RasterError, RasterWarning

__version__ = "0.2.0"

if TYPE_CHECKING:
    from raster import illumination as illumination
    from raster import views as views
    from raster.formats import load as load
    from raster.formats.scenes import load_scene as load_scene
    from raster.frame import Frame as Frame
    from raster.frame.objects import Annotation as Annotation
    from raster.renderers.radiosity import Solution as Solution
    from raster.renderers.radiosity import radiosity as radiosity
    from raster.renderers.rays import trace as trace
    from raster.renderers.scanline import render as render
    from raster.renderers.scanline.uv_space import render_uv as render_uv
    from raster.scene.camera import Camera as Camera
    from raster.scene.environment import EnvironmentLight as EnvironmentLight
    from raster.scene.lights import AmbientLight as AmbientLight
    from raster.scene.lights import DirectionalLight as DirectionalLight
    from raster.scene.lights import PointLight as PointLight
    from raster.scene.lights import SpotLight as SpotLight
    from raster.scene.material import Material as Material
    from raster.scene.mesh import Mesh as Mesh
    from raster.scene.points_and_lines import Lines as Lines
    from raster.scene.points_and_lines import Points as Points
    from raster.scene.scene import Scene as Scene
    from raster.scene.texture import Texture as Texture
    from raster.tools.batch import batch as batch
    from raster.tools.compare import Comparison as Comparison
    from raster.tools.compare import compare as compare
    from raster.tools.compare import diff as diff
    from raster.tools.sheet import contact_sheet as contact_sheet
    from raster.tools.turntable import turntable as turntable

_HOMES = {
    "AmbientLight": "scene.lights",
    "Annotation": "frame.objects",
    "Camera": "scene.camera",
    "Comparison": "tools.compare",
    "DirectionalLight": "scene.lights",
    "EnvironmentLight": "scene.environment",
    "Frame": "frame",
    "Lines": "scene.points_and_lines",
    "Material": "scene.material",
    "Mesh": "scene.mesh",
    "PointLight": "scene.lights",
    "Points": "scene.points_and_lines",
    "Scene": "scene.scene",
    "Solution": "renderers.radiosity",
    "SpotLight": "scene.lights",
    "Texture": "scene.texture",
    "batch": "tools.batch",
    "compare": "tools.compare",
    "contact_sheet": "tools.sheet",
    "diff": "tools.compare",
    "load": "formats",
    "load_scene": "formats.scenes",
    "radiosity": "renderers.radiosity",
    "render": "renderers.scanline",
    "render_uv": "renderers.scanline.uv_space",
    "turntable": "tools.turntable",
    "trace": "renderers.rays",
}
_MODULES = ("illumination", "limits", "testing", "views")

__all__ = ["RasterError", "RasterWarning"]
__all__ += list(_HOMES)


_loading = RLock()


def _loaded(module: str) -> object:
    """By one thread at a time: Python raises an error if two enter a package by different modules."""
    in_turn = _loading.acquire(timeout=10)  # not for ever, since its holder may wait for an import that called us
    try:
        from raster._native.processor import call_exactly  # modules work out constants as they load

        return call_exactly(import_module, (f"raster.{module}",), {})
    finally:
        if in_turn:
            _loading.release()


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return _loaded(name)
    if name not in _HOMES:
        raise AttributeError(f"module 'raster' has no attribute {name!r}")
    value = globals()[name] = getattr(_loaded(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted({*__all__, *_MODULES, "__version__"})
