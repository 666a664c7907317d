"""Tuples, None, records, arrays with no axes and strides, as a launch's arguments and as views."""

from collections import namedtuple

import numpy as np
import pytest

from tests.frontend.python.support import errors_of, kernel_source
from translator.support.errors import ArgumentError

Grid = namedtuple("Grid", "cells step")
BODY = np.dtype([("mass", "f8"), ("at", [("x", "f4"), ("y", "f4")]), ("wave", "c8"), ("count", "i4")], align=True)


@pytest.fixture
def kernel(load_source, backend):
    def load(body, parameters, before="", signature=None):
        return load_source(kernel_source(body, signature, parameters, before), backend, "kernels.py").k

    return load


def test_tuples_of_anything(kernel):
    body = """
        (first, second), z, (), tally = nested
        for array in arrays:
            array[0] += one[0] * first + second
        grid.cells[1, 0] = total(grid) + z.imag
        tally.count += 1
    """
    before = "@cuda.jit(device=True)\ndef total(grid):\n    return grid.cells.size * grid.step + grid[1]"
    arrays, grid, bodies = (np.zeros(1), np.ones(2)), Grid(np.zeros((2, 2), np.float32), 0.5), np.zeros(1, BODY)
    kernel(body, "one, arrays, nested, grid", before)[1, 1]((4,), arrays, ((2, 0.5), 3j, (), bodies[0]), grid)
    assert [array.tolist() for array in arrays] == [[8.5], [9.5, 1]]
    assert (grid.cells[1, 0], bodies["count"][0]) == (5.5, 1)


def test_named_tuples_as_constants_and_results(kernel):
    before = """
        from collections import namedtuple
        Point = namedtuple("Point", "x y", defaults=[7])
        ORIGIN = Point(1, y=2.5)
        X = ORIGIN.x
        @cuda.jit(device=True)
        def moved(p, by):
            return Point(p.x + by, y=p.y)
    """
    body = "p = ORIGIN\nfor i in range(3):\n    p = moved(p, 0.5)\nout[:] = p.x, p.y, Point(X).y"
    kernel(body, "out", before)[1, 1](out := np.zeros(3))
    assert out.tolist() == [2.5, 2.5, 7]


def test_none_for_an_optional_array(kernel):
    body = "out[0] = 1 if weights is None else weights[0]\nif extra[0] is not None:\n    out[0] += extra[0][0]"
    k, out = kernel(body, "out, weights, extra"), np.zeros(1)
    for weights, extra, expected in ((None, None, 1), (np.full(1, 5), None, 5), (None, np.full(1, 2), 3)):
        k[1, 1](out, weights, (extra, 0))
        assert out[0] == expected


def test_writes_to_a_record_come_back(kernel):
    before = "@cuda.jit(device=True)\ndef weigh(body):\n    body.mass = 2"
    bodies = np.zeros(2, BODY)
    kernel("a.count += 5\nweigh(b)", "a, b", before)[1, 1](bodies[0], bodies[1])
    assert (bodies["count"].tolist(), bodies["mass"].tolist()) == ([5, 0], [0, 2])


def test_a_records_fields_by_position(kernel):
    body = """
        body = bodies[1]
        body[0] = body[LAST] + body[1][1]
        body[-1] += 1
    """
    bodies = np.array([(0, (0, 0), 0, 0), (1, (2, 3.5), 4j, 5)], BODY)
    kernel(body, "bodies", "LAST = 3")[1, 1](bodies)
    assert bodies.tolist() == [(0, (0, 0), 0, 0), (8.5, (2, 3.5), 4j, 6)]


@pytest.mark.parametrize(
    ("position", "message"), [("2", "has no field 2"), ("-3", "has no field -3"), ("len(a)", "must be a constant")]
)
def test_a_position_that_is_not_a_field_is_refused(translate_source, position, message):
    before = "from numba.cuda.random import xoroshiro128p_type"
    source = kernel_source(f"a[0][{position}] = 1", None, "a: xoroshiro128p_type[:]", before)
    assert message in errors_of(translate_source, source)[0].message


