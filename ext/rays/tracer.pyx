"""Traces a picture tile by tile, by Whitted's method or by random paths.

In: a world, a view, and the method's options. Out: each pixel's mean of its samples.
A sample's random numbers come from the seed, the pixel and the sample's number alone.
"""

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from core.memory cimport require
from core.vector cimport f4, lane4, max4, min4, splat4
from core.vector4 cimport d4, dadd4, dlane4, dscale4, widened4
from core.workers cimport OUT_OF_MEMORY, Worker
from raster._native.environments cimport EnvironmentData
from raster._native.film cimport CanvasData
from raster._native.lightmaps cimport LightmapData
from raster._native.modes cimport Reflection
from raster._native.tasks cimport run_tasks
from raster._native.worlds cimport WorldData
from rays.caustics cimport Fireflies, begin_caustic, without_firefly
from rays.interaction cimport RayCone
from rays.lightmap cimport Lightmap
from rays.local_light cimport Whitted
from rays.packets cimport only_if, take
from rays.paths cimport Path, PathPacket, advance, begin_path, path_value
from rays.sampling cimport mixed, sobol
from rays.view cimport PixelSample, SampleValue, Settings, aim_from_eye, distance_to_start, read_view
from rays.whitted cimport Branch, first_branch, whitted
from rays.world cimport Tracer, World, halted, nearest_hit, start_tracer
from scene.hits cimport Hit, Ray
from scene.traverse cimport hits_face

cimport cython


cdef enum:
    TILE = 16  # pixels along a side, at most


cdef struct Job:
    const World* world
    Settings settings
    uint32_t seed
    int width, height, samples
    int tile, columns  # pixels along a tile's side, and tiles in a row
    float* light  # (H,W,4) light times coverage, and coverage
    float* clamped  # likewise, without what is above full
    const float* veils  # (H,W), or NULL for all 1
    Fireflies fireflies  # if `settings.caustics`
    # Whitted's method alone:
    const float* offsets  # (samples,2) places in the pixel
    const Lightmap* lightmap  # or NULL
    int emitter_samples
    const int32_t* first_faces  # (samples,H,W) what the rasterizer found at each offset, or NULL
    const int32_t* first_instances  # likewise; NULL if there is only one


cdef struct Sums:
    d4 light, clamped
    double coverage


cdef struct Tile:
    int left, top, width, height
    Sums sums[TILE][TILE]


cdef inline d4 tamed(f4 light) noexcept nogil:
    """Finite and not negative, whatever overflowed on the way."""
    return widened4(min4(max4(light, splat4(0)), splat4(1e30)))


cdef inline void add_sample(Tile* tile, const PixelSample* pixel, SampleValue value) noexcept nogil:
    cdef Sums* sums = &tile.sums[pixel.y - tile.top][pixel.x - tile.left]
    sums.light, sums.clamped = dadd4(sums.light, tamed(value.light)), dadd4(sums.clamped, tamed(value.clamped))
    sums.coverage += value.coverage


cdef inline void set_pixel(PixelSample* pixel, const Job* job, int x, int y, int index) noexcept nogil:
    pixel.x, pixel.y, pixel.index, pixel.seed = x, y, index, mixed(job.seed, y * job.width + x)


cdef inline float veil_at(const Job* job, int x, int y) noexcept nogil:
    return job.veils[<Py_ssize_t> y * job.width + x] if job.veils else 1


