"""`raster sheet`."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

import numpy as np

import raster
from raster import formats, limits
from raster._util import checks
from raster._util.errors import RasterError, collected_warnings, described
from raster._util.files import protect
from raster._util.progress import progress_bar
from raster.cli import arguments, outputs
from raster.cli.messages import say_about
from raster.frame import saving
from raster.tools.batch.finding import find, regular
from raster.tools.compare.samples import Picture
from raster.tools.sheet import captioned

USAGE = "MODELS... [-o OUT]"
ABOUT = """
Draw a contact sheet: several models, or one model's views, side by side with captions. A model that cannot be read is
reported and gets a grey cell, and the exit status is then 1.
"""
EXAMPLES = ("knot.obj", "models -o sheet.png --views 4 --size 128")

CELL = 256
FAILED_GREY = 235


def configure(parser: ArgumentParser) -> None:
    arguments.add_models(parser)
    outputs.add_output(parser, "an image, by its extension", "MODEL-sheet.png or FOLDER-sheet.png")
    about = "pictures in a row (default: a row for each model's views, or else a grid that is about square)"
    parser.add_argument("--columns", type=int, metavar="N", help=about)
    arguments.add_size(parser, str(CELL))
    arguments.add_threads(parser)
    arguments.add_views(parser, "axes for one model, and 1 for several")
    arguments.add_model(parser, positional=False)
    arguments.add_scene(parser)
    arguments.add_render(parser)


def run(args: Namespace) -> int:
    outputs.check(args.output)
    if args.output is not None:
        saving.picture_format(args.output)
    source, models = find(args.models)
    if args.views is None and len(models) == 1 and not arguments.given(args, "azimuth", "elevation"):
        args.views = "axes"
    stage = arguments.stage(args, args.output)
    usual = stage.background.shape[1::-1] if isinstance(stage.background, np.ndarray) else (CELL, CELL)
    width, height = args.size = checks.image_size(*args.size or usual)
    cameras, options = arguments.views(args), arguments.render_options(args)
    if len(models) * len(cameras) * width * height > limits.IMAGE_PIXELS:
        raise RasterError(
            f"{len(models) * len(cameras):,} pictures of {width}x{height} are past the limit of "
            f"{limits.IMAGE_PIXELS:,} pixels: give a smaller --size, or use 'raster batch'"
        )
    arguments.check_model(args)
    failed = []

    def pictures() -> Iterator[tuple[str, Picture]]:
        with progress_bar(len(models), "model") as step:
            for model in models:
                report = formats.Report(os.path.join(source, model))
                try:
                    regular(report.model)
                    objects = arguments.objects(args, report)
                except (RasterError, OSError) as error:
                    if len(models) == 1:
                        raise
                    say_about(model, "error", described(error))
                    failed.append(model)
                    yield from [(f"{model}: failed", np.full((height, width), FAILED_GREY, np.uint8))] * len(cameras)
                else:
                    scene = stage.replace(meshes=objects)
                    with collected_warnings() as warnings:
                        frames = {
                            view: raster.render(scene, camera, **options).pixels() for view, camera in cameras.items()
                        }
                    for text in dict.fromkeys(warnings):
                        say_about(model, "warning", text)
                    for view, pixels in frames.items():
                        yield model if len(cameras) == 1 else view if len(models) == 1 else f"{model}, {view}", pixels
                protect(formats.inputs(report, args.root), [args.output])  # also those of a model that failed
                step()

    rows_are_models = len(models) > 1 and len(cameras) > 1
    columns = len(cameras) if args.columns is None and rows_are_models else args.columns
    sheet = np.asarray(captioned(pictures(), columns, max(width, height)))
    subject = models[0] if len(models) == 1 else source
    outputs.save(lambda path: saving.write_picture(path, sheet), args.output, subject, "-sheet.png")
    return int(bool(failed))
