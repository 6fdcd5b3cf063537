"""What Windows does differently. Most of it is checked on every system, by pretending."""

import errno
import os
from threading import Timer

import pytest
from samples import square, write_model
from systems import needs_windows

import raster
from raster._util import files, system


@pytest.fixture
def as_windows(monkeypatch):
    monkeypatch.setattr(system, "WINDOWS", True)


@pytest.mark.parametrize("name", ["aux.png", "NUL.x.png", "com1 .png", "a:b.png", "a?.png"])
def test_a_name_that_windows_reserves_is_refused(as_windows, tmp_path, name):
    with pytest.raises(raster.RasterError, match="Windows allows no file"):
        square().save(f"{tmp_path}/{name}")
    square().save(tmp_path / "auxiliary.com1.png")
    assert os.listdir(tmp_path) == ["auxiliary.com1.png"]


def test_a_view_is_not_named_as_a_device(as_windows, tmp_path):
    with pytest.raises(raster.RasterError, match="cannot be named 'aux'"):
        raster.batch(write_model(tmp_path / "a.obj"), tmp_path / "out", views={"aux": raster.Camera.orbit()})


@pytest.mark.parametrize(
    ("path", "remote"),
    [
        (r"\\other\share\a.png", True),
        ("//other/share/a.png", True),
        (r"/\other\share\a.png", True),
        (r"\\?\UNC\other\share\a.png", True),
        (r"\??\UNC\other\share\a.png", True),
        (r"\\.\pipe\a", True),
        (r"\\ours\elsewhere\a.png", True),
        ("//OURS/share/textures/a.png", False),
        (r"C:\textures\a.png", False),
        (r"\textures\a.png", False),
    ],
)
def test_only_the_models_own_share_is_near(as_windows, path, remote):
    assert system.is_remote(path, [r"\\ours\share\models", ""]) == remote


def test_the_system_is_never_asked_about_a_share_that_a_model_names(as_windows, tmp_path, monkeypatch):
    def guarded(real):
        def ask(path, *arguments, **options):
            assert not str(path).replace("\\", "/").startswith("//")
            return real(path, *arguments, **options)

        return ask

    (tmp_path / "m.mtl").write_text("newmtl m\nmap_Kd //other/share/a.png\nbump \\\\other\\share\\b.png\n")
    model = write_model(tmp_path / "a.obj", before="mtllib m.mtl\nusemtl m\n")
    for name in ("realpath", "isfile", "isdir", "lexists"):
        monkeypatch.setattr(os.path, name, guarded(getattr(os.path, name)))
    with pytest.warns(raster.RasterWarning, match="outside the folders"):
        raster.load(model)


def test_a_file_that_is_open_for_a_moment_is_replaced(as_windows):
    refusals = [PermissionError(errno.EACCES, "Access is denied")] * 3

    def replace():
        if refusals:
            raise refusals.pop()
        return "done"

    assert system.patiently(replace) == "done"


@needs_windows
def test_replacing_a_file_that_another_program_holds(tmp_path, monkeypatch):
    (path := tmp_path / "a.png").write_bytes(b"old")
    with open(path, "rb") as held:
        monkeypatch.setattr(system, "SHARING_SECONDS", 0.1)
        with pytest.raises(PermissionError, match=r"another program has it open.*a\.png"):
            square().save(path)
        assert (os.listdir(tmp_path), path.read_bytes()) == (["a.png"], b"old")
        monkeypatch.setattr(system, "SHARING_SECONDS", 60)
        Timer(0.2, held.close).start()
        square().save(path)
    assert path.read_bytes().startswith(b"\x89PNG")


def test_files_with_no_numbers_are_told_apart(monkeypatch):
    monkeypatch.setattr(os, "stat", lambda *_, **__: os.stat_result((0,) * 10))
    identities = [files.identity(name) for name in ("a", "./a", "b")]
    monkeypatch.undo()
    assert identities[0] == identities[1] != identities[2]
