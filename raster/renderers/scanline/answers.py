"""A frame's buffers never call a user's illumination function again, since later it may give other answers.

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

MOST_BYTES = 32  # that a frame keeps for each pixel: twice those of `linear` and `alpha`


class Answers:
    """The light of each batch of a frame's fragments. On one processor, every pass has the same batches in turn."""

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

    def are_bulky(self, size: tuple[int, int]) -> bool:
        return sum(part.nbytes for sums in self._sums or () for part in sums) > MOST_BYTES * size[0] * size[1]


def may_keep_answers(instances: Instances, options: RenderOptions) -> bool:
    """Only those for fragments, and if `linear` can wait. Layers have no bound on their fragments."""
    if not options.calls_user_function or options.shading != "phong" or "linear" in options.buffers:
        return False
    scene = scene_data(instances, threads.count(options.threads))
    return not (scene.translucent or scene.glass)
