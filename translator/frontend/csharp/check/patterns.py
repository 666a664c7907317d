"""Lowers patterns, `is` and switch expressions to comparisons. The value that a pattern tests is its "subject".

x switch { > 0 and < 9 => a, _ => b }    becomes    x > 0 && x < 9 ? a : b
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import (
    conversions,
    coverage,
    effects,
    expressions,
    literals,
    names,
    operators,
    optionals,
    references,
    tuples,
    type_parameters,
)
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.coverage import Domain, Matched, Ranges
from translator.frontend.csharp.check.steps import Steps
from translator.frontend.csharp.check.values import NOTHING, Retyping, Value
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.support.codes.csharp import CSharpCode


@dataclass(eq=False, slots=True)
class Subject:
    """The value of one `is` or `switch`, with what its patterns so far have left unmatched and have read of it."""

    value: Value
    may_be_copied: bool
    """.NET may test a copy, even of a local."""
    domain: Domain
    unmatched: Ranges
    reads: list[tuple[str, ir.Expr]] = field(default_factory=list)


class Test(NamedTuple):
    condition: Value
    matched: Matched


def subject_of(steps: Steps, value: Value, *, has_guards: bool) -> Subject:
    """Evaluates the subject once for all patterns. If there are `when` guards it is copied, as one might change it."""
    domain = Domain(value.expr.type)
    return Subject(_held(steps, value, has_guards=has_guards), has_guards, domain, domain.whole)


def _held(steps: Steps, value: Value, *, has_guards: bool) -> Value:
    if value.parts:
        parts = [_held(steps, expressions.require_type(part), has_guards=True) for part in value.parts]
        held = ir.MakeStruct(value.expr.type, tuple(part.expr for part in parts))
        return Value(value.type, held, value.span, parts=parts)
    # .NET runs a getter on a local or a parameter itself, and on a copy of anything else.
    if isinstance(value.expr, ir.Name) and not value.expr.variable.by_reference and not has_guards:
        return value
    return steps.hold(value, "subject", undisturbed=not has_guards)


def test(context: Context, subject: Subject, pattern: syntax.Pattern, guard: syntax.Expression | None = None) -> Value:
    condition, matched = _test(context, subject, subject.value, subject.domain, pattern)
    is_generic = type_parameters.may_be_parameter(context, subject.value.type)
    if not coverage.intersection(matched.possibly, subject.unmatched) and not is_generic:
        reason = "the patterns before it match all that it does" if matched.possibly else "no value passes it"
        help = "move it up, or remove it" if matched.possibly else "check its bounds, and its `and` and `or`"
        raise CSharpCode.BAD_PATTERN.refusal(pattern.span, f"{quoted(pattern.span)} can never match: {reason}", help)
    if guard:
        return _all_of(context, [condition, expressions.typed(context, guard, cs.BOOL)], pattern.span)
    subject.unmatched = coverage.intersection(subject.unmatched, subject.domain.without(matched.certainly))
    return condition


def _all_of(context: Context, tests: list[Value], span: Span) -> Value:
    result, *others = [test for test in tests if test.constant is not True] or [literals.constant(True, cs.BOOL, span)]
    for other in others:
        result = operators.binary(context, "&&", result, other, span)
    return result


def _test(context: Context, subject: Subject, value: Value, domain: Domain, pattern: syntax.Pattern) -> Test:
    """Tests `value`, which is the subject or a part of it."""
    span = pattern.span
    if cs.optional_of(value.type) and (found := _test_optional(context, subject, value, domain, pattern)):
        return found
    match pattern:
        case syntax.ComparisonPattern(_, "==", syntax.Identifier() | syntax.MemberAccess() as written) if isinstance(
            named := expressions.bind(context, written), cs.CsType
        ):
            _require_own_type(value, named, span)
            return _exists(context, value, domain, span)
        case syntax.ComparisonPattern():
            return _comparison(context, value, domain, pattern)
        case syntax.NotPattern():
            inner, matched = _test(context, subject, value, domain, pattern.inner)
            denied = inner.expr
            negation = build.negation(denied)
            if isinstance(denied, ir.Binary) and denied.op is ir.Op.EQUAL:
                negation = replace(denied, op=ir.Op.NOT_EQUAL)
            return Test(Value(cs.BOOL, negation, span), domain.negated(matched))
        case syntax.BinaryPattern():
            left, right = [_test(context, subject, value, domain, side) for side in (pattern.left, pattern.right)]
            op, combine = ("&&", coverage.both) if pattern.op == "and" else ("||", domain.either)
            condition = operators.binary(context, op, left.condition, right.condition, span)
            return Test(condition, combine(left.matched, right.matched))
        case syntax.TuplePattern():
            steps = Steps()
            parts = tuples.parts_of(context, steps, value, len(pattern.items), undisturbed=True)
            if not tuples.size_of(value):
                _note_read(context, subject, "Deconstruct", steps.then(value).expr, pattern)
            pairs = zip(parts, pattern.items, strict=True)
            tests = [_test(context, subject, part, Domain(part.expr.type), item) for part, item in pairs]
            inside = steps.then(_all_of(context, [test.condition for test in tests], span))
            return _by_parts(context, value, domain, [inside], list(zip(parts, tests, strict=True)), span)
        case syntax.PropertyPattern():
            conditions, tested = [], []
            for name, item in pattern.members:
                member = expressions.as_value(context, names.member_of(context, value, name, span, span), span)
                _note_read(context, subject, name, member.expr, item)
                steps = Steps()
                test = _test(
                    context, subject, steps.hold(member, name, undisturbed=True), Domain(member.expr.type), item
                )
                conditions.append(steps.then(test.condition))
                tested.append((member, test))
            return _by_parts(context, value, domain, conditions, tested, span)
    assert isinstance(pattern, syntax.VariablePattern)
    type, steps = pattern.type and context.resolve_unless_var(pattern.type), Steps()
    if type:
        _require_own_type(value, type, span)
    if pattern.name != "_":
        variable = context.declare_in_expression(pattern.name, value.type, span)
        context.scope.written_types[pattern.name] = pattern.type if type else None
        steps.statements.append(build.assign(variable.expr, value.expr, span))
    exists = _exists(context, value, domain, span) if type else _always(domain, span)
    return Test(steps.then(exists.condition), exists.matched)


def _test_optional(
    context: Context, subject: Subject, value: Value, domain: Domain, pattern: syntax.Pattern
) -> Test | None:
    """Tests a `T?` for null, or tests the value in it. Returns None for a pattern that treats it as any other value."""
    span, inner = pattern.span, optionals.inside(value)
    if _is_null_pattern(pattern):
        return Test(Value(cs.BOOL, build.negation(optionals.has_value(value)), span), domain.compared("==", None))
    if isinstance(pattern, syntax.NotPattern) and _is_null_pattern(pattern.inner):
        return _exists(context, value, domain, span)
    if isinstance(pattern, syntax.BinaryPattern) and pattern.op == "and" and _narrows(context, pattern.left):
        left = _test(context, subject, value, domain, pattern.left)
        right = _test(context, subject, inner, Domain(inner.expr.type), pattern.right)
        matched = _by_parts(context, value, domain, [], [(inner, right)], span).matched
        return Test(_all_of(context, [left.condition, right.condition], span), coverage.both(left.matched, matched))
    if isinstance(pattern, syntax.BinaryPattern) or not _narrows(context, pattern):
        return None
    test = _test(context, subject, inner, Domain(inner.expr.type), pattern)
    return _by_parts(context, value, domain, [test.condition], [(inner, test)], span)


def _is_null_pattern(pattern: syntax.Pattern) -> bool:
    return isinstance(pattern, syntax.ComparisonPattern) and pattern.op == "==" and pattern.value.span.text == "null"


def _narrows(context: Context, pattern: syntax.Pattern) -> bool:
    """Whether C# takes a `T?` that matches the pattern for a `T`."""
    match pattern:
        case syntax.BinaryPattern():
            return (any if pattern.op == "and" else all)(_narrows(context, p) for p in (pattern.left, pattern.right))
        case syntax.VariablePattern():
            return bool(pattern.type and context.resolve_unless_var(pattern.type))
    return not isinstance(pattern, syntax.NotPattern) and not _is_null_pattern(pattern)


