"""Checks Python arguments against their types, and lays them out in memory with all that they refer to.

Arrays of plain data are used in place where possible (`staging.py`). Lists, dicts and objects are *packed*: copied
value by value into new arrays. The result is the `Arguments` that a back end takes.
"""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from translator.ir.types import (
    UINT64,
    VOID,
    ArrayType,
    PointerType,
    Scalar,
    StructType,
    Type,
    holds_references,
    stored_type,
)
from translator.run.arguments import arrays, dtypes, records, tensors
from translator.run.arguments.device_arrays import DeviceArray, as_device_array, is_device_array
from translator.run.arguments.encoded import codes_of
from translator.run.arguments.scalars import DeviceAddress, checked_scalar, mismatch
from translator.run.arguments.staging import Staged, Staging, Use, raw_bytes
from translator.run.arguments.strided import DeviceCopies
from translator.run.backends.base import Backend
from translator.support.errors import ArgumentError
from translator.support.memory import Arguments, Reference, Value, address_of

_LONGEST_NAME = 200


class Slot(NamedTuple):
    """A Python value and where it came from, `container[key]`. A class instance has no container."""

    container: Any
    key: Any
    value: Any


@dataclass(eq=False, slots=True)
class Packed:
    """Python values that were copied, one by one, into an array of our own."""

    element: Type
    staged: Staged
    slots: list[Slot]
    before: bytes = field(default=b"", repr=False)


