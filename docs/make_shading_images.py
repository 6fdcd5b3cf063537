"""Write the pictures of shading.md, and print its table: python docs/make_shading_images.py"""

from pathlib import Path

import numpy as np
from PIL import Image

import raster

DOCS = Path(__file__).parent
GLOSS = raster.Material(diffuse=(0.04, 0.16, 0.6), specular=0.8, shininess=60)
CHALK = raster.Material(diffuse=0.9)


def sphere(rings, material):
    """A unit sphere of 4 × rings × (rings − 1) triangles, with exact normals."""
    down, around = np.indices((rings + 1, 2 * rings)) * np.pi / rings
    points = np.dstack([np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)]).reshape(-1, 3)
    a = np.arange(len(points)).reshape(down.shape)
    b = np.roll(a, -1, axis=1)
    faces = np.concatenate([np.dstack([a[:-2], a[1:-1], b[1:-1]]), np.dstack([a[1:-1], b[2:], b[1:-1]])])
    return raster.Mesh(points, faces.reshape(-1, 3), normals=points, material=material)


def save(image, name):
    image.save(DOCS / "images" / name, optimize=True)


def main():
    size = {"width": 280, "height": 280}
    save(raster.compare(DOCS.parent / "models" / "sphere.obj", **size).to_image(scanline=True), "shading-highlight.png")

    side_lit = raster.Scene(sphere(6, CHALK), lights=[raster.DirectionalLight((-1, 0.2, 0.7))], background="black")
    modes = raster.compare(side_lit, raster.Camera.orbit(10, 0), modes=("flat", "gouraud", "phong"), **size)
    sheet = np.asarray(modes.to_image(scanline=120))
    save(Image.fromarray(np.concatenate([sheet[:332], sheet[-295:]])), "shading-bands.png")  # the pictures and the plot

    pictures, coarse = {}, {}
    print("| Triangles | Max error | Mean error | PSNR |\n|---:|---:|---:|---:|")
    for rings in (4, 8, 16, 32, 64, 128):
        mesh = sphere(rings, GLOSS)
        result = raster.compare(mesh, width=512, height=512)
        print(f"| {len(mesh.faces):,} | {result.max_error} | {result.mean_error:.3f} | {result.psnr:.1f} dB |")
        if 8 <= rings <= 64:
            pictures[f"gouraud, {len(mesh.faces):,} triangles"] = result.frames["gouraud"]
        if rings == 8:
            coarse[f"phong, {len(mesh.faces):,} triangles"] = result.frames["phong"]
    save(raster.contact_sheet(pictures | coarse, columns=5, cell=176), "shading-refinement.png")


if __name__ == "__main__":
    main()
