"""A user's illumination function: what it may keep, and what a frame keeps of its answers."""

import gc
import pickle

import numpy as np
import pytest
import shapes

import raster
from raster import illumination
from raster.illumination.reflection import LightSums

KNOT = raster.load(shapes.MODELS / "knot.obj")
DOTS = raster.Points(KNOT.vertices[::40] * 1.1, size=3)
COLORED = [raster.PointLight((3, 4, 5), (1, 0.5, 0.2)), raster.DirectionalLight((-1, 0, 1), 0.4)]
SIZE = {"width": 150, "height": 100}


class Dimming:
    """Blinn-Phong, until it is switched off."""

    level, calls = 1, 0

    def __call__(self, surface, to_light):
        self.calls += 1
        diffuse, specular = illumination.blinn_phong(surface, to_light)
        return diffuse * self.level, specular * self.level


@pytest.mark.filterwarnings("ignore:an illumination function lights only faces")
@pytest.mark.parametrize(
    ("scene", "options"),
    [
        (KNOT, {}),
        (KNOT, {"samples": 1, "buffers": ["depth"]}),
        (KNOT, {"samples": 8, "lights": COLORED, "shadows": True}),
        (KNOT, {"background": None, "edges": True, "section": ((0, 0, 0), (0, 0, 1))}),
        (KNOT, {"wireframe": True, "threads": 3}),
        (KNOT.with_terms(opacity=0.5), {}),
        (KNOT.with_terms(fresnel=True, ior=1.5), {}),
        ([KNOT, DOTS], {}),
    ],
)
def test_later_pictures_are_of_the_first_answers(scene, options):
    function = Dimming()
    frame = raster.render(scene, illumination=function, **SIZE, **options)
    function.level, calls = 0, function.calls
    twin = raster.render(scene, **SIZE, **options | {"illumination": Dimming(), "buffers": ["linear"]})
    assert frame.linear.any()
    for name in "linear", "alpha", "color":
        assert np.array_equal(getattr(frame, name), getattr(twin, name)), name
    assert function.calls == calls


def test_a_pickled_frame_has_the_pictures_and_not_the_answers():
    function = Dimming()
    frame = raster.render(KNOT, illumination=function, **SIZE)
    function.level = 0
    copy = pickle.loads(pickle.dumps(frame))
    assert np.array_equal(copy.detached().linear, raster.render(KNOT, **SIZE).linear)
    assert b"LightSums" not in pickle.dumps(frame) and copy.depth.any()


def kept_sums():
    gc.collect()
    return [each for each in gc.get_objects() if type(each) is LightSums]


def test_answers_go_once_the_pictures_are_painted():
    before = len(kept_sums())
    frame = raster.render(KNOT, illumination=Dimming(), **SIZE)
    assert len(kept_sums()) > before
    assert frame.alpha.any() and len(kept_sums()) == before


def test_bulky_answers_are_not_kept():
    """Faces smaller than a pixel give it several fragments, each with nine floats of light."""
    before = len(kept_sums())
    options = {"width": 24, "height": 18, "samples": 8, "lights": COLORED}
    mesh = KNOT.with_terms(fresnel=True, ior=1.5)
    frame = raster.render(mesh, illumination=Dimming(), **options)
    assert len(kept_sums()) == before
    assert np.array_equal(frame.detached().linear, raster.render(mesh, **options).linear)


@pytest.mark.parametrize("opacity", [1, 0.5])
def test_a_function_may_keep_its_arguments(opacity):
    kept = []

    def keeping(surface, to_light):
        copies = surface.normal.copy(), surface.to_eye.copy(), surface.local.copy()
        kept.append(None if len(kept) % 3 else (surface, *copies))  # the memory of the others is used again
        return illumination.blinn_phong(surface, to_light)

    scene = raster.Scene(KNOT.with_terms(opacity=opacity), lights=COLORED[0])
    frames = [raster.render(scene, illumination=keeping, **SIZE) for _ in range(2)]
    assert all(np.array_equal(frame.color, raster.render(scene, **SIZE).color) for frame in frames)
    assert len(kept) > 6
    for surface, *before in filter(None, kept):
        assert all(map(np.array_equal, (surface.normal, surface.to_eye, surface.local), before))
        with pytest.raises(ValueError, match="WRITEABLE"):
            surface.normal.setflags(write=True)
