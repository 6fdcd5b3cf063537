import numpy as np
from numpy.typing import NDArray

from raster.frame.canvas import Canvas

def power(base: NDArray[np.float32], exponent: NDArray[np.float32], out: NDArray[np.float32]) -> None: ...
def resolve(target: Canvas, light: NDArray[np.float32]) -> None: ...
