"""The sample models show what they are there to show."""

import subprocess
import sys

import numpy as np
from numpy.testing import assert_allclose
from shapes import MODELS

import raster
from raster.formats import read


def test_the_files_are_what_the_script_writes(tmp_path):
    subprocess.run([sys.executable, MODELS / "generate.py", tmp_path], check=True)
    names = sorted(path.name for path in tmp_path.glob("*.obj"))
    assert names == ["knot.obj", "nut.obj", "sphere.obj", "still_life.obj"]
    for name in names:
        (kept, report), fresh = read(MODELS / name), raster.load(tmp_path / name)
        assert not report.notes
        assert_allclose(kept.vertices[kept.faces], fresh.vertices[fresh.faces], atol=2e-4)  # libm may move a last digit
        assert (MODELS / name).with_suffix(".mtl").read_text() == (tmp_path / name).with_suffix(".mtl").read_text()


def test_the_chart_is_what_its_script_writes(tmp_path):
    subprocess.run([sys.executable, MODELS / "generate_chart.py", tmp_path], check=True)
    (kept, report), fresh = read(MODELS / "chart.obj"), raster.load(tmp_path / "chart.obj")
    assert not report.notes and repr(kept.materials) == repr(fresh.materials)
    assert_allclose(kept.vertices[kept.faces], fresh.vertices[fresh.faces], atol=2e-4)
    assert [material.roughness for material in kept.materials[:6]] == [0, 0.2, 0.4, 0.6, 0.8, 1]


def test_the_solids_are_closed_and_face_outwards():
    for name in ("knot", "sphere", "nut"):
        mesh = raster.load(MODELS / f"{name}.obj")
        a, b, c = mesh.vertices[mesh.faces].transpose(1, 0, 2)
        areas = np.cross(b - a, c - a)
        assert np.abs(areas.sum(0)).max() < 1e-4 * np.abs(areas).sum() and (areas * a).sum() > 0


def test_gouraud_shading_loses_the_highlight_on_the_sphere():
    frames = (
        raster.render(MODELS / "sphere.obj", width=200, height=150, shading=mode) for mode in ("gouraud", "phong")
    )
    gouraud, phong = (frame.linear[frame.alpha == 1, 0].max() for frame in frames)
    assert phong > 0.7 and gouraud < 0.2
