"""Groups of arguments that subcommands share. Each `add_…` has functions below it that read the group back.

An option that was not given is left out, so that every default stands once, in the library.
"""

import argparse
import os
import re
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from typing import Any, cast, get_args

import raster
from raster import formats, limits
from raster._util import checks, exact
from raster._util.errors import RasterError
from raster._util.files import protect
from raster.cli.outputs import check_distinct
from raster.frame.canvas import DEFAULT_SIZE, ENCODINGS, TONES, frame_size
from raster.illumination.models import BUILT_IN
from raster.renderers.framing import resolved_camera
from raster.renderers.looks import orbit_for
from raster.renderers.options import LOOKS, PictureOptions
from raster.renderers.rooms import room_camera
from raster.renderers.sampling import STANDARD_POSITIONS
from raster.renderers.scanline.options import CULLS, SHADINGS, RenderArguments, RenderOptions
from raster.scene.camera import Camera
from raster.scene.environment import EnvironmentLight
from raster.scene.lights import AmbientLight, DirectionalLight, Light, PointLight
from raster.scene.marks import LINE_WIDTH, POINT_SIZE
from raster.scene.material import DEFAULT, Material
from raster.scene.orbit import MARGINS
from raster.scene.scene import Drawable, Scene
from raster.scene.styling import Style
from raster.views import OrbitArguments

POINT: dict[str, Any] = {"type": float, "nargs": 3, "metavar": ("X", "Y", "Z")}
COLORS = "a CSS name, or sRGB in hex such as ff8000"
USUAL_SIZE = "{}x{}".format(*DEFAULT_SIZE)


def given(args: Namespace, *names: str) -> dict[str, Any]:
    """Those of the options that the subcommand has and the user gave."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def add_shot(parser: ArgumentParser, default_size: str = USUAL_SIZE) -> None:
    """The groups that one picture of one model needs, whatever draws it."""
    add_size(parser, default_size)
    add_threads(parser)
    add_model(parser)
    add_camera(parser)
    add_scene(parser)


def add_models(parser: ArgumentParser) -> None:
    about = "files, quoted patterns such as 'data/**/*.obj', or folders, which are searched at every depth"
    parser.add_argument("models", nargs="+", metavar="MODELS", help=about)


def add_reading(parser: ArgumentParser, *, positional: bool = True) -> Callable[..., object]:
    if positional:
        parser.add_argument("model", metavar="MODEL", help="an OBJ, STL, PLY, OFF or glTF file, gzipped or not")
    add = parser.add_argument_group("model").add_argument
    add(
        "--up",
        choices=get_args(formats.Up),
        type=str.lower,
        help="the file's upward axis, which for CAD is often z. The model is turned so that it becomes +Y, and all "
        "other positions refer to it as turned (default: y)",
    )
    add(
        "--root",
        metavar="FOLDER",
        help="the folder within which materials and textures may be read (default: the model's, and asset folders "
        "beside it)",
    )
    return add


def add_model(parser: ArgumentParser, *, positional: bool = True) -> None:
    add = add_reading(parser, positional=positional)
    add("--smooth", action="store_true", help="average the normals anew, across every edge")
    add("--crease", type=float, metavar="DEGREES", help="average the normals anew, but keep edges this sharp or more")
    add("--color", type=color, help=f"replace the materials and vertex colours by one colour: {COLORS}")
    add("--double-sided", action="store_true", default=None, help="draw the backs of single-sided materials too")
    add("--specular", type=float, metavar="KS", help="give every material this highlight strength, from 0 to 1")
    add("--shininess", type=float, metavar="N", help="give every material this highlight exponent; higher is tighter")
    add(
        "--metallic",
        type=float,
        metavar="SHARE",
        help="give every material this metalness, from 0 to 1. With this or --roughness, materials are "
        "metallic-roughness, and ignore --specular and --shininess",
    )
    add("--roughness", type=float, metavar="SHARE", help="give every material this roughness: 0 is polished, 1 matte")
    add("--scalars", metavar="NAME", help="colour a PLY file by this property, as 'raster info' lists it")
    add(
        "--cmap",
        metavar="NAME",
        help="the colour map of --scalars: viridis, plasma, inferno, magma, coolwarm or gray, reversed by adding _r "
        "(default: viridis)",
    )
    add(
        "--clim",
        type=float,
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="the values at the ends of the colour map (default: the least and the greatest)",
    )
    add("--point-size", type=float, metavar="PIXELS", help=f"the width of the model's points (default: {POINT_SIZE:g})")
    add("--line-width", type=float, metavar="PIXELS", help=f"the width of the model's lines (default: {LINE_WIDTH:g})")


def color(text: str) -> str:
    """The type of a colour option. The # may be left out, since to a shell it starts a comment."""
    return f"#{text}" if re.fullmatch(r"([0-9a-fA-F]{3}){1,2}", text) else text


