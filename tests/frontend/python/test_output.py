"""The CUDA reads as if it were written by hand."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import translator
from tests.frontend.python.support import body_of, kernel_source

SAMPLES = sorted((Path(__file__).parents[3] / "samples" / "python").glob("*.py"))


@pytest.mark.parametrize(
    ("python", "cuda"),
    [
        (
            "total = 0\nfor k in range(n):\n    total += a[k]\na[0] = total",
            "double total = 0.0;|for (int k = 0; k < n; k++)|total += a[k];|a[0] = (float)total;",
        ),
        (
            "i = cuda.threadIdx.x\ni = i * 2 + 1\nif i > 4:\n    a[(i - 5) // 2] = a[i % 3] + a[-1]",
            "int i = threadIdx.x;|i = i * 2 + 1;|if (i > 4)|a[(i - 5) / 2] = a[i % 3] + a[aLen0 - 1];",
        ),
        ("a[n] = 0", "a[wrap_index(n, aLen0)] = 0.0f;"),
        (
            "for k in range(7, -1, -1):\n    x = a[k]\n    if x > 0:\n        break\n    a[k] = -x",
            "for (int k = 7; k > -1; k--)|{|float x = a[k];|if (x > 0.0f)|break;|a[k] = -x;|}",
        ),
        (
            "if n:\n    x = a[0]\nelse:\n    x = a[1]\nunused = a[2]\na[2] = x",
            "float x;|if (n != 0)|x = a[0];|else|x = a[1];|a[2] = x;",
        ),
        ("a[0] = 1 / 3 * a[1] if n & 0xF0 else 2", "a[0] = (float)((n & 0xF0) != 0 ? 1.0 / 3.0 * a[1] : 2.0);"),
    ],
)
def test_idioms(translate_source, python, cuda):
    assert body_of(translate_source(kernel_source(python, "float32[:], int32", "a, n"), "k.py").cuda) == cuda.split("|")


def test_comments_and_docstrings_carry_over(translate_source):
    source = '''#!/usr/bin/env python
# Licence.
"""About the file."""
from numba import cuda
SIZE = 2 * 8  # How many.

# Above the kernel.
@cuda.jit("void(int32[:])")
def k(a):
    """Summary.

    Details */ in C:\\\\
    """
    # Before.
    if a[0] > SIZE:  # On the header.
        a[0] = (  # Inside.
            1
        )
    # Above the else.
    else:
        a[0] = 2  # Trailing.
        a[1] = 3  # noqa: E501
        # At the end.
'''
    cuda = translate_source(source, "k.py").cuda
    assert cuda.startswith("// Licence.\n//\n// About the file.\n")
    assert "// How many.\nconstexpr int SIZE = 2 * 8;" in cuda
    assert "// Above the kernel.\n// Summary.\n//\n// Details */ in C:" in cuda
    assert [line for line in body_of(cuda) if "//" in line] == [
        "// Before.",
        "// On the header.",
        "// Inside.",
        "// Above the else.",
        "a[0] = 2; // Trailing.",
        "// At the end.",
    ]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_golden(sample, golden):
    translation = translator.translate(sample)
    assert translation.diagnostics == []
    golden(translation.cuda, sample.with_suffix(".cu"))


def test_the_samples_compute_what_numpy_does(backend):
    module, rng = translator.load(*SAMPLES, backend=backend, strict_float=True), np.random.default_rng(0)
    a, b = rng.random((20, 37), np.float32), rng.random((37, 45), np.float32)
    doubled, product, total = np.zeros(a.size, np.float32), np.zeros((20, 45), np.float32), np.zeros(1, np.float32)
    module.vector_add[3, 256](a.ravel(), a.ravel(), doubled)
    module.matrix_multiply[(3, 2), (16, 16)](a, b, product)
    module.sum_all[2, 64](b.ravel(), total)
    assert_array_equal(doubled, 2 * a.ravel())
    assert_allclose(product, a.astype(float) @ b, rtol=1e-6)
    assert_allclose(total, b.sum(dtype=float), rtol=1e-6)

    image, expected = np.zeros((2, 9, 14), np.uint8)
    module.mandelbrot[(2, 2), (8, 8)](image)
    for y, x in np.ndindex(image.shape):
        z = c = complex(3 * x / 14 - 2, 3 * y / 9 - 1.5)
        while expected[y, x] < 255 and z.real * z.real + z.imag * z.imag <= 4:
            z = z * z + c
            expected[y, x] += 1
    assert_array_equal(image, expected)
