"""Saying why a frame shows nothing."""

from dataclasses import replace

from raster._util import exact
from raster._util.exact import Vector
from raster.renderers.prepared import scene_data
from raster.renderers.scanline.options import Cull, Shading
from raster.renderers.scanline.painting import Painter
from raster.renderers.scanline.view import view_of
from raster.renderers.scanline.visible import visible_parts
from raster.scene.environment import EnvironmentLight
from raster.scene.instances import Instances
from raster.scene.lights import AmbientLight
from raster.scene.projection import Projection


def why_empty(painter: Painter) -> str:
    """The cause, when no sample shows a surface."""
    instances, projection, cull = painter.scene.instances, painter.camera.projection, painter.options.cull
    if not (instances.face_count or instances.mark_count):
        return "the section removes every face" if painter.options.section else "the scene has no faces"
    if cull != "none" and _shows(painter, "unlit", "none"):
        return f"every face in view is culled by cull={cull!r}; their corners may run the other way"
    single_sided = not all(material.double_sided for material in instances.materials)
    if single_sided and cull == "none" and _shows(painter, "unlit", "front"):
        return "every face in view is single-sided and seen from behind; double_sided=True (--double-sided) shows it"
    view, forward, (low, high) = view_of(projection, instances), projection.axes[2], instances.bounds
    near, deepest = view.near * view.unit, instances.placement.support(view.eye, forward)
    where = f"it runs from {_rounded(low)} to {_rounded(high)}, and the eye is at {_rounded(view.eye)}"
    if deepest < near:
        place = "behind the camera" if deepest <= 0 else f"closer than the near plane, {near:g}"
        return f"the scene is {place}: {where}"
    if -instances.placement.support(view.eye, exact.scale(forward, -1)) > view.far * view.unit:
        return f"the scene is beyond the far plane, {projection.far:g}: {where}"
    if _is_off_screen(instances, projection):
        return f"the scene is off screen: {where}"
    if scene_data(instances, 1).translucent and _shows(painter, "wireframe", cull):
        return "every face in view is fully transparent"
    if not instances.face_count:
        return "the points or lines in view are so small that they cover no sample"
    return "the faces in view are too small, edge on or without area, so they cover no sample"


def why_dark(painter: Painter) -> str | None:
    """The cause, when surfaces show and all are black. None if that is their colour."""
    lights = painter.scene.lights
    if lights is None or not painter.options.is_lit or painter.options.has_wires:
        return None
    materials = painter.scene.instances.materials
    if any(material.is_metallic_roughness and any(material.transmission) for material in materials):
        return None  # glass shows what lies behind it
    shining = [
        light for light in lights if (light.brightest if isinstance(light, EnvironmentLight) else any(light.color))
    ]
    if not shining:
        return (
            "the scene has no light, so every surface is black; give it some, or leave the lights out for a default rig"
        )
    reflects = any(any(material.diffuse) and not material.unlit for material in materials)
    if reflects and not any(isinstance(light, AmbientLight | EnvironmentLight) for light in shining):
        return "no light reaches the surfaces in view, so they are black; to_light points from the scene to the light"
    return None


def _shows(painter: Painter, shading: Shading, cull: Cull) -> bool:
    options = replace(
        painter.options,
        shading=shading,
        cull=cull,
        shadows=False,
        ground=False,
        occlusion=False,
        edges=False,
        colorbar=False,
    )
    return replace(painter, options=options).make(["alpha"]).drawn


def _is_off_screen(instances: Instances, projection: Projection) -> bool:
    """Whether every vertex lies beyond one side of the picture, or else every part is out of view by itself."""
    (row_x, row_y, forward), intrinsics = projection.rows(), projection.intrinsics
    for row, center, side in zip((row_x, row_y), (intrinsics.cx, intrinsics.cy), projection.size, strict=True):
        if projection.optics:
            ahead = exact.scale(forward, projection.optics.focal * projection.optics.widest)
            sides = (exact.add(ahead, row), 0.0), (exact.subtract(ahead, row), 0.0)
        elif projection.perspective:
            sides = (row, 0.0), (exact.subtract(exact.scale(forward, side), row), 0.0)
        else:
            sides = (row, center), (exact.scale(row, -1), side - center)
        if any(instances.placement.support(projection.eye, inwards) + offset < 0 for inwards, offset in sides):
            return True
    return not instances.mark_count and not visible_parts(instances, view_of(projection, instances), 1, 1).face_count


def _rounded(point: Vector) -> str:
    return f"({', '.join(f'{value:.6g}' for value in point)})"
