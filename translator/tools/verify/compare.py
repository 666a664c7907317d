"""Compares the arguments that two runs leave behind, and describes where they differ."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Leaves: TypeAlias = dict[str, NDArray[Any]]
"""Arrays of plain scalars, each under a name with gaps for its indices: `points[].x`, `rows[2][]`."""


@dataclass(frozen=True)
class Mismatch:
    """The first differing element of an array. In all, `count` of its `size` elements differ."""

    array: str
    index: tuple[int, ...]
    expected: np.generic
    actual: np.generic
    count: int
    size: int

    @property
    def element(self) -> str:
        """As the source would spell it: `points[3].x`."""
        indices = iter(self.index)
        return re.sub(r"\[(,*)\]", lambda gap: str([next(indices) for _ in range(len(gap[1]) + 1)]), self.array)

    def __str__(self) -> str:
        share = f"{self.count} of {self.size} differ"
        return f"{self.element} is {self.actual!s}, but should be {self.expected!s} ({share})"


def leaves(arguments: Mapping[str, Any]) -> Leaves:
    return {name: array for key, value in arguments.items() for name, array in _leaves(key, value)}


def _leaves(name: str, value: Any, named_axes: int = 0) -> Iterator[tuple[str, NDArray[Any]]]:
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _leaves(f"{name}.{key}", part)
    elif isinstance(value, list):
        for index, part in enumerate(value):
            yield from _leaves(f"{name}[{index}]", part)
    elif value is not None:
        array = np.asarray(value)
        if array.ndim > named_axes:
            name += f"[{',' * (array.ndim - named_axes - 1)}]"
        if array.dtype.names is None:
            yield name, array
        for key in array.dtype.names or ():
            yield from _leaves(f"{name}.{key}", array[key], array.ndim)


def differs(expected: NDArray[Any], actual: NDArray[Any]) -> NDArray[np.bool_]:
    """Flags the elements that differ in any bit, except that all NaNs are equal."""
    if expected.dtype.kind != "f":
        return np.asarray(expected != actual)
    is_same = (expected == actual) & (np.signbit(expected) == np.signbit(actual))
    return np.asarray(~(is_same | np.isnan(expected) & np.isnan(actual)))


def exceeds(expected: NDArray[Any], actual: NDArray[Any], rtol: float) -> NDArray[np.bool_]:
    """Flags the elements that are wrong. A float may be off by `rtol` times its array's largest finite magnitude."""
    wrong = differs(expected, actual)
    if rtol == 0 or expected.dtype.kind != "f":
        return wrong
    allowed = rtol * float(np.abs(expected).max(where=np.isfinite(expected), initial=0))
    with np.errstate(all="ignore"):
        return np.asarray(wrong & ~(np.abs(expected.astype(np.float64) - actual) <= allowed))


def first_mismatch(name: str, expected: NDArray[Any], actual: NDArray[Any], wrong: NDArray[np.bool_]) -> list[Mismatch]:
    if not wrong.any():
        return []
    index = tuple(int(position) for position in np.unravel_index(wrong.argmax(), wrong.shape))
    return [Mismatch(name, index, expected[index], actual[index], int(wrong.sum()), wrong.size)]


def compare(expected: Mapping[str, Any], actual: Mapping[str, Any], rtol: float = 0) -> list[Mismatch]:
    """One mismatch for each array, or field of an array, that differs. Integers always compare exactly."""
    wanted, found = leaves(expected), leaves(actual)
    mismatches = []
    for name in dict.fromkeys([*wanted, *found]):
        if name in wanted and name in found and wanted[name].shape == found[name].shape:
            mismatches += first_mismatch(name, wanted[name], found[name], exceeds(wanted[name], found[name], rtol))
        else:
            sizes = [np.int64(side[name].size if name in side else 0) for side in (wanted, found)]
            mismatches.append(Mismatch(re.sub(r"\[,*\]", "", f"the length of {name}"), (), sizes[0], sizes[1], 1, 1))
    return mismatches
