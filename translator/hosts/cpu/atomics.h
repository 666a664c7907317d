// Only one thread runs at a time, so an atomic is a plain operation.
#pragma once

namespace cs2cu {

template <class T>
struct Same {
    using Type = T;
};

// Keeps a parameter out of template deduction, so that its argument converts as it would under CUDA's overloads.
template <class T>
using Operand = typename Same<T>::Type;

template <class T>
T store(T* cell, Operand<T> value) {
    // A thread whose atomics keep changing nothing may be waiting for another.
    static unsigned idle_count;
    T old = *cell;
    *cell = value;
    if (old == value && ++idle_count % 1024 == 0) cs2cu_library.services->pause();
    return old;
}

template <class T>
T sum(T a, T b) { return T(Word(a) + Word(b)); }
inline float sum(float a, float b) { return a + b; }
inline double sum(double a, double b) { return a + b; }

}  // namespace cs2cu

#define CS2CU_ATOMIC(name, result) \
    template <class T>             \
    T name(T* cell, cs2cu::Operand<T> x) { return cs2cu::store(cell, result); }

CS2CU_ATOMIC(atomicAdd, cs2cu::sum(*cell, x))
CS2CU_ATOMIC(atomicSub, T(cs2cu::Word(*cell) - cs2cu::Word(x)))
CS2CU_ATOMIC(atomicMin, x < *cell ? x : *cell)
CS2CU_ATOMIC(atomicMax, x > *cell ? x : *cell)
CS2CU_ATOMIC(atomicAnd, *cell & x)
CS2CU_ATOMIC(atomicOr, *cell | x)
CS2CU_ATOMIC(atomicXor, *cell ^ x)
CS2CU_ATOMIC(atomicExch, x)
CS2CU_ATOMIC(atomicInc, *cell >= x ? 0 : *cell + 1)
CS2CU_ATOMIC(atomicDec, *cell == 0 || *cell > x ? x : *cell - 1)

template <class T>
T atomicCAS(T* cell, cs2cu::Operand<T> expected, cs2cu::Operand<T> x) {
    return cs2cu::store(cell, *cell == expected ? x : *cell);
}
