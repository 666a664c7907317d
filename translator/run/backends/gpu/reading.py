"""Writes the part of a shortcut that reads and checks arguments of known forms. For a tuple of an array and an int:

    if type(x0) is not x1: return False
    [x2, x3] = x0
    ...
    x9 = x8(x5, x6, x3)

Each name is made up here. A user's classes, and the names of fields, are values in `scope` and never part of the text.
"""

import struct
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from translator.ir.abi import all_axes, flat_types
from translator.ir.layout import layout_of
from translator.ir.types import BOOL, INT64, ArrayType, Scalar, StructType, Type
from translator.run.arguments import tensors
from translator.run.arguments.arrays import MAX_ELEMENTS, accepted_dtypes, alignment_of, exports_host_memory
from translator.run.arguments.device_arrays import interface_of, other_device, stream_of
from translator.run.backends.gpu import streams
from translator.run.backends.gpu.device import bind_context
from translator.run.backends.gpu.forms import Form, Way
from translator.run.backends.parameters import struct_format


class Reading:
    """Its lines may use `device`, `given` (the launch's `GivenStream` or None), `stream` and `cupys_stream`."""

    def __init__(self, has_one_gpu: bool) -> None:
        self.scope: dict[str, Any] = {}
        self.checks: list[str] = []
        """The lines before the launch."""
        self.afterwards: list[str] = []
        self.owners: dict[str, None] = {}
        """An expression for each stream on which the arrays' libraries work, in order."""
        self._has_one_gpu = has_one_gpu
        self._numbers = count()

    def new_names(self, how_many: int) -> list[str]:
        return [f"x{next(self._numbers)}" for _ in range(how_many)]

    def read(self, value: str, type: Type, form: Form, is_written: bool) -> list[str]:
        """Adds the lines that check the variable `value`, and gives an expression for each of its flat values."""
        self._check_kind(value, form)
        match form.way, type:
            case Way.NULL, _:
                return ["0"] * len(flat_types(type))
            case Way.RECORD, _:
                return [self._variable(f"{value}.tobytes()")]
            case Way.ENUM, _:
                return self.read(self._variable(f"{value}._value_"), type, form.parts[0], is_written)
            case _, Scalar() as scalar:
                return [self._number(value, scalar, form)]
            case _, StructType() as record:
                return [self._struct(value, record, form, is_written)]
        assert isinstance(type, ArrayType)
        return self._array(value, type, form, is_written)

    def _check_kind(self, value: str, form: Form) -> None:
        self._decline_if(f"type({value}) is not {self._constant(form.kind)}")
        if form.way is Way.INTERFACE:
            self._decline_if(f"getattr({value}, 'dtype', None) != {self._constant(form.dtype)}")
        elif form.dtype is not None:
            dtype = self._constant(form.dtype)
            self._decline_if(f"{value}.dtype is not {dtype} and {value}.dtype != {dtype}")
        # NumPy lets a program rename the fields of a dtype in place.
        for record in _records_in(form.dtype):
            self._decline_if(f"{self._constant(record)}.names != {self._constant(record.names)}")

    def _number(self, value: str, scalar: Scalar, form: Form) -> str:
        """Packing it checks its range."""
        if form.kind is int:
            self._decline_if(f"{value} {'<=' if form.way is Way.HUGE_INTEGER else '>'} {INT64.maximum}")
        wanted = bool if scalar is BOOL else float if scalar.is_float else int
        return value if form.kind is wanted else self._variable(f"{wanted.__name__}({value})")

    def _struct(self, value: str, record: StructType, form: Form, is_written: bool) -> str:
        # A missing field is read as `...`, which has no form.
        names = [self._constant(member.name) for member in record.fields]
        match form.way:
            case Way.BY_POSITION:
                parts = self._unpacked(value, len(names))
            case Way.BY_KEY:
                self._decline_if(f"len({value}) != {len(names)}")
                parts = [self._variable(f"{value}.get({name}, ...)") for name in names]
            case Way.COMPLEX:
                parts = [self._variable(f"{value}.real"), self._variable(f"{value}.imag")]
            case _:
                parts = [self._variable(f"getattr({value}, {name}, ...)") for name in names]
        flat: list[str] = []
        for part, member, own_form in zip(parts, record.fields, form.parts, strict=True):
            flat += self.read(part, member.type, own_form, is_written)
        return self._variable(f"{self._constant(_packer(record).pack)}({', '.join(flat)})")

    def _array(self, array: str, type: ArrayType, form: Form, is_written: bool) -> list[str]:
        match form.way:
            case Way.CUPY:
                self.owners["cupys_stream"] = None
                address, *extents = self._cupy_array(array, type)
            case Way.RESIDENT:
                self.owners["(stream if not given or given.is_blocking else cupys_stream)"] = None
                storage = self._variable(f"{array}.storage")
                self._check_kind(storage, form.parts[0])
                address, *extents = self._cupy_array(storage, type)
            case Way.NUMBA:
                address, *extents = self._numba_array(array, type)
            case Way.TENSOR:
                address, *extents = self._tensor(array, type, is_written)
            case _:
                address, *extents = self._other_array(array, type, is_written)
        size, alignment = " * ".join(extents) or 1, alignment_of(type.element)
        self._decline_if(f"not {address} or {address} % {alignment} or not 0 < {size} <= {MAX_ELEMENTS}")
        return [address, *extents]

    def _cupy_array(self, array: str, type: ArrayType) -> list[str]:
        # `flags` builds an object on each call, which `_c_contiguous` does not.
        self._decline_if(f"not {array}._c_contiguous")
        if not self._has_one_gpu:
            self._decline_if(f"{array}.data.device_id != device")
        return [self._variable(f"{array}.data.ptr"), *self._unpacked(f"{array}.shape", type.rank)]

    def _numba_array(self, array: str, type: ArrayType) -> list[str]:
        """Its interface is slow to build, as is a tensor's."""
        extents, itemsize = self._unpacked(f"{array}.shape", type.rank), str(layout_of(type.element).size)
        row_major = "".join(" * ".join([itemsize, *extents[axis + 1 :]]) + ", " for axis in all_axes(type))
        self._decline_if(f"{array}.strides != ({row_major})")
        self.owners[self._variable(f"int({array}.stream)")] = None
        return [self._variable(f"{array}.device_ctypes_pointer.value"), *extents]

    def _tensor(self, tensor: str, type: ArrayType, is_written: bool) -> list[str]:
        self._decline_if(f"not {tensor}.is_cuda or not {tensor}.is_contiguous()")
        # All that `tensors.why_unusable` could find in PyTorch's own class.
        self._decline_if(f"{tensor}.requires_grad or {tensor}.is_conj() or {tensor}.is_neg()")
        if not self._has_one_gpu:
            self._decline_if(f"{tensor}.get_device() != device")
        self.scope["torchs_stream"] = tensors.stream_finder()
        self.owners["torchs_stream(device)"] = None
        if is_written:
            self.afterwards.append(f"{self._constant(tensors.version_bumper())}({tensor})")
        return [self._variable(f"{tensor}.data_ptr()"), *self._unpacked(f"{tensor}.shape", type.rank)]

    def _other_array(self, array: str, type: ArrayType, is_written: bool) -> list[str]:
        typestrs = self._constant({dtype.str for dtype in accepted_dtypes(type.element) if dtype.names is None})
        found = self._variable(f"{self._constant(_through_interface)}({array}, {typestrs}, {self._has_one_gpu})")
        self._decline_if(f"not {found}")
        owner, *flat = self._unpacked(found, 2 + type.rank)
        self.owners[owner] = None
        if is_written:
            self.afterwards.append(f"{self._constant(tensors.note_write)}({array})")
        return flat

    def _decline_if(self, condition: str) -> None:
        self.checks.append(f"if {condition}: return False")

    def _variable(self, expression: str) -> str:
        [name] = self.new_names(1)
        self.checks.append(f"{name} = {expression}")
        return name

    def _unpacked(self, expression: str, length: int) -> list[str]:
        """A sequence of another length raises ValueError."""
        names = self.new_names(length)
        self.checks.append(f"[{', '.join(names)}] = {expression}")
        return names

    def _constant(self, value: object) -> str:
        [name] = self.new_names(1)
        self.scope[name] = value
        return name


