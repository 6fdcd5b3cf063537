"""Which samples a triangle holds, and which triangle wins."""

import itertools

import numpy as np
import pytest
import reference
import shapes

import raster

pytestmark = pytest.mark.filterwarnings("ignore:nothing is visible")
WIDTH, HEIGHT = 53, 41


def draw(meshes, camera=None, **options):
    options = {"width": WIDTH, "height": HEIGHT, "samples": 1, "shading": "unlit"} | options
    return raster.render(raster.Scene(meshes, background=0), camera or raster.Camera.pixels(), **options)


def triangles_of(kind, rng, count):
    center = rng.uniform(-2, (WIDTH + 2, HEIGHT + 2), (count, 1, 2))
    spread = rng.uniform(-1, 1, (count, 3, 2))
    flat = {
        "random": center + 30 * spread,
        "small": center + 8 * spread,
        "tiny": center + 0.9 * spread,
        "sliver": center + 40 * spread[:, :1] * rng.uniform(-1, 1, (count, 3, 1)) + 0.1 * spread,
        "large": center + 16000 * spread * rng.choice([1, 0.002], (count, 3, 1)),
        "on samples": np.round(2 * (center + 6 * spread)) / 2,
        "large on samples": np.round(center / 4 + 12 * spread) * 4 + 0.5,
        "on sixteenths": np.round(16 * (center + 1.5 * spread)) / 16,
        "snapping ties": np.round(center + 4 * spread) + 0.5 + rng.integers(-3, 4, (count, 3, 2)) / 512,
    }[kind]
    return np.dstack([flat, np.ones((count, 3))])


KINDS = [
    "random",
    "small",
    "tiny",
    "sliver",
    "large",
    "on samples",
    "large on samples",
    "on sixteenths",
    "snapping ties",
]


