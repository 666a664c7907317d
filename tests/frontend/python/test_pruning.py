"""Branches that constants rule out. Which of them still widen a type was found with numba-cuda 0.30.4."""

import numpy as np
import pytest

from tests.frontend.python.support import body_of, kernel_source, outputs

CONSTANTS = """
    OFF, ON, ONE, NOTHING, NAME, SIZES = False, True, 1, None, "a", (0, 1)
    NUMPY_OFF, NUMPY_ONE = np.bool_(False), np.int64(1)
    class Settings:
        OFF = False
        ON = True
        NOTHING = None
"""
DROPPED = [
    "OFF",
    "NUMPY_OFF",
    "NUMPY_ONE > 1",
    "not ON",
    "ONE & 2",
    "0 < ONE < 1",
    "NAME == 'b'",
    "NOTHING is not None",
    "none is not None",
    "out.ndim > 1",
    "len(pair) > 2",
    "copied",
    "compared",
    "either",
    "x > 0 and OFF",
    "Settings.ON and OFF",
    "not (x > 0 or ON)",
]
KEPT = [
    "Settings.OFF",
    "not Settings.ON",
    "Settings.NOTHING is not None",
    "SIZES[0]",
    "len(SIZES) > 2",
    "len(out.shape) > 1",
    "ONE + 1 > 2",
    "ONE in (2, 3)",
    "out is None",
    "none",
    "attribute",
    "OFF or Settings.OFF",
]
TENTH = np.float32(0.1)


@pytest.mark.parametrize(("conditions", "square"), [(DROPPED, TENTH * TENTH), (KEPT, np.float64(TENTH) ** 2)])
def test_only_a_branch_that_numba_keeps_widens_a_type(load_source, conditions, square):
    lines = ["copied = OFF", "compared = ONE > 1", "either = OFF or OFF", "attribute = Settings.OFF"]
    for at, condition in enumerate(conditions):
        lines += ["x = pair[0]", f"if {condition}:", "    x = 0.5", f"out[{at}] = x * x"]
    source = kernel_source("\n".join(lines), None, "out, pair, none", CONSTANTS)
    out = np.zeros(len(conditions))
    load_source(source, "reference", "kernels.py").k[1, 1](out, (TENTH, TENTH), None)
    assert dict(zip(conditions, out.tolist(), strict=True)) == dict.fromkeys(conditions, float(square))


def test_a_kept_branch_never_runs(load_source, backend):
    before = """
    @cuda.jit(device=True)
    def tenth():
        if Settings.ON:
            return float32(0.1)
        return 0.5
    """
    body = """
        total = 0
        for i in range(4):
            if Settings.OFF:
                break
            elif i == 1:
                continue
            elif Settings.ON:
                total += i
            else:
                total = 0.5
        out[0] = total
        out[1] = tenth() * tenth()
        out[2] = 1 if Settings.ON else 2
        if Settings.ON:
            return
        out[0] = -1
    """
    module = load_source(kernel_source(body, before=CONSTANTS + before), backend, "kernels.py")
    assert outputs(module, 3) == [5, float(TENTH) ** 2, 1]


def test_a_kept_branch_is_not_printed(translate_source):
    source = kernel_source("if Settings.OFF:\n    out[0] = 1\nelse:\n    out[0] = 2", before=CONSTANTS)
    assert body_of(translate_source(source, "kernels.py").cuda) == ["out[0] = 2.0;"]


@pytest.mark.parametrize("condition", ["NUMPY_OFF and out[0] > 0", "Settings.OFF"])
def test_an_error_in_a_branch_that_never_runs_is_ignored(load_source, condition):
    source = kernel_source(f"if {condition}:\n    out[0] = undefined\nout[0] += 1", before=CONSTANTS)
    assert outputs(load_source(source, "reference", "kernels.py")) == [1]


def test_what_comes_before_a_deciding_constant_still_runs(load_source):
    source = kernel_source("if cuda.atomic.add(out, 0, 1) == 0 and OFF:\n    out[0] = 7", before=CONSTANTS)
    assert outputs(load_source(source, "reference", "kernels.py")) == [1]
