"""Lowers patterns, `is` and switch expressions to comparisons. The value that a pattern tests is its "subject".

x switch { > 0 and < 9 => a, _ => b }    becomes    x > 0 && x < 9 ? a : b
"""

import math
from dataclasses import replace

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import conversions, expressions, literals, names, operators, tuples
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps
from translator.frontend.csharp.check.values import NOTHING, Retyping, Value
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.support.codes.csharp import CSharpCode


def subject_of(steps: Steps, value: Value, *, has_guards: bool) -> Value:
    """Evaluates the subject once for all patterns. If there are `when` guards it is copied, as one might change it."""
    if value.parts:
        parts = [subject_of(steps, expressions.require_type(part), has_guards=True) for part in value.parts]
        held = ir.MakeStruct(value.expr.type, tuple(part.expr for part in parts))
        return Value(value.type, held, value.span, parts=parts)
    return steps.hold(value, "subject", undisturbed=not has_guards)


def test(context: Context, subject: Value, pattern: syntax.Pattern, guard: syntax.Expression | None = None) -> Value:
    matched = _test(context, subject, pattern)
    return _all_of(context, [matched, expressions.typed(context, guard, cs.BOOL)], pattern.span) if guard else matched


def _all_of(context: Context, tests: list[Value], span: Span) -> Value:
    result, *others = [test for test in tests if test.constant is not True] or [literals.constant(True, cs.BOOL, span)]
    for other in others:
        result = operators.binary(context, "&&", result, other, span)
    return result


def _test(context: Context, subject: Value, pattern: syntax.Pattern) -> Value:
    span, steps = pattern.span, Steps()
    match pattern:
        case syntax.ComparisonPattern():
            return _comparison(context, subject, pattern)
        case syntax.NotPattern():
            denied = _test(context, subject, pattern.inner).expr
            if isinstance(denied, ir.Binary) and denied.op is ir.Op.EQUAL:
                return Value(cs.BOOL, replace(denied, op=ir.Op.NOT_EQUAL), span)
            return Value(cs.BOOL, build.negation(denied), span)
        case syntax.BinaryPattern():
            left, right = _test(context, subject, pattern.left), _test(context, subject, pattern.right)
            return operators.binary(context, "&&" if pattern.op == "and" else "||", left, right, span)
        case syntax.TuplePattern():
            parts = tuples.parts_of(context, steps, subject, len(pattern.items), undisturbed=True)
            tests = [_test(context, part, item) for part, item in zip(parts, pattern.items, strict=True)]
            return steps.then(_all_of(context, tests, span))
        case syntax.PropertyPattern():
            tests = [_is_not_null(context, subject, span)]
            for name, inner in pattern.members:
                member = expressions.as_value(context, names.member_of(context, subject, name, span, span), span)
                steps = Steps()
                tests.append(steps.then(_test(context, steps.hold(member, name, undisturbed=True), inner)))
            return _all_of(context, tests, span)
    assert isinstance(pattern, syntax.VariablePattern)
    type = pattern.type and context.resolve_unless_var(pattern.type)
    if type and type != subject.type:
        message = f"testing `{subject.type}` for the type `{type}` is not supported in device code"
        help = "types are fixed at translation time; remove the `is` or the case"
        raise CSharpCode.UNSUPPORTED.refusal(span, message, help)
    if pattern.name != "_":
        variable = context.declare_in_expression(pattern.name, subject.type, span)
        steps.statements.append(build.assign(variable.expr, subject.expr, span))
    return steps.then(_is_not_null(context, subject, span) if type else literals.constant(True, cs.BOOL, span))


def _is_not_null(context: Context, subject: Value, span: Span) -> Value:
    if not cs.is_nullable(subject.type):
        return literals.constant(True, cs.BOOL, span)
    return operators.binary(context, "!=", subject, expressions.bind_null(context, span), span)


def constant_of(context: Context, written: syntax.Expression, type: cs.CsType) -> Value:
    value = expressions.typed(context, written, type)
    if value.constant is None and not (cs.is_nullable(type) and isinstance(value.expr, ir.Zero)):
        message = f"{quoted(written.span)} is not a constant"
        raise CSharpCode.NOT_CONSTANT.refusal(written.span, message, "compare with `if`")
    return value


def _comparison(context: Context, subject: Value, pattern: syntax.ComparisonPattern) -> Value:
    value = constant_of(context, pattern.value, subject.type)
    if value.constant is None:
        value = expressions.bind_null(context, pattern.span)
    if isinstance(value.constant, float) and math.isnan(value.constant):
        return Value(cs.BOOL, build.intrinsic("isnan", subject.expr, span=pattern.span), pattern.span)
    result = operators.binary(context, pattern.op, subject, value, pattern.span)
    return Value(cs.BOOL, result.expr, pattern.span)


def is_expression(context: Context, node: syntax.IsExpression) -> Value:
    steps = Steps()
    subject = subject_of(steps, expressions.value(context, node.operand), has_guards=False)
    return steps.then(Value(cs.BOOL, test(context, subject, node.pattern).expr, node.span))


def switch_expression(context: Context, node: syntax.SwitchExpression) -> Value:
    steps, span = Steps(), node.span
    has_guards = any(arm.guard for arm in node.arms)
    subject = subject_of(steps, expressions.value(context, node.operand), has_guards=has_guards)
    conditions, arms = [], []
    for arm in node.arms:
        with context.nested_scope():
            conditions.append(test(context, subject, arm.pattern, arm.guard))
            arms.append(expressions.loose(context, arm.value))

    def as_type(type: cs.CsType) -> Value:
        unmatched = expressions.thrown(context, "no arm of the switch expression matches", span, is_fault=True)
        result = conversions.implicit(context, unmatched, type).expr
        for condition, arm in reversed(list(zip(conditions, arms, strict=True))):
            chosen = conversions.implicit(context, arm, type).expr
            if condition.constant is True:
                result = chosen
            else:
                result = ir.Select(chosen.type, condition.expr, chosen, result, span=condition.span)
        return steps.then(Value(type, result, span))

    def accepts(type: cs.CsType) -> bool:
        return all(conversions.converts(context, arm, type) for arm in arms)

    natural = conversions.best_common_type(context, arms)
    result = as_type(natural) if natural and accepts(natural) else Value(cs.UNTYPED, NOTHING, span)
    result.retyping = Retyping(accepts, as_type)
    return result
