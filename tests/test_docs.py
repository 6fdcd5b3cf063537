"""The manual's examples run and draw its pictures, and its links lead somewhere.

`pytest tests/test_docs.py --raster-update` redraws the pictures.
"""

import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from raster.testing import assert_image_equal

ROOT = Path(__file__).parents[1]
GALLERY, IMAGES = ROOT / "docs/gallery.md", ROOT / "docs/images"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def blocks(text, language):
    return [code for kind, code in FENCED.findall(text) if kind == language]


def pictures(text):
    return re.findall(r"\]\(images/([^)]+)\)", text)


def examples():
    """A page is one program. Each entry of the gallery stands alone, after the imports at its top."""
    top, *entries = GALLERY.read_text("utf-8").split("\n## ")
    found = {pictures(entry)[0]: f"{top}\n{entry}" for entry in entries}
    found |= {page.name: page.read_text("utf-8") for page in PAGES if page != GALLERY}
    return {name: text for name, text in found.items() if blocks(text, "python") or pictures(text)}


def pixels(path):
    """An animation's frames, one below the other."""
    with Image.open(path) as image:
        return np.vstack([np.asarray(frame.convert("RGBA")) for frame in ImageSequence.Iterator(image)])


def redraw(drawn, kept):
    if kept.exists() and np.array_equal(pixels(drawn), pixels(kept)):
        return
    kept.parent.mkdir(exist_ok=True)
    if kept.suffix == ".png":
        with Image.open(drawn) as image:
            image.save(kept, optimize=True)
    else:
        shutil.copy(drawn, kept)


def python(folder, *arguments):
    result = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("name", examples())
def test_an_example_draws_and_prints_what_its_page_shows(name, tmp_path, pytestconfig):
    text = examples()[name]
    shutil.copytree(ROOT / "models", tmp_path / "models")
    (tmp_path / "example.py").write_text("\n".join(blocks(text, "python")), "utf-8")
    printed = python(tmp_path, "example.py")
    for shown in blocks(text, "output"):
        assert shown in printed
    for picture in pictures(text):
        if pytestconfig.getoption("raster_update"):
            redraw(tmp_path / picture, IMAGES / picture)
        assert_image_equal(pixels(tmp_path / picture), pixels(IMAGES / picture))


def test_every_picture_has_an_example():
    assert {path.name for path in IMAGES.iterdir()} == {name for text in examples().values() for name in pictures(text)}


def test_the_guide_to_testing_names_the_files_that_its_tests_write(tmp_path):
    shutil.copytree(ROOT / "models", tmp_path / "models")
    (tests,) = blocks((ROOT / "docs/testing.md").read_text("utf-8"), "py")
    (tmp_path / "test_parts.py").write_text(tests, "utf-8")
    python(tmp_path, "-m", "pytest", "-p", "no:raster", "-p", "raster.testing.plugin", "--raster-update")
    written = {path.name for path in (tmp_path / "golden/test_parts").iterdir()}
    assert written == {"test_knot.png", "test_knot.depth.npz", "test_nut.png"}


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    if not target.exists() or not anchor:
        return target.exists()
    if target.name == "api.md" and anchor.startswith("raster."):  # the site has an anchor for each docstring
        try:
            return bool(pkgutil.resolve_name(anchor).__doc__)
        except AttributeError:
            return False
    headings = re.findall(r"^#+ (.+)", prose(target), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_their_anchors_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_and_the_site_list_every_page():
    readme, site = ((ROOT / name).read_text("utf-8") for name in ("README.md", "mkdocs.yml"))
    pages = [page.name for page in ROOT.glob("docs/*.md")]
    assert [page for page in pages if f"(docs/{page})" not in readme or f"- {page}" not in site] == []
