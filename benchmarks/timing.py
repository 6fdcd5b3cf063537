"""The time of one call."""

from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")


def timed(work: Callable[..., T], *arguments: object, **options: object) -> tuple[float, T]:
    """The seconds, and the result."""
    start = perf_counter()
    result = work(*arguments, **options)
    return perf_counter() - start, result


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    """Freeing the result is timed too."""
    start = perf_counter()
    work(*arguments, **options)
    return perf_counter() - start
