// Barriers and fences.
#pragma once

#include "registers.h"

#if defined(CS2CU_DIRECT_SWITCH) && defined(__OPTIMIZE__)

// The scheduler's `barrier`, inlined. Its cost is the longest chain of loads, so it follows as few pointers as it can.
__attribute__((always_inline)) inline void __syncthreads() {
    cs2cu::Thread *own = cs2cu_library.current, *next = own->next;
    auto *from = (cs2cu::Registers*)own->fiber, *to = (cs2cu::Registers*)own->next_fiber;
    if (__builtin_expect(!to, false)) return cs2cu_library.services->barrier();
    own->state = cs2cu::AT_BARRIER;
    cs2cu_library.current = next;
    cs2cu_library.position.thread = next->index;
    from->switch_to(*to);
}

#else

inline void __syncthreads() { cs2cu_library.services->barrier(); }

#endif

inline int __syncthreads_count(int vote) {
    cs2cu_library.votes += vote != 0;
    __syncthreads();
    return cs2cu_library.last_votes;
}
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
inline int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }

inline void __threadfence_block() {
    asm volatile("" ::: "memory");
    // The thread may be in a loop, waiting for one that has yet to run or has failed.
    if (++cs2cu_library.fence_count % 1024 == 0) cs2cu_library.services->pause();
}
inline void __threadfence() {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    __threadfence_block();
}
inline void __threadfence_system() { __threadfence(); }
inline void __nanosleep(unsigned) { cs2cu_library.services->pause(); }
