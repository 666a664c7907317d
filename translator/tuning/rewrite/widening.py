"""Makes one thread run a body for several points in step. Each point still does its own operations in its own order.

    float sum = 0;                        float sum[4][4] = {};
    for (k = 0; k < n; k++)               for (k = 0; k < n; k++)
    {                                     {
        float left = aTile[k][y];   ->        for each ySlot: left[ySlot] = aTile[k][y];
        sum += left * bTile[k][x];            for each ySlot, xSlot: sum[ySlot][xSlot] += left[ySlot] * bTile[k][x];
    }                                     }
    c[y, x] = sum;                        for each ySlot, xSlot: if (inside) c[y, x] = sum[ySlot][xSlot];

`model/variation.py` says along which axes each statement differs, and which may run for a point beyond the edge.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from translator.analysis.loops import Loop
from translator.analysis.operands import uses_in
from translator.analysis.restrict import Inapplicable
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.layout import layout_of
from translator.ir.query import conjuncts, is_integer, is_remark, last_real
from translator.ir.symbols import Variable
from translator.ir.types import ArrayType, Scalar
from translator.ir.walk import N, map_children, rewrite, walk
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.code import changed_by, instructions, is_barrier, is_index_arithmetic
from translator.tuning.model.speculation import is_speculated, with_safe_abs
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.model.variation import THREADS, Open, Step, Variation
from translator.tuning.rewrite.fetching import Passes
from translator.tuning.rewrite.slots import Registers, Slots, for_each

_WIDEST_READ = 16
"""In bytes."""


class Edge(NamedTuple):
    """An axis, with the slots that a thread has along it. Only points inside the space pass the `test`, if any."""

    slots: Slots
    test: ir.Expr | None


def widened(
    symbolic: Symbolic,
    body: Sequence[ir.Stmt],
    edges: Sequence[Edge],
    verbatim: Collection[int] = (),
    tiles: Collection[Variable] = (),
    interleaves: bool = False,
) -> list[ir.Stmt]:
    """The limits of `symbolic` must cover the points beyond the edges too. `verbatim` and `tiles` are as for Variation.

    With `interleaves`, the copies of a shared array lie element by element, so that one access can reach several.
    """
    variation = Variation(symbolic, body, verbatim, tiles)
    widener = _Widener(symbolic, variation, body, edges, verbatim, interleaves)
    single = [ir.Declare(edge.slots.variable, edge.slots.at(0)) for edge in edges if edge.slots.size == 1]
    return [*single, *widener.region(variation.parts, [])]


class _Widener:
    def __init__(
        self,
        symbolic: Symbolic,
        variation: Variation,
        body: Sequence[ir.Stmt],
        edges: Sequence[Edge],
        verbatim: Collection[int],
        interleaves: bool,
    ) -> None:
        self._symbolic, self._variation, self._edges = symbolic, variation, edges
        self._verbatim, self._interleaves = verbatim, interleaves
        self._uses = uses_in(builders.block(body))
        self._indices: dict[Variable, ir.Expr] = {}
        """The index variables that each loop over slots declares afresh."""
        self._registers: dict[Variable, Registers] = {}
        self._copies: dict[Variable, _Copies] = {}

    def region(self, parts: Sequence[Step | Open], guards: list[ir.Expr]) -> list[ir.Stmt]:
        """`guards` are the conditions of the guards around it."""
        result: list[ir.Stmt] = []
        group: list[Step] = []

        def flush() -> None:
            result.extend(self._group(group, guards) if group else [])
            group.clear()

        for part in parts:
            statement = part.statement
            if isinstance(part, Open):
                flush()
                result += self._construct(part, guards)
            elif isinstance(statement, ir.Comment) and statement.trailing:
                continue
            elif (
                id(statement) in self._verbatim
                or is_barrier(statement)
                or is_remark(statement)
                or isinstance(statement, ir.DeclareConstant)
            ):
                flush()
                result.append(statement)
            elif isinstance(statement, ir.Declare) and isinstance(statement.value, ir.Allocate):
                flush()
                result.append(self._array(statement, statement.value))
            elif not self._is_index(part):
                if group and not self._go_together(group[-1], part):
                    flush()
                group.append(part)
            elif any(_declares_input(step.statement, statement) for step in group):
                flush()  # An index is declared ahead of its group, so what it reads must come in an earlier one.
        flush()
        return result

    def _slots(self, subject: Step | Variable | ir.Node) -> list[Slots]:
        axes = self._variation.axes_of(subject)
        return [edge.slots for edge in self._edges if edge.slots.size > 1 and edge.slots.variable in axes]

    def _is_index(self, step: Step) -> bool:
        """Notes a declaration that is cheaper to repeat than to keep."""
        statement = step.statement
        if (
            not isinstance(statement, ir.Declare)
            or not statement.value
            or statement.variable in self._symbolic.unstable
        ):
            return False
        is_repeated = bool(self._variation.axes_of(step) - {THREADS}) and is_index_arithmetic(
            self._symbolic, statement.value
        )
        if is_repeated:
            self._indices[statement.variable] = statement.value
        return is_repeated

    def _go_together(self, first: Step, second: Step) -> bool:
        def key(step: Step) -> object:
            return self._slots(step), self._tests(step, []), step.is_guarded, _is_early_load(step.statement)

        return key(first) == key(second) and not self._is_split_choice(first) and not self._is_split_choice(second)

    def _tests(self, step: Step, guards: list[ir.Expr]) -> list[ir.Expr]:
        axes = frozenset() if step.is_harmless else self._variation.axes_of(step)
        tests = [edge.test for edge in self._edges if edge.test and edge.slots.variable in axes]
        return tests + guards if step.is_guarded else tests

    def _is_split_choice(self, step: Step) -> bool:
        return bool(self._outer_tests(step))

    def _outer_tests(self, step: Step) -> list[ir.Expr]:
        """For an `if`, the first parts of its test that can stand outside the loops over some of its slots."""
        statement, subject = step.statement, self._symbolic.subject
        if not isinstance(statement, ir.If) or statement.otherwise:
            return []
        tests: list[ir.Expr] = []
        for test in conjuncts(statement.condition):
            is_costly = any(
                isinstance(node, ir.Element | ir.Call | ir.Intrinsic) or instructions(node, subject) > 4
                for node in walk(test)
            )
            if (
                is_costly
                or not subject.is_pure(test)
                or len(self._slots(builders.all_of([*tests, test]))) == len(self._slots(step))
            ):
                break
            tests.append(test)
        return tests

    def _construct(self, construct: Open, guards: list[ir.Expr]) -> list[ir.Stmt]:
        statement = construct.statement
        if construct.guard:
            inside = builders.value(construct.guard)
            result = self.region([construct.head], guards)
            for arm, test in zip(construct.arms, (inside, build.negation(inside)), strict=False):
                result += self.region(arm, [*guards, test])
            return result
        arms = [builders.block(self.region(arm, guards)) for arm in construct.arms]
        if isinstance(statement, ir.If):
            return [
                ir.If(
                    self._renamed(self._early(statement.condition)),
                    arms[0],
                    arms[1] if len(arms) > 1 else None,
                    span=statement.span,
                )
            ]
        if isinstance(statement, Loop):
            return [replace(self._renamed(replace(statement, body=ir.Block(()))), body=arms[0])]
        return [arms[0]]

    def _group(self, steps: list[Step], guards: list[ir.Expr]) -> list[ir.Stmt]:
        slots, tests = self._slots(steps[0]), self._tests(steps[0], guards)
        own_uses = uses_in(builders.block([step.statement for step in steps]))
        outside: list[ir.Stmt] = []
        inside: list[ir.Stmt] = []
        for statement in [step.statement for step in steps]:
            is_kept = (
                isinstance(statement, ir.Declare)
                and not 0 < self._uses[statement.variable] == own_uses[statement.variable]
            )
            if isinstance(statement, ir.Declare) and is_kept and (slots or tests):
                variable, value = statement.variable, statement.value
                self._registers[variable] = Registers(variable.name, variable.type, slots)
                outside.append(self._registers[variable].declaration)
                if value and value != build.zero(variable.type):
                    inside.append(build.assign(builders.value(variable), value, statement.span))
            else:
                inside.append(statement)
        is_speculative = not tests or steps[0].is_harmless or (bool(guards) and not steps[0].is_guarded)
        axes = self._variation.axes_of(steps[0])
        is_speculative &= bool(guards) or any(edge.test and edge.slots.variable in axes for edge in self._edges)
        if not self._is_split_choice(steps[0]):
            by_rows = None if is_speculative else self._with_loads_first(slots, tests, inside)
            return outside + (by_rows or self._for_slots(slots, tests, inside, is_speculative))
        choice, outer_tests = cast(ir.If, inside[0]), self._outer_tests(steps[0])
        rest = builders.guarded(conjuncts(choice.condition)[len(outer_tests) :], choice.then.statements)
        test = builders.all_of(outer_tests)
        outer, is_early = self._slots(test), is_speculative or bool(tests)
        body = self._for_slots([each for each in slots if each not in outer], tests, rest, is_speculative)
        head = [
            *self._declarations([test], set(), is_early),
            ir.If(self._renamed(self._early(test) if is_early else test), builders.block(body), span=choice.span),
        ]
        return for_each(outer, head) if outer else [copy_of(builders.block(head), {})]

    def _with_loads_first(
        self, slots: list[Slots], tests: list[ir.Expr], statements: Sequence[ir.Stmt]
    ) -> list[ir.Stmt] | None:
        """A row of slots loads its own elements together. Otherwise each load would wait for the store before it."""
        if not slots or not tests or not changed_by(builders.block(statements)) & self._symbolic.subject.written:
            return None
        passes = Passes(self._symbolic, statements, slots[0].size, differs=lambda load: self._slots(load) == slots)
        if not passes.registers:
            return None
        row = list(passes.registers)
        for part in (passes.fetch, passes.work):
            code = builders.substituted(builders.block(part), {passes.cell: builders.value(slots[0].slot)})
            row += self._for_slots(slots[:1], tests, copy_of(code, {}).statements, is_speculative=False)
        return for_each(slots[1:], row)

    def _for_slots(
        self, slots: list[Slots], tests: list[ir.Expr], statements: Sequence[ir.Stmt], is_speculative: bool
    ) -> list[ir.Stmt]:
        declared: set[Variable] = set()
        before = self._declarations(tests, declared, is_early=True)
        body = self._declarations(statements, declared, is_speculative)
        body += [self._renamed(self._early(statement) if is_speculative else statement) for statement in statements]
        code = (
            [*before, *builders.guarded([self._renamed(test) for test in tests], body)]
            if last_real(statements) >= 0
            else []
        )
        # The copy gives the repeated declarations variables of their own.
        fresh = {name: builders.value(replace(name)) for name in declared}
        return for_each(slots, _with_variables(code, fresh))

    def _declarations(self, roots: Sequence[ir.Node], declared: set[Variable], is_early: bool) -> list[ir.Stmt]:
        found: list[ir.Stmt] = []
        for variable in [variable for root in roots for variable in uses_in(root)]:
            if variable in self._indices and variable not in declared:
                declared.add(variable)
                value = self._indices[variable]
                found += self._declarations([value], declared, is_early)
                found.append(ir.Declare(variable, self._renamed(self._early(value) if is_early else value)))
        return found

    def _early(self, root: N) -> N:
        """Code that also runs for stray points, whose arithmetic may overflow where the source's does not."""

        def visit(node: ir.Node) -> ir.Node:
            if isinstance(node, ir.Element) and self._variation.is_safe(node):
                return node
            if isinstance(node, ir.For):
                return replace(map_children(node, visit), steps=node.steps)
            new = with_safe_abs(map_children(node, visit))
            if (
                not isinstance(new, ir.Binary | ir.Unary | ir.Convert | ir.Update)
                or new.wraps
                or not is_integer(new.type)
            ):
                return new
            value = self._symbolic.modulo(cast(ir.Expr, node))
            needs = None if value is None else self._symbolic.fitting(value, cast(Scalar, new.type))
            self._symbolic.conditions += needs or []
            return replace(new, wraps=True) if needs is None else new

        return cast(N, visit(root))

    def _array(self, declaration: ir.Declare, storage: ir.Allocate) -> ir.Stmt:
        if not (slots := self._slots(declaration.variable)):
            if any(self._variation.axes_of(value) for value in storage.values):
                raise Inapplicable(f"each point starts '{declaration.variable.name}' with values of its own")
            return self._renamed(declaration)
        if storage.values:
            raise Inapplicable(f"each point starts '{declaration.variable.name}' with values of its own")
        copies = _Copies(declaration.variable, storage, slots, self._interleaves and storage.space is ir.Space.SHARED)
        self._copies[declaration.variable] = copies
        return copies.declaration

    def _renamed(self, root: N) -> N:
        """The code with each point's variables and arrays replaced by those of its slot."""

        def visit(node: ir.Node) -> ir.Node:
            match node:
                case ir.Element(_, ir.Name(_, array), indices) if array in self._copies:
                    return self._copies[array].at([cast(ir.Expr, visit(index)) for index in indices])
                case ir.Extent(_, ir.Name(_, array), axis) if array in self._copies:
                    return self._copies[array].extents[axis]
                case ir.Name(_, variable) if variable in self._copies:
                    raise Inapplicable(f"'{variable.name}' is handed to a helper that cannot be written out")
                case ir.Name(_, variable) if variable in self._registers:
                    return self._registers[variable].at()
            return map_children(node, visit)

        return cast(N, visit(root))