def _color_or_file(text: str) -> str:
    return text if os.path.isfile(text) else color(text)


def crease_angle(args: Namespace) -> float | None:
    """For `Mesh.smoothed`, or None to keep the model's normals."""
    return args.crease if args.crease is not None else 180 if args.smooth else None


def material(args: Namespace) -> Material | None:
    """The material that replaces the model's own, if any."""
    return None if args.color is None else DEFAULT.replace(diffuse=args.color)


def terms(args: Namespace) -> Any:
    """Those that change in every material, for `Mesh.with_terms`."""
    return given(args, "specular", "shininess", "metallic", "roughness", "double_sided")


def style(args: Namespace) -> Style:
    return Style(crease_angle(args), material(args), **given(args, "point_size", "line_width"), terms=terms(args))


def scalars(args: Namespace) -> dict[str, Any]:
    """`scalars`, `cmap` and `clim`, as `load` takes them."""
    options = given(args, "scalars", "cmap", "clim")
    if options and args.scalars is None:
        raise RasterError(f"--{next(iter(options))} needs --scalars NAME; `raster info` lists a file's properties")
    if options and args.color is not None:
        raise RasterError("--color and --scalars both set the colour: give one of them")
    return options


def check_model(args: Namespace) -> None:
    """Refuse a mistake in the options of `add_model`, which would otherwise fail each of several models."""
    style(args)
    formats.property_mapping(**scalars(args))
    if args.crease is not None:
        checks.number("--crease", args.crease, 0, 180)
    if args.root is not None and not os.path.isdir(args.root):
        raise RasterError(f"--root {args.root!r} is not a folder")


def objects(args: Namespace, report: formats.Report) -> list[Drawable]:
    """The model of a new `report`, as `add_model` wants it."""
    check_model(args)
    model = formats.read_into(report, **given(args, "root", "up"), scalars=formats.property_mapping(**scalars(args)))
    report.warn()
    return style(args).applied(model)


def add_scene(parser: ArgumentParser) -> None:
    about = "The default lights follow the camera. Any light, --ambient or --environment replaces them all."
    add = parser.add_argument_group("lights and background", about).add_argument
    add(
        "--background",
        type=_color_or_file,
        metavar="WHAT",
        help=f"a colour ({COLORS}); an image file, which sets the size; 'transparent'; or 'environment' to show the "
        "sky (default: white)",
    )
    add("--light", action="append", **POINT, help="the direction towards a distant white light; may be repeated")
    add("--point-light", action="append", **POINT, help="the position of a white light; may be repeated")
    add("--ambient", type=float, metavar="LEVEL", help="ambient light beside those (default: 0.1, or 0 under a sky)")
    add("--environment", metavar="FILE", help="light by a sky: an equirectangular image such as an .hdr, or 'studio'")
    add("--environment-intensity", type=float, metavar="LEVEL", help="multiply the sky's light by this (default: 1)")
    add("--environment-rotation", type=float, metavar="DEGREES", help="turn the sky about the vertical (default: 0)")


def scene_options(args: Namespace) -> dict[str, Any]:
    """`background` and `lights`, for Scene."""
    options, sky = given(args, "background"), _environment(args)
    if transparent(args):
        options["background"] = None
    elif _background_word(args) == "environment":
        options["background"] = sky
    lights: list[Light] = [DirectionalLight(direction) for direction in getattr(args, "light", None) or ()]
    lights += [PointLight(position) for position in getattr(args, "point_light", None) or ()]
    lights += [] if sky is None else [sky]
    if lights or given(args, "ambient"):
        usual = 0.1 if sky is None else 0
        level = usual if args.ambient is None else checks.number("--ambient", args.ambient, 0, limits.INTENSITY)
        options["lights"] = [AmbientLight(level), *lights]
    return options


def transparent(args: Namespace) -> bool:
    return _background_word(args) in ("transparent", "none")


def _background_word(args: Namespace) -> str:
    return str(given(args, "background").get("background", "")).lower()


def _environment(args: Namespace) -> EnvironmentLight | None:
    """Any mention of one, with no file, means the studio."""
    options = given(args, "environment", "environment_intensity", "environment_rotation")
    if not options and _background_word(args) != "environment":
        return None
    file = options.pop("environment", "studio")
    settings = {name.removeprefix("environment_"): value for name, value in options.items()}
    return EnvironmentLight(None if file.lower() == "studio" else file, **settings)


def scene(args: Namespace, *outputs: str | None) -> Scene:
    """The scene of `add_model` and `add_scene`. It is refused if one of `outputs` is a file that it names."""
    empty = stage(args, *outputs)
    model = objects(args, report := formats.Report(args.model))
    protect(formats.inputs(report, args.root), outputs)
    return empty.replace(meshes=model)


