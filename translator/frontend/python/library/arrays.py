"""Whole-array operations. Like its neighbours, this file is in the Python dialect: translated, and never run."""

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
def apply(function, source, out):
    """An axis of length 1 is repeated along the output's."""
    for i in range(len(out)):
        item = source[0 if len(source) == 1 else i]
        if out.ndim == 1:
            out[i] = function(item)
        else:
            apply(function, item, out[i])
