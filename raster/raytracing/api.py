"""`trace`: its options and their defaults."""

from collections.abc import Iterable
from typing import Any

from raster import checks, limits
from raster import threads as threading
from raster.frame.canvas import ENCODINGS
from raster.frame.frame import Frame, buffer_names
from raster.raytracing.picture import Lightmap, Plan, resolved_camera, traced_frame
from raster.raytracing.progress import progress_bar
from raster.raytracing.sobol import pixel_offsets
from raster.raytracing.world import World
from raster.scene.camera import Camera
from raster.scene.scene import as_scene

METHODS = {"whitted": (4, 8), "path": (64, 128)}  # the default samples and max_depth
MODELS = ("lambert", "phong", "blinn-phong")  # in the order of ext/lighting.pxd
EMITTER_SAMPLES = 64  # shadow rays to the emissive faces, for each pixel of Whitted's method
OPTIONS = (
    "width",
    "height",
    "samples",
    "max_depth",
    "seed",
    "illumination",
    "encoding",
    "buffers",
    "threads",
    "progress",
)


def trace(
    scene: Any,
    camera: Camera | None = None,
    *,
    method: str = "whitted",
    width: int | None = None,
    height: int | None = None,
    samples: int | None = None,
    max_depth: int | None = None,
    seed: int = 0,
    illumination: str = "blinn-phong",
    encoding: str = "srgb",
    buffers: Iterable[str] = (),
    threads: int | None = None,
    progress: bool | None = None,
    **unknown: object,
) -> Frame:
    """Draw a scene, a mesh or a model file by tracing rays. Options that `render` has mean the same here.

    camera: by default a room is seen through its open side, and anything else as by `render`.
    method: "whitted" is local light with shadows, mirrors and glass. "path" adds all indirect light, with noise.
    samples: rays for each pixel; 4 for "whitted" and 64 for "path".
    max_depth: bounces after the first hit; 8 for "whitted" and 128 for "path". 0 is direct light alone.
    seed: the same seed gives the same bytes on any machine and thread count.
    progress: whether to show a bar. By default a long render shows one on a terminal.
    """
    checks.no_other_options("trace", unknown, ("method", *OPTIONS))
    plan = checked_plan(method, samples, max_depth, seed, illumination, threads)
    encoding, names = checks.choice("encoding", encoding, ENCODINGS), buffer_names(buffers)
    scene = as_scene(scene)
    camera = resolved_camera(scene, camera, width, height)
    with progress_bar("tracing", progress) as report:
        frame = traced_frame(scene, World(scene, camera._rotation, plan.threads), camera, plan, encoding, report)
    frame._compute(names)
    return frame


def checked_plan(
    method: str,
    samples: int | None,
    max_depth: int | None,
    seed: int,
    illumination: str,
    threads: int | None,
    lightmap: Lightmap | None = None,
) -> Plan:
    usual_samples, usual_depth = METHODS[checks.choice("method", method, METHODS)]
    samples = checks.integer("samples", usual_samples if samples is None else samples, 1, limits.RAY_SAMPLES)
    return Plan(
        samples=samples,
        offsets=pixel_offsets(samples) if method == "whitted" else None,
        emitter_samples=-(-EMITTER_SAMPLES // samples),
        max_depth=checks.integer("max_depth", usual_depth if max_depth is None else max_depth, 0, limits.RAY_DEPTH),
        model=MODELS.index(checks.choice("illumination", illumination, MODELS)),
        seed=checks.integer("seed", seed, 0, (1 << 32) - 1),
        threads=threading.count(threads),
        lightmap=lightmap,
    )
