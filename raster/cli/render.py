"""`raster render`."""

from argparse import ArgumentParser, Namespace

import raster
from raster._util import checks
from raster._util.errors import RasterError
from raster.cli import arguments, outputs
from raster.frame.frame import BUFFERS, buffer_names
from raster.frame.saving import DEPTH_SCALE, FORMATS, extension

USAGE = "MODEL [-o OUT]"
ABOUT = "Draw a model into an image file. It can also save each pixel's depth, normal, ids and other measurements."
EXAMPLES = (
    "knot.obj",
    "knot.obj -o knot.png --look studio --color c87533",
    "knot.obj --up z --orthographic --edges --background transparent",
    "knot.obj --depth depth.png --npz knot.npz --buffers normal,face_id",
)
OUTPUT = f"an image ({', '.join(FORMATS)}), or an .npz of buffers"


def configure(parser: ArgumentParser) -> None:
    outputs.add_output(parser, OUTPUT, "MODEL-render.png")
    arguments.add_shot(parser)
    arguments.add_render(parser)
    add = parser.add_argument_group("measurements").add_argument
    add("--show", choices=BUFFERS, metavar="BUFFER", help=f"make OUT a picture of a buffer: {', '.join(BUFFERS)}")
    add("--npz", metavar="FILE", help="also save the buffers in an .npz, with the camera's K, R and t as in OpenCV")
    add("--buffers", type=arguments.names, metavar="A,B", help="which buffers go into an .npz (default: all)")
    add(
        "--depth",
        metavar="FILE",
        help="also save depth along the view axis as a 16-bit PNG, in which 0 is the background",
    )
    add("--depth-scale", type=float, metavar="SCALE", help=f"its levels for each model unit (default: {DEPTH_SCALE})")
    add("--labels", metavar="FILE", help="also save each pixel's object, counted from 1, as a 16-bit PNG")


def run(args: Namespace) -> None:
    into_npz = args.output is not None and extension(args.output) == ".npz"
    _check(args, into_npz)
    scene = arguments.scene(args, args.output, args.npz, args.depth, args.labels)
    frame = raster.render(scene, arguments.camera(args, scene), **arguments.render_options(args))
    if args.depth is not None:  # first, since its values may be refused
        frame.save_depth(args.depth, DEPTH_SCALE if args.depth_scale is None else args.depth_scale)
    if args.labels is not None:
        frame.save_labels(args.labels)
    if args.npz is not None:
        frame.save(args.npz, args.buffers)
    buffers = args.buffers if into_npz else args.show
    outputs.save(lambda path: frame.save(path, buffers), args.output, args.model, "-render.png")


def _check(args: Namespace, into_npz: bool) -> None:
    outputs.check_picture(args.output, transparent=arguments.transparent(args) and args.show in (None, "color"))
    for path, kind in ((args.npz, ".npz"), (args.depth, ".png"), (args.labels, ".png")):
        if path is not None:
            outputs.check(path, [kind])
    if buffer_names(args.buffers or ()) and not into_npz and args.npz is None:
        raise RasterError("--buffers needs --npz FILE, or an output that ends in .npz; --show makes a picture of one")
    if args.show and into_npz:
        raise RasterError("--show needs an image as the output; --buffers chooses what a .npz holds")
    if args.depth_scale is not None and args.depth is None:
        raise RasterError("--depth-scale needs --depth FILE")
    if args.depth_scale is not None:
        checks.positive("--depth-scale", args.depth_scale)
