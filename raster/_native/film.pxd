from film.canvas cimport Canvas


cdef class CanvasData:
    cdef Canvas canvas
    cdef object source, images
