"""STL, PLY and OFF."""

import struct
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import raster
from raster import RasterError, RasterWarning

trimesh = pytest.importorskip("trimesh")

# Two faces that fold by 32.5° on a shared edge, which one of them writes with a −0.
ROOF = [[(0, 0, 0), (1, 0, 0), (0, 24, -7)], [(1, 0, 0), (-0.0, 0, 0), (0, -24, -7)]]
NOTCH = "0 0 0\n4 0 0\n4 4 0\n2 1 0\n0 4 0\n"  # a pentagon of area 10, for which a fan covers more
GREY = ((0.2 + 0.055) / 1.055) ** 2.4  # level 51


def area(mesh):
    a, b, c = mesh.vertices[mesh.faces].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def binary_stl(header=b"solid but binary", count=2):
    facets = (struct.pack("<12fH", 0, 0, 0, *np.ravel(face), 0) for face in ROOF)
    return header.ljust(80) + struct.pack("<I", count) + b"".join(facets)


def text_stl(name="part"):
    loops = ("".join(f"  vertex {x:e} {y:e} {z:e}\n" for x, y, z in face) for face in ROOF)
    facets = (f"facet normal 0 0 0\n outer loop\n{loop} endloop\nendfacet\n" for loop in loops)
    return "".join(f"solid {name}\n{facet}endsolid {name}\n" for facet in facets)


@pytest.mark.parametrize(
    "content",
    [
        *(binary_stl(), binary_stl() + b"\r\n", binary_stl(b"Gr\xf6\xdfe"), binary_stl(count=0)),
        binary_stl("wide".encode("utf-16")),
        *(text_stl(), text_stl().upper(), text_stl().replace("\n", "\r"), text_stl().replace(".", ",")),
        *(text_stl("solid vertex größe").encode("latin-1"), text_stl().encode("utf-16")),
    ],
    ids=lambda content: "",
)
def test_stl_is_welded_so_that_it_smooths(write, content):
    mesh = raster.load(write("a.STL", content))
    assert_array_equal(mesh.vertices[mesh.faces], ROOF)
    assert mesh.faces.tolist() == [[0, 1, 2], [1, 0, 3]]
    assert_allclose(mesh.corner_normals[0], [(0, 0, 1), (0, 0, 1), (0, 0.28, 0.96)], atol=1e-6)


@pytest.mark.parametrize(
    "content", [binary_stl()[:-9], binary_stl(count=2**32 - 1)[:-9], text_stl()[:-55]], ids=range(3)
)
def test_stl_cut_short(write, content):
    with pytest.warns(RasterWarning, match="cut short"):
        assert len(raster.load(write("a.stl", content)).faces) == 1


@pytest.mark.parametrize("extension", ["stl", "ply", "off", "glb"])
def test_what_trimesh_exports(tmp_path, extension):
    source = trimesh.creation.icosphere(2)
    source.export(tmp_path / f"a.{extension}")
    mesh = raster.load(tmp_path / f"a.{extension}")
    assert len(mesh.vertices) == len(source.vertices)
    assert_allclose(mesh.vertices[mesh.faces], source.triangles, atol=1e-7)


def ply(vertex_extra, face_extra, rows, faces=1, comment="made by a test", kind="ascii"):
    vertex = "".join(f"property {item}\n" for item in ["float x", "float y", "float z", *vertex_extra])
    face = "".join(f"property {item}\n" for item in ["list uchar int vertex_indices", *face_extra])
    header = f"ply\nformat {kind} 1.0\ncomment {comment}\nelement vertex 5\n{vertex}element face {faces}\n{face}"
    return f"{header}end_header\n".encode("latin-1") + (rows if isinstance(rows, bytes) else rows.encode())


RGB = ["uchar red", "uchar green", "uchar blue"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ply", ply(RGB, [], NOTCH.replace("\n", " 255 51 0\n") + "\n5 0 1 2 3 4\n", comment="größe")),
        ("a.ply", ply([], RGB, NOTCH + "5 0 1 2 3 4 255 51 0").replace(b"\n", b"\r\n")),
        ("a.ply", ply(["float r", "float g", "float b"], [], NOTCH.replace("\n", " 1 .2 0\n") + "5 0 1 2 3 4")),
        (
            "a.ply",
            ply(
                [],
                RGB,
                struct.pack(">15fB5i3B", *map(float, NOTCH.split()), 5, *range(5), 255, 51, 0),
                kind="binary_big_endian",
            ),
        ),
        ("a.off", "COFF\n# note\n5 1 0\n" + NOTCH.replace("\n", " 255 51 0 255\n\n") + "5 0 1 2 3 4"),
        ("a.off", f"OFF5 1 0\n{NOTCH}5 0 1 2 3 4 1.0 0.2 0.0"),
    ],
    ids=range(6),
)
def test_concave_polygons_with_srgb_colors(write, name, content):
    mesh = raster.load(write(name, content))
    assert area(mesh) == 10
    assert_allclose(mesh.prototype.colors.linear[mesh.faces], np.broadcast_to((1, GREY, 0), (3, 3, 3)), 1e-6)


