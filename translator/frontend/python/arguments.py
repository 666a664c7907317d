"""Finds the types that Numba would give to the arguments of a launch."""

from collections.abc import Callable, Sequence
from enum import Enum
from functools import cache
from typing import Any

from translator.frontend.python.types import (
    BY_DTYPE,
    COMPLEX128,
    ENCODED,
    NONE,
    StridedType,
    TupleType,
    is_opaque_member,
    is_record,
    member_type,
    record_type,
    text_type,
)
from translator.ir.layout import layout_of
from translator.ir.types import BOOL, FLOAT64, INT64, UINT64, ArrayType, StructType, Type, stored_type


def argument_types(arguments: Sequence[object]) -> tuple[Type, ...]:
    """Raises TypeError for an argument that no kernel can take."""
    return tuple([type_of(argument) for argument in arguments])


def type_of(value: Any) -> Type:
    if hasattr(value, "dtype") and hasattr(value, "shape"):
        element, rank = type_of_dtype(value.dtype), len(value.shape)
        if rank:
            return ArrayType(element, rank)
        # NumPy's own numbers have a dtype and a shape too.
        is_array = hasattr(value, "__len__") and not is_record(element)
        return StridedType(element, 0) if is_array else element
    if isinstance(value, Enum) and type(value.value) is int:
        return member_type(value, type_of(value.value)) if is_opaque_member(value) else type_of(value.value)
    if value is None:
        return NONE
    if isinstance(value, bool):
        return BOOL
    if isinstance(value, int):
        return UINT64 if value > INT64.maximum else INT64
    if isinstance(value, float | complex):
        return FLOAT64 if isinstance(value, float) else COMPLEX128
    if isinstance(value, tuple):
        return TupleType(argument_types(value), getattr(value, "_fields", ()))
    if interface := getattr(value, "__cuda_array_interface__", None):
        element, rank = type_of_dtype(interface["typestr"]), len(interface["shape"])
        return ArrayType(element, rank) if rank else StridedType(element, 0)
    raise TypeError(f"a kernel cannot take a {type(value).__name__}; pass an array, a number, None or a tuple")


def type_with_strides(value: Any, needs_view: Callable[[Any], bool]) -> Type:
    """As `type_of`, but an array that needs a view keeps its strides, and is not copied."""
    type = type_of(value)
    if isinstance(type, TupleType):
        return TupleType(tuple(type_with_strides(item, needs_view) for item in value), type.fields)
    return StridedType(type.element, type.rank) if isinstance(type, ArrayType) and needs_view(value) else type


@cache
def type_of_dtype(given: Any) -> Type:
    # Other libraries' dtypes print as `torch.float32`.
    name = str(given).rpartition(".")[2]
    if named := BY_DTYPE.get(name) or ENCODED.get(name):
        return named
    import numpy

    dtype = numpy.dtype(given)
    if named := BY_DTYPE.get(dtype.name) or ENCODED.get(dtype.name):
        return named
    if dtype.kind in "SU" and dtype.itemsize:
        return text_type(dtype.kind == "S", dtype.itemsize // dtype.alignment)
    if not dtype.fields:
        raise TypeError(f"the dtype {dtype} is not supported in kernels")
    parts = {name: dtype[name] for name in dtype.names or ()}
    if any(0 in part.shape for part in parts.values()):
        raise TypeError("an array inside a record cannot be empty")
    offsets = [dtype.fields[name][1] for name in parts]
    # A packed record may have the offsets of an aligned one, and yet lie at any offset of the record that holds it.
    for keeps_packing in (False, True):
        fields = tuple((name, _field_type(part.base, keeps_packing), part.shape) for name, part in parts.items())
        for is_packed in (False, True):
            layout = layout_of(record := record_type(fields, is_packed))
            if (layout.size, list(layout.offsets)) == (dtype.itemsize, offsets):
                return record
    found = ", ".join(f"'{name}' at {offset}" for name, offset in zip(parts, offsets, strict=True))
    raise TypeError(
        f"a record's fields must be packed, or aligned as by align=True, but it has {found} in {dtype.itemsize} bytes"
    )


def _field_type(dtype: Any, keeps_packing: bool) -> Type:
    type = type_of_dtype(dtype)
    if not (keeps_packing and dtype.fields and dtype.alignment == 1 and isinstance(type, StructType)):
        return type
    packed = record_type(tuple((item.name, stored_type(item), dtype[item.name].shape) for item in type.fields), True)
    return packed if layout_of(packed).size == dtype.itemsize else type
