"""Compiles a kernel's launch plan into one Python function, which chooses what to launch.

A launch has only microseconds to spend, too few to interpret the plan each time. The function looks like this:

    def choose(grid, block, values):
        if values[0] % 16 == 0: return 1, ((-(-values[1] // (1024))), (1), (1), ), ((256), (1), (1), ), ()
        return 0, grid, block, ()
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from translator.ir import abi, layout, plan
from translator.ir.device import Dim3
from translator.ir.plan_text import COMMON_SPELLINGS, Spellings, spell
from translator.ir.symbols import Function
from translator.ir.types import ArrayType

Choice: TypeAlias = tuple[int, Dim3, Dim3, tuple[int, ...]]
"""What to run (0 for the plain kernel, then each variant), its grid, its block and its extra arguments."""

Planner: TypeAlias = Callable[[Dim3, Dim3, Sequence[Any]], Choice]
"""Takes the caller's grid and block, and the flat arguments that `ir/abi.py` describes."""


def planner(kernel: Function, variants: Sequence[plan.Variant], multiprocessors: int) -> Planner:
    table = spellings(kernel, multiprocessors)

    def as_tuple(terms: Sequence[plan.Term]) -> str:
        return "(" + "".join(f"{spell(term, table)}, " for term in terms) + ")"

    lines = ["def choose(grid, block, values):"]
    for number, variant in enumerate(variants, 1):
        conditions = " and ".join(spell(condition, table) for condition in variant.conditions) or "True"
        shape = ", ".join(as_tuple(terms) for terms in (variant.grid, variant.block, variant.extra_arguments))
        lines.append(f"    if {conditions}: return {number}, {shape}")
    lines.append("    return 0, grid, block, ()")
    # The text holds only integers and the names in this file: nothing from the user's source.
    scope: dict[str, Planner] = {}
    exec("\n".join(lines), scope)
    return scope["choose"]


def spellings(kernel: Function, multiprocessors: int) -> Spellings:
    types = [parameter.type for parameter in kernel.parameters]
    positions = abi.flat_positions(types)

    def value(parameter: int) -> str:
        """A scalar's value, or an array's address."""
        return f"values[{positions[parameter]}]"

    def extent(parameter: int, axis: int) -> str:
        return f"values[{positions[parameter] + 1 + axis}]"

    def end(parameter: int) -> str:
        array = types[parameter]
        assert isinstance(array, ArrayType)
        count = " * ".join(extent(parameter, axis) for axis in range(array.rank))
        return f"{value(parameter)} + {count} * {layout.layout_of(array.element).size}"

    return {
        **COMMON_SPELLINGS,
        int: "({})".format,
        plan.GridSize: "grid[{}]".format,
        plan.BlockSize: "block[{}]".format,
        plan.Argument: value,
        plan.ArrayExtent: extent,
        plan.Multiprocessors: lambda: str(multiprocessors),
        plan.TermOp.DIVIDE: "({} // {})".format,
        plan.TermOp.DIVIDE_UP: "(-(-{} // {}))".format,
        plan.TermOp.MINIMUM: "min({}, {})".format,
        plan.TermOp.MAXIMUM: "max({}, {})".format,
        plan.TermOp.EQUAL: "({} == {})".format,
        plan.TermOp.LESS_EQUAL: "({} <= {})".format,
        plan.Disjoint: lambda first, second: f"({end(first)} <= {value(second)} or {end(second)} <= {value(first)})",
        plan.Aligned: lambda parameter, size: f"{value(parameter)} % {size} == 0",
        plan.Holds: str,
    }
