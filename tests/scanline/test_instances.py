"""A posed mesh looks like one that was built where it stands, and shares what was prepared for it."""

import pickle

import numpy as np
import pytest
import shapes

import raster
from raster.frame.frame import BUFFERS
from raster.renderers import prepared

CAMERA = raster.Camera.look_at((1, 2, 9), (0, 0, 0))


def balls():
    vertices, faces = shapes.sphere(2)
    picture = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    for attributes in (
        {},
        {"colors": np.abs(vertices), "material": raster.Material(specular=0.5)},
        {"uvs": vertices[:, :2], "material": raster.Material(diffuse_map=picture, bump_map=picture)},
        {"material": raster.Material(opacity=0.5)},
    ):
        yield raster.Mesh(vertices, faces, normals=vertices, **attributes), attributes


def assert_same_frames(a, b):
    assert all(np.array_equal(getattr(a, name), getattr(b, name)) for name in BUFFERS)


@pytest.mark.parametrize("shading", ["unlit", "flat", "gouraud", "phong"])
def test_a_posed_mesh_looks_like_one_built_in_place(shading):
    posed, built = [], []
    for (ball, attributes), pose in zip(list(balls()) * 3, shapes.random_poses(12), strict=True):
        linear = pose[:3, :3]
        posed.append(ball.transformed(pose))
        faces = ball.faces[:, ::-1] if np.linalg.det(linear) < 0 else ball.faces
        vertices, normals = ball.vertices @ linear.T + pose[:3, 3], ball.vertices @ np.linalg.inv(linear)
        built.append(raster.Mesh(vertices, faces, normals=normals, **attributes))
    ours, expected = (
        raster.render(meshes, CAMERA, width=200, samples=1, shading=shading, cull="back") for meshes in (posed, built)
    )
    assert np.array_equal(ours.object_id, expected.object_id) and np.array_equal(ours.face_id, expected.face_id)
    assert np.abs(ours.color.astype(int) - expected.color).max() <= 1
    assert ours.normal == pytest.approx(expected.normal, abs=1e-4)
    assert ours.position == pytest.approx(expected.position, abs=1e-9)


def test_with_poses_gives_the_pixels_of_transformed():
    meshes = [ball.transformed(pose) for (ball, _), pose in zip(balls(), shapes.random_poses(4, 1), strict=True)]
    meshes.append(next(balls())[0])
    poses, options = shapes.random_poses(5), {"lights": raster.PointLight((3, 4, 5)), "background": "navy"}
    moved = raster.Scene(meshes, **options).with_poses(poses)
    built = raster.Scene([mesh.transformed(pose) for mesh, pose in zip(meshes, poses, strict=True)], **options)
    for scene in moved, pickle.loads(pickle.dumps(moved)):
        assert_same_frames(raster.render(scene, width=90), raster.render(built, width=90))
        assert all(np.array_equal(a.vertices, b.vertices) for a, b in zip(scene.meshes, built.meshes, strict=True))


@pytest.mark.parametrize(
    ("poses", "cause"),
    [
        (np.eye(4), r"shape \(2, 4, 4\)"),
        ([np.eye(4)] * 3, r"shape \(2, 4, 4\)"),
        ([np.eye(4), np.full((4, 4), np.nan)], r"poses\[1\]\[0, 0\] is nan"),
        ([shapes.moved(1, (1, 2, 3)).T, np.eye(4)], r"poses\[0\] must have \(0, 0, 0, 1\)"),
        ("abc", "must hold numbers"),
    ],
)
def test_bad_poses_name_the_cause(poses, cause):
    with pytest.raises(raster.RasterError, match=cause):
        raster.Scene([raster.Mesh(*shapes.box())] * 2).with_poses(poses)


def test_bounds_are_those_of_the_posed_vertices():
    vertices, faces = shapes.sphere(4)
    ball = raster.Mesh(np.vstack([vertices, (99, 99, 99)]), faces)  # one vertex is not in use
    scene = raster.Scene([ball] * 30).with_poses(shapes.random_poses(30))
    points = np.vstack([mesh.vertices[:-1] for mesh in scene.meshes])
    assert np.array_equal(scene.bounds, [points.min(0), points.max(0)])
    assert scene.instances.radius == pytest.approx(np.linalg.norm(points - scene.bounds.mean(0), axis=1).max(), 1e-14)


