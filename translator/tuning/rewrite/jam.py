"""Runs a body for all the lanes of a tile. Loops that all lanes run alike are jammed into one, so loads are shared.

sum = 0;                                  for each lane: sum[lane] = 0;
for (k...) sum += a[y, k] * b[k, x];  ->  for (k...) for each lane: sum[lane] += a[y, k] * b[k, x];

Each logical thread still does its own operations in its own order.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from translator.analysis.loops import CountedLoop
from translator.analysis.operands import uses_in
from translator.analysis.restrict import Inapplicable
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.types import holds_references
from translator.ir.walk import map_children
from translator.tuning import builders
from translator.tuning.model.references import References
from translator.tuning.model.symbolic import Symbolic, common_loops
from translator.tuning.rewrite.lanes import Lanes, Registers, for_each
from translator.tuning.rewrite.windows import Group, Window, group_references

_ROUNDS_AT_ONCE = 4


class Jam:
    """`owned` are the written arrays whose elements each belong to one logical thread."""

    def __init__(
        self,
        symbolic: Symbolic,
        body: Sequence[ir.Stmt],
        tile: Sequence[Lanes],
        owned: frozenset[Variable],
        may_pack: bool,
    ) -> None:
        self.conditions: list[plan.Condition] = []
        self.references = References(symbolic, body)
        self.windows: list[Window] = []
        self._symbolic, self._body, self._tile = symbolic, body, tile
        loops = common_loops(symbolic, body)
        self._loops = {id(loop.loop): loop for loop in loops}
        self._taken = {id(loop.loop) for loop in symbolic.loops.values() if symbolic.values_of(loop.counter)}
        for loop in loops:
            if (span := symbolic.span(loop)) and not span.unknowns:
                self.conditions += terms.at_most(1, span.as_term())
                self._taken.add(id(loop.loop))
        self._strips: dict[int, Lanes] = {}
        self._replacements: dict[int, ir.Expr] = {}
        self._expanded: dict[Variable, Registers] = {}
        self._unrolled: set[int] = set()
        for group in group_references(symbolic, self.references.all, loops):
            self._add_window(group, owned, may_pack)

    def _taken_for(self, group: Group) -> set[int]:
        around = next(iter(group.offsets)).loops
        depth = next((at + 1 for at, loop in enumerate(around) if group.scope and loop is group.scope.loop), 0)
        return self._taken | {id(loop) for loop in around[:depth]}

    def _add_window(self, group: Group, owned: frozenset[Variable], may_pack: bool) -> None:
        certain = group.certain(self._taken_for(group))
        if not certain:
            return
        # A few weights that all threads read are not worth a condition on their alignment.
        is_busy = group.scope and not self._symbolic.values_of(group.scope.counter)
        may_pack &= bool(is_busy) or any(group.mentions(axis) for axis in self._symbolic.axes)
        window = Window(self._symbolic, group, certain, self._tile, may_pack)
        if group.array in self._symbolic.subject.written:
            uses = self.references.to(group.array)
            is_safe = group.array in owned or all(certain.issuperset(part) for part in group.offsets.values())
            is_useful = window.pack or any(use.reads for use in uses) or self.has_long_loops
            if group.scope or len(window.references) < len(uses) or not is_safe or not is_useful:
                return
        elif may_pack and not window.pack and (strip := self._strip_for(group)):
            window = Window(self._symbolic, group, certain, [strip, *self._tile], may_pack)
            if window.along is not strip or not group.scope or not (span := self._symbolic.span(group.scope)):
                return
            self._strips[id(group.scope.loop)] = strip
            self.conditions += terms.multiple_of(span.as_term(), strip.size)
        elif not window.pack:
            return
        if not window.references:
            return
        self.windows.append(window)
        self.conditions += window.conditions
        for reference in window.references:
            self._replacements[id(reference.node)] = window.replacement(reference)
            moving = (reference.indices[-1] - group.base).unknowns if reference.indices else []
            self._unrolled.update(id(loop.loop) for loop in self._symbolic.loops.values() if loop.counter in moving)

    @property
    def has_long_loops(self) -> bool:
        return any(not self._symbolic.values_of(loop.counter) for loop in self._loops.values())

    def _strip_for(self, group: Group) -> Lanes | None:
        """Several rounds of a loop that walks along a row, so that they can share a pack."""
        if not (loop := group.scope) or group.stride(loop.counter) != 1:
            return None
        start, step, span = self._symbolic.of(loop.start), self._symbolic.of(loop.step), self._symbolic.span(loop)
        if start is None or start or not step or step.constant != 1 or not span or span.unknowns:
            return None
        if span.constant is not None and span.offset % _ROUNDS_AT_ONCE:
            return None
        return self._strips.get(id(loop.loop)) or Lanes(loop.counter, _ROUNDS_AT_ONCE)

    def statements(self) -> list[ir.Stmt]:
        windows = [window for window in self.windows if not window.group.scope]
        stores = [statement for window in windows for statement in window.stores()]
        return [*self._loads(windows), *self._region(self._body, []), *stores]

    def _loads(self, windows: Sequence[Window]) -> list[ir.Stmt]:
        return [
            statement
            for window in windows
            for statement in (window.registers.declare(), *window.loads(self._taken_for(window.group)))
        ]

    def _region(self, statements: Sequence[ir.Stmt], repeated: list[ir.Stmt]) -> list[ir.Stmt]:
        """`repeated` are the declarations of indices, which each loop over the lanes works out afresh."""
        result: list[ir.Stmt] = []
        repeated = list(repeated)
        ends = [at for at, statement in enumerate(statements) if id(statement) in self._loops]
        for start, end in zip([-1, *ends], [*ends, len(statements)], strict=True):
            needed_later = uses_in(builders.block(statements[end:]))
            segment = list(repeated)
            for statement in statements[start + 1 : end]:
                if isinstance(statement, ir.DeclareConstant) or (self._tile and self._is_common(statement)):
                    result.append(self._rewritten(statement))
                elif self._tile and isinstance(statement, ir.Declare) and needed_later[statement.variable]:
                    self._carry(statement, result, segment, repeated)
                else:
                    segment.append(self._rewritten(statement))
            result += for_each(self._tile, segment)
            if end < len(statements):
                result.append(self._jammed(self._loops[id(statements[end])], repeated))
        return result

    def _carry(
        self, declaration: ir.Declare, outside: list[ir.Stmt], segment: list[ir.Stmt], repeated: list[ir.Stmt]
    ) -> None:
        """Declares a variable that must outlast one loop over the lanes."""
        variable = declaration.variable
        value = self._symbolic.definitions.get(variable)
        if value and (index := self._symbolic.of(value)) and self._is_known(index.unknowns):
            segment.append(replace(declaration, value=self._symbolic.closed(value, {})))
            repeated.append(segment[-1])
        elif variable.by_reference or holds_references(variable.type):
            raise Inapplicable(f"each thread's '{variable.name}' refers to memory across a loop")
        else:
            self._expanded[variable] = registers = Registers(variable.name, variable.type, self._tile)
            outside.append(registers.declare())
            if declaration.value:
                segment.append(self._rewritten(build.assign(builders.value(variable), declaration.value)))

    def _is_common(self, statement: ir.Stmt) -> bool:
        """Whether it declares one value for all lanes."""
        value = self._symbolic.definitions.get(statement.variable) if isinstance(statement, ir.Declare) else None
        return value is not None and self._symbolic.is_fixed(value) and not self._symbolic.depends_on(value)

    def _is_known(self, atoms: Sequence[object]) -> bool:
        counters = [loop.counter for loop in self._loops.values()]
        return all(atom in self._symbolic.axes or atom in counters for atom in atoms)

    def _jammed(self, loop: CountedLoop, repeated: list[ir.Stmt]) -> ir.Stmt:
        strip = self._strips.get(id(loop.loop))
        windows = [window for window in self.windows if window.group.scope is loop]
        early = [window for window in windows if strip and window.along is strip]
        body = self._loads([window for window in windows if window not in early])
        body += self._region(loop.loop.body.statements, repeated)
        if not strip:
            return replace(loop.loop, body=builders.block(body), unroll=self._unroll(loop.loop))
        end = builders.plus(loop.bound, int(loop.is_inclusive))
        end = build.convert(end, strip.first.type)
        return builders.loop(strip.first, loop.start, end, strip.size, [*self._loads(early), *for_each([strip], body)])

    def _unroll(self, loop: ir.For) -> int | None:
        return 0 if id(loop) in self._unrolled else loop.unroll

    def _rewritten(self, statement: ir.Stmt) -> ir.Stmt:
        def visit(node: ir.Node) -> ir.Node:
            if isinstance(node, ir.Name) and node.variable in self._expanded:
                return self._expanded[node.variable].at()
            if isinstance(node, ir.For):
                return replace(map_children(node, visit), unroll=self._unroll(node))
            return self._replacements.get(id(node)) or map_children(node, visit)

        result = visit(statement)
        assert isinstance(result, ir.Stmt)
        return result
