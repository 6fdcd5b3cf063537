# A grid over a lamp's picture, each cell of which lists the triangles that may cover some of it.
#
# In: Outlines. Out: Cells. A crowded cell has a grid of its own, so a model on a vast slab keeps short lists.
# The size of a cell decides only how many triangles a ray is tested against, never what it hits.

from libc.math cimport fabs
from libc.stdint cimport int32_t
from libc.string cimport memset

from core.memory cimport Buffer, release, reserve
from core.vector cimport LANES, keep, lane, le, lt, prefetch_to_write, splat, to_int, vf, vi, vmin
from core.workers cimport DONE, OUT_OF_MEMORY, Worker
from scanline.outlines cimport (
    Entry, Grid, Outline, Rectangle, Stamps, Survey, cell_along, plan_grid, stamp_outline, survey_of,
)


cdef enum:
    CROWD = 64  # entries, above which a cell may be divided
    DEEPEST = 8  # grids within grids
    MOST_SHARES = 8
    AHEAD = 24  # stamps, which take about as long as a list takes to come from memory


cdef struct Cell:
    int32_t first, count  # of its entries. If the count is −1, `first` is the number of its grid.


cdef struct Share:  # one thread's part in filling a grid
    Stamps stamps
    Buffer cursors  # for each cell: how many stamps it has, and later where the next one's entry goes


cdef struct Cells:
    Grid* grids  # the first is over the whole picture
    Cell* cells
    Entry* entries
    int grid_count, cell_count, entry_count
    int longest  # of the lists that have been laid out
    Buffer grid_memory, cell_memory, entry_memory
    Share shares[MOST_SHARES]


cdef struct Filling:  # of a new grid, with a run of the entries
    Cells* cells
    const Outline* outlines
    Grid grid
    int first, count, share_count


cdef inline size_t cells_size(const Cells* cells) noexcept nogil:
    return cells.cell_memory.size + cells.entry_memory.size


cdef inline void release_shares(Cells* cells) noexcept nogil:
    cdef int i
    for i in range(MOST_SHARES):
        release(&cells.shares[i].stamps.cells)
        release(&cells.shares[i].stamps.entries)
        release(&cells.shares[i].cursors)


cdef inline void release_cells(Cells* cells) noexcept nogil:
    release(&cells.grid_memory)
    release(&cells.cell_memory)
    release(&cells.entry_memory)
    release_shares(cells)


