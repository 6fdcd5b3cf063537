"""Decoded images, and the mip-maps that can be made of them. Kernels build each part when it is first sampled."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native.mipmaps import FULL_TEXEL, AtlasData, PyramidData, SourceData
from raster._native.modes import Content
from raster._util.color import ColorSpace, srgb_levels, srgb_to_linear
from raster._util.recent import Recent
from raster._util.value import Value, derived

BUMP_HEIGHT = 0.01  # white stands this share of the image's width above black
ZERO = FULL_TEXEL // 2  # the texel of 0, in maps whose values have a sign
TIE = 0.01  # of a texel's unit: a cutoff that was meant to equal a level, and was rounded to float32, still does
LUMINANCE = -1  # as a channel's number


class Pyramid(NamedTuple):
    """A mip-map, in which each of three channels stands for texel × scale + bias."""

    data: PyramidData
    scale: tuple[float, ...]
    bias: tuple[float, ...] = (0, 0, 0)
    holds_coverage: bool = False  # where it is minified, its texels are finished opacities
    channel: int = 0  # the one to read, for a map of one value

    def times(self, gain: tuple[float, float, float], bias: float) -> "Pyramid":
        return self._replace(
            scale=tuple(s * g for s, g in zip(self.scale, gain, strict=True)),
            bias=tuple(b * g + bias for b, g in zip(self.bias, gain, strict=True)),
        )


class Texels(Value):
    """An image from `images.pixels`, and each pyramid that has been asked of it.

    A `channel` is "r", "g", "b", "a" or "l" (luminance). None is alpha if there is one, and else luminance.
    """

    image: NDArray[Any]

    def __init__(self, image: NDArray[Any]) -> None:
        self._set(image=image)

    @property
    def has_alpha(self) -> bool:
        return self.image.shape[2] in (2, 4)

    def colors(self, space: ColorSpace | None = None) -> Pyramid:
        """Linear RGB, from an image in `space`: by default sRGB for levels, and linear for floats."""
        space = space or ("linear" if self._top == 1 else "srgb")

        def make() -> Pyramid:
            steps = FULL_TEXEL if self._top == 1 else self._top  # the kernel rounds floats to these
            peaks = linear_peaks = [self._peak(self._number(channel)) for channel in "rgb"]
            if space == "linear":
                curve = _straight_curve(steps)
            elif max(peaks) == 1:
                curve = _srgb_curve(steps)
            else:  # one curve serves all three channels, so they share a peak
                linear = srgb_to_linear(np.arange(steps + 1) / steps * max(peaks))
                peaks, linear_peaks, curve = [max(peaks)] * 3, [float(linear[-1])] * 3, _as_texels(linear / linear[-1])
            source = SourceData(self.image, Content.COLOR_CONTENT, curve=curve, gain=[FULL_TEXEL / p for p in peaks])
            return Pyramid(PyramidData(source), tuple(peak / FULL_TEXEL for peak in linear_peaks))

        return self._pyramid(("colors", space), make)

    def values(self, channel: str | None) -> Pyramid:
        """One channel as plain data."""

        def make() -> Pyramid:
            peak = self._peak(self._number(channel))
            return Pyramid(PyramidData(self._value_source(channel, 1 / peak, 0)), (peak / FULL_TEXEL,) * 3)

        return self._pyramid(("values", self._number(channel)), make)

    def packed_values(self, channel: str | None) -> Pyramid:
        """`values`, for an image that may pack three maps, as glTF's do: one look-up then serves them all."""
        if channel in ("r", "g", "b") and self.image.shape[2] >= 3:
            return self.colors("linear")._replace(channel="rgb".index(channel))
        return self.values(channel or "l")

    def coverage(self, channel: str | None, gain: float, bias: float) -> Pyramid:
        """The opacity value × gain + bias. It is clipped to 0..1 before averaging, or a sharp cut-out would shrink."""
        values = self.values(channel)
        plain = values.times((gain,) * 3, bias)
        if (gain, bias, values.scale[0]) == (1, 0, 1 / FULL_TEXEL):
            return plain
        clipped = self._variants.get(
            (values.data, gain, bias), lambda: PyramidData(self._value_source(channel, gain, bias), base=values.data)
        )
        return plain._replace(data=clipped, holds_coverage=True)

    def mask(self, channel: str | None, gain: float, bias: float, cutoff: float) -> Pyramid:
        """The `coverage` that is 1 where value × gain + bias is at least `cutoff`, and else 0.

        Filtered texels are whole numbers, so a ramp from one of those to the next is a step.
        """
        if gain == 0:
            return self.coverage(channel, 0, float(bias >= cutoff))
        step = math.copysign(self.values(channel).scale[0], gain)
        level = min(max((cutoff - bias) / gain / step, -2.0 * FULL_TEXEL), 2.0 * FULL_TEXEL)
        return self.coverage(channel, 1 / step, 1 - math.ceil(level - TIE))

    def normals(self) -> Pyramid:
        """Tangent-space normals."""

        def make() -> Pyramid:
            curve = _straight_curve(FULL_TEXEL) if self._top == 1 else _normal_curve(self._top)
            source = SourceData(self.image, Content.COLOR_CONTENT, curve=curve, gain=(FULL_TEXEL,) * 3)
            return _signed(source, 1, int(curve[len(curve) // 2]))

        return self._pyramid(("normals",), make)

    def slopes(self, channel: str | None, repeats: tuple[bool, bool]) -> Pyramid:
        """(−∂h/∂u, −∂h/∂v, 1): the unnormalised tangent-space normals of a height map, by central differences."""
        number = self._number(channel or "l")

        def source(gain: float) -> SourceData:
            gains = (0 if number is None else gain,) * 3
            return SourceData(
                self.image, Content.SLOPE_CONTENT, channel=number or 0, gain=gains, bias=ZERO, repeats=repeats
            )

        def make() -> Pyramid:
            # Finer heights than bytes need the whole range of a texel for the drops that they really have.
            drop = 255 if self._top == 255 else max(source(0).greatest_drop(), 1e-9)
            return _signed(source(ZERO / drop), drop / self._top * BUMP_HEIGHT * self.image.shape[1] / 2)

        return self._pyramid(("slopes", number, repeats), make)

    def weighted(self, pyramid: PyramidData, opacity: SourceData | None, atlas: AtlasData | None) -> PyramidData:
        """One of this image's pyramids, with each texel counted by its opacity, and only if it is in the atlas."""
        if opacity is None and atlas is None:
            return pyramid
        base = pyramid if atlas is None else self.weighted(pyramid, opacity, None)
        return self._variants.get(
            (pyramid, opacity, atlas), lambda: PyramidData(pyramid.source, base=base, opacity=opacity, atlas=atlas)
        )

    def extremes(self, channel: str | None) -> tuple[float, float]:
        """Bounds of the channel's values."""
        number = self._number(channel)
        if number is None:
            return 1, 1
        if number not in self._extremes:
            plane = np.ascontiguousarray(self._plane(number))
            self._extremes[number] = max(float(plane.min()) / self._top, 0), max(float(plane.max()) / self._top, 0)
        return self._extremes[number]

    @property
    def _top(self) -> int:
        return 1 if self.image.dtype.kind == "f" else int(np.iinfo(self.image.dtype).max)

    def _number(self, channel: str | None) -> int | None:
        """None for an alpha that the image lacks."""
        if channel == "a" or (channel is None and self.has_alpha):
            return self.image.shape[2] - 1 if self.has_alpha else None
        if self.image.shape[2] < 3:
            return 0
        return LUMINANCE if channel is None or channel == "l" else "rgb".index(channel)

    def _plane(self, number: int) -> NDArray[Any]:
        return self.image[..., :3] if number == LUMINANCE else self.image[..., number]

    def _peak(self, number: int | None) -> float:
        """The value that the greatest texel stands for."""
        return 1 if self._top > 1 or number is None else max(float(self._plane(number).max()), 1)

    def _value_source(self, channel: str | None, gain: float, bias: float) -> SourceData:
        number = self._number(channel)
        if number is None:
            number, gain, bias = 0, 0, gain + bias
        gains = (gain * FULL_TEXEL / self._top,) * 3
        return SourceData(self.image, Content.VALUE_CONTENT, channel=number, gain=gains, bias=bias * FULL_TEXEL)

    @derived
    def _extremes(self) -> dict[int, tuple[float, float]]:
        return {}

    @derived
    def _pyramids(self) -> dict[tuple[object, ...], Pyramid]:
        return {}

    @derived
    def _variants(self) -> Recent[PyramidData]:
        return Recent()

    def _pyramid(self, key: tuple[object, ...], make: Callable[[], Pyramid]) -> Pyramid:
        return self._pyramids.get(key) or self._pyramids.setdefault(key, make())


def _signed(source: SourceData, steepest: float, zero: int = ZERO) -> Pyramid:
    """With x and y up to ±`steepest`, and z up to 1."""
    scale = (np.array([steepest, steepest, 1], np.float32) / np.float32(FULL_TEXEL - zero)).tolist()
    return Pyramid(PyramidData(source), tuple(scale), tuple(-zero * part for part in scale))


def _as_texels(values: NDArray[Any]) -> NDArray[np.uint16]:
    return np.asarray(values * FULL_TEXEL + 0.5, np.uint16)


@cache
def _straight_curve(top: int) -> NDArray[np.uint16]:
    return _as_texels(np.arange(top + 1) / top)


@cache
def _srgb_curve(top: int) -> NDArray[np.uint16]:
    return _as_texels(srgb_levels(top))


@cache
def _normal_curve(top: int) -> NDArray[np.uint16]:
    """Level 128 of 255 is exactly 0, as the tools that write such maps mean it. So level 1 is −1, and 0 is too."""
    return _as_texels(np.arange(top + 1).clip(1) / top)
