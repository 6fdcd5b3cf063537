import json
import multiprocessing
import os
import signal
import sys
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from PIL import Image
from samples import python, read, tree, write_model
from systems import LINKS, WINDOWS, needs_posix

import raster
from raster.tools.batch import executors, local
from raster.tools.batch.finding import find
from raster.tools.batch.fingerprints import fingerprint
from raster.tools.batch.job import Job

NAMES = ["a/model.obj", "b/c/model.obj", "b/model.OBJ"]
forking = pytest.mark.skipif(not local.can_fork(), reason="workers are not forked here")


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, name in enumerate(NAMES):
        write_model(Path("in", name), height=1 + number)


def batch(output="out", **options):
    return raster.batch("in", output, **{"width": 24, "height": 16, "views": 2} | options)


def test_outputs_mirror_the_input_and_match_their_cameras():
    assert batch(buffers=["color", "face_id"], depth_scale=100, shading="flat").rendered == NAMES
    files = [f"{view}.{end}" for view in ("000", "001") for end in ("png", "json", "npz", "depth.png")]
    assert set(tree(Path("out"))) == {
        f"{name}/{file}" for name in NAMES for file in [*files, "done.json", "transforms.json"]
    }
    for name in NAMES:
        folder = Path("out", name)
        facts = json.loads((folder / "001.json").read_text())
        camera = raster.Camera.from_opencv(facts["K"], facts["R"], facts["t"], size=facts["size"])
        frame = raster.render(Path("in", name), raster.Camera.orbit(210), width=24, height=16, shading="flat")
        assert np.array_equal(read(folder / "001.png"), frame.color)
        assert np.abs(read(folder / "001.depth.png") / facts["depth_scale"] - frame.depth).max() < 0.00501
        with np.load(folder / "001.npz") as arrays:
            assert np.array_equal(arrays["face_id"], raster.render(Path("in", name), camera).face_id)


def test_finding(tmp_path):
    for name in ("in/._model.obj", "in/.git/x.obj", "in/notes.txt", "odd[1]/x.obj"):
        write_model(Path(name))
    if LINKS:
        os.symlink(tmp_path / "in", "in/a/loop")
    assert find("in") == (str(tmp_path / "in"), NAMES)
    in_capitals = ["model.OBJ"] if WINDOWS else []  # whose patterns ignore case
    assert find("in/b/**/*.obj") == (str(tmp_path / "in/b"), ["c/model.obj", *in_capitals])
    assert find("in/[b]") == (str(tmp_path / "in"), NAMES[1:])
    assert find(["in/a/model.obj", Path("in/b/c"), "in/a/model.obj"]) == (str(tmp_path / "in"), NAMES[:2])
    assert find("odd[1]")[1] == ["x.obj"]
    with pytest.raises(raster.RasterError, match="no models"):
        find("in/*.stl")
    with pytest.raises(FileNotFoundError):
        find("nowhere")


def test_each_model_is_loaded_once(monkeypatch):
    loaded, real = [], raster.formats.read_into
    monkeypatch.setattr(
        raster.formats, "read_into", lambda path, **options: loaded.append(path) or real(path, **options)
    )
    with ThreadPoolExecutor(1) as pool:
        batch(views="axes", executor=pool)
    assert len(loaded) == 3


def test_a_rerun_redoes_just_what_changed():
    batch()
    before = {path: path.stat().st_ino for path in Path("out").rglob("*")}
    os.utime("in/a/model.obj", (1, 1))
    assert batch(workers=1, threads=2).skipped == NAMES
    assert before == {path: path.stat().st_ino for path in Path("out").rglob("*")}
    write_model(Path("in/a/model.obj"), height=7)  # the same size and time
    os.utime("in/a/model.obj", (1, 1))
    assert batch().rendered == NAMES[:1]
    Path("out/b/c/model.obj/001.png").unlink()
    Path("out/b/model.OBJ/done.json").write_text("[")
    assert batch().rendered == NAMES[1:]
    assert batch(force=True).rendered == NAMES
    batch("fresh")
    assert tree(Path("out")) == tree(Path("fresh"))