def _records_in(dtype: object) -> Iterator[np.dtype[Any]]:
    if isinstance(dtype, np.dtype) and dtype.names:
        yield dtype
        for name in dtype.names:
            yield from _records_in(dtype[name].base)


def _packer(record: StructType) -> struct.Struct:
    """Makes a struct's bytes from the flat values of its fields."""
    layout, text = layout_of(record), "<"
    for member, offset in zip(record.fields, layout.offsets, strict=True):
        text += f"{offset - struct.calcsize(text)}x" + "".join(map(struct_format, flat_types(member.type)))
    return struct.Struct(f"{text}{layout.size - struct.calcsize(text)}x")


def _through_interface(array: Any, typestrs: set[str], has_one_gpu: bool) -> tuple[int, ...] | None:
    """The stream, the address and the extents of any library's array, if it is writable, contiguous and on a GPU."""
    try:
        if tensors.why_unusable(array) if tensors.is_tensor(array) else exports_host_memory(array):
            return None
        interface = interface_of(array)
    except Exception:  # The general path reports it.
        return None
    if not interface or interface["data"][1] or interface.get("strides") or interface.get("mask") is not None:
        return None
    address, stream = interface["data"][0], stream_of(array, interface)
    if interface["typestr"] not in typestrs or stream == streams.HIDDEN_STREAM:
        return None
    return (stream, address, *interface["shape"]) if has_one_gpu or _is_on_current_device(address) else None


def _is_on_current_device(address: int) -> bool:
    bind_context()
    return bool(address) and other_device(address) is None