def _require_own_type(value: Value, type: cs.CsType, span: Span) -> None:
    if type != value.type:
        message = f"testing `{value.type}` for the type `{type}` is not supported in device code"
        help = "types are fixed at translation time; remove the `is` or the case"
        raise CSharpCode.UNSUPPORTED.refusal(span, message, help)


def _always(domain: Domain, span: Span) -> Test:
    return Test(literals.constant(True, cs.BOOL, span), domain.everything)


def _exists(context: Context, value: Value, domain: Domain, span: Span) -> Test:
    if not cs.takes_null(value.type) or cs.is_stack_only(value.type):
        return _always(domain, span)
    if cs.optional_of(value.type):
        condition = Value(cs.BOOL, optionals.has_value(value), span)
    else:
        condition = references.null_test(context, "!=", value, span)
    return Test(condition, domain.negated(domain.compared("==", None)))


def _by_parts(
    context: Context, value: Value, domain: Domain, conditions: list[Value], parts: list[tuple[Value, Test]], span: Span
) -> Test:
    """The test of a positional or a property pattern, which no null passes."""
    exists, (possibly, certainly) = _exists(context, value, domain, span)
    if not all(test.matched.possibly for _, test in parts):
        possibly = []
    if any(Domain(part.expr.type).without(test.matched.certainly) for part, test in parts):
        certainly = []
    return Test(_all_of(context, [exists, *conditions], span), Matched(possibly, certainly))