def lit_by(level):
    return {"illumination": lambda surface, to_light: (level, 0)}


@pytest.mark.parametrize(
    "options",
    [
        lambda x: {"width": 20 + x},
        lambda x: {"views": [raster.Camera.orbit(x)]},
        lambda x: {"lights": [raster.AmbientLight(x / 4)]},
        lambda x: {"material": raster.Material(diffuse_map=np.full((2, 2), x, np.uint8))},
        lambda x: {"background": np.full((16, 24, 3), x, np.uint8)},
        lambda x: {"crease_angle": x, "up": "z"},
        lit_by,
    ],
)
def test_other_options_are_other_work(options):
    assert [len(batch(**options(x)).rendered) for x in (1, 1, 2)] == [3, 0, 3]


def test_materials_and_textures_are_inputs_even_when_missing():
    write_model(Path("in/a/model.obj"), before="mtllib m.mtl\nusemtl m\n")
    assert "m.mtl" in batch().warnings["a/model.obj"][0]
    Path("in/a/m.mtl").write_text("newmtl m\nmap_Kd t.png\n")
    assert batch().rendered == NAMES[:1]
    for color in ("red", "blue"):
        Image.new("RGB", (2, 2), color).save("in/a/t.png")
        assert [batch().rendered, batch().rendered] == [NAMES[:1], []]


def test_stale_outputs_go_and_other_files_stay():
    batch(views=3)
    folder = Path("out/a/model.obj")
    for name in ("notes.txt", ".raster-0123456789abcdef.tmp"):
        (folder / name).touch()
    record = json.loads((folder / "done.json").read_text())
    record["outputs"]["../../../in/a/model.obj"] = 1
    (folder / "done.json").write_text(json.dumps(record))
    batch(views=1, format="jpg")
    assert set(tree(folder)) == {"000.jpg", "000.json", "transforms.json", "done.json", "notes.txt"}
    assert Path("in/a/model.obj").exists()


def test_bad_models_are_reported_and_the_rest_go_on():
    Path("in/a/bad.obj").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    if hasattr(os, "mkfifo"):
        os.symlink("nowhere.obj", "in/a/gone.obj")
        os.mkfifo("in/a/pipe.obj")
    bad = ["a/bad.obj", "a/gone.obj", "a/pipe.obj"] if hasattr(os, "mkfifo") else ["a/bad.obj"]
    with pytest.warns(raster.RasterWarning, match=f"{len(bad)} of {len(bad) + 3} models failed"):
        result = batch()
    assert (result.rendered, list(result.failed)) == (NAMES, bad)
    assert os.listdir("out/a") == ["model.obj"]


@pytest.mark.parametrize(
    "options",
    [
        {"shading": "toon"},
        {"colour": "red"},
        {"width": 0},
        {"buffers": []},
        {"format": "jpg", "background": None},
        {"views": {"../x": raster.Camera.orbit()}},
        {"views": {"done": raster.Camera.orbit()}},
        {"workers": 0},
        {"threads": 0},
        {"workers": 2, "scheduler": "tcp://127.0.0.1:1"},
        {"crease_angle": -1},
        {"root": "nowhere"},
        {"output": "in"},
        {"output": "in/a/model.obj"},
    ],
    ids=str,
)
def test_bad_options_are_refused_before_any_work(options):
    with pytest.raises(raster.RasterError):
        batch(**options)
    assert not Path("out").exists()


def test_every_executor_gives_the_same_bytes(monkeypatch):
    options = {"buffers": ["color", "depth"], "shadows": True}
    batch(**options)
    with ThreadPoolExecutor(3) as threads, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        batch("threads", executor=threads, **options)
        batch("processes", executor=processes, **options)
    monkeypatch.setattr(local, "can_fork", lambda: False)
    batch("no fork", **options)
    assert tree(Path("out")) == tree(Path("threads")) == tree(Path("processes")) == tree(Path("no fork"))


