"""Pictures side by side, with their names."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from raster import limits
from raster._util import checks
from raster._util.errors import RasterError
from raster.tools.compare.samples import Picture, samples, viewable

if TYPE_CHECKING:
    from PIL.Image import Image

CAPTION = 22  # pixels below a picture


@checks.entry_point
def contact_sheet(
    pictures: Iterable[Picture] | Mapping[str, Picture], *, columns: int | None = None, cell: int = 512
) -> "Image":
    """A grid of pictures, as a Pillow image.

    Args:
        pictures: frames, image files, Pillow images or arrays. A mapping's keys, or a file's path, become captions, in
            which all but Latin, Greek and Cyrillic shows as escapes.
        columns: by default the grid is about square.
        cell: pictures with more pixels than this a side are scaled down.
    """
    if isinstance(pictures, str) or not isinstance(pictures, Iterable):
        raise RasterError(f"pictures must be a list or a mapping, not {checks.shown(pictures)}")
    if isinstance(pictures, Mapping):
        return captioned(((str(name), picture) for name, picture in pictures.items()), columns, cell)
    return captioned(((os.fspath(p) if isinstance(p, str | os.PathLike) else "", p) for p in pictures), columns, cell)


def captioned(pictures: Iterable[tuple[str, Picture]], columns: int | None, cell: int) -> "Image":
    from raster.frame.board import CENTER, GAP, Board

    cell = checks.integer("cell", cell, 1, limits.IMAGE_SIDE)
    columns = None if columns is None else checks.integer("columns", columns, 1, limits.IMAGE_SIDE)
    cells = [(caption, _fitted(picture, cell)) for caption, picture in pictures]
    if not cells:
        raise RasterError("a contact sheet needs at least one picture")
    height, width = (max(pixels.shape[axis] for _, pixels in cells) for axis in (0, 1))
    across, down = width + GAP, height + GAP + CAPTION * any(caption for caption, _ in cells)
    columns = min(len(cells), columns or math.isqrt(len(cells) - 1) + 1)
    board = Board(GAP + columns * across, GAP + -(-len(cells) // columns) * down)
    for place, (caption, pixels) in enumerate(cells):
        x, y = GAP + place % columns * across, GAP + place // columns * down
        board.picture(x + (width - pixels.shape[1]) // 2, y + (height - pixels.shape[0]) // 2, pixels)
        if caption:
            board.text(x + width // 2, y + height + 5, caption, align=CENTER, room=width)
    return board.image


def _fitted(picture: Picture, cell: int) -> NDArray[np.uint8]:
    from PIL import Image

    image = Image.fromarray(viewable(samples("each picture", picture))[0])
    image.thumbnail((cell, cell), Image.Resampling.LANCZOS)
    return np.asarray(image)
