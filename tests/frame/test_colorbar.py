"""The colour bar: its ticks, its colours, and where it stands."""

import numpy as np
import pytest
from shapes import box, sphere

import raster
from raster import Camera, Mesh, RasterError
from raster.frame.colorbar import laid_out, tick_labels, ticks

SIZE = {"width": 320, "height": 240}
RAMP = np.array([(255, 0, 0), (0, 0, 255)], np.uint8)


def plank(**mapping):
    vertices, faces = box((-4, -1, -1), (4, 1, 1))
    return Mesh(vertices, faces, scalars=vertices[:, 0], **mapping)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0, 1, "0.0 0.2 0.4 0.6 0.8 1.0"),
        (0.1, 0.3, "0.10 0.15 0.20 0.25 0.30"),
        (-13.7, 112, "0 20 40 60 80 100"),
        (-1, 1, "−1.0 −0.5 0.0 0.5 1.0"),
        (0, 4.2e8, "0 1e8 2e8 3e8 4e8"),
        (-1e-9, 1.4e-9, "−1.0e-9 −0.5e-9 0 0.5e-9 1.0e-9".replace("-", "−")),
        (100000.1, 100000.52, "100000.1 100000.2 100000.3 100000.4 100000.5"),
    ],
)
def test_ticks_are_round(low, high, expected):
    assert " ".join(tick_labels(ticks(low, high, 6))) == expected


def test_any_range_gets_a_few_ticks_inside_it():
    random = np.random.default_rng(0)
    for middle, span in random.normal(size=(300, 2)) * 10.0 ** random.integers(-40, 40, (300, 1)):
        values = ticks(middle, middle + abs(span), 5)
        assert 2 <= len(set(tick_labels(values))) == len(values) <= 5
        assert middle - 1e-5 * abs(span) <= values[0] < values[-1] <= middle + 1.00001 * abs(span)


@pytest.mark.parametrize("draw", [raster.render, raster.trace])
def test_the_bar_shows_the_map_from_the_bottom_up_clear_of_the_model(draw):
    frame, layout = draw(plank(cmap=RAMP), colorbar="Depth", **SIZE), laid_out((320, 240), -4, 4, "Depth", False)
    bar = frame.color[layout.rows, 320 - layout.width + layout.columns.start + 1]
    share = (np.arange(len(bar))[::-1, None] + 0.5) / len(bar)
    assert np.abs(bar - (RAMP[0] * (1 - share) + RAMP[1] * share)).max() <= 1
    columns = np.flatnonzero(frame.mask.any(0))
    assert frame.color.shape == (240, 320, 3) and columns[0] < 20 and 290 < columns[-1] + layout.width < 320
    bare = draw(plank(cmap=RAMP), frame.camera)
    assert np.array_equal(bare.color[:, : -layout.width], frame.color[:, : -layout.width])


def test_a_users_camera_stays_and_the_bar_takes_the_free_side():
    camera, vertices = Camera.look_at((-2, 0, 7), (-2, 0, 0)), sphere()[0]
    mesh = Mesh(*sphere(), scalars=vertices[:, 1])
    plain, barred = (raster.render(mesh, camera, colorbar=on, **SIZE) for on in (False, True))
    changed = (plain.color != barred.color).any(2)
    assert changed[:, :60].any() and not changed[:, 60:].any() and np.array_equal(plain.mask, barred.mask)


def test_the_label_is_the_scalars_own_unless_one_is_given():
    own, given, other = (
        raster.render(mesh, colorbar=bar, **SIZE).color
        for mesh, bar in ((plank(label="σ (MPa)"), True), (plank(), "σ (MPa)"), (plank(label="σ (MPa)"), "τ"))
    )
    assert np.array_equal(own, given) and not np.array_equal(own, other)


@pytest.mark.parametrize(("background", "darkest", "lightest"), [("white", 40, 255), ("black", 0, 230), (None, 40, 0)])
def test_the_text_shows_on_any_background(background, darkest, lightest):
    frame = raster.render(plank(), background=background, colorbar="Wall thickness")
    text, alpha = frame.color[:, -30:], frame.alpha[:, -30:]
    assert text.min() <= darkest and text.max() >= lightest and alpha.max() == 1 and alpha.min() == 0


def test_nan_gets_a_swatch():
    mesh = plank().with_scalars([np.nan, *range(7)], nan_color="#00ff00")
    assert (raster.render(mesh, colorbar=True, **SIZE).color[200:, 280:] == (0, 255, 0)).all(2).sum() > 50


@pytest.mark.parametrize(
    ("scene", "options", "cause"),
    [
        (Mesh(*box()), {}, "has none"),
        ([plank(), plank(clim=(0, 1))], {}, "same cmap and clim"),
        (plank(), {"width": 40}, "too small"),
        (plank(), {"colorbar": "x" * 1000}, "limit"),
        (plank(), {"colorbar": 2.5}, "colorbar"),
    ],
)
def test_mistakes_are_named(scene, options, cause):
    with pytest.raises(RasterError, match=cause):
        raster.render(scene, **{"colorbar": True, **options})
