"""Checks and lowers an expression, handing most kinds to the other modules here.

There are four entries, from the least demanding to the most. `bind` accepts anything that an expression can mean, even
a type or a method. `loose` needs a value, `value` needs one that has a type, and `typed` converts it to a given type.
"""

from dataclasses import replace

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.values import Bound, MethodGroup, Property, Value, untyped
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.resolver import Namespace
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import build, layout
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.types import VOID, Scalar, holds_references
from translator.support.codes.csharp import CSharpCode

from . import (
    advice,
    arrays,
    assignments,
    calls,
    conversions,
    creation,
    generic_operators,
    lambdas,
    literals,
    names,
    operators,
    optionals,
    patterns,
    references,
    tuples,
    type_parameters,
)


def loose(context: Context, node: syntax.Expression, *, takes_methods: bool = False) -> Value:
    """Checks an expression that may have no type of its own, such as `null` or `default`.

    With `takes_methods` it may also name a method, which a conversion then makes a delegate.
    """
    if takes_methods and (local := calls.local_function(context, node)):
        return lambdas.of_methods(context, [local], node)
    bound = bind(context, node)
    if takes_methods and isinstance(bound, MethodGroup):
        return lambdas.of_group(context, bound, node)
    result = as_value(context, bound, node.span)
    if isinstance(result.type, cs.PointerTo):
        context.require_unsafe("a pointer", node.span)
    return result


def value(context: Context, node: syntax.Expression) -> Value:
    return require_type(loose(context, node))


def typed(context: Context, node: syntax.Expression, type: cs.CsType) -> Value:
    return conversions.implicit(context, loose(context, node, takes_methods=cs.is_delegate(type)), type)


def require_type(value: Value) -> Value:
    if value.type is cs.UNTYPED:
        message = f"{conversions.describe(value)} has no type of its own"
        raise CSharpCode.NO_TYPE.refusal(value.span, message, "cast it, or name the type")
    if value.type is cs.VOID:
        message = f"{quoted(value.span)} is `void`, and has no value"
        raise CSharpCode.NO_TYPE.refusal(value.span, message, "call it by itself")
    return value


def as_value(context: Context, bound: Bound, span: Span) -> Value:
    if isinstance(bound, Value):
        return bound
    if isinstance(bound, Property):
        return names.read_property(context, bound)
    if isinstance(bound, MethodGroup):
        message = f"`{bound.name}` is a method, not a value"
        raise CSharpCode.WRONG_KIND.refusal(span, message, "call it, with parentheses")
    kind = "a namespace" if isinstance(bound, Namespace) else "a type"
    raise CSharpCode.WRONG_KIND.refusal(span, f"{quoted(span)} is {kind}, not a value", "name a variable or a member")


def may_stand_alone(node: syntax.Expression) -> bool:
    if isinstance(node, syntax.ConditionalAccess):
        return may_stand_alone(node.rest)
    actions = syntax.Assignment | syntax.Postfix | syntax.Invocation | syntax.ObjectCreation | syntax.ThrowExpression
    return isinstance(node, actions) or (isinstance(node, syntax.Unary) and node.op in ("++", "--"))


def bind_effect(context: Context, node: syntax.Expression) -> ir.Expr:
    """Checks an expression that stands as a statement, so that its value is not used."""
    match node:
        case syntax.Assignment():
            return assignments.assignment(context, node, is_used=False).expr
        case syntax.Postfix() | syntax.Unary(_, "++" | "--"):
            return assignments.step(context, node, is_used=False).expr
        case syntax.ConditionalAccess() if may_stand_alone(node):
            return loose(context, node).expr
        case syntax.Invocation() | syntax.ObjectCreation() | syntax.UnsupportedExpression():
            return loose(context, node).expr
    message = f"{quoted(node.span)} cannot stand as a statement"
    raise CSharpCode.NOT_A_STATEMENT.refusal(node.span, message, "assign its value to something, or remove it")


