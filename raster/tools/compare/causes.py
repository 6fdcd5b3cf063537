"""The simple faults that explain why two pictures differ, as sentences."""

from collections.abc import Mapping
from itertools import product

import numpy as np
from numpy.typing import NDArray

from raster._util.color import has_levels
from raster.frame import Frame
from raster.renderers.sampling import pixel_offsets
from raster.renderers.scanline.painting import Painter
from raster.scene.mesh import Mesh
from raster.tools.compare.changes import Indices
from raster.tools.compare.diagnosis import Mask, border_color, redrawn
from raster.tools.compare.difference import Difference
from raster.tools.compare.fitting import LEFT_BY_A_MOVE, explanations, spread
from raster.tools.compare.samples import Samples, alike

SUBPIXEL = 1 / 256  # corners snap to it, so a sample that near an edge may lie on it
LARGEST = 1e100  # of numbers that are squared and summed


def causes(pictures: Mapping[str, Samples], frames: Mapping[str, Frame]) -> list[str]:
    """For two pictures by name, which are `alike`. `frames` holds those of them that were rendered here."""
    (name, first), (other_name, second) = pictures.items()
    if not has_levels(first):
        first, second = (np.nan_to_num(a, posinf=0, neginf=0).clip(-LARGEST, LARGEST) for a in (first, second))
    error = Difference(first, second).error
    if not error.any():
        return []
    if has_levels(first):
        for low, high in (name, other_name), (other_name, name):
            if _is_truncated(pictures[low], pictures[high]):
                return [f"{low} is often one level below {high}, and seldom above: truncation in place of rounding"]
    found: list[str] = []
    for ours, theirs in (name, other_name), (other_name, name):
        if not found and ours in frames and isinstance(painter := frames[ours].source, Painter):
            if _differs_by_perspective(painter, pictures[ours], pictures[theirs]):
                linear, correct = (theirs, ours) if painter.options.perspective_correct else (ours, theirs)
                found.append(f"{linear} lacks the perspective correction of {correct}: it is linear across the screen")
            elif _differs_on_edges(frames[ours], painter, error):
                found.append("they differ where a sample lies exactly on an edge: they have different fill rules")
    changes = explanations(first, second, error > 0)
    return found + [sentence for change in changes for sentence in change.sentences(name, other_name)]


def _is_truncated(low: Samples, high: Samples) -> bool:
    """Truncation lowers about half of the values by 1. A few of them is something else, and so is all of many."""
    lowered = (low < high) & (high - low == 1)
    if np.count_nonzero(lowered) < 0.9 * np.count_nonzero(low != high) or not lowered.any():
        return False
    background, touched = border_color(high), lowered.any(axis=2)
    subject = np.ones_like(touched) if background is None else touched | (high != background).any(axis=2)
    values = high[subject]
    roundable = np.count_nonzero((values > 0) & (values < np.iinfo(high.dtype).max))
    is_offset = np.count_nonzero(lowered) > 0.95 * roundable and len(np.unique(values)) > 16
    left = Difference(low + lowered, high).mean_error * low.size
    return touched.sum() >= subject.sum() / 5 and not is_offset and bool(left < lowered.sum())


def _differs_by_perspective(painter: Painter, ours: Samples, theirs: Samples) -> bool:
    if not painter.camera.perspective:
        return False
    other_way = redrawn(painter, perspective_correct=not painter.options.perspective_correct).pixels()
    return Difference(*alike(other_way, theirs)).mean_error <= LEFT_BY_A_MOVE * Difference(ours, theirs).mean_error


def _differs_on_edges(frame: Frame, painter: Painter, error: Samples) -> bool:
    """Whether most of the error is at pixels with a sample on an edge of a face that shows there or beside them."""
    frame.compute(["face_id", "object_id"])
    y, x = np.divmod(spread(error > 0), error.shape[1])
    samples = np.stack([x, y], axis=1)[:, None] + (pixel_offsets(painter.options.samples) - 0.5)  # as `project` counts
    on_edge = np.zeros(len(x), bool)
    for down, right in product((-1, 0, 1), repeat=2):
        beside = (y + down).clip(0, error.shape[0] - 1), (x + right).clip(0, error.shape[1] - 1)
        on_edge |= _touch(samples, _corners(frame, painter, beside))
    weights = error[y, x].astype(np.float64)
    is_rare = np.count_nonzero(error > 1) <= np.count_nonzero(frame.face_id >= 0) / 2
    return bool(is_rare and weights[~on_edge].sum() <= LEFT_BY_A_MOVE * weights.sum())


def _corners(frame: Frame, painter: Painter, pixels: tuple[Indices, Indices]) -> NDArray[np.float64]:
    """(N,3,2) places in the picture of the corners of the faces at some pixels, and NaN where there is none."""
    faces = frame.face_id[pixels]
    owners = np.where(faces >= 0, frame.object_id[pixels], -1)  # a section's cap has an object, but no face
    corners = np.full((len(faces), 3, 2), np.nan)
    for owner in np.unique(owners[owners >= 0]):
        mesh = painter.scene.meshes[owner]
        if not isinstance(mesh, Mesh):
            continue
        points = mesh.geometry.vertices[mesh.faces[faces[owners == owner]].ravel()]
        corners[owners == owner] = frame.camera.project(mesh.pose.of_points(points))[0].reshape(-1, 3, 2)
    return corners


def _touch(samples: NDArray[np.float64], corners: NDArray[np.float64]) -> Mask:
    """For (N,S,2) samples and (N,3,2) triangles, whether any of the samples lies on an edge."""
    edges, to_sample = (np.roll(corners, -1, axis=1) - corners)[:, None], samples[:, :, None] - corners[:, None]
    with np.errstate(all="ignore"):
        along = ((to_sample * edges).sum(axis=3) / (edges * edges).sum(axis=3)).clip(0, 1)
        apart = np.abs(to_sample - along[..., None] * edges).max(axis=3)
    return np.asarray((apart <= SUBPIXEL).any(axis=(1, 2)))
