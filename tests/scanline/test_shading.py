"""Shaded pixels against the formulas in float64."""

import threading

import numpy as np
import pytest
import reference
import shapes
from reference import unit

import raster
from raster import illumination

SIZE = {"width": 96, "height": 72}
CAMERA = raster.Camera.look_at((0.6, 0.9, 2.9), (0, 0, 0))
FLAT_CAMERA = raster.Camera.orthographic((0.6, 0.9, 2.9), (0, 0, 0), view_height=2.2)
WHITE_LIGHTS = [raster.AmbientLight(0.1), raster.PointLight((3, 4, 5), 0.7), raster.DirectionalLight((-1, 0, 0.2), 0.3)]
LIGHTS = [
    raster.AmbientLight((0.05, 0.1, 0.02)),
    raster.AmbientLight(0.03),
    raster.DirectionalLight((-2, 1, 0.5), (0.3, 0.2, 0.1)),
    raster.PointLight((2.1, 1, 1.9), (1, 2, 3), attenuation=(1, 0.5, 0.6)),
    raster.SpotLight((0, 3, 3), (0, 0.2, 0), 0.6, angle=11, softness=0.6),
]
MATERIALS = {
    "whole exponent": raster.Material(diffuse=(0.7, 0.4, 0.2), specular=0.5, shininess=32),
    "real exponent": raster.Material(
        diffuse=0.3, ambient=(1, 0, 0.5), specular=(0.2, 0.5, 0.9), shininess=7.3, emission=0.02
    ),
    "fresnel": raster.Material(diffuse=0.2, specular=0.1, shininess=3, fresnel=True, ior=1.8),
}


def expected_light(frame, mesh, lights, shading, model):
    camera, face = frame.camera, frame.face_id[frame.mask]
    corners, normals = mesh.vertices[mesh.faces][face], mesh.corner_normals[face]
    origins, directions = (part[frame.mask] for part in reference.rays(camera))
    b = reference.meet(origins, directions, corners)[1][..., None]
    facing = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    side = -np.sign((facing * directions).sum(1, keepdims=True))

    def lit(position, normal):
        to_eye = unit(camera.eye - position) if camera.perspective else -camera.R[2]
        return reference.illuminate(position, unit(normal), to_eye, mesh.materials[0], lights, model)

    if shading == "flat":
        return lit(corners.mean(1), facing * side)
    if shading == "gouraud":
        return (b * lit(corners, normals * side[:, None])).sum(1)
    return lit((b * corners).sum(1), (b * normals).sum(1) * side)


@pytest.mark.parametrize("material", MATERIALS)
@pytest.mark.parametrize("model", ["lambert", "phong", "blinn-phong"])
@pytest.mark.parametrize("shading", ["flat", "gouraud", "phong"])
@pytest.mark.parametrize(
    ("camera", "lights", "cull"),
    [(CAMERA, LIGHTS, "none"), (FLAT_CAMERA, LIGHTS, "none"), (CAMERA, WHITE_LIGHTS, "front")],
)
def test_pixels_are_within_one_level_of_the_formula(camera, lights, cull, shading, model, material):
    mesh = raster.Mesh(*shapes.sphere(2), material=MATERIALS[material])
    scene = raster.Scene(mesh, lights=lights)
    frame = raster.render(scene, camera, **SIZE, samples=1, shading=shading, illumination=model, cull=cull)
    expected = expected_light(frame, mesh, lights, shading, model)
    assert frame.mask.sum() > 2000
    assert np.abs(frame.color[frame.mask] - reference.srgb(expected)).max() <= 1
    assert frame.linear[frame.mask] == pytest.approx(expected, abs=4e-3)


@pytest.mark.parametrize("lights", [LIGHTS, WHITE_LIGHTS, None])
@pytest.mark.parametrize("model", ["lambert", "phong", "blinn-phong"])
@pytest.mark.parametrize("materials", [["whole exponent"], ["real exponent"], list(MATERIALS)])
@pytest.mark.parametrize("shadows", [False, True])
def test_the_compiled_twin_gives_the_same_bytes_as_python(lights, model, materials, shadows):
    ball = raster.Mesh(*shapes.sphere(1))
    meshes = [
        ball.with_material(MATERIALS[m]).transformed(shapes.moved(1, (i / 2, 0, 0))) for i, m in enumerate(materials)
    ]
    scene = raster.Scene(meshes, lights=lights)
    compiled, python = (
        raster.render(scene, CAMERA, **SIZE, illumination=way, shadows=shadows)
        for way in (model, illumination.models.BUILT_IN[model])
    )
    assert compiled.color.tobytes() == python.color.tobytes()
    assert compiled.linear.tobytes() == python.linear.tobytes()


