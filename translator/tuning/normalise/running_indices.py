"""Works out from a loop's counter the indices that step along with it.

int at = x;                                  int at = x;
for (int k = 0; k < n; k++)            ->    for (int k = 0; k < n; k++)
{ sum += b[at]; at += width; }               { int at2 = at + k * width; sum += b[at2]; }
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from translator.analysis.loops import CountedLoop, Stepping, counted_loop, jumps_out, stepping
from translator.analysis.operands import (
    aliased_variables,
    changing_variables,
    is_plain_arithmetic,
    uses_in,
    variable_of,
    written_place,
)
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.builtins.row import Builtin
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.query import last_real
from translator.ir.symbols import Variable
from translator.ir.types import INT64, UINT32
from translator.ir.walk import children, map_children, rewrite, walk
from translator.passes.copying import copy_of
from translator.tuning import builders


def with_single_steps(body: ir.Block) -> ir.Block:
    """Leaves a `for` only the step of the counter that it tests. Its other parts go before it, and into its body."""

    def simplified(loop: ir.Stmt) -> list[ir.Stmt]:
        match loop:
            case ir.For(setup, ir.Binary(_, _, ir.Name(_, counter)), steps) if len(setup) > 1 or len(steps) > 1:
                own = [step for step in steps if uses_in(step)[counter]]
                others = [ir.Evaluate(step) for step in steps if not uses_in(step)[counter]]
                is_alone = len(own) == 1 and changing_variables(own[0]) == {counter}
                is_any_order = is_alone and changing_variables(builders.block(others)).isdisjoint(uses_in(own[0]))
                stepped = [stepping(step) for step in steps]
                is_plain = all(each and is_plain_arithmetic(each.amount, set()) for each in stepped)
                if is_any_order and is_plain and not jumps_out(loop.body, may_break=True):
                    body = builders.block([*loop.body.statements, *others])
                    return [*setup, replace(loop, setup=(), steps=tuple(own), body=body)]
        return [loop]

    def change(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Block):
            return builders.block([new for old in node.statements for new in simplified(old)])
        return node

    return rewrite(body, change)


def without_running_indices(body: ir.Block, through_nests: bool = False) -> ir.Block:
    """With `through_nests`, an inner loop leaves one long step behind it, which the loop around it can work out too.

    That is best done once loops count from fixed starts, since the step would otherwise seem to differ between threads.
    """
    nodes = list(walk(body))
    stores = Counter(variable_of(written_place(node)) for node in nodes)
    aliased = aliased_variables(nodes)
    started = {node.variable for node in nodes if isinstance(node, ir.Declare) and node.value}
    candidates = {variable for variable in started - aliased if stores[variable] == 1}

    def visit(node: ir.Node, finished: set[Variable]) -> ir.Node:
        """Nothing needs the `finished` variables after this node."""
        if not isinstance(node, ir.Block):
            return map_children(node, lambda child: visit(child, finished if isinstance(node, ir.If) else set()))
        statements = list(node.statements)
        finished = finished | {part.variable for part in statements if isinstance(part, ir.Declare)}
        for at in reversed(range(len(statements))):
            statements[at] = statement = cast(ir.Stmt, visit(statements[at], finished))
            if (loop := _counting_until_break(statement)) and constant_value(loop.step) == 1:
                changing = aliased | changing_variables(statement)
                indices = candidates if through_nests and not jumps_out(loop.loop.body) else candidates & finished
                statements[at : at + 1] = _closed(loop, indices, finished, changing)
            finished.difference_update(uses_in(statement))
        return builders.block(statements)

    return cast(ir.Block, visit(body, set()))


def _counting_until_break(statement: ir.Stmt) -> CountedLoop | None:
    if not isinstance(statement, ir.For):
        return None
    counted = counted_loop(rewrite(statement, lambda node: ir.Block(()) if isinstance(node, ir.Break) else node))
    return counted and counted._replace(loop=statement)


def _closed(
    loop: CountedLoop, candidates: set[Variable], finished: set[Variable], changing: set[Variable]
) -> list[ir.Stmt]:
    """`candidates` are stored to in one place only. Nothing needs the `finished` variables after the loop."""
    statements = _with_steps_last(loop.loop.body.statements, candidates, changing)
    inner = {part.variable for part in statements if isinstance(part, ir.Declare)}
    if not is_plain_arithmetic(loop.start, changing):
        return [loop.loop]
    is_measurable = is_plain_arithmetic(loop.bound, changing) and loop.bound.type is loop.counter.type
    heads: dict[Variable, ir.Declare] = {}
    after: list[ir.Stmt] = []
    while (at := last_real(statements)) >= 0 and isinstance(last := statements[at], ir.Evaluate):
        if not (stepped := stepping(last.expression)):
            break
        index, step = stepped.old.variable, stepped.amount
        is_own = (
            index in candidates - inner
            and index.type in (loop.counter.type, UINT32, INT64)
            and not uses_in(loop.bound)[index]
        )
        if not is_own or not _is_steady(step, changing | inner) or not (index in finished or is_measurable):
            break
        rounds = builders.arithmetic(Op.SUBTRACT, loop.counter, loop.start)
        # Ahead of a break, the step may overflow where the source never works it out.
        early = stepped._replace(amount=rewrite(step, _wrapping)) if jumps_out(loop.loop.body) else stepped
        heads[index] = ir.Declare(replace(index), _after(early, rounds))
        if index not in finished:
            after.append(build.assign(builders.value(index), _after(stepped, _rounds_of(loop))))
        del statements[at:]
    if not heads:
        return [loop.loop]
    rest = copy_of(builders.block(statements), {index: builders.value(head.variable) for index, head in heads.items()})
    return [replace(loop.loop, body=builders.block([*reversed(heads.values()), *rest.statements])), *after]


def _with_steps_last(body: Sequence[ir.Stmt], indices: set[Variable], changing: set[Variable]) -> list[ir.Stmt]:
    """Moves the step of an index past the statements that do not use that index."""
    statements = list(body)
    inner = {part.variable for part in statements if isinstance(part, ir.Declare)}
    for at in reversed(range(len(statements))):
        stepped = stepping(part.expression) if isinstance(part := statements[at], ir.Evaluate) else None
        if stepped and stepped.old.variable in indices and _is_steady(stepped.amount, changing | inner):
            is_used = uses_in(builders.block(statements[at + 1 :]))[stepped.old.variable] > 0
            statements.insert(at if is_used else len(statements), statements.pop(at))
    return statements


def _after(stepped: Stepping, rounds: ir.Expr) -> ir.Expr:
    """The index after so many steps. If they may wrap, this wraps to the same value."""
    wraps = stepped.operation.wraps
    count = build.convert(rounds, stepped.amount.type)
    distance = builders.folded(build.binary(Op.MULTIPLY, count, stepped.amount, wraps=wraps))
    op = Op.ADD if stepped.sign > 0 else Op.SUBTRACT
    return builders.folded(build.binary(op, builders.value(stepped.old.variable), distance, wraps=wraps))


def _wrapping(node: ir.Node) -> ir.Node:
    return replace(node, wraps=True) if isinstance(node, ir.Binary | ir.Unary | ir.Convert) else node


def _rounds_of(loop: CountedLoop) -> ir.Expr:
    end = builders.plus(loop.bound, int(loop.is_inclusive))
    first, last = constant_value(loop.start), constant_value(end)
    if first is not None and last is not None:
        return builders.value(max(int(last - first), 0), loop.counter.type)
    return builders.arithmetic(Op.SUBTRACT, build.intrinsic("max", end, loop.start), loop.start)


def _is_steady(step: ir.Node, changing: set[Variable]) -> bool:
    """Whether it is the same in each round. It may be a step that an inner loop has left."""
    match step:
        case ir.Binary(_, Op.ADD | Op.SUBTRACT | Op.MULTIPLY) | ir.Intrinsic(_, Builtin(name="max")):
            return all(_is_steady(part, changing) for part in children(step))
    return isinstance(step, ir.Expr) and is_plain_arithmetic(step, changing) and not any(map(_may_fault, walk(step)))


def _may_fault(node: ir.Node) -> bool:
    """The step comes to be worked out ahead of a break, which may be all that keeps it from dividing by zero."""
    is_division = isinstance(node, ir.Binary) and node.op in (Op.DIVIDE, Op.REMAINDER)
    return isinstance(node, ir.Binary) and is_division and (constant_value(node.right) or 0) < 1
