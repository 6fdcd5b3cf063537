"""Choosing between the builds of a kernel for this processor. RASTER_ISA=baseline turns AVX2 off."""

import os
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from raster._native.tasks import has_avx2

AVX2 = has_avx2() and os.environ.get("RASTER_ISA") != "baseline"


def best(name: str) -> ModuleType:
    """The widest build of ext/NAME.pyx that runs here. Every build gives the same bytes."""
    return import_module(f"raster._native.{name}{'_avx2' * AVX2}")


if TYPE_CHECKING:
    from raster._native import kernels as kernels
else:
    kernels = best("kernels")
