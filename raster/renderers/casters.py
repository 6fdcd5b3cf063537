"""The faces whose opacity reaches ½ somewhere. No other can block a ray that is all or nothing.

Whitted's shadow rays and those of occlusion walk a hierarchy of these alone, so faint layers cost them nothing.
"""

import numpy as np
from numpy.typing import NDArray

from raster._native.bvhs import BvhData
from raster._util.value import kept
from raster.renderers.hierarchy import Hierarchy, built_bvh, bvh_of, hierarchy_of, hierarchy_over
from raster.renderers.prepared import scene_data
from raster.scene.instances import Instances, Prototype
from raster.scene.material import Material

FAINT = 0.4999  # under ½ by more than the kernels' rounding


@kept
def casters_of(instances: Instances, threads: int) -> Hierarchy:
    if not scene_data(instances, threads).translucent:
        return hierarchy_of(instances, threads)
    bvhs = [_casting_bvh(prototype, threads) for prototype in instances.prototypes]
    return hierarchy_over(instances, bvhs, threads)


@kept
def _casting_bvh(prototype: Prototype, threads: int) -> BvhData | None:
    casts = _casting_faces(prototype)
    if casts.all():
        return bvh_of(prototype.geometry, threads)
    return built_bvh(prototype.geometry, threads, wanted=casts) if casts.any() else None


def _casting_faces(prototype: Prototype) -> NDArray[np.bool_]:
    geometry, materials, numbers = prototype.geometry, prototype.materials, prototype.material_numbers
    opacity = np.array([_peak(material, False) for material in materials])[numbers]
    if geometry.uvs is not None:
        mapped = (geometry.uvs.index >= 0).any(1)
        opacity[mapped] = np.array([_peak(material, True) for material in materials])[numbers[mapped]]
    return opacity > FAINT


def _peak(material: Material, mapped: bool) -> float:
    """No opacity on a face is greater."""
    if material.alpha_cutoff is not None:
        return float(material.opacity >= material.alpha_cutoff)
    return material.opacity * (material.opacity_map.value_range[1] if mapped and material.opacity_map else 1)
