import gzip
import json
import os
import shlex
import time
import warnings
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import SPHERE, python, read, square, tree, write_model
from systems import LINKS, WINDOWS, needs_posix

import raster
from raster import Camera
from raster.cli import COMMANDS, main, outputs
from raster.cli.parser import Parser


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a line in a folder that holds t.obj, and gives the status, the output and the lines of errors."""
    monkeypatch.chdir(tmp_path)
    write_model(Path("t.obj"), height=2)

    def run(line):
        status = main(shlex.split(line))
        output, errors = capsys.readouterr()
        return status, output, errors.splitlines()

    return run


def test_as_a_module_it_imports_only_what_it_runs(tmp_path):
    output, imports = python("-X", "importtime", "-m", "raster", "--version").communicate()
    assert output == f"raster {raster.__version__}\n"
    assert "numpy" not in imports
    process = python("-X", "importtime", "-m", "raster", "render", SPHERE, "-o", tmp_path / "a.png")
    imports = process.communicate()[1]
    assert process.returncode == 0
    assert not [name for name in ("tqdm", "batching", "comparing", "trimesh", "multiprocessing") if name in imports]


def test_metal_under_a_sky(command):
    Image.fromarray(np.arange(32, dtype=np.uint8).reshape(4, 8) * 8).save("sky.png")
    line = "--size 24 --metallic 1 --roughness 0.2 --environment sky.png --environment-rotation 30 --tone neutral"
    sky = raster.EnvironmentLight("sky.png", rotation=30)
    mesh = raster.load("t.obj").with_terms(metallic=1, roughness=0.2)
    expected = raster.render(mesh, width=24, height=24, lights=[sky], background=sky, tone="neutral").color
    for name, output in ("render", "a.png"), ("batch", "out"):
        assert command(f"{name} t.obj {line} --background environment -o {output}")[0] == 0
    for path in "a.png", next(Path("out").rglob("*.png")):
        assert np.array_equal(read(path, "RGB"), expected)
    assert "one of the inputs" in command(f"render t.obj {line} -o sky.png")[2][0]


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_help(command, name):
    status, output, _ = command(f"{name} --help")
    assert status == 0
    assert output.startswith(f"usage: raster {name}")


@pytest.mark.parametrize("name", COMMANDS)
def test_help_explains_every_option_and_its_examples_parse(name):
    module, parser = import_module(f"raster.cli.{name}"), Parser()
    module.configure(parser)
    assert all(action.help for action in parser._actions)
    assert all(parser.parse_known_args(shlex.split(example))[1] == [] for example in module.EXAMPLES)


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("render", "png"),
        ("trace", "png"),
        ("sheet", "png"),
        ("turntable --frames 2", "gif"),
        ("radiosity --patches 4 --samples 4 --refinements 0", "png"),
    ],
)
def test_an_output_with_no_name_replaces_nothing(command, line, kind):
    line, stem = f"{line} --size 16 in/a%03d.obj.GZ", f"a%03d-{line.split()[0]}"
    Path("in").mkdir()
    Path("in/a%03d.obj.GZ").write_bytes(gzip.compress(Path("t.obj").read_bytes()))
    Path(f"given.{kind}").write_text("old")
    assert command(f"{line} -o given.{kind}")[::2] == (0, [])
    Path(f"{stem}-2.{kind}").write_text("mine")
    Path(f"{stem}-3.{kind}").mkdir()
    expected = tree(Path())
    for name in f"{stem}.{kind}", f"{stem}-4.{kind}":
        status, output, errors = command(line)
        assert (status, output.split()[-1], errors) == (0, name, [])
        expected[name] = expected[f"given.{kind}"]
    assert tree(Path()) == expected


def test_a_name_that_is_taken_during_the_work_is_passed_over(command):
    def write(path):
        Path("t-render.png").write_text("another command's")
        Path(path).write_text("ours")

    assert outputs.save_new(write, "t.obj", "-render.png") == "t-render-2.png"
    assert Path("t-render.png").read_text() == "another command's"


def test_a_background_file_wins_over_the_hex_that_it_spells(command):
    Image.new("RGB", (6, 4), "red").save("facade", "PNG")
    assert command("render t.obj -o a.png --background facade") == (0, "", [])
    assert read("a.png")[0, 0].tolist() == [255, 0, 0]


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("", {}),
        (
            "--shading gouraud --illumination phong --samples 1",
            {"shading": "gouraud", "illumination": "phong", "samples": 1},
        ),
        ("--ground --threads 1", {"ground": True}),
        ("--wireframe --wire-color red --wire-width 2", {"wireframe": True, "wire_color": "red", "wire_width": 2}),
        (
            "--wireframe --wire-color 00F --background 102030",
            {"wireframe": True, "wire_color": "blue", "background": "#102030"},
        ),
        ("--color ff0000 --specular 0", {"mesh": lambda mesh: mesh.with_material(raster.Material(diffuse="red"))}),
        ("--cull front --encoding linear", {"cull": "front", "encoding": "linear"}),
        ("--smooth --screen-linear", {"mesh": lambda mesh: mesh.smoothed(), "perspective_correct": False}),
        ("--up z", {"mesh": lambda mesh: raster.load("t.obj", up="z")}),
        ("--color red --specular 0", {"mesh": lambda mesh: mesh.with_material(raster.Material(diffuse="red"))}),
        ("--azimuth -40 --elevation -1e1 --fov 50", {"camera": Camera.orbit(-40, -10, fov=50)}),
        ("--eye -3 1 4 --target 0 1 0", {"camera": Camera.look_at((-3, 1, 4), (0, 1, 0))}),
        ("--eye 0 6 0 --target 0 0 0", {"camera": Camera.look_at((0, 6, 0), (0, 0, 0), up=(0, 0, -1))}),
        ("--background transparent", {"background": None}),
        ("--light 1 2 3 --ambient 0.3", {"lights": [raster.AmbientLight(0.3), raster.DirectionalLight((1, 2, 3))]}),
    ],
)
def test_render_is_the_library_call(command, line, options):
    assert command(f"render t.obj -o a.png --size 48x36 {line}") == (0, "", [])
    options = dict(options)
    mesh = options.pop("mesh", lambda mesh: mesh)(raster.load("t.obj"))
    scene = raster.Scene(mesh, lights=options.pop("lights", None), background=options.pop("background", "white"))
    assert np.array_equal(read("a.png"), raster.render(scene, width=48, height=36, **options).to_image())


def test_an_orthographic_view_keeps_proportions(command):
    command("render t.obj -o a.npz --size 200x300 --orthographic --azimuth 0 --elevation 0 --buffers mask")
    with np.load("a.npz") as arrays:
        rows, columns = np.nonzero(arrays["mask"])
    assert np.ptp(rows) == pytest.approx(2 * np.ptp(columns), abs=3)
    assert 0 < columns.min() < columns.max() < 199


def test_measurements(command):
    command("render t.obj -o a.png --size 32 --show normal --depth d.png --depth-scale 50 --npz b.npz --buffers depth")
    frame = raster.render("t.obj", width=32, height=32)
    assert np.array_equal(read("a.png"), frame.to_image("normal"))
    assert np.array_equal(read("d.png"), np.rint(50 * frame.depth.astype(float)))
    with np.load("b.npz") as arrays:
        assert np.array_equal(arrays["depth"], frame.depth)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("paint", "invalid choice"),
        ("batch t.obj", "required: -o"),
        ("rendr t.obj", "did you mean 'render'?"),
        ("t.obj", "did you mean 'raster render t.obj'?"),
        ("--verison", "did you mean --version?"),
        ("render --colour red t.obj", "no option --colour; did you mean --color?"),
        ("render t.obj --azimut=-3", "did you mean --azimuth?"),
        ("render t.obj --ortho", "did you mean --orthographic?"),
        ("render t.obj -size 8", "did you mean --size?"),
        ("render t.obj --width 8", "did you mean --size?"),
        ("render t.obj --xyzzy", "no option --xyzzy (see 'raster render --help')"),
        ("render t.obj --method path", "it is an option of trace"),
        ("render t.obj --shading goraud", "did you mean 'gouraud'?"),
        ("batch t.obj --ouput out", "did you mean --output?"),
        ("compare t.obj --mode a --mode 'b: --shadow'", "did you mean --shadows?"),
        ("render t.obj --color ff000", "not an opaque colour"),
        ("render gone.obj", "gone.obj: No such file"),
        ("turntable t.obj --size 256 --frames 9000", "past the limit"),
        ("render gone.obj -o old.png", "gone.obj: No such file"),
        ("render 'a\nb\x1b.obj' -o old.png", r"a\nb\x1b.obj"),
        ("render photo.png -o old.png", "photo.png"),
        ("render gone.obj -o a.xyz", "must end in"),
        ("render gone.obj -o nowhere/a.png", "no folder nowhere"),
        ("render gone.obj -o .", "is a folder"),
        ("render gone.obj -o a.jpg --background transparent", "no transparency"),
        ("render gone.obj -o old.png --depth d.jpg", "must end in .png"),
        ("render gone.obj -o old.png --buffers depth", "needs --npz"),
        ("render t.obj -o old.png --depth ./old.png", "two outputs"),
        ("render t.obj -o old.png --depth d.png --depth-scale 1e6", "do not fit"),
        ("render t.obj -o old.png --size 0x5", "width"),
        ("render t.obj -o old.png --size 30000x30000", "past the limit"),
        ("render t.obj -o old.png --size big", "WIDTHxHEIGHT"),
        ("render t.obj -o old.png --fov nan", "fov"),
        ("render t.obj -o old.png --eye 1 1 1 --azimuth 3", "give one of them"),
        ("render t.obj -o old.png --background blurple", "blurple"),
        ("render t.obj -o photo.png --background photo.png", "one of the inputs"),
        ("render textured.obj -o link.png", "one of the inputs"),
        ("compare textured.obj -o photo.png", "one of the inputs"),
        ("compare t.obj --modes phong", "two or more"),
        ("compare t.obj --mode a", "two or more"),
        ("compare t.obj --mode a --mode a", "label of its own"),
        ("compare t.obj --mode a --mode 'b: --toon'", "a mode has no --toon"),
        ("compare t.obj --mode a --mode 'b: toon'", "LABEL: OPTIONS"),
        ("compare t.obj --mode a --mode 'b: --cull all'", "invalid choice"),
        ("compare t.obj --frames 3 -o a.png", "only for a .gif"),
        ("diff . photo.png", "two images or two folders"),
        ("diff . . -o a.png", "must end in .html"),
        ("turntable textured.obj -o photo.png", "one of the inputs"),
        ("turntable gone.obj -o a.mp4", "must end in"),
        ("sheet textured.obj t.obj -o photo.png", "one of the inputs"),
        ("sheet t.obj -o old.png --views 9999", "past the limit"),
        ("diff photo.png link.png -o photo.png", "one of the inputs"),
        ("diff photo.png old.png", "cannot be read as an image"),
        ("batch . -o out --views cube", "views must be"),
    ],
)
def test_a_refusal_is_one_line_and_changes_no_file(command, line, cause):
    Path("old.png").write_text("old")
    square().save("photo.png")
    (os.symlink if LINKS else os.link)("photo.png", "link.png")
    write_model(Path("textured.obj"), before="mtllib m.mtl\nusemtl m\n")
    Path("m.mtl").write_text("newmtl m\nmap_Kd photo.png\n")
    before = tree(Path())
    status, output, errors = command(line)
    assert (status, output) == (2, "")
    assert all(error.startswith("raster: warning: ") for error in errors[:-1])
    assert errors[-1].startswith("raster: error: ")
    assert cause in errors[-1]
    assert tree(Path()) == before


def test_a_warning_is_one_line(command):
    write_model(Path("t.obj"), before="mtllib gone.mtl\n")
    status, _, (line,) = command("render t.obj -o a.png --size 8")
    assert status == 0
    assert line.startswith("raster: warning: t.obj")


def test_compare(command):
    status, output, errors = command(f"compare {shlex.quote(str(SPHERE))} --size 64 --json -o s.png --scanline")
    expected = raster.compare(SPHERE, width=64, height=64)
    assert (status, json.loads(output), errors) == (0, expected.figures(), [])
    assert np.array_equal(read("s.png"), expected.to_image(scanline=True))
    status, output, errors = command("compare t.obj --size 64 --illumination lambert")
    assert (status, errors) == (0, [])
    assert "--smooth" in output


def test_the_status_of_diff(command):
    square().save("a.png")
    square().save("same.bmp")
    square("#c03022").save("b.png")
    Image.new("RGB", (3, 3)).save("small.png")
    assert command("diff a.png same.bmp") == (0, "a.png against same.bmp: no pixel differs\n", [])
    lines = ["a.png", "b.png -o s.png", "b.png --tolerance 1", "b.png --tolerance 2", "small.png"]
    assert [command(f"diff a.png {line}")[0] for line in lines] == [0, 1, 1, 0, 1]
    assert json.loads(command("diff a.png b.png --json")[1])["changed"] == 64


def test_compare_takes_labelled_options(command):
    modes = "--mode 'Phong: --illumination phong' --mode 'by area: --weighting area --screen-linear' --mode Blinn"
    status, output, _ = command(f"compare {shlex.quote(str(SPHERE))} --size 64 --json {modes}")
    modes = {"Phong": {"illumination": "phong"}, "by area": {"weighting": "area", "perspective_correct": False}}
    expected = raster.compare(SPHERE, modes=modes | {"Blinn": {}}, width=64, height=64)
    assert (status, json.loads(output)) == (0, expected.figures())


def test_compare_takes_a_traced_mode(command):
    status, output, _ = command("compare t.obj --size 32 --json --mode a --mode 'b: --method path --samples 3'")
    expected = raster.compare("t.obj", modes={"a": {}, "b": {"method": "path", "samples": 3}}, width=32, height=32)
    assert (status, json.loads(output)) == (0, expected.figures())


def test_compare_turns_the_model_in_a_gif(command):
    assert command("compare t.obj --smooth --size 40 --frames 5 -o a.gif")[0] == 0
    with Image.open("a.gif") as image:
        assert image.n_frames == 5


def test_diff_tells_the_outline_and_the_cause_and_allows_pixels(command):
    square().save("a.png")
    square(shift=2).save("b.png")
    status, output, _ = command("diff b.png a.png --labels theirs ours -o page.html")
    assert (status, output.splitlines()[1]) == (1, "the outline changed, at 32 of them")
    assert "cause: theirs is ours shifted 2 pixels right" in output
    assert "shifted 2 pixels right" in Path("page.html").read_text()
    assert [command(f"diff a.png b.png --max-pixels {count}")[0] for count in (31, 32)] == [1, 0]


def test_diff_of_two_folders(command):
    for folder in ("a/sub", "b/sub"):
        os.makedirs(folder)
        square().save(f"{folder}/same.png")
    assert command("diff a b") == (0, "0 of 1 images differ\n", [])
    for name, other in (
        ("i.png" if WINDOWS else "<i>.png", square().color[..., ::-1]),
        ("small.png", square().color[1:]),
    ):
        square().save(f"a/{name}")
        Image.fromarray(other).save(f"b/{name}")
    square().save("b/extra.png")
    status, output, _ = command("diff a b -o all.html")
    assert (status, output.splitlines()[-1]) == (1, "3 of 4 images differ")
    page = Path("all.html").read_text()
    assert all(words in output and words in page for words in ("order BGR", "only in b", "the sizes differ"))
    assert "<i>" not in page and "same.png" not in page and page.count("<img") == 3 + 1 + 2
    Path("a/extra.png").write_text("damaged")
    status, output, errors = command("diff a b --json")
    assert (status, len(errors)) == (2, 1)
    assert [name for name, found in json.loads(output).items() if found["passes"]] == ["sub/same.png"]


def test_a_name_that_the_terminal_cannot_show(tmp_path):
    square().save(tmp_path / "é.png")
    process = python("-m", "raster", "diff", "é.png", "é.png", cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert process.communicate() == ("\\xe9.png against \\xe9.png (again): no pixel differs\n", "")


def test_a_background_image_gives_the_size(command):
    Image.new("RGB", (20, 60), "white").save("tall.png")
    assert command("render t.obj -o a.png --orthographic --background tall.png") == (0, "", [])
    assert (read("a.png")[:, [0, -1]] == 255).all()
    assert command("sheet t.obj -o s.png --views 1 --background tall.png") == (0, "", [])
    assert read("s.png").shape[1] == 20 + 2 * 16


def test_turntable(command):
    assert command("turntable t.obj -o f/ --frames 3 --size 32 --elevation 5") == (0, "", [])
    frame = raster.render("t.obj", Camera.orbit(270, 5), width=32, height=32)
    assert np.array_equal(read("f/002.png"), frame.color)


def test_sheet(command):
    assert command("sheet t.obj -o s.png --size 40") == (0, "", [])
    assert np.array_equal(
        read("s.png")[16:56, 16:56], raster.render("t.obj", Camera.orbit(0, 0), width=40, height=40).color
    )
    Path("bad.obj").write_text("f 1 2 3")
    status, _, errors = command("sheet . -o s.png --size 40 --views 3")
    assert (status, len(errors), read("s.png").shape) == (1, 1, (16 + 2 * 78, 16 + 3 * 56, 3))


def test_batch_goes_on_and_fails_at_the_end(command):
    Path("bad.obj").write_text("f 1 2 3")
    status, output, (error,) = command("batch . -o out --size 16 --views axes")
    assert (status, output) == (1, "1 rendered, 0 skipped, 1 failed\n")
    assert "bad.obj" in error
    Path("bad.obj").unlink()
    assert command("batch . -o out --size 16 --views axes") == (0, "0 rendered, 1 skipped, 0 failed\n", [])
    assert Path("out/t.obj/top.png").exists()


@pytest.mark.parametrize("mistake", ["--color zz", "--crease -4", "--root gone", "--size 0"])
def test_a_mistake_in_the_options_of_a_sheet_is_told_once(command, mistake):
    write_model(Path("u.obj"))
    status, _, errors = command(f"sheet . -o s.png {mistake}")
    assert (status, len(errors), Path("s.png").exists()) == (2, 1, False)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes here")
def test_a_sheet_names_the_model_and_waits_for_no_pipe(command):
    Path("dot.obj").write_text("v 0 0 0\nf 1 1 1\n")
    os.mkfifo("pipe.obj")
    status, _, (warning, error) = command("sheet . -o s.png --size 8 --views 2")
    assert status == 1
    assert warning.startswith("raster: warning: dot.obj: nothing is visible")
    assert error.endswith("pipe.obj is not a regular file")


def test_a_sky_as_the_background_may_replace_an_output_but_not_itself(command):
    for _ in range(2):
        assert command("render t.obj -o sky.png --size 8 --background environment") == (0, "", [])
    for use in "--environment sky.png --background environment", "--background sky.png":
        status, _, (error,) = command(f"render t.obj -o sky.png {use}")
        assert status == 2 and error.endswith("it is one of the inputs")


def test_a_batch_draws_the_backs_of_single_sided_faces_if_asked(command):
    corners = np.array([(-1, -1, 0), (-1, 1, 0), (1, 0, 0)], "<f4")  # its front faces away
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "back.bin", "byteLength": corners.nbytes}],
        "bufferViews": [{"buffer": 0, "byteLength": corners.nbytes}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    }
    Path("back.bin").write_bytes(corners.tobytes())
    Path("back.gltf").write_text(json.dumps(document))
    for option, shows in ("", False), ("--double-sided", True):
        assert command(f"batch back.gltf -o out --size 8 --buffers mask {option}")[0] == 0
        with np.load("out/back.gltf/000.npz") as saved:
            assert saved["mask"].any() == shows


def test_diff_compares_the_radiance_of_hdr_files(command):
    for name, red in ("a", 64), ("b", 192):  # in 256ths
        Path(f"{name}.hdr").write_bytes(b"#?RADIANCE\n\n-Y 1 +X 1\n" + bytes([red, 128, 128, 128]))
    status, output, _ = command("diff a.hdr b.hdr --json")
    assert (status, json.loads(output)["max_error"]) == (1, 0.5)


@pytest.mark.skipif(os.name != "posix", reason="a pipe has no path here")
def test_diff_reads_an_image_from_a_pipe(command):
    command("render t.obj -o a.png --size 8")
    reading, writing = os.pipe()
    with open(reading, "rb"):
        with open(writing, "wb") as pipe:
            pipe.write(Path("a.png").read_bytes())
        status, _, errors = command(f"diff /dev/fd/{reading} a.png")
    assert (status, errors) == (0, [])


def test_a_warning_is_not_repeated(command):
    Path("dot.obj").write_text("v 0 0 0\nf 1 1 1\n")
    assert len(command("turntable dot.obj -o a.gif --frames 3 --size 8")[2]) == 1


@pytest.mark.skipif(os.name != "posix", reason="a process cannot catch its termination here")
def test_termination_leaves_no_draft(tmp_path):
    process = python("-m", "raster", "turntable", SPHERE, "-o", tmp_path / "a.png", "--frames", 5000)
    while process.poll() is None and not any(path.stat().st_size for path in tmp_path.iterdir()):
        time.sleep(0.01)
    process.terminate()
    assert (process.communicate(), process.returncode, tree(tmp_path)) == (("", ""), 143, {})


PLY = (
    "ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 3\nproperty float x\nproperty float y\n"
    "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
    "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"
)


@pytest.mark.parametrize(
    "statement",
    [
        "map_Ka a.png",
        "refl -type sphere a.png",
        "map_Pr C:\\work\\A.PNG",
        "map_Kd ../a.png",
        "newmtl unused\nmap_Kd a.png",
        "map_Kd a.png\nmap_Kd b.png",
    ],
)
def test_a_file_that_a_library_names_is_an_input(command, statement):
    write_model(Path("m/m.obj"), before="mtllib m.mtl\nusemtl m\n")
    Path("m/m.mtl").write_text(f"newmtl m\n{statement}\n")
    output = "a.png" if ".." in statement else "m/a.png"
    square().save(output), square().save("m/b.png")
    before = tree(Path())
    status, _, errors = command(f"render m/m.obj -o {output}")
    assert (status, errors[-1]) == (2, f"raster: error: cannot write {output}: it is one of the inputs")
    assert tree(Path()) == before


@pytest.mark.parametrize("line", ["render m.ply", "render m.gltf", "render m.obj", "sheet t.obj points.obj"])
def test_a_file_that_a_model_names_is_an_input(command, line):
    trimesh = pytest.importorskip("trimesh")
    files = trimesh.exchange.gltf.export_gltf(trimesh.Scene(trimesh.creation.box()), embed_buffers=True)
    Path("m.gltf").write_text(json.dumps(json.loads(files["model.gltf"]) | {"images": [{"uri": "%61.png"}]}))
    Path("m.ply").write_text(PLY)
    write_model(Path("m.obj"), before="maplib b.png a.png\n")
    Path("points.obj").write_text("mtllib points.mtl\nv 0 0 0\n")
    Path("points.mtl").write_text("newmtl m\nmap_Kd a.png\n")
    square().save("a.png")
    before = tree(Path())
    status, _, errors = command(f"{line} -o a.png")
    assert (status, errors[-1]) == (2, "raster: error: cannot write a.png: it is one of the inputs")
    assert tree(Path()) == before


@pytest.mark.parametrize("statement", ["map_Ka t.<UDIM>.png", "map_Kd C:\\work\\T.<udim>.PNG"])
def test_every_udim_tile_is_an_input(command, statement):
    write_model(Path("[m]/t.obj"), before="mtllib m.mtl\nusemtl m\n")
    Path("[m]/m.mtl").write_text(f"newmtl m\n{statement}\n")
    square().save("[m]/t.1002.png"), square().save("[m]/t.side.png")
    assert "one of the inputs" in command("render [m]/t.obj -o [m]/t.1002.png")[2][-1]
    assert command("render [m]/t.obj -o [m]/t.side.png --size 8")[0] == 0


def test_a_namesake_of_a_texture_is_no_input(command):
    write_model(Path("t.obj"), before="mtllib m.mtl\n")
    Path("m.mtl").write_text("newmtl m\nmap_Ka maps/t.png\n")
    Path("maps").mkdir()
    square().save("maps/t.png"), square().save("t.png")
    assert command("render t.obj -o t.png --size 8")[0] == 0


@pytest.mark.parametrize("line", ["render t.obj -o 001.png", "turntable t.obj --frames 3 -o %03d.png"])
def test_a_write_protected_file_is_refused_before_any_is_written(command, line):
    Path("001.png").touch(0o444)
    before = tree(Path())
    status, _, (error,) = command(f"{line} --size 8")
    assert (status, tree(Path())) == (2, before) and "001.png: permission denied" in error


@pytest.mark.parametrize(
    ("output", "files"),
    [
        ("100%done.gif", {"100%done.gif"}),
        ("100%done%d.png", {"100%done0.png", "100%done1.png"}),
        ("%02dleft.png", {"00left.png", "01left.png"}),
        ("%d_left.png", {"0_left.png", "1_left.png"}),
    ],
)
def test_a_percent_sign_before_a_word_is_no_frame_number(command, output, files):
    assert command(f"turntable t.obj -o {output} --frames 2 --size 8") == (0, "", [])
    assert set(tree(Path())) == {"t.obj", *files}


@needs_posix
def test_radiosity_prints_no_escape_code(command):
    status, output, _ = command("radiosity t.obj -o '\x1b[2J.ply' --patches 4 --samples 4 --refinements 0")
    assert status == 0 and output.endswith(": \\x1b[2J.ply\n")


@pytest.mark.parametrize("kind", ["png", "tif", "gif"])
def test_pillows_warning_of_a_large_image_is_not_shown(command, monkeypatch, kind):
    square().save(f"a.{kind}")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)  # it warns up to twice that
    with warnings.catch_warnings(action="error"):
        assert command(f"diff a.{kind} a.{kind}")[::2] == (0, [])
