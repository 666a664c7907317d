import pytest

from translator.ir.layout import layout_of
from translator.ir.types import BOOL, FLOAT64, INT16, INT32, ArrayType, Field, StructType

MIXED = [Field("flag", BOOL), Field("weight", FLOAT64), Field("count", INT16)]


@pytest.mark.parametrize(
    ("fields", "options", "expected"),
    [
        (MIXED, {}, (24, 8, (0, 8, 16))),
        (MIXED, {"pack": 1}, (11, 1, (0, 1, 9))),
        (MIXED, {"pack": 4}, (16, 4, (0, 4, 12))),
        (MIXED, {"minimum_size": 40}, (40, 8, (0, 8, 16))),
        ([], {}, (1, 1, ())),
        ([Field("items", ArrayType(INT16), inline_length=3), Field("count", INT32)], {}, (12, 4, (0, 8))),
        ([Field("items", ArrayType(INT16)), Field("count", INT32)], {}, (16, 8, (0, 12))),
    ],
)
def test_struct_layout(fields, options, expected):
    assert layout_of(StructType("S", "S", fields, **options)) == expected
