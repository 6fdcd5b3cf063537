"""`raster compare`."""

import json
import shlex
import warnings
from argparse import ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from typing import Any, get_args

from raster import limits
from raster._util import checks
from raster._util.errors import RasterError, RasterWarning
from raster._util.progress import progress_bar
from raster.cli import arguments, outputs
from raster.cli.messages import printable
from raster.cli.parser import Parser
from raster.cli.trace import add_tracing
from raster.frame import saving
from raster.renderers.scanline.options import SHADINGS
from raster.scene.environment import EnvironmentLight
from raster.scene.mesh import WEIGHTINGS
from raster.tools.animation import FPS, FRAMES, frame_rate
from raster.tools.compare import Comparison, compare
from raster.tools.compare.modes import Renderer, labelled

USAGE = "MODEL [-o OUT]"
ABOUT = """
Draw a model in several ways, and print how each differs from the last: the pixels changed, the greatest and mean error,
the PSNR, and any simple cause. A file is written only with -o.
"""
EXAMPLES = (
    "knot.obj --modes flat,gouraud,phong -o sheet.png",
    "knot.obj --mode 'lit: --shadows' --mode 'traced: --renderer trace'",
)

TURNING_SIZE = (400, 400)  # of each of a GIF's pictures


def configure(parser: ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--modes",
        type=arguments.names,
        default=["gouraud", "phong"],
        metavar="A,B",
        help=f"two or more shadings, of {', '.join(SHADINGS)} (default: gouraud,phong)",
    )
    add(
        "--mode",
        type=_mode,
        action="append",
        metavar="'LABEL: OPTIONS'",
        help="in place of --modes, and given twice or more: a label, and any options of rasterizing, --crease, "
        f"--weighting ({', '.join(WEIGHTINGS)}), or --renderer trace with the options of ray tracing",
    )
    add_report(
        parser, "write the pictures, a heat map, a zoom and the figures to this image; in a .gif, the model turns"
    )
    parser.add_argument(
        "--frames", type=int, metavar="N", help=f"how many frames make a .gif's turn (default: {FRAMES})"
    )
    parser.add_argument("--fps", type=float, help=f"a .gif's frames a second (default: {FPS})")
    arguments.add_shot(parser, f"{arguments.USUAL_SIZE}, or {TURNING_SIZE[0]} for a .gif")
    arguments.add_render(parser)


def run(args: Namespace) -> None:
    check_report(args)
    turns = args.output is not None and saving.extension(args.output) == ".gif"
    if clash := arguments.given(args, *(["scanline"] if turns else ["frames", "fps"])):
        raise RasterError(f"--{next(iter(clash))} is {'not' if turns else 'only'} for a .gif, in which the model turns")
    count = checks.integer("--frames", FRAMES if args.frames is None else args.frames, 1, limits.VIEWS)
    fps = frame_rate(FPS if args.fps is None else args.fps)
    modes = args.modes if args.mode is None else dict(args.mode)
    if args.mode is not None and len(modes) < len(args.mode):
        raise RasterError("each --mode needs a label of its own")
    labelled(modes)  # refused before the model is read

    scene = arguments.scene(args, args.output)
    if turns and args.size is None and isinstance(scene.background, tuple | EnvironmentLight | None):
        args.size = TURNING_SIZE
    warnings.filterwarnings("ignore", "the model is faceted", RasterWarning)  # the report says so
    comparison = compare(scene, arguments.camera(args, scene), modes=modes, **arguments.render_options(args))
    if turns:
        with progress_bar(count, "frame") as step:
            comparison.save_turning(args.output, frames=count, fps=fps, progress=step)
    elif args.output is not None:
        comparison.save(args.output, scanline=args.scanline)
    report(args, comparison)


def add_report(parser: ArgumentParser, output: str) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="OUT", help=output)
    add("--json", action="store_true", help="print the figures as JSON")
    add(
        "--scanline",
        type=int,
        nargs="?",
        const=True,
        metavar="ROW",
        help="add to OUT a plot of the intensity along a row (default: the row through the zoomed place)",
    )


def check_report(args: Namespace) -> None:
    if args.output is not None:
        outputs.check(args.output)
        saving.picture_format(args.output)
    elif args.scanline is not None:
        raise RasterError("--scanline is drawn on the sheet: give -o SHEET")


def report(args: Namespace, comparison: Comparison) -> None:
    print(json.dumps(comparison.figures(), indent=2) if args.json else "\n".join(map(printable, comparison.lines())))


def _mode(text: str) -> tuple[str, dict[str, Any]]:
    """A label, and the options after its colon."""
    parser = Parser(add_help=False, exit_on_error=False, conflict_handler="resolve")
    arguments.add_render(parser)
    add_tracing(parser)
    parser.add_argument("--renderer", choices=get_args(Renderer))
    parser.add_argument("--crease", dest="crease_angle", type=float)
    parser.add_argument("--weighting", choices=WEIGHTINGS)
    label, _, flags = text.rpartition(":") if ":" in text else (text, "", "")
    try:
        options, unknown = parser.parse_known_args(shlex.split(flags))
    except (ArgumentError, ValueError) as error:
        raise ArgumentTypeError(f"in {text!r}: {error}") from None
    if unknown and unknown[0].startswith("--"):
        advice = parser.suggestion(unknown[0]) or (
            "; it takes the options of rasterizing, --crease, --weighting, and --renderer trace with those of "
            "'raster trace'"
        )
        raise ArgumentTypeError(f"in {text!r}: a mode has no {unknown[0]}{advice}")
    if unknown or not label.strip() or "--" in label:
        raise ArgumentTypeError(f"expected 'LABEL: OPTIONS', such as 'Phong: --illumination phong', not {text!r}")
    return label.strip(), arguments.given(options, *vars(options))
