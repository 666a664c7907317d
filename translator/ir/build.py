"""Short ways to make well-typed nodes."""

from functools import reduce

from translator.ir import fold
from translator.ir import nodes as ir
from translator.ir.builtins import find_builtin
from translator.ir.source import NOWHERE, Span
from translator.ir.symbols import Number, Variable
from translator.ir.types import BOOL, FLOAT16, FLOAT32, FLOAT64, INT32, ArrayType, EnumType, Scalar, Type


def literal(value: Number, type: Scalar = INT32, span: Span = NOWHERE) -> ir.Literal:
    return ir.Literal(type, fold.convert(value, type), span=span)


def zero(type: Type, span: Span = NOWHERE) -> ir.Expr:
    return literal(0, type, span) if isinstance(type, Scalar) else ir.Zero(type, span=span)


def name(variable: Variable, span: Span = NOWHERE) -> ir.Name:
    return ir.Name(variable.type, variable, span=span)


def convert(value: ir.Expr, type: Type) -> ir.Expr:
    """`value` as `type`. A literal is converted at once, unless it would lose its name in an enum."""
    if value.type == type:
        return value
    if type is FLOAT16:
        # An integer that a float does not hold exactly is far beyond the largest half.
        return intrinsic("to_half", value if value.type is FLOAT64 else convert(value, FLOAT32), span=value.span)
    if isinstance(value, ir.Literal) and isinstance(type, Scalar) and not isinstance(value.type, EnumType):
        notation = value.notation if type.is_integer else ir.Notation.DECIMAL
        return ir.Literal(type, fold.convert(value.value, type), notation, span=value.span)
    if value.type is FLOAT16 and type in (FLOAT32, FLOAT64):
        return convert(intrinsic("to_float", value, span=value.span), type)
    return ir.Convert(type, value, span=value.span)


def binary(op: ir.Op, left: ir.Expr, right: ir.Expr, *, wraps: bool = True, span: Span = NOWHERE) -> ir.Binary:
    return ir.Binary(BOOL if op in ir.COMPARISONS else left.type, op, left, right, wraps, span=span)


def negation(condition: ir.Expr) -> ir.Expr:
    return ir.Unary(BOOL, ir.UnaryOp.NOT, condition, span=condition.span)


def element(array: ir.Expr, *indices: ir.Expr, span: Span = NOWHERE) -> ir.Element:
    assert isinstance(array.type, ArrayType)
    return ir.Element(array.type.element, array, indices, span=span)


def length(array: ir.Expr, span: Span = NOWHERE) -> ir.Expr:
    """The number of elements. `array` is evaluated once for each axis."""
    assert isinstance(array.type, ArrayType)
    extents: list[ir.Expr] = [ir.Extent(INT32, array, axis, span=span) for axis in range(array.type.rank)]
    return reduce(lambda left, right: binary(ir.Op.MULTIPLY, left, right, wraps=False, span=span), extents)


def assign(target: ir.Expr, value: ir.Expr, span: Span = NOWHERE) -> ir.Evaluate:
    return ir.Evaluate(ir.Assign(target.type, target, value, span=span), span=span)


def increment(target: ir.Expr, span: Span = NOWHERE) -> ir.Update:
    """`target++`, for a counter that cannot overflow."""
    type = target.type
    assert isinstance(type, Scalar)
    return ir.Update(type, target, ir.Op.ADD, literal(1, type), type, ir.Spelling.POSTFIX, wraps=False, span=span)


def intrinsic(builtin_name: str, *arguments: ir.Expr, span: Span = NOWHERE) -> ir.Intrinsic:
    builtin = find_builtin(builtin_name, tuple(argument.type for argument in arguments))
    return ir.Intrinsic(builtin.result, builtin, arguments, span=span)


def after(steps: list[ir.Stmt], value: ir.Expr) -> ir.Expr:
    """An expression that runs `steps` and then yields `value`."""
    return ir.Sequence(value.type, tuple(steps), value, span=value.span) if steps else value
