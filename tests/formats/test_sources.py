"""Models that are gzipped, or come from a file object."""

import gzip
import io
import os
import random
import struct
import zipfile

import pytest
from systems import needs_posix

import raster
from raster import RasterError, RasterWarning, limits
from raster.formats import read

CORNERS = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
ROWS = b"0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"
OBJ = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
PLY = b"ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
PLY += b"element face 1\nproperty list uchar int vertex_indices\nend_header\n" + ROWS
MODELS = [
    ("obj", OBJ),
    ("ply", PLY),
    ("off", b"OFF\n3 1 0\n" + ROWS),
    ("off", b"3 1 0\n" + ROWS),
    ("stl", b"solid\nfacet\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendfacet\nendsolid\n"),
    ("stl", struct.pack("<80xI12x9f2x", 1, 0, 0, 0, 1, 0, 0, 0, 1, 0)),
]


class Trickle:
    """Like a socket, it cannot seek, and gives less than it is asked for."""

    def __init__(self, data):
        self.data = io.BytesIO(data)

    def read(self, size):
        return self.data.read(min(size, 3))


@pytest.mark.parametrize(("format", "content"), MODELS, ids=range(len(MODELS)))
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_source_gives_the_same_mesh(write, format, content, pack):
    data = pack(content)
    paths = [write(name, data) for name in (f"a.{format}", f"a.{format}.GZ", "download")]
    later = io.BytesIO(b"junk" + data)
    later.seek(4)
    with paths[0].open("rb") as file:
        meshes = [raster.load(source) for source in (*paths, file, later, Trickle(data))]
        assert not file.closed
    meshes.append(raster.load(write("a.glb", data), format=f".{format.upper()}"))
    meshes += raster.load_scene(io.BytesIO(data), format=format).meshes
    for mesh in meshes:
        assert mesh.vertices[mesh.faces].tolist() == [CORNERS]


def test_a_gzipped_glb_from_a_file_object():
    data = gzip.compress(pytest.importorskip("trimesh").creation.box().export(file_type="glb"))
    assert len(raster.load(io.BytesIO(data)).faces) == len(raster.load_scene(io.BytesIO(data)).meshes[0].faces) == 12


@needs_posix
def test_a_pipe_by_its_path():
    out, into = os.pipe()
    os.write(into, gzip.compress(PLY))
    os.close(into)
    with open(out, "rb"):
        assert raster.load(f"/dev/fd/{out}").vertices.tolist() == CORNERS


def test_only_a_file_on_disk_has_a_folder(write, monkeypatch):
    content = b"mtllib a.mtl\nusemtl red\n" + OBJ
    library, path = write("a.mtl", "newmtl red\nKd 1 0 0"), write("a.obj", content)
    monkeypatch.chdir(path.parent)
    with path.open("rb") as file:
        assert read(file)[1].files == [str(path), str(library)]
    with zipfile.ZipFile(io.BytesIO(), "w") as archive:
        archive.writestr("a.obj", content)
        mesh, report = read(archive.open("a.obj"))
    assert report.files == [] and mesh.materials[0].name is None
    assert "a.obj, line 1: material libraries were skipped: the model came from no folder" in str(report.warnings[0])
    assert raster.load(io.BytesIO(content), root=path.parent).materials[0].diffuse == (1, 0, 0)


def test_root_confines_a_file_object(write):
    outside, root = write("../a.mtl", "newmtl red\nKd 1 0 0"), write("a.obj", "").parent
    for name in ("../a.mtl", outside):
        with pytest.warns(RasterWarning, match="material libraries were skipped"):
            assert raster.load(io.BytesIO(f"mtllib {name}\n".encode() + OBJ), root=root).materials[0].name is None


def test_a_gzipped_model_finds_the_library_of_its_name(write):
    write("a.mtl", "newmtl red\nKd 1 0 0")
    assert raster.load(write("a.obj.gz", gzip.compress(b"usemtl red\n" + OBJ))).materials[0].name == "red"


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (io.StringIO(OBJ.decode()), {}, "<file> is open as text"),
        (OBJ, {}, "source must be a path or a binary file object"),
        (io.BytesIO(OBJ), {"format": "fbx"}, "format must be .*'stl'"),
        (io.BytesIO(PLY), {"format": "obj"}, "is a PLY file"),
        (io.BytesIO(gzip.compress(OBJ)[:-9]), {}, "cut short inside its gzip data"),
        (io.BytesIO(gzip.compress(OBJ)[:-8] + bytes(8)), {}, "damaged gzip data"),
        (io.BytesIO(gzip.compress(gzip.compress(OBJ))), {}, "compressed with gzip"),
    ],
    ids=range(7),
)
def test_wrong_sources(source, options, message):
    with pytest.raises(RasterError, match=message):
        raster.load(source, **options)


@pytest.mark.parametrize("noise", [0, 1 << 20])
def test_a_gzip_bomb_is_refused_whatever_comes_before_it(monkeypatch, noise):
    monkeypatch.setattr(limits, "GZIP_EXCESS", 1 << 22)
    bomb = gzip.compress(random.Random(0).randbytes(noise), 1) + gzip.compress(bytes(1 << 20)) * 60
    with pytest.raises(RasterError, match="past the limit for gzip"):
        raster.load(io.BytesIO(bomb))


def test_a_large_model_is_no_bomb(monkeypatch):
    monkeypatch.setattr(limits, "GZIP_EXCESS", 1 << 20)
    grid = "".join(f"v {k % 500} {k // 500} 0\n" for k in range(250_000)) + "f 1 2 501\n"
    assert len(raster.load(io.BytesIO(gzip.compress(grid.encode(), 1))).vertices) == 250_000


def test_a_batch_finds_gzipped_models(write, tmp_path):
    write("notes.txt.gz", gzip.compress(b"no model"))
    folder = write("a.ply.gz", gzip.compress(PLY)).parent
    assert list(raster.batch(folder, tmp_path / "out", width=8, height=8, workers=1).rendered) == ["a.ply.gz"]
