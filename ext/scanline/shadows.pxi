from libc.math cimport sqrt
from libc.stdint cimport uintptr_t
from libc.string cimport memmove

from core.points cimport Bounds, Point, pdot, pscale, psub, read_point
from raster._native.hierarchies cimport HierarchyData
from scanline.blockers cimport Shadows
from scanline.caster_grid cimport CasterGrid
from scanline.casters cimport (
    MAX_CORNERS, ON_SEVERAL_SIDES, Aspect, Caster, Face, Stage, find_aspects, outline_pieces, set_up_caster, stage_of,
)
from scanline.cells cimport (
    MOST_SHARES, Cells, Filling, cells_size, divide_crowds, fill_grid, release_cells, release_shares,
)
from scanline.hidden_casters cimport drop_hidden_casters
from scanline.light_space cimport SIDES, LightSpace, read_light_space
from scanline.outlines cimport Entry, Outline, Survey, add_survey, everywhere, plan_grid, survey_of
from scene.coplanar cimport SHARE_OF_MODEL
from scene.instance cimport Scene


cdef enum:
    TASK_FACES = 1024
    ASPECTS = 32  # at a time
    MOST_ENTRIES = 1 << 24  # for one lamp
    IDLE_GRIDS = 4
    IDLE_GRID_BYTES = 1 << 25  # each


cdef list idle_grids = []  # kept when their lamps move on, so that the next frame touches no fresh pages


@cython.final
cdef class GridMemory:
    cdef CasterGrid grid
    cdef Buffer casters, faces, outlines, tasks

    def __dealloc__(self):
        release_cells(&self.grid.cells)
        release(&self.casters)
        release(&self.faces)
        release(&self.outlines)
        release(&self.tasks)

    cdef int make_room(self, size_t count) except -1:
        """What is there is kept."""
        cdef size_t gap = <char*> self.grid.casters - <char*> self.casters.data, used = self.casters.size - gap
        cdef char* start = <char*> claim(&self.casters, (count + 2) * sizeof(Caster))
        self.grid.casters = <Caster*> (start + -<uintptr_t> start % sizeof(Caster))  # each in one cache line
        if <char*> self.grid.casters != start + gap:
            memmove(self.grid.casters, start + gap, min(used, count * sizeof(Caster)))
        self.grid.faces = <Face*> claim(&self.faces, count * sizeof(Face))
        self.grid.cells.entries = <Entry*> claim(&self.grid.cells.entry_memory, count * sizeof(Entry))
        self.grid.outlines = <Outline*> claim(&self.outlines, count * sizeof(Outline))
        return 0

    cdef size_t size(self) noexcept:
        return cells_size(&self.grid.cells) + self.casters.size + self.faces.size + self.outlines.size


cdef struct CastingTask:  # up to TASK_FACES faces, which run on from instance to instance
    Face first
    Survey survey


cdef struct CastingJob:
    const Scene* scene
    const LightSpace* space
    const Bounds* receivers
    int face_count
    CastingTask* tasks
    CasterGrid* grid


cdef int set_up_casters(void* context, int phase, int index, Worker* worker) noexcept nogil:
    cdef const CastingJob* job = <const CastingJob*> context
    cdef CasterGrid grid = job.grid[0]
    cdef LightSpace space = job.space[0]
    cdef Face face = job.tasks[index].first
    cdef Stage stage = stage_of(&space, job.scene.instances + face.instance, job.receivers)
    cdef Aspect aspects[ASPECTS]
    cdef int k, count, start = index * TASK_FACES, end = min(start + TASK_FACES, job.face_count), i = start
    while i < end:
        while face.number == stage.instance.geometry.face_count:
            face = Face(face.instance + 1, 0)
            stage = stage_of(&space, job.scene.instances + face.instance, job.receivers)
        count = min(end - i, stage.instance.geometry.face_count - face.number, <int> ASPECTS)
        find_aspects(&space, &stage, face.number, count, aspects)
        for k in range(count):
            grid.faces[i] = face
            set_up_caster(
                &space, &stage, face.number, aspects + k, i, grid.casters + i, grid.outlines + i, grid.cells.entries + i
            )
            face.number, i = face.number + 1, i + 1
    job.tasks[index].survey = survey_of(grid.outlines, grid.cells.entries + start, end - start, everywhere())
    return DONE


cdef int share_faces(CastingJob* job, GridMemory memory) except -1:
    """Among tasks. Returns how many."""
    cdef int i, first, count = 0
    job.face_count = 0
    for i in range(job.scene.instance_count):
        first, job.face_count = job.face_count, job.face_count + job.scene.instances[i].geometry.face_count
        while count * TASK_FACES < job.face_count:
            job.tasks = <CastingTask*> claim(&memory.tasks, (count + 1) * sizeof(CastingTask))
            job.tasks[count].first = Face(i, count * TASK_FACES - first)
            count += 1
    return count


