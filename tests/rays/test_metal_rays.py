"""Metallic-roughness materials and skies under `trace` and `radiosity`."""

import microfacets
import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import unit
from rooms import ball, box, digest, from_above, level, rectangle

import raster
from raster import AmbientLight, Camera, DirectionalLight, EnvironmentLight, RasterError, Scene

COLOR = 0.9, 0.5, 0.2
METHODS = pytest.mark.parametrize("method", ["whitted", "path"])
SUNNY = microfacets.sunny_sky()
UP = np.array([0.0, 1, 0])
VIEWS = unit(np.array([(0.01, 1, 0), (-0.5, 0.6, -0.6), (1, 0.5, 0.2), (0.3, 0.25, -1)]))


def seen(meshes, lights, to_eye, method, samples=16, background=0, **options):
    """The light that leaves the origin that way."""
    camera = Camera.orthographic(np.multiply(to_eye, 0.5), (0, 0, 0), up=(0, 0, 1), view_height=1e-3)
    scene, options = Scene(meshes, lights=lights, background=background), {"width": 8, "height": 8} | options
    if method in ("whitted", "path"):
        frame = raster.trace(scene, camera, method=method, samples=samples, **options)
    else:
        solution = raster.radiosity(scene, patches=16, refinements=0)
        frame = (solution.trace if method == "two-way" else solution.render)(camera, **options)
    return frame.linear.mean((0, 1), dtype=float)


def under_lamp(lamp, to_eye, *material):
    return np.pi * microfacets.brdf_times_cosine(UP, to_eye, np.array(lamp.to_light), *material) * lamp.color


@METHODS
@pytest.mark.parametrize(("metallic", "roughness"), [(0, 0.05), (1, 0.1), (0.4, 0.35), (1, 1)])
def test_a_lamp_is_within_one_percent_of_the_formula(method, metallic, roughness):
    lamp, plate = DirectionalLight((0.5, 0.6, 0.6)), level(0, 1, diffuse=COLOR, metallic=metallic, roughness=roughness)
    for view in VIEWS:
        expected = under_lamp(lamp, view, COLOR, metallic, roughness)
        assert_allclose(seen(plate, lamp, view, method, 1, illumination="lambert"), expected, 0.01)


@METHODS
def test_each_map_multiplies_its_term(method):
    maps = {"metallic_map": 0.5, "roughness_map": 0.6, "occlusion_map": 0.25}
    mapped = level(0, 1, diffuse=COLOR, **{slot: np.full((2, 2), value) for slot, value in maps.items()})
    lamp, sky = DirectionalLight((1, 2, 2)), EnvironmentLight(SUNNY)
    from_sky = seen(level(0, 1, diffuse=COLOR, metallic=0.5, roughness=0.6), sky, VIEWS[1], method)
    expected = under_lamp(lamp, VIEWS[1], COLOR, 0.5, 0.6) + 0.25 * from_sky
    assert_allclose(seen(mapped, [lamp, sky], VIEWS[1], method), expected, 0.01)


@pytest.mark.parametrize(("method", "tolerance"), [("path", 0.03), ("whitted", 0.1)])
@pytest.mark.parametrize(("metallic", "roughness"), [(0, 0.3), (1, 0.3), (0.5, 0.55), (1, 1)])
def test_a_ball_under_a_sky_has_the_integral(method, tolerance, metallic, roughness):
    mesh, to_eye = ball(steps=24, diffuse=COLOR, metallic=metallic, roughness=roughness), np.array([0.0, 0, 1])
    normals = unit(np.array([(x, y, 1) for x in (-1, 0.27, 1.5) for y in (-1, 0.35, 1.5)]))
    scene, found = Scene(mesh, lights=EnvironmentLight(SUNNY)), []
    for point in normals:
        camera = Camera.orthographic(point + to_eye, point, view_height=1e-4)
        found.append(raster.trace(scene, camera, method=method, width=4, height=4).linear.mean((0, 1)))
    expected = microfacets.under_sky(SUNNY, normals, to_eye, COLOR, metallic, roughness)
    assert np.abs(found - expected).mean() < tolerance * expected.mean()


@METHODS
@pytest.mark.parametrize("roughness", [0.1, 0.5])
def test_emissive_walls_count_once_as_a_uniform_sky_does(method, roughness):
    plate = level(0, 1, diffuse=COLOR, metallic=0.7, roughness=roughness)
    walls = box((-6, -6, -6), (6, 6, 6), inward=True, diffuse=0, emission=1)
    expected = seen(plate, AmbientLight(1), VIEWS[1], "whitted")
    assert_allclose(seen([plate, *walls], [], VIEWS[1], method, 64), expected, 0.03)


