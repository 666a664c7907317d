"""Stands in for `numba.cuda.random`. The same seed gives the same numbers as there.

Each generator starts 2**64 steps after the one before it. A step is linear in the state's 128 bits, so such a jump
is a matrix, and squaring that matrix doubles the jump. The states are filled in by doubling, too.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cs2cu.cuda.devicearray import DeviceNDArray, as_cuda_array, device_array
from translator.frontend.python.live.libraries import DeviceName, TypeName
from translator.frontend.python.types import RANDOM_STATE
from translator.support.errors import ArgumentError

xoroshiro128p_dtype = np.dtype([("s0", np.uint64), ("s1", np.uint64)], align=True)
xoroshiro128p_type = TypeName(RANDOM_STATE)
xoroshiro128p_next = DeviceName("cuda.random.xoroshiro128p_next")
xoroshiro128p_uniform_float32 = DeviceName("cuda.random.xoroshiro128p_uniform_float32")
xoroshiro128p_uniform_float64 = DeviceName("cuda.random.xoroshiro128p_uniform_float64")
xoroshiro128p_normal_float32 = DeviceName("cuda.random.xoroshiro128p_normal_float32")
xoroshiro128p_normal_float64 = DeviceName("cuda.random.xoroshiro128p_normal_float64")

_Words = NDArray[np.uint64]
"""One state in each row. As a matrix, row k is what the state with only bit k set becomes."""


def create_xoroshiro128p_states(n: int, seed: int, subsequence_start: int = 0, stream: object = 0) -> DeviceNDArray:
    states = device_array(n, xoroshiro128p_dtype, stream=stream)
    init_xoroshiro128p_states(states, seed, subsequence_start, stream)
    return states


def init_xoroshiro128p_states(states: Any, seed: int, subsequence_start: int = 0, stream: object = 0) -> None:
    if not 0 <= subsequence_start < 2**64:
        raise ArgumentError(f"subsequence_start is {subsequence_start}, but must be from 0 to 2**64 - 1")
    words = np.full((1, 2), _split_mix(int(seed)), np.uint64)
    for bit, jump in zip(reversed(f"{subsequence_start:b}"), _doubling_jumps(), strict=False):
        words = _applied(jump, words) if bit == "1" else words
    jumps = _doubling_jumps()
    while len(words) < len(states):
        words = np.concatenate([words, _applied(next(jumps), words[: len(states) - len(words)])])
    as_cuda_array(states).copy_to_device(words[: len(states)].view(xoroshiro128p_dtype)[:, 0], stream)


def _split_mix(seed: int) -> int:
    z = (seed + 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def _doubling_jumps() -> Iterator[_Words]:
    jump = _jump()
    while True:
        yield jump
        jump = _applied(jump, jump)


@cache
def _jump() -> _Words:
    bits = np.packbits(np.eye(128, dtype=np.uint8), axis=1, bitorder="little").view(np.uint64)
    s0, mixed = bits[:, 0], bits[:, 0] ^ bits[:, 1]
    matrix: _Words = np.stack([(s0 << 55 | s0 >> 9) ^ mixed ^ mixed << 14, mixed << 36 | mixed >> 28], axis=1)
    for _ in range(64):
        matrix = _applied(matrix, matrix)
    return matrix


def _applied(matrix: _Words, states: _Words) -> _Words:
    """Works a byte at a time, with a table of what each of its values contributes."""
    tables = np.zeros((16, 1, 2), np.uint64)
    for bit in range(8):
        tables = np.concatenate([tables, tables ^ matrix[bit::8, None]], axis=1)
    result = np.zeros_like(states)
    for table, column in zip(tables, states.view(np.uint8).T, strict=True):
        result ^= table[column]
    return result
