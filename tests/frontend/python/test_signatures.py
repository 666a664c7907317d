"""Where the types of a kernel's parameters come from, and what can be passed."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.frontend.python.support import IMPORTS, body_of, errors_of, kernel_source
from translator.support.errors import ArgumentError

SCALE = kernel_source("a[0] = a[0] * n / 3", None, "a, n")


@pytest.mark.parametrize(
    "parameters", ["a: float32[:], n: int32", "a: 'f4[::1]', n: 'int32'", "a: np.float32[:], /, n: np.int32 = 1"]
)
def test_annotations(translate_source, parameters):
    cuda = translate_source(kernel_source("a[0] = n", None, parameters), "kernels.py").cuda
    assert "void k(float* a, int aLen0, int n)" in cuda


@pytest.mark.parametrize("signature", ["float32[:], int32", "k=(f4[:], i4)", "k: void(float32[::1], int32)"])
def test_the_flag(cs2cu, source_file, signature):
    result = cs2cu("translate", source_file(SCALE, "kernels.py"), "--signature", signature)
    assert "void k(float* a, int aLen0, int n)" in result.stdout


def test_with_no_types_the_error_shows_how_to_give_them(translate_source):
    [error] = errors_of(translate_source, kernel_source("pass", None, "a: np.ndarray, n: int"))
    assert (error.code, error.message) == ("E0406", "nothing gives the type of a in 'k'")
    assert '@cuda.jit("void(float32[:], int64)")' in error.help
    assert '--signature "k=float32[:], int64"' in error.help


@pytest.mark.parametrize(
    ("signature", "words"),
    [
        ("float32[:]", "takes (a, n), and 1 types"),
        ("flaot32[:], int32", "'flaot32' is not defined"),
        ("float32[:", "never closed"),
        ("float128[:], int32", "'float128' is not defined"),
        ("float32[::1, :], int32", "Fortran"),
        ("int32(float32[:], int32)", "returns void"),
        ("CPointer(f4[:]), int32", "cannot take float32[]* for 'a'"),
    ],
)
def test_a_bad_signature(translate_source, signature, words):
    [error] = errors_of(translate_source, SCALE, signatures={"k": signature})
    assert error.code == "E0407"
    assert words in error.message


def test_a_signature_for_no_kernel(translate_source):
    [warning] = translate_source(kernel_source("pass"), "kernels.py", signatures={"kk": "int32"}).diagnostics
    assert (warning.code, warning.help) == ("W0414", "the Python kernels are k")


def test_load_specialises_by_the_arguments(load_source):
    kernel = load_source(SCALE, "reference", "kernels.py").k
    whole, real = np.array([7], np.int16), np.array([7.0])
    kernel[1, 1](whole, 2)
    kernel[1, 1](real, 0.5)
    assert (whole[0], real[0]) == (4, 3.5 / 3)
    with pytest.raises(ArgumentError, match="cannot take a list"):
        kernel[1, 1]([7], 2)


def test_load_chooses_among_declared_signatures(load_source):
    source = f"{IMPORTS}@cuda.jit(['void(int32[:], int32)', 'void(f8[:], f4)'])\ndef k(a, n):\n    a[0] = n"
    kernel, whole, real = load_source(source, "reference", "kernels.py").k, np.zeros(1, np.int32), np.zeros(1)
    kernel[1, 1](whole, 2)
    kernel[1, 1](real, 0.1)
    assert (whole[0], real[0]) == (2, np.float32(0.1))
    with pytest.raises(ArgumentError, match="'a'"):
        kernel[1, 1](np.zeros(1, np.uint8), 1)


@pytest.mark.parametrize("align", [False, True])
def test_records_complex_numbers_tuples_and_bools(load_source, backend, align):
    body = """
        i = cuda.grid(1)
        body = bodies[i]
        body.alive = not body['alive']
        bodies[i].mass += body.position[-1] * shape[0]
        body.position[0] = shape[1]
        z[i] = z[i] * turn if flags[i] else 1
    """
    source = kernel_source(body, None, "bodies, z, turn, shape, flags")
    dtype = np.dtype([("alive", "?"), ("mass", "f8"), ("position", "u1", 2)], align=align)
    bodies, z = np.array([(True, 1, (2, 3)), (False, 4, (5, 6))], dtype), np.array([1 + 2j, 5], np.complex64)
    load_source(source, backend, "kernels.py").k[1, 2](bodies, z, 1j, (10, 7.5), np.array([True, False]))
    assert_array_equal(bodies, np.array([(False, 31, (7, 3)), (True, 64, (7, 6))], dtype))
    assert_array_equal(z, [-2 + 1j, 1])


def test_random_states_give_numbas_sequence(load_source):
    before = "from numba.cuda.random import xoroshiro128p_next as bits, xoroshiro128p_uniform_float64 as uniform"
    source = kernel_source("out[0] = bits(states, 0)\nout[1] = uniform(states, -1)", None, "states, out", before)
    states, out = np.array([(1, 2)], [("s0", "u8"), ("s1", "u8")]), np.zeros(2)
    load_source(source, "reference", "kernels.py").k[1, 1](states, out)
    first, second = 1 << 55 ^ 3 ^ 3 << 14, 3 << 36
    assert out.tolist() == [3, (first + second >> 11) / 2**53]


def test_recursion(load_source, backend):
    before = """
        @cuda.jit("int64(int64)", device=True)
        def fibonacci(n):
            if n > 1:
                return fibonacci(n - 1) + fibonacci(n - 2)
            return n

        @cuda.jit(device=True)
        def halvings(x):
            return 0 if x < 1 else 0.5 + halvings(x / 2)
    """
    source, out = (
        kernel_source("out[0], out[1] = fibonacci(10), halvings(9) + halvings(0.5)", before=before),
        np.zeros(2),
    )
    load_source(source, backend, "kernels.py").k[1, 1](out)
    assert out.tolist() == [55, 2]


def test_a_constant_argument_can_be_a_shape(load_source):
    before = """
        @cuda.jit(device=True)
        def size_of(shape, dtype=float32):
            return cuda.local.array(shape, dtype).size
    """
    source, out = kernel_source("out[0], out[1] = size_of(3), size_of((2, 4), uint8)", before=before), np.zeros(2)
    load_source(source, "reference", "kernels.py").k[1, 1](out)
    assert out.tolist() == [3, 8]


def test_a_numpy_function_fills_its_output(load_source):
    x, out = np.arange(6, dtype=np.float32).reshape(2, 3), np.zeros((2, 3))
    load_source(kernel_source("np.sqrt(x, out)", None, "x, out"), "reference", "kernels.py").k[1, 1](x, out)
    assert_allclose(out, np.sqrt(x), rtol=0)


def test_print(load_source, capfd):
    source = kernel_source('print("100%", out.shape, out[0], cuda.threadIdx.x - 1, uint32(7), out[0] > 1)')
    load_source(source, "reference", "kernels.py").k[1, 1](np.array([2.5]))
    assert capfd.readouterr().out == "100% (1,) 2.500000 -1 7 True\n"


PRECISION = """
    i = cuda.grid(1)
    total = 0
    for j in range(i, len(x), cuda.gridsize(1)):
        total += x[j] * 0.1 + j / 3
    x[i] = max(total, 0) * math.pi + math.sqrt(i)
    n[i] = n[i] * 3 + 1
    wide[i] = wide[i] * 0.1
"""


def test_32_bit_precision_widens_nothing(translate_source):
    source = kernel_source(PRECISION, "float32[:], int32[:], float64[:]", "x, n, wide")
    body = body_of(translate_source(source, "kernels.py", precision=32).cuda)
    assert body[:2] == ["int i = blockIdx.x * blockDim.x + threadIdx.x;", "float total = 0.0f;"]
    assert not [line for line in body if "double" in line or "long" in line]


@pytest.mark.parametrize("precision", [32, 64])
def test_results_at_each_precision(load_source, precision):
    x, n, wide = np.float32([3.3]), np.int32([2**30]), np.array([3.3])
    source = kernel_source(PRECISION.replace("* 3 + 1", "* 4 // 2"), None, "x, n, wide")
    load_source(source, "reference", "kernels.py", precision=precision).k[1, 1](x, n, wide)
    real = np.float32 if precision == 32 else np.float64
    assert x[0] == np.float32(real(np.float32(3.3)) * real(0.1) * real(np.pi))
    assert (n[0], wide[0]) == (0 if precision == 32 else -(2**31), 3.3 * 0.1)
