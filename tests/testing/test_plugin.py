"""The plugin in a project of its own, under a pytest of its own."""

import base64
import io
import os
import re
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
from samples import python, read, square, tree

from raster.testing import Golden, ImageMismatch
from raster.testing.golden import file_name

PROJECT = """
import os, numpy as np, pytest

def image(level):
    return np.full((4, 6, 3), level + int(os.environ["SHIFT"]), np.uint8)

@pytest.mark.parametrize("level", range(5), ids=["a", "A", "../a", "..\\\\a", "<script>alert(1)</script>"])
def test_named(raster_golden, level):
    raster_golden(image(level))

class TestOne:
    def test_same(self, raster_golden):
        raster_golden(image(10))
        raster_golden(image(11))
        raster_golden(image(12) / 7, "depth")

class TestOther:
    def test_same(self, raster_golden):
        raster_golden(image(20), tolerance=2)
"""


def run(folder, *options, shift=0):
    process = python(
        *("-m", "pytest", "-q", "-p", "raster.testing.plugin", "-p", "no:cacheprovider", *options),
        cwd=folder,
        env={"SHIFT": str(shift), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""},
    )
    return "".join(process.communicate(timeout=600))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.images = set(), "", []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            data = dict(attributes)["src"].removeprefix("data:image/png;base64,")
            self.images.append(read(io.BytesIO(base64.b64decode(data))))

    def handle_data(self, data):
        self.text += data


def test_from_missing_to_updated_to_failing_to_passing(tmp_path):
    (tmp_path / "test_x.py").write_text(PROJECT)
    golden, report = tmp_path / "golden" / "test_x", tmp_path / "raster-report"
    assert re.search(r"no golden image.*--raster-update.*7 failed", run(tmp_path), re.S)
    assert not golden.exists()

    assert re.search(r"(wrote .*\n){9}7 passed", run(tmp_path, "--raster-update"))
    before = tree(golden)
    assert len({name.lower() for name in before}) == 9
    assert len(Page(report / "raster-report.html").images) == 9
    assert {"test_named[a].png", "TestOne.test_same.2.png", "TestOne.test_same.depth.npz"} < set(before)

    assert "6 failed, 1 passed" in run(tmp_path, "-p", "xdist.plugin", "-n", "2", shift=2)
    page = Page(report / "raster-report.html")
    assert "script" not in page.tags
    assert "test_x.py::test_named[<script>alert(1)</script>]" in page.text
    assert len(page.images) == len(list(report.glob("*.png"))) == 18
    assert [image[0, 0, 0] for image in page.images[:2]] == [10, 12]

    (report / "mine.png").write_text("not the plugin's")
    assert "7 passed" in run(tmp_path)
    assert set(tree(report)) == {".gitignore", "mine.png"}
    assert tree(golden) == before


def test_nothing_heavy_is_imported_until_it_is_used(tmp_path):
    (tmp_path / "test_x.py").write_text(
        "import sys\ndef test(): assert not {'numpy', 'PIL', 'raster.testing.golden'} & set(sys.modules)"
    )
    assert "1 passed" in run(tmp_path)
    assert not (tmp_path / "raster-report").exists()


def test_update_replaces_only_what_fails(tmp_path):
    def updated(level, **options):
        golden = Golden(tmp_path, "test", update=True)
        golden(np.full((2, 2), level, np.uint16), **options)
        return len(golden.written)

    assert [updated(1000), updated(1000), updated(1001, tolerance=1), updated(1001)] == [1, 0, 0, 1]
    with pytest.raises(ImageMismatch, match="largest error is 1,"):
        Golden(tmp_path, "test", update=False)(np.full((2, 2), 1000, np.uint16))
    (tmp_path / "test.png").write_text("damaged")
    assert updated(1001) == 1


def test_file_names_are_safe_and_distinct():
    texts = ["a/b", "a_b", "a:b", "A_b", "..", "-rf", "é", "è", "x" * 300, "x" * 301, "a\nb", "\udc80"]
    names = [file_name(text) for text in texts]
    assert len({name.lower() for name in names}) == len(texts)
    assert all(re.fullmatch(r"\w[\w.~-]{0,110}", name, re.ASCII) for name in names)


