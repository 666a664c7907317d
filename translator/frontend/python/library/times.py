"""Arithmetic on the ticks of dates and durations. The lowest int64 is NaT, which spreads as NaN does."""

import math

from numba import cuda

NOT_A_TIME = -0x7FFFFFFFFFFFFFFF - 1


@cuda.jit("boolean(int64, int64)", device=True)
def are_times(a, b):
    return a != NOT_A_TIME and b != NOT_A_TIME


@cuda.jit("int64(int64, int64)", device=True)
def add_times(a, b):
    return a + b if are_times(a, b) else NOT_A_TIME


@cuda.jit("int64(int64, int64)", device=True)
def subtract_times(a, b):
    return a - b if are_times(a, b) else NOT_A_TIME


@cuda.jit("float64(int64, int64)", device=True)
def divide_times(a, b):
    return a / b if are_times(a, b) else math.nan


@cuda.jit("int64(int64, int64)", device=True)
def scale_time(a, factor):
    return a if a == NOT_A_TIME else a * factor
