"""Which files a model finds, and which it may not read."""

import os
import subprocess
import sys

import pytest
from systems import needs_links

import raster
from raster.formats import read

BODY = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"


@pytest.fixture
def texture(write):
    """The texture that a name gives, and the report."""

    def texture(name, library="a.mtl", **options):
        write(library, f"newmtl m\nmap_Kd {name}\n")
        mesh, report = read(write("a.obj", f"mtllib {library}\n{BODY}"), **options)
        return mesh.materials[0].diffuse_map, report

    return texture


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        (".\\sub\\wood.png", "sub/wood.png"),
        ("C:\\Users\\me\\wood.png", "wood.png"),
        ("D:sub\\wood.png", "sub/wood.png"),
        ("/sub/wood.png", "sub/wood.png"),
        ("/home/me/work/wood.png", "Textures/wood.png"),
        ("../../elsewhere/wood.png", "wood.png"),
        ('"old wood.png"', "old wood.png"),
        ("SUB\\Wood.PNG", "sub/wood.png"),
        ("wood #2.png", "wood #2.png"),
        ("дерево/木.png", "Дерево/木.png"),
        ("cafe\u0301.png", "caf\xe9.png"),
        ("../images/wood.png", "../images/wood.png"),
        ("..\\sourceimages\\deep\\wood.png", "../SourceImages/deep/wood.png"),
        ("wood.png", "../textures/wood.png"),
        ("file:///C:/work/wood.png", "wood.png"),
    ],
)
def test_names_as_exporters_write_them(texture, write, name, stored):
    path = write(stored, [[0]])
    found, report = texture(name)
    assert os.path.samefile(found.path, path) and not report.notes


def test_the_order_of_the_search(texture, write):
    paths = [write(name, [[0]]) for name in ("lib/sub/a.png", "sub/a.png", "lib/a.png", "a.png", "lib/sub/A.PNG")]
    if paths[0].samefile(paths[-1]):  # the file system ignores case
        paths.pop()
    for path in paths:
        assert os.path.samefile(texture("sub/a.png", "lib/a.mtl")[0].path, path)
        path.unlink()


@pytest.mark.parametrize("stored", ["../private.png", "../private/a.png", "../model2/a.png", "../textures.png"])
@pytest.mark.parametrize("absolute", [False, True])
def test_a_file_outside_needs_root(texture, write, tmp_path, stored, absolute):
    path = write(stored, [[0]]).resolve()
    name = path if absolute else stored
    found, report = texture(name)
    assert found is None and "root=" in str(report.warnings[0]) and str(path) not in report.files + report.missing
    assert os.path.samefile(texture(name, root=tmp_path)[0].path, path)
    path.unlink()
    assert texture(name)[1].notes == report.notes  # the warning does not tell what exists out there


def test_root_replaces_the_usual_folders(texture, write, tmp_path):
    write("../images/a.png", [[0]])
    found, report = texture("../images/a.png", root=tmp_path / "model")
    assert found is None and "root=" in str(report.warnings[0])


@pytest.mark.parametrize(
    ("link", "name"), [("a.png", "a.png"), ("sub", "sub/a.png"), ("../textures", "../textures/a.png")]
)
@needs_links
def test_links_do_not_lead_outside(texture, write, tmp_path, link, name):
    private = write("../private/a.png", [[0]]).resolve()
    (tmp_path / "model" / link).symlink_to(private if link == name else private.parent)
    found, report = texture(name)
    assert found is None and "root=" in str(report.warnings[0])


def test_a_library_outside_is_not_read(write):
    write("../private.mtl", "newmtl m\n")
    _, report = read(write("a.obj", f"mtllib ../private.mtl\n{BODY}"))
    assert "root=" in str(report.warnings[0]) and len(report.files) == 1


@needs_links
def test_a_linked_model_finds_the_files_beside_its_target(write, tmp_path):
    write("a.mtl", "newmtl m\nNs 7\n")
    (tmp_path / "links").mkdir()
    (tmp_path / "links/b.obj").symlink_to(write("a.obj", f"mtllib a.mtl\n{BODY}"))
    assert raster.load(tmp_path / "links/b.obj").materials[0].shininess == 7


def test_only_regular_files_are_opened(texture, write):
    folder = write("folder.png/keep", "").parent.parent
    if hasattr(os, "mkfifo"):
        os.mkfifo(folder / "pipe.png")
        (folder / "loop.png").symlink_to("loop.png")
    for name in ("pipe.png", "folder.png", "loop.png", "nul", "con.png", "x" * 300, "x/" * 3000):
        found, report = texture(name)
        assert found is None and len(report.warnings) == 1


def test_a_url_is_not_opened(texture, write):
    found, report = texture(write("../private.png", [[0]]).resolve().as_uri())
    assert found is None and "URLs are never opened" in str(report.warnings[0])


def test_the_report_lists_what_was_read_and_what_would_have_been(texture, write, tmp_path):
    folder = tmp_path.resolve() / "model"
    report = texture("sub/a.png")[1]
    assert report.files == [str(folder / "a.obj"), str(folder / "a.mtl")]
    assert {str(folder / "sub/a.png"), str(folder / "a.png")} <= set(report.missing)
    write("sub/a.png", [[0]])
    report = texture("sub/a.png")[1]
    assert report.files[2:] == [str(folder / "sub/a.png")] and not report.missing


def test_a_relative_path(write, monkeypatch):
    write("a.mtl", "newmtl m\nNs 7\n")
    monkeypatch.chdir(write("a.obj", f"mtllib a.mtl\n{BODY}").parent)
    assert raster.load("a.obj").materials[0].shininess == 7


def test_names_in_any_script_are_found_in_an_ascii_locale(write):
    write("Дерево.png", [[0]])
    write("模型.mtl", "newmtl m\nmap_Kd дерево.png\n")
    script = "import raster, sys; assert raster.load(sys.argv[1]).materials[0].diffuse_map"
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", script, write("模型.obj", BODY)], env=ascii_only, check=True)


def test_the_models_of_a_folder_share_its_listing_until_it_changes(write, monkeypatch):
    models = [write(f"{number}.obj", f"mtllib Lost.mtl\n{BODY}") for number in range(5)]
    listed, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: listed.append(folder) or listdir(folder))
    monkeypatch.setattr("raster.formats.spelling.SETTLED_SECONDS", -1)
    assert all(read(model)[1].warnings for model in models)
    assert listed.count(str(models[0].parent)) == 1
    write("lost.mtl", "newmtl m\n")
    os.utime(models[0].parent, (1, 1))  # as unpacking an archive does
    assert not read(models[0])[1].warnings
