"""Packs a launch's flat arguments, which `ir/abi.py` describes, into the memory that a compiled kernel reads."""

import ctypes
import struct
from functools import partial

from translator.ir import abi, scalars
from translator.ir.layout import layout_of
from translator.ir.symbols import Function
from translator.ir.types import PointerType, Scalar, Type

_SLOT_ALIGNMENT = 8


def struct_format(type: Type) -> str:
    if isinstance(type, Scalar):
        return scalars.scalar_row(type).struct_format
    return "Q" if isinstance(type, PointerType) else f"{layout_of(type).size}s"


class ParameterBuffer:
    """The `void**` that a launch takes. `fill(*values)` sets the flat arguments, with structs as bytes."""

    def __init__(self, function: Function) -> None:
        layout, offsets, size = "<", [], 0
        for format in [struct_format(part) for type in abi.passed_types(function) for part in abi.flat_types(type)]:
            offsets.append(size)
            size += struct.calcsize(f"<{format}")
            padding = -size % _SLOT_ALIGNMENT
            layout += f"{format}{padding}x"
            size += padding
        self._values = ctypes.create_string_buffer(size)
        self._pointers = (ctypes.c_void_p * len(offsets))(*[ctypes.addressof(self._values) + at for at in offsets])
        self.address = ctypes.addressof(self._pointers)
        self.fill = partial(struct.Struct(layout).pack_into, self._values, 0)
