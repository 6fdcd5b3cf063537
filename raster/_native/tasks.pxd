from core.workers cimport Task


# Run `counts[phase]` tasks in each phase, and return when no thread is in one.
# `progress(tasks done)` is called on the calling thread about twenty times a second.
# That thread first calls `meanwhile()`, while the others start without it.
cdef int run_tasks(Task task, void* context, tuple counts, int threads, object progress=*, object meanwhile=*) except -1

# Fail the task that this thread is in, from code that has no way to return a status.
cdef void report_out_of_memory() noexcept nogil
