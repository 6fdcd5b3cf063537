"""Write the picture of vision.md from what its programs draw: python docs/make_vision_images.py"""

import contextlib
import re
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

DOCS = Path(__file__).resolve().parent
TILE = 320, 240

with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    Path("models").symlink_to(DOCS.parent / "models")
    names = {}
    for program in re.findall(r"^```python\n(.*?)^```", (DOCS / "vision.md").read_text("utf-8"), re.S | re.M):
        exec(program, names)
    pictures = [Image.open(name) for name in ("train/000000/rgb/000000.png", "overlay2.jpg", "classes.png")]
    tiles = [picture.resize(TILE, Image.Resampling.LANCZOS) for picture in pictures]
    tiles.append(names["episode"][-1].to_image().resize((TILE[1], TILE[1]), Image.Resampling.NEAREST))
    Image.fromarray(np.hstack(tiles)).save(DOCS / "images" / "vision.jpg", quality=90)
