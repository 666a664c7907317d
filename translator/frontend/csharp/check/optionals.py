"""Lowers `T?` of a value type, an "optional", to the fields of the library's `Nullable<T>`.

    a + 1     becomes    a.hasValue ? {true, a.value + 1} : {}
    a ?? 0    becomes    a.hasValue ? a.value : 0

An operator or a conversion of `T` that is applied to optionals in this way is "lifted".
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import calls, conversions, expressions, names, operators, references
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps, all_inert
from translator.frontend.csharp.check.values import Value
from translator.frontend.csharp.resolver import optional
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.types import BOOL, VOID, StructType
from translator.support.codes.csharp import CSharpCode


def plain(type: cs.CsType) -> cs.CsType:
    return cs.optional_of(type) or type


def _lifted_parts(value: Value) -> tuple[ir.Expr, ir.Expr] | None:
    """The condition and the value of `condition ? {true, value} : {}`, which need no struct between them."""
    match value.expr:
        case ir.Select(_, condition, ir.MakeStruct(_, (ir.Literal(_, True), inner)), ir.Zero()):
            return (condition, inner) if cs.optional_of(value.type) and all_inert([value]) else None
    return None


def _hold(steps: Steps, value: Value, name: str, *, undisturbed: bool = True) -> Value:
    return value if undisturbed and _lifted_parts(value) else steps.hold(value, name, undisturbed=undisturbed)


def _field(held: Value, position: int) -> ir.Expr:
    assert isinstance(held.expr.type, StructType)
    if parts := _lifted_parts(held):
        return parts[position]
    return names.select_field(held.expr, held.expr.type.fields[position], held.span)


def has_value(held: Value) -> ir.Expr:
    return _field(held, 0)


def inside(held: Value) -> Value:
    """The value in an optional that is known to have one. Any other value is returned as it is."""
    inner = cs.optional_of(held.type)
    return Value(inner, _field(held, 1), held.span) if inner else held


def demanded(value: Value) -> Value:
    """Lowers `value.Value`, where .NET throws for null."""
    steps = Steps()
    held = steps.hold(value, "optional", undisturbed=True)
    check = ir.Assert(VOID, has_value(held), f"this `{value.type}` is null", True, span=value.span)
    steps.statements.append(ir.Evaluate(check, span=value.span))
    return steps.then(inside(held))


def wrapped(context: Context, value: Value) -> Value:
    type, span = optional(value.type), value.span
    return Value(
        type, ir.MakeStruct(context.lower(type, span), (build.literal(True, BOOL), value.expr), span=span), span
    )


def _joined(op: ir.Op, *conditions: ir.Expr) -> ir.Expr:
    return reduce(lambda left, right: build.binary(op, left, right, span=left.span), conditions)


def _all_present(held: list[Value]) -> ir.Expr:
    return _joined(ir.Op.AND_THEN, *[has_value(value) for value in held if cs.optional_of(value.type)])


def _or_null(context: Context, condition: ir.Expr, result: Value) -> Value:
    some = wrapped(context, result)
    return Value(some.type, ir.Select(some.expr.type, condition, some.expr, ir.Zero(some.expr.type)), result.span)


def lifted(context: Context, value: Value, operate: Callable[[Value], Value]) -> Value:
    """Applies a unary operator or a conversion to what an optional holds, and gives null for null."""
    steps = Steps()
    held = _hold(steps, value, "operand")
    return steps.then(_or_null(context, has_value(held), _liftable(operate(inside(held)))))


def _liftable(result: Value) -> Value:
    if cs.is_nullable(result.type) or cs.optional_of(result.type) or result.type is cs.VOID:
        message = f"an operator that gives `{result.type}` cannot be applied to a value that may be null"
        raise CSharpCode.NO_OPERATOR.refusal(result.span, message, "apply it to the `Value`")
    return result


def conversion(
    context: Context, value: Value, target: cs.CsType, find: conversions.Finder
) -> conversions.Conversion | None:
    """Converts to the optional `target`, if `find` has a conversion between the plain types."""
    source, inner = cs.optional_of(value.type), plain(target)
    if source is None:
        convert = find(context, value, inner)
        return convert and (lambda: wrapped(context, convert()))
    if find(context, conversions.of_type(source), inner) is None:
        return None
    return lambda: lifted(context, value, lambda held: conversions.explicit(context, held, inner))


def require_only_lifted(context: Context, name: str, operands: list[Value], span: Span) -> None:
    """Refuses an operator that its type also declares for optionals, since C# ranks those against the lifted ones."""
    for type in dict.fromkeys(plain(operand.type) for operand in operands):
        members = context.compilation.resolver.members(type, name, context.site)
        for method in calls.usable_methods(context, members):
            if any(cs.optional_of(parameter.type) for parameter in method.parameters):
                message = f"`{type}` declares `{name}` for a value that may be null, which device code does not support"
                raise CSharpCode.UNSUPPORTED.refusal(span, message, "call a static method instead")


