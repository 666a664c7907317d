"""datetime64 and timedelta64 in Python kernels. NumPy gives the values."""

import numpy as np
import pytest

import cs2cu
from cs2cu import cuda

START = np.datetime64("2020-02-27")


def shift(dates, step, later, gaps, tests):
    i = cuda.grid(1)
    later[i], gaps[i] = dates[i] + 2 * step, dates[i] - START
    tests[0, i], tests[1, i], tests[2, i] = dates[i] < later[i], dates[i] != dates[i], gaps[i] / step


@pytest.mark.parametrize("backend", ["reference", "cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_units_are_converted_and_nat_spreads(backend):
    dates, step = np.array(["2020-03-01", "NaT", "1960-01-01"], "M8[D]"), np.timedelta64(5, "h")
    later, gaps, tests = np.zeros(3, "M8[h]"), np.zeros(3, "m8[D]"), np.zeros((3, 3))
    cs2cu.kernel(shift, backend=backend)[1, 3](dates, step, later, gaps, tests)
    np.testing.assert_array_equal(later, dates + 2 * step)
    np.testing.assert_array_equal(gaps, dates - START)
    np.testing.assert_array_equal(tests, [dates < later, dates != dates, gaps / step])


@pytest.mark.parametrize("other", ["M8[D]", "m8[M]", "int64"])
def test_a_sum_with_no_meaning_is_refused(other):
    def add(a, b):
        a[0] += b[0]

    with pytest.raises(cs2cu.TranslationError, match="`\\+` is not defined"):
        cs2cu.kernel(add, backend="reference")[1, 1](np.zeros(1, "M8[D]"), np.zeros(1, other))
