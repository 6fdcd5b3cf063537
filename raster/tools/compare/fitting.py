"""Which of the simple changes explain the difference between two pictures.

Each is tried on a sample of the pixels that differ, and those that do well there are measured on all pixels.
"""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._util.color import has_levels
from raster.tools.compare.changes import FLIPS, Indices, Move, Recoloring, channel_orders, curves
from raster.tools.compare.diagnosis import Mask, border_color
from raster.tools.compare.samples import Samples

SAMPLE, CHUNK = 2048, 1 << 16  # pixels
# The share of the error that an explanation may leave. Any darkening is somewhat like the sRGB curve, so less of that.
LEFT_BY_A_MOVE, LEFT_BY_A_RECOLORING = 0.25, 0.12
# Half a pixel's shift moves every other pixel of a hard edge, so the mean of neighbours leaves half the squared error.
SQUARES_LEFT = 0.7
STILL = Move()
HALF_STEPS = (-1, -0.5, 0, 0.5, 1)
LAGS = 4  # tried along each axis: the band that a shift uncovers has an edge of its own, which may line up best


class Change(NamedTuple):
    move: Move = STILL
    recoloring: Recoloring | None = None

    def sentences(self, first: str, second: str) -> list[str]:
        recolored = [self.recoloring.words.format(first=first, second=second)] if self.recoloring else []
        return self.move.sentences(first, second) + recolored


class Fit(NamedTuple):
    """Sums over the values that a change does not bring in from outside the picture."""

    values: float
    before: float  # the absolute error without the change
    after: float  # and with it. A value that lies between its sources has none.
    squares_before: float
    squares_after: float  # from the mean of the sources


def explanations(first: Samples, second: Samples, differing: Mask) -> list[Change]:
    """The changes to `second` that each give nearly `first`; or else the best pair of changes that does."""
    pair = _Pair(first, second, differing)
    flips, shift = [Move(*flip) for flip in FLIPS], pair.best_shift(STILL)
    orders, encodings = channel_orders(first), curves(first)
    kinds = (
        [Change(flip) for flip in flips],
        [Change(shift)],
        [Change(STILL, order) for order in orders],
        [Change(STILL, curve) for curve in encodings],
    )
    if found := [best for kind in kinds if (best := pair.best(kind))]:
        least = min(left for left, _ in found)
        return [change for left, change in found if left <= 2 * least + 0.02]  # a far worse one is a coincidence
    moves = dict.fromkeys([*flips, shift, *map(pair.best_shift, flips)])
    best = pair.best(Change(*both) for both in product(moves, [None, *orders, *encodings]))
    return [best[1]] if best else []


