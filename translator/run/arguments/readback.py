"""After a launch, brings what the kernel changed into the user's arrays, lists, dicts and objects."""

import enum
import math
from typing import Any

import numpy as np

from translator.ir.types import ArrayType, Scalar, StructType, Type, stored_type
from translator.run.arguments.arrays import as_host_array
from translator.run.arguments.dtypes import with_complex_numbers
from translator.run.arguments.marshal import Marshaller, Packed
from translator.run.arguments.records import field_values, with_fields
from translator.run.arguments.staging import Use, raw_bytes
from translator.support.errors import LaunchError
from translator.support.memory import address_of


def read_back(marshaller: Marshaller) -> None:
    marshaller.staging.copy_back()
    marshaller.device_copies.copy_back()
    for packed in marshaller.packed:
        if packed.staged.use > Use.READS and raw_bytes(packed.staged.elements).tobytes() != packed.before:
            _Reader(marshaller, packed.staged.name).update(packed)


class _Reader:
    def __init__(self, marshaller: Marshaller, name: str) -> None:
        self._marshaller = marshaller
        self._name = name

    def update(self, packed: Packed) -> None:
        after = packed.staged.elements.reshape(-1)
        before = np.frombuffer(packed.before, after.dtype)
        for index, (container, key, old) in enumerate(packed.slots):
            new = self._value(packed.element, old, before[index], after[index], is_instance=container is None)
            if new is old:
                continue
            if container is None or isinstance(container, tuple):
                raise LaunchError(f"the kernel changed '{self._name}', which is immutable; pass a list or a dict")
            container[key] = new

    def _value(self, type: Type, old: Any, before: Any, after: Any, *, is_instance: bool = False) -> Any:
        """The Python value for `after`; `old` itself if nothing changed, or if it could be changed in place."""
        if before.tobytes() == after.tobytes():
            return old
        if isinstance(type, Scalar):
            return _scalar_like(old, after)
        if not isinstance(type, StructType):
            return self._referent(type, after)
        changes = {}
        for member, part in zip(type.fields, field_values(type, old, self._name), strict=True):
            if member.inline_length is None:
                new = self._value(member.type, part, before[member.name], after[member.name])
            else:
                new = self._inline(stored_type(member), part, before[member.name], after[member.name])
            if new is not part:
                changes[member.name] = new
        return with_fields(type, old, changes, in_place=is_instance or self._is_unshared(old)) if changes else old

    def _is_unshared(self, value: object) -> bool:
        """`[{"x": 0}] * 8` is eight structs but one dict, which cannot hold eight results."""
        return self._marshaller.record_uses[id(value)] <= 1

    def _inline(self, element: Type, old: Any, before: Any, after: Any) -> Any:
        if before.tobytes() == after.tobytes():
            return old
        if isinstance(old, str):
            return "".join(map(chr, after)).rstrip("\0")
        if isinstance(old, np.ndarray):
            values = after.view(with_complex_numbers(element) if old.dtype != after.dtype else old.dtype)
            values = values.reshape(old.shape)
            if not (self._is_unshared(old) and old.flags.writeable and old.dtype == values.dtype):
                return values.copy()
        else:
            values = [self._value(element, *parts) for parts in zip(old, before, after, strict=True)]
            if not (isinstance(old, list) and self._is_unshared(old)):
                return values
        old[:] = values
        return old

    def _referent(self, type: Type, stored: Any) -> Any:
        """The user's own array or object that a reference now points to."""
        if isinstance(type, ArrayType):
            address, extents = int(stored["address"]), tuple(stored["extents"].tolist())
        else:
            address, extents = int(stored), ()
        if not address:
            return None
        if (address, extents) in self._marshaller.sources:
            return self._marshaller.sources[address, extents]
        if isinstance(type, ArrayType):
            for source in self._marshaller.sources.values():
                whole = as_host_array(source, type.element, self._name)
                if whole is not None and whole.flags.c_contiguous and 0 <= address - address_of(whole) < whole.nbytes:
                    first = (address - address_of(whole)) // whole.itemsize
                    return whole.reshape(-1)[first : first + math.prod(extents)].reshape(extents)
        raise LaunchError(f"the kernel left in '{self._name}' a reference to memory that is not one of its arguments")


def _scalar_like(old: object, new: np.generic) -> Any:
    if isinstance(old, enum.Enum):
        return next((member for member in type(old) if member.value == new), new.item())
    return new if isinstance(old, np.generic) else new.item()
