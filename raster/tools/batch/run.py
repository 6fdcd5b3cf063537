"""`batch`: its arguments checked, and its models shared out."""

import os
import re
from collections.abc import Callable, Generator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Unpack, get_args

import raster
from raster import formats, limits
from raster._util import checks, system
from raster._util import threads as cores
from raster._util.color import Color
from raster._util.errors import RasterError, collected_warnings, warn
from raster._util.files import FilePath
from raster._util.progress import progress_bar
from raster.frame import saving
from raster.frame.canvas import frame_size
from raster.frame.frame import BufferName
from raster.renderers.looks import orbit_for
from raster.renderers.options import shows_options
from raster.renderers.scanline.options import RenderArguments, RenderOptions
from raster.scene.background import BackgroundSource
from raster.scene.material import Material, MaterialArguments
from raster.scene.mesh import Mesh
from raster.scene.scalars import ColorMap, Limits
from raster.scene.scene import Lights, Scene
from raster.scene.styling import Style
from raster.tools.batch import local, records
from raster.tools.batch.claims import claimed
from raster.tools.batch.crossings import inputs_among_outputs
from raster.tools.batch.finding import Models, find
from raster.tools.batch.fingerprints import fingerprint
from raster.tools.batch.job import Job, Outcome, Recipe
from raster.views import Views, named

VIEW_NAME = re.compile(r"\w[\w.+-]{0,99}")


@dataclass(repr=False)
class BatchResult:
    """What became of the models. Each is named by its path within the batch, which is also its folder in the output.

    Attributes:
        rendered: those that were drawn, sorted.
        skipped: those that were finished already.
        failed: the cause, for each that failed.
        warnings: those of each model that gave any.
    """

    rendered: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    warnings: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{len(self.rendered):,} rendered, {len(self.skipped):,} skipped, {len(self.failed):,} failed"

    def __repr__(self) -> str:
        return f"<BatchResult: {self}>"


@dataclass(frozen=True, kw_only=True)
class BatchOptions(RenderOptions):
    """Only the buffers that are named are saved."""

    buffers: tuple[BufferName, ...] = ("color",)


