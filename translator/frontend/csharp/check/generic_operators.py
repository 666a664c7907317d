"""Lowers the operators of `INumber<T>` and its kin where they differ from those of the type that `T` stands for.

    a + b, for two values of a `T` that is `byte`    becomes    (byte)(a + b), where plain bytes would give an int
    -a, for a `T` that is `uint`                     becomes    0u - a, where a plain `uint` would give a long

Only the spelling of an operand's type tells the two apart. If that is not known, the code is refused.
"""

import re

from translator.frontend.csharp import constraints
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import conversions, literals, operators
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.spelling import ARITHMETIC, written_type
from translator.frontend.csharp.check.values import Value
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir.source import Span
from translator.support.codes.csharp import CSharpCode

_GENERIC_MATHS = re.compile(r"\bI(?:Number|Binary|Signed|Unsigned|\w+Operators)\w*\s*<")
_MAY_OVERFLOW = ("+", "-", "*")


def binary(
    context: Context, op: str, sides: tuple[syntax.Expression, syntax.Expression], left: Value, right: Value, span: Span
) -> Value | None:
    """Returns None if the operator of the operands' own types is the right one."""
    if op not in ARITHMETIC:
        return None
    is_shift = op in operators.SHIFTS
    if not is_shift:
        left = _converted(context, op, left, right, sides[1], [left, right])
        right = _converted(context, op, right, left, sides[0], [left, right])
    type = _plain(left)
    if not cs.is_numeric(type) or not (is_shift or _plain(right) == type):
        return None
    context.number_operands.update(sides)
    if not _is_narrow(type) or not _is_generic(context, sides[:1] if is_shift else sides, left):
        return None
    assert isinstance(type, cs.Primitive)
    left = _at_run_time(left)
    with context.checking(context.is_checked if op in _MAY_OVERFLOW else False):
        if is_shift:
            # The count is taken modulo the width of `T`, and `>>>` brings in zeros at the top of `T`.
            bits = type.scalar.bits
            right = operators.binary(context, "&", right, literals.constant(bits - 1, cs.INT, span), span)
            left = conversions.numeric(context, left, cs.BYTE if bits == 8 else cs.USHORT) if op == ">>>" else left
        return conversions.numeric(context, operators.binary(context, op, left, right, span), type)


def unary(context: Context, node: syntax.Unary, operand: Value) -> Value | None:
    type, span = _plain(operand), node.span
    is_unsigned_negation = node.op == "-" and type in (cs.UINT, cs.ULONG)
    if not (_is_narrow(type) or is_unsigned_negation) or not _is_generic(context, (node.operand,), operand):
        return None
    assert isinstance(type, cs.Primitive)
    operand = _at_run_time(operand)
    if is_unsigned_negation:
        return operators.binary(context, "-", literals.constant(0, type, span), operand, span)
    with context.checking(context.is_checked if node.op in _MAY_OVERFLOW else False):
        return conversions.numeric(context, operators.unary_on_value(context, node.op, operand, span), type)


def _converted(
    context: Context, op: str, value: Value, other: Value, other_side: syntax.Expression, operands: list[Value]
) -> Value:
    """A struct beside a `T` is converted to `T`, unless an operator of its own fits."""
    is_candidate = _is_users_type(_plain(value)) and _is_narrow(_plain(other))
    if not is_candidate or not conversions.converts(context, value, other.type):
        return value
    if operators.user_defined(context, op, operands, value.span) or not _is_generic(context, (other_side,), other):
        return value
    return conversions.implicit(context, value, other.type)


def _is_users_type(type: cs.CsType | None) -> bool:
    return isinstance(type, cs.Named) and not type.definition.is_library


def _plain(value: Value) -> cs.CsType:
    return cs.optional_of(value.type) or value.type


def _is_narrow(type: cs.CsType) -> bool:
    return cs.is_integral(type) and type.scalar.bits < 32


def _at_run_time(value: Value) -> Value:
    """`T.MaxValue` is no constant in C#, so it may overflow."""
    return Value(value.type, value.expr, value.span)


def _is_generic(context: Context, sides: tuple[syntax.Expression, ...], value: Value) -> bool:
    """Whether operands of the type of `value` are spelt with a type parameter."""
    if context.site.source.is_library or _plain(value) not in context.site.variable_types():
        return False
    resolver, spelt = context.compilation.resolver, filter(None, (written_type(context, side) for side in sides))
    # A number that is spelt as a struct has been converted since, and so tells nothing.
    telling = (each for each in spelt if not _is_users_type(constraints.declared_type(resolver, each, context.site)))
    written = next(telling, None)
    inner = written.inner if isinstance(written, syntax.NullableType) else written
    if inner and not context.site.parameter_named(inner):
        return False
    if inner and not cs.optional_of(value.type):
        return True
    # The constraints of a partial type may be written in any one of its files.
    parts = [part for owner in context.site.owners() for part, _ in owner.definition.parts]
    if not any(
        _GENERIC_MATHS.search(each.text) for each in {context.site.source, *(part.span.source for part in parts)}
    ):
        return False
    message = f"the result depends on whether {quoted(value.span)} is a `{_plain(value)}` or a type parameter"
    raise CSharpCode.UNSUPPORTED.refusal(
        value.span, message, "store it in a local whose type is written out, with no `?`"
    )
