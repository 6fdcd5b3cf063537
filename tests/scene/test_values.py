"""Meshes, materials, lights and scenes: what they accept, keep and refuse."""

import pickle
from abc import ABC
from typing import Generic, TypeVar

import numpy as np
import pytest
import reference
import shapes

import raster
from raster._native.numbers import are_plainly_within

VERTICES, FACES = shapes.box()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: raster.Mesh(VERTICES.T, FACES), r"vertices.*\(3, 8\)"),
        (lambda: raster.Mesh(VERTICES, [(0, 1, 2, 1, 0)]), r"faces.*\(1, 5\)"),
        (lambda: raster.Mesh(VERTICES, [(0, 1, 2), (0, 1)]), "faces must be a rectangular"),
        (lambda: raster.Mesh(VERTICES, [(0, 1, 8)]), r"faces\[0, 2\] is 8"),
        (lambda: raster.Mesh(VERTICES, [(0, -1, 2)]), "is -1"),
        (lambda: raster.Mesh(VERTICES, [(0, 1, 2**32 + 1)]), "4294967297"),
        (lambda: raster.Mesh(VERTICES, [(0, 1.5, 2)]), "1.5"),
        (lambda: raster.Mesh(VERTICES, [(0, np.nan, 2)]), "nan"),
        (lambda: raster.Mesh([(0, 0, 0), (0, np.inf, 0)], []), r"vertices\[1, 1\] is inf"),
        (lambda: raster.Mesh("cube", FACES), "must hold numbers"),
        (lambda: raster.Mesh(VERTICES, np.broadcast_to(0, (10**9, 3))), "past the limit"),
        (lambda: raster.Mesh(VERTICES, FACES, normals=VERTICES[:3]), r"normals.*\(8, 3\)"),
        (lambda: raster.Mesh(VERTICES, FACES, normals=VERTICES * np.nan), "nan"),
        (lambda: raster.Mesh(VERTICES, FACES, uvs=VERTICES), "uvs"),
        (lambda: raster.Mesh(VERTICES, FACES, colors=np.full((8, 3), 200)), "uint8"),
        (lambda: raster.Mesh(VERTICES, FACES, material="red"), "must be a Material"),
        (lambda: raster.Mesh(VERTICES, FACES, colour=1), "no option 'colour'"),
        (lambda: raster.Mesh(VERTICES, FACES).transformed(shapes.moved(1, (1, 2, 3)).T), "last column"),
        (lambda: raster.Mesh(VERTICES * 1e50, FACES).transformed(np.eye(3) * 1e50).bounds, "past"),
        (lambda: raster.Mesh(VERTICES, FACES).with_vertices(VERTICES[:4]), r"\(8, 3\)"),
        (lambda: raster.Mesh(VERTICES, FACES).smoothed(weighting="mass"), "'mass'"),
        (lambda: raster.Material(diffuse=(200, 30, 30)), r"\(200, 30, 30\) is above 1"),
        (lambda: raster.Material(diffuse="bleu"), "'bleu'"),
        (lambda: raster.Material(specular=(1, 1)), "specular"),
        (lambda: raster.Material(shininess=-1), "shininess"),
        (lambda: raster.Material(opacity=2), "opacity"),
        (lambda: raster.Material(colour=1), "no option 'colour'"),
        (lambda: raster.Material(diffuse_map=np.full((2, 2), 128.0)), "diffuse_map reaches 128"),
        (lambda: raster.Scene([], background=np.full((2, 2), 128.0)), "background reaches 128"),
        (lambda: raster.Scene([], light=[]), "Scene has no option 'light'"),
        (lambda: raster.Scene({"vertices": VERTICES, "faces": FACES}), "expected a Mesh"),
        (lambda: raster.PointLight((0, 0, 0), intensity=3), "no option 'intensity'"),
        (lambda: raster.Camera.orbit(fovy=3), "Camera.orbit has no option 'fovy'"),
        (lambda: raster.Camera.orbit(far=np.ones(2)), "far must be a number"),
        (lambda: raster.DirectionalLight((0, 0, 0)), "no direction"),
        (lambda: raster.PointLight((0, np.nan, 0)), "position"),
        (lambda: raster.PointLight((0, 0, 0), -1), "color"),
        (lambda: raster.PointLight((0, 0, 0), attenuation=(0, 0, 0)), "attenuation"),
        (lambda: raster.SpotLight((1, 1, 1), (1, 1, 1)), "own position"),
        (lambda: raster.Scene([], lights=["sun"]), "'sun'"),
        (lambda: raster.Scene([], lights=[raster.AmbientLight(1)] * 2000), "past the limit"),
        (lambda: raster.Scene([], background="bleu"), "'bleu'"),
        (lambda: raster.Scene([], background=(255, 255, 255)), "above 1"),
        (lambda: raster.Scene([raster.Mesh(VERTICES, FACES.repeat(10**4, 0))] * 1000), "past the limit"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(raster.RasterError, match=message):
        make()


@pytest.mark.parametrize("dtype", ["i1", "u8", ">f4", "f2", "f8"])
def test_any_numeric_type_and_stride_is_copied_in_order(dtype):
    vertices, faces = np.asfortranarray(VERTICES + 1, dtype), FACES.astype(dtype).repeat(2, 1)[:, ::2]
    mesh = raster.Mesh(vertices, faces, normals=vertices, uvs=vertices[:, :2], colors=vertices // 2)
    vertices[:], faces[:] = 0, 0
    assert mesh.vertices.dtype == np.float64
    assert np.array_equal(mesh.vertices, VERTICES + 1) and np.array_equal(mesh.faces, FACES)
    assert raster.render(mesh, width=20).mask.any()


@pytest.mark.parametrize("dtype", ["<f4", "<f8"])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 0.1, -0.1, 0.09, 0.11])
def test_the_quick_check_of_a_range_equals_numpys(dtype, value):
    """As a float32, 0.1 is above the limit."""
    for place in 0, 17, 36:
        array = np.zeros(37, dtype)
        array[place] = value
        assert are_plainly_within(array, 0.1) == (np.abs(array.astype(np.float64)) <= 0.1).all()