def bind(context: Context, node: syntax.Expression) -> Bound:
    span = node.span
    match node:
        case syntax.Identifier():
            return names.identifier(context, node)
        case syntax.Binary():
            return _binary(context, node)
        case syntax.NumberLiteral():
            return literals.number(node)
        case syntax.MemberAccess():
            return names.member_access(context, node)
        case syntax.ElementAccess():
            return arrays.element_access(context, node)
        case syntax.ConditionalAccess():
            return optionals.conditional_access(context, node)
        case syntax.Present() if context.present:
            return context.present
        case syntax.Parenthesized():
            inner = bind(context, node.inner)
            return replace(inner, span=span) if isinstance(inner, Value | Property) else as_value(context, inner, span)
        case syntax.Invocation():
            return calls.invocation(context, node)
        case syntax.Assignment():
            return assignments.assignment(context, node, is_used=True)
        case syntax.Postfix() | syntax.Unary(_, "++" | "--"):
            return assignments.step(context, node, is_used=True)
        case syntax.Unary():
            return operators.unary(context, node)
        case syntax.Cast():
            target = context.resolve(node.type)
            operand = loose(context, node.operand, takes_methods=cs.is_delegate(target))
            return conversions.explicit(context, replace(operand, span=span), target)
        case syntax.Conditional():
            return _conditional(context, node)
        case syntax.CharLiteral():
            return literals.constant(node.value, cs.CHAR, span, ir.Notation.CHARACTER)
        case syntax.StringLiteral():
            return context.compilation.statics.text(node.value, span)
        case syntax.KeywordExpression():
            return _keyword(context, node)
        case syntax.TypeExpression():
            return context.resolve(node.type)
        case syntax.TypeOperator(_, "default"):
            return default_value(context, context.resolve(node.type), span)
        case syntax.TypeOperator(_, "sizeof"):
            return _size_of(context, context.resolve(node.type), span)
        case syntax.CheckedExpression():
            with context.checking(node.is_checked):
                return loose(context, node.inner)
        case syntax.ObjectCreation():
            return creation.object_creation(context, node)
        case syntax.WithExpression():
            return creation.initialized(context, value(context, node.operand), node.initializer, is_copy=True)
        case syntax.ArrayCreation():
            return arrays.array_creation(context, node)
        case syntax.Initializer():
            return arrays.bare_initializer(context, node)
        case syntax.TupleExpression():
            return tuples.literal(context, node)
        case syntax.Lambda():
            return lambdas.of_lambda(context, node)
        case syntax.IsExpression():
            return patterns.is_expression(context, node)
        case syntax.SwitchExpression():
            return patterns.switch_expression(context, node)
        case syntax.ThrowExpression():
            return thrown(context, exception_text(node), span)
    raise advice.unsupported(node)


def _binary(context: Context, node: syntax.Binary) -> Value:
    is_equality = node.op in ("==", "!=")
    if is_equality and (references.is_cast_to_object(node.left) or references.is_cast_to_object(node.right)):
        return references.same_objects(context, node.op, [node.left, node.right], node.span)
    left, right = loose(context, node.left), loose(context, node.right)
    if node.op == "??" and type_parameters.may_be_parameter(context, left.type) and not cs.takes_null(left.type):
        conversions.implicit(context, right, left.type)
        return Value(left.type, left.expr, node.span)
    if not is_equality:
        type_parameters.require_operator(context, node, left, right)
        generic = generic_operators.binary(context, node.op, (node.left, node.right), left, right, node.span)
    else:
        generic = type_parameters.equality(context, node, left, right)
    return generic or operators.binary(context, node.op, left, right, node.span)


def _size_of(context: Context, type: cs.CsType, span: Span) -> Value:
    lowered = context.compilation.lowering.stored(type, span)
    if not isinstance(lowered, Scalar):
        context.require_unsafe(f"the size of `{type}`", span)
    context.compilation.lowering.require_known_layout(type, span)
    if isinstance(type, cs.TupleOf) or (holds_references(lowered) and not isinstance(type, cs.PointerTo)):
        message = f"`{type}` has no fixed size in .NET"
        raise CSharpCode.UNSUPPORTED.refusal(span, message, "measure a struct of plain fields")
    return literals.constant(layout.layout_of(lowered).size, cs.INT, span)


