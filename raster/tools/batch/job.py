"""The work for one model, which is what a process or a cluster's worker is given."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal, NamedTuple

import raster
from raster import formats
from raster._util import checks
from raster._util.errors import RasterError, collected_warnings, described
from raster._util.files import check_replaceable, protect, replacing
from raster.frame import Frame
from raster.frame.frame import BufferName
from raster.renderers.scanline.options import RenderOptions
from raster.renderers.scanline.rendering import rasterized
from raster.scene.camera import Camera
from raster.scene.placed import normalizing
from raster.scene.scalars import Mapping
from raster.scene.scene import Drawable, Scene
from raster.scene.styling import Style
from raster.tools.batch import drafts, records, transforms
from raster.tools.batch.finding import regular

Status = Literal["rendered", "skipped", "failed"]


class Outcome(NamedTuple):
    """What became of one model of a batch.

    Attributes:
        model: its path within the batch.
        status: "rendered", "skipped" or "failed".
        error: why it failed, or None.
        warnings: their messages.
    """

    model: str
    status: Status
    error: str | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Recipe:
    """All that the outputs depend on, besides the model."""

    version: str
    cameras: dict[str, Camera]
    extension: str
    depth_scale: float | None
    root: str | None
    up: formats.Up
    scalars: Mapping | None
    style: Style
    normalize: bool
    stage: Scene  # the lights and the background, with no mesh
    options: RenderOptions  # with every buffer that is saved, and no thread count

    def scene(self, objects: list[Drawable]) -> Scene:
        return self.stage.replace(meshes=self.style.applied(objects))

    def frame(self, scene: Scene, view: str, threads: int) -> Frame:
        return rasterized(scene, self.cameras[view], replace(self.options, threads=threads))

    @property
    def arrays(self) -> list[BufferName]:
        """The buffers that go into the .npz file."""
        apart = ("color",) if self.depth_scale is None else ("color", "depth")
        return [name for name in self.options.buffers if name not in apart]

    @property
    def endings(self) -> list[str]:
        """Of the names of a view's files."""
        wanted = {
            ".depth.png": self.depth_scale is not None,
            self.extension: "color" in self.options.buffers,
            ".npz": bool(self.arrays),
            ".json": True,
        }
        return [ending for ending in wanted if wanted[ending]]

    @property
    def view_files(self) -> list[str]:
        return [view + ending for view in self.cameras for ending in self.endings]

    @property
    def lists_views(self) -> bool:
        """Whether there are pictures for a transforms.json, and no view's camera file has that name."""
        return "color" in self.options.buffers and transforms.NAME not in map(str.casefold, self.view_files)

    @property
    def outputs(self) -> list[str]:
        """The names of the files that a model may get, besides its record."""
        return self.view_files + ([transforms.NAME] if self.lists_views else [])


@dataclass(frozen=True)
class Job:
    """Call it with a model's path from `source`. It returns whatever goes wrong, and can be pickled."""

    source: str
    output: str
    recipe: Recipe
    fingerprint: str
    threads: int
    force: bool
    shared_inputs: tuple[str, ...] = ()  # the files that any model names, where some model's outputs go
    stopped: Callable[[], bool] | None = None  # for workers that no signal reaches

    @checks.entry_point  # a worker's rounding mode is its own
    def __call__(self, model: str) -> Outcome:
        path, folder, error = os.path.join(self.source, model), os.path.join(self.output, model), None
        with collected_warnings() as warnings:
            try:
                status = self._do(path, folder, warnings)
            except Exception as problem:
                status, error = "failed", described(problem)
        return Outcome(model, status, error, tuple(dict.fromkeys(warnings)))

    def _do(self, model: str, folder: str, warnings: list[str]) -> Status:
        recipe = self.recipe
        if recipe.version != raster.__version__:
            raise RasterError(f"this worker has raster {raster.__version__}, and the batch has {recipe.version}")
        drafts.recover(folder, self._check_stop)
        if not self.force and records.holds(folder, self.fingerprint, model):
            return "skipped"
        inputs = {model: records.content(model)}  # before it is read, so that a change in between is seen next time
        report = formats.Report(regular(model))
        objects = formats.read_into(report, root=recipe.root, up=recipe.up, scalars=recipe.scalars)
        warnings += map(str, report.warnings)
        inputs |= {path: records.content(path) for path in report.files[1:]} | dict.fromkeys(report.missing)
        inputs |= dict.fromkeys(sorted(report.missing_in_any_case), records.MISSING_IN_ANY_CASE)
        scene = recipe.scene(objects)
        with drafts.drafting(folder, self._check_stop) as new:
            outputs, lists_views = recipe.outputs, recipe.lists_views
            if lists_views and transforms.is_foreign(folder):
                warnings.append(
                    f"no batch wrote its {transforms.NAME}, so it is left as it is; "
                    "for a new one, remove it and force a rerun"
                )
                outputs, lists_views = recipe.view_files, False
            replaced = [os.path.join(folder, name) for name in (*outputs, *drafts.stale(folder, outputs), records.NAME)]
            protect(chain(self.shared_inputs, formats.inputs(report, recipe.root)), replaced)
            for path in replaced:
                check_replaceable(path)
            records.write(new, self.fingerprint, model, inputs, self._draw(scene, new, lists_views))
        return "rendered"

    def _draw(self, scene: Scene, folder: str, lists_views: bool) -> list[str]:
        """Write a model's outputs, and return their names."""
        recipe, cameras = self.recipe, {}
        facts: dict[str, object] = {} if recipe.depth_scale is None else {"depth_scale": recipe.depth_scale}
        if recipe.normalize:
            matrix = normalizing(scene.bounds)
            scene, facts["model_to_world"] = scene.with_poses([matrix] * len(scene.instances)), matrix.tolist()
        for view in recipe.cameras:
            frame = recipe.frame(scene, view, self.threads)
            self._save(frame, os.path.join(folder, view), facts)
            cameras[view] = frame.camera
            del frame  # before the next is made
            self._check_stop()
        if not (lists_views and all(map(transforms.can_describe, cameras.values()))):
            return recipe.view_files
        transforms.write(folder, scene, cameras, recipe.extension, recipe.depth_scale)
        return recipe.outputs

    def _check_stop(self) -> None:
        if self.stopped is not None and self.stopped():
            raise RasterError("the batch was stopped")

    def _save(self, frame: Frame, stem: str, more_facts: dict[str, object]) -> None:
        recipe, camera = self.recipe, frame.camera
        facts = {"K": camera.K.tolist(), "R": camera.R.tolist(), "t": camera.t.tolist(), "size": camera.size}
        facts |= camera.distortion_options()
        if recipe.depth_scale is not None:  # first, since its values may be refused
            frame.save_depth(f"{stem}.depth.png", recipe.depth_scale)
        if "color" in recipe.options.buffers:
            frame.save(stem + recipe.extension)
        if recipe.arrays:
            frame.save(f"{stem}.npz", recipe.arrays)
        with replacing(f"{stem}.json") as file:
            file.write(f"{json.dumps({**facts, 'perspective': camera.perspective, **more_facts})}\n".encode())
