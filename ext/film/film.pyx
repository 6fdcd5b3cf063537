"""The owner of a Canvas (canvas.pxd), and resolving a whole picture at once."""

from libc.stdint cimport uint8_t

from core.memory cimport require, require_image
from core.vector cimport LANES, gather_rows, groups_in, splat3, xyz
from film.canvas cimport RUN, Canvas
from film.resolve cimport SRGB_SIZE, Pixels, encode, put
from film.tone cimport neutral_tone_over

cimport cython


@cython.final
cdef class CanvasData:
    """For a raster.frame.canvas.Canvas, whose arrays it keeps alive."""

    def __cinit__(self, source):
        cdef Canvas* canvas = &self.canvas
        self.source, self.images = source, source.images.copy()
        canvas.width, canvas.height = source.size
        canvas.transparent = source.transparent
        canvas.neutral, canvas.shows_sky = source.neutral, source.shows_sky
        canvas.background[0], canvas.background[1], canvas.background[2] = source.background
        cdef uint8_t[:, :, ::1] color = self.images.get("color")
        cdef float[:, :, ::1] linear = self.images.get("linear")
        cdef float[:, ::1] alpha = self.images.get("alpha")
        cdef const uint8_t[::1] srgb = source.srgb
        cdef const uint8_t[:, :, ::1] photo = source.photo
        cdef const float[::1] levels
        cdef const float[:, :, ::1] linear_photo = source.linear_photo
        cdef const float[:, ::1] ground_shadow = source.ground_shadow
        if color is not None:
            require_image(color.shape, canvas.width, canvas.height, 3, "color")
            canvas.color = &color[0, 0, 0]
        if linear is not None:
            require_image(linear.shape, canvas.width, canvas.height, 3, "linear")
            canvas.linear = &linear[0, 0, 0]
        if alpha is not None:
            require_image(alpha.shape, canvas.width, canvas.height, 1, "alpha")
            canvas.alpha = &alpha[0, 0]
        if srgb is not None:
            require(srgb.shape[0] == SRGB_SIZE, "srgb")
            canvas.srgb = &srgb[0]
        if photo is not None:
            levels = source.levels
            require_image(photo.shape, canvas.width, canvas.height, 3, "photo")
            require(levels.shape[0] == 256, "levels")
            canvas.photo, canvas.levels = &photo[0, 0, 0], &levels[0]
        if linear_photo is not None:
            require_image(linear_photo.shape, canvas.width, canvas.height, 3, "linear_photo")
            canvas.linear_photo = &linear_photo[0, 0, 0]
        if ground_shadow is not None:
            require_image(ground_shadow.shape, canvas.width, canvas.height, 1, "ground_shadow")
            canvas.ground_shadow = &ground_shadow[0, 0]
        canvas.plain = canvas.color and not (
            canvas.linear or canvas.alpha or canvas.transparent or canvas.photo or canvas.linear_photo
            or canvas.ground_shadow or canvas.neutral
        )
        cdef int group, i
        for i in range(3 * RUN):
            canvas.linear_run[i] = canvas.background[i % 3]
        for group in range(groups_in(RUN)):
            encode(canvas.srgb, splat3(canvas.background), canvas.background_run + 3 * LANES * group)

    def resolve(self, const float[:, :, ::1] light not None, const float[:, :, ::1] clamped not None):
        """Fill the images from (H,W,4) arrays of the fields of `Pixels`, each with the coverage as its last channel."""
        cdef const Canvas* canvas = &self.canvas
        require_image(light.shape, canvas.width, canvas.height, 4, "light")
        require_image(clamped.shape, canvas.width, canvas.height, 4, "clamped")
        cdef const float* light_rows[LANES]
        cdef const float* clamped_rows[LANES]
        cdef Pixels pixels
        cdef int group, x, y, i
        with nogil:
            for y in range(canvas.height):
                for group in range(groups_in(canvas.width)):
                    for i in range(LANES):
                        x = min(group * LANES + i, canvas.width - 1)
                        light_rows[i], clamped_rows[i] = &light[y, x, 0], &clamped[y, x, 0]
                    pixels.light, pixels.coverage = xyz(gather_rows(light_rows)), gather_rows(light_rows).w
                    pixels.clamped = xyz(gather_rows(clamped_rows))
                    if canvas.neutral:
                        pixels.clamped = neutral_tone_over(pixels.light, pixels.coverage)
                    put(canvas, group * LANES, y, &pixels)
