"""Finds the types that Numba would give to the arguments of a launch."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from translator.frontend.python.types import BY_DTYPE, COMPLEX128, TupleType, record_type
from translator.ir.layout import layout_of
from translator.ir.types import BOOL, FLOAT64, INT64, UINT64, ArrayType, Type


def argument_types(arguments: Sequence[object]) -> tuple[Type, ...]:
    """Raises TypeError for an argument that no kernel can take."""
    return tuple([type_of(argument) for argument in arguments])


def type_of(value: Any) -> Type:
    if hasattr(value, "dtype") and hasattr(value, "shape"):
        element, rank = type_of_dtype(value.dtype), len(value.shape)
        return ArrayType(element, rank) if rank else element
    if isinstance(value, bool):
        return BOOL
    if isinstance(value, int):
        return UINT64 if value > INT64.maximum else INT64
    if isinstance(value, float | complex):
        return FLOAT64 if isinstance(value, float) else COMPLEX128
    if isinstance(value, tuple):
        return TupleType(argument_types(value))
    if interface := getattr(value, "__cuda_array_interface__", None):
        return ArrayType(type_of_dtype(interface["typestr"]), len(interface["shape"]))
    raise TypeError(f"a kernel cannot take a {type(value).__name__}; pass an array, a number or a tuple of numbers")


@cache
def type_of_dtype(given: Any) -> Type:
    # Other libraries' dtypes print as `torch.float32`.
    if named := BY_DTYPE.get(str(given).rpartition(".")[2]):
        return named
    import numpy

    dtype = numpy.dtype(given)
    if dtype.name in BY_DTYPE:
        return BY_DTYPE[dtype.name]
    if not dtype.fields:
        raise TypeError(f"the dtype {dtype} is not supported in kernels")
    parts = {name: dtype[name] for name in dtype.names or ()}
    if any(part.ndim > 1 for part in parts.values()):
        raise TypeError("an array inside a record must have one axis")
    fields = tuple(
        (name, type_of_dtype(part.base), part.shape[0] if part.shape else None) for name, part in parts.items()
    )
    for is_packed in (False, True):
        layout = layout_of(record := record_type(fields, is_packed))
        if (layout.size, list(layout.offsets)) == (dtype.itemsize, [dtype.fields[name][1] for name in parts]):
            return record
    raise TypeError("a record's fields must be packed, or aligned as by align=True")
