"""The forms that PLY, STL and OFF files take, and what each wrong one is told."""

import random
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import raster
from raster import RasterError, RasterWarning, limits
from raster._native.welding import Welder
from raster.formats import text
from raster.formats.ply_file import read_elements
from raster.formats.report import Report

SQUARE = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]
POINTS = "".join(f"{x} {y} {z}\n" for x, y, z in SQUARE)
VERTEX = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
FACE = "element face 2\nproperty list uchar int vertex_indices\n"
FACES, TEXT_FACES = [[0, 1, 2], [2, 1, 3]], "3 0 1 2\n3 2 1 3\n"
CODES = {"char": "b", "uint8": "B", "short": "h", "ushort": "H", "int32": "i", "uint": "I", "int64": "q"}
ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">"}


def header(elements=VERTEX + FACE, kind="ascii"):
    return f"ply\nformat {kind} 1.0\n{elements}end_header\n"


def levels(mesh):
    """Of each face."""
    return np.round(mesh.colors[mesh.faces[:, 0]] * 255).tolist()


@pytest.mark.parametrize("seed", range(30))
def test_ply_of_random_types_is_the_same_in_text_and_either_byte_order(write, seed):
    chance, codes = random.Random(seed), CODES | {"float": "f", "double": "d"}
    kinds = {name: chance.choice(list(codes)) for name in chance.sample(["x", "y", "z", "quality"], 4)}
    length, index = chance.choices(list(CODES), k=2)
    points = [{name: chance.randrange(100) for name in kinds} for _ in range(20)]
    polygons = [chance.sample(range(20), chance.choice([3, 3, 4])) for _ in range(9)]
    elements = f"element face 9\nproperty short flags\nproperty list {length} {index} vertex_index\nelement none 5\n"
    elements += "element vertex 20\n" + "".join(f"property {kind} {name}\n" for name, kind in kinds.items())
    rows = [(f"h{codes[length]}{len(corners)}{codes[index]}", [-7, len(corners), *corners]) for corners in polygons]
    rows += [("".join(map(codes.get, kinds.values())), list(point.values())) for point in points]
    bodies = {kind: b"".join(struct.pack(order + form, *row) for form, row in rows) for kind, order in ORDERS.items()}
    bodies["ascii"] = "".join(" ".join(map(str, row)) + "\n" for _, row in rows).encode()
    obj = "".join("v {x} {y} {z}\n".format(**point) for point in points)
    obj += "".join(f"f {' '.join(str(k + 1) for k in corners)}\n" for corners in polygons)
    expected = raster.load(write("a.obj", obj))
    for kind, body in bodies.items():
        mesh = raster.load(path := write("a.ply", header(elements, kind).encode() + body))
        assert_array_equal(mesh.vertices, expected.vertices)
        assert_array_equal(mesh.faces, expected.faces)
        with path.open("rb") as file:
            quality = read_elements(file, Report("a.ply"))[1]["vertex"].numbers["quality"]
        assert quality.tolist() == [point["quality"] for point in points]


@pytest.mark.parametrize(
    ("end", "last"), [("\n", "\n"), ("\r\n", "\r\n"), ("\r", "\r"), ("\n", "\r\n"), ("\r\n", "\n")]
)
@pytest.mark.parametrize("first", [10, 13, 32])
def test_a_ply_header_with_any_line_end_before_bytes_that_look_like_one(write, end, last, first):
    start = header(VERTEX.replace("float", "uchar") + FACE, "binary_big_endian")[:-1].replace("\n", end) + last
    body = bytes([first, 10, 0, *np.ravel(SQUARE[1:]).tolist()]) + struct.pack(">B3iB3i", 3, 0, 1, 2, 3, 2, 1, 3)
    mesh = raster.load(write("a.ply", start.encode() + body))
    assert mesh.vertices[0].tolist() == [first, 10, 0] and mesh.faces.tolist() == FACES


@pytest.mark.parametrize(
    "content",
    [
        header() + (POINTS + TEXT_FACES).replace("\n", " "),
        header() + (POINTS + TEXT_FACES).replace(" ", "\n"),
        header("comment no end_header yet\nMade by hand\n\n" + VERTEX + FACE) + POINTS + TEXT_FACES,
        (header() + POINTS + TEXT_FACES).upper().replace("\n", " \r").replace(" ", "\t"),
        (header() + POINTS + TEXT_FACES).encode("utf-16"),
        header() + POINTS + "3.0 0.0 1.0 2e0\n3 2 1 3\n",
    ],
    ids=range(6),
)
@pytest.mark.parametrize("block", [5, 1000])
def test_text_ply_as_it_is_written(write, monkeypatch, content, block):
    monkeypatch.setattr(text, "BLOCK", block)
    monkeypatch.setattr(text, "HEAD", 220)
    mesh = raster.load(write("a.ply", content))
    assert_array_equal(mesh.vertices, SQUARE)
    assert mesh.faces.tolist() == FACES


