"""A scene with its sources of light, as the ray kernels read it (ext/rays/world.pxd)."""

from raster._native.worlds import WorldData
from raster._util.exact import Matrix
from raster.illumination.lamps import lighting_of
from raster.renderers.casters import casters_of
from raster.renderers.hierarchy import hierarchy_of
from raster.renderers.prepared_sky import albedo_table, sky_data, sky_in_use
from raster.renderers.rays import sobol
from raster.renderers.rays.emitters import emitters_of
from raster.renderers.rays.skies import sky_cells
from raster.scene.material import Material
from raster.scene.scene import Scene


class World:
    """`lights=None` is the emissive faces alone if there are any, and else the rig of a camera with `rig_axes`.

    `all_or_nothing` prepares for the shadow rays of Whitted's method, which faint faces do not dim.
    """

    def __init__(self, scene: Scene, rig_axes: Matrix, threads: int, *, all_or_nothing: bool = False) -> None:
        self.instances = instances = scene.instances
        self.hierarchy = hierarchy = hierarchy_of(instances, threads)
        emitters = emitters_of(instances, threads)
        self.has_emitters = len(emitters) > 0
        self_lit = self.has_emitters and scene.lights is None and scene.rig == "plain"  # a look has its own lights
        lights = () if self_lit else scene.lights_for(rig_axes)
        lighting = lighting_of(lights, hierarchy.space.origin, hierarchy.space.unit)
        self.has_lamps = len(lighting.lamps) > 0
        self.is_lit = self.has_emitters or any(lighting.ambient) or any(any(lamp.color) for lamp in lighting.lamps)
        sky = None if self_lit else sky_in_use(scene, rig_axes, threads)
        self.is_lit |= sky is not None and sky.intensity * sky.panorama.brightest > 0
        cells = None if sky is None or sky.reflections_only else sky_cells(sky.panorama)
        self.has_uneven_sky = cells is not None
        casters = casters_of(instances, threads) if all_or_nothing else hierarchy
        self.data = WorldData(
            hierarchy=hierarchy.data,
            casters=casters.data,
            emitters=emitters,
            lighting=lighting,
            sobol=sobol.table(),
            albedos=albedo_table(),
            sky=None if sky is None else sky_data(sky, threads),
            sky_cells=cells,
        )


def delta_share(material: Material) -> float:
    """The greatest share of the light that it mirrors or refracts."""
    mirror = 0 if material.is_metallic_roughness else max(material.mirror)
    return min(mirror + max(material.transmission), 1.0)
