"""Messages whose help must fit the case."""

import numpy as np
import pytest

import translator

HEAD = "import numba\nimport numpy as np\nfrom numba import cuda\n"
DRAW = """from numba.cuda.random import xoroshiro128p_uniform_float32
@cuda.jit
def draw(states, out):
    out[0] = xoroshiro128p_uniform_float32(states, 0)
"""
RECORDS = """POINT = np.dtype([("x", "f8"), ("y", "f8")])
BODY = np.dtype([("id", "i2"), ("at", POINT), ("mass", "f8")], align=True)
@cuda.jit
def move(b):
    b[1]["at"]["x"] = 1.5
    b[1].at.y = b[1].at.x * 2
    b[1].mass = 4
"""


def refusal(translate_source, text):
    with pytest.raises(translator.TranslationError) as caught:
        translate_source(HEAD + text, "kernels.py")
    return caught.value.diagnostics[0]


def test_the_suggested_signature_for_random_states_works(translate_source):
    decorator = '@cuda.jit("void(xoroshiro128p_type[:], float32[:])")'
    assert decorator in refusal(translate_source, DRAW).help
    assert translate_source(HEAD + DRAW.replace("@cuda.jit", decorator), "kernels.py").kernels == ["draw"]


def test_the_suggested_annotation_for_records_works(translate_source):
    assert "numba.from_dtype(DTYPE)[:]" in refusal(translate_source, RECORDS).help
    annotated = RECORDS.replace("move(b)", "move(b: numba.from_dtype(BODY)[:])")
    assert translate_source(HEAD + annotated, "kernels.py").kernels == ["move"]


def test_a_packed_record_inside_an_aligned_one(load_source, backend):
    point = np.dtype([("x", "f8"), ("y", "f8")])
    bodies = np.zeros(2, np.dtype([("id", "i2"), ("at", point), ("mass", "f8")], align=True))
    load_source(HEAD + RECORDS, backend, "kernels.py")["move"][1, 1](bodies)
    assert bodies.tolist() == [(0, (0, 0), 0), (0, (1.5, 3), 4)]


def test_integers_that_became_float64_are_traced(translate_source):
    kernel = """@cuda.jit("void(uint32[:])")
def k(a):
    hi = a[0]
    for _ in range(4):
        hi <<= 1
        hi += a[1] > 0
    a[0] = hi
"""
    assert "is both uint64 and int64, which Numba unifies to float64" in refusal(translate_source, kernel).help


def test_no_kernels_points_at_a_function_that_returns_a_value(translate_source):
    found = refusal(translate_source, "@cuda.jit\ndef twice(x):\n    return 2 * x\n")
    assert (found.code, found.line) == ("E0050", 5)


def test_an_async_kernel_is_refused(translate_source):
    assert "async" in refusal(translate_source, '@cuda.jit("void(int32[:])")\nasync def k(a):\n    a[0] = 1\n').message
