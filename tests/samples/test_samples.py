"""The C# samples: each matches its golden, and computes what NumPy does."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import translator
from translator.ir.dump import dump

SAMPLES = sorted((Path(__file__).parents[2] / "samples").glob("*.cs"))


@pytest.fixture(scope="module")
def module(backend):
    return translator.load(*SAMPLES, backend=backend, strict_float=True)


def floats(*shape):
    return np.random.default_rng(shape).uniform(-1, 1, shape).astype(np.float32)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_golden(sample, golden):
    translation = translator.translate(sample)
    assert translation.diagnostics == []
    golden(translation.cuda, sample.with_suffix(".cu"))
    golden(dump(translation.module), Path(__file__).parent / "goldens" / f"{sample.stem}.ir")


@pytest.mark.nvrtc
def test_nvrtc_gives_no_warning():
    from translator.run.backends.nvrtc import compile_translation

    assert compile_translation(translator.translate(*SAMPLES, optimize=True), "PTX").log == ""


def test_vector_add(module):
    (a, b), c = floats(2, 1000), np.zeros(1000, np.float32)
    module.Add[4, 256](a, b, c)
    assert_array_equal(c, a + b)


def test_dot_product(module):
    (a, b), sums = floats(2, 5000), np.zeros(3, np.float32)
    module.Dot[3, 256](a, b, sums)
    assert_allclose(sums.sum(), a.astype(float) @ b, atol=1e-4)


def test_matrix_multiply(module):
    a, b, c = floats(20, 37), floats(37, 45), np.zeros((20, 45), np.float32)
    module.Multiply[(3, 2), (16, 16)](a, b, c)
    assert_allclose(c, a.astype(float) @ b, atol=1e-5)


def test_julia(module):
    image, c = np.zeros((20, 30), np.uint8), np.float32([-0.8, 0.156])
    module.Render[(2, 2), (16, 16)](image, *c)
    x, y = np.meshgrid(*(np.float32(1.5) * np.arange(-n, n, 2, np.float32) / n for n in (30, 20)))
    steps = np.zeros(image.shape, int)
    for _ in range(255):
        inside = x * x + y * y <= 4
        x, y = np.where(inside, x * x - y * y + c[0], x), np.where(inside, 2 * x * y + c[1], y)
        steps += inside
    assert_array_equal(image, steps)


def test_histogram(module):
    data, counts = np.random.default_rng(0).integers(0, 256, 5000, np.uint8), np.ones(256, np.uint32)
    module.CountBytes[3, 96](data, counts)
    assert_array_equal(counts, 1 + np.bincount(data))


def test_tuples(module):
    table, spreads, peaks = floats(10, 7), np.zeros(10, np.float32), np.zeros(10, np.int32)
    module.Summarize[1, 32](table, spreads, peaks)
    assert_array_equal(spreads, np.ptp(table, axis=1))
    assert_array_equal(peaks, table.argmax(axis=1))


def test_nested_struct(module):
    particles = np.array([((0, 8), (2, 0), 0), ((1, 1), (0, -3), 4)], module.dtype("Particle"))
    module.Step[1, 32](particles, (0, -2), 0.5)
    assert particles.tolist() == [((1, 7.5), (2, -1), 0), ((1, 1), (0, 4), 5)]


def test_struct_of_arrays(module):
    planes = floats(3, 50)
    expected = planes + 0.25 * ([0.2126, 0.7152, 0.0722] @ planes - planes)
    module.Desaturate[2, 32](dict(zip(("Red", "Green", "Blue"), planes, strict=True)), 0.25)
    assert_allclose(planes, expected, atol=1e-6)


def test_jagged_image(module):
    image = [np.uint8([0, 100, 255, 255]), np.uint8([]), np.uint8([9])]
    blurred = [np.zeros_like(row) for row in image]
    module.BlurRows[4, 3](image, blurred)
    assert [row.tolist() for row in blurred] == [[25, 113, 216, 255], [], [9]]


def test_polynomial(module):
    polynomial, points = np.polynomial.Polynomial([1, -2, 0.5, 3]), np.linspace(-2, 2, 9)
    values, slopes = np.zeros((2, 9))
    module.Evaluate[1, 16]({"Coefficients": polynomial.coef}, points, values, slopes)
    assert_array_equal(values, polynomial(points))
    assert_array_equal(slopes, polynomial.deriv()(points))


def test_backpropagation(module):
    weights, (biases, errors, outputs), (inputs, input_errors) = floats(5, 8), floats(3, 5), floats(2, 8)
    layer = {"Weights": weights.copy(), "Biases": biases.copy()}
    module.Forward[1, 32](layer, inputs, outputs)
    module.Backward[1, 32](layer, outputs, errors, input_errors)
    module.Update[1, 32](layer, inputs, outputs, errors, 0.1)
    deltas = errors * outputs * (1 - outputs)
    assert_allclose(outputs, 1 / (1 + np.exp(-(weights @ inputs + biases))), atol=1e-6)
    assert_allclose(input_errors, deltas @ weights, atol=1e-6)
    assert_allclose(layer["Weights"], weights - 0.1 * np.outer(deltas, inputs), atol=1e-6)
    assert_allclose(layer["Biases"], biases - 0.1 * deltas, atol=1e-6)
