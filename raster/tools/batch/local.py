"""This machine's cores, as forked processes.

Threads would queue for the interpreter between small frames, and spawned processes would run the user's script
again. ProcessPoolExecutor cannot stop a busy worker for Ctrl-C, and one killed worker fails all its work.
"""

import multiprocessing
import os
import signal
import sys
import time
import warnings
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import cast

from raster._util import system
from raster.tools.batch.job import Job, Outcome

GRACE_SECONDS = 0.5  # for a stopped worker to remove its drafts


def can_fork() -> bool:
    """multiprocessing lets a daemonic process have no children."""
    return system.FORKS_SAFELY and not multiprocessing.current_process().daemon


def outcomes(job: Job, models: Iterable[str], workers: int) -> Generator[Outcome, None, None]:
    """A worker that dies, as when the system runs out of memory, fails its own model and is replaced."""
    processes: dict[Connection, BaseProcess] = {}
    busy: dict[Connection, str] = {}
    waiting = iter(models)

    def assign(pipe: Connection | None) -> None:
        if (model := next(waiting, None)) is not None:
            pipe = pipe or _start(job, processes)
            busy[pipe] = model
            with suppress(OSError):  # it has just died, which reading from it will show
                pipe.send(model)

    try:
        for _ in range(workers):
            assign(None)
        while busy:
            for pipe in cast(list[Connection], wait(busy)):
                model = busy.pop(pipe)
                try:
                    outcome = pipe.recv()
                except (EOFError, OSError):
                    processes[pipe].join()
                    outcome = Outcome(model, "failed", death(processes.pop(pipe).exitcode or 0))
                    pipe.close()
                assign(None if pipe.closed else pipe)
                yield outcome
    finally:
        for pipe, process in processes.items():
            pipe.close()
            if pipe in busy:
                process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for process in processes.values():
            process.join(max(0, deadline - time.monotonic()))
            process.kill()
            process.join()


def _start(job: Job, processes: dict[Connection, BaseProcess]) -> Connection:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_serve, args=(job, theirs, [ours, *processes]))
    process.daemon = True
    held = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # for good in the child: the parent stops it
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # ext/core/tasks.pyx allows for it
            process.start()
        processes[ours] = process
    finally:
        theirs.close()
        signal.pthread_sigmask(signal.SIG_SETMASK, held)
    return ours


def _serve(job: Job, pipe: Connection, inherited: list[Connection]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    for other in inherited:  # so that the pipe ends when the parent does
        other.close()
    job = replace(job, stopped=pipe.poll)  # a busy worker is sent nothing but that end
    with suppress(EOFError, OSError):
        while True:
            pipe.send(job(pipe.recv()))
    os._exit(0)


def death(code: int) -> str:
    """Why a model failed, whose worker ended with this exit code."""
    if code >= 0:
        return f"its process ended with status {code}"
    return f"its process was ended by signal {-code}{', perhaps for want of memory' * (-code == signal.SIGKILL)}"
