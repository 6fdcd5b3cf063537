"""Many models, each from many views, on this machine's cores or on a cluster."""

from raster.batching.job import Outcome
from raster.batching.run import BatchResult, batch

__all__ = ["BatchResult", "Outcome", "batch"]
