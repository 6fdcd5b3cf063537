"""A batch loses nothing to a failure, a kill or another batch."""

import errno
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from threading import Event

import pytest
from PIL import Image
from samples import python, read, tree, until, write_model
from systems import needs_posix

import raster
from raster.frame import png
from raster.tools.batch import drafts

FOLDER = Path("out/a.obj")


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_model(Path("in/a.obj"))


def batch(models="in", output="out", **options):
    with ThreadPoolExecutor(1) as pool:
        usual = {"width": 16, "height": 16, "views": 2, "executor": pool, "report": print}
        return raster.batch(models, output, **usual | options)


def test_a_failure_keeps_the_earlier_outputs_and_their_record():
    batch(buffers=["color", "depth"])
    before = tree(Path("out"))
    assert "do not fit" in batch(buffers=["color", "depth"], depth_scale=1e9).failed["a.obj"]
    assert tree(Path("out")) == before
    assert batch(buffers=["color", "depth"]).skipped == ["a.obj"]


def test_a_disk_that_fills_at_the_last_view(monkeypatch):
    batch(views=3)
    before, calls, write = tree(Path("out")), count(), png.write

    def filling(*arguments, **options):
        if next(calls):
            raise OSError(errno.ENOSPC, "No space left on device")
        write(*arguments, **options)

    monkeypatch.setattr(png, "write", filling)
    assert batch(width=20).failed == {"a.obj": "No space left on device"}
    assert tree(Path("out")) == before


KILLED_AT_A_STEP = """
import itertools, os, sys, raster
from concurrent.futures import ThreadPoolExecutor
steps = itertools.count()
def hook(event, _):
    if event in ("os.rename", "os.remove") and next(steps) == int(sys.argv[1]):
        os._exit(9)
sys.addaudithook(hook)
raster.batch("in", "out", views=1, width=20, height=16, executor=ThreadPoolExecutor(1))
"""


def test_a_kill_at_any_step_leaves_the_old_outputs_or_the_new():
    batch(output="old"), batch(output="new", width=20, views=1)
    old, new, seen = tree(Path("old")), tree(Path("new")), []
    for step in count():
        shutil.rmtree("out", ignore_errors=True)
        shutil.copytree("old", "out")
        process = python("-c", KILLED_AT_A_STEP, step)
        assert process.communicate() == ("", "")
        if process.returncode == 0:
            break
        shown = {name: data for name, data in tree(Path("out")).items() if ".raster-" not in name}
        assert batch(depth_scale=1e9).failed  # it makes nothing, and only clears up
        seen.append(tree(Path("out")))
        assert seen[-1] == new or seen[-1] == shown == old
    assert (seen[0], seen[-1]) == (old, new)


def test_ctrl_c_among_the_moves_completes_them(monkeypatch):
    batch(), batch(output="new", width=20)
    calls, replace = count(), os.replace

    def interrupted(source, target):
        if Path(target).parent.name == "a.obj" and next(calls) == 1:
            raise KeyboardInterrupt
        replace(source, target)

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        batch(width=20)
    assert tree(Path("out")) == tree(Path("new"))


@pytest.mark.parametrize("width", [16, 40])
def test_a_second_batch_is_refused_unless_its_models_are_others(width):
    write_model(Path("in/b.obj"))

    def meanwhile(outcome):
        with pytest.raises(raster.RasterError, match=r"another batch is writing into .*out.* 1 of these.*a\.obj"):
            batch(width=width)
        assert batch("in/b.obj", width=width).rendered == ["b.obj"]

    assert batch("in/a.obj", report=meanwhile).rendered == ["a.obj"]
    assert sorted(os.listdir("out")) == ["a.obj", "b.obj"]
    assert read(FOLDER / "000.png").shape == (16, 16, 3)


def test_a_worker_that_outlives_its_batch_is_waited_for(monkeypatch):
    waiting = Event()
    monkeypatch.setattr("raster.tools.batch.job.Job._check_stop", lambda job: waiting.set())
    with ThreadPoolExecutor(1) as pool:
        with drafts.drafting(str(FOLDER), print) as theirs:
            Path(theirs, "000.png").write_text("theirs")
            ours = pool.submit(batch)
            assert waiting.wait(60)
            assert tree(Path(theirs)) == {"000.png": b"theirs"}
        assert ours.result().rendered == ["a.obj"]
    batch(output="alone")
    assert tree(Path("out")) == tree(Path("alone"))