cdef inline void whitted_sample(Tracer* tracer, const Job* job, Tile* tile, int x, int y, int index) noexcept nogil:
    cdef Py_ssize_t at = (<Py_ssize_t> index * job.height + y) * job.width + x
    if job.first_faces and job.first_faces[at] < 0:
        return
    cdef Whitted method
    method.settings, method.lightmap, method.emitter_samples = &job.settings, job.lightmap, job.emitter_samples
    method.veil = veil_at(job, x, y)
    set_pixel(&method.pixel, job, x, y, index)
    cdef RayCone cone
    cdef Ray ray
    cdef Hit hit
    aim_from_eye(&ray, &cone, &job.settings.view, &method.pixel, job.offsets[2 * index], job.offsets[2 * index + 1])
    # The rasterizer snaps corners, so at an edge the ray may pass its face by.
    cdef bint found = job.first_faces and hits_face(
        job.world.hierarchy, &ray, job.first_instances[at] if job.first_instances else 0, job.first_faces[at], &hit
    )
    cdef Branch branch = first_branch(&method)
    if found or nearest_hit(tracer, &ray, &hit):
        add_sample(tile, &method.pixel, whitted(tracer, &method, &ray, &hit, &cone, &branch))


cdef void trace_whitted(Tracer* tracer, const Job* job, Tile* tile) noexcept nogil:
    cdef int x, y, index
    for y in range(tile.top, tile.top + tile.height):
        for x in range(tile.left, tile.left + tile.width):
            for index in range(job.samples if veil_at(job, x, y) else 0):
                whitted_sample(tracer, job, tile, x, y, index)
                if halted(tracer):
                    return


cdef void trace_paths(Tracer* tracer, const Job* job, Tile* tile, PathPacket* packet) noexcept nogil:
    """A path that ends gives its place in the packet to the tile's next sample."""
    cdef int i, x = 0, y = 0, index = 0
    cdef uint64_t rest, active = 0
    cdef Path* path
    cdef Py_ssize_t pixel
    cdef f4 place
    cdef float veil
    while not halted(tracer):
        rest = ~active
        while rest and y < tile.height:
            veil = veil_at(job, tile.left + x, tile.top + y)
            if not veil:
                x, y = (x + 1) % tile.width, y + (x + 1) // tile.width
                continue
            i = take(&rest)
            active |= only_if(True, i)
            path = &packet.paths[i]
            begin_path(path, veil)
            if job.settings.caustics:
                begin_caustic(&packet.caustics[i], distance_to_start(&job.settings.view))
            set_pixel(&path.pixel, job, tile.left + x, tile.top + y, index)
            place = sobol(job.world.sobol, index, path.pixel.seed)
            aim_from_eye(&packet.rays[i], &path.cone, &job.settings.view, &path.pixel, lane4(place, 0), lane4(place, 1))
            index += 1
            if index == job.samples:
                index, x, y = 0, (x + 1) % tile.width, y + (x + 1) // tile.width
        if not active:
            return
        rest, active = active, advance(tracer, &job.settings, packet, active)
        rest &= ~active
        while rest:
            i = take(&rest)
            path = &packet.paths[i]
            if job.settings.caustics:
                pixel = <Py_ssize_t> path.pixel.y * job.width + path.pixel.x
                path.light = without_firefly(&job.fireflies, pixel, &packet.caustics[i], path.light)
            add_sample(tile, &path.pixel, path_value(path))


cdef inline void write_pixel(float* pixel, d4 light, double coverage) noexcept nogil:
    pixel[0], pixel[1], pixel[2], pixel[3] = dlane4(light, 0), dlane4(light, 1), dlane4(light, 2), coverage


cdef int trace_tile(void* context, int phase, int index, Worker* worker) noexcept nogil:
    cdef const Job* job = <const Job*> context
    cdef Tracer tracer = start_tracer(job.world, worker)
    cdef Tile tile
    cdef PathPacket* packet
    tile.left, tile.top = index % job.columns * job.tile, index // job.columns * job.tile
    tile.width, tile.height = min(job.tile, job.width - tile.left), min(job.tile, job.height - tile.top)
    memset(tile.sums, 0, sizeof(tile.sums))
    if job.offsets:
        trace_whitted(&tracer, job, &tile)
    else:
        packet = <PathPacket*> malloc(sizeof(PathPacket))
        if not packet:
            return OUT_OF_MEMORY
        trace_paths(&tracer, job, &tile, packet)
        free(packet)
    cdef const Sums* sums
    cdef Py_ssize_t pixel
    cdef double share = 1.0 / job.samples
    cdef int x, y
    for y in range(tile.height):
        for x in range(tile.width):
            sums, pixel = &tile.sums[y][x], <Py_ssize_t> (tile.top + y) * job.width + tile.left + x
            write_pixel(job.light + 4 * pixel, dscale4(sums.light, share), sums.coverage * share)
            write_pixel(job.clamped + 4 * pixel, dscale4(sums.clamped, share), sums.coverage * share)
    return tracer.status


