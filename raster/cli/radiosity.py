"""`raster radiosity`."""

import os
from argparse import ArgumentParser, Namespace

import raster
from raster._util.errors import RasterError
from raster.cli import arguments, outputs
from raster.cli.messages import printable
from raster.formats.writers import WRITERS
from raster.frame.canvas import frame_size
from raster.renderers.radiosity.options import RadiosityArguments

USAGE = "MODEL [-o OUT]"
ABOUT = """
Solve for the diffuse light that bounces around a model, and draw it, or save it as a mesh with the light in its vertex
colours. It prints the number of patches, the share of the power left unshot, and the files written.
"""
EXAMPLES = ("cornell.obj", "cornell.obj -o room.png --two-way --mesh room.glb")


def configure(parser: ArgumentParser) -> None:
    outputs.add_output(parser, "an image, or a .ply, .glb or .obj mesh", "MODEL-radiosity.png")
    parser.add_argument("--mesh", metavar="FILE", help="save the lit mesh here; an image is then drawn only with -o")
    arguments.add_shot(parser)
    add = parser.add_argument_group("solving").add_argument
    add("--patches", type=int, metavar="N", help="about how many patches the faces are cut into (default: 4096)")
    add("--tolerance", type=float, metavar="SHARE", help="stop when this share of the power is unshot (default: 0.001)")
    add("--samples", type=int, metavar="N", help="rays that gather the light at each corner (default: 512)")
    add(
        "--refinements",
        type=int,
        metavar="N",
        help="rounds of halving pieces where the light changes fast (default: 10)",
    )
    add("--seed", type=int, metavar="N", help="the seed of the random numbers (default: 0)")
    drawing = parser.add_argument_group("drawing")
    arguments.add_film(drawing.add_argument)
    add = drawing.add_mutually_exclusive_group().add_argument
    add("--two-way", action="store_true", help="trace rays from the eye, for highlights, mirrors and glass")
    add("--wireframe", action="store_true", default=None, help="draw the edges of the pieces")


def run(args: Namespace) -> None:
    picture, meshes = args.output, [] if args.mesh is None else [args.mesh]
    if picture is not None and os.path.splitext(picture)[1].lower() in WRITERS:
        picture, meshes = None, [picture, *meshes]
    for path in meshes:
        outputs.check(path, WRITERS)
    draws = picture is not None or not meshes
    if draws:
        outputs.check_picture(picture, transparent=arguments.transparent(args))
    elif args.two_way or args.wireframe:
        raise RasterError("--two-way and --wireframe draw a picture: give -o an image's name")
    scene = arguments.scene(args, picture, *meshes)
    camera, size = arguments.camera(args, scene), arguments.size(args)
    frame_size(size.get("width"), size.get("height"), raster.Camera.orbit(), scene.background)  # before the work

    solving = arguments.given(args, *RadiosityArguments.__annotations__)
    solution = raster.radiosity(scene, **solving)
    for path in meshes:
        solution.save(path)
    if draws:
        options = arguments.given(args, "wireframe", "encoding", "tone", "threads")
        options.update(size)
        frame = solution.trace(camera, **options) if args.two_way else solution.render(camera, **options)
        if picture is None:
            picture = outputs.save_new(frame.save, args.model, "-radiosity.png")
        else:
            frame.save(picture)
    written = printable(", ".join(filter(None, [picture, *meshes])))
    print(f"{solution.patches:,} patches, {solution.unshot:.2%} of the power unshot: {written}")