def binary(context: Context, op: str, left: Value, right: Value, span: Span) -> Value | None:
    if not cs.optional_of(left.type) and not cs.optional_of(right.type):
        return None
    if op == "??":
        return coalesced(context, left, right, span) if cs.optional_of(left.type) else None
    require_only_lifted(context, f"operator {op}", [left, right], span)
    if op in ("&&", "||") or cs.is_nullable(left.type) or cs.is_nullable(right.type):
        raise operators.no_operator(op, [left, right], span)
    left, right = [
        conversions.implicit(context, side, other.type) if side.type is cs.UNTYPED else side
        for side, other in ((left, right), (right, left))
    ]
    tested = right if _is_null(left) else left if _is_null(right) else None
    if op in ("==", "!=") and tested and cs.optional_of(tested.type):
        is_set = has_value(tested)
        return Value(cs.BOOL, is_set if op == "!=" else build.negation(is_set), span)
    steps = Steps()
    # These operators also read what a null operand holds, and for `a?[i]` that must not be `a[i]`.
    is_three_valued = op in ("&", "|") and plain(left.type) is plain(right.type) is cs.BOOL
    hold = steps.hold if is_three_valued else partial(_hold, steps)
    # The operands are read before the operator runs, so only the right one can disturb the left.
    held = [hold(left, "left", undisturbed=all_inert([right])), hold(right, "right", undisturbed=True)]
    result = operators.binary(context, op, inside(held[0]), inside(held[1]), span)
    if op in ("==", "!=", "<", "<=", ">", ">="):
        result = Value(cs.BOOL, _compared(op, held, conversions.implicit(context, result, cs.BOOL).expr), span)
    elif is_three_valued:
        result = _three_valued(context, op, held, result)
    else:
        result = _or_null(context, _all_present(held), _liftable(result))
    return steps.then(result)


def _is_null(value: Value) -> bool:
    return isinstance(value.expr, ir.Zero) and cs.optional_of(value.type) is not None


def _compared(op: str, held: list[Value], comparison: ir.Expr) -> ir.Expr:
    """Null equals only null, and is neither below nor above anything."""
    flags = [has_value(value) for value in held if cs.optional_of(value.type)]
    both, either = partial(_joined, ir.Op.AND_THEN), partial(_joined, ir.Op.OR_ELSE)
    match op, flags:
        case "==", [first, second]:
            return both(_joined(ir.Op.EQUAL, first, second), either(build.negation(first), comparison))
        case "!=", [first, second]:
            return either(_joined(ir.Op.NOT_EQUAL, first, second), both(first, comparison))
        case "!=", [only]:
            return either(build.negation(only), comparison)
    return both(*flags, comparison)


def _three_valued(context: Context, op: str, held: list[Value], result: Value) -> Value:
    """`false & null` is false and `true | null` is true, whatever `result` takes the null to hold."""
    deciding = [inside(value).expr if op == "|" else build.negation(inside(value).expr) for value in held]
    is_decided = [
        _joined(ir.Op.AND_THEN, has_value(value), decides) if cs.optional_of(value.type) else decides
        for value, decides in zip(held, deciding, strict=True)
    ]
    return _or_null(context, _joined(ir.Op.OR_ELSE, _all_present(held), *is_decided), result)


def coalesced(context: Context, left: Value, right: Value, span: Span) -> Value:
    steps = Steps()
    held = _hold(steps, left, "optional")
    if conversions.converts(context, right, plain(left.type)):
        present = inside(held)
    elif conversions.converts(context, right, left.type):
        present = held
    else:
        present = conversions.implicit(context, inside(held), expressions.require_type(right).type)
    fallback = conversions.implicit(context, right, present.type).expr
    return steps.then(Value(present.type, ir.Select(fallback.type, has_value(held), present.expr, fallback), span))


def conditional_access(context: Context, node: syntax.ConditionalAccess) -> Value:
    """Lowers `a?.b` and `a?[i]`, on an optional or a reference."""
    steps, span = Steps(), node.span
    receiver = expressions.value(context, node.receiver)
    if not cs.optional_of(receiver.type) and not references.can_coalesce(receiver.type):
        message = f"`?` cannot be applied to `{receiver.type}`, which is never null in device code"
        raise CSharpCode.NO_OPERATOR.refusal(node.receiver.span, message, "remove the `?`")
    held = _hold(steps, receiver, "receiver")
    is_set = has_value(held) if cs.optional_of(held.type) else references.null_test(context, "!=", held, span).expr
    outer, context.present = context.present, inside(held).read()
    try:
        result = expressions.loose(context, node.rest)
    finally:
        context.present = outer
    if result.type is cs.VOID:
        guarded = Steps()
        guarded.run(result.expr)
        done = build.after(guarded.statements, build.literal(True, BOOL))
        return steps.then(Value(cs.VOID, _joined(ir.Op.AND_THEN, is_set, done), span))
    if not cs.takes_null(result.type):
        return steps.then(_or_null(context, is_set, result))
    chosen = ir.Select(result.expr.type, is_set, result.expr, ir.Zero(result.expr.type), span=span)
    return steps.then(Value(result.type, chosen, span))
