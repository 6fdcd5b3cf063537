"""How pictures differ: in figures, and on a sheet."""

from raster.comparing.comparison import Comparison, compare, diff
from raster.comparing.difference import Difference

__all__ = ["Comparison", "Difference", "compare", "diff"]