@pytest.mark.parametrize("samples", [1, 4, 8])
@pytest.mark.parametrize("kind", KINDS)
def test_coverage_equals_the_integer_reference(kind, samples):
    for triangle in triangles_of(kind, np.random.default_rng(samples), 80 // samples):
        expected = np.mean([reference.coverage(triangle, WIDTH, HEIGHT, at) for at in reference.SAMPLES[samples]], 0)
        for opacity in 1, 0.5:
            alpha = draw(shapes.soup(triangle, material=raster.Material(opacity=opacity)), samples=samples).alpha
            assert np.array_equal(alpha, expected * opacity), triangle.tolist()


@pytest.mark.parametrize("kind", ["tiny", "small", "on samples", "sliver"])
def test_the_nearest_of_many_triangles_wins(kind):
    rng = np.random.default_rng(5)
    triangles = triangles_of(kind, rng, 400)
    triangles[..., 2] = rng.permutation(400)[:, None]
    expected = np.full((HEIGHT, WIDTH), -1)
    for number in np.argsort(-triangles[:, 0, 2]):
        expected[reference.coverage(triangles[number], WIDTH, HEIGHT)] = number
    assert np.array_equal(draw(shapes.soup(triangles)).face_id, expected)


@pytest.mark.parametrize("samples", [1, 4, 8])
@pytest.mark.parametrize("cells", [4, 30])
def test_a_sheet_has_no_gap_and_no_double_hit(cells, samples):
    """At half opacity a gap gives 0 and a double hit 0.75."""
    y, x = np.mgrid[-10 : 60 : cells * 1j, -10 : 70 : cells * 1j]
    flat = np.dstack([x, y]) + np.random.default_rng(0).uniform(-14, 14, (cells, cells, 2)) / cells
    points = np.dstack([np.round(flat * 4) / 4, 1 + x / 100]).reshape(-1, 3)
    mesh = raster.Mesh(points, shapes.grid_faces(cells, cells), material=raster.Material(opacity=0.5))
    assert (draw(mesh, samples=samples).alpha == 0.5).all()


@pytest.mark.parametrize("levels", [0, 1, 4])
@pytest.mark.parametrize("fov", [1e-3, 40, 170])
def test_a_closed_mesh_is_hit_once_from_inside(levels, fov):
    rng = np.random.default_rng(levels)
    vertices, faces = shapes.sphere(levels)
    for target in [*rng.normal(size=(6, 3)), vertices[0], vertices[4], (vertices[0] + vertices[4]) / 2]:
        camera = raster.Camera.look_at(rng.uniform(-0.3, 0.3, 3), target, fov=fov)
        mesh = raster.Mesh(vertices, faces, material=raster.Material(opacity=0.5))
        assert (draw(mesh, camera, samples=4).alpha == 0.5).all()
        assert draw(mesh.with_material(None), camera).mask.all()


def test_near_and_far_cut_where_they_say():
    ground = raster.Mesh(*shapes.floor(50))
    whole = draw(ground, raster.Camera.look_at((0, 1, 0), (0, 0, -4))).depth
    cut = draw(ground, raster.Camera.look_at((0, 1, 0), (0, 0, -4), near=2.5, far=9)).depth
    assert np.array_equal(cut > 0, (whole > 2.5) & (whole < 9))
    assert 0 < (cut > 0).sum() < (whole > 0).sum()


@pytest.mark.parametrize("size", [0.2, 2, 3000], ids=["small", "large", "clipped"])
def test_a_front_face_beats_its_twin_in_any_order(size):
    rng = np.random.default_rng(1)
    camera = raster.Camera.look_at((0.1, 0.2, 3), (0, 0, 0))
    for _ in range(12):
        points = rng.normal(size=(3, 3)) * size
        points -= points.mean(0)
        front = [0, 1, 2] if np.cross(*(points[1:] - points[0])) @ (camera.eye - points[0]) > 0 else [2, 1, 0]
        for turn, first in itertools.product(range(3), range(2)):
            twin = np.roll(front[::-1], turn)
            faces = [front, twin, np.roll(front, turn)] if first == 0 else [twin, front, np.roll(front, turn)]
            assert set(np.unique(draw(raster.Mesh(points, faces), camera).face_id)) <= {-1, first}


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0]])
def test_the_earlier_of_two_coplanar_faces_wins(order):
    small, large = [(5, 5, 0.3), (5, 20, 0.3), (20, 5, 0.3)], [(-1e6, -9, 0.3), (40, 1e6, 0.3), (90, -9, 0.3)]
    pair = np.array([small, large])[:, order]
    assert draw(shapes.soup(pair)).face_id[8, 8] == 0
    assert draw(shapes.soup(pair[::-1])).face_id[8, 8] == 0


def test_culling_goes_by_winding_and_survives_a_mirror():
    ball = raster.Mesh(*shapes.sphere())
    camera = raster.Camera.look_at((0, 0, 4), (0, 0, 0))
    for mesh in ball, ball.transformed(np.diag([-1, 1, 1])):
        depths = [draw(mesh, camera, cull=cull).depth[20, 26] for cull in ("none", "back", "front")]
        assert depths == pytest.approx([3, 3, 5])
        assert draw(mesh, camera).normal[20, 26] == pytest.approx((0, 0, 1), abs=1e-6)


@pytest.mark.parametrize(
    "camera",
    [raster.Camera.look_at((0, 2, 4), (0, 0, 0)), raster.Camera.orthographic((0, 2, 4), (0, 0, 0), view_height=3)],
)
def test_a_vast_floor_takes_no_precision_from_a_small_model(camera):
    tile = raster.Mesh(*shapes.floor(1, 0.002))
    alone = draw(tile, camera).mask
    assert np.array_equal(draw([raster.Mesh(*shapes.floor(1e7)), tile], camera).object_id == 1, alone)


@pytest.mark.parametrize("size", [(1, 1), (3, 70), (2049, 2), (17, 16)])
def test_every_pixel_of_an_odd_size_is_written(size):
    frame = draw(shapes.card(5000, 5000, diffuse=(1, 0, 1)), width=size[0], height=size[1], samples=4)
    assert (frame.color == (255, 0, 255)).all()