@METHODS
@pytest.mark.parametrize("light", [AmbientLight(1), EnvironmentLight(np.ones((1, 1)))], ids=["ambient", "sky"])
def test_a_white_furnace_never_gains_energy(method, light):
    for metallic, roughness, clear in np.ndindex(3, 3, 2):
        finish = {"diffuse": 1, "metallic": metallic / 2, "roughness": roughness / 2, "transmission": clear}
        frame = raster.trace(ball(**finish), lights=light, background=1, method=method, width=12, height=12)
        mean = frame.linear[frame.alpha == 1].mean()
        assert mean < 1.003 and (roughness > 0 or mean > 0.97)
        for cosine in 0.05, 0.3:
            assert seen(level(0, 1, **finish), light, (1, cosine, 0), method, 64, background=1).max() < 1.01


@pytest.mark.parametrize("method", ["whitted", "path", "radiosity", "two-way"])
@pytest.mark.parametrize("rotation", [0, 100])
def test_a_sky_lights_a_matte_floor_and_casts_shadows(method, rotation):
    directions, solid_angles = microfacets.sky_directions(*SUNNY.shape[:2])
    power = SUNNY * solid_angles * directions[..., 1:2].clip(0) / np.pi
    sky, floor = EnvironmentLight(SUNNY, rotation=rotation, intensity=0.5), level(0, 0.001, diffuse=1)
    wall = rectangle((-99, 0, 0.002), (198, 0, 0), (0, 99, 0), diffuse=0)  # it hides the directions with z > 0
    sine, cosine = np.sin(np.radians(rotation)), np.cos(np.radians(rotation))
    in_sight = cosine * directions[..., 2:] - sine * directions[..., :1] < 0
    view = unit(np.array([0, 1, -0.5]))
    assert_allclose(seen(floor, sky, view, method), 0.5 * power.sum((0, 1)), 0.03)
    assert_allclose(seen([floor, wall], sky, view, method), 0.5 * (power * in_sight).sum((0, 1)), 0.05)


def test_radiosity_takes_the_sun_through_a_pane_once():
    meshes, sky = [level(0, 0.3, diffuse=0.5), level(0.6, 2, diffuse=0, transmission=1, ior=1)], EnvironmentLight(SUNNY)
    solution = raster.radiosity(Scene(meshes, lights=sky), patches=256, refinements=0, samples=64)
    light = solution.render(from_above(0.5, 0.4), width=8, height=8).linear.mean((0, 1))
    assert_allclose(light, seen(meshes[0], sky, VIEWS[0], "path"), 0.05)


def test_radiosity_bounces_the_diffuse_part():
    def bounced(**finish):
        lamp, plate = DirectionalLight((1, 1, 0)), level(0.6, 50, up=False, diffuse=1)
        scene = Scene(
            [level(0, 1e3, diffuse=0.5, **finish), plate.transformed(np.diag([1e-3, 1, 1e-3, 1]))], lights=lamp
        )
        solution = raster.radiosity(scene, patches=64, refinements=0, samples=64)
        return np.median(solution.irradiance[solution.pieces[:, 0, 1] > 0, 0])

    assert bounced(metallic=0.5) / bounced() == pytest.approx(0.5 * 0.96, rel=0.02)


@pytest.mark.parametrize("method", ["whitted", "path", "two-way"])
def test_polished_metal_mirrors_the_scene(method):
    meshes = [level(0, 1, diffuse=COLOR, metallic=1, roughness=0), level(1, 1, unlit=True, diffuse=(0.5, 1, 1))]
    assert_allclose(seen(meshes, AmbientLight(0.1), VIEWS[0], method), np.multiply(COLOR, (0.5, 1, 1)), 0.01)


@METHODS
def test_glass_shows_the_background_tinted_and_tints_its_shadow(method):
    pane = {"diffuse": COLOR, "roughness": 0, "transmission": 1}
    assert_allclose(seen(level(0, 1, **pane), [], VIEWS[0], method, 256, background=1), np.multiply(COLOR, 0.96), 0.01)
    lit = seen([level(0, 0.01, diffuse=1), level(1, 1, **pane)], DirectionalLight(UP), VIEWS[0], method)
    assert_allclose(lit, np.multiply(COLOR, 0.96), 0.01)


@METHODS
@pytest.mark.parametrize("finish", [{"diffuse": 0, "mirror": 1}, {"diffuse": COLOR, "metallic": 1, "roughness": 0}])
def test_the_default_rig_has_the_studio_of_render(method, finish):
    mesh, size = ball(steps=16, **finish), {"width": 64, "height": 64}
    traced, drawn = raster.trace(mesh, method=method, samples=8, **size), raster.render(mesh, samples=8, **size)
    assert np.abs(traced.color.astype(int) - drawn.color)[drawn.alpha == 1].mean() < 3
    assert traced.color[drawn.alpha == 1].std() > 30


@METHODS
@pytest.mark.parametrize("roughness", [0.7, 1])
def test_a_matte_dielectric_sees_as_little_of_the_studio_as_in_render(method, roughness):
    mesh, options = ball(steps=16, diffuse=0, roughness=roughness), {"width": 32, "height": 32, "background": 0}
    traced, drawn = raster.trace(mesh, method=method, samples=16, **options), raster.render(mesh, samples=8, **options)
    assert_allclose(traced.linear.mean(), drawn.linear.mean(), 0.05)


