"""Describes a launch's arguments as the entries of a case file, within a bounded size."""

import math
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from translator.frontend.python.types import ENCODED
from translator.tools.verify.data import Entry

KEPT_BYTES = 1 << 20
"""For the arrays of one launch."""


class NoEntryError(Exception):
    """A case file has no way to give this argument."""


def entries_for(arguments: Mapping[str, Any], *, needs_types: bool) -> tuple[list[Entry], dict[str, NDArray[Any]]]:
    """Also returns the arrays whose data is kept, smallest first. Their entries still lack the name of a `file`."""
    arrays = {name: value for name, value in arguments.items() if isinstance(value, np.ndarray) and value.ndim}
    kept, room = {}, KEPT_BYTES
    for name, array in sorted(arrays.items(), key=lambda item: item[1].nbytes):
        if (room := room - array.nbytes) >= 0:
            kept[name] = np.array(array, order="C")
    entries: list[Entry] = []
    for name, value in arguments.items():
        if str(getattr(value, "dtype", "")) in ENCODED:
            raise NoEntryError(f"a case file cannot give the type of '{name}'")
        if name in kept:
            entries.append({"name": name})
        elif name in arrays:
            entries.append({"name": name, **_dtype(value), "shape": list(value.shape), "random": _range_of(value)})
        else:
            entries.append({"name": name, **_dtype(value), "value": _json(value, name)})
        if needs_types and name not in kept and "dtype" not in entries[-1]:
            raise NoEntryError(f"a case file cannot give the type of '{name}'")
    return entries, kept


def sharing_pairs(arguments: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The arrays that overlap, which a case file has no way to say."""
    names = [name for name, value in arguments.items() if isinstance(value, np.ndarray)]
    return [(a, b) for a, b in combinations(names, 2) if np.shares_memory(arguments[a], arguments[b])]


def _dtype(value: Any) -> Entry:
    dtype = None if isinstance(value, tuple) else np.asarray(value).dtype
    return {"dtype": dtype.name} if dtype is not None and dtype.kind in "biufc" else {}


def _range_of(array: NDArray[Any]) -> object:
    finite = array[np.isfinite(array)] if array.dtype.kind in "iuf" else np.zeros(0)
    return {"low": finite.min().item(), "high": finite.max().item()} if finite.size else True


def _flat(field: Any) -> object:
    """A case file lists the elements of an array in a record along one axis."""
    return (field.ravel() if field.ndim else field).tolist()


def _json(value: Any, name: str) -> object:
    if isinstance(value, np.void) and value.dtype.names:
        return {field: _json(_flat(value[field]), name) for field in value.dtype.names}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, complex):
        value = value.real, value.imag
    if isinstance(value, tuple | list):
        return [_json(item, name) for item in value]
    if not isinstance(value, int | float):
        raise NoEntryError(f"a case file cannot give '{name}'")
    return value if math.isfinite(value) else str(value)