@pytest.mark.parametrize("binary", [False, True])
def test_strips_restart_and_keep_their_winding(write, binary):
    strips = [[0, 1, 2, 3, -1, 2, 1, 3, -1], [1], [], [0, 1, 2, 2, 2, 1, 3]]
    elements = VERTEX + "element tristrips 4\nproperty list int int vertex_indices\n"
    numbers = [number for strip in strips for number in (len(strip), *strip)]
    if binary:
        body = struct.pack(f"<12f{len(numbers)}i", *np.ravel(SQUARE), *numbers)
    else:
        body = (POINTS + "".join(" ".join(map(str, [len(strip), *strip])) + "\n" for strip in strips)).encode()
    mesh = raster.load(write("a.ply", header(elements, "binary_little_endian" if binary else "ascii").encode() + body))
    assert mesh.faces.tolist() == [[0, 1, 2], [2, 1, 3], [2, 1, 3], [0, 1, 2], [2, 1, 3]]


@pytest.mark.parametrize("word", ["nan", "-nan(ind)", "INF", "1.#QNAN", "1e999"])
def test_a_vertex_that_is_not_finite_drops_its_faces(write, word):
    with pytest.warns(RasterWarning, match="not three finite numbers were dropped, with 1 of the faces"):
        mesh = raster.load(write("a.ply", header() + POINTS.replace("1 1 0", f"1 {word} 0") + TEXT_FACES))
    assert mesh.faces.tolist() == FACES[:1]


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        (POINTS + "3 0 1 2\n3 2 1 4294967299\n", "line 15: faces that are cut short, or cite a vertex other"),
        (POINTS + "3 0 1 2\n3 2 1 2.5\n", "line 15: faces that are cut short, or cite a vertex other"),
        (POINTS + "3 0 1 2\n3 2 1 3 9\n", r"line 15: rows have more numbers than the header lists \(1\)"),
        (POINTS + TEXT_FACES + "\nthe end\n", "line 17: the file holds more than its header counts"),
    ],
)
def test_a_warning_names_its_line(write, body, warning):
    with pytest.warns(RasterWarning, match=warning):
        assert raster.load(write("a.ply", header() + body)).faces[0].tolist() == FACES[0]


FACET = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"
BINARY = header(kind="binary_big_endian")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ply", header(kind="text"), ", line 2: there must be one format"),
        ("a.ply", header("element vertex -4\n"), ", line 3: an element must have a name and a count"),
        ("a.ply", header("property float x\n"), ", line 3: a property comes before any element"),
        ("a.ply", header(VERTEX + "property real w\n"), ", line 7: PLY has no such type: 'property real w'"),
        ("a.ply", header(VERTEX.replace(" z", " w") + FACE) + POINTS + TEXT_FACES, ": its vertices lack one of x, y"),
        ("a.ply", header().replace("_indices", "es") + POINTS + TEXT_FACES, ": its faces have no list named"),
        ("a.ply", header() + POINTS.replace("1 1", "1 l") + TEXT_FACES, ", line 13: 'l' is not a number"),
        ("a.ply", header(VERTEX + "property int a\n" * 20) + POINTS, ", line 28: the row ends after 3 of the 23"),
        ("a.ply", BINARY.replace(" 4", " 90000000") + "\0" * 99, " does not .* 90,000,000 rows of 'vertex' need"),
        ("a.ply", BINARY + "\0" * 49 + "\x7f", " does not .* 2 rows of 'face' end after 1"),
        ("a.stl", "solid\n" + FACET.replace("1 0 0", "1 0"), ", line 6: 'vertex' is not a number"),
        ("a.stl", "solid\n" + FACET.replace("endloop", "vertex 1 1 1"), ", line 7: a facet has more than three"),
        ("a.off", "nOFF\n5\n1 1 0\n", " has 5 dimensions"),
    ],
    ids=range(13),
)
def test_an_error_names_the_place_and_the_cause(write, name, content, message):
    with pytest.raises(RasterError, match=name + message):
        raster.load(write(name, content))


@pytest.mark.parametrize(("name", "start"), [("a.ply", header()), ("a.ply", BINARY), ("a.off", "OFF 4 2 0\n")])
def test_counts_are_checked_before_any_row_is_read(write, monkeypatch, name, start):
    monkeypatch.setattr(limits, "TRIANGLES", 1)
    with pytest.raises(RasterError, match="2 triangles are past the limit of 1"):
        raster.load(write(name, start + "not a number\n"))


