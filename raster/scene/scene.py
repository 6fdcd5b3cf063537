"""Meshes, lights and a background."""

import os
from collections.abc import Iterable, Mapping, Sequence
from types import EllipsisType
from typing import Protocol, Self, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster import limits
from raster._native.poses import Pose
from raster._util import checks
from raster._util.errors import RasterError
from raster._util.exact import Matrix, Vector
from raster._util.value import Value, changed, derived
from raster.scene.background import Background, BackgroundSource, FloatImage, as_background
from raster.scene.environment import EnvironmentLight
from raster.scene.instances import Instances, Prototype, all_moved
from raster.scene.lights import Light, Look, default_rig
from raster.scene.mesh import Mesh
from raster.scene.orbit import UPWARD, Up
from raster.scene.points_and_lines import Lines, Points, points_or_lines
from raster.scene.scalars import ColorScale, ScalarColors


class HasTriangles(Protocol):
    """Another library's mesh."""

    @property
    def vertices(self) -> ArrayLike: ...
    @property
    def faces(self) -> ArrayLike: ...


class ForeignObject(Protocol):
    """An object of trimesh, Open3D or PyVista. This is the one member that they all have."""

    @property
    def is_empty(self) -> object: ...


Drawable: TypeAlias = Mesh | Points | Lines
MeshSource: TypeAlias = Drawable | str | os.PathLike[str] | HasTriangles | ForeignObject
Meshes: TypeAlias = MeshSource | Iterable[MeshSource]
Lights: TypeAlias = Iterable[Light] | Light | None


class SceneArguments(TypedDict, total=False):
    meshes: Meshes
    lights: Lights
    background: BackgroundSource
    up: Up
    names: Iterable[str] | None


class Scene(Value):
    """What a renderer draws.

    Args:
        meshes: one or several; each is a `Mesh`, `Points`, `Lines`, a path, an object of trimesh, Open3D or PyVista, or
            any object with `vertices` and `faces`.
        lights: None is a rig that follows the camera, and [] is no light.
        background: a colour, an `EnvironmentLight`, None for transparent, or an image (a path, a Pillow image or an
            array). It gives no light. An image sets the frame's size, is turned as its EXIF says and laid over white,
            and keeps its bytes where no surface touches it, unless `encoding="linear"` decodes them.
        up: "y" or "z", the axis along which the default camera, orbits, the sky and the ground stand. No coordinate
            changes.
        names: one for each mesh.
    """

    instances: Instances
    lights: tuple[Light, ...] | None
    background: Background | EnvironmentLight
    float_background: FloatImage | None  # if there is one, `background` has only its size until the scene is settled
    up: Up
    rig: Look = "plain"  # the lights that stand for None; a renderer sets it from its options
    key_position: Vector | None = None  # of the rig's key light, if it is not distant
    _names: tuple[str, ...] | None = None

    @checks.entry_point
    def __init__(
        self,
        meshes: Meshes,
        *,
        lights: Lights = None,
        background: BackgroundSource = "white",
        up: Up = "y",
        names: Iterable[str] | None = None,
    ) -> None:
        self._set(
            **_objects(meshes), **_backdrop(background), lights=_lights(lights), up=checks.choice("up", up, UPWARD)
        )
        self._set(_names=_names(names, len(self.instances)))

    @property
    def names(self) -> tuple[str, ...]:
        """Of the objects, in the order that `Frame.object_id` counts; empty strings if none were given."""
        return self._names or ("",) * len(self.instances)

    @derived
    def meshes(self) -> tuple[Drawable, ...]:
        """The objects, in the order that `Frame.object_id` counts."""
        prototypes, poses = self.instances.prototypes, self.instances.poses
        numbers = self.instances.numbers.tolist()
        return tuple(drawable(prototypes[number], poses[i]) for i, number in enumerate(numbers))

    @property
    def bounds(self) -> NDArray[np.float64]:
        """(2,3): the least and the greatest coordinates of the vertices in use."""
        return np.array(self.instances.bounds)

    @property
    def color_scales(self) -> tuple[ColorScale, ...]:
        """The colour map, range and label of the objects that have scalars, in their order and each only once."""
        scales: dict[object, ColorScale] = {}
        for prototype in self.instances.prototypes:
            if isinstance(prototype.colors, ScalarColors):
                scale = prototype.colors.scale
                key = scale.colors.tobytes(), scale.low, scale.high, scale.label
                if key not in scales or scale.nan_color:
                    scales[key] = scale
        return tuple(scales.values())

    @checks.entry_point
    def with_poses(self, poses: ArrayLike) -> Self:
        """This scene with each object moved by its row of (N,4,4) `poses`, as `Mesh.transformed` would move it."""
        return changed(self, instances=Instances.of(self.instances.roster, all_moved(self.instances.poses, poses)))

    @checks.entry_point
    def replace(self, **arguments: Unpack[SceneArguments]) -> Self:
        """A copy with some of the constructor's arguments changed. It shares all the work that has been prepared."""
        known = SceneArguments.__annotations__
        checks.no_other_options("Scene.replace", arguments.keys() - known, known)
        fields = _objects(arguments["meshes"]) if "meshes" in arguments else {}
        if "lights" in arguments:
            fields["lights"] = _lights(arguments["lights"])
        if "background" in arguments:
            fields |= _backdrop(arguments["background"])
        if "up" in arguments:
            fields["up"] = checks.choice("up", arguments["up"], UPWARD)
        scene = changed(self, **fields)
        if "names" in arguments or "meshes" in arguments:  # the old names do not pass to new meshes
            return changed(scene, _names=_names(arguments.get("names"), len(scene.instances)), meshes=scene.meshes)
        return scene

    @property
    def upward(self) -> Vector:
        return UPWARD[self.up]

    def lights_for(self, axes: Matrix) -> tuple[Light, ...]:
        """The scene's own lights, or else the default rig of a camera with these axes."""
        return default_rig(axes, self.rig, self.key_position) if self.lights is None else self.lights

    def _repr_png_(self) -> bytes:
        """How Jupyter shows it."""
        from raster.tools.preview import preview

        return preview(self)

    def __repr__(self) -> str:
        return f"<Scene of {len(self.instances):,} objects and {self.instances.face_count:,} faces>"