def _note_read(context: Context, subject: Subject, name: str, read: ir.Expr, pattern: syntax.Pattern) -> None:
    """Refuses a getter with side effects, unless it is plain when .NET would run it.

    .NET reads each member at most once for all the patterns, may skip one, and often reads from a copy.
    """
    is_unneeded = isinstance(pattern, syntax.VariablePattern) and pattern.name == "_"
    is_plain = not (subject.reads or subject.may_be_copied or is_unneeded)
    subject.reads.append((name, read))
    for member, code in () if is_plain else (subject.reads[0], subject.reads[-1]):
        if effects.has_effects(context.compilation, code):
            message = f"`{member}` has side effects, and C# does not say how often a pattern like this one runs it"
            raise CSharpCode.UNSUPPORTED.refusal(pattern.span, message, "store its result in a local, and test that")


def require_not_discard(pattern: syntax.Pattern) -> None:
    if pattern.span.text == "_":
        message = "`_` cannot stand alone after `is` or `case`"
        raise CSharpCode.BAD_PATTERN.refusal(pattern.span, message, "write `var _`, or `default:` in a switch")


def require_certain_variables(pattern: syntax.Pattern, *, is_uncertain: bool = False) -> None:
    """Refuses a variable under `or` or `not`, where a match would not assign it."""
    match pattern:
        case syntax.VariablePattern(span, _, name) if name != "_" and is_uncertain:
            message = f"`{name}` cannot be declared under `or` or `not`"
            raise CSharpCode.BAD_PATTERN.refusal(span, message, "write `_`, or declare it with `and` outside them")
        case syntax.NotPattern():
            parts, is_uncertain = [pattern.inner], True
        case syntax.BinaryPattern():
            parts, is_uncertain = [pattern.left, pattern.right], is_uncertain or pattern.op == "or"
        case syntax.TuplePattern():
            parts = pattern.items
        case syntax.PropertyPattern():
            parts = [inner for _, inner in pattern.members]
        case _:
            parts = []
    for part in parts:
        require_certain_variables(part, is_uncertain=is_uncertain)


def constant_of(context: Context, written: syntax.Expression, type: cs.CsType) -> Value:
    value = expressions.typed(context, written, type)
    if value.constant is None and not (cs.is_nullable(type) and isinstance(value.expr, ir.Zero)):
        message = f"{quoted(written.span)} is not a constant"
        raise CSharpCode.NOT_CONSTANT.refusal(written.span, message, "compare with `if`")
    return value


def _comparison(context: Context, tested: Value, domain: Domain, pattern: syntax.ComparisonPattern) -> Test:
    span, written = pattern.span, pattern.value
    is_null = isinstance(written, syntax.KeywordExpression) and written.keyword == "null"
    if is_null and not cs.is_nullable(tested.type) and type_parameters.may_be_parameter(context, tested.type):
        return Test(Value(cs.BOOL, build.literal(False, cs.BOOL.scalar, span), span), Matched(domain.whole, []))
    value = constant_of(context, written, tested.type)
    is_nan = isinstance(value.constant, float) and math.isnan(value.constant)
    if pattern.op != "==" and (value.constant is None or is_nan):
        message = f"nothing is `{pattern.op}` {quoted(written.span)}"
        raise CSharpCode.BAD_PATTERN.refusal(span, message, f"remove the `{pattern.op}`")
    if value.constant is None:
        condition = references.null_test(context, "==", tested, span).expr
    elif is_nan:
        condition = build.intrinsic("isnan", tested.expr, span=span)
    else:
        condition = operators.binary(context, pattern.op, tested, value, span).expr
    return Test(Value(cs.BOOL, condition, span), domain.compared(pattern.op, value.constant))


def is_expression(context: Context, node: syntax.IsExpression) -> Value:
    steps, declaring = Steps(), node.pattern
    require_not_discard(declaring)
    while isinstance(declaring, syntax.NotPattern):  # `x is not int y` assigns `y` when it is false.
        declaring = declaring.inner
    require_certain_variables(declaring)
    subject = subject_of(steps, expressions.value(context, node.operand), has_guards=False)
    return steps.then(Value(cs.BOOL, test(context, subject, node.pattern).expr, node.span))


def switch_expression(context: Context, node: syntax.SwitchExpression) -> Value:
    steps, span = Steps(), node.span
    has_guards = any(arm.guard for arm in node.arms)
    subject = subject_of(steps, expressions.value(context, node.operand), has_guards=has_guards)
    conditions, arms = [], []
    for arm in node.arms:
        with context.nested_scope():
            require_certain_variables(arm.pattern)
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
