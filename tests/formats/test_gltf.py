"""Buffers, accessors, primitives and nodes."""

import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from gltf_files import TRIANGLE, File
from numpy.testing import assert_allclose, assert_array_equal
from systems import needs_links

import raster
from raster import RasterError, RasterWarning
from raster.formats import Report, gltf, inputs, read_into
from raster.formats.assets import Assets
from raster.scene.material import DEFAULT

SIX = np.random.default_rng(0).random((6, 3)).astype("f4")
NORMALS = [(0.6, 0, 0.8)] * 3


@pytest.fixture
def load(write):
    return lambda file, reader=raster.load: reader(write("a.glb", file.glb()))


def triangles(mesh):
    return mesh.vertices[mesh.faces]


def plain(**properties):
    file = File(**properties)
    file.mesh()
    return file


def peak_bytes(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_the_three_containers_agree(write):
    file = plain()
    embedded, binary = write("a.gltf", "\ufeff" + file.gltf()), write("a.glb", file.glb() + b"\4\0\0\0MORE1234")
    write("my data.bin", file.data)
    file.json["buffers"] = [{"uri": "my%20data.bin", "byteLength": 36}, {"uri": "unused.bin", "byteLength": 1}]
    for path in embedded, binary, write("b.gltf", file.gltf()):
        assert_array_equal(triangles(raster.load(path)), [TRIANGLE])


def test_no_other_library_is_needed(write):
    code = "import sys, raster; raster.load(sys.argv[1]); assert not {'trimesh', 'DracoPy'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, write("a.glb", plain().glb())]).returncode == 0


def test_whole_numbers_may_be_written_as_floats(write):
    file = File(scene=0, scenes=[{"nodes": [0]}], materials=[{}])
    file.node(mesh=file.mesh(file.primitive(SIX, [5, 1, 2], material=0, mode=4)))
    text = json.dumps(json.loads(file.gltf(), parse_int=float))
    assert '"mode": 4.0' in text
    assert_array_equal(triangles(raster.load(write("a.gltf", text))), SIX[[[5, 1, 2]]])


def test_interleaved_and_normalized_attributes(load):
    rows = np.zeros(3, [("position", "<f4", 3), ("uv", "<u2", 2), ("color", "u1", 4), ("normal", "i1", 4)])
    rows["position"], rows["uv"] = TRIANGLE, [(0, 0), (65535, 0), (0, 65535)]
    rows["color"], rows["normal"] = (255, 51, 0, 255), (-128, 0, 127, 9)
    file = File()
    view = file.view(rows.tobytes()[:-1], byteStride=24)  # the last element needs no padding
    layout = {"POSITION": (0, 5126, 3), "TEXCOORD_0": (12, 5123, 2), "COLOR_0": (16, 5121, 4), "NORMAL": (20, 5120, 3)}
    common = {"bufferView": view, "count": 3}
    attributes = {
        name: file.add("accessors", byteOffset=at, componentType=kind, type=f"VEC{n}", normalized=at > 0, **common)
        for name, (at, kind, n) in layout.items()
    }
    file.mesh({"attributes": attributes})
    mesh = load(file)
    assert_array_equal(triangles(mesh), [TRIANGLE])
    assert mesh.corner_uvs.tolist() == [[[0, 1], [1, 1], [0, 0]]]
    assert_allclose(mesh.prototype.colors.linear, [(1, 0.2, 0)] * 3, 1e-6)
    assert_allclose(mesh.corner_normals[0], [(-(0.5**0.5), 0, 0.5**0.5)] * 3, 1e-6)  # −128 is −1, as −127 is


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize(("dtype", "top"), [("int8", 127), ("uint8", 255), ("int16", 32767), ("uint16", 65535)])
def test_quantized_positions(load, dtype, top, normalized):
    file = File(extensionsRequired=["KHR_mesh_quantization"])
    file.mesh(file.primitive(file.accessor(np.multiply(TRIANGLE, top), dtype, normalized=normalized)))
    assert_array_equal(triangles(load(file)), [np.multiply(TRIANGLE, 1 if normalized else top)])


@pytest.mark.parametrize("indices", [range(6), [5, 1, 4]], ids=["all", "some"])
@pytest.mark.parametrize("stored", [True, False])
def test_sparse_accessors(load, stored, indices):
    file, expected = File(), SIX * stored
    expected[[1, 4]] = (7, 8, 9), (1, 2, 3)
    file.mesh(file.primitive(file.accessor(SIX, sparse=file.sparse([1, 4], expected[[1, 4]])), indices))
    if not stored:
        del file.json["accessors"][0]["bufferView"]
    assert_array_equal(triangles(load(file)).reshape(-1, 3), expected[list(indices)])


MODES = {
    0: [[0], [1], [2], [3], [4]],
    1: [[0, 1], [2, 3]],
    2: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 0]],
    3: [[0, 1], [1, 2], [2, 3], [3, 4]],
    4: [[0, 1, 2]],
    5: [[0, 1, 2], [1, 3, 2], [2, 3, 4]],
    6: [[1, 2, 0], [2, 3, 0], [3, 4, 0]],
}


