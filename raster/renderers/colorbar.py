"""The `colorbar` option: which scale it shows, and where in the picture it stands."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from raster._util.errors import RasterError
from raster.renderers.options import FigureOptions
from raster.scene.scalars import ColorScale, ScalarColors
from raster.scene.scene import Scene

if TYPE_CHECKING:  # the lettering is slow to import, and most pictures have none
    from raster.frame.colorbar import Layout

WHITE = (1.0, 1.0, 1.0)


def colorbar_width(scene: Scene, size: tuple[int, int], options: FigureOptions) -> int:
    return _layout(_scale(scene), size, options).width


def add_colorbar(images: Mapping[str, NDArray[Any]], scene: Scene, options: FigureOptions) -> None:
    """At the right, where an orbit leaves room. Under a user's own camera, at the left if that covers less."""
    from raster.frame import colorbar

    scale, alpha = _scale(scene), images["alpha"]
    layout = _layout(scale, (alpha.shape[1], alpha.shape[0]), options)
    covered, left = min(
        (np.count_nonzero(alpha[layout.used, left : left + layout.width] > 0.5), -left)
        for left in (0, alpha.shape[1] - layout.width)
    )
    background = scene.background
    colorbar.draw(
        images,
        layout,
        scale,
        left=-left,
        paper=background if isinstance(background, tuple) else WHITE,
        plate=bool(covered) or not isinstance(background, tuple | None),
        transparent=background is None,
        encoding=options.encoding,
    )


def _layout(scale: ColorScale, size: tuple[int, int], options: FigureOptions) -> "Layout":
    from raster.frame import colorbar

    label = options.colorbar if isinstance(options.colorbar, str) else scale.label
    return colorbar.laid_out(size, scale.low, scale.high, label, scale.nan_color is not None)


def _scale(scene: Scene) -> ColorScale:
    scales = [each.colors.scale for each in scene.instances.prototypes if isinstance(each.colors, ScalarColors)]
    if not scales:
        raise RasterError("colorbar needs an object that is coloured by scalars, and the scene has none")
    first = scales[0]
    for other in scales[1:]:
        if (other.low, other.high) != (first.low, first.high) or not np.array_equal(other.colors, first.colors):
            raise RasterError(
                f"one colorbar cannot show scalars from {first.low:g} to {first.high:g} and others from "
                f"{other.low:g} to {other.high:g}: give every object the same cmap and clim"
            )
    return next((scale for scale in scales if scale.nan_color is not None), first)
