"""Runs a kernel's tasks (workers.pxd) on the calling thread and on the helpers of raster/threads.py."""

from cpython.exc cimport PyErr_CheckSignals
from posix.unistd cimport usleep

from workers cimport DONE, OUT_OF_MEMORY, STOPPED, Task, Worker, atomic_add, atomic_read, atomic_write

from raster.threads import enlist


cdef extern from "system.h" nogil:
    int sched_yield()
    double seconds_now()
    bint cpu_has_avx2()

cdef enum:
    MAX_PHASES = 8
    SPINS = 2000  # a wait longer than these yields, about a millisecond, is slept through

cdef double POLL_SECONDS = 0.05


cdef struct Shared:
    Task task
    void* context
    int total
    int starts[MAX_PHASES + 1]  # tasks are numbered through all phases
    int claimed, finished, slots, status
    double next_poll
    void* owner  # the Job


cdef bint poll(Worker* worker) noexcept nogil:
    cdef Shared* shared = <Shared*> worker.job
    if worker.slot == 0 and seconds_now() > shared.next_poll:
        with gil:
            (<Job> shared.owner).attend()
        shared.next_poll = seconds_now() + POLL_SECONDS
    return atomic_read(&shared.status) != DONE


cdef void wait_until(Worker* worker, int finished) noexcept nogil:
    cdef int spins = 0
    while atomic_read(&(<Shared*> worker.job).finished) < finished:
        poll(worker)
        spins += 1
        if spins < SPINS:
            sched_yield()
        else:
            usleep(50)


cdef void work(Shared* shared, int slot) noexcept nogil:
    """A helper that comes late claims nothing, and so never touches a context that is gone."""
    cdef Worker worker = Worker(slot, poll, shared)
    cdef int number, status, phase = 0
    while True:
        number = atomic_add(&shared.claimed, 1)
        if number >= shared.total:
            break
        while number >= shared.starts[phase + 1]:
            phase += 1
        wait_until(&worker, shared.starts[phase])
        if not poll(&worker):
            status = shared.task(shared.context, phase, number - shared.starts[phase], &worker)
            if status != DONE and atomic_read(&shared.status) == DONE:
                atomic_write(&shared.status, status)
        atomic_add(&shared.finished, 1)
    if slot == 0:
        wait_until(&worker, shared.total)


cdef class Job:
    cdef Shared shared
    cdef object error, progress, function

    cdef void fail(self, error) noexcept:
        if self.error is None:
            self.error = error
        atomic_write(&self.shared.status, STOPPED)

    cdef void attend(self) noexcept:
        try:
            PyErr_CheckSignals()
            if self.progress is not None and self.error is None:
                self.progress(atomic_read(&self.shared.finished))
        except BaseException as error:
            self.fail(error)

    def help(self):
        with nogil:
            work(&self.shared, 1 + atomic_add(&self.shared.slots, 1))

    cdef int run(self, Task task, void* context, tuple counts, int threads) except -1:
        cdef int phase
        assert len(counts) <= MAX_PHASES
        for phase in range(len(counts)):
            self.shared.total += counts[phase]
            self.shared.starts[phase + 1] = self.shared.total
        self.shared.task, self.shared.context, self.shared.owner = task, context, <void*> self
        self.shared.next_poll = seconds_now() + POLL_SECONDS
        try:
            if threads > 1 and max(counts) > 1:
                enlist(self.help, min(threads, max(counts)) - 1)
        except BaseException as interruption:  # helpers may have started, and must be waited for
            self.fail(interruption)
        with nogil:
            work(&self.shared, 0)
        error, self.error, self.progress, self.function = self.error, None, None, None
        if error is not None:
            raise error
        if self.shared.status == OUT_OF_MEMORY:
            raise MemoryError()
        return 0


def run(size_t task, size_t context, tuple counts, int threads, progress):
    cdef Job job = Job()
    job.progress = progress
    job.run(<Task> <void*> task, <void*> context, counts, threads)


cdef int call_function(void* context, int phase, int index, Worker* worker) noexcept with gil:
    try:
        (<Job> context).function(index)
    except BaseException as error:
        (<Job> context).fail(error)
    return DONE


def each(function, int count, int threads):
    """Call function(i) for each i below `count`, on up to `threads` threads, and raise the first exception."""
    cdef Job job = Job()
    job.function = function
    job.run(call_function, <void*> job, (count,), threads)


def has_avx2():
    return cpu_has_avx2()