@pytest.mark.parametrize(
    "content",
    [
        f"solid a\n{FACET}end solid a\n",
        f"solid a\n{FACET.replace('end', 'end ')}END  SOLID",
        f"solid a {FACET}endsolid a".replace("\n", " "),
        f"solid\n{FACET}endsolid vertex\n",
        "solid from C".ljust(80, "\0") + f"\n{FACET}endsolid\n",
        f"solid\n{FACET}endsolid\n\0",
    ],
)
def test_text_stl_as_it_is_written(write, content):
    mesh = raster.load(write("a.stl", content))
    assert_array_equal(mesh.vertices[mesh.faces], [SQUARE[:3]])


def test_a_facet_that_lacks_a_vertex_does_not_shift_the_others(write):
    with pytest.warns(RasterWarning, match="line 6: faces with fewer than three corners"):
        mesh = raster.load(write("a.stl", "solid\n" + FACET.replace("vertex 1 0 0\n", "") + FACET + "endsolid\n"))
    assert_array_equal(mesh.vertices[mesh.faces], [SQUARE[:3]])


@pytest.mark.parametrize(
    ("start", "attributes", "expected"),
    [
        (b"VisCAM", (0xFC00, 0x8010), [[255, 0, 0], [0, 0, 132]]),
        (b"VisCAM", (0x83E0, 0x001F), [[0, 255, 0], [231, 231, 231]]),
        (b"by Magics COLOR=\1\n\3\xff", (0x001F, 0x801F), [[255, 0, 0], [1, 10, 3]]),
        (b"COLOR=\1\2\3\xff,MATERIAL=\4\5\6\xff", (0x7C00, 0x8000), [[0, 0, 255], [4, 5, 6]]),
        (b"COLOR=\1\2\3\xff", (0, 0), [[1, 2, 3]] * 2),
        (b"COLOR=\x7f\x7f\x7f MATERIAL=", (0x801F, 0xFC00), [[255, 0, 0], [0, 0, 255]]),
        (b"COLOR=\x7f\x7f\x7f MATERIAL=", (0, 0), None),
        (b"plain", (0x2020, 0x2020), None),
        (b"plain", (0xFFFF, 0xFFFF), None),
    ],
)
def test_stl_facet_colors(write, start, attributes, expected):
    facets = (
        struct.pack("<12x9fH", *np.take(SQUARE, face, 0).flat, a) for face, a in zip(FACES, attributes, strict=True)
    )
    mesh = raster.load(write("a.stl", start.ljust(80) + struct.pack("<I", 2) + b"".join(facets)))
    assert (None if mesh.colors is None else levels(mesh)) == expected


def test_welding_agrees_with_a_dictionary():
    points = np.random.default_rng(0).integers(-15, 15, (40_000, 3)) * 0.1
    points[::2] *= -1  # which makes some −0
    welder, known = Welder(), {}
    for part in np.split(points, [0, 1, 100, 9000]):
        welder.add(part)
    distinct, numbers = welder.finish()
    assert numbers.tolist() == [known.setdefault(tuple(point), len(known)) for point in points.tolist()]
    assert_array_equal(distinct, list(known))


@pytest.mark.parametrize(
    "content",
    [
        f"4 2 5\n{POINTS}{TEXT_FACES}",
        f"# no keyword\n\n4 2 0 # counts\n{POINTS}{TEXT_FACES}",
        f"OFF # keyword\r4\r2 0\r{POINTS}{TEXT_FACES}",
        f"OFF\n4\n2\n5\n{POINTS}{TEXT_FACES}",
        f"OFF\n4 2\n{POINTS}{TEXT_FACES}",
        "OFF\n4 2 0\n" + POINTS.replace("\n", " ", 2) + TEXT_FACES,
        "OFF\n4 2 0\n" + POINTS.replace(" ", "\n") + TEXT_FACES,
        "OFF\n4 2 0\n" + POINTS.replace("\n", " 7\n") + TEXT_FACES,
        "4OFF\n4 2 0\n" + "".join(f"{2 * x} {2 * y} 0 2\n" for x, y, _ in SQUARE) + TEXT_FACES,
        "nOFF\n2\n4 2 0\n" + POINTS.replace(" 0\n", "\n") + TEXT_FACES,
        b"OFF BINARY\n" + struct.pack(">3i12f10i", 4, 2, 0, *np.ravel(SQUARE), 3, 0, 1, 2, 0, 3, 2, 1, 3, 0),
    ],
    ids=range(11),
)
def test_off_in_each_form(write, content):
    mesh = raster.load(write("a.off", content))
    assert_array_equal(mesh.vertices, SQUARE)
    assert mesh.faces.tolist() == FACES and mesh.colors is None


