"""NumPy's reductions of a whole array. Only a view with gaps comes here with more than one axis."""

import numpy as np
from numba import cuda


@cuda.jit(device=True)
def element(array, position):
    """The position counts in C order."""
    if array.ndim == 1:
        return array[position]
    row_size = array[0].size
    return element(array[position // row_size], position % row_size)


@cuda.jit(device=True)
def product(array, result):
    for i in range(array.size):
        result *= element(array, i)
    return result


@cuda.jit(device=True)
def mean(array, total):
    for i in range(array.size):
        total += element(array, i)
    return total / array.size


@cuda.jit(device=True)
def variance(array):
    middle, total = array.mean(), 0
    for i in range(array.size):
        distance = element(array, i) - middle
        total += (distance * distance.conjugate()).real
    return total / array.size


@cuda.jit(device=True)
def deviation(array):
    return array.var() ** 0.5


@cuda.jit(device=True)
def position_of_best(is_better, array):
    """The first NaN beats every number."""
    assert array.size > 0
    best = 0
    for i in range(array.size):
        if np.isnan(element(array, i)):
            return i
        if is_better(element(array, i), element(array, best)):
            best = i
    return best


@cuda.jit(device=True)
def argmin(array):
    return position_of_best(np.less, array)


@cuda.jit(device=True)
def argmax(array):
    return position_of_best(np.greater, array)


@cuda.jit(device=True)
def minimum(array):
    return element(array, argmin(array))


@cuda.jit(device=True)
def maximum(array):
    return element(array, argmax(array))


@cuda.jit(device=True)
def best_number(choose, array):
    assert array.size > 0
    best = element(array, 0)
    for i in range(1, array.size):
        best = choose(best, element(array, i))
    return best


@cuda.jit(device=True)
def nanmin(array):
    return best_number(np.fmin, array)


@cuda.jit(device=True)
def nanmax(array):
    return best_number(np.fmax, array)


@cuda.jit(device=True)
def nansum(array, total):
    for i in range(array.size):
        if not np.isnan(element(array, i)):
            total += element(array, i)
    return total


@cuda.jit(device=True)
def nanproduct(array, result):
    for i in range(array.size):
        if not np.isnan(element(array, i)):
            result *= element(array, i)
    return result


@cuda.jit(device=True)
def nanmean(array):
    total, count = 0.0, 0
    for i in range(array.size):
        if not np.isnan(element(array, i)):
            total += element(array, i)
            count += 1
    return total / count


@cuda.jit(device=True)
def count_nonzero(array):
    count = 0
    for i in range(array.size):
        if element(array, i):
            count += 1
    return count


@cuda.jit(device=True)
def are_all_true(array):
    return count_nonzero(array) == array.size


@cuda.jit(device=True)
def is_any_true(array):
    return count_nonzero(array) > 0
