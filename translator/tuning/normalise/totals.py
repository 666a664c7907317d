"""Publishes an integer total in each round of its loop, so that nothing passes from round to round.

    int top = 0;                                     for (i = id; i < n; i += stride)
    for (i = id; i < n; i += stride)                 {
        if (a[i] > top) top = a[i];          ->          int top = 0;
    atomicMax(&result[0], top);                          if (a[i] > top) top = a[i];
                                                         atomicMax(&result[0], top);
                                                     }

Sums, minima and maxima of integers come out the same in any order. The rounds can then be shared among any number of
blocks, which combine the atomics in registers again.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from translator.analysis.loops import Loop, jumps_out
from translator.analysis.operands import uses_in
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.query import is_integer, is_remark
from translator.ir.symbols import Variable
from translator.ir.types import Scalar
from translator.ir.walk import walk
from translator.tuning import builders
from translator.tuning.normalise.updates import updates_of
from translator.tuning.subject import Subject


class Totals(NamedTuple):
    body: list[ir.Stmt]
    needs_a_round: bool
    """A total's first value counts by itself, so the body is right only if some thread has a round."""


def with_totals_in_rounds(subject: Subject, body: Sequence[ir.Stmt]) -> Totals | None:
    """None unless the body ends in a loop, and then only publishes what that loop has gathered."""
    statements = [statement for statement in body if not is_remark(statement)]
    if statements and isinstance(guard := statements[-1], ir.If) and not guard.otherwise:
        inner = with_totals_in_rounds(subject, guard.then.statements)
        earlier = builders.block([*statements[:-1], ir.Evaluate(guard.condition)])
        if inner and subject.written.isdisjoint(uses_in(earlier)):
            return inner._replace(body=[*statements[:-1], replace(guard, then=builders.block(inner.body))])
    at = max((at for at, statement in enumerate(statements) if isinstance(statement, ir.For)), default=len(statements))
    if at + 1 >= len(statements):
        return None
    loop, declarations, atomics = statements[at], list[ir.Stmt](), list[ir.Stmt]()
    assert isinstance(loop, ir.For)
    needs_a_round = False
    for statement in statements[at + 1 :]:
        atomic = _without_test_for_zero(statement, loop.body)
        match atomic:
            case ir.Evaluate(ir.Intrinsic(type, builtin, (ir.Element(_, ir.Name(), places), value))):
                operation = builtin.name.removeprefix("atomic_").replace("sub", "add")
            case _:
                return None
        if not (total := _total_in(value, operation)):
            return None
        declaration = next(
            (each for each in statements if isinstance(each, ir.Declare) and each.variable is total), None
        )
        start = constant_value(declaration.value) if declaration and declaration.value else None
        is_one_element = all(constant_value(place) is not None for place in places)
        is_repeatable = start == 0 or (start is not None and operation in ("min", "max", "or"))
        # Nothing may see the total's running value: apart from the atomic, its only uses are its own updates.
        updates = [each for each in updates_of(subject, loop.body, total) if each.operation == operation]
        gathering = sum(uses_in(update.statement)[total] for update in updates)
        only_gathers = 0 < gathering == uses_in(builders.block(statements))[total] - uses_in(statement)[total]
        if not (declaration and is_integer(type) and is_one_element and is_repeatable and only_gathers):
            return None
        needs_a_round |= start != 0 or operation in ("min", "max")
        declarations.append(declaration)
        atomics.append(atomic)
    published = subject.written.intersection(uses_in(builders.block(atomics)))
    if jumps_out(loop.body) or not published.isdisjoint(uses_in(builders.block(statements[: at + 1]))):
        return None
    before = [statement for statement in statements[:at] if not any(statement is each for each in declarations)]
    rounds = replace(loop, body=builders.block([*declarations, *loop.body.statements, *atomics]))
    return Totals([*before, rounds], needs_a_round)


def _total_in(value: ir.Expr, operation: str) -> Variable | None:
    """A sum may be cut to fewer bits first, as Python's are, since its low bits depend only on those of its parts."""
    match value:
        case ir.Convert(Scalar() as type, ir.Name(Scalar(is_integer=True) as wide, total)):
            return total if operation == "add" and type.bits <= wide.bits else None
    return value.variable if isinstance(value, ir.Name) else None


def _without_test_for_zero(statement: ir.Stmt, body: ir.Block) -> ir.Stmt:
    """`if (count != 0) atomicAdd(&total[0], count)` only saves an atomic that would change nothing."""
    match statement:
        case ir.If(ir.Binary(_, op, ir.Name() as total, zero), ir.Block((ir.Evaluate(ir.Intrinsic() as add),)), None):
            is_nonzero = op is Op.NOT_EQUAL or (op is Op.GREATER and _counts_rounds(body, total.variable))
            adds_it = add.builtin.name == "atomic_add" and add.arguments[1] == total
            if is_nonzero and adds_it and constant_value(zero) == 0:
                return ir.Evaluate(add)
    return statement


def _counts_rounds(body: ir.Block, total: Variable) -> bool:
    """Whether a round adds at most 1 to it, so that it never becomes negative."""
    nodes = list(walk(body))
    steps = [
        node for node in nodes if isinstance(node, ir.Update) and node.op is Op.ADD and node.target == build.name(total)
    ]
    is_only_use = len(steps) == uses_in(body)[total] == 1 and not any(isinstance(node, Loop) for node in nodes)
    return is_only_use and constant_value(steps[0].value) == 1
