"""Lowers a struct marked `[InlineArray(n)]`, whose one field is repeated n times. It is used through a span of them.

buffer[i]    becomes    buffer.element[i], given `[InlineArray(4)] struct Four { float element; }`
"""

from __future__ import annotations

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import conversions
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps
from translator.frontend.csharp.check.values import Access, Value
from translator.frontend.csharp.refusals import quoted
from translator.ir import nodes as ir
from translator.ir.types import StructType
from translator.support.codes.csharp import CSharpCode


def _element_type(context: Context, buffer: Value) -> cs.CsType:
    assert isinstance(buffer.type, cs.Named)
    lowering = context.compilation.lowering
    lowering.struct(buffer.type, buffer.span)
    return lowering.member_type(lowering.stored_members(buffer.type)[0])


def as_span(context: Context, steps: Steps, buffer: Value) -> Value:
    """The elements, where they lie. Those of a value that is not a variable are first stored by `steps`."""
    flavour = cs.Flavour.SPAN if buffer.access is Access.WRITABLE else cs.Flavour.READ_ONLY_SPAN
    if buffer.access is Access.VALUE or not ir.is_place(buffer.expr):
        buffer = steps.variable(buffer, "buffer")
    assert isinstance(buffer.expr.type, StructType)
    [field] = buffer.expr.type.fields
    elements = ir.Member(field.type, buffer.expr, field, span=buffer.span)
    return Value(cs.ArrayOf(_element_type(context, buffer), 1, flavour), elements, buffer.span)


def require_variable(buffer: Value, *, is_written: bool = False) -> None:
    if buffer.access is Access.VALUE or (is_written and buffer.access is not Access.WRITABLE):
        message = f"{quoted(buffer.span)} is not a {'writable ' * is_written}variable, so no such span can refer to it"
        raise CSharpCode.NOT_ASSIGNABLE.refusal(buffer.span, message, "store it in a local first")


def conversion(context: Context, buffer: Value, target: cs.ArrayOf) -> conversions.Conversion | None:
    def convert() -> Value:
        require_variable(buffer, is_written=target.flavour is cs.Flavour.SPAN)
        return Value(target, as_span(context, Steps(), buffer).expr, buffer.span)

    return convert if target.is_span and target.element == _element_type(context, buffer) else None
