"""`raster trace`."""

from argparse import ArgumentParser, Namespace

import raster
from raster.cli import arguments, outputs
from raster.cli.render import OUTPUT
from raster.renderers.rays.options import METHODS, TraceArguments

USAGE = "MODEL [-o OUT]"
ABOUT = "Draw a model by ray tracing. The same seed gives the same pixels on any machine."
EXAMPLES = ("knot.obj --ground", "knot.obj -o knot.png --method path --samples 16 --environment studio")


def configure(parser: ArgumentParser) -> None:
    outputs.add_output(parser, OUTPUT, "MODEL-trace.png")
    arguments.add_shot(parser)
    add_tracing(parser)
    parser.add_argument("--section", **arguments.SECTION)


def add_tracing(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("ray tracing").add_argument
    add(
        "--method",
        choices=METHODS,
        type=str.lower,
        help="'whitted' has shadows, mirrors and glass; 'path' adds all indirect light, with some noise "
        "(default: whitted, or path with --look studio)",
    )
    add("--samples", type=int, metavar="N", help="rays for each pixel (default: 4, or 64 for paths)")
    add(
        "--max-depth",
        type=int,
        metavar="N",
        help="bounces after the first hit; 0 is direct light alone (default: 8, or 128 for paths)",
    )
    arguments.add_illumination(add)
    arguments.add_film(add)
    arguments.add_figure(add)
    add("--seed", type=int, metavar="N", help="the seed of the random numbers (default: 0)")


def run(args: Namespace) -> None:
    outputs.check_picture(args.output, transparent=arguments.transparent(args))
    scene = arguments.scene(args, args.output)
    options = arguments.given(args, *TraceArguments.__annotations__)
    options.update(arguments.size(args))
    frame = raster.trace(scene, arguments.camera(args, scene), **options)
    outputs.save(frame.save, args.output, args.model, "-trace.png")
