"""Splits a loop's body into the part whose rounds are independent, and the fold that must see them in order.

    for (j = 0; j < n; j++)                       parallel:                         serial:
    {                                                 e = exp(a[j] - top);              total += term;
        e = exp(a[j] - top);              ->          b[j] = e;
        b[j] = e;                                     term = e;
        total += e;
    }

A *term* is a value that passes from the parallel part to the serial one.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import cast

from translator.analysis.loops import CountedLoop, Loop, counted_loop
from translator.analysis.polynomial import Polynomial
from translator.ir import build, terms
from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.nodes import Op
from translator.ir.query import is_integer
from translator.ir.symbols import Variable
from translator.ir.types import INT32, INT64, ArrayType, Scalar, StructType, holds_references
from translator.ir.walk import N, children, map_children, walk
from translator.tuning import builders
from translator.tuning.model.code import (
    changed_by,
    deciding_parts,
    instructions,
    is_index_declaration,
    is_local_array,
    used_names,
)
from translator.tuning.model.gathering import Gathering, gathering_of
from translator.tuning.model.independence import commute, sums_floats, tells_apart
from translator.tuning.model.references import References
from translator.tuning.model.symbolic import MOST_POINTS, Symbolic


@dataclass(eq=False)
class Fold:
    loop: CountedLoop
    parallel: list[ir.Stmt] = field(default_factory=list)
    serial: list[ir.Stmt] = field(default_factory=list)
    """Empty if all of the loop is parallel."""
    terms: list[Variable] = field(default_factory=list)
    results: list[tuple[Variable, ir.Element]] = field(default_factory=list)
    """Values that the serial part makes for elements of the round's own, which can then be stored in parallel."""
    indices: list[ir.Stmt] = field(default_factory=list)
    """The declarations of the round's indices, which both parts have."""
    gathering: Gathering | None = None
    """What the parallel part gathers from round to round, if that needs no order."""


def _split_loop(
    symbolic: Symbolic, loop: CountedLoop, shared_sums: Collection[Variable], is_joined: bool
) -> Fold | None:
    """None unless the loop has a fixed step and end, and parallel work."""
    step = symbolic.term(loop.step)
    is_steady = symbolic.subject.is_pure(loop.bound) and not set(used_names(loop.bound)) & (
        changed_by(loop.loop) | symbolic.subject.written
    )
    if step is None or not is_steady or loop.counter.type not in (INT32, INT64) or symbolic.values_of(loop.counter):
        return None
    splitter = _Splitter(symbolic, loop, shared_sums, is_joined)
    fold = splitter.fold
    fold.parallel, fold.serial = splitter.split(loop.loop.body.statements, {})
    if not splitter.is_ordered:
        fold.serial = []
    elif not is_joined and (gathering := splitter.gathering()):
        fold = Fold(loop, list(loop.loop.body.statements), gathering=gathering)
    moving = splitter.local | {loop.counter}
    is_left_behind = any(
        isinstance(node, ir.Element)
        and not is_local_array(symbolic, node.array)
        and moving.intersection(used_names(node))
        and not isinstance(node.array, ir.GlobalName)
        for node in walk(builders.block(fold.serial))
    )
    has_work = any(
        isinstance(node, ir.Element) or instructions(node, symbolic.subject) > 4
        for node in walk(builders.block(fold.parallel))
    )
    symbolic.conditions += terms.at_most(1, step.as_term())
    return fold if has_work and not is_left_behind else None


