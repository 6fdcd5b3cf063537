import json
import math

import cv2
import numpy as np
import pytest
from PIL import Image
from samples import SPHERE, read, square, write_model

import raster
from raster.scene.material import DEFAULT
from raster.tools.compare.heat import RAMP, heat_map
from raster.tools.compare.highlights import is_bare
from raster.tools.compare.samples import viewable


def grey(level=100, shape=(20, 30, 3)):
    return np.full(shape, level, np.uint8)


def test_figures_worked_out_on_paper():
    other = grey()
    other[3, 7], other[10, 2, 1] = (90, 100, 104), 130
    result = raster.diff(grey(), other)
    assert (result.changed, result.max_error, result.differences["first"].worst) == (2, 30, (2, 10))
    assert result.difference[3, 7] == 10
    assert result.mean_error == pytest.approx(44 / 1800)
    assert result.psnr == pytest.approx(10 * math.log10(255**2 * 1800 / (100 + 16 + 900)))


def test_equal_images_have_figures_that_json_can_hold():
    result = raster.diff(grey(), grey())
    assert result.psnr == math.inf
    assert json.loads(json.dumps(result.figures(), allow_nan=False))["psnr"] is None
    assert "no pixel differs" in str(result)


def test_one_picture_in_several_encodings_is_equal(tmp_path):
    levels = np.arange(600).reshape(20, 30).astype(np.uint8)
    image = Image.fromarray(levels)
    image.convert("P").save(tmp_path / "palette.png")
    for other in (image.convert("RGB"), image.convert("RGBA"), image.convert("LA"), tmp_path / "palette.png"):
        assert raster.diff(levels, other).changed == 0
    assert raster.diff(levels, levels * np.uint16(257)).changed == 0
    assert raster.diff(levels, levels * np.uint16(257) ^ np.uint16(1)).max_error == 1


def test_what_cannot_be_compared(tmp_path):
    Image.fromarray(grey()).save(tmp_path / "a.gif", save_all=True, append_images=[Image.fromarray(grey(7))])
    for other, cause in ((grey()[1:], "30x20.*30x19"), (grey() / 255, "levels"), (tmp_path / "a.gif", "several")):
        with pytest.raises(raster.RasterError, match=cause):
            raster.diff(grey(), other)


def test_16_bit_colour_is_not_passed_as_equal_in_silence(tmp_path):
    cv2.imwrite(str(tmp_path / "deep.png"), np.zeros((20, 30, 3), np.uint16))
    with pytest.warns(raster.RasterWarning, match="upper 8 bits"):
        raster.diff(grey(), tmp_path / "deep.png")


def test_compare_renders_each_mode_alike():
    options = {"width": 120, "height": 90, "illumination": "phong"}
    result = raster.compare(SPHERE, modes=["flat", "gouraud", "phong"], **options)
    colors = {mode: raster.render(SPHERE, shading=mode, **options).color for mode in result.frames}
    assert all(np.array_equal(result.frames[mode].color, colors[mode]) for mode in ("flat", "gouraud", "phong"))
    assert result.differences["gouraud"].psnr == pytest.approx(cv2.PSNR(colors["gouraud"], colors["phong"]))
    assert result.psnr == min(difference.psnr for difference in result.differences.values())
    assert result.note is None


def test_gouraud_loses_the_highlight_of_the_coarse_sphere():
    result = raster.compare(SPHERE, width=160)
    x, y = result.differences["gouraud"].worst
    assert result.frames["phong"].color[y, x, 0] > 220 > 120 > result.frames["gouraud"].color[y, x, 0]


def test_labelled_modes_are_what_render_gives():
    mesh, camera, red = raster.load(SPHERE), raster.Camera.orbit(), raster.Material(diffuse="red")
    modes = {
        "Phong": {"illumination": "phong"},
        "area": {"weighting": "area", "shading": "gouraud"},
        "red": {"material": red, "background": None},
        "Blinn–Phong": {},
    }
    result = raster.compare(mesh, camera, modes=modes, width=80, shading="flat")
    expected = [
        raster.render(mesh, camera, width=80, shading="flat", illumination="phong"),
        raster.render(mesh.smoothed(weighting="area"), camera, width=80, shading="gouraud"),
        raster.render(raster.Scene(mesh.with_material(red), background=None), camera, width=80, shading="flat"),
        raster.render(mesh, camera, width=80, shading="flat"),
    ]
    assert (list(result.frames), result.reference) == (list(modes), "Blinn–Phong")
    assert all(np.array_equal(*pair) for pair in zip(result.frames.values(), expected, strict=True))
    assert result.to_image(scanline=True).width > 4 * 256


def test_render_against_trace():
    shared = {"width": 90, "height": 60, "samples": 1}
    modes = {"paths": {"method": "path", "samples": 2}, "rays": {"renderer": "trace"}, "scanlines": {}}
    result = raster.compare(SPHERE, modes=modes, cull="back", **shared)
    camera = result.frames["scanlines"].camera
    assert np.array_equal(result.frames["rays"], raster.trace(result.scene, camera, **shared))
    assert np.array_equal(result.frames["paths"], raster.trace(result.scene, camera, **shared | modes["paths"]))
    assert result.differences["rays"].mean_error < 0.5  # a convex model has no shadow or reflection to add
    with pytest.raises(raster.RasterError, match="mode 'rays' has no option 'shading'"):
        raster.compare(SPHERE, modes={"rays": {"renderer": "trace", "shading": "flat"}, "scanlines": {}})


def test_labels():
    assert str(raster.diff(grey(), grey(), labels=("θ", "θ"))) == "θ against θ (again): no pixel differs"
    with pytest.raises(raster.RasterError, match="labels must be two"):
        raster.diff(grey(), grey(), labels="ab")


