"""The xoroshiro128+ generator of Blackman and Vigna, with the sequences of numba.cuda.random."""

import math

from numba import cuda, float32, uint64


@cuda.jit(device=True)
def rotate_left(bits, count):
    return bits << count | bits >> 64 - count


@cuda.jit(device=True)
def xoroshiro128p_next(states, index):
    """Advances one generator, and returns 64 random bits."""
    state = states[index]
    result = state.s0 + state.s1
    mixed = state.s0 ^ state.s1
    state.s0 = rotate_left(state.s0, 55) ^ mixed ^ mixed << 14
    state.s1 = rotate_left(mixed, 36)
    return result


@cuda.jit(device=True)
def xoroshiro128p_uniform_float64(states, index):
    return (xoroshiro128p_next(states, index) >> uint64(11)) * 2.0**-53


@cuda.jit(device=True)
def xoroshiro128p_uniform_float32(states, index):
    return float32(xoroshiro128p_uniform_float64(states, index))


@cuda.jit(device=True)
def xoroshiro128p_normal_float32(states, index):
    """One of a Box-Muller pair."""
    radius = math.sqrt(float32(-2) * math.log(xoroshiro128p_uniform_float32(states, index)))
    return radius * math.cos(float32(math.tau) * xoroshiro128p_uniform_float32(states, index))


@cuda.jit(device=True)
def xoroshiro128p_normal_float64(states, index):
    """One of a Box-Muller pair. As in Numba, the uniform numbers have single precision."""
    radius = math.sqrt(-2.0 * math.log(xoroshiro128p_uniform_float32(states, index)))
    return radius * math.cos(math.tau * xoroshiro128p_uniform_float32(states, index))
