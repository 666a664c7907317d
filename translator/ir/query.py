"""Small questions about a node that many stages ask."""

from collections.abc import Sequence

from translator.ir import fold
from translator.ir import nodes as ir
from translator.ir.types import Scalar, Type
from translator.ir.walk import children


def is_integer(type: Type) -> bool:
    return isinstance(type, Scalar) and type.is_integer


def is_remark(statement: ir.Stmt) -> bool:
    """Whether it is a comment or a blank line, which does nothing when it runs."""
    return isinstance(statement, ir.Comment | ir.BlankLine)


def last_real(statements: Sequence[ir.Stmt]) -> int:
    """The position of the last statement that is no remark, or -1."""
    return next((at for at in reversed(range(len(statements))) if not is_remark(statements[at])), -1)


def conjuncts(condition: ir.Expr) -> list[ir.Expr]:
    """The parts of `a && b && c`."""
    if isinstance(condition, ir.Binary) and condition.op is ir.Op.AND_THEN:
        return conjuncts(condition.left) + conjuncts(condition.right)
    return [condition]


def is_self_assignment(statement: ir.Node) -> bool:
    """Whether it is `x = x;`."""
    match statement:
        case ir.Evaluate(ir.Assign(_, ir.Name(_, target), ir.Name(_, source))):
            return target is source
    return False


def without_conversions(expression: ir.Expr) -> ir.Expr:
    """The operand beneath any conversions. Its value may differ from the expression's."""
    while isinstance(expression, ir.Convert):
        expression = expression.operand
    return expression


def without_widening(expression: ir.Expr) -> ir.Expr:
    """The 32-bit integer beneath a conversion to int64, which has the same value."""
    match expression:
        case ir.Convert(Scalar(is_signed=True, bits=64), ir.Expr(Scalar(is_integer=True, bits=32)) as operand):
            return operand
    return expression


def allocated_shape(allocation: ir.Allocate) -> list[int]:
    """The length of each axis, or 0 where it is not a constant."""
    return [int(fold.constant_value(extent) or 0) for extent in allocation.extents]


def direct_operands(node: ir.Node) -> list[ir.Expr]:
    return [child for child in children(node) if isinstance(child, ir.Expr)]
