"""Damaged glTF files give sound meshes, or a RasterError of the reader's own.

The test is a quick seeded run. For a long one:

    PYTHONPATH=tests python tests/formats/test_gltf_fuzz.py SECONDS
"""

import copy
import io
import itertools
import random
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from gltf_files import File
from PIL import Image

from raster import RasterError
from raster.formats import Report, gltf
from raster.formats.assets import Assets

VALUES = [
    *(None, True, False, -1, 0, 1, 2, 3, 4, 5, 6, 7, 12, 16, 255, 1.0, 0.5, 1e-320, 1e30, 1e60, -1e60, 1e308),
    *(2**31, 2**32, 2**53, 2**64, 10**400, float("nan"), float("inf"), 5120, 5121, 5122, 5123, 5125, 5126, 33648),
    *("", "x", "\0\n", "\ud800", "SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", "STEP", "CUBICSPLINE", "MASK", "weights"),
    *("../outside.png", "../outside.bin", "a.glb", "data:", "data:;base64,A", "data:,\ud800", [], {}, [0], [[]], [{}]),
]


def seed():
    """A file that uses everything."""
    file, numbers = File(scene=0, samplers=[{"wrapS": 33071, "magFilter": 9728}]), np.random.default_rng(0)
    Image.new("RGBA", (2, 2), "red").save(png := io.BytesIO(), "PNG")
    file.json["images"] = [{"bufferView": file.view(png.getvalue())}, {"uri": "map.png", "name": "map"}]
    file.json["textures"] = [{"source": 0, "sampler": 0}, {"extensions": {"EXT_texture_webp": {"source": 1}}}]
    transform = {"scale": [1, 2], "rotation": 1, "offset": [0, 1]}
    use = {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": transform}}
    file.add(
        "materials",
        pbrMetallicRoughness={"baseColorTexture": use, "baseColorFactor": [1, 1, 0, 1], "roughnessFactor": 0.5},
        normalTexture={"index": 1, "scale": 2},
        emissiveFactor=[1, 0, 0],
        alphaMode="MASK",
        alphaCutoff=0.3,
        doubleSided=True,
        extensions={"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_ior": {"ior": 1.3}},
    )
    points = file.accessor(numbers.random((6, 3)), sparse=file.sparse([1, 4], numbers.random((2, 3))))
    file.json["bufferViews"][-1]["byteStride"] = 12
    full = file.primitive(
        points,
        [0, 1, 2, 3, 4, 5],
        NORMAL=numbers.random((6, 3)),
        TANGENT=numbers.random((6, 4)),
        TEXCOORD_0=numbers.random((6, 2)),
        TEXCOORD_1=numbers.random((6, 2)),
        COLOR_0=file.accessor([(1, 2, 3, 4)] * 6, "uint8", normalized=True),
        JOINTS_0=file.accessor([(0, 1, 0, 0)] * 6, "uint8"),
        WEIGHTS_0=[(0.5, 0.5, 0, 0)] * 6,
        targets=[{"POSITION": points, "NORMAL": points, "TANGENT": points}],
        material=0,
        mode=5,
    )
    file.mesh(full, file.primitive(points, [0, 2, 4], mode=6), file.primitive(points, mode=2), weights=[0.5])
    file.add("skins", joints=[1, 2], inverseBindMatrices=file.accessor([np.eye(4)] * 2))
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": points, "SCALE": points}}}
    file.node(mesh=0, skin=0, children=[1], name="body", weights=[1])
    file.node(children=[2], rotation=[0, 0.6, 0, 0.8], scale=[1, -2, 1], translation=[1, 2, 3])
    file.node(mesh=0, matrix=np.eye(4).ravel().tolist(), extensions=instancing)
    file.node(mesh=0, extensions={"KHR_node_visibility": {"visible": True}})
    file.add("scenes", nodes=[0, 3])
    file.animation(1, "rotation", [0, 1], numbers.random((2, 4)))
    file.animation(0, "weights", [0, 1], numbers.random(6), "CUBICSPLINE")
    file.animation(None, "/nodes/3/scale", [0, 1], numbers.random((2, 3)), "STEP")
    file.json["buffers"] = [{"byteLength": len(file.data)}]
    return file


def slots(value):
    """Each container within some JSON, with each of its keys."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def damaged(file, chance):
    file = copy.deepcopy(file)
    for _ in range(chance.choice([0, 1, 1, 2, 4])):
        (owner, key), (other, other_key) = chance.choices(list(slots(file.json)), k=2)
        kind = chance.random()
        if kind < 0.2:
            del owner[key]
        elif kind < 0.5 and type(owner[key]) is int:
            owner[key] += chance.choice([-2, -1, 1, 2])
        else:
            owner[key] = copy.deepcopy(other[other_key] if kind < 0.6 else chance.choice(VALUES))
    data = bytearray(file.glb())
    for _ in range(chance.choice([0, 0, 1, 8])):
        start = chance.randrange(len(data) - len(file.data) if chance.random() < 0.9 else 0, len(data))
        data[start : start + 2] = chance.choice([b"\xff\xff", b"\x80\x7f", b"\0\0", b"\x7f\x7f", chance.randbytes(2)])
    return bytes(data[: chance.randrange(len(data))] if chance.random() < 0.02 else data)


def outcome(data, path, time):
    report = Report(str(path))
    try:
        model = gltf.Model(data, Assets(str(path), None, report), report)
        objects, scene = model.objects(time), model.scene(time)
    except RasterError as error:
        assert str(error).startswith(str(path)) and str(error).isprintable(), error
        return "refused"
    finally:
        assert all(Path(file).is_relative_to(path.parent) for file in report.files)
        assert all(str(note).isprintable() for note in report.notes)
    assert len(objects[0].prototype.geometry.faces) == scene.instances.face_count
    for mesh in *objects, *scene.meshes:
        if mesh.prototype.marks:
            assert np.isfinite(mesh.bounds).all()
            continue
        geometry = mesh.geometry
        assert 0 <= mesh.faces.min() <= mesh.faces.max() < len(mesh.vertices) and mesh.faces.flags.c_contiguous
        assert 0 <= mesh.face_materials.min() <= mesh.face_materials.max() < len(mesh.materials)
        attributes = [item.values for item in (geometry.uvs, geometry.given_normals, mesh.prototype.colors) if item]
        for values in geometry.vertices, *attributes:
            assert len(values) == len(mesh.vertices) and np.isfinite(values).all() and values.flags.c_contiguous
    return "read"


def outcomes(outer, number):
    (folder := outer.resolve() / "inner").mkdir()
    for path in folder / "map.png", outer / "outside.png":
        Image.new("RGB", (2, 2)).save(path)
    file, chance = seed(), random.Random(number)
    (outer / "outside.bin").write_bytes(file.data)
    assert outcome(file.glb(), folder / "a.glb", 0.5) == "read"
    while True:
        yield outcome(damaged(file, chance), folder / "a.glb", chance.choice([None, 0.5]))


def test_damaged_files(tmp_path):
    counts = Counter(itertools.islice(outcomes(tmp_path, 0), 300))
    assert counts["read"] > 60 and counts["refused"] > 60


if __name__ == "__main__":
    warnings.simplefilter("error")
    end, number = time.process_time() + float(sys.argv[1]), random.randrange(10**9)
    print(f"seed {number}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        tried = itertools.takewhile(lambda _: time.process_time() < end, outcomes(Path(scratch), number))
        print(f"{dict(Counter(tried))}, no failure")
