"""How the interpreter holds a value for many threads at once.

A *leaf* is a NumPy array with one item for each running lane, or a NumPy scalar that all of them share. It is never
changed once made. A scalar or a pointer is one leaf. A struct is a flat tuple of leaves, and so is an array: its
address, then its extents. Addresses are int64.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from translator.ir.layout import ADDRESS_SIZE, EXTENT_SIZE, layout_of
from translator.ir.types import ArrayType, Field, Scalar, StructType, Type, stored_type

Leaf: TypeAlias = Any
Value: TypeAlias = Any
Indices: TypeAlias = NDArray[np.int64]

ADDRESS = np.dtype(np.int64)


class Slot(NamedTuple):
    """Where one leaf lies in memory, from the start of its value."""

    offset: int
    dtype: np.dtype[Any]


Slots: TypeAlias = tuple[Slot, ...]


def is_compound(type: Type) -> bool:
    return isinstance(type, StructType | ArrayType)


@lru_cache(maxsize=1024)
def slots_of(type: Type) -> Slots:
    if isinstance(type, Scalar):
        return (Slot(0, np.dtype(type.dtype)),)
    if isinstance(type, ArrayType):
        extents = [Slot(ADDRESS_SIZE + EXTENT_SIZE * axis, np.dtype(np.int32)) for axis in range(type.rank)]
        return (Slot(0, ADDRESS), *extents)
    if not isinstance(type, StructType):
        return (Slot(0, ADDRESS),)
    slots = []
    for member, start in zip(type.fields, layout_of(type).offsets, strict=True):
        part = stored_type(member)
        size = layout_of(part).size
        for copy in range(member.inline_length or 1):
            slots += [Slot(start + copy * size + offset, dtype) for offset, dtype in slots_of(part)]
    return tuple(slots)


def leaf_range(struct: Type, member: Field) -> slice:
    """Which of a struct's leaves are one field's."""
    assert isinstance(struct, StructType)
    counts = [len(slots_of(stored_type(each))) * (each.inline_length or 1) for each in struct.fields]
    position = struct.fields.index(member)
    return slice(sum(counts[:position]), sum(counts[: position + 1]))


def field_offset(struct: Type, member: Field) -> int:
    assert isinstance(struct, StructType)
    return layout_of(struct).offsets[struct.fields.index(member)]


def zero_of(type: Type) -> Value:
    leaves = tuple([slot.dtype.type(0) for slot in slots_of(type)])
    return leaves if is_compound(type) else leaves[0]


def leaves_of(value: Value) -> tuple[Leaf, ...]:
    return value if type(value) is tuple else (value,)


def pick(leaf: Leaf, positions: Any) -> Leaf:
    return leaf[positions] if leaf.ndim else leaf


def any_of(flags: Leaf) -> bool:
    return bool(np.count_nonzero(flags) if flags.ndim else flags)


class Lanes:
    """A set of threads that run together. `index` holds their numbers within the batch, in ascending order."""

    __slots__ = ("_picked", "index", "is_all", "size")

    def __init__(self, index: Indices, *, is_all: bool = False) -> None:
        self.index = index
        self.size = len(index)
        self.is_all = is_all
        self._picked: dict[int, Leaf] = {}

    def of(self, table: Leaf) -> Leaf:
        """Selects these lanes' items from a table for the whole batch. The table must live as long as the batch."""
        if self.is_all or not table.ndim:
            return table
        if id(table) not in self._picked:
            self._picked[id(table)] = table[self.index]
        return self._picked[id(table)]

    def subset(self, positions: Any) -> Lanes:
        return Lanes(self.index[positions])

    def count(self, flags: Leaf) -> int:
        if flags.ndim:
            return int(np.count_nonzero(flags))
        return self.size if flags else 0

    def spread(self, leaf: Leaf) -> NDArray[Any]:
        return leaf if leaf.ndim else np.full(self.size, leaf)


class Cell:
    """Stores one leaf of a variable for every lane.

    The last value used is kept as it is, with its lanes, and is copied into the table of all lanes only when other
    lanes use the cell. A loop counter therefore stays a single scalar while the lanes keep together.
    """

    __slots__ = ("_is_saved", "_lanes", "_table", "_value")

    def __init__(self, zero: Leaf) -> None:
        self._value = zero
        self._lanes: Lanes | None = None
        self._table: NDArray[Any] | None = None
        self._is_saved = False

    def read(self, lanes: Lanes, batch_size: int) -> Leaf:
        if lanes is self._lanes:
            return self._value
        if self._table is None and self._lanes is not None and self._lanes.is_all:
            return pick(self._value, lanes.index)
        if self._table is None and not self._value.ndim:
            return self._value
        self._value = self._saved(batch_size)[lanes.index]
        self._lanes = lanes
        return self._value

    def write(self, lanes: Lanes, value: Leaf, batch_size: int) -> None:
        held = self._lanes
        if lanes.is_all:
            self._table = None
        elif held is not lanes and held is not None and (held.size != lanes.size or any_of(held.index != lanes.index)):
            self._saved(batch_size)
        self._lanes, self._value, self._is_saved = lanes, value, False

    def _saved(self, batch_size: int) -> NDArray[Any]:
        if self._table is None:
            self._table = np.zeros(batch_size, self._value.dtype)
        if not self._is_saved and self._lanes is not None:
            self._table[self._lanes.index] = self._value
        self._is_saved = True
        return self._table
