/* What Cython cannot say: a 128-bit integer, bit scans, atomics and prefetch. */
#ifndef KODACHI_INTRINSICS_H
#define KODACHI_INTRINSICS_H

#include <stdint.h>

typedef unsigned __int128 kd_uint128;

/* Older Clangs write BSF, which takes AMD's processors several times as long as TZCNT. One that lacks TZCNT runs it
   as BSF. The sanitized build keeps the builtin, which it checks. */
static inline int kd_trailing_zeros(uint64_t bits) {
#if defined(__x86_64__) && defined(NDEBUG)
    __asm__("rep; bsfq %0, %0" : "+r"(bits) : : "cc");
    if (bits > 63) __builtin_unreachable();
    return (int)bits;
#else
    return __builtin_ctzll(bits);
#endif
}

#define kd_load(address) __atomic_load_n(address, __ATOMIC_RELAXED)
#define kd_store(address, value) __atomic_store_n(address, value, __ATOMIC_RELAXED)
#define kd_add(address, value) __atomic_add_fetch(address, value, __ATOMIC_RELAXED)
#define kd_load_acquire(address) __atomic_load_n(address, __ATOMIC_ACQUIRE)
#define kd_store_release(address, value) __atomic_store_n(address, value, __ATOMIC_RELEASE)
#define kd_swap(address, value) __atomic_exchange_n(address, value, __ATOMIC_ACQUIRE)
#define kd_acquire_fence() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define kd_release_fence() __atomic_thread_fence(__ATOMIC_RELEASE)

#endif