def test_an_off_cloud_that_is_cut_short(write):
    with pytest.raises(RasterError, match="holds 4 of 5 vertices"):
        raster.load(write("a.off", f"OFF\n5 0 0\n{POINTS}"))


@pytest.mark.parametrize("top", [255, 65535])
def test_16_bit_colors_may_hold_8_bit_levels(write, top):
    colors = "".join(f"property ushort {name}\n" for name in ("red", "green", "blue"))
    rows = POINTS.replace("\n", f" {top} {top // 5} 0\n")
    assert levels(raster.load(write("a.ply", header(VERTEX + colors + FACE) + rows + TEXT_FACES))) == [[255, 51, 0]] * 2


def test_a_property_is_found_as_the_file_spells_it(write):
    content = header(VERTEX + "property float scalar_Heat\n") + POINTS.replace("\n", " 7\n")
    assert raster.load(write("a.ply", content), scalars="scalar_Heat").scalars.tolist() == [7] * 4


def test_a_file_in_capitals_is_known_by_its_first_bytes(write):
    assert raster.load(write("a", (header() + POINTS + TEXT_FACES).upper())).faces.tolist() == FACES
    assert raster.load(write("b", f"solid\n{FACET}endsolid\n".upper())).faces.tolist() == FACES[:1]


def test_a_file_with_no_face_names_its_objects_by_kind(write):
    assert raster.load_scene(write("a.off", f"OFF\n4 2 0\n{POINTS}2 0 1\n1 3\n")).names == ("lines", "points")


def test_off_with_all_that_a_vertex_can_have(write):
    rows = POINTS.replace("\n", " 0 3 4 1 0.2 0 1 0.25 0.5\n")
    mesh = raster.load(write("a.off", f"STCNOFF\n4 2 0\n{rows}{TEXT_FACES}"))
    assert levels(mesh) == [[255, 51, 0]] * 2 and (mesh.corner_uvs == (0.25, 0.5)).all()
    assert_allclose(mesh.corner_normals[0, 0], (0, 0.6, 0.8), 1e-6)


def test_binary_off_face_colors(write):
    numbers = 4, 2, 0, *np.ravel(SQUARE), 3, 0, 1, 2, 1, 7, 3, 2, 1, 3, 4, 1, 0.2, 0, 1
    mesh = raster.load(write("a.off", b"OFF BINARY\n" + struct.pack(">3i12f5if5i4f", *numbers)))
    assert levels(mesh) == [[255, 255, 255], [255, 51, 0]]


@pytest.mark.parametrize("kind", ["ascii", *ORDERS])
@pytest.mark.parametrize("item", ["uint8", "ushort", "uint"])
def test_all_ones_restart_an_unsigned_strip(write, kind, item):
    strip = [0, 1, 2, 256 ** struct.calcsize(CODES[item]) - 1, 2, 1, 3]
    elements = VERTEX + f"element tristrips 1\nproperty list uchar {item} vertex_indices\n"
    if kind == "ascii":
        body = f"{POINTS}7 {' '.join(map(str, strip))}\n".encode()
    else:
        body = struct.pack(f"{ORDERS[kind]}12fB7{CODES[item]}", *np.ravel(SQUARE), 7, *strip)
    assert raster.load(write("a.ply", header(elements, kind).encode() + body)).faces.tolist() == FACES


def test_a_strip_may_use_vertex_255(write):
    elements = VERTEX.replace("4", "256") + "element tristrips 1\nproperty list uchar uchar vertex_indices\n"
    assert raster.load(write("a.ply", header(elements) + POINTS * 64 + "3 0 1 255\n")).faces.tolist() == [[0, 1, 255]]


@pytest.mark.parametrize("name", ["a.ply", "a.off"])
def test_colours_up_to_255_may_have_fractions(write, name):
    terms = "".join(f"property float {term}\n" for term in ("red", "green", "blue"))
    start, alpha = (header(VERTEX + terms + FACE), "") if name == "a.ply" else ("COFF\n4 2 0\n", " 255")
    mesh = raster.load(write(name, start + POINTS.replace("\n", f" 127.5 255 0.5{alpha}\n") + TEXT_FACES))
    assert_allclose(mesh.prototype.colors.linear, [[(0.555 / 1.055) ** 2.4, 1, 0.5 / 255 / 12.92]] * 4, 1e-5)
