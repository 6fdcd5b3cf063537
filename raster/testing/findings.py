"""What has happened to a model whose views differ from its golden image, and where."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster.frame import Frame
from raster.scene.geometry import Geometry
from raster.scene.scene import Scene
from raster.testing.portrait import Pixels, backs, surface
from raster.testing.store import Facts
from raster.tools.compare import diagnosis
from raster.tools.compare.difference import extent_in_words, worst_pixel
from raster.tools.compare.samples import Samples

Points = NDArray[np.float64]


class View(NamedTuple):
    frame: Frame
    actual: Pixels
    expected: Pixels
    error: Samples


class Shape:
    """What tells a hole from a dent, and a move from a change, which pictures alone cannot."""

    def __init__(self, scene: Scene) -> None:
        middles = cache(_open_edges)  # instances share theirs
        self.open_edges = np.concatenate(
            [np.empty((0, 3))] + [m.pose.of_points(middles(m.prototype.geometry)) for m in scene.meshes]
        )
        self.faces, self.bounds = scene.instances.face_count, scene.bounds

    def facts(self) -> Facts:
        return {"faces": self.faces, "open_edges": len(self.open_edges), "bounds": self.bounds.tolist()}

    def has_new_hole(self, before: Facts) -> bool:
        """Faces are gone, and have left edges open. No pixel need show it."""
        return bool(self.faces < before["faces"] and len(self.open_edges) > before["open_edges"])


def findings(shape: Shape, before: Facts, views: Mapping[str, View]) -> list[str]:
    differing = {name: view for name, view in views.items() if view.error.any()}
    actual = np.concatenate([view.actual.reshape(-1, 3) for view in views.values()])
    expected = np.concatenate([view.expected.reshape(-1, 3) for view in views.values()])
    # Taking a face from the rim of an open mesh may also leave fewer edges open, but it covers no new pixel.
    rim_changed = shape.faces < before["faces"] and 0 < len(shape.open_edges) != before["open_edges"]
    has_hole = shape.has_new_hole(before) or (rim_changed and not (surface(actual) & ~surface(expected)).any())
    lines = [_hole(shape, before, differing) if has_hole else _kind_of_change(actual, expected)]
    is_local = sum(np.count_nonzero(view.error) for view in views.values()) < surface(expected).sum() / 10
    moved = np.abs(shape.bounds - before["bounds"]) > 1e-6 * np.ptp(before["bounds"], axis=0).max()
    # One vertex may push out one end of the bounds. Both ends of an axis tell of a move, however few pixels show it.
    if moved.all(axis=0).any() or (moved.any() and not is_local):
        now, then = (" to ".join(map(_shown, bounds)) for bounds in (shape.bounds, before["bounds"]))
        lines.append(f"it has moved or changed size: its bounds are {now}, and were {then}")
    # What shows through a hole is not at fault.
    return lines + [f"view {name}: {_place(view, with_faces=not has_hole)}" for name, view in differing.items()]


def _hole(shape: Shape, before: Facts, differing: Mapping[str, View]) -> str:
    """It is placed at the open edge that lies nearest to the worst pixel, over all the views."""
    misses = np.zeros(len(shape.open_edges))
    for view in differing.values():
        misses += np.abs(view.frame.camera.project(shape.open_edges)[0] - worst_pixel(view.error)).sum(axis=1)
    nearest = shape.open_edges[np.nan_to_num(misses, nan=np.inf).argmin()]
    place = f" near {_shown(nearest)}" if differing or not before["open_edges"] else ""
    return (
        f"the model has a hole{place}: it has {shape.faces:,} faces and {len(shape.open_edges):,} open edges, "
        f"and had {before['faces']:,} and {before['open_edges']:,}"
    )


def _kind_of_change(actual: Pixels, expected: Pixels) -> str:
    if (surface(actual) != surface(expected)).any():
        return "the outline changed"
    turned = backs(actual) != backs(expected)
    if turned.sum() > 0.9 * surface(expected).sum():
        return "the model is inside out: each face shows its other side"
    if turned.any():
        return "the outline is the same, but other back faces show: faces are turned over, or pass through others"
    return "the outline is the same, but the surface has another slope or colour"


def _place(view: View, with_faces: bool) -> str:
    place = f"{np.count_nonzero(view.error):,} px {extent_in_words(view.error)}"
    on_model = np.where(view.frame.mask, view.error, 0)
    if not with_faces or not on_model.any():
        return place
    point = view.frame.position.reshape(-1, 3)[on_model.argmax()]
    return f"{place}, most at {_shown(point)}, on {diagnosis.faces(view.frame, view.error, named=3)}"


def _shown(point: Points) -> str:
    return f"({', '.join(f'{value:.6g}' for value in point)})"


def _open_edges(geometry: Geometry) -> Points:
    """The middles of the edges that an odd number of faces have. Vertices at one place count as one."""
    places, numbers = np.unique(geometry.vertices + 0.0, axis=0, return_inverse=True)
    starts = numbers.ravel()[geometry.faces].astype(np.int64)
    ends = np.roll(starts, 1, axis=1)
    keys = (np.minimum(starts, ends) << 32 | np.maximum(starts, ends))[starts != ends]
    edges, counts = np.unique(keys, return_counts=True)
    edges = edges[counts % 2 == 1]
    return np.asarray((places[edges >> 32] + places[edges & 0xFFFFFFFF]) / 2)
