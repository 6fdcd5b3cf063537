"""Write the Cornell boxes: python models/generate_cornell.py [FOLDER].

The corners are the measurements that Cornell University's Program of Computer Graphics published, in millimetres.
The colours are Cardenas and McGuire's RGB values for its spectra. The published camera is at (278, 273, -800),
looking along +Z with a vertical field of view of 39.3°.
"""

import sys
from pathlib import Path

import numpy as np
from generate import Model, ball

HEIGHT, DEPTH = 548.8, 559.2
WHITE = {"Kd": "0.725 0.71 0.68", "illum": 1}

# Plans as (x, z), counter-clockwise from above.
FLOOR = [(0, 0), (0, DEPTH), (549.6, DEPTH), (552.8, 0)]
CEILING = [(0, 0), (0, DEPTH), (556, DEPTH), (556, 0)]
LAMP = [(213, 227), (213, 332), (343, 332), (343, 227)]
SHORT_BLOCK = [(130, 65), (82, 225), (240, 272), (290, 114)]
TALL_BLOCK = [(265, 296), (314, 456), (472, 406), (423, 247)]


def level(plan, height):
    return np.array([(x, height, z) for x, z in plan], float)


def quad(model, a, b, c, d):
    model.grid(np.array([[a, b], [d, c]]))


def room(name):
    """The walls, and a lamp set flush into the ceiling."""
    model = Model(name, "generate_cornell.py")
    floor, ceiling, lamp = level(FLOOR, 0), level(CEILING, HEIGHT), level(LAMP, HEIGHT)

    def wall(k):
        quad(model, floor[k], floor[k - 1], ceiling[k - 1], ceiling[k])

    model.material("white", **WHITE)
    quad(model, *floor)
    wall(2)
    for k in range(4):
        quad(model, ceiling[k], ceiling[k - 1], lamp[k - 1], lamp[k])
    model.material("green", Kd="0.14 0.45 0.091", illum=1)
    wall(1)
    model.material("red", Kd="0.63 0.065 0.05", illum=1)
    wall(3)
    model.material("lamp", Kd=0.78, Ke="17 12 4", illum=1)
    quad(model, *lamp[::-1])
    return model


def cornell():
    model = room("cornell")
    model.material("blocks", **WHITE)
    for plan, height in ((SHORT_BLOCK, 165), (TALL_BLOCK, 330)):
        foot, top = level(plan, 0), level(plan, height)
        quad(model, *top)
        for k in range(4):
            quad(model, foot[k - 1], foot[k], top[k], top[k - 1])
    return model


def cornell_balls():
    model = room("cornell_balls")
    points = ball(24, 48)
    model.material("mirror", Kd=0, Ks=0.95, Ns=1000, illum=3)
    model.grid(points * 100 + (395, 100, 360), normals=points)
    model.material("glass", Kd=0, Ks=0.3, Ns=1000, Tf=1, Ni=1.5, illum=7)
    model.grid(points * 95 + (160, 95.5, 185), normals=points)
    return model


if __name__ == "__main__":
    for build in (cornell, cornell_balls):
        build().save(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
