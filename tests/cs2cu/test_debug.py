"""The exceptions of a live kernel with `debug=True`."""

import numpy as np
import pytest

from cs2cu import cuda

LIMIT = 3


@pytest.fixture(autouse=True, params=["reference", "cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def chosen_backend(request, monkeypatch):
    monkeypatch.setenv("CS2CU_BACKEND", request.param)


class TooLargeError(Exception):
    pass


@pytest.mark.filterwarnings("ignore:(?s).*12 // a")  # That thread runs on, and the interpreter sees it divide.
def test_each_failure_raises_its_own_exception_and_the_kernel_stays_usable():
    @cuda.jit(debug=True)
    def check(a, out):
        i = cuda.grid(1)
        if a[i] > 100:
            raise TooLargeError("too large", LIMIT)
        assert a[i] != 50, "fifty"
        out[i] = (10, 20)[a[i] - 7] if a[i] > 6 else a[i] >= 0 and 12 // a[i]

    def run(value):
        a, out = np.array([-1, 2, 7, 8, 3, value]), np.zeros(6)
        check[2, 3](a, out)
        return out.tolist()

    with pytest.raises(
        TooLargeError, match=r"'check'.*test_debug.py, line 26, tid=.2, 0, 0. ctaid=.1, 0, 0.: too"
    ) as error:
        run(101)
    assert error.value.args[1:] == (LIMIT,)
    for value, kind, text in ((50, AssertionError, "fifty"), (0, ZeroDivisionError, "zero"), (9, IndexError, "tuple")):
        with pytest.raises(kind, match=text):
            run(value)
    assert run(4) == [0, 6, 10, 20, 4, 3]


def test_threads_that_pass_their_checks_still_work_together():
    @cuda.jit(debug=True)
    def share(a):
        tile = cuda.shared.array(32, cuda.float64)
        i = cuda.threadIdx.x
        tile[i] = 32 / a[i]
        cuda.syncthreads()
        a[i] = cuda.shfl_xor_sync(0xFFFFFFFF, tile[31 - i], 1)

    a = np.arange(1.0, 33)
    expected = (32 / a)[::-1][np.arange(32) ^ 1]
    share[1, 32](a)
    assert (a == expected).all()
