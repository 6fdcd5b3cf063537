"""The rasterizer's stages as Python sees them. Each takes the one before it, and keeps it alive.

    Visible(scene, view) → Binned(visible) → draw(binned, brush, buffers)

screen.pxd lists the kernels behind them.
"""

import numpy as np

from libc.stdint cimport int32_t, uint8_t

from core.memory cimport Buffer, claim, claim_zeroed, release, require, require_image
from core.workers cimport DONE, Worker
from raster._native.scenes cimport PrototypeData, SceneData
from raster._native.tasks cimport run_tasks

cimport cython

include "workspace.pxi"
include "views.pxi"
include "visible.pxi"
include "light_table.pxi"
include "binned.pxi"
include "head_start.pxi"
include "shadows.pxi"
include "surroundings.pxi"
include "brush.pxi"
include "callback.pxi"
include "marks.pxi"
include "draw.pxi"
