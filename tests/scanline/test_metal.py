"""Metallic-roughness materials, skies and glass under `render`."""

import hashlib

import microfacets
import numpy as np
import pytest
import reference
import shapes
from numpy.testing import assert_allclose, assert_array_equal

import raster
from raster import AmbientLight, DirectionalLight, EnvironmentLight, Material, PointLight, Texture
from raster.illumination import Surface, blinn_phong, metallic_roughness
from raster.scene.lights import default_rig

COLOR = 0.9, 0.5, 0.2
FRONT = raster.Camera.orthographic((0, 0, 5), (0, 0, 0), view_height=2)
TO_EYE = np.array([0.0, 0, 1])
LAMP = DirectionalLight((1, 2, 2), (1, 0.8, 0.6))
LIT = "flat", "gouraud", "phong"
SPHERES = {levels: shapes.sphere(levels) for levels in (2, 4)}


def ball(levels=4, **material):
    vertices, faces = SPHERES[levels]
    uvs = vertices[:, :2] * 0.499 + 0.5
    return raster.Mesh(vertices, faces, normals=vertices, uvs=uvs, material=Material(**material))


def pane(z=0.0, half=1.0, **material):
    corners = [(-half, -half, z), (half, -half, z), (half, half, z), (-half, half, z)]
    return raster.Mesh(corners, shapes.QUAD, uvs=[(0, 0), (1, 0), (1, 1), (0, 1)], material=Material(**material))


def draw(meshes, lights, side=48, **options):
    options = {"samples": 1, "background": 0} | options
    return raster.render(meshes, FRONT, width=side, height=side, lights=lights, **options)


def under_lamp(normal, *material):
    return np.pi * microfacets.brdf_times_cosine(normal, TO_EYE, np.array(LAMP.to_light), *material) * LAMP.color