def spread(mask: Mask) -> Indices:
    """The flat indices of up to SAMPLE of a mask's pixels, evenly through it."""
    indices = np.flatnonzero(mask)
    return indices if len(indices) <= SAMPLE else indices[np.arange(SAMPLE) * len(indices) // SAMPLE]


class _Pair:
    def __init__(self, first: Samples, second: Samples, differing: Mask) -> None:
        self.height, self.width, channels = first.shape
        self.first, self.second = first.reshape(-1, channels), second.reshape(-1, channels)
        self.differing = spread(differing)
        self.variance = float(self.first.var(axis=0).mean())
        self.rounding = 1 if has_levels(first) else 0
        ours, theirs = border_color(first), border_color(second)
        self.background = ours if ours is not None and theirs is not None and (ours == theirs).all() else None
        edges = _edges(first)
        self.busy = spread(differing | _beside(edges[0]) | _beside(edges[1].T).T)
        self.profiles = _profiles(edges), _profiles(_edges(second))

    def best(self, changes: Iterable[Change]) -> tuple[float, Change] | None:
        """The one that explains the most, if any explains enough, with the share of the error that it leaves."""
        tried = [(self._fit(change, self.differing), change) for change in changes]
        hopeful = sorted((t for t in tried if t[0].after < t[0].before / 2), key=lambda t: t[0].squares_after)
        found = [(left, change) for _, change in hopeful[:3] if (left := self._left(change)) is not None]
        return min(found, key=lambda one: one[0], default=None)

    def best_shift(self, flip: Move) -> Move:
        """Among those near none, and near the best of those that line up the pictures' edges."""
        (rows, columns), (other_rows, other_columns) = self.profiles
        downs = _lags(rows, other_rows[:: -1 if flip.flip_y else 1])
        rights = _lags(columns, other_columns[:: -1 if flip.flip_x else 1])

        def cost(move: Move) -> tuple[float, float, Move]:
            fit = self._fit(Change(move), self.busy)
            return fit.squares_after / fit.values if fit.values else np.inf, abs(move.down) + abs(move.right), move

        lined_up = min((flip._replace(down=y, right=x) for y, x in product(downs, rights)), key=cost)
        near = product((flip, lined_up), HALF_STEPS, HALF_STEPS)
        return min({move._replace(down=move.down + dy, right=move.right + dx) for move, dy, dx in near}, key=cost)

    def _left(self, change: Change) -> float | None:
        count = len(self.first)
        chunks = [np.arange(start, min(count, start + CHUNK)) for start in range(0, count, CHUNK)]
        fit = Fit(*np.sum([self._fit(change, chunk) for chunk in chunks], axis=0).tolist())
        on_sample, whole = self._fit(change, self.differing), self._fit(Change(), self.differing)
        explains = (
            on_sample.before >= whole.before / 2  # and does not just push the difference out of the picture
            and fit.after <= fit.before * (LEFT_BY_A_RECOLORING if change.recoloring else LEFT_BY_A_MOVE)
            and fit.squares_after <= fit.squares_before * SQUARES_LEFT
            and fit.squares_after <= fit.values * max(self.variance / 4, self.rounding)  # better than a plain colour
            and (self.variance > 0 or change.move == STILL)
        )
        return fit.after / fit.before if explains else None

    def _fit(self, change: Change, pixels: Indices) -> Fit:
        places = change.move.sources(*np.divmod(pixels, self.width), self.height, self.width)
        inside = np.all([(y >= 0) & (y < self.height) & (x >= 0) & (x < self.width) for y, x in places], axis=0)
        sources = np.array([self._recolored(change, (y * self.width + x)[inside]) for y, x in places], np.float64)
        wanted = self.first.take(pixels[inside], axis=0).astype(np.float64)
        before, after = wanted - self.second.take(pixels[inside], axis=0), wanted - sources.mean(axis=0)
        beyond = wanted - wanted.clip(sources.min(axis=0), sources.max(axis=0))
        return Fit(wanted.size, np.abs(before).sum(), np.abs(beyond).sum(), (before**2).sum(), (after**2).sum())

    def _recolored(self, change: Change, pixels: Indices) -> Samples:
        """A background that both pictures share was filled in as bytes, and is left alone."""
        values = self.second.take(pixels, axis=0)
        if change.recoloring is None:
            return values
        kept = self.background is not None and (values == self.background).all(axis=1, keepdims=True)
        return np.where(kept, values, change.recoloring.apply(values))


def _edges(image: Samples) -> tuple[Samples, Samples]:
    """The steps in brightness from row to row, and from column to column."""
    grey = np.einsum("ijk->ij", image, dtype=np.float32 if has_levels(image) else np.float64)
    return np.abs(np.diff(grey, axis=0)), np.abs(np.diff(grey, axis=1))


def _beside(steps: Samples) -> Mask:
    """The pixels above and below a step between rows."""
    padded = np.pad(steps > 0, [(1, 1), (0, 0)])
    return np.asarray(padded[1:] | padded[:-1])


def _profiles(edges: tuple[Samples, Samples]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    return edges[0].sum(axis=1, dtype=np.float64), edges[1].sum(axis=0, dtype=np.float64)


def _lags(first: NDArray[np.float64], second: NDArray[np.float64]) -> list[int]:
    """How far `second` may move, up to half its length, to be like `first`: the highest peaks of their correlation."""
    if not (reach := len(first) // 2):
        return [0]
    likeness = np.correlate(np.pad(first - first.mean(), reach), second - second.mean())
    beside = np.pad(likeness, 1, constant_values=-np.inf)
    peaks = np.flatnonzero((likeness >= beside[:-2]) & (likeness >= beside[2:]))
    return [int(peak) - reach for peak in peaks[np.argsort(-likeness[peaks], kind="stable")[:LAGS]]]
