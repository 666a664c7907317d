"""Guesses which variables hold sizes or positions. A rewrite that relies on the guess must check it at the launch.

if (i < n) a[(i * seed) % m + offset] = value;      ->      i, n, m and offset, but not seed or value
"""

from translator.analysis.dependence import Definitions, Holder, Via
from translator.analysis.indices import index_operands
from translator.analysis.loops import Loop, compared_counters
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.query import is_integer
from translator.ir.symbols import Function, Variable

_SCALING = ir.OVERFLOWING | {Op.DIVIDE, Op.SHIFT_LEFT}
_SCALING_ROWS = ("min", "max", "wrap_index", "floor_div", "shift_left")


def sizing_variables(nodes: dict[Function, list[ir.Node]]) -> set[Variable]:
    """The variables that flow into an index or a loop's counter, or are compared with one that does."""
    definitions = Definitions(nodes)
    every = [node for body in nodes.values() for node in body]
    found: set[Holder] = set()

    def follow(values: list[ir.Expr]) -> None:
        pending = [holder for value in values for holder in _holders(value)]
        while pending:
            if (holder := pending.pop()) not in found:
                found.add(holder)
                pending += [each for value in definitions.of(holder, Via.COPY | Via.UPDATE) for each in _holders(value)]

    follow([index for node in every for index in index_operands(node)])
    follow([name for node in every if isinstance(node, Loop) for name, _ in compared_counters(node)])
    changing = {holder for holder in found if definitions.of(holder)}
    for node in every:
        if isinstance(node, ir.Binary) and node.op in ir.COMPARISONS:
            sides = [node.left, node.right]
            if any((holders := _holders(side)) and changing.issuperset(holders) for side in sides):
                follow(sides)
    return {holder for holder in found if isinstance(holder, Variable)}


def _holders(value: ir.Expr) -> list[Holder]:
    """The variables and functions with which an integer grows."""
    match value:
        case _ if not is_integer(value.type):
            return []
        case ir.Name(_, holder) | ir.Call(_, holder):
            return [holder]
        case ir.Binary(_, op, left, right) | ir.Update(_, left, op, right):
            parts = [left, right] if op in _SCALING else [right] if op is Op.REMAINDER else []
        case ir.Intrinsic(_, row, arguments):
            parts = [*arguments] if row.name in _SCALING_ROWS else [arguments[1]] if row.name == "floor_mod" else []
        case ir.Unary() | ir.Convert():
            parts = [value.operand]
        case ir.Select():
            parts = [value.if_true, value.if_false]
        case ir.Assign() | ir.Sequence():
            parts = [value.value]
        case _:
            parts = []
    return [holder for part in parts for holder in _holders(part)]