def test_the_numpy_form_is_the_formula():
    rng = np.random.default_rng(0)
    normal, to_eye, to_light = reference.unit(rng.normal(size=(3, 2000, 3)))
    to_eye *= np.sign(microfacets.dot(normal, to_eye))
    metallic, roughness = rng.uniform(0, 1, 2000), rng.uniform(0.04, 1, 2000)
    surface = Surface(normal=normal, to_eye=to_eye, metallic=metallic, roughness=roughness)
    tinted, white = metallic_roughness(surface, to_light)
    expected = microfacets.brdf_times_cosine(normal, to_eye, to_light, COLOR, metallic[:, None], roughness[:, None])
    assert_allclose(tinted[:, None] * COLOR + white[:, None], np.pi * expected, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize(("metallic", "roughness"), [(0, 0.1), (1, 0.1), (0.4, 0.35), (1, 1)])
def test_a_lamp_is_within_one_percent_of_the_formula(metallic, roughness):
    """Sharper highlights would show that shading snaps vertices to 1/256 pixel, and `frame.normal` does not."""
    frame = draw(ball(diffuse=COLOR, metallic=metallic, roughness=roughness), LAMP, 96)
    normal = reference.unit(frame.normal[frame.mask].astype(float))
    assert_allclose(frame.linear[frame.mask], under_lamp(normal, COLOR, metallic, roughness), 0.01, 1e-4)


@pytest.mark.parametrize("shading", ["flat", "gouraud"])
@pytest.mark.parametrize("shadows", [False, True])
def test_faces_and_vertices_are_lit_by_the_formula(shading, shadows):
    mesh = ball(2, diffuse=COLOR, metallic=0.7, roughness=0.4)
    frame = draw(mesh, LAMP, shading=shading, shadows=shadows)
    corners = mesh.vertices[mesh.faces[frame.face_id[frame.mask]]]
    facing = reference.unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    if shading == "flat":
        expected = under_lamp(facing, COLOR, 0.7, 0.4)
    else:
        expected = (under_lamp(corners, COLOR, 0.7, 0.4) * frame.barycentric[frame.mask][..., None]).sum(1)
    lit = facing @ LAMP.to_light > 0.3
    assert_allclose(frame.linear[frame.mask][lit], expected[lit], 0.01, 1e-4)


@pytest.mark.parametrize("shading", LIT)
@pytest.mark.parametrize("packed", [False, True])
def test_each_map_multiplies_its_term(shading, packed):
    values = np.array([[(1, 0.4, 0), (0.2, 1, 0.6)]])  # occlusion, roughness and metallic, left and right
    image = Texture(values)
    maps = {
        slot: Texture(image, channel=name, filter="nearest") if packed else Texture(values[..., k], filter="nearest")
        for k, (slot, name) in enumerate({"occlusion_map": "r", "roughness_map": "g", "metallic_map": "b"}.items())
    }
    mapped = pane(diffuse=COLOR, roughness=0.8, metallic=0.9, **maps)
    for x, (occlusion, roughness, metallic) in zip((10, 40), values[0], strict=True):
        plain = pane(diffuse=COLOR, roughness=0.8 * roughness, metallic=0.9 * metallic)
        sky = draw(plain, EnvironmentLight(), shading=shading).linear[20, x]
        expected = under_lamp(TO_EYE, COLOR, 0.9 * metallic, 0.8 * roughness) + occlusion * sky
        assert_allclose(draw(mapped, [LAMP, EnvironmentLight()], shading=shading).linear[20, x], expected, 2e-3)


@pytest.mark.parametrize("shading", LIT)
def test_textures_and_vertex_colours_are_the_base_colour(shading):
    finish, lights = {"metallic": 0.6, "roughness": 0.3}, [LAMP, EnvironmentLight()]
    textured = ball(2, diffuse_map=Texture(np.full((2, 2, 3), COLOR), color_space="linear"), **finish)
    painted = ball(2, **finish).with_colors(np.tile(COLOR, (len(SPHERES[2][0]), 1)), color_space="linear")
    expected = draw(ball(2, diffuse=COLOR, **finish), lights, shading=shading).linear
    for mesh in textured, painted:
        assert_allclose(draw(mesh, lights, shading=shading).linear, expected, 1e-3, 1e-5)


def test_an_occlusion_map_dims_the_ambient_light_of_the_phong_family():
    frame = draw(pane(diffuse=0.5, occlusion_map=np.full((2, 2), 0.25)), [AmbientLight(0.8), DirectionalLight(TO_EYE)])
    assert_allclose(frame.linear, 0.5 * (0.25 * 0.8 + 1), 1e-4)


def test_the_compiled_twin_gives_the_same_bytes():
    rough = np.random.default_rng(0).uniform(0, 1, (8, 8))
    mesh = ball(2, diffuse=COLOR, metallic=0.5, roughness_map=rough, transmission=0.3)
    lights = [LAMP, PointLight((-2, 1, 3), attenuation=(1, 0.2, 0))]
    compiled, in_numpy = (draw(mesh, lights, samples=4, illumination=m) for m in ("phong", metallic_roughness))
    assert_array_equal(compiled.linear, in_numpy.linear)


@pytest.mark.parametrize("shading", LIT)
@pytest.mark.parametrize("illumination", ["blinn-phong", blinn_phong])
def test_the_two_families_share_a_picture(shading, illumination):
    meshes = [
        ball(2, **material).transformed(shapes.moved(0.6, (x, 0, 0)))
        for x, material in ((-0.3, {"specular": 0.5, "fresnel": True}), (0.3, {"metallic": 1, "diffuse": COLOR}))
    ]
    both = draw(meshes, None, shading=shading, illumination=illumination)
    for number, mesh in enumerate(meshes):
        own = both.object_id == number
        assert_allclose(both.linear[own], draw(mesh, None, shading=shading).linear[own], 1e-5)


@pytest.mark.parametrize("sky", ["sunny", "studio"])
@pytest.mark.parametrize(("metallic", "roughness"), [(0, 0.3), (1, 0.3), (1, 0.65), (1, 1)])
def test_a_sky_is_within_ten_percent_of_the_integral(sky, metallic, roughness):
    light = EnvironmentLight(microfacets.sunny_sky() if sky == "sunny" else None)
    image = light.panorama.radiance.reshape(64, -1, 128, light.panorama.radiance.shape[0] // 64, 3).mean((1, 3))
    frame = draw(ball(diffuse=COLOR, metallic=metallic, roughness=roughness), light, 13)
    expected = microfacets.under_sky(image, frame.normal[frame.mask], TO_EYE, COLOR, metallic, roughness)
    assert np.abs(frame.linear[frame.mask] - expected).mean() < 0.1 * expected.mean()


def test_a_sun_turns_and_brightens_with_its_sky():
    image, metal = microfacets.sunny_sky(), ball(metallic=1, roughness=0.5)
    turned, rolled = EnvironmentLight(image, rotation=90, intensity=2), EnvironmentLight(np.roll(2 * image, -32, 1))
    assert_allclose(draw(metal, turned).linear, draw(metal, rolled).linear, 0.03)


@pytest.mark.parametrize("light", [AmbientLight(1), EnvironmentLight(np.ones((1, 1)))], ids=["ambient", "sky"])
def test_a_white_furnace_never_gains_energy(light):
    for metallic, roughness, clear in np.ndindex(3, 6, 2):
        mesh = ball(diffuse=1, metallic=metallic / 2, roughness=roughness / 5, transmission=clear)
        seen = draw(mesh, light, background=1).linear
        assert seen.max() <= 1 + 1e-5 and (roughness > 0 or seen.min() > 0.97)


@pytest.mark.parametrize("shading", LIT)
def test_a_uniform_sky_lights_a_matte_surface_as_ambient_light_does(shading):
    sky, ambient = EnvironmentLight(np.full((4, 8, 3), COLOR), intensity=0.5), AmbientLight(np.multiply(COLOR, 0.5))
    assert_allclose(*(draw(ball(2), light, shading=shading).linear for light in (sky, ambient)), 1e-4)


@pytest.mark.parametrize("material", [{"diffuse": 1, "metallic": 1, "roughness": 0}, {"diffuse": 0, "mirror": 1}])
def test_a_mirror_shows_the_sky_in_the_mirrored_direction(material):
    frame = draw(ball(**material), EnvironmentLight(1 + microfacets.sky_directions(64, 128)[0]))
    normal = frame.normal[frame.mask & (frame.normal[..., 2] > 0.3)]
    expected = 1 + 2 * normal[:, 2:] * normal - TO_EYE
    assert_allclose(frame.linear[frame.mask & (frame.normal[..., 2] > 0.3)], expected, atol=0.01)


def test_under_the_default_rig_chrome_and_mirrors_see_the_studio():
    for material in {"metallic": 1, "roughness": 0}, {"diffuse": 0, "mirror": 0.9}:
        frame = draw(ball(**material), None)
        low, middle, high = np.percentile(frame.color[frame.mask], (5, 50, 97))
        assert low < 110 < middle < 230 < high


@pytest.mark.parametrize("roughness", [0.3, 0.7, 1])
@pytest.mark.parametrize(("metallic", "transmission"), [(0, 0), (0.5, 0), (1, 0), (0, 1)])
def test_a_dielectric_sees_the_rigs_studio_so_far_as_it_is_polished(metallic, transmission, roughness):
    lamps = default_rig(FRONT.axes)[1:]

    def beyond_lamps(lights, metallic):
        mesh = ball(diffuse=0, metallic=metallic, roughness=roughness, transmission=transmission)
        return draw(mesh, lights).linear - draw(mesh, lamps).linear

    as_dielectric, as_metal = (beyond_lamps([*lamps, EnvironmentLight()], share) for share in (0, 1))
    seen = 1 if transmission else 1 - roughness**2
    assert as_dielectric.max() > 0.01
    assert_allclose(
        beyond_lamps(None, metallic), (1 - metallic) * seen * as_dielectric + metallic * as_metal, atol=1e-4
    )


def test_under_lamps_alone_the_phong_family_has_no_mirror_or_glass():
    assert_array_equal(draw(ball(mirror=0.5, transmission=0.5), LAMP).linear, draw(ball(), LAMP).linear)


@pytest.mark.parametrize("shading", LIT)
@pytest.mark.parametrize("brightness", [0, 1e18])
def test_extremes_give_no_nan(shading, brightness):
    lights = [EnvironmentLight(np.eye(4) * 0.99, intensity=brightness), DirectionalLight(TO_EYE, 1e18), LAMP]
    meshes = [ball(2, roughness=0, metallic=1), pane(1.5, roughness=0, transmission=1)]
    frame = draw(meshes, [*lights, DirectionalLight(-TO_EYE)], shading=shading, background=lights[0], tone="neutral")
    assert np.isfinite(frame.linear).all() and frame.color.max() == 255


def test_a_black_sky_is_named_as_the_cause():
    with pytest.warns(raster.RasterWarning, match="no light"):
        draw(ball(2), EnvironmentLight(np.zeros((2, 4))))


@pytest.mark.parametrize("shading", LIT)
@pytest.mark.parametrize("samples", [1, 4])
def test_glass_tints_what_lies_behind_and_keeps_its_whole_highlight(shading, samples):
    glass, wall = pane(1, diffuse=COLOR, roughness=0.3, transmission=1), pane(half=0.5, diffuse=0.5, unlit=True)
    frame = draw([glass, wall], LAMP, shading=shading, samples=samples, background=(0.1, 0.2, 0.3))
    highlight = under_lamp(TO_EYE, 0, 0, 0.3)
    assert_allclose(frame.linear[24, 24], highlight + 0.96 * 0.5 * np.array(COLOR), 0.01)
    assert_allclose(frame.linear[2, 2], highlight + 0.96 * np.multiply(COLOR, (0.1, 0.2, 0.3)), 0.01)
    assert frame.mask.all() and (frame.object_id == 0).all()


def test_opacity_stays_plain_coverage():
    for material in {"metallic": 1}, {"roughness": 0.2, "transmission": 0.7}, {"transmission": 1, "specular": 1}:
        whole, half = (draw(pane(opacity=share, **material), None, background=0.3).linear for share in (1, 0.5))
        assert_allclose(half, (whole + 0.3) / 2, 1e-5)


def test_a_transmission_map_varies_the_glass():
    glass = pane(diffuse=1, roughness=0, transmission=1, transmission_map=Texture([[0.0, 1.0]], filter="nearest"))
    assert_allclose(draw(glass, [], background=0.5).linear[20, (10, 40), 0], (0, 0.48), atol=1e-3)


def test_panes_that_cross_are_blended_in_order_at_each_pixel():
    tilt = np.eye(4)
    tilt[2, 0] = 0.5
    glow = pane(diffuse=1, roughness=0, transmission=1, emission=0.5)
    red = pane(diffuse=(1, 0, 0), roughness=0, transmission=1).transformed(tilt)
    assert_allclose(draw([glow, red], []).linear[20, (10, 40)], [(0.5, 0.5, 0.5), (0.48, 0, 0)], atol=2e-3)


def test_an_overlay_passes_only_the_nearest_side_of_glass():
    glass = ball(2, diffuse=0.5, roughness=0, transmission=1)
    seen = [draw(glass, [], background=1, overlay=overlay).linear[24, 24, 0] for overlay in (True, False)]
    assert_allclose(seen, (0.48, 0.48**2), 0.01)


def test_glass_keeps_its_highlight_on_a_transparent_background():
    frame = draw(pane(diffuse=1, roughness=0.2, transmission=1), DirectionalLight(TO_EYE), background=None)
    assert frame.alpha.min() == 1 and frame.color.min() == 255
    assert_allclose(draw(pane(diffuse=1, roughness=0, transmission=1), [], background=None).alpha, 0.04, atol=1e-3)


def test_clear_glass_casts_no_shadow_and_metal_does():
    def floor_light(**material):
        blocker = pane(1, 0.3, roughness=0.2, **material).transformed(shapes.moved(1, (0.5, 1, 0)))
        return draw([pane(roughness=1), blocker], LAMP, shadows=True).linear[24, 24, 0]

    assert floor_light(transmission=1) > 0.4 and floor_light(transmission=1, metallic=1) == 0


PINNED = {
    "rig": ({}, "64cf6b14a82fb1cc"),
    "flat": ({"shading": "flat", "background": None, "samples": 1}, "0a9d84f97ca2d05e"),
    "gouraud": ({"shading": "gouraud", "shadows": True}, "e656aed8c811e5cf"),
    "sky": ({"tone": "neutral", "samples": 8}, "f380048fb77f537c"),
}


@pytest.fixture(scope="module")
def chart():
    noise = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    maps = dict.fromkeys(("diffuse_map", "metallic_map", "roughness_map", "occlusion_map", "bump_map"), noise)
    extras = [ball(2, **maps), ball(2, specular=0.3, mirror=0.3, transmission=0.3, diffuse=0.3)]
    placed = [mesh.transformed(shapes.moved(1.5, (3 + 5 * k, -6, 2))) for k, mesh in enumerate(extras)]
    return raster.Scene([shapes.MODELS / "chart.obj", *placed])


@pytest.mark.parametrize("name", PINNED)
def test_pinned_hashes_of_metal_and_glass(name, chart):
    options, expected = PINNED[name]
    if name == "sky":
        sky = EnvironmentLight(np.random.default_rng(1).integers(0, 256, (9, 20, 3), np.uint8), rotation=40)
        chart = chart.replace(lights=[sky, LAMP], background=sky)
    for threads in 1, 3:
        frame = raster.render(chart, raster.Camera.orbit(), width=203, height=150, threads=threads, **options)
        assert hashlib.sha256(frame.color.tobytes() + frame.linear.tobytes()).hexdigest()[:16] == expected
