"""An installation with no extra reads every format, but for Draco and EXR.

`write FOLDER` puts a file of each in the folder, with its picture. `check FOLDER` draws them again, with the command.
"""

import gzip
import json
import struct
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image

import raster
from raster.cli import main
from raster.formats import EXTENSIONS
from raster.formats.writers import WRITERS

CORNERS = ["0 0 0", "1 0 0", "0 1 0"]


def write_models(folder: Path) -> None:
    knot = raster.load(Path(__file__).parents[1] / "models/knot.obj")
    for extension, write in WRITERS.items():
        with open(folder / f"knot{extension}", "wb") as file:
            write(file, knot.vertices, np.full(knot.vertices.shape, 0.5, np.float32), knot.faces)
    (folder / "packed.ply.gz").write_bytes(gzip.compress((folder / "knot.ply").read_bytes()))
    (folder / "triangle.off").write_text("\n".join(["OFF", "3 1 0", *CORNERS, "3 0 1 2\n"]))
    facet = ["facet normal 0 0 1", "outer loop", *(f"vertex {corner}" for corner in CORNERS), "endloop", "endfacet"]
    (folder / "triangle.stl").write_text("\n".join(["solid", *facet, "endsolid\n"]))

    glb = (folder / "knot.glb").read_bytes()
    end = 20 + struct.unpack_from("<I", glb, 12)[0]
    document = json.loads(glb[20:end])
    document["buffers"][0]["uri"] = "knot.bin"
    (folder / "knot.bin").write_bytes(glb[end + 8 :])
    (folder / "knot.gltf").write_text(json.dumps(document))

    texels = np.random.default_rng(0).integers(0, 256, (4, 4, 3), np.uint8)
    for kind in ("png", "jpg", "webp", "tga", "bmp", "tif", "dds", "hdr"):
        if kind == "hdr":
            pixels = np.dstack([texels, np.full((4, 4), 128, np.uint8)]).tobytes()
            (folder / "map.hdr").write_bytes(b"#?RADIANCE\n\n-Y 4 +X 4\n" + pixels)
        else:
            Image.fromarray(texels).save(folder / f"map.{kind}")
        (folder / f"{kind}.mtl").write_text(f"newmtl m\nmap_Kd map.{kind}\n")
        vertices = [f"{keyword} {corner}" for keyword in ("v", "vt") for corner in CORNERS]
        (folder / f"{kind}.obj").write_text("\n".join([f"mtllib {kind}.mtl", "usemtl m", *vertices, "f 1/1 2/2 3/3\n"]))


def draw(folder: Path, suffix: str) -> list[str]:
    models = [str(path) for path in sorted(folder.iterdir()) if path.name.removesuffix(".gz").endswith(EXTENSIONS)]
    assert {Path(model).suffix for model in models} >= set(EXTENSIONS), "a format has no file here"
    for model in models:
        assert main(["render", model, "--size", "64", "-o", model + suffix]) == 0
    return models


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    if sys.argv[1] == "write":
        folder.mkdir()
        write_models(folder)
        draw(folder, ".expected.png")
    else:
        assert not any(map(find_spec, ["DracoPy", "OpenEXR", "trimesh", "distributed", "pytest"]))
        for model in draw(folder, ".png"):
            assert main(["diff", f"{model}.expected.png", f"{model}.png"]) == 0, model
