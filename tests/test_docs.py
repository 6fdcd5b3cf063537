"""The docs' examples run, and their links and limits are true."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from raster import limits

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "models", tmp_path / "models")
    (tmp_path / "example.py").write_text("\n".join(blocks(page)), "utf-8")
    result = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_limits_page_has_every_limit():
    rows = re.findall(r"^\| `(\w+)` \| ([\d,e]+) \|", (ROOT / "docs/limits.md").read_text("utf-8"), re.MULTILINE)
    assert {name: float(value.replace(",", "")) for name, value in rows} == {
        name: value for name, value in vars(limits).items() if name.isupper()
    }