SceneSource: TypeAlias = Scene | Meshes


def as_scene(
    source: SceneSource, background: "BackgroundSource | EllipsisType" = ..., lights: Lights | EllipsisType = ...
) -> Scene:
    """A `background` or `lights` that is given takes the place of the scene's own, or of the default."""
    scene = source if isinstance(source, Scene) else Scene(source)
    if background is not ...:
        scene = scene.replace(background=background)
    return scene if lights is ... else scene.replace(lights=lights)


def drawable(prototype: Prototype, pose: Pose) -> Drawable:
    return Mesh.from_prototype(prototype, pose) if prototype.marks is None else points_or_lines(prototype, pose)


def _meshes_of(source: object, among_others: bool = False) -> Sequence[Drawable]:
    if isinstance(source, Drawable):
        return [source]
    if type(source) is list and {*map(type, source)} == {Mesh}:  # programs make such a list for each frame
        return source
    if isinstance(source, str | os.PathLike):
        from raster.formats import load_objects

        return load_objects(source)
    if not isinstance(source, list | tuple):  # which spares most programs the import
        from raster.formats import foreign

        if (meshes := foreign.converted(source)) is not None:
            return meshes
    if hasattr(source, "vertices") and hasattr(source, "faces"):
        return [Mesh(source.vertices, source.faces)]
    if isinstance(source, Iterable) and not isinstance(source, bytes | Mapping) and not among_others:
        return [mesh for member in source for mesh in _meshes_of(member, among_others=True)]
    raise RasterError(
        f"expected a Mesh, Points, Lines, a path, or an object with vertices and faces, not {checks.shown(source)}"
    )


def _objects(source: Meshes) -> dict[str, object]:
    """The fields of a scene that follow from its `meshes` argument."""
    meshes = tuple(_meshes_of(source))
    instances = Instances([mesh.prototype for mesh in meshes], [mesh.pose for mesh in meshes])
    checks.total("triangles", instances.face_count, limits.TRIANGLES)
    checks.total("vertices", instances.vertex_count, limits.VERTICES)
    checks.total("points and lines", instances.mark_count, limits.MARKS)
    return {"meshes": meshes, "instances": instances}


def _names(given: Iterable[str] | None, count: int) -> tuple[str, ...] | None:
    if given is None:
        return None
    names = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    if len(names) != count or not all(isinstance(name, str) for name in names):
        raise RasterError(f"names must be {count:,} strings, one for each mesh, not {checks.shown(names)}")
    return names


def _backdrop(source: BackgroundSource) -> dict[str, object]:
    """The fields of a scene that follow from its `background` argument."""
    background = as_background(source)
    if isinstance(background, FloatImage):
        return {"background": background.pixels, "float_background": background}
    return {"background": background, "float_background": None}


def _lights(given: Lights) -> tuple[Light, ...] | None:
    if given is None:
        return None
    lights = tuple(given) if isinstance(given, Iterable) else (given,)
    checks.total("lights", len(lights), limits.LIGHTS)
    for light in lights:
        if not isinstance(light, Light):
            raise RasterError(
                "lights must be AmbientLight, DirectionalLight, PointLight, SpotLight or EnvironmentLight, "
                f"not {checks.shown(light)}"
            )
    if sum(isinstance(light, EnvironmentLight) for light in lights) > 1:
        raise RasterError("a scene has one sky, so its lights may hold only one EnvironmentLight")
    return lights