@shows_options(BatchOptions)
@checks.entry_point
def batch(
    models: Models,
    output: FilePath,
    *,
    views: Views = None,
    seed: int | None = None,
    normalize: bool = False,
    format: saving.FormatName = "png",
    depth_scale: float | None = None,
    root: FilePath | None = None,
    up: formats.Up = "y",
    crease_angle: float | None = None,
    material: Material | None = None,
    specular: Color | None = None,
    shininess: float | None = None,
    metallic: float | None = None,
    roughness: float | None = None,
    double_sided: bool | None = None,
    scalars: str | None = None,
    cmap: ColorMap = "viridis",
    clim: Limits | None = None,
    point_size: float | None = None,
    line_width: float | None = None,
    lights: Lights = None,
    background: BackgroundSource = "white",
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: bool | None = None,
    report: Callable[[Outcome], object] | None = None,
    **options: Unpack[RenderArguments],
) -> BatchResult:
    """Render each model from each view, and return a `BatchResult`.

    Each model gets a folder at its own path in `output`, with VIEW.png, its camera in VIEW.json, and where that format
    can hold the cameras, a transforms.json for nerfstudio and instant-ngp. Models that are finished are skipped. The
    default lights follow the camera, so give `lights` if all views should be of one lit scene.

    Args:
        models: folders, glob patterns or files.
        output: a folder, which is made if need be.
        views: a number (a ring), "sphere:N", "random:N", "axes", or cameras, which a mapping may name. None is the
            default view. All models get the same.
        seed: of the views "random:N"; by default 0.
        normalize: centre each model on 0, and scale it so that its longest side is 1. Cameras, lights, sections and
            buffers then refer to it as moved, and VIEW.json holds that 4×4 matrix as "model_to_world".
        buffers: those to save. Colour goes into an image of the `format`, and the rest into VIEW.npz.
        depth_scale: save depth into VIEW.depth.png instead, as `Frame.save_depth` writes it.
        root, up, scalars, cmap, clim: as for `load`.
        crease_angle, material: as for `Mesh.smoothed` and `Mesh.with_material`.
        specular, shininess, metallic, roughness, double_sided: change that term in every material, and keep the rest.
        point_size, line_width: in pixels.
        lights, background, options: as for `render`. `threads` is for each worker.
        workers: how many processes; by default one for each core.
        executor, scheduler: in their place, a `concurrent.futures.Executor`, or the address of a Dask scheduler.
        force: redo the models that are finished too.
        progress: whether to show a bar; by default, on a terminal and in a notebook.
        report: is called with each model's `Outcome` as it comes. Without it, one warning at the end tells of failures.
    """
    if "camera" in options:
        raise RasterError("batch takes views=(...) in place of camera")
    if [workers, executor, scheduler].count(None) < 2:
        raise RasterError("give only one of workers, executor and scheduler")
    if executor is not None and not hasattr(executor, "submit"):
        raise RasterError(f"executor must be a concurrent.futures.Executor, not {checks.shown(executor)}")
    if scheduler is not None and not (isinstance(scheduler, str) and scheduler.strip()):
        raise RasterError(f"scheduler must be an address such as 'tcp://127.0.0.1:8786', not {checks.shown(scheduler)}")
    if root is not None and not os.path.isdir(root):
        raise RasterError(f"root {checks.shown(root)} is not a folder")
    drawing = BatchOptions.given("batch", options)
    threads, buffers = drawing.threads, set(drawing.buffers)
    if depth_scale is not None:
        buffers.add("depth")
    terms = MaterialArguments()
    if specular is not None:
        terms["specular"] = specular
    if shininess is not None:
        terms["shininess"] = shininess
    if metallic is not None:
        terms["metallic"] = metallic
    if roughness is not None:
        terms["roughness"] = roughness
    if double_sided is not None:
        terms["double_sided"] = double_sided
    recipe = Recipe(
        raster.__version__,
        named(views, seed=seed, **(orbit_for(drawing.look, {}) if isinstance(views, int | str) else {})),
        "." + checks.choice("format", format, get_args(saving.FormatName)),
        None if depth_scale is None else checks.positive("depth_scale", depth_scale),
        None if root is None else os.path.abspath(root),
        checks.choice("up", up, get_args(formats.Up)),
        formats.property_mapping(scalars, cmap, clim),
        Style(crease_angle, material, terms, point_size, line_width),
        checks.flag("normalize", normalize),
        Scene([], lights=lights, background=background),
        replace(drawing, buffers=tuple(sorted(buffers)), threads=None),
    )
    _try_out(recipe)
    source, paths = find(models)
    target = _target(output, source, background)

    if workers is not None:
        workers = checks.integer("workers", workers, 1, limits.THREADS)
    elif executor is None and scheduler is None:
        each = cores.count(1 if threads is None else threads)
        workers = max(1, min(cores.count() // each, len(paths)))
        threads = threads or cores.count() // workers
    threads = cores.count(1 if threads is None else threads)
    job = Job(source, target, recipe, fingerprint(vars(recipe)), threads, checks.flag("force", force))
    os.makedirs(target, exist_ok=True)
    if not os.access(target, os.W_OK | os.X_OK):
        raise RasterError(f"cannot write into {output}: permission denied")

    job = replace(job, shared_inputs=inputs_among_outputs(job, paths))
    result = BatchResult()
    stream = _outcomes(job, paths, workers, executor, scheduler)
    with claimed(target, paths), progress_bar(len(paths), "model", progress) as step, closing(stream):
        for outcome in stream:
            _note(result, outcome)
            if report is not None:
                report(outcome)
            step()
    result.rendered.sort()
    result.skipped.sort()
    result.failed = dict(sorted(result.failed.items()))
    if result.failed and report is None:
        model, cause = next(iter(result.failed.items()))
        warn(f"{len(result.failed):,} of {len(paths):,} models failed (see .failed); the first is {model!r}: {cause}")
    return result


def _try_out(recipe: Recipe) -> None:
    """A mistake in the options is refused once, here, and not by every model."""
    if not recipe.options.buffers:
        raise RasterError("buffers must name at least one buffer")
    for view, camera in recipe.cameras.items():
        if not isinstance(view, str) or not VIEW_NAME.fullmatch(view):
            raise RasterError(f"a view's name must be letters, digits and _.+- only, not {checks.shown(view)}")
        if system.is_reserved(view):
            raise RasterError(f"a view cannot be named {view!r} on Windows, where that is a device")
        size = frame_size(recipe.options.width, recipe.options.height, camera, recipe.stage.background)
        if "color" in recipe.options.buffers:
            saving.picture_format(view + recipe.extension, recipe.stage.background is None, size)
    files = [records.NAME, *(name.casefold() for name in recipe.outputs)]
    if len(set(files)) < len(files):
        raise RasterError(
            f"the views' names must differ by more than case, and none may be 'done': {list(recipe.cameras)}"
        )
    with collected_warnings():
        recipe.frame(
            recipe.scene([Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)], scalars=[0, 0, 1])]),
            next(iter(recipe.cameras)),
            1,
        )


def _target(output: FilePath, source: str, background: object) -> str:
    if not isinstance(output, str | os.PathLike) or not os.fspath(output):
        raise RasterError(f"output must be the path of a folder, not {checks.shown(output)}")
    if os.path.exists(output) and not os.path.isdir(output):
        raise RasterError(f"cannot write into {output}: it is not a folder")
    real = os.path.realpath(output)
    if real == os.path.realpath(source):
        raise RasterError(f"cannot write into {output}: each model's folder there would be the model itself")
    if isinstance(background, str | os.PathLike) and os.path.isfile(background):
        folder = os.path.dirname(os.path.realpath(background))
        if folder.startswith(os.path.join(real, "")) and os.path.isfile(folder.replace(real, source, 1)):
            raise RasterError(f"the background {background} lies in a folder that this batch writes")
    return os.path.abspath(output)


def _outcomes(
    job: Job, models: list[str], workers: int | None, executor: Executor | None, scheduler: str | None
) -> Generator[Outcome, None, None]:
    if workers is not None and local.can_fork():
        yield from local.outcomes(job, models, workers)
        return
    from raster.tools.batch import executors, spawned

    if scheduler is not None:
        yield from executors.on_cluster(job, models, scheduler)
    elif executor is not None:
        yield from executors.outcomes(job, models, executor)
    else:
        yield from spawned.outcomes(job, models, workers or 1)


def _note(result: BatchResult, outcome: Outcome) -> None:
    if outcome.error is not None:
        result.failed[outcome.model] = outcome.error
    else:
        (result.skipped if outcome.status == "skipped" else result.rendered).append(outcome.model)
    if outcome.warnings:
        result.warnings[outcome.model] = outcome.warnings
