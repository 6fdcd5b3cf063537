"""Draw the pictures of the README and of materials.md."""

from pathlib import Path

import numpy as np
from PIL import Image

import raster

DOCS = Path(__file__).parent
MODELS = DOCS.parent / "models"
SIZE = {"width": 330, "height": 300, "samples": 8}


def save_row(name: str, *frames: raster.Frame) -> None:
    Image.fromarray(np.hstack([frame.color for frame in frames])).save(DOCS / "images" / name, optimize=True)


if __name__ == "__main__":
    nut = raster.load(MODELS / "nut.obj")
    save_row(
        "readme.png",
        raster.render(MODELS / "knot.obj", **SIZE),
        raster.render(MODELS / "still_life.obj", shadows=True, **SIZE),
        raster.trace(MODELS / "cornell_balls.obj", method="path", width=300, height=300, samples=1024),
    )
    save_row(
        "materials.png",
        raster.render(MODELS / "still_life.obj", **SIZE),
        raster.render(
            nut, raster.Camera.orbit(30, 35, distance=3.3 * np.ptp(nut.bounds, axis=0).max()), ground=True, **SIZE
        ),
        raster.render(MODELS / "sphere.obj", wireframe=True, **SIZE),
    )