cdef inline bint count_share(const Filling* job, int number) noexcept nogil:
    cdef Share* share = job.cells.shares + number
    cdef Grid grid = job.grid
    cdef Stamps stamps = share.stamps  # these copies can stay in registers
    cdef const Entry* entries = job.cells.entries
    cdef Py_ssize_t i, count = job.count, size = grid.columns * grid.rows * sizeof(int32_t)
    cdef bint done = reserve(&share.cursors, size) != NULL
    stamps.count = 0
    for i in range(job.first + count * number // job.share_count, job.first + count * (number + 1) // job.share_count):
        if done and entries[i].code >= 0:
            done = stamp_outline(&grid, job.outlines + (entries[i].code >> 1), i, &stamps)
    share.stamps = stamps
    if not done:
        return False
    cdef int32_t* counts = <int32_t*> memset(share.cursors.data, 0, size)
    for i in range(<Py_ssize_t> stamps.count):
        counts[(<const int32_t*> stamps.cells.data)[i]] += 1
    return True


cdef inline bint lay_out_lists(Filling* job) noexcept nogil:
    cdef Cells* self = job.cells
    cdef int i, k, size = job.grid.columns * job.grid.rows, share_count = job.share_count
    self.grids = <Grid*> reserve(&self.grid_memory, (self.grid_count + 1) * sizeof(Grid))
    self.cells = <Cell*> reserve(&self.cell_memory, (<size_t> self.cell_count + size) * sizeof(Cell))
    if not (self.grids and self.cells):
        return False
    job.grid.first_cell = self.cell_count
    self.grids[self.grid_count] = job.grid
    cdef Cell* cells = self.cells + self.cell_count
    cdef size_t first, longest = self.longest, total = self.entry_count
    cdef int32_t* cursor
    for i in range(size):
        first = total
        for k in range(share_count):
            cursor = <int32_t*> self.shares[k].cursors.data + i
            cursor[0], total = total, total + cursor[0]
        cells[i], longest = Cell(first, total - first), max(longest, total - first)
    if total >> 31 or not reserve(&self.entry_memory, total * sizeof(Entry)):
        return False
    self.entries, self.entry_count, self.longest = <Entry*> self.entry_memory.data, total, longest
    self.grid_count, self.cell_count = self.grid_count + 1, self.cell_count + size
    return True


cdef inline void list_share(const Share* share, Entry* entries) noexcept nogil:
    cdef const int32_t* cells = <const int32_t*> share.stamps.cells.data
    cdef const int32_t* sources = <const int32_t*> share.stamps.entries.data
    cdef int32_t* cursors = <int32_t*> share.cursors.data
    cdef size_t i, count = share.stamps.count
    cdef int place
    for i in range(count):
        prefetch_to_write(entries + cursors[cells[min(i + AHEAD, count - 1)]])
        place = cursors[cells[i]]
        cursors[cells[i]], entries[place] = place + 1, entries[sources[i]]


cdef inline int fill_grid(void* context, int phase, int index, Worker* worker) noexcept nogil:
    """A counting sort, whose three phases have `share_count`, one and `share_count` tasks."""
    cdef Filling* job = <Filling*> context
    if phase == 2:
        list_share(job.cells.shares + index, job.cells.entries)
        return DONE
    return DONE if (count_share(job, index) if phase == 0 else lay_out_lists(job)) else OUT_OF_MEMORY


cdef inline Rectangle bounds_of_cell(const Grid* grid, int number) noexcept nogil:
    """With a margin for rounding."""
    cdef double size = 1 / <double> grid.density
    cdef double left = grid.left + number % grid.columns * size, low = grid.low + number // grid.columns * size
    cdef double margin = 0.001 * size + 1e-6 * (fabs(left) + fabs(low))
    return Rectangle(left - margin, left + size + margin, low - margin, low + size + margin)


cdef inline bint divide_crowds(
    Cells* self, int number, const Outline* outlines, double look_ups, double crowd, double room, int depth
) noexcept nogil:
    """Give a grid of its own to each of a grid's cells that has far more entries than most, and would gain by one.

    `look_ups` is for each entry: the detail of a scene is likely to be what the eye is on.
    """
    cdef Grid grid = self.grids[number]
    cdef Filling inner
    cdef Survey survey
    cdef Cell cell
    cdef double mean
    cdef int i, phase
    inner.cells, inner.outlines, inner.share_count = self, outlines, 1
    for i in range(grid.columns * grid.rows if self.longest > max(crowd, <double> CROWD) else 0):
        cell = self.cells[grid.first_cell + i]
        if cell.count <= max(crowd, <double> CROWD):
            continue
        survey = survey_of(outlines, self.entries + cell.first, cell.count, bounds_of_cell(&grid, i))
        mean = plan_grid(&survey, look_ups * cell.count, room - self.entry_count - self.cell_count, &inner.grid)
        if 2 * mean > cell.count:
            continue
        self.cells[grid.first_cell + i] = Cell(self.grid_count, -1)
        inner.first, inner.count = cell.first, cell.count
        for phase in range(3):
            if fill_grid(&inner, phase, 0, NULL) != DONE:
                return False
        if depth < DEEPEST and not divide_crowds(
            self, self.grid_count - 1, outlines, look_ups, 8 * mean, room, depth + 1
        ):
            return False
    return True


cdef inline int innermost(const Cells* self, int number, float x, float y) noexcept nogil:
    cdef const Grid* grid
    while self.cells[number].count < 0:
        grid = self.grids + self.cells[number].first
        number = grid.first_cell + cell_along((x - grid.left) * grid.density, grid.columns)
        number += cell_along((y - grid.low) * grid.density, grid.rows) * grid.columns
    return number


cdef inline vi outer_cells_at(const Grid* grid, vf x, vf y, vi lanes) noexcept nogil:
    """Their numbers in the first grid; −1 outside it, and outside a mask of lanes."""
    cdef vf across = (x - splat(grid.left)) * splat(grid.density), up = (y - splat(grid.low)) * splat(grid.density)
    lanes = lanes & le(splat(0), vmin(across, up)) & lt(across, splat(grid.columns)) & lt(up, splat(grid.rows))
    return to_int(keep(lanes, up)) * grid.columns + to_int(keep(lanes, across)) | ~lanes


cdef inline void enter_inner_grids(const Cells* self, const vf* x, const vf* y, int32_t* numbers) noexcept nogil:
    """Replace each number of a divided cell with that of the cell within it that holds the lane's point."""
    cdef int i, counts = 0
    for i in range(LANES):
        counts |= self.cells[max(numbers[i], 0)].count
    for i in range(LANES if counts < 0 else 0):
        if numbers[i] >= 0:
            numbers[i] = innermost(self, numbers[i], lane(x[0], i), lane(y[0], i))
