"""Decides how far a compiled kernel's results may differ from the reference's.

Nothing may differ unless the interpreter shows that it can. It runs *variations* of the case, which move the last
digits of inexact functions or reorder atomics, and each element may differ about as much as it does in those.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from translator.interpreter.faults import KernelFault
from translator.tools.verify.compare import Leaves, Mismatch, compare, differs, exceeds, first_mismatch, leaves
from translator.tools.verify.runs import Interpreter, Outcome

_FEW_VARIATIONS = 4
_MANY_VARIATIONS = 24
_MARGIN = 2

Flags = NDArray[np.bool_]


@dataclass
class Judgement:
    mismatches: list[Mismatch] = field(default_factory=list)
    inexact: int = 0
    """How many values differ, but within their tolerance."""
    unordered: list[str] = field(default_factory=list)
    """The arrays that were compared without regard to order."""
    skipped: dict[str, Flags] = field(default_factory=dict)
    """The elements that depend on the order of atomics, and were not compared."""


class Tolerance:
    """Judges one case. `expected` is the reference's result, which is `outcome`'s unless the reference is .NET."""

    def __init__(
        self, interpreter: Interpreter, outcome: Outcome, expected: dict[str, Any], rtol: float | None
    ) -> None:
        self._interpreter = interpreter
        self._outcome = outcome
        self._results = expected
        self._rtol = rtol
        self._own, self._expected = leaves(outcome.results), leaves(expected)
        self._variations: dict[tuple[str, int], Leaves | None] = {}

    def judge(self, results: dict[str, Any]) -> Judgement:
        actual, judgement = leaves(results), Judgement()
        if _shapes(actual) != _shapes(self._expected):
            return Judgement(compare(self._results, results))
        for name, expected in self._expected.items():
            if not (unequal := differs(expected, actual[name])).any():
                continue
            wrong = self._outside(name, expected, actual[name], _FEW_VARIATIONS)
            if wrong.any() and self._outcome.trace.used_atomics and self._judge_order(name, actual[name], judgement):
                continue
            if wrong.any():
                wrong = self._outside(name, expected, actual[name], _MANY_VARIATIONS)
            judgement.mismatches += first_mismatch(name, expected, actual[name], wrong)
            judgement.inexact += int((unequal & ~wrong).sum())
        return judgement

    def _varied(self, setting: str, name: str, count: int) -> Iterator[NDArray[Any]]:
        for number in range(1, count + 1):
            if (setting, number) not in self._variations:
                changes: dict[str, Any] = {setting: number}
                try:
                    outcome = self._interpreter.run(self._outcome.case, replace(self._interpreter.settings, **changes))
                    self._variations[setting, number] = leaves(outcome.results)
                except KernelFault:
                    self._variations[setting, number] = None
            found = self._variations[setting, number]
            if found and _shapes(found) == _shapes(self._expected):
                yield found[name]

    def _outside(
        self, name: str, expected: NDArray[Any], actual: NDArray[Any], count: int, *, sort: bool = False
    ) -> Flags:
        arrange = _sorted if sort else np.asarray
        expected, actual = arrange(expected), arrange(actual)
        wrong = exceeds(expected, actual, self._rtol or 0)
        if self._rtol is not None or not self._outcome.trace.is_inexact or not wrong.any():
            return wrong
        own, spread = arrange(self._own.get(name, expected)), np.zeros(expected.shape)
        with np.errstate(all="ignore"):
            for varied in map(arrange, self._varied("noise", name, count)):
                distance = _distance(varied, own)
                spread = np.maximum(spread, np.where(np.isfinite(distance), distance, 0))
                # An integer that varies only by one must equal one of the variations.
                allowed = spread * _MARGIN if expected.dtype.kind == "f" else np.where(spread > 1, spread, 0)
                wrong = wrong & differs(varied, actual) & ~((_distance(actual, expected) <= allowed) & (spread > 0))
                if not wrong.any():
                    break
        return wrong

    def _judge_order(self, name: str, actual: NDArray[Any], judgement: Judgement) -> bool:
        """Judges an array that depends on the order of atomics. Returns False if this one does not."""
        expected, own = self._expected[name], self._own[name]
        runs = list(self._varied("order", name, _FEW_VARIATIONS))
        if not any(self._outside(name, own, run, _FEW_VARIATIONS).any() for run in runs):
            return False
        runs = list(self._varied("order", name, _MANY_VARIATIONS))
        if not any(self._outside(name, own, run, _FEW_VARIATIONS, sort=True).any() for run in runs):
            wrong = self._outside(name, expected, actual, _MANY_VARIATIONS, sort=True)
            label = f"sorted({name.replace('[]', '').replace('[,]', '').replace('[,,]', '')})[]"
            judgement.mismatches += first_mismatch(label, _sorted(expected), _sorted(actual), wrong)
            judgement.unordered.append(name)
            return True
        moving = np.logical_or.reduce([self._outside(name, own, run, _FEW_VARIATIONS) for run in runs])
        # If most elements change with the order, the few that did not probably agreed by chance.
        skipped = judgement.skipped[name] = moving | (2 * moving.sum() > moving.size)
        wrong = self._outside(name, expected, actual, _MANY_VARIATIONS) & ~skipped
        judgement.mismatches += first_mismatch(name, expected, actual, wrong)
        return True


def _shapes(arrays: Leaves) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in arrays.items()}


def _sorted(array: NDArray[Any]) -> NDArray[Any]:
    return np.sort(array, axis=None)


def _distance(first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.float64]:
    if first.dtype.kind in "iu":
        difference = np.asarray(np.maximum(first, second) - np.minimum(first, second))
        return difference.view(f"u{first.itemsize}").astype(np.float64)
    return np.asarray(np.abs(first.astype(np.float64) - second))
