"""Whether a frame needs the stage that adds the light of the surroundings (ext/scanline/surroundings.pxd)."""

from collections.abc import Iterable

from raster._util.exact import Matrix
from raster.illumination.lamps import ambient_of
from raster.illumination.models import lambert
from raster.renderers.prepared import scene_data
from raster.renderers.prepared_sky import albedo_table, sky_data, sky_in_use
from raster.renderers.scanline.kernels import rasterizer
from raster.renderers.scanline.options import RenderOptions
from raster.renderers.scanline.view import View
from raster.scene.lights import Light
from raster.scene.scene import Scene


def surroundings_of(
    scene: Scene, rig_axes: Matrix, view: View, lights: Iterable[Light], options: RenderOptions, threads: int
) -> rasterizer.SurroundingsData | None:
    """None if the Phong family's ka·Ia is all that there is to it. Otherwise the stage adds the ambient light too."""
    data = scene_data(scene.instances, threads)
    sky = sky_in_use(scene, rig_axes, threads)
    occlusion = None
    if options.occlusion:
        from raster.renderers.scanline.occlusion import occlusion_of

        occlusion = occlusion_of(scene.instances, view, scene.upward if options.ground else None, threads)
    if sky is None and occlusion is None and not (data.microfacet or data.occluded):
        return None
    return rasterizer.SurroundingsData(
        None if sky is None else sky_data(sky, threads),
        albedo_table(),
        ambient_of(lights),
        glossy=options.model is not lambert,
        lights_varied=options.shading != "phong" and not options.calls_user_function,
        occlusion=occlusion,
        dims_lamps=scene.lights is None,
    )
