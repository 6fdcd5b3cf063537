"""A camera and a scene's depth range, as the kernels read them (ext/scanline/view.pxd)."""

from typing import TypeAlias

from raster.renderers.scanline.kernels import rasterizer
from raster.renderers.warps import warp_of
from raster.scene.instances import Instances
from raster.scene.projection import Projection

View: TypeAlias = rasterizer.ViewData


def view_of(projection: Projection, instances: Instances) -> View:
    return rasterizer.ViewData(projection, instances.placement.enclosure(), warp_of(projection))
