"""The Python values that may stand for a struct: a dict, a tuple, a NumPy record, or an object with attributes."""

import copy
import dataclasses
from collections.abc import Mapping, MutableMapping
from typing import Any

import numpy as np

from translator.ir.types import StructType
from translator.run.arguments import dtypes, scalars, views
from translator.support.errors import ArgumentError


def field_values(struct: StructType, value: Any, name: str) -> list[Any]:
    """One value for each field, in order."""
    names = [member.name for member in struct.fields]
    if views.is_view(struct, value):
        return views.view_fields(value, name)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.void) and value.dtype.names:
        value = {field: value[field] for field in value.dtype.names}
    elif isinstance(value, complex | np.complexfloating) and dtypes.complex_dtype(struct) is not None:
        return [value.real, value.imag]
    elif is_positional(struct, value):
        if len(value) != len(names):
            raise ArgumentError(f"'{name}' has {len(value)} values, but {_summary(struct)}")
        return list(value)

    if isinstance(value, Mapping):
        if unknown := [key for key in value if key not in names]:
            raise ArgumentError(f"'{name}' has the unknown field {unknown[0]!r}; {_summary(struct)}")
        found = value
    else:
        found = {field: getattr(value, field) for field in names if hasattr(value, field)}
        if names and not found:
            raise scalars.mismatch(name, f"a {struct.name}, as a dict, dataclass, tuple or NumPy record", value)
    if missing := [field for field in names if field not in found]:
        raise ArgumentError(f"'{name}' lacks the field '{missing[0]}'; {_summary(struct)}")
    return [found[field] for field in names]


def is_positional(struct: StructType, value: object) -> bool:
    """A named tuple is read by name if it has the struct's names, and any other tuple in the order of the fields."""
    if not isinstance(value, tuple):
        return False
    return not hasattr(value, "_fields") or set(value._fields) != {member.name for member in struct.fields}


def _summary(struct: StructType) -> str:
    return f"{struct.name} has the fields {', '.join(member.name for member in struct.fields)}"


def with_fields(struct: StructType, record: Any, changes: dict[str, Any], *, in_place: bool) -> Any:
    """Applies `changes` to a record: in place if that is allowed and possible, and otherwise to a copy."""
    if isinstance(record, tuple | complex | np.complexfloating):
        names = getattr(record, "_fields", ())
        if set(names) == {member.name for member in struct.fields}:
            return type(record)(*[changes.get(name, getattr(record, name)) for name in names])
        old = field_values(struct, record, "")
        values = [changes.get(member.name, value) for member, value in zip(struct.fields, old, strict=True)]
        return tuple(values) if isinstance(record, tuple) else complex(*values)
    if isinstance(record, Mapping) and not isinstance(record, MutableMapping):
        return {**record, **changes}
    if not in_place:
        record = copy.copy(record)
    try:
        for name, value in changes.items():
            if isinstance(record, MutableMapping | np.void | np.ndarray):
                record[name] = value
            else:
                setattr(record, name, value)
    except dataclasses.FrozenInstanceError:
        return dataclasses.replace(record, **changes)
    return record