class Marshaller:
    """Lays out the arguments of one launch. Afterwards, `readback.py` copies the results to the user's values."""

    def __init__(self, backend: Backend, *, copy_all: bool = False, may_reorder: bool = True) -> None:
        """`may_reorder` says that a copy in C order can stand in for an array that is laid out otherwise."""
        self._may_reorder = may_reorder
        self._backend = backend
        self.staging = Staging(copy_all=copy_all)
        self.device_copies = DeviceCopies()
        self.packed: list[Packed] = []
        self.sources: dict[tuple[int, tuple[int, ...]], Any] = {}
        """The user's array or object, by the address and extents that stand for it."""
        self.record_uses: Counter[int] = Counter()
        """How many structs were copied from each Python object, by its id."""
        self._values: list[Value] = []
        self._device_arrays: list[DeviceArray] = []
        self._written_arrays: list[object] = []
        self._packed_by_id: dict[tuple[int, Type], Packed] = {}
        self._unfilled: deque[Packed] = deque()

    def add(self, type: Type, value: Any, name: str, *, is_written: bool) -> None:
        use = Use.READS if not is_written else Use.MAY_WRITE if _refers_onward(type) else Use.WRITES
        if isinstance(type, Scalar):
            self._values.append(dtypes.dtype_of(type).type(checked_scalar(type, value, name)))
        elif isinstance(type, ArrayType | PointerType):
            if value is None and isinstance(type, ArrayType):
                raise mismatch(name, _expected(type), value)
            self._values.append(self._reference(type, value, name, use))
        else:
            cell = Staged(np.zeros(1, dtypes.dtype_of(type)), None, name, use)
            self._store(type, value, cell.elements, name, cell)
            self._values.append(cell.elements[0])

    def arguments(self) -> Arguments:
        # A queue, not recursion: objects may form long chains and cycles.
        while self._unfilled:
            self._fill(self._unfilled.popleft())
        regions = self.staging.regions()
        self.device_copies.refuse_lost_overlaps()
        for written in self._written_arrays:
            tensors.note_write(written)
        streams = {array.stream for array in self._device_arrays}
        return Arguments(self._values, regions, streams, (self.staging, self._device_arrays, self.device_copies))

    def _reference(self, type: ArrayType | PointerType, value: Any, name: str, use: Use) -> Reference:
        rank = type.rank if isinstance(type, ArrayType) else 0
        if value is None:
            return Reference(0, (0,) * rank)
        if isinstance(value, DeviceAddress) and not rank:
            return self._at_address(value, name)
        reference = self._locate(type, value, name, use)
        reference = reference._replace(extents=reference.extents[:rank])
        self.sources[reference.address, reference.extents] = value
        if use > Use.READS:
            self._written_arrays.append(value.owner if isinstance(value, DeviceArray) else value)
        return reference

    def _at_address(self, address: int, name: str) -> Reference:
        if not self._backend.takes_device_arrays:
            raise ArgumentError(f"'{name}' is an address, but the {self._backend.name} back end takes NumPy arrays")
        if not 0 <= address <= UINT64.maximum:
            raise ArgumentError(f"'{name}' is {address}, which is no address")
        return Reference(int(address), ())

    def _locate(self, type: ArrayType | PointerType, value: Any, name: str, use: Use) -> Reference:
        element = arrays.element_of(type)
        if isinstance(element, StructType) and element.encodes:
            code = element.fields[0].type
            stored = ArrayType(code, type.rank) if isinstance(type, ArrayType) else PointerType(code)
            found = self._locate(stored, codes_of(element, value, name), name, use)
            return found if found.host is None else found._replace(host=found.host.view(dtypes.dtype_of(element)))
        is_plain = not holds_references(element)
        host = arrays.as_host_array(value, element, name)
        if host is not None and is_plain and not (host.dtype.hasobject and isinstance(element, StructType)):
            arrays.check_array(type, host.dtype, host.shape, name)
            self._check_order(name, is_contiguous=host.flags.c_contiguous)
            staged = self.staging.stage(host, arrays.alignment_of(element), name, use)
        elif host is None and is_plain and is_device_array(value):
            return self._on_device(type, value, name, use)
        elif isinstance(element, Scalar) or element is VOID:
            raise mismatch(name, _expected(type), value)
        else:
            staged = self._pack(type, value, name, use).staged
        elements = staged.elements if element is VOID else staged.elements.view(dtypes.dtype_of(element))
        return Reference(staged.address, elements.shape, elements)

    def _on_device(self, type: ArrayType | PointerType, value: Any, name: str, use: Use) -> Reference:
        if not self._backend.takes_device_arrays:
            raise ArgumentError(f"'{name}' is on a GPU, but the {self._backend.name} back end takes NumPy arrays")
        array = as_device_array(value, name)
        arrays.check_array(type, array.dtype, array.shape, name)
        self._check_order(name, is_contiguous=array.is_contiguous)
        if 0 in array.shape:
            return Reference(self.staging.allocate(array.shape, array.dtype, name, Use.READS).address, array.shape)
        if not array.address:
            raise ArgumentError(f"'{name}' has a shape, but no memory")
        if use is Use.WRITES and not array.is_writable:
            raise ArgumentError(f"'{name}' is read-only, but the kernel writes to it")
        self._device_arrays.append(array)
        alignment = arrays.alignment_of(arrays.element_of(type))
        address = self.device_copies.address_for(array, alignment, name, is_written=use > Use.READS)
        return Reference(address, array.shape)

    def _check_order(self, name: str, *, is_contiguous: bool) -> None:
        if not (is_contiguous or self._may_reorder):
            raise ArgumentError(
                f"'{name}' is not in C order, so `.strides` and `.ctypes` would be a copy's; pass a copy in C order"
            )

    def _pack(self, type: ArrayType | PointerType, value: Any, name: str, use: Use) -> Packed:
        """Copies a Python list or object into an array, only once however many references to it there are."""
        key = id(value), type
        packed = self._packed_by_id.get(key)
        if packed is None:
            shape, slots = _slots(type, value, name)
            element = arrays.element_of(type)
            packed = Packed(element, self.staging.allocate(shape, dtypes.dtype_of(element), name, use), slots)
            self._packed_by_id[key] = packed
            self.packed.append(packed)
        elif use <= packed.staged.use:
            return packed
        packed.staged.use = use
        self._unfilled.append(packed)
        return packed

    def _fill(self, packed: Packed) -> None:
        staged = packed.staged
        staged.pointer_offsets.clear()
        cells = staged.elements.reshape(-1)
        # Along a chain of objects the name would grow without end.
        owner = staged.name if len(staged.name) < _LONGEST_NAME else f"...{staged.name[-_LONGEST_NAME // 2 :]}"
        for index, (position, slot) in enumerate(zip(np.ndindex(staged.elements.shape), packed.slots, strict=True)):
            name = owner if slot.container is None else f"{owner}{list(position)}"
            self._store(packed.element, slot.value, cells[index : index + 1], name, staged)
        packed.before = raw_bytes(staged.elements).tobytes()

    def _store(self, type: Type, value: Any, cell: Any, name: str, owner: Staged) -> None:
        """Writes a value into `cell`, a one-element view of `owner`."""
        if isinstance(type, Scalar):
            cell[0] = checked_scalar(type, value, name)
        elif isinstance(type, StructType) and type.encodes:
            self._store(type.fields[0].type, codes_of(type, value, name), cell[type.fields[0].name], name, owner)
        elif isinstance(type, StructType):
            self.record_uses[id(value)] += 1
            for member, part in zip(type.fields, records.field_values(type, value, name), strict=True):
                part_name = f"{name}.{member.name}"
                if member.inline_length is None:
                    self._store(member.type, part, cell[member.name], part_name, owner)
                else:
                    part = part.ravel() if getattr(part, "shape", None) == member.inline_shape != () else part
                    self._store_inline(stored_type(member), part, cell[member.name][0], part_name, owner)
        elif isinstance(type, ArrayType | PointerType):
            reference = self._reference(type, value, name, min(owner.use, Use.MAY_WRITE))
            owner.pointer_offsets.append(address_of(cell) - owner.address)
            cell[0] = (reference.address, reference.extents) if isinstance(type, ArrayType) else reference.address

    def _store_inline(self, element: Type, values: Any, cells: Any, name: str, owner: Staged) -> None:
        if isinstance(values, str) and len(values) < len(cells):
            values = values.ljust(len(cells), "\0")
        if not (isinstance(values, Sequence) or getattr(values, "ndim", 0) == 1) or len(values) != len(cells):
            raise mismatch(name, f"a sequence of {len(cells)} values", values)
        self.record_uses[id(values)] += 1
        for index, value in enumerate(values):
            self._store(element, value, cells[index : index + 1], f"{name}[{index}]", owner)


