"""What this processor can do, and how the calling thread rounds."""

from libc.stdint cimport uint64_t


cdef extern from "core/system.h" nogil:
    enum: STANDARD_ARITHMETIC
    bint cpu_has_avx2()
    int count_cores "allowed_cores"()
    uint64_t arithmetic_mode()
    void set_arithmetic_mode(uint64_t mode)


__tracebackhide__ = True  # pytest leaves `call_exactly` out of its reports


def has_avx2():
    return cpu_has_avx2()


def allowed_cores():
    """How many this thread may run on; 0 if the system does not say."""
    return count_cores()


def call_exactly(function, tuple arguments, dict options):
    """Call a function under IEEE 754's default arithmetic, whatever mode another library has left this thread in."""
    cdef uint64_t theirs = arithmetic_mode()
    if theirs == STANDARD_ARITHMETIC:
        return function(*arguments, **options)
    set_arithmetic_mode(STANDARD_ARITHMETIC)
    try:
        return function(*arguments, **options)
    finally:
        set_arithmetic_mode(theirs)
