"""Runs a kernel's tasks (workers.pxd) on the calling thread and on helper threads (pool.pxd).

The caller always works too, and never waits for a helper to start, so a busy or missing helper only costs time.
"""

from _thread import start_new_thread

from raster._util.system import after_fork

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uint64_t

from core.pool cimport Call, Pool, current_core, nap, open_pool, post, seconds_now, serve, wake, withdraw, yield_core
from core.workers cimport DONE, OUT_OF_MEMORY, STOPPED, Task, Worker, atomic_add, atomic_read, atomic_write


cdef extern from "core/system.h" nogil:
    enum: STANDARD_ARITHMETIC
    void set_arithmetic_mode(uint64_t mode)

cdef extern from *:
    """static __thread int lacked_memory;"""
    bint lacked_memory

cdef enum:
    MAX_PHASES = 8
    SPINS = 2000  # a wait longer than these yields, about a millisecond, is slept through

cdef double POLL_SECONDS = 0.05


cdef struct Shared:
    Task task
    void* context
    int total
    int starts[MAX_PHASES + 1]  # tasks are numbered through all phases
    int claimed, finished, status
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
            yield_core()
        else:
            nap()


cdef void report_out_of_memory() noexcept nogil:
    global lacked_memory
    lacked_memory = True


cdef void work(void* argument, int slot) noexcept nogil:
    global lacked_memory
    cdef Shared* shared = <Shared*> argument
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
            if lacked_memory:
                status, lacked_memory = OUT_OF_MEMORY, False
            if status != DONE and atomic_read(&shared.status) == DONE:
                atomic_write(&shared.status, status)
        atomic_add(&shared.finished, 1)
    if slot == 0:
        wait_until(&worker, shared.total)


cdef class Helpers:
    cdef Pool pool
    cdef int count

    def __cinit__(self):
        open_pool(&self.pool)

    @cython.critical_section
    cdef int hire(self, int count) except -1:
        atomic_write(&self.pool.caller_core, current_core())
        try:
            while self.count < count:
                start_new_thread(help_out, (self,))  # Thread.start would wait for ever if it died starting up
                self.count += 1
        except RuntimeError:  # the system has no thread to give
            pass
        return 0


cdef Helpers helpers = Helpers()


def help_out(Helpers team):
    with nogil:
        set_arithmetic_mode(STANDARD_ARITHMETIC)  # a thread starts with its maker's
        serve(&team.pool)


def forget_helpers():
    """A forked child has none of its parent's threads, and one of them may have held the mutex."""
    global helpers
    helpers = Helpers()


after_fork(forget_helpers)


def rouse(int threads):
    """Start waking helpers for work that is about to come."""
    wake(&helpers.pool, threads - 1)


cdef class Job:
    cdef Shared shared
    cdef object error, progress, function

    cdef void fail(self, error) noexcept:
        with cython.critical_section(self):
            if self.error is None:
                self.error = error
        atomic_write(&self.shared.status, STOPPED)

    cdef void attend(self) noexcept:
        try:
            PyErr_CheckSignals()
            if self.progress is not None and atomic_read(&self.shared.status) == DONE:
                self.progress(atomic_read(&self.shared.finished))
        except BaseException as error:
            self.fail(error)

    cdef int run(self, Task task, void* context, tuple counts, int threads, object meanwhile) except -1:
        cdef int phase
        assert len(counts) <= MAX_PHASES
        for phase in range(len(counts)):
            self.shared.total += counts[phase]
            self.shared.starts[phase + 1] = self.shared.total
        self.shared.task, self.shared.context, self.shared.owner = task, context, <void*> self
        self.shared.next_poll = seconds_now() + POLL_SECONDS
        cdef Call call = Call(work, &self.shared, min(threads - 1, max(counts) - (meanwhile is None)), 0, 0, NULL)
        cdef Helpers team = helpers
        team.hire(call.wanted)
        if call.wanted > 0:
            post(&team.pool, &call)
        if meanwhile is not None:
            try:
                meanwhile()
            except BaseException as error:
                self.fail(error)
        with nogil:
            work(&self.shared, 0)
            if call.wanted > 0:
                withdraw(&team.pool, &call)
        failure, self.error, self.progress, self.function = self.error, None, None, None
        if failure is not None:
            raise failure
        if self.shared.status == OUT_OF_MEMORY:
            raise MemoryError()
        return 0


cdef int run_tasks(
    Task task, void* context, tuple counts, int threads, object progress=None, object meanwhile=None
) except -1:
    cdef Job job = Job()
    job.progress = progress
    return job.run(task, context, counts, threads, meanwhile)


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
    job.run(call_function, <void*> job, (count,), threads, None)
