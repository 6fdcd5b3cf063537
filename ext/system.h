/* Atomic counters and the processor's features, declared for Cython in workers.pxd and tasks.pyx. */
#pragma once
#include <sched.h>
#include <time.h>

static inline int atomic_add(int *counter, int amount) { return __atomic_fetch_add(counter, amount, __ATOMIC_ACQ_REL); }
static inline int atomic_read(const int *counter) { return __atomic_load_n(counter, __ATOMIC_ACQUIRE); }
static inline void atomic_write(int *counter, int value) { __atomic_store_n(counter, value, __ATOMIC_RELEASE); }

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

static inline int cpu_has_avx2(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") != 0;
#else
    return 0;
#endif
}
