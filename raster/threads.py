"""Helper threads for the compiled kernels.

A kernel splits its work into tasks that any thread may claim (ext/workers.pxd). The caller always works too and
never waits for a helper to start, so a busy or missing helper costs time and nothing else.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from raster import checks, limits

_requests: SimpleQueue[Callable[[], object]] = SimpleQueue()
_helpers: list[threading.Thread] = []


def count(threads: int | None = None) -> int:
    """The `threads` argument, checked. None is every core that this process may use."""
    if threads is not None:
        return checks.integer("threads", threads, 1, limits.THREADS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, limits.THREADS)


def enlist(work: Callable[[], object], helpers: int) -> None:
    """Have up to `helpers` other threads call `work`, which must not raise."""
    with suppress(RuntimeError):  # the system has no thread to give
        while len(_helpers) < helpers:
            thread = threading.Thread(target=_serve, args=(_requests,), name="raster", daemon=True)
            thread.start()
            _helpers.append(thread)
    for _ in range(min(helpers, len(_helpers))):
        _requests.put(work)


def _serve(requests: SimpleQueue[Callable[[], object]]) -> None:
    while True:
        requests.get()()


def _forget_helpers() -> None:
    global _requests
    _requests = SimpleQueue()
    _helpers.clear()


os.register_at_fork(after_in_child=_forget_helpers)
