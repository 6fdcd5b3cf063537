"""The compiled kernels, one module for each ext/*.pyx. They trust what the Python side has checked."""
