"""Tells whether evaluating an expression can change anything outside itself, by reading the methods that it calls."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.symbols import Function, Variable
from translator.ir.walk import walk

if TYPE_CHECKING:
    from translator.frontend.csharp.compilation import Compilation


def has_effects(compilation: Compilation, code: ir.Expr) -> bool:
    seen: set[tuple[Function, frozenset[Variable]]] = set()

    def acts(root: ir.Node, own: frozenset[Variable]) -> bool:
        """`own` holds the variables whose storage ends before `code` does, so that a store there does not count."""
        for node in walk(root):
            if isinstance(node, ir.Assign | ir.Update) and not _lies_in(compilation, node.target, own):
                return True
            if isinstance(node, ir.Print | ir.InlineCode | ir.ChildLaunch):
                return True
            if isinstance(node, ir.Intrinsic) and node.builtin.effect is not Effect.PURE:
                return True
            if isinstance(node, ir.Call) and (body := compilation.body_of(node.function)):
                inner = _locals(body).union(
                    parameter
                    for parameter, argument in zip(node.function.parameters, node.arguments, strict=False)
                    if not parameter.by_reference
                    or parameter in compilation.out_parameters
                    or _lies_in(compilation, argument, own)
                )
                if (node.function, inner) not in seen:
                    seen.add((node.function, inner))
                    if acts(body, inner):
                        return True
        return False

    return acts(code, _locals(code))


def _locals(code: ir.Node) -> frozenset[Variable]:
    return frozenset(
        node.variable for node in walk(code) if isinstance(node, ir.Declare) and not node.variable.by_reference
    )


def _lies_in(compilation: Compilation, place: ir.Expr, own: frozenset[Variable]) -> bool:
    match place:
        case ir.Member(_, struct):
            return _lies_in(compilation, struct, own)
        case ir.Element(_, ir.Name(_, array)):
            return array in own and isinstance(compilation.initial_values.get(array), ir.Allocate)
    return isinstance(place, ir.Name) and place.variable in own
