"""NumPy's elementwise functions and reductions, and `cmath`, against NumPy's and Python's own results."""

import cmath
import itertools
import math
from contextlib import suppress

import numpy as np
import pytest

import cs2cu
from cs2cu import cuda

PARTS = (-0.0, 0.0, 0.5, -3.5, math.inf, -math.inf, math.nan)
POINTS = [complex(*pair) for pair in itertools.product(PARTS, PARTS)]
CMATH = "exp log log10 sqrt sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh"


def run(function, *arguments):
    cs2cu.kernel(function, backend="reference")[1, 1](*arguments)


@pytest.mark.parametrize("name", CMATH.split())
def test_cmath_at_infinities_and_nan(name):
    function, expected = getattr(cmath, name), {}

    def each(z, out):
        out[cuda.grid(1)] = function(z[cuda.grid(1)])

    for at, z in enumerate(POINTS):
        # Python raises at the others, or its versions disagree.
        if not (z.real == 0 and name in ("acosh", "tanh")) and not (z.imag == 0 and name == "tan"):
            with suppress(ValueError):
                expected[at] = function(z)
    cs2cu.kernel(each, backend="reference")[1, len(POINTS)](np.array(POINTS), out := np.zeros(len(POINTS), complex))
    np.testing.assert_allclose(out[list(expected)].view(float), np.array(list(expected.values())).view(float), 1e-14)


@pytest.mark.parametrize(
    ("function", "x", "y"),
    [
        (np.greater, np.array([-1, 2**62 + 1]), np.array([2**63, 2**62], np.uint64)),
        (np.less_equal, np.array([1 + 2j, 1 + 3j, 2]), np.complex64(1 + 2j)),
        (np.fmax, np.array([[np.nan], [5]]), np.array([1.0, 7])),
        (np.minimum, np.array([1j, complex(0, np.nan), 3]), np.array(2.0)),
        (np.logical_xor, np.array([0, 0.5j]), True),
        (np.add, np.array([100, 27], np.int8), np.int8(100)),
        (np.bitwise_and, np.int8(-1), np.array([200], np.uint8)),
        (np.hypot, np.array([3], np.int8), np.array([5], np.uint8)),
    ],
)
def test_operands_are_broadcast_to_the_output_and_keep_numpys_types(function, x, y):
    def apply(x, y, out):
        function(x, y, out)

    expected = function(x, y, dtype="f4") if function is np.hypot else function(x, y)
    run(apply, x, y, out := np.zeros(expected.shape, complex))
    np.testing.assert_array_equal(out, expected)


def test_a_function_of_complex_numbers_takes_an_output_array(backend):
    def logarithms(z, out):
        np.log2(z, out)
        out[0] = np.sqrt(z[0]) + np.invert(np.uint8(1)) + cmath.log(z[1], 2j)

    z = np.array([-4, 3j])
    cs2cu.kernel(logarithms, backend=backend)[1, 1](z, out := np.zeros(2, complex))
    np.testing.assert_allclose(out, [254 + 2j + cmath.log(3j, 2j), np.log2(3j)])


def test_reductions_of_a_view_with_gaps(backend):
    def reduce(a, out):
        v = a[:, ::2]
        out[:9] = v.prod(), v.mean(), v.var(), np.std(v), v.min(), v.max(), v.argmin(), v.argmax(), v.all()
        out[9:] = np.nanmin(a), np.nanmax(a), np.nansum(a), np.nanprod(a), np.nanmean(a), a.argmax(), a.min(), a.any()

    a = np.array([[3, np.nan, -2], [7, 0, 4]])
    v = a[:, ::2]
    cs2cu.kernel(reduce, backend=backend)[1, 1](a, out := np.zeros(17))
    np.testing.assert_allclose(out, [-168, 3, v.var(), v.std(), -2, 7, 1, 2, 1, -2, 7, 12, 0, 2.4, 1, np.nan, 1])


def test_a_reduction_along_an_axis_is_refused():
    def rows(a):
        a[0, 0] = a.sum(axis=0)[0]

    with pytest.raises(cs2cu.TranslationError, match="along an axis"):
        run(rows, np.zeros((2, 2)))
