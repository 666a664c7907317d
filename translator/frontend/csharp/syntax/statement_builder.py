"""Builds the syntax nodes of statements while Lark parses, in the way that expression_builder.py describes."""

from typing import TypeVar

from lark import v_args

from translator.frontend.csharp.syntax import nodes
from translator.frontend.csharp.syntax.lexer import Token
from translator.frontend.csharp.syntax.nodes import Block, Expression, LocalDeclaration, Statement
from translator.support.codes.csharp_syntax import SyntaxCode

from .expression_builder import Bracketed, ExpressionBuilder, declaration_expression, deconstruction

T = TypeVar("T")
Headed = nodes.While | nodes.For | nodes.ForEach | nodes.Fixed | nodes.UnsupportedStatement

_VARIABLE_MODIFIERS = {frozenset(modifier.split()): modifier for modifier in ("", "const", "ref", "ref readonly")}


class _Empty(Statement):
    """A lone `;`. It never leaves this module."""

    __slots__ = ()


@v_args(inline=True)
class StatementBuilder(ExpressionBuilder):
    def no_items(self) -> list[object]:
        return []

    def append_item(self, items: list[T], item: T) -> list[T]:
        if not isinstance(item, _Empty):
            items.append(item)
        return items

    def block(self, opener: Token, statements: list[Statement], closer: Token) -> Block:
        return Block(opener.span.to(closer.span), statements)

    def empty_statement(self, semicolon: Token) -> Statement:
        return _Empty(semicolon.span)

    def expression_statement(self, expression: Expression, semicolon: Token) -> Statement:
        return nodes.ExpressionStatement(expression.span.to(semicolon.span), expression)

    def label(self, name: Token, _: Token) -> Statement:
        return nodes.Label(name.span, name.value)

    def declaration(self, local: Token, _: Token | None, value: Expression | None) -> LocalDeclaration:
        declarator = nodes.Declarator(local.value.name_span, local.value.name, value)
        span = local.span.to((value or local).span)
        return LocalDeclaration(span, _variable_modifier(local), local.value.type, [declarator])

    def next_declarator(
        self, declaration: LocalDeclaration, _: Token, name: Token, __: Token | None, value: Expression | None
    ) -> LocalDeclaration:
        declaration.declarators.append(nodes.Declarator(name.span, name.value, value))
        declaration.span = declaration.span.to((value or name).span)
        return declaration

    def terminated(self, declaration: LocalDeclaration, semicolon: Token) -> Statement:
        declaration.span = declaration.span.to(semicolon.span)
        return declaration

    def parameter(self, token: Token, _: Token | None, default: Expression | None) -> nodes.Parameter:
        modifiers, type, name, name_span, attributes = token.value
        return nodes.Parameter(name_span, modifiers, type, name, default, list(attributes))

    def local_function(
        self, local: Token, types: Token | None, parameters: Bracketed, where: Token | None, body: Block | Expression
    ) -> Statement:
        modifiers, result, name, _, attributes = local.value
        names = [type.span.text for type in types.value] if types else []
        function = nodes.LocalFunction(local.span.to(body.span), modifiers, result, name, names, parameters.items, body)
        function.attributes, function.constraints = list(attributes), where.value if where else []
        return function

    def local_arrow_function(
        self,
        local: Token,
        types: Token | None,
        parameters: Bracketed,
        where: Token | None,
        _: Token,
        body: Expression,
        semicolon: Token,
    ) -> Statement:
        function = self.local_function(local, types, parameters, where, body)
        function.span = local.span.to(semicolon.span)
        return function

    def if_statement(
        self,
        keyword: Token,
        _: Token,
        condition: Expression,
        __: Token,
        then: Statement,
        ___: Token | None = None,
        otherwise: Statement | None = None,
    ) -> Statement:
        span = keyword.span.to((otherwise or then).span)
        return nodes.If(span, condition, _as_block(then), _as_block(otherwise) if otherwise else None)

    def headed(self, head: Headed, body: Statement) -> Statement:
        if not isinstance(head, nodes.UnsupportedStatement):
            head.body = _as_block(body)
            head.span = head.span.to(body.span)
        return head

    def while_head(self, keyword: Token, _: Token, condition: Expression, closer: Token) -> Statement:
        return nodes.While(keyword.span, condition, Block(closer.span, []))

    def for_head(
        self,
        keyword: Token,
        _: Token,
        setup: LocalDeclaration | list[Expression] | None,
        __: Token,
        condition: Expression | None,
        ___: Token,
        steps: list[Expression] | None,
        closer: Token,
    ) -> Statement:
        statements: list[Statement]
        if isinstance(setup, LocalDeclaration):
            statements = [setup]
        else:
            statements = [nodes.ExpressionStatement(expression.span, expression) for expression in setup or []]
        return nodes.For(keyword.span, statements, condition, steps or [], Block(closer.span, []))

    def foreach_head(
        self, keyword: Token, _: Token, target: Token | Expression, __: Token, collection: Expression, closer: Token
    ) -> Statement:
        if isinstance(target, Token):
            modifier, variable = _variable_modifier(target), declaration_expression(target)
        else:
            modifier, variable = "", deconstruction(target)
            if not isinstance(variable, nodes.TupleExpression):
                message = "expected a type and a name after `foreach (`"
                raise SyntaxCode.EXPECTED.refusal(target.span, message, "write `foreach (var item in items)`")
        return nodes.ForEach(keyword.span, modifier, variable, collection, Block(closer.span, []))

    def fixed_head(self, keyword: Token, _: Token, declaration: LocalDeclaration, closer: Token) -> Statement:
        return nodes.Fixed(keyword.span, declaration, Block(closer.span, []))

    def do_while(
        self, keyword: Token, body: Statement, _: Token, __: Token, condition: Expression, ___: Token, semicolon: Token
    ) -> Statement:
        return nodes.DoWhile(keyword.span.to(semicolon.span), _as_block(body), condition)

    def switch(
        self, keyword: Token, value: Expression, _: Token, items: list[Statement | nodes.SwitchLabel], closer: Token
    ) -> Statement:
        sections: list[nodes.SwitchSection] = []
        for item in items:
            if isinstance(item, nodes.SwitchLabel):
                if not sections or sections[-1].statements:
                    sections.append(nodes.SwitchSection(item.span, [], []))
                sections[-1].labels.append(item)
            elif sections:
                sections[-1].statements.append(item)
            else:
                raise SyntaxCode.EXPECTED.refusal(item.span, "expected `case` or `default` before this statement")
            sections[-1].span = sections[-1].span.to(item.span)
        value = value.inner if isinstance(value, nodes.Parenthesized) else value
        return nodes.Switch(keyword.span.to(closer.span), value, sections)

    def case_label(
        self, keyword: Token, pattern: nodes.Pattern, _: Token | None, guard: Expression | None, colon: Token
    ) -> nodes.SwitchLabel:
        return nodes.SwitchLabel(keyword.span.to(colon.span), pattern, guard)

    def default_label(self, keyword: Token, colon: Token) -> nodes.SwitchLabel:
        return nodes.SwitchLabel(keyword.span.to(colon.span), None, None)

    def break_statement(self, keyword: Token, semicolon: Token) -> Statement:
        return nodes.Break(keyword.span.to(semicolon.span))

    def continue_statement(self, keyword: Token, semicolon: Token) -> Statement:
        return nodes.Continue(keyword.span.to(semicolon.span))

    def return_statement(self, keyword: Token, value: Expression | None, semicolon: Token) -> Statement:
        return nodes.Return(keyword.span.to(semicolon.span), value)

    def rethrow(self, keyword: Token, semicolon: Token) -> Statement:
        return self.expression_statement(nodes.ThrowExpression(keyword.span, None), semicolon)

    def goto(self, keyword: Token, label: Token, semicolon: Token) -> Statement:
        return nodes.Goto(keyword.span.to(semicolon.span), label.value)

    def goto_case(self, keyword: Token, _: Token, value: Expression, semicolon: Token) -> Statement:
        return nodes.GotoCase(keyword.span.to(semicolon.span), value)

    def goto_default(self, keyword: Token, _: Token, semicolon: Token) -> Statement:
        return nodes.GotoCase(keyword.span.to(semicolon.span), None)

    def keyword_block(self, keyword: Token, body: Block) -> Statement:
        return nodes.KeywordBlock(keyword.span.to(body.span), keyword.text, body)


def _as_block(statement: Statement) -> Block:
    if isinstance(statement, Block):
        return statement
    return Block(statement.span, [] if isinstance(statement, _Empty) else [statement])


def _variable_modifier(local: Token) -> str:
    modifiers = local.value.modifiers - {"scoped"}
    if modifiers not in _VARIABLE_MODIFIERS:
        message = f"a local variable cannot be `{' '.join(sorted(modifiers))}`"
        raise SyntaxCode.EXPECTED.refusal(local.span, message, "a local may be `const`, `ref` or `ref readonly`")
    return _VARIABLE_MODIFIERS[modifiers]
