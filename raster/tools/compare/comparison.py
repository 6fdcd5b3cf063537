"""`Comparison`: pictures of one size, how far they differ, and why."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from raster import limits
from raster._util import checks
from raster._util.color import has_levels
from raster._util.errors import RasterError
from raster._util.files import FilePath
from raster._util.value import derived
from raster.frame import Frame, png, saving
from raster.tools.animation import FPS, FRAMES, Animation
from raster.tools.compare.causes import causes
from raster.tools.compare.diagnosis import kind_of_change
from raster.tools.compare.difference import Difference, Figures
from raster.tools.compare.heat import heat_map
from raster.tools.compare.samples import Numbers, alike
from raster.tools.compare.study import Study

if TYPE_CHECKING:
    from PIL.Image import Image


class ComparisonFigures(Figures):
    size: list[int]
    reference: str
    differences: dict[str, Figures]
    outline: str | None
    causes: list[str]
    note: str | None


class Comparison:
    """Pictures of one size, each measured against the last, as `compare` and `diff` return them.

    With three or more, the figures are those of the picture with the lowest PSNR.

    Attributes:
        difference: (H,W), the largest difference among each pixel's channels, in levels.
        changed: how many of those are not 0.
        max_error: the largest of them.
        mean_error: over all pixels and channels, background included.
        psnr: likewise, in dB; infinite for equal pictures.
        differences: those figures for each picture but the last, by its label.
        reference: the label of the last.
        frames: the Frame of each mode; empty for `diff`.
        scene: what `compare` drew, with any lights and material that it chose; None for `diff`.
        note: what explains the result, such as that the model is faceted, or None.
    """

    @checks.entry_point
    def __init__(
        self, pictures: Mapping[str, Numbers], frames: Mapping[str, Frame], study: Study | None = None
    ) -> None:
        self._pictures, self._frames, self._study = dict(pictures), frames, study
        self.frames = dict(frames) if study else {}
        self.scene = study.scene if study else None
        self.note: str | None = None
        *others, self.reference = pictures
        self.differences = {name: Difference(*alike(pictures[name], pictures[self.reference])) for name in others}
        self._furthest = min(others, key=lambda name: self.differences[name].psnr)
        furthest = self.differences[self._furthest]
        self.difference: Numbers = furthest.error
        self.changed, self.max_error = furthest.changed, furthest.max_error
        self.mean_error, self.psnr = furthest.mean_error, furthest.psnr

    @derived
    def causes(self) -> list[str]:
        """A sentence for each simple change that explains most of the difference. Empty if none does.

        They are a flip, a shift by whole or half pixels, swapped channels, the sRGB encoding and truncation for
        rounding; and, where a picture is a rasterized frame, perspective correction and the fill rule.
        """
        return causes(self._pair(), self._frames)

    @derived
    def outline(self) -> str | None:
        """Whether the outline, the background or only the shading changed. None for equal pictures, and for numbers."""
        first, second = (pair := self._pair()).values()
        if not self.changed or not has_levels(first):
            return None
        return kind_of_change(first, second, self.difference > 0, [self._frames[n] for n in pair if n in self._frames])

    def figures(self) -> ComparisonFigures:
        """All the figures, as `--json` prints them. An infinite PSNR is None."""
        height, width = self.difference.shape
        return {
            "size": [width, height],
            "reference": self.reference,
            **self.differences[self._furthest].figures(),
            "differences": {name: difference.figures() for name, difference in self.differences.items()},
            "outline": self.outline,
            "causes": self.causes,
            "note": self.note,
        }

    def lines(self) -> list[str]:
        """What `print` shows. Modes mostly share their outline, so only `diff` tells of it."""
        lines = [f"{name} against {self.reference}: {found}" for name, found in self.differences.items()]
        lines += [self.outline] if self._study is None and self.outline else []
        return lines + [f"cause: {cause}" for cause in self.causes] + ([f"note: {self.note}"] if self.note else [])

    @checks.entry_point
    def to_image(self, *, scanline: int | bool | None = None) -> "Image":
        """The sheet: the pictures, heat maps with their scale, a zoom on the place that differs most, and figures.

        Pictures over 1,024 pixels a side are reduced, and a heat map by its maximum, so that one wrong pixel shows.

        Args:
            scanline: a row along which to plot the Rec. 709 luma of each picture's levels; True is the row through
                that place.
        """
        from PIL import Image

        return Image.fromarray(self._sheet(scanline))

    @checks.entry_point
    def save(self, path: FilePath, *, scanline: int | bool | None = None) -> None:
        """Write the sheet of `to_image`, in the format that the extension names."""
        saving.picture_format(path)
        saving.write_picture(path, self._sheet(scanline))

    @checks.entry_point
    def save_turning(
        self, path: FilePath, *, frames: int = FRAMES, fps: float = FPS, progress: Callable[[], object] = lambda: None
    ) -> None:
        """Write the modes and their difference as the model turns under the lights, as `Turntable.save` writes."""
        from raster.tools.sheet import captioned

        if (study := self._study) is None:
            raise RasterError("only compare has a model to turn, and diff has none")
        count, camera = checks.integer("frames", frames, 1, limits.VIEWS), study.steady_camera()
        top = self.max_error or 255  # one scale for the whole turn

        def picture(number: int) -> NDArray[np.uint8]:
            pixels = {label: frame.pixels() for label, frame in study.turned(camera, 360 * number / count).items()}
            error = Difference(*alike(pixels[self._furthest], pixels[self.reference])).error
            panels = [*pixels.items(), (f"{self._furthest} against {self.reference}, 0 to {top}", heat_map(error, top))]
            return np.asarray(captioned(panels, len(panels), max(error.shape)))

        Animation(picture, count, transparent=False).save(path, fps, progress)

    def _pair(self) -> dict[str, Numbers]:
        names = self._furthest, self.reference
        return dict(zip(names, alike(*(self._pictures[name] for name in names)), strict=True))

    def _sheet(self, scanline: int | bool | None = None) -> NDArray[np.uint8]:
        from raster.tools.compare import sheet

        if not isinstance(scanline, bool | None):
            scanline = checks.integer("scanline", scanline, 0, len(self.difference) - 1)
        row = None if scanline is False else scanline
        return sheet.draw(self._pictures, self.differences, self.difference, self.lines(), row)

    @checks.entry_point
    def _repr_png_(self) -> bytes:
        return png.encoded(self._sheet())

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self._pictures)}: {self.differences[self._furthest]}>"