MIXED = "4 0 1 2 3 255 0 0\n5 0 1 9 2 3 0 255 0\n3 0 3 4 0 0 255\n"  # as long in binary as three quads
MIXED_BINARY = struct.pack("<15f B4i3B B5i3B B3i3B", *map(int, (NOTCH + MIXED).split()))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ply", ply([], RGB, NOTCH + MIXED, 3)),
        ("a.ply", ply([], RGB, MIXED_BINARY, 3, kind="binary_little_endian")),
        ("a.ply", ply([], RGB, MIXED_BINARY + b"\n", 3, kind="binary_little_endian")),
        ("a.off", f"OFF\n5 3 0\n{NOTCH}{MIXED}"),
    ],
    ids=range(4),
)
def test_faces_of_mixed_sizes_keep_their_order_and_colors(write, name, content):
    with pytest.warns(RasterWarning, match="were dropped"):
        mesh = raster.load(write(name, content))
    assert mesh.colors[mesh.faces].tolist() == [[[1, 0, 0]] * 3] * 2 + [[[0, 0, 1]] * 3]
    assert mesh.vertices[mesh.faces[2], :2].tolist() == [[0, 0], [2, 1], [0, 4]]


@pytest.mark.parametrize("by_corner", [False, True])
def test_ply_textures_and_normals(write, by_corner):
    write("my map.png", [[0, 0]])
    rows = "".join(f"{row} 0 3 4 {'' if by_corner else row[:3]}\n" for row in NOTCH.splitlines()) + "3 4 0 1"
    vertex = ["float nx", "float ny", "float nz"] + ["float s", "float t"] * (not by_corner)
    content = ply(vertex, ["list uchar float texcoord"] * by_corner, rows + " 6 0 4 0 0 4 0" * by_corner)
    mesh = raster.load(write("a.ply", content.replace(b"made by a test", b"TextureFile My Map.png")))
    values, index = mesh.geometry.uvs
    assert values[index].tolist() == [[[0, 4], [0, 0], [4, 0]]] and mesh.materials[0].diffuse_map.size == (2, 1)
    assert_allclose(mesh.corner_normals[0], [(0, 0.6, 0.8)] * 3, 1e-6)
    write("../private.png", [[0]])
    with pytest.warns(RasterWarning, match="root="):
        raster.load(write("a.ply", content.replace(b"made by a test", b"TextureFile ../private.png")))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.stl", "", "no polygon"),
        ("a.stl", "<html>" * 99, "no polygon"),
        ("a.ply", "hello", "not a PLY file"),
        ("a.ply", "ply\n" + "format binary\n" * 70_000, "not a PLY file"),
        ("a.ply", ply([], [], NOTCH, 1), "it holds 5 vertices"),
        ("a.ply", ply([], [], bytes(60) + b"\3\0", kind="binary_little_endian"), "cut short"),
        ("a.off", "hello", "not an OFF file"),
        ("a.off", "OFF\n99999999999 99999999999 0\n0 0 0\n", "cut short"),
        ("a.off", "OFF\n3 1 0\n0 0 x\n", "line 3: 'x' is not a number"),
        ("a.glb", b"glTF", "cut short"),
        ("a.gltf", "[]", "not glTF"),
        ("a.gltf", '{"asset": {"version": "1.0"}}', "not glTF 2"),
    ],
    ids=range(12),
)
def test_unreadable_files(write, name, content, message):
    with pytest.raises(RasterError, match=f"{name}.*{message}"):
        raster.load(write(name, content))


def test_no_other_library_is_imported(write):
    files = write("a.stl", binary_stl()), write("a.ply", ply([], [], f"{NOTCH}3 0 1 2\n"))
    program = "import sys, raster; raster.Scene(sys.argv[1:]); import raster.formats.foreign; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program, *files], capture_output=True, text=True, check=True).stdout
    assert "raster.formats.ply" in modules.split() and not {"trimesh", "open3d", "pyvista"} & set(modules.split())


TEXT_PLY = (
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n"
)
QUAD_FACET = (
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 1 1 0\nvertex 0 1 0\nendloop\nendfacet\n"
)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.stl", f"solid\n{QUAD_FACET * 3}endsolid\n", "more than three vertices"),
        ("a.ply", TEXT_PLY, "is cut short$"),
        ("a.glb", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("a.dae", "<COLLADA>\n</COLLADA>\n", "not an OBJ file, and its name ends in none of .stl"),
    ],
)
def test_a_refusal_names_its_cause(write, name, content, cause):
    with pytest.raises(raster.RasterError, match=cause):
        raster.load(write(name, content))


def test_decimal_commas_in_a_ply_file(write):
    mesh = raster.load(write("a.ply", f"{TEXT_PLY}1,5 0 0\n0 0,25 0\n3 0 1 2\n"))
    assert mesh.bounds[1].tolist() == [1.5, 0.25, 0]
