"""kernels.pyx, built with eight lanes."""

include "kernels.pyx"