@pytest.mark.parametrize("indices", [None, [5, 3, 0, 1, 4]])
@pytest.mark.parametrize("mode", MODES)
def test_primitive_modes(mode, indices):
    file, report, corners = File(), Report("a.glb"), len(MODES[mode][0])
    file.node(mesh=file.mesh(file.primitive(SIX if indices else SIX[:5], indices, mode=mode)), scale=[2, 2, 2])
    model = gltf.Model(file.glb(), Assets("a.glb", None, report), report)
    (drawn,) = model.objects()
    found = (
        triangles(drawn) if corners == 3 else drawn.vertices[drawn.edges] if corners == 2 else drawn.vertices[:, None]
    )
    assert_array_equal(found, 2 * SIX[indices or list(range(5))][np.array(MODES[mode])])


@pytest.mark.parametrize(("colors", "expected"), [({}, (1, 0.5, 0)), ({"COLOR_0": [(0.5, 0, 1)] * 3}, (0.75, 0.25, 0))])
def test_lines_show_their_base_color_plus_their_emission(load, colors, expected):
    file, base = File(), {"baseColorFactor": [0.5, 0.25, 0, 1]}
    material = file.add("materials", emissiveFactor=[0.5, 0.25, 0], pbrMetallicRoughness=base)
    file.mesh(file.primitive(mode=3, material=material, **colors))
    assert_allclose(load(file).prototype.colors.linear - expected, 0, atol=1e-6)


def test_lines_are_white_only_if_the_file_says_so(load):
    file, terms = File(), [{"metallicFactor": 0}, {"baseColorFactor": [1, 1, 1, 1]}]
    numbers = [file.add("materials", pbrMetallicRoughness=each) for each in terms]
    file.mesh(file.primitive(mode=1), *(file.primitive(mode=1, material=number) for number in numbers))
    assert_allclose(load(file).prototype.colors.linear, [DEFAULT.diffuse, DEFAULT.diffuse, (1, 1, 1)])


def test_a_file_may_require_animation_pointers(load):
    file = File(extensionsRequired=["KHR_animation_pointer"])
    file.animation(None, f"/nodes/{file.node(mesh=file.mesh())}/scale", [0], [(2, 2, 2)])
    assert_allclose(load(file, lambda path: raster.load_scene(path, time=0)).bounds[1], (2, 2, 0))


def test_load_tells_of_the_lines_that_it_leaves_out(load):
    file = File()
    file.mesh(file.primitive(), file.primitive(mode=1), file.primitive(mode=3), {"attributes": {}})
    with pytest.warns(RasterWarning, match=r"lines were left out.* \(3\)"):
        assert len(load(file).faces) == 1


def test_faces_without_normals_are_flat(load):
    file, roof = File(), np.array([(0, 0, 0), (0, 1, 0), (-1, 0, -0.1), (1, 0, -0.1)])
    file.mesh(file.primitive(roof, [0, 1, 2, 0, 3, 1]), file.primitive(NORMAL=NORMALS))
    left, right = np.array([(-0.1, 0, 1), (0.1, 0, 1)]) / 1.01**0.5
    assert_allclose(load(file).corner_normals, [[left] * 3, [right] * 3, NORMALS], atol=1e-6)


