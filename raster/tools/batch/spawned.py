"""This machine's cores, as new interpreters, for systems that cannot fork.

multiprocessing would run the user's script again in each, and could not send them a lambda. Pickles go to a worker's
standard input and come from its output: the job once it is READY, and then a model for each Outcome.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
from _thread import interrupt_main
from collections.abc import Generator, Iterable
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, cast

from raster._util import system
from raster.tools.batch import executors
from raster.tools.batch.job import Job, Outcome
from raster.tools.batch.local import GRACE_SECONDS, death

READY = b"raster is ready\n"
PROGRAM = f"""
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
from {__name__} import serve
serve()
"""


class Worker:
    """A process, and a thread that puts each of its answers in a queue: True when ready, Outcomes, and last False."""

    def __init__(self, job: bytes, answers: "SimpleQueue[tuple[Worker, Outcome | bool]]") -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1"} | dict(os.environ),
            **system.APART,
        )
        self.model: str | None = None  # once it has been ready
        self._requests = cast(IO[bytes], self.process.stdin)
        Thread(target=self._listen, args=(job, answers), daemon=True).start()

    def _listen(self, job: bytes, answers: "SimpleQueue[tuple[Worker, Outcome | bool]]") -> None:
        with cast(IO[bytes], self.process.stdout) as replies, suppress(Exception):  # it has ended, perhaps in mid-word
            self._send(sys.path)
            if any(line.endswith(READY) for line in replies):  # after whatever the interpreter prints as it starts
                self._send(job)
                while True:
                    answers.put((self, pickle.load(replies)))
        answers.put((self, False))

    def _send(self, request: object) -> None:
        self._requests.write(pickle.dumps(request))
        self._requests.flush()

    def assign(self, model: str) -> None:
        self.model = model
        with suppress(OSError):  # it has just died, which its thread will tell
            self._send(model)

    def dismiss(self) -> None:
        if self.model is None:
            self.process.kill()  # it has no drafts, and its thread may be held up in writing to it
        with suppress(OSError):
            self._requests.close()


def outcomes(job: Job, models: Iterable[str], workers: int) -> Generator[Outcome, None, None]:
    """As `local.outcomes`. Threads do the work if no process can take the job, as when it holds an open file."""
    waiting = list(models)[::-1]
    if pickled := _pickled(job):
        yield from _on_processes(pickled, waiting, workers)
    if waiting:
        yield from executors.on_threads(job, waiting[::-1], workers)


def _pickled(job: Job) -> bytes | None:
    if sys.executable and not getattr(sys, "frozen", False):  # a frozen program would start itself again
        with suppress(Exception):
            import cloudpickle

            return bytes(cloudpickle.dumps(job))
    return None


def _on_processes(job: bytes, waiting: list[str], count: int) -> Generator[Outcome, None, None]:
    """Takes models from the end of `waiting`."""
    answers: SimpleQueue[tuple[Worker, Outcome | bool]] = SimpleQueue()
    started: list[Worker] = []
    active: set[Worker] = set()

    def start() -> None:
        with suppress(OSError):
            started.append(Worker(job, answers))
            active.add(started[-1])

    try:
        for _ in range(min(count, len(waiting))):
            start()
        while active and (waiting or any(worker.model for worker in active)):
            worker, answer = executors.next_of(answers)
            if worker not in active:
                continue
            if answer is not False and waiting:
                worker.assign(waiting.pop())
            else:
                active.remove(worker)
                worker.dismiss()
            if isinstance(answer, Outcome):
                yield answer
            elif answer is False and worker.model is not None:
                if waiting:
                    start()
                yield Outcome(worker.model, "failed", death(worker.process.wait()))
    finally:
        for worker in started:
            worker.dismiss()
        deadline = time.monotonic() + GRACE_SECONDS
        for worker in started:
            with suppress(subprocess.TimeoutExpired):
                worker.process.wait(max(0, deadline - time.monotonic()))
            worker.process.kill()
            worker.process.wait()


def serve() -> None:
    """A worker's life, which ends with its input, and so with its batch however that ends."""
    # Nothing else may use the pipes. On Windows, loading a library hangs while a thread reads standard input.
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2 if sys.stderr else nowhere, 1)
    models: SimpleQueue[str] = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                models.put(pickle.load(requests))
        interrupt_main(signal.SIGTERM)
        models.put("")

    def reply(answer: bytes) -> None:
        replies.write(answer)
        replies.flush()

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        reply(READY)
        job: Job = pickle.loads(pickle.load(requests))
        Thread(target=listen, daemon=True).start()
        reply(pickle.dumps(True))
        while model := models.get():
            reply(pickle.dumps(job(model)))
    finally:
        with suppress(Exception):
            sys.stdout.flush()  # what an illumination function has printed
        os._exit(1)  # quietly: the batch tells what became of the model
