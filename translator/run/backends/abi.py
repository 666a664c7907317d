"""A compiled kernel's parameters: an array is its address and then its extents, and all else is one value."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from translator.ir.layout import layout_of
from translator.ir.symbols import Function
from translator.ir.types import ArrayType, PointerType, Scalar, Type

_SCALAR_FORMATS = {
    "bool": "?",
    "int8": "b",
    "uint8": "B",
    "int16": "h",
    "uint16": "H",
    "int32": "i",
    "uint32": "I",
    "int64": "q",
    "uint64": "Q",
    "float32": "f",
    "float64": "d",
}
_SLOT_ALIGNMENT = 8


def _formats(type: Type) -> list[str]:
    if isinstance(type, Scalar):
        return [_SCALAR_FORMATS[type.dtype]]
    if isinstance(type, ArrayType):
        return ["Q", *"i" * type.rank]
    return ["Q"] if isinstance(type, PointerType) else [f"{layout_of(type).size}s"]


def passed_types(function: Function) -> list[Type]:
    """A hand-written kernel takes an array as a bare pointer."""
    types = [parameter.type for parameter in function.parameters]
    return [PointerType(t.element) if function.external and isinstance(t, ArrayType) else t for t in types]


def flat_positions(types: Sequence[Type]) -> list[int]:
    """Where each parameter starts among the flat values."""
    return list(accumulate((len(_formats(type)) for type in types), initial=0))


class ParameterBuffer:
    """The `void**` that a launch takes. `fill(*values)` sets the flat values, giving a struct as bytes."""

    def __init__(self, function: Function) -> None:
        layout, offsets, size = "<", [], 0
        for format in (format for type in passed_types(function) for format in _formats(type)):
            offsets.append(size)
            size += struct.calcsize(f"<{format}")
            padding = -size % _SLOT_ALIGNMENT
            layout += f"{format}{padding}x"
            size += padding
        self._values = ctypes.create_string_buffer(size)
        self._pointers = (ctypes.c_void_p * len(offsets))(*[ctypes.addressof(self._values) + at for at in offsets])
        self.address = ctypes.addressof(self._pointers)
        self.fill = partial(struct.Struct(layout).pack_into, self._values, 0)
