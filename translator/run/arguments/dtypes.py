"""The NumPy dtype of each IR type."""

from functools import lru_cache
from typing import Any

import numpy as np

from translator.ir.layout import ADDRESS_SIZE, field_layout, layout_of
from translator.ir.types import (
    FLOAT32,
    FLOAT64,
    ArrayType,
    Field,
    Scalar,
    StructType,
    Type,
    holds_references,
    stored_type,
)


@lru_cache(maxsize=1024)
def dtype_of(type: Type) -> np.dtype[Any]:
    """A pointer is a uint64. An array is a record of its `address` and its `extents`."""
    match type:
        case Scalar():
            return np.dtype(type.dtype)
        case ArrayType():
            return _reference_dtype(type, layout_of(type).size)
        case StructType():
            layout = layout_of(type)
            names = [member.name for member in type.fields]
            formats = [_field_dtype(member) for member in type.fields]
            return np.dtype(
                {"names": names, "formats": formats, "offsets": list(layout.offsets), "itemsize": layout.size}
            )
    return np.dtype(np.uint64)


def _field_dtype(member: Field) -> np.dtype[Any]:
    if member.inline_length is not None:
        return np.dtype((dtype_of(stored_type(member)), (member.inline_length,)))
    if isinstance(member.type, ArrayType):
        return _reference_dtype(member.type, field_layout(member).size)
    return dtype_of(member.type)


def _shape_of(member: Field) -> tuple[int, ...]:
    return () if member.inline_length is None else member.inline_shape or (member.inline_length,)


def _reference_dtype(array: ArrayType, size: int) -> np.dtype[Any]:
    formats = [np.uint64, (np.int32, (array.rank,))]
    return np.dtype(
        {"names": ["address", "extents"], "formats": formats, "offsets": [0, ADDRESS_SIZE], "itemsize": size}
    )


@lru_cache(maxsize=1024)
def with_complex_numbers(type: Type) -> np.dtype[Any]:
    """The type's dtype, with a complex number or a string for each struct that stands for one, and fields' own axes."""
    if (number := complex_dtype(type)) is not None:
        return number
    if not isinstance(type, StructType) or holds_references(type):
        return dtype_of(type)
    if type.text_dtype:
        return np.dtype(type.text_dtype)
    layout, names = layout_of(type), [member.name for member in type.fields]
    formats = [(with_complex_numbers(stored_type(member)), _shape_of(member)) for member in type.fields]
    return np.dtype({"names": names, "formats": formats, "offsets": list(layout.offsets), "itemsize": layout.size})


def complex_dtype(type: Type) -> np.dtype[Any] | None:
    """The complex dtype that may stand for a struct such as `Complex` or `ComplexF`."""
    if not isinstance(type, StructType) or "complex" not in type.name.lower() or len(type.fields) != 2:
        return None
    real, imaginary = (member.type for member in type.fields)
    if real is imaginary and real in (FLOAT32, FLOAT64) and (size := layout_of(type).size) == 2 * layout_of(real).size:
        return np.dtype(f"complex{8 * size}")
    return None
