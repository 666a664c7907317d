"""Launches a kernel translated with `--soa` (structure of arrays), which takes one array for each struct field."""

import math
from collections.abc import Mapping
from itertools import combinations
from typing import Any, Self

import numpy as np

from translator.ir.device import Dim3
from translator.ir.layout import layout_of
from translator.ir.symbols import Function, Global, Variable
from translator.ir.types import ArrayType, StructType
from translator.passes.soa import is_chosen, struct_of
from translator.pipeline import Translation
from translator.run.arguments import arrays, dtypes, records, tensors
from translator.run.arguments.device_arrays import as_device_array, is_device_array
from translator.run.arguments.resident import storage_of
from translator.run.arguments.strided import refuse_during_capture
from translator.run.backends.base import Backend
from translator.run.backends.gpu import streams
from translator.run.backends.gpu.device import import_cupy
from translator.run.kernel import TypedKernel
from translator.support.errors import ArgumentError


class SplitKernel(TypedKernel):
    """A split kernel that is launched with the source kernel's parameters.

    A structured array is split before the launch and merged after it. A dict of field arrays is used as it is.
    """

    def __init__(self, split: Function, translation: Translation, backend: Backend, bound: set[Global]) -> None:
        source, structs = translation.sources[split], translation.options.soa
        super().__init__(source, translation, backend, bound)
        self._parts = TypedKernel(split, translation, backend, bound)
        self._structs = [struct_of(each.type) if is_chosen(each, structs) else None for each in source.parameters]

    def launch(self, grid: Dim3, block: Dim3, arguments: tuple[Any, ...], shared_bytes: int = 0) -> None:
        self._check_count(arguments)
        flat: list[Any] = []
        converted: dict[tuple[object, ...], _Converted] = {}
        try:
            for parameter, struct, value in zip(self.function.parameters, self._structs, arguments, strict=True):
                if not struct:
                    flat.append(value)
                elif isinstance(value, Mapping):
                    flat += _given_parts(struct, value, parameter.name)
                else:
                    new = _Converted(parameter, struct, storage_of(value))
                    whole = converted.setdefault(new.identity, new)
                    whole.note_written(self._parts.written_parameters[len(flat) :])
                    flat += whole.parts
            for first, second in combinations(converted.values(), 2):
                first.check_apart(second)
        except ArgumentError as error:
            raise ArgumentError(f"{self.name}: {error}") from None
        self._parts[grid, block, 0, shared_bytes](*flat)
        for whole in converted.values():
            whole.put_together()


def _given_parts(struct: StructType, value: Mapping[str, Any], name: str) -> list[Any]:
    parts = list(records.field_values(struct, value, name))
    if len({tuple(getattr(part, "shape", ())) for part in parts}) > 1:
        raise ArgumentError(f"the arrays for the fields of '{name}' must all have one shape")
    return parts


class _Converted:
    """One structured array, on the host or a device, with a contiguous copy of each field in `parts`."""

    def __init__(self, parameter: Variable, struct: StructType, value: Any) -> None:
        assert isinstance(parameter.type, ArrayType)
        self._name, self._written = parameter.name, set[int]()
        self._value, self._streams = value, list[int]()
        dtype = dtypes.dtype_of(struct)
        if isinstance(value, np.ndarray):
            arrays.check_array(parameter.type, value.dtype, value.shape, self._name)
            self._whole: Any = value
            self._is_writable = value.flags.writeable
            self.identity: tuple[object, ...] = (value.ctypes.data, value.shape, value.strides, struct)
            self._columns = [value.view(dtype)[field.name] for field in struct.fields]
            self.parts = [column.copy() for column in self._columns]
        elif is_device_array(value):
            array, cupy = as_device_array(value, self._name), import_cupy()
            arrays.check_array(parameter.type, array.dtype, array.shape, self._name)
            if not array.is_contiguous:
                raise ArgumentError(f"'{self._name}' is a device array that is not contiguous; pass a copy of it")
            refuse_during_capture(self._name, "a dict of one array for each field")
            self._streams.append(array.stream)
            streams.wait_for(self._streams)
            count = math.prod(array.shape)
            fields = [(dtype[number], offset) for number, offset in enumerate(layout_of(struct).offsets)]
            memory = cupy.cuda.UnownedMemory(array.address, count * dtype.itemsize, array.owner)
            self._whole = cupy.ndarray((count, dtype.itemsize), np.uint8, cupy.cuda.MemoryPointer(memory, 0))
            self._is_writable, self.identity = array.is_writable, (array.address, array.shape, struct)
            self._columns = [self._whole[:, offset : offset + type.itemsize] for type, offset in fields]
            self.parts = [
                column.copy().view(type).reshape(array.shape)
                for column, (type, _) in zip(self._columns, fields, strict=True)
            ]
        else:
            expected = f"an array of {arrays.describe_element(struct)}, or a dict of one array for each field"
            raise ArgumentError(f"'{self._name}' must be {expected}, not {type(value).__name__}")

    def note_written(self, is_written: list[bool]) -> None:
        self._written.update(number for number in range(len(self.parts)) if is_written[number])
        if self._written and not self._is_writable:
            raise ArgumentError(f"'{self._name}' is read-only, but the kernel writes to it")

    def check_apart(self, other: Self) -> None:
        is_host = isinstance(self._whole, np.ndarray)
        if (self._written or other._written) and is_host == isinstance(other._whole, np.ndarray):
            overlap = np.shares_memory if is_host else import_cupy().may_share_memory
            if overlap(self._whole, other._whole):
                raise ArgumentError(f"'{self._name}' and '{other._name}' overlap in part, which soa cannot express")

    def put_together(self) -> None:
        for number in self._written:
            column, part = self._columns[number], self.parts[number]
            column[...] = part if isinstance(part, np.ndarray) else part.view(np.uint8).reshape(column.shape)
        if self._written:
            tensors.note_write(self._value)
        if self._streams:
            streams.hand_back(self._streams)
