"""From a GLB with four 2048² textures to a 512² PNG, beside Pillow decoding them: python benchmarks/textures.py

Pillow only decodes, on one core. The two take turns in one process, and each figure is the median of its rounds.
"""

import argparse
import io
import json
import statistics
import struct
import tempfile
import warnings
from pathlib import Path

import numpy as np
from PIL import Image
from timing import seconds

import raster

SIDE = 2048
RINGS = 96  # of each ball


def encoded(seed, mean, format):
    """Noise at every scale about a mean colour, which compresses about as a photograph does."""
    random = np.random.default_rng(seed)
    image = np.full((SIDE, SIDE, 3), mean, np.float32)
    for side, amount in (8, 100), (64, 50), (512, 20), (SIDE, 4):
        noise = Image.fromarray(random.integers(0, 256, (side, side, 3), np.uint8))
        image += (np.asarray(noise.resize((SIDE, SIDE), Image.Resampling.BILINEAR), np.float32) / 255 - 0.5) * amount
    file = io.BytesIO()
    Image.fromarray(image.clip(0, 255).astype(np.uint8)).save(file, format, quality=90, compress_level=3)
    return file.getvalue()


def ball():
    """The positions, which are also the normals, the uvs and the faces."""
    v, u = np.mgrid[0 : 1 : RINGS * 1j, 0 : 1 : RINGS * 1j].reshape(2, -1)
    radius = np.sin(np.pi * v)
    positions = np.c_[radius * np.sin(2 * np.pi * u), np.cos(np.pi * v), radius * np.cos(2 * np.pi * u)]
    first = np.arange(RINGS * RINGS).reshape(RINGS, RINGS)[:-1, :-1].reshape(-1, 1)
    faces = first + np.array([0, RINGS, RINGS + 1, 0, RINGS + 1, 1])
    return positions.astype("<f4"), np.c_[u, v].astype("<f4"), faces.astype("<u4").ravel()


def write_model(path, images, format):
    """Two balls, each with a colour map and a normal map, so that all four images are drawn."""
    positions, uvs, faces = ball()
    views, data = [], b""
    for part in positions.tobytes(), uvs.tobytes(), faces.tobytes(), *images:
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(part)})
        data += part + bytes(-len(part) % 4)
    primitive = {"attributes": {"POSITION": 0, "NORMAL": 0, "TEXCOORD_0": 1}, "indices": 2}
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": len(data)}],
        "bufferViews": views,
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(positions), "type": "VEC3"},
            {"bufferView": 1, "componentType": 5126, "count": len(uvs), "type": "VEC2"},
            {"bufferView": 2, "componentType": 5125, "count": len(faces), "type": "SCALAR"},
        ],
        "images": [{"bufferView": 3 + k, "mimeType": f"image/{format.lower()}"} for k in range(4)],
        "textures": [{"source": k} for k in range(4)],
        "materials": [
            {
                "pbrMetallicRoughness": {"baseColorTexture": {"index": k}, "metallicFactor": 0, "roughnessFactor": 0.5},
                "normalTexture": {"index": 2 + k},
            }
            for k in range(2)
        ],
        "meshes": [{"primitives": [primitive | {"material": k}]} for k in range(2)],
        "nodes": [{"mesh": k, "translation": [1.5 * k, 1.5 * k, 0]} for k in range(2)],
        "scenes": [{"nodes": [0, 1]}],
    }
    text = json.dumps(document).encode()
    chunks = (text + b" " * (-len(text) % 4), b"JSON"), (data, b"BIN\0")
    body = b"".join(struct.pack("<I", len(chunk)) + kind + chunk for chunk, kind in chunks)
    path.write_bytes(b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body)


def draw(path):
    raster.render(path, width=512, height=512).save(path.with_suffix(".png"))


def decode(images):
    for data in images:
        Image.open(io.BytesIO(data)).load()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    args = parser.parse_args()
    warnings.simplefilter("error", raster.RasterWarning)  # such as for a texture that is skipped
    print(f"{'images':8}{'MB':>6}{'GLB to PNG, ms':>16}{'Pillow decodes':>16}{'our share':>11}")
    means = (190, 120, 70), (70, 130, 180), (128, 128, 240), (128, 128, 240)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "balls.glb")
        for format in "JPEG", "PNG":
            images = [encoded(seed, mean, format) for seed, mean in enumerate(means)]
            write_model(path, images, format)
            draw(path)
            rounds = [(seconds(draw, path), seconds(decode, images)) for _ in range(args.rounds)]
            ours, peer = map(statistics.median, zip(*rounds, strict=True))
            print(f"{format:8}{path.stat().st_size / 1e6:6.1f}{ours * 1e3:16.0f}{peer * 1e3:16.0f}{ours / peer:11.2f}")


if __name__ == "__main__":
    main()
