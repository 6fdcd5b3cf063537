"""The base of scene values: immutable, picklable, and free to remember what they derive."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar, Concatenate, Generic, ParamSpec, TypeVar

import numpy as np

from raster._native.processor import call_exactly

T = TypeVar("T")
V = TypeVar("V", bound="Value")
P = ParamSpec("P")


class derived(Generic[T]):
    """A property computed on first use and left out of pickles and copies.

    functools.cached_property holds one lock for all instances in Python 3.11, which would make threads queue
    and a forked child hang.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute
        self.__doc__ = compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value: T = instance.__dict__.setdefault(self.name, call_exactly(self.compute, (instance,), {}))
        return value


class Value:
    """Fields are set once through `_set`, which also makes their arrays read-only."""

    _derived_names: ClassVar[frozenset[str]]

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        cls._derived_names = frozenset(name for name in dir(cls) if isinstance(getattr(cls, name, None), derived))

    @derived
    def _kept(self) -> dict[object, Any]:
        """The result of each function under `kept`."""
        return {}

    def _set(self, **fields: object) -> None:
        for field in fields.values():
            if isinstance(field, np.ndarray):
                field.setflags(write=False)
        self.__dict__.update(fields)

    def __getstate__(self) -> dict[str, Any]:
        return {name: field for name, field in self.__dict__.copy().items() if name not in self._derived_names}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set(**state)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable: make a new one to change {name!r}")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __repr__(self) -> str:
        fields = (f"{k}={v!r}" for k, v in self.__getstate__().items() if v is not None and k[0] != "_")
        return f"{type(self).__name__}({', '.join(fields)})"


def made(kind: type[V], **fields: object) -> V:
    """A value with these fields, unchecked."""
    value = object.__new__(kind)
    value._set(**fields)
    return value


def changed(value: V, **fields: object) -> V:
    """A copy with some fields changed, unchecked."""
    return made(type(value), **value.__getstate__() | fields)


def kept(compute: Callable[Concatenate[V, P], T]) -> Callable[Concatenate[V, P], T]:
    """Remember a function's result for as long as its first argument lives: `derived`, for another module's values.

    The result must not depend on the other arguments, such as a thread count, nor hold on to the first.
    """

    @wraps(compute)
    def recall(value: V, /, *arguments: P.args, **options: P.kwargs) -> T:
        results: dict[object, T] = value._kept
        if compute in results:
            return results[compute]
        return results.setdefault(compute, compute(value, *arguments, **options))

    return recall
