"""Compiles a kernel's launch plan into one Python function, which chooses what to launch.

A launch has only microseconds to spend, too few to interpret the plan each time. So the plan becomes code:

    def choose(grid, block, values):
        v0 = values[0]
        v1 = values[1]
        test0 = v0 % 16 == 0
        if test0: return 1, ((-(-v1 // (1024))), (1), (1), ), ((256), (1), (1), ), ()
        return 0, grid, block, ()
"""

import re
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from translator.ir import plan
from translator.ir.abi import flat_positions, flat_types
from translator.ir.device import Dim3
from translator.ir.layout import layout_of
from translator.ir.plan_outline import Outline, Part, Test
from translator.ir.plan_text import COMMON_SPELLINGS, Spellings, spell
from translator.ir.symbols import Function
from translator.ir.types import ArrayType, Type
from translator.run.backends.parameters import struct_format

Choice: TypeAlias = tuple[int, Dim3, Dim3, tuple[Any, ...]]
"""What to run (0 for the plain kernel, then each variant), its grid, its block and its added flat arguments."""

Planner: TypeAlias = Callable[[Dim3, Dim3, Sequence[Any]], Choice]
"""Takes the caller's grid and block, and the flat arguments that `ir/abi.py` describes."""


def planner(kernel: Function, variants: Sequence[plan.Variant], multiprocessors: int) -> Planner:
    if not variants:
        return lambda grid, block, values: (0, grid, block, ())
    reading = [f"v{position} = values[{position}]" for position in sorted(positions_read(kernel, variants))]
    body = "\n    ".join([*reading, *_statements(kernel, variants, multiprocessors)])
    scope: dict[str, Any] = {"unpack": struct.unpack_from}
    # The text holds only integers and the names in this file: nothing from the user's source.
    exec(f"def choose(grid, block, values):\n    {body}", scope)
    choose: Planner = scope["choose"]
    return choose


def positions_read(kernel: Function, variants: Sequence[plan.Variant]) -> frozenset[int]:
    """The flat arguments on which the plan's choice depends."""
    body = "\n".join(_statements(kernel, variants, multiprocessors=1)) if variants else ""
    given = flat_positions([parameter.type for parameter in kernel.parameters])[-1]
    return frozenset(map(int, re.findall(r"\bv(\d+)\b", body))).intersection(range(given))


def _statements(kernel: Function, variants: Sequence[plan.Variant], multiprocessors: int) -> Iterator[str]:
    types = plan.parameter_types(kernel, variants)
    table, positions, outline = spellings(types, multiprocessors), flat_positions(types), Outline(kernel, variants)
    terms: dict[plan.Term, str] = {}
    tests = {test: f"test{number}" for number, test in enumerate(outline.tests)}

    def all_of(parts: Sequence[Part]) -> str:
        return " and ".join(tests[each] if isinstance(each, Test) else spell(each, table, terms) for each in parts)

    def listed(items: Sequence[plan.Term]) -> str:
        return "".join(f"{spell(term, table, terms)}, " for term in items)

    fields = ""
    for number, field in enumerate(plan.fields_of(variants), len(kernel.parameters)):
        parts = "".join(f"v{position}, " for position in range(positions[number], positions[number + 1]))
        layout = "".join(map(struct_format, flat_types(field.type)))
        yield f"{parts}= unpack('<{layout}', v{positions[field.parameter]}, {field.offset(kernel)})"
        fields += parts
    for number, term in enumerate(outline.terms):
        yield f"term{number} = {spell(term, table, terms)}"
        terms[term] = f"term{number}"
    for test, name in tests.items():
        yield f"{name} = {all_of(test.parts)}"
    for number, (variant, guard) in enumerate(zip(variants, outline.guards, strict=True), 1):
        launch = f"({listed(variant.grid)}), ({listed(variant.block)}), ({fields}{listed(variant.extra_arguments)})"
        yield f"if {all_of(guard) or True}: return {number}, {launch}"
    yield "return 0, grid, block, ()"


def spellings(types: Sequence[Type], multiprocessors: int) -> Spellings:
    positions = flat_positions(types)

    def value(parameter: int) -> str:
        """A scalar's value, or an array's address."""
        return f"v{positions[parameter]}"

    def extent(parameter: int, axis: int) -> str:
        return f"v{positions[parameter] + 1 + axis}"

    def end(parameter: int) -> str:
        array = types[parameter]
        assert isinstance(array, ArrayType)
        count = " * ".join(extent(parameter, axis) for axis in range(array.rank))
        return f"{value(parameter)} + {count} * {layout_of(array.element).size}"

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
