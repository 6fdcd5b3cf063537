"""`render`: checking its arguments, and making the frame."""

from types import EllipsisType
from typing import Unpack

from raster._native import tasks
from raster._util import checks, threads
from raster._util.errors import warn
from raster.frame.frame import DERIVED, PICTURES, BufferName, Frame, from_source
from raster.renderers.looks import figure_camera, with_rig
from raster.renderers.options import shows_options
from raster.renderers.scanline.diagnosis import why_dark, why_empty
from raster.renderers.scanline.options import RenderArguments, RenderOptions
from raster.renderers.scanline.painting import Painter
from raster.renderers.scanline.surveying import Surveyor
from raster.renderers.sections import OF_FACES, in_whole_terms, sectioned
from raster.scene.background import BackgroundSource
from raster.scene.camera import Camera
from raster.scene.scene import Lights, Scene, SceneSource, as_scene
from raster.scene.settling import settled


@shows_options(RenderOptions)
@checks.entry_point
def render(
    scene: SceneSource,
    camera: Camera | None = None,
    *,
    background: "BackgroundSource | EllipsisType" = ...,
    lights: Lights | EllipsisType = ...,
    **options: Unpack[RenderArguments],
) -> Frame:
    """Rasterize a Scene, a Mesh, a path, or any object with `vertices` and `faces`.

    camera: by default one that the scene fills, or that looks into a room.
    background, lights: as for `Scene`, in place of its own.
    width, height: by default the camera's size, else the background image's, else 800×600.
    shading: "unlit", "flat", "gouraud", "phong", or "wireframe" for visible edges alone.
    illumination: "lambert", "phong", "blinn-phong", or a function; see `raster.illumination`.
    samples: 1, 4 or 8 a pixel.
    shadows: whether the lights cast them. `ground` also catches them on an invisible plane under the scene;
        or if it is "soft", that plane has a contact shadow instead.
    look: "studio" is a sky, `occlusion`, a soft `ground` and the neutral `tone`. "technical" is `edges`, even light
        and, with no camera, a parallel view. Options that are given outright win, and so do the scene's own lights.
    occlusion: darken the places that see less of the sky.
    edges: draw creases, boundaries and silhouettes, in `wire_color` and `wire_width`. A number is the least angle of
        a crease, in degrees.
    colorbar: draw the scale of the scene's scalars. A string is its label.
    section: a point and a normal. What lies on the normal's side is removed, and closed meshes are capped.
    cull: "none", "back" or "front".
    perspective_correct: False interpolates linearly across the screen, as the textbooks do.
    overlay: blend only each translucent object's nearest surface, so that it has its opacity all over.
    encoding: "srgb" or "linear", for `Frame.color`, and of the float arrays of colours in the scene.
    tone: "none" clips light above 1 in `Frame.color`, and "neutral" rolls it off by Khronos PBR Neutral.
    wireframe: draw visible edges over the surface, `wire_width` pixels wide. `wire_color` is black by default,
        or white for lines alone on a dark background.
    buffers: names of `Frame` buffers to compute now; the rest wait for their first use. By default, the colour.
    threads: by default, one for each core. The result does not depend on it.
    """
    tasks.rouse(threads.count(options.get("threads")))
    checked = RenderOptions.given("render", options)
    return rasterized(as_scene(scene, background, lights), camera, checked)


def rasterized(scene: Scene, camera: Camera | None, options: RenderOptions) -> Frame:
    scene = with_rig(settled(scene, options.encoding), options)
    camera = figure_camera(scene, camera, options)
    if options.calls_user_function and any(each.marks and each.marks.is_lit for each in scene.instances.prototypes):
        warn("an illumination function lights only faces, so the scene's points are lit by Lambert's law")
    painter = Painter(sectioned(scene, options.section), camera, options)
    outcome = painter.make(_first_buffers(scene, options))
    if (outcome.dark or not outcome.drawn) and (cause := why_dark(painter) if outcome.drawn else why_empty(painter)):
        warn(f"nothing is visible: {cause}")
    source = in_whole_terms(painter, scene, options.section)
    survey = Surveyor(scene.instances, camera, options.cull, options.section, options.threads)
    frame = Frame(camera, outcome.buffers, source, survey, scene.background is None)
    if options.section or not DERIVED.keys().isdisjoint(options.buffers):
        frame.compute(options.buffers)
    return frame


def _first_buffers(scene: Scene, options: RenderOptions) -> set[BufferName]:
    names: set[BufferName] = set(from_source(options.buffers)) if options.buffers else {"color"}
    if options.calls_user_function:  # which may give other answers by the time that a picture is first used
        names.update(PICTURES)
    if "color" in names and scene.background is None:
        names.add("alpha")
    return (names - OF_FACES or {"mask"}) if options.section else names
