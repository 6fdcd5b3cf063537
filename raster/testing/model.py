"""The golden image of a model: several views in a grid, from cameras that are stored with it."""

import os
from collections.abc import Iterable, Mapping

import numpy as np

from raster import formats, limits
from raster._util import checks
from raster.formats import foreign
from raster.scene.camera import Camera
from raster.scene.mesh import Mesh
from raster.scene.placed import Placed
from raster.scene.scene import Scene, SceneSource, as_scene
from raster.testing import cameras
from raster.testing.asserting import Allowance, ImageMismatch
from raster.testing.findings import Shape, View, findings
from raster.testing.portrait import ROUNDING, Pixels, cells, frame_of, portrait, surface
from raster.testing.store import Facts, Stored
from raster.tools.compare.difference import count_in_words
from raster.views import Views, named

SIZE = 256
# Three from above and three from below, as the corners of an octahedron lie. None looks along an axis, where flat
# faces would be edge on.
VIEWS = {
    "front above": (20, 35),
    "right above": (140, 35),
    "left above": (260, 35),
    "right below": (80, -35),
    "back below": (200, -35),
    "left below": (320, -35),
}


def is_model(subject: object) -> bool:
    if isinstance(subject, str | os.PathLike):
        return formats.is_model_name(os.fsdecode(subject))
    if isinstance(subject, list | tuple):
        return bool(subject) and is_model(subject[0])
    if isinstance(subject, Scene | Placed) or foreign.converter(subject) is not None:
        return True
    return hasattr(subject, "vertices") and hasattr(subject, "faces")


class Model:
    suffixes = (".png",)

    def __init__(self, source: SceneSource, views: Views, size: int | None) -> None:
        self._scene = as_scene(source).replace(background="white")
        self._shape = Shape(self._scene)
        self._size = checks.integer("size", SIZE if size is None else size, 1, limits.IMAGE_SIDE)
        self._views = named({name: Camera.orbit(*way) for name, way in VIEWS.items()} if views is None else views)
        _blank(camera.size or (self._size, self._size) for camera in self._views.values())  # refuses too many pixels
        # What the test asks for, whatever the model is: its cameras as they would stand around a fixed one.
        fixed = Scene(Mesh(np.eye(3), [(0, 1, 2)]))
        self._request: Facts = {"size": self._size, "views": None if views is None else self._placed(fixed)}

    def check(self, stored: Stored, allowance: Allowance) -> None:
        """Raise ImageMismatch unless the model looks as it did from the stored cameras."""
        __tracebackhide__ = True
        if stored.model is None or not self._fits(stored):
            cause = "it holds no cameras" if stored.model is None else "it has other views, or another size"
            raise ImageMismatch(f"the golden image is not one of these views: {cause}", self.image()[0], stored.array)
        placed = stored.model["cameras"]
        actual = self._drawn(placed)
        error = allowance._replace(tolerance=max(allowance.tolerance, ROUNDING)).error(actual, stored.array)
        changed = int(np.count_nonzero(error))
        if changed <= allowance.max_pixels and not (allowance.is_none and self._shape.has_new_hole(stored.model)):
            return
        views = {
            name: View(
                frame_of(self._scene, cameras.from_facts(facts), facts["size"]), actual[at], stored.array[at], error[at]
            )
            for (name, facts), at in zip(placed.items(), cells(_sizes(placed)), strict=True)
        }
        count = sum(view.error.any() for view in views.values())
        lines = [f"{count_in_words(changed, error.size)}, in {count} of {len(views)} views"]
        raise ImageMismatch("\n".join(lines + findings(self._shape, stored.model, views)), actual, stored.array, error)

    def image(self, stored: Stored | None = None) -> tuple[Pixels, Facts]:
        """A new golden image. It keeps the cameras of the `stored` one for as long as they frame the model."""
        facts = {"request": self._request, **self._shape.facts()}
        if stored is not None and stored.model is not None and self._fits(stored):
            pixels = self._drawn(placed := stored.model["cameras"])
            if all(_is_framed(pixels[at], stored.array[at]) for at in cells(_sizes(placed))):
                return pixels, facts | {"cameras": placed}
        return self._drawn(placed := self._placed(self._scene)), facts | {"cameras": placed}

    def _placed(self, scene: Scene) -> dict[str, Facts]:
        return {
            str(name): cameras.to_facts(frame_of(scene, camera, camera.size or (self._size, self._size)).camera)
            for name, camera in self._views.items()
        }

    def _drawn(self, placed: Mapping[str, Facts]) -> Pixels:
        grid = _blank(_sizes(placed))
        for facts, at in zip(placed.values(), cells(_sizes(placed)), strict=True):
            grid[at] = portrait(frame_of(self._scene, cameras.from_facts(facts), facts["size"]))
        return grid

    def _fits(self, stored: Stored) -> bool:
        """Whether it was made for the views that the test now asks for."""
        assert stored.model is not None
        ours, theirs = self._request["views"], stored.model["request"]["views"]
        if (
            stored.model["request"]["size"] != self._size
            or stored.array.shape != _blank(_sizes(stored.model["cameras"])).shape
        ):
            return False
        if ours is None or theirs is None:
            return ours is theirs
        return list(ours) == list(theirs) and all(cameras.are_alike(ours[name], theirs[name]) for name in ours)


def _sizes(placed: Mapping[str, Facts]) -> list[tuple[int, int]]:
    return [facts["size"] for facts in placed.values()]


def _blank(sizes: Iterable[tuple[int, int]]) -> Pixels:
    places = cells(list(sizes))
    width, height = checks.image_size(max(x.stop for _, x in places), max(y.stop for y, _ in places))
    return np.full((height, width, 3), 255, np.uint8)


def _is_framed(view: Pixels, before: Pixels) -> bool:
    """The model has not shrunk to half its area, nor reached a border that it did not."""
    now, then = surface(view), surface(before)
    beyond = now & ~then
    return bool(then.sum() / 2 <= now.sum() and beyond.sum() == beyond[1:-1, 1:-1].sum())
