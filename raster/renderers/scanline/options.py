"""The options of `render`."""

from dataclasses import dataclass
from typing import Literal

from raster._native import modes
from raster._util import checks
from raster._util.color import Color, reflectance
from raster.illumination.models import BUILT_IN, Model, ModelName
from raster.renderers.options import FigureArguments, FigureOptions
from raster.renderers.sampling import STANDARD_POSITIONS
from raster.scene.section.scenes import PlaneSource

Shading = Literal["unlit", "flat", "gouraud", "phong", "wireframe"]
Cull = Literal["none", "back", "front"]
Samples = Literal[1, 4, 8]

SHADINGS: dict[Shading, modes.Shading] = {
    "unlit": modes.Shading.UNLIT_SHADING,
    "flat": modes.Shading.FLAT_SHADING,
    "gouraud": modes.Shading.GOURAUD_SHADING,
    "phong": modes.Shading.PHONG_SHADING,
    "wireframe": modes.Shading.WIREFRAME_SHADING,
}
CULLS: dict[Cull, modes.Cull] = {
    "none": modes.Cull.CULL_NONE,
    "back": modes.Cull.CULL_BACK,
    "front": modes.Cull.CULL_FRONT,
}


class RenderArguments(FigureArguments, total=False):
    shading: Shading
    illumination: ModelName | Model
    samples: Samples
    shadows: bool
    occlusion: bool
    section: PlaneSource | None
    cull: Cull
    perspective_correct: bool
    overlay: bool
    wireframe: bool
    wire_color: Color | None
    wire_width: float | None


@dataclass(frozen=True, kw_only=True)
class RenderOptions(FigureOptions):
    """`render` describes them."""

    shading: Shading = "phong"
    illumination: ModelName | Model = "blinn-phong"
    samples: Samples = 4
    shadows: bool = False
    occlusion: bool = False
    cull: Cull = "none"
    perspective_correct: bool = True
    overlay: bool = False
    wireframe: bool = False
    wire_color: Color | None = None
    wire_width: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        model = self.illumination
        self._keep(
            shading=checks.choice("shading", self.shading, SHADINGS),
            illumination=model if callable(model) else checks.choice("illumination", model, BUILT_IN),
            samples=checks.choice("samples", self.samples, STANDARD_POSITIONS),
            shadows=checks.flag("shadows", self.shadows),
            occlusion=checks.flag("occlusion", self.occlusion),
            cull=checks.choice("cull", self.cull, CULLS),
            perspective_correct=checks.flag("perspective_correct", self.perspective_correct),
            overlay=checks.flag("overlay", self.overlay),
            wireframe=checks.flag("wireframe", self.wireframe),
            wire_color=None if self.wire_color is None else reflectance("wire_color", self.wire_color),
            wire_width=None if self.wire_width is None else checks.number("wire_width", self.wire_width, 0.01, 1000),
        )

    @property
    def is_lit(self) -> bool:
        return self.shading in ("flat", "gouraud", "phong")

    @property
    def has_wires(self) -> bool:
        return self.wireframe or self.shading == "wireframe"

    @property
    def casts_shadows(self) -> bool:
        return self.shadows or self.ground is True

    @property
    def model(self) -> Model:
        return BUILT_IN[self.illumination] if isinstance(self.illumination, str) else self.illumination

    def illumination_for(self, *, microfacet: bool) -> ModelName | Model:
        """Beside metallic-roughness materials, which keep their own model, a built-in function goes by its name."""
        if not microfacet:
            return self.illumination
        return next((name for name, model in BUILT_IN.items() if model is self.illumination), self.illumination)

    @property
    def calls_user_function(self) -> bool:
        return callable(self.illumination) and self.is_lit and self.model not in BUILT_IN.values()
