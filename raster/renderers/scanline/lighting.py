"""Lighting in Python: vertices for Gouraud shading, faces for flat, and fragments for Phong when given a function."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from raster._native import tasks
from raster._util.value import kept
from raster.illumination.lamps import Lamp, Lighting, lamps_among
from raster.illumination.models import LitPoints, Model
from raster.illumination.reflection import DARK, LightSums, Reflectance, Reflected, light_sums, reflected
from raster.illumination.vectors import Floats, repeated
from raster.renderers.prepared import scene_data
from raster.renderers.scanline.kernels import rasterizer
from raster.renderers.scanline.options import RenderOptions
from raster.renderers.scanline.view import View
from raster.scene.corners import distinct_pairs
from raster.scene.instances import Instances, Prototype
from raster.scene.lights import Light
from raster.scene.material import DEFAULT

# Points lit at once. Smaller chunks fit the cache better, but lose more as threads hand the interpreter back and forth.
CHUNK = 65536


def light_table(
    visible: rasterizer.Visible, instances: Instances, lights: Iterable[Light], options: RenderOptions, surrounded: bool
) -> rasterizer.LightTable:
    """With room for the terms that `LitPoints.light` in ext/scanline/lit_points.pxd describes.

    Light comes in parts if the kernel has more to do to it than interpolate it.
    """
    scene, flat = scene_data(instances, 1), options.shading == "flat"
    shadows = len(lamps_among(lights)) if options.casts_shadows else 0
    in_parts = shadows or surrounded or scene.mapped or scene.has_pixel_colors or (flat and scene.has_vertex_colors)
    point_sets = list(map(_face_points if flat else _corner_points, instances.prototypes))
    return rasterizer.LightTable(visible, point_sets, flat, 2 * (1 + shadows) if in_parts else 1)


class Lighter(NamedTuple):
    instances: Instances
    view: View
    lighting: Lighting
    model: Model
    shadows: bool

    def light_points(self, table: rasterizer.LightTable, threads: int) -> None:
        """Light the points that binning has marked, each on the side or sides that show."""
        total, in_parts, reflectance = len(table), table.terms > 1, _reflectance(self.instances)
        size = CHUNK // (1 + len(self.lighting.lamps) // 64)  # Ctrl-C waits for a helper's chunk
        chunks = -(-total // (size * threads)) * threads

        def light_chunk(number: int) -> None:
            shown = table.shown(total * number // chunks, total * (number + 1) // chunks)
            if len(shown.rows):
                shape = shown.position.shape
                for term, light in enumerate(self._terms(shown, reflectance, in_parts)):
                    table.store(shown, term, light if light.shape == shape else np.broadcast_to(light, shape))

        tasks.each(light_chunk, chunks, threads)

    def light_fragments(self, fragments: rasterizer.Fragments) -> LightSums:
        surface = self._surface(fragments, fragments.shininess, fragments.finish)
        return light_sums(surface, self.lighting.lamps, self.model, fragments.ior, fragments.visibility)

    def _surface(
        self, points: rasterizer.ShownPoints | rasterizer.Fragments, shininess: Floats | None, finish: Floats | None
    ) -> LitPoints:
        """A `shininess` of None is the sole material's. Every lamp reads the arrays, so they are read-only."""
        if shininess is None:
            shininess = repeated(_reflectance(self.instances).shininess, points.position.shape[1])[0]
        shininess.setflags(write=False)
        return LitPoints(
            points.position, points.normal, points.to_eye, shininess, finish, self.view.origin, self.view.unit
        )

    def _terms(self, shown: rasterizer.ShownPoints, by_material: Reflectance, in_parts: bool) -> list[Floats]:
        r = by_material if shown.materials is None else by_material.at(shown.materials)
        surface, lamps = (
            self._surface(shown, None if shown.materials is None else r.shininess, r.finish),
            self.lighting.lamps,
        )
        model = r.by_material(self.model)
        base = r.base(self.lighting.ambient)
        if shown.color is not None:
            base, r = base * shown.color, r._replace(diffuse=r.diffuse * shown.color)

        def lit_by(lamps: list[Lamp]) -> Reflected:
            return reflected(r, light_sums(surface, lamps, model, None if r.fresnel is None else r.ior))

        if self.shadows:
            return [base, DARK, *(part for lamp in lamps for part in lit_by([lamp]))]
        body, highlight = lit_by(lamps)
        if in_parts:
            return [base + body, highlight]
        total = body if body.shape == shown.position.shape else np.broadcast_to(body, shown.position.shape).copy()
        total += base
        total += highlight
        return [total if r.emission is None else total + r.emission]


@kept
def _reflectance(instances: Instances) -> Reflectance:
    """Of each material, or of just one if the kernels find that every face has it."""
    if scene_data(instances, 1).has_sole_material:
        return Reflectance.of([next(p.drawn_materials[0] for p in instances.prototypes if len(p.geometry.faces))])
    return Reflectance.of(instances.materials or [DEFAULT])


@kept
def _face_points(prototype: Prototype) -> rasterizer.PointSetData:
    count = len(prototype.geometry.faces)
    return rasterizer.PointSetData(count, corners=None, vertices=None, normals=None, materials=prototype.face_material)


@kept
def _corner_points(prototype: Prototype) -> rasterizer.PointSetData:
    """A point for each distinct vertex, normal and material among the corners."""
    geometry, materials = prototype.geometry, None
    corners, normal_index = geometry.canonical().faces, geometry.canonical().normals.index
    vertices = normals = np.arange(len(geometry.vertices), dtype=np.int32)
    if normal_index is not corners:
        corners, vertices, normals = distinct_pairs(corners, normal_index, len(vertices))
    if prototype.face_material is not None:
        labels = np.broadcast_to(prototype.face_material[:, None], corners.shape)
        corners, points, materials = distinct_pairs(corners, labels, len(vertices))
        vertices, normals = vertices[points], normals[points]
    return rasterizer.PointSetData(
        len(vertices), corners=corners, vertices=vertices, normals=normals, materials=materials
    )
