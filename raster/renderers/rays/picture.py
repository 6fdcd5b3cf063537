"""From a world and a projection to a frame's pictures."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native.film import CanvasData
from raster._native.lightmaps import LightmapData
from raster._native.tracer import Exposure
from raster._util import threads
from raster._util.progress import Report, part
from raster.frame.canvas import Canvas
from raster.illumination.models import COMPILED
from raster.illumination.sky import Sky
from raster.renderers.prepared import scene_data
from raster.renderers.prepared_sky import environment_data
from raster.renderers.rays.fireflies import Fireflies, can_focus, spread
from raster.renderers.rays.marks import MarkLayer
from raster.renderers.rays.options import TraceOptions
from raster.renderers.rays.view import view_of
from raster.renderers.rays.world import World
from raster.renderers.sampling import pixel_offsets
from raster.renderers.scanline.measuring import measure
from raster.scene.instances import Instances
from raster.scene.projection import Projection

EMITTER_SAMPLES = 64  # shadow rays to the emissive faces, for each pixel of Whitted's method
FACES_A_PIXEL = 4  # measured: with more, or with under 2,048 pixels, rays find the first hits sooner
RASTERIZED_SAMPLES = 1 << 25  # each takes up to 8 bytes


class Baked(NamedTuple):
    """Diffuse light that radiosity has solved, and the world whose faces it lies on."""

    world: World
    lightmap: LightmapData


class Picture(NamedTuple):
    images: dict[str, NDArray[Any]]  # "color", "linear" and "alpha"
    light: NDArray[np.float32]  # (H,W,4) the surfaces' light with no background, and their coverage


def traced_picture(
    world: World,
    projection: Projection,
    canvas: Canvas,
    background: Sky | None,
    options: TraceOptions,
    lightmap: LightmapData | None,
    report: Report,
    marks: MarkLayer | None = None,
) -> Picture:
    film = CanvasData(canvas)
    exposed = partial(_exposed, world, projection, film, background, options, lightmap)
    if marks is None or marks.veils is None:
        sums, veil_sums = exposed(None, report), None
    else:
        first = marks.veils.size / (marks.veils.size + int(np.count_nonzero(marks.veils)))
        sums, veil_sums = exposed(None, part(report, 0, first)), exposed(marks.veils, part(report, first, 1 - first))
    if marks is not None:
        marks.lay_over(sums, veil_sums)
    light, clamped = sums
    film.resolve(light, clamped)
    return Picture(canvas.images, light)


def _exposed(
    world: World,
    projection: Projection,
    film: CanvasData,
    background: Sky | None,
    options: TraceOptions,
    lightmap: LightmapData | None,
    veils: NDArray[np.float32] | None,
    report: Report,
) -> NDArray[np.float32]:
    """(2,H,W,4): the light and the clamped light. With `veils`, of only the nearest layers, up to that opacity."""
    (width, height), (samples, max_depth), count = projection.size, options.effort, threads.count(options.threads)
    light, clamped = sums = np.empty((2, height, width, 4), np.float32)
    exposure = Exposure(
        world.data,
        view_of(projection, world.instances.bounds, world.hierarchy.space, samples),
        film,
        background=None if background is None else environment_data(background),
        model=COMPILED[options.illumination],
        max_depth=max_depth,
        seed=options.seed,
        light=light,
        clamped=clamped,
        veils=veils,
        threads=count,
        progress=report,
    )
    if options.method == "path":
        fireflies = Fireflies.none(width, height) if any(map(can_focus, world.instances.materials)) else None
        exposure.paths(samples, fireflies)
        if fireflies and fireflies.light.any():
            caustics = spread(fireflies) / np.float32(samples)
            light[..., :3] += caustics
            clamped[..., :3] += caustics
    else:
        offsets, pays = pixel_offsets(samples), rasterizing_pays(world.instances, width * height, samples)
        pays = pays and (samples == 1 or not projection.optics)  # a warp's table is of pixel centres
        first = _first_hits(world.instances, projection, offsets, count) if pays else {}
        exposure.whitted(
            offsets,
            emitter_samples=-(-EMITTER_SAMPLES // samples),
            lightmap=lightmap,
            first_faces=first.get("face_id"),
            first_instances=first.get("object_id"),
        )
    return sums


def rasterizing_pays(instances: Instances, pixels: int, samples: int) -> bool:
    """Whether the rasterizer finds the first hits sooner than rays do. It must draw every face for every sample."""
    if scene_data(instances, 1).translucent:  # it would pass over the clear parts of a face, which a ray must blend
        return False
    return samples * pixels <= RASTERIZED_SAMPLES and instances.face_count <= FACES_A_PIXEL * (pixels - 2048)


def _first_hits(
    instances: Instances, projection: Projection, offsets: NDArray[np.float32], thread_count: int
) -> dict[str, NDArray[np.int32]]:
    """(samples,H,W) ids at each sample. Moving the principal point puts a sample at the pixel's centre."""
    intrinsics, names = projection.intrinsics, ["face_id", "object_id"] if len(instances) > 1 else ["face_id"]
    ids = {name: np.empty((len(offsets), *projection.size[::-1]), np.int32) for name in names}
    for sample, (x, y) in enumerate(offsets.tolist()):
        moved = projection._replace(
            intrinsics=intrinsics._replace(cx=intrinsics.cx + 0.5 - x, cy=intrinsics.cy + 0.5 - y)
        )
        for name, image in measure(instances, moved, names, threads=thread_count, marks=False).items():
            ids[name][sample] = image
    return ids