@pytest.mark.parametrize("shading", ["flat", "gouraud", "phong"])
def test_a_users_function_lights_every_shading(shading):
    callers = set()

    def stripes(surface, to_light):
        callers.add(threading.get_ident())
        assert surface.position.shape == surface.normal.shape == surface.to_eye.shape == to_light.shape
        assert surface.shininess.shape == (len(to_light),)
        return (surface.position - (1e6, 0, 0)) / 4 + 0.5, 0.25

    material = raster.Material(diffuse=(1, 0.5, 1), specular=0.2, emission=0.01)
    mesh = raster.Mesh(*shapes.sphere(2), material=material).transformed(shapes.moved(1, (1e6, 0, 0)))
    scene = raster.Scene(mesh, lights=[raster.DirectionalLight((0, 0, 1), 0.8)])
    frame = raster.render(scene, **SIZE, samples=1, shading=shading, illumination=stripes)
    place = mesh.vertices[mesh.faces].mean(1)[frame.face_id] if shading == "flat" else frame.position
    expected = 0.01 + 0.8 * (((place - (1e6, 0, 0)) / 4 + 0.5) * (1, 0.5, 1) + 0.2 * 0.25)
    assert frame.linear[frame.mask] == pytest.approx(expected[frame.mask], abs=1e-3)
    assert callers == {threading.get_ident()}


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("opacity", [1, 0.5])
def test_a_function_gets_the_same_calls_on_any_number_of_threads(samples, opacity):
    ball = raster.Mesh(*shapes.sphere(2), material=MATERIALS["whole exponent"])
    small = ball.with_material(ball.materials[0].replace(opacity=opacity)).transformed(shapes.moved(0.3, (0.2, 0, 1.2)))
    scene, options = raster.Scene([ball, small], lights=LIGHTS), {"width": 301, "height": 450, "samples": samples}
    compiled, histories = raster.render(scene, **options), []
    for threads in 1, 2, 5, 20:
        calls = []

        def keeps_its_arguments(surface, to_light, calls=calls):
            calls.append((surface.normal, surface.normal.tobytes(), threading.get_ident()))
            return illumination.blinn_phong(surface, to_light)

        frame = raster.render(scene, **options, illumination=keeps_its_arguments, threads=threads)
        assert frame.linear.tobytes() == compiled.linear.tobytes()
        assert all(kept.tobytes() == seen and thread == threading.get_ident() for kept, seen, thread in calls)
        histories.append([seen for _, seen, _ in calls])
    assert all(history == histories[0] for history in histories)


@pytest.mark.parametrize("shading", ["gouraud", "phong"])
@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda s, light: 1 / 0, ZeroDivisionError, "division"),
        (lambda s, light: light[:, 0], raster.RasterError, r"must return \(diffuse, specular\)"),
        (lambda s, light: (light[:, :2], 0), raster.RasterError, "diffuse term must be a scalar"),
        (lambda s, light: (1, np.full(len(light), np.nan)), raster.RasterError, "specular term.* is nan"),
    ],
)
def test_a_faulty_function_raises_and_harms_nothing(shading, function, error, message):
    mesh = raster.Mesh(*shapes.sphere())
    before = raster.render(mesh, **SIZE, shading=shading).color
    with pytest.raises(error, match=message):
        raster.render(mesh, **SIZE, shading=shading, illumination=function)
    assert np.array_equal(raster.render(mesh, **SIZE, shading=shading).color, before)


@pytest.mark.parametrize("far_z", [-0.6, -8, -8000])
@pytest.mark.parametrize("correct", [True, False])
def test_interpolation_is_in_perspective_or_across_the_screen(correct, far_z):
    points = np.array([(-0.3, -0.3, -1), (0.3, -0.3, -1), (0, -0.3 * far_z, far_z)])
    mesh = raster.Mesh(points, [(0, 1, 2)], colors=np.eye(3))
    camera = raster.Camera.look_at((0, 0, 0), (0, 0, -1))
    frame = raster.render(mesh, camera, **SIZE, samples=1, shading="unlit", perspective_correct=correct)
    b = reference.meet(*reference.rays(frame.camera), points)[1][frame.mask]
    expected = b if correct else b * -points[:, 2] / (b * -points[:, 2]).sum(1, keepdims=True)
    assert frame.linear[frame.mask] == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("shading", ["unlit", "flat", "gouraud", "phong"])
@pytest.mark.parametrize("samples", [1, 4, 8])
def test_values_worked_out_on_paper_come_out(shading, samples):
    mesh = shapes.card(50, 40, (1, 1, 1, 1), diffuse=(0.1, 0.3, 0.5))
    scene = raster.Scene(mesh, lights=[raster.DirectionalLight((0, 0, -1))])
    options = {"width": 50, "height": 40, "shading": shading, "samples": samples, "encoding": "linear"}
    assert (raster.render(scene, raster.Camera.pixels(), **options).color == (26, 77, 128)).all()


