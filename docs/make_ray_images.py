"""Write the picture of docs/radiosity.md, and print its times: python docs/make_ray_images.py"""

import time
from pathlib import Path

from PIL import Image, ImageDraw

import raster

ROOT = Path(__file__).parent.parent
SIDE, CAPTION = 320, 24


def timed(label, function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    print(f"{label}: {time.perf_counter() - start:.3f} s")
    return result


def main():
    box = raster.load(ROOT / "models" / "cornell_balls.obj")
    scene, size = raster.Scene(box, background="black"), {"width": SIDE, "height": SIDE}
    camera = raster.Camera.look_at((278, 273, -800), (278, 273, 0), fov=37.5)
    # In `render` an emissive face lights nothing, so a point light stands in for the lamp.
    lights = [raster.PointLight((278, 500, 280), (0.45, 0.32, 0.11)), raster.AmbientLight((0.05, 0.035, 0.012))]
    local = raster.Scene(box, lights=lights, background="black")
    solution = timed("Solving", raster.radiosity, scene)
    for warm in (solution.render, lambda *view, **options: raster.render(local, *view, **options)):
        warm(camera, **size)
    ways = {
        "Local illumination": lambda: raster.render(local, camera, **size),
        "Whitted": lambda: raster.trace(scene, camera, **size),
        "Paths, 256 samples": lambda: raster.trace(scene, camera, method="path", samples=256, **size),
        "Radiosity": lambda: solution.render(camera, **size),
        "Two-way": lambda: solution.trace(camera, **size),
        "Radiosity's pieces": lambda: solution.render(camera, wireframe=True, wire_width=0.3, **size),
    }
    sheet = Image.new("RGB", (3 * SIDE, 2 * (SIDE + CAPTION)))
    for number, (label, draw) in enumerate(ways.items()):
        x, y = number % 3 * SIDE, number // 3 * (SIDE + CAPTION)
        sheet.paste(timed(label, draw).to_image(), (x, y + CAPTION))
        ImageDraw.Draw(sheet).text((x + SIDE / 2, y + CAPTION / 2), label, anchor="mm", font_size=14)
    (ROOT / "docs" / "images").mkdir(exist_ok=True)
    sheet.save(ROOT / "docs" / "images" / "lighting-methods.jpg", quality=92, subsampling=0)


if __name__ == "__main__":
    main()