def test_a_matrix_moves_alike_in_any_layout():
    matrix = np.array([(0, 2, 0, 1), (1, 0, 0, 2), (0, 0, 3, 3), (0, 0, 0, 1.0)])
    mesh = raster.Mesh(*shapes.sphere(0))
    expected = mesh.vertices[:, [1, 0, 2]] * (2, 1, 3) + (1, 2, 3)
    strided = matrix.repeat(2, 1)[:, ::2]
    for given in matrix, np.asfortranarray(matrix), strided, matrix.astype(">f8"), matrix.tolist(), matrix[:3]:
        assert np.array_equal(mesh.transformed(given).vertices, expected)


def test_bounds_are_of_the_vertices_in_use():
    mesh = raster.Mesh(np.vstack([VERTICES, (99, 99, 99)]), FACES)
    assert mesh.bounds.tolist() == [[-1] * 3, [1] * 3]
    moved = mesh.transformed(shapes.moved(2)).transformed(shapes.moved(1, (5, 0, 0)))
    assert moved.bounds.tolist() == [[3, -2, -2], [7, 2, 2]]
    assert moved.faces is mesh.faces
    assert raster.Scene([mesh, moved]).bounds.tolist() == [[-1, -2, -2], [7, 2, 2]]


def test_new_vertices_give_the_picture_of_a_new_mesh():
    vertices, faces = shapes.sphere()
    squashed = vertices * (1, 0.3, 1)
    reused = raster.Mesh(vertices, faces, normals=vertices).transformed(shapes.moved(3)).with_vertices(squashed)
    assert np.array_equal(
        raster.render(reused, width=60).color, raster.render(raster.Mesh(squashed, faces), width=60).color
    )


def test_values_are_immutable_and_survive_pickling():
    scene = raster.Scene([shapes.MODELS / "still_life.obj"], lights=[raster.SpotLight((1, 3, 3), (0, 0, 0))])
    camera = raster.Camera.orbit(10)
    expected = raster.render(scene, camera, width=60).color
    scene, camera = pickle.loads(pickle.dumps((scene, camera)))
    assert np.array_equal(raster.render(scene, camera, width=60).color, expected)
    for value in scene, camera, scene.meshes[0], scene.lights[0], scene.meshes[0].materials[0]:
        with pytest.raises(AttributeError, match="immutable"):
            value.name = "other"
    with pytest.raises(ValueError, match="read-only"):
        scene.meshes[0].faces[0] = 10**6


def test_a_users_subclass_may_have_other_bases():
    class Tagged(raster.Mesh, ABC, Generic[TypeVar("Tag")]):
        pass

    mesh = Tagged[int](*shapes.sphere(1))
    assert raster.render(mesh, width=8).mask.any()


def test_numbers_are_linear_and_levels_are_srgb():
    assert raster.Material(diffuse=(1, 0, 0.5)).diffuse == (1, 0, 0.5)
    for color in "#80ff00", np.array([128, 255, 0], np.uint8), np.array([128, 255, 0], np.uint16) * 257:
        assert raster.Material(diffuse=color).diffuse == pytest.approx(reference.unsrgb([128, 255, 0]))


def test_material_defaults():
    material = raster.Material(diffuse=0.3)
    assert (material.ambient, material.specular) == ((0.3,) * 3, (0, 0, 0))
    assert min(raster.Mesh(VERTICES, FACES).materials[0].specular) > 0
    painted = raster.Mesh(VERTICES, FACES, colors=np.full((8, 3), (200, 30, 7), np.uint8))
    assert raster.render(painted, width=20, shading="unlit").color[7, 10].tolist() == [200, 30, 7]


def test_new_vertices_keep_a_mirrored_mesh_right_side_out():
    mirrored = raster.Mesh(*shapes.sphere()).transformed(np.diag([-1, 1, 1]))
    moved = mirrored.with_vertices(mirrored.vertices)
    assert moved.corner_normals == pytest.approx(mirrored.corner_normals, abs=1e-6)
    assert np.array_equal(*(raster.render(mesh, width=40, cull="back").face_id for mesh in (moved, mirrored)))