def test_damaged_faces_are_dropped(load):
    file = File()
    file.mesh(file.primitive([*TRIANGLE, (np.nan, 0, 0)], [0, 1, 2, 0, 1, 4, 0, 1, 2**32 - 1, 0, 1, 3]))
    with pytest.warns(RasterWarning) as caught:
        assert_array_equal(triangles(load(file)), [TRIANGLE])
    assert [str(warning.message).split(": ")[1] for warning in caught] == [
        "faces that cite a vertex that their primitive lacks were dropped (2)",
        "faces that have a vertex that is not three finite numbers were dropped (1)",
    ]


def test_node_transforms_agree_with_trimesh(load, tmp_path):
    trimesh = pytest.importorskip("trimesh")
    nodes = [
        {"children": [1, 2], "rotation": [0.1, 0.7, -0.5, 0.5], "translation": [1, 2, 3]},
        {"mesh": 0, "scale": [2, 3, 4], "rotation": [0.6, 0, 0, 0.8]},
        {"mesh": 0, "matrix": [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1]},
        {"mesh": 0, "name": "not in the scene"},
    ]
    mesh = load(plain(nodes=nodes, scene=1, scenes=[{"nodes": [3]}, {"nodes": [0]}]))
    peer = trimesh.load(tmp_path / "model/a.glb")
    expected = [trimesh.transform_points(TRIANGLE, peer.graph[name][0]) for name in "12"]
    assert_allclose(triangles(mesh), expected, atol=1e-12)


def test_a_mirrored_node_keeps_its_front_and_turns_its_normals(load):
    file = File()
    file.node(mesh=file.mesh(file.primitive(NORMAL=NORMALS)), scale=[-2, 1, 1])
    mesh = load(file)
    a, b, c = triangles(mesh)[0]
    assert np.cross(b - a, c - a).tolist() == [0, 0, 2]
    assert_allclose(mesh.corner_normals[0, 0], np.array([-0.3, 0, 0.8]) / 0.73**0.5, 1e-6)


@pytest.mark.parametrize("chunk", [2, 7, 8192])
def test_the_joined_mesh_is_the_scene(load, monkeypatch, chunk):
    monkeypatch.setattr(gltf.shapes, "CHUNK", chunk)
    file, random = File(), np.random.default_rng(1)
    file.mesh(file.primitive(SIX, NORMAL=SIX - 0.5))
    file.mesh(file.primitive(NORMAL=NORMALS))
    for k in range(7):
        translation, rotation, scale = random.random(3).tolist(), random.random(4).tolist(), random.random(3).tolist()
        file.node(mesh=k % 2, translation=translation, rotation=rotation, scale=scale)
    mesh, scene = load(file), load(file, raster.load_scene)
    assert_array_equal(triangles(mesh), np.concatenate([triangles(part) for part in scene.meshes]))
    assert_allclose(mesh.corner_normals, np.concatenate([part.corner_normals for part in scene.meshes]), atol=1e-6)


