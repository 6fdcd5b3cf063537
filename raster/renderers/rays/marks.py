"""Points and lines in a traced picture. They have no surface for a ray to meet, so the rasterizer lays them over it.

It draws them behind black faces, which gives their light as far as it gets through. The light of the translucent faces
before them, their *veil*, is for rays to find.
"""

from typing import NamedTuple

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
FAINT = 1e-5  # a veil that takes less of a pixel is rounding


class MarkLayer(NamedTuple):
    light: NDArray[np.float32]  # (H,W,4) what passes the faces before them, and its share of each pixel
    cover: NDArray[np.float32]  # (H,W) the share that they would have with no veil
    veils: NDArray[np.float32] | None = None  # (H,W) the veil's opacity; None if that is 0 everywhere

    def lay_over(self, sums: NDArray[np.float32], veil_sums: NDArray[np.float32] | None) -> None:
        """Change the tracer's (2,H,W,4) light and clamped light in place. `veil_sums` are of the `veils` alone."""
        cover = self.cover[..., None]
        sums *= 1 - cover
        if veil_sums is not None:
            sums += cover * veil_sums
        sums[0] += self.light
        sums[1] += np.minimum(self.light, self.light[..., 3:])


def mark_layer(scene: Scene, camera: Camera, options: TraceOptions) -> MarkLayer | None:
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
    light = np.dstack([drawn(colored, "phong", 0), drawn(white, "unlit", 1)[..., 0]])
    share, unveiled = light[..., 3], _unveiled(scene.instances)
    if unveiled is None:
        return MarkLayer(light, share)
    cover = drawn(unveiled, "unlit", 1)[..., 0]
    veiled = (share > 0) & (cover > share + FAINT)
    veils = 1 - np.divide(share, cover, out=np.ones_like(cover), where=veiled)
    return MarkLayer(light, np.where(veiled, cover, share), veils if veiled.any() else None)


@kept
def _before_black_faces(instances: Instances) -> tuple[Instances, Instances]:
    """With the points and lines as they are, and with them white."""
    colored = tuple(each if each.marks else _blackened(each) for each in instances.prototypes)
    white = tuple(_whitened(each) if each.marks else each for each in colored)
    return changed(instances, prototypes=colored), changed(instances, prototypes=white)


@kept
def _unveiled(instances: Instances) -> Instances | None:
    """White points and lines before black faces, of which the translucent ones are clear. None if there are none."""
    if not any(any(_translucent(each)) for each in instances.prototypes):
        return None
    prototypes = tuple(_whitened(each) if each.marks else _cleared(each) for each in instances.prototypes)
    return changed(instances, prototypes=prototypes)


def _translucent(prototype: Prototype) -> list[bool]:
    """For each material, whether its faces may blend with what lies behind them."""
    faded = _is_faded(prototype)
    return [
        each.alpha_cutoff is None and (each.opacity < 1 or each.opacity_map is not None or faded)
        for each in prototype.materials
    ]


def _is_faded(prototype: Prototype) -> bool:
    return prototype.colors is not None and prototype.colors.alpha is not None


@kept
def _cleared(prototype: Prototype) -> Prototype:
    black, translucent = _blackened(prototype), _translucent(prototype)
    if not any(translucent):
        return black
    pairs = zip(black.materials, translucent, strict=True)
    return changed(black, materials=tuple(each.replace(opacity=0) if blends else each for each, blends in pairs))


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
    return changed(prototype, materials=materials, colors=prototype.colors if _is_faded(prototype) else None)


@kept
def _whitened(prototype: Prototype) -> Prototype:
    return changed(prototype, colors=WHITE)
