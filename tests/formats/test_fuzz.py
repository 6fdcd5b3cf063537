"""Damaged files give a sound mesh or a RasterError.

The tests are a quick seeded run. For a long one, best on a RASTER_CHECKED=1 build:

    python tests/formats/test_fuzz.py KIND SECONDS

KIND is a key of SEEDS, such as obj, text.ply or binary.stl.
"""

import gzip
import struct
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from raster import Mesh, RasterError
from raster.formats import read, text

SEEDS = {
    "obj": b"""# seed\nmtllib model.mtl\nv 0 0 0 1 0 0\nv 4 0 0 0 1 0\nv 4.5 4 .1\nv 2 1e0 0\nv 0 4 -0.25 1\r
v 1,5 0.12345678901234567 3\nvt 0 0\nvt 1 0.5 0\nvn 0 0 1\nvn 0 3 4\ng part\nusemtl a\ns 1\nf 1/1/1 2/2/2 3/1/2
f 1 2 3 4 5\nusemtl b # c\ns off\nf -1//1 -2//2 \\\n -3//1 -4//-1\nl 1 2\nf 1 2 3 6 4 5 6 2 4 1 3 5 2 6
#MRGB ff102030ff405060\nf 1/1 4/2 6/2""",
    "mtl": b"""newmtl a\nKd 0.5 0.25 1\nKs 1\nKe 0 0 0\nNs 10\nd 0.5\nillum 7\nNi 1.4\nTf 1 1 1\r
map_Kd -s 2 2 1 -o 0.5 -mm 0 1 map.png\nnewmtl b\nTr 0.25 # c\nbump map.png -bm 2 -clamp on\nKd 1 \\\n 0 0
map_d -imfchan r .\\MAP.png\nnorm "map.png"\nmap_Ke sub/../map.png\nillum 3\nmap_Ks <UDIM>.png""",
}
PLY = b"""ply\nformat %s 1.0\ncomment TextureFile map.png\ncomment TextureFile no.png\nelement vertex 5
property float x\nproperty double y\nproperty short z\nproperty uchar red\nproperty uchar green\nproperty uchar blue
element face 2\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty int texnumber
element tristrips %d\nproperty list int uint vertex_indices\nend_header\n"""
POINTS = [(0, 0, 0), (4, 0, 0), (4, 4, 1), (2, 1, 0), (0, 4, 0)]
TEXT_POINTS = b"".join(b"%d %d %d 255 9 0\n" % point for point in POINTS)
FACET = b"facet normal 0 0 1\n outer loop\n vertex 0 0 0\n vertex 1e0 0 0\r\n vertex 0 1,5 0\n endloop\nendfacet\n"
SEEDS |= {
    "text.ply": PLY % (b"ascii", 0) + TEXT_POINTS + b"5 0 1 2 3 4 0 0\n3 0 1 2 6 0 0 1 0 1 1 1\n",
    "strips.ply": PLY.replace(b"Texture", b"") % (b"ascii", 1)
    + TEXT_POINTS
    + b"3 0 1 2 0 0\n3 0 1 3 0 0\n8 0 1 2 3 -1 2 3 4\n",
    "binary.ply": PLY % (b"binary_big_endian", 0)
    + b"".join(struct.pack(">fdh3B", *point, 255, 9, 0) for point in POINTS)
    + struct.pack(">B5iBi B3iB6fi", 5, *range(5), 0, 0, 3, 0, 1, 2, 6, *range(6), 1),
    "text.stl": b"solid a\n" + FACET * 2 + b"end solid a\nsolid b\n" + FACET + b"endsolid\n",
    "binary.stl": b"COLOR=abcd".ljust(80)
    + struct.pack("<I", 4)
    + b"".join(struct.pack("<12fH", *range(k, k + 12), 20000 * k) for k in range(4)),
    "text.off": b"# seed\nNOFF\n5 3 0\n" + TEXT_POINTS + b"5 0 1 2 3 4 1 0 0\n3 0 1 2 7\n3 2 3 4 # c\n",
    "binary.off": b"OFF BINARY\n"
    + struct.pack(">3i15f 7i3f 5i", 5, 2, 0, *np.ravel(POINTS), 5, *range(5), 3, 1, 0, 0, 3, 0, 1, 2, 0),
}
SEEDS["ply.gz"] = gzip.compress(SEEDS["text.ply"], mtime=0)
WORDS = b"""v vt vn f l s g usemtl mtllib newmtl Kd Ks Ke Ns Ni Tf d Tr illum map_Kd map_d map_Ns bump norm -s -o -mm
-bm -clamp -imfchan / // \\ # . , - + e E 0 1 -1 2 6 7 255 -7 1e60 1e61 1e-320 1e999 -1e999 1e99999999999 nan 1.#INF
-nan(ind) 2147483647 2147483648 4294967297 -4294967295 18446744073709551617 0.000000000000000000000000000001
../outside.png ../outside.mtl .. C: file:// model.mtl model.obj map.png " ' \xff\xfe \xfe\xff \xef\xbb\xbf \xe9
\xc2\xa0 \xc2\x85 \0 \x1a""".split()
WORDS += b"""element property list vertex face tristrips edge uchar int64 float16 double nx s t end_header facet loop
endsolid solid OFF 4nOFF STCOFF BINARY #MRGB <UDIM> \xff\xff\xff\xff \x7f\xff\xff\xff \x7f\x80\0\0""".split()
WORDS += [b" ", b"\t", b"\n", b"\r", b"\r\n", b"\\\n", b"\\ \r\n", b"\nf ", b"\nv ", b"9" * 400, b"a/" * 600]

