"""`@overload` chooses a function by the types of a call, in a file and in a running program."""

import runpy

import numpy as np
import pytest

import cs2cu
from tests.frontend.python.support import errors_of, kernel_source, outputs

OVERLOADS = """
from numba import types
from numba.extending import overload
SCALE = 10

def width(v, extra=None):
    raise NotImplementedError

@overload(width, target="cpu")
def on_the_host(v, extra=None):
    return lambda v, extra=None: -1

@overload(width)
def of_numbers(v, extra=None):
    "Counts bytes."
    if isinstance(v, (types.Float, types.Integer)) and extra is None:
        return (lambda v, extra=None: 4) if v in (types.float32, int32) else lambda v, extra=None: 8

@overload(width)
def of_arrays(v, extra=None):
    if not isinstance(v, types.Array):
        return None
    if v.ndim == 1 and v.dtype.bitwidth == 64:
        def impl(v, extra=None):
            return SCALE * len(v) * width(v[0]) + extra
    else:
        def impl(v, extra=None):
            return 0
    return impl
"""
BODY = "out[:] = width(1.0), width(int32(1)), width(out, extra=1), width(out.reshape(2, 2))"
EXPECTED = [8, 4, 321, 0]


def test_in_a_file(load_source):
    assert outputs(load_source(kernel_source(BODY, before=OVERLOADS), "reference", "kernels.py"), 4) == EXPECTED


def test_in_a_running_program(source_file):
    pytest.importorskip("numba")
    source = kernel_source(BODY, None, before=OVERLOADS).replace("@cuda.jit\n", "").replace("import cuda, ", "import ")
    k = runpy.run_path(str(source_file(source, "kernels.py")))["k"]
    cs2cu.kernel(k, backend="reference")[1, 1](out := np.zeros(4))
    assert out.tolist() == EXPECTED


def test_types_that_no_overload_takes(translate_source):
    [error] = errors_of(translate_source, kernel_source("out[0] = width(1j)", before=OVERLOADS))
    assert error.message == "'width' cannot be called: no @overload takes these types"


@pytest.mark.parametrize(
    "test", ["v.layout == 'C'", "v == float64[::1]", "isinstance(v, Mine)", "v in types.real_domain"]
)
def test_a_choice_that_only_a_run_would_show_is_refused(translate_source, test):
    before = OVERLOADS.replace("v.ndim == 1", test) + "class Mine: pass"
    [error] = errors_of(translate_source, kernel_source("out[0] = width(out, 1)", before=before))
    assert (error.code, "cs2cu capture" in error.help) == ("E0405", True)