def stage(args: Namespace, *outputs: str | None) -> Scene:
    """The scene of `add_scene`, with no mesh."""
    options = scene_options(args)
    check_distinct(outputs)
    protect(given(args, "background", "environment").values(), outputs)
    return Scene([], **options)


def add_orbit(parser: ArgumentParser, about: str) -> Callable[..., object]:
    add = parser.add_argument_group("camera", about).add_argument
    add("--azimuth", type=float, metavar="DEGREES", help="around the model: 0 looks from +Z, 90 from +X (default: 30)")
    add("--elevation", type=float, metavar="DEGREES", help="above the horizon: 90 looks straight down (default: 20)")
    add("--distance", type=float, help="from the target, in model units (default: far enough to frame the model)")
    add("--target", **POINT, help="the point in the middle of the picture (default: the model's centre)")
    add("--fov", type=float, metavar="DEGREES", help="the vertical field of view (default: 30)")
    add(
        "--fit",
        choices=MARGINS,
        type=str.lower,
        help="'sphere' frames the bounding sphere, at one scale from every angle; 'tight' fills the picture "
        "(default: sphere)",
    )
    add(
        "--margin",
        type=float,
        metavar="SHARE",
        help="room around what is framed, as a share of it. Alone, it implies --fit tight "
        f"(default: {MARGINS['sphere']}, or {MARGINS['tight']} if tight)",
    )
    add("--orthographic", action="store_true", default=None, help="a parallel view that frames the model")
    return add


def orbit(args: Namespace) -> dict[str, Any]:
    """For `Camera.orbit`. A margin alone asks for a tight fit, like that of the default view."""
    if args.orthographic and args.fov is not None:
        raise RasterError("an --orthographic view has no --fov")
    options = given(args, "azimuth", "elevation", "distance", "target", "fov", "fit", "margin", "orthographic")
    options = options | {"fit": "tight"} if list(options) == ["margin"] else options
    if options or getattr(args, "views", None):  # or else the view is the look's own
        return dict(orbit_for(getattr(args, "look", None), cast(OrbitArguments, options)))
    return options


def add_views(parser: ArgumentParser, default: str) -> None:
    add = add_orbit(parser, "These apply to every view, and --azimuth and --elevation only to a ring or a single view.")
    add(
        "--views",
        metavar="SET",
        help="N in a ring around the vertical; sphere:N, spread evenly over all directions; random:N; or axes, for the "
        f"six sides (default: {default})",
    )
    add("--seed", type=int, metavar="N", help="of random views, which are the same on every machine (default: 0)")
    add(
        "--elevations",
        type=float,
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="the range of random views, in degrees: 0 90 is the upper hemisphere (default: -90 90)",
    )


def views(args: Namespace) -> dict[str, Camera]:
    return raster.views.named(args.views, **given(args, "seed", "elevations"), **orbit(args))


def add_camera(parser: ArgumentParser) -> None:
    add = add_orbit(parser, "With none of these, the model fills the picture, or the camera looks into a room.")
    add("--eye", **POINT, help="the camera's position, in place of angles and a distance; --fov is then 40 by default")


def camera(args: Namespace, scene: Scene) -> Camera | None:
    """None is the default view."""
    options = orbit(args)
    if args.eye is not None:
        return _from_eye(args, scene)
    if list(options) == ["fov"]:
        view = Camera.orbit(**options)
        width, height = frame_size(size(args).get("width"), size(args).get("height"), view, scene.background)
        return room_camera(scene, width / height, args.fov) or view
    return Camera.orbit(**options) if options else None


def _from_eye(args: Namespace, scene: Scene) -> Camera:
    if clash := given(args, "azimuth", "elevation", "distance", "fit", "margin"):
        raise RasterError(f"--eye and --{next(iter(clash))} both place the camera: give one of them")
    target = checks.vector("target", args.target or scene.instances.center)
    sight = exact.subtract(target, tuple(args.eye))
    up = (0, 1, 0) if sight[0] or sight[2] else (0, 0, -1 if sight[1] < 0 else 1)  # as an orbit has at the poles
    if not args.orthographic:
        return Camera.look_at(args.eye, target, up=up, **given(args, "fov"))
    around = Camera.orbit(target=target, orthographic=True)
    framed = resolved_camera(scene, around, PictureOptions.given("--size", size(args))).projection
    return Camera.orthographic(args.eye, target, up=up, view_height=framed.size[1] / framed.intrinsics.fy)


def add_size(parser: ArgumentParser, default: str = USUAL_SIZE) -> None:
    about = f"a picture's width and height in pixels; one number gives a square (default: {default})"
    parser.add_argument("--size", type=_size, metavar="WxH", help=about)


