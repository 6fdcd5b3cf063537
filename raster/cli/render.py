"""`raster render`."""

from argparse import ArgumentParser, Namespace

import raster
from raster.cli import arguments, outputs


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="the image; its extension is the format")
    arguments.add_size(parser)
    arguments.add_threads(parser)
    arguments.add_model(parser)
    arguments.add_camera(parser)
    arguments.add_scene(parser)
    arguments.add_render(parser)


def run(args: Namespace) -> None:
    outputs.check_picture(args.output, transparent=arguments.scene_options(args).get("background", "") is None)
    scene = arguments.scene(args, args.output)
    raster.render(scene, arguments.camera(args, scene), **arguments.render_options(args)).save(args.output)
