"""A camera and a scene's depth range, as the kernels read them (ext/scanline/view.pxd)."""

from typing import NamedTuple

from raster._native.warps import WarpData
from raster._util import exact
from raster._util.exact import Vector
from raster.renderers.warps import warp_of
from raster.scene.instances import Instances
from raster.scene.projection import Projection

NEAREST = 1e-12  # of the scene's depth: with a near plane any closer, slopes of nearness could leave float32


class View(NamedTuple):
    """Depths and lighting space are counted in `unit`, a power of two that brings the scene near to size 1."""

    size: tuple[int, int]
    perspective: bool
    eye: Vector
    # Clip x, y and z are these rows · (world − eye), plus `offset` for x and y.
    row_x: Vector
    row_y: Vector
    row_z: Vector
    offset: tuple[float, float]
    near: float
    far: float
    back: float  # a depth just behind the scene, or in perspective its reciprocal; nearness is counted from it
    origin: Vector  # of lighting space, where a point is at (world − origin) / unit
    unit: float
    pixel_size: float  # in units: at depth 1 in perspective
    exact_depth: bool  # see Projection
    # The centre of pixel (x, y) is at ray_0 + x·ray_x + y·ray_y in lighting space: at depth 1 in perspective, and
    # otherwise at `back`.
    ray_x: Vector
    ray_y: Vector
    ray_0: Vector
    to_eye: Vector  # without perspective
    warp: WarpData | None  # under a lens. Pixels above are then those of its ideal picture, but for `size`.


def view_of(projection: Projection, instances: Instances) -> View:
    low, high = box = instances.placement.enclosure()
    rays, (row_x, row_y, forward) = projection.rays(), projection.rows()
    nearest, deepest = projection.depth_range(box)
    near, far = projection.planes(deepest)
    deepest = min(deepest, far)

    if projection.perspective:
        deepest = deepest if deepest > 1e-100 else 1.0  # or else the scene is behind the eye, and any depth will do
        near = max(near, NEAREST * deepest)
        unit = exact.power_of_two_above(deepest)
        back = unit / (deepest * (1 + 1e-9) + (deepest - min(max(nearest, 0), deepest)) / 16)
        row_x, row_y = exact.scale(row_x, 1 / unit), exact.scale(row_y, 1 / unit)
        origin, offset = projection.eye, (0.0, 0.0)
        ray_x, ray_y, ray_0 = rays.per_x, rays.per_y, exact.add(rays.first, rays.ahead)
    else:
        start, (width, height) = exact.add(projection.eye, rays.first), projection.size
        reach = [abs(x) * (width + 1) + abs(y) * (height + 1) for x, y in zip(rays.per_x, rays.per_y, strict=True)]
        # Every ray has left the box by here. Without this bound, a vast floor would use up the z-buffer's precision.
        for a, b, middle, spread, step in zip(low, high, start, reach, rays.ahead, strict=True):
            if step:
                deepest = min(deepest, (b - middle + spread) / step if step > 0 else (a - middle - spread) / step)
        margin = min(max(deepest - nearest, 0), max(reach)) / 16 + 1e-9 * abs(deepest) or max(reach)
        unit = exact.power_of_two_above(max(*reach, deepest - nearest))
        back = (deepest + margin) / unit
        origin = exact.add(start, exact.scale(rays.ahead, deepest + margin))
        offset = projection.lens.cx, projection.lens.cy
        ray_x, ray_y, ray_0 = exact.scale(rays.per_x, 1 / unit), exact.scale(rays.per_y, 1 / unit), (0.0, 0.0, 0.0)
    return View(
        size=projection.size,
        perspective=projection.perspective,
        eye=projection.eye,
        row_x=row_x,
        row_y=row_y,
        row_z=exact.scale(forward, 1 / unit),
        offset=offset,
        near=near / unit,
        far=far / unit,
        back=back,
        origin=origin,
        unit=unit,
        pixel_size=exact.length(ray_x),
        exact_depth=projection.exact_depth,
        ray_x=ray_x,
        ray_y=ray_y,
        ray_0=ray_0,
        to_eye=exact.scale(exact.unit(rays.ahead), -1),
        warp=warp_of(projection),
    )
