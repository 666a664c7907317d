"""Gives a name to an index that would be torn across lines, or that is long and would be printed twice.

    bins[row * binsPerRow + labels[i]]++;      ->      int index = row * binsPerRow + labels[i];
                                                       bins[index] = wrapping(bins[index]) + 1;

The declaration is left in a Sequence where the index stood, so that `order.py` keeps the order of evaluation.
"""

from dataclasses import replace
from typing import TypeVar

from translator.cuda.lower.order import names_target_twice
from translator.cuda.lower.places import into_temporary
from translator.ir import build, query
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.types import Scalar
from translator.ir.walk import map_children, walk

N = TypeVar("N", bound=ir.Node)

_WIDEST_REPEATED_INDEX = 24
_WIDEST_ELEMENT = 96
"""This leaves room on its line for indentation, and for the casts that `_width` does not foresee."""


def name_long_indices(statement: N, is_in_header: bool = False) -> N:
    is_in_header |= isinstance(statement, ir.While | ir.DoWhile | ir.For)

    def named(child: ir.Node) -> ir.Node:
        if isinstance(child, ir.Expr):
            return _IndexNamer(child).visit(child, has_room=not is_in_header)
        return name_long_indices(child, is_in_header and not isinstance(child, ir.Block))

    return map_children(statement, named)


class _IndexNamer:
    """Works on one whole expression, `root`."""

    def __init__(self, root: ir.Node) -> None:
        self._root = root
        self._names: dict[ir.Expr, ir.Name] = {}

    def visit(self, node: N, has_room: bool) -> N:
        """`has_room` says that a declaration can go before the node without a loop or a condition being taken apart."""
        if isinstance(node, ir.Stmt):
            return name_long_indices(node)
        if isinstance(node, ir.InlineCode):
            return node
        result: ir.Node = node
        match node:
            case ir.Element() | ir.Deref():
                result = self._place(node, has_room, is_repeated=False)
            case ir.Update() if names_target_twice(node):
                target = self._place(node.target, has_room, is_repeated=True)
                result = replace(node, target=target, value=self.visit(node.value, has_room))
            case _:
                rooms = iter([has_room and not isinstance(node, ir.Assert)])
                is_skipping = isinstance(node, ir.Select) or getattr(node, "op", None) in ir.SHORT_CIRCUITS
                result = map_children(node, lambda child: self.visit(child, next(rooms, has_room and not is_skipping)))
        assert isinstance(result, type(node))
        return result

    def _place(self, place: ir.Expr, has_room: bool, is_repeated: bool) -> ir.Expr:
        if not isinstance(place, ir.Element | ir.Member | ir.Deref | ir.PointerOffset):
            return self.visit(place, has_room)
        is_long = is_repeated or (has_room and _width(place) > _WIDEST_ELEMENT)

        def operand(child: ir.Expr) -> ir.Expr:
            if query.is_integer(child.type):
                return self._index(child, has_room, is_long)
            return self._place(child, has_room, is_repeated)

        return map_children(place, operand)

    def _index(self, index: ir.Expr, has_room: bool, is_long: bool) -> ir.Expr:
        if self._names and index in self._names:
            return self._names[index]
        value = self.visit(index, has_room)
        if not is_long or _width(value) <= _WIDEST_REPEATED_INDEX:
            return value
        steps: list[ir.Stmt] = []
        name = into_temporary(value, steps, "index")
        if has_room and _is_steady(self._root):
            self._names[index] = name
        return build.after(steps, name)


def _is_steady(root: ir.Node) -> bool:
    """Whether nothing changes until its last operation, so that equal indices in it have equal values."""
    return not any(_may_change(node) for operand in query.direct_operands(root) for node in walk(operand))


def _may_change(node: ir.Node) -> bool:
    if isinstance(node, ir.Intrinsic):
        return node.builtin.effect is not Effect.PURE
    return isinstance(node, ir.Assign | ir.Update | ir.Call | ir.ChildLaunch | ir.InlineCode | ir.Sequence)


def _width(node: ir.Expr) -> int:
    """About how many characters it will take. Names are not final yet, so the printer cannot be asked."""
    if isinstance(node, ir.Sequence):
        return _width(node.value)
    operands = query.direct_operands(node)
    inner = sum(map(_width, operands))
    match node:
        case ir.Name(_, named) | ir.GlobalName(_, named) | ir.ConstantName(_, named):
            return len(named.name)
        case ir.Member():
            return inner + len(f".{node.field.name}")
        case ir.Literal():
            return len(str(node.value))
        case ir.Position():
            return len(f"{node.register}.x")
        case ir.Call():
            return inner + len(node.function.name) + len(", ") * len(operands)
        case ir.Intrinsic():
            return inner + len(node.builtin.cuda) + len(", ") * len(operands)
        case ir.Binary():
            groups = [each for each in operands if isinstance(each, ir.Binary) and each.op is not ir.Op.MULTIPLY]
            brackets = 0 if node.op in (ir.Op.ADD, ir.Op.SUBTRACT) else len("()") * len(groups)
            starts_wrapping = _wraps(node) and not any(map(_wraps, operands))
            return inner + len(f" {node.op} ") + brackets + len("wrapping()") * starts_wrapping
    return inner + len("[]") * len(operands)


def _wraps(node: ir.Expr) -> bool:
    is_signed = isinstance(node.type, Scalar) and node.type.is_signed
    return isinstance(node, ir.Binary) and node.op in ir.OVERFLOWING and node.wraps and is_signed