@cython.final
cdef class Exposure:
    """What both methods need. Each fills `light` and `clamped` for `CanvasData.resolve`.

    `canvas` gives the size and the background, which may be a view of the sky `background`.
    With (H,W) `veils`, each pixel holds only the nearest layers, up to that much opacity. At 0 it costs no ray.
    `progress` takes the share that is done.
    """

    cdef Job job
    cdef int threads
    cdef tuple owners
    cdef object progress

    def __cinit__(
        self, WorldData world not None, view, CanvasData canvas not None, *, EnvironmentData background,
        Reflection model, int max_depth, uint32_t seed, float[:, :, ::1] light not None,
        float[:, :, ::1] clamped not None, const float[:, ::1] veils, int threads, progress,
    ):
        cdef Job* job = &self.job
        job.width, job.height = canvas.canvas.width, canvas.canvas.height
        self.owners = world, view, canvas, background, light, clamped, veils
        self.threads, self.progress = threads, progress
        read_view(&job.settings.view, view, &canvas.canvas)
        job.settings.view.background = NULL if background is None else &background.environment
        job.world, job.settings.model, job.settings.max_depth, job.seed = &world.world, model, max_depth, mixed(0, seed)
        job.light, job.clamped = by_pixel(job, light), by_pixel(job, clamped)
        if veils is not None:
            require(veils.shape[0] == job.height and veils.shape[1] == job.width, "veils")
            job.veils = &veils[0, 0]

    def paths(self, int samples, fireflies):
        """Bright caustic samples are added to `fireflies` and left out of the picture, unless that is None."""
        cdef Job job = self.job
        job.samples, job.settings.caustics = samples, fireflies is not None
        if fireflies is not None:
            job.fireflies = Fireflies(
                light=by_pixel(&job, fireflies.light), weights=by_pixel(&job, fireflies.weights),
                places=by_pixel(&job, fireflies.places),
            )
        self.run(&job)

    def whitted(
        self, const float[:, ::1] offsets not None, *, int emitter_samples, LightmapData lightmap,
        const int32_t[:, :, ::1] first_faces, const int32_t[:, :, ::1] first_instances,
    ):
        cdef Job job = self.job
        require(offsets.shape[0] > 0 and offsets.shape[1] == 2, "offsets")
        job.samples, job.offsets, job.emitter_samples = offsets.shape[0], &offsets[0, 0], emitter_samples
        job.lightmap = NULL if lightmap is None else &lightmap.lightmap
        job.first_faces, job.first_instances = by_sample(&job, first_faces), by_sample(&job, first_instances)
        self.run(&job)

    cdef int run(self, Job* job) except -1:
        job.tile = TILE if job.samples <= 64 else TILE >> 1 if job.samples <= 1024 else 2
        job.columns = (job.width + job.tile - 1) // job.tile
        tiles, progress = job.columns * ((job.height + job.tile - 1) // job.tile), self.progress
        return run_tasks(trace_tile, job, (tiles,), self.threads, lambda done: progress(float(done) / tiles))


cdef float* by_pixel(const Job* job, float[:, :, ::1] image) except NULL:
    require(image.shape[0] == job.height and image.shape[1] == job.width and image.shape[2] == 4, "an image")
    return &image[0, 0, 0]


cdef const int32_t* by_sample(const Job* job, const int32_t[:, :, ::1] ids) except? NULL:
    if ids is None:
        return NULL
    require(ids.shape[0] == job.samples and ids.shape[1] == job.height and ids.shape[2] == job.width, "first hits")
    return &ids[0, 0, 0]
