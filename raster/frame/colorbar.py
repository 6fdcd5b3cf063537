"""A colour bar with round ticks and a label, drawn into a frame's pictures."""

import math
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._util.color import RGB, linear_to_srgb
from raster._util.errors import RasterError
from raster.frame import lettering
from raster.frame.canvas import Encoding
from raster.scene.scalars import ColorScale

EMS = 34  # to the picture's shorter side
LEAST_EM, GREATEST_EM = 9, 200  # pixels
LENGTH = 0.64  # of the bar, as a share of the picture's height
DIGIT_HEIGHT = 0.64  # ems
DARK_INK, MIDDLE_GREY, LIGHT_INK = 0.012, 0.18, 0.9  # linear
PLATE = 0.88  # the opacity of the plate behind a bar that has to cover some of the model


class Layout(NamedTuple):
    """Of a strip as tall as the picture, in pixels."""

    ink: NDArray[np.uint8]  # (H,W) coverage of the frame, the ticks and the text
    rows: slice  # of the bar's colours
    columns: slice
    nan_rows: slice  # of the swatch below it; empty if there is none
    used: slice  # the rows that anything reaches

    @property
    def width(self) -> int:
        return int(self.ink.shape[1])


def ticks(low: float, high: float, most: int) -> list[Decimal]:
    """The multiples, within a range, of the least of 1, 2 or 5 × 10ⁿ that has no more than `most` of them."""
    start, end = Fraction(low), Fraction(high)
    slack = (end - start) / 1_000_000  # 0.3 is a round end, though its float lies just below it
    first_power = Decimal(f"{high - low:e}").adjusted() - 2
    for power in count(first_power):
        for digit in 1, 2, 5:
            step = digit * Fraction(10) ** power
            first, last = math.ceil((start - slack) / step), math.floor((end + slack) / step)
            if last - first < most:
                return [Decimal(f"{digit * multiple}e{power}") for multiple in range(first, last + 1)]
    raise AssertionError


def tick_labels(values: list[Decimal]) -> list[str]:
    """With one number of decimals, or if they are very large or small, with one exponent."""
    power = max((value.adjusted() for value in values if value), default=0)
    if -4 < power < 6:
        texts = [f"{value:f}" for value in values]
    else:
        texts = [f"{value.scaleb(-power):f}e{power}" if value else "0" for value in values]
    return [text.replace("-", "−") for text in texts]


@lru_cache(4)
def laid_out(size: tuple[int, int], low: float, high: float, label: str, has_nan: bool) -> Layout:
    """From left to right: the bar, its ticks, their numbers, and the label, which reads upwards."""
    (picture_width, height), em = size, min(max(round(min(size) / EMS), LEAST_EM), GREATEST_EM)
    length, rule = round(LENGTH * height), max(1, round(em / 16))
    top, left = (height - length) // 2, em // 2
    right, bottom = left + round(1.1 * em), top + length
    values = ticks(low, high, min(max(length // (2 * em), 4), 8))
    numbers, label = tick_labels(values), _shortened(label, em, height - em)
    numbers_left = right + round(0.6 * em)
    label_left = (
        numbers_left + math.ceil(max(lettering.width(text, em) for text in [*numbers, "NaN" * has_nan])) + em // 2
    )
    width = label_left + (round(1.7 * em) if label else em // 2)
    if height < 6 * em or picture_width < width + 2 * em:
        raise RasterError(f"a picture of {picture_width}x{height} is too small for its colorbar")

    ink, first, last = np.zeros((height, width), np.uint8), top - em, bottom + em
    rows, nan_rows = slice(top, bottom), slice(bottom + em, bottom + em + has_nan * (right - left))
    for box in [rows, nan_rows][: 1 + has_nan]:
        ink[box.start - rule : box.stop + rule, left - rule : right + rule] = 255

    def write(text: str, middle: float) -> None:
        _stamp(ink, lettering.coverage(text, em), numbers_left - em, round(middle + DIGIT_HEIGHT * em / 2) - 2 * em)

    if has_nan:
        write("NaN", (nan_rows.start + nan_rows.stop) / 2)
        last = nan_rows.stop + em // 2
    for value, text in zip(values, numbers, strict=True):
        share = float((Fraction(value) - Fraction(low)) / (Fraction(high) - Fraction(low)))
        y = round(bottom - share * (length + rule))
        ink[y : y + rule, right : right + round(0.35 * em)] = 255
        write(text, y + rule / 2)
    if label:
        letters, start = np.rot90(lettering.coverage(label, em)), round((height + lettering.width(label, em)) / 2)
        _stamp(ink, letters, label_left - em - em // 8, start + em - len(letters))
        first, last = min(first, height - start - em // 2), max(last, start + em // 2)
    return Layout(ink, rows, slice(left, right), nan_rows, slice(max(first, 0), min(last, height)))


def draw(
    images: Mapping[str, NDArray[Any]],
    layout: Layout,
    scale: ColorScale,
    *,
    left: int,
    paper: RGB,
    plate: bool,
    transparent: bool,
    encoding: Encoding,
) -> None:
    """Into "alpha", and whichever of "color" and "linear" there are.

    paper: the colour around the bar, from which the ink is chosen. With `plate`, it is laid under the bar.
    """
    # Few colours are drawn, so each is encoded once, and a pixel holds its number among them.
    ink = (DARK_INK if sum(paper) > 3 * MIDDLE_GREY else LIGHT_INK,) * 3
    length = layout.rows.stop - layout.rows.start
    steps = (2 * np.arange(length)[::-1] + 1) * len(scale.colors) // (2 * length)
    light = np.vstack([[ink, paper, scale.nan_color or ink], scale.colors[steps]]).astype(np.float32)
    levels = np.floor((linear_to_srgb(light) if encoding == "srgb" else light).clip(0, 1) * 255 + 0.5)
    numbers = np.zeros(layout.ink.shape, np.intp)
    numbers[layout.nan_rows, layout.columns], numbers[layout.rows, layout.columns] = 2, 3 + np.arange(length)[:, None]

    layers = [(numbers[layout.used], layout.ink[layout.used] / np.float32(255))]
    if plate:
        layers.insert(0, (np.ones_like(layers[0][0]), np.full_like(layers[0][1], PLATE)))
    strip = {name: image[layout.used, left : left + layout.width] for name, image in images.items()}
    for numbers, cover in layers:
        at = np.nonzero(cover)
        strip["alpha"][at] += cover[at] * (1 - strip["alpha"][at])
        share = (cover[at] / strip["alpha"][at] if transparent else cover[at])[:, None]  # alpha is straight
        # Levels are blended as they are encoded, which is what gives a font its intended weight.
        for name, palette, rounding in ("linear", light, 0), ("color", levels, 0.5):
            if name in strip:
                strip[name][at] = strip[name][at] * (1 - share) + palette[numbers[at]] * share + rounding


def _shortened(label: str, em: int, room: int) -> str:
    text = lettering.spelled(label)
    if lettering.width(text, em) <= room:
        return text
    while text and lettering.width(f"{text}…", em) > room:
        text = text[:-1]
    return f"{text}…"


def _stamp(ink: NDArray[np.uint8], letters: NDArray[np.uint8], x: int, y: int) -> None:
    """By their top left corner, which may lie outside."""
    letters, x, y = letters[max(-y, 0) :, max(-x, 0) :], max(x, 0), max(y, 0)
    part = ink[y : y + letters.shape[0], x : x + letters.shape[1]]
    np.maximum(part, letters[: part.shape[0], : part.shape[1]], out=part)
