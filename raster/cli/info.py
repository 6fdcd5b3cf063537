"""`raster info`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np

from raster.cli import arguments
from raster.cli.messages import printable
from raster.formats import Report, read_into
from raster.scene.material import DEFAULT, MAPS, Material
from raster.scene.mesh import Mesh
from raster.scene.scene import Drawable, Scene

USAGE = "MODEL"
ABOUT = """
Describe a model: its counts, bounds, parts, materials, textures, scalar properties and animations, and all that was
skipped or repaired in reading it.
"""
EXAMPLES = ("knot.obj", "knot.obj --json")

TERMS: tuple[str, ...] = ("diffuse", "specular", "shininess", "metallic", "roughness")
TERMS += ("emission", "opacity", "mirror", "transmission", "ior", "unlit", "alpha_cutoff", "double_sided")
FLAGS = {"unlit": "unlit", "double_sided": "single-sided"}  # as each reads when it is not the default
PARTS_SHOWN = 100


def configure(parser: ArgumentParser) -> None:
    arguments.add_reading(parser)
    parser.add_argument("--json", action="store_true", help="print the same as one JSON object")


def run(args: Namespace) -> None:
    report = Report(args.model)
    facts = _facts(read_into(report, **arguments.given(args, "root", "up")), report)
    print(json.dumps(facts, indent=2) if args.json else "\n".join(map(printable, _lines(facts, report))))


def _facts(objects: list[Drawable], report: Report) -> dict[str, Any]:
    first, materials = objects[0], []
    geometry, marks = first.prototype.geometry, first.prototype.marks
    if isinstance(first, Mesh):
        triangles = np.bincount(first.face_materials, minlength=len(first.materials)).tolist()
        materials = [_material(*pair) for pair in zip(first.materials, triangles, strict=True)]
    normals = geometry.given_normals if marks is None else marks.normals
    has = {"normals": normals, "uvs": geometry.uvs, "colors": first.prototype.colors}
    return {
        "model": report.model,
        "vertices": len(first.vertices),
        "triangles": len(geometry.faces),
        **report.counts,
        "attributes": [
            name for name, values in (has | {"smoothing groups": geometry.groups}).items() if values is not None
        ],
        "properties": report.properties,
        "bounds": Scene(objects).bounds.tolist(),
        "parts": [part._asdict() for part in report.parts],
        "animations": report.animations,
        "materials": materials,
        "files": report.files,
        "notes": [note._asdict() for note in report.notes],
    }


def _material(material: Material, triangles: int) -> dict[str, Any]:
    maps = {slot: texture for slot in MAPS if (texture := getattr(material, slot)) is not None}
    return {
        "name": None if material is DEFAULT else material.name or "",
        "triangles": triangles,
        **{term: getattr(material, term) for term in TERMS},
        "textures": {slot: {"path": texture.path, "size": texture.size} for slot, texture in maps.items()},
    }


def _lines(facts: dict[str, Any], report: Report) -> Iterator[str]:
    low, high = facts["bounds"]
    rows = {name: f"{facts[name]:,}" for name in ("vertices", "triangles", *report.counts) if facts[name]}
    rows["attributes"] = ", ".join(facts["attributes"]) or "none"
    if report.properties:
        rows["properties"] = ", ".join(report.properties)
    rows["bounds"] = f"{_numbers(low, 10)}  to  {_numbers(high, 10)}"
    rows["size"] = _numbers(np.subtract(high, low), 7)
    yield facts["model"]
    yield from (f"  {name:<12}{value}" for name, value in rows.items())
    yield from _part_lines(report)
    if report.animations:
        yield from ("animations", *(f"  {name}" for name in report.animations))
    if facts["materials"]:
        yield "materials"
    plain = Material()
    for material in facts["materials"]:
        name = "(default)" if material["name"] is None else material["name"] or "(no name)"
        terms = [term for term in TERMS if term == "diffuse" or material[term] != getattr(plain, term)]
        described = ", ".join(FLAGS.get(term) or f"{term} {_numbers(material[term], 3)}" for term in terms)
        yield f"  {name}: {material['triangles']:,} triangles, {described}"
        for slot, texture in material["textures"].items():
            yield f"    {slot + ' ':<14}{texture['path'] or '(embedded)'}, {texture['size'][0]}x{texture['size'][1]}"
    for title, warns in (("warnings", True), ("harmless", False)):
        if notes := [f"  {note}" for note in report.notes if note.warns == warns]:
            yield from (title, *notes)
    if not report.notes:
        yield "nothing was skipped or repaired"


def _part_lines(report: Report) -> Iterator[str]:
    """With the ids that `load_scene` gives them."""
    if report.parts:
        yield "parts"
    first = 0
    for name, triangles, copies in report.parts[:PARTS_SHOWN]:
        ids, each = (f"{first}", "") if copies == 1 else (f"{first}-{first + copies - 1}", " each")
        yield f"  {ids:<5} {name or '(no name)'}: {triangles:,} triangles{each}"
        first += copies
    if len(report.parts) > PARTS_SHOWN:
        yield f"  and {len(report.parts) - PARTS_SHOWN:,} more, which --json lists"


def _numbers(values: Any, digits: int) -> str:
    return " ".join(f"{value:.{digits}g}" for value in np.ravel(values))
