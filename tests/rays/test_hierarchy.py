import numpy as np
import pytest
import shapes
from rooms import ball, from_above, level

import raster
from raster import Camera, DirectionalLight, Material, Mesh, Scene
from raster.renderers.hierarchy import bvh_of
from raster.renderers.rays import picture

METHODS = pytest.mark.parametrize("method", ["whitted", "path"])
UNLIT = Material(unlit=True, diffuse=1)


@pytest.fixture(autouse=True)
def rays_alone(monkeypatch):
    monkeypatch.setattr(picture, "rasterizing_pays", lambda *_: False)


def soup(corners, **arrays):
    return shapes.soup(corners, material=UNLIT, **arrays)


@pytest.mark.parametrize("count", [2, 4, 5, 37, 3000])
def test_nearest_face_is_that_of_a_search_through_all(count):
    random = np.random.default_rng(count)
    corners = random.uniform(5, 35, (count, 1, 3)) + random.normal(size=(count, 3, 3)) * random.uniform(
        1, 8, (count, 1, 1)
    )
    labels = (np.arange(count) + 1) / 4096
    mesh = soup(corners, colors=np.repeat(labels, 9).reshape(-1, 3), color_space="linear")
    seen = raster.trace(Scene(mesh, background=0), Camera.pixels(), width=40, height=40, samples=1).linear[..., 0]
    centers = np.dstack([*np.meshgrid(np.arange(40) + 0.5, np.arange(40) + 0.5), np.ones((40, 40))])
    weights = np.einsum("yxk,fkc->yxfc", centers, np.linalg.inv(np.dstack([corners[..., :2], np.ones((count, 3))])))
    depths = np.where((weights >= 0).all(3), (weights * corners[..., 2]).sum(3), np.inf)
    assert np.array_equal(seen, np.where(depths.min(2) < np.inf, labels[depths.argmin(2)], 0))


@pytest.mark.parametrize("seed", range(6))
def test_no_ray_slips_through_a_vertex_or_an_edge(seed):
    random, side = np.random.default_rng(seed), 49
    eye = random.normal(size=3)
    aim = Camera.look_at(eye, (0, 0, 0)) if seed % 2 else Camera.orthographic(eye, (0, 0, 0), view_height=1)
    camera = raster.trace(level(0, 1), aim, width=2 * side - 5, height=2 * side - 5, samples=1).camera
    pixels = np.mgrid[:side, :side].reshape(2, -1).T * 2 - 2  # every pixel's ray meets a vertex or an edge
    first = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).reshape(-1, 1)
    faces = (first + np.array([0, 1, side, 1, side + 1, side])).reshape(-1, 3)
    sheet = Mesh(camera.unproject(pixels, random.uniform(1, 1.1, len(pixels))), faces)
    assert raster.trace(sheet, camera, samples=1).alpha.min() == 1


@METHODS
@pytest.mark.parametrize(("scale", "offset"), [(1e-30, 0), (1e-6, 0), (1e25, 0), (1, 5e6), (1e-3, 1e5)])
def test_scale_and_offset_change_nothing(method, scale, offset):
    meshes = [level(0, 2, mirror=0.2), ball((0, 0.7, 0), 0.7), ball((1, 0.4, 1), 0.3, diffuse=0, transmission=1)]
    move = np.diag([scale, scale, scale, 1.0])
    move[:3, 3] = offset
    usual, moved = (
        raster.trace(scene, method=method, width=48, height=36, samples=4).color.astype(int)
        for scene in (meshes, [mesh.transformed(move) for mesh in meshes])
    )
    assert (np.abs(usual - moved) > 1).mean() < 0.002


@pytest.mark.parametrize("half", [1e2, 1e5])
def test_a_small_thing_on_a_vast_floor_keeps_its_shadow(half):
    def picture_on(size):
        scene = Scene([level(0, size), ball((0, 0.5, 0), 0.5)], lights=[DirectionalLight((1, 1, 0))])
        return raster.trace(scene, Camera.look_at((0, 4, 2), (0, 0, 0)), width=64, height=48).color.astype(int)

    assert (np.abs(picture_on(half) - picture_on(9)) > 1).mean() < 0.002


def joined(meshes):
    """As one mesh, whose faces share a Bvh."""
    corners = np.concatenate([mesh.vertices[mesh.faces] for mesh in meshes])
    normals = np.concatenate([mesh.corner_normals for mesh in meshes]).reshape(-1, 3)
    return shapes.soup(corners, normals=normals, material=meshes[0].materials[0])


