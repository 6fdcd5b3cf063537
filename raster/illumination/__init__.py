"""Reflection formulas, for `render(illumination=...)`.

Any function `model(surface, to_light) -> (diffuse, specular)` is one. It is called once for each light, on a batch of
vertices, faces or pixels, and only on the calling thread. Each result is a scalar, (N,) or (N,3). The renderer
multiplies them by the material's and the light's colours, and adds ambient light and emission. A metallic-roughness
material then has a ks of 1, and points keep Lambert's law.

For the same pixels on every machine, use only + − × ÷ √ and `power`.
"""

# ext/shading is the compiled twin of this package. The two do the same float32 operations in the same order.

from raster.illumination.models import Model, Surface, blinn_phong, lambert, metallic_roughness, phong
from raster.illumination.vectors import power

__all__ = ["Model", "Surface", "blinn_phong", "lambert", "metallic_roughness", "phong", "power"]
