// CUDA's device side for a host compiler. It includes no system header, whose names could clash with the author's.
#pragma once

#include "interface.h"

using size_t = cs2cu::Size;

#define __host__
#define __device__
#ifdef CS2CU_LOOPS
#define __global__ inline  // Only the kernel that the loop calls is compiled.
#else
#define __global__
#endif
#define __constant__
#define __shared__ static
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// __restrict__ is dropped: a host compiler would assume that no other thread writes there during a barrier.
#define __restrict__
#define offsetof(type, member) __builtin_offsetof(type, member)

extern "C" {
cs2cu::Library cs2cu_library;
}

#ifdef CS2CU_LOOPS
// Nothing outside the library can see these, so the compiler keeps them in registers.
static uint3 threadIdx, blockIdx;
static dim3 blockDim, gridDim;
#else
static constexpr const uint3& threadIdx = cs2cu_library.position.thread;
static constexpr const uint3& blockIdx = cs2cu_library.position.block;
static constexpr const dim3& blockDim = cs2cu_library.position.block_size;
static constexpr const dim3& gridDim = cs2cu_library.position.grid_size;
#endif
constexpr int warpSize = 32;

#include "maths.h"

#include "atomics.h"
#include "barriers.h"
#include "launching.h"
#include "vectors.h"
#include "warps.h"

inline void* __dynamic_shared() { return cs2cu_library.dynamic_shared; }
inline int __dynamic_shared_bytes() { return cs2cu_library.dynamic_shared_bytes; }

// Printing and stopping

#define printf cs2cu_printf
inline int cs2cu_printf(const char* format, ...) {
    __builtin_va_list values;
    __builtin_va_start(values, format);
    int length = cs2cu_library.services->print(format, values);
    __builtin_va_end(values);
    return length;
}

[[noreturn]] inline void cs2cu_fail(const char* message) {
    cs2cu_library.services->fail(message);
    __builtin_unreachable();
}

[[noreturn]] inline void __trap() { cs2cu_fail("the kernel stopped itself"); }
#define assert(condition) ((condition) ? (void)0 : cs2cu_fail("assertion failed: " #condition))
