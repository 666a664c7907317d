"""A `def` or a `lambda` inside device code sees its variables as they are when it is called."""

import numpy as np

import cs2cu
from cs2cu import cuda
from tests.frontend.python.support import kernel_source, outputs

OFFSET = 100


def test_inner_functions(load_source, backend):
    before = "N = 10\n@cuda.jit(device=True)\ndef twice(f, x):\n    return f(f(x))"
    body = """
        def scaled(v, extra=1):
            return v * gain + extra
        def store(at, value):
            gain = N  # Its own, and not the one that `scaled` reads.
            def sum_of(a):
                return a + gain
            out[at] = sum_of(scaled(value))
        half = lambda v: v / 2
        gain = 2
        store(0, 3)
        for i in range(2):
            gain += 0.5
        store(1, value=3)
        out[2] = twice(scaled, 1) + half(scaled(2, extra=0))
        out[3] = twice(lambda v: v - gain, 0)
    """
    assert outputs(load_source(kernel_source(body, before=before), backend, "kernels.py"), 4) == [17, 20, 16, -6]


def test_an_inner_function_of_a_live_kernel_sees_globals_and_closures():
    def make(gain):
        def fill(out):
            def value():
                return cuda.grid(1) * gain + OFFSET + len(out)

            out[cuda.grid(1)] = value()

        return cs2cu.kernel(fill, backend="reference")

    make(3)[1, 2](out := np.zeros(2))
    assert out.tolist() == [102, 105]
