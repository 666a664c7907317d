"""`*args`, `literal_unroll` and the vector types."""

import numpy as np
import pytest

import cs2cu
from cs2cu import cuda

TABLES = (np.array([1, 2], np.int8), np.array([[0.5], [0.25]]))
index = 100


def outputs(function, count, backend):
    cs2cu.kernel(function, backend=backend)[1, 1](out := np.zeros(count))
    return out.tolist()


@cuda.jit(device=True)
def weigh(first=7, *rest, scale=1):
    return scale * (first + sum(rest)) + 100 * len(rest)


def test_a_star_parameter_takes_the_remaining_arguments(backend):
    def calls(out):
        def inner(*values, extra=3):
            return weigh(*values) + extra + out[0]

        out[:4] = weigh(), weigh(1), weigh(1, 2, 0.5, scale=2), weigh(*(1, 2))
        out[4] = inner(1, 2, 3)

    assert outputs(calls, 5, backend) == [7, 1, 207, 103, 216]


def test_a_kernel_cannot_have_a_star_parameter():
    def fill(*arrays):
        arrays[0][0] = 1

    with pytest.raises(cs2cu.TranslationError, match="a kernel cannot have a `\\*` parameter"):
        outputs(fill, 1, "reference")


def test_each_item_of_an_unrolled_loop_keeps_its_type(backend):
    def loops(out):
        for x in cuda.literal_unroll((2**53, 0.5, 3, 4, 5)):
            if x == 3:
                continue
            out[0] += (x + 1) % 2 + index
            if x == 4:
                break
        else:
            out[0] = -1
        for table in cuda.literal_unroll(TABLES):
            out[1] += table.sum() * table.ndim

    assert outputs(loops, 2, backend) == [303.5, 4.5]


def test_a_vector_converts_its_parts_and_takes_shorter_vectors(backend):
    def vectors(out):
        v = cuda.float32x4(cuda.uchar2(257, 2.9), 0.1, -1)
        out[:] = v.x, v.y, v.z, v.w

    assert outputs(vectors, 4, backend) == [1, 2, np.float32(0.1), -1]
