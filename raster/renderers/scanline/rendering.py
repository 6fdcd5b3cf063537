"""`render`: checking its arguments, and making the frame."""

from dataclasses import replace
from types import EllipsisType
from typing import Unpack

from raster._native import tasks
from raster._util import checks, threads
from raster._util.errors import warn
from raster.frame.frame import DERIVED, PICTURES, BufferName, Frame, from_source
from raster.renderers.backdrop import warn_if_camouflaged
from raster.renderers.looks import figure_camera, with_rig
from raster.renderers.options import shows_options
from raster.renderers.rooms import lit_from_within
from raster.renderers.scanline.answers import Answers, may_keep_answers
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
    """Rasterize a scene, and return a `Frame`.

    It may be called from several threads at once, and in a forked child. If nothing is visible, it warns and says why.

    Args:
        scene: a `Scene`, or anything that one takes as `meshes`.
        camera: by default one that the scene fills, or that looks into a room.
        background, lights: as for `Scene`, in place of its own.
        width, height: by default the camera's size, else the background image's, else 800×600. One alone keeps 4:3.
        shading: "phong" (the default), "gouraud", "flat", "unlit", or "wireframe" for visible edges alone.
        illumination: "blinn-phong" (the default), "phong", "lambert", or a function; see `raster.illumination`.
        samples: 1, 4 (the default) or 8 a pixel.
        look: "plain" (the default); "studio", which is a sky, `occlusion`, a soft `ground` and the neutral `tone`; or
            "technical", which is `edges`, even light and, with no camera, a parallel view. Options that are given
            outright win, and so do the scene's own lights.
        shadows: cast them, by an exact ray from each sample to each lamp.
        ground: True casts shadows, and catches them on an invisible plane under the scene. "soft" puts the shadow of
            an overcast sky there instead. Either darkens the background or goes into `alpha`, and is in no data buffer.
        occlusion: darken ambient light, the sky's and the rig's where less of the sky shows. A scene keeps the rays
            that measure it, so its first frame is the slow one, and so is each frame of one that moves.
        edges: draw silhouettes, boundaries and creases. A crease bends by 75°, or by 24° where the normals break too;
            a number is the least bend instead. Faces that pass through each other have no edge there.
        wireframe: draw every visible edge over the surface, but for the diagonals of polygons.
        wire_color: of either kind of line; by default black, or white for lines alone on a dark background.
        wire_width: in pixels; by default 1, or for `edges` 1.6 at 800×600 and more at larger sizes.
        colorbar: draw the scale of the scene's scalars, which must share one `cmap` and `clim`. A string is its label.
            The picture keeps its size, and an orbit makes room.
        section: a point and a normal. What lies on the normal's side is removed, and the camera still frames the
            whole. Closed shells get caps, in half their `diffuse` and with a `face_id` of -1; open ones get none.
        cull: "none" (the default); or "back" or "front" to leave those faces out, whatever `double_sided` says.
        overlay: blend only each translucent object's nearest surface, so that it has its opacity all over.
        perspective_correct: False interpolates linearly across the screen, as the textbooks do, except on faces that
            cross the near plane.
        encoding: "srgb" (the default) or "linear", for `Frame.color`, and of the float arrays of colours in the scene.
        tone: "none" (the default) clips light above 1 in `Frame.color`. "neutral" is Khronos PBR Neutral, which rolls
            off light above 0.8, and leaves a background colour or photo alone.
        buffers: names of `Frame` buffers to compute now, in one pass; by default the colour. The rest wait for their
            first use.
        threads: by default one for each core, within a container's CPU quota. No pixel depends on it.
            `Frame.save` uses as many. Images are decoded and copied on all cores, before any renderer has a say.
    """
    tasks.rouse(threads.count(options.get("threads")))
    checked = RenderOptions.given("render", options)
    return rasterized(as_scene(scene, background, lights), camera, checked)


def rasterized(scene: Scene, camera: Camera | None, options: RenderOptions) -> Frame:
    scene = with_rig(settled(scene, options.encoding), options)
    camera = figure_camera(scene, camera, options)
    scene = lit_from_within(scene, camera)
    if options.calls_user_function and any(each.marks and each.marks.is_lit for each in scene.instances.prototypes):
        warn("an illumination function lights only faces, so the scene's points are lit by Lambert's law")
    painter = Painter(sectioned(scene, options.section), camera, options)
    answers = Answers() if may_keep_answers(painter.scene.instances, options) else None
    replay = replace(painter, answers=answers) if answers else None
    outcome = (replay or painter).make(_first_buffers(scene, options, answers))
    if (outcome.dark or not outcome.drawn) and (cause := why_dark(painter) if outcome.drawn else why_empty(painter)):
        warn(f"nothing is visible: {cause}")
    source = in_whole_terms(painter, scene, options.section)
    survey = Surveyor(scene.instances, camera, options.cull, options.section, options.threads)
    frame = Frame(camera, outcome.buffers, source, survey, scene.background is None, replay)
    if answers and answers.are_bulky(camera.projection.size):
        frame.compute(PICTURES)
    if options.section or not DERIVED.keys().isdisjoint(options.buffers):
        frame.compute(options.buffers)
    if outcome.drawn and "color" in outcome.buffers:
        warn_if_camouflaged(scene, frame)
    return frame


def _first_buffers(scene: Scene, options: RenderOptions, answers: Answers | None) -> set[BufferName]:
    names: set[BufferName] = set(from_source(options.buffers)) if options.buffers else {"color"}
    if options.calls_user_function:
        names.update(("color",) if answers else PICTURES)
    if "color" in names and scene.background is None:
        names.add("alpha")
    return (names - OF_FACES or {"mask"}) if options.section else names
