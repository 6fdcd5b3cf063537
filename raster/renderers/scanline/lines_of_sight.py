"""Which points of the world a camera sees (ext/rays/lines_of_sight.pyx)."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from raster._native.lines_of_sight import hidden_by_faces
from raster._util import exact
from raster.renderers.hierarchy import hierarchy_of
from raster.renderers.scanline.measuring import measure
from raster.renderers.scanline.options import CULLS, Cull
from raster.scene.camera import Camera
from raster.scene.instances import Instances
from raster.scene.projection import Projection
from raster.scene.triangles import dot

Rows = NDArray[np.float64]

BALL_SKIN = 1 / 128  # pixels. A ball is drawn about its snapped centre, so its surface is only that precise.


def visible(
    points: Rows, instances: Instances, camera: Camera, projection: Projection, cull: Cull, threads: int
) -> NDArray[np.bool_]:
    """Of (N,3) points. `projection` is the camera's, with its near and far planes settled."""
    (width, height), (near, far) = projection.size, projection.planes(0)
    with np.errstate(all="ignore"):  # a point that is not finite is not seen
        pixels, depths = camera.project(points)
    x, y = pixels.T + 0.5
    seen = (x >= 0) & (x < width) & (y >= 0) & (y < height) & (depths >= near) & (depths <= far) & np.isfinite(depths)
    points, pixels, depths = points[seen], pixels[seen], depths[seen]

    # Rays are kept to the neighbourhood of the scene, since their directions are only float32.
    nearest, deepest = projection.depth_range(instances.placement.enclosure())
    margin = deepest - nearest + abs(deepest) / 1024 or 1.0
    ends = camera.unproject(pixels, np.minimum(depths, max(near, nearest - margin)))
    beyond = depths > max(deepest + margin, near)
    points[beyond] = camera.unproject(pixels[beyond], max(deepest + margin, near))

    hidden = _hidden_by_balls(points, ends, instances, camera, projection, threads)
    if instances.face_count:
        hierarchy, scales = hierarchy_of(instances, threads), _scales(depths, camera, projection)
        hidden |= hidden_by_faces(
            hierarchy.data, hierarchy.space, points=points, ends=ends, scales=scales, cull=CULLS[cull], threads=threads
        )
    seen[seen] = ~hidden
    return np.asarray(seen)


def _scales(depths: Rows, camera: Camera, projection: Projection) -> Rows:
    """The size of the view at each depth, which bounds how thick a surface is taken to be."""
    if projection.exact_depth:  # then a surface is only as thick as the rounding of `Frame.depth`
        return np.abs(depths) / 128
    if projection.perspective:
        return depths
    first, last = camera.unproject([(0, 0), projection.size], 0).tolist()
    return np.full_like(depths, exact.length(exact.subtract(first, last)))


def _hidden_by_balls(
    points: Rows, ends: Rows, instances: Instances, camera: Camera, projection: Projection, threads: int
) -> NDArray[np.bool_]:
    """Points with a radius have no hierarchy, so each ray meets those that are drawn at the four pixels around it."""
    hidden = np.zeros(len(points), np.bool_)
    is_ball = np.array([bool(each.marks and each.marks.radius) for each in instances.prototypes], np.bool_)
    if not is_ball.any():
        return hidden
    balls = instances.only(np.flatnonzero(is_ball[instances.numbers]).tolist())
    drawn = measure(balls, projection, ["object_id", "face_id", "position", "depth"], threads=threads)
    sets = [balls.poses[i].of_points(balls.prototypes[number].vertices) for i, number in enumerate(balls.numbers)]
    centers, firsts = np.concatenate(sets), np.cumsum([0, *map(len, sets)])
    pixels = camera.project(points)[0]
    for corner in product((0, 1), repeat=2):
        x, y = (np.floor(pixels).astype(np.intp) + corner).clip(0, np.subtract(projection.size, 1)).T
        rays = np.flatnonzero(drawn["object_id"][y, x] >= 0)
        at = y[rays], x[rays]
        center = centers[firsts[drawn["object_id"][at]] + drawn["face_id"][at]]
        here, aside = (camera.unproject(pixels[rays] + (shift, 0), drawn["depth"][at]) for shift in (0, BALL_SKIN))
        radius, skin = _length(drawn["position"][at] - center), _length(aside - here)
        to_center, way = center - points[rays], ends[rays] - points[rays]
        share = (dot(to_center.T, way.T) / np.maximum(dot(way.T, way.T), 1e-300)).clip(0, 1)
        enters = _length(to_center - way * share[:, None]) < radius - skin
        hidden[rays] |= enters & (_length(to_center) > skin)
    return hidden


def _length(rows: Rows) -> Rows:
    return np.asarray(np.sqrt(dot(rows.T, rows.T)))
