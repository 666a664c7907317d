// Atomics. While only one core runs a launch, they are plain operations.
#pragma once

namespace cs2cu {

template <class T>
struct Same {
    using Type = T;
};

// Keeps a parameter out of template deduction, so that its argument converts as it would under CUDA's overloads.
template <class T>
using Operand = typename Same<T>::Type;

// Replaces the cell's value with `change` of it, and returns the old value.
template <class T, class Change>
T update(T* cell, Change change) {
#ifdef CS2CU_IN_STEP
    cs2cu_library.is_in_atomic = true;
#endif
    T old, value;
    if (cs2cu_library.is_parallel) {
        __atomic_load(cell, &old, __ATOMIC_RELAXED);
        do value = change(old);
        while (!__atomic_compare_exchange(cell, &old, &value, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
    } else {
        old = *cell;
        *cell = value = change(old);
        cs2cu_library.atomic_count++;
    }
#ifndef CS2CU_LOOPS
    // A thread whose atomics keep changing nothing may be waiting for another.
    if (old == value && ++cs2cu_library.idle_atomic_count % 1024 == 0) {
        cs2cu_library.is_in_atomic = false;
        cs2cu_library.services->pause();
    }
#endif
#ifdef CS2CU_IN_STEP
    cs2cu_library.is_in_atomic = false;
#endif
    return old;
}

template <class T>
T sum(T a, T b) { return T(Word(a) + Word(b)); }
inline float sum(float a, float b) { return a + b; }
inline double sum(double a, double b) { return a + b; }

}  // namespace cs2cu

#define CS2CU_ATOMIC(name, result) \
    template <class T>             \
    T name(T* cell, cs2cu::Operand<T> x) { return cs2cu::update(cell, [=](T old) -> T { return result; }); }

CS2CU_ATOMIC(atomicAdd, cs2cu::sum(old, x))
CS2CU_ATOMIC(atomicSub, T(cs2cu::Word(old) - cs2cu::Word(x)))
CS2CU_ATOMIC(atomicMin, x < old ? x : old)
CS2CU_ATOMIC(atomicMax, x > old ? x : old)
CS2CU_ATOMIC(atomicAnd, old & x)
CS2CU_ATOMIC(atomicOr, old | x)
CS2CU_ATOMIC(atomicXor, old ^ x)
CS2CU_ATOMIC(atomicExch, x)
CS2CU_ATOMIC(atomicInc, old >= x ? 0 : old + 1)
CS2CU_ATOMIC(atomicDec, old == 0 || old > x ? x : old - 1)

template <class T>
T atomicCAS(T* cell, cs2cu::Operand<T> expected, cs2cu::Operand<T> x) {
    return cs2cu::update(cell, [=](T old) { return old == expected ? x : old; });
}