def test_gpu_instances(load):
    file = plain()
    attributes = {
        "TRANSLATION": file.accessor([(0, 0, 0), (5, 0, 0)]),
        "ROTATION": file.accessor([(0, 0, 0, 127), (0, 0, 127, 0)], "int8", normalized=True),
        "SCALE": file.accessor([(1, 1, 1), (2, 3, 1)]),
    }
    file.node(mesh=0, name="tree", scale=[10, 1, 1], extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    expected = [[(0, 0, 0), (10, 0, 0), (0, 1, 0)], [(50, 0, 0), (30, 0, 0), (50, -3, 0)]]
    assert_array_equal(triangles(load(file)), expected)
    scene = load(file, raster.load_scene)
    assert scene.names == ("tree[0]", "tree[1]") and len(scene.instances.prototypes) == 1
    assert_array_equal(triangles(scene.meshes[1]), expected[1:])


def test_a_hidden_node_hides_its_children(load):
    hidden, shown = ({"extensions": {"KHR_node_visibility": {"visible": flag}}} for flag in (False, True))
    nodes = [{"mesh": 0, "children": [1], **hidden}, {"mesh": 0, **shown}, {"mesh": 0, **shown}]
    assert load(plain(nodes=nodes), raster.load_scene).names == ("node 2",)


def compressed():
    draco = pytest.importorskip("DracoPy")
    colors, faces = np.array([(255, 51, 0)] * 6, "u1"), np.array([(0, 1, 2), (3, 5, 4)], "u4")
    data = draco.encode(SIX, faces, quantization_bits=20, preserve_order=True, generic_attributes={7: colors})
    position = draco.decode(data).get_attribute_by_type(draco.AttributeType.POSITION)["unique_id"]
    file = File(extensionsRequired=["KHR_draco_mesh_compression"])
    extension = {"bufferView": file.view(data), "attributes": {"POSITION": position, "COLOR_0": 7}}
    primitive = file.primitive(
        file.add("accessors", componentType=5126, type="VEC3", count=6),
        COLOR_0=file.add("accessors", componentType=5121, type="VEC3", count=6, normalized=True),
        extensions={"KHR_draco_mesh_compression": extension},
    )
    file.mesh(primitive | {"indices": file.add("accessors", componentType=5123, type="SCALAR", count=6)})
    return file


def test_draco(load):
    mesh = load(file := compressed())
    assert_allclose(triangles(mesh), SIX[[[0, 1, 2], [3, 5, 4]]], atol=1e-5)
    assert_allclose(mesh.prototype.colors.linear, [(1, 0.2, 0)] * 6, 1e-6)
    file.json["bufferViews"][0]["byteLength"] = 20
    with pytest.raises(RasterError, match="KHR_draco_mesh_compression holds data that is damaged"):
        load(file)


def test_without_dracopy_only_a_plain_copy_is_read(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    file = File()
    file.mesh(
        file.primitive(extensions={"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}})
    )
    assert len(load(file).faces) == 1
    del file.json["accessors"][0]["bufferView"]
    with pytest.raises(RasterError, match=r"needs DracoPy: pip install 'scanline-raster\[formats\]'"):
        load(file)


@pytest.mark.parametrize("reader", [raster.load, raster.load_scene])
@pytest.mark.parametrize("meshes", [1, 1000])
def test_primitives_that_share_an_accessor_cost_one_copy(write, meshes, reader):
    file = File()
    points = file.accessor(np.random.default_rng(0).random((100_000, 3)))
    primitives = [file.primitive(points, [k, 50_000 + k, 99_999]) for k in range(1000)]
    for k in range(meshes):
        file.node(mesh=file.mesh(*primitives[k::meshes]), translation=[k, 0, 0])
    path = write("a.glb", file.glb())
    assert peak_bytes(lambda: reader(path))[1] < 12e6  # one copy in doubles is 2.4 MB


def test_meshes_that_use_all_of_an_accessor_share_it(load):
    file = File(materials=[{}])
    first = file.primitive(SIX)
    file.mesh(first, first | {"material": 0})
    file.mesh(first)
    a, b = load(file, raster.load_scene).meshes
    assert len(load(file).vertices) == 6 and a.geometry.vertices is b.geometry.vertices


def many_nodes():
    file = File(nodes=[{"mesh": 0}] * 20_000)
    file.mesh(*[file.primitive()] * 10_000)
    return file


def many_zeros():
    file = File()
    file.mesh(file.primitive(file.add("accessors", componentType=5126, type="VEC3", count=30_000_000)))
    return file


def many_instances():
    file = plain()
    zeros = file.add("accessors", componentType=5126, type="VEC3", count=30_000_000)
    file.node(mesh=0, extensions={"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": zeros}}})
    return file


def many_morphs():
    file = File(nodes=[{"mesh": 0, "weights": [k]} for k in range(2000)])
    file.mesh(*[file.primitive(targets=[{"POSITION": 0}])] * 1000)
    return file


@pytest.mark.parametrize(
    ("bomb", "message"),
    [
        (many_nodes, "200,000,000 triangles are past the limit"),
        (many_zeros, r"accessors\[0\] counts 30,000,000 elements that the file does not store"),
        (many_instances, "30,000,000 objects are past the limit"),
        (many_morphs, "moves of a vertex by a morph target or a joint are past the limit"),
    ],
)
def test_counts_are_checked_before_the_work(write, bomb, message):
    path = write("a.glb", bomb().glb())

    def refused():
        with pytest.raises(RasterError, match=message):
            raster.load(path)

    assert peak_bytes(refused)[1] < 60e6


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("asset", {"version": "2.1", "minVersion": "2.1"}, "asset.minVersion asks for glTF '2.1', and only 2.0"),
        ("asset", {"version": "20"}, "asset.version is '20', which is not glTF 2"),
        ("asset", {}, "asset.version is missing"),
        ("extensionsRequired", ["EXT_meshopt_compression"], "extensionsRequired lists 'EXT_meshopt_compression'"),
        ("nodes", [{"mesh": 0}, 3], "nodes[1] must be an object, not 3"),
        ("nodes/0/children", [0], "nodes[0] is in the scene twice"),
        ("nodes/0/mesh", 7, "nodes[0].mesh is 7, but there are only 1 to choose from"),
        ("nodes/0/mesh", -1, "nodes[0].mesh must be a whole number from 0 to 2^53, not -1"),
        ("nodes/0/scale", [1, 2], "nodes[0].scale has 2 numbers, not 3"),
        ("nodes/0/scale", [1, 2, float("nan")], "nodes[0].scale[2] must be a number within ±1e+60, not nan"),
        ("nodes/0/matrix", [1] * 16, "nodes[0] has a transform that is not affine"),
        ("meshes/0/primitives/0/mode", "4", "meshes[0].primitives[0].mode must be 0 or 1 or"),
        ("accessors/0/type", "VEC2", "meshes[0].primitives[0].attributes.POSITION must be VEC3, but accessors[0] is"),
        ("accessors/0/count", 4, "accessors[0] needs 48 bytes for 4 elements, but its bufferView has 36"),
        ("accessors/0/count", 2.5, "accessors[0].count must be a whole number"),
        ("bufferViews/0/byteStride", 4, "accessors[0] has elements of 12 bytes, but its bufferView has a byteStride"),
        ("bufferViews/0/byteLength", 40, "bufferViews[0] ends at byte 40, but buffers[0] is cut short at 36"),
    ],
)
def test_a_fault_is_named_with_its_place(write, path, value, message):
    file = plain(nodes=[{"mesh": 0}], scenes=[{"nodes": [0]}])
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("/"))
    owner = file.json
    for step in steps:
        owner = owner[step]
    owner[last] = value
    with pytest.raises(RasterError) as caught:
        raster.load(model := write("a.glb", file.glb()))
    assert str(caught.value).startswith(f"{model}: {message}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (plain().glb()[:40], "is cut short: its JSON has 20 of"),
        (b"glTF\1" + plain().glb()[5:], "is a GLB of version 1"),
        ('{\n"asset": x}', "line 2: the text at column 10 is not JSON"),
        ('{"asset": {', "line 1: the JSON is cut short"),
        ("[" * 100_000, "nested too deeply"),
        (plain(nodes=[{}]).glb(), "has no polygon to draw: its scene shows no mesh"),
    ],
    ids=range(6),
)
def test_damaged_containers(write, content, message):
    with pytest.raises(RasterError, match=message):
        raster.load(write("a.gltf", content))