@METHODS
def test_a_sky_in_the_background_shows_beside_glass_and_through_it(method):
    sky, camera = EnvironmentLight(SUNNY, rotation=30), Camera.look_at((0, 0, 3), (0, 1, 0))
    air = ball(diffuse=0, transmission=1, ior=1)
    options = {"lights": [], "background": sky, "width": 32, "height": 32}
    behind = raster.render(air.with_terms(opacity=0.001), camera, **options | {"lights": AmbientLight(1)})
    assert np.median(np.abs(raster.trace(air, camera, method=method, **options).linear - behind.linear)) < 2e-3


@pytest.mark.parametrize("method", ["whitted", "path", "radiosity", "two-way"])
def test_the_neutral_tone_is_that_of_render(method):
    scene, options = Scene(level(0, 1, diffuse=COLOR), lights=DirectionalLight(UP, 3)), {"width": 2, "tone": "neutral"}
    if method in ("whitted", "path"):
        frame = raster.trace(scene, from_above(), method=method, **options)
    else:
        solution = raster.radiosity(scene, patches=1)
        frame = (solution.trace if method == "two-way" else solution.render)(from_above(), **options)
    assert np.array_equal(frame.color, raster.render(scene, from_above(), **options).color)


def finishes():
    rough = np.indices((8, 8)).sum(0) % 2 * 0.5 + 0.125
    return [
        level(0, 3, diffuse=0.5, roughness_map=rough),
        ball((-1.5, 0.75, 0), 0.75, diffuse=COLOR, metallic=1, roughness=0),
        ball((0, 0.75, 0), 0.75, diffuse=(0.75, 1, 1), roughness=0.25, transmission=1),
        ball((1.5, 0.75, 0), 0.75, diffuse=0.25, specular=0.25, mirror=0.25),
    ]


@pytest.mark.filterwarnings("ignore::raster.RasterWarning")
@pytest.mark.parametrize("method", ["whitted", "path", "two-way"])
@pytest.mark.parametrize("level_", [0, 1e-38, raster.limits.INTENSITY])
def test_a_black_or_huge_sky_gives_finite_light(method, level_):
    image = np.zeros((64, 128), np.float32)
    image[0, 0] = image[20, 30] = level_ * 0.999
    sky = EnvironmentLight(image)
    assert np.isfinite(seen(finishes(), [sky, DirectionalLight(UP)], (4, 4, 8), method, 4, sky)).all()
    frame = raster.trace(finishes(), lights=sky, method=method.replace("two-way", "path"), width=24, samples=4)
    assert np.isfinite(frame.linear).all()


def test_a_sky_with_nan_is_refused():
    with pytest.raises(RasterError, match=r"NaN|finite"):
        raster.trace(ball(), lights=EnvironmentLight(np.full((2, 4), np.nan)))


@pytest.mark.parametrize("threads", [1, 3])
def test_pinned_metal_and_sky(threads):
    image = np.full((8, 16, 3), (0.25, 0.5, 0.75), np.float32)
    image[2, 5] = 64
    sky, options = EnvironmentLight(image, rotation=20), {"width": 32, "threads": threads, "tone": "neutral"}
    scenes = Scene(finishes()), Scene(finishes(), lights=sky, background=sky)
    frames = [raster.trace(s, Camera.orbit(), method=m, **options) for s in scenes for m in ("whitted", "path")]
    solution = raster.radiosity(scenes[1], patches=64, samples=16, refinements=1, threads=threads)
    expected = ["fc9619cd631a5d21", "0f50cdaf86db93ed", "04d16780603a994f", "ba85b12158046a06", "e9a7fcf3f639ddb3"]
    assert [digest(frame) for frame in [*frames, solution.trace(Camera.orbit(), **options)]] == expected


def test_phong_gloss_reflects_a_sky_and_not_the_ambient_light_beside_it():
    diffuse, gloss = np.array((0.03, 0.1, 0.38)), 0.5
    plate = level(0, 1, diffuse=diffuse, specular=gloss, shininess=1000)
    lights = [EnvironmentLight(np.full((2, 4, 3), 0.25, np.float32)), AmbientLight(0.5)]
    for method in "whitted", "path":
        assert_allclose(seen(plate, lights, VIEWS[0], method, 64), 0.25 * (diffuse + gloss) + 0.5 * diffuse, 0.03)


@pytest.mark.parametrize("roughness", [0.05, 0.3])
def test_a_roof_hides_the_sky_from_glass(roughness):
    pane, roof = level(0, 1, diffuse=1, transmission=1, roughness=roughness), level(1, 1000, diffuse=0, specular=0)
    sky = EnvironmentLight(np.ones((2, 4, 3), np.float32))
    assert_allclose(seen(pane, sky, VIEWS[0], "whitted"), 0.04, 0.05)
    assert seen([pane, roof], sky, VIEWS[0], "whitted").max() < 0.001
