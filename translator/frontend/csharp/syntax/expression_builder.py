"""Builds the syntax nodes of expressions and patterns while Lark parses.

Lark calls the method that is named after a rule or alias of grammar/csharp.lark, with one argument for each symbol of
the rule. An optional symbol that is absent arrives as None.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from lark import Transformer, v_args

from translator.frontend.csharp.syntax import nodes
from translator.frontend.csharp.syntax.lexer import Token
from translator.frontend.csharp.syntax.nodes import Argument, Expression, Initializer, Pattern
from translator.ir.source import Span
from translator.support.codes.csharp_syntax import SyntaxCode

T = TypeVar("T")


class Bracketed(NamedTuple):
    span: Span
    items: list[Any]


@v_args(inline=True)
class ExpressionBuilder(Transformer[Token, Any]):
    def first_item(self, item: T) -> list[T]:
        return [item]

    def next_item(self, items: list[T], _: Token, item: T) -> list[T]:
        items.append(item)
        return items

    def bracketed(self, opener: Token, items: list[Any] | None, closer: Token) -> Bracketed:
        return Bracketed(opener.span.to(closer.span), items or [])

    def token_value(self, token: Token) -> object:
        return token.value

    def identifier(self, name: Token, types: Token | None) -> Expression:
        if types is None:
            return nodes.Identifier(name.span, name.value, [])
        return nodes.Identifier(name.span.to(types.span), name.value, types.value)

    def number(self, token: Token) -> Expression:
        return nodes.NumberLiteral(token.span, token.text)

    def keyword(self, token: Token) -> Expression:
        return nodes.KeywordExpression(token.span, token.text)

    def binary(self, left: Expression, operator: Token, right: Expression) -> Expression:
        return nodes.Binary(left.span.to(right.span), operator.text, left, right)

    def prefix(self, operator: Token, operand: Expression) -> Expression:
        return nodes.Unary(operator.span.to(operand.span), operator.text, operand)

    def postfix(self, operand: Expression, operator: Token) -> Expression:
        return (
            operand if operator.text == "!" else nodes.Postfix(operand.span.to(operator.span), operator.text, operand)
        )

    def conditional(
        self, test: Expression, _: Token, if_true: Expression, __: Token, if_false: Expression
    ) -> Expression:
        return nodes.Conditional(test.span.to(if_false.span), test, if_true, if_false)

    def assignment(self, target: Expression, operator: Token, value: Expression) -> Expression:
        return nodes.Assignment(target.span.to(value.span), operator.text[:-1], deconstruction(target), value)

    def range(self, start: Expression | None, dots: Token, end: Expression | None) -> Expression:
        return nodes.Range((start or dots).span.to((end or dots).span), start, end)

    def lambda_expression(self, head: Token, body: Expression | nodes.Block) -> Expression:
        return nodes.Lambda(
            head.span.to(body.span), head.value.is_static, head.value.parameters, body, head.value.result
        )

    def spread(self, dots: Token, items: Expression) -> Expression:
        return nodes.UnsupportedExpression(dots.span.to(items.span), "a spread element")

    def throw(self, keyword: Token, value: Expression) -> Expression:
        return nodes.ThrowExpression(keyword.span.to(value.span), value)

    def cast(self, cast: Token, operand: Expression) -> Expression:
        return nodes.Cast(cast.span.to(operand.span), cast.value, operand)

    def as_expression(self, operand: Expression, _: Token, type: Token) -> Expression:
        return nodes.UnsupportedExpression(operand.span.to(type.span), "`as`")

    def await_expression(self, keyword: Token, operand: Expression) -> Expression:
        return nodes.UnsupportedExpression(keyword.span.to(operand.span), "`await`")

    def null_conditional(self, operand: Expression, question: Token) -> Expression:
        span = operand.span.to(question.span)
        return _continued(operand, lambda inner: nodes.ConditionalAccess(span, inner, nodes.Present(inner.span)))

    def anonymous_object(self, keyword: Token, initializer: Initializer) -> Expression:
        return nodes.UnsupportedExpression(keyword.span.to(initializer.span), "an anonymous type")

    def member_access(self, target: Expression, operator: Token, name: Token, types: Token | None) -> Expression:
        if operator.kind == "->":
            target = nodes.Unary(target.span, "*", target)
        span = target.span.to((types or name).span)
        arguments = types.value if types else []
        return _continued(target, lambda inner: nodes.MemberAccess(span, inner, name.value, arguments, name.span))

    def type_member(self, type: Token, dot: Token, name: Token, types: Token | None) -> Expression:
        return self.member_access(nodes.TypeExpression(type.span, type.value), dot, name, types)

    def invocation(self, target: Expression, arguments: Bracketed) -> Expression:
        span = target.span.to(arguments.span)
        return _continued(target, lambda inner: nodes.Invocation(span, inner, arguments.items))

    def element_access(self, target: Expression, opener: Token, arguments: list[Argument], closer: Token) -> Expression:
        if isinstance(target, nodes.ArrayCreation) and target.initializer is None:
            message = "only the first brackets of a new array take sizes"
            raise SyntaxCode.EXPECTED.refusal(opener.span, message, "write `new T[m, n]`, or `new T[m][]`")
        return _continued(target, lambda inner: nodes.ElementAccess(target.span.to(closer.span), inner, arguments))

    def argument(self, name: Token | None, _: Token | None, keyword: Token | None, value: Expression) -> Argument:
        span, modifier = (name or keyword or value).span.to(value.span), keyword.text if keyword else ""
        if isinstance(value, nodes.Unary) and value.op == "ref" and not modifier:
            modifier, value = "ref", value.operand
        return Argument(span, value, name.value if name else None, modifier)

    def declared_argument(self, name: Token | None, colon: Token | None, keyword: Token, variable: Token) -> Argument:
        return self.argument(name, colon, keyword, declaration_expression(variable))

    def element(self, name: Token | None, _: Token | None, value: Expression) -> Argument:
        return Argument((name or value).span.to(value.span), value, name.value if name else None, "")

    def declared_element(self, variable: Token) -> Argument:
        return Argument(variable.span, declaration_expression(variable), None, "")

    def grouped(self, opener: Token, items: list[Argument], closer: Token) -> Expression:
        span = opener.span.to(closer.span)
        if len(items) > 1:
            return nodes.TupleExpression(span, items)
        if items[0].name is not None:
            raise SyntaxCode.EXPECTED.refusal(span, "a tuple needs at least two elements")
        return nodes.Parenthesized(span, items[0].value)

    def type_operator(self, keyword: Token, _: Token, type: Token, closer: Token) -> Expression:
        return nodes.TypeOperator(keyword.span.to(closer.span), keyword.text, type.value)

    def checked(self, keyword: Token, _: Token, inner: Expression, closer: Token) -> Expression:
        return nodes.CheckedExpression(keyword.span.to(closer.span), keyword.text == "checked", inner)

    def initializer(self, opener: Token, items: list[Expression] | None, _: Token | None, closer: Token) -> Expression:
        return Initializer(opener.span.to(closer.span), items or [])

    def object_creation(
        self, new: Token, type: Token | None, arguments: Bracketed, items: Initializer | None
    ) -> Expression:
        span = new.span.to(items.span if items else arguments.span)
        return nodes.ObjectCreation(span, type.value if type else None, arguments.items, items)

    def initialized_creation(self, new: Token, type: Token, items: Initializer) -> Expression:
        span, created = new.span.to(items.span), type.value
        if isinstance(created, nodes.ArrayType):
            return nodes.ArrayCreation(span, created.element, created.rank, [], items, new.kind == "stackalloc")
        if new.kind == "stackalloc":
            raise SyntaxCode.EXPECTED.refusal(items.span, f"expected `[` after `{type.span.text}`")
        return nodes.ObjectCreation(span, created, [], items)

    def inferred_array(self, new: Token, ranks: Token, items: Initializer) -> Expression:
        return nodes.ArrayCreation(new.span.to(items.span), None, ranks.value[0], [], items, new.kind == "stackalloc")

    def sized_array(
        self,
        new: Token,
        type: Token,
        _: Token,
        sizes: list[Expression],
        closer: Token,
        ranks: Token | None,
        items: Initializer | None,
    ) -> Expression:
        element = type.value
        for rank in reversed(ranks.value if ranks else []):
            element = nodes.ArrayType(type.span, element, rank)
        span = new.span.to((items or ranks or closer).span)
        return nodes.ArrayCreation(span, element, len(sizes), sizes, items, new.kind == "stackalloc")

    def with_expression(self, operand: Expression, _: Token, initializer: Initializer) -> Expression:
        return nodes.WithExpression(operand.span.to(initializer.span), operand, initializer)

    def interpolation(self, value: Expression, _: Token | None, alignment: Expression | None) -> nodes.Interpolation:
        return nodes.Interpolation(value.span, value, alignment, "")

    def is_expression(self, operand: Expression, _: Token, pattern: Pattern) -> Expression:
        return nodes.IsExpression(operand.span.to(pattern.span), operand, pattern)

    def switch_expression(
        self,
        operand: Expression,
        _: Token,
        __: Token,
        arms: list[nodes.SwitchArm] | None,
        ___: Token | None,
        closer: Token,
    ) -> Expression:
        return nodes.SwitchExpression(operand.span.to(closer.span), operand, arms or [])

    def switch_arm(
        self, pattern: Pattern, _: Token | None, guard: Expression | None, __: Token, value: Expression
    ) -> nodes.SwitchArm:
        return nodes.SwitchArm(pattern.span.to(value.span), pattern, guard, value)

    def binary_pattern(self, left: Pattern, operator: Token, right: Pattern) -> Pattern:
        return nodes.BinaryPattern(left.span.to(right.span), operator.text, left, right)

    def constant_pattern(self, value: Expression | Token) -> Pattern:
        return _pattern_of(value.value if isinstance(value, Token) else deconstruction(value))

    def comparison_pattern(self, operator: Token, value: Expression) -> Pattern:
        return nodes.ComparisonPattern(operator.span.to(value.span), operator.text, value)

    def not_pattern(self, keyword: Token, inner: Pattern) -> Pattern:
        return nodes.NotPattern(keyword.span.to(inner.span), inner)

    def type_pattern(self, token: Token) -> Pattern:
        return nodes.VariablePattern(token.span, token.value.type, token.value.name)

    def recursive_pattern(self, type: Token | None, pattern: Pattern, name: Token | None) -> Pattern:
        """`Point { X: 0 } p` is `Point and { X: 0 } and var p`."""
        span = (type or pattern).span.to((name or pattern).span)
        if type:
            pattern = nodes.BinaryPattern(span, "and", nodes.VariablePattern(type.span, type.value, "_"), pattern)
        if name:
            variable = nodes.VariablePattern(name.span, _var(name.span), name.value)
            pattern = nodes.BinaryPattern(span, "and", pattern, variable)
        return pattern

    def positions(self, opener: Token, items: list[Pattern], closer: Token) -> Pattern:
        return nodes.TuplePattern(opener.span.to(closer.span), items) if len(items) > 1 else items[0]

    def both_patterns(self, positions: Pattern, properties: Pattern) -> Pattern:
        return nodes.BinaryPattern(positions.span.to(properties.span), "and", positions, properties)

    def position(self, _: Token | None, __: Token | None, pattern: Pattern) -> Pattern:
        return pattern

    def properties(
        self, opener: Token, members: list[tuple[str, Pattern]] | None, _: Token | None, closer: Token
    ) -> Pattern:
        return nodes.PropertyPattern(opener.span.to(closer.span), members or [])

    def member_pattern(self, path: list[Token], _: Token, pattern: Pattern) -> tuple[str, Pattern]:
        for name in reversed(path[1:]):
            pattern = nodes.PropertyPattern(name.span.to(pattern.span), [(name.value, pattern)])
        return path[0].value, pattern


def _continued(target: Expression, add: Callable[[Expression], Expression]) -> Expression:
    """Adds a `.x`, a `(...)` or a `[...]`. After a `?` it belongs to the part that is skipped for null."""
    if not isinstance(target, nodes.ConditionalAccess):
        return add(target)
    rest = _continued(target.rest, add)
    return nodes.ConditionalAccess(rest.span, target.receiver, rest)


def declaration_expression(token: Token) -> Expression:
    return nodes.DeclarationExpression(token.span, token.value.type, token.value.name)


def deconstruction(target: Expression) -> Expression:
    """The grammar takes `var (a, b)` for a call. Where no call can stand, it becomes `(var a, var b)`."""
    match target:
        case nodes.Invocation(target=nodes.Identifier(name="var"), arguments=[_, _, *_]):
            return _declaring(nodes.TupleExpression(target.span, target.arguments))
    return target


def _declaring(target: Expression) -> Expression:
    if isinstance(target, nodes.Identifier):
        return nodes.DeclarationExpression(target.span, _var(target.span), target.name)
    if not isinstance(target, nodes.TupleExpression):
        raise SyntaxCode.EXPECTED.refusal(target.span, "expected the name of a new variable")
    for item in target.items:
        item.value = _declaring(item.value)
    return target


def _pattern_of(value: Expression) -> Pattern:
    match value:
        case nodes.Identifier(name="_"):
            return nodes.VariablePattern(value.span, None, "_")
        case nodes.DeclarationExpression():
            return nodes.VariablePattern(value.span, value.type, value.name)
        case nodes.TupleExpression():
            return nodes.TuplePattern(value.span, [_pattern_of(item.value) for item in value.items])
    return nodes.ComparisonPattern(value.span, "==", value)


def _var(span: Span) -> nodes.TypeSyntax:
    return nodes.NamedType(span, None, "var", [])
