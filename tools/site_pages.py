"""MkDocs hooks that give the site what is written outside docs/: the README, the changelog, docstrings and `--help`."""

import io
import json
import os
import re
from contextlib import redirect_stdout
from pathlib import Path

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

import raster
from raster import cli

PROJECT = Path(__file__).parents[1]
OUTER_PAGES = {"index.md": "README.md", "changelog.md": "CHANGELOG.md"}

# The API page starts with these, in this order. The rest of `raster.__all__` follows them.
NAMES = """
    render Frame Annotation render_uv trace radiosity Solution load load_scene formats.read
    Scene Mesh Points Lines Material Texture Camera views
    AmbientLight DirectionalLight PointLight SpotLight EnvironmentLight illumination
    compare diff Comparison turntable tools.turntable.Turntable contact_sheet batch tools.batch.run.BatchResult
    tools.batch.job.Outcome testing.Golden testing.assert_image_equal testing.ImageMismatch
"""
RESULT = {"merge_init_into_class": False}  # for a class whose constructor users do not call
OPTIONS = {
    **dict.fromkeys(["Frame", "Annotation"], RESULT | {"show_signature_annotations": True}),  # the buffers' types
    "views": {"members": ["ring", "turn", "sphere", "random", "axes"]},
    **dict.fromkeys(["Camera", "Solution", "Comparison"], RESULT),
    **dict.fromkeys(["tools.turntable.Turntable", "tools.batch.run.BatchResult", "testing.Golden"], RESULT),
}


class DerivedProperties(griffe.Extension):
    """Shows a `@derived` method as the property that it is."""

    def on_function_instance(self, *, func: griffe.Function, **_: object) -> None:
        if func.parent and any(decorator.callable_path.endswith(".derived") for decorator in func.decorators):
            func.parent.set_member(func.name, griffe.Attribute(func.name, lineno=func.lineno, docstring=func.docstring))


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for page, source in OUTER_PAGES.items():
        text = (
            (PROJECT / source).read_text("utf-8").replace("](docs/", "](").replace("](CHANGELOG.md", "](changelog.md")
        )
        files.append(File.generated(config, page, content=text))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    match page.file.src_uri:
        case "api.md":
            names = dict.fromkeys([*NAMES.split(), *raster.__all__])
            return "\n\n".join([markdown, *map(docstring_of, names)])
        case "command-line.md":
            return "\n\n".join([markdown, help_of(), *(help_of(command) for command in cli.COMMANDS)])
        case "limits.md":
            source = (PROJECT / "raster/limits.py").read_text("utf-8").partition("\n\n")[2]
            return markdown.replace("../raster/limits.py", "#every-limit") + f"\n## Every limit\n\n```py\n{source}```"
    return markdown


def docstring_of(name: str) -> str:
    """As mkdocstrings asks for it."""
    return f"::: raster.{name}\n    options: {json.dumps(OPTIONS.get(name, {}))}"


def help_of(*command: str) -> str:
    os.environ["COLUMNS"] = "92"
    with redirect_stdout(io.StringIO()) as output:
        cli.main([*command, "--help"])
    text = re.sub(r"\Ausage:.*?\n\n", "", output.getvalue(), flags=re.DOTALL)  # which would list each option twice
    return f"## {' '.join(['raster', *command])}\n\n```text\n{text}```"
