"""A script that draws one plain picture loads no more than it needs."""

from samples import python

PROGRAM = """
import sys, raster
raster.render(raster.Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)]), width=8)
print(*sys.modules)
"""
UNNEEDED = """
    formats tools testing cli views frame.attributes frame.objects frame.colorbar scene.exr scene.hdr
    scene.section.faces renderers.rays renderers.radiosity renderers.hierarchy renderers.scanline.edges
    renderers.scanline.ground renderers.scanline.occlusion renderers.scanline.shadows
"""


def test_a_plain_picture_loads_no_optional_part():
    loaded = set(python("-c", PROGRAM).communicate()[0].split())
    assert "raster.renderers.scanline.painting" in loaded
    assert not loaded & {"PIL", "tqdm", *(f"raster.{name}" for name in UNNEEDED.split())}
