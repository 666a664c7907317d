"""Follows launch plans. Each becomes one Python function, since a launch has only microseconds to spend."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from translator.ir import plan
from translator.ir.device import Dim3
from translator.ir.layout import layout_of
from translator.ir.symbols import Function
from translator.ir.types import ArrayType
from translator.run.backends.abi import flat_positions

Choice: TypeAlias = tuple[int, Dim3, Dim3, tuple[int, ...]]
"""What to run (0 for the plain kernel, then each variant), its grid, its block and its extra arguments."""

Planner: TypeAlias = Callable[[Dim3, Dim3, Sequence[Any]], Choice]
"""Takes the caller's grid and block, and the flat values of `abi.py`."""

_SPELLINGS = {
    plan.TermOp.DIVIDE: "({} // {})",
    plan.TermOp.DIVIDE_UP: "(-(-{} // {}))",
    plan.TermOp.MINIMUM: "min({}, {})",
    plan.TermOp.MAXIMUM: "max({}, {})",
}


def planner(kernel: Function, variants: Sequence[plan.Variant], multiprocessors: int) -> Planner:
    writer = _Writer(kernel, multiprocessors)
    lines = ["def choose(grid, block, values):"]
    for number, variant in enumerate(variants, 1):
        conditions = " and ".join(writer.condition(condition) for condition in variant.conditions) or "True"
        shape = ", ".join(writer.terms(terms) for terms in (variant.grid, variant.block, variant.extra_arguments))
        lines.append(f"    if {conditions}: return {number}, {shape}")
    lines.append("    return 0, grid, block, ()")
    # The text holds only integers and the names above: nothing from the user's source.
    scope: dict[str, Planner] = {}
    exec("\n".join(lines), scope)
    return scope["choose"]


class _Writer:
    def __init__(self, kernel: Function, multiprocessors: int) -> None:
        self._types = [parameter.type for parameter in kernel.parameters]
        self._positions = flat_positions(self._types)
        self._multiprocessors = multiprocessors

    def condition(self, condition: plan.Condition) -> str:
        match condition:
            case plan.Disjoint(first, second):
                return f"({self._end(first)} <= {self._value(second)} or {self._end(second)} <= {self._value(first)})"
            case plan.Aligned(parameter, size):
                return f"{self._value(parameter)} % {size} == 0"
            case plan.Holds(term):
                return self._term(term)

    def terms(self, terms: Sequence[plan.Term]) -> str:
        return f"({''.join(f'{self._term(term)}, ' for term in terms)})"

    def _term(self, term: plan.Term) -> str:
        match term:
            case int():
                return f"({term})"
            case plan.GridSize(axis):
                return f"grid[{axis}]"
            case plan.BlockSize(axis):
                return f"block[{axis}]"
            case plan.Argument(parameter):
                return self._value(parameter)
            case plan.ArrayExtent(parameter, axis):
                return self._value(parameter, 1 + axis)
            case plan.Multiprocessors():
                return str(self._multiprocessors)
            case plan.Apply(op, left, right):
                return _SPELLINGS.get(op, f"({{}} {op} {{}})").format(self._term(left), self._term(right))

    def _value(self, parameter: int, offset: int = 0) -> str:
        return f"values[{self._positions[parameter] + offset}]"

    def _end(self, parameter: int) -> str:
        array = self._types[parameter]
        assert isinstance(array, ArrayType)
        extents = [self._value(parameter, 1 + axis) for axis in range(array.rank)]
        return f"{self._value(parameter)} + {' * '.join(extents)} * {layout_of(array.element).size}"
