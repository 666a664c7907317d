"""Makes inputs large enough to time, from the small ones that the interpreter can show to be safe."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from translator.ir.device import MAX_GRID, Dim3
from translator.ir.symbols import Function
from translator.pipeline import Translation
from translator.support.errors import RunError
from translator.tools.verify.cases import Case
from translator.tools.verify.compare import compare
from translator.tools.verify.infer.guess import TRIALS, Given
from translator.tools.verify.infer.search import infer
from translator.tools.verify.runs import Interpreter

_FULL_TRIAL = next(number for number, trial in enumerate(TRIALS) if trial.fill == 1)
"""The trial that gives every thread an element, so that array sizes are exact multiples of the grid's."""

_LARGEST_INDEX = 1 << 30
_SUM_TOLERANCE = 1e-4
_USUAL_SIDES = ((), (256,), (16, 16), (8, 8, 4))


class _NoPattern(Exception):
    pass


def growing_cases(translation: Translation, kernel: Function) -> Iterator[Case]:
    """Yields ever larger cases, each with twice the threads along every axis in use, or none if no input is safe.

    Three small cases are inferred and run on the interpreter. If their sizes follow a pattern, such as 64, 128, 256,
    the later cases continue it without being run.
    """
    interpreter = Interpreter(translation, kernel)
    if not (first := _inferred(interpreter, Given())):
        return
    # In a square launch, a size that bounds two axes is covered along both.
    cases = [_inferred(interpreter, Given(_square(first.grid), _square(first.block))) or first]
    while len(cases) < 3:
        case = _inferred(interpreter, Given(_doubled(cases[-1].grid), cases[-1].block))
        if not case or case.seed != cases[-1].seed or case.args == cases[-1].args:
            yield cases[-1]
            return
        cases.append(case)
    may_regroup = _is_same_regrouped(interpreter, cases[-1])
    while all(size <= most for size, most in zip(cases[-1].grid, MAX_GRID, strict=True)):
        yield _regrouped(cases[-1]) if may_regroup else cases[-1]
        try:
            arguments = _next(*[case.args for case in cases[-3:]])
        except _NoPattern:
            return
        cases.append(replace(cases[-1], grid=_doubled(cases[-1].grid), args=arguments))


def _inferred(interpreter: Interpreter, given: Given) -> Case | None:
    inference = infer(interpreter, given, seed=0)
    found = [] if inference.fault and not inference.is_avoidable else [outcome.case for outcome in inference.outcomes]
    return min(found, key=lambda case: case.seed != _FULL_TRIAL, default=None)


def _regrouped(case: Case) -> Case:
    """Regroups the threads in blocks of a usual size. Inferred blocks are tiny, which would slow the plain kernel."""
    sides = iter(_USUAL_SIDES[sum(size > 1 for size in case.block)])
    grid, block = list(case.grid), list(case.block)
    for axis in range(3):
        if block[axis] > 1 and not (threads := grid[axis] * block[axis]) % (side := next(sides)):
            grid[axis], block[axis] = threads // side, side
    return replace(case, grid=(grid[0], grid[1], grid[2]), block=(block[0], block[1], block[2]))


def _is_same_regrouped(interpreter: Interpreter, case: Case) -> bool:
    try:
        return not compare(interpreter.run(case).results, interpreter.run(_regrouped(case)).results, _SUM_TOLERANCE)
    except RunError:
        return False


def _square(sizes: Dim3) -> Dim3:
    x, y, z = (max(sizes) if size > 1 else 1 for size in sizes)
    return x, y, z


def _doubled(grid: Dim3) -> Dim3:
    x, y, z = (2 * size if size > 1 else 1 for size in grid)
    return x, y, z


def _next(first: Any, second: Any, third: Any) -> Any:
    """Predicts the next value of some part of a case. An integer must follow `a * blocks ** k + b`."""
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
