"""Tells whether evaluating an expression can change anything outside itself, by reading the methods that it calls."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.symbols import Function
from translator.ir.walk import walk

if TYPE_CHECKING:
    from translator.frontend.csharp.compilation import Compilation


def has_effects(compilation: Compilation, code: ir.Node, seen: set[Function] | None = None) -> bool:
    seen = set() if seen is None else seen
    for node in walk(code):
        if isinstance(node, ir.Assign | ir.Update) and not _is_own_storage(compilation, node.target):
            return True
        if isinstance(node, ir.Print | ir.InlineCode | ir.ChildLaunch):
            return True
        if isinstance(node, ir.Intrinsic) and node.builtin.effect is not Effect.PURE:
            return True
        if isinstance(node, ir.Call) and node.function not in seen:
            seen.add(node.function)
            body = compilation.body_of(node.function)
            if body and has_effects(compilation, body, seen):
                return True
    return False


def _is_own_storage(compilation: Compilation, place: ir.Expr) -> bool:
    while isinstance(place, ir.Member):
        place = place.struct
    return isinstance(place, ir.Name) and (
        not place.variable.by_reference or place.variable in compilation.out_parameters
    )