def pot(sides=40, rings=12):
    """A squat body, none of whose normals point up far enough to catch the highlight of the default lights."""
    down, around = np.meshgrid(np.linspace(-0.3, 0.3, rings), np.arange(sides) * 2 * np.pi / sides, indexing="ij")
    points = np.dstack([np.cos(down) * np.sin(around), 2 * np.sin(down), np.cos(down) * np.cos(around)])
    a = np.arange(rings * sides).reshape(rings, sides)
    b = np.roll(a, -1, axis=1)
    faces = np.concatenate([np.dstack([a[:-1], b[:-1], b[1:]]), np.dstack([a[:-1], b[1:], a[1:]])])
    return raster.Mesh(points.reshape(-1, 3), faces.reshape(-1, 3))


@pytest.mark.parametrize("azimuth", [0, 13, 30])
def test_a_bare_model_gets_lights_and_a_material_that_show_the_difference(azimuth):
    camera = raster.Camera.orbit(azimuth, 5)
    plain = [raster.render(pot(), camera, shading=shading, width=300) for shading in ("gouraud", "phong")]
    result = raster.compare(pot(), camera, width=300)
    assert raster.diff(*plain).max_error < 15 and result.max_error > 80
    assert np.array_equal(raster.render(result.scene, camera, width=300), result.frames["phong"])


def test_given_lights_or_a_given_material_are_kept():
    lit = raster.Scene(pot(), lights=[raster.DirectionalLight((1, 1, 1))])
    for scene in (lit, pot().with_material(raster.Material(diffuse=0.5))):
        assert np.array_equal(raster.compare(scene, width=60).frames["phong"], raster.render(scene, width=60))


def test_gouraud_flashes_as_the_model_turns(tmp_path):
    result = raster.compare(raster.load(SPHERE).with_material(None), width=120, height=120, background="black")
    result.save_turning(tmp_path / "turn%d.png", frames=25)
    turn = np.array([read(tmp_path / f"turn{number}.png")[16:136, :, 0] for number in range(25)])
    gouraud, phong = (turn[:, :, x : x + 120].max(axis=(1, 2)) for x in (16, 152))
    assert gouraud.max() > 1.5 * gouraud.min() and phong.max() < 1.02 * phong.min()
    with pytest.raises(raster.RasterError, match="only compare"):
        raster.diff(grey(), grey()).save_turning(tmp_path / "a.gif")


def test_a_faceted_model_is_explained(tmp_path):
    mesh = raster.load(write_model(tmp_path / "t.obj"))
    with pytest.warns(raster.RasterWarning, match="faceted.*agree.*--smooth"):
        assert "--smooth" in raster.compare(mesh, width=60, illumination="lambert").note
    assert raster.compare(mesh.smoothed(), width=60).note is None


@pytest.mark.parametrize(
    "modes",
    [
        "phong",
        ["phong"],
        ["phong", "phong"],
        ["phong", "toon"],
        None,
        {"a": {}},
        {"a": {}, "b": "flat"},
        {"a": {}, "b": {"shadng": "flat"}},
        {"a": {}, "b": {"width": 9}},
    ],
)
def test_bad_modes(modes):
    with pytest.raises(raster.RasterError, match="mode"):
        raster.compare(SPHERE, modes=modes)


def test_the_sheet_holds_both_frames_and_the_heat_map(tmp_path):
    result = raster.compare(SPHERE, width=300, height=200)
    result.save(tmp_path / "sheet.png", scanline=True)
    sheet = read(tmp_path / "sheet.png")
    panels = [frame.color for frame in result.frames.values()] + [heat_map(result.difference, result.max_error)]
    for place, panel in enumerate(panels):
        differing = (sheet[42:242, 16 + 316 * place :][:, :300] != panel).any(axis=2)
        assert 0 < differing.sum() <= 2 * (77 + 52)  # the zoom's outline
    assert len(sheet) > result.to_image().height
    with pytest.raises(raster.RasterError, match="scanline"):
        result.to_image(scanline=200)


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (3000, 1), (9, 7), (1100, 2100)])
def test_one_wrong_pixel_shows_on_the_sheet_at_any_size(shape):
    other = grey(shape=shape)
    other[-1, -1] += 1
    sheet = np.asarray(raster.diff(grey(shape=shape), other).to_image(scanline=True))
    assert (sheet[: 42 + min(1024, shape[0] * 256)] == RAMP[-1]).all(axis=2).any()


def test_a_sheet_of_other_buffers_and_of_transparent_frames():
    assert raster.diff(square().depth, square(depth=2.5).depth).max_error == 0.5
    for pair in ((square().uv, square().uv + 1), (square(background=None), square())):
        assert raster.diff(*pair).to_image(scanline=5).mode == "RGB"


@pytest.mark.parametrize(("one", "other"), [(70_000, 80_000), (-1, 0)])
def test_images_of_32_bit_integers_are_not_clipped(tmp_path, one, other):
    first, second = (Image.fromarray(np.full((2, 2), value, np.int32)) for value in (one, other))
    first.save(tmp_path / "ids.tif")
    assert raster.diff(first, second).max_error == raster.diff(tmp_path / "ids.tif", second).max_error == other - one


def test_8_bits_beside_16_look_alike():
    narrow, wide = viewable(grey(200), grey(200).astype(np.uint16) * 257)
    assert np.array_equal(narrow, wide)


def test_a_default_material_is_bare_whatever_has_been_drawn():
    scene = raster.Scene(raster.Mesh(np.eye(3), [(0, 1, 2)], material=DEFAULT.replace()))
    assert is_bare(scene)
    raster.render(scene, width=8)
    assert is_bare(scene)
