from raster._native.materials cimport MaterialData
from raster._native.poses cimport Pose
from scanline.mark_bins cimport CHUNK_MARKS, bin_marks
from scanline.marks cimport BALL, BY_MARK, BY_SET, BY_VERTEX, DISC, STROKE, Marks, MarkSet
from scene.color_map cimport COLOR_STEPS
from scene.pose cimport find_normal_matrix, is_identity, mean_scale


@cython.final
cdef class MarkSetData:
    """Points, or with `edges` lines. They are `size` pixels across, unless they are balls with a `radius`.

    `colors` has one row, or one for each mark if `by_mark`, or else one for each vertex.
    """

    cdef MarkSet set
    cdef tuple owners

    @cython.boundscheck(False)
    def __cinit__(
        self, const double[:, ::1] positions not None, *, const int32_t[:, ::1] edges, const float[:, ::1] normals,
        const float[:, ::1] colors not None, bint by_mark, const float[:, ::1] color_map, double size, double radius,
        bint on_top,
    ):
        cdef MarkSet* set = &self.set
        self.owners = positions, edges, normals, colors, color_map
        require(positions.shape[1] == 3 and (edges is None or edges.shape[1] == 2), "positions or edges")
        set.kind, set.positions, set.end = BALL if radius else DISC, &positions[0, 0], positions.shape[0]
        if edges is not None:
            set.kind, set.edges, set.end = STROKE, &edges[0, 0], edges.shape[0]
        if normals is not None:
            require(normals.shape[0] == set.end and normals.shape[1] == 3, "normals")
            set.normals = &normals[0, 0]
        if color_map is not None:
            require(color_map.shape[0] == COLOR_STEPS + 1 and color_map.shape[1] == 4, "color_map")
            set.color_map = &color_map[0, 0]
        require(colors.shape[0] in (1, set.end if by_mark else positions.shape[0]) and colors.shape[1] == 4, "colors")
        set.colors, set.coloring = &colors[0, 0], BY_SET if colors.shape[0] == 1 else BY_MARK if by_mark else BY_VERTEX
        set.radius_fixed, set.radius, set.on_top = round(size * SUBPIXEL / 2), radius, on_top


@cython.final
cdef class MarksData:
    """From tuples of a MarkSetData, its Pose and its object id. Marks that are lit have `material`."""

    cdef Marks marks
    cdef Buffer sets
    cdef tuple owners

    def __cinit__(self, list sets not None, MaterialData material not None):
        cdef MarkSet* set = <MarkSet*> claim(&self.sets, len(sets) * sizeof(MarkSet))
        cdef Marks* marks = &self.marks
        cdef MarkSetData data
        cdef Pose pose
        self.owners, marks.sets, marks.material = (sets, material), set, &material.material
        for data, pose, object_id in sets:
            if not data.set.end:
                continue
            set[0] = data.set
            set.object_id, set.pose, set.first, set.end = object_id, pose.affine, marks.count, marks.count + set.end
            set.posed, set.radius = not is_identity(&set.pose), set.radius * mean_scale(&set.pose)
            find_normal_matrix(&set.pose, &set.normal_matrix)
            marks.graded |= set.color_map != NULL or (set.kind == STROKE and set.coloring == BY_VERTEX)
            marks.mapped |= set.color_map != NULL
            marks.has_balls |= set.kind == BALL
            marks.has_normals |= set.normals != NULL
            marks.count, marks.set_count, set = set.end, marks.set_count + 1, set + 1

    def __dealloc__(self):
        release(&self.sets)


cdef struct MarkBinning:
    const Screen* screen
    const Marks* marks


cdef int bin_mark_chunk(void* context, int phase, int chunk, Worker* worker) noexcept nogil:
    cdef const MarkBinning* job = <const MarkBinning*> context
    return bin_marks(job.screen.view, &job.screen.sampling, job.marks, chunk)


cdef int bin_all_marks(MarksData data, Binned binned, Marks* marks) except -1:
    """Make `marks` a copy with bins, in the workspace's memory."""
    cdef Visible visible = binned.visible
    marks[0] = data.marks
    marks.band_count, marks.chunk_count = binned.bins.band_count, (marks.count + CHUNK_MARKS - 1) // CHUNK_MARKS
    marks.chunks = <Buffer*> claim_zeroed(&visible.workspace.mark_chunks, marks.chunk_count * sizeof(Buffer))
    cdef MarkBinning job = MarkBinning(screen=&visible.screen, marks=marks)
    return run_tasks(bin_mark_chunk, &job, (marks.chunk_count,), visible.threads)
