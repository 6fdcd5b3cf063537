"""Radiosity: diffuse light solved once for every view, and the two-way method built on it.

1. Faces are cut into patches of one size, and along joins, so that no light leaks under a wall (meshing.py).
2. Each patch shoots its unshot power along cosine-weighted rays. The share of k's rays that land on j is the form
   factor F(k→j), occlusion included, so no matrix is stored (shooting.py).
3. Each corner gathers its light: from the sources by shadow rays, and from the patches (transport.py).
4. The pieces with the most contrast are halved, and their new corners gather too. A round halves at most a third of
   `patches`, so memory is linear in that and in the faces.
5. Each edge that a lamp's shadow crosses is cut there, and the two sides keep their own light.
"""

from raster.renderers.radiosity.solution import Solution
from raster.renderers.radiosity.solving import radiosity

__all__ = ["Solution", "radiosity"]
