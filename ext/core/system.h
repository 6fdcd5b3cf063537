/* All that the kernels ask of the operating system and the processor. raster/_util/system.py is Python's share. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#ifndef _WIN32
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <time.h>
#endif
#ifdef __x86_64__
#include <cpuid.h>
#endif

static inline int atomic_add(int *counter, int amount) { return __atomic_fetch_add(counter, amount, __ATOMIC_ACQ_REL); }
static inline int atomic_read(const int *counter) { return __atomic_load_n(counter, __ATOMIC_ACQUIRE); }
static inline void atomic_write(int *counter, int value) { __atomic_store_n(counter, value, __ATOMIC_RELEASE); }
static inline void atomic_set_bits(unsigned int *word, unsigned int bits) { __atomic_fetch_or(word, bits, __ATOMIC_RELAXED); }
static inline void *atomic_read_pointer(void *const *place) { return __atomic_load_n(place, __ATOMIC_ACQUIRE); }
static inline void atomic_write_pointer(void **place, void *value) { __atomic_store_n(place, value, __ATOMIC_RELEASE); }

/* For a pointer that is NULL until one thread sets it: whether this thread did, and what it is now. */
#define publish(slot, pointer) __sync_bool_compare_and_swap(slot, NULL, pointer)
#define published(slot) __atomic_load_n(slot, __ATOMIC_ACQUIRE)
/* Cheaper, and enough for what is read through the pointer itself, which ARM and x86 both keep in order. */
#define published_data(slot) __atomic_load_n(slot, __ATOMIC_RELAXED)

/* Mutexes and conditions, giving up the core for a turn or for the shortest sleep, and the clock. */
#ifdef _WIN32
typedef struct { void *state; } Mutex;
typedef struct { void *state; } Condition;

/* Declared here, since windows.h takes names such as `near`, `far` and `Rectangle`. */
#define KERNEL32 __declspec(dllimport)
KERNEL32 void AcquireSRWLockExclusive(Mutex *);
KERNEL32 void ReleaseSRWLockExclusive(Mutex *);
KERNEL32 int SleepConditionVariableSRW(Condition *, Mutex *, uint32_t milliseconds, uint32_t flags);
KERNEL32 void WakeConditionVariable(Condition *);
KERNEL32 int SwitchToThread(void);
KERNEL32 void Sleep(uint32_t milliseconds);
KERNEL32 void *CreateWaitableTimerExW(void *attributes, const void *name, uint32_t flags, uint32_t access);
KERNEL32 int SetWaitableTimer(void *, const int64_t *due, int32_t period, void *callback, void *argument, int resume);
KERNEL32 uint32_t WaitForSingleObject(void *, uint32_t milliseconds);
KERNEL32 int CloseHandle(void *);
KERNEL32 int QueryPerformanceCounter(int64_t *);
KERNEL32 int QueryPerformanceFrequency(int64_t *);
enum { FOR_EVER = -1, HIGH_RESOLUTION_TIMER = 2, ALL_TIMER_ACCESS = 0x1f0003 };

static inline void open_mutex(Mutex *mutex) { mutex->state = NULL; }
static inline void lock_mutex(Mutex *mutex) { AcquireSRWLockExclusive(mutex); }
static inline void unlock_mutex(Mutex *mutex) { ReleaseSRWLockExclusive(mutex); }
static inline void open_condition(Condition *condition) { condition->state = NULL; }
static inline void await_condition(Condition *condition, Mutex *mutex) { SleepConditionVariableSRW(condition, mutex, FOR_EVER, 0); }
static inline void signal_condition(Condition *condition) { WakeConditionVariable(condition); }
static inline void yield_core(void) { SwitchToThread(); }

/* Sleep lasts until the system's next tick, which may be 16 ms off, so it is only for a Windows with no finer timer. */
static inline void nap(void) {
    int64_t due = -500; /* from now, in units of 100 ns */
    void *timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION_TIMER, ALL_TIMER_ACCESS);
    if (timer && SetWaitableTimer(timer, &due, 0, NULL, NULL, 0)) WaitForSingleObject(timer, FOR_EVER);
    else Sleep(1);
    if (timer) CloseHandle(timer);
}

static inline double seconds_now(void) {
    int64_t ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (double)ticks / rate;
}
#else
typedef pthread_mutex_t Mutex;
typedef pthread_cond_t Condition;

static inline void open_mutex(Mutex *mutex) { pthread_mutex_init(mutex, NULL); }
static inline void lock_mutex(Mutex *mutex) { pthread_mutex_lock(mutex); }
static inline void unlock_mutex(Mutex *mutex) { pthread_mutex_unlock(mutex); }
static inline void open_condition(Condition *condition) { pthread_cond_init(condition, NULL); }
static inline void await_condition(Condition *condition, Mutex *mutex) { pthread_cond_wait(condition, mutex); }
static inline void signal_condition(Condition *condition) { pthread_cond_signal(condition); }
static inline void yield_core(void) { sched_yield(); }
static inline void nap(void) { nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL); }

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}
#endif

/* As NumPy does for its arrays: scattered reads of a large buffer otherwise spend their time on page tables. */
static inline void prefer_huge_pages(void *data, size_t size) {
#ifdef MADV_HUGEPAGE
    uintptr_t huge = 2 << 20, start = ((uintptr_t)data + huge - 1) & -huge, end = ((uintptr_t)data + size) & -huge;
    if (start < end) madvise((void *)start, end - start, MADV_HUGEPAGE);
#endif
}

static inline int current_core(void) {
#ifdef __linux__
    return sched_getcpu();
#else
    return -1;
#endif
}

/* How many cores this thread may run on; 0 if the system does not say. */
static inline int allowed_cores(void) {
#ifdef __linux__
    cpu_set_t allowed[8]; /* for the 8,192 cores that Linux supports */
    if (!sched_getaffinity(0, sizeof allowed, allowed)) return CPU_COUNT_S(sizeof allowed, allowed);
#endif
    return 0;
}

/* Linux often wakes a thread on its waker's core, and can leave the two sharing it for a second while another idles. */
static inline void move_off_core(int core) {
#ifdef __linux__
    cpu_set_t allowed, others;
    if (core < 0 || core != sched_getcpu() || sched_getaffinity(0, sizeof allowed, &allowed)) return;
    others = allowed;
    CPU_CLR(core, &others);
    if (!sched_setaffinity(0, sizeof others, &others)) sched_setaffinity(0, sizeof allowed, &allowed);
#endif
}

/* __builtin_cpu_supports needs a run-time library that not every toolchain links. */
static inline int cpu_has_avx2(void) {
#ifdef __x86_64__
    unsigned int a, b, c, d, saved, wide_registers = 6; /* the system must save both halves of each */
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) || !(c & bit_AVX)) return 0;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    return (saved & wide_registers) == wide_registers && __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2;
#else
    return 0;
#endif
}

/* The register that holds a thread's rounding direction, and whether it flushes tiny numbers to zero. */
#ifdef __x86_64__
#define STANDARD_ARITHMETIC 0x1f80
static inline uint64_t arithmetic_mode(void) { return __builtin_ia32_stmxcsr() & ~0x3fu; } /* less the status flags */
static inline void set_arithmetic_mode(uint64_t mode) { __builtin_ia32_ldmxcsr(mode); }
#else
#define STANDARD_ARITHMETIC 0
static inline uint64_t arithmetic_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
static inline void set_arithmetic_mode(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }
#endif
