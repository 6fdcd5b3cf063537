"""One scene with every kind of object, and the ways to draw it, for the tests of ground truth."""

import numpy as np
import shapes

import raster

SIZE = {"width": 96, "height": 72}
PERSPECTIVE = raster.Camera.look_at((0.5, 1, 7), (0, 0, 0), fov=30)
PARALLEL = raster.Camera.orthographic((0.5, 1, 7), (0, 0, 0), view_height=3.7)
SECTION = ((0, 0, 0.3), (0.1, 0.2, 1))
# A renderer, a camera and options.
WAYS = {
    "render": (raster.render, PERSPECTIVE, {}),
    "parallel": (raster.render, PARALLEL, {}),
    "section": (raster.render, PERSPECTIVE, {"section": SECTION}),
    "culled": (raster.render, PERSPECTIVE, {"cull": "front"}),
    "trace": (raster.trace, PERSPECTIVE, {"samples": 1}),
    "traced section": (raster.trace, PARALLEL, {"samples": 1, "section": SECTION}),
}


def pose(rows, offset):
    matrix = shapes.moved(1, offset)
    matrix[:3, :3] = rows
    return matrix


def crowd():
    """Two instances of a ball, one mirrored and cut by the picture's edge, and then one of each other kind."""
    ball, steps = raster.Mesh(*shapes.sphere()), np.arange(12) / 11
    holes = raster.Texture(np.indices((4, 4)).sum(0) % 2 * 1.0, filter="nearest")
    return [
        ball.transformed(pose([(0.6, -0.8, 0), (0.8, 0.6, 0), (0, 0, 1)], (-0.4, 0, 0))),
        ball.transformed(pose([(-1, 0.2, 0), (0, 0.7, 0), (0, 0.1, 1.2)], (2.2, 1.2, -0.5))),
        raster.Mesh(*shapes.box((0, -1, -2.5), (1.5, 0.5, -1.5))),
        shapes.card(1.5, 1.5, 1.4, left=-2, top=-0.5, opacity_map=holes),
        shapes.card(1, 1, 1.2, left=0.1, top=-1.2, opacity=0.3),
        raster.Mesh(*shapes.box((-2, -1.6, -1), (-1, -0.8, 0.1)), material=raster.Material(double_sided=False)),
        raster.Lines([(-3, 1.3, -1), (0, 1.1, 1), (1.9, -1, 0)], width=3),
        raster.Points(np.stack([6 * steps - 3, steps - 1.6, 2 * steps - 1], 1), size=4),
        raster.Points([(1.6, -0.6, -0.2), (0.1, 0.4, 1.5)], radius=0.25).transformed(shapes.moved(1.1)),
    ]


def drawn(way, objects=None, **more):
    renderer, camera, options = WAYS[way]
    return renderer(raster.Scene(objects or crowd()), camera, **SIZE, **options, **more)
