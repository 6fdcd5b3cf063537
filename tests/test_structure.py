"""Imports run one way, and no module reaches into another's private members."""

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from raster._native import isa

ROOT = Path(__file__).parents[1]
SOURCES = sorted((ROOT / "raster").rglob("*.py"))

# Each may import from itself and from those before it.
PACKAGES = [
    "_native",
    "limits",
    "_util",
    "scene",
    "formats",
    "views",
    "illumination",
    "frame",
    "renderers",
    "tools",
    "testing",
    "cli",
]
RENDERERS = ["scanline", "rays", "radiosity"]
FOLDERS = ["core", "formats", "scene", "shading", "film", "scanline", "rays", "radiosity"]
UPWARDS = {
    ("scene/scene.py", "raster.formats"),  # a Scene that is given a path loads it
    ("scene/scene.py", "raster.tools.preview"),  # a notebook asks a value for its own picture
    ("scene/placed.py", "raster.tools.preview"),
}
NAMED_TUPLE = {"_replace", "_make", "_fields", "_asdict"}


def level(module):
    """Of a dotted name. What the renderers share comes before them all."""
    _, package, part, *_ = *module.split("."), "", ""
    if package not in PACKAGES:
        return None
    return PACKAGES.index(package), 1 + RENDERERS.index(part) if package == "renderers" and part in RENDERERS else 0


def imports(path):
    """Pairs of a module and a name from it."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from ((node.module, alias.name) for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)


def test_python_imports_run_one_way():
    checked, wrong = 0, []
    for path in SOURCES:
        name = path.relative_to(ROOT / "raster").as_posix()
        own = level("raster." + name.removesuffix(".py").replace("/", "."))
        for module, member in imports(path) if own else ():
            if module.startswith("raster") and (theirs := level(f"{module}.{member}")):
                checked += 1
                wrong += [(name, module)] if theirs > own and (name, module) not in UPWARDS else []
    assert checked > 300 and wrong == []


def test_cython_imports_run_one_way():
    pairs = {
        (path.parent.name, folder)
        for path in (ROOT / "ext").glob("*/*.p[xy][dxi]")
        for folder in re.findall(r"^from (\w+)\.\w+ cimport", path.read_text(), re.MULTILINE)
        if folder in FOLDERS
    }
    assert len(pairs) > 10 and [(a, b) for a, b in pairs if FOLDERS.index(b) > FOLDERS.index(a)] == []


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_private_members_stay_in_their_module(path):
    nodes = list(ast.walk(ast.parse(path.read_text())))
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.target.id for node in nodes if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name)}
    used = [(ast.unparse(node.value), node.attr) for node in nodes if isinstance(node, ast.Attribute)]
    own |= {name for owner, name in used if owner in ("self", "cls")}
    used += [(module, member) for module, member in imports(path) if module.startswith("raster")]
    private = [(owner, name) for owner, name in used if re.match("_[^_]", name) and owner not in ("os", "sys")]
    assert [(owner, name) for owner, name in private if name not in own | NAMED_TUPLE | {"_native", "_util"}] == []


def test_a_build_without_the_wide_kernels_uses_the_plain_ones(monkeypatch):
    monkeypatch.setattr(isa, "AVX2", True)
    monkeypatch.setattr(isa, "find_spec", lambda name: None)
    assert isa.best("rasterizer").__name__ == "raster._native.rasterizer"


def test_an_unbuilt_source_folder_says_what_to_do(tmp_path):
    shutil.copytree(ROOT / "raster", tmp_path / "raster", ignore=shutil.ignore_patterns("*.so", "*.pyd", "__pycache__"))
    # Without `site`, so that an editable install cannot lend its kernels.
    command = [sys.executable, "-S", "-c", "import raster; raster.render"]
    message = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr.splitlines()[-1]
    assert "has no kernels" in message and "pip install -e ." in message