def test_geometry_is_prepared_once_for_every_pose_light_and_material(monkeypatch):
    made, make = [], prepared.GeometryData
    monkeypatch.setattr(prepared, "GeometryData", lambda **arrays: made.append(1) or make(**arrays))
    ball = raster.Mesh(*shapes.sphere())
    scene = raster.Scene([ball, ball.with_material(raster.Material(diffuse="red")).transformed(shapes.moved(2))])
    for variant in scene, scene.with_poses(shapes.random_poses(2)), scene.replace(lights=raster.AmbientLight(1)), ball:
        raster.render(variant, width=20)
    assert made == [1]


def test_new_poses_go_over_no_prototype_again(monkeypatch):
    surveys, survey = [], prepared.crowded_prototypes
    monkeypatch.setattr(prepared, "crowded_prototypes", lambda prototypes: surveys.append(1) or survey(prototypes))
    vertices, faces = shapes.sphere()
    ball = raster.Mesh(vertices, faces, colors=np.abs(vertices).clip(0, 1))  # floats, which follow the encoding
    scene, poses = raster.Scene([ball] * 2), shapes.random_poses(2)
    for encoding in "srgb", "linear":
        built = raster.render([ball.transformed(pose) for pose in poses], width=20, encoding=encoding)
        surveys.clear()
        raster.render(scene, width=20, encoding=encoding)
        assert np.array_equal(raster.render(scene.with_poses(poses), width=20, encoding=encoding).color, built.color)
        assert surveys == [1]


@pytest.mark.parametrize("shading", ["gouraud", "phong"])
def test_instances_whose_vertices_are_not_kept_look_the_same(shading):
    """Spare vertices use up the room, with no face to draw."""
    vertices, faces = shapes.sphere(2)
    padded = np.vstack([vertices, np.zeros((700_000, 3))])
    floor = raster.Mesh(*shapes.floor(50, -2))  # which is clipped
    padded_floor = raster.Mesh(np.vstack([floor.vertices, padded]), floor.faces)
    poses = [*shapes.random_poses(7), np.eye(4), shapes.moved(1, (0, 0.5, 0))]
    frames = [
        raster.render(raster.Scene([ball] * 7 + [ground] * 2).with_poses(poses), CAMERA, width=120, shading=shading)
        for ball, ground in ((raster.Mesh(vertices, faces), floor), (raster.Mesh(padded, faces), padded_floor))
    ]
    assert_same_frames(*frames)


def test_scene_replace_changes_only_what_it_names():
    scene = raster.Scene(raster.Mesh(*shapes.box()), lights=raster.AmbientLight(0.5), background="red")
    assert scene.replace(background=None).lights == scene.lights and scene.replace(background=None).background is None
    assert scene.replace(lights=None).lights is None and scene.replace(lights=None).background == (1, 0, 0)
    assert len(scene.replace(meshes=scene.meshes * 3).meshes) == 3 and len(scene.meshes) == 1
    with pytest.raises(raster.RasterError, match="no option 'light'"):
        scene.replace(light=[])


def test_material_replace_leaves_implied_terms_implied():
    texture = raster.Texture(np.ones((2, 2, 3)))
    plain, stated = raster.Material(shininess=5), raster.Material(diffuse=0.2, ambient=0.1, diffuse_map=texture)
    assert plain.replace(diffuse=0.3).ambient == (0.3,) * 3 and plain.replace(diffuse=0.3).shininess == 5
    assert plain.replace(diffuse_map=texture).diffuse == plain.replace(specular_map=texture).specular == (1, 1, 1)
    assert stated.replace(diffuse=0.3).ambient == (0.1,) * 3 and stated.replace(opacity=0.5).diffuse_map is texture
    default = raster.Mesh(*shapes.box()).materials[0]
    assert default.replace(specular=1).diffuse == default.diffuse
    with pytest.raises(raster.RasterError, match="no option 'colour'"):
        plain.replace(colour="red")
