"""A page on which pictures and labels are laid out."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from raster._util import checks
from raster.frame import lettering

PAPER, INK, FAINT, RULE = "#ffffff", "#1b1f24", "#59636e", "#d1d9e0"
LEFT, CENTER, RIGHT = 0, 0.5, 1  # the share of a text that lies before its x
GAP = 16  # pixels between things, and around them
CHECKER = 8  # the side of the squares that show through a transparent picture


class Board:
    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new("RGB", checks.image_size(width, height), PAPER)
        self.draw = ImageDraw.Draw(self.image)

    def picture(self, x: int, y: int, pixels: NDArray[np.uint8]) -> None:
        """Place (H,W,3) or (H,W,4) pixels by their top left corner, with a rule around them."""
        height, width = pixels.shape[:2]
        self.draw.rectangle((x - 1, y - 1, x + width, y + height), outline=RULE)
        self.image.paste(Image.fromarray(on_checker(pixels)), (x, y))

    def text(
        self, x: float, y: float, text: str, *, size: int = 15, ink: str = INK, align: float = LEFT, room: int = 0
    ) -> None:
        """One line, by its top. If it is wider than `room`, its start gives way, as a path's end says the most."""
        text = lettering.spelled(text[-room:] if room else text)  # no more letters fit than pixels
        if room and lettering.width(text, size) > room:
            while text and lettering.width(f"…{text}", size) > room:
                text = text[1:]
            text = f"…{text}"
        left = round(x - align * lettering.width(text, size))
        self.image.paste(ink, (left - size, round(y) - size - 1), Image.fromarray(lettering.coverage(text, size)))

    def pixels(self) -> NDArray[np.uint8]:
        return np.asarray(self.image)


def on_checker(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """(H,W,3) pixels, in which a checkerboard shows where they were transparent."""
    if pixels.shape[2] == 3:
        return pixels
    rows, columns = (np.arange(side) // CHECKER % 2 == 0 for side in pixels.shape[:2])
    board = np.where(rows[:, None] == columns, np.uint16(255), np.uint16(228))[..., None]
    alpha = pixels[..., 3:].astype(np.uint16)
    return np.asarray((pixels[..., :3] * alpha + board * (255 - alpha) + 127) // 255, np.uint8)
