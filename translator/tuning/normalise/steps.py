"""Brings the many spellings of a kernel to one: helpers written out, guards nested, loops counted.

if (i >= n) return;                              if (i < n)
int k = 0;                               ->          for (int k = 0; k < m; k++)
while (k < m) Add(a, i, k++);                            a[i] += k;
"""

from __future__ import annotations

from dataclasses import replace

from translator.analysis.operands import changing_variables, has_effect, uses_in
from translator.analysis.restrict import Inapplicable
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.query import last_real
from translator.ir.symbols import Function
from translator.ir.walk import rewrite, walk
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.code import is_barrier
from translator.tuning.normalise.countdowns import without_countdowns
from translator.tuning.normalise.declarations import with_late_declarations
from translator.tuning.normalise.exits import without_exits
from translator.tuning.normalise.for_loops import with_for_loops
from translator.tuning.normalise.increments import with_separate_increments
from translator.tuning.normalise.inlining import Inliner
from translator.tuning.normalise.loop_tests import with_tests_first
from translator.tuning.normalise.running_indices import with_single_steps, without_running_indices
from translator.tuning.normalise.single_values import with_single_values
from translator.tuning.normalise.slices import without_slices
from translator.tuning.subject import Subject

_LARGEST_KERNEL = 4000
"""In nodes. Rewrites copy the body several times."""

_SHAPING = (
    without_slices,
    with_separate_increments,
    with_tests_first,
    without_countdowns,
    with_single_steps,
    with_late_declarations,
    with_single_values,
    with_for_loops,
    without_countdowns,  # Again, for the loops that have just become `for` loops.
    without_running_indices,
)


def inlined(subject: Subject) -> ir.Block:
    assert subject.kernel.body
    _check_size(subject.kernel.body)
    body = Inliner(subject).body_of(subject.kernel)
    assert body
    _check_size(body)
    return body


def normalised(kernel: Function) -> list[ir.Stmt]:
    """The body of a kernel whose helpers are already written out."""
    assert kernel.body
    statements = _with_own_parameters(kernel, kernel.body)
    body = rewrite(_without_unused_results(builders.block(statements)), _without_continues)
    body = builders.block(without_exits(body.statements, ir.Return))
    for step in _SHAPING:
        body = step(body)
    return list(copy_of(body, {}).statements)


def without_barriers(kernel: Function) -> tuple[list[ir.Stmt], bool]:
    """The normalised body with its barriers dropped, and whether there were any but at its very end."""
    assert kernel.body
    statements = list(kernel.body.statements)
    while (at := last_real(statements)) >= 0 and is_barrier(statements[at]):
        del statements[at:]
    body = builders.block(statements)

    def drop(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Block):
            return builders.block([statement for statement in node.statements if not is_barrier(statement)])
        return node

    return normalised(replace(kernel, body=rewrite(body, drop))), any(map(is_barrier, walk(body)))


def _with_own_parameters(kernel: Function, body: ir.Block) -> list[ir.Stmt]:
    """A parameter that the body may change becomes a local, since logical threads come to share the parameters."""
    changing = changing_variables(body)
    copies = {parameter: replace(parameter) for parameter in kernel.parameters if parameter in changing}
    body = copy_of(body, {parameter: builders.value(copy) for parameter, copy in copies.items()})
    return [*(ir.Declare(copy, builders.value(parameter)) for parameter, copy in copies.items()), *body.statements]


def _without_unused_results(body: ir.Block) -> ir.Block:
    uses = uses_in(body)

    def change(node: ir.Node) -> ir.Node:
        match node:
            case ir.Declare(variable, ir.Expr() as value) if not uses[variable] and has_effect(value, Effect.ATOMIC):
                return ir.Evaluate(value, span=node.span)
        return node

    return rewrite(body, change)


def _check_size(body: ir.Block) -> None:
    for count, node in enumerate(walk(body)):
        if count > _LARGEST_KERNEL:
            raise Inapplicable("it is too long to be copied")
        if isinstance(node, ir.Label):
            raise Inapplicable("it jumps, as goto and a loop's `else` do")


def _without_continues(node: ir.Node) -> ir.Node:
    if isinstance(node, ir.For | ir.While):
        return replace(node, body=builders.block(without_exits(node.body.statements, ir.Continue)))
    return node
