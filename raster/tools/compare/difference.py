"""The figures of a difference between two images."""

import math
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from raster._util import checks
from raster._util.color import has_levels
from raster.tools.compare.samples import Numbers, Samples


class Figures(TypedDict):
    """For JSON, which has no infinity: `psnr` is None for equal images, and so is `worst`."""

    changed: int
    max_error: float
    mean_error: float
    psnr: float | None
    worst: list[int] | None


class Difference:
    """Errors are in the images' own levels: up to 255, or 65535 for 16 bits.

    error: (H,W) the largest difference among each pixel's channels.
    changed: the number of pixels whose error is not 0.
    max_error: the largest of `error`, which is first met at the (x, y) in `worst`.
    mean_error: of the absolute difference, over all pixels and channels.
    psnr: in decibels, over the same; infinite for equal images.
    """

    @checks.entry_point
    def __init__(self, first: Numbers, second: Numbers) -> None:
        """Both have one shape and type, as `alike` returns them."""
        apart: Samples
        if has_levels(first):
            apart = np.maximum(first, second) - np.minimum(first, second)
            peak = float(np.iinfo(apart.dtype).max)
        else:
            apart = _numbers_apart(first, second)
            peak = float(np.abs(second[np.isfinite(second)]).max(initial=0)) or 1.0
        self.error: Numbers = apart[..., 0].copy()
        for channel in range(1, apart.shape[2]):  # ten times as fast as a maximum along so short an axis
            np.maximum(self.error, apart[..., channel], out=self.error)
        self.changed = int(np.count_nonzero(self.error))
        self.worst = x, y = worst_pixel(self.error)
        self.max_error: float = self.error[y, x].item()
        self.mean_error = float(apart.sum(dtype=np.float64)) / apart.size
        mean_square = float(np.einsum("ijk,ijk->", apart, apart, dtype=np.float64)) / apart.size
        self.psnr = 20 * math.log10(peak) - 10 * math.log10(mean_square) if mean_square else math.inf

    def figures(self) -> Figures:
        return {
            "changed": self.changed,
            "max_error": self.max_error,
            "mean_error": self.mean_error,
            "psnr": self.psnr if math.isfinite(self.psnr) else None,
            "worst": list(self.worst) if self.changed else None,
        }

    @checks.entry_point
    def __str__(self) -> str:
        if not self.changed:
            return "no pixel differs"
        return (
            f"{count_in_words(self.changed, self.error.size)}, max error {self.max_error:g} at {self.worst}, "
            f"mean {self.mean_error:.3g}, PSNR {self.psnr:.1f} dB"
        )

    def __repr__(self) -> str:
        return f"<Difference: {self}>"


def worst_pixel(error: Numbers) -> tuple[int, int]:
    """The (x, y) at which an (H,W) error first has its largest value."""
    y, x = divmod(int(error.argmax()), error.shape[1])
    return x, y


def extent_in_words(error: Numbers) -> str:
    """Of the pixels that have an error."""
    rows, columns = np.nonzero(error)
    return f"within x {columns.min()} to {columns.max()} and y {rows.min()} to {rows.max()}"


def count_in_words(changed: int, total: int) -> str:
    percent = np.format_float_positional(100 * changed / total, 3, fractional=False, trim="-")
    return f"{changed:,} of {total:,} pixels {'differs' if changed == 1 else 'differ'} ({percent}%)"


def _numbers_apart(first: Numbers, second: Numbers) -> NDArray[np.float64]:
    """NaN equals NaN, and is infinitely far from all else."""
    with np.errstate(invalid="ignore", over="ignore"):
        apart: NDArray[np.float64] = np.abs(np.subtract(first, second))
    apart[np.isnan(apart)] = np.inf
    apart[(first == second) | (np.isnan(first) & np.isnan(second))] = 0
    return apart
