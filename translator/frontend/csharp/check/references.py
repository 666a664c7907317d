"""Lowers what is done to references themselves: comparing them, `??` and `??=`. None calls a user's `operator ==`."""

from __future__ import annotations

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import conversions, expressions
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps
from translator.frontend.csharp.check.values import Value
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