def test_random_states_in_a_tuple_or_a_view(kernel):
    body = """
        own = (states[0], states[1])
        out[0] = next_bits(own, 1)
        out[1] = next_bits(states[::-1], 0)
    """
    before = "from numba.cuda.random import xoroshiro128p_next as next_bits"
    states, out = np.array([(1, 2), (4, 8)], [("s0", "u8"), ("s1", "u8")]), np.zeros(2, np.uint64)
    kernel(body, "states, out", before)[1, 1](states, out)
    assert out.tolist() == [4 + 8, (4 << 55 ^ 12 ^ 12 << 14) + (12 << 36)]
    assert states[0].tolist() == (1, 2)


def test_a_record_that_is_only_read_is_passed_by_value(translate_source):
    before = """
        from numba import from_dtype
        R = from_dtype(np.dtype([("x", "f8"), ("y", "f8")]))
        @cuda.jit(device=True)
        def x_of(r):
            return r.x
    """
    source = kernel_source("same = a\nb.x = x_of(same)", None, "a: R, b: R", before)
    assert "void k(Record a, Record* b)" in translate_source(source, "kernels.py").cuda


def test_columns_of_records_and_parts_of_complex_arrays(kernel):
    body = """
        bodies["mass"][:] = 2
        heights = bodies[::-1].at["y"]
        heights[0] = add(bodies.mass) + len(heights)
        bodies.wave.imag[1] = bodies["count"].strides[0]
        cuda.atomic.add(z.real, (1, 0), 1)
        cuda.atomic.add(z.T.imag[0], 1, bodies.mass.real[0])
    """
    before = "@cuda.jit('f8(f8[:])', device=True)\ndef add(values):\n    return values.sum()"
    bodies, z = np.zeros(3, BODY), np.zeros((2, 2), np.complex128)
    kernel(body, "bodies, z", before)[1, 1](bodies, z)
    assert bodies["at"]["y"].tolist() == [0, 0, 9]
    assert bodies["wave"].tolist() == [0, BODY.itemsize * 1j, 0]
    assert z.tolist() == [[0, 0], [1 + 2j, 0]]


def test_arrays_with_no_axes(kernel):
    k, total = kernel("total[()] += step[()] + total.size + len(total.shape)", "total, step"), np.array(3.0)
    k[1, 1](total, np.array(2))
    assert total == 6
    with pytest.raises(Exception, match="cannot be indexed"):
        k[1, 1](np.float64(3), np.array(2))


def test_an_array_with_no_axes_may_stand_for_a_number(kernel):
    kernel("out[0] = x * 2", "out, x")[1, 1](out := np.zeros(1), np.array(3.0))
    assert out[0] == 6


def test_strides_are_those_of_the_argument(kernel):
    k, out = kernel("out[0], out[1] = a.strides\na[1, 0] += a[0, 1]", "a, out"), np.zeros(2, int)
    for view in (np.asarray, np.asfortranarray, lambda a: a[::-2, 1::2], np.asarray):
        array = view(np.arange(12.0).reshape(3, 4))
        expected = array.copy()
        expected[1, 0] += expected[0, 1]
        k[1, 1](array, out)
        assert (tuple(out), array.tolist()) == (array.strides, expected.tolist())


def test_a_kernel_with_a_signature_refuses_strides_that_it_cannot_see(kernel):
    k = kernel("a[0, 0] = a.strides[0]", "a", signature="void(f8[:, :])")
    with pytest.raises(ArgumentError, match="'a' is not in C order"):
        k[1, 1](np.zeros((3, 4), order="F"))


def test_an_atomic_converts_its_indices_and_a_dtype_may_be_text(kernel):
    body = """
        at = (0, np.uint64(0))
        if out[0, 0] == 0:
            at = (0, -1)
        small = cuda.local.array(1, np.dtype("uint8"))
        small[0] = 300
        cuda.atomic.add(out, at, small[0])
    """
    kernel(body, "out")[1, 1](out := np.zeros((1, 2)))
    assert out.tolist() == [[0, 44]]


@pytest.mark.parametrize(
    ("body", "words"), [("x = a['mass']", "float64 has no fields"), ("x = a.imag", "'.imag' is not supported")]
)
def test_a_column_that_does_not_exist(translate_source, body, words):
    assert words in errors_of(translate_source, kernel_source(body, parameters="a"))[0].message
