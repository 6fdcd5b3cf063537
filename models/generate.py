"""Write the sample models: python models/generate.py [FOLDER]."""

import sys
from pathlib import Path

import numpy as np
from numpy import cos, pi, sin
from PIL import Image


class Model:
    """An OBJ file and its MTL file, built from grids of points."""

    def __init__(self, name, script="generate.py"):
        self.name, header = name, f"# Written by {script}"
        self.lines, self.library = [header, f"mtllib {name}.mtl"], [header]
        self.numbers = {"v": {}, "vt": {}, "vn": {}}

    def material(self, name, **statements):
        self.library += ["", f"newmtl {name}", *(f"{keyword} {value}" for keyword, value in statements.items())]
        self.lines += [f"o {name}", f"usemtl {name}"]

    def grid(self, points, uvs=None, normals=None):
        """A quad for each cell of (rows, columns, 3) points. Seen from the front, columns run right and rows up."""
        corners = self._indices("v", points)
        if uvs is not None or normals is not None:
            corners = corners + "/" + ("" if uvs is None else self._indices("vt", uvs))
        if normals is not None:
            corners = corners + "/" + self._indices("vn", normals)
        for row, column in np.ndindex(len(points) - 1, len(points[0]) - 1):
            cell = corners[[row, row, row + 1, row + 1], [column, column + 1, column + 1, column]]
            distinct = {corner.split("/")[0]: corner for corner in cell}  # a cell at a pole is a triangle
            self.lines.append("f " + " ".join(distinct.values()))

    def _indices(self, keyword, values):
        """Points that round to the same text are one, which closes seams."""
        numbers, indices = self.numbers[keyword], np.empty(values.shape[:2], object)
        for cell in np.ndindex(indices.shape):
            text = " ".join(f"{round(value, 4) + 0.0:g}" for value in values[cell])
            if text not in numbers:
                numbers[text] = len(numbers) + 1
                self.lines.append(f"{keyword} {text}")
            indices[cell] = str(numbers[text])
        return indices

    def save(self, folder):
        (folder / f"{self.name}.obj").write_text("\n".join(self.lines) + "\n")
        (folder / f"{self.name}.mtl").write_text("\n".join(self.library) + "\n")


def vectors(*components):
    return np.stack(np.broadcast_arrays(*components), -1).astype(float)


def unit(vector):
    return vector / np.linalg.norm(vector, axis=-1, keepdims=True)


def turn(steps):
    """Angles once around, ending where they began."""
    return np.arange(steps + 1) % steps * (2 * pi / steps)


def lathe(radius, height, steps):
    """A profile turned about Y. It runs up the outside and down the inside."""
    radius, height, angle = np.array(radius)[:, None], np.array(height)[:, None], turn(steps)
    return vectors(radius * sin(angle), height, radius * cos(angle))


def ball(rings, steps):
    latitude = np.linspace(-pi / 2, pi / 2, rings + 1)
    return lathe(cos(latitude), sin(latitude), steps)


def unwrapped(points, across=1, up=1):
    rows, columns = points.shape[:2]
    return vectors(np.linspace(0, across, columns), np.linspace(0, up, rows)[:, None])


def tube(path, tangent, side, radius, steps):
    across = unit(np.cross(side, tangent))
    beside, angle = np.cross(unit(tangent), across), turn(steps)[:, None]
    return path[:, None] + radius * (across[:, None] * cos(angle) + beside[:, None] * sin(angle))


def turned(points, axis, degrees):
    i, j, angle = (axis + 1) % 3, (axis + 2) % 3, np.radians(degrees)
    result = points.copy()
    result[..., i] = cos(angle) * points[..., i] - sin(angle) * points[..., j]
    result[..., j] = sin(angle) * points[..., i] + cos(angle) * points[..., j]
    return result