def test_a_later_version_and_optional_extensions_are_read(load):
    assert len(load(plain(asset={"version": "2.7", "minVersion": "2.0"}, extensionsUsed=["X_new"])).faces) == 1


@pytest.mark.parametrize("uri", ["../private.bin", "%2E%2E%2Fprivate.bin", "link.bin"])
@needs_links
def test_buffers_obey_the_rule_on_folders(write, tmp_path, uri):
    file = plain(buffers=[{"uri": uri}])
    (tmp_path / "model/link.bin").parent.mkdir()
    (tmp_path / "model/link.bin").symlink_to(write("../private.bin", file.data))
    for reader in raster.load, raster.load_scene:
        with pytest.raises(RasterError, match=r"buffers\[0\] needs the file .*root="):
            reader(path := write("a.gltf", file.gltf()))
        assert reader(path, root=tmp_path).bounds.tolist() == [[0, 0, 0], [1, 1, 0]]


def test_every_named_file_is_an_input_even_of_a_refused_model(write):
    named = {str(write(name, "x")) for name in ("a.bin", "b.png", "c.mp3")}
    extensions = {"X_audio": {"sounds": [{"uri": "c.mp3"}]}}
    file = plain(buffers=[{"uri": "a.bin"}], images=[{"uri": "b.png"}], extensions=extensions)
    file.json["extensionsRequired"] = ["X_audio"]
    with pytest.raises(RasterError, match="X_audio"):
        read_into(report := Report(str(write("a.gltf", file.gltf()))))
    assert named <= set(inputs(report))
