"""`render`'s arguments, defaults and warnings."""

from types import SimpleNamespace

import numpy as np
import pytest
import shapes

import raster

BALL = raster.Mesh(*shapes.sphere())
OPENCV = raster.Camera.from_opencv([(50, 0, 20), (0, 50, 15), (0, 0, 1)], np.eye(3), (0, 0, 4), size=(40, 30))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"width": 0}, "width.*not 0"),
        ({"height": -3}, "height.*not -3"),
        ({"width": 10.5}, "10.5"),
        ({"width": 10**9}, "1000000000"),
        ({"width": 30000, "height": 30000}, "30000x30000.*limit"),
        ({"shading": "gourand"}, "'gouraud'.*not 'gourand'"),
        ({"illumination": "cook"}, "'cook'"),
        ({"samples": 3}, "1, 4, 8, not 3"),
        ({"cull": True}, "cull"),
        ({"encoding": None}, "encoding"),
        ({"shadows": "no"}, "True or False"),
        ({"buffers": ["deep"]}, "'deep'"),
        ({"threads": 0}, "threads"),
        ({"wire_width": float("nan")}, "nan"),
        ({"size": (3, 3)}, "no option 'size'"),
        ({"camera": (1, 2, 3)}, "must be a Camera"),
        ({"camera": OPENCV, "width": 41}, "41.*40x30"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(raster.RasterError, match=message):
        raster.render(BALL, **options)


def test_the_size_comes_from_the_call_the_camera_or_the_background():
    photo = raster.Scene(BALL, background=np.zeros((30, 40, 3), np.uint8))
    assert raster.render(BALL).color.shape == (600, 800, 3)
    for frame in (
        raster.render(BALL, width=40),
        raster.render(BALL, height=30),
        raster.render(BALL, OPENCV),
        raster.render(photo),
        raster.render(photo, OPENCV, width=40),
    ):
        assert frame.color.shape == (30, 40, 3)
    with pytest.raises(raster.RasterError, match="background"):
        raster.render(raster.Scene(BALL, background=np.zeros((5, 5, 3))), OPENCV)


def test_a_scene_may_be_a_path_a_mesh_or_anything_with_vertices_and_faces():
    path = shapes.MODELS / "nut.obj"
    mesh = raster.load(path)
    expected = raster.render(raster.Scene([mesh]), width=40).color
    assert all(np.array_equal(raster.render(source, width=40).color, expected) for source in (path, str(path), mesh))
    duck = SimpleNamespace(vertices=BALL.vertices.tolist(), faces=BALL.faces.tolist())
    assert np.array_equal(raster.render(duck, width=40).color, raster.render(BALL, width=40).color)
    with pytest.raises(raster.RasterError, match="expected a Mesh"):
        raster.render(7)
    with pytest.raises(FileNotFoundError):
        raster.render("missing.obj")


@pytest.mark.parametrize("size", [(90, 60), (40, 90)])
@pytest.mark.parametrize("elevation", [-90, 20, 90])
def test_the_default_camera_frames_the_scene(size, elevation):
    mask = raster.render(BALL, raster.Camera.orbit(70, elevation), width=size[0], height=size[1]).mask
    assert not (mask[0].any() or mask[-1].any() or mask[:, 0].any() or mask[:, -1].any())
    assert max(mask.any(0).mean(), mask.any(1).mean()) > 0.88


def test_a_frames_camera_draws_the_same_picture_again():
    frame = raster.render(BALL, width=50, height=40)
    assert np.array_equal(raster.render(BALL, frame.camera).color, frame.color)
    camera = frame.camera
    assert np.array_equal(
        raster.render(BALL, raster.Camera.from_opencv(camera.K, camera.R, camera.t, size=(50, 40))).face_id,
        frame.face_id,
    )


@pytest.mark.parametrize(
    ("scene", "camera", "options", "cause"),
    [
        (BALL, raster.Camera.look_at((0, 0, 5), (0, 0, 9)), {}, "behind the camera"),
        (BALL, raster.Camera.look_at((0, 0, 5), (9, 0, 0)), {}, "off screen"),
        (BALL, raster.Camera.orbit(far=1), {}, "beyond the far plane"),
        (BALL, raster.Camera.orbit(near=50), {}, "closer than the near plane"),
        (BALL, raster.Camera.orbit(distance=1e6), {}, "too small"),
        (BALL, raster.Camera.look_at((0, 0, 0), (0, 0, 1)), {"cull": "back"}, "culled"),
        (BALL.with_material(raster.Material(opacity=0)), None, {}, "fully transparent"),
        (raster.Mesh(np.zeros((3, 3)), [(0, 1, 2)]), None, {}, "without area"),
        (raster.Mesh([], []), None, {"shading": "gouraud", "ground": True}, "no faces"),
        (raster.Scene(BALL, lights=[]), None, {}, "no light"),
        (raster.Scene(BALL, lights=raster.PointLight((0, 0, 0))), None, {}, "no light reaches"),
    ],
)
def test_an_empty_frame_says_why(scene, camera, options, cause):
    with pytest.warns(raster.RasterWarning, match=cause) as caught:
        raster.render(scene, camera, width=40, **options)
    assert [warning.filename for warning in caught] == [__file__]


def test_an_option_that_cannot_be_hashed():
    mesh, options = raster.Mesh(*shapes.sphere(1)), {"width": 16, "wireframe": True}
    drawn = raster.render(mesh, wire_color=memoryview(np.ones(3)), **options)
    assert np.array_equal(drawn.color, raster.render(mesh, wire_color=1, **options).color)


def test_options_that_passed_do_not_excuse_equal_ones_of_another_type():
    mesh = raster.Mesh(*shapes.sphere())
    assert raster.render(mesh, width=8, threads=1, samples=4).color.shape == (6, 8, 3)
    for threads, samples in (True, 4), (1, 4.0):
        with pytest.raises(raster.RasterError, match="must be"):
            raster.render(mesh, width=8, threads=threads, samples=samples)
