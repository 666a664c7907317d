"""Moves loads out from under the tests for the data's edge, which would keep several from being issued together.

x = i < n ? a[i] : 0;    ->    aValue = a[within(i, aLength)]; x = i < n ? aValue : 0;
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from translator.analysis.loops import CountedLoop, Loop, counted_loop
from translator.ir import build, plan
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.types import holds_references
from translator.ir.walk import children, walk
from translator.tuning import builders
from translator.tuning.model.code import deciding_parts, has_barrier, is_barrier, used_names
from translator.tuning.model.speculation import is_edge_test, is_read_only, is_speculated, speculated
from translator.tuning.model.symbolic import Symbolic

_Loads: TypeAlias = dict[ir.Element, Variable]


class Hoister:
    """Moves the loads that differ along the `merged_axes`. What the launch must check for them is added to `needs`."""

    def __init__(self, symbolic: Symbolic, merged_axes: set[Variable], passes_any_index_test: bool = False) -> None:
        self.needs: list[plan.Condition] = []
        self._symbolic, self._merged_axes = symbolic, merged_axes
        self._passes_any_index_test = passes_any_index_test

    def _is_edge(self, test: ir.Expr) -> bool:
        is_of_indices = self._symbolic.is_fixed(test) and not self._symbolic.is_loaded(test)
        return (self._passes_any_index_test and is_of_indices) or is_edge_test(self._symbolic, test)

    def block(self, statements: Sequence[ir.Stmt]) -> list[ir.Stmt]:
        result: list[ir.Stmt] = []
        for statement in statements:
            loop = counted_loop(statement)
            if loop and has_barrier(statement):
                result += self._pipelined(loop)
            elif loop and not self._merged_axes & self._symbolic.depends_on(replace(loop.loop, body=ir.Block(()))):
                result.append(replace(loop.loop, body=builders.block(self.block(loop.loop.body.statements))))
            elif isinstance(statement, Loop):
                result.append(statement)
            else:
                loads = {} if has_barrier(statement) else self._loads(statement)
                result += [ir.Declare(variable, self._speculated(node, {})) for node, variable in loads.items()]
                result.append(self._with_hoisted_arms(_with_variables(statement, loads)))
        return result

    def _with_hoisted_arms(self, statement: ir.Stmt) -> ir.Stmt:
        """The loads that only one arm of a choice does stay in that arm."""
        if not isinstance(statement, ir.If) or (self._is_edge(statement.condition) and not has_barrier(statement)):
            return statement
        otherwise = self.block(statement.otherwise.statements) if statement.otherwise else []
        return builders.choice(statement.condition, self.block(statement.then.statements), otherwise)

    def _pipelined(self, loop: CountedLoop) -> list[ir.Stmt]:
        """Each round fetches the next round's elements, so that they arrive during its arithmetic."""
        statements = list(loop.loop.body.statements)
        wait = next(at for at, statement in enumerate(statements) if has_barrier(statement))
        step = self._symbolic.term(loop.step)
        is_early = step is not None and self._symbolic.term(loop.start) is not None and is_barrier(statements[wait])
        loads = self._loads(builders.block(statements[:wait] if is_early else []))
        start, stride = self._symbolic.closed(loop.start, {}), self._symbolic.closed(loop.step, {})
        following = build.binary(Op.ADD, builders.value(loop.counter), stride)
        first = [
            ir.Declare(variable, self._speculated(node, {loop.counter: start})) for node, variable in loads.items()
        ]
        later = [
            build.assign(builders.value(variable), self._speculated(node, {loop.counter: following}))
            for node, variable in loads.items()
        ]
        head = [_with_variables(part, loads) for part in statements[: wait + 1]] if is_early else []
        body = [*head, *later, *self.block(statements[len(head) :])]
        return [*first, replace(loop.loop, body=builders.block(body))]

    def _loads(self, root: ir.Node) -> _Loads:
        """Equal loads share a variable."""
        loads: _Loads = {}
        for node in self._likely_loads(root):
            name = node.array.variable.name if isinstance(node.array, ir.Name) else "table"
            loads.setdefault(node, builders.temporary(f"{name}Value", node.type))
        return loads

    def _likely_loads(self, root: ir.Node) -> list[ir.Element]:
        """Those that the code does everywhere but at the data's edge."""
        if isinstance(root, Loop | ir.Switch) or (isinstance(root, ir.Element) and is_speculated(root)):
            return []
        if isinstance(root, ir.Element) and is_read_only(self._symbolic, root.array):
            value = speculated(self._symbolic, root, {}, [])
            moves = value is not None and not self._merged_axes.isdisjoint(used_names(value))
            return [root] if moves and not holds_references(root.type) else []
        parts = [self._likely_loads(child) for child in children(root)]
        if all(map(self._is_edge, deciding_parts(root))):
            return [load for part in parts for load in part]
        test, *arms = parts
        return test + [load for load in arms[0] if load in arms[1]] if len(arms) == 2 else test

    def _speculated(self, load: ir.Element, values: Mapping[Variable, ir.Expr]) -> ir.Expr:
        value = speculated(self._symbolic, load, values, self.needs)
        assert value
        return value


def _with_variables(statement: ir.Stmt, loads: _Loads) -> ir.Stmt:
    found = [node for node in walk(statement) if isinstance(node, ir.Element) and node in loads]
    return builders.replaced(statement, {id(node): builders.value(loads[node]) for node in found})
