from core.points cimport Bounds, as_tuple
from raster._native.warps cimport WarpData, warp_in
from scanline.view cimport View
from scanline.view_fit cimport fit_view
from scene.projection cimport Projection, read_box, read_projection


@cython.final
cdef class ViewData:
    """For a raster.scene.projection.Projection, and a box that holds the scene. view.pxd describes the fields."""

    cdef View view
    cdef readonly WarpData warp

    def __cinit__(self, source, box, WarpData warp):
        cdef Projection projection
        cdef Bounds bounds
        read_projection(&projection, source)
        read_box(&bounds, box)
        self.view.width, self.view.height = source.size
        self.warp, self.view.warp, self.view.exact_depth = warp, warp_in(warp), source.exact_depth
        fit_view(&self.view, &projection, bounds)

    @property
    def size(self):
        return self.view.width, self.view.height

    @property
    def perspective(self):
        return self.view.perspective

    @property
    def near(self):
        return self.view.near

    @property
    def far(self):
        return self.view.far

    @property
    def unit(self):
        return self.view.unit

    @property
    def pixel_size(self):
        return self.view.pixel_size

    @property
    def eye(self):
        return as_tuple(self.view.eye)

    @property
    def origin(self):
        return as_tuple(self.view.origin)

    @property
    def row_z(self):
        return as_tuple(self.view.row_z)

    @property
    def ray_x(self):
        return as_tuple(self.view.ray_x)

    @property
    def ray_y(self):
        return as_tuple(self.view.ray_y)

    @property
    def ray_0(self):
        return as_tuple(self.view.ray_0)

    @property
    def to_eye(self):
        return as_tuple(self.view.to_eye)