def test_light_is_not_carried_far_beyond_a_sliver():
    """It holds the top sample of each pixel, whose centre is 24 of its heights away. A weight stops at 3."""
    normals = [(1, 0, 0), (1, 0, 0), (0, 0, -1)]
    corners = [(0, 31 / 256, 0), (8, 31 / 256, 0), (4, 35 / 256, 0)]
    sliver = raster.Mesh(corners, [(0, 2, 1)], normals=normals, material=raster.Material(diffuse=1, specular=0))
    scene = raster.Scene(sliver, lights=raster.DirectionalLight((0, 0, -1)), background=0)
    frame = raster.render(scene, raster.Camera.pixels(), width=8, height=1, shading="gouraud", samples=4)
    assert (frame.alpha[0, 2:6] == 1 / 4).all() and frame.linear[0, 2:6] == pytest.approx(np.full((4, 3), 3 / 4))


def test_srgb_encoding_is_within_051_of_a_level():
    ramp = (np.linspace(0, 1, 300_000) ** 2.5).astype(np.float32).reshape(100, 1000, 3)
    card = shapes.card(1000, 100, diffuse=0, emission_map=raster.Texture(ramp, filter="nearest"))
    frame = raster.render(card, raster.Camera.pixels(), width=1000, height=100, samples=1, shading="unlit")
    assert np.abs(frame.linear - ramp).max() < 1e-4
    assert np.abs(frame.color - reference.srgb(frame.linear)).max() <= 0.51


def test_8_bit_colours_come_out_of_unlit_unchanged():
    levels = np.arange(256, dtype=np.uint8)
    colors = np.c_[levels, levels[::-1], levels * 7]
    cards = [shapes.card(1, 1, left=x, diffuse=color) for x, color in enumerate(colors)]
    frame = raster.render(cards, raster.Camera.pixels(), width=256, height=1, shading="unlit")
    assert np.array_equal(frame.color[0], colors)


def test_samples_average_in_linear_light_clamped_only_for_colour():
    scene = raster.Scene(shapes.card(1.5, 4, emission=3, diffuse=0), lights=[], background=0)
    frame = raster.render(scene, raster.Camera.pixels(), width=3, height=4)
    assert frame.alpha[1].tolist() == [1, 0.5, 0]
    assert frame.linear[1, :, 0].tolist() == [3, 1.5, 0]
    assert frame.color[1, :, 0].tolist() == [255, round(float(reference.srgb(0.5))), 0]


@pytest.mark.parametrize("shading", ["flat", "gouraud", "phong"])
def test_the_side_that_the_eye_sees_is_lit(shading):
    vertices, faces = shapes.sphere()
    meshes = [raster.Mesh(vertices, f, normals=n) for f in (faces, faces[:, ::-1]) for n in (vertices, -vertices)]
    pictures = [
        raster.render(mesh, raster.Camera.orbit(), **SIZE, shading=shading).color.astype(int) for mesh in meshes
    ]
    assert all(np.abs(picture - pictures[0]).max() <= 1 for picture in pictures)


@pytest.mark.parametrize("shading", ["gouraud", "phong"])
@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1e-25, 0), (1e40, 0), (30, 4.5e6)])
def test_scale_and_offset_do_not_matter(shading, scale, offset):
    def picture(scale, offset):
        vertices, faces = shapes.sphere()
        light = raster.PointLight(np.array((2, 3, 4)) * scale + offset, attenuation=(0.5, 0, 0.02 / scale**2))
        scene = raster.Scene(raster.Mesh(vertices * scale + offset, faces), lights=light)
        return raster.render(scene, **SIZE, shading=shading).color.astype(int)

    assert np.abs(picture(scale, offset) - picture(1, 0)).max() <= 1


@pytest.mark.parametrize("shading", ["flat", "gouraud", "phong"])
def test_meshes_look_the_same_together_as_alone(shading):
    vertices, faces = shapes.sphere()
    meshes = [
        raster.Mesh(vertices / 2 - (0.6, 0, 0), faces, colors=vertices / 2 + 0.5),
        raster.Mesh(*shapes.box((0.3, -0.3, -0.3), (0.9, 0.3, 0.3)), material=MATERIALS["fresnel"]),
    ]
    options = {**SIZE, "samples": 1, "shading": shading}
    together = raster.render(raster.Scene(meshes, lights=LIGHTS), CAMERA, **options)
    for number, mesh in enumerate(meshes):
        alone, own = raster.render(raster.Scene(mesh, lights=LIGHTS), CAMERA, **options), together.object_id == number
        assert own.sum() > 300
        assert together.linear[own] == pytest.approx(alone.linear[own], abs=1e-4)


def test_gouraud_loses_the_highlight_on_the_coarse_sphere():
    mesh = raster.load(shapes.MODELS / "sphere.obj")
    frames = [raster.render(mesh, **SIZE, shading=shading) for shading in ("gouraud", "phong")]
    gouraud, phong = (int(frame.color[frame.alpha == 1, 0].max()) for frame in frames)
    assert phong > gouraud + 100