class _Splitter:
    def __init__(
        self, symbolic: Symbolic, loop: CountedLoop, shared_sums: Collection[Variable], is_joined: bool
    ) -> None:
        self.fold = Fold(loop)
        self.is_ordered = False
        self._symbolic, self._is_joined = symbolic, is_joined
        body = loop.loop.body
        self.local = {node.variable for node in walk(body) if isinstance(node, ir.Declare)}
        self._references = References(symbolic, body.statements, symbolic.subject.written)
        outer_arrays = {name for name in used_names(body) if is_local_array(symbolic, builders.value(name))}
        self._serial = ((changed_by(body) - set(symbolic.parameters)) | outer_arrays) - self.local
        """The variables and arrays that only the serial part may touch."""
        if is_joined:
            self._serial |= set(used_names(body)) - self.local - {loop.counter, *symbolic.parameters}
        for array in symbolic.subject.written:
            if not self._is_parallel_array(array, shared_sums):
                self._serial.add(array)
        self._carried = self._serial.intersection(used_names(body))
        while (found := self._touched_in_order(body.statements, is_top=True)) - self._serial:
            self._serial |= found

    def gathering(self) -> Gathering | None:
        return gathering_of(self._symbolic, self.fold.loop.loop.body, self._carried)

    def _is_parallel_array(self, array: Variable, shared_sums: Collection[Variable]) -> bool:
        uses = self._references.to(array)
        if array in self._references.escaping:
            return False
        if any(use.atomic for use in uses) and commute(uses) and (array in shared_sums or not sums_floats(uses)):
            return True
        if not any(use.writes for use in uses):
            return True
        counter = self.fold.loop.counter
        fixed = (
            {atom for use in uses for index in use.indices or () for atom in index.unknowns} - self.local - {counter}
        )
        count = self._symbolic.common_rounds(self.fold.loop)
        return tells_apart(self._symbolic, uses, {counter: count or Polynomial.of(MOST_POINTS)}, fixed)

    def _is_serial(self, root: ir.Node) -> bool:
        declared = [root.variable] if isinstance(root, ir.Declare) else []
        return not self._serial.isdisjoint(used_names(root) + declared)

    def _is_parallel_choice(self, statement: ir.Stmt) -> bool:
        is_choice = isinstance(statement, ir.If) and not self._is_serial(statement.condition)
        return is_choice and self._symbolic.subject.is_pure(cast(ir.If, statement).condition)

    def _touched_in_order(self, statements: Sequence[ir.Stmt], is_top: bool) -> set[Variable]:
        """What the serial statements change, and the written arrays whose reads in them cannot become terms."""
        found: set[Variable] = set()
        for statement in filter(self._is_serial, statements):
            if isinstance(statement, ir.If) and self._is_parallel_choice(statement):
                for arm in filter(None, (statement.then, statement.otherwise)):
                    found |= self._touched_in_order(arm.statements, is_top=False)
                continue
            store = self._result_store(statement) if is_top else None
            part: ir.Node = store.value if store else statement
            found |= changed_by(part) - (set(self._symbolic.parameters) - self._symbolic.subject.written)
            found |= {statement.variable} if isinstance(statement, ir.Declare) else set()
            # An array cannot pass as a term.
            found |= {name for name in self.local.intersection(used_names(part)) if holds_references(name.type)}
            stored = {use.array for use in self._references.all if use.writes}
            uses = References(
                self._symbolic, [ir.Evaluate(part) if isinstance(part, ir.Expr) else statement], stored
            ).all
            found |= {
                use.array for use in uses if use.path or any(self._is_serial(index) for index in use.node.indices)
            }
        return found

    def _result_store(self, statement: ir.Stmt) -> ir.Assign | None:
        """A store of a serial value to the round's own element, if that is the round's last use of the array."""
        match statement:
            case ir.Evaluate(ir.Assign(_, ir.Element(_, ir.Name(_, array)) as target) as store):
                uses = self._references.to(array)
                is_plain = all(
                    name in self._symbolic.definitions or name not in self.local
                    for index in target.indices
                    for name in used_names(index)
                )
                if uses and uses[-1].node is target and uses[-1].indices and is_plain and not self._is_serial(target):
                    return (
                        store
                        if self._is_index(builders.block([ir.Evaluate(index) for index in target.indices]))
                        else None
                    )
        return None

    def _is_index(self, root: ir.Node) -> bool:
        """Whether both parts can work it out for themselves: it reads no memory, and only the round's indices."""
        for node in walk(root):
            if isinstance(node, ir.Element | ir.Call) or instructions(node, self._symbolic.subject) > 4:
                return False
            if isinstance(node, ir.Name) and node.variable in self.local:
                value = self._symbolic.definitions.get(node.variable)
                if (
                    value is None
                    or not is_index_declaration(self._symbolic, ir.Declare(node.variable))
                    or not self._is_index(value)
                ):
                    return False
        return not self._is_serial(root)

    def split(
        self, statements: Sequence[ir.Stmt], known: dict[ir.Expr, Variable]
    ) -> tuple[list[ir.Stmt], list[ir.Stmt]]:
        """`known` are the expressions that already have a term."""
        parallel: list[ir.Stmt] = []
        serial: list[ir.Stmt] = []
        is_top = statements is self.fold.loop.loop.body.statements
        for statement in statements:
            if isinstance(statement, ir.DeclareConstant) or (
                isinstance(statement, ir.Declare) and self._is_index(builders.value(statement.variable))
            ):
                parallel.append(statement)
                serial.append(statement)
                self.fold.indices += [statement] if is_top else []
            elif not self._is_serial(statement):
                parallel.append(statement)
                changed = changed_by(statement)
                for stale in [value for value in known if changed.intersection(used_names(value))]:
                    del known[stale]
            elif isinstance(statement, ir.If) and self._is_parallel_choice(statement):
                condition = self._with_terms(statement.condition, parallel, known, is_certain=True)
                arms = [
                    self.split(arm.statements if arm else (), dict(known))
                    for arm in (statement.then, statement.otherwise)
                ]
                parallel.append(builders.choice(statement.condition, arms[0][0], arms[1][0]))
                serial.append(builders.choice(condition, arms[0][1], arms[1][1]))
                known.clear()
            elif is_top and (store := self._result_store(statement)):
                result = builders.temporary(f"{used_names(store.target)[0].name}Result", store.type)
                self.fold.results.append((result, cast(ir.Element, store.target)))
                serial.append(
                    build.assign(builders.value(result), self._with_terms(store.value, parallel, known, True))
                )
                self.is_ordered = True
            else:
                own = {node.variable for node in walk(statement) if isinstance(node, ir.Declare)} - self._serial
                self._serial |= own
                serial.append(self._with_terms(statement, parallel, known, is_certain=True))
                self.is_ordered = True
        return parallel, serial

    def _with_terms(
        self,
        root: N,
        parallel: list[ir.Stmt],
        known: dict[ir.Expr, Variable],
        is_certain: bool,
        is_addend: bool = False,
    ) -> N:
        """Serial code in which the largest parallel expressions are terms, which are added to `parallel`."""
        # A product stays with its sum, so that the two fuse as they do in the plain kernel.
        stays = (is_addend and _is_float_product(root)) or (self._is_joined and _widens(root))
        if isinstance(root, ir.Expr) and not stays and self._is_term(root):
            # A joined loop speculates all of its terms.
            if root not in known and (is_certain or self._is_joined or isinstance(root, ir.Name)):
                names = [name for name in used_names(root) if name in self.local or isinstance(name.type, ArrayType)]
                known[root] = term = builders.temporary(f"{names[0].name}Term" if names else "term", root.type)
                self.fold.terms.append(term)
                parallel.append(build.assign(builders.value(term), root))
            if root in known:
                return cast(N, builders.value(known[root]))
        is_sum = isinstance(root, ir.Binary | ir.Update) and root.op in (Op.ADD, Op.SUBTRACT)
        parts, is_choice = children(root), bool(deciding_parts(root)) or isinstance(root, Loop)
        certain = [] if isinstance(root, Loop) else parts[:1] if is_choice else parts
        return map_children(
            root,
            lambda part: self._with_terms(
                part, parallel, known, is_certain and any(part is each for each in certain), is_sum
            ),
        )

    def _is_term(self, value: ir.Expr) -> bool:
        names = used_names(value)
        moves = self.fold.loop.counter in names or not self.local.isdisjoint(names)
        is_value = isinstance(value.type, Scalar | StructType) and not holds_references(value.type)
        return (
            moves
            and is_value
            and not self._is_serial(value)
            and not self._is_index(value)
            and self._symbolic.subject.is_pure(value)
        )


def _widens(value: ir.Node) -> bool:
    """Whether it is a conversion whose operand takes less room in shared memory."""
    return isinstance(value, ir.Convert) and layout_of(value.operand.type).size < layout_of(value.type).size


def _is_float_product(value: ir.Node) -> bool:
    return isinstance(value, ir.Binary) and value.op is Op.MULTIPLY and not is_integer(value.type)


def find_folds(
    symbolic: Symbolic, statements: Sequence[ir.Stmt], shared_sums: Collection[Variable], are_joined: bool = False
) -> list[Fold]:
    """The loops that can be split, among those that are in no other loop.

    Floats may be added to `shared_sums` in any order. If the loops `are_joined`, no term may depend on the point.
    """
    folds: list[Fold] = []
    for statement in statements:
        if isinstance(statement, ir.If):
            for arm in filter(None, (statement.then, statement.otherwise)):
                folds += find_folds(symbolic, arm.statements, shared_sums, are_joined)
        elif (loop := counted_loop(statement)) and (fold := _split_loop(symbolic, loop, shared_sums, are_joined)):
            folds.append(fold)
    return folds
