"""The workers of Windows and macOS, which are tested on Linux too."""

import os
import signal
import sys
import threading
from pathlib import Path
from types import ModuleType

import pytest
from samples import python, tree, until, write_model
from systems import interrupted_after, needs_posix

import raster
from raster._util import system
from raster.tools.batch import drafts

pytest.importorskip("cloudpickle")

NAMES = ["a/model.obj", "a0.obj", "b/c/ü.obj"]
FIRST_DRAFT = Path("out", NAMES[0], drafts.DRAFTS, "000.png")
SCRIPT = """
import os, sys, raster
from raster._util import system
system.FORKS_SAFELY = False
print("started", flush=True)
def run(**options):
    return raster.batch("in", "out", **{"width": 24, "height": 16, "workers": 1, "report": id} | options)
"""


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(system, "FORKS_SAFELY", False)
    for number, name in enumerate(NAMES):
        write_model(Path("in", name), height=1 + number)


def script(last_lines, **options):
    """It has no `__main__` guard."""
    Path("script.py").write_text(SCRIPT + last_lines)
    return python("script.py", **options)


def test_a_script_runs_once_and_its_function_in_other_processes():
    output, errors = script("""
def model(surface, to_light):
    print(os.getpid(), file=sys.stderr)
    return 0.5, 0
print(run(workers=2, illumination=model), os.getpid())
""").communicate()
    *result, parent = output.split()
    assert " ".join(result) == "started 3 rendered, 0 skipped, 0 failed"
    assert set(errors.split()) > {parent}  # which tries the options out


def test_a_dead_worker_fails_only_its_own_model():
    output, errors = script("""
def model(surface, to_light):
    if os.path.exists("out/a0.obj") and not os.path.exists("out/b"):
        os._exit(7)
    return 0.5, 0
result = run(illumination=model)
print(len(result.rendered), result.failed)
""").communicate()
    assert (output, errors) == ("started\n2 {'a0.obj': 'its process ended with status 7'}\n", "")


@pytest.mark.parametrize("source", ["import threading\nkept = threading.Lock()", "kept = 0"], ids=["pickle", "import"])
def test_threads_take_a_job_that_no_process_can(source, monkeypatch):
    module = ModuleType("unimportable")
    exec(f"{source}\ndef model(surface, to_light): return 0.5 * (kept is not None), 0", vars(module))
    if "Lock" not in source:
        monkeypatch.setitem(sys.modules, "unimportable", module)
    assert raster.batch("in", "out", width=8, workers=1, illumination=module.model).rendered == NAMES


def test_an_interrupt_stops_a_worker_within_its_model():
    with interrupted_after(0, lambda: until(FIRST_DRAFT.exists)):
        raster.batch("in", "out", views=900, width=200, workers=1)
    assert not list(Path("out").rglob("done.json"))
    until(lambda: not any("_listen" in thread.name for thread in threading.enumerate()))  # each ends with its worker


@pytest.mark.parametrize("ending", ["kill", pytest.param("ctrl-c", marks=needs_posix)])
def test_workers_end_with_their_batch_and_leave_no_drafts(ending):
    process = script("run(views=900, width=200, height=200)", start_new_session=True)
    until(FIRST_DRAFT.exists)
    process.kill() if ending == "kill" else os.killpg(process.pid, signal.SIGINT)
    errors = process.communicate(timeout=60)[1]  # the worker too must close them
    assert errors.count("KeyboardInterrupt") == (ending == "ctrl-c")
    assert tree(Path("out", NAMES[0])) == {}
