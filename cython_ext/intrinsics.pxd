from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t, uint64_t


cdef extern from "<assert.h>" nogil:
    # Checked only in the sanitized build, where it aborts; Cython's `assert` would need the GIL.
    void require "assert"(bint condition)


cdef extern from "intrinsics.h" nogil:
    # Cython takes it for 64 bits, so never mix it with a literal that needs more.
    ctypedef unsigned long long uint128_t "kd_uint128"

    int trailing_zeros "kd_trailing_zeros"(uint64_t bits)  # of anything but 0
    int count_ones "__builtin_popcountll"(uint64_t bits)
    void prefetch "__builtin_prefetch"(const void* address)

    # Relaxed: each is whole, but they promise no order.
    int64_t atomic_load "kd_load"(int64_t* address)
    void atomic_store "kd_store"(int64_t* address, int64_t value)
    int64_t atomic_add "kd_add"(int64_t* address, int64_t value)
    int32_t atomic_add_32 "kd_add"(int32_t* address, int32_t value)
    int16_t atomic_add_16 "kd_add"(int16_t* address, int16_t value)

    # A thread that acquires a value also sees all that was written before it was released.
    uint32_t load_acquire "kd_load_acquire"(const uint32_t* address)
    void store_release "kd_store_release"(uint32_t* address, uint32_t value)
    uint32_t swap_acquire "kd_swap"(uint32_t* address, uint32_t value)
    void acquire_fence "kd_acquire_fence"()
    void release_fence "kd_release_fence"()


cdef inline uint64_t next_random(uint64_t* state) noexcept nogil:
    """SplitMix64: the same sequence on every machine, from any seed."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = state[0]
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline uint64_t scale_down(uint64_t bits, uint64_t count) noexcept nogil:
    """Map 64 random bits to a number below `count`, without a division."""
    return <uint64_t>((<uint128_t>bits * count) >> 64)