def _refers_onward(type: Type) -> bool:
    return holds_references(arrays.element_of(type) if isinstance(type, ArrayType | PointerType) else type)


def _expected(type: ArrayType | PointerType) -> str:
    element = arrays.element_of(type)
    if holds_references(element):
        return f"a list of {element!r}"
    rank = f"{type.rank}-D " if isinstance(type, ArrayType) else ""
    return f"a {rank}NumPy or CuPy array of {arrays.describe_element(element)}"


def _slots(type: ArrayType | PointerType, value: Any, name: str) -> tuple[tuple[int, ...], list[Slot]]:
    """The shape of nested lists or of an object array, and its elements in row-major order."""
    rank = type.rank if isinstance(type, ArrayType) else 1
    if isinstance(value, np.ndarray):
        if not value.dtype.hasobject or value.ndim != rank:
            raise mismatch(name, _expected(type), value)
        return value.shape, [Slot(value, position, value[position]) for position in np.ndindex(value.shape)]
    slots = [Slot(None, None, value)]
    if isinstance(type, PointerType) and not isinstance(value, list):
        return (1,), slots
    shape = []
    for _ in range(rank):
        rows = [slot.value for slot in slots]
        for row in rows:
            if not isinstance(row, list | tuple):
                raise mismatch(name, _expected(type), row)
            if len(row) != len(rows[0]):
                raise ArgumentError(f"'{name}' must be rectangular, but has rows of {len(rows[0])} and {len(row)}")
        shape.append(len(rows[0]) if rows else 0)
        slots = [Slot(row, index, item) for row in rows for index, item in enumerate(row)]
    return tuple(shape), slots