def share_that_differs(meshes, reference, method, pose):
    """Of two pictures of what stands at the origin, after `pose` has moved it with its camera and lights."""
    turn, shift = pose[:3, :3], pose[:3, 3]
    camera = Camera.look_at(turn @ (0, 4, 2) + shift, shift, up=turn[:, 1])
    lights = [DirectionalLight(turn @ (1, 1, 0), 0.6), raster.PointLight(turn @ (-1, 3, 1) + shift, 0.4)]
    options = {"method": method, "width": 64, "height": 48, "samples": 4, "max_depth": 0}
    ours, expected = (raster.trace(Scene(each, lights=lights), camera, **options).color for each in (meshes, reference))
    assert np.ptp(expected[..., 0]) > 100
    return (np.abs(ours.astype(int) - expected) > 1).mean()


@METHODS
@pytest.mark.parametrize("gather", [list, joined])
@pytest.mark.parametrize("distance", [1e4, 1e6, 1e9])
def test_a_small_thing_far_from_the_rest_looks_as_it_does_alone(method, gather, distance):
    pose = np.eye(4)
    pose[:3, 3] = distance, -0.7 * distance, 0.3 * distance
    small = [mesh.transformed(pose) for mesh in (level(0, 9), ball((0, 0.5, 0), 0.5))]
    assert share_that_differs(gather([ball(steps=20), *small]), small, method, pose) < 0.002


@METHODS
@pytest.mark.parametrize("gather", [list, joined])
@pytest.mark.parametrize("seed", range(3))
def test_a_small_thing_on_a_tilted_floor_a_million_times_its_size(method, gather, seed):
    pose = np.eye(4)
    pose[:3, :3] = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    vast, small, thing = (mesh.transformed(pose) for mesh in (level(0, 1e6), level(0, 9), ball((0, 0.5, 0), 0.5)))
    assert share_that_differs(gather([vast, thing]), [small, thing], method, pose) < 0.002


def test_a_tilted_plane_does_not_shadow_itself():
    turn = np.linalg.qr(np.random.default_rng(3).normal(size=(3, 3)))[0]
    scene = Scene(level(0, 1, diffuse=1).transformed(turn), lights=[DirectionalLight(turn @ (1, 0.001, 0))])
    frame = raster.trace(scene, Camera.look_at(turn @ (0, 2000, 1), (0, 0, 0), fov=0.03), width=64, height=64)
    assert frame.linear == pytest.approx(0.001, rel=1e-3)


@METHODS
def test_in_a_tie_the_front_wins_and_then_the_earlier(method):
    red, green, blue = ({"diffuse": color, "unlit": True} for color in np.eye(3))
    tied = [level(0, 1, up=False, **red), level(0, 2, **green), level(0, 2, **blue)]
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]
    camera = Camera.look_at(turn @ (0.3, 2, 0.2), (0, 0, 0))
    frame = raster.trace(
        [mesh.transformed(turn) for mesh in tied], camera, method=method, width=24, height=24, samples=1
    )
    assert (frame.linear == (0, 1, 0)).all()


@METHODS
def test_copies_and_degenerate_faces_are_left_out(method):
    square = level(0, 1)
    faces = np.tile([*square.faces, (0, 0, 1), (2, 2, 2)], (50_000, 1))
    pile = Mesh(square.vertices, faces, material=square.materials[0])
    assert bvh_of(pile.geometry, 2).hittable().nonzero()[0].tolist() == [0, 1]
    frames = [raster.trace(mesh, method=method, width=32, height=24) for mesh in (pile, square)]
    assert np.abs(frames[0].color.astype(int) - frames[1].color).max() <= 1


@METHODS
@pytest.mark.parametrize("corners", [np.zeros((0, 3, 3)), np.ones((9, 3, 3)), np.arange(27.0).reshape(3, 3, 3)])
def test_a_scene_with_no_area_is_its_background(method, corners):
    with pytest.warns(raster.RasterWarning, match="nothing is visible"):
        frame = raster.trace(Scene(soup(corners), background="red"), method=method, width=8, height=8)
    assert (frame.color == (255, 0, 0)).all()


def test_sizes_that_halve_without_end_keep_the_tree_shallow():
    corners = np.array([(1, 0, 0), (1, 0, 1), (2, 0, 0)]) * (0.97 ** np.arange(4000))[:, None, None]
    frame = raster.trace(soup(corners), from_above(view=4), width=32, height=32, samples=1)
    assert (frame.alpha != frame.mask).sum() <= 16  # pixel centres on the long edge


def test_memory_is_under_200_bytes_a_triangle():
    mesh = soup(
        np.random.default_rng(0).normal(size=(20_000, 3, 3)) + np.random.default_rng(1).normal(size=(20_000, 1, 3)) * 50
    )
    bvh = bvh_of(mesh.geometry, 2)
    assert bvh.nbytes < 200 * len(mesh.faces)
    assert bvh.hittable().all() and bvh.part_count == 1