def knot():
    """A (3, 5) torus knot, turned towards the default camera.

    It is the stereographic image of a helix on the 3-sphere, which has no kinks where it passes through the hole.
    """

    def path(t):
        return vectors(0.89 * cos(3 * t), 0.89 * sin(3 * t), 0.42 * sin(5 * t)) / (1 - 0.46 * cos(5 * t))[:, None]

    t = turn(480)
    t -= 0.04 * sin(5 * t)  # shorter steps on the long outer loops
    outward = path(t) - vectors(cos(3 * t), sin(3 * t), 0)
    points = tube(path(t), path(t + 1e-4) - path(t - 1e-4), outward, 0.175, 24)
    model = Model("knot")
    model.material("enamel", Kd="0.85 0.15 0.025", Ks=0.7, Ns=110)
    model.grid(turned(turned(turned(points, 2, 18), 0, -13), 1, 21))
    return model


def sphere():
    """From the default camera the highlight lies inside one face, so no vertex catches it."""
    model = Model("sphere")
    model.material("gloss", Kd="0.04 0.16 0.6", Ks=1, Ns=220)
    model.grid(points := ball(8, 16), normals=points)
    return model


def nut():
    """An M10 nut in millimetres, with chamfered corners and a thread of pitch 1.5."""
    steps, height, pitch = 72, 8.4, 1.5
    angle = turn(steps)
    flats = 8 / cos(angle % (pi / 3) - pi / 6)
    chamfer = (flats - 7.7) * np.tan(pi / 6)

    def ring(radius, y):
        return vectors(radius * sin(angle), y, radius * cos(angle))

    model = Model("nut")
    model.material("steel", Kd="0.42 0.44 0.48", Ks=0.5, Ns=40)
    model.lines.append("s off")
    model.grid(np.array([ring(5.4, 0), ring(7.7, 0)]))
    model.grid(np.array([ring(flats, chamfer), ring(flats, height - chamfer)]))
    model.grid(np.array([ring(7.7, height), ring(5.4, height)]))
    model.lines.append("s 1")
    model.grid(np.array([ring(7.7, 0), ring(flats, chamfer)]))
    model.grid(np.array([ring(flats, height - chamfer), ring(7.7, height)]))
    # Each flank is a helical strip in its own smoothing group. The countersinks cut it off at both ends.
    along = np.arange(-2 * steps, 7 * steps + 1)
    angle = along % steps * (2 * pi / steps)
    profile = (1, 5), (0.9, 5), (0.6, 4.2), (0.3, 4.2), (0, 5)
    for group in range(4):
        rows = []
        for phase, radius in profile[group : group + 2]:
            y = ((along + round(phase * steps)) / steps * pitch).clip(0, height)
            rows.append(ring(np.maximum(radius, 5.4 - np.minimum(y, height - y)), y))
        inside = np.flatnonzero(rows[0][:, 1] != rows[1][:, 1])
        model.lines.append(f"s {group + 2}")
        model.grid(np.array(rows)[:, inside[0] - 1 : inside[-1] + 2])
    return model