def size(args: Namespace) -> dict[str, int]:
    """`width` and `height`, if given."""
    return {} if args.size is None else {"width": args.size[0], "height": args.size[1]}


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,18})(?:[xX×](\d{1,18}))?", text)):
        raise argparse.ArgumentTypeError(f"expected WIDTHxHEIGHT such as 800x600, not {text!r}")
    return int(match[1]), int(match[2] or match[1])


def names(text: str) -> list[str]:
    """The type of an option that is a list with commas."""
    return [name.strip().lower() for name in text.split(",")]


def add_threads(parser: ArgumentParser) -> None:
    about = "how many cores to use; the pixels do not depend on it (default: all, within a container's quota)"
    parser.add_argument("--threads", type=int, metavar="N", help=about)


def add_film(add: Callable[..., object]) -> None:
    add("--encoding", choices=ENCODINGS, help=f"how light becomes 8-bit levels (default: {PictureOptions.encoding})")
    add(
        "--tone",
        choices=TONES,
        type=str.lower,
        help=f"'none' clips bright light, and 'neutral' rolls it off (default: {PictureOptions.tone})",
    )


class _PointAndNormal(argparse.Action):
    def __call__(self, parser: ArgumentParser, args: Namespace, values: Any, option: str | None = None) -> None:
        setattr(args, self.dest, (values[:3], values[3:]))


SECTION: dict[str, Any] = {
    "action": _PointAndNormal,
    "nargs": 6,
    "type": float,
    "metavar": ("X", "Y", "Z", "NX", "NY", "NZ"),
    "help": "cut at the plane through a point, remove the side that the normal points to, and cap closed meshes",
}


def add_render(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("rasterizing").add_argument
    usual = RenderOptions()
    switch: dict[str, Any] = {"action": "store_true", "default": None}
    add(
        "--shading",
        choices=SHADINGS,
        type=str.lower,
        help="light each face (flat), vertex (gouraud) or pixel (phong); or draw colours alone (unlit) or lines alone "
        f"(wireframe) (default: {usual.shading})",
    )
    add_illumination(add)
    add(
        "--samples",
        type=int,
        choices=STANDARD_POSITIONS,
        help=f"samples in each pixel, for anti-aliasing (default: {usual.samples})",
    )
    add("--shadows", **switch, help="let the lights cast shadows")
    add("--occlusion", action=BooleanOptionalAction, help="ambient occlusion: darken what sees less of the sky")
    add_figure(add)
    add("--wireframe", **switch, help="draw every visible edge over the surface")
    add(
        "--wire-color",
        type=color,
        metavar="COLOR",
        help=f"the colour of --wireframe and --edges: {COLORS} (default: black, or white for lines alone on a dark "
        "background)",
    )
    add(
        "--wire-width",
        type=float,
        metavar="PIXELS",
        help="the width of those lines (default: 1; for --edges, it grows with --size)",
    )
    add("--section", **SECTION)
    add("--cull", choices=CULLS, help=f"leave out faces seen from the back, or from the front (default: {usual.cull})")
    add("--overlay", **switch, help="blend only a translucent model's nearest surface")
    add_film(add)
    add(
        "--screen-linear",
        dest="perspective_correct",
        action="store_false",
        default=None,
        help="interpolate in screen space, with no perspective correction",
    )


def add_illumination(add: Callable[..., object]) -> None:
    about = (
        f"the reflection formula of materials that are not metallic-roughness (default: {RenderOptions.illumination})"
    )
    add("--illumination", choices=BUILT_IN, type=str.lower, help=about)


def add_figure(add: Callable[..., object]) -> None:
    """The options that `render` and `trace` share."""
    add(
        "--look",
        choices=LOOKS,
        type=str.lower,
        help="'studio' is a sky, occlusion, a soft ground and the neutral tone; 'technical' is edges, even light and a "
        "parallel view. Options that you give win over it (default: plain)",
    )
    add("--edges", action=BooleanOptionalAction, help="draw creases, boundaries and silhouettes")
    add("--edge-angle", dest="edges", type=float, metavar="DEGREES", help="--edges, with creases from this angle up")
    add("--ground", action=BooleanOptionalAction, help="add an invisible floor that catches the lights' shadows")
    add("--soft-ground", dest="ground", action="store_const", const="soft", help="a floor with a soft contact shadow")
    add("--colorbar", action="store_true", default=None, help="draw the scale of the colours of --scalars")
    add("--colorbar-label", dest="colorbar", metavar="TEXT", help="--colorbar, with this label")


def render_options(args: Namespace) -> dict[str, Any]:
    """For `raster.render`: the groups of `add_render`, `add_size` and `add_threads`."""
    own_meaning = {"buffers"}  # on the command line, those to save
    return given(args, *RenderArguments.__annotations__.keys() - own_meaning) | size(args)
