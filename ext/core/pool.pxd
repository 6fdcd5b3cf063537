# The meeting place of callers and helper threads.
#
# A helper lives in `serve`, without the interpreter lock, so it can start while its caller still holds that lock.
# Waking a sleeping core takes as long as a small frame, so a helper stays awake for a moment after each call.

from core.workers cimport atomic_add, atomic_read, atomic_write


cdef extern from "core/system.h" nogil:
    ctypedef struct Mutex:
        pass
    ctypedef struct Condition:
        pass
    void open_mutex(Mutex* mutex)
    void lock_mutex(Mutex* mutex)
    void unlock_mutex(Mutex* mutex)
    void open_condition(Condition* condition)
    void await_condition(Condition* condition, Mutex* mutex)
    void signal_condition(Condition* condition)
    void yield_core()
    void nap()
    double seconds_now()
    int current_core()
    void move_off_core(int core)

cdef enum:
    AWAKE_MICROSECONDS = 500


cdef struct Call:  # a request for help, on the caller's stack
    void (*work)(void* argument, int slot) noexcept nogil
    void* argument
    int wanted, joined  # helpers
    int present  # those that have joined and not yet left
    Call* next


cdef struct Pool:
    Mutex mutex
    Condition news
    Call* calls  # those that still want helpers
    int open_calls  # how many, to be watched without the mutex
    int awake
    int caller_core  # of the latest caller


cdef inline void open_pool(Pool* pool) noexcept nogil:
    open_mutex(&pool.mutex)
    open_condition(&pool.news)


cdef inline void wake(Pool* pool, int helpers) noexcept nogil:
    cdef int _i
    atomic_write(&pool.caller_core, current_core())
    for _i in range(helpers - atomic_read(&pool.awake)):
        signal_condition(&pool.news)


cdef inline void post(Pool* pool, Call* call) noexcept nogil:
    lock_mutex(&pool.mutex)
    call.next, pool.calls = pool.calls, call
    atomic_add(&pool.open_calls, 1)
    unlock_mutex(&pool.mutex)
    wake(pool, call.wanted)


cdef inline void unlist(Pool* pool, Call* call) noexcept nogil:
    """With the mutex held."""
    cdef Call** link = &pool.calls
    while link[0] and link[0] != call:
        link = &link[0].next
    if link[0]:
        link[0] = call.next
        atomic_add(&pool.open_calls, -1)


cdef inline void withdraw(Pool* pool, Call* call) noexcept nogil:
    """When it returns, no helper can touch the call. Its work must have run out."""
    lock_mutex(&pool.mutex)
    unlist(pool, call)
    unlock_mutex(&pool.mutex)
    while atomic_read(&call.present):
        yield_core()


cdef inline void serve(Pool* pool) noexcept nogil:
    """Never returns."""
    cdef Call* call
    cdef double bedtime
    cdef int slot
    atomic_add(&pool.awake, 1)
    while True:
        move_off_core(atomic_read(&pool.caller_core))
        bedtime = seconds_now() + 1e-6 * AWAKE_MICROSECONDS
        while not atomic_read(&pool.open_calls) and seconds_now() < bedtime:
            yield_core()
        lock_mutex(&pool.mutex)
        call, slot = pool.calls, 0
        atomic_add(&pool.awake, -1)
        if call:
            call.joined += 1
            slot = call.joined
            atomic_add(&call.present, 1)
            if call.joined == call.wanted:
                unlist(pool, call)
        else:
            await_condition(&pool.news, &pool.mutex)
        unlock_mutex(&pool.mutex)
        if call:
            call.work(call.argument, slot)
            atomic_add(&call.present, -1)
        atomic_add(&pool.awake, 1)