def default_value(context: Context, type: cs.CsType, span: Span) -> Value:
    lowered = context.compilation.lowering.stored(type, span)
    zero = build.zero(lowered, span)
    return Value(type, zero, span, zero.value if isinstance(lowered, Scalar) and isinstance(zero, ir.Literal) else None)


def _keyword(context: Context, node: syntax.KeywordExpression) -> Value:
    span = node.span
    if node.keyword in ("true", "false"):
        return literals.constant(node.keyword == "true", cs.BOOL, span)
    if node.keyword in ("null", "default"):
        accepts = cs.takes_null if node.keyword == "null" else lambda type: not isinstance(type, cs.Placeholder)
        return untyped(span, accepts, lambda type: default_value(context, type, span))
    if node.keyword == "base":
        raise CSharpCode.UNSUPPORTED.refusal(span, "`base` is not supported in device code", "name the member directly")
    if context.this is None:
        raise CSharpCode.WRONG_KIND.refusal(span, "a static member has no `this`", "pass the value as an argument")
    return replace(context.this, span=span)


def exception_text(node: syntax.ThrowExpression) -> str:
    if not isinstance(node.value, syntax.ObjectCreation) or node.value.type is None:
        return "an exception is thrown"
    texts = [item.value.value for item in node.value.arguments if isinstance(item.value, syntax.StringLiteral)]
    return ": ".join([node.value.type.span.text, *texts])


def thrown(context: Context, message: str, span: Span, *, is_fault: bool = False) -> Value:
    """An expression of any type that stops the launch."""

    def stop(type: cs.CsType) -> Value:
        failure = ir.Assert(VOID, build.literal(False, cs.BOOL.scalar), message, is_fault, span=span)
        zero = default_value(context, type, span).expr
        return Value(type, ir.Sequence(zero.type, (ir.Evaluate(failure, span=span),), zero, span=span), span)

    return untyped(span, lambda _: True, stop)


def _conditional(context: Context, node: syntax.Conditional) -> Value:
    condition = typed(context, node.condition, cs.BOOL)
    if condition.constant is not None and node.span.source.is_library:
        return loose(context, node.if_true if condition.constant else node.if_false)
    arms = first, second = loose(context, node.if_true), loose(context, node.if_false)

    def as_type(type: cs.CsType) -> Value:
        if cs.is_delegate(type):
            raise lambdas.not_fixed(node.span)
        if_true, if_false = [conversions.implicit(context, arm, type) for arm in arms]
        chosen = None
        if None not in (condition.constant, if_true.constant, if_false.constant):
            chosen = (if_true if condition.constant else if_false).constant
        select = ir.Select(if_true.expr.type, condition.expr, if_true.expr, if_false.expr, span=node.span)
        return Value(type, select, node.span, chosen)

    pairs = ((first, second.type), (second, first.type))
    fitting = [type for arm, type in pairs if type is not cs.UNTYPED and conversions.converts(context, arm, type)]
    if len(set(fitting)) > 1:
        # In `c ? 1 : someByte` each arm converts to the other's type; the types alone decide.
        fitting = [type for arm, type in pairs if conversions.converts(context, conversions.of_type(arm.type), type)]
    natural = fitting[0] if len(set(fitting)) == 1 else None
    if natural is None:
        choice = f"a choice between {conversions.describe(first)} and {conversions.describe(second)}"
        return untyped(
            node.span, lambda type: all(conversions.converts(context, arm, type) for arm in arms), as_type, choice
        )
    if natural is cs.VOID or cs.is_thread(natural):
        raise CSharpCode.NO_TYPE.refusal(node.span, f"`?:` cannot choose between values of `{natural}`", "use `if`")
    return as_type(natural)


def bind_null(context: Context, span: Span) -> Value:
    return _keyword(context, syntax.KeywordExpression(span, "null"))
