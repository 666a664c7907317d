"""Lowers what is done to references themselves: comparing them, `??` and `??=`. None calls a user's `operator ==`."""

from __future__ import annotations

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import conversions, expressions
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps
from translator.frontend.csharp.check.values import Value
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.types import ArrayType, PointerType
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError


def same(context: Context, op: str, left: Value, right: Value, span: Span) -> Value:
    """Compares two references by their addresses. `op` is `==` or `!=`."""
    type = right.type if left.type is cs.UNTYPED else left.type
    first, second = [_address(conversions.implicit(context, operand, type).expr) for operand in (left, right)]
    return Value(cs.BOOL, build.binary(ir.Op(op), first, second, span=span), span)


def null_test(context: Context, op: str, value: Value, span: Span) -> Value:
    return same(context, op, value, expressions.bind_null(context, span), span)


def is_cast_to_object(node: syntax.Expression) -> bool:
    return _uncast(node) is not node


def _uncast(node: syntax.Expression) -> syntax.Expression:
    match node:
        case syntax.Cast(_, syntax.KeywordType(_, "object"), operand):
            return operand
        case syntax.Parenthesized(_, inner) if is_cast_to_object(inner):
            return _uncast(inner)
    return node


def same_objects(context: Context, op: str, written: list[syntax.Expression], span: Span) -> Value:
    """Lowers `(object)a == b` and `ReferenceEquals(a, b)`, the older ways to get round an `operator ==`."""
    left, right = [expressions.loose(context, _uncast(operand)) for operand in written]
    types = [value.type for value in (left, right) if value.type is not cs.UNTYPED]
    # A string, and one of the library's immutable classes, has no identity on the device.
    if not types or not all(map(can_coalesce, types)) or types == [cs.STRING] * 2:
        message = "as `object`, device code can compare only arrays and objects of classes"
        raise CSharpCode.UNSUPPORTED.refusal(span, message, "compare the values with `==` or `Equals`")
    return same(context, op, left, right, span)


def _address(reference: ir.Expr) -> ir.Expr:
    if not isinstance(reference.type, ArrayType):
        return reference
    pointer = PointerType(reference.type.element)
    if isinstance(reference, ir.Zero):
        return ir.Zero(pointer)
    return ir.DataPointer(pointer, reference, span=reference.span)


def can_coalesce(type: cs.CsType) -> bool:
    return cs.is_nullable(type) and not cs.is_stack_only(type) and not isinstance(type, cs.PointerTo)


def coalesced(context: Context, left: Value, right: Value, span: Span) -> Value:
    steps = Steps()
    held, fallback = steps.hold(left, "value", undisturbed=True), conversions.implicit(context, right, left.type).expr
    is_set = null_test(context, "!=", held, span).expr
    return steps.then(Value(left.type, ir.Select(fallback.type, is_set, held.expr, fallback, span=span), span))


def inherited_operator(op: str, type: cs.CsType, base: cs.Named, span: Span) -> TranslationError:
    message = f"C# calls the `operator {op}` of `{base}` here, and on the device a `{type}` cannot stand for a `{base}`"
    return CSharpCode.UNSUPPORTED.refusal(span, message, "compare the fields, or test for null with `is null`")
