"""Works out from a loop's counter the indices that step along with it.

int at = x;                                  int at = x;
for (int k = 0; k < n; k++)            ->    for (int k = 0; k < n; k++)
{ sum += b[at]; at += width; }               { int at2 = at + k * width; sum += b[at2]; }
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from translator.analysis.loops import CountedLoop, counted_loop, jumps_out, stepped_counter
from translator.analysis.operands import (
    aliased_variables,
    changing_variables,
    is_plain_arithmetic,
    uses_in,
    variable_of,
    written_place,
)
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.query import last_real
from translator.ir.symbols import Variable
from translator.ir.walk import rewrite, walk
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
                stepped = [stepped_counter(step) for step in steps]
                is_plain = all(pair and is_plain_arithmetic(pair[1], set()) for pair in stepped)
                if is_any_order and is_plain and not jumps_out(loop.body):
                    body = builders.block([*loop.body.statements, *others])
                    return [*setup, replace(loop, setup=(), steps=tuple(own), body=body)]
        return [loop]

    def change(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Block):
            return builders.block([new for old in node.statements for new in simplified(old)])
        return node

    return rewrite(body, change)


def without_running_indices(body: ir.Block) -> ir.Block:
    nodes = list(walk(body))
    stores = Counter(variable_of(written_place(node)) for node in nodes)
    aliased = aliased_variables(nodes)

    def change(node: ir.Node) -> ir.Node:
        if not isinstance(node, ir.Block):
            return node
        statements = list(node.statements)
        declared = {part.variable for part in statements if isinstance(part, ir.Declare) and part.value}
        candidates = {variable for variable in declared - aliased if stores[variable] == 1}
        for at in reversed(range(len(statements))):
            loop = counted_loop(statements[at])
            changing = aliased | changing_variables(loop.loop) if loop else aliased
            if loop and constant_value(loop.step) == 1 and is_plain_arithmetic(loop.start, changing):
                statements[at] = _closed(loop, candidates.difference(uses_in(loop.bound)), changing)
            candidates.difference_update(uses_in(statements[at]))
        return builders.block(statements)

    return rewrite(body, change)


def _closed(loop: CountedLoop, candidates: set[Variable], changing: set[Variable]) -> ir.For:
    """`candidates` are declared in the loop's own block, stored to in one place, and not used after the loop."""
    statements = list(loop.loop.body.statements)
    varying = changing | {part.variable for part in statements if isinstance(part, ir.Declare)}
    heads: dict[Variable, ir.Declare] = {}
    while (at := last_real(statements)) >= 0 and isinstance(last := statements[at], ir.Evaluate):
        if not (stepped := stepped_counter(last.expression)):
            break
        index, step = stepped
        if index not in candidates or index.type is not loop.counter.type or not is_plain_arithmetic(step, varying):
            break
        rounds = builders.arithmetic(Op.SUBTRACT, loop.counter, loop.start)
        heads[index] = ir.Declare(replace(index), builders.plus(index, builders.times(rounds, step)))
        del statements[at:]
    if not heads:
        return loop.loop
    rest = copy_of(builders.block(statements), {index: builders.value(head.variable) for index, head in heads.items()})
    return replace(loop.loop, body=builders.block([*reversed(heads.values()), *rest.statements]))