def test_the_workers_of_a_killed_batch_stop_and_hold_no_lock():
    batch()
    before = tree(Path("out"))
    process = python("-m", "raster", "batch", "in", "-o", "out", "--views", 1500, "--size", 200, "-j", 1)
    until((FOLDER / drafts.DRAFTS / "0000.png").exists)
    process.kill()
    assert batch().skipped == ["a.obj"]
    assert (process.communicate(timeout=60), tree(Path("out"))) == (("", ""), before)


@needs_posix
def test_a_file_system_with_no_locks(monkeypatch):
    def flock(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", flock)
    with pytest.warns(raster.RasterWarning, match="has no locks"):
        assert batch().rendered == ["a.obj"]


@pytest.mark.parametrize("name", ["000.png", "002.png", "done.json"])
def test_a_write_protected_output_fails_its_model_whole(name):
    batch(views=3)
    (FOLDER / name).chmod(0o444)
    before = tree(Path("out"))
    assert f"{name}: permission denied" in batch(width=20).failed["a.obj"]
    assert tree(Path("out")) == before


def test_a_file_that_the_model_only_names_is_kept():
    write_model(Path("in/a.obj"), before="mtllib a.mtl\n")
    Path("in/a.mtl").write_text("newmtl m\nmap_Ka ../out/a.obj/001.png\n")
    FOLDER.mkdir(parents=True)
    Image.new("RGB", (1, 1)).save(FOLDER / "001.png")
    assert "one of the inputs" in batch().failed["a.obj"]
    assert os.listdir(FOLDER) == ["001.png"] and read(FOLDER / "001.png").shape == (1, 1, 3)


@pytest.mark.parametrize("painted_over", [False, True])
@pytest.mark.parametrize("faces", ["", "usemtl m\nf 1 2 3\n"], ids=["damaged", "whole"])
def test_a_file_that_another_model_names_is_kept(painted_over, faces):
    if painted_over:
        batch()
    Path("in/b.obj").write_text("mtllib b.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n" + faces)
    Path("in/b.mtl").write_text("newmtl m\nmap_Ka ../out/a.obj/001.png\n")
    FOLDER.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (1, 1)).save(FOLDER / "001.png")
    before = tree(FOLDER)
    assert "one of the inputs" in batch(width=20).failed["a.obj"]
    assert tree(FOLDER) == before


def test_an_output_that_another_model_was_rendered_with_is_kept():
    batch(root=".")
    Path("in/b.obj").write_text("mtllib b.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    Path("in/b.mtl").write_text("newmtl m\nmap_Kd ../out/a.obj/001.png\n")
    assert batch(root=".").rendered == ["b.obj"]
    before = tree(FOLDER)
    assert "one of the inputs" in batch(root=".", views=1).failed["a.obj"]
    assert tree(FOLDER) == before
    Path("in/b.mtl").write_text("newmtl m\n")
    assert batch(root=".", views=1).rendered == ["a.obj", "b.obj"]


def test_a_rerun_reads_each_model_once(monkeypatch):
    write_model(Path("in/b.obj"))
    batch()
    models, read_into = [], raster.formats.read_into

    def counting(report, *arguments, **options):
        models.append(Path(report.model).name)
        return read_into(report, *arguments, **options)

    monkeypatch.setattr(raster.formats, "read_into", counting)
    assert batch(width=20).rendered == models == ["a.obj", "b.obj"]


@needs_posix
def test_links_and_permissions_of_outputs_are_kept():
    batch()
    (FOLDER / "000.png").rename("elsewhere.png")
    (FOLDER / "000.png").symlink_to("../../elsewhere.png")
    (FOLDER / "001.png").chmod(0o600)
    batch(width=20)
    assert read("elsewhere.png").shape == (16, 20, 3) and (FOLDER / "001.png").stat().st_mode & 0o777 == 0o600


def test_the_folder_of_a_run_that_release_0_1_left_unfinished():
    FOLDER.mkdir(parents=True)
    record = {"options": "unfinished", "inputs": {}, "outputs": {"000.npz": None, "000.png": None}}
    (FOLDER / "done.json").write_text(json.dumps(record))
    for name in ("000.npz", "mine.npz"):
        (FOLDER / name).touch()
    assert batch(views=1).rendered == ["a.obj"]
    assert set(tree(FOLDER)) == {"000.png", "000.json", "transforms.json", "done.json", "mine.npz"}
