"""Gives an int counter to a loop whose own counter indexes an array in every round, and so must fit one.

    for (long k = starts[y]; k <= starts[y + 1] - 1; k++)        int kFirst = it has a round ? starts[y] : 0;
        sum += values[k];                                  ->    int kEnd = it has a round ? starts[y + 1] - 1 + 1 : 0;
                                                                 for (int kIndex = kFirst; kIndex < kEnd; kIndex++) ...

Its ends are loaded or divided, so a launch cannot check them. But an index outside its array would be a fault.
"""

from __future__ import annotations

from collections.abc import Sequence

from translator.analysis.loops import counted_loop, jumps_out
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.types import BOOL, INT32
from translator.ir.walk import map_children
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.loop_forms import Head, head_of
from translator.tuning.model.references import References
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.normalise.updates import exact_value


def with_index_counters(symbolic: Symbolic, body: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    def visit(node: ir.Node) -> ir.Node:
        head = head_of(node)
        if head and isinstance(node, ir.For) and _is_wanted(symbolic, head, node) and _indexes(symbolic, head, node):
            return _narrowed(head, node)
        return map_children(node, visit)

    return builders.flattened(map_children(builders.block(body), visit).statements)


def _is_wanted(symbolic: Symbolic, head: Head, loop: ir.For) -> bool:
    counted = counted_loop(loop)
    is_int = counted is not None and head.counter.type is head.bound.type is INT32 and not head.is_inclusive
    is_known = counted is not None and None not in (symbolic.peek(head.start), symbolic.peek(head.bound))
    ends = builders.block([ir.Evaluate(head.start), ir.Evaluate(head.bound)])
    is_loaded = symbolic.is_loaded(head.start) or symbolic.is_loaded(head.bound)
    counts_up = head.direction > 0 and constant_value(head.step) == 1 and not jumps_out(loop.body)
    is_steady = symbolic.subject.is_pure(ends) and symbolic.is_fixed(head.bound)
    return counts_up and is_steady and not is_int and (is_loaded or not is_known)


def _indexes(symbolic: Symbolic, head: Head, loop: ir.For) -> bool:
    """Whether every round uses the counter itself as an index."""
    counter = builders.value(head.counter)
    uses = References(symbolic, loop.body.statements).all
    return any(not use.path and _as_written(index) == counter for use in uses for index in use.node.indices)


def _as_written(index: ir.Expr) -> ir.Expr:
    """An index that counts from the end fits an int too."""
    if isinstance(index, ir.Intrinsic) and index.builtin.name == "wrap_index":
        return exact_value(index.arguments[0])
    return exact_value(index)


def _narrowed(head: Head, loop: ir.For) -> ir.Stmt:
    name = head.counter.name
    runs = builders.temporary(f"{name}Runs", BOOL)
    first, end, index = (builders.temporary(f"{name}{part}") for part in ("First", "End", "Index"))

    def if_it_runs(value: ir.Expr) -> ir.Expr:
        return ir.Select(INT32, builders.value(runs), value, build.literal(0))

    assert loop.condition
    own = ir.Declare(head.counter, build.convert(builders.value(index), head.counter.type))
    last = build.convert(head.bound, INT32)
    return builders.block(
        [
            ir.Declare(runs, copy_of(loop.condition, {head.counter: copy_of(head.start, {})})),
            ir.Declare(first, if_it_runs(build.convert(head.start, INT32))),
            ir.Declare(end, if_it_runs(builders.plus(last, int(head.is_inclusive)))),
            builders.loop(index, first, end, 1, [own, *loop.body.statements], loop.unroll),
        ]
    )
