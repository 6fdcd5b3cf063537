"""What editors and type checkers see of the public names."""

import ast
import inspect
import os
import re
import subprocess
import sys
from dataclasses import fields
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import get_args

import pytest
from systems import needs_links

import raster
from raster import Camera, views
from raster.frame import saving
from raster.renderers.rays.options import TraceArguments, TraceOptions
from raster.renderers.scanline.options import CULLS, SHADINGS, Cull, RenderArguments, RenderOptions, Samples, Shading
from raster.tools.turntable import TurntableArguments

PUBLIC = ["", ".formats", ".illumination", ".testing", ".views", ".tools.batch", ".tools.compare", ".tools.turntable"]
CALLS = {
    "render": 'raster.render("a.obj", {})',
    "trace": 'raster.trace("a.obj", {})',
    "compare": 'raster.compare("a.obj", {})',
    "turntable": 'raster.turntable("a.obj", {})',
    "batch": 'raster.batch("in", "out", {})',
}
ARGUMENTS = {'illumination="phong"': None, 'ilumination="phong"': "call-arg", 'illumination="fong"': "arg-type"}
MODES = {
    '{"shading": "flat", "weighting": "area"}': None,
    '{"renderer": "trace", "max_depth": 2}': None,
    '{"illumination": "phong"}': None,
    '{"shadng": "flat"}': "dict-item",
}


@needs_links
def test_mypy_flags_a_misspelt_option_and_a_wrong_literal(tmp_path):
    pytest.importorskip("mypy")
    cases = [(call.format(argument), code) for call in CALLS.values() for argument, code in ARGUMENTS.items()]
    cases += [(f'raster.compare("a.obj", modes={{"a": {{}}, "b": {mode}}})', code) for mode, code in MODES.items()]
    (tmp_path / "user.py").write_text("\n".join(["import raster", *(line for line, _ in cases)]))
    (tmp_path / "raster").symlink_to(Path(raster.__file__).parent)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", f"--cache-dir={os.devnull}", "user.py"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    found = dict(re.findall(r"^user\.py:(\d+): error: .*\[([\w-]+)\]$", output, re.MULTILINE))
    assert [(line, found.get(str(number))) for number, (line, _) in enumerate(cases, 2)] == cases


@pytest.mark.parametrize(("arguments", "options"), [(RenderArguments, RenderOptions), (TraceArguments, TraceOptions)])
def test_arguments_and_options_have_the_same_names(arguments, options):
    assert set(arguments.__annotations__) == {field.name for field in fields(options)}


def test_an_orbit_has_the_same_names_everywhere():
    assert set(views.OrbitArguments.__annotations__) == set(inspect.signature(Camera.orbit).parameters)


def test_literals_are_the_values_that_are_accepted():
    assert get_args(Shading) == tuple(SHADINGS)
    assert get_args(Cull) == tuple(CULLS)
    assert [RenderOptions(samples=samples).samples for samples in get_args(Samples)] == [1, 4, 8]
    assert [f".{name}" for name in get_args(saving.FormatName)] == list(saving.FORMATS)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (raster.render, RenderArguments),
        (raster.trace, TraceArguments),
        (raster.compare, RenderArguments),
        (raster.batch, RenderArguments),
        (raster.turntable, TurntableArguments),
    ],
)
def test_help_lists_every_option(function, arguments):
    shown = inspect.signature(function).parameters
    assert set(arguments.__annotations__) - {"shading"} <= set(shown)
    assert "options" not in shown


@cache
def definitions(module):
    """The statement that binds each of a module's names, under TYPE_CHECKING too."""
    found = {}
    for outer in ast.parse(Path(import_module(module).__file__).read_text("utf-8")).body:
        for node in outer.body if isinstance(outer, ast.If) else [outer]:
            match node:
                case ast.ImportFrom(names=aliases):
                    found |= {alias.asname or alias.name: node for alias in aliases}
                case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                    found[name] = node
                case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    found[name] = node
    return found


def is_public(name):
    return not name.startswith("_") or name.endswith("__")


def annotations(node):
    """Of a function, or of a class's public members, with its bases."""
    if isinstance(node, ast.FunctionDef):
        yield from (part.annotation for part in ast.walk(node.args) if isinstance(part, ast.arg) and part.annotation)
        yield from [node.returns] * bool(node.returns)
        return
    yield from (base for base in node.bases if ast.unparse(base) != "Value")  # which has only pickle's hooks
    for member in node.body:
        if isinstance(member, ast.FunctionDef) and is_public(member.name):
            yield from annotations(member)
        elif isinstance(member, ast.AnnAssign) and is_public(member.target.id):
            yield member.annotation


def holds_any(module, name, *, exported=True):
    """Through our own aliases and TypedDicts. Other classes count only where they are exported themselves."""
    node = definitions(module).get(name)
    if name == "Any" or node is None:
        return name == "Any"
    if isinstance(node, ast.ImportFrom):
        ours = re.match(r"raster\b(?!\._native)", node.module)
        return bool(ours) and holds_any(node.module, name, exported=exported)
    if isinstance(node, ast.ClassDef) and not exported and not name.endswith(("Arguments", "Figures", "Mode")):
        return False
    parts = annotations(node) if isinstance(node, ast.ClassDef | ast.FunctionDef) else [node.value]
    words = {word for part in parts for word in re.findall(r"[\w.]+", ast.unparse(part))} - {name}
    return any(holds_any(*home(module, word), exported=False) for word in words)


def home(module, word):
    """The module and the name that `images.ImageSource` or `Frame` stands for."""
    first, _, rest = word.partition(".")
    node = definitions(module).get(first)
    if rest and isinstance(node, ast.ImportFrom) and node.module.startswith("raster"):
        return f"{node.module}.{first}", rest
    return module, word


@pytest.mark.parametrize("module", [f"raster{name}" for name in PUBLIC])
def test_no_public_signature_holds_any(module):
    own = [name for name, node in definitions(module).items() if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    names = getattr(import_module(module), "__all__", [name for name in own if is_public(name)])
    assert names
    assert [name for name in names if holds_any(module, name)] == []


def test_any_is_found_behind_an_alias():
    assert holds_any("raster.tools.compare.samples", "alike")
    assert not holds_any("raster.tools.compare.samples", "Picture")