PLACES = st.integers(0, 1 << 16)
PIECES = st.lists(st.sampled_from(WORDS), max_size=4)
# At a place, cut some bytes and insert others, or a copy of the bytes from another place.
INSERTS = st.one_of(PIECES.map(b"".join), PIECES.map(b" ".join), st.binary(max_size=6), PLACES)
EDITS = st.lists(st.tuples(PLACES, st.sampled_from([0, 0, 1, 1, 2, 5, 20, 999]), INSERTS), min_size=4, max_size=16)


def outcome(model):
    """What a file holds, once that has been found sound."""
    try:
        mesh, report = read(model)
    except RasterError as error:
        assert str(error).startswith(str(model)) and str(error).isprintable()
        return None
    assert all(str(note).isprintable() for note in report.notes)
    if not isinstance(mesh, Mesh):
        edges = getattr(mesh, "edges", np.zeros(1, int))
        assert edges.min() >= 0 and edges.max() < len(mesh.vertices) and np.isfinite(mesh.vertices).all()
        return mesh.vertices.tobytes(), edges.tobytes(), report.notes
    geometry = mesh.geometry
    assert mesh.faces.min() >= 0 and mesh.faces.max() < len(mesh.vertices) and np.isfinite(mesh.vertices).all()
    assert mesh.face_materials.min() >= 0 and mesh.face_materials.max() < len(mesh.materials)
    for values, index in filter(None, (geometry.uvs, geometry.given_normals)):
        assert index.shape == mesh.faces.shape and index.min() >= -1 and index.max() < len(values)
        assert np.isfinite(values).all()
    for per_face in (geometry.groups, geometry.face_material, geometry.diagonals):
        assert per_face is None or per_face.shape == (len(mesh.faces),)
    if mesh.prototype.colors is not None:
        colors = mesh.prototype.colors.linear
        assert colors.shape == mesh.vertices.shape and np.array_equal(colors.clip(0, 1), colors)
    assert all(Path(path).is_relative_to(model.parent) for path in report.files)
    return mesh.vertices.tobytes(), mesh.faces.tobytes(), repr(mesh.materials), report.notes


def fuzz(kind, outer, **options):
    """Returns how many files were tried."""
    folder = outer.resolve() / "inner"
    folder.mkdir(exist_ok=True)
    for path in (folder / "map.png", outer / "outside.png"):
        Image.new("RGBA", (2, 2), "red").save(path)
    (outer / "outside.mtl").write_bytes(SEEDS["mtl"])
    for extension in ("obj", "mtl", kind):
        (folder / f"model.{extension}").write_bytes(SEEDS[extension])
    model, tried = folder / f"model.{'obj' if kind == 'mtl' else kind}", 0
    assert outcome(model)

    @settings(deadline=None, database=None, suppress_health_check=list(HealthCheck), **options)
    @given(EDITS, st.integers(1, 64))
    def run(edits, block):
        nonlocal tried
        data = SEEDS[kind]
        for place, cut, insert in edits:
            if kind not in ("obj", "mtl") and place % 3:  # a counted format seldom outlives many edits
                data = SEEDS[kind]
            start = place % (len(data) + 1)
            piece = insert if isinstance(insert, bytes) else data[insert % (len(data) + 1) :][:30]
            cut = len(piece) if "binary" in kind and cut < 5 else cut  # which keeps the later bytes in their places
            data = data[:start] + piece + data[start + cut :]
            (folder / f"model.{kind}").write_bytes(data)
            whole = outcome(model)
            tried += 1
        if b"\0" not in data:  # only the first block is searched for signs of a binary file
            with mock.patch.object(text, "BLOCK", block):
                assert outcome(model) == whole

    run()
    return tried


@pytest.mark.parametrize("kind", SEEDS)
def test_damaged_files(kind, tmp_path):
    assert fuzz(kind, tmp_path, max_examples=60, derandomize=True) >= 240


if __name__ == "__main__":
    end, total = time.process_time() + float(sys.argv[2]), 0
    with tempfile.TemporaryDirectory() as scratch, np.errstate(over="raise", invalid="raise", divide="raise"):
        while time.process_time() < end:
            total += fuzz(sys.argv[1], Path(scratch), max_examples=100)
    print(f"{total:,} {sys.argv[1]} files, no failure")
