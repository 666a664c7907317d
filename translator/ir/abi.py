"""The binary interface between a host and a compiled kernel, which is CUDAfy's.

An array is passed as a pointer followed by one int32 length for each axis. Anything else is passed as one value.
These values are a launch's *flat* arguments.

    void Blur(float[,] image, int radius)    ->    void Blur(float* image, int imageLen0, int imageLen1, int radius)

Array fields, and arrays in constant memory that the host binds at run time, are split and named in the same way.
"""

import re
from collections.abc import Sequence
from itertools import accumulate

from translator.ir.symbols import Function, Global
from translator.ir.types import INT32, ArrayType, PointerType, Type

LENGTH_SUFFIX = re.compile(r"Len\d+$")
"""Finds the ending that `length_name` adds."""


def length_name(array_name: str, axis: int) -> str:
    return f"{array_name}Len{axis}"


def all_axes(type: Type) -> list[int]:
    return list(range(type.rank)) if isinstance(type, ArrayType) else []


def without_lengths(type: Type) -> Type:
    """The type of a value's first part: a pointer for an array, and otherwise the type itself."""
    return PointerType(type.element) if isinstance(type, ArrayType) else type


def flat_types(type: Type) -> list[Type]:
    return [without_lengths(type), *(INT32 for _ in all_axes(type))]


def flat_positions(types: Sequence[Type]) -> list[int]:
    """Where each parameter starts among the flat arguments."""
    return list(accumulate((len(flat_types(type)) for type in types), initial=0))


def passed_types(function: Function) -> list[Type]:
    """The type that each parameter is passed as. Hand-written CUDA takes an array as a bare pointer."""
    types = [parameter.type for parameter in function.parameters]
    return [without_lengths(type) for type in types] if function.external else types


def bound_length_names(symbol: Global, name: str) -> list[str]:
    """The lengths that the host sets beside the global called `name`. Only an array bound at run time has any."""
    return [length_name(name, axis) for axis in all_axes(symbol.type)] if symbol.shape is None else []
