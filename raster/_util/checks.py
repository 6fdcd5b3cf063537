"""Checks on the arguments that users pass. Each returns the value in the form that the code wants."""

import math
import operator
import reprlib
from collections.abc import Callable, Collection
from functools import wraps
from inspect import CO_VARKEYWORDS
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from raster import limits
from raster._native.numbers import are_plainly_within, plain_vector
from raster._native.processor import call_exactly
from raster._util.errors import RasterError, did_you_mean
from raster._util.exact import Vector

T = TypeVar("T")
P = ParamSpec("P")
_SELVES = ("self", "cls")


def shown(value: object) -> str:
    """A value as it appears in a one-line message."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist() if value.size <= 16 else f"array of shape {value.shape}"
    return " ".join(reprlib.repr(value).splitlines())


def choice(name: str, value: object, allowed: Collection[T]) -> T:
    """The member of `allowed` that equals `value`."""
    if value is None or isinstance(value, (str, int, np.integer)):
        for option in allowed:
            if option == value:
                return option
    raise RasterError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {shown(value)}")


def flag(name: str, value: object) -> bool:
    if isinstance(value, np.ndarray) and not value.ndim:  # as np.load gives it
        value = value[()]
    if isinstance(value, int | np.bool_) and value in (0, 1):
        return bool(value)
    raise RasterError(f"{name} must be True or False, not {shown(value)}")


def integer(name: str, value: Any, low: int, high: int) -> int:
    try:
        whole = operator.index(value)
    except TypeError:
        whole = None
    if whole is None or isinstance(value, bool) or not low <= whole <= high:
        raise RasterError(f"{name} must be a whole number from {low:,} to {high:,}, not {shown(value)}")
    return whole


def seed(value: Any) -> int:
    return integer("seed", value, 0, (1 << 32) - 1)


def number(name: str, value: Any, low: float = -limits.COORDINATE, high: float = limits.COORDINATE) -> float:
    try:
        real = math.nan if isinstance(value, (str, bytes)) else float(value)
    except (TypeError, ValueError, OverflowError):
        real = math.nan
    if not low <= real <= high:
        raise RasterError(f"{name} must be a number from {low:g} to {high:g}, not {shown(value)}")
    return real


def positive(name: str, value: Any) -> float:
    return number(name, value, 1 / limits.COORDINATE)


def numeric(name: str, value: Any) -> NDArray[Any]:
    """An array of integers or reals, of any shape. It may share memory with `value`."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise RasterError(f"{name} must be a rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "iuf":
        raise RasterError(f"{name} must hold numbers, not {shown(value)}")
    return array


def numeric_or_mask(name: str, value: Any) -> NDArray[Any]:
    """As `numeric`, but an array of booleans is taken as 0 and 1."""
    is_mask = isinstance(value, np.ndarray) and value.dtype == np.bool_
    return np.asarray(value, np.uint8) if is_mask else numeric(name, value)


def finite(name: str, array: NDArray[Any], largest: float = limits.COORDINATE) -> None:
    """Refuse NaN, infinity and magnitudes above `largest`, naming the first."""
    if are_plainly_within(array, largest):
        return
    if array.size and not (-largest <= float(array.min()) and float(array.max()) <= largest):
        where = tuple(np.argwhere(~(np.abs(array.astype(np.float64)) <= largest))[0].tolist())
        raise RasterError(f"{name}{list(where)} is {array[where]}: it must be finite and within ±{largest:g}")


def vector(name: str, value: Any) -> Vector:
    """Three finite numbers, from shape (3,), (3,1) or (1,3)."""
    found = plain_vector(value, limits.COORDINATE)  # NumPy would take most of a camera's time
    if found := found or plain_vector(numeric(name, value).astype(np.float64).ravel(), limits.COORDINATE):
        return found
    raise RasterError(f"{name} must be three finite numbers within ±{limits.COORDINATE:g}, not {shown(value)}")


def matrix(name: str, value: Any, *shapes: tuple[int, int]) -> NDArray[np.float64]:
    """A finite float64 copy, of one of the shapes."""
    array = numeric(name, value)
    if array.shape not in shapes:
        raise RasterError(f"{name} must have shape {' or '.join(map(str, shapes))}, not {array.shape}")
    finite(name, array)
    return np.array(array, np.float64, order="C")


def total(noun: str, count: int, limit: int) -> None:
    if count > limit:
        raise RasterError(f"{count:,} {noun} are past the limit of {limit:,}")


def image_size(width: Any, height: Any) -> tuple[int, int]:
    size = integer("width", width, 1, limits.IMAGE_SIDE), integer("height", height, 1, limits.IMAGE_SIDE)
    if size[0] * size[1] > limits.IMAGE_PIXELS:
        raise RasterError(f"a {size[0]}x{size[1]} image is past the limit of {limits.IMAGE_PIXELS:,} pixels")
    return size


def no_other_options(function: str, unknown: Collection[str], known: Collection[str]) -> None:
    if unknown:
        name = next(iter(unknown))
        advice = did_you_mean(str(name), known) or f"; it takes {', '.join(known)}"
        raise RasterError(f"{function} has no option {name!r}{advice}") from None


def entry_point(function: Callable[P, T]) -> Callable[P, T]:
    """For a function that users call.

    It runs under the default rounding mode, on which the same pixels rest, and puts the caller's back. An unknown
    keyword argument is a RasterError that lists the known ones.
    """
    code = function.__code__
    known = [name for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount] if name not in _SELVES]
    name = function.__qualname__.removesuffix(".__init__")

    @wraps(function)
    def entered(*arguments: P.args, **options: P.kwargs) -> T:
        __tracebackhide__ = True  # from pytest's reports
        try:
            return call_exactly(function, arguments, options)
        except TypeError:
            if not code.co_flags & CO_VARKEYWORDS:
                no_other_options(name, [option for option in options if option not in known], known)
            raise

    return entered