def test_a_run_that_passes_clears_the_failures_of_plain_assertions(tmp_path):
    (tmp_path / "test_x.py").write_text(
        "import os\nfrom raster.testing import assert_image_equal\n"
        "def test(): assert_image_equal([[0]], [[int(os.environ['SHIFT'])]])"
    )
    assert "1 failed" in run(tmp_path, shift=1)
    assert "1 passed" in run(tmp_path)
    assert set(tree(tmp_path / "raster-report")) == {".gitignore"}


def share_goldens(folder, setting):
    (folder / "pytest.ini").write_text(f"[pytest]\naddopts = --import-mode=importlib\nraster_golden_dir = {setting}\n")
    for name, level in (("a", 1), ("b", 2)):
        (folder / name).mkdir()
        (folder / name / "test_x.py").write_text(
            f"import numpy as np\ndef test(raster_golden): raster_golden(np.full((2, 2), {level}, np.uint8))"
        )


@pytest.mark.parametrize("setting", ["../golden", "{}/golden"])
def test_files_of_one_name_keep_apart_in_a_shared_folder(tmp_path, setting):
    share_goldens(tmp_path, setting.format(tmp_path))
    assert "2 passed" in run(tmp_path, "--raster-update")
    assert set(tree(tmp_path / "golden")) == {"a/test_x.py/test.png", "b/test_x.py/test.png"}
    assert "2 passed" in run(tmp_path)
    assert "1 passed" in run(tmp_path / "a")


def test_a_shared_folder_of_release_0_1_is_read_and_never_changed(tmp_path):
    share_goldens(tmp_path, "../golden")
    Golden(tmp_path / "golden/test_x", "test", update=True)(np.full((2, 2), 1, np.uint8))
    before = tree(tmp_path / "golden")
    assert re.search(r"largest error is 1,.*1 failed, 1 passed", run(tmp_path), re.S)
    run(tmp_path, "--raster-update")
    after = tree(tmp_path / "golden")
    assert after.pop("b/test_x.py/test.png") and after == before
    assert "2 passed" in run(tmp_path)


@pytest.mark.skipif(not hasattr(pytest, "Subtests"), reason="subtests came with pytest 9")
@pytest.mark.parametrize("options", [(), ("-p", "xdist.plugin", "-n", "1")])
def test_each_subtest_keeps_its_pictures(tmp_path, options):
    (tmp_path / "test_x.py").write_text(
        "import numpy as np\nfrom raster.testing import assert_image_equal\n"
        "def test(subtests):\n for level in (1, 2):\n  with subtests.test(level=level):\n"
        "   assert_image_equal(np.uint8([[level]]), np.uint8([[0]]))"
    )
    run(tmp_path, *options)
    page = Page(tmp_path / "raster-report/raster-report.html")
    assert [image[0, 0, 0] for image in page.images[1::3]] == [1, 2]
    assert re.search(r"test_x\.py::test \(level='?2", page.text)  # pytest quotes it under xdist


TWO_FILES = {
    "test_a.py": "def test_one(raster_golden): raster_golden([[1]])\n"
    "def test_two(raster_golden): raster_golden([[2]])\n",
    "test_b.py": "def test_one(raster_golden): raster_golden([[3]])\n",
}


@pytest.fixture
def stale(tmp_path):
    """A project with two golden images that no test uses, and three files that only look like that."""
    for name, text in TWO_FILES.items():
        (tmp_path / name).write_text(text)
    golden = tmp_path / "golden"
    for folder, test, level in (("test_a", "test_one", 1), ("test_a", "test_two", 2), ("test_b", "test_one", 3)):
        Golden(golden / folder, test, update=True)([[level]])
    Golden(golden / "test_a", "test_renamed", update=True)(np.uint8([[1]]))
    Golden(golden / "test_deleted", "test_one", update=True)([[1]])
    square().save(golden / "test_a/test_by_hand.png")
    shutil.copy(golden / "test_a/test_renamed.png", golden / "test_a/test_copy.png")
    (golden / "test_a/notes.txt").write_text("mine")
    return golden


