"""Points and lines in a traced picture. They have no surface for a ray to meet, so the rasterizer lays them over it."""

import numpy as np
from numpy.typing import NDArray

from raster._util.value import changed, kept
from raster.renderers.rays.options import TraceOptions
from raster.renderers.scanline.options import RenderOptions, Samples, Shading
from raster.renderers.scanline.painting import Painter
from raster.scene.camera import Camera
from raster.scene.instances import Instances, Prototype
from raster.scene.material import Material
from raster.scene.scene import Scene
from raster.scene.vertex_colors import VertexColors

WHITE = VertexColors.single((1.0, 1.0, 1.0))


def mark_layer(scene: Scene, camera: Camera, options: TraceOptions) -> NDArray[np.float32] | None:
    """(H,W,4): the light of the points and lines that passes the faces before them, and their share of each pixel."""
    if not (scene.instances.mark_count or options.edges):
        return None
    rays = options.effort.samples
    samples: Samples = 1 if rays == 1 else 4 if rays <= 4 else 8

    def drawn(instances: Instances, shading: Shading, ink: float) -> NDArray[np.float32]:
        how = RenderOptions(
            shading=shading,
            illumination=options.illumination,
            samples=samples,
            edges=options.edges,
            wire_color=ink,
            threads=options.threads,
        )
        on_black = changed(scene, instances=instances, background=(0.0, 0.0, 0.0))
        return Painter(on_black, camera, how)(["linear"])["linear"]

    colored, white = _before_black_faces(scene.instances)
    return np.dstack([drawn(colored, "phong", 0), drawn(white, "unlit", 1)[..., 0]])


def lay_over(layer: NDArray[np.float32], light: NDArray[np.float32], clamped: NDArray[np.float32]) -> None:
    """Change the tracer's two (H,W,4) sums in place."""
    share = layer[..., 3:]
    for image, added in ((light, layer), (clamped, np.minimum(layer, share))):
        image *= 1 - share
        image += added


@kept
def _before_black_faces(instances: Instances) -> tuple[Instances, Instances]:
    """With the points and lines as they are, and with them white."""
    colored = tuple(each if each.marks else _blackened(each) for each in instances.prototypes)
    white = tuple(_whitened(each) if each.marks else each for each in colored)
    return changed(instances, prototypes=colored), changed(instances, prototypes=white)


@kept
def _blackened(prototype: Prototype) -> Prototype:
    """Its faces hide as much as before. Glass lets through what it would refract."""
    mapped = prototype.geometry.uvs is not None
    materials = tuple(
        Material(
            diffuse=0,
            opacity=each.opacity * (1 - max(each.transmission)),
            opacity_map=each.opacity_map if mapped else None,
            alpha_cutoff=None if any(each.transmission) else each.alpha_cutoff,
            double_sided=each.double_sided,
        )
        for each in prototype.materials
    )
    faded = prototype.colors is not None and prototype.colors.alpha is not None
    return changed(prototype, materials=materials, colors=prototype.colors if faded else None)


@kept
def _whitened(prototype: Prototype) -> Prototype:
    return changed(prototype, colors=WHITE)
