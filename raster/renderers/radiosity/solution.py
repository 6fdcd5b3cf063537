"""The light that `radiosity` found, and the ways to see it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from raster._native.lightmaps import LightmapData
from raster._util import checks, threads
from raster._util.errors import collected_warnings
from raster._util.exact import Matrix
from raster._util.files import FilePath, replacing
from raster._util.value import Value, derived
from raster.formats.writers import WRITERS, mesh_format
from raster.frame import png
from raster.frame.frame import PICTURES, Frame
from raster.renderers.framing import resolved_camera
from raster.renderers.misplaced import check_names
from raster.renderers.options import shows_options
from raster.renderers.radiosity import display
from raster.renderers.radiosity.flattening import flattened
from raster.renderers.radiosity.options import DisplayArguments
from raster.renderers.radiosity.subdivision import Pieces, split_tree
from raster.renderers.rays.diagnosis import warn_if_blank
from raster.renderers.rays.options import TraceArguments, TraceOptions, WhittedArguments
from raster.renderers.rays.picture import Baked
from raster.renderers.rays.tracing import traced
from raster.renderers.rays.world import World
from raster.renderers.scanline.measuring import Measurer
from raster.renderers.scanline.options import Cull, RenderArguments, RenderOptions
from raster.renderers.scanline.rendering import rasterized
from raster.renderers.scanline.surveying import Surveyor
from raster.scene.camera import Camera
from raster.scene.instances import Prototype
from raster.scene.scene import Scene


class Solution(Value):
    """The diffuse light on both sides of every face, as `radiosity` returns it. It is immutable and picklable.

    Attributes:
        patches: how many the light was shot among.
        unshot: the share of the power that was first reflected, which was still unshot at the end.
    """

    scene: Scene
    patches: int
    unshot: float
    _rig_axes: Matrix  # of the camera that the default rig was fixed to
    _pieces: Pieces
    _light: NDArray[np.float32]  # (sites,3) irradiance / π

    def __init__(
        self, scene: Scene, rig_axes: Matrix, pieces: Pieces, light: NDArray[np.float32], patches: int, unshot: float
    ) -> None:
        self._set(scene=scene, patches=patches, unshot=unshot, _rig_axes=rig_axes, _pieces=pieces, _light=light)

    @property
    def pieces(self) -> NDArray[np.float64]:
        """(N,3,3) the corners of the triangles that the patches were refined into, in world space."""
        return np.asarray(self._pieces.points[self._pieces.rows["points"]])

    @property
    @checks.entry_point
    def irradiance(self) -> NDArray[np.float32]:
        """(N,2,3,3) by piece, front or back, corner and channel. Radiosity is π·emission + diffuse × irradiance."""
        return np.asarray(self._light[self._pieces.rows["sites"]] * np.float32(np.pi))

    @shows_options(RenderOptions, but=RenderArguments.__annotations__.keys() - DisplayArguments.__annotations__)
    @checks.entry_point
    def render(self, camera: Camera | None = None, **options: Unpack[DisplayArguments]) -> Frame:
        """Rasterize the solution, interpolating the light between corners. Mirrors, metal and glass are drawn as paint.

        It takes `width`, `height`, `samples`, `cull`, `encoding`, `tone`, `buffers`, `threads`, `wireframe`,
        `wire_color` and `wire_width`, as `raster.render` does. `cull="back"` looks into a closed room from outside.
        The wireframe is that of the pieces, and the data buffers are those of the scene.
        """
        check_names("Solution.render", options, DisplayArguments.__annotations__)
        given = RenderOptions.given("Solution.render", options)
        camera, count = resolved_camera(self.scene, camera, given), threads.count(given.threads)
        first, drawable = given.cull not in self._drawables, self._drawable(given.cull)
        pictures = ("color", *(name for name in given.buffers if name in PICTURES))
        drawn = rasterized(drawable, camera, replace(given, shading="unlit", cull="back", buffers=pictures))
        source = _DrawnSource(drawn, Measurer(self.scene.instances, camera, given.cull, count))
        survey = Surveyor(self.scene.instances, camera, given.cull, threads=count)
        frame = Frame(camera, source(pictures), source, survey, drawn.transparent)
        frame.compute(given.buffers)
        # Telling black surfaces from a black background takes another pass, which most views can do without.
        if (first or not frame.color.max()) and not frame.color.all():
            self._warn_if_dark(drawable, camera, count)
        return frame

    @shows_options(TraceOptions, but=TraceArguments.__annotations__.keys() - WhittedArguments.__annotations__)
    @checks.entry_point
    def trace(self, camera: Camera | None = None, **options: Unpack[WhittedArguments]) -> Frame:
        """The two-way method: rays from the eye add highlights, mirrors and glass to the solution's light.

        The options are those of `raster.trace` for Whitted's method: `width`, `height`, `samples`, `max_depth`,
        `seed`, `illumination`, `encoding`, `tone`, `buffers`, `threads` and `progress`.
        """
        check_names("Solution.trace", options, WhittedArguments.__annotations__)
        given = TraceOptions.given("Solution.trace", options)
        return traced(self.scene, camera, given, Baked(self._world(threads.count(given.threads)), self._lightmap))

    @checks.entry_point
    def save(self, path: FilePath) -> None:
        """Write the pieces with their light as vertex colours, to a .ply, .glb or .obj file.

        Each face gives its front, or its back if only that is lit. Opacity is the colours' alpha, which .obj lacks.
        A failure leaves an existing file as it was.
        """
        write, flat, pieces = WRITERS[mesh_format(path)], self._flat, self._pieces
        lit = np.zeros_like(pieces.shown)
        piece, side = np.nonzero(self._light.max(1)[pieces.rows["sites"]].max(2))
        lit[pieces.rows["face"][piece], side] = True
        emits = np.array([any(material.emission) for material in flat.materials])
        lit[:, 0] |= emits[flat.material_numbers]
        backs = lit[:, 1] & ~lit[:, 0] & pieces.shown[:, 1] & display.double_sided(flat)
        sides = display.sides_of(flat, pieces, pieces.shown & np.stack([~backs, backs], axis=1))
        mesh = display.baked(flat, pieces, self._light, sides)
        with replacing(path) as file:
            write(file, mesh.vertices, mesh.colors, mesh.faces)

    @property
    def _flat(self) -> Prototype:
        return flattened(self.scene).instances.prototypes[0]

    def _world(self, thread_count: int) -> World:
        return World(flattened(self.scene), self._rig_axes, thread_count)

    @derived
    def _lightmap(self) -> LightmapData:
        sites = np.ascontiguousarray(self._pieces.rows["sites"])
        return LightmapData(split_tree(self._pieces.splits), sites=sites, light=self._light)

    def _drawable(self, cull: Cull) -> Scene:
        if cull not in self._drawables:
            wanted = self._pieces.shown & [cull != "front", cull != "back"]
            if cull == "none":
                wanted[:, 1] &= display.double_sided(self._flat)
            sides = display.sides_of(self._flat, self._pieces, wanted)
            mesh = display.drawable(self._flat, self._pieces, self._light, sides)
            self._drawables[cull] = self.scene.replace(meshes=mesh, lights=())
        return self._drawables[cull]

    @derived
    def _drawables(self) -> dict[Cull, Scene]:
        return {}

    def _warn_if_dark(self, drawable: Scene, camera: Camera, thread_count: int) -> None:
        options = RenderOptions(
            shading="unlit", cull="back", samples=1, buffers=("linear", "alpha"), threads=thread_count
        )
        with collected_warnings():  # an empty view has had its warning
            bare = rasterized(drawable.replace(background=0), camera, options)
        if bare.alpha.any():
            warn_if_blank(self.scene, self._world(thread_count), np.dstack([bare.linear, bare.alpha]))

    @checks.entry_point
    def _repr_png_(self) -> bytes:
        """How Jupyter shows it. Nobody asked for the picture, so it does not warn."""
        with collected_warnings():
            return png.encoded(self.render().pixels())

    def __repr__(self) -> str:
        pieces = len(self._pieces.rows)
        return f"<Solution of {self.patches:,} patches in {pieces:,} pieces, {self.unshot:.2%} unshot>"


@dataclass
class _DrawnSource:
    """A frame's pictures are those of the drawn pieces, and its measurements those of the scene."""

    drawn: Frame
    measurer: Measurer

    def __call__(self, names: Collection[str]) -> dict[str, NDArray[Any]]:
        pictures = [name for name in PICTURES if name in names]
        self.drawn.compute(pictures)
        measured = [name for name in names if name not in pictures]
        return {name: getattr(self.drawn, name) for name in pictures} | (self.measurer(measured) if measured else {})
