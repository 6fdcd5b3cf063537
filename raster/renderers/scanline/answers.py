"""A user's illumination function is called only during `render`, since later it may give other answers.

So a frame either paints all its pictures at once, or keeps the answers and paints the rest from those.
"""

from collections.abc import Callable

from raster._util import threads
from raster.illumination.reflection import LightSums
from raster.renderers.prepared import scene_data
from raster.renderers.scanline.kernels import rasterizer
from raster.renderers.scanline.options import RenderOptions
from raster.scene.instances import Instances

FragmentLight = Callable[[rasterizer.Fragments], LightSums]


class Answers:
    """The light of each batch of a frame's fragments. Every pass over that frame has the same batches, in one order."""

    def __init__(self) -> None:
        self._sums: list[LightSums] | None = None

    def for_pass(self, light: FragmentLight) -> FragmentLight:
        """The first pass asks `light`, and the others do not."""
        if self._sums is not None:
            waiting = iter(self._sums)
            return lambda _: next(waiting)
        kept = self._sums = []

        def ask_and_keep(fragments: rasterizer.Fragments) -> LightSums:
            kept.append(light(fragments))
            return kept[-1]

        return ask_and_keep

    def __reduce__(self) -> tuple[type["Answers"], tuple[()]]:
        """Another processor has other batches, so a frame paints its pictures before it is pickled."""
        return Answers, ()


def may_keep_answers(instances: Instances, options: RenderOptions) -> bool:
    """Layers have no bound on their fragments, and the light of vertices is not kept."""
    if not options.calls_user_function or options.shading != "phong" or "linear" in options.buffers:
        return False
    scene = scene_data(instances, threads.count(options.threads))
    return not (scene.translucent or scene.glass)
