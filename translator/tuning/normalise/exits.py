"""Turns early exits into nested guards.

if (i >= n) return;     ->     if (i < n)
work;                              work;
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from translator.ir import nodes as ir
from translator.ir.query import last_real
from translator.tuning import builders

Exit = type[ir.Return] | type[ir.Continue] | type[ir.Break]


def without_exits(
    statements: Sequence[ir.Stmt], kind: Exit, instead: Callable[[ir.Stmt], list[ir.Stmt]] = lambda _: []
) -> list[ir.Stmt]:
    """For statements after which `kind` happens anyway. Exits that would need a flag, or a copy of code, stay."""
    for at, statement in enumerate(statements):
        before, rest = list(statements[:at]), statements[at + 1 :]
        if isinstance(statement, kind):
            return before + instead(statement)
        if isinstance(statement, ir.Block):
            return before + without_exits([*statement.statements, *rest], kind, instead)
        if not isinstance(statement, ir.If):
            continue
        arms = [statement.then.statements, statement.otherwise.statements if statement.otherwise else ()]
        exiting = [_always_exits(arm, kind) for arm in arms]
        is_last = last_real(rest) < 0
        if is_last or any(exiting):
            then, otherwise = [
                without_exits(arm if exits or is_last else [*arm, *rest], kind, instead)
                for arm, exits in zip(arms, exiting, strict=True)
            ]
            return [*before, _branch(statement, then, otherwise)]
    return list(statements)


def _always_exits(statements: Sequence[ir.Stmt], kind: Exit) -> bool:
    match statements[at] if (at := last_real(statements)) >= 0 else None:
        case ir.If(_, then, ir.Block() as otherwise):
            return _always_exits(then.statements, kind) and _always_exits(otherwise.statements, kind)
        case ir.Block(inner):
            return _always_exits(inner, kind)
        case last:
            return isinstance(last, kind)


def _branch(original: ir.If, then: list[ir.Stmt], otherwise: list[ir.Stmt]) -> ir.If:
    if last_real(otherwise) < 0:
        return replace(original, then=builders.block(then), otherwise=None)
    if last_real(then) < 0:
        return ir.If(builders.opposite(original.condition), builders.block(otherwise), span=original.span)
    return replace(original, then=builders.block(then), otherwise=builders.block(otherwise))
