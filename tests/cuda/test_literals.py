"""Every float, and every name, survives being written as C++."""

import re

import numpy as np
import pytest

from translator.cuda.emit import emit
from translator.cuda.reserved import identifier
from translator.ir.symbols import Global, Module
from translator.ir.types import FLOAT32, ArrayType


def test_floats_have_their_shortest_spelling():
    bits = np.random.default_rng(1).integers(1, 0x7F800000, 3000, dtype=np.uint32)
    values = np.concatenate([bits.view(np.float32), np.float32([0.1, 1e-45, 3.4028235e38, 16777216, 1 / 3])])
    table = Global("table", ArrayType(FLOAT32), values.shape, tuple(values.tolist()), host_writable=True)
    printed = re.findall(r"([\d.e-]+)f,", emit(Module([], [table])).text)
    assert np.array_equal(np.float32(printed), values)
    # Above this a shorter spelling may lie exactly between two floats, and is avoided.
    for text, value in zip(printed, values, strict=True):
        assert value > 2**24 or float(text) == float(np.format_float_scientific(value))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("_x", "_x"), ("__x", "x_"), ("_X", "X_"), ("Δt", "Deltat"), ("счёт", "schet"), ("数", "u6570"), ("__1", "v1_")],
)
def test_identifier(name, expected):
    assert identifier(name) == expected
