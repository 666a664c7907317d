"""Whole-array operations. Like its neighbours, this file is in the Python dialect: translated, and never run."""

import numpy as np
from numba import cuda


@cuda.jit(device=True)
def fill(array, value):
    for i in range(len(array)):
        if array.ndim == 1:
            array[i] = value
        else:
            fill(array[i], value)


@cuda.jit(device=True)
def add_up(array, total):
    for item in array:
        total = total + item if array.ndim == 1 else add_up(item, total)
    return total


@cuda.jit(device=True)
def smallest(array):
    best = array[0]
    for i in range(1, len(array)):
        best = array[i] if array[i] < best else best
    return best


@cuda.jit(device=True)
def largest(array):
    best = array[0]
    for i in range(1, len(array)):
        best = array[i] if array[i] > best else best
    return best


@cuda.jit(device=True)
def copy(target, source):
    """Between contiguous arrays."""
    assert target.size == source.size
    for i in range(target.size):
        target.flat[i] = source.flat[i]


@cuda.jit(device=True)
def apply(function, out, *operands):
    if out.ndim == 0:
        out[()] = function(*operands)
    else:
        for i in range(len(out)):
            if len(operands) == 1:
                parts = (along(operands[0], i, out),)
            else:
                parts = (along(operands[0], i, out), along(operands[1], i, out))
            if out.ndim == 1:
                out[i] = function(*parts)
            else:
                apply(function, out[i], *parts)


@cuda.jit(device=True)
def along(operand, i, out):
    """What an operand gives to `out[i]`. An axis that it lacks, or that has length 1, is repeated."""
    if np.ndim(operand) < out.ndim:
        return operand
    return operand[0 if len(operand) == 1 else i]
