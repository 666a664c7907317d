"""Lowers `T.CreateChecked`, `T.CreateSaturating` and `T.CreateTruncating` to the least that the two types need.

int.CreateSaturating(someByte)    becomes    (int)someByte
byte.CreateSaturating(someInt)    becomes    (byte)min(max(someInt, 0), 255)
"""

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import conversions, literals, operators
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps
from translator.frontend.csharp.check.values import Value
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.types import VOID
from translator.support.codes.csharp import CSharpCode


def created(context: Context, name: str, value: Value, target: cs.CsType) -> Value:
    if cs.is_half(value.type):
        value = conversions.explicit(context, value, cs.FLOAT)
    if not cs.is_numeric(value.type):
        message = f"`{name}` of a `{value.type}` is not supported in device code"
        raise CSharpCode.UNSUPPORTED.refusal(value.span, message, "give it an integer or a floating-point number")
    if not isinstance(target, cs.Primitive):
        return conversions.explicit(context, value, target)  # A Half.
    steps, is_real = Steps(), value.type.scalar.is_float
    value = Value(value.type, value.expr, value.span)  # .NET converts even a constant as it does at run time.
    with context.checking(False):
        if target.scalar.is_integer and name == "CreateChecked":
            value = _checked(context, steps, value, target)
        elif target.scalar.is_integer and (is_real or name == "CreateSaturating"):
            value = _clamped(context, value, target)
        return steps.then(conversions.numeric(context, value, target))


def _limits(source: cs.Primitive, target: cs.Primitive) -> list[tuple[str, int]]:
    """The comparisons that tell whether an integer fits the target."""
    low, high = target.scalar.minimum, target.scalar.maximum
    return [(">=", low)] * (source.scalar.minimum < low) + [("<=", high)] * (source.scalar.maximum > high)


def _clamped(context: Context, value: Value, target: cs.Primitive) -> Value:
    assert isinstance(value.type, cs.Primitive)
    source = value.type
    if source.scalar.is_float:
        source = target if target.scalar.bits >= 32 else cs.INT  # A cast to one of these saturates.
    word = source if source.scalar.bits >= 32 else cs.INT
    for op, limit in _limits(source, target):
        operands = conversions.numeric(context, value, word).expr, build.literal(limit, word.scalar)
        value = Value(word, build.intrinsic("max" if op == ">=" else "min", *operands, span=value.span), value.span)
    return value


def _checked(context: Context, steps: Steps, value: Value, target: cs.Primitive) -> Value:
    """Adds the tests for which .NET throws. Only the interpreter makes them."""
    assert isinstance(value.type, cs.Primitive)
    span, type = value.span, value.type
    limits = _limits(type, target)
    if type.scalar.is_float:
        # The fraction is dropped first. No double lies just below the least `long`.
        low, type = target.scalar.minimum, cs.DOUBLE
        limits = [(">=", low) if target is cs.LONG else (">", low - 1), ("<", target.scalar.maximum + 1)]
    if isinstance(value.expr, ir.Literal) and all(_holds(value.expr.value, op, limit) for op, limit in limits):
        return value
    value = steps.hold(value, "value", undisturbed=True) if limits else value
    for op, limit in limits:
        fits = operators.binary(context, op, value, literals.constant(limit, type, span), span).expr
        check = ir.Assert(VOID, fits, f"the value does not fit in `{target}`", True, span=span)
        steps.statements.append(ir.Evaluate(check, span=span))
    return value


def _holds(number: float, op: str, limit: int) -> bool:
    return {">=": number >= limit, ">": number > limit, "<=": number <= limit, "<": number < limit}[op]
