"""The cases of NumPy's elementwise functions that no operator covers."""

import math

import numpy as np
from numba import cuda, uint64


@cuda.jit(device=True)
def compare_integers(holds, a, b):
    """Of an int64 and a uint64, exactly."""
    return holds(a, b) if a < 0 or b < 0 else holds(uint64(a), uint64(b))


@cuda.jit(device=True)
def compare_complex(holds, a, b):
    """The real parts decide, and then the imaginary ones."""
    if a.real == b.real:
        return holds(a.imag, b.imag)
    return holds(a.real, b.real) and not math.isnan(a.imag) and not math.isnan(b.imag)


@cuda.jit(device=True)
def extreme(a, b, is_largest, skips_nan):
    wins = np.greater_equal(a, b) if is_largest else np.less_equal(a, b)
    return a if wins or np.isnan(b if skips_nan else a) else b


@cuda.jit(device=True)
def sign(x):
    """A NaN and a zero stay as they are."""
    return type(x)(1) if x > 0 else type(x)(-1) if x < 0 else x