def _is_early_load(statement: ir.Stmt) -> bool:
    """All slots should issue these before any uses one, for the compiler moves no load across a branch."""
    return (
        isinstance(statement, ir.Declare) and isinstance(statement.value, ir.Element) and is_speculated(statement.value)
    )


def _declares_input(declaration: ir.Stmt, statement: ir.Stmt) -> bool:
    return isinstance(declaration, ir.Declare) and uses_in(statement)[declaration.variable] > 0


def _with_variables(statements: Sequence[ir.Stmt], fresh: Mapping[Variable, ir.Expr]) -> list[ir.Stmt]:
    def change(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Declare) and node.variable in fresh:
            return replace(node, variable=cast(ir.Name, fresh[node.variable]).variable)
        return fresh.get(node.variable, node) if isinstance(node, ir.Name) else node

    return list(rewrite(builders.block(statements), change).statements)


class _Copies:
    """A local or shared array with a copy for each slot of some dimensions."""

    def __init__(
        self, variable: Variable, storage: ir.Allocate, dimensions: Sequence[Slots], interleaves: bool
    ) -> None:
        self.extents = storage.extents
        self._dimensions = list(reversed(dimensions))
        element = cast(ArrayType, variable.type).element
        self._run = max(min(_WIDEST_READ // layout_of(element).size, dimensions[0].size), 1) if interleaves else 1
        sizes = [slots.size for slots in self._dimensions]
        sizes[-1] //= self._run
        sizes += [int(constant_value(extent) or 0) for extent in storage.extents] + (
            [self._run] if self._run > 1 else []
        )
        alignment = _WIDEST_READ if storage.space is ir.Space.SHARED else storage.alignment
        self.declaration = builders.array(variable.name, element, storage.space, sizes, alignment)

    def at(self, indices: Sequence[ir.Expr]) -> ir.Expr:
        *slower, fastest = [slots.slot for slots in self._dimensions]
        within_run = [builders.remainder(fastest, self._run)] if self._run > 1 else []
        return builders.element(self.declaration, *slower, builders.quotient(fastest, self._run), *indices, *within_run)
