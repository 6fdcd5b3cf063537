"""`radiosity`: light is shot among the patches, and then gathered at the corners of finer pieces."""

from types import EllipsisType
from typing import Unpack

import numpy as np

from raster import limits
from raster._native.patches import Regions
from raster._util import checks, threads
from raster._util.errors import RasterError
from raster._util.progress import Report, part, share_bar
from raster.renderers.framing import resolved_camera
from raster.renderers.options import PictureOptions, shows_options
from raster.renderers.radiosity.density import light_at_sites
from raster.renderers.radiosity.flattening import flattened, without_marks
from raster.renderers.radiosity.meshing import Mesher
from raster.renderers.radiosity.options import RadiosityArguments, RadiosityOptions
from raster.renderers.radiosity.shooting import patch_radiances
from raster.renderers.radiosity.solution import Solution
from raster.renderers.radiosity.transport import Floats, Transport
from raster.renderers.rays.world import World
from raster.scene.background import BackgroundSource
from raster.scene.scene import Lights, Scene, SceneSource, as_scene
from raster.scene.settling import settled

CAUSTIC_RAYS = 256  # for each patch
LEAST_BUDGET = 1024  # fewer patches get no fewer rays


@shows_options(RadiosityOptions)
@checks.entry_point
def radiosity(
    scene: SceneSource,
    *,
    background: "BackgroundSource | EllipsisType" = ...,
    lights: Lights | EllipsisType = ...,
    **options: Unpack[RadiosityArguments],
) -> Solution:
    """Solve the diffuse light in a scene for every view at once, and return a `Solution`.

    Args:
        scene, background, lights: as for `render`. Points and lines are left out, with a warning.
        patches: about how many the faces are cut into (4096). A face is never less than one.
        tolerance: stop when this share of the power that was first reflected is left unshot (0.001).
        samples: rays that gather the light at each corner (512). Raise it if the light is mottled.
        refinements: rounds of halving the pieces across which the light changes fast (10). Raise it, or `patches`, if
            soft shadows are ragged.
        seed, progress, threads: as for `trace`.

    Raises:
        RasterError: if no light reaches a surface, or a closed room reflects all of some colour. Where under 5% of the
            light is caught so, it warns, and that light stays unshot.
    """
    checked = RadiosityOptions.given("radiosity", options)
    scene = without_marks(settled(as_scene(scene, background, lights), "srgb"))
    if (faces := scene.instances.face_count) > limits.PATCHES:
        raise RasterError(f"the scene's {faces:,} triangles are past radiosity's limit of {limits.PATCHES:,} patches")
    with share_bar("solving", checked.progress) as report:
        return _solved(scene, checked, report)


def _solved(scene: Scene, options: RadiosityOptions, report: Report) -> Solution:
    count, rounds = threads.count(options.threads), options.refinements
    rig_axes = resolved_camera(scene, None, PictureOptions(threads=count)).axes
    world = World(flattened(scene), rig_axes, count)
    _check_solvable(world)
    transport, mesher = Transport(world, options.seed, count), Mesher(world, options.patches, count)
    mesh, budget = mesher.mesh, max(options.patches, LEAST_BUDGET)
    mesher.make_patches()
    patches, sites = len(mesh.pieces), mesher.place_sites()
    caustics = transport.caustics(CAUSTIC_RAYS * budget)
    known, unshot = patch_radiances(transport, mesh, caustics, budget, options.tolerance, part(report, 0, 0.3))
    gathered, lamps, shadow_rays = np.empty((0, 3)), np.empty((0, 3), np.float32), -(-options.samples // 4)

    def with_new_sites(sites: Regions, progress: Report) -> Floats:
        """All but the lamps' light, at every site so far."""
        nonlocal gathered
        survey = transport.gather(sites, shadow_rays, options.samples, known, progress, points=True)
        gathered = np.concatenate([gathered, survey.direct + survey.gathered])
        return gathered + light_at_sites(mesh, caustics, count) if caustics else gathered

    for step in range(rounds + 1):
        span = (0.6 + 0.35 * (step - 1) / rounds, 0.35 / rounds) if step else (0.3, 0.3)
        lamps = np.concatenate([lamps, mesher.lamp_light(sites)])
        light = with_new_sites(sites, part(report, *span)) + lamps
        if step == rounds or not mesher.refine(light):
            break
        sites = mesher.place_sites()
    if world.has_lamps:
        mesher.cut_along_shadows()
        light = with_new_sites(mesher.place_sites(), part(report, 0.95, 0.05))
        old_sites, lamps = mesher.part_sites_by_shade()
        light = light[old_sites] + lamps
    if not light.any() and not world.has_emitters:
        raise RasterError("no light reaches any surface: the lights face away, or only graze them")
    return Solution(scene, rig_axes, mesh.finished(), np.minimum(light, 1e24).astype(np.float32), patches, unshot)


def _check_solvable(world: World) -> None:
    if world.hierarchy.is_empty():
        raise RasterError("the scene has no faces with any area")
    if not world.is_lit:
        raise RasterError("the scene has no source of light: give it a light or an emissive material (Ke)")
