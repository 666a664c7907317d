"""Lowers the `Equals` and `CompareTo` that tuples, enums and plain structs have without declaring them.

p.Equals(q)    becomes    p.X.Equals(q.X) && p.Y.Equals(q.Y)
"""

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import calls, conversions, expressions, literals, names, operators, tuples
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps, all_inert
from translator.frontend.csharp.check.values import Argument, MethodGroup, Value
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.support.codes.csharp import CSharpCode


def is_built_in(type: cs.CsType, name: str) -> bool:
    if isinstance(type, cs.TupleOf) or cs.is_enum(type):
        return name in ("Equals", "CompareTo")
    return name == "Equals" and isinstance(type, cs.Named) and type.definition.kind == "struct"


def require_equatable(type: cs.CsType, span: Span) -> None:
    """Refuses a type with its own `Equals` but no `IEquatable<T>`, since .NET's library would not call it."""
    inner = cs.optional_of(type)
    if cs.is_inline_array(type) or (isinstance(inner, cs.Named) and _has_own_equals(inner)):
        message = f"`Equals` of `{type}` is not supported in device code"
        raise CSharpCode.UNSUPPORTED.refusal(span, message, "compare the values that it holds")
    if not isinstance(type, cs.Named) or not _has_own_equals(type):
        return
    bases = [getattr(base, "name", "") for part, _ in type.definition.parts for base in part.bases]
    if "IEquatable" not in bases and not type.definition.has_modifier("record"):
        message = f"`{type}` has its own `Equals`, but does not implement `IEquatable<{type}>`"
        raise CSharpCode.UNSUPPORTED.refusal(span, message, f"add `: IEquatable<{type}>` to it")


def _has_own_equals(type: cs.Named) -> bool:
    return not type.definition.is_library and "Equals" in type.definition.members


def call(context: Context, receiver: Value, name: str, written: syntax.Expression, span: Span) -> Value:
    other = expressions.value(context, written)
    # With any other type, C# would call the overload that takes an object.
    if other.type != receiver.type:
        message = f"`{name}` of `{receiver.type}` is given `{other.type}`"
        raise CSharpCode.BAD_ARGUMENTS.refusal(other.span, message, "give it a value of the same type")
    steps = Steps()
    if isinstance(receiver.type, cs.TupleOf):
        receiver = calls.hold_receiver(steps, receiver, undisturbed=all_inert([other]))
    else:
        receiver = steps.hold(receiver, "own", undisturbed=all_inert([other]))
    return steps.then(_compared(context, receiver, name, steps.hold(other, "other", undisturbed=True), span))


def _compared(context: Context, own: Value, name: str, other: Value, span: Span) -> Value:
    type = own.type
    if cs.is_enum(type):
        underlying = context.compilation.lowering.underlying(type)
        own, other = [conversions.numeric(context, side, underlying) for side in (own, other)]
    if name == "Equals":
        require_equatable(type, span)
    members = context.compilation.resolver.members(own.type, name, context.site)
    if members or not is_built_in(own.type, name):
        result = calls.call_group(context, MethodGroup(name, members, own, (), span), [Argument(other)], span)
        return Value(result.type, result.expr, span)
    pairs = zip(_parts(context, own), _parts(context, other), strict=True)
    results = [_compared(context, first, name, second, span) for first, second in pairs]
    *earlier, result = results or [literals.constant(True, cs.BOOL, span)]
    for part in reversed(earlier):
        if name == "Equals":
            result = operators.binary(context, "&&", part, result, span)
        else:
            result = _or_else(context, part, result)
    return Value(result.type, result.expr, span)


def _parts(context: Context, value: Value) -> list[Value]:
    if not isinstance(value.type, cs.Named):
        return tuples.elements_of(value)
    members = context.compilation.lowering.stored_members(value.type)
    return [names.stored_member(context, member, value, value.span).read() for member in members]


def _or_else(context: Context, order: Value, tie_break: Value) -> Value:
    steps = Steps()
    order = steps.hold(order, "order")
    is_decided = operators.binary(context, "!=", order, literals.constant(0, cs.INT, order.span), order.span)
    chosen = ir.Select(order.expr.type, is_decided.expr, order.expr, tie_break.expr, span=order.span)
    return steps.then(Value(cs.INT, chosen, order.span))
