"""Any concurrent.futures.Executor, and Dask's as one of them."""

from collections.abc import Generator, Iterable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from threading import Event
from typing import TypeVar

from raster._util import system
from raster._util.errors import RasterError, described, warn
from raster.tools.batch.job import Job, Outcome

WINDOW = 1024  # models submitted and not finished, which bounds memory however many there are
CONNECT_SECONDS = 10

Outcomes = Generator[Outcome, None, None]
T = TypeVar("T")


def next_of(queue: SimpleQueue[T]) -> T:
    """`queue.get()`, which Ctrl-C ends on every system."""
    while True:
        with suppress(Empty):
            return queue.get(timeout=system.WAIT_SECONDS)


def outcomes(job: Job, models: Iterable[str], executor: Executor, window: int = WINDOW) -> Outcomes:
    running: dict[Future[Outcome], str] = {}
    finished: SimpleQueue[Future[Outcome]] = SimpleQueue()

    def collect() -> Outcome:
        future = next_of(finished)
        model = running.pop(future)
        try:
            return future.result()
        except (BrokenExecutor, CancelledError):
            raise
        except Exception as error:  # the job raises nothing, so this is its worker's death or the like
            return Outcome(model, "failed", described(error))

    try:
        for model in models:
            future = executor.submit(job, model)
            running[future] = model
            future.add_done_callback(finished.put)
            while len(running) >= window or not finished.empty():
                yield collect()
        while running:
            yield collect()
    except (BrokenExecutor, CancelledError) as error:
        raise RasterError(f"the workers were lost ({type(error).__name__}); a rerun goes on from here") from None
    finally:
        for future in running:
            future.cancel()


def on_threads(job: Job, models: Iterable[str], workers: int) -> Outcomes:
    """For a job that no other process can take."""
    stop = Event()
    with ThreadPoolExecutor(workers) as pool:
        try:
            yield from outcomes(replace(job, stopped=stop.is_set), models, pool)
        finally:
            stop.set()


def on_cluster(job: Job, models: Iterable[str], address: str) -> Outcomes:
    """The scheduler gives a lost worker's models to the others."""
    try:
        from distributed import Client
    except ImportError:
        raise RasterError("a scheduler needs Dask: pip install 'scanline-raster[cluster]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RasterError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not (threads := sum(client.nthreads().values())):
            warn(f"the scheduler at {address} has no workers yet; the batch waits for some")
        yield from outcomes(job, models, client.get_executor(pure=False), max(WINDOW, 4 * threads))