def still_life():
    """A textured board, bump-mapped oranges, cut-out leaves in a vase, and a glass."""
    model = Model("still_life")
    model.material("wood", Kd=1, Ks=0.12, Ns=30, map_Kd="textures/wood.png")
    board = lathe([0, 1.9, 1.97, 2, 2, 1.94, 0], [0, 0, -0.01, -0.04, -0.12, -0.16, -0.16], 64)[::-1]
    model.grid(board, board[..., ::2] / 4 + 0.5)

    model.material("peel", Kd="0.95 0.3 0.01", Ks=0.35, Ns=50, bump="-bm 0.6 textures/peel.png")
    for centre, tilt in (((1.05, 0.42, -0.35), 20), ((-0.65, 0.42, 1.1), -35)):
        points = ball(16, 32)
        model.grid(turned(points * (0.45, 0.42, 0.45), 2, tilt) + centre, unwrapped(points, 2))

    model.material("glaze", Kd="0.03 0.1 0.38", Ks=0.7, Ns=140)
    t = np.linspace(0, 1, 21)
    radius = 0.3 + 0.27 * sin(5.2 * t) * (1 - 0.55 * t)
    vase = lathe([0, *radius, 0.17, 0.14, 0.12, 0], [0, *(1.45 * t), 1.48, 1.45, 1.1, 1.1], 40)
    foot = np.array([-0.55, 0, -0.55])
    model.grid(vase + foot)

    model.material("fern", Kd=1, Ks=0.08, Ns=20, map_Kd="textures/fern.png", map_d="textures/fern.png")
    along, across = np.linspace(0, 1, 11)[:, None], np.linspace(-1, 1, 3)
    for heading, lean, length in (
        (215, 0.25, 1.6),
        (115, 0.7, 1.5),
        (290, 0.75, 1.45),
        (20, 0.8, 1.1),
        (170, 0.6, 1.3),
    ):
        frond = vectors(0.3 * across, along * (1 - 0.35 * lean * along), lean * along**2 - 0.04 * abs(across)) * length
        model.grid(turned(frond, 1, heading) + foot + (0, 1.25, 0), unwrapped(frond))

    model.material("glass", Kd="0.6 0.85 0.9", Ks=1, Ns=60, d=0.16, Ni=1.5, Tf="0.9 0.97 0.97", illum=4)
    radius = [0, 0.29, 0.31, 0.315, 0.385, 0.39, 0.375, 0.36, 0.355, 0.29, 0.26, 0]
    height = [0.002, 0.002, 0.02, 0.08, 1, 1.05, 1.065, 1.05, 1, 0.16, 0.12, 0.12]
    model.grid(lathe(radius, height, 40) + np.array([0.85, 0, 0.75]))
    return model


def texture_plane(size):
    """u and v at each texel, top row first."""
    centres = (np.arange(size) + 0.5) / size
    return np.meshgrid(centres, centres[::-1])


def wood():
    u, v = texture_plane(512)
    plank = np.floor(5 * v)
    grain = 9 * np.hypot(
        0.3 * (u - 0.5 - 0.45 * sin(2.4 * plank)), 2.2 * (5 * v % 1 - 0.4) / 2 + 0.1 * sin(5 * u + plank)
    )
    shade = 0.55 * (grain % 1) ** 2 + 0.15 * sin(400 * v + 3 * sin(11 * u)) ** 2 + 0.15 * (1 + sin(4 * plank))
    shade = np.where(5 * v % 1 < 0.015, 1.5, np.round(shade * 24) / 24)[..., None]
    return np.array([222, 176, 120]) - shade * np.array([72, 80, 68])


def peel():
    """Pits at scattered points, tiling both ways."""
    u, v = texture_plane(256)
    height = np.ones_like(u)
    for x, y in np.random.RandomState(1).random_sample((900, 2)):
        height *= 1 - 0.5 * np.exp(-(((u - x + 0.5) % 1 - 0.5) ** 2 + ((v - y + 0.5) % 1 - 0.5) ** 2) / 0.011**2)
    return 255 * height


def fern():
    """Leaflets in the alpha channel. The colour runs on under the clear parts, so that filtering leaves no fringe."""
    u, v = texture_plane(256)
    side = abs(2 * u - 1)
    root = v - 0.1 * side  # where the leaflet through this texel meets the stem
    middle = (np.floor(16 * root) + 0.5) / 16
    reach = 0.95 * sin(pi * ((middle - 0.18) / 0.8).clip(0, 1) ** 0.7) + 1e-9
    width = 0.027 * np.sqrt(sin(pi * (side / reach).clip(0, 1) ** 0.7).clip(0))
    stem = np.minimum(0.03 - 0.02 * v - side, 0.96 - v).clip(-1, 1) / 2
    alpha = (256 * np.maximum(width - abs(root - middle) - 0.002, np.minimum(stem, v - 0.01)) + 0.5).clip(0, 1)
    return vectors(52 + 60 * v + 20 * side, 122 + 50 * v + 14 * side, 44 + 10 * v, 255 * alpha)


def main(folder):
    (folder / "textures").mkdir(parents=True, exist_ok=True)
    for model in (knot, sphere, nut, still_life):
        model().save(folder)
    for texture in (wood, peel, fern):
        image = Image.fromarray(np.round(texture()).astype(np.uint8))
        image.save(folder / "textures" / f"{texture.__name__}.png", optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
