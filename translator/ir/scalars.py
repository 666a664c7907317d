"""One row for each scalar type: how CUDA spells it, how Python packs it and, for a float, its format.

Code that depends on a type's width reads this table, and never asks "float32, or else double?". A type with no
row raises an error, so a new one cannot be taken for one of the others.
"""

from typing import NamedTuple

from translator.ir.types import Scalar


class FloatFormat(NamedTuple):
    significand_bits: int
    """Including the implicit leading one."""
    smallest_normal: float
    maths_suffix: str
    """The ending of C's maths functions for this type, as in `fmodf`."""
    unfused_multiply: str
    """CUDA's multiplication that never fuses with an addition."""
    special_bits: dict[str, str]
    """The bit patterns of the values that have no literal, in C++. .NET's NaN has its sign bit set."""


class ScalarRow(NamedTuple):
    cuda_name: str
    struct_format: str
    """The format character of Python's `struct` module."""
    literal_suffix: str | None = None
    """None if C++ has no numeric literal of this type."""
    float_format: FloatFormat | None = None


_HALF_BITS = {"infinity": "0x7C00", "nan": "0xFE00", "positive_nan": "0x7E00"}
_SINGLE_BITS = {"infinity": "0x7F800000u", "nan": "0xFFC00000u", "positive_nan": "0x7FC00000u"}
_DOUBLE_BITS = {
    "infinity": "0x7FF0000000000000ULL",
    "nan": "0xFFF8000000000000ULL",
    "positive_nan": "0x7FF8000000000000ULL",
}
_ROWS = {
    "bool": ScalarRow("bool", "?"),
    "int8": ScalarRow("signed char", "b"),
    "int16": ScalarRow("short", "h"),
    "int32": ScalarRow("int", "i", ""),
    "int64": ScalarRow("long long", "q", "LL"),
    "uint8": ScalarRow("unsigned char", "B"),
    "uint16": ScalarRow("unsigned short", "H"),
    "uint32": ScalarRow("unsigned int", "I", "u"),
    "uint64": ScalarRow("unsigned long long", "Q", "ULL"),
    "float16": ScalarRow("cs2cu::half", "e", None, FloatFormat(11, 2.0**-14, "", "half_multiply", _HALF_BITS)),
    "float32": ScalarRow("float", "f", "f", FloatFormat(24, 2.0**-126, "f", "__fmul_rn", _SINGLE_BITS)),
    "float64": ScalarRow("double", "d", "", FloatFormat(53, 2.0**-1022, "", "__dmul_rn", _DOUBLE_BITS)),
}


def scalar_row(type: Scalar) -> ScalarRow:
    """An enum has the row of its underlying integer."""
    if type.dtype not in _ROWS:
        raise LookupError(f"{type.dtype} has no row in the table of scalar types")
    return _ROWS[type.dtype]


def float_format(type: Scalar) -> FloatFormat:
    format = scalar_row(type).float_format
    if format is None:
        raise LookupError(f"{type.dtype} has no floating-point format in the table of scalar types")
    return format


def scalar_name(type: Scalar) -> str:
    return scalar_row(type).cuda_name