cdef int add_pieces(const CastingJob* job, GridMemory memory) except -1:
    """Of the faces that are on several sides of the lamp's cube, after the faces. Returns how many there are in all."""
    cdef CasterGrid* grid = job.grid
    cdef Stage stage
    cdef Face face
    cdef int i, side, _piece, pieces, count = job.face_count
    for i in range(0 if job.space.distant else job.face_count):
        for side in range(SIDES if grid.cells.entries[i].code == ON_SEVERAL_SIDES else 0):
            memory.make_room(count + MAX_CORNERS)
            face = grid.faces[i]
            stage = stage_of(job.space, job.scene.instances + face.instance, NULL)
            pieces = outline_pieces(job.space, &stage, face.number, side, count, grid.outlines, grid.cells.entries)
            for _piece in range(pieces):
                grid.casters[count], grid.faces[count] = grid.casters[i], face
                count += 1
    return count


cdef int fill_cells(CasterGrid* grid, int count, const Survey* survey, double look_ups, int threads) except -1:
    """With the first `count` entries, which `survey` is of."""
    cdef Cells* cells = &grid.cells
    cdef Filling job
    cdef double room = min(64.0 * count + (1 << 22), <double> MOST_ENTRIES)  # only slivers and piles ask for it all
    cdef double mean = plan_grid(survey, look_ups, 0.75 * room, &job.grid)
    cells.grid_count, cells.cell_count, cells.entry_count, cells.longest = 0, 0, count, 0
    job.cells, job.outlines, job.first, job.count = cells, grid.outlines, 0, count
    job.share_count = min(threads, <int> MOST_SHARES, 1 + count // TASK_FACES)
    run_tasks(fill_grid, &job, (job.share_count, 1, job.share_count), threads)
    cdef bint done
    with nogil:
        done = divide_crowds(cells, 0, grid.outlines, look_ups / survey.count, 8 * mean, room, 1)
    if cells_size(cells) > IDLE_GRID_BYTES // 2:
        release_shares(cells)
    if not done:
        raise MemoryError()
    return 0


@cython.final
@cython.no_gc_clear
cdef class ShadowData:
    """What blocks one lamp, whose raster.renderers.scanline.shadows.LightSpace is given. At first nothing does."""

    cdef Shadows shadows
    cdef SceneData scene
    cdef GridMemory memory
    cdef HierarchyData hierarchy

    def __cinit__(self, SceneData scene not None, space):
        cdef Point diagonal = psub(scene.scene.box.high, scene.scene.box.low)
        self.scene, self.shadows.instances = scene, scene.scene.instances
        self.shadows.coplanar = SHARE_OF_MODEL * sqrt(pdot(diagonal, diagonal))
        read_light_space(&self.shadows.space, space)

    def __dealloc__(self):
        if self.memory is not None and self.memory.size() <= IDLE_GRID_BYTES and len(idle_grids) < IDLE_GRIDS:
            idle_grids.append(self.memory)

    def use_hierarchy(self, HierarchyData hierarchy not None, origin, double unit):
        """In place of a grid. A point of its ray space is at (world − origin) / unit."""
        self.hierarchy, self.shadows.hierarchy = hierarchy, &hierarchy.hierarchy
        self.shadows.ray_origin, self.shadows.ray_unit = read_point(origin), unit

    def list_casters(self, double look_ups, bint ground, int threads):
        """In a grid that suits about so many look-ups. With `ground`, shadows also fall outside the scene's box."""
        try:
            self.memory = idle_grids.pop()
        except IndexError:
            self.memory = GridMemory()
        cdef CastingJob job
        cdef Bounds box = self.scene.scene.box
        job.scene, job.space, job.grid = &self.scene.scene, &self.shadows.space, &self.memory.grid
        box.low = pscale(psub(box.low, job.space.origin), 1 / job.space.unit)
        box.high = pscale(psub(box.high, job.space.origin), 1 / job.space.unit)
        job.receivers = NULL if ground else &box
        cdef int i, tasks = share_faces(&job, self.memory)
        self.memory.make_room(job.face_count)
        run_tasks(set_up_casters, &job, (tasks,), threads)
        cdef int count = add_pieces(&job, self.memory)
        cdef const Entry* pieces = job.grid.cells.entries + job.face_count
        cdef Survey survey = survey_of(job.grid.outlines, pieces, count - job.face_count, everywhere())
        for i in range(tasks):
            add_survey(&survey, job.tasks[i].survey)
        if not survey.count:
            return
        fill_cells(job.grid, count, &survey, look_ups, threads)
        with nogil:
            drop_hidden_casters(job.grid, job.space)
        self.shadows.grid = job.grid
