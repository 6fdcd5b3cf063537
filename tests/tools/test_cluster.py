"""A real Dask scheduler and two workers, on loopback."""

import json
import os
import signal
import subprocess
from contextlib import ExitStack

import pytest
from samples import python, tree, until, write_model
from systems import needs_posix

import raster

pytest.importorskip("distributed")

# Runs a module, but refuses it any address other than loopback: Dask looks for a route out if it is given no host.
ON_LOOPBACK = """
import runpy, sys
def guard(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        assert arguments[1][0] == "127.0.0.1", arguments
sys.addaudithook(guard)
runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
"""
LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def start(tmp_path):
    """Starts modules, and kills each at the end."""
    with ExitStack() as stack:

        def start(*arguments, **options):
            process = stack.enter_context(python("-c", ON_LOOPBACK, *arguments, cwd=tmp_path, **options))
            stack.callback(process.kill)
            return process

        yield start


@needs_posix
def test_a_worker_killed_midway_changes_no_byte(tmp_path, start):
    for number in range(12):
        write_model(tmp_path / "in" / str(number) / "model.obj", height=1 + number / 10)
    raster.batch(
        tmp_path / "in",
        tmp_path / "local",
        views="random:12",
        seed=3,
        normalize=True,
        width=200,
        height=200,
        buffers=["color", "depth"],
    )

    card, log = tmp_path / "scheduler.json", tmp_path / "scheduler.log"
    with log.open("w") as stream:
        start("dask", "scheduler", *LOCAL, "--port", 0, "--scheduler-file", card, stderr=stream)
    worker = ("dask", "worker", *LOCAL, "--scheduler-file", card, "--no-nanny", "--nthreads", 1)
    workers = [start(*worker, "--local-directory", tmp_path, stderr=subprocess.DEVNULL) for _ in range(2)]
    until(lambda: log.read_text().count("Register worker") == 2)
    options = ("--views", "random:12", "--seed", 3, "--normalize", "--size", 200, "--buffers", "color,depth")
    batch = start(
        "raster", "batch", "in", "-o", "out", *options, "--scheduler", json.loads(card.read_text())["address"]
    )

    def under_way():
        return sum(os.path.isdir(tmp_path / f"out/{number}/model.obj/.raster-drafts") for number in range(12))

    until(under_way)
    for worker in workers:
        worker.send_signal(signal.SIGSTOP)
    with pytest.raises(raster.RasterError, match="another batch"):
        raster.batch(tmp_path / "in", tmp_path / "out")
    for worker in workers:
        worker.send_signal(signal.SIGCONT)
    until(lambda: under_way() == 2)  # so each worker is in the middle of a model
    workers[0].kill()
    assert batch.poll() is None
    output, errors = batch.communicate(timeout=60)
    assert (batch.returncode, errors) == (0, "")
    assert output.endswith(" 0 failed\n")
    assert "Remove worker" in log.read_text()
    assert tree(tmp_path / "out") == tree(tmp_path / "local")
