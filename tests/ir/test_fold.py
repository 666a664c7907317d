import math

import pytest

from translator.ir import build, fold
from translator.ir.nodes import Op
from translator.ir.types import FLOAT32, FLOAT64, INT8, INT32, INT64, UINT32, UINT64


@pytest.mark.parametrize(
    ("value", "type", "expected"),
    [
        (200, INT8, -56),
        (-1, UINT64, 2**64 - 1),
        (-2.9, INT32, -2),
        (math.nan, INT64, 0),
        (math.inf, INT64, 2**63 - 1),
        (2.0**63, INT64, 2**63 - 1),
        (-1.0, UINT32, 0),
        (1e300, FLOAT32, math.inf),
        # By way of a double this would be a tie, and round down.
        (2**53 + 2**29 + 1, FLOAT32, 2.0**53 + 2**30),
    ],
)
def test_convert(value, type, expected):
    assert fold.convert(value, type) == expected


@pytest.mark.parametrize(
    ("op", "left", "right", "type", "expected"),
    [
        (Op.ADD, 2**31 - 1, 1, INT32, -(2**31)),
        (Op.DIVIDE, -7, 2, INT32, -3),
        (Op.REMAINDER, -7, 2, INT32, -1),
        (Op.DIVIDE, 1, 0, INT32, None),
        (Op.SHIFT_LEFT, 1, 33, INT32, 2),
        (Op.SHIFT_RIGHT, -8, -31, INT32, -4),
        (Op.DIVIDE, 1.0, -0.0, FLOAT64, -math.inf),
        (Op.REMAINDER, -5.5, 2.0, FLOAT64, -1.5),
        (Op.ADD, 2.0**24, 1.0, FLOAT32, 2.0**24),
    ],
)
def test_binary(op, left, right, type, expected):
    assert fold.constant_value(build.binary(op, build.literal(left, type), build.literal(right, type))) == expected
