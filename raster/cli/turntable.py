"""`raster turntable`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence

from raster import formats, limits
from raster._util import checks
from raster._util.errors import RasterError
from raster._util.files import protect
from raster._util.progress import progress_bar
from raster.cli import arguments, outputs
from raster.formats.scenes import playing
from raster.scene.scene import Scene
from raster.tools.animation import FPS, FRAMES, frame_rate, numbered_files
from raster.tools.turntable import turntable

USAGE = "MODEL [-o OUT]"
ABOUT = """
Animate one turn of a model about the vertical, at a steady scale. The default lights turn with the camera, and lights
that you give stay with the model.
"""
EXAMPLES = ("knot.obj --size 400", "knot.obj -o knot.webp --fit tight", "knot.obj -o frames/knot%03d.png --frames 12")


def configure(parser: ArgumentParser) -> None:
    about = (
        "an animation (.gif, or with exact colours and alpha .webp, .png or .apng); or a file for each frame, "
        "numbered from 0, in FOLDER/ or by a pattern such as turn%%03d.png"
    )
    outputs.add_output(parser, about, "MODEL-turntable.gif")
    add = parser.add_argument
    add("--frames", type=int, default=FRAMES, metavar="N", help=f"how many frames make the turn (default: {FRAMES})")
    add("--fps", type=float, default=FPS, help=f"frames a second, from 0.1 to 50 (default: {FPS})")
    add("--animate", action="store_true", help="play a glTF file's animation once in the turn")
    add("--animation", metavar="NAME", help="play the animation of this name, as 'raster info' lists it")
    arguments.add_size(parser)
    arguments.add_threads(parser)
    arguments.add_model(parser)
    arguments.add_orbit(parser, "The turn starts at --azimuth. A tight fit is as close as the whole turn allows.")
    arguments.add_scene(parser)
    arguments.add_render(parser)


def run(args: Namespace) -> None:
    count, fps = checks.integer("--frames", args.frames, 1, limits.VIEWS), frame_rate(args.fps)
    files = [] if args.output is None else numbered_files(args.output, count, arguments.transparent(args))
    if not files:
        outputs.check(args.output)
    written = files or [args.output]
    scene = _moving(args, written) if args.animate or args.animation else arguments.scene(args, *written)
    turn = turntable(scene, frames=count, **arguments.orbit(args), **arguments.render_options(args))

    def write(path: str) -> None:
        with progress_bar(count, "frame") as step:
            turn.save(path, fps=fps, progress=step)

    outputs.save(write, args.output, args.model, "-turntable.gif")


def _moving(args: Namespace, written: Sequence[str | None]) -> Callable[[float], Scene]:
    stage, report = arguments.stage(args, *written), formats.Report(args.model)
    arguments.check_model(args)
    if args.scalars is not None:
        raise RasterError("--scalars is for PLY files, and --animate for glTF files")
    objects_at = playing(report, args.animation, **arguments.given(args, "root", "up"))
    protect(formats.inputs(report, args.root), written)
    return lambda share: stage.replace(meshes=arguments.style(args).applied(objects_at(share)))