@pytest.mark.parametrize("options", [(), ("-p", "xdist.plugin", "-n", "1")])
def test_a_full_run_lists_unused_images_and_prunes_only_ours(stale, options):
    before, ours = tree(stale), {"test_a/test_renamed.png", "test_deleted/test_one.npz"}
    listed = re.findall(r"^unused.*: .*/golden/(.*)$", run(stale.parent, *options).replace(os.sep, "/"), re.M)
    assert set(listed) == ours | {"test_a/test_by_hand.png", "test_a/test_copy.png"}
    assert tree(stale) == before
    assert run(stale.parent, "--raster-prune", *options).count("removed ") == 2
    assert tree(stale) == {name: data for name, data in before.items() if name not in ours}


@pytest.mark.parametrize(
    ("options", "more"),
    [
        (["-k", "one"], {}),
        (["-k", "one", "-p", "xdist.plugin", "-n", "1"], {}),
        (["test_a.py"], {}),
        (["test_a.py::test_one", "test_b.py"], {}),
        (["--ignore", "test_b.py"], {}),
        (["-o", "python_functions=test_one"], {}),
        (["--setup-only"], {}),
        (["--collect-only"], {}),
        ([], {"test_c.py": "def test(): assert False"}),
        ([], {"test_c.py": "import pytest\ndef test(): pytest.skip()"}),
        ([], {"test_c.py": "import pytest\ndef test(): pytest.xfail()"}),
        ([], {"test_c.py": "import pytest\npytest.skip(allow_module_level=True)"}),
        ([], {"test_0.py": "import pytest\ndef test(): pytest.exit('enough', returncode=0)"}),
        ([], {"conftest.py": "def pytest_collection_modifyitems(items): del items[1]"}),
    ],
)
def test_nothing_is_pruned_after_a_partial_failed_or_skipped_run(stale, options, more):
    for name, text in more.items():
        (stale.parent / name).write_text(text)
    before = tree(stale)
    assert "nothing was pruned, since" in run(stale.parent, "--raster-prune", *options)
    assert tree(stale) == before


def test_the_images_of_a_file_that_was_not_collected_are_kept(stale):
    (stale.parent / "conftest.py").write_text("collect_ignore = ['test_b.py']")
    assert "removed " in run(stale.parent, "--raster-prune")
    assert (stale / "test_b/test_one.npz").exists()


@pytest.mark.parametrize("options", [[], ["-p", "xdist.plugin", "-n", "2"]], ids=["alone", "xdist"])
def test_images_that_only_pillow_or_numpy_opens_are_kept(stale, options):
    (stale.parent / "test_0.py").write_text(
        "import numpy as np\n"
        "from PIL import Image\n"
        "ON_IMPORT = np.load('golden/test_deleted/test_one.npz')['array']\n"
        "def test(): Image.open('golden/test_a/test_renamed.png').close()\n"
    )
    before, output = tree(stale), run(stale.parent, "--raster-prune", *options)
    assert tree(stale) == before and "nothing was pruned" not in output
    assert options or "test_renamed.png" not in run(stale.parent)


def test_images_that_are_used_without_the_fixture_are_kept(stale):
    (stale.parent / "test_c.py").write_text(
        "from pathlib import Path\n"
        "import numpy as np\n"
        "from raster.testing import Golden, assert_image_equal\n"
        "def test_by_path(): assert_image_equal(np.uint8([[1]]), 'golden/test_a/test_renamed.png')\n"
        "def test_by_class(): Golden(Path('golden/test_deleted'), 'test_one', update=False)([[1]])\n"
    )
    before, output = tree(stale), run(stale.parent, "--raster-prune")
    assert "5 passed" in output and "nothing was pruned" not in output
    assert tree(stale) == before


def test_an_update_leaves_a_report_of_before_and_after(tmp_path):
    (tmp_path / "test_x.py").write_text(PROJECT)
    run(tmp_path, "--raster-update", "-k", "TestOther")
    assert "golden images updated: 1, shown in" in run(tmp_path, "--raster-update", "-k", "TestOther", shift=3)
    page = Page(tmp_path / "raster-report/raster-report.html")
    assert [image[0, 0, 0] for image in page.images[:2]] == [20, 23]
    assert re.search("24 of 24 pixels differ.*before.*after.*difference", page.text, re.S)
