"""Makes inputs large enough to time, from the small ones that the interpreter can show to be safe."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from translator.ir.symbols import Function
from translator.pipeline import Translation
from translator.run.shape import MAX_GRID, Dim3
from translator.verify.cases import Case
from translator.verify.infer.guess import TRIALS, Given
from translator.verify.infer.search import infer
from translator.verify.runs import Interpreter

_FULL_TRIAL = next(number for number, trial in enumerate(TRIALS) if trial.fill == 1)
"""The one in which every thread has an element, so that sizes are exact multiples of the grid's."""

_LARGEST_INDEX = 1 << 30
_USUAL_SIDES = ((), (256,), (16, 16), (8, 8, 4))


class _NoPattern(Exception):
    pass


def growing_cases(translation: Translation, kernel: Function) -> Iterator[Case]:
    """Each has twice the blocks of the last along every axis in use. There are none if no input is safe.

    The first three have run on the interpreter. Later ones continue the pattern of those, if there is one.
    """
    interpreter = Interpreter(translation, kernel)
    if not (small := _inferred(interpreter, Given())):
        return
    cases = [_inferred(interpreter, Given(small.grid, _usual(small.block))) or small]
    yield cases[0]
    while len(cases) < 3:
        case = _inferred(interpreter, Given(_doubled(cases[-1].grid), cases[-1].block))
        if not case or case.args == cases[-1].args:
            return
        cases.append(case)
        yield case
    while True:
        try:
            cases = [*cases[1:], replace(cases[2], grid=_doubled(cases[2].grid), args=_next(*[c.args for c in cases]))]
        except _NoPattern:
            return
        if any(size > most for size, most in zip(cases[2].grid, MAX_GRID, strict=True)):
            return
        yield cases[2]


def _inferred(interpreter: Interpreter, given: Given) -> Case | None:
    inference = infer(interpreter, given, seed=0)
    found = [] if inference.fault else [outcome.case for outcome in inference.outcomes]
    return min(found, key=lambda case: case.seed != _FULL_TRIAL, default=None)


def _usual(block: Dim3) -> Dim3:
    """The inferred blocks are tiny, which would be unfair to the plain kernel."""
    sides = iter(_USUAL_SIDES[sum(size > 1 for size in block)])
    x, y, z = (next(sides) if size > 1 else 1 for size in block)
    return x, y, z


def _doubled(grid: Dim3) -> Dim3:
    x, y, z = (2 * size if size > 1 else 1 for size in grid)
    return x, y, z


def _next(first: Any, second: Any, third: Any) -> Any:
    """Of a piece of a case. An integer may follow `a * blocks ** k + b`."""
    if first == second == third:
        return third
    if isinstance(third, list) and len(first) == len(second) == len(third):
        return [_next(*parts) for parts in zip(first, second, third, strict=True)]
    if isinstance(third, dict) and first.keys() == second.keys() == third.keys():
        return {key: _next(first[key], second[key], third[key]) for key in third}
    if all(isinstance(value, int) for value in (first, second, third)):
        for ratio in (2, 4, 8):
            if third - second == ratio * (second - first) and abs(third) * ratio <= _LARGEST_INDEX:
                return third + ratio * (third - second)
    raise _NoPattern
