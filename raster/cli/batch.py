"""`raster batch`."""

from argparse import ArgumentParser, Namespace

from raster.cli import arguments
from raster.cli.messages import say_about
from raster.frame.frame import BUFFERS
from raster.frame.saving import FORMATS
from raster.tools.batch import Outcome, batch

USAGE = "MODELS... -o FOLDER"
ABOUT = """
Draw many models from many views. Each model gets a folder at its own path within FOLDER, such as
FOLDER/chair/model.obj/, which holds:

files:
  000.png          a view's picture
  000.json         its camera: K, R and t as in OpenCV, and the size
  000.npz          the other --buffers
  000.depth.png    16-bit depth, with --depth-scale
  transforms.json  all cameras, for nerfstudio and instant-ngp; not if parallel
  done.json        the record of what the files were made from

Run it again to resume or to update: a model is skipped if its files are there and neither it nor the options have
changed. Otherwise its files are replaced, all together. A model that fails is reported and the rest go on, and the exit
status is then 1.
"""
EXAMPLES = (
    "models -o out",
    "'models/**/*.obj' -o out --views sphere:20 --size 256 --buffers color,depth",
    "models -o out --normalize --views random:100 --environment studio --background transparent",
)


def configure(parser: ArgumentParser) -> None:
    arguments.add_models(parser)
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FOLDER", help="where the models' folders go; it is made if need be")
    arguments.add_size(parser)
    add("--format", choices=[name[1:] for name in FORMATS], type=str.lower, help="of the pictures (default: png)")
    add(
        "--buffers", type=arguments.names, metavar="A,B", help=f"what to save, of {', '.join(BUFFERS)} (default: color)"
    )
    add("--depth-scale", type=float, metavar="SCALE", help="save depth as a 16-bit PNG, with so many levels a unit")
    add(
        "--normalize",
        action="store_true",
        help="centre each model on 0, and scale it so that its longest side is 1. Positions in other options and in "
        "the files then refer to it as moved, and each view's .json holds the matrix",
    )
    add("--force", action="store_true", help="redo the models that are finished too")
    add = parser.add_argument_group("workers", "The files do not depend on these.").add_argument
    add("-j", "--workers", type=int, metavar="N", help="how many processes (default: one for each core)")
    add("--threads", type=int, metavar="N", help="threads in each worker (default: 1, or a share of any spare cores)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, whose workers must see the same paths")
    arguments.add_views(parser, "one view, which the model fills")
    arguments.add_model(parser, positional=False)
    arguments.add_scene(parser)
    arguments.add_render(parser)


def run(args: Namespace) -> int:
    if args.scheduler is not None:
        import logging

        logging.disable()  # Dask logs a traceback for each failure that is reported here in a line
    result = batch(
        args.models,
        args.output,
        views=arguments.views(args),
        crease_angle=arguments.crease_angle(args),
        material=arguments.material(args),
        report=_report,
        **arguments.terms(args),
        **arguments.scalars(args),
        **arguments.given(args, "normalize", "point_size", "line_width"),
        **arguments.given(args, "format", "buffers", "depth_scale", "force", "workers", "scheduler", "root", "up"),
        **arguments.scene_options(args),
        **arguments.render_options(args),
    )
    print(result)
    return int(bool(result.failed))


def _report(outcome: Outcome) -> None:
    for level, text in [*(("warning", text) for text in outcome.warnings), ("error", outcome.error)]:
        if text is not None:
            say_about(outcome.model, level, text)