def test_only_a_window_of_models_is_submitted():
    class Lagging(Executor):
        """Finishes a model only when three are waiting."""

        def __init__(self):
            self.futures = []

        def submit(self, job, model):
            self.futures.append(Future())
            if model >= 2:
                self.futures[model - 2].set_result(model - 2)
            return self.futures[-1]

    executor = Lagging()
    stream = executors.outcomes(None, range(10**9), executor, window=3)
    assert [next(stream) for _ in range(5)] == [0, 1, 2, 3, 4]
    stream.close()
    assert [future.cancelled() for future in executor.futures] == [False] * 5 + [True] * 2


@forking
def test_a_killed_worker_fails_only_its_own_model(monkeypatch):
    real = Job.__call__

    def dying(job, model):
        return os.kill(os.getpid(), signal.SIGKILL) if model == NAMES[0] else real(job, model)

    monkeypatch.setattr(Job, "__call__", dying)
    result = batch(workers=1, report=print)
    assert result.rendered == NAMES[1:]
    assert "signal 9" in result.failed[NAMES[0]]
    assert not multiprocessing.active_children()


@needs_posix
@pytest.mark.parametrize("repeated", [False, True])
def test_ctrl_c_is_quiet_and_leaves_whole_files(repeated):
    Path("in/a/bad.obj").write_text("f 1 2 3")
    process = python("-m", "raster", "batch", "in", "-o", "out", "--views", 5000, "--size", 1000, "--workers", 1)
    assert "bad.obj" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    while repeated and process.poll() is None:
        process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=20), process.returncode) == (("", ""), 130)
    assert all(read(path).shape == (1000, 1000, 3) for path in Path("out").rglob("*.png"))
    assert not list(Path("out").rglob(".raster-*"))


@pytest.mark.parametrize("stored", ["wood.png", "Textures/WOOD.png", "X/wood.png", "../Images/wood.png"])
def test_a_texture_that_appears_under_another_spelling_is_a_change(stored):
    Path("in/a/model.obj").write_text("mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n")
    Path("in/a/m.mtl").write_text("newmtl m\nmap_Kd C:\\x\\Wood.PNG\n")
    batch()
    assert batch().skipped == NAMES
    Path("in/a", stored).parent.mkdir(exist_ok=True)
    Image.new("RGB", (1, 1), "red").save(Path("in/a", stored))
    result = batch()
    assert (result.rendered, result.warnings) == (NAMES[:1], {})
    assert batch().skipped == NAMES


def test_spelling_out_a_default_redoes_nothing():
    batch()
    assert batch(shading="phong", samples=4, shadows=False).skipped == NAMES


@pytest.mark.parametrize(
    "source",
    [
        "W = [%d]\ndef model(s, l): return W[0], 0",
        "W = {1: %d}\ndef model(s, l): return W[1], 0",
        "W = np.float32(%d)\ndef model(s, l): return (lambda: W)(), 0",
        "def helper(): return %d\ndef model(s, l): return helper(), 0",
        "def general(s, l, k): return %d, 0\nmodel = partial(general, k=1)",
        "class Model:\n def __call__(self, s, l): return %d, 0\nmodel = Model()",
        "class Model:\n def light(self, s, l): return %d, 0\nmodel = Model().light",
    ],
)
def test_an_illumination_model_is_known_by_what_it_computes(source, monkeypatch):
    def known(number):
        module = ModuleType("script")
        monkeypatch.setitem(sys.modules, "script", module)
        exec(f"import numpy as np\nfrom functools import partial\n{source % number}", vars(module))
        return fingerprint(module.model)

    assert known(1) == known(1) != known(2)


def test_a_camera_is_refused_with_what_to_give_instead():
    with pytest.raises(raster.RasterError, match="takes views="):
        batch(camera=raster.Camera.orbit())
    with pytest.raises(raster.RasterError, match="takes azimuth"):
        raster.turntable("in/a/model.obj", camera=raster.Camera.orbit())
