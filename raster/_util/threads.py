"""How many threads to use. ext/core/tasks.pyx runs them."""

import os

from raster import limits
from raster._native.processor import allowed_cores
from raster._util import checks, cpu_quota


def count(threads: int | None = None) -> int:
    """The `threads` argument, checked. None is every core that this process may use, within its quota."""
    if threads is not None:
        return checks.integer("threads", threads, 1, limits.THREADS)
    cores = allowed_cores() or os.cpu_count() or 1
    return min(cores, cpu_quota.cores() or cores, limits.THREADS)
