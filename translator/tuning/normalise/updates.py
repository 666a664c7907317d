"""Reads a statement as one step of a total whose steps may be taken in any order.

if (a[i] > top) top = a[i];    ->    "max" with a[i], if these are integers
"""

from __future__ import annotations

from typing import NamedTuple

from translator.analysis.operands import uses_in
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.query import is_integer
from translator.ir.symbols import Variable
from translator.ir.types import Scalar
from translator.ir.walk import walk
from translator.tuning.subject import Subject

ORDERINGS = {Op.GREATER: "max", Op.GREATER_EQUAL: "max", Op.LESS: "min", Op.LESS_EQUAL: "min"}
_OTHER_END = {"max": "min", "min": "max"}
_OPERATIONS = {Op.ADD: "add", Op.SUBTRACT: "add", Op.OR: "or", Op.XOR: "xor"}
_EXTREMA = ("min", "max", "minimum", "maximum", "fmin", "fmax")
"""Those of floats put -0 below 0, and so do not depend on the order either."""


class Update(NamedTuple):
    statement: ir.Node
    operation: str
    """One of "add", "or" and "xor", or the built-in that chooses an extremum."""


def updates_of(subject: Subject, body: ir.Block, total: Variable) -> list[Update]:
    """The statements that combine the total with a value that does not depend on it, and do nothing else."""
    found = []
    for node in walk(body):
        match _update_in(node, build.name(total)):
            case (operation, operand) if not uses_in(operand)[total] and subject.is_pure(operand):
                found.append(Update(node, operation))
    return found


def _update_in(node: ir.Node, total: ir.Expr) -> tuple[str, ir.Expr] | None:
    """The operation by which a statement changes the total, and its other operand."""
    match node:
        case ir.Evaluate(ir.Assign(_, target, ir.Intrinsic(_, builtin, (left, right)))) if target == total:
            is_extremum = builtin.name in _EXTREMA and total in (left, right)
            return (builtin.name, right if left == total else left) if is_extremum else None
        case _ if not is_integer(total.type):
            return None
        case ir.Evaluate(ir.Update(type, target, op, value, operation_type)) if target == total:
            return (_OPERATIONS[op], value) if op in _OPERATIONS and type is operation_type else None
        case ir.Evaluate(ir.Assign(_, target, ir.Binary(_, op, left, right))) if target == total and op in _OPERATIONS:
            if left == total:
                return _OPERATIONS[op], right
            return (_OPERATIONS[op], left) if right == total and op is not Op.SUBTRACT else None
        case ir.If(ir.Binary(_, op, left, right), ir.Block((ir.Evaluate(ir.Assign(_, target, value)),)), None):
            if target == total and op in ORDERINGS and (left, right) in ((value, total), (total, value)):
                return ORDERINGS[op] if left == value else _OTHER_END[ORDERINGS[op]], value
    return None


def exact_value(expression: ir.Expr) -> ir.Expr:
    """The expression without the conversions of integers that keep every value."""
    match expression:
        case ir.Convert(Scalar(is_integer=True) as wide, ir.Expr(Scalar(is_integer=True) as narrow) as operand):
            if wide.minimum <= narrow.minimum and narrow.maximum <= wide.maximum:
                return exact_value(operand)
    return expression
