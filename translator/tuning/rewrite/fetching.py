"""Splits code that a thread runs for several cells into two passes, so that all its loads are issued together.

b[j] = exp(a[j]);    ->    fetch: aNext[cell] = a[j];    work: b[j] = exp(aNext[cell]);
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import cast

from translator.analysis.loops import Loop
from translator.analysis.operands import referenced_places, uses_in, written_place
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.walk import N, children, map_children, walk
from translator.tuning import builders
from translator.tuning.dead_code import without_dead_code
from translator.tuning.model.code import changed_by, deciding_parts, used_names
from translator.tuning.model.speculation import is_read_only
from translator.tuning.model.symbolic import Symbolic


class Passes:
    def __init__(
        self,
        symbolic: Symbolic,
        statements: Sequence[ir.Stmt],
        cells: int,
        carried: Collection[Variable] = (),
        differs: Callable[[ir.Element], bool] | None = None,
    ) -> None:
        """The `carried` variables and arrays change from round to round, so nothing that needs them is fetched.

        If the cells are not a loop's rounds, `differs` tells the loads that each cell has for itself.
        """
        self._differs = differs or self._differs_by_round
        self.cell = builders.temporary("cell")
        self._symbolic, self._cells = symbolic, cells
        self._local = {node.variable for node in walk(builders.block(statements)) if isinstance(node, ir.Declare)}
        self._early: set[Variable] = set()
        """The variables that `fetch` can work out too."""
        self._stored = set(carried)
        self._changing = changed_by(builders.block(statements))
        self._loads: dict[ir.Expr, ir.Declare] = {}
        work = []
        for statement in statements:
            work.append(self._with_fetched(builders.spelt_out(statement)))
            self._stored |= changed_by(statement)
            if (
                isinstance(statement, ir.Declare)
                and statement.variable in symbolic.definitions
                and self._is_early(statement)
            ):
                self._early.add(statement.variable)
        self.work = without_dead_code(symbolic.subject, work)
        needed = uses_in(builders.block(self.work))
        loads = {load: registers for load, registers in self._loads.items() if needed[registers.variable]}
        self.registers: list[ir.Stmt] = list(loads.values())
        fetch = [build.assign(builders.element(registers, self.cell), load) for load, registers in loads.items()]
        constants = [part for part in statements if isinstance(part, ir.DeclareConstant)]
        self.fetch = [*constants, *symbolic.declarations_for(fetch, self._early), *fetch]

    def _is_early(self, code: ir.Node) -> bool:
        names = used_names(code)
        is_known = all(name in self._early or name not in self._local for name in names)
        return (
            is_known
            and self._stored.isdisjoint(names)
            and self._symbolic.subject.is_pure(code)
            and not any(isinstance(node, ir.Allocate) for node in walk(code))
        )

    def _with_fetched(self, root: N) -> N:
        """Replaces the loads that the statement is certain to do."""
        if isinstance(root, ir.Element) and self._moves(root) and self._is_early(root):
            return cast(N, self._fetched(root))
        parts = [] if isinstance(root, Loop) else children(root)[:1] if deciding_parts(root) else children(root)
        places = [written_place(root), *referenced_places(root)]
        certain = {id(part) for part in parts if not any(part is place for place in places)}

        def visit(part: ir.Node) -> ir.Node:
            new = self._with_fetched(part) if id(part) in certain else self._with_known(part)
            self._stored |= changed_by(part)  # A later operand must see a store inside this one.
            return new

        return map_children(root, visit)

    def _with_known(self, root: ir.Node) -> ir.Node:
        """Replaces only the loads that are fetched anyway, if neither their arrays nor their indices change."""
        is_known = isinstance(root, ir.Element) and root in self._loads and is_read_only(self._symbolic, root.array)
        if isinstance(root, ir.Element) and is_known and self._changing.isdisjoint(used_names(root)):
            return self._fetched(root)
        return map_children(root, self._with_known)

    def _moves(self, load: ir.Element) -> bool:
        """Whether it is an element of a parameter that differs from cell to cell."""
        is_parameter = isinstance(load.array, ir.Name) and load.array.variable in self._symbolic.parameters
        return is_parameter and self._differs(load)

    def _differs_by_round(self, load: ir.Element) -> bool:
        return any(name in self._symbolic.loops or name in self._local for name in used_names(load))

    def _fetched(self, load: ir.Element) -> ir.Expr:
        name = f"{used_names(load.array)[0].name}Next"
        registers = self._loads.setdefault(load, builders.array(name, load.type, ir.Space.LOCAL, [self._cells]))
        return builders.element(registers, self.cell)
