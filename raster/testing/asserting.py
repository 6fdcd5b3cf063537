"""`assert_image_equal`."""

import os
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._util import checks
from raster._util.color import has_levels
from raster._util.errors import RasterError
from raster.frame import Frame
from raster.testing.usage import USED_FILES
from raster.tools.compare import diagnosis
from raster.tools.compare.causes import causes
from raster.tools.compare.difference import Difference, count_in_words, extent_in_words, worst_pixel
from raster.tools.compare.samples import Numbers, Picture, Samples, alike, has_alpha, samples, size


class ImageMismatch(AssertionError):
    """`actual` and `expected` are (H,W,C) arrays, and `error` is (H,W), with 0 where a pixel passed.

    `expected` is None for a missing golden image, and `error` when the two cannot be subtracted.
    """

    def __init__(
        self,
        message: str,
        actual: Numbers | None = None,
        expected: Numbers | None = None,
        error: Numbers | None = None,
    ) -> None:
        super().__init__(message)
        self.actual, self.expected, self.error = actual, expected, error


class Allowance(NamedTuple):
    """How far two images may differ, as `assert_image_equal` describes."""

    tolerance: float
    max_pixels: int
    ignore: "Picture | None"

    @classmethod
    def checked(cls, tolerance: float, max_pixels: int, ignore: "Picture | None") -> "Allowance":
        most = checks.integer("max_pixels", max_pixels, 0, sys.maxsize)
        return cls(checks.number("tolerance", tolerance, 0), most, ignore)

    @property
    def is_none(self) -> bool:
        return not self.tolerance and not self.max_pixels and self.ignore is None

    def error(self, first: Samples, second: Samples) -> Samples:
        """(H,W), with 0 where a pixel passes. The two are `alike`."""
        error: Samples = Difference(first, second).error
        error[error <= self.tolerance] = 0
        if self.ignore is not None:
            error[_mask(self.ignore, first)] = 0
        return error


@checks.entry_point
def assert_image_equal(
    actual: Picture, expected: Picture, *, tolerance: float = 0, max_pixels: int = 0, ignore: "Picture | None" = None
) -> None:
    """Raise ImageMismatch, an AssertionError, unless two frames, image files, Pillow images or arrays are equal.

    Grey equals the same grey in RGB, an image with no alpha is opaque, and 8 bits against 16 are compared in 16. Colour
    under zero alpha counts, and NaN equals NaN. A 16-bit colour file is read as 8 bits, with a warning, and one with
    several frames is refused.

    Args:
        tolerance: how far a channel may be off: in levels, or in the array's own units for depths and the like.
        max_pixels: how many pixels may be further off than that.
        ignore: an (H,W) mask or an image, which is true or not black where anything goes.
    """
    __tracebackhide__ = True
    allowance = Allowance.checked(tolerance, max_pixels, ignore)
    USED_FILES.extend(os.path.abspath(one) for one in (actual, expected, ignore) if isinstance(one, str | os.PathLike))
    got, wanted = samples("actual", actual), samples("expected", expected)
    if got.shape[:2] != wanted.shape[:2]:
        raise ImageMismatch(f"the sizes differ: actual is {size(got)} and expected is {size(wanted)}", got, wanted)
    first, second = alike(got, wanted)
    error = allowance.error(first, second)
    if np.count_nonzero(error) <= allowance.max_pixels:
        return
    wrong = error > 0
    frames = {name: side for name, side in (("actual", actual), ("expected", expected)) if isinstance(side, Frame)}
    lines = _figures(first, second, error, allowance.tolerance, allowance.max_pixels)
    if has_levels(first):
        lines.append(diagnosis.kind_of_change(first, second, wrong, list(frames.values())))
    shown = {name: diagnosis.faces(frame, error) for name, frame in frames.items()}
    if len(shown) == 2 and shown["actual"] == shown["expected"]:
        shown = {"both": shown["actual"]}
    lines += [f"in {name}, they show {faces}" for name, faces in shown.items()]
    compared = first if ignore is None else np.where(_mask(ignore, first)[..., None], second, first)
    lines += [f"cause: {cause}" for cause in causes({"actual": compared, "expected": second}, frames)]
    raise ImageMismatch("\n".join(lines), got, wanted, error)


def _mask(ignore: Picture, image: Samples) -> NDArray[np.bool_]:
    mask = samples("ignore", ignore)
    if mask.shape[:2] != image.shape[:2]:
        raise RasterError(f"ignore is {size(mask)}, but the images are {size(image)}")
    marked = mask[..., :-1].any(axis=2) & (mask[..., -1] > 0) if has_alpha(mask) else mask.any(axis=2)
    return np.asarray(marked)


def _figures(actual: Samples, expected: Samples, error: NDArray[Any], tolerance: float, max_pixels: int) -> list[str]:
    errors, (x, y) = error[error != 0], worst_pixel(error)
    beyond = f" by more than {tolerance:g}" if tolerance else ""
    allowed = f", where {max_pixels:,} may" if max_pixels else ""
    got, wanted = (", ".join(f"{value:.9g}" for value in image[y, x].tolist()) for image in (actual, expected))
    return [
        f"{count_in_words(len(errors), error.size)}{beyond}{allowed}, {extent_in_words(error)}",
        f"the largest error is {error[y, x]:g}, at ({x}, {y}): actual ({got}), expected ({wanted}); "
        f"the mean error among them is {errors.mean(dtype=np.float64):.3g}",
    ]
